"""The intervals of luck-adjusted rates. The truth is always a long run as it was played."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from ...sim.engine.setup import Setup
from ...sim.game.series import Series
from ...sim.observers.moments import moments_of
from ...sim.observers.tallies import Moments, Tallies
from ...sim.plugins.setups import make_setup
from ...sim.running.chunks import SMALL_BATCH
from ...sim.storage.runs import Part
from .. import sweep
from ..stats.confidence import Level
from ..stats.control_variates import BY_PLACE, BY_SIDE
from ..studies.experiment.cells import Cell
from ..studies.experiment.tallies import CellTally
from ..studies.shared.luck.references import References, closest_references
from .runs import LEVELS, LONG_SEED, NEAR_TWINS, RIVALS, SELF_PLAY, long_run, played, quietly
from .shares import head, row, share, shares


class _InRuns(CellTally):
    """The moments of each stretch of so many games, by its first game.

    Stretches are as independent as runs on different seeds, and many times as quick to play.
    """

    def __init__(self, setup: Setup, first: int, count: int, name: str, games: int) -> None:
        seats = tuple(closest_references(one, [setup.rules], False) for one in setup.players)
        super().__init__(setup, first, count, References(None, seats), {name: name == BY_PLACE})
        self.games_a_run = games

    def tallies(self) -> Tallies:
        [named], size = self.counts.values(), self.games_a_run
        runs = np.split(np.array(list(named.values())), self.count // size, axis=1)
        return {
            str(self.first + k * size): moments_of(list(named), counts, self.setup.group)
            for k, counts in enumerate(runs)
        }


def adjusted_coverage(
    players: tuple[str, ...], games: int, runs: int, long: int, duplicate: bool = True, **how: Any
) -> list[float]:
    """How often a match's adjusted headline holds the truth, at each of the `LEVELS`."""
    known, setup = long_run(players, long, **how), make_setup(players, duplicate=duplicate, **how)
    tally = BY_PLACE if known.self_play else BY_SIDE
    truth = known.win_rate_at(0) if known.self_play else known.best_side_rates[0]
    assert truth
    observer, batch = partial(_InRuns, name=tally, games=games), SMALL_BATCH // games * games
    found = played(setup, 0, runs * games, observer, batch=batch).tallies.values()

    def held(moments: Moments, level: Level) -> bool:
        counts = ("series_won", "series") if setup.series else ("won", "games")
        cell = Cell(Part(setup, games, {tally: moments}), level, counts=counts, tally=tally)
        return not cell.estimate.excludes(truth.value)

    return [share([held(moments, level) for moments in found]) for level in LEVELS]


def adjusted_table(seeds: int, long: int) -> Iterator[str]:
    yield head("adjusted for luck", "games", "runs", *(f"at {level}" for level in LEVELS))
    # Each has its share of the runs and of the long run, since some are slower to play.
    trials: list[tuple[str, tuple[str, ...], int, int, int, dict[str, Any]]] = [
        ("reordered", RIVALS, 200, 1, 1, {}),
        ("reordered", RIVALS, 1000, 2, 1, {}),
        ("near-twins", NEAR_TWINS, 400, 2, 5, {}),
        ("self-play, first dealer", SELF_PLAY, 400, 2, 1, {}),
        ("three players", (*RIVALS, "greedy"), 900, 4, 8, {"rules": "three"}),
        ("on the board", RIVALS, 400, 2, 1, {"duplicate": False}),
        ("series, best of 3", RIVALS, 300, 4, 10, {"series": Series(best_of=3)}),
    ]
    for name, players, games, fewer, shorter, how in trials:
        covered = adjusted_coverage(players, games, seeds // fewer, long // shorter, **how)
        yield row(name, f"{games:,}", f"{seeds // fewer:,}", *covered)


def sweep_coverage(
    players: Sequence[str], over: str, values: list[Any], games: int, seeds: int, long: int
) -> dict[str, float]:
    """How often the adjusted rate at a sweep's last value holds the truth, and its change."""

    def figures(seed: int, games: int, adjust: bool) -> dict[str, Any]:
        run = quietly(
            sweep, *players, over=over, values=values, games=games, seed=seed, adjust=adjust
        )
        return {"win rate": run.headline[-1], "change": run.statistics.changes[-1]}

    truth = figures(LONG_SEED, long, adjust=False)
    runs = (figures(seed, games, adjust=True).items() for seed in range(seeds))
    return shares([{n: not one.excludes(truth[n].value) for n, one in run} for run in runs])


def sweeps_table(seeds: int, long: int) -> Iterator[str]:
    yield head(f"{(seeds := seeds // 5):,} seeds of 1,000 games, adjusted", "win rate", "change")
    for name, players, over, values in (
        ("schell against greedy, to 121 or 61", RIVALS, "target", [121, 61]),
        ("schell alone, who leads", SELF_PLAY[:1], "leads", ["pone", "dealer"]),
    ):
        yield row(name, *sweep_coverage(players, over, values, 1000, seeds, long // 2).values())
