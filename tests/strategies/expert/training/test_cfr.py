"""The solver on a pack of fours, fives, sixes and tens, against a linear programme."""

from collections import Counter, defaultdict
from itertools import combinations_with_replacement
from math import comb, prod

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linprog

from criblab.sim.game.scoring import peg_rank_points
from criblab.sim.kernels.show_tables import number, rank_sets
from criblab.strategies.expert.hands import HAND_RANKS, MOST_HANDS, MOST_MOVES
from criblab.strategies.expert.lookup import BASE_MARGIN
from criblab.strategies.expert.policy import EVERY_QUARTER
from criblab.strategies.expert.training.adjustments import ADJUSTMENT_STEPS, find_adjustments
from criblab.strategies.expert.training.cfr import DiscountedCFR, PeggingGame
from criblab.strategies.expert.training.exploitability import reply_to
from criblab.strategies.expert.training.packing import move_infosets, pack, purify, unpack
from criblab.strategies.expert.tree import build_tree

PACK = (4, 5, 6, 10)
HANDS = list(combinations_with_replacement(PACK, 4))


def hand_number(hand):
    return int(number(np.array(hand) - 1))


def ways(hand, gone=()):
    return prod(comb(max(4 - gone.count(rank), 0), n) for rank, n in Counter(hand).items())


def plays(hands, mover=0, pile=(), history=(), last=((), ()), points=(0, 0)):
    """Every way to play two hands out: each player's last choice, and their points."""
    if not any(hands):
        yield last, points
        return
    for rank in {rank for rank in hands[mover] if sum(pile) + rank <= 31}:
        left, now, choices, pegged = (
            [list(hand) for hand in hands],
            (*pile, rank),
            [*last],
            [*points],
        )
        left[mover].remove(rank)
        choices[mover] += ((history, rank),)
        pegged[mover] += peg_rank_points(now)
        able = [p for p in (1 - mover, mover) if any(sum(now) + r <= 31 for r in left[p])]
        if not able:
            pegged[mover] += sum(now) != 31
            now, able = (), [1 - mover if left[1 - mover] else mover]
        yield from plays(left, able[0], now, (*history, (mover, rank)), choices, pegged)


@pytest.fixture(scope="module")
def every_play():
    return {(a, b): list(plays((a, b))) for a in HANDS for b in HANDS if ways(b, a)}


def value_by_linear_programme(every_play, chances, weights):
    """The sequence form of Koller, Megiddo and von Stengel: a variable for each line of choices."""
    lines, turns, payoffs = ({}, {}), (defaultdict(set), defaultdict(set)), Counter()

    def line(player, hand, choices):
        key = (hand, *choices) if choices else None
        if key not in lines[player]:
            lines[player][key] = len(lines[player])
            if choices:
                before = line(player, hand, choices[:-1])
                turns[player][hand, choices[-1][0], before].add(lines[player][key])
        return lines[player][key]

    def constraints(player):
        matrix = sparse.lil_array((len(turns[player]) + 1, len(lines[player])))
        matrix[0, lines[player][None]] = 1
        for row, ((_, _, before), after) in enumerate(turns[player].items(), 1):
            matrix[row, before] = -1
            for column in after:
                matrix[row, column] = 1
        return matrix.tocsr()

    for (a, b), endings in every_play.items():
        for last, points in endings:
            payoff = weights[0] * points[0] - weights[1] * points[1]
            chance = chances[hand_number(a), hand_number(b)]
            payoffs[line(0, a, last[0]), line(1, b, last[1])] += 1000 * chance * payoff
    own, other = constraints(0), constraints(1)
    cells = list(payoffs.values()), tuple(zip(*payoffs, strict=True))
    payoff = sparse.coo_array(cells, (own.shape[1], other.shape[1]))
    moves, duals = own.shape[1], other.shape[0]
    result = linprog(
        -np.eye(1, moves + duals, moves)[0],
        A_ub=sparse.hstack([-payoff.T, other.T]),
        b_ub=np.zeros(other.shape[1]),
        A_eq=sparse.hstack([own, sparse.csr_array((own.shape[0], duals))]),
        b_eq=np.eye(1, own.shape[0])[0],
        bounds=[(0, None)] * moves + [(None, None)] * duals,
    )
    return -result.fun / 1000


def small_game(weights=(1, 1)):
    kept = np.zeros((2, MOST_HANDS))
    liking = np.random.default_rng(1).uniform(0.2, 1, (2, len(HANDS)))
    kept[:, [hand_number(hand) for hand in HANDS]] = liking * [ways(hand) for hand in HANDS]
    return PeggingGame(build_tree(tuple(rank - 1 for rank in PACK)), kept, weights)


def solve(game, tremble=0.0, iterations=200):
    solver = DiscountedCFR(game, tremble)
    for _ in range(iterations):
        solver.iterate()
    return solver.cumulative_policy


@pytest.fixture(scope="module")
def game():
    return small_game()


@pytest.fixture(scope="module")
def solved(game):
    return solve(game, tremble=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("weights", [(1, 1), (1, 0.25)])
def test_solver_finds_the_value_of_the_linear_programme(every_play, weights):
    game = small_game(weights)
    value, policy = value_by_linear_programme(every_play, game.chances(), weights), solve(game)
    assert game.value(policy, 0) == pytest.approx(value, abs=1e-3)
    assert game.value(policy, 1) == pytest.approx(-value, abs=1e-3)
    assert value - 1e-5 <= game.value(policy, 0, best=True) <= value + 3e-3
    assert -value - 1e-5 <= game.value(policy, 1, best=True) <= -value + 3e-3


@pytest.mark.slow
def test_exploitability_falls_with_iterations(game):
    found = [game.exploitability(solve(game, iterations=count)) for count in (2, 10, 50)]
    assert found[0] > 3 * found[1] > 9 * found[2] > 0


def best_reply_to_lowest_first(every_play, chances, side):
    """By brute force. The opponent plays its lowest card, or the best order once it is alone."""
    payoffs = Counter()
    for hands, endings in every_play.items():
        worst = {}
        for choices, points in endings:
            own, theirs = choices[side], choices[1 - side]
            contested = tuple(rank for history, rank in theirs if len(history) < len(own[-1][0]))
            if contested == hands[1 - side][: len(contested)]:
                worst[own] = min(worst.get(own, 99), points[side] - points[1 - side])
        for own, payoff in worst.items():
            payoffs[hands[side], own] += chances[tuple(map(hand_number, hands))] * payoff

    def best(lines, turn):
        if turn == 4:
            return sum(payoffs[line] for line in lines)
        by_infoset = defaultdict(lambda: defaultdict(list))
        for hand, own in lines:
            history, rank = own[turn]
            by_infoset[hand, history][rank].append((hand, own))
        return sum(max(best(one, turn + 1) for one in r.values()) for r in by_infoset.values())

    return best(list(payoffs), 0)


@pytest.mark.slow
def test_a_best_reply_wins_what_brute_force_does_from_a_bad_policy(game, every_play):
    expected = [best_reply_to_lowest_first(every_play, game.chances(), side) for side in (0, 1)]
    lowest_first = np.zeros_like(pack(game.tree, np.zeros(game.size, np.float32)))
    seen = np.zeros((2, len(rank_sets(3)), MOST_HANDS))
    seen[:, hand_number((13, 13, 13))] = game.kept  # Kings tell nothing about this pack.
    unadjusted = np.zeros(0, int), np.zeros((0, BASE_MARGIN + 1, 4), np.int8)
    assert reply_to(game, lowest_first, *unadjusted, seen).best == pytest.approx(expected, abs=1e-4)
    exploitability = game.exploitability(unpack(game.tree, lowest_first))
    assert exploitability == pytest.approx(np.mean(expected), abs=1e-4)
    assert exploitability > 1


@pytest.mark.slow
def test_hands_meet_as_if_dealt_from_one_pack():
    kept = np.zeros((2, MOST_HANDS))
    dealt = np.zeros((MOST_HANDS, MOST_HANDS))
    for a in HANDS:
        kept[:, hand_number(a)] = ways(a)
        for b in HANDS:
            dealt[hand_number(a), hand_number(b)] = ways(a) * ways(b, a)
    chances = PeggingGame(small_game().tree, kept).chances()
    assert np.allclose(chances, dealt / dealt.sum(), rtol=1e-4, atol=0)


@pytest.mark.slow
def test_seen_cards_come_out_of_the_pack(game, solved):
    # With the fours and fives gone, four tens can only meet four sixes.
    tens, six = hand_number((10, 10, 10, 10)), hand_number((6, 6, 6, 6))
    part = game.without([3] * 4 + [4] * 4)
    assert part.chances()[tens].nonzero()[0].tolist() == [six]
    [(_, points)] = plays(((10,) * 4, (6,) * 4))
    assert part.values(solved, 0)[tens] == pytest.approx(points[0] - points[1])


@pytest.mark.slow
def test_moves_are_made_as_often_as_hands_are_held(game, solved):
    leads = game.move_chances(solved)[:MOST_MOVES]
    assert np.allclose(
        np.bincount(move_infosets(game.tree)[0][:MOST_MOVES], leads), game.kept[0], atol=1e-6
    )
    values = game.move_values(solved)[:MOST_MOVES]
    assert leads @ values == pytest.approx(game.value(solved, 0), abs=1e-4)


def test_packing_rounds_a_policy_to_quarters(game, solved):
    packed, rows = pack(game.tree, solved), move_infosets(game.tree)[0]
    rounded, totals = unpack(game.tree, packed), np.bincount(rows, solved)[rows]
    errors = abs(rounded - solved / np.maximum(totals, 1e-30))[totals > 0]
    assert 0.1 < errors.max() <= 3 / 16  # the most that largest remainders can be out
    assert np.array_equal(pack(game.tree, rounded), packed)


@pytest.mark.slow
def test_a_tremble_prepares_for_an_opponent_who_plays_at_random(game):
    def against_random(tremble):
        policy = solve(game, tremble, 60)
        policy[game.tree.movers_of_moves() == 0] = 0
        return game.value(policy, 1)

    assert against_random(0.05) > against_random(0) + 0.02


def seen_at_random(game):
    """Each player has seen three more cards of the small pack."""
    seen = np.zeros((2, len(rank_sets(3)), MOST_HANDS))
    for hand in HANDS:
        for cards in combinations_with_replacement(PACK, 3):
            chance = game.kept[:, hand_number(hand)] * ways(cards, hand) / comb(12, 3)
            seen[:, hand_number(cards), hand_number(hand)] = chance
    return seen


@pytest.mark.slow
def test_close_calls_beat_the_plain_equilibrium(game, solved):
    packed, seen, steps = pack(game.tree, solved), seen_at_random(game), []
    gaps, adjustments = find_adjustments(game, packed, 0.01, seen, lambda: steps.append(1))
    replies = reply_to(game, packed, gaps.cumsum(), adjustments, seen)
    assert len(steps) == ADJUSTMENT_STEPS
    assert sum(replies.equilibrium) / 2 < -0.03
    assert replies.best[0] > replies.equilibrium[0]
    assert replies.best[1] > replies.equilibrium[1]


def test_reply_to_close_calls_is_the_best_reply_to_the_play_they_make(game, solved):
    # Kings are not in this pack, so seeing three tells nothing. Here they make pone lead high.
    packed, kings = pack(game.tree, solved), hand_number((13, 13, 13))
    seen = np.zeros((2, len(rank_sets(3)), MOST_HANDS))
    seen[:, kings] = game.kept
    rows = np.arange(MOST_HANDS)
    highest = (HAND_RANKS[4] == HAND_RANKS[4, :, 3:]).argmax(1)
    adjustments = np.zeros((MOST_HANDS, BASE_MARGIN + 1, 4), np.int8)
    adjustments[:, BASE_MARGIN, 0], adjustments[rows, 12, highest] = 2, 1
    played = purify(packed)
    played[rows] = highest * EVERY_QUARTER
    expected = [game.value(unpack(game.tree, played), side, best=True) for side in (0, 1)]
    assert reply_to(game, packed, rows, adjustments, seen).best == pytest.approx(expected, abs=1e-4)
