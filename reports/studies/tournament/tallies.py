"""The games of a tournament, and what is tallied of each pairing."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations

import numpy as np

from ....sim.engine.batches import Observer
from ....sim.engine.games import Outcome
from ....sim.engine.setup import Setup
from ....sim.game.errors import CriblabError
from ....sim.game.series import Scale, game_points, parse_scale
from ....sim.observers.moments import moments_of
from ....sim.observers.tallies import Tallies
from ....sim.running.isolation import PluginFailure
from ....sim.running.runner import Job, Runner
from ....sim.storage.runs import Run
from ...stats.ratings import BLOCKS
from ..shared.pairings import pairing

# A long tournament goes round several times, so that one cut short has a result for every pairing.
_FIRST_ROUND, _GROWTH = 2000, 8


class PairingTally(Observer):
    """By block: the games, the first side's wins, and the game points of each side."""

    def __init__(self, setup: Setup, first: int, count: int, scale: Scale) -> None:
        super().__init__(setup, first, count)
        self.scale, self.counts = scale, np.zeros((4, count), np.int16)

    def games(self, outcome: Outcome) -> None:
        won = outcome.scores == self.setup.rules.target
        points = won * game_points(outcome.scores.min(axis=0), self.setup.rules, self.scale)
        self.counts[0], self.counts[1], self.counts[2:] = 1, won[0], points

    def tallies(self) -> Tallies:
        group = self.setup.group
        block = np.arange(self.first, self.first + self.count) // group % BLOCKS
        blocks = np.array([np.bincount(block, row, BLOCKS) for row in self.counts], np.int64)
        return {"games": moments_of(["games", "won"], self.counts[:2], group), "blocks": blocks}


def play_tournament(runner: Runner) -> None:
    run = runner.run
    dropped = run.state.setdefault("dropped", {})
    if run.settings["keep_going"]:
        runner.isolate()
    last = len(run.players) - 1
    pairs = combinations(range(last + 1), 2)
    setups = {
        f"{a}-{b}": pairing(run.rules, run.seed, run.players[a], run.players[b])
        for a, b in pairs
        if b == last or not run.settings["against"]
    }
    while True:
        left = {name: one for name, one in setups.items() if not _has(one, dropped)}
        run.parts = {name: part for name, part in run.parts.items() if name in left}
        if not left:
            raise CriblabError(too_few_left(run.settings["refused"] | dropped))
        runner.planned = sum(setup.whole_groups(run.games) for setup in left.values())
        try:
            for games in _rounds(run.games):
                runner.play(*_jobs(run, left, games))
            return
        except PluginFailure as failure:
            if failure.original is None:
                raise
            dropped[run.players[failure.original].name] = str(failure)


def too_few_left(dropped: dict[str, str]) -> str:
    return "\n".join(["No pairing is left to play, because these failed:", *dropped.values()])


def _has(setup: Setup, names: dict[str, str]) -> bool:
    return any(player.name in names for player in setup.players)


def _rounds(games: int) -> Iterator[int]:
    so_far = _FIRST_ROUND
    while 2 * so_far < games:
        yield so_far
        so_far *= _GROWTH
    yield games


def _jobs(run: Run, setups: dict[str, Setup], games: int) -> Iterator[Job]:
    """A game of each entrant's is kept whole, by which resuming sees that it plays as it did."""
    observers, seen = [partial(PairingTally, scale=parse_scale(run.settings["scale"]))], set()
    for name, setup in setups.items():
        yield Job(name, setup, games, observers, records=int(not seen.issuperset(setup.players)))
        seen.update(setup.players)
