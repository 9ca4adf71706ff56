"""A trained policy as a player."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from ..engine.faults import Fault, brief, definition_line
from ..engine.observations import POINTS, SCORES, Encoder, records_of
from ..engine.strategy import BatchStrategy
from ..engine.turns import Turn
from ..engine.views import BatchView, DiscardView, PlayView
from ..game.errors import InputError

_encoder = cache(Encoder)


def check_halves(throws: Any, pegging: Any) -> None:
    if throws is not None and pegging is not None:
        raise InputError("With both `throws` and `pegging` given, a learner has nothing to decide.")


class Policy(BatchStrategy):
    """A player for any study, made from a function that was trained in an environment.

    Give it the `throws`, `pegging` and `features` that the environment had.

    Args:
        function: It takes float32 observations and boolean masks, each with a row for each game,
            and returns a legal action for each row. The same row must always get the same action.
        throws: A player that makes the throws in its place, such as `"schell"`.
        pegging: A player that pegs in its place.
        features: Whether an observation ends with each choice's points, mean hand and mean crib.
        name: What the results call it.

    Example:
        >>> from criblab.sim import Policy, replay
        >>> lowest = Policy(lambda observations, masks: masks.argmax(axis=1), throws="schell")
        >>> replay([lowest, "schell"], 0, seed=1)[0]["players"]
        ['policy', 'schell']
    """

    choices_only = True

    def __init__(
        self,
        function: Callable[[np.ndarray, np.ndarray], Any],
        *,
        throws: Any = None,
        pegging: Any = None,
        features: bool = True,
        name: str = "policy",
    ) -> None:
        check_halves(throws, pegging)
        if not callable(function):
            raise InputError(f"A policy is a function of observations and masks, not {function!r}.")
        self.function, self.features, self.name = function, bool(features), name
        self.base, self._throws = pegging if throws is None else throws, throws is None
        if self.base is not None:  # A strategy's base makes the decision that it lacks.
            setattr(self, "play" if throws is None else "discard", None)

    def discard(self, view: DiscardView) -> np.ndarray:
        """The slots of the throws that the function chooses."""
        return view.throws[self._actions(view)]

    def play(self, view: PlayView) -> np.ndarray:
        """The slots of the cards that the function chooses."""
        return self._actions(view)

    def _actions(self, view: BatchView) -> np.ndarray:
        if isinstance(view, PlayView):
            records = records_of(Turn(view._deal, view._position))
            records[:, POINTS:SCORES] = view.points  # Another strategy may have ruled cards out.
        else:
            records = records_of(Turn(view._deal, view._position, thrower=0))
        observations, masks = _encoder(view.rules, self.features, self._throws)(records)
        masks[:, : view._choices.shape[1]] &= view._choices
        answer = self.function(observations, masks.copy())
        actions, name = np.asarray(answer), getattr(self.function, "__name__", "")
        where = definition_line(self.function, name)
        if actions.shape != (len(view),) or actions.dtype.kind not in "iu":
            got = f"{actions.dtype} shaped {actions.shape}" if actions.ndim else brief(answer)
            raise Fault(f"chose {got}, where a whole number for each row is needed", None, where)
        if (row := first_illegal(actions, masks)) is not None:
            legal = np.flatnonzero(masks[row]).tolist()
            raise Fault(
                f"chose action {actions[row]}, where the legal ones are {legal}", row, where
            )
        return actions


def first_illegal(actions: np.ndarray, masks: np.ndarray) -> int | None:
    """The first row whose action its mask does not allow."""
    (count, width), actions = masks.shape, actions.astype(np.int64, copy=False)
    legal = masks.take(np.arange(0, count * width, width) + actions, mode="clip")
    legal &= actions.view(np.uint64) < width  # A negative one is then too large.
    return None if legal.all() else int(legal.argmin())
