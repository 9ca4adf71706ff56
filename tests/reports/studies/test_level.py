"""Any confidence level, in every study, in a stored run's report, and in advice."""

import shlex

import numpy as np
import pytest
from scipy.stats import binom

from criblab.reports import compare, match, open_run, resume
from criblab.reports.stats.confidence import Level
from criblab.reports.stats.estimates import share
from criblab.sim import InputError
from criblab.sim.game.percentages import parse_level
from criblab.strategies import discard, peg

PAIR = "schell", "greedy"
TINY = {"games": 200, "seed": 1, "workers": 1}


@pytest.mark.parametrize("given", [0.999, 99.9, "0.999", "99.9", "99.9%", " 99.9 % ", "99.9％"])
def test_a_level_is_read_as_people_type_it(given):
    assert parse_level(given) == 0.999


@pytest.mark.parametrize(
    ("given", "hint"),
    [
        *((one, "99%, not") for one in (0, 1, 100, "100%", -0.9, 0.3, "high", "", "nan", True)),
        ("1e999999999", "99%, not"),
        (0.05, "For that rate of error, give 95%"),
        ("1%", "For that rate of error, give 99%"),
        ("0.99%", "For 99%, leave out the percent sign"),
    ],
)
def test_any_other_is_refused_before_any_work(given, hint, here):
    with pytest.raises(InputError, match=hint):
        match(*PAIR, **TINY, level=given, out="run")
    assert not list(here.iterdir())


@pytest.mark.parametrize(
    "line",
    [
        "match schell greedy",
        "compare schell greedy --no-split",
        "tournament schell greedy random",
        "sweep schell --over heels=0,2",
        pytest.param("dealer greedy --ladder none --rules three", marks=pytest.mark.slow),
        pytest.param("scorecard greedy --length 2", marks=pytest.mark.slow),
        pytest.param("review greedy", marks=pytest.mark.slow),
    ],
)
def test_a_study_takes_it_stores_it_and_puts_it_in_its_command(line, criblab):
    words = *line.split(), "--games", 200, "--seed", 1, "--workers", 1, "--json"
    strict = criblab(*words, "--level", "99%", "--out", "run").json
    assert strict["level"] == 0.99
    assert open_run("run").to_json() == strict
    assert criblab(*shlex.split(strict["command"])[1:], "--workers", 1, "--json").json == strict


def test_a_stored_run_is_reported_and_resumed_at_another_level(criblab, here):
    usual = match(*PAIR, **TINY, out="run")
    strict = match(*PAIR, **TINY, level=99)
    assert (usual.level, strict.level, str(strict.level)) == (0.95, 0.99, "99%")
    assert strict.win_rate[0].low < usual.win_rate[0].low
    for again in usual.at_level("99%"), open_run("run", level=0.99), resume("run", level=0.99):
        assert again.to_json() == strict.to_json()
    assert criblab("report", "run", "--level", 99, "--format", "json").status == 0
    assert str(strict.win_rate[0].low) in "".join(map(type(here).read_text, here.glob("run/r*/*")))
    assert criblab("resume", "run", "--games", 400, "--level", 90, "--json").json["level"] == 0.9
    assert open_run("run").level == 0.95


def test_a_verdict_keeps_its_level(here):
    options = {"seed": 1, "split": False, "workers": 1, "within": "20%"}  # It stops at its verdict.
    usual, strict = (compare(*PAIR, level=level, **options) for level in (None, 0.9999))
    assert usual.games < strict.games
    shown = usual.at_level(0.9999)
    assert (shown.verdict, shown.verdict_level, shown.level) == ("better", 0.95, 0.9999)
    assert not shown.adjusted_win_rate.excludes(0.5)
    assert shown.findings[0].startswith("schell is better than greedy at the 95% level:")
    assert any("do not settle it" in note for note in shown.notes)
    assert shown.command == usual.command
    # The earlier looks, which were stored at 95%, are those of a run at the other level.
    for ours, theirs in zip(shown.statistics.path, strict.statistics.path, strict=False):
        assert [*ours[1], *ours[2]] == pytest.approx([*theirs[1], *theirs[2]])
    del options["within"]
    compare(*PAIR, games=200, out="run", **options)
    assert resume("run", "1M", level=0.9999, workers=1).games == compare(*PAIR, **options).games


@pytest.mark.parametrize(("level", "least"), [(0.99, 0.985), (0.999, 0.9985)])
def test_a_rare_event_is_covered_at_a_high_level(level, least):
    """Exactly, from the binomial chances. Wilson's bound alone falls to 97.4% and 99.1%."""
    events = np.arange(90)
    _, lows, highs = np.array([share(int(k), 2000, Level(level)) for k in events]).T
    chances = np.linspace(0.00005, 0.02, 400)[:, None]
    held = (binom.pmf(events, 2000, chances) * ((lows <= chances) & (chances <= highs))).sum(axis=1)
    assert held.min() >= least


def test_advice_follows_the_level(caplog):
    usual, strict = (peg("2 6 7 K", "2", dealer=True, deals=500, level=v) for v in (None, "99%"))
    assert (usual.to_json()["level"], strict.to_json()["level"]) == (0.95, 0.99)
    for column in "net_error", "gap_error":
        assert (strict.options[column][1:] > 1.15 * usual.options[column][1:]).all()
    assert "± is 99%." in str(strict)
    discard("5H 5D 6C 7S KD 2C", dealer=True, level=0.99)
    assert "--level changes nothing" in caplog.text
