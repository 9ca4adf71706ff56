import os
import re
import shlex
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from random import Random

import pytest

from criblab.reports import play
from criblab.reports.playing import _pick, _Table
from criblab.sim import InputError, parse_cards, read_games

PROMPT = re.compile(r"(?:Count (\d+).*)?You hold ([\w ]+)\. (Throw|Play)[^\n]*: $")
# Past 121 no game is analysed, which most of these tests have no need of.
LONG = {"rules": "long.toml", "seed": 1}


@pytest.fixture(autouse=True)
def long_rules(here):
    Path("long.toml").write_text("target = 122")


def legal_choice(prompt, pick=lambda cards: cards[0]):
    count, held, verb = PROMPT.search(prompt).groups()
    if verb == "Throw":
        return " ".join(held.split()[1:3])
    return str(pick([c for c in parse_cards(held) if c.value + int(count or 0) <= 31]))


class Person:
    """Types its lines, where None is a legal choice, and after them only legal choices."""

    def __init__(self, *lines):
        self.lines, self.seen = list(lines), ""

    def ask(self, prompt):
        self.seen += prompt + "\n"
        typed = self.lines.pop(0) if self.lines else None
        return legal_choice(prompt) if typed is None else typed

    def say(self, text):
        self.seen += text + "\n"

    def plays(self, opponent="schell", **how):
        return play(opponent, ask=self.ask, say=self.say, **how)


@pytest.mark.parametrize("seed", range(6))
def test_what_is_told_and_saved_is_the_game(seed):
    person = Person()
    game = person.plays(**LONG | {"seed": seed})
    [read] = read_games(game.path)
    assert (read.winner, read.miscounts) == (game.record["winner"], ())
    assert [list(d.counted) for d in read.deals] == [d["scores"] for d in game.record["deals"]]
    told = re.findall(r"\(you (\d+), schell (\d+)\)", person.seen)
    pegged = [p for deal in game.record["deals"] for _, _, p in deal["pegged"] if p]
    assert len(told) == len(pegged) and tuple(map(int, told[-1])) == read.deals[-1].after
    assert len(re.findall(r" plays? \w\w: ", person.seen)) == sum(len(d.plays) for d in read.deals)
    assert "cannot be analysed" in person.seen


def test_a_slip_asks_again_and_changes_nothing():
    slips = ["", "go", "5H", "Z Z", "2C 2C", "help", "board", "x" * 5000, None, "A 2 3", "q q"]
    assert Person(*slips).plays(**LONG).record == Person().plays(**LONG).record


def test_ranks_alone_will_do_unless_the_suit_matters():
    hand = list(parse_cards("2H 5C 5H 9H JD KH"))
    assert _pick("k j", hand, 2) == list(parse_cards("JD KH"))
    assert _pick("55", hand, 2) == list(parse_cards("5C 5H"))
    with pytest.raises(InputError, match="say which of 5C 5H"):
        _pick("5 J", hand, 2)


@pytest.mark.parametrize("choices", [1, 3, 5, 6, 13])
def test_a_game_that_is_left_hides_the_other_hand_and_goes_on(choices):
    whole = Person().plays(out="whole.txt", **LONG)
    left = Person(*[None] * choices, "quit").plays(out="left.txt", **LONG)
    [read] = read_games(left.path)
    assert (left.record["winner"], read.miscounts) == (None, ())
    assert sum(1 + sum(by == 0 for by, _ in d.plays) for d in read.deals) == choices
    assert choices % 5 == 0 or read.deals[-1].thrown[1] == ()
    resumed = Person().plays(resume="left.txt", **LONG)
    assert (resumed.record, resumed.path) == (whole.record, left.path)


def test_no_other_file_is_replaced():
    first = Person().plays(**LONG)
    kept = first.path.read_text()
    assert Person().plays(**LONG).path != first.path and first.path.read_text() == kept
    with pytest.raises(InputError, match="is there already"):
        Person().plays(out=first.path, **LONG)
    with pytest.raises(InputError, match="not the game that these options give"):
        Person().plays(resume=first.path, **LONG | {"seed": 2})
    left = Person(None, None, "quit").plays(out="left.txt", **LONG).path
    left.write_text(noted := left.read_text() + "# my own note\n")
    assert Person().plays(resume=left, **LONG).path != left and left.read_text() == noted


def test_a_tutor_that_cannot_judge_lets_the_game_go_on(monkeypatch):
    def refuse(*args):
        raise InputError("No advice here.")

    monkeypatch.setattr(_Table, "_options", refuse)
    person = Person(None, "quit")
    assert person.plays(tutor=True, **LONG).path and "No advice here." in person.seen


@pytest.mark.slow
def test_there_is_a_hint_at_every_turn():
    random, said, prompts = Random(1), [], []

    def ask(prompt):
        prompts.append(prompt)
        return "hint" if len(prompts) % 2 else legal_choice(prompt, random.choice)

    def say(text):
        said.append((len(prompts), text))

    play("schell", seed=3, start="60-60*", deals=8, ask=ask, say=say)
    hints = [(number, text) for number, text in said if number % 2]
    assert {number for number, _ in hints} == set(range(1, len(prompts), 2))
    assert all(re.match(r"  [\w ]+ wins \d", text) for _, text in hints), hints


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="It has no pseudo-terminals.")
def test_in_a_terminal():
    def session(command, *lines):
        screen, theirs = os.openpty()
        words = [sys.executable, "-m", "criblab.scripts", *shlex.split(command)[1:]]
        child = subprocess.Popen(words, stdin=theirs, stdout=theirs, stderr=theirs)
        os.close(theirs)
        seen, typing = "", list(lines)
        with open(screen, "r+b", buffering=0) as terminal, suppress(OSError):
            while text := terminal.read(4096).decode():
                seen += text
                if PROMPT.search(last := seen.rpartition("\n")[2]):
                    typed = typing.pop(0) if typing else None
                    typed = legal_choice(last) if typed is None else typed
                    if typed == signal.SIGINT:
                        time.sleep(0.5)  # for it to begin reading
                        child.send_signal(typed)
                    else:
                        terminal.write(typed.encode() + b"\n")
        return child.wait(), seen

    command = "criblab play club --seed 5 --start 85-92* --tutor"
    status, seen = session(command, "hint", "5 5", "3 7", "7 K", "\x04")  # Ctrl-D
    assert status == 0 and "You hold no 5." in seen and "7C KS  wins" in seen
    assert "Tutor: 3S 7C is a" in seen and "You hold AS 3S TS JS. Play" in seen
    again = seen.partition("To go on with it: ")[2].strip()
    status, stopped = session(again, "hint", signal.SIGINT)
    assert status == 130 and again in stopped
    status, seen = session(again + " --deals 16")
    [game] = read_games(list(Path().glob("crib-*.txt")))
    assert status == 0 and game.winner is not None
    assert "flush    AS 3S TS JS 9S   5" in seen
    assert f"{game.players[game.winner]} won 121-" in seen  # The analysis begins so.
