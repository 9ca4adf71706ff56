"""Rollouts against the solver, which values every move exactly by walking the whole game tree."""

import numpy as np
import pytest

from criblab.sim import parse_cards
from criblab.sim.game.starting_points import Holding, StartingPoint
from criblab.sim.kernels.show_tables import number, rank_sets
from criblab.strategies import Expert
from criblab.strategies.expert.hands import ways_to_hold
from criblab.strategies.expert.tables import shipped_tree, table
from criblab.strategies.expert.training.cfr import PeggingGame
from criblab.strategies.expert.training.packing import unpack
from criblab.strategies.pricing import roll_out

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def solved():
    """With random throws, the solver's model of how two hands meet is exactly the pack's."""
    game = PeggingGame(shipped_tree(), np.array([ways_to_hold(rank_sets(4))] * 2, float))
    return game, game.move_values(unpack(game.tree, table("policy")))


@pytest.mark.parametrize(
    ("kept", "lead"),
    [("6H 7D 8C 9S", ""), ("5H 5D JC QS", ""), ("2H 6D 7C KS", "2S"), ("4H 5D 8C 9S", "8S")],
)
def test_every_lead_and_reply_is_worth_what_the_solver_finds(solved, kept, lead):
    (game, values), cards, own = solved, parse_cards(kept), 0 if lead else 1
    plays = tuple((1, card) for card in parse_cards(lead))
    holdings = (*[Holding()] * own, Holding(kept=cards))
    point = StartingPoint((0, 0), holdings, plays=plays, chooser=own)
    players = [("random", Expert(close_calls=False))] * 2
    [rollout] = roll_out([point], players, deals=40_000, effort=120)
    nets = rollout.samples(rollout.pegged[:, own] - rollout.pegged[:, 1 - own])
    first = game.offsets[game.tree.root, plays[0][1].rank - 1] if plays else 0
    for (card,), net in zip(rollout.choices, nets, strict=True):
        rest = np.array([other.rank - 1 for other in cards if other is not card])
        exact = values[first + (card.rank - 1) * len(rank_sets(3)) + number(rest)]
        error = net.std() / np.sqrt(len(net))
        assert error < 0.03
        assert net.mean() == pytest.approx(exact, abs=3.5 * error)
