"""A review's figures, and the body of its report."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from ....sim.observers.tally_names import FAR_FROM_TARGET
from ...render import style
from ...render.sections import Section, figure_section
from ...render.wording import rounded, sentences, show
from ...stats.estimates import Estimate, percentage_points
from ..shared.result import Result
from . import words
from .habits import HALVES, ROLES, Mistake
from .statistics import MAP_SIZE, ReviewStatistics, map_step

_SITUATIONS_DRAWN = 6


def _edges(stats: ReviewStatistics, ax: Axes | None, edges: dict[str, Estimate]) -> Figure:
    """Each in the colour of the player whom it favours."""
    if not edges:
        return style.nothing_to_draw(ax, "This run priced choices in points alone.")
    rows = {name: percentage_points(edge) if edge.value else None for name, edge in edges.items()}
    shades = [style.colour(edge.value < 0) for edge in edges.values()]
    label = f"{style.label(stats.strategy)}'s edge, in games in 100"
    ax = style.interval_plot(ax, rows, label, shades, signed=True, reference=0, blank="0")
    widths = [edge.value if edge else 0 for edge in rows.values()]
    ax.barh(range(len(rows)), widths, 0.6, color=shades, alpha=0.35, lw=0, zorder=1.5)
    return style.figure_of(ax)


@style.styled
def edge_by_decision(result: Result[ReviewStatistics], ax: Axes | None = None) -> Figure:
    """The first player's edge in each kind of decision."""
    stats = result.statistics
    return _edges(stats, ax, {kind.capitalize(): one for kind, one in stats.edge_by_kind.items()})


@style.styled
def edge_by_street(result: Result[ReviewStatistics], ax: Axes | None = None) -> Figure:
    """The first player's edge on each street, by the chooser's score before the deal."""
    edges = enumerate(result.statistics.edge_by_street)
    named = {words.street_name(k).replace(" (", "\n("): edge for k, edge in edges}
    return _edges(result.statistics, ax, named)


@style.styled
def edge_map(result: Result[ReviewStatistics], ax: Axes | None = None) -> Figure:
    """The first player's edge by both scores before the deal. A dot marks a clear square."""
    stats = result.statistics
    if not (squares := stats.edge and stats.edge_by_square):
        return style.nothing_to_draw(ax, "No disagreement was priced in wins.")
    ax, step = style.axes(ax, 3.9), map_step(stats.setup.rules)
    edges = np.full((MAP_SIZE, MAP_SIZE), np.nan)
    for (own, theirs), edge in squares.items():
        edges[theirs // step, own // step] = 100 * edge.value
    most, lines = float(np.nanmax(abs(edges))) or 1, step * np.arange(MAP_SIZE + 1)
    mesh = ax.pcolormesh(lines, lines, edges, cmap=style.DIVERGING, vmin=-most, vmax=most)
    for (own, theirs), edge in squares.items():
        if edge.excludes(0):
            ink = style.ink_on("black" if abs(100 * edge.value) > 0.6 * most else "white")
            ax.scatter(own + step / 2, theirs + step / 2, 4, ink, linewidths=0)
    label = f"{style.label(stats.strategy)}'s edge, in games in 100"
    ax.figure.colorbar(mesh, ax=ax, label=label)
    ax.set(xlabel="Own score before the deal", ylabel="Opponent's score")
    ax.set(xticks=lines[::3], yticks=lines[::3])
    ax.grid(False)
    return style.figure_of(ax)


@style.styled
def edge_by_situation(result: Result[ReviewStatistics], ax: Axes | None = None) -> Figure:
    """The first player's edge in each of the situations that matter most."""
    stats = result.statistics
    if not (found := stats.situations[:_SITUATIONS_DRAWN]):
        return style.nothing_to_draw(ax, "No situation held up.")
    ax = style.axes(ax, 0.7 + 0.9 * len(found))
    ways = [style.label(stats.players[one.followed < 0.5], 12) for one in found]
    edges = {f"{k + 1}. As {ways[k]}\ndoes": one.edge for k, one in enumerate(found)}
    figure = _edges(stats, ax, edges)
    ax.set_ylim(len(found) - 0.75, -0.8)
    for row, (one, bar) in enumerate(zip(found, ax.patches, strict=False)):
        bar.set(y=row - 0.11, height=0.22)
        text = ax.annotate(
            style.label(one.sentence, 52, 4),
            (0, row - 0.15),
            xycoords=("axes fraction", "data"),
            va="bottom",
            fontsize=style.small(),
        )
        text.set(in_layout=False, bbox={"fc": style.paper(), "lw": 0, "pad": 0.5})
    return figure


@style.styled
def points_lost(result: Result[ReviewStatistics], ax: Axes | None = None) -> Figure:
    """The points lost a deal in discarding and in pegging, as dealer and as pone."""
    stats = result.statistics
    rows = {
        f"{decision.capitalize()}\nas {role}": stats.points_lost[decision][role]
        for decision in HALVES
        for role in ROLES
    }
    zero = {"reference": 0, "reference_name": style.label(stats.against)}
    return style.figure_of(style.interval_plot(ax, rows, "Points lost a deal", **zero))


def _name(one: Mistake) -> str:
    return (
        one.habit[0].upper() + one.habit[1:]
        if one.role == "both"
        else f"As {one.role}, {one.habit}"
    )


def _costs(ax: Axes | None, groups: list[Mistake], label: str) -> Figure:
    if not groups:
        return style.nothing_to_draw(ax, "No such choice was seen to recur.")
    rows = {style.label(_name(one), 22, 2): one.cost for one in groups}
    shades = [
        style.phase_colour("pegging" if one.decision == "pegging" else "hand") for one in groups
    ]
    ax = style.interval_plot(ax, rows, label, shades, reference=0)
    if len(key := dict(zip((one.decision for one in groups), shades, strict=True))) > 1:
        style.legend(ax, [(Patch(color=shade), half) for half, shade in key.items()])
    return style.figure_of(ax)


def _mistakes_in(stats: ReviewStatistics, decision: str) -> list[Mistake]:
    return [one for one in stats.mistakes if one.decision == decision]


@style.styled
def costliest_habits(result: Result[ReviewStatistics], ax: Axes | None = None) -> Figure:
    """The whole loss in wide groups, coloured by whether they are of throws or of the play."""
    return _costs(ax, result.statistics.habits, "Points lost a deal")


@style.styled
def costliest_throws(result: Result[ReviewStatistics], ax: Axes | None = None) -> Figure:
    """The recurring throws that lose most."""
    return _costs(
        ax, _mistakes_in(result.statistics, "discarding"), "Points lost a deal in that role"
    )


@style.styled
def costliest_plays(result: Result[ReviewStatistics], ax: Axes | None = None) -> Figure:
    """The recurring cards in the play that lose most."""
    return _costs(ax, _mistakes_in(result.statistics, "pegging"), "Points lost a deal in that role")


def _situations(result: Result[ReviewStatistics]) -> Iterator[Section]:
    stats, table = result.statistics, result.tables["situations"]
    numbered = list(enumerate(stats.situations, 1))
    rows = [
        [
            *(f"{k}. {one.sentence}", words.who_follows(stats, one), words.how_often(one)),
            show(one.wins_each, "%", True),
            show(one.points_each, signed=True),
            words.in_100(one.edge),
        ]
        for k, one in numbered
    ]
    headings = ["Situation", "Who does so", "How often", "Wins each time", "Points each time"]
    caption = (
        f"{words.about_situation(stats, stats.situations[0])} Each situation counts only the times "
        "that the two differed in that way, so with other cards the advice may not hold. They may "
        "overlap. A safer card is one on which fewer unseen cards would score."
    )
    rows = [[*headings, "Games in 100"], *rows]
    yield figure_section(result, edge_by_situation, "What to do at the table", caption, table, rows)
    rows = [
        [
            str(k),
            words.example_in_words(one.example, True),
            str(one.example["deal"]),
            one.example["replay"],
        ]
        for k, one in numbered
    ]
    caption = (
        f"Each situation came up here, with {stats.players[1 - stats.judge]} to choose. A "
        "position has the chooser's score first, and a star on the dealer."
    )
    rows = [["Situation", "For example", "Deal", "To see the game"], *rows]
    yield Section("examples", "An example of each situation", caption, table, rows=rows)


def _about_map(stats: ReviewStatistics) -> str:
    clear = {square: edge for square, edge in stats.edge_by_square.items() if edge.excludes(0)}
    if not clear:
        return "No square of the board clearly favours either player."
    (own, theirs), step = (
        max(clear, key=lambda at: abs(clear[at].value)),
        map_step(stats.setup.rules),
    )
    size = rounded(percentage_points(clear[own, theirs]), signed=True)
    return (
        f"The largest clear edge is with {own} to {own + step - 1} against {theirs} to "
        f"{theirs + step - 1}: {size} games in 100 for {stats.strategy}. The squares add up to "
        "the whole edge, and a dot marks one that is clear of zero."
    )


def _in_wins(result: Result[ReviewStatistics]) -> Iterator[Section]:
    stats, tables = result.statistics, result.tables
    about, rows = words.about_kinds(stats), words.kind_rows(stats)
    yield figure_section(
        result, edge_by_decision, "The edge by decision", about, tables["decisions"], rows
    )
    situations = list(_situations(result)) if stats.situations else []
    yield from situations[:1]
    about, rows = words.about_streets(stats), words.street_rows(stats)
    yield figure_section(
        result, edge_by_street, "The edge by street", about, tables["streets"], rows
    )
    yield from situations[1:]
    if stats.edge_by_square:
        yield figure_section(
            result,
            edge_map,
            "The edge by both scores",
            _about_map(stats),
            tables["map"],
            percent=True,
        )
    about = (
        f"{words.about_sum(stats)} What is left is the luck of the cards, and any error in the "
        "board map that values the end of a deal."
    )
    yield Section(
        "edge", "Whether the parts add up", about, tables["edge"], rows=words.sum_rows(stats)
    )


def _fixed_groups(result: Result[ReviewStatistics]) -> Iterator[Section]:
    stats, tables = result.statistics, result.tables
    throws, cards = (tables["mistakes"].filter(decision=half) for half in HALVES)
    for draw, title, groups, table in (
        (costliest_throws, "The costliest throws", _mistakes_in(stats, "discarding"), throws),
        (costliest_plays, "The costliest cards", _mistakes_in(stats, "pegging"), cards),
        (costliest_habits, "The costliest habits", stats.habits, tables["habits"]),
    ):
        if groups:
            caption = (
                f"{_name(groups[0])}: this costs most, at {rounded(groups[0].cost)} points a deal. "
                "A group counts only the times that expert chose otherwise."
            )
            rows = [
                [
                    _name(one),
                    f"{one.times:,}",
                    f"{one.each:.1f}",
                    words.example_in_words(one.example),
                ]
                for one in groups
            ]
            rows = [["Choice", "Times", "Points each", "For example"], *rows]
            yield figure_section(result, draw, title, caption, table, rows)


def sections(result: Result[ReviewStatistics]) -> Iterator[Section]:
    stats = result.statistics
    caption = sentences(
        words.about_points(stats),
        f"Only the deals that begin {FAR_FROM_TARGET} or more from the target count here, and "
        "giving up points for position shows as a loss.",
    )
    rows = words.loss_rows(stats)
    in_points = figure_section(
        result, points_lost, "Points lost a deal", caption, result.tables["losses"], rows
    )
    if not stats.in_wins:
        yield in_points
    if stats.edge:
        yield from _in_wins(result)
    if not stats.in_wins:
        yield from _fixed_groups(result)
    elif stats.points_lost["total"]["both"]:
        yield in_points
