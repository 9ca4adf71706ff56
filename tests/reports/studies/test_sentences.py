"""Every study's findings are rounded for a reader, however many games are behind them."""

import re
from dataclasses import replace

import numpy as np
import pytest

from criblab.reports import compare, dealer, match, review, scorecard, sweep, tournament
from criblab.reports.render.wording import show
from criblab.sim.observers.tallies import Moments

QUICK = {"seed": 1, "workers": 1}
STUDIES = {
    "match": lambda: match("schell", "greedy", games=2000, **QUICK),
    "compare": lambda: compare("folk", "greedy", games=2000, min_games=2000, **QUICK),
    "tournament": lambda: tournament("schell", "greedy", "random", games=2000, **QUICK),
    "sweep": lambda: sweep("schell", over="target", values=[61, 76], games=2000, **QUICK),
    "dealer": lambda: dealer(games=2000, ladder=[], **QUICK),
    "review": lambda: review("greedy", games=200, **QUICK),
    "scorecard": lambda: scorecard("schell", "greedy", length=9, games=2000, **QUICK),
}


def as_if_longer(result, times=10_000):
    """The same tallies many times over, as from a very long run."""

    def more(name, tally):
        if isinstance(tally, Moments):
            return Moments(tally.names, tally.products * times)
        return tally * times if isinstance(tally, np.ndarray) and name != "winners" else tally

    parts = {
        name: replace(
            part,
            played=part.played * times,
            tallies={name: more(name, tally) for name, tally in part.tallies.items()},
        )
        for name, part in result.run.parts.items()
    }
    return type(result)(replace(result.run, parts=parts))


@pytest.mark.parametrize("kind", STUDIES)
def test_no_figure_that_stands_alone_has_more_than_one_decimal_or_two_digits(kind):
    findings = as_if_longer(STUDIES[kind]()).findings
    assert re.search("±|between|\\(.* to ", findings[0])
    # A figure that has its interval has the digits of its table.
    alone = re.sub(r"[\d.]+%? (± [\d.]+|\(\S+ to \S+\))", "", " ".join(findings))
    figures = re.findall(r"(\d+)\.(\d+)", alone)
    assert alone != " ".join(findings)
    for whole, decimals in figures:
        assert len(decimals) == 1 or (whole == "0" and len(decimals.lstrip("0")) <= 2), findings


@pytest.mark.parametrize("study", [match, compare, tournament, scorecard])
def test_the_answer_shows_the_precision_that_was_asked_for(study):
    result = study("schell", "greedy", within="0.3%" if study is match else "0.9%", **QUICK)
    answer, figures = result.findings[0], [show(one, "%") for one in result.headline]
    assert any(figure in answer for figure in figures), answer
    assert result.findings[1:] == list(result._words.findings(result.statistics))[1:]


@pytest.mark.slow
def test_what_several_players_say_is_noted_once(plugin):
    slow = plugin("""
        import statistics

        base = "schell"

        def card_worth(view, card, risk=1):
            return risk * statistics.harmonic_mean([card.points, 1])
    """)
    beginnings = {
        "mine.py: ": compare(slow, "greedy", games=4, **QUICK),
        "mine.py(risk=1), mine.py(risk=2), mine.py(risk=3) and 2 others: ": sweep(
            slow, "greedy", over="risk", values=[1, 2, 3, 4, 5], games=2, **QUICK
        ),
    }
    for beginning, result in beginnings.items():
        [note] = [note for note in result.notes if "plain Python" in note]
        assert note.startswith(f"{beginning}card_worth runs as plain Python")


def test_a_club_is_told_that_the_crib_is_worth_most():
    said = dealer(games=4000, ladder=[], **QUICK).findings[1]
    assert re.search(r"The crib is worth most, at 4\.\d\b.*; pegging adds 1\.\d\b", said)
    assert "worth most" not in dealer(games=1, ladder=[], **QUICK).findings[1]
