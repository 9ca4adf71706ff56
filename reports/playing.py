"""A person's game against any player, in words, on the engine's own steps."""

from __future__ import annotations

import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date
from functools import cache, partial
from itertools import count, product
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..sim.engine.asking import ask as ask_strategy
from ..sim.engine.asking import send
from ..sim.engine.batches import make_batch
from ..sim.engine.deal import Deal
from ..sim.engine.games import game_steps
from ..sim.engine.narration import Scoring, final_score, scorings
from ..sim.engine.records import Record, write_deal
from ..sim.engine.setup import Setup
from ..sim.engine.turns import Turn
from ..sim.game.cards import JACK, PACK, Card, card_names
from ..sim.game.errors import InputError
from ..sim.game.files import write_atomically
from ..sim.game.notation import Position, as_text, parse_count
from ..sim.game.play_lines import Noted
from ..sim.game.rule_files import RulesLike, load_rules
from ..sim.game.rules import KEPT, MOST_COUNT, Rules
from ..sim.game.transcripts.reading import read_games
from ..sim.game.transcripts.records import transcript
from ..sim.game.transcripts.written import noted
from ..sim.plugins.loading import prepare
from ..sim.plugins.players import Player, closing_players
from ..sim.plugins.setups import make_setup
from ..sim.running.commands import rules_words
from ..sim.running.shells import command_line
from .render.wording import counted, listed

if TYPE_CHECKING:
    import polars as pl

    from .studies.analyse.result import AnalyseResult

YOU, OTHER = 0, 1
HELP = (
    "Type cards as 5H KD, or as 5 K where the suit makes no difference.\n"
    "Other words: hint, board, help and quit."
)
_TRACK, _HINT_DEALS, _MOST_HINTS = 60, 2000, 4
_FLAGGED = ("mistake", "blunder")
_OTHER_GAME = (
    "That is not the game that these options give. Resume it with the command in its first line."
)


class PlayedGame(NamedTuple):
    """What `play` leaves.

    Attributes:
        record: The finished deals, as `replay` gives a game. The person is seat 0, and `winner` is
            None if the game was left.
        path: The transcript's file; None if no card was thrown.
        analysis: That of a finished game, where `analyse` takes its rules; otherwise None.

    Example:
        >>> from criblab.reports import play
        >>> play("schell", ask=lambda prompt: "quit", say=lambda text: None).path
    """

    record: Record
    path: Path | None
    analysis: AnalyseResult | None


class _Quit(Exception):
    pass


def _input(prompt: str) -> str:
    if sys.platform != "win32":  # Importing polars makes a read go on waiting after Ctrl-C.
        signal.siginterrupt(signal.SIGINT, True)
    return input(prompt)


class _Transcript:
    """The game's file. If anyone else makes or changes it, the game goes on in a numbered one."""

    def __init__(self, wanted: Path) -> None:
        self.wanted, self.holding = wanted, b""
        self.path: Path | None = None

    def save(self, text: Callable[[Path], str]) -> None:
        path = self.path or self.wanted
        # A resumed game comes to what it saved before.
        if not (path.is_file() and path.read_bytes() == (self.holding or text(path).encode())):
            path.parent.mkdir(parents=True, exist_ok=True)
            for number in count(1):
                path = self.wanted.with_stem(self.wanted.stem + f"-{number}" * (number > 1))
                with suppress(FileExistsError):
                    path.touch(exist_ok=False)
                    break
        self.path, self.holding = path, text(path).encode()
        write_atomically(path, self.holding)


def _track(score: int, before: int, rules: Rules) -> str:
    """The holes passed, the back peg and the front peg, and the skunk line ahead of them."""

    def hole(points: int) -> int:
        return points * _TRACK // rules.target

    track = ["=" if at < hole(score) else "." for at in range(_TRACK + 1)]
    if score <= rules.skunk_line:
        track[hole(rules.skunk_line + 1)] = "|"
    track[hole(before)], track[hole(score)] = "o", "O"
    return "".join(track)


def _pick(typed: str, hand: list[Card], wanted: int) -> list[Card]:
    """The cards of a hand that a person means."""
    if len(named := noted(typed)) != wanted:
        raise InputError(f"Choose {counted(wanted, 'card')}, as in: {as_text(hand[-wanted:])}")
    options = [[card for card in hand if Noted(card.rank, card.suit).may_be(one)] for one in named]
    if lacking := [one for one, cards in zip(named, options, strict=True) if not cards]:
        raise InputError(f"You hold no {lacking[0]}.")
    if not (ways := [set(way) for way in product(*options) if len(set(way)) == wanted]):
        raise InputError(f"You hold only one {named[0]}.")
    # In a throw, a suit can make or break a flush, and a jack's can be nobs.
    suits = [card.suit for card in hand]
    doubtful = set.union(*ways) - set.intersection(*ways)
    if wanted > 1 and any(c.rank == JACK or suits.count(c.suit) >= KEPT for c in doubtful):
        raise InputError(f"The suit matters here: say which of {as_text(sorted(doubtful))}.")
    return sorted(ways[0])


class _Table:
    def __init__(
        self, setup: Setup, ask: Callable[[str], str], say: Callable[[str], object], tutor: bool
    ) -> None:
        self.setup, self.rules, self.tutor = setup, setup.rules, tutor
        self._ask, self._say = ask, say
        self.other = setup.player_names[OTHER]
        self.batch = make_batch(setup, 0, 1)
        self.scores: list[int] = self.batch.scores[:, 0].tolist()
        self.back_pegs = list(self.scores)
        self.record: Record = {"players": setup.player_names, "start": list(self.scores)}
        self.record |= {"winner": None, "deals": []}
        self.dealer, self.told = int(self.batch.first_dealer[0]), 0
        # The person's part of the deal in hand.
        self.kept, self.thrown, self.pile = list[Card](), list[Card](), list[Card]()
        self.starter, self.plays, self.said_go = "", list[tuple[int, Card]](), False
        self.earlier = deque[list[Card]]()  # in a resumed game, the choices still to be made again

    def say(self, text: str = "") -> None:
        if not self.earlier:
            self._say(text)

    def _who(self, seat: int, verb: str) -> str:
        return f"You {verb}" if seat == YOU else f"{self.other} {verb}s"

    @property
    def _at_the_deal(self) -> list[int]:
        return self.record["deals"][-1]["scores"] if self.record["deals"] else self.record["start"]

    def show_board(self) -> None:
        width = min(max(len(self.other), 3), 12)
        for name, score, before in zip(
            ("You", self.other), self.scores, self.back_pegs, strict=True
        ):
            self.say(f"  {name:<{width}.{width}} {score:>3} {_track(score, before, self.rules)}")
        if self.starter:
            crib = "yours" if self.dealer == YOU else f"{self.other}'s"
            self.say(f"  The starter is the {self.starter}, and the crib is {crib}.")

    def begin(self) -> None:
        self.say(f"A game to {self.rules.target} against {self.other}.\n{HELP}")
        if self.batch.cuts is not None:
            yours, theirs = card_names(self.batch.cuts[:, 0].tolist())
            self.say(f"You cut the {yours}, and {self.other} the {theirs}.")

    # What happens

    def catch_up(self, deal: Deal) -> Record:
        """Tell what has happened since the last time, in a deal whose starter is turned."""
        written = write_deal(deal, 0, self.dealer)
        if not self.starter:
            self.starter = written["starter"]
            self.say(f"The starter is the {self.starter}.")
        found = list(scorings(written, self._at_the_deal, self.rules))
        for scoring in found[self.told :]:
            self._tell(scoring)
        self.told = len(found)
        return written

    def _tell(self, scoring: Scoring) -> None:
        seat, what, cards, items = scoring.seat, scoring.what, scoring.cards, scoring.items
        whose, now = "Your" if seat == YOU else f"{self.other}'s", ""
        if scoring.points:
            self.back_pegs[seat], self.scores = self.scores[seat], list(scoring.scores)
            now = f"  (you {self.scores[YOU]}, {self.other} {self.scores[OTHER]})"
        if what == "pegging":
            self._note_go(seat)
            self.plays.append((seat, Card(cards[0])))
            self.pile.append(Card(cards[0]))
            why = listed([f"{item.name} for {item.points}" for item in items])
            self.say(
                f"{self._who(seat, 'play')} {cards[0]}: {scoring.total}{why and ', '}{why}.{now}"
            )
            if scoring.total == MOST_COUNT or any(not item.cards for item in items):
                self.pile, self.said_go = [], False
        elif what in ("hand", "crib"):
            self.say(f"\n{whose} {what}, {as_text(cards)} with the {self.starter}:")
            for item in items:
                name = item.name.replace("nobs", "his nobs")
                self.say(f"  {name:<9}{as_text(item.cards):<16}{item.points:>2}")
            self.say(f"  {self._who(seat, 'peg')} {scoring.points or 'nothing'}.{now}")
        else:
            why = "his heels" if what == "heels" else what
            self.say(f"{self._who(seat, 'peg')} {scoring.points} for {why}.{now}")

    def _passes(self, seat: int) -> bool:
        """Whether the other player has cards and cannot go, given that `seat` plays next."""
        laid = sum(by != seat for by, _ in self.plays)
        return bool(self.pile) and self.plays[-1][0] == seat and laid < KEPT

    def _note_go(self, seat: int) -> None:
        if self._passes(seat) and not self.said_go:
            self.said_go = True
            self.say("You cannot play: go." if seat == OTHER else f"{self.other} says go.")

    def end_deal(self, deal: Deal) -> None:
        written = self.catch_up(deal)
        self.record["deals"].append(written)
        if self.rules.target in written["scores"]:
            self.record["winner"] = written["scores"].index(self.rules.target)
        self.kept, self.thrown, self.pile, self.plays = [], [], [], []
        self.dealer, self.told, self.starter = 1 - self.dealer, 0, ""

    def end(self) -> None:
        self.say()
        self.show_board()
        self.say(
            f"{self._who(self.record['winner'], 'win')} {final_score(self.scores, self.rules)}."
        )

    def written(self) -> str:
        """The transcript. Of an unfinished deal it has only what the person has seen."""
        lines = [transcript(self.record, self.rules)]
        if self.starter:
            position = Position(tuple(self._at_the_deal), self.dealer)
            lines.append(
                f"{position}  {as_text(self.kept)} ({as_text(self.thrown)})  cut {self.starter}"
            )
            lines += [f"    {as_text([card for _, card in self.plays])}"] * bool(self.plays)
        return "\n".join(lines)

    # The person's choices

    def throw(self, hand: list[Card]) -> list[Card]:
        crib = "your crib" if self.dealer == YOU else f"{self.other}'s crib"
        self.say(f"\nDeal {len(self.record['deals']) + 1}. {self._who(self.dealer, 'deal')}.")
        self.show_board()
        prompt = f"You hold {as_text(hand)}. Throw two to {crib}: "
        self.thrown = self._choose(prompt, hand, hand, self.rules.to_discard)
        self.kept = [card for card in hand if card not in self.thrown]
        return self.thrown

    def lay(self, hand: list[Card], legal: list[Card]) -> list[Card]:
        self._note_go(YOU)
        total = sum(card.value for card in self.pile)
        where = f"Count {total} ({as_text(self.pile)})" if self.pile else "Your lead"
        only = f" [{legal[0]}]" * (len(legal) == 1)
        return self._choose(f"{where}. You hold {as_text(hand)}. Play{only}: ", hand, legal, 1)

    def _choose(self, prompt: str, hand: list[Card], legal: list[Card], wanted: int) -> list[Card]:
        if self.earlier:
            if len(chosen := self.earlier.popleft()) != wanted or not set(chosen) <= set(legal):
                raise InputError(_OTHER_GAME)
            self.say(f"The game against {self.other} goes on from your last choice.")
            self.show_board()
            return chosen
        default = legal if len(legal) == 1 else None
        options = cache(partial(self._options, hand, wanted))
        while True:
            try:
                typed = self._ask(prompt).strip()
            except EOFError:
                raise _Quit from None
            except UnicodeDecodeError:
                typed = "help"
            word = typed.lower().strip(".!")
            try:
                if word in ("quit", "exit", "stop"):
                    raise _Quit
                if word in ("hint", "h", "?"):
                    self._hint(options())
                elif word in ("board", "b", "score"):
                    self.show_board()
                elif word == "help" or not (typed or default):
                    self.say(HELP)
                elif word == "go" and wanted == 1:
                    self.say(f"You can play the {legal[0]}, so you must.")
                else:
                    chosen = _pick(typed, hand, wanted) if typed else default or []
                    if not set(chosen) <= set(legal):
                        raise InputError(f"The {chosen[0]} would take the count past {MOST_COUNT}.")
                    if not self.tutor or chosen == default or not self._flags(chosen, options):
                        return chosen
                    default = chosen
            except InputError as error:
                self.say(str(error))

    # Advice, from what the person can see

    def _options(self, hand: list[Card], wanted: int) -> pl.DataFrame:
        from .. import strategies

        opponent = self.setup.players[OTHER]
        how: dict[str, Any] = {"rules": self.rules, "deals": _HINT_DEALS}
        how["against"] = opponent.spec if opponent.built_in and opponent.spec else "club"
        how["start"] = str(Position(tuple(self.scores), self.dealer))
        if wanted > 1:
            return strategies.discard(hand, **how).options
        line = as_text([card for _, card in self.plays]) + " go" * self._passes(YOU)
        how |= {"starter": self.starter, "thrown": self.thrown}
        return strategies.peg(self.kept, line, **how).options

    def _hint(self, options: pl.DataFrame) -> None:
        for place, row in enumerate(options.head(_MOST_HINTS).to_dicts()):
            points = row["net"] if "net" in row else row["total"]
            worth = f"wins {row['win']:.1%}" if "win" in row else f"nets {points:+.1f} points"
            close = ", too close to call" * bool(place and row.get("close"))
            self.say(f"  {as_text(_choice(row)):<6} {worth}{close}")

    def _flags(self, chosen: list[Card], options: Callable[[], pl.DataFrame]) -> bool:
        from ..strategies.pricing import grade

        try:
            best, *_ = rows = options().to_dicts()
        except InputError as error:  # The game must go on without it.
            self.say(f"The tutor cannot judge this. {error}")
            return False
        # In the play, cards of one rank share a row.
        same_rank = [row for row in rows if _choice(row)[0].rank == chosen[0].rank]
        row = next((row for row in same_rank if _choice(row) == chosen), same_rank[0])
        if "win" not in row or (word := grade(row["gap"], row["gap_error"] or 0)) not in _FLAGGED:
            return False
        self.say(
            f"Tutor: {as_text(chosen)} is a {word}. It wins {row['win']:.0%}, and "
            f"{as_text(_choice(best))} wins {best['win']:.0%}.\n"
            "Press Enter to keep it, or choose again."
        )
        return True


def _choice(row: dict[str, Any]) -> list[Card]:
    return sorted(map(Card, row["discard"] if "discard" in row else [row["card"]]))


def _held(slots: np.ndarray) -> list[Card]:
    return [PACK[card] for card in slots.tolist() if card >= 0]


def _persons_slots(table: _Table, turn: Turn) -> np.ndarray:
    slots = turn.view().hand[0]
    if turn.decision == "discard":
        chosen = table.throw(_held(slots))
    else:
        chosen = table.lay(_held(slots), _held(slots[turn.deal.offers[:, 0] >= 0]))
    found = np.array([slots.tolist().index(card.index) for card in chosen], np.int8)
    return found[:, None] if turn.decision == "discard" else found


def _play_out(table: _Table, save: Callable[[], None]) -> None:
    strategies = [player.strategy() for player in table.setup.players]
    if note := prepare(table.other, strategies[OTHER], table.rules):
        table.say(f"Note: {note}")
    table.begin()
    steps = game_steps(table.setup, table.batch, np.arange(1), table.end_deal)
    turn = next(steps)
    while True:
        if turn.decision == "play":
            table.catch_up(turn.deal)
        if turn.players[0] == YOU and turn.playing[0]:
            save()
            slots = _persons_slots(table, turn)
        else:  # Once the game is won, nobody is asked.
            slots = ask_strategy(turn, strategies)
        try:
            turn = send(steps, turn, slots, strategies)
        except StopIteration:
            return


def _choices_in(path: Path) -> Iterator[list[Card]]:
    for deal in read_games(path)[0].deals:
        yield sorted(deal.thrown[YOU])
        yield from ([card] for seat, card in deal.plays if seat == YOU)


def play(
    opponent: Any = "club",
    *,
    name: str = "Player",
    tutor: bool = False,
    out: str | os.PathLike[str] | None = None,
    resume: str | os.PathLike[str] | None = None,
    start: str | None = None,
    seed: int | None = None,
    rules: RulesLike = "standard",
    deals: int | str | None = None,
    ask: Callable[[str], str] | None = None,
    say: Callable[[str], object] = print,
) -> PlayedGame:
    """Play a game yourself, with every score spelled out, and then see it analysed.

    At any prompt, `hint` ranks your choices and `quit` leaves. The game is saved as a transcript
    before each of your turns, and no other file is ever replaced.

    Args:
        opponent: Any player that `match` takes.
        name: Yours, for the transcript and the analysis.
        tutor: Whether a choice that gives up 4% or more of the chance of winning is pointed out,
            and may be taken back.
        out: A new file for the transcript. By default it is named for the day, in this folder.
        resume: The transcript of a game that was left, to go on with. The opponent, `seed` and the
            other settings must be those in its first line.
        start: Begin at a position, such as `"100-91*"`: your score first, the star on the dealer.
        seed: Decides every card. Without one, one is drawn.
        rules: A preset's name, a TOML file or a `Rules`, for two players.
        deals: How many deals price each choice in the analysis, as for `analyse`.
        ask: Shows a prompt and returns what is typed; by default `input`.
        say: Shows a line or several.

    Returns:
        A `PlayedGame`.

    Example:
        >>> from criblab.reports import play
        >>> game = play("schell", seed=1, ask=lambda prompt: "quit")  # doctest: +ELLIPSIS
        A game to 121 against schell.
        ...
    """
    rules, deals = load_rules(rules), None if deals is None else parse_count(deals, "deals")
    if rules.players != 2:
        raise InputError(f"play is for two players, and the rules ({rules}) have {rules.players}.")
    wanted = Path(os.path.expanduser(out or resume or f"crib-{date.today()}.txt"))
    if out and os.path.lexists(wanted):
        raise InputError(f"{out} is there already. Give a new name, or go on with it by --resume.")
    if resume and seed is None:
        raise InputError("Resume a game with the command in its first line, which has its seed.")
    earlier = list(_choices_in(resume := Path(os.path.expanduser(resume)))) if resume else []
    # The engine needs a strategy in the person's seat, and never asks it.
    players, first_deal = [Player("random", name=name), opponent], "fixed" if start else "cut"
    setup = make_setup(
        players, seed=seed, rules=rules, duplicate=False, first_deal=first_deal, start=start
    )
    table, file = _Table(setup, ask or _input, say, tutor), _Transcript(wanted)
    table.earlier += earlier
    words = ["criblab", "play", setup.players[OTHER].spec or "OPPONENT", "--seed", str(setup.seed)]
    words += [*rules_words(rules), *["--start", str(setup.start)] * bool(start)]
    words += ["--name", name] * (name != "Player")

    def text(path: Path) -> str:
        return f"# {command_line([*words, '--resume', path.name])}\n{table.written()}\n"

    def save() -> None:
        if not table.earlier and (table.starter or table.record["deals"]):
            file.save(text)

    try:
        with closing_players(setup.players):
            _play_out(table, save)
    except (_Quit, KeyboardInterrupt) as stop:
        if file.path:
            again = command_line([*words, "--resume", str(file.path)])
            say(f"\nThe game so far is in {file.path}. To go on with it: {again}")
        if isinstance(stop, KeyboardInterrupt):
            raise
        return PlayedGame(table.record, file.path, None)
    if table.earlier:
        raise InputError(_OTHER_GAME)
    save()
    table.end()
    say(f"The game is in {file.path}.\n")
    from .studies.analyse.plan import analyse

    try:
        analysis = analyse(file.path or table.written(), deals=deals, workers=1)
    except InputError as error:
        say(f"It cannot be analysed. {error}")
        return PlayedGame(table.record, file.path, None)
    say(str(analysis))
    return PlayedGame(table.record, file.path, analysis)
