"""The result of checking one plugin."""

from dataclasses import dataclass
from textwrap import indent
from typing import Literal

from ...render.wording import counted

Trial = Literal["loading", "legality", "reproducibility", "hidden state", "compilation"]


@dataclass(frozen=True)
class Checked:
    """One plugin's trials.

    Attributes:
        name: What the plugin is called.
        failed: The first trial that it failed, or None.
        problem: How it failed.
        games: How many it played without a fault.
        games_per_second: Its speed against `random`, in one processor's time.
        compiled: Whether it compiled, or None if it has no worth function.
        notes: What it said about the rules, and whatever kept it from compiling.
        ok: Whether it passed every trial.

    Example:
        >>> from criblab.reports import check
        >>> check("missing.py")[0].failed
        'loading'
    """

    name: str
    failed: Trial | None = None
    problem: str | None = None
    games: int = 0
    games_per_second: float | None = None
    compiled: bool | None = None
    notes: tuple[str, ...] = ()

    @property
    def ok(self) -> bool:
        return self.failed is None

    def __str__(self) -> str:
        if self.problem:
            return f"FAILED  {self.name}: {self.failed}\n{indent(self.problem, ' ' * 8)}"
        speed = float(f"{self.games_per_second:.2g}")
        form = {True: "compiled, ", False: "not all compiled, ", None: ""}[self.compiled]
        passed = (
            f"ok      {self.name}: {counted(self.games, 'legal game')}, reproducible, "
            f"no hidden state seen; {form}about {speed:,.10g} games a second"
        )
        return "\n".join([passed, *(indent(note, " " * 8) for note in self.notes)])
