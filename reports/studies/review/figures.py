"""A review: where the points are lost, and by which mistakes."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...render import style
from ..shared.result import Result
from .mistakes import HALVES, ROLES
from .statistics import ReviewStatistics
from .words import sentence_case


@style.styled
def points_lost(result: Result[ReviewStatistics], ax: Axes | None = None) -> Figure:
    """The points lost a deal in discarding and in pegging, as dealer and as pone."""
    rows = {
        f"{decision.capitalize()}\nas {role}": result.statistics.points_lost[decision][role]
        for decision in HALVES
        for role in ROLES
    }
    ax = style.interval_plot(ax, rows, "Points lost a deal", reference=0, reference_name="expert")
    return style.figure_of(ax)


@style.styled
def costliest_habits(result: Result[ReviewStatistics], ax: Axes | None = None) -> Figure:
    """The whole loss in wide groups, coloured by whether they are of throws or of the play."""
    if not (habits := result.statistics.habits):
        return style.nothing_to_draw(ax, "No habit was counted.")
    ax = style.axes(ax, style.rows_height(len(habits)))
    names = [style.label(sentence_case(one.habit), 22, 2) for one in habits]
    shades = [
        style.phase_colour("pegging" if one.decision == "pegging" else "hand") for one in habits
    ]
    style.intervals(ax, names, [one.cost for one in habits], shades, reference=0)
    ax.set_xlabel("Points lost a deal")
    return style.figure_of(ax)


def _costliest(result: Result[ReviewStatistics], ax: Axes | None, decision: str) -> Figure:
    if not (mistakes := result.statistics.mistakes_in(decision)):
        return style.nothing_to_draw(ax, f"No mistake in {decision} clearly recurs.")
    ax = style.axes(ax, style.rows_height(len(mistakes)))
    names = [f"As {one.role}, {one.habit}".replace(" on a ", "\non a ") for one in mistakes]
    style.intervals(ax, names, [one.cost for one in mistakes], style.colour(0), reference=0)
    ax.locator_params(axis="x", nbins=3)
    ax.set_xlabel("Points lost a deal in that role")
    return style.figure_of(ax)


@style.styled
def costliest_throws(result: Result[ReviewStatistics], ax: Axes | None = None) -> Figure:
    """The recurring throws that lose most."""
    return _costliest(result, ax, "discarding")


@style.styled
def costliest_plays(result: Result[ReviewStatistics], ax: Axes | None = None) -> Figure:
    """The recurring cards in the play that lose most."""
    return _costliest(result, ax, "pegging")
