"""Cribbage by the numbers, from the runs to the files."""

from collections.abc import Callable, Mapping
from pathlib import Path

from ...sim.engine.setup import choose_seed
from ...sim.game.notation import parse_count
from ...sim.running.options import RunOptions, check_options
from ...sim.storage.store import Folder, as_folder, write_atomically
from ..render.writing import make_folder
from .images import pictures
from .page import page
from .runs import play


def numbers(
    docs: Folder = "docs",
    *,
    games: int | float | str = "100M",
    seed: int = 1,
    out: Folder = "runs/numbers",
    overwrite: bool = False,
    speeds: Mapping[str, float] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> list[Path]:
    """Write "Cribbage by the numbers" and its images, and return their paths, the page first.

    Args:
        docs: The folder for `numbers.md` and `images/`. Files of the same names are replaced.
        games: For the strongest player against itself; 100M give the first dealer's win rate to
            ±0.01 percentage points. Every other run is scaled with it.
        seed: Decides every card.
        out: Where the runs are stored. Those already there are finished or extended, and not
            played again.
        overwrite: Discard those runs first, as is needed once a player has changed.
        speeds: Each player's games per CPU-second, from the benchmark, for the ladder.
        workers, scheduler, progress: As for `match`. Progress starts again with each run.
    """
    options = RunOptions(workers=workers, scheduler=scheduler, progress=progress)
    check_options(options)
    wanted, seed, folder = parse_count(games), choose_seed(seed), as_folder(docs)
    make_folder(folder / "images")
    runs = play(wanted, seed, as_folder(out), overwrite, options)
    files: dict[Path, str | bytes] = {folder / "numbers.md": page(runs, speeds or {})}
    files |= {folder / "images" / f"{name}.png": image for name, image in pictures(runs).items()}
    for path, content in files.items():
        write_atomically(path, content)
    return list(files)
