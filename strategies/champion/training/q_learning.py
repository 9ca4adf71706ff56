"""Learning the corner, from deals of self-play.

Each choice is moved towards the equity of its player's next one, and the last towards the result
(Watkins's Q-learning, with traces). Choices are drawn with a leaning to the best, so that the two
sides settle and do not go round in circles. The leaning grows as the rate of learning falls.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ....sim.engine.views import DiscardView, PlayView
from ...expert import Expert
from ...expert import tables as expert
from ...expert.throwing import ANY_THROW, THROWS
from ..corner import CERTAIN, Choices, CornerTables, value_cards, value_throws
from ..equity import equity_after
from ..features import CARD_CUES, THROW_CUES, THROWS_SHAPE, next_moves, throw_facts
from ..model import CORNER, Model
from ..network import Network, judge, learn
from ..pegging import size_up
from ..tables import Board, Stakes
from ..throwing import Hands
from ..turns import read_turns
from .sampling import BATCH, play_deals

# These two fall from the first figure to the second, by a like factor in each batch.
RATES = 0.005, 0.0001
SPREADS = 0.03, 0.004  # a choice this far behind in equity is drawn 1/e times as often
CARRIED = 0.7  # the share of a choice's surprise that the choice before it learns from
# So that bad choices get their values too, each player strays in one deal of STRAYS, with these
# shares of random choices. The other learns from few of those deals, or it would expect blunders.
STRAYS, RANDOM_THROWS, RANDOM_CARDS, HEEDED = 6, 0.5, 0.2, 0.1
NEED_WEIGHTS = 1 / np.arange(5, 5 + CORNER)  # the smallest needs have the most to learn
REFRESH = 8  # batches between one table of throws and the next
GRAIN = 1 / 1024  # the tables are rounded to this, so that they compress


class _Made(NamedTuple):
    """One choice in each of some games."""

    games: np.ndarray
    facts: np.ndarray
    guesses: np.ndarray
    equities: np.ndarray
    best: np.ndarray  # the equity of the best choice that there was


class _Lesson(NamedTuple):
    facts: np.ndarray
    guesses: np.ndarray
    equities: np.ndarray


class _Learner(Expert):
    """Plays one seat in the corner, and remembers its choices in the last batch."""

    def __init__(self, board: Board, rng: np.random.Generator) -> None:
        super().__init__()
        self._board, self._rng = board, rng

    def begin(self, tables: CornerTables, spread: float, straying: np.ndarray) -> None:
        self._tables, self._spread, self._straying = tables, spread, straying
        self._made: list[_Made] = []

    def _draw(self, games: np.ndarray, found: Choices, at_random: float) -> np.ndarray:
        """By Gumbel's trick: the largest of the scaled equities, each with noise added."""
        legal, equities, top = found.odds > -np.inf, np.tanh(found.odds), found.odds.max(1)
        wild = self._straying[games] & (self._rng.random(len(games)) < at_random)
        leaning = np.where(wild, 0, 1 / self._spread).astype(np.float32)[:, None]
        noise = -np.log(self._rng.standard_exponential(legal.shape, np.float32) + np.float32(1e-9))
        open_ = np.where(top[:, None] == CERTAIN, found.odds == CERTAIN, legal)
        drawn = np.where(open_, leaning * equities + noise, -np.inf).argmax(1)
        place = np.arange(len(games)) * legal.shape[1] + drawn
        entry = legal.cumsum().take(place) - 1
        known = found.facts.take(entry, 0), found.guesses.take(entry)
        self._made.append(_Made(games, *known, equities.take(place), np.tanh(top)))
        return drawn

    def discard(self, view: DiscardView) -> np.ndarray:
        cards, scores, n = view.hand.T, view.scores.T, len(view)
        hands = Hands(cards, view.own_crib, scores, np.full(n, ANY_THROW), view.rules)
        needs, usual = view.rules.target - scores, hands.equities(self._board.throwing)
        found = value_throws(self._tables, cards, view.own_crib, needs, usual)
        return THROWS.take(self._draw(np.arange(n), found, RANDOM_THROWS), 0)

    def _choose_places(self, view: PlayView, games: np.ndarray, rows: np.ndarray) -> np.ndarray:
        places, turns = super()._choose_places(view, games, rows), read_turns(view, games[0])
        kinds, _, _, some = size_up(self._board.pegging, turns, games, CORNER)
        games, kinds = games.take(some), kinds.take(some, 1)
        found = value_cards(self._tables, self._board.endgame, turns, games, kinds)
        places[some] = self._draw(games, found, RANDOM_CARDS)
        return places

    def lessons(self, results: np.ndarray, heeded: np.ndarray) -> list[_Lesson]:
        """What each turn teaches in the `heeded` games, the throw first."""
        targets, lessons = results.astype(np.float32), []
        for made in reversed(self._made):
            later = targets[made.games]
            some = np.flatnonzero(heeded[made.games] & (made.equities < 1))
            lessons.append(_Lesson(made.facts.take(some, 0), made.guesses[some], later[some]))
            targets[made.games] = made.best + CARRIED * (later - made.equities)
        return lessons[::-1]


class Practice:
    """The corner's two networks, as they are being trained in a planned number of batches."""

    def __init__(self, batches: int, seed: int) -> None:
        self._rng, self._planned, self._played = np.random.default_rng(seed), batches, 0
        self._cards, self._throws = CARD_CUES.untrained(self._rng), THROW_CUES.untrained(self._rng)
        self._throw_facts, self._moves = throw_facts(), next_moves(expert.shipped_tree())

    def _tables(self) -> CornerTables:
        throws = judge(THROW_CUES.network(self._throws), self._throw_facts)
        return CornerTables(throws.reshape(THROWS_SHAPE), self._cards, self._moves)

    def learned(self) -> dict[str, np.ndarray]:
        """The corner's arrays in a `Model`."""
        throws, cards = (np.rint(table / GRAIN) * GRAIN for table in self._tables()[:2])
        return {"corner_throws": throws, "corner_cards": cards}

    def _now(self, start: float, end: float) -> float:
        return start * (end / start) ** (self._played / self._planned)

    def _teach(self, network: Network, lessons: list[_Lesson]) -> None:
        columns = [np.concatenate(column) for column in zip(*lessons, strict=True)]
        order = self._rng.permutation(len(columns[0]))
        facts, guesses, equities = (column.take(order, 0) for column in columns)
        learn(network, facts, guesses, equities, self._now(*RATES))

    def play(self, model: Model, batches: int, seed: int, step: Callable[[], None]) -> None:
        """Learn from some more batches. The model gives the guesses, and the next deal's worth."""
        rng, board, tables = self._rng, Board(Stakes(), model), self._tables()
        players = [_Learner(board, rng), _Learner(board, rng)]
        weights = NEED_WEIGHTS / NEED_WEIGHTS.sum()
        needs = rng.choice(np.arange(1, CORNER + 1, dtype=np.int16), (2, BATCH), p=weights)
        deals = play_deals(players, np.tile(needs, batches), seed)
        for batch in range(1, batches + 1):
            step()
            strays, throws, cards = rng.integers(STRAYS, size=BATCH), [], []
            for seat, player in enumerate(players):
                player.begin(tables, self._now(*SPREADS), strays == seat)
            results = equity_after(next(deals), board.equity)
            for seat, player in enumerate(players):
                heeded = (strays != 1 - seat) | (rng.random(BATCH) < HEEDED)
                throw, *turns = player.lessons(-results if seat else results, heeded)
                throws.append(throw._replace(facts=self._throw_facts.take(throw.facts, 0)))
                cards += turns
            self._teach(THROW_CUES.network(self._throws), throws)
            self._teach(CARD_CUES.network(self._cards), cards)
            self._played += 1
            if batch % REFRESH == 0:
                tables = self._tables()
