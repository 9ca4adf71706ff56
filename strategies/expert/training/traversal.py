"""One pass over the public tree for one player, the *side*, with all its hands at once.

On the way down go the chances that each of the other player's hands plays this way (its *reach*);
on the way up come the side's counterfactual values, hand by hand.

Card removal is exact and nearly free. The number of ways to deal two hands is a factor for each
hand alone, which the caller puts in the reach, times the product over the eight cards of how many
of that rank were still unseen, which builds up along the path.
"""

from functools import partial

import numpy as np

from ....sim.kernels.compiled import inline, kernel
from ..hands import CHOICES, HAND_OF, MOST_HANDS, MOST_MOVES, RANKS, REPEATS, SETS
from ..tree import GO, Tree

# At its own turns the side follows the policy, or takes the best move, and the value of each move
# is added to the record. LEARN also updates regrets; it and TRACE add the other player's reach to
# the record instead. REWARD is BEST with the record as a reward for each move.
FOLLOW, BEST, LEARN, TRACE, REWARD = range(5)
DEPTH = 16  # more than the cards and goes of any deal
FRAME = MOST_MOVES + MOST_HANDS  # a value for each move, then for each hand that says go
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
def spread(
    held: int,
    lowest: int,
    fitting: int,
    policy: np.ndarray,
    tremble: np.float32,
    reach: np.ndarray,
    frame: np.ndarray,
    spare: np.ndarray,
) -> None:
    """The other player's turn: share each hand's reach among its moves, into `frame`."""
    hands, first = SETS[held], lowest * SETS[held - 1]
    hand_of, choices = HAND_OF[held, first:], CHOICES[held, fitting]
    scale, even, moves, goes = spare[0, :hands], spare[1], frame[first:], frame[MOST_MOVES:]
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
def collect(
    held: int,
    lowest: int,
    fitting: int,
    policy: np.ndarray,
    record: np.ndarray,
    mode: int,
    discount: np.float32,
    frame: np.ndarray,
    values: np.ndarray,
    spare: np.ndarray,
) -> None:
    """The side's turn: add each hand's value to `values`, from those of its moves in `frame`."""
    hands, first = SETS[held], lowest * SETS[held - 1]
    hand_of, choices = HAND_OF[held, first:], CHOICES[held, fitting]
    totals, worth, moves, goes = (
        spare[0, :hands],
        spare[1, :hands],
        frame[first:],
        frame[MOST_MOVES:],
    )
    _fill(totals, ZERO)
    _fill(worth, ZERO)
    if mode == REWARD:
        for move in range(len(record)):
            moves[move] += record[move]
    elif mode in (FOLLOW, BEST):
        for move in range(len(record)):
            record[move] += moves[move]
    if mode in (BEST, REWARD):
        for move in range(len(policy)):
            hand = hand_of[move]
            worth[hand] = max(worth[hand], moves[move]) if totals[hand] else moves[move]
            totals[hand] = ONE
    else:
        for move in range(len(policy)):
            # The speck makes a hand with no positive weight choose evenly.
            hand, weight = hand_of[move], max(policy[move], np.float32(1e-15))
            totals[hand] += weight
            worth[hand] += weight * moves[move]
    for hand in range(hands):
        worth[hand] /= totals[hand] if totals[hand] else ONE
        values[hand] += worth[hand] if choices[hand] else goes[hand]
    if mode == LEARN:
        for move in range(len(policy)):
            regret = policy[move] + moves[move] - worth[hand_of[move]]
            kept = regret * (discount if regret > 0 else np.float32(0.5))
            policy[move] = kept if abs(kept) > np.float32(1e-15) else ZERO  # denormals are slow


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
    """An ending with one card each."""
    mass = ZERO
    for other in range(len(unseen)):
        likely[other] = reach[other] * unseen[other]
        mass += likely[other]
    for own in range(13):
        total = score * mass - reach[own] * (score + payoff[14 * own])  # one's own card is seen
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
    """An ending in which only one player has cards."""
    held = own_cards + other_cards
    ranks, repeats, total = RANKS[held], REPEATS[held], ZERO
    for hand in range(SETS[held]):
        value = ways * (score + payoff[hand])
        for place in range(held):
            value *= unseen[ranks[hand, place]] - np.float32(repeats[hand, place])
        if own_cards:
            values[hand] += value * reach[0]
        else:
            total += value * reach[hand]
    values[0] += total


@_fast
def walk(
    tree: Tree,
    offsets: np.ndarray,
    gains: np.ndarray,
    payoffs: np.ndarray,
    side: int,
    mode: int,
    policy: np.ndarray,
    record: np.ndarray,
    tremble: np.float32,
    discount: np.float32,
    emphasis: np.float32,
    unseen: np.ndarray,
    path: np.ndarray,
    sums: np.ndarray,
    frames: np.ndarray,
    spare: np.ndarray,
) -> None:
    """Depth first from the history in `path[1]`, without recursion, which numba caches badly.

    A row of `path` holds a position, the action last tried there, the history's place in
    `policy`, and the places in `frames` of its reach and of its values. A row of `sums` holds the
    payoff so far and the ways to deal the cards so far. `record` is shaped like `policy`, or empty.
    """
    depth = 1
    while depth:
        position, action, at = path[depth, 0], path[depth, 1], path[depth, 2]
        reach_at, values_at = path[depth, 3], path[depth, 4]
        mover, lowest, fitting = tree.mover[position], tree.lowest[position], tree.fitting[position]
        held = tree.held[position, mover]
        rests = SETS[held - 1]
        end = at + max(fitting - lowest, 0) * rests
        frame = frames[depth * FRAME :]
        moves = frame[lowest * rests :]
        if action >= 0:
            if action != GO:
                unseen[action] += ONE
        elif mover == side:
            _fill(frame[: 13 * rests], ZERO)
            _fill(frame[MOST_MOVES : MOST_MOVES + SETS[held]], ZERO)
        else:
            spread(held, lowest, fitting, policy[at:end], tremble, frames[reach_at:], frame, spare)
            if mode in (LEARN, TRACE):
                average = record[at:end]
                for move in range(len(average)):
                    average[move] += emphasis * moves[move]

        for action in range(path[depth, 1] + 1, GO + 1):
            child = tree.child[position, action]
            if child < 0 or (action != GO and unseen[action] == 0):
                continue
            part = depth * FRAME + (MOST_MOVES if action == GO else action * rests)
            hands = SETS[held] if action == GO else rests
            if mover != side and mode in (FOLLOW, BEST) and not _any(frames[part : part + hands]):
                continue
            score, ways = sums[depth, 0] + gains[position, action], sums[depth, 1]
            if action != GO:
                ways *= unseen[action]
                unseen[action] -= ONE
            next_reach, next_values = (reach_at, part) if mover == side else (part, values_at)
            if tree.ending[child] < 0:
                path[depth, 1] = action
                depth += 1
                path[depth, 0], path[depth, 1] = child, -1
                path[depth, 2] = at + offsets[position, action]
                path[depth, 3], path[depth, 4] = next_reach, next_values
                sums[depth, 0], sums[depth, 1] = score, ways
                break
            payoff = payoffs[tree.ending[child] :]
            reach, values = frames[next_reach:], frames[next_values:]
            own_cards, other_cards = tree.held[child, side], tree.held[child, 1 - side]
            if own_cards and other_cards:
                _last_cards(payoff, score, ways, unseen, reach, values, spare[0])
            else:
                _lone_player(payoff, score, ways, unseen, reach, values, own_cards, other_cards)
            if action != GO:
                unseen[action] += ONE
        else:
            if mover == side:
                own, noted, values = policy[at:end], record[at:end], frames[values_at:]
                collect(held, lowest, fitting, own, noted, mode, discount, frame, values, spare)
            depth -= 1
