"""Making the tables of `expert` and `champion` again, from nothing."""

import os
import tempfile
from pathlib import Path
from typing import NamedTuple

from ..sim.game.errors import InputError
from .champion.tables import CHAMPION_FILE
from .champion.training import rebuild as champion
from .expert.tables import EXPERT_FILE, reading
from .expert.training import rebuild as expert
from .expert.training.exploitability import plain_exploitability, reply_to_expert
from .table_files import DATA_FOLDER


class Rebuilt(NamedTuple):
    """What `rebuild_tables` made.

    Attributes:
        files: The tables of `expert` and of `champion`.
        as_shipped: Whether each file is byte for byte the one that was installed.
        exploitability: The points a deal that a best reply wins from `expert` in the play.
        plain_exploitability: The same, from `expert(close_calls=False)`.
    """

    files: list[Path]
    as_shipped: list[bool]
    exploitability: float
    plain_exploitability: float


def rebuild_tables(
    folder: str | os.PathLike[str] | None = None,
    *,
    progress: expert.Progress = lambda stage, done, total: None,
) -> Rebuilt:
    """Solve `expert`, train `champion` on it, and find the best reply to `expert`'s pegging.

    The seeds are fixed. It takes up to an hour on two cores, and about 4.5 GB of memory.

    Args:
        folder: Where the two files go. By default they replace the installed ones.
        progress: Called with the stage, and the steps done and in all of that part of the work.

    Returns:
        The two `files`, whether each is byte for byte `as_shipped`, and the `exploitability` of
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
    installed = EXPERT_FILE, CHAMPION_FILE
    shipped = [file.read_bytes() if file.is_file() else None for file in installed]
    files = [home / file.name for file in installed]

    expert.rebuild(files[0], progress)
    with reading(files[0]):
        champion.rebuild(files[1], progress)
        best = reply_to_expert(lambda done, total: progress("Finding the best reply", done, total))
        plain = plain_exploitability()
    same = [file.read_bytes() == before for file, before in zip(files, shipped, strict=True)]
    return Rebuilt(files, same, best.exploitability, plain)
