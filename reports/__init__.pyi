from .numbers_page.writing import numbers as numbers
from .stats.estimates import Estimate as Estimate
from .stored import open_run as open_run
from .stored import resume as resume
from .studies.analyse.plan import analyse as analyse
from .studies.analyse.result import AnalyseResult as AnalyseResult
from .studies.check.plan import check as check
from .studies.compare.plan import compare as compare
from .studies.compare.result import CompareResult as CompareResult
from .studies.dealer.plan import dealer as dealer
from .studies.dealer.result import DealerResult as DealerResult
from .studies.match.plan import match as match
from .studies.match.result import MatchResult as MatchResult
from .studies.measures.definition import Measure as Measure
from .studies.review.plan import review as review
from .studies.review.result import ReviewResult as ReviewResult
from .studies.shared.result import Result as Result
from .studies.shared.running import Interrupted as Interrupted
from .studies.sweep.plan import sweep as sweep
from .studies.sweep.result import SweepResult as SweepResult
from .studies.tournament.plan import tournament as tournament
from .studies.tournament.result import TournamentResult as TournamentResult
from .studies.tune.plan import tune as tune
from .studies.tune.result import TuneResult as TuneResult

__version__: str
