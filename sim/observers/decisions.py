"""Every decision of a batch, with what its player knew and how the deal and the game ended.

Finished deals are small, so they are what is kept. The engine then plays all the deals of some
games again, as one batch, to show each decision's view.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..engine.batches import Observer
from ..engine.deal import Batch, Deal, side_of
from ..engine.games import Outcome, deal_steps
from ..engine.observations import empty_records, write_records
from ..engine.script import OPEN, Script, scripted_card
from ..engine.setup import Setup
from ..engine.turns import Turn
from ..game.rules import KEPT
from ..kernels.discarding import throw_numbers
from ..kernels.gather import pick, pick_hand, take

# Decisions are worked out for this many games at a time: fewer are slower, and more take memory.
GAMES_AT_ONCE = 1000


class Decisions(NamedTuple):
    """In the order of play, with a deal's throws first, from the dealer clockwise.

    Scores are `[decision, side]`, with the decider's side first.
    """

    records: np.ndarray  # [decision, place], as in engine/observations.py
    actions: np.ndarray
    rows: np.ndarray  # of the batch
    deals: np.ndarray
    players: np.ndarray
    scores_at_deal: np.ndarray
    scores_after_deal: np.ndarray
    final_scores: np.ndarray


class _Deals(NamedTuple):
    """Deals of any games, with the deal last."""

    rows: np.ndarray  # [1, deal]
    numbers: np.ndarray  # [1, deal]
    sizes: np.ndarray  # [1, deal]: how many decisions were asked for
    cards: np.ndarray  # as in a script
    discards: np.ndarray  # by position, and then card
    plays: np.ndarray
    players: np.ndarray
    scores_at_deal: np.ndarray
    scores: np.ndarray


class DecisionLog(Observer):
    """Once `games` has been called, `decisions` gives those of the games just ended."""

    def __init__(self, setup: Setup, first: int, count: int) -> None:
        super().__init__(setup, first, count)
        self._finished: list[_Deals] = []

    def deal(self, deal: Deal) -> None:
        self._keys, numbers = deal.batch.games, np.full((1, len(deal)), deal.number, np.int32)
        # Nobody is asked for a card once the game is won, so a game's last deal may be short.
        sizes = deal.rules.players + deal.turns_in_time().sum(axis=0, dtype=np.int8)[None]
        cards = np.vstack([*deal.hands[1:], deal.hands[0], deal.crib_extra, deal.starter])
        chosen = np.vstack(list(deal.discards)), deal.plays
        scores = deal.scores_at_deal, deal.scores
        self._finished.append(
            _Deals(deal.rows[None], numbers, sizes, cards, *chosen, deal.players, *scores)
        )

    def games(self, outcome: Outcome) -> None:
        self._deals = _Deals(*map(np.hstack, zip(*self._finished, strict=True)))
        self._by_row = self._deals.rows[0].argsort(kind="stable")
        self._starts = np.concatenate([[0], outcome.deals.cumsum()])
        self._final_scores, self._finished = outcome.scores, []

    def decisions(self, start: int, stop: int) -> Decisions:
        """Those of the rows from `start` up to `stop`."""
        rules, some = self.setup.rules, self._by_row[self._starts[start] : self._starts[stop]]
        deals = _Deals(*(take(array, some) for array in self._deals))
        sizes = deals.sizes[0]
        firsts = sizes.cumsum() - sizes
        asked = np.arange((1 + KEPT) * rules.players) < sizes[:, None]
        out = empty_records(sizes.sum(), rules)
        chosen, positions = np.empty(asked.shape, np.int8), np.empty(asked.shape, np.int8)
        for step, (turn, actions) in enumerate(self._turns(deals)):
            games = (sizes > step).nonzero()[0]
            write_records(out, firsts.take(games) + step, turn, games)
            chosen[:, step], positions[:, step] = actions, turn.position
        chosen, positions = chosen[asked], positions[asked]

        sides = side_of(deals.players[: rules.sides], rules.sides)
        final = take(self._final_scores, deals.rows[0])
        scores = deals.scores_at_deal, deals.scores, np.stack([pick(final, side) for side in sides])
        by_position = [
            np.vstack([player, *(np.roll(one, -at, axis=0) for one in scores)])
            for at, player in enumerate(deals.players)
        ]
        dealers = (np.arange(len(some)) * rules.players).repeat(sizes)
        facts = np.vstack(by_position).T.reshape(-1, 1 + 3 * rules.sides)
        facts = facts.take(dealers + positions, axis=0)
        keys = deals.rows[0].repeat(sizes), deals.numbers[0].repeat(sizes)
        return Decisions(
            out, chosen.astype(np.int64), *keys, facts[:, 0], *np.hsplit(facts[:, 1:], 3)
        )

    def _turns(self, deals: _Deals) -> Iterator[tuple[Turn, np.ndarray]]:
        """Play the deals again, and yield each turn with the actions that were taken."""
        rules, keys = self.setup.rules, self._keys.take(deals.rows[0])
        script = Script(deals.cards, np.full_like(deals.cards, OPEN), deals.plays)
        dealer, numbers = np.zeros(len(keys), np.int8), deals.numbers[0].astype(np.int64)
        start = deals.players, dealer, deals.scores_at_deal
        batch = Batch(keys, keys, *start, script=script, deals_before=numbers)
        deal = Deal(self.setup, batch, 0, np.arange(len(keys)), deals.players, deals.scores_at_deal)
        turn = next(steps := deal_steps(deal))
        deal.script = None  # It has dealt the cards, and the choices below need no overruling.

        thrown = deals.discards.reshape(rules.players, rules.to_discard, 1, -1)
        slots = (deal.hands[:, None] < thrown).sum(axis=2, dtype=np.int8)
        for at, own in enumerate(slots):
            yield Turn(deal, deal.everywhere(at), 0), throw_numbers(own, rules.dealt)
        for _ in range(rules.players):
            turn = steps.send(pick_hand(slots, turn.position))
        for laid, card in enumerate(deals.plays, 1):
            yield turn, (slot := scripted_card(deal.in_hand, card, card))
            if laid < len(deals.plays):
                turn = steps.send(slot)
