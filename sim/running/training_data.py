"""Players' decisions as arrays, batch by batch, for a learner to imitate."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ..engine.batches import play_batch
from ..engine.notes import audited
from ..engine.observations import Encoder
from ..engine.setup import Setup
from ..game.errors import InputError
from ..game.notation import parse_count, whole_number
from ..observers.decisions import GAMES_AT_ONCE, DecisionLog
from ..plugins.generators import seeding_on_demand
from ..plugins.players import closing_players
from ..plugins.setups import make_setup
from .chunks import SMALL_BATCH, playing


class TrainingBatch(NamedTuple):
    """The decisions of some whole games, a row each, in the order of play.

    Attributes:
        observations: What the player knew, as an environment would show it.
        masks: The legal actions.
        actions: The one that it took.
        game: The game's number.
        deal: The deal's number in the game, from 0.
        player: Who decided, by its place in the list of players.
        scores_at_deal: The scores before the deal, the player's side first.
        scores_after_deal: The same after it.
        final_scores: The same at the end of the game.
        won: Whether the player's side won.

    Example:
        >>> from criblab.sim import training_data
        >>> [batch] = training_data(["schell", "greedy"], 10, seed=1)
        >>> batch.masks.shape[1]
        15
    """

    observations: np.ndarray
    masks: np.ndarray
    actions: np.ndarray
    game: np.ndarray
    deal: np.ndarray
    player: np.ndarray
    scores_at_deal: np.ndarray
    scores_after_deal: np.ndarray
    final_scores: np.ndarray
    won: np.ndarray


def training_data(
    players: Sequence[Any],
    games: int | str,
    *,
    games_per_batch: int = 50,
    features: bool = True,
    **options: Any,
) -> Iterator[TrainingBatch]:
    """Play some games in this process, and give every decision as arrays, in constant memory.

    Args:
        players: As for a match.
        games: How many, such as `1000` or `"2M"`.
        games_per_batch: How many in each batch. A two-player game has about 90 decisions.
        features: Whether an observation ends with each choice's points, mean hand and mean crib.
        **options: The `seed`, `rules`, starting point and so on, as for `replay`. No two games
            share their cards unless `duplicate` is True.

    Returns:
        The batches, each made when it is wanted.

    Example:
        >>> from criblab.sim import training_data
        >>> for batch in training_data(["expert", "schell"], 100, seed=1):
        ...     taught = batch.player == 0
        ...     inputs, labels = batch.observations[taught], batch.actions[taught]
    """
    games = parse_count(games)
    size = whole_number(games_per_batch, "games_per_batch", 1, SMALL_BATCH)
    if isinstance(players, str) or options.get("series"):
        raise InputError("Training data comes from single games between a list of players.")
    options.setdefault("duplicate", False)
    setup = make_setup(players, **options)
    return _batches(setup, games, size, Encoder(setup.rules, features))


def _logged(setup: Setup, first: int, count: int) -> DecisionLog:
    play_batch(setup, first, count, [log := DecisionLog(setup, first, count)])
    return log


def _batches(setup: Setup, games: int, size: int, encoder: Encoder) -> Iterator[TrainingBatch]:
    played, replayed = SMALL_BATCH // size * size, max(GAMES_AT_ONCE // size, 1) * size

    def logs(setup: Setup) -> Iterator[tuple[int, int, DecisionLog]]:
        for first in range(0, games, played):
            with playing(setup, first, count := min(played, games - first)):
                log = seeding_on_demand(partial(_logged, setup, first, count))
            yield first, count, log

    with closing_players(setup.players):
        for first, count, log in audited(setup, logs):
            for start in range(0, count, replayed):
                records, actions, rows, *facts = log.decisions(start, min(start + replayed, count))
                columns = actions, first + rows, *facts, facts[-1][:, 0] == setup.rules.target
                edges = rows.searchsorted(range(start, rows[-1] + 1 + size, size))
                for a, b in pairwise(edges):
                    yield TrainingBatch(*encoder(records[a:b]), *(one[a:b] for one in columns))
