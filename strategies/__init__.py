"""The built-in players. Each can also be named, as in `"schell"`, wherever a player is wanted."""

from typing import TYPE_CHECKING

from ..sim.exports import lazy_exports

if TYPE_CHECKING:
    from .advice import Advice, discard
    from .baselines import Greedy, Random, Schell
    from .champion import Champion
    from .expert import Expert
    from .folk import Folk
    from .rebuilding import rebuild_tables

__all__ = [
    "Advice",
    "Champion",
    "Expert",
    "Folk",
    "Greedy",
    "Random",
    "Schell",
    "discard",
    "rebuild_tables",
]

__getattr__, __dir__ = lazy_exports(__name__, __file__)
