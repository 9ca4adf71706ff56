"""What every command that plays a study does around its one library call."""

import gc
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from . import output
from .flags import Group
from .options import ExperimentFlags, Json, Report, RulesFlags, RunFlags, Seed, given

if TYPE_CHECKING:
    from ..sim.storage.store import Folder


@dataclass
class Display:
    """How a result is shown."""

    report: Report = False
    as_json: Json = False

    def run(self, study: Callable[..., Any], folder: "Folder | None", unit: str = "games") -> Any:
        """Call `study(progress=...)` under a progress bar, and print its result, even in part."""
        from ..reports import Interrupted
        from ..sim.storage.ownership import refuse_to_replace
        from ..sim.storage.store import as_folder

        page = as_folder(folder) / "report.html" if self.report and folder is not None else None
        if page:
            refuse_to_replace(page)
        with output.plugins_kept_off_stdout():
            try:
                load_engine()
                with output.progress_bar(unit) as progress:
                    result = study(progress=progress)
            except Interrupted as stop:
                if stop.result:
                    with suppress(BrokenPipeError):  # Ctrl-C ends the rest of a pipeline too.
                        self._show(stop.result)
                output.tell(str(stop))
                raise typer.Exit(130) from None
            except KeyboardInterrupt:  # The players were still loading.
                output.tell("Interrupted.")
                raise typer.Exit(130) from None
            try:
                self._show(result)
            finally:  # The page is wanted even if the output's reader has gone, as `head` does.
                if page:
                    output.tell(f"Wrote {result.report(page)}")
        return result

    def _show(self, result: Any) -> None:
        if self.as_json:
            output.say_json(result.to_json())
        else:
            from ..reports.render.terminal import renderable

            output.say_rich(renderable(result))


DisplayFlags = Annotated[Display, Group(Display)]


@dataclass
class NewRun:
    """The flags that every study's command ends with: the run options, and how to show it."""

    options: RunFlags
    display: DisplayFlags

    def play(self, kind: str, study: partial[Any]) -> Any:
        """Call `study` with the run options. A report needs a folder, so one may be chosen."""
        folder = self.options.get("out")
        if folder is None and self.display.report:
            folder = _fresh_folder(kind)
            if self.options.get("overwrite"):
                from ..sim.game.no_effect import tell_no_effect

                tell_no_effect("--overwrite", "without --out, the run gets a new folder")
        unit = "series" if kind == "series" else "games"
        return self.display.run(partial(study, **self.options | {"out": folder}), folder, unit)


StudyFlags = Annotated[NewRun, Group(NewRun)]


@dataclass(kw_only=True)
class ExperimentRun:
    """The flags that the commands of all experiments share."""

    seed: Seed = None
    rules: RulesFlags
    options: ExperimentFlags
    run: StudyFlags

    def play(self, name: str, *players: Any, **own: Any) -> Any:
        """Call the library's study of this name. Its own defaults stand for what is None."""
        from .. import reports

        keywords = given(seed=self.seed, rules=self.rules, **self.options | own)
        study = partial(getattr(reports, name), *players, **keywords)
        return self.run.play("series" if "series" in keywords else name, study)


Experiment = Annotated[ExperimentRun, Group(ExperimentRun)]


def _fresh_folder(kind: str) -> Path:
    stem = f"runs/{kind}-{time.strftime('%Y%m%d-%H%M%S')}"
    folders = (Path(stem if k == 1 else f"{stem}-{k}") for k in count(1))
    return next(folder for folder in folders if not folder.exists())


@cache
def load_engine() -> None:
    """Import the engine and numba, and keep all that is loaded so far out of garbage collection.

    Searching the libraries for cycles, as they load and again at exit, would slow a short run.
    Plugins are loaded after this, so that their open files are still closed at exit.
    """
    gc.disable()
    try:
        import_module("..sim.engine.games", __package__)
        gc.freeze()
    finally:
        gc.enable()
