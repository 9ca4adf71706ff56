"""The adapter for a user's own `BatchStrategy`."""

from typing import Any

import numpy as np

from ..engine.strategy import Decision
from ..engine.time_limits import strategy_call
from ..engine.views import BatchView, DiscardView, PlayView
from .plain import Plain


class Batched(Plain):
    """Passes batch views straight on, with what a plain strategy also has: `ask` and `prepare`."""

    @property
    def choices_only(self) -> bool:  # pyright: ignore[reportIncompatibleVariableOverride]
        return self.source.choices_only

    def discard(self, view: DiscardView) -> np.ndarray:
        return self._decide("discard", view)

    def play(self, view: PlayView) -> np.ndarray:
        return self._decide("play", view)

    def _decide(self, decision: Decision, view: BatchView) -> Any:
        view._freeze()
        view._ask = self._advisers.ask_batch
        with strategy_call():
            return self.functions[decision](view)
