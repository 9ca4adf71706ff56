"""Playing until the headline is precise enough."""

import re
import shlex

import pytest

from criblab.reports import Interrupted, compare, match, open_run, resume, review, tournament, tune
from criblab.reports.calibration.stopping import Salted
from criblab.reports.stats.precision import reach
from criblab.reports.studies.shared import precision
from criblab.sim import InputError, Player, Series
from criblab.sim.running import chunks

PAIR = "schell", "greedy"
HERE = {"seed": 1, "workers": 1}
slow = pytest.mark.slow


def stop_at(games):
    def progress(done, planned):
        if done >= games:
            raise KeyboardInterrupt

    return progress


@pytest.mark.parametrize(
    ("line", "within"),
    [
        ("match schell greedy", "1%"),
        ("match schell schell --level 99", "2%"),
        ("match schell greedy --start 100-91*", "1.5%"),
        ("match schell greedy --best-of 3", "3%"),
        ("compare schell random --no-split", "2%"),
        ("tournament schell greedy random", "2%"),
        ("sweep schell greedy --over heels=0,2", "2%"),
        pytest.param("match schell greedy --adjust", "1%", marks=slow),
        pytest.param("scorecard greedy --length 2", "1%", marks=slow),
        pytest.param("dealer greedy --ladder none --rules three", "2%", marks=slow),
        pytest.param("review greedy", "0.03", marks=slow),
    ],
)
def test_a_study_stops_once_it_is_precise_and_its_command_does_too(line, within, criblab):
    ran = criblab(*line.split(), "--within", within, "--seed=1", "--workers=1", "--json", "--out=a")
    found, asked = ran.json, float(within.strip("%")) / (100 if "%" in within else 1)
    assert 0.75 * asked < reach(open_run("a").headline) == found["within"]["reached"] <= asked
    assert found["within"]["asked"] == asked
    assert len(re.findall(r"takes about [\d,]+ (games|series).*: .*second", ran.err)) == 1
    assert criblab(*shlex.split(found["command"])[1:], "--workers", 1, "--json").json == found


def test_its_figures_are_those_of_a_fixed_run_of_that_length():
    result = match(*PAIR, within=0.01, **HERE)
    fixed = match(*PAIR, games=result.games, **HERE)
    assert (result.win_rate, result.skunk_rate) == (fixed.win_rate, fixed.skunk_rate)


def test_the_usual_million_games_are_no_cap_but_a_million_given_are(here):
    for out, games in ("usual", {}), ("given", {"games": 1_000_000}):
        match(*PAIR, within="5%", out=out, **games, **HERE)
    assert "--games" not in open_run("usual").command
    assert "--within 5% --games 1000000" in open_run("given").command


@pytest.mark.parametrize(
    ("study", "stops"),
    [
        (lambda **how: match(*PAIR, within="1%", **how), (1, 1000, 1600)),
        (lambda **how: tournament(*PAIR, "random", within="2%", **how), (1500,)),
        (lambda **how: compare("schell", "random", within="2%", **how), (200,)),
    ],
)
def test_neither_chunks_nor_an_interruption_change_the_games(study, stops, here, monkeypatch):
    whole = study(**HERE).to_json()
    monkeypatch.setattr(chunks.ChunkSizer, "size", lambda self, players: 400)
    for games in stops:
        with pytest.raises(Interrupted, match=rf"criblab resume {games} --within \d%$") as stop:
            study(out=str(games), progress=stop_at(games), **HERE)
        assert "cut short" in stop.value.result.notes[0]
        assert resume(str(games), workers=1).to_json() == whole


@slow
def test_workers_do_not_change_the_games():
    alone, shared = (match(*PAIR, within="0.5%", seed=1, workers=n) for n in (1, 2))
    assert alone.to_json() == shared.to_json()


def test_games_are_a_cap_that_resuming_can_raise(here):
    capped = match(*PAIR, within="1%", games=1000, out="run", **HERE)
    assert (capped.games, capped.partial) == (1000, False)
    assert re.match(r"The cap .* ±2\.\d%, and not ±1%\. .* about 4\.\d times", capped.notes[0])
    with pytest.raises(InputError, match="grow, not shrink"):
        resume("run", 500)
    raised = resume("run", "1M", workers=1)
    assert 0.009 < reach(raised.headline) <= 0.01
    assert raised.command.endswith(f"--games {raised.games}")
    beyond = resume("run", 8000, workers=1)
    assert beyond.to_json() == match(*PAIR, games=8000, **HERE).to_json()


def test_resuming_makes_any_run_more_precise(here, caplog):
    match(*PAIR, games=1000, out="match", **HERE)
    assert resume("match", within="5%").games == 1000
    assert "within ±5% already" in caplog.text
    assert 0.014 < reach(resume("match", within="1.5%", level=99, workers=1).headline) <= 0.015
    assert "within ±1.5% at the 99% level" in open_run("match").notes[0]
    compare("schell", "random", split=False, out="compare", **HERE)
    later = resume("compare", within="0.4%", workers=1)
    assert later.games == compare("schell", "random", split=False, within="0.4%", **HERE).games
    assert f"--min-games {later.games}" in later.command


def test_a_comparison_also_waits_for_its_verdict():
    rough = compare(*PAIR, split=False, within="20%", **HERE)
    *_, before, _ = rough.statistics.path
    assert rough.verdict == "better" and reach(before[2:]) < 0.2 and not before[2].excludes(0.5)


@slow
def test_a_tuning_tests_until_its_gain_is_precise(here):
    how = {"over": {"salt": (1, 4)}, "against": "random", "rules": "short", **HERE}
    tune(Salted, games=1000, out="run", **how)
    players = [Salted, "random"]
    with pytest.raises(Interrupted, match=r"resume\('run', players=\[...\], within='2%'\)"):
        resume("run", within="2%", players=players, workers=1, progress=stop_at(3000))
    result = resume("run", players=players, workers=1)
    assert 0.017 < reach([result.gain]) <= 0.02
    assert result.command.endswith("criblab resume tuned --within 2% --level 95%")
    capped = tune(Salted, games=3000, within="0.1%", **how)
    assert capped.games <= 3000
    assert "The cap" in capped.notes[0]


@slow
def test_a_tuning_from_the_start_has_a_command_that_repeats_it(criblab, plugin):
    mine = plugin(
        "def card_worth(view, card, risk=0):\n    return -risk * card.value\nbase = 'greedy'"
    )
    line = f"tune {mine} --over risk=-1..0 --rules short --games 4k --within 8% --level 90 --seed 1"
    found = criblab(*line.split(), "--workers", 1, "--json").json
    assert (found["level"], found["within"]["reached"] <= 0.08) == (0.9, True)
    assert found["games"] < 4000
    assert criblab(*shlex.split(found["command"])[1:], "--workers", 1, "--json").json == found


@slow
def test_a_tournament_that_keeps_going_plays_the_same_stages():
    usual, apart = (tournament(*PAIR, within="2%", keep_going=k, **HERE) for k in (False, True))
    assert apart.games == usual.games > 400


def test_no_variance_and_no_events_still_take_enough_games():
    """Twins split every pair, and nobody loses from here. Both could hide 3 / groups or so."""
    twins = match("schell", Player("schell", name="twin"), within="0.1%", **HERE)
    certain = match(*PAIR, start="120-0*", within="0.1%", **HERE)
    for result in twins, certain:
        assert 0 < reach(result.headline) <= 0.001
        assert 1900 < result.games < 30_000


def test_a_rough_precision_still_has_two_hundred_groups():
    result = match(*PAIR, "random", rules="three", within="20%", **HERE)
    assert 6 * 200 <= result.games < 6 * 210


@pytest.mark.parametrize(
    ("within", "why"),
    [
        *((one, "above 0") for one in (0, "-1%", "fine", "nan", "")),
        *((one, "too fine") for one in (1e-9, "0.0001%")),
        (0.1, "could be a fraction or a percentage"),
        (2, "needs its percent sign: 2%"),
        ("50%", "less than 50%"),
    ],
)
def test_a_precision_that_cannot_be_meant_is_refused_before_any_work(within, why, here):
    with pytest.raises(InputError, match=why):
        match(*PAIR, within=within, out="run", series=Series(best_of=3))
    assert not list(here.iterdir())


@slow
def test_a_headline_in_points_takes_no_percentage():
    with pytest.raises(InputError, match="takes points"):
        review("greedy", within="1%")


def test_a_long_run_is_forecast_at_its_start(caplog, monkeypatch):
    monkeypatch.setattr(precision, "TIMING_SECONDS", 0)
    planned = []

    def progress(done, total):
        planned.append(total)
        stop_at(1000)(done, total)

    with pytest.raises(Interrupted):
        match(*PAIR, within="0.001%", progress=progress, **HERE)
    games = re.search(
        r"±0.001% takes about ([\d,]+) games: about \d+ (minute|hour|day)", caplog.text
    )
    assert 3e9 < planned[-1] <= int(games[1].replace(",", "")) < 6e9  # 1.96² / 4 / 2.3 / 1e-10
