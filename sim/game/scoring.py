"""The scorer: what a hand or a card in play is worth, item by item. Tables are built from it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import combinations
from typing import NamedTuple

from .cards import JACK, PACK, Card, rank_value
from .errors import InputError
from .notation import Cards, read_cards
from .rule_files import RulesLike, load_rules
from .rules import KEPT, MOST_COUNT, STANDARD, Rules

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


def _suit_items(hand: Sequence[Card], starter: Card, crib: bool, rules: Rules) -> Iterator[Item]:
    if len({card.suit for card in hand}) == 1:
        four, five = rules.flush_points(crib)
        if starter.suit == hand[0].suit and five > four:
            yield Item("flush", five, (*hand, starter))
        elif four:
            yield Item("flush", four, tuple(hand))
    for card in hand:
        if card.rank == JACK and card.suit == starter.suit:
            yield Item("nobs", 1, (card,))


def _listed(cards: Cards | Card) -> list[Card | str]:
    return list(cards) if isinstance(cards, Iterable) and not isinstance(cards, str) else [cards]


def _read(cards: Sequence[Card | str]) -> tuple[Sequence[Card], bool]:
    """The cards and whether they have suits; quick for a plugin's own distinct cards."""
    given = [card for card in cards if isinstance(card, Card)]
    return (given, True) if len(set(given)) == len(cards) else read_cards(cards)


def _hand_and_starter(hand: Cards, starter: Card | str | None) -> tuple[Sequence[Card], bool]:
    cards, suited = _read(_listed(hand) + ([] if starter is None else [starter]))
    if len(cards) != KEPT + 1:
        raise InputError(f"A show is four cards and the starter, five in all, not {len(cards)}.")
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
        starter: The cut card, unless it is in `hand`.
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
    return [*items, *_suit_items(sorted(cards[:-1]), cards[-1], crib, rules)] if suited else items


@cache
def _show_rank_points(sorted_ranks: tuple[int, ...]) -> int:
    return sum(points for _, points, _ in show_combinations(sorted_ranks))


def _rank_points(ranks: Sequence[int]) -> int:
    return _show_rank_points(tuple(sorted(ranks)))


def _suit_points(hand: Sequence[Card], starter: Card, crib: bool, rules: Rules) -> int:
    return sum(item.points for item in _suit_items(hand, starter, crib, rules))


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
        starter: The cut card, unless it is in `hand`.
        crib: Whether the cards are a crib, where a flush needs all five.
        rules: A preset's name, a TOML file or a `Rules`.

    Returns:
        The points.

    Example:
        >>> from criblab.sim import hand_score
        >>> hand_score("5H 5D 5S JC", "5C")
        29
    """
    (cards, suited), rules = _hand_and_starter(hand, starter), load_rules(rules)
    by_suit = _suit_points(cards[:-1], cards[-1], crib, rules) if suited else 0
    return _rank_points([card.rank for card in cards]) + by_suit


@cache
def _points_by_cut(sorted_ranks: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(_rank_points([*sorted_ranks, cut]) for cut in range(1, 14))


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
    (hand, suited), rules = _read(_listed(kept)), load_rules(rules)
    if len(hand) != KEPT:
        raise InputError(f"A kept hand is four cards, not {len(hand)}.")
    others, others_suited = _read(_listed(seen))
    if others and suited != others_suited:
        raise InputError("Give suits to both the kept cards and those seen, or to neither.")
    out = {*hand, *others} if suited else _out_by_rank(hand, others)
    by_rank = _points_by_cut(tuple(sorted(card.rank for card in hand)))
    total = 4 * sum(by_rank) - sum(by_rank[card.rank - 1] for card in out)
    if suited:
        suits = Counter(card.suit for card in out)
        # The starter's rank plays no part in a flush or nobs, so an ace stands for its suit.
        for ace in PACK[:4]:
            total += (13 - suits[ace.suit]) * _suit_points(hand, ace, False, rules)
    return total / (52 - len(out))


def peg_rank_points(ranks: Sequence[int]) -> int:
    """What the last of a pile of ranks (ace 1) pegs, the go left out."""
    return sum(points for _, points, _ in play_combinations(ranks))


def peg_points(pile: Cards, card: Card | str) -> int:
    """Score one card in the play.

    Args:
        pile: The cards played since the count began.
        card: The card played on them, which may not take the count past 31.

    Returns:
        What it pegs, the go left out.

    Example:
        >>> from criblab.sim import peg_points
        >>> peg_points("4H 6S", "5D")
        5
    """
    if not isinstance(card, Card) and len(read_cards(card).cards) != 1:
        raise InputError(f"One card is played at a time, not {card!r}.")
    cards, _ = _read([*_listed(pile), card])
    if (count := sum(played.value for played in cards)) > MOST_COUNT:
        raise InputError(f"Playing {card} would take the count to {count}, past {MOST_COUNT}.")
    return peg_rank_points([played.rank for played in cards])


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
