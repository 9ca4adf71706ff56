"""What a throw is worth by ranks, and how often a player makes each throw. Nothing is sampled."""

from functools import cache
from itertools import combinations, combinations_with_replacement
from math import comb

import numpy as np
from scipy import sparse

from ....sim.game.cards import JACK_INDEX
from ....sim.game.rules import Rules
from ....sim.kernels.show_tables import number, rank_points, rank_sets
from ..hands import MOST_HANDS, rank_counts, ways_to_hold
from ..tables import kept_hands, shipped_tree, throw_values
from ..throwing import ANY_THROW, CUTS, DEALT, THROWS, best_throws
from ..tree import Tree

PAIRS = comb(14, 2)


@cache
def every_hand() -> tuple[np.ndarray, np.ndarray]:
    """All six-card hands up to suit isomorphism, and how many hands each stands for."""
    masks = np.arange(1 << 13, dtype=np.int16)
    hands, weights = [], []
    for lengths in combinations_with_replacement(range(DEALT + 1), 4):
        if sum(lengths) != DEALT:
            continue
        grids = np.meshgrid(*(masks[np.bitwise_count(masks) == n] for n in lengths))
        suits = np.stack(grids, -1).reshape(-1, 4)
        for a in range(3):
            if lengths[a] == lengths[a + 1]:
                suits = suits[suits[:, a] <= suits[:, a + 1]]
        symmetries = np.prod([(suits[:, : a + 1] == suits[:, [a]]).sum(1) for a in range(4)], 0)
        held = suits[:, None, :] >> np.arange(13, dtype=np.int16)[:, None] & 1
        hands.append(held.reshape(-1, 52).nonzero()[1].reshape(-1, DEALT).astype(np.int16))
        weights.append(24 // symmetries)
    return np.concatenate(hands), np.concatenate(weights)


def throw_chances(by_ranks: np.ndarray) -> np.ndarray:
    """[own crib, six ranks, throw]: the share of deals that go that way, by `best_throws`."""
    hands, weights = every_hand()
    cards, first = np.ascontiguousarray(hands.T), number(hands >> 2) * len(THROWS)
    allowed, chances = np.full(len(hands), ANY_THROW), []
    for own in (False, True):
        best = best_throws(cards, np.full(len(hands), own), allowed, by_ranks, Rules())
        chances.append(np.bincount(first + best, weights, thrown_pairs().size))
    return np.reshape(chances, (2, -1, len(THROWS))) / comb(52, DEALT)


def random_throws() -> np.ndarray:
    """[six ranks, throw]: the same for a player who throws at random."""
    dealt = ways_to_hold(rank_sets(DEALT)) / comb(52, DEALT)
    return np.repeat(dealt[:, None] / len(THROWS), len(THROWS), 1)


def within_pack(tree: Tree, throws: np.ndarray) -> np.ndarray:
    """`throws`, given that the six cards all have ranks that the tree has."""
    in_pack = tree.child[tree.root, :13] >= 0
    chance = comb(4 * in_pack.sum(), DEALT) / comb(52, DEALT)
    return throws * np.all(in_pack[rank_sets(DEALT)], axis=1, keepdims=True) / chance


def kept_chances(throws: np.ndarray) -> np.ndarray:
    """[four ranks]: how often each is kept, from one player's `throw_chances`."""
    return np.bincount(kept_hands().ravel(), throws.ravel(), MOST_HANDS)


@cache
def thrown_pairs() -> np.ndarray:
    """[six ranks, throw]: the number of the two ranks thrown."""
    return number(rank_sets(DEALT)[:, THROWS])


def seen_chances(throws: np.ndarray) -> np.ndarray:
    """[ranks of the starter and the throw, hand kept], from one player's `throw_chances`."""
    cuts = (4 - rank_counts(rank_sets(DEALT))) / CUTS
    chances = np.zeros((len(rank_sets(3)), MOST_HANDS))
    for pair, ranks in enumerate(rank_sets(2)):
        thrown = throws * (thrown_pairs() == pair)
        for starter in range(13):
            seen = number(np.sort([*ranks, starter]))
            chances[seen] += kept_chances(thrown * cuts[:, [starter]])
    return chances


def seen_by_expert() -> np.ndarray:
    """`seen_chances` for each seat, from the throws that `expert` makes."""
    throws = within_pack(shipped_tree(), throw_chances(throw_values(True)))
    return np.stack([seen_chances(own) for own in throws])


@cache
def _subsets(size: int) -> sparse.csr_array:
    """[ranks, smaller set of ranks]: how many of its subsets have those ranks, for all sizes."""
    sets, columns, first = rank_sets(size), [np.zeros(len(rank_sets(size)), int)], 1
    for part in range(1, DEALT + 1):
        columns += [first + number(sets[:, slots]) for slots in combinations(range(size), part)]
        first += len(rank_sets(part))
    rows = np.tile(np.arange(len(sets)), len(columns))
    return sparse.csr_array(
        (np.ones(len(rows)), (rows, np.concatenate(columns))), (len(sets), first)
    )


def mean_given(seen: int, weighted: np.ndarray) -> np.ndarray:
    """The mean of something about the other's six cards, given each set of `seen` ranks.

    `weighted[six ranks, column]` is that thing times the chance of being dealt those ranks. The
    deals that avoid the seen cards are counted by inclusion and exclusion over their subsets.
    """
    signs = [(-1) ** n / np.maximum(ways_to_hold(rank_sets(n)), 1) for n in range(1, DEALT + 1)]
    holding = np.concatenate([[1], *signs])[:, None] * (_subsets(DEALT).T @ weighted)
    return _subsets(seen) @ holding * (comb(52, DEALT) / comb(52 - seen, DEALT))


@cache
def _crib_points() -> np.ndarray:
    """[own pair, other's pair, starter]: points by ranks, and mean nobs for the other's jacks."""
    own, other = np.broadcast_arrays(rank_sets(2)[:, None], rank_sets(2))
    cribs = number(np.sort(np.concatenate([own, other], -1)))
    nobs = (other == JACK_INDEX).sum(-1)[..., None] * (np.arange(13) != JACK_INDEX) / 4
    return rank_points()[cribs] + nobs


def cribs_given(seen: int, others_throws: np.ndarray) -> np.ndarray:
    """[set of `seen` ranks, pair thrown]: the mean crib, less flushes and one's own nobs."""
    sixes, points = rank_sets(DEALT), _crib_points().reshape(PAIRS, -1).T
    pairs = np.zeros((len(sixes), PAIRS))
    np.add.at(pairs, (np.arange(len(sixes))[:, None], thrown_pairs()), others_throws)

    def over_starters(pairs: np.ndarray, starters: np.ndarray) -> np.ndarray:
        return (pairs[:, :, None] * starters[:, None]).reshape(len(pairs), -1) @ points

    # The starter is any unseen card that is not among the other's six.
    unseen = over_starters(mean_given(seen, pairs), 4 - rank_counts(rank_sets(seen)))
    taken = mean_given(seen, over_starters(pairs, rank_counts(sixes)))
    return (unseen - taken) / (52 - seen - DEALT)


def crib_means(others_throws: np.ndarray) -> np.ndarray:
    """[six ranks, throw]: the mean crib, with all six out of the pack; 0 for five of a kind."""
    means = np.take_along_axis(cribs_given(DEALT, others_throws), thrown_pairs(), 1)
    return means * (ways_to_hold(rank_sets(DEALT)) > 0)[:, None]
