from .advice.cards import PegAdvice as PegAdvice
from .advice.cards import peg as peg
from .advice.throws import Advice as Advice
from .advice.throws import discard as discard
from .baselines import Greedy as Greedy
from .baselines import Random as Random
from .baselines import Schell as Schell
from .champion import Champion as Champion
from .champion.training.best_reply import best_reply as best_reply
from .club import Club as Club
from .expert import Expert as Expert
from .folk import Folk as Folk
from .rebuilding import rebuild_tables as rebuild_tables

__version__: str
