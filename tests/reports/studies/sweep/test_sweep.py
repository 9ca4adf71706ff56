import shlex

import numpy as np
import pytest

from criblab.reports import Interrupted, figures, match, open_run, resume, sweep
from criblab.sim import BatchStrategy, load_rules, load_strategy

MIXED = """
def discard(view, style="low", unused=0):
    return view.hand[:view.to_discard] if style == "low" else view.hand[-view.to_discard:]

def play(view):
    return max(view.legal)
"""


class Sloppy(BatchStrategy):
    def __init__(self, slips=0.0):
        self.slips, self.good, self.bad = slips, load_strategy("schell"), load_strategy("random")

    def discard(self, view):
        slipped = view.game % 100 < 100 * self.slips
        return np.where(slipped[:, None], self.bad.discard(view), self.good.discard(view))

    def play(self, view):
        return self.good.play(view)


def test_each_value_is_the_match_that_it_stands_for():
    swept = sweep("schell", "greedy", over="Target", values="31,61", games=2000, seed=4, workers=1)
    assert (swept.over, swept.values) == ("target", [31, 61])
    for target, rates in zip(swept.values, swept.win_rate, strict=True):
        rules = load_rules(target=target)
        assert rates == match("schell", "greedy", games=2000, seed=4, rules=rules).win_rate
    change = swept.tables["changes"].row(0, named=True)
    assert change["value"] == pytest.approx(swept.win_rate[1][0].value - swept.win_rate[0][0].value)


def test_a_grid_of_strategies_and_targets_is_tidy_and_each_cell_is_its_match(criblab):
    words = "sweep --over strategy=random,schell --over target=31,61 -n 400 --seed 1 --workers 1"
    cells = criblab(*words.split(), "--out", "run", "--json").json["cells"]
    assert cells[1]["values"] == {"strategy": "random", "target": 61}
    same = match("random", "random", games=400, seed=1, rules="short", workers=1)
    assert cells[1]["first_dealer_win_rate"] == same.first_dealer_win_rate._asdict()
    swept = open_run("run")
    tidy = swept.tables["cells"].filter(statistic="first_dealer_win_rate")
    assert tidy.select("strategy", "target").rows() == swept.values
    assert tidy["value"][1] == same.first_dealer_win_rate.value
    key = figures.sweep_win_rates(swept).axes[0].get_legend().get_texts()
    assert [text.get_text() for text in key] == ["random", "schell"]
    assert figures.sweep_heat_map(swept).axes[0].images[0].get_array()[0, 1] == tidy["value"][1]


def test_only_an_axis_that_has_an_effect_of_its_own_is_said_to_matter():
    over = {"strategy": ["random", "greedy"], "skunk": [21, 31]}
    first, second, *_ = sweep("schell", over=over, games=400, seed=1, workers=1).findings
    assert first.startswith("The value of strategy matters: ")
    assert second == "These games show no clear effect of skunk."


def test_a_swept_strategy_meets_the_player_named_in_every_other_seat():
    how = {"games": 60, "seed": 1, "workers": 1, "rules": "three"}
    swept = sweep("greedy", over="strategy", values=["schell", "folk"], **how)
    assert swept.win_rate[1] == match("folk", "greedy", "greedy", **how).win_rate


def test_several_sweeps_share_axes_under_their_labels():
    how = {"over": "target", "values": [31, 61], "games": 20, "workers": 1}
    [ax] = figures.sweep_win_rates(sweep("schell", **how), label="first").axes
    figures.sweep_win_rates(sweep("greedy", **how), ax, label="second")
    figures.sweep_win_rates(sweep("folk", **how), ax, label="third", color="red")
    lines, labels = ax.get_legend_handles_labels()
    assert labels == ["first", "second", "third"] and lines[2].get_color() == "red"
    assert len({line.get_color() for line in lines}) == 3


@pytest.mark.slow
def test_a_parameter_of_the_second_player():
    values = np.array([0, 0.5, 1])
    swept = sweep(
        "schell", Sloppy, over="slips", values=values, player=2, games=2000, seed=1, workers=1
    )
    rates = [rate[1].value for rate in swept.win_rate]
    assert rates[0] == 0.5 > rates[1] > rates[2]
    assert swept.findings[0].startswith("The value of slips matters: Sloppy (slips varied) wins")
    assert "slips=0.0 is clearly above" in swept.findings[1]
    assert list(swept.figures()) == ["win_rates", "first_dealer", "changes", "skunks"]


def test_shared_cards_show_a_change_that_the_intervals_alone_would_hide():
    swept = sweep("schell", over="head_start", values=[0, 1], games=3000, seed=1)
    level, behind = swept.first_dealer_win_rate
    assert behind.high > level.low
    assert swept.tables["changes"]["high"][0] < 0


@pytest.mark.slow
def test_a_parameter_that_does_nothing_shows_no_effect(criblab, plugin):
    ran = criblab("sweep", plugin(MIXED), "random", "--over", "unused=1..3", "-n", 40, "--json")
    assert ran.json["findings"][0].startswith("These games show no clear effect of unused")
    change = ran.json["matches"][1]["change"]
    assert change["low"] < change["value"] == 0 < change["high"]


@pytest.mark.parametrize(
    "words",
    [
        "mine.py --over style=low,high",
        "schell --over players=2..4",
        "schell folk --over muggins=off,on --overlook 0.1,0 --name a --name b --independent",
        "schell folk --rules partners --over overlook=0,0.1 --player 2 --first-deal cut",
        "schell folk random --rules three --over heels=2 --start 100*-90-95",
        "schell greedy --over flush=pub,none",
    ],
)
@pytest.mark.slow
def test_the_command_reproduces_the_sweep_and_it_can_be_drawn(criblab, plugin, words):
    plugin(MIXED)
    first = criblab("sweep", *words.split(), "-n", 24, "--json", "--out", "run").json
    assert criblab(*shlex.split(first["command"])[1:], "--json").json == first
    stored = open_run("run")
    assert stored.to_json() == first
    assert "first_dealer" in stored.figures()


@pytest.mark.slow
def test_an_interrupted_sweep_reads_and_resumes_exactly(here):
    options = {"over": "overlook", "values": [0, 0.1, 0.2], "games": 200, "seed": 1, "workers": 1}

    def stop(done, planned):
        if done > 200:
            raise KeyboardInterrupt

    with pytest.raises(Interrupted) as stopped:
        sweep("schell", "folk", out="run", progress=stop, **options)
    assert stopped.value.result.values == [0, 0.1]
    assert "Partial run" in str(stopped.value.result)
    assert resume("run").to_json() == sweep("schell", "folk", **options).to_json()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("schell --over target=", "no values"),
        ("schell --over target", "NAME=VALUES"),
        ("schell --over target=61 --over target=31", "once"),
        ("schell --over target=61,61", "twice"),
        ("schell --over Target=61 --over target=31", "once"),
        ("--over target=61", "needs a player"),
        ("--over strategy=folk,folk", "twice"),
        ("--over strategy=folk --overlook 0.1", "need a player, and none is given"),
        ("schell folk --over strategy=greedy", "not 3"),
        ("schell --over target=1..100 --over heels=0..20", "2,100 combinations"),
        ("schell --over muggins=on,true", "twice"),
        ("schell --over target=0,61", "'target'"),
        ("schell --over targt=61", "rule 'target'"),
        ("schell --over risk=1", "risk"),
        ("schell --over overlook=2", "from 0 to 1"),
        ("schell folk --over players=2,3", "3 players"),
        ("schell folk --over risk=1 --player 3", "from 1 to 2"),
    ],
)
def test_bad_input_is_named_before_anything_is_stored(criblab, here, words, cause):
    ran = criblab("sweep", *words.split(), "--out", "run")
    assert ran.status == 2 and cause in ran.err
    assert not (here / "run").exists()
