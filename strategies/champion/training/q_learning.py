"""Learning the corner from self-play, by Q-learning with eligibility traces (Q(lambda)).

The last choice of a deal is trained towards the result, and each earlier one towards

    target = max Q(next) + TRACE_DECAY * (next target - Q(next choice made))

where "next" is the same player's next turn. Choices are sampled by softmax, so that the two sides
settle and do not cycle. The temperature and the learning rate are annealed together.
"""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ....sim.engine.views import DiscardView, PlayView
from ...expert import Expert
from ...expert import tables as expert
from ...expert.throwing import ANY_THROW, THROWS
from ..corner import CERTAIN_LOGIT, Choices, CornerTables, value_cards, value_throws
from ..equity import equity_after
from ..features import CARD_NETWORK, THROWS_SHAPE, node_features
from ..model import CORNER, Model
from ..network import Network, predict
from ..pegging import classify_turns
from ..tables import Lookups, Stakes
from ..throwing import ThrowSearch, ThrowValues
from ..turns import read_turns
from .backpropagation import train
from .sampling import BATCH_SIZE, play_deals
from .throw_features import THROW_NETWORK, throw_features

# These two decay geometrically from the first figure to the second.
LEARNING_RATES = 0.005, 0.0001
TEMPERATURES = 0.03, 0.004  # A choice this far behind is sampled 1/e times as often.
TRACE_DECAY = 0.7  # This is the lambda of Q(lambda).
# So that bad choices get their values too, each player explores in one deal of EXPLORE_EVERY, with
# these shares of random choices. Its opponent learns from only OFF_POLICY_SHARE of those deals, or
# it would come to expect blunders.
EXPLORE_EVERY, RANDOM_THROWS, RANDOM_CARDS, OFF_POLICY_SHARE = 6, 0.5, 0.2, 0.1
NEED_WEIGHTS = 1 / np.arange(5, 5 + CORNER)  # The smallest needs have the most to learn.
REFRESH_EVERY = 8  # The table of throws is remade after this many batches.
QUANTUM = 1 / 1024  # The tables are rounded to this, so that they compress.


class _Step(NamedTuple):
    """One choice in each of some games."""

    games: np.ndarray
    features: np.ndarray
    priors: np.ndarray
    equities: np.ndarray
    best: np.ndarray  # the equity of the best choice that there was


class _Examples(NamedTuple):
    features: np.ndarray
    priors: np.ndarray
    equities: np.ndarray


class _Agent(Expert):
    """Plays one seat in the corner, and remembers its choices in the last batch."""

    def __init__(self, lookups: Lookups, rng: np.random.Generator) -> None:
        super().__init__()
        self._lookups, self._rng = lookups, rng

    def begin(self, tables: CornerTables, temperature: float, exploring: np.ndarray) -> None:
        self._tables, self._temperature, self._exploring = tables, temperature, exploring
        self._steps: list[_Step] = []

    def _sample(self, games: np.ndarray, found: Choices, epsilon: float) -> np.ndarray:
        """Sample from the softmax by the Gumbel-max trick, and remember the choices."""
        legal, equities, top = found.logits > -np.inf, np.tanh(found.logits), found.logits.max(1)
        uniform = self._exploring[games] & (self._rng.random(len(games)) < epsilon)
        sharpness = np.where(uniform, 0, 1 / self._temperature).astype(np.float32)[:, None]
        noise = -np.log(self._rng.standard_exponential(legal.shape, np.float32) + np.float32(1e-9))
        allowed = np.where(top[:, None] == CERTAIN_LOGIT, found.logits == CERTAIN_LOGIT, legal)
        drawn = np.where(allowed, sharpness * equities + noise, -np.inf).argmax(1)
        place = np.arange(len(games)) * legal.shape[1] + drawn
        entry = legal.cumsum().take(place) - 1
        known = found.features.take(entry, 0), found.priors.take(entry)
        self._steps.append(_Step(games, *known, equities.take(place), np.tanh(top)))
        return drawn

    def discard(self, view: DiscardView) -> np.ndarray:
        cards, scores, n = view.hand.T, view.scores.T, len(view)
        hands = ThrowSearch(cards, view.own_crib, scores, np.full(n, ANY_THROW), view.rules)
        needs, usual = (
            view.rules.target - scores,
            hands.equities(ThrowValues(self._lookups.throwing)),
        )
        found = value_throws(self._tables, cards, view.own_crib, needs, usual)
        return THROWS.take(self._sample(np.arange(n), found, RANDOM_THROWS), 0)

    def choose_places(self, view: PlayView, games: np.ndarray, infosets: np.ndarray) -> np.ndarray:
        places, turns = super().choose_places(view, games, infosets), read_turns(view, games[0])
        clusters, _, _, some = classify_turns(self._lookups.pegging, turns, games, CORNER)
        games, clusters = games.take(some), clusters.take(some, 1)
        found = value_cards(self._tables, self._lookups.endgame, turns, games, clusters)
        places[some] = self._sample(games, found, RANDOM_CARDS)
        return places

    def examples(self, results: np.ndarray, used: np.ndarray) -> list[_Examples]:
        """The training examples from each turn of the `used` games, the throw first."""
        targets, examples = results.astype(np.float32), []
        for step in reversed(self._steps):
            later = targets[step.games]
            some = np.flatnonzero(used[step.games] & (step.equities < 1))
            examples.append(_Examples(step.features.take(some, 0), step.priors[some], later[some]))
            targets[step.games] = step.best + TRACE_DECAY * (later - step.equities)
        return examples[::-1]


class CornerTrainer:
    """The corner's two networks, as they are being trained in a planned number of batches."""

    def __init__(self, batches: int, seed: int) -> None:
        self._rng, self._planned, self._played = np.random.default_rng(seed), batches, 0
        self._cards = CARD_NETWORK.initial_weights(self._rng)
        self._throws = THROW_NETWORK.initial_weights(self._rng)
        self._throw_features, self._moves = throw_features(), node_features(expert.shipped_tree())

    def _tables(self) -> CornerTables:
        throws = predict(THROW_NETWORK.network(self._throws), self._throw_features)
        return CornerTables(throws.reshape(THROWS_SHAPE), self._cards, self._moves)

    def learned(self) -> dict[str, np.ndarray]:
        """The corner's arrays in a `Model`."""
        throws, cards = (np.rint(table / QUANTUM) * QUANTUM for table in self._tables()[:2])
        return {"corner_throws": throws, "corner_cards": cards}

    def state(self) -> dict[str, Any]:
        """All that `restore` needs."""
        rng = json.dumps(self._rng.bit_generator.state)
        return {"cards": self._cards, "throws": self._throws, "played": self._played, "rng": rng}

    def restore(self, state: dict[str, np.ndarray]) -> None:
        self._cards, self._throws = state["cards"], state["throws"]
        self._played, self._rng.bit_generator.state = (
            int(state["played"]),
            json.loads(str(state["rng"])),
        )

    def _annealed(self, start: float, end: float) -> float:
        return start * (end / start) ** (self._played / self._planned)

    def _train(self, network: Network, examples: list[_Examples]) -> None:
        columns = [np.concatenate(column) for column in zip(*examples, strict=True)]
        order = self._rng.permutation(len(columns[0]))
        features, priors, equities = (column.take(order, 0) for column in columns)
        train(network, features, priors, equities, self._annealed(*LEARNING_RATES))

    def play(self, model: Model, batches: int, seed: int, step: Callable[[], None]) -> None:
        """Train on more batches. The model gives the priors, and the equity after the deal."""
        rng, lookups, tables = self._rng, Lookups(Stakes(), model), self._tables()
        players = [_Agent(lookups, rng), _Agent(lookups, rng)]
        weights = NEED_WEIGHTS / NEED_WEIGHTS.sum()
        needs = rng.choice(np.arange(1, CORNER + 1, dtype=np.int16), (2, BATCH_SIZE), p=weights)
        deals = play_deals(players, np.tile(needs, batches), seed)
        for batch in range(1, batches + 1):
            step()
            explorer, throws, cards = rng.integers(EXPLORE_EVERY, size=BATCH_SIZE), [], []
            for seat, player in enumerate(players):
                player.begin(tables, self._annealed(*TEMPERATURES), explorer == seat)
            results = equity_after(next(deals), lookups.equity)
            for seat, player in enumerate(players):
                used = (explorer != 1 - seat) | (rng.random(BATCH_SIZE) < OFF_POLICY_SHARE)
                throw, *turns = player.examples(-results if seat else results, used)
                throws.append(throw._replace(features=self._throw_features.take(throw.features, 0)))
                cards += turns
            self._train(THROW_NETWORK.network(self._throws), throws)
            self._train(CARD_NETWORK.network(self._cards), cards)
            self._played += 1
            if batch % REFRESH_EVERY == 0:
                tables = self._tables()
