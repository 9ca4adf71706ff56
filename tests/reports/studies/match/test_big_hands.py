import shutil
from pathlib import Path

import polars as pl
import pytest

from criblab.reports import Estimate, match, open_run, resume
from criblab.reports.studies.match.statistics import one_game_in
from criblab.sim import Player, Series
from criblab.sim.observers.rows import ROLE_COLUMNS

KEPT = Path(__file__).parents[3] / "data/runs/format-2/match"


@pytest.mark.parametrize(
    ("players", "how"),
    [
        (["schell", "greedy"], {"games": 2000}),
        pytest.param(
            ["schell", "greedy", "random"],
            {"games": 300, "rules": "three", "series": Series(best_of=3)},
            marks=pytest.mark.slow,
        ),
    ],
)
def test_big_hands_are_those_of_all_the_kept_deals(players, how, here):
    result = match(*players, seed=1, workers=1, keep="deals", out="run", **how)
    deals, game = result.rows("deals").collect(), ["game", "leg"] if "series" in how else ["game"]
    hands = [deals.select(*game, who=r, points=f"{r}_hand") for r in ROLE_COLUMNS[: len(players)]]
    shows = {"hand": pl.concat(hands), "crib": deals.select(*game, who="dealer", points="crib")}
    table = result.tables["big_hands"]
    assert len(table) == 8 * (len(players) + 1) and table["counted"][0] > 30
    for show, least, player, counted, share, *_ in table.rows():
        big = shows[show].filter(
            pl.col("points") >= least, pl.col("who") == player if player else True
        )
        assert (counted, share) == (len(big), pytest.approx(big.n_unique(game) / result.games))


def test_a_hand_is_as_big_as_it_is_dealt_whatever_is_overlooked():
    careless = Player("schell", overlook=0.5)
    how = {"start": "0*-0", "kept": "5C 5D 5H JS", "starter": "5S", "games": 20, "seed": 1}
    found = match(careless, careless, workers=1, **how).to_json()["big_hands"][3]
    assert (found["show"], found["at_least"], found["counted"]) == ("hand", 29, 20)


def test_a_run_stored_without_them_counts_them_when_it_is_extended(here):
    shutil.copytree(KEPT, "run")
    assert "big_hands" not in open_run("run").tables
    whole = match("schell", "greedy", games=200, seed=1, workers=1)
    assert resume("run", 200, workers=1).tables["big_hands"].equals(whole.tables["big_hands"])


def test_one_game_in_so_many_claims_no_more_than_its_interval():
    assert one_game_in(Estimate(0.05, 0.049, 0.051)) == "1 in 20"
    assert one_game_in(Estimate(1e-4, 5e-5, 2e-4)) == "1 in 5,000 to 20,000"
    assert one_game_in(Estimate(0, 0, 0.1)) == "none seen"
