"""What every kind of run gives back: findings in words, tables and JSON, all read from tallies."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from importlib import import_module
from inspect import get_annotations
from math import isfinite
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Protocol, Self, TypeVar, cast, get_args

from ....sim.game.errors import unknown
from ....sim.game.percentages import parse_level
from ....sim.game.rules import Rules
from ....sim.running.idle_settings import idle_independence, idle_settings
from ....sim.storage.runs import Run, seeds_of
from ...render.sections import Section, TextTable
from ...render.wording import counted, first_few
from ...stats.confidence import DEFAULT_LEVEL, Level
from ...stats.estimates import Estimate
from ...stats.precision import games_needed, reach, rounded_up
from .precision import Precision
from .words import players_notes

if TYPE_CHECKING:
    from pathlib import Path

    import polars as pl
    from matplotlib.figure import Figure

    from ....sim.storage.store import Folder


S = TypeVar("S", covariant=True)


class Words(Protocol):
    """A study's `words` module. Each function takes the study's statistics."""

    def title(self, stats: Any, /) -> str: ...
    def findings(self, stats: Any, /) -> Iterable[str]: ...
    def notes(self, stats: Any, /) -> Iterable[str]: ...
    def summary(self, stats: Any, /) -> list[TextTable]: ...
    def method(self, stats: Any, /) -> Iterable[str]: ...


class Result(ABC, Generic[S]):
    """The result of a match or a study, whether just played, stored, or cut short.

    Attributes:
        run: What was asked for, and the tallies. Everything else is worked out from it.
        level: The confidence level of every interval: a number such as 0.95, that prints as `95%`.
        statistics: The study's estimates, which its words, tables and figures read.

    Example:
        >>> from criblab.reports import match
        >>> result = match("schell", "greedy", games=200, seed=1)
        >>> result.title, result.games, result.partial
        ('schell against greedy', 200, False)
        >>> result.section("margins").title, result.report("match.html").name
        ('Margins of victory', 'match.html')
        >>> result.at_level(0.99).export("tables", "csv")[0].name
        'overall.csv'
    """

    _words: ClassVar[Words]
    _open_sections: ClassVar[int] = 3  # A page folds away those that follow.
    _counts_skunks: Any = True
    _headline_name: Any = "the headline"

    def __init_subclass__(cls) -> None:
        """A public attribute that a subclass declares, and does not set, is its statistics' own."""
        super().__init_subclass__()
        for name in get_annotations(cls):
            if not name.startswith("_") and name not in vars(cls):
                attribute = cached_property(lambda self, name=name: getattr(self.statistics, name))
                attribute.__set_name__(cls, name)
                setattr(cls, name, attribute)

    def __init__(self, run: Run, level: float | str | None = None) -> None:
        self.run, self.level = run, Level(run.level if level is None else parse_level(level))

    def at_level(self, level: float | str) -> Self:
        """The same games, with intervals at another confidence level: `0.99`, `99` or `"99%"`.

        A comparison's verdict keeps the level that it was reached at.
        """
        return type(self)(self.run, level)

    @cached_property
    def statistics(self) -> S:
        return self._statistics()

    def _statistics(self) -> S:
        """Of the class that the subclass names, as in `Result[MatchStatistics]`."""
        [kind] = get_args(cast(Any, self).__orig_bases__[0])
        return kind(self.run, self.level)

    def _tables(self) -> dict[str, pl.DataFrame]:
        """From the statistics' own `tables`, or if they are many from the study's tables.py."""
        if hasattr(self.statistics, "tables"):
            return cast(Any, self.statistics).tables()
        return import_module("..tables", type(self).__module__).tables(self.statistics)

    def _sections(self) -> Iterable[Section]:
        """From the study's report.py, imported only now because matplotlib is slow to load."""
        return import_module("..report", type(self).__module__).sections(self)

    @abstractmethod
    def _json(self) -> dict[str, Any]: ...

    @property
    def title(self) -> str:
        """The heading of the report."""
        return self._words.title(self.statistics)

    @property
    @abstractmethod
    def command(self) -> str:
        """The command line that reproduces this result."""

    def _control_words(self, games: int | None) -> list[str]:
        """The flags of `command` that say how long to play, and at what level."""
        words = [] if games is None else ["--games", str(games)]
        level, asked = self._level_to_play_at, Precision.of(self.run)
        if asked and asked.from_the_start and asked.level == level and not self.partial:
            words = asked.flags()
        return words if level == DEFAULT_LEVEL else [*words, "--level", str(level)]

    @property
    def _level_to_play_at(self) -> Level:
        return self.level

    @property
    def headline(self) -> list[Estimate]:
        """The estimates that answer the study's question, which `within` makes precise."""
        return []

    @cached_property
    def _precision(self) -> tuple[Precision, float] | None:
        """What `within` asked for, and what the games have come to at that level."""
        if not (asked := Precision.of(self.run)):
            return None
        judged = self if asked.level == self.level else self.at_level(asked.level)
        return asked, reach(judged.headline)

    def _precision_notes(self) -> list[str]:
        if not self._precision or not isfinite(self._precision[1]):
            return []
        asked, reached = self._precision
        at = "" if asked.level == self.level else f" at the {Level(asked.level)} level"
        if reached <= asked.within:
            stopped = f"Play went on until {self._headline_name} was within {asked}{at}."
            return [] if self.partial else [stopped]
        so_far = asked.in_words(float(f"{reached:.2g}"))
        if so_far == str(asked):
            so_far = asked.in_words(float(f"{reached:.5g}"))
        why = "The run was cut short" if self.partial else "The cap on the games came first"
        more = rounded_up(games_needed(10, reached, asked.within), 2) / 10
        return [
            f"{why}: {self._headline_name} is within {so_far}{at}, and not {asked}. That would "
            f"take about {more:,.{0 if more >= 10 else 1}f} times the games."
        ]

    @property
    def rules(self) -> Rules:
        """The rules that were played."""
        return self.run.rules

    @property
    def varied_rule(self) -> str | None:
        """In a sweep of a rule, its name, or with commas their names: `rules` has one value."""
        return None

    @property
    def seed(self) -> int:
        """The seed that decided every card."""
        return self.run.seed

    @property
    def seeds(self) -> list[int]:
        """That seed alone, or in a merged run each in turn."""
        return [one.seed for one in seeds_of(self.run)]

    @property
    def seeds_in_words(self) -> str:
        """`seed 1`, or `seeds 1, 2 and 3`."""
        first, *others = seeds = list(map(str, self.seeds))
        return f"seeds {first_few(seeds, 8)}" if others else f"seed {first}"

    @property
    def games(self) -> int:
        """The games played."""
        parts = self.run.parts.values()
        return sum(
            p.tallies["games"].total("games") if p.setup.series and p.played else p.played
            for p in parts
        )

    @property
    def games_in_words(self) -> str:
        """How many games the figures rest on. A study's matches are not added together."""
        played = [part.played for part in self.run.parts.values() if part.played]
        if len(played) < 2:
            return counted(self.games, "game")
        least, most = min(played), counted(max(played), "game")
        each = most if least == max(played) else f"{least:,} to {most}"
        return f"{each} in each of {len(played):,} matches"

    @property
    def names(self) -> list[str]:
        """The players' names."""
        return [player.name for player in self.run.players]

    @property
    def partial(self) -> bool:
        """Whether the run stopped before its end."""
        return not self.run.finished

    def _run_notes(self) -> list[str]:
        return players_notes(self.run.parts.values())

    def _idle_settings(self) -> list[str]:
        setups = [part.setup for part in self.run.parts.values()]
        notes = list(idle_settings(setups, self._counts_skunks))
        if not self.run.settings.get("setup", {}).get("duplicate", True):
            notes += idle_independence(setups)
        return notes

    @property
    def notes(self) -> list[str]:
        """What a reader must know beside the findings, such as what a player fell back on."""
        of_the_run = [*self._precision_notes(), *self._run_notes(), *self._idle_settings()]
        return [*of_the_run, *self._words.notes(self.statistics)]

    @property
    def findings(self) -> list[str]:
        """The result in a few sentences, the answer first. None claims more than its interval."""
        first, *others = self._words.findings(self.statistics)
        if self.partial:
            first = f"Partial run, stopped after {counted(self.games, 'game')}. {first}"
        return [first, *others]

    def summary(self) -> list[TextTable]:
        """The short tables under the answer, each as rows of text with the headings first."""
        return self._words.summary(self.statistics)

    def sections(self) -> list[Section]:
        """The body of the report: each section's name, title, caption, table and any figure."""
        sections = list(self._sections())
        shown = self._open_sections + (len(sections) == self._open_sections + 1)  # no fold for one
        return [
            replace(one, table=self._labelled(one.table), folded=k >= shown, result=self)
            for k, one in enumerate(sections)
        ]

    def section(self, name: str) -> Section:
        """One section, to be a part of a `Report`. Its name is its figure's, if it has one."""
        sections = {one.name: one for one in self.sections()}
        if name not in sections:
            raise unknown("section", name, sections)
        return sections[name]

    def method(self) -> list[str]:
        """How the figures were reached, in a few short paragraphs."""
        return list(self._words.method(self.statistics))

    @cached_property
    def tables(self) -> dict[str, pl.DataFrame]:
        """Every table by name. An estimate is three columns: `value`, `low` and `high`."""
        return {name: self._labelled(table) for name, table in self._tables().items()}

    def _labelled(self, table: pl.DataFrame) -> pl.DataFrame:
        import polars as pl

        return table.with_columns(partial=pl.lit(True)) if self.partial else table

    def to_json(self) -> dict[str, Any]:
        """As `--json` prints it. An estimate is `{"value": v, "low": l, "high": h}`."""
        head = {"kind": self.run.kind, "partial": self.partial, "games": self.games}
        head["level"] = self.level.value
        if self._precision:
            asked, reached = self._precision
            head["within"] = {
                "asked": asked.within,
                "reached": reached if isfinite(reached) else None,
                "level": asked.level,
            }
        tail = {"seed": self.seed, "rules": vars(self.rules), "command": self.command}
        return _plain(head | self._json() | {"findings": self.findings, "notes": self.notes} | tail)

    def figures(self) -> dict[str, Figure]:
        """Every figure of the report, drawn afresh, by name."""
        return {one.name: one.figure() for one in self.sections() if one.figure}

    def report(self, path: Folder = "report.html") -> Path:
        """Write the report: short for `Report(None, [result]).write(path)`.

        A name ending in `.html` gives one self-contained page, `.pdf` a PDF, and `.md` Markdown
        with its images in a folder beside it. In a folder, it is `report.html`.
        """
        from ...render.report import Report

        return Report(None, [self]).write(path)

    def export(self, folder: Folder, format: str, *, style: str | Path | None = None) -> list[Path]:
        """Write every figure, or every table, to a file of its own in a folder.

        The format is png, svg or pdf for figures, and csv, parquet, json or tex for tables. `style`
        is a matplotlib style for the figures, by name or file.
        """
        from ...render.writing import export

        return export(self, folder, format, style)

    def _repr_html_(self) -> str:
        from ...render.markup import notebook_html

        return notebook_html(self)

    def __str__(self) -> str:
        from ...render.terminal import as_text

        return as_text(self)

    def __repr__(self) -> str:
        return str(self)


def _plain(value: Any) -> Any:
    if isinstance(value, Estimate):
        return value._asdict()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list | tuple) else value
