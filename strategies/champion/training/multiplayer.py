"""Learning three- and four-handed play from self-play, by Q-learning with eligibility traces.

Every seat plays single deals for net points. A choice is trained towards each side's points from
then on, where "next" is the same player's next choice:

    target = the points until next + Q(best next) + TRACE_DECAY * (next target - Q(next made))

It uses the engine's random numbers and portable arithmetic, so any machine learns the same arrays.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ....sim.engine.batches import make_batch
from ....sim.engine.deal import DEALER, Deal, Phase
from ....sim.engine.games import play_deal
from ....sim.engine.setup import Setup
from ....sim.engine.strategy import BatchStrategy
from ....sim.engine.views import DiscardView, PlayView
from ....sim.game.rules import KEPT, PRESETS, Rules
from ....sim.kernels.compiled import kernel
from ....sim.kernels.discarding import number_hands
from ....sim.plugins.players import enter
from ...baselines import Random
from ...expert.lookup import find_choices
from ...expert.training.rebuild import Progress
from ...table_files import save
from ..model import SHOWN
from ..multiplayer.pegging import take_best_cards
from ..multiplayer.race import STAGES
from ..multiplayer.tables import FORMS, Model, Tables, make_tables
from ..multiplayer.throwing import choose_throws
from ..multiplayer.values import (
    CARD_EMBEDDINGS,
    CARD_ROWS,
    CRIB,
    SIDES,
    THROW_ROWS,
    UNITS,
    History,
    card_rows,
    card_values,
    pack,
    read_history,
    throw_rows,
    throw_values,
    unpack,
)
from ..turns import Turns, read_turns

SEED = 121
BATCH_SIZE, BATCHES = 8000, 120
COUNTED_SHARE = 20  # Scorings are counted over one further batch for each so many of training.
REFRESH_EVERY = 15  # The table of throws is remade after this many batches.
TRACE_DECAY = 0.6
# Each of these falls in a straight line, from the first figure to the second.
RANDOM_CARDS, RANDOM_THROWS, LEARNING_RATES = (0.25, 0.08), (0.2, 0.05), (0.12, 0.0)
# A row's learning rate is divided by the square root of its visits, counted from this many.
PRIOR_VISITS = 100


class _Choices(NamedTuple):
    """The cards chosen in one turn."""

    games: np.ndarray
    rows: np.ndarray  # [game, embedding]
    made: np.ndarray  # the value of the card played, as a word to `unpack`
    best: np.ndarray
    points: np.ndarray  # what the card pegged at once


class _Embeddings:
    """Weights that are being learned, in points, with the visits to each row in a last column."""

    def __init__(self, rows: int, columns: int) -> None:
        self.weights = np.zeros((rows, columns + 1))

    def in_units(self) -> np.ndarray:
        return np.rint(self.weights[:, :-1] * UNITS).astype(np.int16)


@partial(kernel, _nrt=False)
def _descend(weights: np.ndarray, rows: np.ndarray, errors: np.ndarray, rate: float) -> None:
    """One step of least squares for each example. `errors` comes in holding their targets."""
    columns = errors.shape[1]
    for k in range(len(rows)):
        for embedding in range(rows.shape[1]):
            for column in range(columns):
                errors[k, column] -= weights[rows[k, embedding], column]
        for embedding in range(rows.shape[1]):
            row = rows[k, embedding]
            weights[row, columns] += 1
            step = rate / np.sqrt(weights[row, columns] + PRIOR_VISITS)
            for column in range(columns):
                weights[row, column] += step * errors[k, column]


@partial(kernel, _nrt=False)
def _write_rows(
    turns: Turns, history: History, games: np.ndarray, slots: np.ndarray, rows: np.ndarray
) -> None:
    for k, game in enumerate(games):
        for embedding, row in enumerate(card_rows(turns, history, game, slots[game])):
            rows[k, embedding] = row


@kernel
def _add_points(to_come: np.ndarray, movers: np.ndarray, points: np.ndarray, sides: int) -> None:
    """Add a turn's points to `to_come[game, position, side]`."""
    for game in np.flatnonzero(points):
        for position in range(to_come.shape[1]):
            to_come[game, position, (movers[game] - position) % sides] += points[game]


@kernel
def _trace_back(to_come: np.ndarray, movers: np.ndarray, choices: _Choices) -> np.ndarray:
    """The targets of a turn's choices. `to_come` becomes that of the moment before them."""
    targets = np.empty((len(choices.games), SIDES))
    for k, game in enumerate(choices.games):
        for side in range(SIDES):
            targets[k, side] = to_come[game, movers[game], side]
            made, best = (
                unpack(choices.made[k], side) / UNITS,
                unpack(choices.best[k], side) / UNITS,
            )
            to_come[game, movers[game], side] = best + TRACE_DECAY * (targets[k, side] - made)
        targets[k, 0] -= choices.points[k]
    return targets


def _pegged(deal: Deal) -> list[np.ndarray]:
    return [claim.points for claim in deal.claims if claim.phase == Phase.PEGGING]


class _Agent(BatchStrategy):
    """Plays every seat, now and then at random, and learns from each batch."""

    def __init__(self, rules: Rules) -> None:
        self.cards, self.throws = _Embeddings(CARD_ROWS, SIDES), _Embeddings(THROW_ROWS, CRIB + 1)
        self._rows, self._choices = throw_rows(rules.players), {}
        self.random_cards = self.random_throws = 0.0
        # Every deal begins far from home, where the race is never consulted.
        shapes = (STAGES, rules.sides, SHOWN), (rules.players, SHOWN), SHOWN
        self._tables = make_tables(self.model(*map(np.ones, shapes)), rules)

    def model(self, *scorings: np.ndarray) -> Model:
        return Model(self.cards.in_units(), self.throws.in_units(), *scorings)

    def refresh(self, throws_too: bool) -> None:
        _, throws, race = self._tables
        if throws_too:
            throws = throw_values(self.throws.in_units(), self._rows)
        self._tables = Tables(pack(self.cards.in_units()), throws, race)
        for table in self._tables:  # numba compiles apart for read-only arrays, as the shipped are.
            table.flags.writeable = False

    def discard(self, view: DiscardView) -> np.ndarray:
        best = choose_throws(view, self._tables)[:, None]
        return np.where(view.random(1) < self.random_throws, Random().discard(view), best)

    def play(self, view: PlayView) -> np.ndarray:
        best, games = find_choices(view.points.T, view.active)
        if not len(games):
            return best
        turns = read_turns(view, games[0])
        history = read_history(turns, view.count, view.rules.players)
        values = card_values(self._tables.cards, turns, history, games)
        take_best_cards(self._tables.race, turns, view.dealer, games, values, best)
        slots = np.where(view.random() < self.random_cards, Random().play(view), best)
        rows, each = np.empty((len(games), CARD_EMBEDDINGS), np.uint32), np.arange(len(games))
        _write_rows(turns, history, games, slots, rows)
        made, top = values[each, slots[games]], values[each, best[games]]
        points = view.points[games, slots[games]]
        self._choices[history.turn] = _Choices(games, rows, made, top, points)
        return slots

    def learn(self, deal: Deal, rate: float) -> None:
        to_come = np.zeros((len(deal), deal.rules.players, CRIB + 1))
        for turn, points in reversed(list(enumerate(_pegged(deal)))):
            _add_points(to_come, deal.played_by[turn], points, deal.rules.sides)
            if choices := self._choices.pop(turn, None):
                targets = _trace_back(to_come, deal.played_by[turn], choices)
                _descend(self.cards.weights, choices.rows, targets, rate)
        to_come[..., CRIB] = deal.points[Phase.CRIB, DEALER][:, None]
        for position, hands in enumerate(deal.hands):
            thrown = (hands == deal.discards[position]).argmax(0)
            rows = self._rows[position, number_hands(hands), thrown]
            _descend(self.throws.weights, rows, to_come[:, position].copy(), rate)


def _deals(agent: _Agent, rules: Rules, seed: int) -> Iterator[Deal]:
    setup = Setup(rules, tuple(enter([agent] * rules.players)), seed, duplicate=False)
    seated = np.repeat(np.arange(rules.players, dtype=np.int8)[:, None], BATCH_SIZE, 1)
    for first in count(0, BATCH_SIZE):
        batch, scores = (
            make_batch(setup, first, BATCH_SIZE),
            np.zeros((rules.sides, BATCH_SIZE), np.int16),
        )
        deal = Deal(setup, batch, 0, np.arange(BATCH_SIZE), seated, scores)
        play_deal(deal, [agent] * rules.players)
        yield deal


def _count_scorings(deal: Deal) -> tuple[np.ndarray, ...]:
    """The counts of a `Model`. In a round of cards, the pegging counts from its second card."""

    def counts(points: np.ndarray) -> np.ndarray:
        return np.array([np.bincount(row.clip(0, SHOWN - 1), minlength=SHOWN) for row in points])

    players, sides = deal.rules.players, deal.rules.sides
    by_side = np.array(_pegged(deal)) * (deal.played_by % sides == np.arange(sides)[:, None, None])
    starts = 0, *range(1, KEPT * players, players)
    pegging = np.array([counts(by_side[:, start:].sum(1)) for start in starts])
    return pegging, counts(deal.points[Phase.HAND]), counts(deal.points[Phase.CRIB])[DEALER]


def learn_form(form: str, batches: int, step: Callable[[], None] = lambda: None) -> Model:
    """The model of one form of the game, from so many batches of deals."""
    rules = PRESETS[form]
    deals = _deals(agent := _Agent(rules), rules, SEED + FORMS.index(form))
    for batch in range(batches):
        step()
        schedules = RANDOM_CARDS, RANDOM_THROWS, LEARNING_RATES
        agent.random_cards, agent.random_throws, rate = (
            start + (end - start) * batch / batches for start, end in schedules
        )
        agent.refresh(batch % REFRESH_EVERY == 0)
        agent.learn(next(deals), rate)
    agent.random_cards = agent.random_throws = 0.0
    agent.refresh(True)
    counted = [_count_scorings(next(deals)) for _ in range(1 + batches // COUNTED_SHARE)]
    return agent.model(
        *(np.array(counts).sum(0, np.int32) for counts in zip(*counted, strict=True))
    )


def rebuild(
    path: Path, progress: Progress = lambda stage, done, total: None, batches: int = BATCHES
) -> None:
    """Learn every form, and write them."""
    steps, total, arrays = count(), len(FORMS) * batches, {}
    for form in FORMS:
        model = learn_form(
            form, batches, lambda: progress("Learning three and four", next(steps), total)
        )
        arrays |= {f"{form}_{name}": array for name, array in model._asdict().items()}
    save(path, arrays)
    progress("Done", total, total)
