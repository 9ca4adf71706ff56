"""The whole rebuild of `expert`, and the best reply to it, on a pack of four ranks."""

import shutil
from contextlib import contextmanager
from functools import partial

import numpy as np
import pytest

from criblab.sim import BatchStrategy
from criblab.sim.engine.batches import play_batch
from criblab.sim.engine.deal import DEALER, PONE, Phase
from criblab.sim.game.cards import PACK
from criblab.sim.kernels.show_tables import rank_sets
from criblab.sim.plugins.setups import make_setup
from criblab.strategies import Expert, rebuilding
from criblab.strategies.champion.model import MARGIN_UNIT, NET
from criblab.strategies.champion.tables import CHAMPION_FILE
from criblab.strategies.champion.training.margins import find_margins
from criblab.strategies.expert import tables
from criblab.strategies.expert.lookup import NO_MARGIN
from criblab.strategies.expert.policy import DEFAULT_QUARTER, sample_place
from criblab.strategies.expert.throwing import POINT_UNITS
from criblab.strategies.expert.training import adjustments, rebuild
from criblab.strategies.expert.training.cfr import PeggingGame
from criblab.strategies.expert.training.exploitability import plain_exploitability
from criblab.strategies.expert.training.packing import unpack
from criblab.strategies.table_files import load

pytestmark = pytest.mark.slow
SMALL_PACK = (3, 4, 5, 9)  # fours, fives, sixes and tens


@contextmanager
def small_rebuilds(iterations, last_rounds=0):
    """On so small a pack, each round changes the throws a great deal.

    So the play is near an equilibrium only if no round of throws follows its last solve.
    """
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rebuild, "CRIB_ROUNDS", 1)
        patch.setattr(rebuild, "LAST_ROUNDS", last_rounds)
        patch.setattr(adjustments, "BALANCING_ROUNDS", 4)
        small = partial(rebuild.rebuild, iterations=iterations, ranks=SMALL_PACK)
        patch.setattr(rebuild, "rebuild", small)
        # champion needs a full pack, so its file is copied. Its own tests train it.
        patch.setattr(rebuilding.champion, "rebuild", lambda to, _: shutil.copy(CHAMPION_FILE, to))
        patch.setattr(rebuilding.multiplayer, "rebuild", lambda to, _: to.touch())
        patch.setattr(rebuilding.policy_iteration, "rebuild", lambda _, to, __: to.touch())
        yield


@pytest.fixture(scope="module")
def rebuilt(tmp_path_factory):
    with small_rebuilds((5, 60)):
        return rebuilding.rebuild_tables(tmp_path_factory.mktemp("tables"))


@pytest.fixture(scope="module")
def hasty(tmp_path_factory):
    file = tmp_path_factory.mktemp("hasty") / "expert.npz"
    with small_rebuilds((2,)):
        rebuild.rebuild(file)
    return file


@pytest.fixture
def game(rebuilt):
    with tables.reading(rebuilt.files[0]):
        yield PeggingGame(tables.shipped_tree(), tables.table("kept"))


def test_more_iterations_make_a_less_exploitable_file(rebuilt, hasty):
    with tables.reading(hasty):
        worse = plain_exploitability()
    assert 0 < rebuilt.plain_exploitability < worse / 5
    assert 0 < rebuilt.exploitability < worse


def test_a_last_round_values_the_hands_by_the_finished_play(hasty, tmp_path):
    with small_rebuilds((2,), last_rounds=1):
        rebuild.rebuild(file := tmp_path / "expert.npz")
    with tables.reading(hasty):
        game = PeggingGame(tables.shipped_tree(), tables.table("kept"))
        policy = unpack(game.tree, tables.table("policy"))
    expected = np.stack([game.values(policy, side) for side in (0, 1)])
    assert load(file, "pegging") / POINT_UNITS == pytest.approx(expected, abs=1 / POINT_UNITS)
    assert not np.allclose(load(file, "kept"), game.kept)


def test_a_stopped_solve_goes_on_to_the_same_file(tmp_path):
    stages = []

    def stopping(stage, done, total):
        stages.append(stage)
        if stages.count("Settling the throws") == 2:
            raise KeyboardInterrupt

    with small_rebuilds((2, 2)):
        rebuild.rebuild(tmp_path / "whole.npz")
        with pytest.raises(KeyboardInterrupt):
            rebuild.rebuild(tmp_path / "stopped.npz", stopping)
        stages.clear()
        rebuild.rebuild(tmp_path / "stopped.npz", lambda stage, *_: stages.append(stage))
    assert stages.count("Solving the play") == 2
    assert (tmp_path / "stopped.npz").read_bytes() == (tmp_path / "whole.npz").read_bytes()
    assert len(list(tmp_path.iterdir())) == 2


def test_the_file_has_the_arrays_of_the_shipped_one(rebuilt):
    assert rebuilt.as_shipped == [False, True]
    with np.load(rebuilt.files[0]) as new, np.load(tables.EXPERT_FILE) as shipped:
        assert new.files == shipped.files
        assert [new[name].dtype for name in new] == [shipped[name].dtype for name in new]
        assert new["kept"].sum(1) == pytest.approx([1, 1])


class ThrowsItsHighest(BatchStrategy):
    def discard(self, view):
        return np.tile([4, 5], (len(view), 1))


def net_pegging(pone, dealer):
    """Pone's net points by game, when the two keep these ranks and throw queens and kings."""
    left, pegged = list(PACK), []

    def take(rank):
        return str(left.pop([card.rank - 1 for card in left].index(rank)))

    class Watcher:
        def deal(self, deal):
            if deal.number == 0:
                pegged.append(np.subtract(*deal.points[Phase.PEGGING, [PONE, DEALER]], dtype=int))

        def games(self, outcome):
            pass

    hands = [" ".join(map(take, (*ranks, 11, 12))) for ranks in (pone, dealer)]
    players = [(ThrowsItsHighest(), Expert(close_calls=False))] * 2
    setup = make_setup(players, seed=1, hands=hands, start="0-0*", first_deal="fixed")
    play_batch(setup, 0, 4000, [Watcher()])
    return np.concatenate(pegged)


@pytest.mark.parametrize("place", [0, 1])
def test_the_rebuilt_file_pegs_in_the_engine_what_the_solver_expects(game, place):
    hand, ranks = np.argsort(-game.kept[0])[place], rank_sets(4)
    chances = game.chances()[hand]
    others = np.flatnonzero(chances)
    by_opponent = [net_pegging(ranks[hand], ranks[other]) for other in others]
    pegged = np.average(by_opponent, 0, chances[others])
    expected = game.values(unpack(game.tree, tables.table("policy")), 0)[hand]
    assert abs(pegged.mean() - expected) < 4 * pegged.std() / len(pegged) ** 0.5 + 1e-3


def test_champions_margins_favour_the_solved_cards(game):
    gaps, margins = find_margins(200, lambda: None)
    solved = sample_place(tables.table("policy")[gaps.cumsum()], DEFAULT_QUARTER)
    chosen, net = np.arange(4)[:, None] == solved, margins[NET]
    others = net[~chosen & (net > NO_MARGIN)]
    assert (net[chosen].mean() - others.mean()) * MARGIN_UNIT > 0.5
