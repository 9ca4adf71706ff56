"""The exact mean of a crib whose other cards, and the starter, come at random from those unseen."""

from functools import cache
from math import comb

import numpy as np

from ..game.cards import JACK_INDEX
from ..game.rules import CRIB_SIZE, Rules
from .cache import cached_array
from .compiled import kernel
from .discarding import number_hands, throw_slots
from .show_tables import number, rank_points, rank_sets

_CHOOSE = np.array([[comb(n, k) for k in range(CRIB_SIZE + 1)] for n in range(14)])


def _build_rank_means(dealt: int) -> np.ndarray:
    """Fifteens, pairs and runs do not tell the starter from the crib's other cards."""
    hands, throws = rank_sets(dealt), throw_slots(dealt)
    thrown, drawn = rank_sets(throws.shape[1]), rank_sets(CRIB_SIZE + 1 - throws.shape[1])
    fives = np.sort([[[*some, *more] for more in drawn.tolist()] for some in thrown.tolist()])
    points = rank_points()[number(fives[..., :CRIB_SIZE]), fives[..., CRIB_SIZE]]
    ways = np.ones((len(hands), len(drawn)), np.uint16)
    for rank in range(13):
        unseen = np.maximum(4 - (hands == rank).sum(axis=1), 0)
        ways *= _CHOOSE[:, (drawn == rank).sum(axis=1)].astype(np.uint16)[unseen]
    # The sums are whole numbers that 32-bit floats hold exactly, on any processor.
    totals = ways.astype(np.float32) @ points.T.astype(np.float32)
    by_throw = np.take_along_axis(totals, number(hands[:, throws]), axis=1)
    return by_throw.astype(float) / comb(52 - dealt, drawn.shape[1])


@cache
def _rank_means(dealt: int) -> np.ndarray:
    return cached_array(_build_rank_means, dealt)


@cache
def _flush_means(rules: Rules) -> np.ndarray:
    """The crib's flush after a throw all of one suit, by the unseen cards of that suit."""
    unseen, others = 52 - rules.dealt, CRIB_SIZE - rules.to_discard
    four, five = rules.flush_points(crib=True)
    of_four, of_five = (_CHOOSE[:, size] / comb(unseen, size) for size in (others, others + 1))
    return four * (of_four - of_five) + five * of_five


@kernel
def _add_suits(means: np.ndarray, hands: np.ndarray, throws: np.ndarray, flush: np.ndarray) -> None:
    dealt, size = len(hands), throws.shape[1]
    unseen = 52 - dealt
    # The chance that a given unseen card is in the crib, and another given one is the starter.
    both = (CRIB_SIZE - size) / (unseen * (unseen - 1))
    own_nobs, own_flush = np.empty(dealt), np.empty(dealt)
    for i in range(len(means)):
        # Four bits count the cards of each suit that are not in the hand.
        left = 0xDDDD
        for slot in range(dealt):
            left -= 1 << 4 * (hands[slot, i] & 3)
        # An unseen jack makes nobs with any other unseen card of its suit.
        pairs = unseen - 4
        for slot in range(dealt):
            suited = left >> 4 * (hands[slot, i] & 3) & 15
            jack = hands[slot, i] >> 2 == JACK_INDEX
            pairs -= jack * (suited - 1)
            own_nobs[slot], own_flush[slot] = jack * suited / unseen, flush[suited]
        for throw in range(len(throws)):
            first, last = throws[throw, 0], throws[throw, size - 1]
            one_suit = (hands[first, i] ^ hands[last, i]) & 3 == 0
            nobs = own_nobs[first] + (size - 1) * own_nobs[last] + pairs * both
            means[i, throw] += nobs + one_suit * own_flush[first]


def mean_cribs(hands: np.ndarray, rules: Rules) -> np.ndarray:
    """The mean crib after each throw, `[game, throw]`, from sorted hands `[slot, game]`."""
    means = _rank_means(rules.dealt).take(number_hands(hands), axis=0)
    _add_suits(means, hands, throw_slots(rules.dealt), _flush_means(rules))
    return means
