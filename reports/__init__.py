"""Matches and studies, their statistics, and the figures and reports made from them."""

from typing import TYPE_CHECKING

from ..sim.exports import lazy_exports

if TYPE_CHECKING:
    from .almanac.writing import numbers
    from .estimates import Estimate
    from .match_result import MatchResult
    from .matches import match
    from .result import Result
    from .running import Interrupted, open_run, resume
    from .studies.checking import check
    from .studies.compare_result import CompareResult
    from .studies.comparing import compare
    from .studies.dealer_result import DealerResult
    from .studies.dealer_study import dealer
    from .studies.review_result import ReviewResult
    from .studies.reviewing import review
    from .studies.sweep_result import SweepResult
    from .studies.sweeping import sweep
    from .studies.tournament_result import TournamentResult
    from .studies.tournaments import tournament

__all__ = [
    "CompareResult",
    "DealerResult",
    "Estimate",
    "Interrupted",
    "MatchResult",
    "Result",
    "ReviewResult",
    "SweepResult",
    "TournamentResult",
    "check",
    "compare",
    "dealer",
    "match",
    "numbers",
    "open_run",
    "resume",
    "review",
    "sweep",
    "tournament",
]

__getattr__, __dir__ = lazy_exports(__name__, __file__)
