"""A run: what was asked for, and the tallies so far. It is data alone, and holds no code."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from .. import __version__
from ..engine.entrants import Entrant
from ..engine.revisions import LATEST_REVISION
from ..engine.setup import Setup
from ..game.percentages import USUAL_LEVEL
from ..game.rules import Rules
from ..observers.tallies import Tallies

Json = dict[str, Any]


@dataclass(frozen=True)
class Part:
    """The games of one setup, from game 0 on. A match has one part, and a study has several."""

    setup: Setup
    played: int = 0  # games, or series
    tallies: Tallies = field(default_factory=dict)
    records: list[Json] = field(default_factory=list)  # its first few games, whole
    notes: list[str] = field(default_factory=list)  # what the players had to say


@dataclass
class Run:
    """A match or a study. Its `kind` names the code that plays it and the result that reads it."""

    kind: str
    rules: Rules
    players: list[Entrant]
    seed: int
    games: int  # as asked for; each kind says what it counts
    settings: Json = field(default_factory=dict)  # the options of its kind
    parts: dict[str, Part] = field(default_factory=dict)
    state: Json = field(default_factory=dict)  # what a study has decided so far
    finished: bool = False
    version: str = __version__
    folder: Path | None = None  # where it is stored
    manifest: Json | None = None  # exactly as stored, once it has been
    revision: int = LATEST_REVISION  # of the built-in players, in every part
    # Without a folder, the Parquet files of its rows are held here, by kind.
    row_files: dict[str, list[bytes]] = field(default_factory=dict, repr=False)

    @property
    def level(self) -> float:
        """The confidence level that it was played at, which any verdict keeps."""
        return self.settings.get("level", USUAL_LEVEL)


class SeedStart(NamedTuple):
    """From the run's game `first`, the games are this seed's from 0. The last seed has no end."""

    seed: int
    first: int


def seeds_of(run: Run) -> tuple[SeedStart, ...]:
    """A merged run has several, and numbers its games on from one seed's to the next's."""
    return tuple(SeedStart(**one) for one in run.settings.get("seeds", ())) or (
        SeedStart(run.seed, 0),
    )


def by_seed(seeds: Sequence[SeedStart], games: range) -> Iterator[tuple[SeedStart, range]]:
    """Some of a run's games, as each seed that has any of them numbers them."""
    ends = [*(one.first for one in seeds[1:]), games.stop]
    for one, end in zip(seeds, ends, strict=True):
        if own := range(max(games.start - one.first, 0), min(games.stop, end) - one.first):
            yield one, own
