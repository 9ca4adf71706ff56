from .almanac.writing import numbers as numbers
from .estimates import Estimate as Estimate
from .match_result import MatchResult as MatchResult
from .matches import match as match
from .result import Result as Result
from .running import Interrupted as Interrupted
from .running import open_run as open_run
from .running import resume as resume
from .studies.checking import check as check
from .studies.compare_result import CompareResult as CompareResult
from .studies.comparing import compare as compare
from .studies.dealer_result import DealerResult as DealerResult
from .studies.dealer_study import dealer as dealer
from .studies.review_result import ReviewResult as ReviewResult
from .studies.reviewing import review as review
from .studies.sweep_result import SweepResult as SweepResult
from .studies.sweeping import sweep as sweep
from .studies.tournament_result import TournamentResult as TournamentResult
from .studies.tournaments import tournament as tournament

__version__: str
