"""The whole rebuild of `expert`, and the best reply to it, on a pack of four ranks."""

import shutil
from functools import partial

import numpy as np
import pytest

from criblab.sim import BatchStrategy
from criblab.sim.engine.batches import play_batch
from criblab.sim.engine.deal import DEALER, PONE, Phase
from criblab.sim.game.cards import PACK
from criblab.sim.kernels.show_tables import number, rank_sets
from criblab.sim.plugins.setups import make_setup
from criblab.strategies import Expert, rebuilding
from criblab.strategies.champion.model import MARGIN_UNIT, NET
from criblab.strategies.champion.tables import CHAMPION_FILE
from criblab.strategies.champion.training.margins import find_margins
from criblab.strategies.expert import tables
from criblab.strategies.expert.lookup import NO_MARGIN
from criblab.strategies.expert.policy import DEFAULT_QUARTER, sample_place
from criblab.strategies.expert.training import rebuild
from criblab.strategies.expert.training.cfr import PeggingGame
from criblab.strategies.expert.training.packing import unpack

pytestmark = pytest.mark.slow
SMALL_PACK = (3, 4, 5, 9)  # fours, fives, sixes and tens


def rebuild_small(folder, iterations):
    """`champion` needs a full pack, so its file is copied. Its own tests train it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rebuild, "CRIB_ROUNDS", 1)
        patch.setattr(rebuild, "LAST_ROUNDS", 1)
        small = partial(rebuild.rebuild, iterations=iterations, ranks=SMALL_PACK)
        patch.setattr(rebuild, "rebuild", small)
        patch.setattr(rebuilding.champion, "rebuild", lambda to, _: shutil.copy(CHAMPION_FILE, to))
        return rebuilding.rebuild_tables(folder)


@pytest.fixture(scope="module")
def rebuilt(tmp_path_factory):
    return rebuild_small(tmp_path_factory.mktemp("tables"), (20, 60))


@pytest.fixture
def game(rebuilt):
    with tables.reading(rebuilt.files[0]):
        yield PeggingGame(tables.shipped_tree(), tables.table("kept"))


def test_more_iterations_make_a_less_exploitable_file(rebuilt, tmp_path):
    hasty = rebuild_small(tmp_path, (2,))
    assert 0 < 3 * rebuilt.plain_exploitability < hasty.plain_exploitability
    assert rebuilt.plain_exploitability < 0.05
    assert rebuilt.exploitability < hasty.exploitability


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
    """Pone's mean in the engine, when the two keep these ranks and throw queens and kings."""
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
    play_batch(setup, 0, 400, [Watcher()])
    return np.concatenate(pegged).mean()


@pytest.mark.parametrize("hand", [(3, 4, 5, 9), (4, 4, 9, 9), (3, 3, 5, 9)])
def test_the_rebuilt_file_pegs_in_the_engine_what_the_solver_expects(game, hand):
    chances = game.chances()[number(np.array(hand))]
    others = np.flatnonzero(chances)
    pegged = [net_pegging(hand, rank_sets(4)[other]) for other in others]
    expected = game.values(unpack(game.tree, tables.table("policy")), 0)[number(np.array(hand))]
    assert np.average(pegged, weights=chances[others]) == pytest.approx(expected, abs=0.1)


def test_champions_margins_favour_the_solved_cards(game):
    gaps, margins = find_margins(200, lambda: None)
    solved = sample_place(tables.table("policy")[gaps.cumsum()], DEFAULT_QUARTER)
    chosen, net = np.arange(4)[:, None] == solved, margins[NET]
    assert net[chosen].mean() * MARGIN_UNIT > -0.1
    assert net[~chosen & (net > NO_MARGIN)].mean() * MARGIN_UNIT < -0.5
