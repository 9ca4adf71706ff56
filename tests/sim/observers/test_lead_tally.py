import numpy as np
import pytest

from criblab.sim import Rules, Series
from criblab.sim.engine.records import record_games
from criblab.sim.observers.lead_tally import WIDEST_LEAD, LeadTally
from criblab.sim.plugins.setups import make_setup
from criblab.sim.running.chunks import Chunk, play_chunk

CASES = {
    "two": (["schell", "folk"], {}),
    "cut": (["schell", "random"], {"first_deal": "cut"}),
    "three": (["schell", "folk", "greedy"], {"rules": "three"}),
    "partners": (["schell", "folk"], {"rules": "partners", "first_deal": "cut"}),
    "position": (["schell", "folk"], {"start": "100-91*"}),
    "series": (["schell", "folk"], {"series": Series(best_of=3)}),
    "wide leads": (["schell", "random"], {"rules": Rules(target=700)}),
}


@pytest.mark.parametrize("case", CASES)
def test_leads_are_those_of_the_game_records(case):
    players, options = CASES[case]
    setup = make_setup(players, seed=5, **options)
    seen = play_chunk(Chunk(setup, 0, 48, [LeadTally], batch=12)).tallies["leads"]
    expected = np.zeros_like(seen)
    for record in record_games(setup, 0, 48):
        scores = record["start"]
        for number, deal in enumerate([] if record.get("leg") else record["deals"]):
            side = deal["dealer"] % len(scores)
            lead = scores[side] - max(s for k, s in enumerate(scores) if k != side)
            lead = max(-WIDEST_LEAD, min(lead, WIDEST_LEAD))
            expected[number, lead + WIDEST_LEAD, int(record["winner"] == side)] += 1
            scores = deal["scores"]
    assert seen[0].sum() == 48
    assert np.array_equal(seen, expected)
    assert seen[:, [0, -1]].any() == (case == "wide leads")
