"""The convolutions, against counting every card that there is."""

from collections import Counter
from itertools import product
from math import comb

import numpy as np
import pytest

from criblab.reports.stats.scorecards import Card, among_the_best, qualifying


def test_the_published_chance_of_thirteen_wins_in_22():
    """HALSCRIB's, with the first deal alternating and worth 56%."""
    wins = Card(22, "alternate").total(np.array([[0.44, 0.56], [0.56, 0.44]]))
    assert round(wins[13:].sum(), 4) == 0.2601


def game(seed):
    """`[role, won, skunk, spread]`, with two spreads for each kind of game."""
    chances = np.random.default_rng(seed).random((2, 2, 2, 2))
    chances[:, 0, 1] = 0
    return chances / chances.sum(axis=(1, 2, 3), keepdims=True)


def every_card(game, length, first_deal):
    """The chance of each total of wins, skunks and spread."""
    orders = list(product((0, 1), repeat=length))
    if first_deal == "alternate":
        orders = [[(k + first) % 2 for k in range(length)] for first in (0, 1)]
    cards = Counter()
    for roles, ends in product(orders, product(np.ndindex(2, 2, 2), repeat=length)):
        chance = np.prod([game[role][end] for role, end in zip(roles, ends, strict=True)])
        cards[tuple(map(sum, zip(*ends, strict=True)))] += chance / len(orders)
    return cards


@pytest.mark.parametrize("card", [Card(2, "alternate"), Card(3, "alternate"), Card(2, "cut")])
def test_cards_and_their_places_are_those_found_by_counting(card):
    own, others = (every_card(game(seed), *card) for seed in (1, 2))
    mine, theirs = (card.joint_total(game(seed)) for seed in (1, 2))
    assert [mine[total] for total in own] == pytest.approx(list(own.values()))
    assert card.total(game(1).sum(axis=(2, 3))) == pytest.approx(mine.sum(axis=(1, 2)))

    def rank(total):
        wins, skunks, spread = total
        return 2 * wins + skunks, wins, spread

    field, places, goes_on = 6, 2, Counter()
    for total, chance in own.items():
        above = sum(p for other, p in others.items() if rank(other) > rank(total))
        for ahead, level in product(range(places), range(field)):
            if (behind := field - 1 - ahead - level) >= 0:
                ways = comb(field - 1, ahead) * comb(field - 1 - ahead, level)
                likely = (
                    above**ahead * others[total] ** level * (1 - above - others[total]) ** behind
                )
                goes_on[rank(total)[0]] += (
                    chance * ways * likely * min((places - ahead) / (level + 1), 1)
                )
    points = np.tensordot([2, 1], np.indices(mine.shape[:2]), 1)
    found = qualifying(mine, theirs, points, field, places)
    assert found[0, list(goes_on)] == pytest.approx(list(goes_on.values()), abs=1e-8)
    assert found.sum() == pytest.approx(1)


@pytest.mark.parametrize(("field", "places"), [(2, 1), (10, 3), (100, 25), (10_000, 2500)])
def test_equals_share_the_places(field, places):
    cards = Card(6, "cut").joint_total(game(3))
    points = np.tensordot([2, 1], np.indices(cards.shape[:2]), 1)
    assert qualifying(cards, cards, points, field, places)[0].sum() == pytest.approx(places / field)
    assert among_the_best(np.zeros(1), np.ones(1), field, places) == pytest.approx(places / field)
