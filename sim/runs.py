"""A run: what was asked for, and the tallies so far. It is data alone, and holds no code."""

import math
import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from importlib.metadata import version
from numbers import Real
from pathlib import Path
from typing import Any, TypedDict

from .errors import CriblabError, InputError
from .notation import whole_number
from .players import Entrant
from .rules import Rules
from .setup import Setup
from .tallies import Tallies
from .time_limits import time_limit

MOST_WORKERS = 1024


class Mishap(CriblabError):
    """A failure of the machine, such as a full disk or a dead worker: the run can go on later."""


class RunOptions(TypedDict, total=False):
    """How a run is played. None of these changes its result."""

    workers: int | None
    """Processes to play on: all usable cores by default; 1 stays in this process."""
    out: str | os.PathLike[str] | None
    """A folder to store the run in, with checkpoints as it goes."""
    overwrite: bool
    """Whether to replace a run that is already in `out`."""
    progress: Callable[[int, int], None] | None
    """Called with the games played and the games planned so far."""
    time_limit: float | None
    """The seconds that a plugin may spend on one decision."""
    scheduler: str | None
    """The address of a Dask scheduler, whose workers then play the games."""


def check_options(options: RunOptions) -> None:
    for name in options.keys() - RunOptions.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {name!r}")
    if (workers := options.get("workers")) is not None:
        whole_number(workers, "The number of workers", 1, MOST_WORKERS)
    limit = options.get("time_limit")
    if limit is not None and not (isinstance(limit, Real) and 0 < float(limit) < math.inf):
        raise InputError(f"The time limit must be a number of seconds above 0, not {limit!r}.")
    if options.get("scheduler") and (workers or limit):
        raise InputError("A scheduler has its own workers, so it takes no workers or time limit.")


def while_loading(options: RunOptions) -> AbstractContextManager[None]:
    """Check the options, and hold players to the time limit as they load: an import can loop."""
    check_options(options)
    return time_limit(options.get("time_limit"))


def our_version() -> str:
    return version("criblab")


@dataclass(frozen=True)
class Part:
    """The games of one setup, from game 0 on. A match has one part, and a study has several."""

    setup: Setup
    played: int = 0  # games, or series
    tallies: Tallies = field(default_factory=dict)
    records: list[dict[str, Any]] = field(default_factory=list)  # its first few games, whole
    notes: list[str] = field(default_factory=list)  # what the players said about the rules


@dataclass
class Run:
    """A match or a study. Its `kind` names the code that plays it and the result that reads it."""

    kind: str
    rules: Rules
    players: list[Entrant]
    seed: int
    games: int  # as asked for; each kind says what it counts
    settings: dict[str, Any] = field(default_factory=dict)  # the kind's options, fit for JSON
    parts: dict[str, Part] = field(default_factory=dict)
    state: dict[str, Any] = field(default_factory=dict)  # what a study has decided so far
    finished: bool = False
    version: str = field(default_factory=our_version)
    folder: Path | None = None  # where it is stored
