"""The intervals of runs that decide when to stop: comparisons, tunings and `within`."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np

from ...sim.engine.strategy import BatchStrategy
from ...sim.observers.tallies import Moments
from ...sim.plugins.players import Player
from .. import Estimate, compare, match, tune
from ..stats import precision
from ..stats.confidence import DEFAULT_LEVEL, Level
from ..stats.estimates import rate
from .runs import ERRATIC, RIVALS, long_run, quietly
from .shares import head, row, share


def false_winners(player: str, games: int, seeds: int) -> float:
    """How often `compare` names a winner between two copies, with no margin to stop it sooner."""
    options: dict[str, Any] = {"margin": 0, "games": games, "split": False, "workers": 1}
    verdicts = [compare(player, player, seed=seed, **options).verdict for seed in range(seeds)]
    return share([verdict != "undecided" for verdict in verdicts])


def stopped_coverage(seeds: int, long: int) -> dict[str, float]:
    """How often the intervals of `compare` hold the truth where it stops."""
    truth = long_run(RIVALS, long)
    wins, lead = truth.win_rate(0).value, truth.margin(0).value
    runs = [compare(*RIVALS, seed=seed, split=False, workers=1) for seed in range(seeds)]
    return {
        "win rate": share([not run.win_rate.excludes(wins) for run in runs]),
        "adjusted win rate": share([not run.adjusted_win_rate.excludes(wins) for run in runs]),
        "points a game": share([not run.points_per_game.excludes(lead) for run in runs]),
        "right verdict": share([run.verdict == "better" for run in runs]),
    }


def compare_table(seeds: int, long: int) -> Iterator[str]:
    yield head(f"{(seeds := seeds // 4):,} seeds", "share of runs")
    for player in ERRATIC, "random":
        yield row(f"a winner named between copies of {player}", false_winners(player, 5000, seeds))
    for name, covered in stopped_coverage(seeds, long).items():
        yield row(f"schell against greedy: {name}", covered)


def near_the_margin(players: tuple[Any, Any], seeds: int, long: int) -> dict[str, float]:
    """What `compare` says when the margin is the true edge, so that "equivalent" is just wrong."""
    wins = long_run(players, long).win_rate(0).value
    options: dict[str, Any] = {"margin": wins - 0.5, "split": False, "workers": 1}
    runs = [compare(*players, seed=seed, **options) for seed in range(seeds)]
    return {
        "true edge": wins - 0.5,
        **{one: share([run.verdict == one for run in runs]) for one in ("equivalent", "worse")},
        "covered": share([not run.adjusted_win_rate.excludes(wins) for run in runs]),
    }


def margin_table(seeds: int, long: int) -> Iterator[str]:
    yield head(f"{(seeds := seeds // 5):,} seeds", "true edge", "equivalent", "worse", "covered")
    careless = "schell", Player("schell", overlook=0.002)
    for name, players in ("greedy", RIVALS), ("itself, overlooking 0.2%", careless):
        yield row(f"schell against {name}", *near_the_margin(players, seeds, long // 4).values())


class Salted(BatchStrategy):
    """Throws at random. Its parameter changes which throw, and so only its luck."""

    def __init__(self, salt: int = 0) -> None:
        self.salt = salt

    def discard(self, view: Any) -> np.ndarray:
        count = len(view.throws)
        return view.throws[((view.random() * count).astype(int) + self.salt) % count]

    def play(self, view: Any) -> np.ndarray:
        return view.points.argmax(axis=1)


def gain_coverage(seeds: int) -> dict[str, float]:
    """How often the gain of the luckiest of four equals holds 0, and how often it is claimed."""
    how: dict[str, Any] = {"against": "random", "rules": "short", "games": 1000, "workers": 1}
    runs = (tune(Salted, over={"salt": (1, 4)}, seed=seed, **how) for seed in range(seeds))
    gains = [run.gain for run in runs if run.gain]
    return {
        "gain": share([not gain.excludes(0) for gain in gains]),
        "a false gain": share([gain.low > 0 for gain in gains]),
    }


def tunings_table(seeds: int, long: int) -> Iterator[str]:
    covered = gain_coverage(seeds := seeds // 4)
    yield head(f"{seeds:,} seeds", *covered)
    yield row("tuning on 1,000 games", *covered.values())


def within_coverage(
    study: Callable[..., Any],
    players: tuple[str, ...],
    truth: float,
    seeds: int,
    **options: Any,
) -> tuple[int, float]:
    """The mean games that a precision takes, and how often the first headline then holds."""
    runs = (quietly(study, *players, seed=seed, **options) for seed in range(seeds))
    games, held = zip(
        *((run.games, not run.headline[0].excludes(truth)) for run in runs), strict=True
    )
    return round(share(games)), share(held)


def within_table(seeds: int, long: int) -> Iterator[str]:
    yield head("schell against greedy", "within", "seeds", "mean games", "covered")
    wins = long_run(RIVALS, long).win_rate(0).value
    for name, study, parts, options in (
        ("a match", match, 4, {}),
        ("a match, adjusted for luck", match, 10, {"adjust": True}),
        ("a comparison", compare, 40, {"split": False}),
    ):
        count = max(seeds // parts, 1)
        games, covered = within_coverage(study, RIVALS, wins, count, within="2%", **options)
        yield row(name, "2%", f"{count:,}", f"{games:,}", covered)


def stopping_coverage(
    chances: Sequence[float], within: float, trials: int, level: float = DEFAULT_LEVEL
) -> tuple[int, float]:
    """The same for the rule alone, on groups drawn with the `chances` of 0, 1 or more wins."""
    rng, size, ends = np.random.default_rng(0), len(chances) - 1, []
    counts = np.array([[1, size, wins] for wins in range(size + 1)])

    @cache
    def win_rate(*groups: int) -> Estimate:
        products = counts.T @ (counts * np.array(groups)[:, None])
        found = rate(Moments(("groups", "games", "won"), products), "won", level=Level(level))
        assert found
        return found

    for _ in range(trials):
        seen, games = np.zeros(size + 1, int), precision.FIRST_STAGE
        while True:
            seen += rng.multinomial(-(-games // size) - seen.sum(), chances)
            if (reached := precision.reach([found := win_rate(*seen)])) <= within:
                break
            games = precision.next_stage(games, precision.games_needed(games, reached, within))
        ends.append((games, not found.excludes(float(counts[:, 2] @ chances) / size)))
    games, held = zip(*ends, strict=True)
    return round(share(games)), share(held)


def stopping_table(seeds: int, long: int) -> Iterator[str]:
    yield head(f"{(trials := 5 * seeds):,} trials", "within", "level", "mean games", "covered")
    pairs = [0.072, 0.785, 0.143]  # schell's wins against greedy, in two games on the same cards
    for name, chances, within, level in (
        ("duplicate pairs", pairs, 0.02, 0.95),
        ("duplicate pairs", pairs, 0.01, 0.8),
        ("duplicate pairs", pairs, 0.02, 0.99),
        ("pairs that split 99 times in 100", [0.003, 0.99, 0.007], 0.003, 0.95),
        ("a chance of 10%", [0.9, 0.1], 0.01, 0.95),
        ("a chance of 1%", [0.99, 0.01], 0.005, 0.95),
        ("a chance of 0.2%", [0.998, 0.002], 0.002, 0.95),
        ("a chance of 0.2%", [0.998, 0.002], 0.002, 0.99),
    ):
        games, covered = stopping_coverage(chances, within, trials, level)
        yield row(name, f"{100 * within:g}%", str(Level(level)), f"{games:,}", covered)
