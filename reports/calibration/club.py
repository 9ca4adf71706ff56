"""The intervals for club play: scorecards, records and the chart for the club table."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ...sim.game.rules import STANDARD
from ...sim.plugins.setups import make_setup
from ...sim.storage.runs import Run
from .. import Estimate, Record
from ..stats.board import dealer_chances
from ..stats.confidence import DEFAULT_LEVEL
from ..stats.estimates import share as share_of
from ..stats.jackknife import Replicates
from ..studies.dealer.chart import ClubChart
from ..studies.dealer.tallies import CribTally, RaceTally
from ..studies.scorecard.record import read_record
from ..studies.scorecard.statistics import FIELD, MATCH, ScorecardStatistics
from ..studies.scorecard.tallies import SpreadTally
from .runs import LONG_SEED, RIVALS, SELF_PLAY, played
from .shares import head, holds, row, share, shares


def _scorecard(
    players: tuple[str, str], seed: int, games: int, length: int = 12, field: int = 34
) -> ScorecardStatistics:
    setup = make_setup(players)
    parts = {MATCH: played(setup, seed, games, SpreadTally)}
    if players[0] != players[1]:
        among_itself = replace(setup, players=setup.players[1:] * 2)
        parts[FIELD] = played(among_itself, seed, games // 2, SpreadTally)
    settings = {"length": length, "field": field, "first_deal": "alternate"}
    settings |= read_record(None, None)
    return ScorecardStatistics(Run("scorecard", STANDARD, [], seed, games, settings, parts))


CARD_FIGURES: dict[str, Callable[[ScorecardStatistics], Any]] = {
    "twelve points": lambda stats: stats.own.twelve_points,
    "grand slam": lambda stats: stats.own.grand_slam,
    "8 wins or more": lambda stats: stats.own.wins.at_least(8)[0],
    "just 13 points": lambda stats: stats.own.points.exactly(np.array([13]))[0],
    "spread of 100": lambda stats: stats.own.spread.at_least(100)[0],
    "mean points": lambda stats: stats.own.points.mean,
    "top quarter": lambda stats: stats.top_quarter,
    "on with 16": lambda stats: stats.top_quarter_with.get(16, Estimate(0, 0, 0)),
}


def scorecard_coverage(
    players: tuple[str, str], games: int, seeds: int, long: int
) -> dict[str, float]:
    """How often a scorecard's intervals hold the truth, for 12 games in a field of 34."""
    known = _scorecard(players, LONG_SEED, long)
    truth = {name: figure(known).value for name, figure in CARD_FIGURES.items()}
    runs = (_scorecard(players, seed, games) for seed in range(seeds))
    return shares(
        [{n: not one(run).excludes(truth[n]) for n, one in CARD_FIGURES.items()} for run in runs]
    )


def scorecards_table(seeds: int, long: int) -> Iterator[str]:
    yield head(f"{(seeds := seeds // 4):,} seeds", "games", *CARD_FIGURES)
    for players, games in (RIVALS, 100), (RIVALS, 2000), (SELF_PLAY, 2000):
        covered = scorecard_coverage(players, games, seeds, long)
        yield row(" against ".join(players), f"{games:,}", *covered.values())


def in_whole_rounds(stats: ScorecardStatistics, qualifiers: int) -> Estimate:
    """The chance of going on where one player's win is another's loss, in a field of any size."""
    return share_of(int(stats.whole_rounds(qualifiers)[0].sum()), qualifiers)


def fields_table(seeds: int, long: int) -> Iterator[str]:
    """How far the chance of going on is out in fields whose cards are taken as independent."""
    qualifiers = 100 * seeds
    yield head("schell among greedy", "field", "independent cards", f"{qualifiers:,} qualifiers")
    for length, field in (22, 100), (22, 34), (9, 34):
        stats = _scorecard(RIVALS, LONG_SEED, long // 10, length, field)
        assert stats.top_quarter
        drawn = in_whole_rounds(stats, qualifiers)
        yield row(f"{length} games", field, stats.top_quarter.value, f"{drawn:.1%}")


def small_field_coverage(field: int, games: int, seeds: int, long: int) -> dict[str, float]:
    """The same for the chance of going on after nine games, where whole qualifiers are drawn."""
    known = _scorecard(RIVALS, LONG_SEED, long, 9, field)
    counts, doubtful = known.whole_rounds(4 * long // field), known.top_quarter_with
    points = min(doubtful, key=lambda points: abs(doubtful[points].value - 0.5))
    in_all, with_those = counts[0].sum() / counts.sum(), counts[0, points] / counts[:, points].sum()
    trials = []
    for run in (_scorecard(RIVALS, seed, games, 9, field) for seed in range(seeds)):
        assert run.top_quarter
        trial = {"top quarter": not run.top_quarter.excludes(in_all)}
        trials.append(trial | {"at the cut": not run.top_quarter_with[points].excludes(with_those)})
    return shares(trials)


def small_fields_table(seeds: int, long: int) -> Iterator[str]:
    yield head(
        f"{(seeds := seeds // 4):,} seeds", "games", "top quarter", "with the most doubtful score"
    )
    for field, games in (2, 20_000), (8, 2000), (32, 20_000):
        covered = small_field_coverage(field, games, seeds, long)
        yield row(f"a field of {field}", f"{games:,}", *covered.values())


def record_coverage(chances: Sequence[float], games: int, seeds: int) -> dict[str, float]:
    """The same for records drawn with these chances of a skunk, a win, a loss and a skunk taken."""
    wins, points = sum(chances[:2]), np.multiply(chances, [3, 2, 2, 3])
    trials = []
    for given, won, lost, taken in np.random.default_rng(0).multinomial(games, chances, seeds):
        record = Record(given + won, lost + taken, (given, taken), DEFAULT_LEVEL)
        assert record.point_share
        trial = {"win rate": not record.win_rate.excludes(wins)}
        trial["share of points"] = not record.point_share.excludes(points[:2].sum() / points.sum())
        trials.append(trial | {"an edge shown": record.verdict != "undecided"})
    return shares(trials)


def records_table(seeds: int, long: int) -> Iterator[str]:
    yield head(
        f"{(seeds := 5 * seeds):,} records", "games", "win rate", "share of points", "an edge shown"
    )
    for name, chances in ("equals", (0.07, 0.43, 0.43, 0.07)), ("56%", (0.09, 0.47, 0.39, 0.05)):
        for games in 18, 200:
            yield row(name, games, *record_coverage(chances, games, seeds).values())


def _chart(seed: int, games: int) -> ClubChart:
    """As in a dealer study, the cribs come from a twentieth of the games."""
    setup = make_setup(SELF_PLAY)
    races = played(setup, seed, games, RaceTally).tallies
    by_need = dealer_chances(races["totals"], races["strides"], STANDARD.target)
    cribs = played(setup, seed, max(games // 20, 500), CribTally)
    return ClubChart(Replicates(by_need[::-1, ::-1], games), cribs)


def chart_coverage(games: int, seeds: int, long: int) -> dict[str, float]:
    """How often the intervals of the chart for the club table hold the truth."""
    truth, holes, wins, cribs = _chart(LONG_SEED, long), [], [], []
    for chart in (_chart(seed, games) for seed in range(seeds)):
        for found, true in zip(chart.stretches, truth.stretches, strict=True):
            holes.append(not found.best_hole.excludes(true.best_hole.value))
            wins.append(not found.win_rate.excludes(true.win_rate.value))
        cribs += holds(chart.cribs, {throw: one.value for throw, one in truth.cribs.items()})
    return {"best holes": share(holes), "their win rates": share(wins), "cribs": share(cribs)}


def charts_table(seeds: int, long: int) -> Iterator[str]:
    covered = chart_coverage(2000, seeds := seeds // 8, long)
    yield head(f"{seeds:,} seeds", *covered)
    yield row("2,000 games of schell", *covered.values())
