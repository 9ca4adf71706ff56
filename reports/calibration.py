"""Are the error bars honest? The trials behind the tables of docs/statistics.md.

Each trial repeats a small run over many seeds and counts how often its 95% interval holds the
truth, which is known by symmetry or taken from one long run on another seed.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import combinations
from typing import Any

import numpy as np

from ..sim.observers.match_tallies import GameTally
from ..sim.plugins.players import Player
from ..sim.plugins.setups import make_setup
from ..sim.running.chunks import Chunk, play_chunk
from ..sim.storage.runs import Part
from . import Estimate, compare, match, tournament
from .render.wording import percent
from .studies.match.statistics import MatchStatistics
from .studies.tournament.statistics import TournamentStatistics

LONG_SEED = 2**40
RIVALS, SELF_PLAY = ("schell", "greedy"), ("schell", "schell")
# Copies of this one are exactly equal, and still play the same cards differently.
ERRATIC = "schell+random"

FIGURES: dict[str, Callable[[MatchStatistics], Any]] = {
    "win rate": lambda stats: stats.win_rate(0),
    "first dealer": lambda stats: stats.win_rate_at(0),
    "skunks": lambda stats: stats.skunk_rate(),
    "double skunks": lambda stats: stats.skunk_rate(double=True),
    "margin": lambda stats: stats.margin(0),
    "deals": lambda stats: stats.deals_per_game(),
}


@cache
def long_run(players: tuple[str, str], games: int) -> MatchStatistics:
    return match(*players, games=games, seed=LONG_SEED, workers=1).statistics


def _share(hits: Sequence[Any]) -> float:
    return float(np.mean(hits))


def match_coverage(
    players: tuple[str, str], games: int, duplicate: bool, seeds: int, long: int
) -> dict[str, float]:
    """How often each interval of a match holds the truth."""
    truth = {name: figure(long_run(players, long)).value for name, figure in FIGURES.items()}
    setup, covered = make_setup(players, duplicate=duplicate), []
    for seed in range(seeds):
        played = play_chunk(Chunk(replace(setup, seed=seed), 0, games, [GameTally]))
        stats = MatchStatistics(Part(setup, games, played.tallies))
        covered.append(
            [not figure(stats).excludes(truth[name]) for name, figure in FIGURES.items()]
        )
    return dict(zip(FIGURES, np.mean(covered, axis=0).tolist(), strict=True))


def false_winners(player: str, games: int, seeds: int) -> float:
    """How often `compare` names a winner between two copies, with no margin to stop it sooner."""
    options: dict[str, Any] = {"margin": 0, "games": games, "split": False, "workers": 1}
    verdicts = [compare(player, player, seed=seed, **options).verdict for seed in range(seeds)]
    return _share([verdict != "undecided" for verdict in verdicts])


def stopped_coverage(seeds: int, long: int) -> dict[str, float]:
    """How often the intervals of `compare` hold the truth where it stops."""
    truth = long_run(RIVALS, long)
    wins, lead = truth.win_rate(0).value, truth.margin(0).value
    runs = [compare(*RIVALS, seed=seed, split=False, workers=1) for seed in range(seeds)]
    return {
        "win rate": _share([not run.win_rate.excludes(wins) for run in runs]),
        "adjusted win rate": _share([not run.adjusted_win_rate.excludes(wins) for run in runs]),
        "points a game": _share([not run.points_per_game.excludes(lead) for run in runs]),
        "right verdict": _share([run.verdict == "better" for run in runs]),
    }


def _holds(estimates: dict[Any, Estimate], truths: dict[Any, float]) -> list[bool]:
    return [not estimate.excludes(truths[key]) for key, estimate in estimates.items()]


def rating_coverage(games: int, seeds: int, long: int) -> dict[str, float]:
    """How often ratings and gaps hold the truth, and how often equals are told apart."""
    field = [*RIVALS, "folk", *(Player(ERRATIC, name=name) for name in "ab")]

    def standings(games: int, seed: int) -> TournamentStatistics:
        return tournament(*field, games=games, seed=seed, workers=1).statistics

    truth = {name: rating.value for name, rating in standings(long, LONG_SEED).ratings.items()}
    truth["a"] = truth["b"] = (truth["a"] + truth["b"]) / 2
    apart = {(a, b): truth[a] - truth[b] for a in truth for b in truth}
    ratings, gaps, wrong = [], [], []
    for table in (standings(games, seed) for seed in range(seeds)):
        ratings += _holds(table.ratings, truth)
        gaps += _holds({pair: gap for pair, (gap, _) in table.gaps.items()}, apart)
        wrong.append(any(holds and apart[pair] <= 0 for pair, (_, holds) in table.gaps.items()))
    return {"ratings": _share(ratings), "gaps": _share(gaps), "a false gap": _share(wrong)}


def _row(*cells: object) -> str:
    return "| " + " | ".join(f"{c:.1%}" if isinstance(c, float) else str(c) for c in cells) + " |"


def _head(*headings: str) -> str:
    return f"{_row(*headings)}\n{_row(*['---'] * len(headings))}"


def _matches(seeds: int, long: int) -> Iterator[str]:
    yield _head(f"{seeds:,} seeds", "games", *FIGURES)
    kinds = {"duplicate": (RIVALS, True), "independent": (RIVALS, False)}
    for name, (players, duplicate) in (kinds | {"self-play": (SELF_PLAY, True)}).items():
        for games in 100, 2000:
            covered = match_coverage(players, games, duplicate, seeds, long)
            yield _row(name, f"{games:,}", *covered.values())


def _compare(seeds: int, long: int) -> Iterator[str]:
    yield _head(f"{(seeds := seeds // 4):,} seeds", "share of runs")
    for player in ERRATIC, "random":
        yield _row(f"a winner named between copies of {player}", false_winners(player, 5000, seeds))
    for name, share in stopped_coverage(seeds, long).items():
        yield _row(f"schell against greedy: {name}", share)


def _luck(seeds: int, long: int) -> Iterator[str]:
    yield _head(
        "players", f"raw, {long:,} games", f"adjusted, {long // 10:,}", "duplicates", "in all"
    )
    for players in [*combinations(("folk", *RIVALS), 2), ("schell", ERRATIC)]:
        run = compare(
            *players, games=long // 10, min_games=long // 10, split=False, seed=0, workers=1
        )
        rates = long_run(players, long).win_rate(0), run.adjusted_win_rate
        gains = run.to_json()["variance_reduction_by_duplicates"], run.variance_reduction
        yield _row(" against ".join(players), *map(percent, rates), *(f"{g:.1f}×" for g in gains))


def _tournaments(seeds: int, long: int) -> Iterator[str]:
    covered = rating_coverage(200, seeds := seeds // 4, long // 20)
    yield _head(f"{seeds:,} seeds", *covered)
    yield _row("200 games a pairing", *covered.values())


TRIALS = {"matches": _matches, "compare": _compare, "luck": _luck, "tournaments": _tournaments}
