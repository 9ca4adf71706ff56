"""The first dealer's chance, given what the first deal brought."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...render import style
from ...stats.estimates import Estimate
from ..match.leads import OUTERMOST, band_name
from ..measures.figures import FEWEST_GROUPS
from ..shared.result import Result
from .first_deal import BIGGEST_SHOW, SHOW_BAND, SHOWS, show_band_name, show_name
from .statistics import DealerStatistics


def _drawn(stats: DealerStatistics, given: str) -> dict[Any, Estimate]:
    return {k: one.wins for k, one in stats.given(given).items() if one.games >= FEWEST_GROUPS}


def _too_few(ax: Axes | None) -> Figure:
    return style.nothing_to_draw(ax, "Too few games have been counted.")


def _finish(ax: Axes, stats: DealerStatistics, xlabel: str) -> Figure:
    style.reference_line(ax, stats.wins().value, "overall", vertical=False)
    style.percent_axis(ax.yaxis, 6)
    style.grid(ax)
    ax.set(xlabel=xlabel, ylabel="First dealer wins")
    return style.figure_of(ax)


@style.styled
def chance_by_starter(result: Result[DealerStatistics], ax: Axes | None = None) -> Figure:
    """The first dealer's win rate, by the rank of the first starter."""
    if not (chances := _drawn(result.statistics, "starter")):
        return _too_few(ax)
    ax = style.axes(ax)
    style.dots(ax, range(len(chances)), list(chances.values()))
    ax.set_xticks(range(len(chances)), [rank.replace("T", "10") for rank in chances])
    return _finish(ax, result.statistics, "First starter")


@style.styled
def chance_by_first_hands(result: Result[DealerStatistics], ax: Axes | None = None) -> Figure:
    """The first dealer's win rate, by the points of each hand and the crib in the first deal."""
    shows = {show: _drawn(result.statistics, show) for show in SHOWS}
    if not any(shows.values()):
        return _too_few(ax)
    ax, key = style.axes(ax, 3.4), []
    for k, (show, chances) in enumerate(shows.items()):
        x = [least + 0.25 * (k - 1) for least in chances]
        name = show_name(show, result.rules).capitalize()
        key.append((style.dots(ax, x, list(chances.values()), k), name))
    bands = range(0, BIGGEST_SHOW + 1, 2 * SHOW_BAND)
    ax.set_xticks(bands, [show_band_name(least) for least in bands])
    style.legend(ax, key)
    return _finish(ax, result.statistics, "Points in the first deal")


@style.styled
def chance_by_first_lead(result: Result[DealerStatistics], ax: Axes | None = None) -> Figure:
    """The first dealer's win rate, by the lead after the first deal."""
    if not (chances := _drawn(result.statistics, "lead")):
        return _too_few(ax)
    ax = style.axes(ax)
    style.dots(ax, list(chances), list(chances.values()))
    ticks = [lead for lead in chances if lead % 10 == 0] or list(chances)
    names = [
        band_name(lead).replace(" or", "\nor")
        if abs(lead) == OUTERMOST
        else f"{lead:+}".replace("-", "−").replace("+0", "0")
        for lead in ticks
    ]
    ax.set_xticks(ticks, names)
    return _finish(ax, result.statistics, "First dealer's lead after one deal")
