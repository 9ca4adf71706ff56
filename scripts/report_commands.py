"""`criblab report` and `numbers`."""

from pathlib import Path
from typing import Annotated

from typer import Exit

from . import options as o
from . import output


def report(
    folder: o.RunFolder,
    format: Annotated[
        str | None,
        o.option(
            "The report as html (the default) or md; its figures as png, svg or pdf; "
            "its tables as csv, parquet or json.",
            "--format",
            metavar="FORMAT",
        ),
    ] = None,
    out: Annotated[
        Path | None, o.option("A file or a folder to write to, and not DIR.", metavar="PATH")
    ] = None,
) -> None:
    """Write a stored run's report, figures or tables, without playing again."""
    from ..reports.page.writing import write_stored

    for path in write_stored(folder, format, out):
        output.say(f"Wrote {path}")


def numbers(
    games: Annotated[
        str,
        o.option("In the longest run; the rest scale with it.", "--games", "-n", metavar="N"),
    ] = "100M",
    seed: Annotated[int, o.option("Decides every card.", metavar="S")] = 1,
    docs: Annotated[Path, o.option("The folder for numbers.md and images/.", metavar="DIR")] = Path(
        "docs"
    ),
    out: Annotated[
        Path, o.option("Store the runs here, or continue those that are.", metavar="DIR")
    ] = Path("runs/numbers"),
    overwrite: o.Overwrite = False,
    speeds: Annotated[
        bool, o.option("Benchmark the players too, for the ladder.", "--speeds")
    ] = False,
    workers: o.Workers = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Write the page "Cribbage by the numbers": minutes of play, at full size."""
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
                workers=workers,
                scheduler=scheduler,
                progress=progress,
            )
    except KeyboardInterrupt:
        output.tell(f"Interrupted. To continue, run it again{' without --overwrite' * overwrite}.")
        raise Exit(130) from None
    for path in paths:
        output.say(f"Wrote {path}")


COMMANDS = (report, numbers)
