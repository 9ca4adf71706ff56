"""The intervals of a review."""

from collections.abc import Iterator
from typing import Any

from ..studies.review.disagreements import Disagreements
from ..studies.review.habits import PARTS_A_POINT
from ..studies.review.plan import review
from ..studies.review.situations import measure, seek
from ..studies.review.statistics import PARTS_A_WIN, ReviewStatistics
from .runs import LONG_SEED, long_run, quietly
from .shares import head, row, shares


def _found(stats: ReviewStatistics) -> Iterator[Disagreements]:
    return Disagreements.read(stats.setup.rules, stats.row_files())


def _all_hold(estimates: dict[Any, Any], truth: dict[Any, Any]) -> bool:
    return not any(one.excludes(truth[key].value) for key, one in estimates.items() if key in truth)


def _situations_hold(stats: ReviewStatistics, truth: ReviewStatistics) -> bool:
    """Those that are listed, each as it is measured in the long run."""
    listed, group = {one.sentence: one for one in stats.situations}, stats.setup.group
    sought = [one for one in seek(_found(stats), stats.part.played, group)[0] if str(one) in listed]
    for true in measure(sought, _found(truth), 0, group):
        times, gained, *_ = true["sums"][0]
        if listed[true["sentence"]].wins_each.excludes(gained / times / PARTS_A_WIN):
            return False
    return True


def _groups_hold(stats: ReviewStatistics, truth: ReviewStatistics, tally: str) -> bool:
    deals = truth.tallies["losses"].total
    return not any(
        one.cost.excludes(
            truth.tallies[tally][one.kind, 1]
            / PARTS_A_POINT
            / deals(f"deals/{one.role.replace('both', '*')}")
        )
        for one in getattr(stats, tally)
    )


def review_coverage(pair: tuple[str, str], games: int, seeds: int, long: int) -> dict[str, float]:
    """How often a review's intervals hold the truth: those of a list, all at once.

    The edge's truth comes from a plain match, so it tests the board map as well as the interval.
    """

    def reviewed(seed: int, games: int) -> ReviewStatistics:
        return quietly(review, pair[0], against=pair[1], games=games, seed=seed).statistics

    truth, won = reviewed(LONG_SEED, long), long_run(pair, 20 * long).win_rate(0).value
    trials = []
    for stats in (reviewed(seed, games) for seed in range(seeds)):
        lost = [one.points_lost["total"] for one in (stats, truth)]
        assert stats.edge and stats.unexplained
        trial = {
            "edge": not stats.edge.excludes(won - 0.5),
            "unexplained": not stats.unexplained.excludes(0),
            "lead": _all_hold({"lead": stats.edge_by_kind["lead"]}, truth.edge_by_kind),
            "fourth street": not stats.edge_by_street[-1].excludes(truth.edge_by_street[-1].value),
            "points lost": _all_hold({"both": lost[0]["both"]}, lost[1]),
            "all squares": _all_hold(stats.edge_by_square, truth.edge_by_square),
            "all situations": _situations_hold(stats, truth),
        }
        trials.append(
            trial | {f"all {k}": _groups_hold(stats, truth, k) for k in ("habits", "mistakes")}
        )
    return shares(trials)


def reviews_table(seeds: int, long: int) -> Iterator[str]:
    covered = review_coverage(("greedy", "expert"), 1000, seeds := seeds // 4, long // 20)
    yield head(f"{seeds:,} seeds of 1,000 games", *covered)
    yield row("greedy against expert", *covered.values())
