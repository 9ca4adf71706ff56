"""Reading a home score sheet: a row for each game, with its result and no cards.

Headings say what each column is. A column that is not understood is left unread, with a note.
"""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from statistics import median, mode
from typing import Any, NamedTuple

from .errors import InputError
from .rules import STANDARD, Rules
from .text_files import decode, read_at_most, table_rows
from .tokens import tidied
from .transcripts.written import line_of, located, played_to

MOST_SHEET_BYTES, MOST_SHEET_ROWS, MOST_NAMES = 10_000_000, 100_000, 20
SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xls", ".ods", ".numbers")
_MOST_TITLE_ROWS, _MOST_AT_A_TABLE, _BEST_HAND = 30, 4, 29
_MOST_GAME_POINTS = 4
_HOW_TO_NAME = (
    "Head each player's column as in 'Ann score', or have the columns 'Winner' and 'Loser's score'."
)

# What a column holds, by the words of its heading. The first that matches counts.
_KINDS = {
    "dealer": r"(who )?(had |has |got )?(the )?(first |1st |starting |opening )?"
    r"(crib|box|deal|dealer|dealt|deals)( first| 1st)?( by)?|(first|1st) to deal",
    "first": r"(who )?(went |goes |played )?(first|1st)( player)?|start(s|er|ed)|(first )?lead",
    "winner": r"winners?|winner name|won by|who won|won|win",
    "loser": r"losers?|loser name|lost by|who lost|lost",
    "margin": r"(win |winning |point |score )?(margin|spread|diff|difference)",
    "skunk": r"skunk(s|ed)?",
    "other": r".*\b(hands?|crib|box|deals?|dealer|dealt|peg(s|ged|ging)?|high(est)?|low(est)?|best"
    r"|avg|average|running|cumulative|streak|skunk(s|ed)?|margin|spread|diff(erence)?|lead|rate|pct"
    r"|percent|date|day|time|week|month|year|season|round|match|games?|no|number|id|index|row"
    r"|notes?|comments?|remarks?|where|place|location|venue|minutes|duration|unnamed|column)\b.*|",
    "tally": r".*\b(totals?|wins?|won)\b.*",
    "score": r".*\b(scores?|points|pts|final|result)\b.*",
}
_ROLES = {"winning": "winner", "winners": "winner", "losing": "loser", "losers": "loser"}
_PRONOUNS = {"my": "Me", "our": "Us", "their": "Opponent", "opp": "Opponent"}
_BLANK = re.compile(r"[-?.]*|n/?a|#n/a|(?-i:nan|NaN)|null|none|unknown|not known", re.I)
_WON, _LOST = {"x", "w", "win", "won", "y", "yes", "true", "✓", "✔"}, {"l", "n", "no", "false"}
_NUMBER = re.compile(r"'?([-+]?\d{1,9}(?:[.,]\d{0,20})?(?:e[-+]?\d\d?)?)", re.I)
_TWO_SCORES = re.compile(r"(\d{1,3}) ?(?:[-:/]|to) ?(\d{1,3})")
_TOTAL = re.compile(r"(?:grand |sub-?)?(?:total|sum|average|avg|mean)s?\b", re.I)
_SUMMARY = re.compile(
    r"\b(?:totals?|wins|won|games|skunks|average|median|highest|lowest|longest|count)\b|%", re.I
)


class Game(NamedTuple):
    """Players are given by their places among the sheet's names."""

    players: tuple[int, ...]
    winner: int
    dealer: int | None  # of the first deal
    lowest: int | None  # the loser's score, or with several losers the lowest
    skunk: bool | None


class Sheet(NamedTuple):
    names: list[str]
    games: list[Game]
    rules: Rules
    notes: list[str]  # on how it was read


class _Row(NamedTuple):
    number: int
    cells: list[str]


@dataclass(eq=False)
class _Column:
    heading: str
    kind: str  # one of `_KINDS`, or "" for what may be a player's name
    who: str  # the heading without a word such as "score"
    at: int
    filled: list[str]

    def of(self, row: _Row) -> str:
        cell = row.cells[self.at] if self.at < len(row.cells) else ""
        return "" if _BLANK.fullmatch(cell) else cell

    @property
    def numbers(self) -> list[int]:
        return [number for cell in self.filled if (number := _number(cell)) is not None]

    @property
    def is_numbers(self) -> bool:
        return 2 * len(self.numbers) >= len(self.filled) > 0


def _number(cell: str) -> int | None:
    """A mark for a win is 1, and for a loss 0."""
    if found := _NUMBER.fullmatch(cell):
        return int(number) if (number := float(found[1].replace(",", "."))).is_integer() else None
    return 1 if cell.lower() in _WON else 0 if cell.lower() in _LOST else None


def _scores_in(cell: str) -> list[int]:
    both = _TWO_SCORES.fullmatch(cell)
    return [n for n in map(_number, both.groups() if both else [cell]) if n is not None]


def _key(name: str) -> str:
    """What two spellings of a name share."""
    return name.casefold().rstrip(".")


def _column(heading: str, at: int, rows: Sequence[_Row]) -> _Column:
    spaced = re.sub(r"'[sS]\b|_|(?<=[a-z])(?=Score|Deal|Crib|High|Hand|First)", " ", heading)
    words = " ".join(re.findall(r"[^\W_]+", spaced.lower()))
    kind = next((kind for kind, form in _KINDS.items() if re.fullmatch(form, words)), "")
    who = re.sub(r"(?i)\b(scores?|points|pts|final|result|totals?|wins?|won)\b", "", spaced)
    who = " ".join(who.strip(" ()[]:-").split()) if kind else heading.rstrip(":")
    who = _ROLES.get(who.lower()) or _PRONOUNS.get(who.lower(), who)
    column = _Column(heading, kind, who, at, [])
    column.filled = [cell for row in rows if (cell := column.of(row))]
    has_digits = any(map(_NUMBER.fullmatch, column.filled))  # Under "Winner", W and L are initials.
    if kind == "winner" and words == "won by" and column.is_numbers:
        column.kind = "margin"
    elif kind in ("winner", "loser") and column.is_numbers and (has_digits or "er" not in words):
        column.kind, column.who = "score", kind
    elif kind == "dealer" and words in ("crib", "box", "deal", "deals") and column.is_numbers:
        column.kind = "other"
    return column


class _Layout:
    """Which columns are read, and as what."""

    def __init__(self, headings: Sequence[str], rows: Sequence[_Row], target: int) -> None:
        self.columns = [_column(heading, at, rows) for at, heading in enumerate(headings)]
        self.winner, self.loser, self.dealer, self.margin, self.skunk = map(
            self._only, ("winner", "loser", "dealer", "margin", "skunk")
        )
        scores = [column for column in self.columns if column.kind == "score" and column.filled]
        self.by_role = {
            one.who.lower(): one for one in scores if one.who.lower() in _ROLES.values()
        }
        self.both = next((one for one in scores if not one.who), None)
        self.seats = self._seats([one for one in scores if one.who.lower() not in self.by_role])
        self.tallied = bool(self.seats) and all(
            median(one.numbers or [0]) <= 1 for one in self.seats
        )
        if self.tallied:
            self._add_players_who_never_won()
        elif len(self.seats) > 2:
            self._refuse_other_numbers(target)
        if len(self.seats) < 2:
            self.seats = []
        # Beside "Player 1 score" or "Score 1" there may be a column "Player 1", with names.
        self.named_by = {
            seat: column
            for seat in self.seats
            for column in self.columns
            if column.filled and not column.kind and not column.is_numbers
            if column.who.lower() in (seat.who.lower(), f"player {seat.who}")
        }
        if self.seats:  # Then these only repeat the scores, perhaps with a sign.
            self.margin, self.both, self.by_role = None, None, {}
        self.results = [*self.seats, *filter(None, (self.winner, *self.by_role.values()))]

    def _only(self, kind: str) -> _Column | None:
        found = [column for column in self.columns if column.kind == kind and column.filled]
        if len(found) > 1:
            raise InputError(
                f"The columns {found[0].heading!r} and {found[1].heading!r} could each give the "
                f"{kind}. Rename the one that does not, as in 'Notes'."
            )
        return next(iter(found), None)

    def _seats(self, scores: list[_Column]) -> list[_Column]:
        """The columns that are one player's: those headed as scores, or else by a name alone."""
        bare = [one for one in self.columns if not one.kind and one.is_numbers]
        bare = [one for one in bare if not (len(bare) > 2 and _counts_rows(one))]
        tallies = [one for one in self.columns if one.kind == "tally" and one.who]
        scores = [one for one in scores if one.who and one.is_numbers]
        if any(median(one.numbers) > _BEST_HAND for one in (*scores, *bare)):
            # Beside final scores, small "points" are game points.
            scores = [one for one in scores if median(one.numbers) > _MOST_GAME_POINTS]
        if (
            self.winner and len(scores) < 2
        ):  # Beside a winner's name, other numbers may be anything.
            names = {_key(cell) for cell in self.winner.filled}
            bare, tallies = bare if any(_key(c.who) in names for c in bare) else [], []
        seats = scores if len(scores) > 1 else [*scores, *bare] or tallies
        by_name = dict[str, _Column]()
        for seat in sorted(seats, key=lambda one: -len(one.filled)):
            # A much shorter column under the same name has totals.
            first = by_name.setdefault(_key(seat.who), seat)
            if first is not seat and 2 * len(seat.filled) > len(first.filled):
                raise InputError(
                    f"Two columns could be {seat.who}'s scores. Head one '{seat.who} score', and "
                    f"the other as what it is, such as '{seat.who} high hand'."
                )
        return sorted(by_name.values(), key=lambda one: one.at)

    def _add_players_who_never_won(self) -> None:
        empty = [one for one in self.columns if not (one.kind or one.filled)]
        while beside := [c for c in empty if any(abs(c.at - s.at) == 1 for s in self.seats)]:
            empty.remove(beside[0])
            self.seats = sorted([*self.seats, beside[0]], key=lambda one: one.at)

    def _refuse_other_numbers(self, target: int) -> None:
        for seat in self.seats:
            numbers = seat.numbers
            if not target / 3 <= median(numbers) <= target + _BEST_HAND:
                raise InputError(
                    f"The column {seat.heading!r} could be a player's scores, or something else. "
                    "Head the players' columns, and no others, as in 'Ann score'."
                )

    @property
    def unread(self) -> list[str]:
        used = [*self.results, *self.named_by.values(), self.loser, self.dealer, self.skunk]
        used += [self.margin, self.both]
        doubtful = [c for c in self.columns if c.filled and c.kind not in ("other", "margin")]
        return [column.heading for column in doubtful if column not in used]


def _counts_rows(column: _Column) -> bool:
    numbers = column.numbers
    return len(numbers) > 2 and numbers == list(range(numbers[0], numbers[0] + len(numbers)))


def _like_headings(row: _Row) -> int:
    cells = [cell for cell in row.cells if cell]
    known = sum(_column(cell, 0, []).kind not in ("", "tally") for cell in cells)
    return known + sum(1 if re.match(r"\W*[^\W\d]|#|1st", cell) else -1 for cell in cells)


def _is_total(row: _Row) -> bool:
    return bool(_TOTAL.match(next(filter(None, row.cells)))) and not _is_remark(row)


def _is_remark(row: _Row) -> bool:
    """Whether its first words are such as "Total disaster", which is no label of a sum."""
    rest = _TOTAL.sub("", next(filter(None, row.cells)), count=1)
    return bool(re.search(r"[^\W\d]", rest)) and not re.search(r"(?i)\d|score|point|win|game", rest)


class _Reader:
    def __init__(self, layout: _Layout, rows: Sequence[_Row], rules: Rules) -> None:
        self.layout, self.rules, self.notes = layout, rules, list[str]()
        self.spellings = dict[str, str]()
        for seat in layout.seats:
            if seat not in layout.named_by:
                self.spellings[_key(seat.who)] = seat.who
        self._find_names(rows)
        self.names = list(self.spellings.values())
        self.places = {name: place for place, name in enumerate(self.spellings)}
        self._find_target(rows)

    def _find_names(self, rows: Sequence[_Row]) -> None:
        layout = self.layout
        columns = layout.named_by.values() if layout.seats else (layout.winner, layout.loser)
        # A row with one cell may be a remark, and one with a word such as "wins" a sum.
        full = [row for row in rows if sum(map(bool, row.cells)) > 1] or rows
        games = [row for row in full if any(column.of(row) for column in layout.results)]
        games = [row for row in games if not _SUMMARY.search(next(filter(None, row.cells)))]
        for column in (*columns, layout.dealer):
            if column and (column is not layout.dealer or len(self.spellings) < 2):
                for name in filter(None, map(column.of, games)):
                    if re.search(r"[^\W\d]", name):
                        self.spellings.setdefault(_key(name), name)
        for key in [key for key in self.spellings if len(key) == 1 and not layout.seats]:
            if sum(other.startswith(key) for other in self.spellings) == 2:  # It is an initial.
                del self.spellings[key]
        if len(self.spellings) == 1:
            self.spellings.setdefault("opponent", "Opponent")
        names = ", ".join(islice(self.spellings.values(), 6))
        if len(self.spellings) > MOST_NAMES:
            raise InputError(f"A sheet can have {MOST_NAMES} players at most: {names} and so on.")
        if len(self.spellings) > 2 and (layout.tallied or not (layout.seats or layout.loser)):
            has_scores = layout.by_role or layout.margin or layout.both
            if len(self.spellings) > _MOST_AT_A_TABLE or (has_scores and self.rules.sides == 2):
                raise InputError(
                    f"The sheet names {names}, and does not say who played in each game. Mend any "
                    "name that is misspelt, or have the columns 'Winner' and 'Loser'."
                )
            self.notes.append(f"Each of {names} is taken to have played in every game.")

    def _find_target(self, rows: Sequence[_Row]) -> None:
        """Under the standard rules, games that mostly end on 61, say, were played to 61."""
        layout, rules = self.layout, self.rules
        columns = [*layout.seats, *layout.by_role.values(), *filter(None, [layout.both])]
        found = ([n for column in columns for n in _scores_in(column.of(row))] for row in rows)
        highest = [max(numbers) for numbers in found if numbers]
        if layout.tallied or rules != STANDARD or not highest or rules.target in highest:
            return
        if layout.seats or layout.both or "winner" in layout.by_role:
            self.rules = played_to(mode(highest), rules)
            if self.rules != rules:
                self.notes.append(f"The games are taken as played to {self.rules.target}.")
        elif len(highest) > 2 and max(highest) <= rules.double_skunk_line:
            raise InputError(
                f"No number under {layout.by_role['loser'].heading!r} is over 60. If the games "
                "were to 61, give the rules 'short'. For margins, head the column 'Margin'."
            )

    def _player(self, column: _Column | None, row: _Row) -> int | None:
        """By a name, or by its first letters."""
        if not (column and (name := column.of(row))):
            return None
        key = _key(name)
        found = [key] if key in self.places else [k for k in self.places if k.startswith(key)]
        if len(found) != 1:
            raise InputError(
                f"{name[:40]!r}, under {column.heading!r}, is not one of the players: "
                f"{', '.join(self.names)}."
            )
        return self.places[found[0]]

    def _score(self, column: _Column | None, row: _Row) -> int | None:
        if not (column and (cell := column.of(row))):
            return None
        most = 1 if self.layout.tallied else self.rules.target - 1 + _BEST_HAND
        if (score := _number(cell)) is None or not 0 <= score <= most:
            wanted = "1 for a win, or else 0" if most == 1 else f"a score from 0 to {most}"
            raise InputError(f"{cell[:40]!r}, under {column.heading!r}, is not {wanted}.")
        return score

    def game(self, row: _Row) -> Game | None:
        """None if the row has no result."""
        layout, target = self.layout, self.rules.target
        cells = [column.of(row) for column in layout.results]
        named = layout.winner and layout.winner.of(row)
        if not (named or any(cell and _number(cell) != 0 for cell in cells)):
            for column in layout.columns if layout.tallied else ():
                if not column.kind:  # It may be a player's, with a mark that is not understood.
                    self._score(column, row)
            return None
        alone = "".join(cells) if sum(map(bool, row.cells)) == 1 else ""
        if alone and _number(alone) is None and _key(alone) not in self.places:
            return None  # It is a remark.
        winner = self._player(layout.winner, row)
        players, winner, lowest = (self._by_seat if layout.seats else self._by_role)(row, winner)
        if len(set(players)) < len(players):
            raise InputError(f"{self.names[players[0]]} cannot be both players.")
        if not 2 <= len(players) <= _MOST_AT_A_TABLE:
            raise InputError(f"A game has two to four players, and this has {len(players)}.")
        if lowest is not None and lowest >= target:
            raise InputError(f"The loser cannot have {lowest}, since {target} wins.")
        if (dealer := self._player(layout.dealer, row)) not in (None, *players):
            raise InputError(f"{self.names[dealer]} dealt first, but has no score in this game.")
        skunk = None if lowest is None else lowest <= self.rules.skunk_line
        if lowest is None and layout.skunk:
            skunk = bool(cell := layout.skunk.of(row)) and _number(cell) != 0
        return Game(players, winner, dealer, lowest, skunk)

    def _by_seat(self, row: _Row, said: int | None) -> tuple[tuple[int, ...], int, int | None]:
        layout, target = self.layout, 1 if self.layout.tallied else self.rules.target
        scores = list[tuple[int, int | None]]()
        for seat in layout.seats:
            named, score = layout.named_by.get(seat), self._score(seat, row)
            player = self._player(named, row) if named else self.places[_key(seat.who)]
            if player is None and score is not None:
                raise InputError(f"There is a score under {seat.heading!r}, but no name for it.")
            everyone_plays = layout.tallied or len(layout.seats) == 2
            if player is not None and (score is not None or everyone_plays or player == said):
                scores.append((player, score))
        written = " and ".join(
            f"{self.names[k]} has {'no score' if n is None else n}"
            for k, n in scores
            if n or not layout.tallied
        )
        winners = [k for k, n in scores if (k == said if n is None else n >= target)]
        if len(winners) > 1:
            raise InputError(f"{written}, but only one can win. Partners share one column.")
        if not winners:
            raise InputError(
                f"{written or 'There are no scores'}, so nobody reached {target}. Leave out a game "
                "that was not finished, or give the rules if the target was another."
            )
        if said not in (None, winners[0]):
            raise InputError(f"{self.names[said]} is down as the winner, but {written}.")
        others = [score for player, score in scores if player != winners[0]]
        known = [score for score in others if score is not None and not layout.tallied]
        return tuple(player for player, _ in scores), winners[0], min(known, default=None)

    def _by_role(self, row: _Row, winner: int | None) -> tuple[tuple[int, ...], int, int | None]:
        layout, target = self.layout, self.rules.target
        if winner is None:
            raise InputError("There is a score, but no winner.")
        high, low = (self._score(layout.by_role.get(role), row) for role in ("winner", "loser"))
        if layout.both and (cell := layout.both.of(row)):
            if not (both := _TWO_SCORES.fullmatch(cell)):
                raise InputError(
                    f"{cell[:40]!r}, under {layout.both.heading!r}, does not say whose score it "
                    "is. Write both, as in 121-104, or head it 'Loser's score' or 'Margin'."
                )
            low, high = sorted(map(int, both.groups()))
        if low is None and (margin := self._score(layout.margin, row)) is not None:
            low = (high or target) - margin
            if not 0 <= low < target:
                raise InputError(f"A game to {target} cannot be won by {margin}.")
        if high is not None and high < target:
            raise InputError(f"The winner has {high}, short of {target}.")
        loser = self._player(layout.loser, row)
        if loser is None and layout.loser and len(self.names) > 2:
            raise InputError("There is a winner, but no loser.")
        return tuple(range(len(self.names))) if loser is None else (winner, loser), winner, low


def _adds_up(row: _Row, earlier: Sequence[_Row], seats: Sequence[_Column], target: int) -> bool:
    """Whether it has the sum of each player's column, or the count of each one's wins."""
    columns = [[_number(seat.of(one)) or 0 for one in earlier] for seat in seats]
    found = [_number(seat.of(row)) or 0 for seat in seats]
    wins = [sum(score >= target for score in column) for column in columns]
    # Among marks for wins, a row of 1s is likelier to be a slip than a sum.
    return max(found, default=0) > 1 and len(earlier) > 1 and found in ([*map(sum, columns)], wins)


def _rows(source: Any) -> tuple[str | None, list[_Row]]:
    """The file's name, or None for a frame, and the rows."""
    too_long = InputError(f"A sheet can have {MOST_SHEET_ROWS:,} rows at most, under its headings.")
    if not isinstance(source, str | os.PathLike):
        frame: Any = source.collect() if hasattr(source, "collect") else source
        if not (isinstance(frame, dict) or hasattr(frame, "columns")):
            raise InputError(f"A sheet is a file or a data frame, not {source!r:.60}.")
        headings = list(frame if isinstance(frame, dict) else frame.columns)
        if any(len(frame[heading]) > MOST_SHEET_ROWS for heading in headings):
            raise too_long
        if len({len(frame[heading]) for heading in headings}) > 1:
            raise InputError("The sheet's columns must all have the same length.")
        table = [headings, *zip(*(frame[heading] for heading in headings), strict=True)]
        texts = ([tidied(str(cell)).replace("<NA>", "") for cell in row] for row in table)
        blanked = (["" if _BLANK.fullmatch(cell) else cell for cell in row] for row in texts)
        return None, [_Row(number, row) for number, row in enumerate(blanked) if any(row)]
    if len(content := read_at_most(source, MOST_SHEET_BYTES)) > MOST_SHEET_BYTES:
        raise InputError(f"{source} is larger than the limit of {MOST_SHEET_BYTES:,} bytes.")
    if content.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise InputError(f"{source} is a workbook. Save its sheet as CSV, and give that file.")
    filled = (_Row(*row) for row in table_rows(decode(content)) if any(row[1]))
    if len(rows := list(islice(filled, MOST_SHEET_ROWS + 2))) > MOST_SHEET_ROWS + 1:
        raise too_long
    return str(source), rows


def _layouts(
    rows: list[_Row], file: str | None, target: int
) -> Iterator[tuple[_Layout, list[_Row]]]:
    """For each row that could be the headings, the likeliest first, with the rows under it."""
    top = rows[: 1 if file is None else _MOST_TITLE_ROWS]
    for at in sorted(range(len(top)), key=lambda at: -_like_headings(top[at])):
        number, headings = top[at]
        if _like_headings(top[at]) <= 0:
            return
        under = [row for row in rows[at + 1 :] if row.cells != headings and not _is_total(row)]
        with located("The headings" if file is None else line_of(file, number)):
            layout = _Layout(headings, under, target)
            first = next((c for c in layout.columns if c.kind == "first" and c.filled), None)
            if first and not layout.dealer and (layout.seats or layout.winner):
                raise InputError(
                    f"The column {first.heading!r} could say who dealt first or who played first. "
                    "Head it 'First dealer' if it is the dealer, or else 'Notes'."
                )
        if layout.seats or layout.winner:
            yield layout, under


def read_sheet(source: Any, rules: Rules) -> Sheet:
    """From a file of CSV or tab-separated text, or from a data frame."""
    file, rows = _rows(source)
    name, unit = file or "The frame", "line" if file else "row"
    if not (found := next(_layouts(rows, file, rules.target), None)):
        raise InputError(f"{name}: No headings and results say who won each game. {_HOW_TO_NAME}")
    layout, rows = found
    with located(name):
        reader = _Reader(layout, rows, rules)
    games, read, skipped = list[Game](), list[_Row](), list[int]()
    for row in rows:
        try:
            game = reader.game(row)
        except InputError as error:
            game, label = None, next(filter(None, row.cells))
            is_label = _key(label) not in reader.places and _SUMMARY.search(label)
            if not (is_label or _adds_up(row, read, layout.seats, reader.rules.target)):
                where = line_of(file, row.number) if file else f"Row {row.number}"
                raise InputError(f"{where}: {error}") from None
        if game:
            games.append(game)
            read.append(row)
        else:
            skipped.append(row.number)
    if not games:
        raise InputError(f"{name} has no games under its headings.")
    notes = reader.notes
    if skipped:
        some = ", ".join(map(str, skipped[:5])) + f" and {len(skipped) - 5:,} more" * (
            len(skipped) > 5
        )
        notes.append(f"No game was read from {unit}{'s' * (len(skipped) > 1)} {some}.")
    if unread := layout.unread:
        notes.append(f"These columns were not read: {', '.join(map(repr, unread[:10]))}.")
    return Sheet(reader.names, games, reader.rules, notes)
