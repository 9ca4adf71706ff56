"""`criblab report` and `numbers`."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit

from ..sim.game.errors import InputError
from ..sim.game.no_effect import tell_no_effect
from ..sim.running.options import PlayOptions
from . import output
from .flags import option, run_flags
from .options import FixedSeed, games_option

# A time limit holds only plugins, and the page has no one headline to make precise.
_FOR_THE_PAGE = [n for n in PlayOptions.__annotations__ if n not in ("time_limit", "within")]


def _format_and_path(
    format: str | None, out: Path | None, home: Path, titled: bool
) -> tuple[str, Path, bool]:
    """The format, where to write it, and whether that is one document or a folder of files."""
    from ..reports.render.writing import IMAGES, PAGES, TABLES, parse_format

    named = None
    if out and out.suffix and not out.is_dir():
        with suppress(InputError):
            named = parse_format(out.suffix, PAGES + IMAGES + TABLES)
    if named and named not in PAGES and not format:
        raise InputError(
            f"A report's name ends in .html, .md or .pdf, unlike {out}. For a file of each "
            f"{'figure' if named in IMAGES else 'table'}, give --format {named} and a folder."
        )
    format = parse_format(format or named or "html", PAGES + IMAGES + TABLES)
    if format not in PAGES or (format == "pdf" and named != "pdf" and not titled):
        return format, out or home / f"report-{'figures' if format in IMAGES else 'tables'}", False
    if named and named != format:
        raise InputError(f"The format is {format}, so the name must end in .{format}, not {out}.")
    path = out or home
    return format, path if path.suffix and not path.is_dir() else path / f"report.{format}", True


def report(
    *,
    folders: Annotated[list[Path], Argument(help="Runs stored with --out.", metavar="DIR...")],
    title: Annotated[str | None, option("The document's title.", metavar="TEXT")] = None,
    intro: Annotated[
        Path | None, option("Markdown to put before the results.", metavar="FILE")
    ] = None,
    format: Annotated[
        str | None,
        option(
            "The report as html (the default), md or pdf; its figures as png, svg or pdf; its "
            "tables as csv, parquet, json or tex. A PDF report needs --title or --out NAME.pdf.",
            "--format",
            metavar="FORMAT",
        ),
    ] = None,
    out: Annotated[
        Path | None, option("The file or folder to write; by default, in DIR.", metavar="PATH")
    ] = None,
    stylesheet: Annotated[
        Path | None, option("Your .css for HTML, or .typ for PDF.", metavar="FILE")
    ] = None,
    style: Annotated[
        str | None, option("A matplotlib style for the figures, or its file.", metavar="NAME")
    ] = None,
    brief: Annotated[bool, option("Keep only each run's main figures.", "--brief")] = False,
    options: Annotated[PlayOptions, run_flags("level")],
) -> None:
    """Write one document from stored runs, or their figures or tables."""
    from ..reports import Report, open_run

    alone = len(folders) == 1
    home = folders[0] if alone else Path()
    out = out and out.expanduser()
    format, path, is_document = _format_and_path(format, out, home, bool(title or intro))
    results = [open_run(folder, level=options.get("level")) for folder in folders]
    parts = [intro, *results] if intro else results
    if is_document:
        document = Report(title, parts, appendix=not brief)
        paths = [document.write(path, stylesheet=stylesheet, style=style)]
    else:
        for flag, given in ("--title", title), ("--stylesheet", stylesheet):
            if given:
                tell_no_effect(flag, f"it is for a document, and --format {format} is not one")
        by_name = alone and not (intro or brief)
        source = results[0] if by_name else Report(title, parts, appendix=not brief)
        paths = source.export(path, format, style=style)
    for written in paths:
        output.say(f"Wrote {written}")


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
