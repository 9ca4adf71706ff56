"""Matches and studies, their statistics, and the figures and reports made from them."""

from typing import TYPE_CHECKING

from ..sim.exports import lazy_exports

if TYPE_CHECKING:
    from .estimates import Estimate
    from .match_result import MatchResult
    from .matches import match
    from .result import Result
    from .running import Interrupted, open_run, resume

__all__ = [
    "Estimate",
    "Interrupted",
    "MatchResult",
    "Result",
    "match",
    "open_run",
    "resume",
]

__getattr__, __dir__ = lazy_exports(__name__, __file__)
