import shlex
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
import pytest

from criblab.reports import Interrupted, open_run, resume, sweep, tournament, tune
from criblab.reports.stats.confidence import Level
from criblab.sim import BatchStrategy, InputError, Player, replay


class Aiming(BatchStrategy):
    """Throws at random the more often the further it is from `aim=0.7, slot=3`."""

    def __init__(self, aim=0.2, slot=3, unused=0.5):
        self.aim, self.slot, self.unused = aim, slot, unused

    def discard(self, view):
        careless = view.random() < abs(self.aim - 0.7) + abs(self.slot - 3) / 8
        return view.throws[np.where(careless, 0, view.mean_hand.argmax(axis=1))]

    def play(self, view):
        return view.points.argmax(axis=1)


quick = partial(tune, against="greedy", games=600, seed=1, workers=1, rules="short")

PLAIN = """
    def discard(view):
        return view.hand[:2]
    def play(view, high=0.5, slot=1, style="bold"):
        return max(view.legal, key=lambda card: high * card.value)
"""
WORTH = """
    def throw_worth(view, throw, crib=1.0):
        return throw.mean_hand + (crib if view.own_crib else -crib) * throw.mean_crib
    def card_worth(view, card, risk=1.0):
        return card.points - risk * (view.count + card.value in (5, 21))
"""


@pytest.mark.slow
def test_a_known_optimum_is_found():
    result = quick(Aiming(slot=6), over={"aim": (0, 1), "slot": (0, 8)}, games=150_000)
    assert result.best == pytest.approx({"aim": 0.7, "slot": 3}, abs=0.04)
    assert type(result.best["slot"]) is int
    assert result.gain.low > 0.15
    assert result.gain.value == pytest.approx(result.win_rate.value - result.start_win_rate.value)
    assert not result.notes
    assert result.findings[0].startswith("Tuning gains +")


@pytest.mark.slow
def test_a_parameter_that_does_nothing_gains_nothing():
    result = quick(Aiming, over={"unused": (0, 1)}, games=2000)
    assert (result.best, result.gain.value) == ({"unused": 0.5}, 0)
    assert result.gain.low < 0 < result.gain.high
    assert result.findings == ["No gain: the search kept the starting values, unused=0.5."]
    assert "Note: The parameter unused changes nothing" in str(result)


@pytest.mark.slow
def test_a_parameter_that_only_changes_the_luck_gains_nothing():
    class Salted(Aiming):
        def __init__(self, salt=0.0):
            self.salt = salt

        def discard(self, view):
            return view.throws[((view.random() + self.salt) % 1 * len(view.throws)).astype(int)]

    result = quick(Salted, over={"salt": (0, 1)}, against="random", games=4000)
    assert result.findings[0].startswith("No gain is shown")
    assert "no clear effect of salt" in result.notes[-1]


@pytest.mark.slow
def test_a_best_value_at_the_edge_is_pointed_out():
    result = quick(Aiming, over={"aim": (0, 0.4)}, games=60_000)
    assert result.to_json()["at_edge"] == ["aim"]
    assert "at the edge of its range: a wider range may do better" in result.notes[0]


@pytest.mark.slow
def test_a_peak_that_the_search_misses_is_taken_from_the_profile():
    class Needle(Aiming):
        def __init__(self, key=0):
            super().__init__(aim=0.7 if key == 600 else 0.0)

    result = quick(Needle, over={"key": (0, 900)}, games=10_000)
    assert result.best == {"key": 600}
    assert result.tables["path"]["best"][-1] != 600


@pytest.mark.slow
def test_stages_have_their_own_cards_and_the_test_is_paired():
    parts = quick(Aiming, over={"aim": (0, 1)}, games=3000).run.parts
    stages = {(name.rpartition("/")[0], part.setup.seed) for name, part in parts.items()}
    assert {stage for stage, _ in stages} == {"test", "search/1", "search/2", "profile/1"}
    assert len(stages) == len({seed for _, seed in stages}) == 4


def stop_after(chunks):
    calls = count(1)

    def progress(done, planned):
        if next(calls) == chunks:
            raise KeyboardInterrupt

    return progress


@pytest.mark.slow
def test_stopped_extended_or_on_workers_it_ends_as_an_unbroken_run(plugin, here):
    play = partial(quick, plugin(PLAIN), over={"high": "-1..1", "slot": "0..2"}, games=1600)
    unbroken = play(out="whole").to_json()
    with pytest.raises(Interrupted) as stopped:
        play(out="run", progress=stop_after(1))
    result, partial_results = None, [stopped.value.result]
    while result is None:
        with suppress(Interrupted):
            result = resume("run", workers=1, progress=stop_after(7))
        partial_results.append(open_run("run"))
    assert len(partial_results) > 3
    for one in partial_results:
        assert one.to_json()["best"].keys() == {"high", "slot"} and str(one) and one.tables
    assert (here / "run/tallies.json").read_bytes() == (here / "whole/tallies.json").read_bytes()
    play(out="short", games=700)
    assert resume("short", 1600, workers=2).to_json() == unbroken == result.to_json()


@pytest.mark.slow
def test_the_command_reproduces_the_result(criblab, plugin):
    words = ["--over", "high=-1..1", "--over", "slot=0..2", "-n", "100", "--workers", "1"]
    first = criblab("tune", plugin(PLAIN), *words, "--name", "me", "--json", "--out", "run").json
    assert first["start"] == {"high": 0.5, "slot": 1}
    assert first["gain"].keys() == {"value", "low", "high"}
    assert "only whole numbers were tried" in first["notes"][-1]
    assert criblab(*shlex.split(first["command"])[1:], "--json").json == first
    assert replay("run", part=open_run("run").run.state["tuned"])[0]["game"] == 0


@pytest.mark.slow
@pytest.mark.parametrize("workers", [1, 2])
def test_candidates_are_closed_as_the_search_goes_on(plugin, here, workers):
    logged = f"""{PLAIN}
    import os
    def note(change):
        with open(f"{{os.getpid()}}.log", "a") as file:
            print(change, file=file)
    note(1)
    def close():
        note(-1)
    """
    quick(plugin(logged), over={"high": (-1, 1)}, games=1500, workers=workers)
    changes = [np.loadtxt(log, ndmin=1) for log in here.glob("*.log")]
    assert max((one == 1).sum() for one in changes) > 25
    assert sorted(one.cumsum().max() for one in changes)[-1] <= 11
    assert all(most <= 2 for most in sorted(one.cumsum().max() for one in changes)[:-1])


def test_a_kept_run_opens_at_any_level_without_its_player():
    kept = open_run(Path(__file__).parents[3] / "data/runs/format-2/tune")
    loose = type(kept)(kept.run, Level(0.5))
    assert kept.gain.low < loose.gain.low <= kept.gain.value <= loose.gain.high < kept.gain.high
    assert kept.win_rate.low < loose.win_rate.low
    assert kept.tables["profiles"]["setting"].unique().sort().to_list() == [0, 1, 2]


def test_two_defaults_for_one_parameter_are_no_starting_value(plugin):
    differing = plugin(PLAIN.replace("discard(view)", "discard(view, high=-1.0)"))
    other = plugin(PLAIN.replace("0.5", "0.25"), "other.py")
    halves = (lambda view, high=0: view.hand[:2]), (lambda view, high=1: view.legal[0])
    for player in differing, halves:
        with pytest.raises(InputError, match="two defaults for high"):
            quick(player, over={"high": (-1, 1)})
    for player in f"{differing}(high=0.75)", f"{differing}(high=0.75)+{other}":
        result = quick(player, over={"high": (-1, 1)}, games=20)
        played = result.run.parts["test/start"].setup.players[0].spec
        assert (result.start, played) == ({"high": 0.75}, player)


def test_a_changed_player_is_not_resumed(plugin):
    quick(plugin(PLAIN), over={"high": (-1, 1)}, games=100, out="run")
    plugin(PLAIN.replace("max", "min"))
    with pytest.raises(InputError, match="has changed"):
        resume("run", 200)


@pytest.mark.slow
def test_an_object_is_resumed_when_it_is_passed_again(here):
    over = {"aim": (0, 1)}
    quick(Aiming(slot=4), over=over, games=300, out="run")
    resumed = resume("run", 600, players=[Aiming(slot=4), "greedy"], workers=1)
    assert resumed.to_json() == quick(Aiming(slot=4), over=over).to_json()


@pytest.mark.parametrize(("rules", "seats"), [("three", "TOO"), ("partners", "TOTO")])
@pytest.mark.slow
def test_the_opponent_takes_every_other_side(rules, seats):
    result = quick(Player(Aiming, name="me"), over={"aim": (0, 1)}, rules=rules, games=6000)
    players = result.run.parts[result.run.state["tuned"]].setup.players
    names = {"T": f"me(aim={result.best['aim']})", "O": "greedy"}
    assert [player.name for player in players] == [names[seat] for seat in seats]
    assert result.gain.low > 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["mine.py", "--over", "hihg=0..1"], "Did you mean 'high'"),
        (["mine.py", "--over", "style=0..1"], "Only numbers"),
        (["mine.py", "--over", "high=0,1"], "criblab sweep"),
        (["mine.py", "--over", "high"], "--over takes"),
        (["mine.py", "--over", "high=0..1", "--over", "high=1..2"], "once"),
        (["schell", "--over", "high=0..1"], "no parameter with a default"),
    ],
)
def test_bad_input_is_refused(criblab, plugin, arguments, message):
    plugin(PLAIN)
    ran = criblab("tune", *arguments)
    assert ran.status == 2
    assert message in ran.err


@pytest.mark.slow
def test_the_report_has_its_figures_even_if_partial(here):
    def stop_late(done, planned):
        if done > 0.7 * planned:
            raise KeyboardInterrupt

    over = {"aim": (0, 1), "slot": (0, 8), "unused": (0, 1)}
    whole = quick(Aiming, over=over)
    assert list(whole.figures()) == ["tune_gain", "tune_profiles", "tune_search"]
    assert "Along each parameter" in whole.report().read_text("utf-8")
    with pytest.raises(Interrupted) as stopped:
        quick(Aiming, over=over, progress=stop_late)
    assert "no gain has been measured" in stopped.value.result.report().read_text("utf-8")


@pytest.mark.slow
def test_a_worth_plugin_is_compiled_once_for_all_its_values(plugin, monkeypatch):
    from criblab.sim.plugins.worth.compiler import machine

    loops, compile_ = set(), machine.load
    monkeypatch.setattr(
        machine, "load", lambda text, level: loops.add(text) or compile_(text, level)
    )
    options = {"games": 100, "seed": 1, "workers": 1}
    tuned = tune(plugin(WORTH), over={"crib": "0..3", "risk": "0..2"}, **options)
    swept = sweep("mine.py", "schell", over="risk", values="0,0.5,1,2", **options)
    grid = tournament("mine.py", grid={"crib": "0,1.5", "risk": "0..1"}, **options)
    assert len(loops) == 4  # to throw and to play, each for a whole parameter and for a float
    assert "plain Python" not in " ".join(tuned.notes + swept.notes + grid.notes)


@pytest.mark.slow
def test_the_default_games_go_by_the_slowest_form(plugin):
    from criblab.reports.studies.shared.budgets import games_by_form
    from criblab.sim import Rules
    from criblab.sim.plugins.players import enter

    fast, slow = plugin(WORTH), plugin(PLAIN, "plain.py")
    pairs = (fast, "schell"), (fast, "folk"), (Aiming, "schell"), (f"{fast}+{slow}", "schell")
    assert [games_by_form(enter(pair), Rules()) for pair in pairs] == [3e6, 1e6, 1e6, 2e5]
