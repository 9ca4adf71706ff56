"""A run that plays until its headline is precise enough: what was asked for, as it is stored."""

from typing import NamedTuple, Self

from ....sim.game.notation import MOST_GAMES
from ....sim.game.percentages import as_percentage
from ....sim.storage.runs import Run

KEY = "within"


class Precision(NamedTuple):
    """How near to its value both ends of the headline's interval must come."""

    within: float
    level: float
    in_points: bool  # or else the headline is a rate
    cap: int | None  # on the games, as the study counts them
    from_the_start: bool = True  # or else it was asked for, or changed, on resuming

    @classmethod
    def of(cls, run: Run) -> Self | None:
        return cls(**run.state[KEY]) if KEY in run.state else None

    def store(self, run: Run) -> None:
        run.state = run.state | {KEY: self._asdict()}

    @property
    def most_games(self) -> int:
        return self.cap or MOST_GAMES

    def typed(self, amount: float) -> str:
        """An amount as `--within` takes it."""
        return f"{amount:g}" if self.in_points else as_percentage(amount)

    def in_words(self, amount: float) -> str:
        return f"±{self.typed(amount)}{' points' if self.in_points else ''}"

    def flags(self) -> list[str]:
        cap = ["--games", str(self.cap)] if self.cap else []
        return ["--within", self.typed(self.within), *cap]

    def __str__(self) -> str:
        return self.in_words(self.within)
