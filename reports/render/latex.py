"""A table as LaTeX that needs only the booktabs package, with estimates and intervals aligned."""

import re
from typing import NamedTuple

from .cells import numeric_columns
from .sections import TextTable
from .text import one_line

# A tabular cannot break across pages, so a long table is several, each with the headings.
ROWS_A_PAGE = 40
# Widths are in points, for an article in 10-point type.
LINE, GAP = 345, 12
MARGIN = 22  # for a paragraph's indent, and for error in the estimated widths
NARROWEST_WRAPPED = 120
# The type of a wide table, and the share of the width that it then takes.
_SMALL, _SMALL_SCALE = r"\footnotesize\setlength{\tabcolsep}{5pt}", 0.85

_COMMANDS = {
    **{sign: "\\" + sign for sign in "#$%&_{}"},
    **{sign: "{" + sign + "}" for sign in "[]*`'"},  # which follow \\ as options, or form ligatures
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "-": "-{}"},
    **{'"': r"{\ttfamily\char34}", "±": r"$\pm$", "−": "$-$", "–": "--{}", "…": r"\ldots{}"},
    **{"♣": r"$\clubsuit$", "♦": r"$\diamondsuit$", "♥": r"$\heartsuit$", "♠": r"$\spadesuit$"},
}
# pdfLaTeX stops at a letter that its default fonts lack, and these are the ones that they have.
_BEYOND_PDFLATEX = re.compile(r"[^ -~À-ÏÑ-Ýß-ïñ-ýÿĀ-ăĆ-ďĒ-ėĚ-ĥĹ-ľŁ-ňŌ-ťŨ-űŴ-ž·‘’“”—°]")
_NUMBER = re.compile(r"(?P<whole>[-+−<>]?[\d,]+)(?P<decimals>\.\d+)?(?P<unit>%?) ?(?P<rest>.*)")


def _letter(letter: str) -> str:
    if letter in _COMMANDS or not _BEYOND_PDFLATEX.match(letter):
        return _COMMANDS.get(letter, letter)
    return rf"\ifdefined\Uchar {letter}\else(U+{ord(letter):04X})\fi{{}}"


def _text(text: str) -> str:
    return r"\quad " * text.startswith("  ") + "".join(map(_letter, one_line(text)))


def _width(text: str) -> int:
    """An estimate: a digit takes 5 points, and other letters are wide, narrow or like a digit."""
    wide, narrow = re.findall("[A-Zmw%±+−<>]", text), re.findall("[ .,:ijlft]", text)
    return 5 * len(text) + 3 * len(wide) - 2 * len(narrow) + 10 * text.startswith("  ")


def _aligned(cell: str) -> list[str]:
    """A number as three cells: up to its decimal point, the rest of it, and its interval."""
    if not (found := _NUMBER.fullmatch(cell.replace("-", "−"))):
        return [cell, "", ""]
    whole, decimals, unit, rest = found.groups("")
    return [whole, decimals + unit, rest]


class _Column(NamedTuple):
    alignment: str
    cells: list[str]  # with the heading first
    width: int

    @property
    def can_wrap(self) -> bool:
        return self.alignment == "l" and self.width > NARROWEST_WRAPPED


def _column(texts: tuple[str, ...], numeric: bool) -> _Column:
    if not numeric:
        return _Column("l", list(map(_text, texts)), max(map(_width, texts)))
    heading, parts = _text(texts[0]), list(map(_aligned, texts[1:]))
    span = max((k + 1 for row in parts for k, part in enumerate(row) if part), default=1)
    width = sum(max(map(_width, part)) for part in zip(*parts, strict=True)) + 3 * (span == 3)
    heading = rf"\multicolumn{{{span}}}{{c}}{{{heading}}}" if span > 1 else heading
    cells = [heading, *(" & ".join(map(_text, row[:span])) for row in parts)]
    return _Column("".join(["r", "@{}l", r"@{\ }l"][:span]), cells, max(width, _width(texts[0])))


def _spare(columns: list[_Column], scale: float) -> float:
    """The width that is left on the line when all long text is wrapped as narrowly as it may be."""
    least = sum(GAP + (NARROWEST_WRAPPED if one.can_wrap else one.width) for one in columns)
    return (LINE - MARGIN) / scale - least


def _split(columns: list[_Column]) -> list[list[_Column]]:
    """Groups of columns that fit the line in small type. Each repeats the first column."""
    groups = [columns[:2]]
    for column in columns[2:]:
        if _spare([*groups[-1], column], _SMALL_SCALE) < 0:
            groups.append(columns[:1])
        groups[-1].append(column)
    return groups


def _alignments(columns: list[_Column], scale: float) -> str:
    """Long text shares the spare width, and wraps if that is not enough."""
    spare = max(_spare(columns, scale), 0)
    wanted = sum(one.width - NARROWEST_WRAPPED for one in columns if one.can_wrap)

    def wrapped(one: _Column) -> str:
        width = NARROWEST_WRAPPED + spare * (one.width - NARROWEST_WRAPPED) / wanted
        return rf"p{{{width * scale / LINE:.2f}\linewidth}}"

    return "".join(wrapped(c) if c.can_wrap and wanted > spare else c.alignment for c in columns)


def latex_table(rows: TextTable, title: str = "") -> str:
    """`tabular`s for `\\input`, to which the paper adds its own float and caption."""
    columns = list(map(_column, zip(*rows, strict=True), numeric_columns(rows)))
    small, tabulars = _spare(columns, 1) < 0, []
    for group in _split(columns or [_Column("l", [""], 0)]):
        lines = zip(*(column.cells for column in group), strict=True)
        headings, *body = (" & ".join(line) + r" \\" for line in lines)
        head = [rf"\begin{{tabular}}{{{_alignments(group, _SMALL_SCALE if small else 1)}}}"]
        head += [r"\toprule", *[headings, r"\midrule"] * any(rows[0])]
        for start in range(0, len(body) or 1, ROWS_A_PAGE):
            page = [*head, *body[start : start + ROWS_A_PAGE], r"\bottomrule", r"\end{tabular}"]
            tabulars.append("\n".join(page))
    table = "\n\n\\medskip\n".join(tabulars)
    table = f"{{{_SMALL}%\n{table}}}" if small else table
    comment = f"% {one_line(title)}\n" if title else ""
    return f"{comment}% Needs \\usepackage{{booktabs}}.\n{table}\n"
