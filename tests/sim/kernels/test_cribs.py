from itertools import combinations

import numpy as np
import pytest

from criblab.sim import hand_scores, load_rules, parse_cards
from criblab.sim.kernels.cribs import mean_cribs


@pytest.mark.parametrize(
    ("cards", "rules"),
    [
        ("5C 5D 5H 7C 9H JS", load_rules("standard")),
        ("AH 2H JC JH QH KH", load_rules("pub")),
        ("4D 4H 6D JD JS", load_rules("three")),
        ("4D 4H 6D JD JS", load_rules("partners", flush="pub")),
    ],
)
def test_mean_cribs_are_those_of_every_crib_and_cut(cards, rules):
    hand = [card.index for card in parse_cards(cards)]
    unseen = np.setdiff1d(np.arange(52), hand)
    others = np.array(list(combinations(unseen, 4 - rules.to_discard)))
    wanted = []
    for throw in combinations(hand, rules.to_discard):
        cribs = np.hstack([np.tile(throw, (len(others), 1)), others])
        rows, cuts = np.nonzero((others[:, :, None] != unseen).all(axis=1))
        wanted.append(hand_scores(cribs[rows], unseen[cuts], crib=True, rules=rules).mean())
    [means] = mean_cribs(np.array(hand, np.int16)[:, None], rules)
    assert means == pytest.approx(wanted, abs=1e-12)
