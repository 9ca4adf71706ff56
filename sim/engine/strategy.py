"""The strategy interface. Every other form of strategy is adapted to it."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal

from .folders import own_folder
from .scopes import interrupt_safe

if TYPE_CHECKING:  # Importing the views loads numba, which naming a player does not need.
    import numpy as np

    from ..game.rules import Rules
    from .views import DiscardView, PlayView

Decision = Literal["discard", "play"]
DECISIONS: tuple[Decision, ...] = ("discard", "play")
WORTH_NAMES: dict[Decision, str] = {"discard": "throw_worth", "play": "card_worth"}


class BatchStrategy:
    """A player that decides for thousands of games in one call.

    One object serves every game, so anything to remember belongs in `view.memory`, and random
    numbers come from `view.random()`. Answers for rows that are not `view.active` are ignored.

    Attributes:
        choices_only: Set it to True to be shown only the rows that are active and have more than
            one legal choice. That suits a strategy that is slow to evaluate, such as a network.

    Example:
        >>> from criblab.sim import BatchStrategy, replay
        >>> class Eager(BatchStrategy):
        ...     def discard(self, view):
        ...         return view.throws[view.mean_hand.argmax(axis=1)]
        ...
        ...     def play(self, view):
        ...         return view.points.argmax(axis=1)
        >>> len(replay([Eager, "schell"], range(3), seed=1))
        3
    """

    choices_only: bool = False

    def prepare(self, rules: Rules) -> str | None:
        """Called in each process before its first game, and again only if the rules change.

        Raise ValueError for rules that this strategy cannot play. A sentence that is returned,
        such as what it falls back on, is shown with the results.
        """
        return None

    def discard(self, view: DiscardView) -> np.ndarray:
        """The slots of `view.hand` to throw, shaped `(n, view.to_discard)`."""
        raise NotImplementedError(f"{type(self).__name__} has no discard(view)")

    def play(self, view: PlayView) -> np.ndarray:
        """The slot of `view.hand` to play, shaped `(n,)`."""
        raise NotImplementedError(f"{type(self).__name__} has no play(view)")


class Adapter(BatchStrategy):
    """Wraps a user's `functions`, from the module or object `source`, as a batch strategy."""

    source: Any
    functions: dict[str, Callable[..., Any]]

    def decides(self, decision: Decision) -> bool:
        return decision in self.functions

    def is_pure(self, decision: Decision, rules: Rules) -> bool:
        return False


class Composed(BatchStrategy):
    """One strategy's throws with another's pegging."""

    def __init__(self, discarder: BatchStrategy, pegger: BatchStrategy) -> None:
        self.discarder, self.pegger = discarder, pegger

    def prepare(self, rules: Rules) -> str | None:
        notes = [prepare_part(self.discarder, rules), prepare_part(self.pegger, rules)]
        return " ".join(dict.fromkeys(filter(None, notes))) or None

    def discard(self, view: DiscardView) -> np.ndarray:
        return self.discarder.discard(view)

    def play(self, view: PlayView) -> np.ndarray:
        return self.pegger.play(view)


def prepare_part(strategy: BatchStrategy, rules: Rules) -> str | None:
    """Prepare a strategy that another one uses."""
    with interrupt_safe(), own_folder(strategy):
        return strategy.prepare(rules)


def decider(strategy: BatchStrategy, decision: Decision) -> BatchStrategy:
    """The part of a strategy that makes a decision."""
    while isinstance(strategy, Composed):
        strategy = strategy.discarder if decision == "discard" else strategy.pegger
    return strategy


def source_of(strategy: Any) -> Any:
    """The user's own module or object, if `strategy` is an adapter for one."""
    return strategy.source if isinstance(strategy, Adapter) else strategy


def is_pure(strategy: BatchStrategy, decision: Decision, rules: Rules) -> bool:
    """Whether a decision has no side effects, so that it can be worked out in advance."""
    part = decider(strategy, decision)
    return part.is_pure(decision, rules) if isinstance(part, Adapter) else is_built_in(part)


def is_built_in(strategy: BatchStrategy) -> bool:
    """Whether it is a built-in player. These keep no state and need no checking."""
    parts = [decider(strategy, decision) for decision in DECISIONS]
    return all(type(part).__module__.startswith("criblab.strategies.") for part in parts)
