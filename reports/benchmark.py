"""How fast criblab plays on this machine."""

import os
import random
import secrets
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from ..sim import PRESETS, InputError, list_strategies, training_data
from ..sim.game.errors import unknown
from . import match

# The examples are installed beside the four packages, just as they lie in the source.
EXAMPLES = Path(__file__).parents[1] / "examples"
PLUGINS = {
    "worth_simplest": "simplest.py",
    "worth_readme": "first_plugin.py",
    "worth_careful": "careful_worth.py",
    "worth_lookahead": "lookahead.py",
    "worth_search": "monte_carlo.py",
    "worth_ordinary": "by_hand.py",
    "worth_veto": "champion_veto.py",
    "batch_careful": "careful_batch.py",
    "plain_careful": "careful.py",
    "plain_ask": "never_pair_the_lead.py",
    "plain_veto": "champion_veto_plain.py",
}
FIRST_MATCHES = {"first_schell": ("schell", "greedy"), "first_champion": ("champion", "schell")}
EDITED_GAMES = 100_000
ENVIRONMENT_GAMES = 4096
# The cases that need a library which criblab does not: its module, and how to get it.
_NEEDS = {
    "env_steps": ("gymnasium", "'criblab[learn]'"),
    "open_spiel": ("pyspiel", "open_spiel"),
    "open_spiel_steps": ("pyspiel", "open_spiel"),
}
_EDIT = """
def throw_worth(view, throw, usual=throw_worth):
    return usual(view, throw) + (view.game == {number})

def card_worth(view, card, usual=card_worth):
    return usual(view, card) + (view.game == {number})
"""


class Speed(NamedTuple):
    case: str
    games_per_cpu_second: float  # or steps, in a case whose name ends in "_steps"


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


def _open_spiel_steps(steps: int) -> None:
    """A step is a player's decision, with its mask and its observation, which is only text."""
    import pyspiel  # pyright: ignore[reportMissingImports]

    game, rng = pyspiel.load_game("cribbage", {"players": 2}), random.Random(1)
    state = game.new_initial_state()
    while steps:
        if not state.is_chance_node():
            state.observation_string()
            state.legal_actions_mask()
            steps -= 1
        state.apply_action(rng.choice(state.legal_actions()))
        state = game.new_initial_state() if state.is_terminal() else state


@cache
def _environment() -> Any:
    from ..sim.envs import CribbageVectorEnv

    (envs := CribbageVectorEnv(ENVIRONMENT_GAMES, "schell")).reset(seed=1)
    return envs


def _env_steps(steps: int) -> None:
    """Random play, with observations. Rounds carry on, so that the games drift out of step."""
    envs = _environment()
    for _ in range(-(-steps // ENVIRONMENT_GAMES)):
        envs.step(envs.action_space.sample())


def _decision_arrays(games: int) -> None:
    for _ in training_data(["schell"] * 2, games, seed=1):
        pass


def _kept_decisions(games: int) -> None:
    with TemporaryDirectory() as folder:
        match("schell", "schell", games=games, seed=1, keep="decisions", out=folder, workers=1)


def _cases() -> dict[str, Callable[[int], None]]:
    cases = {name: partial(_ours, [name] * 2, "standard") for name in list_strategies()}
    players: dict[str, Any] = {case: EXAMPLES / file for case, file in PLUGINS.items()}
    players |= {"plain": Trivial, "champion_schell": "champion"}
    cases |= {case: partial(_ours, [one, "schell"], "standard") for case, one in players.items()}
    cases |= {
        name: partial(_ours, ["greedy"] * rules.players, name) for name, rules in PRESETS.items()
    }
    return cases | {
        "worth_edited": _edited,
        "decision_arrays": _decision_arrays,
        "kept_decisions": _kept_decisions,
        "env_steps": _env_steps,
        "open_spiel": _open_spiel,
        "open_spiel_steps": _open_spiel_steps,
    }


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
    worth plugin that has yet to be compiled. For learners, "decision_arrays" and "kept_decisions"
    collect `schell`'s decisions, and "env_steps" and "open_spiel_steps" count steps, not games.
    """
    known = _cases()
    missing = {case: name for case, (module, name) in _NEEDS.items() if not find_spec(module)}
    if not 0 < seconds <= 3600 or rounds < 1:
        raise InputError("A benchmark needs at least one round, of up to 3,600 seconds.")
    for case in set(cases) - known.keys():
        raise unknown("benchmark case", case, [*known, *FIRST_MATCHES])
    for case in missing.keys() & cases:
        raise InputError(f"The case {case} needs another library: pip install {missing[case]}")
    for case in cases or [case for case in known if case not in missing]:
        play = known[case]
        play(2000 if case != "open_spiel" else 4)  # compiles, and loads tables
        games = EDITED_GAMES if case == "worth_edited" else _round_of(play, seconds)
        yield Speed(case, games / min(_cpu_seconds(play, games) for _ in range(rounds)))


def first_match(case: str) -> float:
    """The elapsed seconds of `criblab match` with an empty cache, for one of `FIRST_MATCHES`."""
    command = [sys.executable, "-m", "criblab.scripts", "match", *FIRST_MATCHES[case]]
    with TemporaryDirectory() as empty:
        started, environment = time.perf_counter(), os.environ | {"CRIBLAB_CACHE": empty}
        subprocess.run(command, env=environment, capture_output=True, check=True)
        return time.perf_counter() - started


def ratios(speeds: dict[str, float]) -> dict[str, float]:
    """Each preset against `standard`, each plugin against `schell`, each veto against `champion`
    alone, and our random players and steps against OpenSpiel's."""
    pairs = [(name, "standard") for name in PRESETS if name != "standard"]
    pairs += [(case, "champion_schell" if "veto" in case else "schell") for case in PLUGINS]
    pairs += [(case, "schell") for case in ("plain", "env_steps", "decision_arrays")]
    pairs += [("random", "open_spiel"), ("env_steps", "open_spiel_steps")]
    return {f"{a} / {b}": speeds[a] / speeds[b] for a, b in pairs if a in speeds and b in speeds}
