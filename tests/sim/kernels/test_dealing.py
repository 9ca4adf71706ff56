import numpy as np
import pytest
from scipy.stats import chisquare

from criblab.sim import Rules, replay
from criblab.sim.kernels.dealing import cut_for_deal, draw, draw_around
from criblab.sim.kernels.streams import Stream, words

PACKS = np.arange(200_000, dtype=np.uint64)


# The known answers of Random123 (D. E. Shaw Research): counter, key, output.
@pytest.mark.parametrize(
    ("counter", "key", "output"),
    [
        ([0] * 4, [0] * 2, [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]),
        ([0xFFFFFFFF] * 4, [0xFFFFFFFF] * 2, [0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD]),
        (
            [0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344],
            [0xA4093822, 0x299F31D0],
            [0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1],
        ),
    ],
)
def test_philox(counter, key, output):
    game = np.array([counter[0] | counter[1] << 32], np.uint64)
    assert words(key[0] | key[1] << 32, game, counter[2], counter[3], 4)[:, 0].tolist() == output


def even(values, size):
    counts = np.bincount(values, minlength=size)
    return chisquare(counts).pvalue > 1e-4


def test_every_card_and_every_pair_is_equally_likely():
    cards = draw(1, PACKS, 0, Stream.CARDS, 21).astype(int)
    assert (np.diff(np.sort(cards, axis=0), axis=0) > 0).all()
    assert all(even(place, 52) for place in cards)
    # The first two share a random word, and the last two are far apart.
    for a, b in (0, 1), (1, 2), (10, 11), (3, 20):
        assert even(cards[a] * 51 + cards[b] - (cards[b] > cards[a]), 52 * 51)


def test_neighbouring_seeds_games_and_deals_are_unrelated():
    def top(seed, first, deal):
        return draw(seed, PACKS + np.uint64(first), deal, Stream.CARDS, 1)[0].astype(int)

    for other in top(2, 0, 0), top(1, 1, 0), top(1, 0, 1), top(1, 2**32, 0), top(1, 0, 64):
        assert even(top(1, 0, 0) * 52 + other, 52 * 52)


def test_cards_round_fixed_ones_are_even():
    cards = draw_around(1, PACKS, np.array([[-1, 0, 1, -1]], np.int8).T, np.zeros(len(PACKS), int))
    assert (cards[1:3].T == [0, 1]).all()
    assert even(cards[0] - 2, 50)
    assert even(cards[3] - 2, 50)


def test_several_sets_of_fixed_cards_are_dealt_round_as_each_would_be_alone():
    fixed = np.array([[-1, 0, 1, -1], [51, -1, -1, 7], [3, 4, 5, 6], [-1, -1, 9, -1]], np.int8).T
    packs, which = PACKS[:400], np.arange(400) // 100
    together = draw_around(1, packs, fixed, which)
    for k in range(4):
        alone = draw_around(1, packs[which == k], fixed[:, [k]], np.zeros(100, int))
        assert (together[:, which == k] == alone).all()


@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize("cut", ["low", "high"])
def test_the_cut(cut, players):
    dealer, cards = cut_for_deal(1, PACKS, Rules(players=players, cut=cut))
    assert even(dealer, players)
    won = np.take_along_axis(cards, dealer[None].astype(int), axis=0)
    if cut == "high":
        assert (won == cards.max(axis=0)).all()
    else:
        assert (((cards // 4 <= won // 4) & (cards >= 0)).sum(axis=0) == 1).all()


def test_duplicates_share_cards_and_change_seats():
    one, other, third = replay(["schell", "greedy"], "0-2", seed=1)
    assert (one["players"], other["players"]) == (["schell", "greedy"], ["greedy", "schell"])
    assert [d["hands"] for d in one["deals"][:5]] == [d["hands"] for d in other["deals"][:5]]
    assert third["deals"][0]["hands"] != one["deals"][0]["hands"]


@pytest.mark.parametrize(
    ("players", "duplicate"), [(["schell", "greedy"], False), (["schell"] * 2, True)]
)
def test_independent_deals_and_self_play_have_fresh_cards(players, duplicate):
    one, other = replay(players, "0-1", seed=1, duplicate=duplicate)
    assert one["deals"][0]["hands"] != other["deals"][0]["hands"]
    assert (one["seating"], other["seating"]) == ([0, 1], [1, 0])
