import shlex

import numpy as np
import pytest

from criblab.reports import Interrupted, compare, match, open_run, resume
from criblab.reports.stats import sequential
from criblab.reports.stats.estimates import mean
from criblab.reports.studies.compare.tallies import LuckTally
from criblab.sim import BatchStrategy
from criblab.sim.plugins.setups import make_setup
from criblab.sim.running.chunks import Chunk, play_chunk
from criblab.sim.storage.writing import tallies_json

ALONE = {"seed": 1, "workers": 1}


@pytest.fixture(scope="module")
def long():
    return compare("schell", "greedy", games=60_000, min_games=60_000, **ALONE)


@pytest.mark.parametrize(
    ("a", "b", "games", "verdict"),
    [
        ("schell", "random", "1M", "better"),
        ("greedy", "schell", "1M", "worse"),
        ("schell", "schell+greedy", "1M", "equivalent"),
        ("schell", "random", "10", "undecided"),
    ],
)
def test_verdicts(criblab, a, b, games, verdict):
    found = criblab("compare", a, b, "-n", games, "--seed", 1, "--no-split", "--json").json
    assert (found["verdict"], found["games"] < 10_000) == (verdict, True)
    assert found["win_rate"]["low"] < found["win_rate"]["high"]


@pytest.mark.slow
def test_the_raw_figures_are_those_of_the_same_match(long):
    same = match("schell", "greedy", games=long.games, **ALONE)
    assert long.win_rate.value == same.win_rate[0].value
    mine, theirs = same.to_json()["points_per_deal"]
    for item, gap in long.to_json()["points_per_deal"].items():
        assert gap["value"] == pytest.approx(mine[item]["value"] - theirs[item]["value"])


def test_schell_owes_its_edge_to_discarding_alone(long):
    found = long.to_json()
    assert found["split"]["discarding"]["win_rate"] == found["adjusted_win_rate"]
    assert found["split"]["pegging"]["win_rate"]["value"] == 0.5


def test_luck_adjustment_cuts_the_variance_five_times(long):
    assert long.variance_reduction > 5


class Peeker(BatchStrategy):
    """Pegs by the starter and the score, which a control that assumed otherwise would feel."""

    def discard(self, view):
        return view.throws[(view.hand[:, 0] + view.scores[:, 0]) % len(view.throws)]

    def play(self, view):
        return np.where(view.starter // 4 > 6, view.points.argmax(1), view.legal.argmax(1))


@pytest.mark.parametrize("rules", ["short", "partners"])
def test_every_control_averages_zero_whatever_the_players_do(rules):
    # With the deal fixed and no duplicates, a bias cannot cancel between the seats.
    how = {"seed": 3, "rules": rules, "duplicate": False, "first_deal": "fixed"}
    setup = make_setup([("schell", Peeker), ("greedy", Peeker)], **how)
    moments = play_chunk(Chunk(setup, 0, 30_000, [LuckTally])).tallies["games"]
    for control in sequential.CONTROLS:
        value, _, high = mean(moments, control)
        assert abs(value) < 1.8 * (high - value), control


def test_luck_does_not_depend_on_the_batch():
    setup = make_setup(["folk", "greedy"], seed=1)
    whole, cut = (play_chunk(Chunk(setup, 0, 60, [LuckTally], batch=b)).tallies for b in (60, 14))
    assert tallies_json(whole) == tallies_json(cut)


@pytest.mark.slow
def test_workers_interruption_and_extension_change_nothing(here):
    def play(**options):
        return compare("schell", "greedy", **ALONE | options)

    def interrupt(done, planned):
        if done > 250:
            raise KeyboardInterrupt

    whole = play().to_json()
    assert play(workers=2).to_json() == whole
    with pytest.raises(Interrupted) as stop:
        play(out="cut", progress=interrupt)
    assert stop.value.result.findings[0].startswith("Partial run")
    assert resume("cut", workers=1).to_json() == whole
    assert play(out="short", games=222).games == 222
    assert resume("short", "1M", workers=1).to_json() == whole == open_run("short").to_json()


def test_the_command_reproduces_the_result(criblab):
    options = ["--rules", "short", "--margin", "2%", "--name", "a b", "--overlook", "0.1,0"]
    first = criblab("compare", "folk", "greedy", "-n", 200, *options, "--json").json
    assert criblab(*shlex.split(first["command"])[1:], "--json").json == first


def test_a_player_that_cannot_be_split_still_gets_its_verdict(plugin):
    mine = plugin("""
        def discard(view):
            view.memory["thrown"] = view.hand[:2]
            return view.hand[:2]

        def play(view):
            return view.memory["thrown"] and max(view.legal)
    """)
    result = compare(mine, "schell", **ALONE)
    assert result.verdict == "worse"
    assert "KeyError" in result.notes[0]
    assert result.tables["split"].is_empty()


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("schell", "two players, not 1"),
        ("schell greedy --rules three", "two sides"),
        ("schell greedy --margin 0.5", "such as 0.5%"),
        ("schell greedy --margin nan", "such as 0.5%"),
        ("schell greedy -n 10 --min-games 20", "limit of 10"),
    ],
)
def test_bad_input_is_named(criblab, arguments, said):
    ran = criblab("compare", *arguments.split())
    assert (ran.status, said in ran.err) == (2, True)


def test_the_report_draws_what_the_result_holds(long):
    figures = {one.name: one.figure() for one in long.sections() if one.figure}
    drawn = [line.get_ydata()[-1] for line in figures["sequential_path"].axes[0].lines]
    assert long.adjusted_win_rate.value in drawn
    assert len(figures["edge_sources"].axes[0].get_yticklabels()) == 5
