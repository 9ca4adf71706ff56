from .compare.plan import COMPARE as COMPARE
from .dealer.plan import DEALER as DEALER
from .match.plan import MATCH as MATCH
from .match.plan import SERIES as SERIES
from .review.plan import REVIEW as REVIEW
from .sweep.plan import SWEEP as SWEEP
from .tournament.plan import TOURNAMENT as TOURNAMENT
from .tune.plan import TUNE as TUNE
