"""Cards, board positions and counts, as people type them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import islice
from numbers import Integral
from typing import NamedTuple

from .cards import JACK, Card, card_of
from .errors import InputError
from .tokens import RANK_LETTERS, SUIT_LETTERS, abbreviated, normalized, split_cards

MOST_GAMES = 10**12

Cards = str | Iterable[Card | str]

_CUT_WORD = r"(?:(?:THE|MY|OUR)\s+)?(?:CUT|STARTER|TURN(?:ED)?[- ]?UP|TURNED)(?:\s+CARD)?"
_ONE_CARD = r"((?:10|[0-9ATJQKX])[CDHS]?(?![0-9A-Z]))"
_WITH = r"(?:WITH|PLUS|AND)\s+(?:AN?\s+(?=[0-9ATJQK]|CUT|STARTER))?"
# The starter as in `cut 9`, `with a 9 as the starter` and `plus 9`.
_CUTS = (
    re.compile(rf"(?:{_WITH})?{_CUT_WORD}(?:\s+(?:IS|WAS|OF))?[\s:=(\[-]*{_ONE_CARD}[\s:]*"),
    re.compile(rf"(?:{_WITH})?\b{_ONE_CARD}\s+(?:(?:AS|FOR|IS|WAS)\s+(?:A\s+)?)?{_CUT_WORD}\W*$"),
    re.compile(rf"\b(?:WITH|PLUS)\s+{_ONE_CARD}\W*$"),
)
_COUNT = re.compile(r"((?:\d{1,3}(?:[, ]\d{3})+|\d[\d_]*)(?:\.\d+)?(?:e\+?\d{1,3})?) ?([kmbg]?)")
_POWERS = {"": 0, "k": 3, "m": 6, "b": 9, "g": 9}


class Written(NamedTuple):
    """Cards that were read. Without `suited`, ranks alone were given and the suits are made up."""

    cards: tuple[Card, ...]
    suited: bool

    @property
    def names(self) -> list[str]:
        return [self.name(card) for card in self.cards]

    def name(self, card: Card) -> str:
        """A card as its writer knows it: with no suit if none was given."""
        return str(card) if self.suited else str(card)[0]


def from_one_pack(found: Sequence[tuple[int, str]]) -> tuple[Card, ...]:
    """The cards written. Missing suits are spread evenly, so that they make no flush, and no nobs
    if the last card is the starter."""
    for (rank, suit), times in Counter(found).items():
        if suit and times > 1:
            raise InputError(f"The card {card_of(rank, suit)} is repeated: a pack has one of each.")
    for rank, times in Counter(rank for rank, _ in found).items():
        if times > 4:
            raise InputError(
                f"There are {times} cards of rank {RANK_LETTERS[rank - 1]}: a pack has four."
            )
    cards = {place: card_of(rank, suit) for place, (rank, suit) in enumerate(found) if suit}
    last, used = len(found) - 1, Counter[str]()

    def makes_nobs(place: int, card: Card) -> bool:
        if place == last:
            return card_of(JACK, card.suit) in cards.values()
        return card == card_of(JACK, cards[last].suit)

    bare = [place for place in range(len(found)) if place not in cards]
    for place in sorted(bare, key=lambda at: (at != last, found[at][0] != JACK)):
        free = [
            card
            for s in SUIT_LETTERS
            if (card := card_of(found[place][0], s)) not in cards.values()
        ]
        cards[place] = min(free, key=lambda card: (makes_nobs(place, card), used[card.suit]))
        used[cards[place].suit] += 1
    return tuple(cards[place] for place in range(len(found)))


def as_text(cards: str | Iterable[object]) -> str:
    listed = isinstance(cards, Iterable) and not isinstance(cards, str)
    return " ".join(map(str, cards)) if listed else str(cards)


def split_starter(cards: Cards) -> tuple[str, str | None]:
    """The cards as text, and apart from them any starter that a word sets off: `4556 cut 9`."""
    text = as_text(cards)
    if re.search("[a-zA-Z]{3}", text):  # Most texts have no word to look at.
        tidy = abbreviated(text)
        if cut := next(filter(None, (form.search(tidy) for form in _CUTS)), None):
            others = f"{tidy[: cut.start()]} {tidy[cut.end() :]}"
            return re.sub(r"\bHAND\b:?", "", others).strip(" ,;.()[]"), cut[1]
    return text, None


def _read(cards: Cards) -> list[tuple[int, str]]:
    text = as_text(cards)
    others, starter = split_starter(text)
    found = split_cards(others, text)
    if starter:
        if len(found) not in (0, 4):
            raise InputError(f"A starter goes with four cards, not the {len(found)} of {text!r}.")
        [(rank, suit)] = split_cards(starter, text)
        # If the hand has no suits, the starter's suit can make no difference.
        found.append((rank, suit if all(held for _, held in found) else ""))
    bare = [RANK_LETTERS[rank - 1] for rank, suit in found if not suit]
    if bare and len(bare) < len(found):
        raise InputError(f"The {bare[0]} in {text!r} has no suit: give every card one, or none.")
    return found


def read_cards(cards: Cards) -> Written:
    """Read cards in any usual notation, and say whether suits were given."""
    return read_together([cards])[0]


def read_together(groups: Iterable[Cards]) -> list[Written]:
    """Read several groups of cards from one pack, each in a notation of its own."""
    found = [_read(group) for group in groups]
    cards = iter(from_one_pack([card for group in found for card in group]))
    return [
        Written(tuple(islice(cards, len(group))), suited=all(suit for _, suit in group))
        for group in found
    ]


def parse_cards(cards: Cards) -> tuple[Card, ...]:
    """Read cards as people write them.

    Args:
        cards: Text such as `5H TD JS`, `5h,10d`, `7c9h5h`, `5♥ 10♦` or `0S`, or a list of cards.
            Ranks alone (`A-2-7-9-J-Q`, `245810J`) are given suits that make no flush. An ace
            may be `1`, a card may be spelled out (`five of hearts`), and a word may set off the
            starter: `4-5-5-6 cut 9`.

    Returns:
        The cards in the order written, with such a starter last.

    Example:
        >>> from criblab.sim import parse_cards
        >>> parse_cards("5h,10d,J♠")
        (5H, TD, JS)
    """
    return read_cards(cards).cards


class Position(NamedTuple):
    """A board position: each side's score clockwise, one's own first, and the dealer's seat."""

    scores: tuple[int, ...]
    dealer: int

    def __str__(self) -> str:
        return "-".join(
            f"{s}*" if side == self.dealer else str(s) for side, s in enumerate(self.scores)
        )


def parse_position(text: str) -> Position:
    """Read `100-91*`: one's own score first, the star on the dealer."""
    tidy = re.sub(r"(?<=\d)\s+\*$", "*", normalized(text).strip("()[] "))
    parts = re.split(r"\s*[-:,/]\s*|\s+", re.sub(r"\s+\*\s*(?=[-:,/])", "*", tidy))
    if len(parts) < 2 or not all(re.fullmatch(r"\*?\d{1,9}|\d{1,9}\*", part) for part in parts):
        raise InputError(
            f"Cannot read the position {text!r}: write the scores, one's own first, "
            "with a star on the dealer, as in 100-91*."
        )
    stars = [side for side, part in enumerate(parts) if "*" in part]
    if len(stars) != 1:
        raise InputError(f"The position {text!r} needs one star, on the dealer, as in 100-91*.")
    return Position(tuple(int(part.strip("*")) for part in parts), stars[0])


def parse_count(count: int | float | str, what: str = "games") -> int:
    """A positive whole number from `10M`, `2.5k`, `1e6`, `1_000_000` or `1,000,000`."""
    match = _COUNT.fullmatch(normalized(str(count)).lower())
    number = Decimal(re.sub("[_, ]", "", match[1])).scaleb(_POWERS[match[2]]) if match else 0
    if number < 1 or number != int(number):
        raise InputError(
            f"The number of {what} must be a whole number above 0, such as 10M, 1e6 or "
            f"1_000_000, not {count!r}."
        )
    if number > MOST_GAMES:
        raise InputError(f"The number of {what} can be at most {MOST_GAMES:,}, not {count}.")
    return int(number)


def whole_number(value: object, what: str, least: int, most: int) -> int:
    """`value` if it is a whole number within limits, and an error that names `what` if not."""
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        raise InputError(f"{what} must be a whole number from {least} to {most:,}, not {value!r}.")
    return int(value)


def choice(value: object, what: str, choices: Sequence[str]) -> str:
    """`value` as one of `choices`, in any letter case."""
    word = str(value).strip().lower()
    if word not in choices:
        *others, final = choices
        raise InputError(f"{what} must be {', '.join(others)} or {final}, not {value!r}.")
    return word
