"""How fast criblab plays on this machine."""

import random
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib.util import find_spec
from typing import Any, NamedTuple

from ..sim import PRESETS, InputError, list_strategies
from ..sim.game.errors import unknown
from . import match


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
    cases["plain"] = partial(_ours, [Trivial, "schell"], "standard")
    cases |= {
        name: partial(_ours, ["greedy"] * rules.players, name) for name, rules in PRESETS.items()
    }
    return {**cases, "open_spiel": _open_spiel}


def _cpu_seconds(play: Callable[[int], None], games: int) -> float:
    started = time.process_time()
    play(games)
    return time.process_time() - started


def benchmark(cases: Sequence[str] = (), seconds: float = 2.0, rounds: int = 3) -> Iterator[Speed]:
    """Games per CPU-second on one worker, with all tallies: the best of some rounds.

    A case is a strategy in self-play, a preset with `greedy` in every seat, "plain" for a trivial
    plain plugin against `schell`, or "open_spiel" for its cribbage with random players.
    """
    known, has_open_spiel = _cases(), find_spec("pyspiel") is not None
    if not 0 < seconds <= 3600 or rounds < 1:
        raise InputError("A benchmark needs at least one round, of up to 3,600 seconds.")
    for case in set(cases) - known.keys():
        raise unknown("benchmark case", case, known)
    if "open_spiel" in cases and not has_open_spiel:
        raise InputError("OpenSpiel is not installed: pip install open_spiel")
    for case in cases or [case for case in known if case != "open_spiel" or has_open_spiel]:
        play, games = known[case], 4
        play(2000 if case != "open_spiel" else games)  # compiles, and loads tables
        # A round is long enough that what any run costs to start is a small part of it.
        length = max(seconds, 20 * _cpu_seconds(play, games))
        while (spent := _cpu_seconds(play, games)) < length / 3:
            games *= 8 if spent < length / 12 else 3
        games = max(1, round(games * length / spent))
        yield Speed(case, games / min(_cpu_seconds(play, games) for _ in range(rounds)))


def ratios(speeds: dict[str, float]) -> dict[str, float]:
    """Each preset against `standard`, and our random players against OpenSpiel's."""
    pairs = [(name, "standard") for name in PRESETS if name != "standard"] + [
        ("random", "open_spiel")
    ]
    return {f"{a} / {b}": speeds[a] / speeds[b] for a, b in pairs if a in speeds and b in speeds}
