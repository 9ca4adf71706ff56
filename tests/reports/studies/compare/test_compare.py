import shlex

import pytest

from criblab.reports import Interrupted, compare, match, open_run, resume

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
    assert (found["verdict"], found["games"] < 20_000) == (verdict, True)
    rate = found["adjusted_win_rate"]
    assert (max(rate["high"] - rate["value"], rate["value"] - rate["low"]) <= 0.005) == (
        verdict != "undecided"
    )
    assert found["win_rate"]["low"] < found["win_rate"]["high"]


@pytest.mark.slow
def test_the_raw_figures_are_those_of_the_same_match(long):
    same = match("schell", "greedy", games=long.games, **ALONE)
    assert long.win_rate.value == same.win_rate[0].value
    mine, theirs = same.to_json()["points_per_deal"]
    for item, gap in long.to_json()["points_per_deal"].items():
        assert gap["value"] == pytest.approx(mine[item]["value"] - theirs[item]["value"])


def test_a_short_comparison_claims_no_more_gain_than_its_games_can_show():
    """Its adjusted variance is below that of one unseen game or so, which then stands in for it."""
    short = compare("schell", "greedy", games=200, split=False, seed=1, workers=1)
    rate = short.adjusted_win_rate.value
    assert short.variance_reduction == pytest.approx(200 * rate * (1 - rate) / 1.96**2, rel=1e-3)


def test_schell_owes_its_edge_to_discarding_alone(long):
    found = long.to_json()
    assert found["split"]["discarding"]["win_rate"] == found["adjusted_win_rate"]
    assert found["split"]["pegging"]["win_rate"]["value"] == 0.5


def test_luck_adjustment_cuts_the_variance_ten_times(long):
    assert long.variance_reduction > 10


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
