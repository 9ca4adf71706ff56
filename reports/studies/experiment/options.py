"""The options of an experiment. A field here is a keyword and a flag of each study that has cells.

`criblab --help` imports this module, so it imports nothing that is slow to load.
"""

from collections.abc import Sequence
from typing import Annotated, Any, TypedDict

from ....sim.running.options import Option, RunOptions, declared_options

# The command line reads a value as the first type of its union.
_BySeat = list[str] | Sequence[Any]


class StartOptions(TypedDict, total=False):
    """How games begin."""

    start: Annotated[
        str | None,
        Option("Play on from a position, taking each score in turn: '100-91*'.", "POSITION"),
    ]
    hands: Annotated[
        _BySeat,
        Option(
            "Fix the first hand of the position's first score; again for the next seat.",
            "CARDS",
            flag="--hand",
        ),
    ]
    kept: Annotated[_BySeat, Option("Fix cards that it keeps; again for the next seat.", "CARDS")]
    thrown: Annotated[
        _BySeat, Option("Fix cards that it throws; again for the next seat.", "CARDS")
    ]
    starter: Annotated[str | Any, Option("Fix the first starter.", "CARD")]
    played: Annotated[
        str | Sequence[Any],
        Option("The cards laid so far; the position is the score now.", "CARDS"),
    ]
    first_deal: Annotated[
        str, Option("rotate (the default), cut, or fixed on the first player.", "HOW")
    ]
    duplicate: Annotated[
        bool,
        Option("Deal every game fresh cards (in Python, duplicate=False).", flag="--independent"),
    ]


class ExperimentOptions(StartOptions, RunOptions, total=False):
    """The keywords of `match`, `compare`, `tournament`, `sweep`, `tune` and `dealer`.

    They take those of `RunOptions` too. A study refuses, with the reason, one that has no meaning
    for it. On the command line each but `measures` is a flag.

    Example:
        >>> from criblab.reports import compare
        >>> compare("schell", "random", start="100-91*", games=400, seed=1).verdict
        'better'
    """

    scale: Annotated[
        str | tuple[int, int, int] | None,
        Option("Play for game points for a win/skunk/double skunk: 1/2/4, or acc.", "W/S/D"),
    ]
    adjust: Annotated[bool, Option("Also give the results with the luck of the cards taken out.")]
    reference: Annotated[
        str | None,
        Option(
            "The player that plays the extra deals on which luck is measured: a built-in, or self "
            "for each player itself. By default, the one most like each player.",
            "PLAYER",
        ),
    ]
    keep: Annotated[
        list[str] | Sequence[str], Option("Store rows of: games, deals, decisions.", "ROWS")
    ]
    measures: Annotated[
        Any, Option("A `Measure`, or several, to count as the games are played.", python_only=True)
    ]


OPTIONS = declared_options(ExperimentOptions, but=RunOptions.__annotations__)
