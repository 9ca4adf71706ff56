"""What a card of several games adds up to, and where it stands in a field, by convolution.

A `game[role, ...]` is the distribution of what one game adds to a card: first for the player who
deals first, then for the one who does not. Games are independent.
"""

from math import prod
from typing import NamedTuple

import numpy as np
from scipy.fft import irfftn, next_fast_len
from scipy.special import bdtr, betainc

from ...sim.game.series import SCALES

# Club play, as the American Cribbage Congress has it.
SCALE = SCALES["acc"]
WIN, SKUNK, _ = SCALE
# A Grass Roots night, and the game points that earn rating points on one.
NIGHT, RATED = 9, 12
# The longest qualifying round, and a field of a usual size.
QUALIFIER, USUAL_FIELD = 22, 100
# A card that is less likely than this is lost in the rounding of a Fourier transform.
_NEGLIGIBLE = 1e-14
_QUANTILES = 2**16


def top_quarter_places(field: int) -> int:
    """How many go on, rounded up."""
    return -(-field // 4)


class Card(NamedTuple):
    """A number of games, and how their first deals are given: "alternate" or "cut"."""

    length: int
    first_deal: str

    def _turns(self, game: np.ndarray) -> list[tuple[np.ndarray, int]]:
        """Each distribution with its number of games. Any odd game out is cut for."""
        pairs = self.length // 2 if self.first_deal == "alternate" else 0
        cut_for = self.length - 2 * pairs
        alternating = [(game[0], pairs), (game[1], pairs)] if pairs else []
        return alternating + ([(game.mean(axis=0), cut_for)] if cut_for else [])

    def total(self, game: np.ndarray) -> np.ndarray:
        """The distribution of the sum over the card. Even its tiniest chances keep their digits."""
        total = np.ones(1)
        for chances, games in self._turns(game):
            for _ in range(games):
                total = np.convolve(total, chances)
        return total

    def joint_total(self, game: np.ndarray) -> np.ndarray:
        """`total` for long arrays, with any number of axes, by the Fourier transform."""
        shape = [(size - 1) * self.length + 1 for size in game.shape[1:]]
        padded = [next_fast_len(size, real=True) for size in shape]
        # An axis at a time, so that the padding of the others is not transformed too.
        spectra = np.fft.rfft(game, padded[-1])
        for axis, size in enumerate(padded[:-1], 1):
            spectra = np.fft.fft(spectra, size, axis)
        spectrum = prod(one**games for one, games in self._turns(spectra))
        total = np.asarray(irfftn(spectrum, padded))[tuple(map(slice, shape))]
        return np.where(total < _NEGLIGIBLE, 0, total)


def among_the_best(above: np.ndarray, tied: np.ndarray, field: int, places: int) -> np.ndarray:
    """The chance of one of the first `places` in a field, where ties are settled by lot.

    Each of the others, independently, is `above` or `tied` with these chances. Drawing lots makes
    the chance that one is ahead uniform over the tie, so this is the mean of a binomial tail there.
    """

    def tail(ahead: np.ndarray) -> np.ndarray:
        return bdtr(places - 1, field - 1, np.minimum(ahead, 1))

    def integral(ahead: np.ndarray) -> np.ndarray:
        beyond = betainc(places + 1, field - places, np.minimum(ahead, 1))
        return ahead * tail(ahead) + places / field * beyond

    chances, wide = tail(above + tied / 2), tied > 1e-3 / field
    chances[wide] = (integral(above[wide] + tied[wide]) - integral(above[wide])) / tied[wide]
    return chances.clip(0, 1)


def qualifying(
    own: np.ndarray, others: np.ndarray, points: np.ndarray, field: int, places: int
) -> np.ndarray:
    """`[2, game points]`: the chance of a card with those points that goes on, and that does not.

    `own` and `others` are distributions of cards by `[wins, skunks, spread]`, and `points` has the
    game points of `[wins, skunks]`. Cards rank by game points, then by wins, then by spread.
    """
    wins = np.indices(points.shape)[0]
    best_first = np.lexsort((wins.ravel(), points.ravel()))[::-1]
    mine, theirs = (one.reshape(points.size, -1)[best_first, ::-1].ravel() for one in (own, others))
    possible = np.flatnonzero(mine)
    above = np.maximum(theirs.cumsum() - theirs, 0)[possible]
    goes_on = among_the_best(above, theirs[possible], field, places)
    scores, size = points.ravel()[best_first[possible // own.shape[-1]]], points.max() + 1
    return np.stack([np.bincount(scores, mine[possible] * p, size) for p in (goes_on, 1 - goes_on)])


def whole_rounds(
    games: np.ndarray,
    shares: np.ndarray,
    points: np.ndarray,
    card: Card,
    field: int,
    times: int,
    seed: int,
) -> np.ndarray:
    """`[2, game points]`: how many of a player's cards go on in so many qualifiers, and do not.

    Here one player's win is another's loss. Half the field sits still and half moves on, and an odd
    field is made even by a stand-in who is not ranked. `games[first dealer's kind, other's kind]`
    has the chances of the dealer's spread, from minus the target up, and `points` each spread's
    game points. The player is of kind 0, and the others' kinds are drawn by `shares`.
    """
    random, tables, target = np.random.default_rng(seed), (field + 1) // 2, len(points) // 2
    # A table of quantiles makes each draw one look-up.
    marks = (np.arange(_QUANTILES) + 0.5) / _QUANTILES
    ends = games.reshape(-1, len(points)).cumsum(axis=1)
    quantiles = np.concatenate([row.searchsorted(marks * row[-1]) for row in ends])
    kinds = random.choice(len(shares), (2, times, tables), p=shares)
    kinds[0, :, 0] = 0
    # One number ranks a card by game points, then by wins, then by spread.
    spreads, room = np.arange(-target, target + 1), 2 * target * card.length + 1
    worths = (points.astype(np.int64) * (card.length + 1) + (spreads > 0)) * room + spreads + target
    cards, first = np.zeros(kinds.shape, np.int64), random.integers(2, size=(times, 1))
    for game in range(card.length):
        still, moving = kinds[0], np.roll(kinds[1], game, axis=1)
        deals = (
            (first + game) % 2
            if card.first_deal == "alternate"
            else random.integers(2, size=still.shape)
        )
        pair = np.where(deals, still * len(shares) + moving, moving * len(shares) + still)
        drawn = quantiles[pair * _QUANTILES + random.integers(_QUANTILES, size=pair.shape)]
        drawn = np.where(deals, drawn, 2 * target - drawn)
        cards[0] += worths[drawn]
        cards[1] += np.roll(worths[2 * target - drawn], -game, axis=1)
    ranked = np.hstack(list(cards))[:, :field] + random.random((times, field))
    went_on = (ranked > ranked[:, :1]).sum(axis=1) < top_quarter_places(field)
    scores, size = cards[0, :, 0] // (room * (card.length + 1)), SKUNK * card.length + 1
    return np.stack([np.bincount(scores[some], minlength=size) for some in (went_on, ~went_on)])
