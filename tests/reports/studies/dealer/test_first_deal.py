import shutil
from pathlib import Path

import polars as pl
import pytest

from criblab.reports import dealer, match, open_run, resume
from criblab.sim import Rules

KEPT = Path(__file__).parents[3] / "data/runs/format-2/dealer"
TABLES = ("first_starter", "first_hands", "first_lead")


@pytest.mark.slow
@pytest.mark.parametrize("target", [121, 21])
def test_the_chances_are_those_of_the_same_games_kept_as_rows(target, here):
    how = {"games": 300, "seed": 1, "workers": 1, "rules": Rules(target=target)}
    study = dealer("schell", ladder=[], **how)
    same = match("schell", "schell", keep="games,deals", out="run", **how)
    won = same.rows("games").select("game", won=pl.col("dealer_score") == target)
    first = same.rows("deals").filter(deal=0).join(won, on="game").collect()
    lead = pl.col("dealer_end") - pl.col("pone_end")
    goes_on = pl.max_horizontal("dealer_end", "pone_end") < target
    for name, cell, deals in (
        ("first_starter", {"starter": "J"}, pl.col("heels") > 0),
        ("first_hands", {"show": "crib", "least_points": 4}, pl.col("crib").is_between(4, 5)),
        ("first_lead", {"least_lead": 3}, lead.is_between(3, 7) & goes_on),
    ):
        wins = first.filter(deals)["won"]
        assert study.tables[name].filter(**cell)["games", "value"].row(0) == (
            len(wins),
            wins.mean(),
        )
    assert study.tables["first_lead"]["games"].sum() == len(first.filter(goes_on))
    for section in (one for one in study.sections() if one.name in TABLES):
        assert section.figure().axes[0].has_data()


@pytest.mark.slow
def test_a_study_stored_without_them_counts_them_when_it_is_extended(here):
    shutil.copytree(KEPT, "run")
    old = open_run("run")
    assert not set(TABLES) & {one.name for one in old.sections()}
    whole = dealer("schell", games=30, seed=1, ladder=[], rules=old.rules, workers=1)
    extended = resume("run", 30, workers=1)
    assert all(extended.tables[name].equals(whole.tables[name]) for name in TABLES)
