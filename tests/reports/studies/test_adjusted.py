"""Luck adjustment as each study offers it."""

import shlex
import shutil
from pathlib import Path

import pytest

from criblab.reports import compare, figures, match, open_run, resume, sweep, tournament
from criblab.sim import BatchStrategy, InputError, PluginError, Series

ALONE = {"seed": 1, "workers": 1}
KEPT = Path(__file__).parents[2] / "data/runs/format-2"
STUDIES = {
    "match": "match folk greedy",
    "series": "match folk greedy --best-of 3 --rules short",
    "three": "match folk greedy greedy --rules three",
    "tournament": "tournament folk greedy schell",
    "sweep": "sweep folk greedy --over heels=0,9",
    "self-play": "sweep schell --over leads=pone,dealer --reference expert",
}


def width(estimate):
    return estimate.high - estimate.low


def without_luck(found):
    if isinstance(found, list):
        return [without_luck(one) for one in found]
    if not isinstance(found, dict):
        return found
    new = ("adjusted_", "variance_reduction", "references", "findings", "notes", "command")
    return {key: without_luck(one) for key, one in found.items() if not key.startswith(new)}


@pytest.mark.parametrize("study", STUDIES)
def test_it_adds_keys_and_its_run_resumes_to_what_its_command_gives(criblab, study):
    words, alone = STUDIES[study].split(), ["--workers", 1, "--json"]
    criblab(*words, "--adjust", "-n", 102, "--seed", 1, "--out", "run", *alone)
    found = criblab("resume", "run", "--games", 402, *alone).json
    assert criblab(*shlex.split(found["command"])[1:], *alone).json == found
    plain = criblab(*STUDIES[study].split(" --ref")[0].split(), "-n", 402, "--seed", 1, *alone).json
    assert without_luck(found) == without_luck(plain)
    assert "adjusted_" in str(found)
    assert "adjusted_" not in str(plain)
    result = open_run("run")
    assert "adjusted for luck" in result.findings[0]
    assert "exactly zero" in " ".join(result.method())
    assert any(name.startswith("adjusted_") for name in result.tables)
    assert any("adjusted for luck" in one.title for one in result.sections())


def test_a_strategy_against_a_small_change_of_itself_gains_over_ten_times():
    result = match("expert(close_calls=False)", "expert", games=6000, adjust=True, **ALONE)
    assert result.variance_reduction > 20
    assert width(result.adjusted_win_rate[0]) < width(result.win_rate[0]) / 2
    assert result.headline == result.adjusted_win_rate


def test_self_play_adjusts_the_first_dealer():
    result = match("schell", "schell", games=2000, adjust=True, **ALONE)
    adjusted = result.adjusted_first_dealer_win_rate
    assert result.headline[0] == adjusted
    assert width(adjusted) < width(result.first_dealer_win_rate) / 4
    drawn = figures.adjusted_win_rates(result).axes[0]
    assert "Any first dealer" in [
        label.get_text().replace("\n", " ") for label in drawn.get_yticklabels()
    ]


def test_the_rates_of_three_sides_add_up():
    result = match("folk", "schell", "greedy", rules="three", games=1200, adjust=True, **ALONE)
    assert sum(one.value for one in result.adjusted_win_rate) == pytest.approx(1)
    assert all(map(lambda a, b: width(a) < width(b), result.adjusted_win_rate, result.win_rate))


def test_series_are_adjusted():
    how = {"series": Series(best_of=3), "rules": "short", "games": 1000, "adjust": True}
    result = match("schell", "greedy", **how, **ALONE)
    assert width(result.adjusted_series_win_rate[0]) < 0.8 * width(result.series_win_rate[0])
    assert result.adjusted_first_dealer_win_rate is None


def test_the_studies_agree_on_the_same_games():
    how = {"games": 2000, **ALONE}
    rate = match("folk", "greedy", adjust=True, **how).adjusted_win_rate[0]
    ranked = tournament("folk", "greedy", "schell", adjust=True, **how)
    swept = sweep("folk", "greedy", over="heels", values=[2, 9], adjust=True, **how)
    compared = compare("folk", "greedy", min_games=2000, split=False, **how)
    assert ranked.adjusted_head_to_head["folk", "greedy"] == swept.adjusted_win_rate[0] == rate
    assert compared.adjusted_win_rate.value == pytest.approx(rate.value)
    assert all(
        width(one) < 0.7 * width(ranked.ratings[k]) for k, one in ranked.adjusted_ratings.items()
    )
    first, second = swept.adjusted_win_rate
    assert swept.adjusted_changes[1].value == pytest.approx(second.value - first.value)
    assert width(swept.adjusted_changes[1]) < 0.7 * width(swept.statistics.as_played.changes[1])


def test_a_sweep_of_the_second_player_follows_that_one():
    how = {"over": "overlook", "values": [0.01, 0.1], "player": 2, "games": 1000, "adjust": True}
    result = sweep("schell", "greedy", **how, **ALONE)
    first, second = result.adjusted_win_rate
    assert first.high < 0.5
    assert result.adjusted_changes[1].value == pytest.approx(second.value - first.value)
    assert result.adjusted_changes[1].high < 0


def test_too_few_games_are_left_as_played_with_a_note():
    result = match("schell", "greedy", games=100, adjust=True, **ALONE)
    assert result.adjusted_win_rate[0] == result.win_rate[0]
    assert "No luck was taken out" in " ".join(result.notes)
    assert "adjusted for luck" not in result.findings[0]


def test_without_the_option_nothing_is_measured():
    result = match("schell", "greedy", games=10, **ALONE)
    assert result.adjusted_win_rate is result.variance_reduction is None
    assert "luck" not in result.run.settings | result.run.parts["match"].tallies


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("match schell greedy --reference expret", "such as expert"),
        ("match schell greedy --reference mine.py", "for each player itself"),
        ("compare schell greedy --reference mine.py", "for each player itself"),
        ("match schell folk greedy --rules three --adjust --best-of 3", "series are played"),
        ("match schell folk greedy --rules three --adjust --independent", "every seating"),
        ("match schell folk mine.py --rules three --adjust", "see --reference self"),
        ("sweep schell --over players=2,3 --reference expert", "named as the reference"),
    ],
)
def test_what_cannot_be_done_is_refused_with_the_reason(criblab, plugin, arguments, said):
    plugin("base = 'schell'\ndef play(view):\n    return view.legal[0]\n")
    ran = criblab(*arguments.split(), "-n", 10, "--workers", 1)
    assert (ran.status, said in " ".join(ran.err.split())) == (2, True), ran.err


def test_a_player_is_not_taken_for_the_switch():
    with pytest.raises(InputError, match="goes in reference"):
        match("schell", "greedy", games=10, adjust="expert")


class Forgetful(BatchStrategy):
    """Needs to have seen the first deal."""

    def discard(self, view):
        if "began" not in view.memory and view.scores.any():
            raise ValueError("I missed the start")
        view.memory["began"] = view.active
        return view.throws[view.mean_hand.argmax(axis=1)]

    def play(self, view):
        return view.points.argmax(axis=1)


def test_a_plugin_rehearses_only_when_asked_and_a_failure_there_says_so():
    how = {"games": 20, "duplicate": False, **ALONE}
    assert match(Forgetful, "schell", adjust=True, **how).games == 20
    with pytest.raises(PluginError, match=r"(?s)missed the start.*an extra deal"):
        match(Forgetful, "schell", reference="self", **how)


@pytest.mark.slow
def test_workers_and_isolation_change_nothing(plugin):
    mine = plugin("base = 'expert'\ndef play(view):\n    return view.legal[0]\n")
    how = {"games": 300, "seed": 1, "adjust": True}
    alone = tournament(mine, "schell", "folk", workers=1, **how)
    apart = tournament(mine, "schell", "folk", workers=2, keep_going=True, **how)
    assert apart.adjusted_ratings == alone.adjusted_ratings
    assert apart.to_json()["references"][mine] == "itself to throw, its base to peg"


def test_a_kept_run_opens_and_extends(here):
    shutil.copytree(KEPT / "adjusted", "run")
    how = {"over": "heels", "values": [0, 2], "adjust": True, **ALONE}
    assert open_run("run").to_json() == sweep("folk", "greedy", games=200, **how).to_json()
    whole = sweep("folk", "greedy", games=300, **how)
    assert resume("run", 300, workers=1).to_json() == whole.to_json()


def test_a_comparison_stored_without_references_goes_on_with_schell(here):
    shutil.copytree(KEPT / "compare", "run")
    whole = compare("schell", "greedy", games=400, reference="schell", revision=1, **ALONE)
    assert resume("run", 400, workers=1).to_json() == whole.to_json()
