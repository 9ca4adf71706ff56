"""On a user's own axes, every figure follows the user's style."""

from functools import cache
from pathlib import Path
from typing import get_args, get_type_hints

import matplotlib as mpl
import matplotlib.style
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure
from matplotlib.text import Text

from criblab import reports
from criblab.reports import figures
from criblab.reports.render.palette import PLAYERS
from criblab.sim import Player, Rules, Series

ROOT = Path(__file__).parents[3]
QUICK = {"seed": 1, "workers": 1}


def stored(kind):
    return reports.open_run(ROOT / "tests/data/runs/format-2" / kind)


STUDIES = {
    "Sheet": lambda: reports.open_run(ROOT / "tests/data/runs/format-3/sheet"),
    "Match": lambda: reports.match(
        Player("schell", overlook=0.1),
        "folk",
        games=2000,
        rules=Rules(muggins=True),
        series=Series(best_of=3),
        **QUICK,
    ),
    "Measure": lambda: reports.match(
        "schell", "greedy", games=200, measures=reports.Measure("Crib", "crib", by="deal"), **QUICK
    ),
    "Dealer": lambda: reports.dealer(games=200, ladder=["greedy"], grid=60, **QUICK),
    "Review": lambda: reports.review("random", games=200, **QUICK),
    "Analyse": lambda: reports.analyse(ROOT / "examples/club_game.txt", deals=10),
}


@cache
def result_of(study):
    return STUDIES[study]() if study in STUDIES else stored(study.lower())


def result_for(draw):
    if draw is figures.measure:
        return result_of("Measure")
    [statistics] = get_args(get_type_hints(draw)["result"])
    return result_of(statistics.__name__.removesuffix("Statistics"))


def contrast(*colours):
    """The ratio of the Web Content Accessibility Guidelines, from 1 to 21."""
    dim, bright = sorted(np.dot(np.power(to_rgb(c), 2.2), (0.21, 0.72, 0.07)) for c in colours)
    return (bright + 0.05) / (dim + 0.05)


def texts_and_what_is_behind(figure):
    canvas = FigureCanvasAgg(figure)
    texts = [text for text in figure.findobj(Text) if text.get_visible()]
    for text in texts:
        text.set_alpha(0)
    canvas.draw()
    pixels = np.asarray(canvas.buffer_rgba())[::-1, :, :3] / 255
    for text in texts:
        left, low, right, high = np.maximum(Text.get_window_extent(text).extents, 0).astype(int)
        if text.get_text() and (behind := pixels[low:high, left:right]).size:
            yield text, tuple(np.median(behind, axis=(0, 1)))


@pytest.mark.slow
@pytest.mark.parametrize("name", figures.__all__)
def test_every_figure_can_be_read_on_a_dark_background(name):
    draw = getattr(figures, name)
    with mpl.style.context(["dark_background", {"font.family": "DejaVu Serif"}]):
        ax = Figure((7, 6), dpi=60).add_subplot()
    figure = draw(result_for(draw), ax)  # The axes keep a style that is no longer in force.
    for panel in figure.axes:
        marks = [line.get_color() for line in panel.lines]
        marks += [patch.get_facecolor() for patch in panel.patches]
        for lines in panel.findobj(LineCollection):
            marks += (
                [] if panel.get_label() == "<colorbar>" else list(map(tuple, lines.get_color()))
            )
        assert all(contrast(mark, "black") > 1.2 for mark in marks), marks
        assert all(
            contrast(line.get_color(), "black") > 3
            for line in panel.lines
            if line.get_mfc() != "none"
        )
        assert not panel.lines or to_hex(panel.get_facecolor()) == "#000000"
    read = list(texts_and_what_is_behind(figure))
    assert read
    for text, behind in read:
        assert contrast(text.get_color(), behind) > 3, text
        assert text.get_fontfamily()[0] == "DejaVu Serif", text


def test_the_users_colours_frame_grid_and_sizes_are_kept():
    with mpl.style.context(["ggplot", {"font.size": 20}]):
        ax = Figure().add_subplot()
        figures.win_rates(stored("match"), ax)
        cycle = mpl.rcParams["axes.prop_cycle"].by_key()["color"]
    assert [to_hex(line.get_color()) for line in ax.lines[:4:2]] == list(map(to_hex, cycle[:2]))
    assert all(spine.get_visible() for spine in ax.spines.values())
    for line in *ax.get_xgridlines(), *ax.get_ygridlines():
        assert line.get_visible() and to_hex(line.get_color()) == "#ffffff"
    assert min(text.get_fontsize() for text in [*ax.texts, *ax.get_yticklabels()]) >= 18


def test_a_figure_of_our_own_looks_the_same_under_any_style():
    with mpl.style.context(["ggplot", "dark_background"]):
        [ax] = (figure := figures.win_rates(stored("match"))).axes
    assert {to_hex(ax.get_facecolor()), to_hex(figure.get_facecolor())} == {"#ffffff"}
    assert to_hex(ax.lines[0].get_color()) == PLAYERS[0]
    assert not any(line.get_visible() for line in ax.get_xgridlines())
    for text, behind in texts_and_what_is_behind(figure):
        assert contrast(text.get_color(), behind) > 4.5, text
