"""Learning the `residuals` by approximate policy iteration.

Each batch is played by the residuals so far, and they then take a gradient step for each of its
`paired_rollouts`. Against themselves that is self-play, and against a fixed player a best reply.
"""

from collections.abc import Callable
from importlib.resources.abc import Traversable
from pathlib import Path

import numpy as np

from ....sim.engine.strategy import BatchStrategy
from ...expert.training.rebuild import Progress
from ...table_files import Checkpoint, load, save
from ..model import CORNER, Model, Residuals
from ..residuals.cards import NETWORK
from ..residuals.tables import ResidualLookups
from ..residuals.throws import POSITION_NETWORK, REACH, describe_positions
from ..tables import Lookups, Stakes
from .backpropagation import train_on_cards, train_on_throws
from .paired_rollouts import Policy, sample_pairs

SEED, ROUNDS, DEALS_A_BATCH = 121, 80, 8192
ROUND = 32  # After this many batches, the table for throws is remade and a checkpoint is saved.
# Each learning rate decays geometrically from its first figure to its second.
THROW_RATES, CARD_RATES = (0.003, 0.00004), (0.012, 0.0002)
# Deals are sampled less once the leader needs more than NEAR, or leads by more than CLOSE.
NEAR, CLOSE = 22, 24
BEAM_WIDTH, LEAST_SLOPE = 0.8, 0.02  # Training explores more cards than a game has time for.


def untrained(base: Lookups, seed: int) -> Residuals:
    """Residuals of zero. Each hand's embedding starts as the model's weights for its pegging."""
    rng, pegs = np.random.default_rng(seed), base.throwing.pegs
    positions = POSITION_NETWORK.initial_weights(rng)
    POSITION_NETWORK.network(positions).second[:] = 0
    spread = pegs.std(1, keepdims=True)
    hands = pegs / np.where(spread > 0, 2 * spread, np.float32(1))
    return Residuals(positions, hands, NETWORK.initial_weights(rng))


def _positions_to_sample(equity: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`needs[seat, position]` and their chances, which are highest where most can be gained."""
    pone, dealer = needs = np.indices((REACH, REACH), np.int16).reshape(2, -1) + np.int16(1)
    nearer, doubt = needs.min(0), 1.02 - np.square(equity[pone, dealer].astype(float))
    weights = (
        doubt / (nearer + 14) / (1 + (nearer / NEAR) ** 6) / (1 + ((pone - dealer) / CLOSE) ** 4)
    )
    weights *= needs.max(0) > CORNER
    return needs, weights / weights.sum()


def _shuffled(pairs: tuple[np.ndarray, ...], rng: np.random.Generator) -> list[np.ndarray]:
    order = rng.permutation(len(pairs[0]))
    return [column.take(order, 0) for column in pairs]


def train_residuals(
    base: Lookups,
    start: Residuals,
    rounds: int,
    seed: int,
    step: Callable[[int], None],
    *,
    checkpoint: Checkpoint | None = None,
    opponent: BatchStrategy | None = None,
    pace: float = 1.0,
) -> Residuals:
    """Improve on `start`, against an `opponent` or by self-play. `pace` scales the first rates.

    It goes on from the `checkpoint` if there is one, and ends just as if it had not been stopped.
    """
    done, weights = 0, Residuals(*(array.copy() for array in start))
    if saved := checkpoint and checkpoint.load():
        done, weights = int(saved.pop("rounds")), Residuals(**saved)
    known = describe_positions(base.throwing.early, base.throwing.late)
    positions, chances = _positions_to_sample(base.equity)
    networks = POSITION_NETWORK.network(weights.positions), NETWORK.network(weights.cards)
    for turn in range(done, rounds):
        step(turn)
        lookups = ResidualLookups(base, weights._replace(hands=weights.hands.copy()))
        widened = lookups.card_residuals._replace(beam_width=BEAM_WIDTH, least_slope=LEAST_SLOPE)
        policy = Policy(lookups.throw_values, lookups.card_values, widened)
        for batch in range(turn * ROUND, (turn + 1) * ROUND):
            rng, gone = np.random.default_rng([seed, batch]), batch / (rounds * ROUND)
            needs = positions[:, rng.choice(len(chances), DEALS_A_BATCH, p=chances)]
            seats = [None, opponent] if batch % 2 else [opponent, None]
            throws, cards = sample_pairs(policy, seats, needs, known, base.equity, rng)
            rates = [(pace * a) ** (1 - gone) * b**gone for a, b in (THROW_RATES, CARD_RATES)]
            train_on_throws(
                networks[0], weights.hands, throws._make(_shuffled(throws, rng)), rates[0]
            )
            train_on_cards(networks[1], cards._make(_shuffled(cards, rng)), rates[1])
        if checkpoint:
            checkpoint.save(rounds=turn + 1, **weights._asdict())
    return weights


def rebuild(model_file: Traversable, path: Path, progress: Progress, rounds: int = ROUNDS) -> None:
    """Learn the residuals of the model in a file by self-play, and write them."""
    base = Lookups(Stakes(), Model(*(load(model_file, name) for name in Model._fields)))

    def step(done: int) -> None:
        progress("Training the endgame", done, rounds)

    start, checkpoint = untrained(base, SEED), Checkpoint(path)
    learned = train_residuals(base, start, rounds, SEED, step, checkpoint=checkpoint)
    save(path, {name: array.astype(np.float16) for name, array in learned._asdict().items()})
    checkpoint.remove()
    progress("Done", rounds, rounds)
