"""What every kind of run gives back: findings in words, tables and JSON, all read from tallies."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ....sim.game.rules import Rules
from ....sim.storage.runs import Run
from ...render.sections import Section
from ...render.wording import counted
from ...stats.estimates import Estimate

if TYPE_CHECKING:
    from pathlib import Path

    import polars as pl
    from matplotlib.figure import Figure

    from ....sim.running.runner import Runner
    from ....sim.storage.store import Folder

# Rows of text, the first being the headings.
TextTable = list[list[str]]


class Result(ABC):
    """The result of a match or a study, whether just played, stored, or cut short."""

    def __init__(self, run: Run) -> None:
        self._run = run

    @staticmethod
    @abstractmethod
    def _play(runner: Runner) -> None:
        """Play whatever `runner.run` still lacks. Resuming calls this again, so it decides
        everything from the run alone."""

    @abstractmethod
    def _findings(self) -> list[str]:
        """The answer first, then what else matters. No sentence claims more than its interval."""

    @abstractmethod
    def _summary(self) -> list[TextTable]:
        """The few figures that the terminal and a notebook show under the answer."""

    @abstractmethod
    def _tables(self) -> dict[str, pl.DataFrame]: ...

    @abstractmethod
    def _json(self) -> dict[str, Any]: ...

    def _sections(self) -> list[Section]:
        """The body of the report, in order. By default, each table by itself."""
        return [
            Section(name, name.replace("_", " ").capitalize(), "", table)
            for name, table in self._tables().items()
        ]

    def _method(self) -> list[str]:
        """How the figures were reached, a short paragraph each. A study adds its own to these.

        The page itself gives the rules, the players, the seed, the version and the command.
        """
        groups = {part.setup.group for part in self._run.parts.values()}
        if groups <= {1}:
            sample = "Every game was dealt fresh cards."
        else:
            unit = "series" if self._run.kind == "series" else "games"
            size = f" ({max(groups)} {unit})" if len(groups) == 1 else ""
            sample = (
                f"Deals were duplicated: the same cards were played once in each distinct seating"
                f"{size}, which cancels much of their luck. That group, not the single game, "
                "is the statistical sample."
            )
        return [
            sample,
            "A ± or a range in brackets is a 95% interval: Wilson's for a rate and Student's for "
            "a mean, unless said otherwise. Each holds by itself, so among many figures about one "
            "in twenty will miss. They cover the luck of the cards, and say nothing of how other "
            "players would fare.",
        ]

    @property
    @abstractmethod
    def title(self) -> str: ...

    @property
    @abstractmethod
    def command(self) -> str:
        """The command line that reproduces this result."""

    @property
    def rules(self) -> Rules:
        return self._run.rules

    @property
    def seed(self) -> int:
        return self._run.seed

    @property
    def games(self) -> int:
        """The games played."""
        parts = self._run.parts.values()
        return sum(
            p.tallies["games"].total("games") if "games" in p.tallies else p.played for p in parts
        )

    @property
    def partial(self) -> bool:
        """Whether the run stopped before its end."""
        return not self._run.finished

    @property
    def notes(self) -> list[str]:
        """What a reader must know beside the findings, such as what a player fell back on."""
        return list(dict.fromkeys(note for part in self._run.parts.values() for note in part.notes))

    @property
    def findings(self) -> list[str]:
        """The result in a few sentences, the answer first."""
        first, *others = self._findings()
        warning = f"Partial run, stopped after {counted(self.games, 'game')}. " * self.partial
        return [warning + first, *others]

    @cached_property
    def tables(self) -> dict[str, pl.DataFrame]:
        """Every table by name. An estimate is three columns: `value`, `low` and `high`."""
        return {name: self._labelled(table) for name, table in self._tables().items()}

    def _labelled(self, table: pl.DataFrame) -> pl.DataFrame:
        import polars as pl

        return table.with_columns(partial=pl.lit(True)) if self.partial else table

    def to_json(self) -> dict[str, Any]:
        """The result as plain data. An estimate is `{"value": v, "low": l, "high": h}`."""
        head = {"kind": self._run.kind, "partial": self.partial, "games": self.games}
        tail = {"seed": self.seed, "rules": vars(self.rules), "command": self.command}
        return _plain(head | self._json() | {"findings": self.findings, "notes": self.notes} | tail)

    def figures(self) -> dict[str, Figure]:
        """Every figure of the report by name, newly drawn."""
        return {one.name: one.figure() for one in self._sections() if one.figure}

    def report(self, path: Folder = "report.html") -> Path:
        """Write the report, and return its path.

        A name ending in `.html` gives one self-contained page, and `.md` gives Markdown with its
        images in a folder beside it. In a folder, the page is `report.html`.
        """
        from ...render.writing import write_report

        return write_report(self, path)

    def export(self, folder: Folder, format: str) -> list[Path]:
        """Write every figure (png, svg, pdf) or table (csv, parquet, json) to a folder."""
        from ...render.writing import export

        return export(self, folder, format)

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


def estimate_table(labels: Sequence[str], rows: Iterable[Sequence[Any]]) -> pl.DataFrame:
    """A frame from rows of labels and then an estimate. Rows without one are left out."""
    import polars as pl

    full = [(*row[:-1], *map(float, row[-1])) for row in rows if row[-1] is not None]
    return pl.DataFrame(full, schema=[*labels, *Estimate._fields], orient="row")
