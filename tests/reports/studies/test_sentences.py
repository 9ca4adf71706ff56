"""Every study's findings are rounded for a reader, however many games are behind them."""

import re
from dataclasses import replace

import numpy as np
import pytest

from criblab.reports import compare, dealer, match, review, scorecard, sweep, tournament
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
def test_no_figure_has_more_than_one_decimal_or_two_digits(kind):
    findings = as_if_longer(STUDIES[kind]()).findings
    assert re.search("±|between|\\(.* to ", findings[0])
    figures = re.findall(r"(?<!± )(?<![\d.])(\d+)\.(\d+)", " ".join(findings))
    assert figures
    for whole, decimals in figures:
        assert len(decimals) == 1 or (whole == "0" and len(decimals.lstrip("0")) <= 2), findings


def test_a_club_is_told_that_the_crib_is_worth_most():
    said = dealer(games=4000, ladder=[], **QUICK).findings[1]
    assert re.search(r"The crib is worth most, at 4\.\d\b.*; pegging adds 1\.\d\b", said)
    assert "worth most" not in dealer(games=1, ladder=[], **QUICK).findings[1]
