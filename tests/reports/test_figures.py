import subprocess
import sys
from dataclasses import replace
from inspect import signature

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from criblab.reports import figures, match
from criblab.reports.render.images import quiet_fonts
from criblab.reports.render.labels import labels
from criblab.reports.render.palette import PLAYERS
from criblab.reports.studies.match.statistics import chances_by_lead
from criblab.sim import InputError, Player, Rules, Series

LONG = "submissions/Bartholomew_Featherstonehaugh.py:VeryCareful(risk=0.{})"


def play(*players, games=2000, **options):
    return match(*players or ("schell", "greedy"), games=games, seed=3, workers=1, **options)


@pytest.fixture(scope="module")
def result():
    return play()


def texts(figure):
    return [text.get_text() for ax in figure.axes for text in ax.texts]


def test_win_rates_are_drawn_where_they_are_in_each_players_colour(result):
    lines = figures.win_rates(result).axes[0].lines
    for side, rate in enumerate(result.win_rate):
        interval, dot = (line for line in lines if to_hex(line.get_color()) == PLAYERS[side])
        assert list(interval.get_xdata()) == [rate.low, rate.high]
        assert list(dot.get_xdata()) == [rate.value]


def test_histograms_hold_each_sides_losses_and_wins(result):
    lost, won = figures.final_scores(result).axes, figures.margins(result).axes
    for side, rate in enumerate(result.win_rate):
        shares, edges, _ = lost[side].patches[0].get_data()
        assert shares.sum() == pytest.approx(1 - rate.value)
        assert shares[edges[1:] <= 90.5].sum() == pytest.approx(
            result.to_json()["skunks_taken"][side]["value"]
        )
        assert [line.get_xdata()[0] for line in lost[side].lines] == [90.5, 60.5, 120]
        shares, edges, _ = won[side].patches[0].get_data()
        assert shares.sum() == pytest.approx(rate.value)
        assert shares[edges[:-1] >= 30.5].sum() == pytest.approx(
            result.to_json()["skunks_given"][side]["value"]
        )
        assert [line.get_xdata()[0] for line in won[side].lines] == [30.5, 60.5]


@pytest.mark.parametrize("rules", ["standard", "partners"])
def test_the_race_passes_through_the_score_after_every_deal(rules):
    players = Player("schell", overlook=0.2), "folk"
    result = play(*players, games=4, rules=rules, first_deal="cut")
    for game, record in enumerate(result.records):
        lines = figures.race(result, game=game).axes[0].lines
        for seat in 0, 1:
            shade = PLAYERS[record["seating"][seat] % 2]
            times, scores = next(one for one in lines if one.get_color() == shade).get_data()
            ends = np.searchsorted(times, np.arange(len(record["deals"])) + 1.5, "right") - 1
            assert [scores[k] for k in ends] == [deal["scores"][seat] for deal in record["deals"]]
    with pytest.raises(InputError, match="3 whole games"):
        figures.race(result, game=3)


def test_lead_intervals_are_no_narrower_than_those_that_respect_the_groups(result):
    deal, lead, games, chance = next(chances_by_lead(result.statistics))
    exact = result.first_dealer_win_rate
    assert (deal, lead, games, chance.value) == (1, 0, 2000, exact.value)
    assert chance.low < exact.low and exact.high < chance.high


def test_a_figure_with_nothing_to_show_says_why_and_is_left_out_of_the_report():
    result = play(games=10, rules=Rules(target=30, skunk=0, double_skunk=0))
    drawn = [one.name for one in result.sections()]
    for name, why in {
        "skunk_rates": "no skunks",
        "muggins": "Nobody overlooked",
        "series_win_rates": "No series",
        "point_sources": "No deal began",
        "point_distributions": "No deal began",
        "chance_by_lead": "Too few games",
    }.items():
        assert why in texts(getattr(figures, name)(result))[0]
        assert name not in drawn
    assert "skunk" not in texts(figures.final_scores(result))


AWKWARD = {
    "one game": lambda: play("schell", "schell", games=1, rules=Rules(target=1)),
    "four long names": lambda: play(
        Player("schell", name=LONG.format(3)),
        Player("greedy", name=LONG.format(4)),
        Player("folk", name="王小明的克里比奇策略第二版"),
        Player("random", name="W" * 60),
        rules="four",
    ),
    "series with muggins": lambda: play(
        Player("schell", overlook=0.1), "folk", rules=Rules(muggins=True), series=Series(best_of=3)
    ),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("case", AWKWARD)
@pytest.mark.slow
def test_nothing_is_clipped_and_no_plot_is_squeezed_out(case):
    for name, figure in AWKWARD[case]().figures().items():
        with quiet_fonts():
            FigureCanvasAgg(figure)
            figure.draw_without_rendering()
            left, bottom, right, top = figure.get_tightbbox().extents
        width, height = figure.get_size_inches()
        assert min(left, bottom, width - right, height - top) > -0.01, name
        assert figure.axes[0].get_position().width > 0.25, name


def test_figures_go_into_the_axes_given_and_change_no_setting(result):
    settings = dict(mpl.rcParams.copy())
    for name in (one.name for one in result.sections() if one.figure):
        own = Figure()
        ax, other = own.subplots(1, 2)
        assert getattr(figures, name)(result, ax) is own
        assert ax.has_data() and not other.has_data()
        assert all(a.get_position().x1 < other.get_position().x0 for a in own.axes if a != other)
    assert dict(mpl.rcParams.copy()) == settings


@pytest.mark.slow
def test_importing_and_drawing_need_no_pyplot_and_change_no_setting():
    script = """
import sys, matplotlib
before = dict(matplotlib.rcParams.copy())
from criblab.reports.figures import *
assert dict(matplotlib.rcParams.copy()) == before and "matplotlib.pyplot" not in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_a_notebook_can_show_a_figure(result):
    assert figures.win_rates(result)._repr_png_()[0].startswith(b"\x89PNG")


def test_a_partial_runs_figure_says_so(result):
    partial = type(result)(replace(result.run, finished=False))
    assert figures.win_rates(partial).get_suptitle() == "Partial run: 2,000 games"
    assert not figures.win_rates(result).get_suptitle()


def test_the_wrong_kind_of_result_is_named():
    with pytest.raises(InputError, match="win_rates draws a MatchResult, not a str"):
        figures.win_rates("runs/first")


def test_shortened_names_stay_distinct():
    names = [f"class_of_2031/{who}/submission/strategy.py" for who in ("ann", "bob", "ann")]
    first, second, again = labels(names, 18, 1)
    assert first != second and first == again and "…" in first


def test_a_player_who_cannot_miss_points_has_no_interval_for_them():
    found = play(Player("schell", overlook=0.1), "folk", rules=Rules(muggins=True)).to_json()
    missed, taken = found["points_missed_per_game"], found["points_taken_per_game"]
    assert missed[1]["high"] == taken[0]["high"] == 0
    # Points overlooked in the claim that wins the game are never taken.
    assert missed[0]["value"] > taken[1]["value"] > 0


def test_every_public_figure_takes_a_result_and_axes():
    for name in figures.__all__:
        assert list(signature(getattr(figures, name)).parameters)[:2] == ["result", "ax"]
