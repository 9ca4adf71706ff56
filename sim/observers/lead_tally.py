"""How often the dealer goes on to win, by the number of the deal and the lead before it."""

import numpy as np

from ..engine.batches import Observer
from ..engine.deal import Deal
from ..engine.games import Outcome
from ..engine.setup import Setup
from ..kernels.compiled import int16, kernel, uint8, uint32
from ..kernels.gather import pick
from .tallies import Tallies

# Wider leads count as this one, so that a lead fits in a byte. Later deals are not counted.
WIDEST_LEAD, LAST_DEAL = 127, 200


@kernel
def _leads(scores: np.ndarray) -> np.ndarray:
    """The dealer's lead over the best of the others, plus WIDEST_LEAD to make it unsigned."""
    own, best = scores[0], scores[1]
    for k in range(2, len(scores)):
        best = np.maximum(best, scores[k])
    leads = np.empty(len(own), np.uint8)
    for i in range(len(own)):
        lead = int16(own[i] - best[i] + WIDEST_LEAD)
        leads[i] = uint8(min(max(lead, int16(0)), int16(2 * WIDEST_LEAD)))
    return leads


@kernel
def _count(leads: np.ndarray, rows: np.ndarray, won: np.ndarray, seen: np.ndarray) -> None:
    for i in range(len(leads)):
        seen[uint32(2 * leads[i] + won[uint32(rows[i])])] += 1


class LeadTally(Observer):
    """The tally "leads", `[deal, lead + WIDEST_LEAD, won]`.

    Only the first game of a series counts, so no cell has more than a duplicate group of games
    that depend on each other.
    """

    def __init__(self, setup: Setup, first: int, count: int) -> None:
        super().__init__(setup, first, count)
        self.deals: list[tuple[np.ndarray, np.ndarray]] = []
        self.seen: np.ndarray | None = None

    def deal(self, deal: Deal) -> None:
        if self.seen is None and deal.number < LAST_DEAL:
            self.deals.append((_leads(deal.scores_at_deal), deal.rows))

    def games(self, outcome: Outcome) -> None:
        if self.seen is not None:
            return
        target = self.setup.rules.target
        won = [(pick(outcome.scores, side) == target).view(np.uint8) for side in outcome.sides]
        self.seen = np.zeros((len(self.deals), 2 * WIDEST_LEAD + 1, 2), np.int64)
        for number, (leads, rows) in enumerate(self.deals):
            _count(leads, rows, won[number % len(won)], self.seen[number].ravel())

    def tallies(self) -> Tallies:
        return {"leads": self.seen}
