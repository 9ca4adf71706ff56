"""A player as it is entered in a run."""

import hashlib
from dataclasses import dataclass, field
from typing import Protocol

from .strategy import BatchStrategy

FILE_KEY, NUMBERS_KEY, BATCH_KEY = "file ", "numbers in ", "batch form"


class StrategyFactory(Protocol):
    """Builds a strategy once in each process that it is sent to."""

    token: str
    folder: str

    @property
    def spec(self) -> str | None: ...

    def strategy(self) -> BatchStrategy: ...

    def pickled(self) -> bytes: ...

    def may_close(self) -> bool: ...

    def close(self) -> None: ...


def fingerprint_of(identity: dict[str, str]) -> str:
    counted = "settings", FILE_KEY, NUMBERS_KEY
    digests = sorted(identity[key] for key in identity if key.startswith(counted))
    return hashlib.sha256("".join(digests).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Entrant:
    """A player as a run knows it. All but the recipe is stored, so describing it runs no code."""

    name: str
    spec: str | None  # as on the command line, less absolute folders; None for a Python object
    folder: str = field(compare=False)  # where an old run says that its files were looked for
    about: str
    fingerprint: str  # of its identity when it was entered; empty for a built-in
    original: int = 0  # the same in copies of one strategy that were entered together
    overlook: float = 0.0
    notice: float = 1.0
    recipe: StrategyFactory | None = field(default=None, repr=False, compare=False)
    # Digests of its "settings", each "file NAME" that it reads, the "numbers in" its variables and
    # its "answers" to the probe. Built-ins have none, nor do players stored before format 3.
    identity: dict[str, str] = field(default_factory=dict, repr=False, compare=False)

    @property
    def full_fingerprint(self) -> str:
        """It also covers the files that were first read after the player was entered."""
        return fingerprint_of(self.identity) if self.identity else self.fingerprint

    @property
    def in_batch_form(self) -> bool:
        """Whether a user's code is handed whole batches, whose size may change its rounding."""
        return BATCH_KEY in self.identity

    @property
    def built_in(self) -> bool:
        return not self.fingerprint

    @property
    def may_close(self) -> bool:
        """Whether it may have a `close` hook, in which case its workers must stop cleanly."""
        return not self.built_in and self.recipe is not None and self.recipe.may_close()

    def strategy(self) -> BatchStrategy:
        assert self.recipe is not None, "a stored player must be entered again before it plays"
        return self.recipe.strategy()
