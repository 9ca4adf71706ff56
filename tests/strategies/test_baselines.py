import hashlib
import json
from collections import Counter

import numpy as np
import pytest
from scipy.stats import chisquare

from criblab.reports import match
from criblab.sim import PRESETS, BatchStrategy, mean_hand, peg_points, replay
from criblab.strategies.baselines import schell_cribs

CRIBS = schell_cribs()


class ByTheBook:
    """The definitions of greedy and schell, written plainly."""

    def __init__(self, counts_crib):
        self.counts_crib = counts_crib

    def discard(self, view):
        def worth(throw):
            kept = [card for card in view.hand if card not in throw]
            total = round(46 * mean_hand(kept, throw, rules=view.rules))
            crib = CRIBS[int(view.own_crib), throw[0].rank - 1, throw[1].rank - 1]
            return 100 * total + self.counts_crib * 46 * (crib if view.own_crib else -crib)

        return max(view.throws, key=worth)

    def play(self, view):
        return max(view.legal, key=lambda card: (peg_points(view.pile, card), card))


@pytest.mark.slow
@pytest.mark.parametrize("preset", ["standard", "pub"])
@pytest.mark.parametrize("name", ["greedy", "schell"])
def test_the_baselines_follow_their_definitions(name, preset):
    fast, plain = (
        replay([one] * 2, range(80), seed=1, rules=preset)
        for one in (name, ByTheBook(name == "schell"))
    )
    assert [record["deals"] for record in fast] == [record["deals"] for record in plain]


@pytest.mark.slow
@pytest.mark.parametrize("preset", ["standard", "pub", "partners"])
@pytest.mark.parametrize("name", ["greedy", "schell"])
def test_the_lookup_never_differs_from_valuing_every_throw(name, preset):
    from criblab.strategies import baselines

    tables = {"greedy": baselines._greedy_table, "schell": baselines.schell_table}

    class Both(BatchStrategy):
        def discard(self, view):
            table = tables[name](view.rules.dealt)
            slots = table.choose(view)
            assert np.array_equal(slots, view.throws[table.totals(view).argmax(axis=1)])
            return slots

    players = [(Both(), "greedy")] * PRESETS[preset].players
    assert match(*players, games=20_000, seed=1, rules=preset, workers=1).games == 20_000


def test_schells_table():
    assert (CRIBS[1, 4, 4], CRIBS[0, 4, 4], CRIBS[1, 12, 9], CRIBS[0, 9, 12]) == (
        879,
        937,
        284,
        388,
    )


def test_random_is_even():
    throws, leads = Counter(), Counter()
    for record in replay(["random", "random"], range(500), seed=1):
        for deal in record["deals"][:-1]:
            seat, lead = deal["plays"][0]
            hand, throw = deal["hands"][seat], deal["discards"][seat]
            throws[tuple(map(hand.index, throw))] += 1
            leads[[card for card in hand if card not in throw].index(lead)] += 1
    assert (len(throws), len(leads)) == (15, 4)
    assert min(chisquare(list(counts.values())).pvalue for counts in (throws, leads)) > 1e-3


def test_folk_keeps_its_rules_of_thumb():
    def first_deal(start, hand):
        [record] = replay(["folk", "folk"], 0, seed=1, start=start, hands=hand)
        return record["deals"][0]

    assert first_deal("0-0*", "5C 5D 5H KS 2C 9D")["plays"][0] == [0, "KS"]
    assert "5C" in first_deal("0*-0", "5C KD 7H 7S 8C 9D")["discards"][0]
    assert "5C" not in first_deal("0-0*", "5C KD 7H 7S 8C QD")["discards"][0]


# What independent implementations measured: value and 95% half-width.
@pytest.mark.slow
@pytest.mark.parametrize(
    ("players", "games", "figures"),
    [
        (
            ["random"] * 2,
            100_000,
            {
                "first_dealer_win_rate": (0.554, 0.003),
                "skunk_rate": (0.146, 0.002),
                "deals_per_game": (12.57, 0.01),
            },
        ),
        (
            ["schell"] * 2,
            1_000_000,
            {
                "first_dealer_win_rate": (0.5564, 0.0003),
                "skunk_rate": (0.1334, 0.0002),
                "deals_per_game": (8.80, 0.01),
            },
        ),
        (["schell", "greedy"], 1_000_000, {"win_rate": (0.5366, 0.0003)}),
    ],
)
def test_results_agree_with_independent_implementations(players, games, figures):
    result = match(*players, games=games, seed=1, workers=1)
    for name, (value, half) in figures.items():
        ours = getattr(result, name)[0] if name == "win_rate" else getattr(result, name)
        assert abs(ours.value - value) < 1.5 * np.hypot(half, ours.high - ours.value)


@pytest.mark.parametrize(
    ("preset", "digest"), [("standard", "fda3d73e4d598be4"), ("three", "7eacb19ec56ea478")]
)
def test_the_baselines_never_change(preset, digest):
    players = ["schell", "random", "greedy"] if preset == "three" else ["schell+random", "greedy"]
    deals = [d for r in replay(players, range(60), seed=7, rules=preset) for d in r["deals"]]
    choices = json.dumps([(deal["hands"], deal["discards"], deal["plays"]) for deal in deals])
    assert hashlib.sha256(choices.encode()).hexdigest()[:16] == digest
