"""Reading a home score sheet: a row for each game, with its result and no cards.

Every shape of sheet is some *seats*, each a column of names and a column of scores. Under the
heading "Ann" the name is the same in every row, and under "Winner" or "Player 1" it changes.
"""

import os
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice, pairwise, zip_longest
from statistics import median_low, mode
from typing import Any, NamedTuple

from .errors import InputError
from .rules import STANDARD, Rules
from .text_files import Row, decode, read_at_most, table_rows
from .tokens import tidied
from .transcripts.written import line_of, located, played_to

MOST_SHEET_BYTES, MOST_SHEET_ROWS, MOST_NAMES = 10_000_000, 100_000, 20
SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xls", ".ods", ".numbers")
_MOST_TITLE_ROWS, _MOST_AT_A_TABLE, _BEST_HAND = 30, 4, 29

# What a column holds, by the words of its heading. The first that matches counts.
_DEAL = "(crib|box|deal|dealer|dealt|deals)"
_KINDS = {
    "dealer": r"(who )?(had |has |got )?(the )?(first |1st |starting |opening )?"
    rf"{_DEAL}( first| 1st)?( by)?|(first|1st) to deal",
    "deals": rf"\w+ ((had |has )?(first|1st) {_DEAL}|{_DEAL} (first|1st))",
    "winner": r"winners?|winner name|won by|who won|won|win",
    "loser": r"losers?|loser name|lost by|who lost|lost",
    "margin": r"(win |winning |point |score )?(margin|spread|diff|difference)",
    "skunk": r"skunk(s|ed)?",
    "dealing": rf".*\b{_DEAL}\b.*",
    "other": r".*\b(hands?|peg(s|ged|ging)?|high(est)?|low(est)?|best|avg|average|running|streak"
    r"|cumulative|skunk(s|ed)?|margin|spread|diff(erence)?|rate|pct|percent|date|day|time(stamp)?"
    r"|week|month|year|season|round|match|games?|no|number|id|index|row|notes?|comments?|remarks?"
    r"|when|where|place|location|venue|minutes|duration|unnamed|column)\b.*|",
    "tally": r".*\b(totals?|wins?|won)\b.*",
    "score": r".*\b(scores?|points|pts|final|result)\b.*",
}
_NOT_A_NAME = (
    rf"(?i)\b(scores?|points|pts|final|result|totals?|wins?|won|first|1st|ha[ds]|{_DEAL})\b"
)
_WHO = {"winning": "Winner", "winners": "Winner", "losing": "Loser", "losers": "Loser"}
_WHO |= {"my": "Me", "i": "Me", "our": "Us", "their": "Opponent", "opp": "Opponent"}
_MARKS: dict[str, int] = dict.fromkeys(("x", "w", "win", "won", "y", "yes", "true", "✓", "✔"), 1)
_MARKS |= dict.fromkeys(("l", "loss", "lost", "n", "no", "false"), 0)
_BLANK = re.compile(r"[-?.:]*|n/?a|#n/a|<NA>|(?-i:nan|NaN)|null|none|unknown|not known", re.I)
_NUMBER = re.compile(r"'?([-+]?\d{1,9}(?:[.,]\d{0,20})?(?:e[-+]?\d\d?)?)", re.I)
_TWO_SCORES = re.compile(r"(\d{1,3}) ?(?:[-:/]|to) ?(\d{1,3})")
# A row that begins with the first is never a game, and with the second it need not be one.
_TOTAL = re.compile(
    r"(grand |sub-?)?(total|sum|average|avg|mean|median)s?\b(.*(\d|score|point|win|game).*|\W*)",
    re.I,
)
_SUMMARY = re.compile(r"\b(totals?|wins|won|games|skunks|highest|lowest|longest|count)\b|%", re.I)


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


def _number(cell: str) -> int | None:
    """A mark for a win is 1, and for a loss 0."""
    if found := _NUMBER.fullmatch(cell):
        return int(number) if (number := float(found[1].replace(",", "."))).is_integer() else None
    return _MARKS.get(cell.lower())


def _key(name: str) -> str:
    """What two spellings of a name share."""
    return name.casefold().rstrip(".")


@dataclass(eq=False)
class _Column:
    heading: str
    kind: str  # one of `_KINDS`, or "" for what may be a player's name
    who: str  # the heading without a word such as "score"
    cells: Sequence[str]

    @cached_property
    def numbers(self) -> list[int | None]:
        return list(map(_number, self.cells))

    @cached_property
    def usual(self) -> int | None:
        """The median, if this is a column of numbers."""
        found = [number for number in self.numbers if number is not None]
        return median_low(found) if 4 * len(found) > sum(map(bool, self.cells)) else None


class _Seat(NamedTuple):
    names: _Column
    scores: _Column


def _column(heading: str, cells: Sequence[str] = ()) -> _Column:
    plain = r"^[Ww]hat (is|was) (the )?|'[sS]\b|_|(?<=[a-z])(?=Score|Deal|Crib|High|Hand|First)"
    words = " ".join(re.findall(r"[^\W_]+", (spaced := re.sub(plain, " ", heading)).lower()))
    kind = next((kind for kind, form in _KINDS.items() if re.fullmatch(form, words)), "")
    who = " ".join(re.sub(_NOT_A_NAME, "", spaced).strip(" ()[]:-?").split())
    who = who if kind else heading.rstrip(":")
    column = _Column(heading, kind, _WHO.get(who.lower(), who), cells)
    # Under "Winner", W and L are initials.
    if column.usual is not None and ("er" not in words or any(map(_NUMBER.fullmatch, cells))):
        if kind in ("winner", "loser"):
            column.kind, column.who = "margin" if words.endswith("by") else "score", kind
        elif words in ("crib", "box", "deal", "deals") or (kind == "dealing" and column.usual > 1):
            column.kind = "other"
    return column


def _halves(column: _Column) -> list[_Column]:
    """A column of scores such as 121-104 is two: by the names in its heading, or else by size."""
    names = re.split(r" ?[-/] ?| vs?\.? ", column.who)
    pairs = column.kind in ("score", "") and [_TWO_SCORES.fullmatch(one) for one in column.cells]
    if not (pairs and any(pairs) and (len(names) == 2 or not column.who)):
        return [column]
    scores = [
        (pair.groups() if column.who else sorted(pair.groups(), key=int)) if pair else (cell, "")
        for pair, cell in zip(pairs, column.cells, strict=True)
    ]
    halves = zip(
        names if column.who else ["Loser", "Winner"], zip(*scores, strict=True), strict=True
    )
    return [_Column(column.heading, "score", who, cells) for who, cells in halves]


def _counts_rows(column: _Column) -> bool:
    numbers = [number for number in column.numbers if number is not None]
    return len(numbers) > 2 and numbers == list(range(numbers[0], numbers[0] + len(numbers)))


class _Table:
    """The rows under one row of headings. It has no `seats` if those do not say who won."""

    def __init__(self, headings: Sequence[str], rows: Sequence[Row], rules: Rules) -> None:
        self.rows, self.rules, self.notes = rows, rules, list[str]()
        self.blank = _Column("", "", "", [""] * len(rows))
        self.columns = [
            half
            for heading, *cells in zip_longest(headings, *(row for _, row in rows), fillvalue="")
            for half in _halves(_column(heading, cells))
        ]
        self.winner, self.loser, self.dealer, self.skunk = map(
            self._only, ("winner", "loser", "dealer", "skunk")
        )
        self.margin, self.marked = self.blank, False  # whether wins are marked, and not scored
        self.seats = [_Seat(self._names_for(one), one) for one in self._players_columns()]
        self.by_role = not self.seats and self.winner is not self.blank
        if self.by_role:
            self.margin = self._only("margin")
            scores = {one.who.lower(): one for one in self.columns if one.kind == "score"}
            roles = (self.winner, "winner"), (self.loser, "loser")
            self.seats = [_Seat(names, scores.get(role, self.blank)) for names, role in roles]
            if (vague := scores.get("")) and vague.usual and "loser" not in scores:
                raise InputError(
                    f"The column {vague.heading!r} does not say whose score it has. Write both, "
                    "as in 121-104, or head it 'Loser's score' or 'Margin'."
                )

    def _only(self, kind: str) -> _Column:
        found = [column for column in self.columns if column.kind == kind and any(column.cells)]
        if len(found) > 1:
            raise InputError(
                f"The columns {found[0].heading!r} and {found[1].heading!r} could each give the "
                f"{kind}. Rename the one that does not, as in 'Notes'."
            )
        return found[0] if found else self.blank

    def _players_columns(self) -> list[_Column]:
        """Final scores, or failing those, marks for wins. A heading with "score" is preferred."""
        target, roles = self.rules.target, ("", "winner", "loser")
        named = [c for c in self.columns if c.who.lower() not in roles and c.usual is not None]
        scored = [c for c in named if target / 3 <= (c.usual or 0) < target + _BEST_HAND]
        scored = [c for c in scored if len(scored) < 3 or not _counts_rows(c)]
        marks = [c for c in named if (c.usual or 0) <= 1]
        if winners := {_key(cell) for cell in self.winner.cells if cell}:
            # Where the winner is named, a column of numbers need not be anyone's scores.
            known = any(_key(c.who).startswith(name) for c in scored for name in winners)
            scored, marks, named = [c for c in scored if c.kind or known], [], []
        for pool in scored, marks, named:  # The last fit neither, so a row will give the error.
            for kinds in ("score",), ("score", ""), ("tally",):
                found = [column for column in pool if column.kind in kinds]
                if len(found := self._with_winless(found) if pool is marks else found) > 1:
                    self.marked = pool is marks
                    return self._one_each(found)
        return []

    def _with_winless(self, found: list[_Column]) -> list[_Column]:
        """An empty column beside marks for wins is a player who never won."""
        for columns in self.columns, self.columns[::-1]:
            for one, beside in pairwise(columns):
                if one in found and not (beside.kind or any(beside.cells)):
                    found.append(beside)
        return [column for column in self.columns if column in found]

    def _one_each(self, found: list[_Column]) -> list[_Column]:
        """A much shorter column under the same name has totals."""
        filled, by_name = {one: sum(map(bool, one.cells)) for one in found}, dict[str, _Column]()
        for column in sorted(found, key=lambda one: -filled[one]):
            first = by_name.setdefault(_key(column.who), column)
            if first is not column and 2 * filled[column] > filled[first]:
                raise InputError(
                    f"Two columns could be {first.who}'s scores. Head one '{first.who} score', "
                    f"and the other as what it is, such as '{first.who} high hand'."
                )
        return [column for column in found if column in by_name.values()]

    def _names_for(self, scores: _Column) -> _Column:
        """Beside "Player 1 score" or "Score 1" there may be a column "Player 1", with names."""
        headings = scores.who.lower(), f"player {scores.who}"
        for one in self.columns:
            if (
                not one.kind
                and one.who.lower() in headings
                and one.usual is None
                and any(one.cells)
            ):
                return one
        return replace(scores, cells=[scores.who] * len(self.rows))

    def find_names(self) -> None:
        # A row with one cell may be a remark, and one with a word such as "wins" a sum.
        games = [k for k in range(len(self.rows)) if self._has_result(k) and not self._is_sum(k)]
        games = [at for at in games if sum(map(bool, self.rows[at][1])) > 1] or games
        spellings = dict[str, str]()
        for column in (*(seat.names for seat in self.seats), self.dealer):
            if column is not self.dealer or len(spellings) < 2:
                for name in dict.fromkeys(column.cells[at] for at in games):
                    if name and (column not in self.columns or re.search(r"[^\W\d]", name)):
                        spellings[_key(name)] = min(spellings.get(_key(name), name), name, key=len)
        for key in [key for key in spellings if len(key) == 1 and self.by_role]:
            if sum(other.startswith(key) for other in spellings) == 2:  # It is an initial.
                del spellings[key]
        spellings |= {"opponent": "Opponent"} if len(spellings) == 1 else {}
        self.places = {key: place for place, key in enumerate(spellings)}
        self.names = list(spellings.values())
        names = ", ".join(self.names[:6])
        if len(self.names) > MOST_NAMES:
            raise InputError(f"A sheet can have {MOST_NAMES} players at most: {names} and so on.")
        if len(self.names) > 2 and (self.marked or (self.by_role and self.loser is self.blank)):
            has_scores = self.by_role and any([*self.seats[1].scores.cells, *self.margin.cells])
            if len(self.names) > _MOST_AT_A_TABLE or (has_scores and self.rules.sides == 2):
                raise InputError(
                    f"The sheet names {names}, and does not say who played in each game. Mend any "
                    "name that is misspelt, or have the columns 'Winner' and 'Loser'."
                )
            self.notes.append(f"Each of {names} is taken to have played in every game.")

    def find_dealer(self) -> None:
        """From columns such as "Ann dealt first", if there is none with the dealer's name."""
        if self.dealer is not self.blank:
            return
        cells, headings = list(self.blank.cells), list[str]()
        for column in self.unread():
            if column.kind == "deals" and (place := self._place(column.who)) is not None:
                other = self.names[1 - place] if len(self.names) == 2 else ""
                dealers: dict[int | None, str] = {1: column.who, 0: other}
                for at, cell in enumerate(column.cells):
                    cells[at] = dealers.get(column.numbers[at], cell) or cells[at]
                headings.append(column.heading)
                column.kind = "other"
            elif not column.kind and all(
                self._place(c) is not None for c in {*column.cells} - {""}
            ):
                raise InputError(
                    f"The column {column.heading!r} could say who dealt first, or something else. "
                    "Head it 'First dealer' if it is the dealer, or else 'Notes'."
                )
        self.dealer = _Column(" or ".join(headings), "dealer", "", cells)

    def find_target(self) -> None:
        """Under the standard rules, games that mostly end on 61, say, were played to 61."""
        rows = zip(*(seat.scores.numbers for seat in self.seats), strict=True)
        highest, rules = [max(filter(None, row)) for row in rows if any(row)], self.rules
        if self.marked or rules != STANDARD or not highest or rules.target in highest:
            return
        if self.seats[0].scores is not self.blank:
            self.rules = played_to(mode(highest), rules)
            if self.rules != rules:
                self.notes.append(f"The games are taken as played to {self.rules.target}.")
        elif len(highest) > 2 and max(highest) <= rules.double_skunk_line:
            raise InputError(
                f"No number under {self.seats[1].scores.heading!r} is over 60. If the games were "
                "to 61, give the rules 'short'. For margins, head the column 'Margin'."
            )

    def unread(self) -> list[_Column]:
        used = [self.winner, self.loser, self.dealer, self.skunk, *chain(*self.seats)]
        doubtful = [c for c in self.columns if c.kind not in ("other", "margin") and any(c.cells)]
        return [column for column in doubtful if column not in used]

    def _place(self, name: str) -> int | None:
        """By a name, or by its first letters."""
        if (key := _key(name)) in self.places:
            return self.places[key]
        found = [place for known, place in self.places.items() if known.startswith(key)]
        return found[0] if len(found) == 1 else None

    def _player(self, column: _Column, at: int) -> int | None:
        if (name := column.cells[at]) and (place := self._place(name)) is not None:
            return place
        if name:
            raise InputError(
                f"{name[:40]!r}, under {column.heading!r}, is not one of the players: "
                f"{', '.join(self.names)}."
            )
        return None

    def _score(self, column: _Column, at: int) -> int | None:
        most, score = 1 if self.marked else self.rules.target - 1 + _BEST_HAND, column.numbers[at]
        if (cell := column.cells[at]) and (score is None or not 0 <= score <= most):
            wanted = "1 for a win, or else 0" if self.marked else f"a score from 0 to {most}"
            raise InputError(f"{cell[:40]!r}, under {column.heading!r}, is not {wanted}.")
        return score

    def _has_result(self, at: int) -> bool:
        scored = any(one.cells[at] and one.numbers[at] != 0 for _, one in self.seats)
        return scored or bool(self.winner.cells[at])

    def _is_sum(self, at: int) -> bool:
        cells = [*filter(None, self.rows[at][1])]
        return bool(_SUMMARY.search(cells[0])) or any(map(_TOTAL.fullmatch, cells))

    def may_be_passed_over(self, at: int, earlier: Collection[int]) -> bool:
        """Whether a row that is no game is a remark, or sums the scores or the wins before it."""
        first, *others = filter(None, self.rows[at][1])
        is_remark = not others and (" " in first or first == self.rows[at][1][0])
        if self._is_sum(at) or (is_remark and _number(first) is self._place(first) is None):
            return True
        columns = [[one.numbers[k] or 0 for k in earlier] for _, one in self.seats]
        found = [one.numbers[at] or 0 for _, one in self.seats]
        wins = [sum(score >= self.rules.target for score in column) for column in columns]
        # Among marks for wins, a row of 1s is likelier to be a slip than a sum.
        return max(found) > 1 and len(earlier) > 1 and found in ([*map(sum, columns)], wins)

    def _scores(self, at: int, said: int | None) -> dict[int, int | None]:
        """Of those who played, by their places."""
        found, target = dict[int, int | None](), self.rules.target
        for names, scores in self.seats:
            player, score = self._player(names, at), self._score(scores, at)
            is_loser = self.by_role and bool(found)
            if is_loser and score is None and (margin := self._score(self.margin, at)) is not None:
                score = max(filter(None, found.values()), default=target) - margin
                if not 0 <= score < target:
                    raise InputError(f"A game to {target} cannot be won by {margin}.")
            if player in found:
                raise InputError(f"{self.names[player]} cannot be both players.")
            if player is None and is_loser and (names is self.blank or len(self.names) == 2):
                found |= {other: score for other in range(len(self.names)) if other != said}
            elif player is None and (score is not None or self.by_role):
                raise InputError(f"There is a result, but no name under {names.heading!r}.")
            elif player is not None:
                plays = self.marked or len(self.seats) == 2 or score is not None or player == said
                found |= {player: score} if plays else {}
        return found

    def game(self, at: int) -> Game | None:
        """None if the row has no result."""
        if not self._has_result(at):
            for column in self.unread() if self.marked else ():
                if not column.kind:  # It may be a player's, with a mark that is not understood.
                    self._score(column, at)
            return None
        said, target = self._player(self.winner, at), 1 if self.marked else self.rules.target
        scores = self._scores(at, said)
        winners = [k for k, n in scores.items() if (k == said if n is None else n >= target)]
        if len(winners) != 1 or said not in (None, *winners):
            written = " and ".join(
                f"{self.names[k]} has {n}" for k, n in scores.items() if n is not None
            )
            if said is not None and {*winners} - {said}:
                raise InputError(f"{self.names[said]} is down as the winner, but {written}.")
            raise InputError(
                f"{written}, but only one can win. Partners share one column."
                if winners
                else f"{written}, so nobody reached {target}. Leave out a game that was not "
                "finished, or give the rules if the target was another."
            )
        if not 2 <= len(scores) <= _MOST_AT_A_TABLE:
            raise InputError(f"A game has two to four players, and this has {len(scores)}.")
        if (dealer := self._player(self.dealer, at)) not in (None, *scores):
            raise InputError(f"{self.names[dealer]} dealt first, but has no score in this game.")
        losing = [n for n in scores.values() if n is not None and n < target and not self.marked]
        skunk = min(losing) <= self.rules.skunk_line if losing else None
        if not losing and self.skunk is not self.blank:
            skunk = bool(self.skunk.cells[at]) and self.skunk.numbers[at] != 0
        return Game(tuple(scores), winners[0], dealer, min(losing, default=None), skunk)


def _rows(source: Any) -> list[Row]:
    """Those that are not empty, and at most one past the limit."""
    if isinstance(source, str | os.PathLike):
        if len(content := read_at_most(source, MOST_SHEET_BYTES)) > MOST_SHEET_BYTES:
            raise InputError(f"{source} is larger than the limit of {MOST_SHEET_BYTES:,} bytes.")
        if content.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
            raise InputError(f"{source} is a workbook. Save its sheet as CSV, and give that file.")
        rows = table_rows(decode(content))
    else:
        frame: Any = source.collect() if hasattr(source, "collect") else source
        if not (isinstance(frame, dict) or hasattr(frame, "columns")):
            raise InputError(f"A sheet is a file or a data frame, not {source!r:.60}.")
        headings = list(frame if isinstance(frame, dict) else frame.columns)
        if len({len(frame[heading]) for heading in headings}) > 1:
            raise InputError("The sheet's columns must all have the same length.")
        table = chain([headings], zip(*(frame[heading] for heading in headings), strict=True))
        rows = enumerate([tidied(str(cell)) for cell in row] for row in table)
    blanked = ((n, ["" if _BLANK.fullmatch(cell) else cell for cell in row]) for n, row in rows)
    return list(islice((row for row in blanked if any(row[1])), MOST_SHEET_ROWS + 2))


def _like_headings(row: Row) -> int:
    cells = [cell for cell in row[1] if cell]
    known = sum(_column(cell).kind not in ("", "tally") for cell in cells)
    return known + sum(1 if re.match(r"\W*[^\W\d]|#|1st", cell) else -1 for cell in cells)


def read_sheet(source: Any, rules: Rules) -> Sheet:
    """From a file of CSV or tab-separated text, or from a data frame."""
    if len(rows := _rows(source)) > MOST_SHEET_ROWS + 1:
        raise InputError(f"A sheet can have {MOST_SHEET_ROWS:,} rows at most, under its headings.")
    file = str(source) if isinstance(source, str | os.PathLike) else ""
    top = [row for row in rows[: _MOST_TITLE_ROWS if file else 1] if _like_headings(row) > 0]
    for line, headings in sorted(top, key=_like_headings, reverse=True):
        under = [row for row in rows if row[0] > line and row[1] != headings]
        under = [row for row in under if not _TOTAL.fullmatch(next(filter(None, row[1])))]
        with located(line_of(file, line) if file else "The headings"):
            if (table := _Table(headings, under, rules)).seats:
                table.find_names()
                table.find_dealer()
                table.find_target()
                break
    else:
        raise InputError(
            f"{file or 'The frame'}: No headings and results say who won each game. Head each "
            "player's column as in 'Ann score', or have the columns 'Winner' and 'Loser's score'."
        )
    games, skipped = dict[int, Game](), list[str]()
    for at, (line, _) in enumerate(under):
        try:
            game = table.game(at)
        except InputError as error:
            if not table.may_be_passed_over(at, games.keys()):
                where = line_of(file, line) if file else f"Row {line}"
                raise InputError(f"{where}: {error}") from None
            game = None
        if game:
            games[at] = game
        else:
            skipped.append(str(line))
    if not games:
        raise InputError(f"{file or 'The frame'} has no games under its headings.")
    if skipped:
        unit = ("line" if file else "row") + "s" * (len(skipped) > 1)
        more = f" and {len(skipped) - 5:,} more" * (len(skipped) > 5)
        table.notes.append(f"No game was read from {unit} {', '.join(skipped[:5])}{more}.")
    if unread := [repr(column.heading) for column in table.unread()]:
        table.notes.append(f"These columns were not read: {', '.join(unread[:10])}.")
    return Sheet(table.names, list(games.values()), table.rules, table.notes)
