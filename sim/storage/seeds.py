"""The seeds of a merged run. Its games are numbered on from one seed's to the next's."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .runs import Run


class SeedStart(NamedTuple):
    """From the run's game `first`, the games are this seed's from 0. The last seed has no end."""

    seed: int
    first: int


def seeds_of(run: Run) -> tuple[SeedStart, ...]:
    return tuple(SeedStart(**one) for one in run.settings.get("seeds", ())) or (
        SeedStart(run.seed, 0),
    )


def by_seed(seeds: Sequence[SeedStart], games: range) -> Iterator[tuple[SeedStart, range]]:
    """Some of a run's games, as each seed that has any of them numbers them."""
    ends = [*(one.first for one in seeds[1:]), games.stop]
    for one, end in zip(seeds, ends, strict=True):
        if own := range(max(games.start - one.first, 0), min(games.stop, end) - one.first):
            yield one, own
