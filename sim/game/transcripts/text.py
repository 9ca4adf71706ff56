"""Dividing a transcript into games with their names and rules. See docs/reference/records.md."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain

from ..errors import InputError
from ..rule_files import parse_settings, preset_named
from ..rules import STANDARD, Rules
from ..tokens import tidied
from .deals import (
    CARD,
    LONGEST_LINE,
    NUMBERING,
    OPPONENT_WORDS,
    OWN_WORDS,
    RESULT_WORD,
    SCORE_WORD,
    STARTER,
    read_deals,
)
from .written import UNNAMED, UnreadGame, WrittenGame, line_of, located

_QUOTED = r'"(?:[^"\\]|\\.)*"'
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^#]|(?<=\S)#|(?<=\s)#(?=\d))*")
_BULLETS = re.compile(r"^(?:>\s*|[-\N{BULLET}]\s+)+")  # of a list, or of a quotation in a post
_VERSUS = re.compile(r"\s(?:vs?\.?|versus|against)\s", re.I)
_NAME = re.compile(rf"\s*({_QUOTED}|.*?)(?:\s*{_VERSUS.pattern}|\s*$)", re.I)
_NUMBERED_TITLE = re.compile(r"game #?\d+", re.I)
_TITLE = re.compile(rf'([^"]*?):\s+|({_NUMBERED_TITLE.pattern})[\s,.-]+(?!v)', re.I)
_RULES = re.compile(r"rules\s*[:=]?\s*(\S+)(?:\s+with\s+(.*))?", re.I)

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DATE = (
    r"(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?,? )?"
    r"(?:\d{4}-\d\d?-\d\d?|\d\d?[/.]\d\d?[/.]\d{2,4}|\d\d?-\d\d?-\d{4}"
    rf"|(?:{_DAY} (?:of )?{_MONTH}|{_MONTH} {_DAY})(?:,? \d{{4}})?)"
)
_DATE_BEFORE = re.compile(rf"({_DATE})[\s,-]+(?!(?:vs?\.?|versus|against)\s)", re.I)
# What may set a remark off from the last name, unless the first name has it too.
_REMARK = re.compile(rf"[,;:] | - | \(| on | at | (?={_DATE}|\d+-\d+$)", re.I)

_OF_A_DEAL = re.compile(
    rf"{STARTER}\W*{CARD}\b|\d ?\*|\*\d|(?<![a-z])(?:{CARD}[ ,-]*){{4}}(?![a-z])"
    r"|\b(?:deals|dealer)\b|\b(?:my|your|his|her|their|\w+'s) (?:crib|box|deal)\W*$",
    re.I,
)
_NUMBERS = r"\(?\*?\d{1,4}(?: ?\*)?(?:(?: ?[-:/,] ?| to | )\*?\d{1,4}(?: ?\*)?){1,3}\)?"
_SCORE_ALONE = re.compile(rf"{SCORE_WORD}?{_NUMBERS}\.?", re.I)
_LEVEL_START = re.compile(
    rf"(?:{NUMBERING})?{SCORE_WORD}?\(?\*?0(?: ?\*)?(?: ?[-:/,] ?| to )\*?0\b(?![-,] ?[1-9ATJQK])"
    r"|0(?:\* 0| 0\*)",
    re.I,
)
_ENDING = re.compile(rf"^(?:final|result)\b|\b{RESULT_WORD}\b", re.I)

_WHO = rf"({_QUOTED}|\b[^\W\d]\w+)"
_OWNERS = re.compile(
    rf"{_WHO}(?:'s)? (?:hand|throw|threw|kept|keeps|holds|dealt(?= {CARD}))|^{_WHO}: ?{CARD}"
    rf"|(?<=^score )(?:{_WHO} \d+ )?{_WHO} \d",
    re.I | re.M,
)
_OTHER_NAMES = re.compile(
    rf"{_WHO}(?:'s (?:crib|box|deal)| (?:deals|dealt|is dealer|is pone|{RESULT_WORD}))\b"
    rf"|\b(?:dealer|winner): {_WHO}",
    re.I,
)
_NO_NAME = re.compile(
    r"and|the|was|dealer|pone|hand|dealt|kept|keep|throw|toss|discards?|cut|starter|up|crib|box"
    r"|play|pegging|show|score|final|result|" + "|".join(OPPONENT_WORDS)
)


def _unquoted(name: str) -> str:
    try:
        return json.loads(name) if re.fullmatch(_QUOTED, name) else " ".join(name.split())
    except ValueError:
        return name[1:-1]


def _read_names(line: str) -> tuple[str, list[str]]:
    """The title and the players, from `Game 3: North v South` or `North v South, 12 March`."""
    titles = list[str]()
    for form in _TITLE, _DATE_BEFORE:
        if (title := form.match(line)) and not _VERSUS.search(title[0]):
            titles.append(title[title.lastindex or 0])
            line = line[title.end() :]
    names = [name for name in _NAME.findall(line) if name]
    for mark in _REMARK.finditer(last := names[-1] if names else ""):
        before = last[: mark.start()]
        closed = before.count("(") == before.count(")") and before.count('"') % 2 == 0
        if closed and (mark[0] == " " or mark[0] not in names[0]):
            names[-1] = before
            titles.append(last[mark.end() :].strip(" ()."))
            break
    names = list(map(_unquoted, names))
    if len({name.casefold() for name in names}) < len(names):
        raise InputError(f"Each player in {line!r} needs a different name, as in: North v South")
    return " ".join(", ".join(filter(None, titles)).split()), names


def written_name(name: str) -> str:
    """In quotes, if a reader could take any of it for something else."""
    word = r"""(?!(?:vs?\.?|versus|against)(?: |$))(?:[^\s"#]|#(?=\d))+(?<!:)"""
    plain = re.fullmatch(f"{word}(?: {word})*", name, re.I) and name.isprintable()
    plain = plain and name[0] not in ">-\N{BULLET}" and not _ENDING.search(name)
    readable = plain and _read_names(f"{name} v ?")[1][0] == _read_names(f"? v {name}")[1][1]
    return name if readable else json.dumps(name, ensure_ascii=not name.isprintable())


def names_line(title: str, players: Sequence[str]) -> str:
    names = " v ".join(map(written_name, players))
    return f"{title}: {names}" if title else names


def _is_heading(line: str) -> bool:
    """Whether it is a date, or words with no part of a deal among them."""
    undated = re.sub(rf"{_DATE}|\b(?:19|20)\d\d\b", "", line, flags=re.I)
    has_words = not undated.strip() or re.search(r"[^\W\d]{3}", undated)
    return bool(has_words) and not _OF_A_DEAL.search(undated)


@dataclass
class _Game:
    written: WrittenGame
    lines: list[tuple[str, str]] = field(default_factory=list)  # each with its place
    has_cards: bool = False
    ended: bool = False

    def drop_headings(self) -> None:
        """Words after an unfinished game, and before another, are the heading of that one."""
        while not self.ended and self.lines and _is_heading(line := self.lines[-1][1]):
            if re.search(r"\d+ ?- ?\d+|\b(?:show|score|go|last)\b", line, re.I):
                break
            self.lines.pop()


class _Divider:
    """Takes a transcript a line at a time, and leaves the cards unread."""

    def __init__(self, rules: Rules | None) -> None:
        self.asked_for, self.rules = rules, rules
        self.games: list[_Game] = []
        self.title = ""  # of the next game, if it stood on a line by itself
        self.spellings: dict[str, str] = {}
        self.high_first: list[bool] = []  # of each final score

    def take(self, typed: str, where: str) -> None:
        line = " ".join(tidied(typed).split())
        game = self.games[-1] if self.games else None
        if not re.search(r"\w", line):
            return
        if game and game.has_cards and not self.title and self._is_ending(line):
            game.ended = True
            game.lines.append((where, line))
        elif _VERSUS.search(f" {line} "):
            title, names = _read_names(typed)
            self._begin(where, title, [self.spellings.setdefault(n.casefold(), n) for n in names])
        elif rules := _RULES.fullmatch(line):
            self._set_rules(*rules.groups())
        elif _NUMBERED_TITLE.fullmatch(line.strip(" .:")):
            self.title = line.strip(" .:")
        elif (game and game.lines and not (game.ended or self.title)) or not _is_heading(line):
            self._add(line, where)

    def _add(self, line: str, where: str) -> None:
        """A game with no line of names has the players of the last."""
        game = self.games[-1] if self.games else None
        if not game or (game.has_cards and (game.ended or self.title or _LEVEL_START.match(line))):
            game = self._begin(where, "", game.written.players if game else list(UNNAMED))
        game.written.title, self.title = self.title or game.written.title, ""
        game.has_cards = game.has_cards or bool(re.search(STARTER, line, re.I))
        game.lines.append((where, line))

    def _is_ending(self, line: str) -> bool:
        if _SCORE_ALONE.fullmatch(line) and not re.fullmatch(_DATE, line):
            scores = list(map(int, re.findall(r"\d+", line)))
            won = max(scores) >= max((self.rules or STANDARD).target, 11)  # Less may be a card.
            ends = won or bool(_ENDING.match(line))
            if ends:
                self.high_first.append(scores[0] == max(scores))
            return ends
        if not _ENDING.search(re.sub(_QUOTED, "", line)):
            return False
        return not _VERSUS.search(line) or bool(re.search(rf"\b{RESULT_WORD} .*\d-\d", line, re.I))

    def _begin(self, where: str, title: str, names: list[str]) -> _Game:
        if self.games:
            self.games[-1].drop_headings()
        game = WrittenGame(where, title or self.title, names, self.rules or STANDARD)
        game.rules_given, self.title = self.rules is not None, ""
        self.games.append(_Game(game))
        return self.games[-1]

    def _set_rules(self, preset: str, settings: str | None) -> None:
        changes = parse_settings(settings.split(",") if settings else [])
        self.rules = rules = preset_named(preset).replace(**changes)
        if self.asked_for not in (None, rules):
            raise InputError(f"The rules here are {rules}, not the {self.asked_for} asked for.")
        if self.games and not (game := self.games[-1]).has_cards:
            game.written.rules, game.written.rules_given = rules, True


def _orders(lines: Iterable[str]) -> tuple[list[list[str]], bool]:
    """Who may be the first and the second player, going by words such as "Ann deals".

    The likelier order is first. Also whether that is in doubt, as no cards or scores have a name.
    """
    text, found = "\n".join(lines), dict[str, tuple[str, bool]]()
    for form in _OWNERS, _OTHER_NAMES:
        for name in map(_unquoted, filter(None, chain(*form.findall(text)))):
            if not _NO_NAME.fullmatch(key := name.casefold()):
                found.setdefault("me" if key in OWN_WORDS else key, (name, form is _OWNERS))
    in_doubt, mine = not any(owns for _, owns in found.values()), found.pop("me", ("", False))[1]
    match [name for name, _ in found.values()]:
        case [one, other]:
            return [[one, other], [other, one]], in_doubt
        case [one]:
            return [[one, UNNAMED[1]], [UNNAMED[0], one]][:: -1 if mine else 1], in_doubt
    return [list(UNNAMED)], False


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    return enumerate(re.split(r"\r*\n|[\r\u2028\u2029]", text), 1)


def count_deals(text: str) -> int:
    """Without reading them: each has one starter."""
    return len(re.findall(rf"^[^#\n]*?{STARTER}", text.replace("\r", "\n"), re.I | re.M))


def find_games(
    lines: Iterable[tuple[int, str]], rules: Rules | None, file: str
) -> Iterator[UnreadGame]:
    divider = _Divider(rules)
    for number, line in lines:
        where = line_of(file, number)
        with located(where):
            if len(line) > LONGEST_LINE:
                raise InputError(f"A line can have {LONGEST_LINE:,} characters at most.")
            bare = _BULLETS.sub("", line.strip("\ufeff\u200b\x1a\0").strip())
            found = "#" in bare and _BEFORE_COMMENT.match(bare)
            divider.take(found[0] if found else bare, where)
    high_first = len(divider.high_first) * all(divider.high_first)
    unnamed = [game for game in divider.games if game.written.players == list(UNNAMED)]
    guessed = _orders(line for game in unnamed for _, line in game.lines)
    for game in divider.games:
        written = replace(game.written, high_first=high_first)
        orders, in_doubt = (
            guessed if written.players == list(UNNAMED) else ([written.players], False)
        )
        ways = [partial(read_deals, replace(written, players=one), game.lines) for one in orders]
        yield UnreadGame(written.title, ways, in_doubt)
