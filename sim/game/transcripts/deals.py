"""Reading the lines of one game in a transcript: its scores, dealers, hands and plays.

A line is any score, and then *fields*: each a word such as `cut` with the text up to the next such
word. The fields of a deal may be on one line or several.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

from ..errors import InputError
from ..play_lines import Noted, read_play
from ..rules import KEPT, five_card_hint
from ..tokens import abbreviated
from .written import UNNAMED, Score, WrittenDeal, WrittenGame, located, noted, without

LONGEST_LINE = 1000
A_DEAL = "0-0* 5 5 6 7 (2 K) cut 9"
OWN_WORDS: tuple[str, ...] = ("i", "me", "my", "mine", "we", "us", "our", "ours")
OPPONENT_WORDS: tuple[str, ...] = ("opponent", "opp", "you", "your", "yours", "he", "him")
OPPONENT_WORDS += ("his", "she", "her", "hers", "they", "them", "their", "theirs")

CARD = r"(?:10|[0-9ATJQK])[CDHS♣♦♥♠]?"
STARTER = rf"\b(?:cut|starter|turn-?up|plus(?= {CARD}(?::|$)))(?![a-z]{{2}})"
RESULT_WORD = r"(?:won|wins|beats?|skunk(?:ed|s)|lost|loses)"
SCORE_WORD = r"(?:(?:at|scores?|final(?: score)?|result):?\s*)"
NUMBERING = (
    r"(?:(?:deal|hand)\s*#?\d\d?\s*(?:[.:)]|$)|deal\s*#?\d+\s|\d+[.)](?=\s+\S+\*|\s+\*))[\s,-]*"
)

_NUMBER = r"\*?\d{1,4}(?: ?\*)?"
_LOOSE_SCORE = re.compile(
    rf"({SCORE_WORD})?({_NUMBER})( to | ?[/,] ?| )({_NUMBER})(?=[ :,;.]|$)", re.I
)
_SCORE = re.compile(
    rf"(?P<word>{SCORE_WORD})?\(?(?P<scores>{_NUMBER}(?:(?:\s*-\s*{_NUMBER})+|(?::{_NUMBER})+))"
    r"\)?(?:[\s:,;.]+|$)",
    re.I,
)
_BRACKETED_THROW = re.compile(r"\((?=[^)]*[ATJQK])(?:(?:10|[2-9ATJQK])[CDHS]?[ ,-]*){2}\)")
_ONE_CARD = re.compile(r"(?:CARD\b|IS\b|WAS\b|[\s(\[:])*([0-9A-Z]+)[)\]]?[\s:,;.]*")
_STARTER_LAST = re.compile(rf"\bwith (?:an? |the )?({CARD}) (?:(?:as|for) the )?{STARTER}", re.I)
_CARDS_FOLLOW = r"[\s:]*(?:10|[0-9ATJQK])(?:[CDHS]?\b|[0-9ATJQKCDHS]{3})"


class _Patterns(NamedTuple):
    """Those that depend on the players' names."""

    field: re.Pattern[str]
    result: re.Pattern[str]
    named_score: re.Pattern[str]


@lru_cache
def _patterns(players: tuple[str, ...]) -> _Patterns:
    def pattern(name: str) -> str:
        """A name that could be a card counts only where no card could stand."""
        like_card = re.fullmatch(r"[0-9ATJQKX]{1,2}[CDHS]?", name, re.I)
        first = r"(?:^|(?<=[/|;:] )|(?=\w+(?:'s|:| deals)))" if like_card else ""
        return f'{first}"?{re.escape(name)}"?'

    names = map(pattern, sorted(players, key=len, reverse=True))
    words = "|".join((*names, *OWN_WORDS, *OPPONENT_WORDS, "dealer", "pone"))
    who = rf"(?<!\w)(?:the )?({words})(?:'s?)?(?!\w)"
    fields = {
        "dealer": rf"{who} (?:deals?|to deal|(?:is |am |was )?(?:the )?dealer)(?: first)?\b"
        rf"|{who} dealt(?: first)?\b(?!{_CARDS_FOLLOW})"
        rf"|\b(?:(?:first )?dealer|dealt by|crib|box)(?: is| was)?[ :=]+{who}|\bas dealer\b",
        "pone": rf"{who} (?:is |am |was )?pone\b|\bpone[ :=]+{who}|\bas pone\b",
        "crib": rf"(?:{who} |\b(?:the )?)(?:crib|box)\b",
        "throw": rf"(?:{who}:? |\b)(?:throws?|threw|thrown|toss(?:e[sd])?|discard(?:s|ed)?)\b"
        r"|^to (?:the )?(?:crib|box)\b",
        "hand": rf"(?:{who}:? (?:was )?|\b)(?:hand|dealt|ha[sd]|holds?|held|keeps?|kept)\b|{who}:",
        "starter": rf"(?:\b(?:with )?the )?{STARTER}",
        "play": r"\b(?:the )?(?:play(?:s|ed)?|pegging)\b",
        "show": r"\bshows?\b",
        "score": r"\b(?=(?:score|final)\b)(?<!final )",
    }
    any_field = "|".join(f"(?P<{name}>{form})" for name, form in fields.items())
    result = rf"{SCORE_WORD}?(?:{who} (?P<verb>{RESULT_WORD})\b|(?:won by|winner:?) {who})"
    return _Patterns(
        re.compile(rf"(?:{any_field})\s*[:=]?", re.I),
        re.compile(result, re.I),
        re.compile(rf"{who}:? (\d{{1,4}})\b(\*?)[\s,;.-]*", re.I),
    )


class _Field(NamedTuple):
    kind: str  # "" for what comes before the first word of a line
    who: str | None
    text: str


def _fields(line: str, pattern: re.Pattern[str]) -> Iterator[_Field]:
    kind, who, start = "", None, 0
    for word in pattern.finditer(line):
        yield _Field(kind, who, line[start : word.start()])
        kind, start = word.lastgroup or "", word.end()
        who = next(iter([group for group in word.groups() if group is not None][1:]), None)
    yield _Field(kind, who, line[start:])


@dataclass
class _Hand:
    dealt: list[Noted] = field(default_factory=list)
    kept: list[Noted] = field(default_factory=list)
    thrown: list[Noted] = field(default_factory=list)

    def kept_and_thrown(self) -> tuple[list[Noted], list[Noted]]:
        """Any two of the three give the other."""
        if self.dealt and self.kept:
            rest = without(self.dealt, self.kept, "the cards dealt", "kept")
            without(rest, self.thrown, "what is left of the cards dealt")
            return self.kept, rest
        return self.kept or without(self.dealt, self.thrown if self.dealt else []), self.thrown


class _Reader:
    def __init__(self, game: WrittenGame) -> None:
        self.game, self.rules, self.patterns = game, game.rules, _patterns(tuple(game.players))
        self.deal: WrittenDeal | None = None  # the one being read, until the score after it
        self.hands: list[_Hand] = []
        self.seat, self.play = 0, ""  # whose cards came last, and the text of the play
        self.where = self.line = ""

    def read(self, line: str, where: str) -> None:
        self.line, self.where, line = line, where, _STARTER_LAST.sub(r"cut \1", line)
        if numbering := re.match(NUMBERING, line, re.I):
            line = line[numbering.end() :]
            self.end_deal(only_if_cut=True)
        has_starter = bool(re.search(STARTER, line, re.I))
        rest = self._take_score(line, has_starter)
        if has_starter and self.deal and self.deal.starter.rank:
            self.end_deal()
        for at, (kind, who, text) in enumerate(_fields(rest, self.patterns.field)):
            text = re.sub(r"\b(?:and|to|into|in)\W*$", "", text.strip(" ,;.:-"), flags=re.I)
            if kind in ("dealer", "pone"):
                self._set_dealer(self._seat(who or "me"), kind, begins=at == 1)
            elif kind == "crib":
                self._read_crib(who, text, begins=at == 1)
            elif kind in ("hand", "throw"):
                self._read_hands(text, who, thrown=kind == "throw", begins=at == 1)
            elif kind == "starter":
                self._read_starter(text)
            elif kind == "show":
                self._read_show(text)
            elif kind == "play":
                self._read_play(text)
            elif kind == "score" and self._take_score(text, False):
                raise self._unreadable("Write a score as in: score 16-11")
            if kind in ("", "dealer", "pone") and text:
                self._read_bare_cards(text)

    def _unreadable(self, advice: str) -> InputError:
        return InputError(f"Cannot read {self.line[:80]!r}. {advice}")

    def _seat(self, who: str) -> int:
        names, word = [name.casefold() for name in self.game.players], who.strip('"').casefold()
        if word in names or word in OWN_WORDS:
            return names.index(word) if word in names else 0
        if word in OPPONENT_WORDS and len(names) == 2:
            return 1
        deals = [*self.game.deals, self._open_deal()]
        dealers = [
            d.dealer + len(deals) - k for k, d in enumerate(deals, 1) if d.dealer is not None
        ]
        if word in OPPONENT_WORDS or not dealers:
            raise self._unreadable(f"Use a player's name, as in: {self.game.players[0]} deals")
        return (dealers[-1] + (word == "pone")) % len(names)

    # Where one deal ends and the next begins

    def _open_deal(self) -> WrittenDeal:
        if not self.deal:
            if (named := len(self.game.players)) != self.rules.players:
                raise InputError(
                    f"The rules ({self.rules}) are for {self.rules.players} players, and this game "
                    f"names {named}. Write names as North v South, and rules as rules: three"
                )
            self.deal = WrittenDeal(self.where, None, [], [], play_where=self.where)
            self.hands, self.seat, self.play = [_Hand() for _ in range(named)], 0, ""
        return self.deal

    def end_deal(self, only_if_cut: bool = False) -> None:
        if not (deal := self.deal) or (only_if_cut and not deal.starter.rank):
            return
        self.deal = None
        if not deal.starter.rank and all(hand == _Hand() for hand in self.hands):
            return  # It is only the star on a game's last score.
        with located(deal.where):
            if not deal.starter.rank:
                raise InputError(f"A deal needs its starter, as in: {A_DEAL}")
            for hand in self.hands:
                kept, thrown = hand.kept_and_thrown()
                deal.kept.append(kept)
                deal.thrown.append(thrown)
        self.game.deals.append(deal)

    def _cut_deal(self) -> WrittenDeal:
        if self.deal and self.deal.starter.rank:
            return self.deal
        raise self._unreadable(
            f"A deal needs its starter before its play, as in: {A_DEAL}. A remark goes after #."
        )

    # Scores

    def _take_score(self, line: str, dealt: bool) -> str:
        """Read any score or result at the front of a line, and return the rest."""
        if result := self.patterns.result.match(line):
            self._read_result(result, line[result.end() :])
            return ""
        word = re.match(f"{SCORE_WORD}?", line, re.I)
        if word and self._read_named_scores(word[0], line[word.end() :]):
            return ""
        line = self._hyphenated(line)
        if not (found := _SCORE.match(line)):
            return line
        parts, word = re.split("[-:]", found["scores"]), found["word"] or ""
        scores = tuple(int(part.strip(" *")) for part in parts)
        stars = [seat for seat, part in enumerate(parts) if "*" in part]
        rest = line[found.end() :]
        could_be_play = self.deal and self.deal.starter.rank and not self._play_is_over()
        has_cards = bool(rest and (dealt or self.patterns.field.match(rest)))
        alone = not rest and not could_be_play
        if not (stars or word or max(scores) > 10 or (len(scores) == 2 and has_cards) or alone):
            return line  # These are ranks, as in 4-5-5-6.
        self._set_score(scores, stars, bool(stars), bool(re.match("final|result", word, re.I)))
        return self._take_score(rest, dealt) if self.patterns.result.match(rest) else rest

    def _hyphenated(self, line: str) -> str:
        """`16 to 11`, `16/11*` or `final 121, 98` in the usual form, where it cannot be cards."""
        if not (found := _LOOSE_SCORE.match(line)):
            return line
        word, first, between, second = found.groups("")
        rest, marked = line[found.end() :], bool(word) or "*" in first + second
        if rest.strip(" ."):
            # After a star on the first number, the second could be the first card of a hand.
            is_score = (
                "*" in second or bool(word and "*" not in first) or (marked and "/" in between)
            )
        else:
            large = max(int(one.strip(" *")) for one in (first, second)) > 10
            is_score = marked or large or self._play_is_over()
        return f"{word}{first}-{second}{rest}" if is_score or between.lower() == " to " else line

    def _play_is_over(self) -> bool:
        return bool(self.deal and len(self.deal.line) == KEPT * self.rules.players)

    def _read_named_scores(self, word: str, text: str) -> bool:
        """As in `Ann 121, Pat 104`."""
        found = self.patterns.named_score.findall(text)
        if len(found) != self.rules.sides or self.patterns.named_score.sub("", text):
            return False
        by_side = {self._seat(who) % self.rules.sides: (int(n), star) for who, n, star in found}
        scores, stars = zip(*(by_side[side] for side in sorted(by_side)), strict=True)
        final = bool(re.match("final|result", word, re.I))
        self._set_score(scores, [side for side, star in enumerate(stars) if star], True, final)
        return True

    def _read_result(self, result: re.Match[str], rest: str) -> None:
        """As in `Ann won`, `Ann won 121-104`, `Ann won by 17` and `Ann lost 104-121`."""
        side = self._seat(result[1] or result[3]) % self.rules.sides
        if lost := (result["verb"] or "").lower() in ("lost", "loses"):
            side = 1 - side
        if lost and self.rules.sides > 2:
            raise self._unreadable(f"Say who won, as in: {self.game.players[0]} won")
        self.game.winner = self.where, side
        for name in self.game.players:
            rest = re.sub(rf"(?<![\w-]){re.escape(name)}(?![\w-])", "", rest, flags=re.I)
        if score := re.search(r"\d{1,4}(?:(?: ?[-:/,] ?| to )\d{1,4})+", rest):
            scores = [int(number) for number in re.findall(r"\d+", score[0])]
        elif (margin := re.search(r"\bby (\d{1,3})\b", rest)) and self.rules.sides == 2:
            scores = [self.rules.target, max(self.rules.target - int(margin[1]), 0)]
        else:
            return
        scores.insert(side, scores.pop(scores.index(max(scores))))
        self._set_score(tuple(scores), [], self.rules.sides == 2, final=True)

    def _set_score(
        self, scores: tuple[int, ...], stars: Sequence[int], by_side: bool, final: bool
    ) -> None:
        game, sides = self.game, self.rules.sides
        # Partners' scores may be written twice over, so that the star can show the dealer's seat.
        twice = self.rules.partners and scores == scores[:2] * 2
        if (len(scores) != sides and not twice) or len(stars) > 1:
            example = "-".join(["16", "11*", "9", "20"][:sides])
            raise self._unreadable(
                f"Under the rules {self.rules} a score has {sides} numbers, and a star on the "
                f"dealer alone, as in: {example}"
            )
        self.end_deal(only_if_cut=True)
        score = Score(self.where, scores[:sides], by_side, final)
        earlier = game.deals[-1].after if game.deals else game.start
        if earlier and sorted(earlier.scores) != sorted(score.scores):
            raise self._unreadable("This score follows another, with no deal between them.")
        if earlier and earlier.by_side:
            score = earlier._replace(final=final or earlier.final)
        if game.deals:
            game.deals[-1].after = score
        else:
            game.start = score
        if stars and not (game.deals and len(scores) < self.rules.players):
            self._set_dealer(stars[0], "dealer", begins=False)

    # Fields

    def _set_dealer(self, seat: int, role: str, begins: bool) -> None:
        """At the front of a line after a play, it is the dealer of the next deal."""
        if begins and self.play:
            self.end_deal()
        deal, dealer = self._open_deal(), (seat - (role == "pone")) % self.rules.players
        if deal.dealer not in (None, dealer):
            raise self._unreadable(f"{self.game.players[deal.dealer]} is the dealer of this deal.")
        deal.dealer = dealer

    def _read_bare_cards(self, text: str) -> None:
        """With no word before them, they are the play once there is a starter, and else hands."""
        is_cut = bool(self.deal and self.deal.starter.rank)
        try:
            if is_cut and not _BRACKETED_THROW.search(abbreviated(text)):
                self._read_play(text)
            else:
                self._read_hands(text, None, thrown=False, begins=True)
        except InputError as error:
            if not str(error).startswith("Cannot read") or not re.search(r"[^\W\d]{3}", text):
                raise
            first, names = self.game.players[0], ""
            if first == UNNAMED[0]:
                first, names = "I", " Players are named on a line such as: Ann v Pat"
            raise self._unreadable(
                f"A deal is such as {A_DEAL}, a play 2 8 5 (15-2) 4, and a result {first} won "
                f"121-104. A remark goes after #.{names}"
            ) from None

    def _read_hands(self, text: str, who: str | None, thrown: bool, begins: bool) -> None:
        """As in `5 5 6 7 (2 K) / 4 4 9 J`, from the hand of `who`, or else the next one."""
        parts = [_held_and_thrown(part, thrown) for part in re.split("[/|]", text)]
        if begins and not thrown and self.deal and self.deal.starter.rank:
            known = self.hands[self._seat(who) if who else 0] != _Hand()
            if known or (self.play and not who):
                self.end_deal()
        self._open_deal()
        if who:
            self.seat = self._seat(who)
        elif not thrown and self._is_written(self.hands[self.seat], parts[0][0]):
            self.seat += 1
        for step, (held, throw) in enumerate(parts):
            self.seat += step > 0
            if self.seat >= self.rules.players:
                raise self._unreadable(f"A deal has {self.rules.players} hands, and then its cut.")
            hand = self.hands[self.seat]
            if self._is_written(hand, held) or (throw and hand.thrown):
                whose = self.game.players[self.seat]
                raise self._unreadable(f"This deal has those cards of {whose}'s already.")
            (hand.dealt if len(held) > KEPT else hand.kept).extend(held)
            hand.thrown += throw
            hint = five_card_hint(len(hand.dealt or hand.kept + hand.thrown), self.rules)
            if hint and len(hand.kept) < KEPT:
                raise self._unreadable(f"A deal is such as {A_DEAL}.{hint}")

    def _is_written(self, hand: _Hand, cards: list[Noted]) -> bool:
        return bool(cards and (hand.dealt if len(cards) > KEPT else hand.kept))

    def _read_starter(self, text: str) -> None:
        deal, found = self._open_deal(), _ONE_CARD.match(tidy := abbreviated(text))
        if not found or len(cards := noted(found[1], text)) != 1 or deal.starter.rank:
            raise self._unreadable("A deal has one starter, as in: cut 9")
        deal.starter = cards[0]
        if rest := tidy[found.end() :]:
            self._read_play(text[-len(rest) :] if text.upper().endswith(rest) else rest)

    def _read_crib(self, who: str | None, text: str, begins: bool) -> None:
        cards, _, play = text.partition(":")
        is_crib = not (who and self.deal is None) and not _BRACKETED_THROW.search(cards.upper())
        if who:
            self._set_dealer(self._seat(who), "dealer", begins and not cards)
        if cards and who and not (is_crib and any(hand != _Hand() for hand in self.hands)):
            self._read_bare_cards(text)  # "My crib: 5 5 6 7 (2 K)" begins with a hand.
        elif cards:
            self._open_deal().crib += noted(cards)
            self._read_play(play)

    def _read_show(self, text: str) -> None:
        if not re.fullmatch(r"(?:[\s,;/+.-]|\d\d?\b)*", text):
            raise self._unreadable("Write the points of the show in order, as in: show 8 12 4")
        self._cut_deal().shows += map(int, re.findall(r"\d+", text))

    def _read_play(self, text: str) -> None:
        if text.strip():
            deal, self.play = self._cut_deal(), f"{self.play} {text}".strip()
            if len(self.play) > LONGEST_LINE:
                raise InputError("This play is too long to be one deal's.")
            deal.line, deal.play_where = read_play(self.play), self.where


def _held_and_thrown(text: str, thrown: bool) -> tuple[list[Noted], list[Noted]]:
    """From `5 5 6 7 (2 K)`. With `thrown`, cards before any bracket are the throw."""
    held, _, throw = re.sub(r"[(\[]", "\n", text.replace("?", " ")).partition("\n")
    cards, throw = (noted(part.strip(" \n,:.-)]"), text) for part in (held, throw))
    if thrown and len(cards) < KEPT:
        return [], cards + throw
    return ([*throw], []) if not cards and len(throw) >= KEPT else (cards, throw)


def read_deals(game: WrittenGame, lines: Sequence[tuple[str, str]]) -> WrittenGame:
    """Fill in a game from its lines, each given with its place."""
    reader = _Reader(game := replace(game, deals=[]))
    for where, line in lines:
        with located(where):
            reader.read(line, where)
    reader.end_deal()
    return game
