"""`criblab report` and `numbers`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Exit

from ..sim.running.options import PlayOptions
from . import output
from .flags import option, run_flags
from .options import FixedSeed, RunFolder, games_option

# A time limit holds only plugins, and the page has no one headline to make precise.
_FOR_THE_PAGE = [n for n in PlayOptions.__annotations__ if n not in ("time_limit", "within")]


def report(
    *,
    folder: RunFolder,
    format: Annotated[
        str | None,
        option(
            "The report as html (the default) or md; its figures as png, svg or pdf; "
            "its tables as csv, parquet or json.",
            "--format",
            metavar="FORMAT",
        ),
    ] = None,
    out: Annotated[
        Path | None, option("A file or a folder to write to, and not DIR.", metavar="PATH")
    ] = None,
    options: Annotated[PlayOptions, run_flags("level")],
) -> None:
    """Write a stored run's report, figures or tables."""
    from ..reports.stored import write_stored

    for path in write_stored(folder, format, out, options.get("level")):
        output.say(f"Wrote {path}")


def numbers(
    *,
    games: Annotated[str, games_option("In the longest run; the rest scale with it.")] = "100M",
    seed: FixedSeed = 1,
    docs: Annotated[Path, option("For numbers.md and images/.", metavar="DIR")] = Path("docs"),
    out: Annotated[
        Path, option("Store the runs here, or continue those that are.", metavar="DIR")
    ] = Path("runs/numbers"),
    overwrite: Annotated[bool, option("Discard those runs first.", "--overwrite")] = False,
    speeds: Annotated[
        bool, option("Benchmark the players too, for the ladder.", "--speeds")
    ] = False,
    options: Annotated[dict[str, Any], run_flags(*_FOR_THE_PAGE)],
) -> None:
    """Write the page "Cribbage by the numbers". It takes minutes."""
    from .. import reports
    from ..reports.benchmark import benchmark
    from ..sim import list_strategies

    try:
        measured = dict(benchmark(list(list_strategies()))) if speeds else None
        with output.progress_bar() as progress:
            paths = reports.numbers(
                docs,
                games=games,
                seed=seed,
                out=out,
                overwrite=overwrite,
                speeds=measured,
                progress=progress,
                **options,
            )
    except KeyboardInterrupt:
        how = " without --overwrite" if overwrite else ""
        output.tell(f"Interrupted. To continue, run it again{how}.")
        raise Exit(130) from None
    for path in paths:
        output.say(f"Wrote {path}")
