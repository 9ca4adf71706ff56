"""The page's images, and the README's."""

from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from ..render import style
from ..render.images import small_png
from ..stats.estimates import percentage_points
from ..studies.dealer import figures as dealer
from ..studies.dealer import published
from ..studies.match import figures as match
from ..studies.match.result import MatchResult
from ..studies.review.report import edge_map
from ..studies.tournament import report as tournament
from .runs import SOLVED, STRONGEST, Runs, hybrids


@style.styled
def _match(result: MatchResult) -> Figure:
    sheet = style.Plot((9, 3.3), layout=ConstrainedLayoutEngine(w_pad=0.1, h_pad=0.08, wspace=0.06))
    left, right = sheet.subplots(1, 2, width_ratios=(2, 3))
    match.dealer_advantage(result, left)
    match.final_scores(result, right)
    sheet.suptitle(result.findings[0], x=0.012, ha="left", size=13, weight="bold")
    return sheet


@style.styled
def _first_dealer(runs: Runs) -> Figure:
    rates = {name: one.first_dealer_win_rate for name, one in runs.self_play.items()}
    ax = style.axes(None, style.rows_height(len(rates)) - 0.3)
    style.intervals(
        ax, list(rates), list(rates.values()), percent=True, reference=0.5, reference_name="even"
    )
    people = published.BETWEEN_EQUALS
    span = ax.axvspan(min(people), max(people), color=style.faint(), lw=0, zorder=0)
    ax.set_xlim(right=max(ax.get_xlim()[1], max(people) + 0.003))
    style.legend(ax, [(span, "people online, by class (Cribbage Pro)")], pad=1.2)
    ax.set_xlabel("First dealer's win rate between equals")
    return style.figure_of(ax)


@style.styled
def _halves(runs: Runs) -> Figure:
    names, gains, shades = [], [], []
    for baseline, result in runs.halves.items():
        names, gains, shades = [*names, baseline], [*gains, None], [*shades, style.ink()]
        for half, phase in ("discarding", "hand"), ("pegging", "pegging"):
            won = result.head_to_head[hybrids(baseline)[half], baseline]
            names.append(half)
            gains.append(percentage_points(won._make(end - 0.5 for end in won)))
            shades.append(style.phase_colour(phase))
    ax = style.axes(None, 0.9 + 0.26 * len(names))
    style.intervals(ax, names, gains, shades, signed=True, reference=0, blank="")
    widths = [gain.value if gain else 0 for gain in gains]
    ax.barh(range(len(names)), widths, 0.62, color=shades, alpha=0.45, lw=0, zorder=1.5)
    for row in range(0, len(names), 3):
        ax.get_yticklabels()[row].set_fontweight("bold")
        ax.get_ygridlines()[row].set_visible(False)
    ax.set_xlabel(f"Wins gained from {SOLVED}'s play\n(percentage points)")
    return style.figure_of(ax)


def pictures(runs: Runs) -> dict[str, bytes]:
    """Each as a PNG, by name."""
    figures = {
        "match": _match(runs.match),
        "first-dealer": _first_dealer(runs),
        "targets": dealer.advantage_by_target(runs.deal),
        "final-scores": match.final_scores(runs.self_play[STRONGEST]),
        "halves": _halves(runs),
        "review": edge_map(runs.review),
        "ladder": tournament.head_to_head(runs.ladder),
    }
    return {name: small_png(figure, dpi=130) for name, figure in figures.items()}
