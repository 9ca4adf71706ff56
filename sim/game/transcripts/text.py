"""Reading a transcript, the form in which a person writes a game down. See docs/analyse.md."""

import json
import re
from collections.abc import Iterator

from ..errors import InputError, unknown
from ..play_lines import read_play
from ..rule_files import parse_settings
from ..rules import KEPT, PRESETS, STANDARD, Rules
from ..tokens import normalized
from .written import Noted, Score, WrittenDeal, WrittenGame, located, noted, without

LONGEST_LINE = 1000
UNNAMED = ("Me", "Opponent")
_OTHER_LINES = "Write names as North v South, and a remark after #"

_QUOTED = r'"(?:[^"\\]|\\.)*"'
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^#]|(?<=\S)#|(?<=\s)#(?=\d))*")
_VERSUS = r"\s(?:vs?\.?|versus|against)\s"
_NAME = re.compile(rf"\s*({_QUOTED}|.*?)(?:\s*{_VERSUS}|\s*$)", re.I)
_BULLETS = re.compile(r"^(?:>\s*|[-\N{BULLET}]\s+)+")  # of a list, or of a quotation in a post
_TITLE = re.compile(r'([^"]*?):\s+')
_RULES = re.compile(r"RULES\s*[:=]?\s*(\S+)(?:\s+WITH\s+(.*))?")
_NUMBERING = re.compile(
    r"(?:(?:DEAL|HAND)\s*#?\d+\s*[.:)]|DEAL\s*#?\d+\s|\d+[.)](?=\s+\S+\*|\s+\*))\s*"
)
_SCORE = r"\*?\d{1,4}(?: ?\*)?"
_SCORE_WORD = r"(?P<word>(?:AT|SCORE|FINAL(?: SCORE)?|RESULT):?\s*)?"
_LOOSE_SCORE = re.compile(
    rf"{_SCORE_WORD}({_SCORE})(?P<between> TO | ?[/,] ?| )({_SCORE})(?=[ :,;.]|$)"
)
_POSITION = re.compile(
    rf"{_SCORE_WORD}"
    rf"\(?(?P<scores>{_SCORE}(?:(?:\s*-\s*{_SCORE})+|(?::{_SCORE})+))"
    r"\)?(?:[\s:,;.]+|$)"
)
_DATE = re.compile(r"\d{4}-\d\d?-\d\d?|\d\d?[/.]\d\d?[/.]\d{2,4}|\d\d?-\d\d?-\d{4}")
_KEYWORD = re.compile(r"\b(CUT|STARTER|CRIB|PLAY|SHOW)(?![A-Z])\s*[:=]?")
_STARTER = re.compile(r"[\s(\[]*([0-9A-Z]+)[)\]]?[\s:,;.]*")
_BRACKETED_THROW = re.compile(r"\((?=[^)]*[ATJQK])(?:(?:10|[2-9ATJQK])[CDHS]?[ ,-]*){2}\)")
_THROW = re.compile(r"[(\[]|\b(?:THROWS?|THREW|TOSS(?:ED)?|DISCARDS?)\b:?")


def _read_rules(preset: str, settings: str | None) -> Rules:
    if preset.lower() not in PRESETS:
        raise unknown("rules preset", preset.lower(), PRESETS)
    return PRESETS[preset.lower()].replace(
        **parse_settings(settings.split(",") if settings else [])
    )


def _unquoted(name: str) -> str:
    try:
        return json.loads(name) if re.fullmatch(_QUOTED, name) else " ".join(name.split())
    except ValueError:
        return name[1:-1]


def _read_names(line: str) -> tuple[str, list[str]]:
    """The title and the players, from `Game 3: North v South`."""
    title = _TITLE.match(line)
    title = title if title and not re.search(_VERSUS, title[1], re.I) else None
    names = [_unquoted(name) for name in _NAME.findall(line, title.end() if title else 0) if name]
    if len({name.casefold() for name in names}) < len(names):
        raise InputError("Each player needs a different name.")
    return " ".join(title[1].split()) if title else "", names


def _read_hand(text: str, rules: Rules) -> tuple[list[Noted], list[Noted]]:
    """The cards kept and thrown, from `5 5 6 7 (2 K)`. The first part may hold the throw too."""
    text = re.sub(r"\?|\b(?:KEEPS?|KEPT|HELD|HOLDS?|HAND)\b:?", " ", text)
    held, _, throw = re.sub(_THROW, "\n", text).partition("\n")
    kept, thrown = (noted(part.strip(" \n\t,:.-)]")) for part in (held, throw))
    if len(kept) == rules.dealt == KEPT + len(thrown):
        kept = without(kept, thrown, "that hand")
    return kept, thrown


class _Reader:
    """Takes a transcript a line at a time."""

    def __init__(self, rules: Rules | None) -> None:
        self.asked_for, self.rules = rules, rules or STANDARD
        self.games: list[WrittenGame] = []
        self.dealer: int | None = None  # of the next deal, if a star has said
        self.play = ""  # of the last deal, which may run over several lines
        self.title = ""  # of the next game, if it stood on a line by itself
        self.spellings: dict[str, str] = {}

    def read(self, line: str, where: str) -> None:
        tidy = " ".join(normalized(line).split())
        if not re.search(r"\w", tidy):
            return
        if re.search(_VERSUS, f" {line} ", re.I):
            title, names = _read_names(line)
            names = [self.spellings.setdefault(name.casefold(), name) for name in names]
            self.games.append(WrittenGame(where, title or self.title, names, self.rules))
            self.dealer, self.title = None, ""
        elif rules := _RULES.fullmatch(tidy):
            self._set_rules(_read_rules(*rules.groups()))
        elif re.fullmatch(r"GAME #?\d+[.:]?", tidy):
            self.title = " ".join(line.split()).strip(" .:")
        elif not self._is_heading(tidy):
            if numbering := _NUMBERING.match(tidy):
                tidy = tidy[numbering.end() :]
            self._read_cards(self._hyphenated(tidy), where)

    def _hyphenated(self, tidy: str) -> str:
        """`16 to 11`, `16/11*` or `final 121, 98` in the usual form, where it cannot be cards."""
        if not (found := _LOOSE_SCORE.match(tidy)):
            return tidy
        word, first, between, second = found.groups("")
        rest, marked = tidy[found.end() :], bool(word) or "*" in first + second
        if rest.strip(" ."):
            # After a star on the first number, the second could be the first card of a hand.
            is_score = between == " TO " or "*" in second or (marked and "/" in between)
        else:
            is_score = between == " TO " or marked or self._play_is_over()
        return f"{word}{first}-{second}{rest}" if is_score else tidy

    def _is_heading(self, tidy: str) -> bool:
        """A date, or words with no part of a deal among them, where no game is under way."""
        if self.games and not self._is_over():
            return False
        of_deal = _KEYWORD.search(tidy) or _POSITION.match(tidy) or _BRACKETED_THROW.search(tidy)
        return bool(_DATE.fullmatch(tidy) or (re.search("[A-Z]{4}", tidy) and not of_deal))

    def _set_rules(self, rules: Rules) -> None:
        if self.asked_for not in (None, rules):
            raise InputError(f"The rules here are {rules}, not the {self.asked_for} asked for.")
        self.rules = rules
        if self.games and not self.games[-1].deals:
            self.games[-1].rules = rules

    def _begin_game(self, where: str) -> None:
        """A game with no line of names has the players of the last."""
        if not self.games or self.games[-1].deals:
            names = self.games[-1].players if self.games else list[str](UNNAMED)
            self.games.append(WrittenGame(where, self.title, names, self.rules))
            self.dealer, self.title = None, ""

    def _read_cards(self, tidy: str, where: str) -> None:
        dealt = bool({"CUT", "STARTER"} & set(_KEYWORD.findall(tidy)))
        rest = self._read_score(tidy, where, dealt)
        first, *others = _KEYWORD.split(rest)
        if dealt:
            self._begin_deal(first, where)
        elif rest and (rest != tidy or _BRACKETED_THROW.search(rest)):
            raise InputError("A deal needs its starter, as in: 0-0* 5 5 6 7 (2 K) cut 9")
        elif rest and not (self.games and self.games[-1].deals):
            raise InputError(f"Expected a deal, such as: 0-0* 5 5 6 7 (2 K) cut 9. {_OTHER_LINES}")
        elif rest:
            self._read_part("PLAY", first, where)
        for keyword, text in zip(others[::2], others[1::2], strict=True):
            self._read_part(keyword, text, where)

    def _read_score(self, tidy: str, where: str, dealt: bool) -> str:
        """Take any score from the front of a line, and return the rest."""
        if not (found := _POSITION.match(tidy)):
            return tidy
        parts, rules = re.split("[-:]", found["scores"]), self.rules
        scores = tuple(int(part.strip(" *")) for part in parts)
        stars = [seat for seat, part in enumerate(parts) if "*" in part]
        alone = found.end() == len(tidy) and (max(scores) > 10 or self._play_is_over())
        if not (stars or found["word"] or alone or (dealt and len(scores) == 2)):
            return tidy  # These are ranks, as in 4-5-5-6.
        # Partners' scores may be written twice over, so that the star can show the dealer's seat.
        if len(scores) != rules.sides and scores != scores[:2] * (2 if rules.partners else 1):
            raise InputError(f"A score has {rules.sides} numbers under the rules {rules}.")
        if len(scores) < rules.sides or len(stars) > 1:
            raise InputError(f"A score has {rules.sides} numbers, and a star on the dealer alone.")
        if not self.games or not any(scores) or self.title or self._is_over():
            self._begin_game(where)
        game, score = self.games[-1], Score(where, scores[: rules.sides])
        earlier = game.deals[-1].after if game.deals else game.start
        if earlier and earlier.scores != score.scores:
            raise InputError("This score follows another, with no deal between them.")
        if game.deals:
            game.deals[-1].after = score
        else:
            game.start = score
        if stars and not (game.deals and len(scores) < rules.players):
            self.dealer = stars[0]
        return tidy[found.end() :]

    def _play_is_over(self) -> bool:
        deals = self.games[-1].deals if self.games else []
        return bool(deals) and len(deals[-1].line) == KEPT * self.rules.players

    def _is_over(self) -> bool:
        last = self.games[-1].deals[-1].after if self.games[-1].deals else None
        return bool(last and max(last.scores) >= self.rules.target)

    def _begin_deal(self, text: str, where: str) -> None:
        if not self.games:
            self._begin_game(where)
        game, rules = self.games[-1], self.games[-1].rules
        if len(game.players) != rules.players:
            raise InputError(
                f"The rules ({rules}) are for {rules.players} players, and this game names "
                f"{len(game.players)}. Write names as North v South, and rules as rules: three"
            )
        hands = [_read_hand(hand, rules) for hand in re.split("[/|]", text)]
        if len(hands) > rules.players:
            raise InputError(f"There are {len(hands)} hands for {rules.players} players.")
        hands += [([], []) for _ in range(rules.players - len(hands))]
        kept, thrown = map(list, zip(*hands, strict=True))
        game.deals.append(WrittenDeal(where, self.dealer, kept, thrown, play_where=where))
        self.dealer, self.play = None, ""

    def _read_part(self, keyword: str, text: str, where: str) -> None:
        deal = self.games[-1].deals[-1]
        if deal.after:
            raise InputError(
                f"Expected a deal after that score, such as: 5 5 6 7 (2 K) cut 9. {_OTHER_LINES}"
            )
        if keyword in ("CUT", "STARTER"):
            found = _STARTER.match(text)
            if not found or len(cards := noted(found[1])) != 1 or deal.starter.rank:
                raise InputError("A deal has one starter, as in: cut 9")
            deal.starter, text = cards[0], text[found.end() :]
        elif keyword == "CRIB":
            cards, _, text = text.partition(":")
            deal.crib += noted(cards)
        elif keyword == "SHOW":
            if not re.fullmatch(r"(?:[\s,;/+.-]|\d\d?\b)*", text):
                raise InputError("Write the points of the show in order, as in: show 8 12 4")
            deal.shows, text = [*deal.shows, *map(int, re.findall(r"\d+", text))], ""
        if text.strip():
            self.play += f" {text}"
            if len(self.play) > LONGEST_LINE:
                raise InputError("This play is too long to be one deal's.")
            deal.line, deal.play_where = read_play(self.play.strip()), where


def read_transcript(text: str, rules: Rules | None, name: str) -> Iterator[WrittenGame]:
    """The games in a transcript. `name` begins each line's place, as in "club.txt, line 4"."""
    reader = _Reader(rules)
    for number, line in enumerate(re.split(r"\r*\n|[\r\u2028\u2029]", text), 1):
        where = f"{name}, line {number}" if name else f"Line {number}"
        with located(where):
            if len(line) > LONGEST_LINE:
                raise InputError(f"A line can have {LONGEST_LINE:,} characters at most.")
            bare = _BULLETS.sub("", line.strip("\ufeff\u200b\x1a\0").strip())
            found = _BEFORE_COMMENT.match(bare)
            reader.read(found[0] if found else "", where)
    yield from reader.games
