"""The intervals of a measure's cells, of big hands, and of the chances given a first deal."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import polars as pl

from ...sim.observers.big_hand_tally import BigHandTally
from ...sim.observers.match_tallies import GameTally
from ...sim.observers.tally_names import measure_tally
from ...sim.plugins.setups import make_setup
from ...sim.running.chunks import MakeObserver
from ...sim.storage.runs import Part
from .. import Estimate, Measure
from ..stats.confidence import DEFAULT_LEVEL, Level
from ..studies.dealer.statistics import GIVEN, chances_given
from ..studies.dealer.tallies import FirstDealTally
from ..studies.match.statistics import MatchStatistics, big_hands, size_name
from ..studies.measures.definition import measure_json
from ..studies.measures.statistics import MeasureStatistics
from ..studies.measures.tallies import MeasureTally
from .runs import LEVELS, LONG_SEED, RIVALS, SELF_PLAY, played
from .shares import head, row, share

# Each estimate with the column of the table that it counts in, and a key of its own.
Found = Iterator[tuple[str, Any, Estimate]]
# A cell's truth is known well enough if the long run has this many groups in it.
_WELL_KNOWN = 1000
_FEW_GROUPS = 20


class Family(NamedTuple):
    """Many estimates from the tallies of one match."""

    players: tuple[str, ...]
    observers: Sequence[MakeObserver]
    estimates: Callable[[Part, Level], Found]

    def coverage(
        self, sizes: Sequence[int], seeds: int, long: int
    ) -> dict[tuple[int, Level], dict[str, float]]:
        """By games and level, the share of each column's intervals that hold the truth."""
        setup, covered = make_setup(self.players), {}
        known = played(setup, LONG_SEED, long, *self.observers)
        truth = {key: one.value for _, key, one in self.estimates(known, DEFAULT_LEVEL)}
        for games in sizes:
            parts = [played(setup, seed, games, *self.observers) for seed in range(seeds)]
            for level in LEVELS:
                held = defaultdict(list)
                for part in parts:
                    for column, key, one in self.estimates(part, level):
                        if key in truth:
                            held[column].append(not one.excludes(truth[key]))
                covered[games, level] = {column: share(hits) for column, hits in held.items()}
        return covered

    def table(self, sizes: Sequence[int], seeds: int, long: int) -> Iterator[str]:
        covered = self.coverage(sizes, seeds, long)
        columns = list(dict.fromkeys(column for shares in covered.values() for column in shares))
        yield head(f"{seeds:,} seeds", "level", *columns)
        for (games, level), shares in covered.items():
            yield row(f"{games:,} games", str(level), *(shares.get(one, "") for one in columns))


_crib, _thrown = pl.col("crib"), pl.col("dealer_throw").arr.get(0).cast(pl.String).str.head(1)
_MEASURES = [
    Measure("a share", "dealer_won", by=pl.col("dealer_start") // 10),
    Measure("a rare share", _crib >= 16, by="dealer"),
    Measure("a mean", _crib, by=_thrown),
    Measure("a mean a game", (pl.col("dealer_score") - pl.col("pone_score")).abs(), per="game"),
    Measure("rare large values", _crib * (_crib >= 16), by="dealer"),
    Measure("small cells", _crib, where=pl.col("deal") == 0, by=[_thrown, "dealer"]),
]
_ABOUT = list(map(measure_json, _MEASURES))


def _cells(part: Part, level: Level) -> Found:
    for about in _ABOUT:
        name = about["name"]
        for cell in MeasureStatistics(about, part.tallies[measure_tally(name)], level).cells:
            if cell.estimate and (part.setup.seed != LONG_SEED or cell.groups >= _WELL_KNOWN):
                few = f"cells of under {_FEW_GROUPS} groups" if cell.groups < _FEW_GROUPS else None
                yield few or name, (name, cell.key), cell.estimate


def _big_hands(part: Part, level: Level) -> Found:
    for one in big_hands(MatchStatistics(part, level)):
        if one.player is None:
            yield (name := size_name(one.show, one.least)), name, one.games


def _first_deals(part: Part, level: Level) -> Found:
    for given in GIVEN:
        for key, chance in chances_given(part.tallies, given, level).items():
            yield given, (given, key), chance.wins


CELLS = Family(RIVALS, [partial(MeasureTally, measures=_MEASURES)], _cells)
BIG_HANDS = Family(RIVALS, [GameTally, BigHandTally], _big_hands)
FIRST_DEALS = Family(SELF_PLAY, [FirstDealTally], _first_deals)


def measures_table(seeds: int, long: int) -> Iterator[str]:
    return CELLS.table((100, 2000), seeds // 4, long // 2)


def big_hands_table(seeds: int, long: int) -> Iterator[str]:
    return BIG_HANDS.table((100, 2000), seeds // 2, long)


def first_deals_table(seeds: int, long: int) -> Iterator[str]:
    return FIRST_DEALS.table((2000,), seeds // 5, long // 2)
