"""Are the error bars honest? The trials behind the tables of docs/statistics.md.

Each trial repeats a small run over many seeds and counts how often its interval holds the
truth, which is known by symmetry or taken from one long run on another seed.
"""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from ..sim.engine.setup import Setup
from ..sim.engine.strategy import BatchStrategy
from ..sim.game.rules import STANDARD, Rules
from ..sim.game.series import Series
from ..sim.observers.match_tallies import GameTally
from ..sim.observers.tallies import Moments
from ..sim.plugins.players import Player
from ..sim.plugins.setups import make_setup
from ..sim.running.chunks import SMALL_BATCH, Chunk, MakeObserver, play_chunk
from ..sim.storage.runs import Part, Run
from . import Estimate, Record, compare, match, merge, tournament, tune
from .render.wording import percent
from .stats import precision
from .stats.board import dealer_chances
from .stats.confidence import DEFAULT_LEVEL, Level
from .stats.estimates import rate
from .stats.jackknife import Replicates
from .stats.paired import Wins
from .studies.dealer.chart import ClubChart
from .studies.dealer.tallies import CribTally, RaceTally
from .studies.match.statistics import MatchStatistics
from .studies.review.mistakes import HALVES, PARTS_A_POINT
from .studies.review.statistics import ReviewStatistics
from .studies.review.tallies import LossTally
from .studies.scorecard.statistics import FIELD, MATCH, ScorecardStatistics
from .studies.scorecard.tallies import SpreadTally
from .studies.shared.paired_tallies import WinnerTally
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


def _played(setup: Setup, seed: int, games: int, observer: MakeObserver) -> Part:
    setup, games = replace(setup, seed=seed), setup.whole_groups(games)
    played = play_chunk(Chunk(setup, 0, games, [observer], batch=SMALL_BATCH))
    if played.error:
        raise played.error
    return Part(setup, games, played.tallies)


@cache
def long_run(players: tuple[Any, ...], games: int, **how: Any) -> MatchStatistics:
    return MatchStatistics(_played(make_setup(players, **how), LONG_SEED, games, GameTally))


def _share(hits: Sequence[Any]) -> float:
    return float(np.mean(hits))


def _shares(trials: Sequence[dict[str, bool]]) -> dict[str, float]:
    return {name: _share([trial[name] for trial in trials]) for name in trials[0]}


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
        stats = MatchStatistics(_played(setup, seed, games, GameTally))
        trials.append({n: not figure(stats).excludes(truth[n]) for n, figure in FIGURES.items()})
    return _shares(trials)


def paired_coverage(
    players: tuple[str, ...], changed: Rules, games: int, seeds: int, long: int
) -> dict[str, float]:
    """How often the intervals for a change from the standard rules hold the truth."""
    setups = [make_setup(players, rules=rules) for rules in (STANDARD, changed)]
    winners = partial(WinnerTally, by_place=len(set(players)) == 1)

    def figures(seed: int, games: int) -> dict[str, Any]:
        usual, other = (Wins.of(_played(setup, seed, games, winners), 0) for setup in setups)
        assert usual and other
        return {"change in wins": other.gap(usual), "winners changed": other.changed(usual)}

    truth = figures(LONG_SEED, long)
    runs = (figures(seed, games).items() for seed in range(seeds))
    return _shares([{n: not one.excludes(truth[n].value) for n, one in run} for run in runs])


@cache
def _reviewed(player: str, seed: int, games: int) -> ReviewStatistics:
    setup = make_setup((player, "expert"), duplicate=False)
    parts = {"match": _played(setup, seed, games, LossTally)}
    return ReviewStatistics(Run("review", STANDARD, [*setup.players], seed, games, parts=parts))


def review_coverage(player: str, games: int, seeds: int, long: int) -> dict[str, float]:
    """How often a review's intervals hold the truth: those of a list, all at once."""
    truth, trials = _reviewed(player, LONG_SEED, long), []

    def hold(stats: ReviewStatistics, tally: str) -> bool:
        lost, deals = truth.tallies[tally][:, 1] / PARTS_A_POINT, truth.moments.total
        return not any(
            one.cost.excludes(lost[one.kind] / deals(f"deals/{one.role.replace('both', '*')}"))
            for one in getattr(stats, tally)
        )

    for stats in (_reviewed(player, seed, games) for seed in range(seeds)):
        trial = {}
        for half in HALVES:
            found, true = (one.points_lost[half]["both"] for one in (stats, truth))
            trial[half] = bool(found and true and not found.excludes(true.value))
        trials.append(trial | {f"all {name}": hold(stats, name) for name in ("habits", "mistakes")})
    return _shares(trials)


def near_the_margin(players: tuple[Any, Any], seeds: int, long: int) -> dict[str, float]:
    """What `compare` says when the margin is the true edge, so that "equivalent" is just wrong."""
    wins = long_run(players, long).win_rate(0).value
    options: dict[str, Any] = {"margin": wins - 0.5, "split": False, "workers": 1}
    runs = [compare(*players, seed=seed, **options) for seed in range(seeds)]
    return {
        "true edge": wins - 0.5,
        **{one: _share([run.verdict == one for run in runs]) for one in ("equivalent", "worse")},
        "covered": _share([not run.adjusted_win_rate.excludes(wins) for run in runs]),
    }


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
        "gain": _share([not gain.excludes(0) for gain in gains]),
        "a false gain": _share([gain.low > 0 for gain in gains]),
    }


def _held(stats: MatchStatistics, truth: MatchStatistics) -> dict[str, bool]:
    return {n: not figure(stats).excludes(figure(truth).value) for n, figure in FIGURES.items()}


def level_coverage(
    levels: Sequence[float], games: int, seeds: int, long: int
) -> dict[float, dict[str, float]]:
    """How often a match's intervals hold the truth at each level, on the same games."""
    truth, setup = long_run(RIVALS, long), make_setup(RIVALS)
    parts = [_played(setup, seed, games, GameTally) for seed in range(seeds)]
    return {
        level: _shares([_held(MatchStatistics(part, Level(level)), truth) for part in parts])
        for level in levels
    }


def _quietly(study: Callable[..., Any], *players: Any, **options: Any) -> Any:
    """One of many runs, without its forecast."""
    log = logging.getLogger("criblab")
    was, log.disabled = log.disabled, True
    try:
        return study(*players, workers=1, **options)
    finally:
        log.disabled = was


def within_coverage(
    study: Callable[..., Any],
    players: tuple[str, ...],
    truth: float,
    seeds: int,
    **options: Any,
) -> tuple[int, float]:
    """The mean games that a precision takes, and how often the first headline then holds."""
    runs = (_quietly(study, *players, seed=seed, **options) for seed in range(seeds))
    games, held = zip(
        *((run.games, not run.headline[0].excludes(truth)) for run in runs), strict=True
    )
    return round(_share(games)), _share(held)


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
    return round(_share(games)), _share(held)


def merged_coverage(seeds: int, long: int) -> dict[str, float]:
    """How often the intervals hold when a fixed run is merged with one stopped on its width."""
    truth, trials = long_run(RIVALS, long), []
    for seed in range(seeds):
        with TemporaryDirectory() as folder:
            fixed, stopped = Path(folder, "fixed"), Path(folder, "stopped")
            _quietly(match, *RIVALS, games=300, seed=2 * seed, out=fixed)
            _quietly(match, *RIVALS, within="3%", seed=2 * seed + 1, out=stopped)
            trials.append(_held(merge(fixed, stopped).statistics, truth))
    return _shares(trials)


def _scorecard(players: tuple[str, str], seed: int, games: int) -> ScorecardStatistics:
    parts = {MATCH: _played(make_setup(players), seed, games, SpreadTally)}
    parts[FIELD] = _played(make_setup([players[1]] * 2), seed, games // 2, SpreadTally)
    settings = {
        "length": 12,
        "field": 24,
        "first_deal": "alternate",
        "record": None,
        "skunks": None,
    }
    return ScorecardStatistics(Run("scorecard", STANDARD, [], seed, games, settings, parts))


CARD_FIGURES: dict[str, Callable[[ScorecardStatistics], Any]] = {
    "twelve points": lambda stats: stats.twelve_points(stats.own),
    "grand slam": lambda stats: stats.grand_slam(stats.own),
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
    """How often a scorecard's intervals hold the truth, for 12 games in a field of 24."""
    known = _scorecard(players, LONG_SEED, long)
    truth = {name: figure(known).value for name, figure in CARD_FIGURES.items()}
    runs = (_scorecard(players, seed, games) for seed in range(seeds))
    return _shares(
        [{n: not one(run).excludes(truth[n]) for n, one in CARD_FIGURES.items()} for run in runs]
    )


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
    return _shares(trials)


def _chart(seed: int, games: int) -> ClubChart:
    """As in a dealer study, the cribs come from a twentieth of the games."""
    setup = make_setup(SELF_PLAY)
    races = _played(setup, seed, games, RaceTally).tallies
    by_need = dealer_chances(races["totals"], races["strides"], STANDARD.target)
    cribs = _played(setup, seed, max(games // 20, 500), CribTally)
    return ClubChart(Replicates(by_need[::-1, ::-1], games), cribs)


def chart_coverage(games: int, seeds: int, long: int) -> dict[str, float]:
    """How often the intervals of the chart for the club table hold the truth."""
    truth, holes, wins, cribs = _chart(LONG_SEED, long), [], [], []
    for chart in (_chart(seed, games) for seed in range(seeds)):
        for found, true in zip(chart.stretches, truth.stretches, strict=True):
            holes.append(not found.best_hole.excludes(true.best_hole.value))
            wins.append(not found.win_rate.excludes(true.win_rate.value))
        cribs += _holds(chart.cribs, {throw: one.value for throw, one in truth.cribs.items()})
    return {"best holes": _share(holes), "their win rates": _share(wins), "cribs": _share(cribs)}


def _row(*cells: object) -> str:
    return "| " + " | ".join(f"{c:.1%}" if isinstance(c, float) else str(c) for c in cells) + " |"


def _head(*headings: str) -> str:
    return f"{_row(*headings)}\n{_row(*['---'] * len(headings))}"


def _matches(seeds: int, long: int) -> Iterator[str]:
    yield _head(f"{seeds:,} seeds", "games", *FIGURES)
    kinds = {"duplicate": (RIVALS, True), "independent": (RIVALS, False)}
    for name, (players, duplicate) in (kinds | {"self-play": (SELF_PLAY, True)}).items():
        for games in 10, 100, 2000:
            covered = match_coverage(players, games, duplicate, seeds, long)
            yield _row(name, f"{games:,}", *covered.values())


def _variants(seeds: int, long: int) -> Iterator[str]:
    yield _head(f"{(seeds := seeds // 2):,} seeds of 500 games", *FIGURES)
    three = (*RIVALS, "greedy")
    for name, players, how in (
        ("expert against schell", ("expert", "schell"), {}),
        ("pub", RIVALS, {"rules": "pub", "first_deal": "cut"}),
        ("three", three, {"rules": "three"}),
        ("partners", RIVALS, {"rules": "partners"}),
    ):
        yield _row(name, *match_coverage(players, 500, True, seeds, long // 10, **how).values())
    series = Series(best_of=7)
    covered = match_coverage(("schell", ERRATIC), 100, True, seeds, long // 50, series=series)
    yield _row("100 series, best of 7", *covered.values())


def _paired(seeds: int, long: int) -> Iterator[str]:
    yield _head(
        f"{(seeds := seeds // 2):,} seeds of 500 games", "change in wins", "winners changed"
    )
    for name, players, change in (
        ("schell alone, the dealer leading", SELF_PLAY, {"leads": "dealer"}),
        ("schell alone, the dealer showing first", SELF_PLAY, {"shows_first": "dealer"}),
        ("schell against greedy, heels worth 3", RIVALS, {"heels": 3}),
    ):
        covered = paired_coverage(players, STANDARD.replace(**change), 500, seeds, long // 10)
        yield _row(name, *covered.values())


def _reviews(seeds: int, long: int) -> Iterator[str]:
    yield _head(f"{(seeds := seeds // 4):,} seeds", "games", *HALVES, "all habits", "all mistakes")
    for games in 100, 1000:
        yield _row(
            "greedy", f"{games:,}", *review_coverage("greedy", games, seeds, long // 20).values()
        )


def _margin(seeds: int, long: int) -> Iterator[str]:
    yield _head(f"{(seeds := seeds // 5):,} seeds", "true edge", "equivalent", "worse", "covered")
    careless = "schell", Player("schell", overlook=0.002)
    for name, players in ("greedy", RIVALS), ("itself, overlooking 0.2%", careless):
        yield _row(f"schell against {name}", *near_the_margin(players, seeds, long // 4).values())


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


def _tunings(seeds: int, long: int) -> Iterator[str]:
    covered = gain_coverage(seeds := seeds // 4)
    yield _head(f"{seeds:,} seeds", *covered)
    yield _row("tuning on 1,000 games", *covered.values())


def _levels(seeds: int, long: int) -> Iterator[str]:
    yield _head(f"{seeds:,} seeds of 2,000 games", *FIGURES)
    for level, covered in level_coverage((0.5, 0.8, 0.99), 2000, seeds, long).items():
        yield _row(f"at {Level(level)}", *covered.values())


def _stopping(seeds: int, long: int) -> Iterator[str]:
    yield _head(f"{(trials := 5 * seeds):,} trials", "within", "level", "mean games", "covered")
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
        yield _row(name, f"{100 * within:g}%", str(Level(level)), f"{games:,}", covered)


def _within(seeds: int, long: int) -> Iterator[str]:
    yield _head("schell against greedy", "within", "seeds", "mean games", "covered")
    wins = long_run(RIVALS, long).win_rate(0).value
    for name, study, parts, options in (
        ("a match", match, 4, {}),
        ("a match, adjusted for luck", match, 10, {"adjust": True}),
        ("a comparison", compare, 40, {"split": False}),
    ):
        count = max(seeds // parts, 1)
        games, covered = within_coverage(study, RIVALS, wins, count, within="2%", **options)
        yield _row(name, "2%", f"{count:,}", f"{games:,}", covered)


def _merged(seeds: int, long: int) -> Iterator[str]:
    yield _head(f"{(seeds := seeds // 4):,} seeds", *FIGURES)
    yield _row("300 games, merged with a run within 3%", *merged_coverage(seeds, long).values())


def _scorecards(seeds: int, long: int) -> Iterator[str]:
    yield _head(f"{(seeds := seeds // 4):,} seeds", "games", *CARD_FIGURES)
    for players, games in (RIVALS, 100), (RIVALS, 2000), (SELF_PLAY, 2000):
        covered = scorecard_coverage(players, games, seeds, long)
        yield _row(" against ".join(players), f"{games:,}", *covered.values())


def _records(seeds: int, long: int) -> Iterator[str]:
    yield _head(
        f"{(seeds := 5 * seeds):,} records", "games", "win rate", "share of points", "an edge shown"
    )
    for name, chances in ("equals", (0.07, 0.43, 0.43, 0.07)), ("56%", (0.09, 0.47, 0.39, 0.05)):
        for games in 18, 200:
            yield _row(name, games, *record_coverage(chances, games, seeds).values())


def _charts(seeds: int, long: int) -> Iterator[str]:
    covered = chart_coverage(2000, seeds := seeds // 8, long)
    yield _head(f"{seeds:,} seeds", *covered)
    yield _row("2,000 games of schell", *covered.values())


TRIALS = {"matches": _matches, "variants": _variants, "paired": _paired, "reviews": _reviews}
TRIALS |= {"compare": _compare, "margin": _margin, "luck": _luck, "tournaments": _tournaments}
TRIALS |= {"tunings": _tunings, "levels": _levels, "stopping": _stopping}
TRIALS |= {"within": _within, "merged": _merged}
TRIALS |= {"scorecards": _scorecards, "records": _records, "charts": _charts}
