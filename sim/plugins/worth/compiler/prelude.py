"""Python's built-in functions and criblab's helpers, in code that the translator can inline.

They are written in the Python that worth functions may use, and are never run as they stand.
"""

# pyright: reportPossiblyUnboundVariable=false

import builtins
import math
import sys
from collections.abc import Callable
from typing import Any

from ....game import scoring
from ....game.cards import JACK
from ....game.rules import KEPT, MOST_COUNT, STANDARD, Rules
from ....kernels.show_tables import PLACE, rank_points

_PLACE = PLACE.tolist()
_RANK_POINTS = rank_points().tolist()
_NO_DEFAULT = object()


def any_(items: Any) -> bool:
    for item in items:  # noqa: SIM110
        if item:
            return True
    return False


def all_(items: Any) -> bool:
    for item in items:  # noqa: SIM110
        if not item:
            return False
    return True


def plain_sum(items: Any, start: Any = 0) -> Any:
    for item in items:
        start = start + item
    return start


def compensated_sum(items: Any, start: Any = 0) -> Any:
    """From 3.12 on, Python adds floats by Neumaier's method."""
    total, lost = start, 0
    for item in items:
        before, total = total, total + item
        lost += (before - total) + item if abs(before) >= abs(item) else (item - total) + before
    return total + lost if lost - lost == 0 else total


def _extreme(items: Any, key: Any, default: Any, beats: Callable[[Any, Any], bool]) -> Any:
    found = False
    for item in items:
        value = item if key is None else key(item)
        if not found or beats(value, record):  # noqa: F821
            found, best, record = True, item, value  # noqa: F841
    if default is not _NO_DEFAULT and not found:
        return default
    return best


def max_(items: Any, key: Any = None, default: Any = _NO_DEFAULT) -> Any:
    return _extreme(items, key, default, lambda value, record: value > record)


def min_(items: Any, key: Any = None, default: Any = _NO_DEFAULT) -> Any:
    return _extreme(items, key, default, lambda value, record: value < record)


def next_(items: Any, default: Any = _NO_DEFAULT) -> Any:
    for item in items:
        return item
    if default is _NO_DEFAULT:
        raise StopIteration
    return default


def sorted_(items: Any, key: Any = None, reverse: bool = False) -> Any:
    """An insertion sort, which is stable as Python's is."""
    done = [item for item in items]  # noqa: C416
    for last in range(1, len(done)):
        item, place = done[last], last
        value = item if key is None else key(item)
        while place:
            other = done[place - 1] if key is None else key(done[place - 1])
            if not (other < value if reverse else value < other):
                break
            done[place] = done[place - 1]
            place -= 1
        done[place] = item
    return done


def count(items: Any, wanted: Any) -> int:
    total = 0
    for item in items:
        total += item == wanted
    return total


def index(items: Any, wanted: Any) -> int:
    for place, item in enumerate(items):
        if item == wanted:
            return place
    raise ValueError


def without(items: Any, unwanted: Any) -> Any:
    place = items.index(unwanted)
    return items[:place] + items[place + 1 :]


def filter_(keep: Any, items: Any) -> Any:
    return (item for item in items if (item if keep is None else keep(item)))


def map_(function: Any, items: Any) -> Any:
    return (function(item) for item in items)


def combinations(items: Any, size: int) -> Any:
    """For a size that is known only at run time."""
    pool, places, found = tuple(items), list(range(size)), []
    last = size - 1 if 0 < size <= len(pool) else -1
    if size <= 0:
        raise ValueError
    while last >= 0:
        found.append(tuple(pool[place] for place in places))
        last = size - 1
        while last >= 0 and places[last] == len(pool) - size + last:
            last -= 1
        first = places[last] + 1
        for k in range(last, size):
            places[k] = first + k - last
    return found


def comb(n: int, k: int) -> int:
    if n < 0 or k < 0:
        raise ValueError
    ways = 1
    for taken in range(k):
        ways = ways * max(n - taken, 0) // (taken + 1)
    return ways


def prod(items: Any, *, start: Any = 1) -> Any:
    for item in items:
        start = start * item
    return start


def pow_(base: Any, exp: Any) -> Any:
    return base**exp


def divmod_(number: Any, divisor: Any) -> Any:
    return number // divisor, number % divisor


def peg_points(pile: Any, card: Any) -> int:
    total, alike, ranks, run = card.value, 1, 1 << card.rank, 0
    for under in range(1, len(pile) + 1):
        other = pile[-under]
        total, ranks = total + other.value, ranks | 1 << other.rank
        alike += alike == under and other.rank == card.rank
        # Some ranks are a run when they are their lowest bit times 0b111...
        if under >= 2 and ranks == (ranks & -ranks) * ((2 << under) - 1):
            run = under + 1
    if total > MOST_COUNT or alike > 4:
        raise ValueError
    return alike * (alike - 1) + run + 2 * (total in (15, MOST_COUNT))


def _number(hand: Any) -> int:
    """`show_tables.number` for four different cards in any order."""
    total = 0
    for card in hand:
        total += _PLACE[sum(other < card for other in hand)][card.rank - 1]
    if len(hand) != KEPT or sum(one == other for one in hand for other in hand) != KEPT:
        raise ValueError
    return total


def _suit_points(hand: Any, suit: str, flush: Any) -> int:
    points = sum(card.rank == JACK and card.suit == suit for card in hand)
    if all(card.suit == hand[0].suit for card in hand):
        points += flush[1] if hand[0].suit == suit else flush[0]
    return points


def hand_score(hand: Any, starter: Any, *, crib: bool = False, rules: Rules = STANDARD) -> int:
    if starter in hand:
        raise ValueError
    flush = rules.flush_points(True) if crib else rules.flush_points(False)
    return _RANK_POINTS[_number(hand)][starter.rank - 1] + _suit_points(hand, starter.suit, flush)


def mean_hand(kept: Any, seen: Any, *, rules: Rules = STANDARD) -> float:
    out = {card for cards in (list(kept), list(seen)) for card in cards}
    by_rank = _RANK_POINTS[_number(kept)]
    total = 4 * sum(by_rank) - sum(by_rank[card.rank - 1] for card in out)
    for suit in "CDHS":
        cuts = 13 - sum(card.suit == suit for card in out)
        total += cuts * _suit_points(kept, suit, rules.flush_points(False))
    return total / (52 - len(out))


FUNCTIONS: dict[Any, Any] = {
    builtins.any: any_,
    builtins.all: all_,
    builtins.sum: compensated_sum if sys.version_info >= (3, 12) else plain_sum,
    builtins.max: max_,
    builtins.min: min_,
    builtins.next: next_,
    builtins.sorted: sorted_,
    builtins.filter: filter_,
    builtins.map: map_,
    builtins.pow: pow_,
    builtins.divmod: divmod_,
    math.comb: comb,
    math.prod: prod,
    scoring.peg_points: peg_points,
    scoring.hand_score: hand_score,
    scoring.mean_hand: mean_hand,
}
