"""Splitting typed text into ranks and suits."""

import re
import unicodedata

from .errors import InputError

RANK_LETTERS = "A23456789TJQK"
SUIT_LETTERS = "CDHS"

_PUNCTUATION = str.maketrans("‐‑‒–—−‘’", "------''", "\ufe0e\ufe0f\ufeff\u200b")
_SUIT_SIGNS = str.maketrans("♣♧♦♢♥♡♠♤", "CCDDHHSS")
_SEPARATORS = r"""[\s,;/|+&.\-\[\](){}'"]*"""
_CARD = re.compile(rf"{_SEPARATORS}(10|[0-9ATJQK])([CDHS]?){_SEPARATORS}")
# A 1 that may begin a court card's number, or that makes a number such as 15 or 31.
_DOUBTFUL_ONE = re.compile(r"1[1-3]|(?<![0-9A-Z])(?:1[4-9]|[2-9]1)(?![0-9A-Z])")

_RANK_NAMES = "ace two three four five six seven eight nine ten jack queen king"
_RANK_WORDS = dict[str, str](zip(_RANK_NAMES.split(), RANK_LETTERS, strict=True))
_RANK_WORDS |= {"deuce": "2", "trey": "3", "knave": "J"}
_RANK_WORD = "|".join(_RANK_WORDS)
_SPELLED_RANK = re.compile(rf"\b(?:(?:the|an|(?-i:a)|^A(?= \w+ of))\s+)?({_RANK_WORD})\b", re.I)
_SPELLED_SUIT = re.compile(r"(?<=[0-9ATJQK])\s+(?:of\s+)?(club|diamond|heart|spade)s?\b", re.I)
# After one of these words, a small "a" before a card is the article, and not an ace.
_ARTICLE = re.compile(r"\b(and|with|plus|is|was|of)\s+(?-i:an?|the)\s+(?=[0-9ATJQK])", re.I)
_CONJUNCTION = re.compile(r"\b(?:AND|PLUS|THEN|THE)\b")


def tidied(text: str) -> str:
    """With plain digits, spaces, hyphens and apostrophes."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_PUNCTUATION)
    return text.strip()


def normalized(text: str) -> str:
    """Tidied, in capitals, and with suit signs as letters."""
    return tidied(text).translate(_SUIT_SIGNS).upper()


def abbreviated(text: str) -> str:
    """Normalized, with cards that are spelled out made short: `the five of hearts` is `5H`."""
    text = tidied(text)
    if re.search(r"[a-zA-Z]{3}", text):
        text = _SPELLED_RANK.sub(lambda word: _RANK_WORDS.get(word[1].lower(), word[1]), text)
        text = _ARTICLE.sub(r"\1 ", _SPELLED_SUIT.sub(lambda word: word[1][0], text))
    return normalized(text)


def without_conjunctions(tidy: str) -> str:
    return _CONJUNCTION.sub(" ", tidy).strip()


def word_at(tidy: str, at: int, typed: str) -> str:
    """For a message: the word of some normalized text at or after a place, as it was typed."""
    word = next((one[0] for one in re.finditer(r"[^\s,;]+", tidy) if one.end() > at), tidy[at:])
    found = re.search(re.escape(word[:30]), typed, re.I)
    return found[0] if found else word[:30]


def split_cards(text: str, typed: str | None = None) -> list[tuple[int, str]]:
    """The rank and the suit, or "", of each card. An error quotes `typed`, if `text` is from it."""
    tidy, found, at = without_conjunctions(abbreviated(text)), [], 0
    typed = (typed or text).strip()
    while at < len(tidy):
        match = _CARD.match(tidy, at)
        if not match and re.match(f"{_SEPARATORS}X", tidy[at:]):
            raise InputError(
                f"The x in {typed[:60]!r} is ambiguous: it stands for any ten-card in a line of "
                "play, but here it matters which. Write T, J, Q or K."
            )
        if not match:
            raise InputError(
                f"Cannot read the cards {typed[:60]!r} at {word_at(tidy, at, typed)!r}: a card is "
                "a rank (A, 2-10, J, Q, K) and a suit (C, D, H, S), as in 5H 10d J♠."
            )
        rank = {"0": "T", "10": "T", "1": "A"}.get(match[1], match[1])
        found.append((RANK_LETTERS.index(rank) + 1, match[2]))
        at = match.end()
    if doubtful := _DOUBTFUL_ONE.search(tidy):
        raise InputError(
            f"The {doubtful[0]} in {typed[:60]!r} is ambiguous: it could be one number, or two "
            "cards with 1 for an ace. Write an ace as A, and the court cards as J, Q and K."
        )
    return found
