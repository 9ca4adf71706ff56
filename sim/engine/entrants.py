"""A player as it is entered in a run."""

from dataclasses import dataclass, field
from typing import Protocol

from .strategy import BatchStrategy


class StrategyFactory(Protocol):
    """Builds a strategy once in each process that it is sent to."""

    token: str
    folder: str

    def strategy(self) -> BatchStrategy: ...

    def pickled(self) -> bytes: ...

    def may_close(self) -> bool: ...

    def close(self) -> None: ...


@dataclass(frozen=True)
class Entrant:
    """A player as a run knows it. All but the recipe is stored, so describing it runs no code."""

    name: str
    spec: str | None  # as on the command line; None for an object passed from Python
    folder: str  # where the files in `spec` were looked for
    about: str
    fingerprint: str  # of its code; empty for a built-in
    original: int = 0  # the same in copies of one strategy that were entered together
    overlook: float = 0.0
    notice: float = 1.0
    recipe: StrategyFactory | None = field(default=None, repr=False, compare=False)

    @property
    def built_in(self) -> bool:
        return not self.fingerprint

    @property
    def may_close(self) -> bool:
        """Whether it may have a `close` to call, so that its workers should not just be killed."""
        return not self.built_in and self.recipe is not None and self.recipe.may_close()

    def strategy(self) -> BatchStrategy:
        assert self.recipe is not None, "a stored player must be entered again before it plays"
        return self.recipe.strategy()
