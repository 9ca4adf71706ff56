"""A decision that the engine is waiting for, in every game of a batch."""

from collections.abc import Generator
from typing import NamedTuple, TypeVar

import numpy as np

from ..kernels.gather import pick
from .deal import PLAYING, Deal
from .faults import Fault
from .strategy import Decision
from .views import DiscardView, PlayView

T = TypeVar("T")


class Turn(NamedTuple):
    """A throw by one player, or the next card of the play.

    It is answered with int8 slots of the hand: `[card, game]` for a throw and `[game]` for a card.
    A game that is already won needs a legal slot too, though it changes nothing.
    """

    deal: Deal
    position: np.ndarray  # who is to move in each game
    thrower: int | None = None  # the player, which is the same in every game; None in the play

    @property
    def decision(self) -> Decision:
        return "play" if self.thrower is None else "discard"

    @property
    def players(self) -> np.ndarray:
        """The player to move in each game, by its place in the setup."""
        return pick(self.deal.players, self.position)

    @property
    def playing(self) -> np.ndarray:
        """The games that are not yet won."""
        return self.deal.won_at == PLAYING

    def view(self, active: np.ndarray | None = None) -> DiscardView | PlayView:
        """What the players to move may know. Read it before answering."""
        kind = PlayView if self.thrower is None else DiscardView
        return kind(self.deal, self.position, self.playing if active is None else active)


# Part of a game: it yields each turn, and is sent the slots chosen.
Steps = Generator[Turn, np.ndarray, T]


class IllegalChoice(Fault):
    """The engine's refusal of the slots that it was sent."""
