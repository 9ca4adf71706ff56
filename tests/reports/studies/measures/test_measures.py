"""A measure's figures, by both routes and however the run is split."""

import itertools
import json
from fractions import Fraction
from functools import partial
from math import inf
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars import col

from criblab.reports import Measure, match, open_run
from criblab.reports.studies.measures.sums import cell_sums, factorize
from criblab.reports.studies.measures.tallies import MeasureTally
from criblab.sim import PRESETS, InputError, Player, Series
from criblab.sim.observers import rows, tallies
from criblab.sim.plugins.setups import make_setup
from criblab.sim.running.chunks import Chunk, play_chunk

RUNS = Path(__file__).parents[3] / "data/runs"
RANK = col("starter").cast(pl.String).str.head(1)
FROM_MEAN, CALLS = (col("crib") - col("crib").mean()).abs(), itertools.count()
MEASURES = [
    Measure("Crib", "crib", where=col("dealer_start") < 60, by="dealer"),
    Measure("Wins", "dealer_won", where=col("deal") == 0, by={"rank": RANK}),
    Measure("Share", col("dealer_pegging") / col("pone_pegging").clip(0, 3).replace(0, None) / 7),
    Measure("NaN", col("heels") / col("heels"), by={"third": col("deal") / 3}),
    Measure("Before", col("crib") - col("pone_hand").shift().over("game"), by=["dealer", "heels"]),
    Measure("Order", col("crib").cum_sum().over("group"), by="dealer_throw"),
    Measure("Pattern", pl.sum_horizontal(col("^.*_hand$")), by="pone_won"),
    Measure("Mode", col("crib").mode().min().over("game"), by=col("crib_cards").arr.n_unique()),
    Measure(
        "Kinds",
        col("crib").unique().len().over("game") + RANK.str.split("").list.unique().list.len(),
    ),
    Measure(
        "Best",
        col("deal").last().over("game", order_by=col("crib") - col("crib").mean().over("game")),
    ),
    Measure("Length", "deals", per="game", by=["winner", "won_in"]),
    Measure("First", "dealer_won", per="game"),
]


def play(*measures, games=200, **options):
    return match("schell", "greedy", games=games, seed=1, workers=1, measures=measures, **options)


@pytest.fixture(scope="module")
def live():
    return play(*MEASURES, games=1200)


@pytest.fixture(scope="module")
def kept(tmp_path_factory):
    return play(games=1200, keep="games,deals", out=tmp_path_factory.mktemp("kept"))


@pytest.mark.parametrize("measure", MEASURES, ids=lambda one: one.name)
def test_kept_rows_give_what_was_counted_in_play(measure, live, kept):
    assert kept.measure(measure).equals(live.measure(measure.name))
    assert live.measure(measure).equals(live.measure(measure.name))


def test_any_split_gives_the_same_tallies():
    setup, observers = (
        make_setup(["schell", "greedy"], seed=1),
        [partial(MeasureTally, measures=MEASURES)],
    )
    whole = play_chunk(Chunk(setup, 0, 60, observers)).tallies
    late, early = (
        play_chunk(Chunk(setup, *games, observers, batch=20)) for games in [(2, 58), (0, 2)]
    )
    assert tallies.add(late.tallies, early.tallies) == whole and len(whole) == len(MEASURES)


def test_a_lone_row_is_divided_as_any_other():
    sevenths = [
        Measure("Row", col("deals") * 1e7 / 7, per="game", by={"key": col("deals") / 3}),
        Measure("Window", col("crib").sum().over("game") * 1e7 / 7, by={"key": col("deal") / 3}),
    ]
    setup, observers = (
        make_setup(["schell"] * 2, seed=1),
        [partial(MeasureTally, measures=sevenths)],
    )
    together, alone = (play_chunk(Chunk(setup, 0, 8, observers, batch=size)) for size in (8, 1))
    assert together.tallies == alone.tallies and len(alone.tallies) == 2


@pytest.mark.slow
def test_workers_give_the_same_figures(live):
    far = match("schell", "greedy", games=1200, seed=1, workers=2, measures=MEASURES)
    assert far.to_json() == live.to_json()


def test_the_mean_and_its_error_are_those_of_a_ratio_over_groups(live, kept):
    deals = kept.rows("deals").filter(col("dealer_start") < 60, col("dealer") == "greedy").collect()
    y, n = deals.group_by("group").agg(col("crib").sum(), n=col("crib").count())[:, 1:].to_numpy().T
    mean, groups = y.sum() / n.sum(), np.count_nonzero(n)
    error = np.sqrt(((y - mean * n) ** 2).sum() * groups / (groups - 1)) / n.sum()
    found = live.measure("Crib").row(1, named=True)
    assert (found["dealer"], found["count"], found["groups"]) == ("greedy", n.sum(), groups)
    assert found["missing"] == deals["crib"].null_count()
    assert found["value"] == pytest.approx(mean)
    assert mean - found["low"] == pytest.approx(1.964 * error, rel=1e-3)
    assert 1 < (found["high"] - mean) / (mean - found["low"]) < 1.1  # Cribs have a long upper tail.


def test_a_rate_is_the_matchs_own_at_any_level(live):
    for result in live, live.at_level(0.99):
        assert result.measure("First").row(0)[:3] == pytest.approx(result.first_dealer_win_rate)


def test_repeating_a_games_value_in_every_deal_adds_no_precision():
    long = pl.len().over("game") > 8
    result = play(
        Measure("Once", long, where=col("deal") == 0),
        Measure("Often", long, where=col("deal") < 5),
        games=1000,
    )
    once, often = (result.measure(name).row(0, named=True) for name in ("Once", "Often"))
    assert often["count"] == 5 * once["count"]
    assert (often["low"], often["high"]) == pytest.approx((once["low"], once["high"]), abs=1e-3)


def test_what_was_never_seen_is_not_ruled_out():
    perfect = col("dealer_hand") == 29
    result = play(
        Measure("Rate", perfect),
        Measure("Points", perfect * 29),
        Measure("Bit", col("heels") // 2),
        Measure("Truth", col("heels") > 0),
    )
    assert result.measure("Rate").row(0)[:3] == pytest.approx((0, 0, 0.037), abs=1e-3)
    assert result.measure("Points").row(0)[:3] == (0, -inf, inf)
    assert result.measure("Bit").equals(result.measure("Truth"))
    [cell] = json.loads(json.dumps(result.to_json(), allow_nan=False))["measures"]["Points"][
        "cells"
    ]
    assert (cell["value"], cell["low"], cell["high"]) == (0, None, None)
    assert "0 (no interval)" in str(result)


def test_missing_values_are_counted_and_noted(live, kept):
    table, deals = live.measure("NaN"), kept.rows("deals").collect()
    assert table["missing"].sum() == (deals["heels"] == 0).sum()
    assert table["count"].sum() == (deals["heels"] == 2).sum()
    assert any("'NaN' leaves out" in note for note in live.notes)


def test_products_of_scores_do_not_wrap(kept):
    scores = kept.rows("deals").collect()["dealer_start"].to_list()
    found = kept.measure(
        Measure("Cube", col("dealer_start") * col("dealer_start") * col("dealer_start"))
    )
    assert found["value"][0] == sum(score**3 for score in scores) / len(scores)


def test_a_large_offset_changes_no_width(kept):
    near, far = (kept.measure(Measure("Crib", col("crib") / 4 + add)).row(0) for add in (0, 9e8))
    assert [end - 9e8 for end in far[:3]] == pytest.approx(near[:3], abs=1e-6)


@pytest.mark.parametrize("unit", [1, 10**12])
def test_the_sums_are_exact(unit):
    random = np.random.default_rng(1)
    groups, cells = random.integers(5, 40, 300), random.integers(0, 3, 300).astype(np.int32)
    values = random.integers(-(10**9), 10**9, 300) / (1 if unit == 1 else 8)
    values[::7] = np.nan
    for cell, found in enumerate(cell_sums(groups, cells, values, 3, unit)):
        known = [values[(groups == g) & (cells == cell) & ~np.isnan(values)] for g in range(40)]
        pairs = [(len(one), sum(map(Fraction, one)) * unit) for one in known if len(one)]
        for name in found._fields[1:10]:
            assert getattr(found, name) == sum(
                n ** name.count("n") * y ** name.count("y") for n, y in pairs
            )
        assert (found.groups, found.missing) == (len(pairs), np.isnan(values[cells == cell]).sum())


def test_distinct_rows_are_numbered_as_they_come():
    columns = np.random.default_rng(1).integers(-9, 9, (3, 5000)) << 40
    numbers, firsts = factorize(columns)
    seen = {}
    assert numbers.tolist() == [seen.setdefault(tuple(row), len(seen)) for row in columns.T]
    assert list(map(tuple, columns.T[firsts])) == list(seen)


@pytest.mark.slow
@pytest.mark.parametrize(("preset", "series"), [("three", None), ("partners", Series(best_of=3))])
def test_a_role_has_won_if_its_side_is_the_games_winner(preset, series, here):
    rules = PRESETS[preset].replace(muggins=True)
    players = [Player(name, overlook=0.1) for name in ("schell", "random", "folk", "greedy")]
    measures = [Measure(role, f"{role}_won", by=role) for role in ("dealer", "pone2")]
    how = {"rules": rules, "series": series, "keep": "games,deals", "measures": measures}
    result = match(*players[: rules.players], games=24, seed=1, workers=1, out="run", **how)
    keys = ["game", "leg"] if series else ["game"]
    deals = result.rows("deals").join(result.rows("games").select(*keys, "winner"), on=keys)
    for role in "dealer", "pone2":
        won = col("winner").cast(pl.String).str.contains(col(role).cast(pl.String))
        wanted = deals.group_by(role).agg(won.mean()).sort(role).collect()
        assert result.measure(role)["value"].to_list() == pytest.approx(wanted["winner"].to_list())


def test_only_the_columns_that_are_read_are_built(monkeypatch):
    built = []
    monkeypatch.setattr(rows, "labels", lambda *_: pytest.fail("no cards or names are read"))
    points = rows._points
    monkeypatch.setattr(
        rows, "_points", lambda deal, *what: built.append(what) or points(deal, *what)
    )
    play(Measure("Crib", "crib", by="deal"), games=2)
    assert set(built) == {(rows.DEALER, rows.Phase.CRIB)}


def test_the_rows_of_the_first_release_can_be_measured():
    result = open_run(RUNS / "format-1/match")
    cribs = result.rows("deals").collect()["crib"]
    assert result.measure(Measure("Crib", "crib")).row(0)[0] == pytest.approx(cribs.mean())
    assert result.measure(MEASURES[-1])["value"][0] == result.first_dealer_win_rate.value


def test_cells_come_in_their_natural_order(live, kept):
    assert "".join(live.measure("Wins")["rank"]) == "A23456789TJQK"
    assert live.measure("Length")["won_in"].dtype == kept.rows("games").collect_schema()["won_in"]
    bands = pl.format("{} to {}", col("crib") // 5 * 5, col("crib") // 5 * 5 + 4)
    names = kept.measure(Measure("Hand", "pone_hand", by={"crib": bands}))["crib"].to_list()
    assert names[:3] == ["0 to 4", "5 to 9", "10 to 14"] and names[-1] is None


def test_a_condition_that_nothing_meets_gives_no_rows():
    result = play(
        Measure("None", "crib", where=col("deal") < 0, by="dealer"),
        Measure("All", "crib", where=pl.lit(False)),
    )
    assert result.measure("None").shape == (0, 7) and result.measure("All").shape == (0, 6)
    assert "No deal met the condition of the measure 'None'." in result.notes


@pytest.mark.parametrize(
    ("how", "cause"),
    [
        ({"value": col("crib").mean()}, "looks at the rows of other games"),
        ({"value": col("crib").shift()}, "looks at the rows of other games"),
        ({"value": col("crib").sum().over("dealer")}, "looks at the rows of other games"),
        ({"where": (col("crib") == 29).any()}, "looks at the rows of other games"),
        ({"by": col("crib").rank()}, "looks at the rows of other games"),
        ({"value": col("crib").map_batches(lambda s: s, pl.Int64)}, "rows of other games"),
        ({"value": col("crib").shuffle().over("game")}, "is random"),
        ({"value": col("crib_cards").arr.to_list().list.sample(1).list.len()}, "is random"),
        ({"value": col("crib").mode().first().over("game")}, "uses mode, whose values come in no"),
        ({"value": col("crib").unique().head(2).sum().over("game")}, "uses unique"),
        ({"by": col("crib_cards").arr.unique().list.first()}, "uses unique"),
        ({"by": col("dealer").cast(pl.Categorical).to_physical()}, "codes of a Categorical"),
        ({"value": col("crib").first().over("game", order_by=FROM_MEAN)}, "rows of other games"),
        ({"value": col("crib").sum().over("game", FROM_MEAN > 2)}, "rows of other games"),
        ({"value": col("deal").map_elements(lambda _: next(CALLS), pl.Int64)}, "other values when"),
        ({"value": "cribb"}, "Unknown column of a deal 'cribb'. Did you mean 'crib'"),
        ({"where": "crib > 3"}, "'crib > 3' is no column's name. Write a formula as in pl.col"),
        ({"per": "game"}, "Unknown column of a game 'crib'"),
        ({"per": "hand"}, "must be deal, game or decision"),
        ({"value": "starter"}, "must be a number or a truth value, and starter is text\\."),
        ({"where": "crib_cards"}, "and crib_cards is Array\\."),
        ({"value": 3}, "must be a column's name or a polars expression"),
        ({"value": col("crib", "heels")}, "gives 2 columns"),
        ({"value": col("crib") / col("heels")}, "came to inf in one row.*divide by zero"),
        ({"value": pl.len().over("game") - 20}, "wraps below zero"),
        ({"value": col("crib").replace_strict({0: 1})}, "The measure 'Mine' failed"),
        ({"where": "heels"}, "must be true or false"),
        ({"by": [col("deal"), col("deal") // 2]}, "needs a name of its own"),
        ({"by": {"value": "deal"}}, "needs a name of its own"),
        ({"by": {"both": pl.struct("deal", "heels")}}, "can be grouped by numbers"),
        ({"name": col("crib")}, "begins with its name"),
        ({"name": "x" * 61}, "at most 60 characters"),
    ],
)
def test_a_measure_that_cannot_be_counted_is_refused_by_its_cause(how, cause):
    with pytest.raises(InputError, match=cause):
        play(Measure(**{"name": "Mine", "value": "crib"} | how), games=2)


def test_too_many_cells_are_refused_in_one_chunk_or_over_several(monkeypatch):
    with pytest.raises(InputError, match="more than 20,000 cells"):
        play(Measure("Each", "crib", by=["game", "deal"]), games=4000)
    monkeypatch.setattr(tallies, "MOST_CELLS", 1100)
    with pytest.raises(InputError, match="more than 1,100 cells"):
        play(Measure("Each", "deals", per="game", by="game"), games=1200)


def test_asking_for_what_a_run_lacks_says_what_to_do(live, kept):
    with pytest.raises(InputError, match="Did you mean 'Crib'"):
        live.measure("Cribs")
    with pytest.raises(InputError, match="Say which measure"):
        live.measure()
    with pytest.raises(InputError, match="played without measures"):
        kept.measure("Crib")
    with pytest.raises(InputError, match=r"no rows of deals.*The one of that name differs"):
        live.measure(Measure("Crib", "crib"))
    with pytest.raises(InputError, match="need names that differ"):
        play(Measure("A b", "crib"), Measure("a/B", "heels"))
    with pytest.raises(InputError, match="is given as Measure"):
        play(col("crib"))
