"""The options that every run takes."""

import math
import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from numbers import Real
from typing import TypedDict

from ..engine.time_limits import time_limit
from ..game.errors import InputError
from ..game.notation import whole_number

MOST_WORKERS = 1024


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
