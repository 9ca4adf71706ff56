"""`criblab report`."""

from pathlib import Path
from typing import Annotated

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


COMMANDS = (report,)
