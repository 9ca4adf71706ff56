"""Wide groups of mistakes. Each mistake is in exactly one, so their costs add up to the loss."""

import numpy as np

_THROWS = (
    "keeps too weak a hand",
    "throws too little to its own crib",
    "throws too much to the other crib",
    "keeps cards that peg badly",
)
_CARDS = (
    "leads an ace to a 4",
    "leads a 5",
    "leads a 6 to a 9",
    "leads a ten-card",
    "passes up points",
    "takes a pair that it should leave",
    "takes other points that it should leave",
    "makes the count 5 or 21",
    "plays within two ranks of the last card",
    "otherwise plays too high",
    "otherwise plays too low",
)
# A stored run counts them in this order, so a change needs a tally of another name.
HABITS = (*(("discarding", one) for one in _THROWS), *(("pegging", one) for one in _CARDS))


def throw_habits(
    hand: np.ndarray, crib: np.ndarray, pegging: np.ndarray, own_crib: np.ndarray
) -> np.ndarray:
    """The index in HABITS of each throw, from the points that it gave up in each part of a deal."""
    most = np.argmax([hand, crib, pegging], axis=0)
    return np.select([most == 0, most == 2, own_crib], [0, 3, 1], 2)


def card_habits(
    count: np.ndarray, last: np.ndarray, card: np.ndarray, better: np.ndarray, passed_up: np.ndarray
) -> np.ndarray:
    """The index in HABITS of each card played on `count`, after the card `last`.

    Cards are their indices in the pack. `passed_up` is what the better card would have pegged at
    once, less what this one did. The first habit that describes a card is the one that it has.
    """
    rank, leads = (card >> 2) + 1, count == 0
    apart = abs((card >> 2) - (last >> 2))
    described = [
        *(leads & (rank <= highest) for highest in (4, 5, 9, 13)),
        passed_up > 0,
        (passed_up < 0) & (apart == 0),
        passed_up < 0,
        np.isin(count + np.minimum(rank, 10), (5, 21)),
        apart <= 2,
        card > better,
        card < better,
    ]
    return len(_THROWS) + np.argmax(described, axis=0)
