"""Splitting typed text into ranks and suits."""

import re
import unicodedata

from .errors import InputError

RANK_LETTERS = "A23456789TJQK"
SUIT_LETTERS = "CDHS"

_SUIT_SIGNS = str.maketrans("♣♧♦♢♥♡♠♤‐‑‒–—−", "CCDDHHSS------", "\ufe0e\ufe0f\ufeff\u200b")
_SEPARATORS = r"""[\s,;/|+.\-\[\](){}'"]*"""
_CARD = re.compile(rf"{_SEPARATORS}(10|[0-9ATJQK])([CDHS]?){_SEPARATORS}")
# A 1 that may begin a court card's number, or that makes a number such as 15 or 31.
_DOUBTFUL_ONE = re.compile(r"1[1-3]|(?<![0-9A-Z])(?:1[4-9]|[2-9]1)(?![0-9A-Z])")


def normalized(text: str) -> str:
    """In capitals, with suits as letters and every dash a hyphen."""
    return unicodedata.normalize("NFKC", text).translate(_SUIT_SIGNS).upper().strip()


def split_cards(text: str) -> list[tuple[int, str]]:
    """The rank and the suit, or "", of each card written."""
    tidy, found, at = normalized(text), [], 0
    if doubtful := _DOUBTFUL_ONE.search(tidy):
        raise InputError(
            f"The {doubtful[0]} in {text[:60]!r} is ambiguous: it could be one number, or two "
            "cards with 1 for an ace. Write an ace as A, and the court cards as J, Q and K."
        )
    while at < len(tidy):
        match = _CARD.match(tidy, at)
        if not match and re.match(f"{_SEPARATORS}X", tidy[at:]):
            raise InputError(
                f"The x in {text[:60]!r} is ambiguous: it stands for any ten-card in a line of "
                "play, but here it matters which. Write T, J, Q or K."
            )
        if not match:
            raise InputError(
                f"Cannot read the cards {text[:60]!r} at {tidy[at:][:8]!r}: a card is a rank "
                "(A, 2-10, J, Q, K) and a suit (C, D, H, S), as in 5H or 10d."
            )
        rank = {"0": "T", "10": "T", "1": "A"}.get(match[1], match[1])
        found.append((RANK_LETTERS.index(rank) + 1, match[2]))
        at = match.end()
    return found
