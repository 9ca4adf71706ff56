"""A review: where the points are lost, and by which mistakes."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...render import style
from .mistakes import DECISIONS, ROLES
from .result import ReviewResult


@style.styled
def points_lost(result: ReviewResult, ax: Axes | None = None) -> Figure:
    """The points lost a deal in discarding and in pegging, as dealer and as pone."""
    rows = {
        f"{decision.capitalize()}\nas {role}": result.points_lost[decision][role]
        for decision in DECISIONS
        for role in ROLES
    }
    ax, losses = style.axes(ax, style.rows_height(len(rows))), list(rows.values())
    style.intervals(ax, list(rows), losses, style.colour(0), reference=0, reference_name="expert")
    ax.set_xlabel("Points lost a deal")
    return style.figure_of(ax)


def _costliest(result: ReviewResult, ax: Axes | None, decision: str) -> Figure:
    if not (mistakes := result._of(decision)):
        return style.nothing_to_draw(style.axes(ax, 1), f"No mistake in {decision} clearly recurs.")
    ax = style.axes(ax, style.rows_height(len(mistakes)))
    names = [f"As {one.role}, {one.habit}".replace(" on a ", "\non a ") for one in mistakes]
    style.intervals(ax, names, [one.cost for one in mistakes], style.colour(0), reference=0)
    ax.locator_params(axis="x", nbins=3)
    ax.set_xlabel("Points lost a deal in that role")
    return style.figure_of(ax)


@style.styled
def costliest_throws(result: ReviewResult, ax: Axes | None = None) -> Figure:
    """The recurring throws that lose most."""
    return _costliest(result, ax, "discarding")


@style.styled
def costliest_plays(result: ReviewResult, ax: Axes | None = None) -> Figure:
    """The recurring cards in the play that lose most."""
    return _costliest(result, ax, "pegging")
