import re
import shlex

import numpy as np
import polars as pl
import pytest

from criblab.reports import DealerResult, Interrupted, dealer, match, open_run, resume
from criblab.reports.studies.dealer.figures import board_map, simulated_map
from criblab.sim import BatchStrategy, InputError, Player, load_rules, load_strategy

QUICK = {"seed": 1, "ladder": [], "workers": 1}


@pytest.fixture(scope="module")
def study():
    return dealer(games=400_000, seed=5, ladder=["random", "greedy"], grid=40, workers=1)


def estimate(table, **labels):
    return table.filter(**labels).select("value", "low", "high").row(0)


def test_the_headline_is_that_of_a_plain_match():
    study = dealer(games=5000, **QUICK)
    played = match("schell", "schell", games=5000, seed=1, workers=1)
    assert study.first_dealer_win_rate == pytest.approx(played.first_dealer_win_rate)
    seats, points = study.tables["seats"], played.tables["points"]
    given = estimate(seats, seat="first dealer", statistic="skunks_given")
    assert given == pytest.approx(estimate(seats, seat="first pone", statistic="skunks_taken"))
    crib = points.filter(role="dealer", phase="crib")["value"]
    assert crib.min() < study.edge_per_deal["crib"].value < crib.max()


@pytest.mark.slow
def test_the_edge_adds_up_and_is_near_the_published_one(study):
    *parts, total = study.edge_per_deal.values()
    assert sum(part.value for part in parts) == pytest.approx(total.value)
    assert not study.edge_per_deal["heels"].excludes(2 / 13)
    edge = study.tables["edge"].drop_nulls()
    assert edge["published"].to_list() == [-0.1, 4.7, 6.0, 1.5]
    assert (edge["value"] - edge["published"]).abs().max() < 0.4


def test_the_map_agrees_with_simulation(study):
    checks = study.to_json()["board_checks"]
    assert len(checks) == 8
    assert all(c["difference"]["low"] < 0 < c["difference"]["high"] < 0.02 for c in checks)
    assert study.to_json()["map_is_exact"] and not study.to_json()["looks_at_score"]
    both = study.tables["grid"].join(study.tables["board"], on=["dealer_score", "pone_score"])
    assert len(both) == 16
    assert (both["value"] - both["value_right"]).abs().max() < 0.025
    for name, along, count in ("targets", "target", 8), ("head_starts", "head_start", 6):
        both = study.tables[name].pivot("method", index=along, values="value").drop_nulls()
        assert len(both) == count
        assert (both["recursion"] - both["simulation"]).abs().max() < 0.011


def test_a_position_is_read_from_ones_own_side(study):
    dealers, pones = study.chance("100*-91"), study.chance("91-100*")
    assert dealers == estimate(study.tables["board"], dealer_score=100, pone_score=91)
    assert dealers.value > 0.8
    assert (pones.value, pones.low) == pytest.approx((1 - dealers.value, 1 - dealers.high))
    with pytest.raises(InputError, match="below 121"):
        study.chance("121*-3")


def test_the_fair_head_start_is_where_the_map_turns(study):
    assert 2 < study.fair_head_start.low < study.fair_head_start.high < 3
    assert study.chance("0*-2").value > 0.5 > study.chance("0*-3").value


@pytest.mark.parametrize("first", ["pone", "dealer"])
@pytest.mark.slow
def test_leading_costs_pone_and_showing_first_pays_whichever_rule_is_in_force(first):
    rules = load_rules(leads=first, shows_first=first)
    order = dealer(games=200_000, rules=rules, **QUICK).tables["order"]
    assert estimate(order, rule="leads", statistic="win_rate_gained")[2] < 0
    assert estimate(order, rule="leads", statistic="points_gained_per_deal")[2] < -2
    assert estimate(order, rule="shows_first", statistic="win_rate_gained")[1] > 0


def test_the_ladder_runs_from_weak_to_strong(study):
    rungs = study.to_json()["skill"]
    assert [rung["player"] for rung in rungs] == ["random", "greedy", "schell"]
    assert rungs[0]["win_rate_against"]["high"] < 0.1 < rungs[1]["win_rate_against"]["low"]


def test_skill_decides_what_the_deal_is_worth_in_a_short_game(study):
    rates = study.statistics.by_skill
    assert rates["random", 31].low > 0.6 > 0.55 > rates["schell", 31].high
    played = {rung.player: rung.first_dealer_win_rate for rung in study.statistics.ladder()}
    adjusted, raw = rates["greedy", 121], played["greedy"]
    assert adjusted.high - adjusted.low < (raw.high - raw.low) / 3
    assert abs(adjusted.value - raw.value) < raw.high - raw.low
    assert study.tables["first_starter"]["games"].sum() == 400_000


@pytest.mark.slow
def test_the_grades_of_club_stand_beside_the_published_table():
    study = dealer(games=500, **QUICK | {"ladder": ["club"]})
    table = study.tables["classes"]
    assert len(table) == 16 and table.filter(dealer="A", pone="D")["published"].item() == 0.668
    same = match("club(grade='A')", "club(grade='D')", games=500, seed=1, workers=1)
    assert estimate(table, dealer="D", pone="A") == same.statistics.win_rate_at(0, 1)
    assert "Aaron Harsh" in study.section("classes").caption


def test_only_skunks_make_the_passing_of_the_deal_matter(study):
    wide = study.tables["series"].pivot("next_deal", index=["first_to", "scale"], values="value")
    gap = wide.with_columns(gap=pl.col("loser") - pl.col("alternate")).filter(
        pl.col("first_to") > 1
    )
    assert gap.filter(scale="1/1/1")["gap"].abs().max() < 1e-12
    assert gap.filter(scale="1/2/3")["gap"].min() > 0.003


class Nervous(BatchStrategy):
    """Goes to pieces near the end."""

    def __init__(self):
        self.calm, self.shaken = load_strategy("schell"), load_strategy("random")

    def discard(self, view):
        throws = self.calm.discard(view).copy()
        near = view.scores[:, 0] > 90
        throws[near] = self.shaken.discard(view)[near]
        return throws

    def play(self, view):
        return self.calm.play(view)


@pytest.mark.slow
def test_a_player_who_looks_at_the_score_is_noticed_and_the_map_is_not_trusted():
    study = dealer(Nervous, games=40_000, **QUICK)
    assert any("approximations" in note and "--grid" in note for note in study.notes)
    assert "differs from direct simulation" in study.findings[-1]
    assert not any("by the board map" in finding for finding in study.findings)
    assert study.fair_head_start.high - study.fair_head_start.low > 0.5
    for check in study.statistics.checks:
        assert not study.chance(str(check.position)).excludes(check.simulation.value)


class LateNerves(Nervous):
    """Throws and opens as ever, but lays its later cards at random once a side is past 100."""

    def discard(self, view):
        return self.calm.discard(view)

    def play(self, view):
        late = (view.hand < 0).any(axis=1) & (view.scores.max(axis=1) > 100)
        return np.where(late, self.shaken.play(view), self.calm.play(view))


@pytest.mark.slow
def test_a_player_who_adapts_only_late_in_a_deal_is_noticed():
    found = dealer(LateNerves, games=100, **QUICK).to_json()
    assert found["looks_at_score"] and not found["map_is_exact"]


@pytest.mark.parametrize(
    ("player", "rules"),
    [("random", {"target": 12}), (Player("schell", overlook=0.2), {"muggins": True})],
)
def test_chance_and_a_deal_cut_short_are_not_taken_for_adapting(player, rules):
    assert not dealer(player, games=300, rules=load_rules(**rules), **QUICK).to_json()[
        "looks_at_score"
    ]


@pytest.mark.slow
def test_a_failed_check_overrules_the_map_though_no_adapting_was_seen():
    run = dealer(LateNerves, games=40_000, **QUICK).run
    for part in run.parts.values():
        part.tallies["adapted"] = np.zeros(1, int)
    study = DealerResult(run)
    assert not study.statistics.looks_at_score and not study.to_json()["map_is_exact"]
    assert "disagree with the map" in study.notes[0]
    assert "of 2,000 games played out" in study.findings[3]


def test_each_figure_says_what_it_rests_on():
    study = dealer(games=4000, **QUICK)
    assert "4,000 games, and 13,000 more in side matches;" in str(study)
    assert "of 4,000 games" in study.findings[0]
    assert "is about 3 points" in study.findings[3] and "by the board map" in study.findings[3]
    assert all(re.search(r"(4,000|500) games", one.caption) for one in study.sections())
    targets = study.tables["targets"].filter(target=61)
    assert targets.select("method", "games").rows() == [("recursion", 4000), ("simulation", 500)]


@pytest.mark.parametrize(("preset", "seats"), [("three", 3), ("four", 4)])
def test_more_players_get_figures_by_seat_and_no_map(preset, seats):
    study = dealer(games=2000, rules=preset, **QUICK)
    assert len(study.win_rate_by_seat) == seats
    assert sum(rate.value for rate in study.win_rate_by_seat) == pytest.approx(1)
    assert {"targets", "head_starts", "series"} <= study.tables.keys()
    assert "board" not in study.tables
    assert "published" not in study.tables["edge"].columns
    for draw in board_map, simulated_map:
        with pytest.raises(InputError, match="has no"):
            draw(study)


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [
        {"games": 1},
        {"games": 10, "rules": load_rules(target=1, skunk=0, heels=0)},
        {"games": 50, "rules": load_rules("partners", head_start=100)},
        {"games": 10, "rules": load_rules(target=400)},
        {"games": 30, "strategy": Player("folk", name="$x_", overlook=0.5)},
    ],
)
def test_odd_studies_have_sound_intervals(options):
    study = dealer(**QUICK | options)
    assert str(study) and study.to_json() and study.sections()
    for name, table in study.tables.items():
        ordered = (pl.col("low") <= pl.col("value")) & (pl.col("value") <= pl.col("high"))
        assert table.select((ordered & pl.col("high").is_finite()).all()).item(), name


@pytest.mark.slow
def test_an_interrupted_study_reads_resumes_and_extends_exactly(here):
    options = {"seed": 1, "ladder": ["greedy"], "grid": 61, "workers": 1}

    def stop(done, planned):
        if done > 3000:
            raise KeyboardInterrupt

    with pytest.raises(Interrupted):
        dealer(games=2000, out="run", progress=stop, **options)
    partial = open_run("run")
    assert partial.findings[0].startswith("Partial run")
    assert {"board", "order"} <= partial.tables.keys() and "grid" not in partial.tables
    assert "board_checks" not in [section.name for section in partial.sections()]
    whole = dealer(games=12_000, **options)
    extended = resume("run", 12_000, workers=1)
    assert extended.to_json() == whole.to_json()
    assert open_run("run").tables["board"].equals(whole.tables["board"])


@pytest.mark.slow
def test_the_report_has_every_part_and_its_figures(study, here):
    names = ["edge", "board", "skill_by_target", "seats"]
    names += ["first_starter", "first_hands", "first_lead"]
    names += ["club_chart", "board_checks", "grid", "targets", "head_starts", "order", "series"]
    assert list(study.figures()) == names
    page = study.report("report.html").read_text(encoding="utf-8")
    assert "John Chambers" in page
    assert len(page.encode()) < 3_000_000


@pytest.mark.slow
def test_the_command_reproduces_the_study(criblab):
    first = criblab("dealer", "folk", "-n", 300, "--set", "heels=1", "--ladder", "none", "--json")
    assert criblab(*shlex.split(first.json["command"])[1:], "--json").json == first.json


@pytest.mark.slow
def test_the_default_ladder_is_the_built_ins(criblab):
    found = criblab("dealer", "-n", 40, "--workers", 1, "--json").json
    assert found["strategy"] == "schell"
    assert {"random", "greedy", "folk", "schell"} <= {rung["player"] for rung in found["skill"]}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("shell", "Did you mean 'schell'"),
        ("--ladder greedy --ladder greedy", "greedy twice"),
        ("--grid 0 --ladder none", "step"),
        ("--grid 10 --rules three", "two sides"),
        ("--games 0", "number of games"),
    ],
)
def test_bad_input_is_named(criblab, words, cause):
    ran = criblab("dealer", *words.split())
    assert ran.status == 2 and cause in ran.err


@pytest.mark.slow
def test_what_a_player_says_of_a_side_matchs_rules_is_not_said_of_the_studys():
    study = dealer("expert", games=100, **QUICK)
    assert not study.notes and "In a side match on other rules, expert" in study.method()[0]
    [note] = dealer(
        "expert", games=100, rules=load_rules("standard", leads="dealer"), **QUICK
    ).notes
    assert note.startswith("expert")
