"""What every command that plays games does around its one library call."""

import time
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

import typer

from . import output


def fresh_folder(kind: str) -> Path:
    """Where a run goes when a report is wanted and no folder is named."""
    stem = f"runs/{kind}-{time.strftime('%Y%m%d-%H%M%S')}"
    folders = (Path(stem if k == 1 else f"{stem}-{k}") for k in count(1))
    return next(folder for folder in folders if not folder.exists())


def conduct(
    play: Callable[..., Any],
    *,
    folder: Path | None,
    report: bool,
    as_json: bool,
    unit: str = "games",
) -> None:
    """Call `play(progress=...)` under a progress bar, and print its result, even a partial one."""
    from ..reports.running import Interrupted

    with output.plugins_kept_off_stdout():
        try:
            with output.progress_bar(unit) as progress:
                result = play(progress=progress)
        except Interrupted as stop:
            if stop.result:
                show(stop.result, as_json)
            output.tell(str(stop))
            raise typer.Exit(130) from None
        except KeyboardInterrupt:  # while the players were loading
            output.tell("Interrupted.")
            raise typer.Exit(130) from None
        show(result, as_json)
        if report and folder:
            output.tell(f"Wrote {result.report(folder / 'report.html')}")


def conduct_new(
    play: Callable[..., Any],
    kind: str,
    *,
    out: Path | None,
    report: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """As `conduct`, for a new run: `play` also takes `out` and the other run options."""
    folder = out or (fresh_folder(kind) if report else None)

    def with_options(progress: Callable[[int, int], None]) -> Any:
        return play(out=folder, progress=progress, **options)

    unit = "series" if kind == "series" else "games"
    conduct(with_options, folder=folder, report=report, as_json=as_json, unit=unit)


def show(result: Any, as_json: bool) -> None:
    if as_json:
        output.say_json(result.to_json())
    else:
        from ..reports.terminal import renderable

        output.say_rich(renderable(result))
