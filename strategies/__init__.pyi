from .advice import Advice as Advice
from .advice import discard as discard
from .baselines import Greedy as Greedy
from .baselines import Random as Random
from .baselines import Schell as Schell
from .champion import Champion as Champion
from .expert import Expert as Expert
from .folk import Folk as Folk
from .rebuilding import rebuild_tables as rebuild_tables

__version__: str
