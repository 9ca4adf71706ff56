"""Cribbage by the numbers, from the runs to the files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Unpack

from ...sim.engine.setup import choose_seed
from ...sim.game.errors import InputError
from ...sim.game.notation import parse_count
from ...sim.running.options import RunOptions, check_options
from ...sim.storage import ownership
from ...sim.storage.store import Folder, as_folder
from ..render.writing import make_folder
from .images import pictures
from .page import page
from .runs import play


def numbers(
    docs: Folder = "docs",
    *,
    games: int | float | str = "100M",
    seed: int = 1,
    speeds: Mapping[str, float] | None = None,
    **options: Unpack[RunOptions],
) -> list[Path]:
    """Write "Cribbage by the numbers" and its images.

    Args:
        docs: The folder for `numbers.md` and `images/`. An earlier page is replaced, unless
            it has been edited.
        games: For the strongest player against itself; 100M give the first dealer's win rate to
            ±0.01 percentage points. Every other run is scaled with it.
        seed: Decides every card.
        speeds: Each player's games per CPU-second, from the benchmark, for the ladder.
        options: See `RunOptions`. The runs are stored under `out`, by default `runs/numbers`, and
            those already there are finished or extended. `overwrite` discards them first, as is
            needed once a player has changed. Progress starts again with each run.

    Returns:
        The paths that were written, the page first.

    Example:
        >>> from criblab.reports import numbers
        >>> page, *images = numbers("manual", games="1M")  # doctest: +SKIP
    """
    check_options(options)
    if options.get("within") is not None:
        raise InputError("The page has no one headline for `within` to make precise: give `games`.")
    out, overwrite = options.pop("out", None) or "runs/numbers", options.pop("overwrite", False)
    wanted, seed, folder = parse_count(games), choose_seed(seed), as_folder(docs)
    ownership.refuse_to_replace(folder / "numbers.md")
    make_folder(folder / "images")
    runs = play(wanted, seed, as_folder(out), overwrite, options)
    files: dict[Path, str | bytes] = {folder / "numbers.md": page(runs, speeds or {})}
    files |= {folder / "images" / f"{name}.png": image for name, image in pictures(runs).items()}
    ownership.write_files(files)
    return list(files)
