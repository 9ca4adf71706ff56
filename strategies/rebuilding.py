"""Making the tables of `expert` and `champion` again, from nothing."""

import os
import tempfile
from math import nan
from pathlib import Path
from typing import NamedTuple

from ..sim.game.errors import InputError
from .champion.multiplayer.tables import MULTIPLAYER_FILE
from .champion.tables import CHAMPION_FILE
from .champion.training import multiplayer
from .champion.training import rebuild as champion
from .expert.tables import EXPERT_FILE, reading
from .expert.training import rebuild as expert
from .expert.training.exploitability import plain_exploitability, reply_to_expert
from .table_files import DATA_FOLDER


class Rebuilt(NamedTuple):
    """What `rebuild_tables` made.

    Attributes:
        files: The tables of `expert`, of `champion`, and of `champion` with three or four players.
        as_shipped: Whether each file is byte for byte the one that was installed.
        exploitability: The points a deal that a best reply wins from `expert` in the play, or NaN
            if `expert` was not rebuilt.
        plain_exploitability: The same, from `expert(close_calls=False)`.
    """

    files: list[Path]
    as_shipped: list[bool]
    exploitability: float
    plain_exploitability: float


def _rebuild_for_two(
    experts: Path, champions: Path, progress: expert.Progress
) -> tuple[float, float]:
    """Write the two-handed tables, and return `expert`'s two figures of exploitability."""
    expert.rebuild(experts, progress)
    with reading(experts):
        champion.rebuild(champions, progress)
        best = reply_to_expert(lambda done, total: progress("Finding the best reply", done, total))
        return best.exploitability, plain_exploitability()


def rebuild_tables(
    folder: str | os.PathLike[str] | None = None,
    *,
    multiplayer_only: bool = False,
    progress: expert.Progress = lambda stage, done, total: None,
) -> Rebuilt:
    """Solve `expert`, train `champion` on it, and find the best reply to `expert`'s pegging.

    The seeds are fixed. It takes up to an hour on two cores, and about 4.5 GB of memory.

    Args:
        folder: Where the files go. By default they replace the installed ones.
        multiplayer_only: Make only the tables for three and four players, in about a minute.
        progress: Called with the stage, and the steps done and in all of that part of the work.

    Returns:
        The `files`, whether each is byte for byte `as_shipped`, and the `exploitability` of
        the new `expert` with its close calls and without (`plain_exploitability`).

    Example:
        >>> from criblab.strategies import rebuild_tables
        >>> rebuild_tables("tables").files[0].name  # doctest: +SKIP
        'expert.npz'
    """
    home = Path(str(DATA_FOLDER) if folder is None else folder)
    try:
        home.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=home).close()
    except OSError as error:
        raise InputError(f"Cannot write the tables in {home}: {error.strerror}.") from None
    installed = [*(() if multiplayer_only else (EXPERT_FILE, CHAMPION_FILE)), MULTIPLAYER_FILE]
    shipped = [file.read_bytes() if file.is_file() else None for file in installed]
    files = [home / file.name for file in installed]

    exploitability = (
        (nan, nan) if multiplayer_only else _rebuild_for_two(files[0], files[1], progress)
    )
    multiplayer.rebuild(files[-1], progress)
    same = [file.read_bytes() == before for file, before in zip(files, shipped, strict=True)]
    return Rebuilt(files, same, *exploitability)
