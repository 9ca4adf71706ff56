"""Splitting typed text into ranks and suits."""

import re
import unicodedata

from .errors import InputError

RANK_LETTERS = "A23456789TJQK"
SUIT_LETTERS = "CDHS"

_SUIT_SIGNS = str.maketrans("♣♧♦♢♥♡♠♤‐‑‒–—−", "CCDDHHSS------", "\ufe0e\ufe0f\ufeff\u200b")
_SEPARATORS = r"""[\s,;/|+.\-\[\](){}'"]*"""
_CARD = re.compile(rf"{_SEPARATORS}(10|[02-9ATJQK])([CDHS]?){_SEPARATORS}")


def normalized(text: str) -> str:
    """In capitals, with suits as letters and every dash a hyphen."""
    return unicodedata.normalize("NFKC", text).translate(_SUIT_SIGNS).upper().strip()


def split_cards(text: str) -> list[tuple[int, str]]:
    """The rank and the suit, or "", of each card written."""
    tidy, found, at = normalized(text), [], 0
    while at < len(tidy):
        match = _CARD.match(tidy, at)
        if not match:
            raise InputError(
                f"Cannot read the cards {text[:60]!r} at {tidy[at:][:8]!r}: a card is a rank "
                "(A, 2-10, J, Q, K) and a suit (C, D, H, S), as in 5H or 10d."
            )
        rank = "T" if match[1] in ("0", "10") else match[1]
        found.append((RANK_LETTERS.index(rank) + 1, match[2]))
        at = match.end()
    return found
