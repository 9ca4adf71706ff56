"""Who wins a match, from which seat, and how."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..match_result import MatchResult
from . import style


@style.styled
def win_rates(result: MatchResult, ax: Axes | None = None) -> Figure:
    """The share of games that each side wins, with its interval."""
    sides = len(result.sides)
    ax = style.axes(ax, style.rows_height(sides))
    style.intervals(
        ax,
        style.labels(result.sides),
        result.win_rate,
        [style.colour(side) for side in range(sides)],
        percent=True,
        reference=1 / sides,
        reference_name="even",
    )
    ax.set_xlabel("Games won")
    return style.figure_of(ax)
