"""Pooling stored matches."""

import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import polars as pl
import pytest

from criblab.reports import Interrupted, Measure, match, merge, open_run, resume, tournament
from criblab.reports.studies.match.merge import refuse_to_merge
from criblab.sim import InputError, Player, Series, replay
from criblab.sim.observers import tallies
from criblab.sim.storage.store import load_run
from criblab.sim.storage.writing import tallies_json

KEPT = Path(__file__).parents[3] / "data/runs"
PAIR = "schell", "greedy"


def stored(out, seed, games=20, players=PAIR, **options):
    return match(*players, games=games, seed=seed, out=out, workers=1, **options)


def counts(result):
    return tallies_json(result.statistics.part.tallies)


def files(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_it_adds_the_games_and_leaves_its_runs_alone(criblab):
    a, b = stored("a", 1, 200), stored("b", 2, 600)
    before = files("a"), files("b")
    found = criblab("merge", "a", "b", "--out", "both", "--json").json
    assert (files("a"), files("b")) == before
    assert found == open_run("both").to_json() == merge(["a", "b"]).to_json()
    assert found.keys() - a.to_json().keys() == {"seeds"}
    assert (found["kind"], found["games"], found["partial"]) == ("match", 800, False)
    wins = a.win_rate[0].value * 200 + b.win_rate[0].value * 600
    assert found["win_rate"][0]["value"] == pytest.approx(wins / 800)
    assert found["seeds"] == [{"seed": 1, "played": 200}, {"seed": 2, "played": 600}]
    assert "; seeds 1 and 2;" in str(open_run("both"))
    for line in found["command"].splitlines():
        again = criblab(*shlex.split(line)[1:], "--json").json
    assert again == found


def test_its_games_and_rows_are_numbered_on_and_take_the_firsts_names(here):
    stored("a", 1, keep="games,deals")
    b = stored("b", 2, players=(Player("schell", name="S"), "Greedy"), keep="games")
    both = merge("a", "b", out="both")
    rows, own = both.rows("games").collect(), b.rows("games").collect()
    assert rows["game"].to_list() == list(range(40))
    assert rows["group"].to_list() == [game // 2 for game in range(40)]
    assert (rows["winner"][20:] == "schell").to_list() == (own["winner"] == "S").to_list()
    assert both.notes == ["Left out, as not every merged run counted them alike: rows of deals."]
    last_of_a, first_of_b = replay("both", "19-20")
    assert last_of_a == replay("a", 19)[0]
    assert (first_of_b["game"], first_of_b["deals"]) == (20, b.records[0]["deals"])


@pytest.mark.parametrize("other", [{"scale": "1/2/4"}, {}])
def test_it_says_that_game_points_on_different_scales_are_left_out(here, other):
    stored("a", 1, scale="1/2/3")
    stored("b", 2, **other)
    both = merge("a", "b")
    assert both.net_game_points is None
    assert both.notes == ["Left out, as not every merged run counted them alike: game points."]


def test_it_extends_on_its_last_seed_and_merges_again(here):
    for out, seed, games in ("a", 1, 20), ("b", 2, 20), ("longer", 2, 60), ("c", 3, 20):
        stored(out, seed, games, keep="games")
    merge("a", "b", out="both")
    extended, whole = resume("both", 80, workers=1), merge("a", "longer", out="whole")
    assert (counts(extended), extended.to_json()) == (counts(whole), whole.to_json())
    assert extended.rows("games").collect().equals(whole.rows("games").collect())
    again = merge("c", "both", out="all")
    assert again.to_json() == merge("c", "a", "longer").to_json()
    assert replay("all", 99)[0]["deals"] == replay("longer", 59)[0]["deals"]
    assert resume("all", within="4%", workers=1).to_json()["within"]["reached"] <= 0.04


def test_runs_that_share_games_are_refused(here):
    for out, seed, games in ("a", 1, 20), ("b", 2, 20), ("longer", 2, 40):
        stored(out, seed, games)
    shutil.copytree("a", "copy")
    merge("a", "b", out="both")
    for one, other, seed in ("a", "a", 1), ("a", "copy", 1), ("b", "longer", 2), ("both", "b", 2):
        with pytest.raises(InputError, match=rf"{one} and {other} share games.* seed {seed}\."):
            merge(one, other, out="new")
    assert not (here / "new").exists()


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        ({"players": ("schell", "folk")}, "players: a has schell, greedy, and b has schell, folk"),
        ({"players": PAIR[::-1]}, "the order of the players"),
        ({"players": ("schell", Player("greedy", overlook=0.1))}, "greedy's rate for --overlook"),
        ({"rules": "short"}, "the rule target: a has 121, and b has 61"),
        ({"duplicate": False}, "duplicate deals: a has them, and b has --independent"),
        ({"first_deal": "cut"}, "the first deal"),
        ({"start": "100-91*"}, r"the starting position: a has none, and b has 100-91\*"),
        ({"starter": "5H"}, "the fixed starter"),
        ({"series": Series(best_of=3)}, "the series"),
    ],
)
def test_runs_of_other_games_are_refused_by_cause(other, cause, here):
    stored("a", 1, 2), stored("b", 2, 2, **other)
    with pytest.raises(InputError, match=f"they differ in {cause}"):
        merge("a", "b")


def with_first_player(run, revision=2, **changes):
    part = run.parts["match"]
    players = replace(part.setup.players[0], **changes), part.setup.players[1]
    setup = replace(part.setup, players=players, revision=revision)
    return replace(run, parts={"match": replace(part, setup=setup)})


MINE = {"spec": "mine.py:Bot(a=1,b=2)", "fingerprint": "f" * 32}


@pytest.mark.parametrize(
    ("ours", "theirs", "cause"),
    [
        (MINE, MINE | {"spec": r"C:\my bots\mine.py:Bot( b=2, a=1 )", "folder": "/b"}, None),
        (MINE, MINE | {"spec": "mine.py:Bot(a=2,b=1)"}, "players"),
        (MINE, MINE | {"spec": "mine.py:Other(a=1,b=2)"}, "players"),
        (MINE | {"spec": "m.py('a/x')"}, MINE | {"spec": "m.py('b/x')"}, "players"),
        (MINE, MINE | {"fingerprint": "e" * 32}, "schell .its code or settings"),
        (MINE, MINE | {"identity": {"settings": "f"}}, "how they record schell"),
        (MINE, MINE | {"revision": 1}, "the revision"),
        ({"spec": "champion"}, {"spec": "champion", "revision": 1}, "the revision"),
        ({}, {"revision": 1}, None),
    ],
)
def test_a_player_is_its_code_and_parameters_and_not_its_folder(ours, theirs, cause):
    run = load_run(KEPT / "format-2/match")
    runs = [("a", with_first_player(run, **ours)), ("b", with_first_player(run, **theirs))]
    runs[1][1].seed += 1
    if cause is None:
        return refuse_to_merge(runs)
    with pytest.raises(InputError, match=f"differ in {cause}"):
        refuse_to_merge(runs)


def test_self_play_is_not_pooled_with_twins_on_duplicate_deals(here):
    stored("a", 1, 2, ("schell", "schell"))
    stored("b", 2, 2, ("schell", Player("schell", name="twin")))
    with pytest.raises(InputError, match="which seats hold copies"):
        merge("a", "b")


def test_only_what_every_run_counted_alike_is_kept(here):
    length, won = (
        Measure("Length", "deals", per="game"),
        Measure("Won", "dealer_score", per="game"),
    )
    stored("a", 1, measures=[length, won])
    stored("b", 2, measures=[length, Measure("Won", pl.col("pone_score"), per="game")])
    both = merge("a", "b", out="both")
    assert both.measure("Length")["value"][0] == pytest.approx(both.deals_per_game.value)
    assert both.notes[0].endswith("alike: the measure 'Won'.")
    assert resume("both", 60, workers=1).measure()["count"][0] == 60
    with pytest.raises(InputError, match="other counts"):
        part = both.statistics.part.tallies
        tallies.add({"games": part["games"]}, {"games": part["deals"]})


@pytest.mark.slow
def test_luck_stays_adjusted_only_if_every_run_measured_it_alike(here):
    a, _ = stored("a", 1, 400, adjust=True), stored("b", 2, 400, adjust=True)
    stored("plain", 3), stored("other", 4, reference="greedy")
    alone, both = a.adjusted_win_rate[0], merge("a", "b").adjusted_win_rate[0]
    assert both.high - both.low < 0.85 * (alone.high - alone.low)
    for other in "plain", "other":
        mixed = merge("a", other)
        assert mixed.adjusted_win_rate is None
        assert mixed.notes[0].endswith("alike: the adjustment for luck.")


def test_a_run_in_format_1_merges_and_gets_its_missing_tallies_when_extended(here):
    shutil.copytree(KEPT / "format-1/match", "old")
    stored("new", 2, keep="games")
    both = merge("old", "new", out="both")
    assert (both.games, both.rows("games").collect().height) == (24, 24)
    assert "big hands" in both.notes[0]
    stored("first", 1, 4), stored("longer", 2, 40)
    extended, whole = resume("both", 44, workers=1), merge("first", "longer")
    assert counts(extended)["big_hands"] == counts(whole)["big_hands"]
    assert extended.win_rate == whole.win_rate


def test_an_unfinished_run_gives_its_games_so_far_and_a_precision_is_not_carried_over(here):
    def stop(done, planned):
        raise KeyboardInterrupt

    with pytest.raises(Interrupted):
        stored("cut", 1, 100_000, progress=stop, level=99)
    precise = stored("precise", 2, within="10%", games=1000, level=99)
    both = merge("cut", "precise")
    assert (both.games, both.partial, both.level) == (1024 + precise.games, False, 0.99)
    assert both.notes == ["The run of the seed 1 was unfinished, with 1,024 games."]
    assert merge("cut", "precise", level=90).level == 0.9


def test_nothing_is_lost(here):
    stored("a", 1, keep="games"), stored("b", 2, keep="games"), stored("old", 3)
    tournament(*PAIR, games=2, out="league", workers=1)
    before = files(".")
    for folders, options, why in (
        (("a",), {}, "two or more"),
        (("a", "nowhere"), {}, "no such folder"),
        (("a", open_run("b")), {}, "text or a path, not a MatchResult"),
        (("a", "league"), {}, "Only matches"),
        (("a", "b"), {"out": "old"}, "already holds a run"),
        (("a", "b"), {"out": "b/../a", "overwrite": True}, "one of the runs to merge"),
    ):
        with pytest.raises(InputError, match=why):
            merge(*folders, **options)
    next(Path("b/rows/games").iterdir()).write_bytes(b"damaged")
    with pytest.raises(InputError, match="cut short or altered"):
        merge("a", "b", out="old", overwrite=True)
    assert {path for path, content in files(".").items() if before[path] != content} == set(
        Path("b/rows/games").iterdir()
    )


def test_the_kept_sample_opens_and_extends(here):
    kept = KEPT / "format-2/merged"
    stored("a", 1, 4), stored("b", 2, 6), stored("longer", 2, 10)
    shutil.copytree(kept, "run")
    assert open_run("run").win_rate == merge("a", "b").win_rate
    assert resume("run", 14, workers=1).skunk_rate == merge("a", "longer").skunk_rate
    assert open_run("run").rows("games").collect()["game"].to_list() == list(range(14))
