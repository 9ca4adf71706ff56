"""Making the tables of `expert` and `champion` again, from nothing."""

import os
import tempfile
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import partial
from importlib.resources.abc import Traversable
from math import nan
from pathlib import Path
from typing import NamedTuple

from ..sim.game.errors import InputError
from ..sim.game.files import write_atomically
from ..sim.storage import ownership
from .champion.multiplayer.tables import MULTIPLAYER_FILE
from .champion.residuals.tables import RESIDUALS_FILE
from .champion.tables import CHAMPION_FILE
from .champion.training import multiplayer, policy_iteration
from .champion.training import rebuild as champion
from .expert.tables import EXPERT_FILE, reading
from .expert.training import rebuild as expert
from .expert.training.exploitability import plain_exploitability, reply_to_expert
from .table_files import DATA_FOLDER

UNFINISHED = "unfinished"  # The work is done in a folder of this name, beside where the files go.
LAYERS = {"residuals": RESIDUALS_FILE, "multiplayer": MULTIPLAYER_FILE}


class Rebuilt(NamedTuple):
    """What `rebuild_tables` made.

    Attributes:
        files: The tables of `expert` and of `champion`; or none, if only a layer was made.
        as_shipped: Whether each of those is byte for byte the one that was installed.
        exploitability: The points a deal that a best reply wins from `expert` in the play, or NaN
            if `expert` was not rebuilt.
        plain_exploitability: The same, from `expert(close_calls=False)`.
        layers: Each file that revision 2 of `champion` adds, and whether it is as it was shipped.
    """

    files: list[Path]
    as_shipped: list[bool]
    exploitability: float
    plain_exploitability: float
    layers: dict[Path, bool]


def _make(
    name: str,
    folder: Path,
    rebuild: Callable[[Path, expert.Progress], None],
    progress: expert.Progress,
) -> Path:
    """A file in the folder, which is made unless an earlier try finished it."""
    if not (file := folder / name).exists():
        rebuild(file, progress)
    return file


def _make_layers(
    names: Collection[str], folder: Path, model: Traversable, progress: expert.Progress
) -> None:
    makers = {
        "residuals": partial(policy_iteration.rebuild, model),
        "multiplayer": multiplayer.rebuild,
    }
    for name in names:
        _make(LAYERS[name].name, folder, makers[name], progress)


def _make_all(folder: Path, progress: expert.Progress) -> tuple[float, float]:
    """Make every file, and return `expert`'s two figures of exploitability."""
    with reading(_make(EXPERT_FILE.name, folder, expert.rebuild, progress)):
        model = _make(CHAMPION_FILE.name, folder, champion.rebuild, progress)
        _make_layers(LAYERS, folder, model, progress)
        best = reply_to_expert(lambda done, total: progress("Finding the best reply", done, total))
        return best.exploitability, plain_exploitability()


def _install(
    shipped: Iterable[Traversable], work: Path, home: Path, in_place: bool
) -> dict[Path, bool]:
    """Copy finished files into place, and say whether each is the same as the one shipped."""
    same = {}
    for file in shipped:
        path, made = home / file.name, (work / file.name).read_bytes()
        same[path] = file.is_file() and file.read_bytes() == made
        if in_place:
            write_atomically(path, made)
        else:
            ownership.write_files({path: made})
    return same


def rebuild_tables(
    folder: str | os.PathLike[str] | None = None,
    *,
    in_place: bool = False,
    only: str | None = None,
    progress: expert.Progress = lambda stage, done, total: None,
) -> Rebuilt:
    """Solve `expert`, train `champion` on it, and find the best reply to `expert`'s pegging.

    The seeds are fixed. It takes about an hour and a half on two cores, and 4.5 GB of memory. If it
    is stopped, the same call goes on from its last checkpoint, and makes the same files.

    Args:
        folder: Where the files go.
        in_place: Replace the installed tables instead.
        only: Make just one layer, on the installed tables: `"residuals"` for the endgame, or
            `"multiplayer"` for three and four players.
        progress: Called with the stage, and the steps done and in all of that part of the work.

    Returns:
        The `files` and `layers`, whether each is byte for byte as shipped, and the `exploitability`
        of the new `expert` with its close calls and without (`plain_exploitability`).

    Example:
        >>> from criblab.strategies import rebuild_tables
        >>> rebuild_tables("tables").files[0].name  # doctest: +SKIP
        'expert.npz'
    """
    if in_place == (folder is not None):
        raise InputError("Say where the tables go: either a folder or in_place=True.")
    if only is not None and only not in LAYERS:
        raise InputError(
            f"The layers that can be made alone are {' and '.join(LAYERS)}, not {only!r}."
        )
    home = Path(str(DATA_FOLDER) if folder is None else folder)
    solved = [] if only else [EXPERT_FILE, CHAMPION_FILE]
    layers = [LAYERS[only]] if only else [*LAYERS.values()]
    if not in_place:
        ownership.refuse_to_replace(*(home / file.name for file in solved + layers))
    try:
        (work := home / UNFINISHED).mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=home).close()
    except OSError as error:
        raise InputError(f"Cannot write the tables in {home}: {error.strerror}.") from None
    if only:
        # A whole rebuild that was stopped here has other tables under its layers.
        (work := work / only).mkdir(exist_ok=True)
        _make_layers([only], work, CHAMPION_FILE, progress)
        exploitability = nan, nan
    else:
        exploitability = _make_all(work, progress)
    same = _install(solved, work, home, in_place)
    added = _install(layers, work, home, in_place)
    for file in solved + layers:
        (work / file.name).unlink()
    for emptied in work, home / UNFINISHED:
        with suppress(OSError):
            emptied.rmdir()
    return Rebuilt(list(same), list(same.values()), *exploitability, added)
