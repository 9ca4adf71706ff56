"""The options that every run takes, each declared once.

A field here is a keyword of every study, a flag of its command, and a row of the API reference.
`criblab --help` imports this module, so it imports the rest of the library late.
"""

import math
import os
from collections.abc import Callable, Container, Mapping
from contextlib import AbstractContextManager
from numbers import Real
from typing import Annotated, Any, NamedTuple, TypedDict

from ..game.errors import InputError
from ..game.percentages import parse_level, read_within

MOST_WORKERS = 1024


class Option(NamedTuple):
    """What there is to say of a run option beside its name and type."""

    help: str
    metavar: str | None = None
    check: Callable[[Any], object] | None = None  # It raises InputError, and never sees None.
    repeat: bool = False  # Whether the command that continues a stopped run gives it again.
    python_only: bool = False
    flag: str | None = None  # if it is not the name


def _check_workers(workers: Any) -> None:
    from ..game.notation import whole_number

    whole_number(workers, "The number of workers", 1, MOST_WORKERS)


def _check_revision(revision: Any) -> None:
    from ..engine.revisions import parse_revision

    parse_revision(revision)


def _check_time_limit(limit: Any) -> None:
    if not (isinstance(limit, Real) and 0 < float(limit) < math.inf):
        raise InputError(f"The time limit must be a number of seconds above 0, not {limit!r}.")


# The command line reads a value as the first type of its union.
class PlayOptions(TypedDict, total=False):
    """The run options that also apply to a run that has its folder already."""

    level: Annotated[
        str | float | None,
        Option(
            "The confidence level: 0.99, 99 or 99%. By default 95%, or a stored run's own.",
            "LEVEL",
            parse_level,
            repeat=True,
        ),
    ]
    within: Annotated[
        str | float | None,
        Option(
            "Play until the headline figure is this precise: 0.1%. Any number of games is a cap.",
            "PRECISION",
            read_within,
            repeat=True,
        ),
    ]
    workers: Annotated[
        int | None,
        Option(
            "Processes to play on; all cores by default, and 1 stays in this one.",
            "W",
            _check_workers,
        ),
    ]
    scheduler: Annotated[
        str | None, Option("Play on the Dask cluster at this address.", "ADDRESS", repeat=True)
    ]
    time_limit: Annotated[
        float | None,
        Option(
            "Stop a plugin that spends more seconds than this on a decision.",
            "SECONDS",
            _check_time_limit,
            repeat=True,
        ),
    ]
    progress: Annotated[
        Callable[[int, int], None] | None,
        Option("Called with the games played and the games planned so far.", python_only=True),
    ]


class RunOptions(PlayOptions, total=False):
    """The keywords that every study takes. `level`, `within` and `revision` affect its result.

    On the command line each but `progress` is a flag, such as `--time-limit 2`.

    Example:
        >>> from criblab.reports import match
        >>> match("schell", "greedy", games=200, seed=1, workers=1, out="first").games
        200
    """

    out: Annotated[
        str | os.PathLike[str] | None,
        Option("Store the run in this folder, with checkpoints as it goes.", "DIR"),
    ]
    overwrite: Annotated[bool, Option("Replace a run that is already in its folder.")]
    revision: Annotated[
        int | None,
        Option("Play the built-in players as at this earlier revision.", "N", _check_revision),
    ]


def declared_options(kind: Any, but: Container[str] = ()) -> dict[str, Option]:
    """The options of a TypedDict. They are also written into its docstring, as its attributes."""
    found = {k: hint.__metadata__[0] for k, hint in kind.__annotations__.items() if k not in but}
    lines = "".join(f"        {name}: {option.help}\n" for name, option in found.items())
    example = "    Example:"
    kind.__doc__ = (kind.__doc__ or "").replace(example, f"    Attributes:\n{lines}\n{example}")
    return found


OPTIONS = declared_options(RunOptions)


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


def check_options(options: Mapping[str, Any]) -> None:
    for name, value in options.items():
        if name not in OPTIONS:
            raise TypeError(f"unexpected keyword argument {name!r}")
        if value is not None and (check := OPTIONS[name].check):
            check(value)
    if options.get("scheduler") and (options.get("workers") or options.get("time_limit")):
        raise InputError("A scheduler has its own workers, so it takes no workers or time limit.")


def repeated_flags(options: Mapping[str, Any]) -> list[str]:
    """The words that give the command to continue a run the options that are not stored."""
    words = []
    for name, option in OPTIONS.items():
        if not option.repeat or (value := options.get(name)) is None or value is False:
            continue
        words.append(flag_of(name))
        if value is not True:
            words.append(f"{value:g}" if isinstance(value, float) else str(value))
    return words


def while_loading(options: PlayOptions) -> AbstractContextManager[None]:
    """Check the options, and hold players to the time limit as they load: an import can loop."""
    from ..engine.time_limits import time_limit

    check_options(options)
    return time_limit(options.get("time_limit"))
