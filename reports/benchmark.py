"""How fast criblab plays on this machine."""

import random
import secrets
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from ..sim import PRESETS, InputError, list_strategies
from ..sim.game.errors import unknown
from . import match

# The examples are installed beside the four packages, just as they lie in the source.
EXAMPLES = Path(__file__).parents[1] / "examples"
PLUGINS = {
    "worth_careful": "careful_worth.py",
    "worth_lookahead": "lookahead.py",
    "worth_veto": "champion_veto.py",
    "batch_careful": "careful_batch.py",
    "plain_careful": "careful.py",
    "plain_ask": "never_pair_the_lead.py",
    "plain_veto": "champion_veto_plain.py",
}
EDITED_GAMES = 100_000
_EDIT = """
def throw_worth(view, throw, usual=throw_worth):
    return usual(view, throw) + (view.game == {number})

def card_worth(view, card, usual=card_worth):
    return usual(view, card) + (view.game == {number})
"""


class Speed(NamedTuple):
    case: str
    games_per_cpu_second: float


class Trivial:
    """The least that a plain plugin can do."""

    def discard(self, view: Any) -> Any:
        return view.hand[: view.to_discard]

    def play(self, view: Any) -> Any:
        return max(view.legal)


def _ours(players: Sequence[Any], rules: str, games: int) -> None:
    match(*players, games=games, rules=rules, seed=1, duplicate=False, workers=1)


def _edited(games: int) -> None:
    """A worth plugin that the cache has never seen."""
    source = (EXAMPLES / PLUGINS["worth_lookahead"]).read_text("utf-8")
    with TemporaryDirectory() as folder:
        file = Path(folder, "edited.py")
        file.write_text(source + _EDIT.format(number=secrets.randbits(30)), "utf-8")
        _ours([file, "schell"], "standard", games)


def _open_spiel(games: int) -> None:
    """Random play from Python, the way its users drive it."""
    import pyspiel  # pyright: ignore[reportMissingImports]

    game, rng = pyspiel.load_game("cribbage", {"players": 2}), random.Random(1)
    for _ in range(games):
        state = game.new_initial_state()
        while not state.is_terminal():
            state.apply_action(rng.choice(state.legal_actions()))


def _cases() -> dict[str, Callable[[int], None]]:
    cases = {name: partial(_ours, [name] * 2, "standard") for name in list_strategies()}
    players: dict[str, Any] = {case: EXAMPLES / file for case, file in PLUGINS.items()}
    players |= {"plain": Trivial, "champion_schell": "champion"}
    cases |= {case: partial(_ours, [one, "schell"], "standard") for case, one in players.items()}
    cases |= {
        name: partial(_ours, ["greedy"] * rules.players, name) for name, rules in PRESETS.items()
    }
    return {**cases, "worth_edited": _edited, "open_spiel": _open_spiel}


def _cpu_seconds(play: Callable[[int], None], games: int) -> float:
    started = time.process_time()
    play(games)
    return time.process_time() - started


def _round_of(play: Callable[[int], None], seconds: float) -> int:
    """Games enough that what any run costs to start is a small part of their time."""
    games = 4
    length = max(seconds, 20 * _cpu_seconds(play, games))
    while (spent := _cpu_seconds(play, games)) < length / 3:
        games *= 8 if spent < length / 12 else 3
    return max(1, round(games * length / spent))


def benchmark(cases: Sequence[str] = (), seconds: float = 2.0, rounds: int = 3) -> Iterator[Speed]:
    """Games per CPU-second on one worker, with all tallies: the best of some rounds.

    A case is a strategy in self-play, a preset with `greedy` in every seat, or "open_spiel" for its
    cribbage with random players. The others play `schell`: the examples in `PLUGINS`, "plain" for a
    trivial plain plugin, "champion_schell", and "worth_edited" for the first 100,000 games of a
    worth plugin that has yet to be compiled.
    """
    known, has_open_spiel = _cases(), find_spec("pyspiel") is not None
    if not 0 < seconds <= 3600 or rounds < 1:
        raise InputError("A benchmark needs at least one round, of up to 3,600 seconds.")
    for case in set(cases) - known.keys():
        raise unknown("benchmark case", case, known)
    if "open_spiel" in cases and not has_open_spiel:
        raise InputError("OpenSpiel is not installed: pip install open_spiel")
    for case in cases or [case for case in known if case != "open_spiel" or has_open_spiel]:
        play = known[case]
        play(2000 if case != "open_spiel" else 4)  # compiles, and loads tables
        games = EDITED_GAMES if case == "worth_edited" else _round_of(play, seconds)
        yield Speed(case, games / min(_cpu_seconds(play, games) for _ in range(rounds)))


def ratios(speeds: dict[str, float]) -> dict[str, float]:
    """Each preset against `standard`, each plugin against `schell`, each veto against `champion`
    alone, and our random players against OpenSpiel's."""
    pairs = [(name, "standard") for name in PRESETS if name != "standard"]
    pairs += [(case, "champion_schell" if "veto" in case else "schell") for case in PLUGINS]
    pairs += [("plain", "schell"), ("random", "open_spiel")]
    return {f"{a} / {b}": speeds[a] / speeds[b] for a, b in pairs if a in speeds and b in speeds}
