"""A match's intervals: for several players and rules, at other levels, paired and merged."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ...sim.game.rules import STANDARD, Rules
from ...sim.game.series import Series
from ...sim.observers.match_tallies import GameTally
from ...sim.plugins.setups import make_setup
from .. import match, merge
from ..stats.confidence import DEFAULT_LEVEL, Level
from ..studies.experiment.cells import CELL, Cell
from ..studies.experiment.tallies import CellTally, WinnerTally
from ..studies.match.statistics import MatchStatistics
from .runs import ERRATIC, LONG_SEED, RIVALS, SELF_PLAY, long_run, played, quietly
from .shares import head, row, shares

FIGURES: dict[str, Callable[[MatchStatistics], Any]] = {
    "win rate": lambda stats: stats.win_rate(0),
    "first dealer": lambda stats: stats.win_rate_at(0),
    "skunks": lambda stats: stats.skunk_rate(),
    "double skunks": lambda stats: stats.skunk_rate(double=True),
    "margin": lambda stats: stats.margin(0),
    "deals": lambda stats: stats.deals_per_game(),
}


def _held(stats: MatchStatistics, truth: MatchStatistics) -> dict[str, bool]:
    return {n: not figure(stats).excludes(figure(truth).value) for n, figure in FIGURES.items()}


def match_coverage(
    players: tuple[str, ...], games: int, duplicate: bool, seeds: int, long: int, **how: Any
) -> dict[str, float]:
    """How often each interval of a match holds the truth.

    In a run of series, the first dealer's is held to what single games show.
    """
    truth = {n: figure(long_run(players, long, **how)).value for n, figure in FIGURES.items()}
    if "series" in how:
        truth["first dealer"] = FIGURES["first dealer"](long_run(players, 4 * long)).value
    setup, trials = make_setup(players, duplicate=duplicate, **how), []
    for seed in range(seeds):
        stats = MatchStatistics(played(setup, seed, games, GameTally))
        trials.append({n: not figure(stats).excludes(truth[n]) for n, figure in FIGURES.items()})
    return shares(trials)


def matches_table(seeds: int, long: int) -> Iterator[str]:
    yield head(f"{seeds:,} seeds", "games", *FIGURES)
    kinds = {"duplicate": (RIVALS, True), "independent": (RIVALS, False)}
    for name, (players, duplicate) in (kinds | {"self-play": (SELF_PLAY, True)}).items():
        for games in 10, 100, 2000:
            covered = match_coverage(players, games, duplicate, seeds, long)
            yield row(name, f"{games:,}", *covered.values())


def variants_table(seeds: int, long: int) -> Iterator[str]:
    yield head(f"{(seeds := seeds // 2):,} seeds of 500 games", *FIGURES)
    three = (*RIVALS, "greedy")
    for name, players, how in (
        ("expert against schell", ("expert", "schell"), {}),
        ("pub", RIVALS, {"rules": "pub", "first_deal": "cut"}),
        ("three", three, {"rules": "three"}),
        ("partners", RIVALS, {"rules": "partners"}),
    ):
        yield row(name, *match_coverage(players, 500, True, seeds, long // 10, **how).values())
    series = Series(best_of=7)
    covered = match_coverage(("schell", ERRATIC), 100, True, seeds, long // 50, series=series)
    yield row("100 series, best of 7", *covered.values())


def level_coverage(
    levels: Sequence[float], games: int, seeds: int, long: int
) -> dict[float, dict[str, float]]:
    """How often a match's intervals hold the truth at each level, on the same games."""
    truth, setup = long_run(RIVALS, long), make_setup(RIVALS)
    parts = [played(setup, seed, games, GameTally) for seed in range(seeds)]
    return {
        level: shares([_held(MatchStatistics(part, Level(level)), truth) for part in parts])
        for level in levels
    }


def levels_table(seeds: int, long: int) -> Iterator[str]:
    yield head(f"{seeds:,} seeds of 2,000 games", *FIGURES)
    for level, covered in level_coverage((0.5, 0.8, 0.99), 2000, seeds, long).items():
        yield row(f"at {Level(level)}", *covered.values())


def paired_coverage(
    players: tuple[str, ...], changed: Rules, games: int, seeds: int, long: int
) -> dict[str, float]:
    """How often the intervals for a change from the standard rules hold the truth."""
    setups = [make_setup(players, rules=rules) for rules in (STANDARD, changed)]
    by_place = len(set(players)) == 1
    cell = partial(CellTally, references=None, names={CELL: by_place})
    winners = partial(WinnerTally, by_place=by_place)

    def figures(seed: int, games: int) -> dict[str, Any]:
        usual, other = (Cell(played(s, seed, games, cell, winners), DEFAULT_LEVEL) for s in setups)
        return {
            "change in wins": other.less(usual),
            "winners changed": other.winners_changed(usual),
        }

    truth = figures(LONG_SEED, long)
    runs = (figures(seed, games).items() for seed in range(seeds))
    return shares([{n: not one.excludes(truth[n].value) for n, one in run} for run in runs])


def paired_table(seeds: int, long: int) -> Iterator[str]:
    yield head(f"{(seeds := seeds // 2):,} seeds of 500 games", "change in wins", "winners changed")
    for name, players, change in (
        ("schell alone, the dealer leading", SELF_PLAY, {"leads": "dealer"}),
        ("schell alone, the dealer showing first", SELF_PLAY, {"shows_first": "dealer"}),
        ("schell against greedy, heels worth 3", RIVALS, {"heels": 3}),
    ):
        covered = paired_coverage(players, STANDARD.replace(**change), 500, seeds, long // 10)
        yield row(name, *covered.values())


def merged_coverage(seeds: int, long: int) -> dict[str, float]:
    """How often the intervals hold when a fixed run is merged with one stopped on its width."""
    truth, trials = long_run(RIVALS, long), []
    for seed in range(seeds):
        with TemporaryDirectory() as folder:
            fixed, stopped = Path(folder, "fixed"), Path(folder, "stopped")
            quietly(match, *RIVALS, games=300, seed=2 * seed, out=fixed)
            quietly(match, *RIVALS, within="3%", seed=2 * seed + 1, out=stopped)
            trials.append(_held(merge(fixed, stopped).statistics, truth))
    return shares(trials)


def merged_table(seeds: int, long: int) -> Iterator[str]:
    yield head(f"{(seeds := seeds // 4):,} seeds", *FIGURES)
    yield row("300 games, merged with a run within 3%", *merged_coverage(seeds, long).values())
