"""Drawing the hidden cards of starting points, as they are likely given what was done with them.

This is rejection sampling. The cards are drawn again and again until their holder's own strategy,
dealt them, throws and plays as it is known to have done. Nothing is assumed about the strategy, so
a plugin will do. A person may do what the strategy never would: after a set number of attempts, the
first draw with the fewest departures from the strategy stands. No draw ever breaks a go.

Each row's cards are a pure function of its point, its players, the seed and its key.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from ..game.cards import EMPTY, JACK_INDEX
from ..game.errors import InputError
from ..game.rules import KEPT, Rules
from ..game.starting_points import StartingPoint
from ..kernels.dealing import draw, draw_around
from ..kernels.gather import pick, take
from ..kernels.pegging import first_legal
from ..kernels.streams import Stream
from .deal import Batch, Deal
from .games import Strategies, play_until
from .script import KEEP, OPEN, THROW, Script, hand_places
from .setup import LEG_SHIFT, Setup
from .strategy import BatchStrategy, Composed, is_built_in
from .views import DiscardView, PlayView

ATTEMPTS = 300
AT_ONCE = 60_480
# An attempt is numbered in the bits of a key that a series would use for its leg.
_MOST_ATTEMPTS = 2**15 - 1
_IMPOSSIBLE = 127


class Points:
    """Some starting points as arrays, with the point last."""

    def __init__(self, points: Sequence[StartingPoint], rules: Rules) -> None:
        self.rules, n = rules, len(points)
        self.hands = [hand_places(at, rules.players, rules.dealt) for at in range(rules.players)]
        places = rules.players * rules.dealt + rules.crib_extra + 1
        self.known = Script(
            np.full((places, n), EMPTY, np.int8),
            np.full((places, n), OPEN, np.int8),
            np.full((KEPT * rules.players, n), EMPTY, np.int8),
        )
        self.scores = np.array([point.scores for point in points], np.int16).T
        self.heels = np.array([point.after_heels * rules.heels for point in points], np.int16)
        self.choosers = np.array([-1 if p.chooser is None else p.chooser for p in points])
        self.turns = np.array([len(point.plays) for point in points])
        # A card below this one, in this place, would have broken a go had it been kept.
        self.lowest = np.zeros((places, n), np.int8)
        # [position, point]: whose choices say something of a hidden hand, or of a hidden throw.
        self.hides_hand, self.hides_throw = np.zeros((2, rules.players, n), bool)
        for k, point in enumerate(points):
            self._enter(k, point)

    def _enter(self, k: int, point: StartingPoint) -> None:
        rules, (cards, fates, plays) = self.rules, self.known
        lowest = point.play_so_far(rules).lowest
        for at, holding in enumerate(point.known(rules)):
            dealt, kept, thrown = map(len, holding)
            hand, size = self.hands[at], dealt + kept + thrown
            cards[hand, k][:size] = [card.index for card in holding.cards]
            fates[hand, k][:size] = [OPEN] * dealt + [KEEP] * kept + [THROW] * thrown
            self.lowest[hand, k] = 4 * (lowest[at] - 1)
            if size < rules.dealt and (kept or thrown or lowest[at] > 1):
                (self.hides_throw if kept == KEPT else self.hides_hand)[at, k] = True
        if point.starter:
            cards[-1, k] = point.starter.index
        for turn, (_, card) in enumerate(point.plays):
            plays[turn, k] = card.index

    def scores_at_deal(self, which: np.ndarray, script: Script) -> np.ndarray:
        """`[side, row]`, the dealer's first."""
        scores = self.scores.take(which, axis=1)
        scores[0] -= self.heels.take(which) * (script.cards[-1] >> 2 == JACK_INDEX)
        return scores

    def draw_evenly(self, seed: int, which: np.ndarray, packs: np.ndarray) -> Script:
        """Every hidden card as likely as any other. `which` is each row's point, and is sorted."""
        sizes = np.bincount(which, minlength=len(self.turns))
        cards = draw_around(seed, packs, self.known.cards, which)
        script = Script(cards, *(array.repeat(sizes, axis=1) for array in self.known[1:]))
        too_low = script.cards < self.lowest.repeat(sizes, axis=1)
        script.fates[...] += too_low & (script.fates == OPEN)  # THROW follows OPEN
        return script

    def could_be(self, which: np.ndarray, script: Script) -> np.ndarray:
        """Whether each row's goes and score are possible with its cards."""
        possible = self.scores_at_deal(which, script)[0] >= 0
        for hand in self.hands:
            must_go = (script.fates[hand] == THROW).sum(axis=0, dtype=np.int8)
            possible &= must_go <= self.rules.to_discard
        return possible


class Bystander(BatchStrategy):
    """Stands in, at no cost, for a player whose choices say nothing of the cards being drawn."""

    def discard(self, view: DiscardView) -> np.ndarray:
        return view.throws[0, :, None].repeat(len(view), axis=1).T

    def play(self, view: PlayView) -> np.ndarray:
        return first_legal(view._deal.offers)


class HiddenCards:
    """The `script` of each row, and its `departures` from the players' own choices.

    A row has its point in `which`, which is sorted; the key of its cards in `packs`; and who sits
    where in `players[position, row]`. The `attempts` may be given for each position.
    """

    def __init__(
        self,
        setup: Setup,
        points: Points,
        which: np.ndarray,
        packs: np.ndarray,
        players: np.ndarray,
        attempts: int | Sequence[int] = ATTEMPTS,
    ) -> None:
        self.setup, self.points = setup, points
        self.attempts = np.broadcast_to(attempts, setup.rules.players)
        self.which, self.packs, self.players = which, packs, players
        self.script = points.draw_evenly(setup.seed, which, packs)
        self.departures = np.zeros(len(which), np.int8)
        # Points that are replayed alike go together, so that no strategy is asked for nothing.
        unsettled = points.hides_hand.any(axis=0) | (points.heels > points.scores[0])
        kinds = np.vstack([points.turns, points.hides_hand]).T
        for kind in np.unique(kinds[unsettled], axis=0):
            self._redraw(unsettled & (kinds == kind).all(axis=1), None)
        # Once the four cards kept are known, only the throw is left to say anything. Drawing it
        # apart adds the attempts that it needs to the others', where together they would multiply.
        for position, hides in enumerate(points.hides_throw):
            self._redraw(hides, position)

    def _redraw(self, some_points: np.ndarray, thrower: int | None) -> None:
        """Settle the hidden throw of one position, or with None all the hidden cards."""
        rows = np.flatnonzero(some_points.take(self.which))
        # A throw alone is far sooner matched than a throw and some cards.
        attempts = int(self.attempts.min() if thrower is None else -(-self.attempts[thrower] // 3))
        fewest, made = np.full(len(self.which), _IMPOSSIBLE, np.int8), 0
        every = rows
        while len(rows):
            if made >= _MOST_ATTEMPTS:
                raise InputError("These goes are too unlikely for any cards to be found for them.")
            limit = attempts if made < attempts else _MOST_ATTEMPTS
            block = min(max(made // 2, 1), limit - made, AT_ONCE)
            for start in range(0, len(rows), step := AT_ONCE // block):
                some = rows[start : start + step]
                self._attempt(some, np.arange(made, made + block), thrower, fewest)
            made += block
            left = fewest.take(rows)
            rows = rows[left > 0 if made < attempts else left == _IMPOSSIBLE]
        # The chooser's own throw is drawn the same way, but its departures are no one else's.
        every = every[self.points.choosers[self.which[every]] != thrower]
        self.departures[every] += fewest[every]

    def _attempt(
        self, some: np.ndarray, numbers: np.ndarray, thrower: int | None, fewest: np.ndarray
    ) -> None:
        """Make some attempts for each of some rows, and keep any that improve on `fewest`."""
        rows, points = some.repeat(len(numbers)), self.points
        keys = (
            self.packs[some, None] + (numbers.astype(np.uint64) << np.uint64(LEG_SHIFT))
        ).ravel()
        which = self.which.take(rows)
        script = points.draw_evenly(self.setup.seed, which, keys)
        if thrower is None:
            possible = points.could_be(which, script)
        else:
            script, possible = _with_hand(self.script.take(rows), script, points.hands[thrower])
        departures = np.full(len(rows), _IMPOSSIBLE, np.int8)
        if len(tried := np.flatnonzero(possible)):
            departures[tried], script.fates[:, tried] = self._try(
                script.take(tried), rows.take(tried), keys.take(tried), thrower, fewest
            )
        best = departures.reshape(len(some), -1).argmin(axis=1) + len(numbers) * np.arange(
            len(some)
        )
        best = best[departures[best] < fewest[some]]
        fewest[rows[best]] = departures[best]
        for kept, drawn in zip(self.script[:2], script, strict=False):
            kept[:, rows[best]] = drawn[:, best]

    def _try(
        self,
        script: Script,
        rows: np.ndarray,
        keys: np.ndarray,
        thrower: int | None,
        fewest: np.ndarray,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Replay the known choices. Count the departures, and fix the throws that were made."""
        points, which, players = self.points, self.which.take(rows), take(self.players, rows)
        if thrower is not None:
            turns, judged = 0, np.array([thrower])
        else:
            turns, judged = points.turns[which[0]], np.flatnonzero(points.hides_hand[:, which[0]])
        strategies = [
            player.strategy() if (players[judged] == k).any() else Bystander()
            for k, player in enumerate(self.setup.players)
        ]
        shown = _with_suits_shuffled(script, self.setup.seed, keys)
        scores = points.scores_at_deal(which, script)
        deal = scripted_deal(self.setup, shown, keys, players, scores)
        fix_throws(deal, strategies, judged)
        changed = (deal.discards[judged, :, None] != deal.wanted_throws[judged, None]).all(axis=2)
        departures = changed.any(axis=1).sum(axis=0, dtype=np.int8)
        # Most attempts have failed by now, and need not be played.
        if turns and len(on := np.flatnonzero(departures < fewest.take(rows))):
            seated = take(players, on), scores.take(on, axis=1)
            deal = scripted_deal(self.setup, shown.take(on), keys.take(on), *seated)
            play_until(deal, past_throwing(strategies), int(turns))
            departed = (deal.wanted_plays != deal.plays)[:turns]
            for position in judged:
                departures[on] += (departed & (deal.played_by[:turns] == position)).sum(axis=0)
        return departures, shown.fates


def fix_throws(deal: Deal, strategies: Strategies, positions: Iterable[int]) -> None:
    """Play up to the first card, and write some positions' throws into the deal's script."""
    play_until(deal, strategies, 0)
    assert deal.script
    for position in positions:
        hand = hand_places(position, deal.rules.players, deal.rules.dealt)
        thrown = (deal.script.cards[hand, None] == deal.discards[position]).any(axis=1)
        deal.script.fates[hand] = thrown * np.int8(THROW)  # and KEEP is 0


def past_throwing(strategies: Strategies) -> Strategies:
    """For deals whose throws are fixed. A plugin is still asked, since it may remember."""
    return [Composed(Bystander(), one) if is_built_in(one) else one for one in strategies]


def scripted_deal(
    setup: Setup, script: Script, keys: np.ndarray, players: np.ndarray, scores: np.ndarray
) -> Deal:
    """A deal that follows a script, yet to be played. `players` and `scores` are by position."""
    batch = Batch(keys, keys, players, np.zeros(len(keys), np.int8), scores, script=script)
    return Deal(setup, batch, 0, np.arange(len(keys)), players, scores)


def _with_hand(script: Script, other: Script, hand: slice) -> tuple[Script, np.ndarray]:
    """A script with one hand taken from another, and whether each row's cards still all differ."""
    script.cards[hand], script.fates[hand] = other.cards[hand], other.fates[hand]
    copies = (script.cards[hand, None] == script.cards).sum(axis=(0, 1), dtype=np.int8)
    return script, copies == hand.stop - hand.start


def _with_suits_shuffled(script: Script, seed: int, keys: np.ndarray) -> Script:
    """The same deals with the suits renamed at random.

    Which of two fives was played says nothing. Without this, a strategy that always takes the club
    first would seem to hold a pair too often after a club, and never after a spade.
    """
    # A deal that starts from a position is never cut for, so that stream is free.
    suits = draw(seed, keys, 0, Stream.CUT, 4, 4)

    def renamed(cards: np.ndarray) -> np.ndarray:
        new = np.array([pick(suits, card & 3) for card in cards])
        return cards & ~3 | new | cards >> 7  # the last term keeps EMPTY as it is

    return Script(renamed(script.cards), script.fates, renamed(script.plays))
