"""The intervals of `analyse`: the cost of one choice, and a player's means over a season."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ...sim import replay
from .. import Estimate, analyse
from ..studies.analyse.statistics import MOST_ROLLOUT_DEALS, AnalyseStatistics
from ..studies.review.habits import HABITS
from .runs import LONG_SEED, RIVALS
from .shares import head, holds, row, share, shares

TERMS = "luck", "cost", "cost/discarding", "cost/pegging", "adjusted_win_rate"
DEALS = 64  # as in a long season


def _analysed(games: int, deals: int, seed: int) -> AnalyseStatistics:
    records = replay(list(RIVALS), range(games), seed=0, duplicate=False)
    return analyse(records, deals=deals, seed=seed, workers=1).statistics


def _covers(found: Estimate | None, truth: Estimate | None) -> bool:
    assert found and truth
    return not found.excludes(truth.value)


def choice_coverage(games: int, deals: int, seeds: int, long: int) -> float:
    """How often a choice's cost holds the truth, where both runs pick the same best choice."""

    def costs(deals: int, seed: int) -> dict[tuple[int, int, str], Estimate]:
        stats = _analysed(games, deals, seed)
        return {
            (game, k, one.best): stats.cost_of(one)
            for game, ledger in enumerate(stats.ledgers)
            for k, one in enumerate(ledger.decisions)
            if one.habit is not None
        }

    truth, held = {key: one.value for key, one in costs(long, LONG_SEED).items()}, []
    for found in (costs(deals, seed) for seed in range(seeds)):
        held += holds({key: one for key, one in found.items() if key in truth}, truth)
    return share(held)


def season_coverage(
    sizes: Sequence[int], seasons: int, games: int, deals: int = DEALS
) -> dict[int, dict[str, float]]:
    """How often both players' intervals hold the truth, by the games in a season.

    Seasons are drawn with replacement from some analysed games, whose own means are thus the truth.
    """
    pool, random = _analysed(games, deals, LONG_SEED), np.random.default_rng(0)

    def habit_cost(name: str, decision: str, habit: str) -> float:
        costs = (
            one.cost
            for game, ledger in enumerate(pool.ledgers)
            for one in pool.departures(game)
            if ledger.players[one.seat] == name and HABITS[one.habit or 0] == (decision, habit)
        )
        return sum(costs) / games

    habits = {(name, *habit): habit_cost(name, *habit) for name in pool.names for habit in HABITS}

    def trials(size: int) -> Iterator[dict[str, bool]]:
        drawn = enumerate(random.choice(pool.run.state["ledgers"], size))
        ledgers = [one | {"pack": str(k)} for k, one in drawn]  # so that no two are duplicates
        season = AnalyseStatistics(replace(pool.run, state={"ledgers": ledgers}))
        for name, truth in pool.players.items():
            found = season.players[name]
            held = {term: _covers(found[term], truth[term]) for term in TERMS}
            listed = {(name, one.decision, one.habit): one.cost for one in season.habits[name]}
            yield held | {"all habits": all(holds(listed, habits))}

    return {size: shares([one for _ in range(seasons) for one in trials(size)]) for size in sizes}


def analyses_table(seeds: int, long: int) -> Iterator[str]:
    seeds, games = seeds // 4, long // 8000
    yield head(f"{seeds:,} seasons from {games:,} games", *TERMS, "all habits")
    for size, covered in season_coverage((5, 20, 100), seeds, games).items():
        yield row(f"{size} games", *covered.values())


def choices_table(seeds: int, long: int) -> Iterator[str]:
    covered = choice_coverage(2, DEALS, seeds := seeds // 10, min(long // 500, MOST_ROLLOUT_DEALS))
    yield head(f"{seeds:,} seeds", "covered")
    yield row(f"each costly choice in two games, on {DEALS} deals", covered)
