"""Reading a table with a row for each deal, by turning each row into lines of a transcript."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from ..errors import InputError
from ..text_files import Row, table_rows
from .written import line_of

# What a column holds, by the end of its heading. A row is read in this order.
_KINDS = {
    "game": r"^game(?: (?:no|number|id))?",
    "dealer": r"dealer|deals|dealt by|who deal[st]|whose (?:crib|box|deal)",
    "role": r"^(?:role|seat)",
    "hand": r"hand|dealt|cards|keeps?|kept|held",
    "throw": r"throws?|thrown|threw|toss(?:ed)?|discard(?:s|ed)?|to (?:crib|box)",
    "cut": r"^(?:cut|starter|turn ?up)(?: card)?",
    "crib": r"crib|box",
    "play": r"^(?:play|plays|played|pegging|cards played)",
    "show": r"^shows?",
    "score": r"scores?|total|position",
}
_TIMES = {"before": "before", "start": "before", "after": "after", "end": "after", "final": "after"}
_YES, _NO = ("yes", "y", "true", "x"), ("no", "n", "false")
_MOST_TITLE_ROWS = 20


class _Column(NamedTuple):
    kind: str  # "" for one that is not read, unless its heading is a player's name
    who: str
    cells: list[str]
    time: str | None = None  # of a score: "before" or "after" the deal

    @property
    def is_numbers(self) -> bool:
        cells = [cell for cell in self.cells if cell]
        return bool(cells) and all(re.fullmatch(r"\d{1,3}", cell) for cell in cells)


def _column(heading: str, cells: list[str]) -> _Column:
    words = re.sub(r"'s\b|[\W_]", " ", re.sub("(?<=[a-z])(?=[A-Z][a-z])", " ", heading)).split()
    time = next((_TIMES[word.lower()] for word in words if word.lower() in _TIMES), None)
    text = " ".join(word for word in words if word.lower() not in (*_TIMES, "at", "the"))
    for kind in sorted(_KINDS, key=lambda kind: kind not in ("play", "throw", "dealer")):
        form = _KINDS[kind]
        found = re.search(rf"\b(?:{form})$", text, re.I) or re.match(rf"(?:{form})\b", text, re.I)
        if found:
            who = (text[: found.start()] + text[found.end() :]).strip()
            column = _Column(
                kind, "" if re.fullmatch(_KINDS["hand"], who, re.I) else who, cells, time
            )
            # Under "Hand" or "Crib" there may be the deal's number or the points, and not cards.
            is_count = column.is_numbers and all(len(cell) < 3 for cell in cells)
            is_points = kind == "score" and re.search(r"(?i)hand|crib|box|peg|play|show", who)
            if not (is_points or (kind in ("hand", "crib", "play") and is_count)):
                return column
            return _Column("ignored", "", cells)
    return _Column("", heading, cells, time)


def _header(rows: Sequence[Row]) -> int | None:
    for at, (_, row) in enumerate(rows):
        kinds = [_column(heading, []).kind for heading in row if not re.search(r"\d", heading)]
        if any(re.fullmatch(_KINDS["cut"][1:], cell, re.I) for cell in row) and "hand" in kinds:
            return at
    return None


def is_table(text: str) -> bool:
    """Whether a row near the top has the headings of a hand and a starter."""
    return _header(list(islice(table_rows(text[:20_000]), _MOST_TITLE_ROWS))) is not None


def _name(who: str) -> str:
    """In quotes, unless it is one word, so that a transcript's reader knows it for a name."""
    return f'"{who}"' if who and not re.fullmatch(r"[^\W\d]\w+|I", who) else who


def _with_scores(columns: list[_Column]) -> list[_Column]:
    """Two columns of numbers with no other meaning are the players' scores."""
    spare = [c for c in columns if not c.kind and c.is_numbers]
    spare = [
        c for c in spare if not re.fullmatch(r"(?i)(deal|round|row|no|#)?\W*(no|number)?\W*", c.who)
    ]
    if len(spare) != 2 or any(c.kind == "score" for c in columns):
        return columns
    return [c._replace(kind="score") if any(c is one for one in spare) else c for c in columns]


def _timed(columns: list[_Column]) -> list[_Column]:
    """A score is from before the deal if it starts at 0-0 or stands left of the cards."""
    first_cards = next(at for at, column in enumerate(columns) if column.kind == "hand")
    untimed = [c.cells[0] for c in columns if c.kind == "score" and not c.time]
    level = not re.search("[1-9]", "".join(untimed)) and any(untimed)
    return [
        c._replace(time=c.time or ("before" if level or at < first_cards else "after"))
        for at, c in enumerate(columns)
    ]


def _field(column: _Column, cell: str) -> str:
    if column.kind == "role":
        return f"as {cell}"
    if column.kind in ("dealer", "crib") and cell.lower() in (*_YES, *_NO):
        return f"{_name(column.who) or 'I'} is {'dealer' if cell.lower() in _YES else 'pone'}"
    who = _name(column.who) if column.kind in ("hand", "throw") else ""
    return f"{who} {column.kind}: {_name(cell) if column.kind == 'dealer' else cell}".lstrip()


def _row(columns: Sequence[_Column], at: int) -> Iterator[str]:
    def scores(time: str) -> Iterator[str]:
        some = [c for c in columns if (c.kind, c.time) == ("score", time) and c.cells[at]]
        if some:
            yield "score " + " ".join(f"{_name(c.who)} {c.cells[at]}".strip() for c in some)

    yield from scores("before")
    fields = [
        _field(column, column.cells[at])
        for kind in list(_KINDS)[1:-1]
        for column in columns
        if column.kind == kind and column.cells[at]
    ]
    yield f"Deal 1: {'; '.join(fields)}"
    yield from scores("after")


def table_lines(text: str, file: str) -> Iterator[tuple[int, str]]:
    """The table as a transcript, each line with the number of its row."""
    rows = [row for row in table_rows(text) if any(row[1]) and not row[1][0].startswith("# ")]
    top = _header(rows) or 0
    above = [(number, ", ".join(filter(None, row))) for number, row in rows[:top]]
    (_, headings), *rows = rows[top:]
    # A data frame may save 7 as 7.0.
    rows = [(n, [c.removesuffix(".0") for c in row]) for n, row in rows if row != headings]
    for number, row in rows:
        if any(row[len(headings) :]):
            raise InputError(
                f"{line_of(file, number)}: This row has more cells than there are headings. Put "
                'cards that have commas between them in quotes, as in "5H,5D,6C,7S".'
            )
    if not rows:
        return
    cells = [[row[k] if k < len(row) else "" for _, row in rows] for k in range(len(headings))]
    columns = _timed(_with_scores(list(map(_column, headings, cells))))
    yield from above
    games, game = next((c.cells for c in columns if c.kind == "game"), None), ""
    for at, (number, _) in enumerate(rows):
        if games and games[at] not in ("", game):
            game = games[at]
            yield number, f"Game {game if game.isdecimal() else len(set(games[: at + 1]) - {''})}"
        yield from ((number, line) for line in _row(columns, at))
