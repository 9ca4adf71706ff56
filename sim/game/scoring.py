"""The scorer: what a hand or a card in play is worth, item by item. Tables are built from it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import combinations
from typing import Any, NamedTuple

from .cards import JACK, PACK, SUIT_BITS, Card, rank_value
from .errors import InputError
from .notation import Cards, read_cards
from .rule_files import RulesLike, load_rules
from .rules import KEPT, MOST_COUNT, SHOWN, STANDARD, Rules

PAIR_NAMES = {2: "pair", 3: "pair royal", 4: "double pair royal"}


class Item(NamedTuple):
    """One scoring combination."""

    name: str
    points: int
    cards: tuple[Card, ...]


# A combination's name, its points and the places of its cards.
Combination = tuple[str, int, Sequence[int]]


def _is_run(ranks: Sequence[int]) -> bool:
    return len(set(ranks)) == len(ranks) == max(ranks) - min(ranks) + 1


def show_combinations(ranks: Sequence[int]) -> Iterator[Combination]:
    """The fifteens, pairs and runs among some ranks (ace 1)."""
    places, values = range(len(ranks)), [rank_value(rank) for rank in ranks]
    for size in range(2, len(ranks) + 1):
        for some, counted in zip(
            combinations(places, size), combinations(values, size), strict=True
        ):
            if sum(counted) == 15:
                yield "fifteen", 2, some
    for first, second in combinations(places, 2):
        if ranks[first] == ranks[second]:
            yield "pair", 2, (first, second)
    for size in range(len(ranks), 2, -1):
        runs = [some for some in combinations(places, size) if _is_run([ranks[at] for at in some])]
        if runs:
            yield from (("run", size, run) for run in runs)
            return


def play_combinations(ranks: Sequence[int]) -> Iterator[Combination]:
    """What the last of a pile of ranks (ace 1) scores, the go left out."""
    places, count = range(len(ranks)), sum(map(rank_value, ranks))
    if count in (15, MOST_COUNT):
        yield "fifteen" if count == 15 else "thirty-one", 2, places
    for size in (4, 3, 2):
        if len(ranks) >= size and len(set(ranks[-size:])) == 1:
            yield PAIR_NAMES[size], size * (size - 1), places[-size:]
            break
    for size in range(len(ranks), 2, -1):
        if _is_run(ranks[-size:]):
            yield "run", size, places[-size:]
            break


def _items(found: Iterator[Combination], cards: Sequence[Card]) -> list[Item]:
    return [Item(name, points, tuple(cards[at] for at in some)) for name, points, some in found]


def _suit_items(
    hand: Sequence[Card], starter: Card | None, crib: bool, rules: Rules
) -> Iterator[Item]:
    if len({card.suit for card in hand}) == 1:
        four, five = rules.flush_points(crib)
        if starter and starter.suit == hand[0].suit and five > four:
            yield Item("flush", five, (*hand, starter))
        elif four:
            yield Item("flush", four, tuple(hand))
    for card in hand:
        if starter and card.rank == JACK and card.suit == starter.suit:
            yield Item("nobs", 1, (card,))


def _listed(cards: Cards | Card) -> list[Card | str]:
    return list(cards) if isinstance(cards, Iterable) and not isinstance(cards, str) else [cards]


def _read(cards: Sequence[Card | str]) -> tuple[Sequence[Card], bool]:
    """The cards and whether they have suits; quick for a plugin's own distinct cards."""
    given = [card for card in cards if isinstance(card, Card)]
    return (given, True) if len(set(given)) == len(cards) else read_cards(cards)


def _hand_and_starter(hand: Cards, starter: Card | str | None) -> tuple[Sequence[Card], bool]:
    cards, suited = _read(_listed(hand) + ([] if starter is None else [starter]))
    if len(cards) != SHOWN + 1 and (len(cards) != SHOWN or starter is not None):
        raise InputError(
            f"A show is four cards and the starter, five in all, not {len(cards)}: write them as "
            "in 5H 5D 6C 7S cut 4S."
        )
    return cards, suited


def hand_items(
    hand: Cards,
    starter: Card | str | None = None,
    *,
    crib: bool = False,
    rules: RulesLike = STANDARD,
) -> list[Item]:
    """Explain a hand or a crib.

    Args:
        hand: Four cards, or five with the starter last. Ranks alone score no flush and no nobs.
        starter: The cut card, unless it is in `hand`. Without one, the four cards score alone.
        crib: Whether the cards are a crib, where a flush needs all five.
        rules: A preset's name, a TOML file or a `Rules`.

    Returns:
        Each scoring combination, with its `name`, `points` and `cards`.

    Example:
        >>> from criblab.sim import hand_items
        >>> [(item.name, item.points) for item in hand_items("2C 4D 9H JS", "9S")]
        [('fifteen', 2), ('fifteen', 2), ('pair', 2), ('nobs', 1)]
    """
    (cards, suited), rules = _hand_and_starter(hand, starter), load_rules(rules)
    in_order = sorted(cards)
    items = _items(show_combinations([card.rank for card in in_order]), in_order)
    cut = cards[SHOWN] if len(cards) > SHOWN else None
    return [*items, *_suit_items(sorted(cards[:SHOWN]), cut, crib, rules)] if suited else items


@cache
def _show_rank_points(sorted_ranks: tuple[int, ...]) -> int:
    return sum(points for _, points, _ in show_combinations(sorted_ranks))


# Plugins call the helpers below millions of times, so these look their answers up in tables, which
# the scorer fills as they are needed. They take Cards on trust, and read anything else afterwards.
# An entry gives a hand's points with each rank or suit of starter, and their sum over the 48 cuts.
_Entry = tuple[dict[Any, int], int]
_BY_RANKS: dict[int, _Entry] = {}
_BY_SUITS: dict[tuple[int, str, bool], _Entry] = {}
_SUITS = (1 << SUIT_BITS) - 1


def _by_ranks(hand: Sequence[Card]) -> _Entry:
    ranks = [card.rank for card in hand]
    points = {cut: _show_rank_points(tuple(sorted([*ranks, cut]))) for cut in range(1, 14)}
    return points, 4 * sum(points.values()) - sum(points[rank] for rank in ranks)


def _by_suits(hand: Sequence[Card], crib: bool, rules: Rules) -> _Entry:
    # The starter's rank plays no part in a flush or nobs, so an ace stands for its suit.
    items = {ace.suit: _suit_items(hand, ace, crib, rules) for ace in PACK[:4]}
    points = {suit: sum(item.points for item in found) for suit, found in items.items()}
    return points, 13 * sum(points.values()) - sum(points[card.suit] for card in hand)


def _entries(hand: Any, crib: bool, rules: Any) -> tuple[_Entry, _Entry, int]:
    """A hand's two entries, and a bit for each of its cards."""
    a, b, c, d = hand
    shape = a._shape + b._shape + c._shape + d._shape
    if (bits := a._bit | b._bit | c._bit | d._bit).bit_count() != SHOWN:
        raise ValueError("a card is repeated")
    ranks, suits = shape >> SUIT_BITS, (shape & _SUITS, rules.flush, crib)
    if ranks not in _BY_RANKS:
        _BY_RANKS[ranks] = _by_ranks((a, b, c, d))
    if not (by_suits := _BY_SUITS.get(suits)):
        by_suits = _BY_SUITS[suits] = _by_suits((a, b, c, d), crib, rules)
    return _BY_RANKS[ranks], by_suits, bits


_NOT_CARDS = AttributeError, TypeError, ValueError


def hand_score(
    hand: Cards,
    starter: Card | str | None = None,
    *,
    crib: bool = False,
    rules: RulesLike = STANDARD,
) -> int:
    """Score a hand or a crib.

    Args:
        hand: Four cards, or five with the starter last. Ranks alone score no flush and no nobs.
        starter: The cut card, unless it is in `hand`. Without one, the four cards score alone.
        crib: Whether the cards are a crib, where a flush needs all five.
        rules: A preset's name, a TOML file or a `Rules`.

    Returns:
        The points.

    Example:
        >>> from criblab.sim import hand_score
        >>> hand_score("5H 5D 5S JC", "5C")
        29
    """
    cards: Any = hand
    cut: Any = starter
    try:
        if len(cards) == SHOWN:
            (by_rank, _), (by_suit, _), held = _entries(cards, crib, rules)
            if not held & cut._bit:
                return by_rank[cut.rank] + by_suit[cut.suit]
    except _NOT_CARDS:
        pass
    cards, suited = _hand_and_starter(hand, starter)
    if len(cards) == SHOWN:
        names = cards if suited else [str(card)[0] for card in cards]
        return sum(item.points for item in hand_items(names, crib=crib, rules=rules))
    *cards, cut = cards
    (by_rank, _), (by_suit, _), _ = _entries(cards, bool(crib), load_rules(rules))
    return by_rank[cut.rank] + (by_suit[cut.suit] if suited else 0)


def _out_by_rank(hand: Sequence[Card], seen: Sequence[Card]) -> set[Card]:
    """Ranks alone cannot say which cards are the same: `seen` is the whole hand if it holds it."""
    held, others = (Counter(str(card)[0] for card in cards) for cards in (hand, seen))
    return set(read_cards((others if held <= others else held + others).elements()).cards)


def mean_hand(kept: Cards, seen: Cards = (), *, rules: RulesLike = STANDARD) -> float:
    """The mean score of a kept hand, over every cut that has not been seen.

    Args:
        kept: Four cards.
        seen: The throw, or the whole hand as dealt.
        rules: A preset's name, a TOML file or a `Rules`.

    Returns:
        The exact mean, in points.

    Example:
        >>> from criblab.sim import mean_hand
        >>> round(mean_hand("3 4 5 6", "A 2"), 2)
        9.85
    """
    hand: Any = kept
    others: Any = seen
    try:
        count = len(others)  # A generator has no length, and so is not used up here.
        if len(hand) == KEPT:
            (by_rank, total), (by_suit, suit_total), held = _entries(hand, False, rules)
            out = 0
            for card in others:
                out |= card._bit
                if not held & card._bit:
                    total -= by_rank[card.rank] + by_suit[card.suit]
            if out.bit_count() == count:
                return (total + suit_total) / (52 - (held | out).bit_count())
    except _NOT_CARDS:
        pass
    return _mean_of_written(kept, seen, load_rules(rules))


def _mean_of_written(kept: Cards, seen: Cards, rules: Rules) -> float:
    hand, suited = _read(_listed(kept))
    if len(hand) != KEPT:
        raise InputError(f"A kept hand is four cards, not {len(hand)}.")
    others, others_suited = _read(_listed(seen))
    if others and suited != others_suited:
        raise InputError("Give suits to both the kept cards and those seen, or to neither.")
    if suited:
        return mean_hand(hand, others, rules=rules)
    out, ((by_rank, _), _, _) = _out_by_rank(hand, others), _entries(hand, False, rules)
    return (4 * sum(by_rank.values()) - sum(by_rank[card.rank] for card in out)) / (52 - len(out))


def peg_rank_points(ranks: Sequence[int]) -> int:
    """What the last of a pile of ranks (ace 1) pegs, the go left out."""
    return sum(points for _, points, _ in play_combinations(ranks))


@lru_cache(1 << 17)
def _pegged(digits: int) -> int:
    """As `peg_rank_points`, for ranks as the bytes of a number; or minus a count past 31."""
    ranks = digits.to_bytes(-(-digits.bit_length() // 8))
    return (
        peg_rank_points(ranks) if (count := sum(map(rank_value, ranks))) <= MOST_COUNT else -count
    )


def _written_ranks(pile: Sequence[Card | str], card: Card | str) -> int:
    if len(last := read_cards(_listed(card)).cards) != 1:
        raise InputError(f"One card is played at a time, not {card!r}.")
    return int.from_bytes(played.rank for played in (*_read(pile)[0], *last))


def peg_points(pile: Cards, card: Card | str) -> int:
    """Score one card in the play.

    Args:
        pile: The cards played since the count began.
        card: The card played on them, which may not take the count past 31. Only its rank
            matters, so it may be a stand-in that repeats a card of the pile.

    Returns:
        What it pegs, the go left out.

    Example:
        >>> from criblab.sim import peg_points
        >>> peg_points("4H 6S", "5D")
        5
    """
    cards = pile if type(pile) is tuple or type(pile) is list else _listed(pile)
    ranks = 0
    for played in (*cards, card):
        if not isinstance(played, Card):
            ranks = _written_ranks(cards, card)
            break
        ranks = ranks * 256 + played.rank
    if (points := _pegged(ranks)) < 0:
        raise InputError(f"Playing {card} would take the count to {-points}, past {MOST_COUNT}.")
    return points


class Play(NamedTuple):
    """A card played, the count that it makes and what it scores."""

    card: Card
    count: int  # pyright: ignore[reportIncompatibleMethodOverride]
    items: list[Item]

    @property
    def points(self) -> int:
        return sum(item.points for item in self.items)


def play_items(pile: Cards) -> list[Play]:
    """Score a pile card by card, the go left out.

    Args:
        pile: The cards in the order played. One that would pass 31 is an error.

    Returns:
        For each, its `card`, the `count` that it makes, its `points` and their `items`.

    Example:
        >>> from criblab.sim import play_items
        >>> [(play.count, play.points) for play in play_items("7 8 8")]
        [(7, 0), (15, 2), (23, 2)]
    """
    written = read_cards(pile)
    plays: list[Play] = []
    cards: list[Card] = []
    for card in written.cards:
        cards = [card] if plays and plays[-1].count == MOST_COUNT else [*cards, card]
        count = sum(played.value for played in cards)
        if count > MOST_COUNT:
            raise InputError(
                f"Card {len(plays) + 1}, the {written.name(card)}, takes the count to {count}, "
                f"past {MOST_COUNT}: score the cards after a go as a new pile."
            )
        plays.append(Play(card, count, _items(play_combinations([c.rank for c in cards]), cards)))
    if not plays:
        raise InputError("There are no cards to score.")
    return plays
