"""Vector-form CFR: one traversal of the public tree for one player, the *side*.

All hands are handled at once. Each of the opponent's hands carries its reach probability down the
tree, and each of the side's hands carries its counterfactual value up.

Card removal is exact and nearly free. The number of ways to deal two hands is a factor for each
hand alone, which the caller puts in the reach, times the product over the eight cards of how many
of that rank were still unseen, which builds up along the path.

A traversal has one of five modes:

    mode        at its own turns the side                 `output` gains, by move
    EVALUATE    follows the policy                        the side's values
    BEST_REPLY  takes the best move                       the side's values
    UPDATE      follows the regrets, and updates them     the opponent's reach
    REACH       follows the policy                        the opponent's reach
    REWARDED    takes the best move, with `output` read   nothing
                as an extra reward for each
"""

from functools import partial

import numpy as np

from ....sim.kernels.compiled import inline, kernel
from ..hands import HAND_OF, HAND_RANKS, LEGAL_MOVES, MOST_HANDS, MOST_MOVES, REPEATS, SET_COUNTS
from ..tree import GO, Tree

EVALUATE, BEST_REPLY, UPDATE, REACH, REWARDED = range(5)
MAX_DEPTH = 16  # No deal has this many cards and goes.
# A frame of the stack has a value for each move, then one for each hand that says go.
FRAME_SIZE = MOST_MOVES + MOST_HANDS
ZERO, ONE = np.float32(0), np.float32(1)

# Nothing here allocates, and counting references to every slice would cost more than the sums.
_fast = partial(kernel, fastmath=True, _nrt=False)


@inline
def _fill(array: np.ndarray, value: np.float32) -> None:
    for i in range(len(array)):
        array[i] = value


@inline
def _any(array: np.ndarray) -> bool:
    found = False
    for i in range(len(array)):
        found |= array[i] > 0
    return found


@inline
def _positive_totals(weights: np.ndarray, hand_of: np.ndarray, totals: np.ndarray) -> None:
    _fill(totals, ZERO)
    for move in range(len(weights)):
        totals[hand_of[move]] += max(weights[move], ZERO)


@_fast
def push_reach(
    held: int,
    lowest: int,
    fitting: int,
    policy: np.ndarray,
    tremble: np.float32,
    reach: np.ndarray,
    frame: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """The other player's turn: share each hand's reach among its moves, into `frame`."""
    hands, first = SET_COUNTS[held], lowest * SET_COUNTS[held - 1]
    hand_of, choices = HAND_OF[held, first:], LEGAL_MOVES[held, fitting]
    scale, even, moves, goes = scratch[0, :hands], scratch[1], frame[first:], frame[MOST_MOVES:]
    _positive_totals(policy, hand_of, scale)
    for hand in range(hands):
        total = scale[hand]
        at_random = tremble if total > 0 else ONE
        scale[hand] = reach[hand] * (ONE - at_random) / (total if total > 0 else ONE)
        even[hand] = reach[hand] * at_random / max(np.float32(choices[hand]), ONE)
        goes[hand] = ZERO if choices[hand] else reach[hand]
    for move in range(len(policy)):
        hand = hand_of[move]
        moves[move] = max(policy[move], ZERO) * scale[hand] + even[hand]


@_fast
def back_up(
    held: int,
    lowest: int,
    fitting: int,
    policy: np.ndarray,
    output: np.ndarray,
    mode: int,
    discount: np.float32,
    frame: np.ndarray,
    values: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """The side's turn: add each hand's value to `values`, from those of its moves in `frame`."""
    hands, first = SET_COUNTS[held], lowest * SET_COUNTS[held - 1]
    hand_of, choices = HAND_OF[held, first:], LEGAL_MOVES[held, fitting]
    totals, worth = scratch[0, :hands], scratch[1, :hands]
    moves, goes = frame[first:], frame[MOST_MOVES:]
    _fill(totals, ZERO)
    _fill(worth, ZERO)
    if mode == REWARDED:
        for move in range(len(output)):
            moves[move] += output[move]
    elif mode in (EVALUATE, BEST_REPLY):
        for move in range(len(output)):
            output[move] += moves[move]
    if mode in (BEST_REPLY, REWARDED):
        for move in range(len(policy)):
            hand = hand_of[move]
            worth[hand] = max(worth[hand], moves[move]) if totals[hand] else moves[move]
            totals[hand] = ONE
    else:
        for move in range(len(policy)):
            # The tiny floor makes a hand with no positive weight choose evenly.
            hand, weight = hand_of[move], max(policy[move], np.float32(1e-15))
            totals[hand] += weight
            worth[hand] += weight * moves[move]
    for hand in range(hands):
        worth[hand] /= totals[hand] if totals[hand] else ONE
        values[hand] += worth[hand] if choices[hand] else goes[hand]
    if mode == UPDATE:
        for move in range(len(policy)):
            regret = policy[move] + moves[move] - worth[hand_of[move]]
            kept = regret * (discount if regret > 0 else np.float32(0.5))
            # Tiny regrets are flushed to zero, because denormal numbers are slow.
            policy[move] = kept if abs(kept) > np.float32(1e-15) else ZERO


@inline
def _last_cards(
    payoff: np.ndarray,
    score: np.float32,
    ways: np.float32,
    unseen: np.ndarray,
    reach: np.ndarray,
    values: np.ndarray,
    likely: np.ndarray,
) -> None:
    """Add the values of a leaf at which each player has one card."""
    mass = ZERO
    for other in range(len(unseen)):
        likely[other] = reach[other] * unseen[other]
        mass += likely[other]
    for own in range(13):
        # The opponent cannot hold the side's own card, so its share is taken out.
        total = score * mass - reach[own] * (score + payoff[14 * own])
        for other in range(13):
            total += likely[other] * payoff[13 * other + own]
        values[own] += ways * unseen[own] * total


@inline
def _lone_player(
    payoff: np.ndarray,
    score: np.float32,
    ways: np.float32,
    unseen: np.ndarray,
    reach: np.ndarray,
    values: np.ndarray,
    own_cards: int,
    other_cards: int,
) -> None:
    """Add the values of a leaf at which only one player has cards."""
    held = own_cards + other_cards
    ranks, repeats, total = HAND_RANKS[held], REPEATS[held], ZERO
    for hand in range(SET_COUNTS[held]):
        value = ways * (score + payoff[hand])
        for place in range(held):
            value *= unseen[ranks[hand, place]] - np.float32(repeats[hand, place])
        if own_cards:
            values[hand] += value * reach[0]
        else:
            total += value * reach[hand]
    values[0] += total


@_fast
def depth_first(
    tree: Tree,
    offsets: np.ndarray,
    gains: np.ndarray,
    payoffs: np.ndarray,
    side: int,
    mode: int,
    policy: np.ndarray,
    output: np.ndarray,
    tremble: np.float32,
    discount: np.float32,
    policy_weight: np.float32,
    unseen: np.ndarray,
    path: np.ndarray,
    sums: np.ndarray,
    frames: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """Traverse from the history in `path[1]` with an explicit stack: numba caches recursion badly.

    A row of `path` holds a node, the action last tried there, the history's offset in `policy`, and
    the offsets in `frames` of its reach and of its values. A row of `sums` holds the payoff so far
    and the ways to deal the cards so far. `output` is shaped like `policy`, or empty.
    """
    # A branch that the opponent never takes adds nothing to the values.
    depth, prunes = 1, mode in (EVALUATE, BEST_REPLY)
    while depth:
        node, action, at = path[depth, 0], path[depth, 1], path[depth, 2]
        reach_at, values_at = path[depth, 3], path[depth, 4]
        mover, lowest, fitting = tree.mover[node], tree.lowest[node], tree.fitting[node]
        held = tree.held[node, mover]
        rests = SET_COUNTS[held - 1]
        end = at + max(fitting - lowest, 0) * rests
        frame = frames[depth * FRAME_SIZE :]
        moves = frame[lowest * rests :]
        if action >= 0:
            if action != GO:
                unseen[action] += ONE
        elif mover == side:
            _fill(frame[: 13 * rests], ZERO)
            _fill(frame[MOST_MOVES : MOST_MOVES + SET_COUNTS[held]], ZERO)
        else:
            theirs, reach = policy[at:end], frames[reach_at:]
            push_reach(held, lowest, fitting, theirs, tremble, reach, frame, scratch)
            if mode in (UPDATE, REACH):
                cumulative_policy = output[at:end]
                for move in range(len(cumulative_policy)):
                    cumulative_policy[move] += policy_weight * moves[move]

        for action in range(path[depth, 1] + 1, GO + 1):
            child = tree.child[node, action]
            if child < 0 or (action != GO and unseen[action] == 0):
                continue
            part = depth * FRAME_SIZE + (MOST_MOVES if action == GO else action * rests)
            hands = SET_COUNTS[held] if action == GO else rests
            if prunes and mover != side and not _any(frames[part : part + hands]):
                continue
            score, ways = sums[depth, 0] + gains[node, action], sums[depth, 1]
            if action != GO:
                ways *= unseen[action]
                unseen[action] -= ONE
            next_reach, next_values = (reach_at, part) if mover == side else (part, values_at)
            if tree.leaf[child] < 0:
                path[depth, 1] = action
                depth += 1
                path[depth, 0], path[depth, 1] = child, -1
                path[depth, 2] = at + offsets[node, action]
                path[depth, 3], path[depth, 4] = next_reach, next_values
                sums[depth, 0], sums[depth, 1] = score, ways
                break
            payoff = payoffs[tree.leaf[child] :]
            reach, values = frames[next_reach:], frames[next_values:]
            own_cards, other_cards = tree.held[child, side], tree.held[child, 1 - side]
            if own_cards and other_cards:
                _last_cards(payoff, score, ways, unseen, reach, values, scratch[0])
            else:
                _lone_player(payoff, score, ways, unseen, reach, values, own_cards, other_cards)
            if action != GO:
                unseen[action] += ONE
        else:
            if mover == side:
                own, out, values = policy[at:end], output[at:end], frames[values_at:]
                back_up(held, lowest, fitting, own, out, mode, discount, frame, values, scratch)
            depth -= 1
