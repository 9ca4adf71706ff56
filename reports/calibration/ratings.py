"""The ratings of a tournament, and the gaps between them."""

from collections.abc import Iterator

from ...sim.plugins.players import Player
from .. import tournament
from ..studies.tournament.statistics import TournamentStatistics
from .runs import ERRATIC, LONG_SEED, RIVALS, quietly
from .shares import head, holds, row, share


def rating_coverage(games: int, seeds: int, long: int, adjust: bool = False) -> dict[str, float]:
    """How often ratings and gaps hold the truth, and how often equals are told apart."""
    field = [*RIVALS, "folk", *(Player(ERRATIC, name=name) for name in "ab")]

    def standings(games: int, seed: int, adjust: bool = False) -> TournamentStatistics:
        return quietly(tournament, *field, games=games, seed=seed, adjust=adjust).statistics

    truth = {name: rating.value for name, rating in standings(long, LONG_SEED).ratings.items()}
    truth["a"] = truth["b"] = (truth["a"] + truth["b"]) / 2
    apart = {(a, b): truth[a] - truth[b] for a in truth for b in truth}
    ratings, gaps, wrong = [], [], []
    for table in (standings(games, seed, adjust) for seed in range(seeds)):
        ratings += holds(table.ratings, truth)
        gaps += holds({pair: gap for pair, (gap, _) in table.gaps.items()}, apart)
        wrong.append(any(clear and apart[pair] <= 0 for pair, (_, clear) in table.gaps.items()))
    return {"ratings": share(ratings), "gaps": share(gaps), "a false gap": share(wrong)}


def tournaments_table(seeds: int, long: int) -> Iterator[str]:
    covered = rating_coverage(200, seeds := seeds // 4, long // 20)
    yield head(f"{seeds:,} seeds", *covered)
    yield row("200 games a pairing", *covered.values())


def adjusted_tournaments_table(seeds: int, long: int) -> Iterator[str]:
    covered = rating_coverage(400, seeds := seeds // 8, long // 10, adjust=True)
    yield head(f"{seeds:,} seeds", *covered)
    yield row("400 games a pairing, adjusted", *covered.values())
