"""What the results of all experiments have: kept rows, measures, and what they say of luck."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from ....sim.game.errors import InputError
from ....sim.running.commands import start_words
from ....sim.running.shells import command_line
from ....sim.storage.row_files import checked_files, rows_folder
from ...render.sections import Section, TextTable
from ...stats.control_variates import FEWEST_EVENTS, FEWEST_GROUPS
from ..measures import words as measure_words
from ..measures.statistics import MeasureStatistics, counted_in_play, measured
from ..shared.luck.references import luck_flags
from ..shared.luck.words import about_luck, references_in_words
from ..shared.result import Result
from .cells import Cell

if TYPE_CHECKING:
    import polars as pl

    from ..measures.definition import Measure


class Statistics(Protocol):
    cells: list[Cell]  # those that the findings rest on
    observed: dict[str, str]  # the label of each part that has rows and measures


S = TypeVar("S", bound=Statistics, covariant=True)


def objects(keys: Sequence[str], rows: Iterable[Iterable[Any]]) -> list[dict[str, Any]]:
    """Rows as JSON has them."""
    return [dict(zip(keys, row, strict=True)) for row in rows]


class ExperimentResult(Result[S]):
    """A `Result` of a study that takes `ExperimentOptions`.

    In a study of several matches, rows and measures have a column `cell` that says which.

    Example:
        >>> from criblab.reports import Measure, sweep
        >>> length = Measure("Length", "deals", per="game")
        >>> swept = sweep("schell", over={"target": [61, 121]}, games=20, measures=length)
        >>> swept.measure()["cell"].to_list()
        ['target=61', 'target=121']
    """

    def rows(self, kind: str) -> pl.LazyFrame:
        """The rows of `"games"`, `"deals"` or `"decisions"` that were kept, for polars to query."""
        import polars as pl

        run, frames = self.run, []
        if kind not in run.settings.get("keep", ()) or not run.folder:
            raise InputError(
                f"This run has no rows of {kind}: play it with --keep {kind} and --out."
            )
        for name, label in self._observed.items():
            files = checked_files(run.folder, rows_folder(kind, name), run.parts[name].played)
            rows = pl.scan_parquet(files, glob=False)
            if label:  # Each cell has its own enumeration of the players.
                rows = rows.with_columns(pl.selectors.enum().cast(pl.String))
                rows = rows.select(pl.lit(label).alias("cell"), pl.all())
            frames.append(rows)
        rows = pl.concat(frames, how="diagonal_relaxed")
        return rows.with_columns(partial=pl.lit(True)) if self.partial else rows

    def measure(self, measure: Measure | str | None = None) -> pl.DataFrame:
        """The estimates of a measure of your own. `figures.measure` draws them.

        Give one that the study was played with, or its name, unless it is the only one. Any other
        `Measure` is counted now, in the rows that were kept.

        There is a row for each of its keys: the mean as `value`, `low` and `high`; the `count` of
        rows in that mean, those `missing` a value, and the duplicate `groups` that it rests on.
        """
        return self._labelled(measured(self.run, self.level, measure, self._observed).table())

    @property
    def _observed(self) -> dict[str, str]:
        played = {name for name, part in self.run.parts.items() if part.played}
        return {name: label for name, label in self.statistics.observed.items() if name in played}

    @cached_property
    def _measures(self) -> list[MeasureStatistics]:
        return list(counted_in_play(self.run, self.level, self._observed).values())

    @cached_property
    def _adjusted(self) -> list[Cell]:
        return [cell for cell in self.statistics.cells if cell.is_adjusted]

    @property
    def _start_words(self) -> list[str]:
        first = next(iter(self.run.parts.values()))
        return start_words(first.setup)

    @property
    def _counting_words(self) -> list[str]:
        scale = self.run.settings.get("scale")
        return [*(["--scale", scale] if scale else []), *luck_flags(self.run)]

    def _command(self, *words: str, games: int | None) -> str:
        """The study's own words, and then those of the options."""
        options = [*self._start_words, *self._control_words(games), *self._counting_words]
        return command_line(["criblab", self.run.kind.replace("series", "match"), *words, *options])

    def summary(self) -> list[TextTable]:
        own = (table for one in self._measures for table in measure_words.summary(one))
        return [*super().summary(), *own]

    def method(self) -> list[str]:
        setups, gains = [c.part.setup for c in self._adjusted], (c.worth() for c in self._adjusted)
        luck = about_luck(self.run, setups, gains) if setups else []
        return [*super().method(), *luck, *measure_words.method(self._measures)]

    @property
    def findings(self) -> list[str]:
        first, *others = super().findings
        # A match says so itself.
        if self._start_words and self.run.kind not in ("match", "series"):
            first += f" Games were played with {command_line(self._start_words)}."
        return [first, *others]

    @property
    def notes(self) -> list[str]:
        notes, cells = super().notes, self._adjusted
        if self.run.settings.get("suits_made_up"):
            notes.append(
                "Fixed cards written as ranks alone were given mixed suits: among themselves "
                "they make no flush and no nobs."
            )
        # A comparison takes luck out however rare its losses, and says when it has not.
        if self.run.kind != "compare" and (short := sum(not cell.is_fitted for cell in cells)):
            where = f" in {short:,} of {len(cells):,} matches" if len(cells) > 1 else ""
            notes.append(
                f"No luck was taken out{where}: that needs {FEWEST_GROUPS} different packs, "
                f"{FEWEST_EVENTS} wins and {FEWEST_EVENTS} losses, and results that vary from pack "
                "to pack. The adjusted rate is then the rate as played."
            )
        return [*notes, *(note for one in self._measures for note in measure_words.notes(one))]

    def to_json(self) -> dict[str, Any]:
        found = super().to_json()
        if scale := self.run.settings.get("scale"):
            found["scale"] = scale
        if self._adjusted:
            found["references"] = references_in_words(self.run)
        if self._measures:
            found["measures"] = {one.name: one.as_json() for one in self._measures}
        return found

    def _tables(self) -> dict[str, pl.DataFrame]:
        from ..measures.definition import table_name

        return super()._tables() | {table_name(one.name): one.table() for one in self._measures}

    def _sections(self) -> Iterable[Section]:
        from ..measures.report import sections

        return [*sections(self, self._measures), *super()._sections()]
