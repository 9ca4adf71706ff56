"""A player who errs as people do: each choice has a chance that falls with what it gives up.

A choice's *loss* is how many points it is behind the best, by `expert`'s tables. Near the end half
of it is reckoned from `champion`'s chance of winning instead. Its chance is in proportion to

    (1 + loss / (4 * noise)) ** -4

For a small loss that is the softmax, exp(-loss / noise). Its tail is longer, since people do
blunder, and it needs no function whose last bit differs between processors.
"""

from numbers import Real

import numpy as np

from ..sim.engine.hidden_cards import MixedStrategy
from ..sim.engine.views import DiscardView, PlayView
from ..sim.game.errors import InputError
from ..sim.game.rules import KEPT, STANDARD, Rules
from ..sim.kernels.compiled import inline, int8, kernel, uint32
from .champion import knows_the_board
from .champion.endgame import (
    DEFAULT_LOSS,
    SEARCH,
    UNKNOWN,
    Valuation,
    play_the_endgame,
)
from .champion.model import MOST_NEEDED, NET
from .champion.pegging import DECIDED, classify_turns, margins_of, near_enough
from .champion.tables import Stakes, shipped_lookups
from .champion.throwing import ThrowSearch, ThrowValues
from .champion.turns import Turns, read_turns
from .expert import Expert, allowed_throws, lookup
from .expert import tables as expert
from .expert.throwing import POINT_UNITS, throw_points

# The noise of each grade, in points. docs/methods/players.md says how they were fitted.
GRADES = {"A": 0.19, "B": 0.25, "C": 0.385, "D": 0.48}
USUAL_GRADE = "B"
LEAST_NOISE, MOST_NOISE = 0.001, 100
# The board counts once either side needs no more than this, unless the game is decided.
ENDGAME = 14
EQUITY_OF_A_POINT = 0.03  # which is 1.5% to win, as in an even game
PEGGING_OUT = 10  # what a card that wins at once is worth, in points

float32 = np.float32
ONE, ZERO, RULED_OUT = float32(1), float32(0), float32(-np.inf)


@kernel
def _weights(worths: np.ndarray, noise: float) -> np.ndarray:
    """Turn `worths[choice, game]` into relative chances, in place, and return each game's total."""
    best, totals = worths[0].copy(), np.zeros(worths.shape[1], np.float32)
    steepness = float32(1 / (4 * noise))
    for choice in range(1, len(worths)):
        worth = worths[choice]
        for i in range(len(best)):
            best[i] = worth[i] if worth[i] > best[i] else best[i]
    for choice in range(len(worths)):
        worth = worths[choice]
        for i in range(len(best)):
            root = ONE / (ONE + (best[i] - worth[i]) * steepness)
            worth[i] = weight = (root * root) * (root * root)
            totals[i] += weight
    return totals


@kernel
def _draw(weights: np.ndarray, totals: np.ndarray, uniform: np.ndarray) -> np.ndarray:
    """A choice for each game. It is the last that starts at or below the mark, and has a chance."""
    marks, starts = (totals * uniform).astype(np.float32), np.zeros(len(totals), np.float32)
    chosen = np.zeros(len(totals), np.int32)
    for choice in range(len(weights)):
        weight = weights[choice]
        for i in range(len(totals)):
            chosen[i] = choice if (starts[i] <= marks[i]) & (weight[i] > ZERO) else chosen[i]
            starts[i] += weight[i]
    return chosen


@kernel
def _by_slot(
    games: np.ndarray, hand: np.ndarray, points: np.ndarray, by_place: np.ndarray, usual: np.ndarray
) -> np.ndarray:
    """`[slot, game]` from `by_place[game, place]`, which is relative to `expert`'s place, `usual`.

    A card that the tables do not hold is behind `expert`'s by a set loss, and by any points that it
    passes up. Cards of one rank share the place of the first.
    """
    worths = np.empty((KEPT, len(games)), np.float32)
    for k, i in enumerate(games):
        held, place, last, usual_points = 0, 0, -1, 0
        for slot in range(KEPT):
            rank = hand[slot, i] >> 2
            usual_points = points[slot, i] if (held == usual[k]) & (rank >= 0) else usual_points
            held += rank >= 0
        held = 0
        for slot in range(KEPT):
            rank, pegs = hand[slot, i] >> 2, points[slot, i]
            place = held if rank > last else place
            held, last = held + (rank >= 0), max(rank, last)
            guess = float32(min(pegs - usual_points, 0) - DEFAULT_LOSS)
            known = by_place[k, uint32(place)]
            worths[slot, k] = RULED_OUT if pegs < 0 else known if known > UNKNOWN else guess
    return worths


@kernel
def _relative_to_usual(
    turns: Turns, games: np.ndarray, net: np.ndarray, usual: np.ndarray
) -> np.ndarray:
    """The margins `net[game, place]`, less that of `expert`'s card.

    Its place moves to the first of its rank, which is where the tables have it.
    """
    worths = np.empty_like(net)
    for k, i in enumerate(games):
        held, first, last, place = 0, 0, -1, usual[k]
        for slot in range(KEPT):
            rank = turns.hand[slot, i] >> 2
            first = held if rank > last else first
            place = first if (held == usual[k]) & (rank >= 0) else place
            held, last = held + (rank >= 0), max(rank, last)
        usual[k], base = int8(place), net[k, uint32(place)]
        for other in range(KEPT):
            known = (net[k, other] > UNKNOWN) & (base > UNKNOWN)
            worths[k, other] = net[k, other] - base if known else UNKNOWN
        worths[k, uint32(place)] = ZERO
    return worths


@inline
def _with_the_board(points: float, equity: float) -> np.float32:
    return float32((points + equity * float32(1 / EQUITY_OF_A_POINT)) * float32(0.5))


@kernel
def _heed_the_board(
    worths: np.ndarray, rows: np.ndarray, equities: np.ndarray, usual: np.ndarray
) -> None:
    """Mix `equities[k, choice]`, where they were worked out, into some rows of `worths`."""
    for k, row in enumerate(rows):
        base = equities[k, usual[k]]
        for choice in range(worths.shape[1]):
            if min(base, equities[k, choice]) > RULED_OUT:
                points = worths[row, choice] if worths[row, choice] > UNKNOWN else -DEFAULT_LOSS
                worths[row, choice] = _with_the_board(points, min(equities[k, choice], ONE) - base)


def _throws_in_the_endgame(
    rules: Rules, hands: np.ndarray, own_crib: np.ndarray, scores: np.ndarray, allowed: np.ndarray
) -> np.ndarray:
    """`[throw, game]`. Only the throws in `champion`'s beam are valued on the board."""
    lookups = shipped_lookups(Stakes())
    search = ThrowSearch(hands, own_crib, scores, allowed, rules)
    rows = np.arange(len(own_crib))
    behind = (search.points - search.points[search.best, rows]).T
    width = lookups.beam_width[own_crib.view(np.uint8), *(rules.target - scores)]
    beam = np.packbits(behind >= -width[:, None], 1, "little").copy().view("<u2")[:, 0]
    worths = np.ascontiguousarray(behind) * float32(1 / POINT_UNITS)
    equities = search.equities(ThrowValues(lookups.throwing), beam)
    _heed_the_board(worths, rows, equities, search.best.astype(np.uint8))
    return worths.T


def _in_the_endgame(view: DiscardView | PlayView, games: np.ndarray) -> np.ndarray:
    """The places in `games` of those in which the board counts."""
    reach = ENDGAME if knows_the_board(view.rules) else -1
    return near_enough(view.scores.T, view.rules.target, games, reach, DECIDED)


def _parse_noise(grade: object, noise: object) -> float:
    if noise is None:
        named = USUAL_GRADE if grade is None else str(grade).strip().upper()
        if named not in GRADES:
            raise InputError(f"The grade is A, B, C or D, not {grade!r}.")
        return GRADES[named]
    if grade is not None:
        raise InputError("A grade sets the noise, so give one or the other.")
    points = float(noise) if isinstance(noise, Real) and not isinstance(noise, bool) else 0
    if LEAST_NOISE <= points <= MOST_NOISE:
        return points
    raise InputError(f"The noise is from {LEAST_NOISE} to {MOST_NOISE} points, not {noise!r}.")


class Club(MixedStrategy):
    """Errs as people do: small errors are common, and blunders rare.

    docs/methods/players.md describes it, and how its grades were fitted to games between people.

    Args:
        grade: From `"A"`, the strongest, to `"D"`. By default `"B"`.
        noise: In place of a grade, the size of its usual error in points, from 0.001 to 100.

    Example:
        >>> from criblab.reports import match
        >>> from criblab.strategies import Club
        >>> result = match(Club(grade="A"), Club(grade="D"), games=4000, seed=1)
        >>> result.win_rate[0].low > 0.55
        True
    """

    def __init__(self, grade: str | None = None, noise: float | None = None) -> None:
        self.noise = _parse_noise(grade, noise)
        self._expert = Expert()

    def prepare(self, rules: Rules) -> str | None:
        if rules.players > 2:
            return f"club is made for two players; with {rules.players} it pegs by simple rules."
        if (rules.leads, rules.flush) != (STANDARD.leads, STANDARD.flush):
            return "club follows these rules, but expects the scores of the standard game."
        return None

    def discard(self, view: DiscardView) -> np.ndarray:
        weights = self._throw_worths(view)
        return view.throws.take(_draw(weights, _weights(weights, self.noise), view.random()), 0)

    def play(self, view: PlayView) -> np.ndarray:
        slots, games = lookup.find_choices(view.points.T, view.active)
        if len(games):
            weights = self._card_worths(view, games)
            slots[games] = _draw(weights, _weights(weights, self.noise), view.random().take(games))
        return slots

    def throw_odds(self, view: DiscardView) -> np.ndarray:
        weights = self._throw_worths(view)
        totals = _weights(weights, self.noise)
        return weights / totals

    def card_odds(self, view: PlayView) -> np.ndarray:
        odds = view.legal.T.astype(np.float32)
        _, games = lookup.find_choices(view.points.T, view.active)
        if len(games):
            weights = self._card_worths(view, games)
            totals = _weights(weights, self.noise)
            odds[:, games] = weights / totals
        return odds

    def _throw_worths(self, view: DiscardView) -> np.ndarray:
        """`[throw, game]`, in points."""
        rules, hands, own_crib = view.rules, view.hand.T, view.own_crib
        if rules.players > 2:
            sign = np.where(own_crib, 1, -1)[:, None]
            worths = np.ascontiguousarray((view.mean_hand + sign * view.mean_crib).T, np.float32)
        else:
            allowed, by_ranks = allowed_throws(view), expert.throw_values(rules.leads == "pone")
            points, _ = throw_points(hands, own_crib, allowed, by_ranks, rules)
            worths = points * float32(1 / POINT_UNITS)
            if len(late := _in_the_endgame(view, np.arange(len(view), dtype=np.uint32))):
                some = (array.take(late, -1) for array in (hands, own_crib, view.scores.T, allowed))
                worths[:, late] = _throws_in_the_endgame(rules, *some)
        if view.narrowed:
            worths[~view.legal_throws.T] = RULED_OUT
        return worths

    def _card_worths(self, view: PlayView, games: np.ndarray) -> np.ndarray:
        """`[slot, game]` for some games, in points."""
        hand, points = view.hand.T, view.points.T
        if view.rules.players > 2:
            worths = np.where(view.legal.T, points, RULED_OUT).take(games, 1).astype(np.float32)
            worths[self._expert.play(view).take(games), np.arange(len(games))] += DEFAULT_LOSS
        else:
            worths = _by_slot(games, hand, points, *self._by_place(view, games))
        needs = np.int16(view.rules.target) - view.scores.T[0]
        if len(near := np.flatnonzero((points.max(axis=0) >= needs).take(games))):
            some = games.take(near)
            worths[:, near] += float32(PEGGING_OUT) * (points.take(some, 1) >= needs.take(some))
        return worths

    def _by_place(self, view: PlayView, games: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The worth of each place in the sorted hand less that of `expert`'s, and that place."""
        lookups, turns = shipped_lookups(Stakes()), read_turns(view, games[0])
        history = view.plays.T, view.played_by.T, view.count
        infosets = lookup.find_infosets(expert.transitions(), games, *history, turns.hand)
        usual = self._expert.choose_places(view, games, infosets)
        margins = margins_of(lookups.pegging, turns, games, infosets)
        worths = _relative_to_usual(turns, games, margins[NET], usual)
        near = _in_the_endgame(view, games)
        clusters, _, _, contested = classify_turns(
            lookups.pegging, turns, games.take(near), MOST_NEEDED
        )
        late = near.take(contested)

        def refine(_: Turns, found: Valuation) -> None:
            _heed_the_board(worths, games.searchsorted(found.games), found.equities, found.usual)

        some = games.take(late), clusters.take(contested, 1), margins.take(late, 1), usual[late]
        play_the_endgame(lookups.endgame, SEARCH, turns, *some, False, refine)
        return worths, usual
