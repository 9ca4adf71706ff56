"""Users' names as labels: plain text, of bounded width, in fonts that have their letters."""

import logging
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

from .text import one_line

# It comes with matplotlib, so a figure is laid out alike on every machine.
FONT = "DejaVu Sans"


@cache
def _letter_width(letter: str) -> float:
    font = font_manager.get_font(font_manager.findfont(FONT))
    if not font.get_char_index(ord(letter)):
        return 2  # another font's, or the reader's: leave room for the widest
    font.set_size(10, 72)
    return font.load_char(ord(letter)).linearHoriAdvance / 2**16 / 6


def text_width(text: str) -> float:
    """In average letters, each 0.6 of the type's size."""
    return sum(map(_letter_width, text))


def _head(text: str, width: float) -> str:
    """As much of the start as fits."""
    return next((text[:k] for k in range(len(text)) if text_width(text[: k + 1]) > width), text)


def _shorten(text: str, width: float) -> str:
    """Cut from the middle: names such as `mine.py:Careful(risk=0.3)` differ at their ends."""
    if text_width(text) <= width:
        return text
    start = _head(text, (width - 1) // 3)
    return f"{start}…{_head(text[::-1], width - 1 - text_width(start))[::-1]}"


def label(text: str, width: int = 18, lines: int = 2) -> str:
    """A user's text in at most `lines` lines of `width` letters, and never read as mathematics."""
    rest, rows = one_line(text), []
    while len(rows) < lines - 1 and text_width(rest) > width:
        row = _head(rest, width)
        after = max(map(row.rfind, " :+/,_-(")) + 1
        rows.append(row[:after] if after > len(row) // 3 else row)
        rest = rest[len(rows[-1]) :].lstrip()
    shown = "\n".join([*map(str.rstrip, rows), _shorten(rest, width)]).replace("$", r"\$")
    # A legend skips a label that starts with "_".
    return f"\u200b{shown}" if shown.startswith("_") else shown


def labels(names: Sequence[str], width: int = 18, lines: int = 2) -> list[str]:
    """A `label` for each name, numbered where shortening would make two of them the same."""
    short = [label(name, width, lines) for name in names]
    times = Counter(dict(zip(names, short, strict=True)).values())
    return [
        label(f"{name} [{names.index(name) + 1}]", width, lines) if times[text] > 1 else text
        for name, text in zip(names, short, strict=True)
    ]


def _lacking(path: str, letters: frozenset[str]) -> frozenset[str]:
    with suppress(OSError, RuntimeError):
        font = FT2Font(path)
        if font.scalable:
            return frozenset(c for c in letters if not font.get_char_index(ord(c)))
    return letters


@cache
def _search(letters: frozenset[str]) -> tuple[tuple[str, ...], frozenset[str]]:
    """The installed families that draw some letters, and the letters that none of them has."""
    found, left = [FONT], _lacking(font_manager.findfont(FONT), letters)
    upright = (f for f in font_manager.fontManager.ttflist if f.style == "normal")
    for font in sorted(upright, key=lambda f: ("Sans" not in f.name, f.weight != 400, f.name)):
        if not left:
            break
        if "Last Resort" not in font.name and (fewer := _lacking(font.fname, left)) != left:
            found.append(font.name)
            left = fewer
    return tuple(found), left


def _letters(text: str) -> frozenset[str]:
    return frozenset(c for c in text if not c.isascii() and c.isprintable())


def families(text: str) -> list[str]:
    """Our font, and then whichever of this machine's are needed for the text."""
    return list(_search(_letters(text))[0])


def undrawable(text: str) -> str:
    """The letters for which this machine has no font."""
    return "".join(sorted(_search(_letters(text))[1]))


def warn_of_boxes(text: str, where: str) -> None:
    if lacking := undrawable(text):
        logging.getLogger("criblab").warning(
            f"No font here has the letters {lacking[:20]}, so they are boxes in {where}. "
            "The HTML page and SVG use the reader's fonts."
        )
