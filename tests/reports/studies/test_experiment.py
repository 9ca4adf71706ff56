"""Every study with every option of an experiment, and the one estimator under them."""

import shlex
from functools import partial

import numpy as np
import polars as pl
import pytest

from criblab import reports
from criblab.reports import Measure, compare, match, open_run, resume, sweep, tune
from criblab.sim import BatchStrategy, InputError, load_rules, load_strategy

ALONE = {"seed": 1, "workers": 1}
SHORT = {"rules": load_rules(target=61, skunk=16, double_skunk=31), **ALONE}
LENGTH = Measure("Length", "deals", per="game")


class Sloppy(BatchStrategy):
    def __init__(self, slips=0):
        self.slips, self.good = slips, load_strategy("schell")

    def discard(self, view):
        return view.throws[np.zeros(len(view), int)] if self.slips else self.good.discard(view)

    def play(self, view):
        return self.good.play(view)


STUDIES = {
    "match": partial(match, "schell", "greedy", games=220),
    "compare": partial(compare, "schell", "greedy", games=220, split=False),
    "against": partial(compare, "schell", "greedy", against="folk", games=220, split=False),
    "tournament": partial(reports.tournament, "schell", "greedy", "folk", games=220),
    "sweep": partial(sweep, "schell", "greedy", over={"heels": [0, 2]}, games=220),
    "tune": partial(tune, Sloppy(1), over={"slips": (0, 1)}, against="greedy", games=2200),
    "dealer": partial(reports.dealer, "schell", ladder=[], games=220),
}


def observed(result):
    return [result.run.parts[name] for name in result._observed]


def starts_there(result):
    assert {str(part.setup.start) for part in result.run.parts.values()} == {"40-45*"}
    assert {part.setup.starter for part in result.run.parts.values()} == {"5S"}
    assert "40-45*" in result.command and "40-45*" in " ".join(result.findings + result.notes)


def keeps_rows(result):
    rows = result.rows("games").collect()
    assert len(rows) == sum(part.played for part in observed(result)) >= 220
    assert len(result.measure(LENGTH)) == len(observed(result))


def counts_measures(result):
    found = result.measure()
    assert found["count"].to_list() == [part.played for part in observed(result)]
    assert found["value"].is_between(4, 6).all()
    assert result.to_json()["measures"]["Length"] and result.sections()[0].title == "Length"


def takes_luck_out(result):
    assert any(cell.is_fitted for cell in result.statistics.cells)
    assert "adjusted for luck" in result.findings[0]
    assert "exactly zero" in " ".join(result.method())


def counts_game_points(result):
    assert result.to_json()["scale"] == "1/2/4" and "--scale 1/2/4" in result.command
    assert "game points" in str(result).lower()


OPTIONS = {
    "start": ({"start": "40-45*", "starter": "5S"}, starts_there),
    "keep": ({"keep": "games"}, keeps_rows),
    "measures": ({"measures": LENGTH}, counts_measures),
    "adjust": ({"adjust": True}, takes_luck_out),
    "scale": ({"scale": "1/2/4"}, counts_game_points),
    "fixed": ({"first_deal": "fixed"}, lambda result: "--first-deal fixed" in result.command),
}
REFUSED = {
    ("dealer", "start"): "whole games",
    ("dealer", "fixed"): "whole games",
    **{(study, "fixed"): "taken for skill" for study in ("compare", "against", "tournament")},
}


@pytest.mark.parametrize("option", OPTIONS)
@pytest.mark.parametrize("study", STUDIES)
def test_an_option_works_or_is_refused_with_the_reason(study, option, here):
    given, check = OPTIONS[option]
    play = partial(STUDIES[study], **SHORT, **given, out="run")
    if why := REFUSED.get((study, option)):
        with pytest.raises(InputError, match=why):
            play()
        return
    result = play()
    assert check(result) is not False
    assert open_run("run").to_json() == result.to_json()
    assert all(section.caption for section in result.sections())


@pytest.mark.parametrize(
    "words",
    [
        "compare schell greedy --against folk --against greedy --start 100-91* --scale acc",
        "tournament schell greedy --against folk --independent --first-deal cut --adjust",
        "sweep --over strategy=greedy,schell+folk --over target=31,61 --scale 1/2/3 --adjust",
        "sweep folk --over strategy=greedy,schell --over overlook=0,0.1 --start 0*-9 --hand 5H",
        "match schell schell --scale 1/2/3 --adjust",
        "dealer greedy --ladder none --rules short --scale 1/2/4 --reference schell",
    ],
)
def test_options_combine_resume_and_are_in_the_command(criblab, words):
    how = ["--seed", 1, "--workers", 1, "--json"]
    criblab(*words.split(), "-n", 20, "--keep", "games", "--out", "run", *how)
    found = criblab("resume", "run", "--games", 40, *how[2:]).json
    assert criblab(*shlex.split(found["command"])[1:], *how[2:]).json == found
    result = open_run("run")
    assert len(result.rows("games").collect()) == 40 * len(observed(result))


def test_a_difference_against_a_third_player_is_that_of_the_two_matches(here):
    how = {"games": 200, "keep": "games", "out": "run", "split": False, **ALONE}
    result = compare("schell", "folk", against=["greedy", "random"], **how)
    rows = result.rows("games").filter(~pl.col("cell").str.contains("head")).collect()
    first = pl.col("cell").str.starts_with("schell")
    won = pl.col("winner").is_in(["schell", "folk"]) * pl.when(first).then(1).otherwise(-1)
    by_pack = rows.group_by("group").agg(won.sum().alias("gap"))["gap"].to_numpy() / 4
    played = result.tables["edge"].filter(statistic="difference", measured="as played")
    assert played["value"][0] == pytest.approx(by_pack.mean())
    # At the first look, a confidence sequence is 4.381 standard errors wide.
    error = np.sqrt(by_pack.var(ddof=1) / 100 + (1.96 / 200) ** 2)
    assert played["high"][0] - played["value"][0] == pytest.approx(4.381 * error, rel=1e-2)
    assert result.headline == [result.difference]
    assert result.to_json()["difference"] == result.difference._asdict()


def test_net_game_points_are_those_of_the_match():
    how = {"games": 600, "scale": "1/2/4", **ALONE}
    played = match("schell", "greedy", **how)
    ours, theirs = played.tables["game_points"].filter(scale="1/2/4")["value"]
    assert played.net_game_points.value == pytest.approx(ours - theirs)
    swept = sweep("schell", "greedy", over="overlook", values=[0], player=2, **how)
    assert swept.headline[0].value == pytest.approx(theirs - ours)
    ranked = reports.tournament("schell", "greedy", **how).tables["game_points"]
    assert ranked["value"].to_list() == pytest.approx([ours, theirs])
    compared = compare("schell", "greedy", split=False, min_games=600, **how)
    assert compared.statistics.edge(adjusted=False).value == pytest.approx(ours - theirs)


def test_net_game_points_of_three_sides_add_up_to_nothing():
    how = {"over": "overlook", "values": [0], "rules": "three", "scale": "1/2/3", "games": 60}
    nets = [sweep("schell", "greedy", "folk", player=k, **how, **ALONE).headline for k in (1, 2, 3)]
    assert sum(net.value for [net] in nets) == pytest.approx(0) != nets[0][0].value


def test_tuning_against_a_pool_is_for_the_mean_win_rate():
    result = tune(
        Sloppy(1), over={"slips": (0, 1)}, against=["greedy", "random"], games=2000, **SHORT
    )
    assert result.best == {"slips": 0} and result.gain.low > 0.1
    rates = [cell.estimate.value for cell in result.statistics.cells]
    assert rates[0] < result.start_win_rate.value == pytest.approx(np.mean(rates))


def test_a_measure_that_calls_python_is_given_again_to_any_study(here):
    odd = Measure(
        "Odd",
        pl.col("deals").map_batches(lambda n: n % 2, pl.Int64, is_elementwise=True),
        per="game",
    )
    how = {"over": {"target": [31, 61]}, "measures": odd, **ALONE}
    sweep("schell", games=10, out="run", **how)
    extended = resume("run", 30, measures=odd, workers=1)
    assert extended.measure().equals(sweep("schell", games=30, **how).measure())
