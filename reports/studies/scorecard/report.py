"""The figures and the sections of a scorecard's report."""

from collections.abc import Callable, Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ....sim.game.rules import STANDARD
from ...render import style
from ...render.sections import Section, TextTable, figure_section
from ...render.wording import counted, rounded, rounded_percent, sentences
from ...stats import scorecards as club
from ...stats.records import POWER
from ..shared.result import Result
from . import words
from .statistics import Cards, ScorecardStatistics, Total

_MOST_BARS = 80
# From the cribbage averages page of the program HALSCRIB.
PUBLISHED_CARD, PUBLISHED_WINS, PUBLISHED_CHANCE = club.Card(22, "alternate"), 13, 0.2601


def _distribution(
    stats: ScorecardStatistics,
    ax: Axes | None,
    total_of: Callable[[Cards], Total],
    title: str,
    step: int = 0,
    pad: float = 0.0,
) -> Axes:
    """The player's chances as bars `step` wide, with the field's own as an outline."""
    ax, own = style.axes(ax, 2.9), total_of(stats.own)
    others = total_of(stats.others) if stats.others and not stats.among_equals else None
    ends = [end for total in (own, others) if total for end in total.middle(0.999)]
    step = step or (max(ends) - min(ends)) // _MOST_BARS + 1
    starts = np.arange(min(ends) // step, max(ends) // step + 1) * step
    middles = starts + (step - 1) / 2
    value, low, high = np.array(own.between(starts, starts + step - 1)).T
    bars = ax.bar(middles, value, 0.85 * step, color=style.colour(0), alpha=0.8, lw=0)
    ax.vlines(middles, low, high, color=style.ink(), lw=0.9)
    if others:
        shares = [chance.value for chance in others.between(starts, starts + step - 1)]
        edges = np.append(starts, starts[-1] + step) - 0.5
        [outline] = ax.step(edges, [*shares, shares[-1]], where="post", color=style.colour(1))
        player, field = style.labels([stats.player, stats.opponent], 14, 1)
        style.legend(ax, [(bars, player), (outline, f"{field}, among equals")], pad)
    ax.set(xlabel=f"{title}, in steps of {step}" if step > 1 else title, ylabel="Cards")
    ax.set_ylim(bottom=0)
    style.whole_axis(ax.xaxis, 12 if step == 1 else 6)
    style.percent_axis(ax.yaxis)
    style.grid(ax)
    return ax


@style.styled
def club_night(result: Result[ScorecardStatistics], ax: Axes | None = None) -> Figure:
    """The game points of a night of nine games, with the twelve that earn rating points."""
    title = "Game points in nine games"
    ax = _distribution(result.statistics, ax, lambda cards: cards.night, title, pad=1.2)
    style.reference_line(ax, club.RATED - 0.5, "twelve or more →")
    return style.figure_of(ax)


@style.styled
def card_wins(result: Result[ScorecardStatistics], ax: Axes | None = None) -> Figure:
    """The games won on a card."""
    title = f"Wins in {counted(result.statistics.card.length, 'game')}"
    return style.figure_of(_distribution(result.statistics, ax, lambda cards: cards.wins, title))


@style.styled
def card_points(result: Result[ScorecardStatistics], ax: Axes | None = None) -> Figure:
    """The game points on a card."""
    title = f"Game points in {counted(result.statistics.card.length, 'game')}"
    return style.figure_of(_distribution(result.statistics, ax, lambda cards: cards.points, title))


@style.styled
def card_spread(result: Result[ScorecardStatistics], ax: Axes | None = None) -> Figure:
    """The spread on a card: the points won by, less those lost by."""
    stats = result.statistics
    title = f"Spread in {counted(stats.card.length, 'game')}"
    ax = _distribution(stats, ax, lambda cards: cards.spread, title, stats.spread_step)
    style.reference_line(ax, 0)
    return style.figure_of(ax)


@style.styled
def qualifying_score(result: Result[ScorecardStatistics], ax: Axes | None = None) -> Figure:
    """The chance of making the top quarter, by the card's game points."""
    stats = result.statistics
    if not (chances := stats.top_quarter_with):
        return style.nothing_to_draw(ax, "No score leaves a place in doubt, or none was ranked.")
    rows = {str(points): chance for points, chance in reversed(chances.items())}
    title = f"Chance of the top {stats.places:,} of {stats.field:,}"
    ax = style.interval_plot(ax, rows, title, percent=True)
    ax.set_ylabel("Game points")
    return style.figure_of(ax)


@style.styled
def record_shown(result: Result[ScorecardStatistics], ax: Axes | None = None) -> Figure:
    """What a record shows of a player's true share of wins, and of game points."""
    stats = result.statistics
    if not (record := stats.record):
        return style.nothing_to_draw(ax, "No record was given.")
    rows = {"The record:\ngames": record.win_rate}
    if record.point_share:
        rows["The record:\ngame points"] = record.point_share
    shades = [style.ink()] * len(rows)
    if not stats.among_equals:
        rows[f"{style.label(stats.player, 14, 1)}:\nits games"] = stats.win_rate
        shades.append(style.colour(0))
    how = {"percent": True, "reference": 0.5, "reference_name": "even"}
    return style.figure_of(style.interval_plot(ax, rows, "Share won", shades, **how))


def _rows(total: Total, heading: str) -> TextTable:
    """The page leaves out the totals that fewer than one card in ten thousand reach."""
    low, high = total.middle(0.9998)
    values = total.values[low : high + 1]
    rows = zip(values.tolist(), total.exactly(values), total.at_least(values), strict=True)
    cells = (
        [str(value), words.cell(exactly), words.cell(at_least)] for value, exactly, at_least in rows
    )
    return [[heading, "Exactly", "At least"], *cells]


def _beside_published(stats: ScorecardStatistics) -> str:
    if not (stats.among_equals and stats.card == PUBLISHED_CARD and stats.rules == STANDARD):
        return ""
    [ours] = stats.own.wins.at_least(PUBLISHED_WINS)
    return (
        f"Here {PUBLISHED_WINS} wins or more come {rounded_percent(ours)} of the time. HALSCRIB's "
        f"page of averages has {PUBLISHED_CHANCE:.2%}, taking the first dealer to win 56%."
    )


def sections(result: Result[ScorecardStatistics]) -> Iterator[Section]:
    stats, tables = result.statistics, result.tables
    own, card = stats.own, f"a card of {counted(stats.card.length, 'game')}"
    shows_field = stats.others and not stats.among_equals
    outline = shows_field and f"The outline is {stats.opponent} among its equals."
    if stats.record:
        caption, table = words.about_record(stats.record), tables["record"]
        yield figure_section(result, record_shown, "The record", caption, table, percent=True)
    scale = "A win is two game points and a skunk three, and twelve earn rating points."
    caption, rows = sentences(words.night(stats), scale, outline), _rows(own.night, "Game points")
    yield figure_section(result, club_night, "A club night", caption, tables["club_night"], rows)
    if "top_quarter" in tables:
        ties = "Ties go by wins, and then by spread."
        caption, title = sentences(*words.qualifier(stats), ties), "The score that qualifies"
        table = tables["top_quarter"]
        yield figure_section(result, qualifying_score, title, caption, table, percent=True)

    def usually(total: Total, what: str) -> str:
        low, high = total.middle(0.9)
        return (
            f"On {card}, {stats.player}'s {what} average {rounded(total.mean)}, and are from "
            f"{low} to {high} on at least nine cards in ten."
        )

    caption = sentences(usually(own.wins, "wins"), outline, _beside_published(stats))
    rows = _rows(own.wins, "Wins")
    yield figure_section(result, card_wins, "Wins", caption, tables["wins"], rows)
    caption, rows = usually(own.points, "game points"), _rows(own.points, "Game points")
    yield figure_section(result, card_points, "Game points", caption, tables["game_points"], rows)
    caption = (
        f"{usually(own.spread, 'spreads')} A spread is the points won by, minus those lost by."
    )
    yield figure_section(result, card_spread, "Spread", caption, tables["spread"], percent=True)
    needed = dict(row[:2] for row in tables["games_to_know"].rows())
    caption = (
        f"A player who truly wins 55% needs {needed[0.55]:,} games for a record that shows an edge "
        f"{POWER:.0%} of the time, going by a {stats.level} interval."
    )
    rows = [["True win rate", "Games"], *([f"{r:.0%}", f"{n:,}"] for r, n in needed.items())]
    title, table = "How many games it takes to know", tables["games_to_know"]
    yield Section("games_to_know", title, caption, table, rows=rows)
