from collections import Counter

import numpy as np
import pytest
import referee

from criblab.reports import match
from criblab.sim import PRESETS, Player, Series, replay
from criblab.sim.observers import tallies
from criblab.sim.observers.match_tallies import match_observers
from criblab.sim.observers.moments import products_of
from criblab.sim.observers.tally_names import DEAL_ITEMS
from criblab.sim.plugins.setups import make_setup
from criblab.sim.running.chunks import Chunk, play_chunk
from criblab.sim.storage.reading import Format1
from criblab.sim.storage.writing import tallies_json

MIXED = ["folk", "random", "schell", "greedy"]


def tallied(setup, *spans, batch=20_160):
    total = {}
    for first, count in spans:
        played = play_chunk(Chunk(setup, first, count, match_observers(setup), batch=batch))
        total = tallies.add(total, played.tallies)
    return total


@pytest.mark.slow
@pytest.mark.parametrize("preset", ["standard", "short", "three", "partners"])
@pytest.mark.parametrize("overlook", [0, 0.2])
def test_the_tallies_are_what_the_referee_counts(preset, overlook):
    rules = PRESETS[preset].replace(muggins=True)
    players = [Player(name, overlook=overlook, notice=0.5) for name in MIXED[: rules.players]]
    options = {"seed": 4, "rules": rules, "first_deal": "cut"}
    counts, points, lost, sides = Counter(), Counter(), Counter(games=240), rules.sides
    for record in replay(players, range(240), **options):
        phase, pegged = referee.rescore(record, rules)
        deals, seating = record["deals"], record["seating"]
        counts.update({"games": 1, "deals": len(deals), f"won_in/{phase}": 1})
        for seat, score in enumerate(final := deals[-1]["scores"]):
            side, place, won = (
                seating[seat] % sides,
                (seat - deals[0]["dealer"]) % sides,
                seat == record["winner"],
            )
            counts.update(
                {f"sat/{side}/{place}": 1, f"won/{side}/{place}": won, f"score/{side}": score}
            )
            counts[f"stink_hole/{side}"] += score == rules.target - 1
            for kind, margin in ("skunk", rules.skunk), ("double", rules.double_skunk or 999):
                counts[f"{kind}_taken/{side}"] += rules.target - score >= margin
                counts[f"{kind}_taken_at/{place}"] += rules.target - score >= margin
                counts[f"{kind}_given/{side}"] += won and rules.target - min(final) >= margin
        starts = [record["start"], *(deal["scores"] for deal in deals)]
        for number, seat, phase, claimed, missed in pegged:
            lost[f"{'taken' if missed is None else 'missed'}/{seating[seat]}"] += (
                claimed if missed is None else missed
            )
            if max(starts[number]) <= rules.target - 45 and missed is not None:
                role = "dealer" if seat == deals[number]["dealer"] else "pone"
                points.update(
                    {
                        f"{phase}/{role}/{seating[seat]}": claimed,
                        f"deals/{role}/{seating[seat]}": phase == "hand",
                    }
                )
    got = tallied(make_setup(players, **options), (0, 240))
    for name, wanted in ("games", counts), ("deals", points), *[("muggins", lost)] * bool(overlook):
        assert {key: got[name].total(key) for key in got[name].names[1:]} == {
            key: wanted[key] for key in got[name].names[1:]
        }
    for side, histogram in enumerate(got["final_scores"]):
        assert histogram @ np.arange(len(histogram)) == counts[f"score/{side}"]
        assert got["margins"][side, rules.target + 1 :].sum() == got["games"].total(f"won/{side}/*")
    for (role, phase), histograms in zip(DEAL_ITEMS, got["deal_points"], strict=True):
        for player, histogram in enumerate(histograms if phase != "deals" else ()):
            assert histogram.sum() == points[f"deals/{role}/{player}"]
            assert histogram @ np.arange(len(histogram)) == points[f"{phase}/{role}/{player}"]


@pytest.mark.parametrize(
    "options", [{}, {"duplicate": False}, {"series": Series(best_of=3), "first_deal": "cut"}]
)
def test_batch_size_and_chunks_do_not_change_a_result(options):
    setup = make_setup([Player("random", overlook=0.1), "folk"], seed=1, **options)
    whole = tallies_json(tallied(setup, (0, 300)))
    assert tallies_json(tallied(setup, (100, 200), (0, 2), (2, 98), batch=37)) == whole


@pytest.mark.slow
def test_workers_do_not_change_a_result_even_of_a_notebooks_objects():
    class Local:
        def __init__(self, pick):
            self.pick = pick

        def discard(self, view):
            return view.rng.sample(view.hand, 2)

        def play(self, view):
            return self.pick(view.legal)

    alone, shared = (
        match(Local(lambda c: c[-1]), "random", games=2000, seed=1, workers=w) for w in (1, 2)
    )
    assert alone.to_json() == shared.to_json()
    assert all(alone.tables[name].equals(shared.tables[name]) for name in alone.tables)


@pytest.mark.parametrize("most", [1, 1023, 2047, 30_000])
@pytest.mark.parametrize("group", [1, 2, 6])
def test_sums_of_products_are_exact(most, group):
    counts = np.random.default_rng(1).choice([-most, 0, most, most], (3, 6600)).astype(np.int16)
    sums = np.vstack([np.ones(6600 // group, int), counts.reshape(3, -1, group).sum(axis=2)])
    assert products_of(counts, group).tolist() == (sums @ sums.T).tolist()


def test_no_counter_wraps():
    total = {"big": np.array([2**61, -(2**61)])}
    for _ in range(4):
        total = tallies.add(total, total)
    assert Format1().tallies(tallies_json(total))["big"].tolist() == [2**65, -(2**65)]
    assert products_of(np.full((1, 4), 2**40), 2)[1, 1] == 2 * 2**82


@pytest.mark.slow
def test_the_longest_games_are_counted_truly():
    players = [Player("greedy", overlook=0.95)] * 2
    result = match(
        *players, games=2, seed=1, rules=PRESETS["standard"].replace(target=1000, heels=0)
    )
    assert 1300 < result.deals_per_game.value < 1800
    assert result.tables["final_scores"].filter(score=1000)["count"].sum() == 2
