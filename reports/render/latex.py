"""A table as LaTeX that needs only the booktabs package, with estimates and intervals aligned."""

import re

from .cells import numeric_columns
from .sections import TextTable
from .text import one_line

# A tabular cannot break across pages, so a long table is several, each with the headings.
ROWS_A_PAGE = 40
LETTERS_A_LINE = 68  # of an article, at 10 points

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


def _aligned(cell: str) -> list[str]:
    """A number as three cells: up to its decimal point, the rest of it, and its interval."""
    if not (found := _NUMBER.fullmatch(cell.replace("-", "−"))):
        return [_text(cell), "", ""]
    whole, decimals, unit, rest = found.groups("")
    return [_text(whole), _text(decimals + unit), _text(rest)]


def _word_columns(rows: TextTable) -> list[str]:
    """Each column's alignment if it holds words. In a wide table the long ones wrap."""
    widths = [max(map(len, column)) + 2 for column in zip(*rows, strict=True)]
    long = sum(width for width in widths if width > 26)
    room = max(LETTERS_A_LINE - sum(widths) + long, 20) / LETTERS_A_LINE
    wraps = sum(widths) > LETTERS_A_LINE
    return [
        rf"p{{{room * width / long:.2f}\linewidth}}" if wraps and width > 26 else "l"
        for width in widths
    ]


def _column(heading: str, cells: list[str], numeric: bool, left: str) -> tuple[str, str, list[str]]:
    """The column's alignment, heading and cells."""
    if not numeric:
        return left, _text(heading), list(map(_text, cells))
    parts = list(map(_aligned, cells))
    width = max((k + 1 for row in parts for k, part in enumerate(row) if part), default=1)
    if width == 1:
        return "r", _text(heading), [row[0] for row in parts]
    spanning = rf"\multicolumn{{{width}}}{{c}}{{{_text(heading)}}}"
    alignment = "".join(["r", "@{}l", r"@{\ }l"][:width])
    return alignment, spanning, [" & ".join(row[:width]) for row in parts]


def latex_table(rows: TextTable, title: str = "") -> str:
    """`tabular`s for `\\input`, to which the paper adds its own float and caption."""
    columns = [
        _column(heading, cells, numeric, left)
        for (heading, *cells), numeric, left in zip(
            zip(*rows, strict=True), numeric_columns(rows), _word_columns(rows), strict=True
        )
    ]
    alignments, headings, cells = zip(*columns, strict=True) if columns else ("l", "", "")
    body = [" & ".join(row) + r" \\" for row in zip(*cells, strict=True)]
    head = [rf"\begin{{tabular}}{{{''.join(alignments)}}}", r"\toprule"]
    head += [" & ".join(headings) + r" \\", r"\midrule"] * any(rows[0])
    pages = [
        "\n".join([*head, *body[start : start + ROWS_A_PAGE], r"\bottomrule", r"\end{tabular}"])
        for start in range(0, len(body) or 1, ROWS_A_PAGE)
    ]
    comment = f"% {one_line(title)}\n" if title else ""
    return comment + "% Needs \\usepackage{booktabs}.\n" + "\n\n".join(pages) + "\n"
