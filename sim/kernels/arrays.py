"""Helpers for batch strategies, on arrays of cards of any shape."""

import numpy as np

from ..game.errors import InputError
from ..game.rule_files import RulesLike, load_rules
from ..game.rules import SHOWN, STANDARD
from .dealing import sort_cards
from .showing import show_points


def ranks(cards: np.ndarray) -> np.ndarray:
    """The ranks of an array of cards.

    Args:
        cards: Cards as numbers, as in a batch view, in any shape.

    Returns:
        Each one's rank: ace 1, king 13, and 0 for an empty slot.

    Example:
        >>> import numpy as np
        >>> from criblab.sim import ranks
        >>> ranks(np.array([0, 51, -1])).tolist()
        [1, 13, 0]
    """
    return (cards >> 2) + 1


def values(cards: np.ndarray) -> np.ndarray:
    """The values of an array of cards.

    Args:
        cards: Cards as numbers, as in a batch view, in any shape.

    Returns:
        What each one counts: at most 10, and 0 for an empty slot.

    Example:
        >>> import numpy as np
        >>> from criblab.sim import values
        >>> values(np.array([0, 51, -1])).tolist()
        [1, 10, 0]
    """
    return np.minimum(ranks(cards), 10)


def hand_scores(
    hands: np.ndarray, starters: np.ndarray, *, crib: bool = False, rules: RulesLike = STANDARD
) -> np.ndarray:
    """Score an array of hands.

    Args:
        hands: Cards as numbers, shaped `(..., 4)`, in any order.
        starters: A starter for each hand, shaped `(...)`.
        crib: Whether the hands are cribs.
        rules: A preset's name, a TOML file or a `Rules`.

    Returns:
        The points, shaped `(...)`.

    Example:
        >>> from criblab.sim import hand_scores
        >>> hand_scores([[17, 18, 19, 40]], [16]).tolist()
        [29]
    """
    hands, starters = np.asarray(hands), np.asarray(starters)
    if hands.shape[-1:] != (SHOWN,):
        raise InputError(f"Hands must be shaped (..., {SHOWN}), not {hands.shape}.")
    for cards in hands, starters:
        if cards.size and not (cards.dtype.kind in "iu" and 0 <= cards.min() <= cards.max() < 52):
            raise InputError("Cards must be whole numbers from 0 to 51, with no empty slots.")
    array = np.array(np.broadcast_arrays(*np.moveaxis(hands, -1, 0), starters), np.int8, order="C")
    flat = array.reshape(SHOWN + 1, -1)
    sort_cards(flat[:SHOWN])
    points = show_points(flat[:SHOWN], flat[SHOWN], crib, load_rules(rules))
    return points.reshape(array.shape[1:]).astype(np.int16)
