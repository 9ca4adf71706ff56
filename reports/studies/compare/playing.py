"""The games of a comparison: the two players until the rule stops them, then each half."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from ....sim.engine.entrants import Entrant
from ....sim.engine.time_limits import time_limit
from ....sim.game.errors import PluginError
from ....sim.observers.match_tallies import DealTally
from ....sim.plugins.players import enter
from ....sim.plugins.specs import read_spec
from ....sim.running.preflight import IrreproduciblePlugin
from ....sim.running.runner import Job, Runner
from ...stats import sequential
from ..shared.pairings import pairing
from .tallies import LuckTally


def play_comparison(runner: Runner) -> None:
    run = runner.run
    setup = pairing(run.rules, run.seed, *run.players)
    limit, path = setup.whole_groups(run.games), run.state.setdefault("path", [])
    for look, groups in enumerate(sequential.looks()):
        games = min(groups * setup.group, limit)
        # Asked for even after the stop, so that a resumed run's players are checked.
        [part] = runner.play(Job("match", setup, games, (LuckTally, DealTally)))
        if groups * setup.group > limit:
            break  # not a look of the path, which a run with a higher limit must share
        if look == len(path):
            moments = part.tallies["games"]
            rates = [list(sequential.win_rate(moments, adjusted)) for adjusted in (False, True)]
            known = sequential.verdict(moments, run.settings["margin"]) != "undecided"
            stopped = known and games >= run.settings["min_games"]
            run.state = run.state | {"path": (path := [*path, [games, *rates]]), "stopped": stopped}
        if run.state.get("stopped"):
            break
    if run.settings["split"] and "unsplit" not in run.state:
        _play_halves(runner)


def _play_halves(runner: Runner) -> None:
    """A player whose pegging needs its own discard's notes cannot be split, which is no fault."""
    run = runner.run
    (a, b), games = run.players, run.parts["match"].played
    with time_limit(runner.options.get("time_limit")):
        halves = {"discarding": _mixed(a, b, like=b), "pegging": _mixed(b, a, like=b)}
    setups = {name: pairing(run.rules, run.seed, half, b) for name, half in halves.items()}
    try:
        runner.play(*(Job(name, setup, games, (LuckTally,), 1) for name, setup in setups.items()))
    except (PluginError, IrreproduciblePlugin) as error:
        run.state["unsplit"] = str(error).splitlines()[0]
        run.parts = {"match": run.parts["match"]}


def _half(player: Entrant, which: int) -> Any:
    assert player.recipe
    if player.spec is None:
        return player.recipe.source
    return str(read_spec(player.spec, Path(player.recipe.folder))[which])


def _mixed(discarder: Entrant, pegger: Entrant, like: Entrant) -> Entrant:
    """One's throws with the other's pegging, and the habits of `like`."""
    [mixed] = enter([(_half(discarder, 0), _half(pegger, -1))], discarder.folder or pegger.folder)
    name = mixed.spec or f"{discarder.name}+{pegger.name}"
    return replace(mixed, name=name, original=2, overlook=like.overlook, notice=like.notice)
