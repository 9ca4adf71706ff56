"""The body of a scorecard's report."""

from collections.abc import Iterator

from ....sim.game.rules import STANDARD
from ...render.sections import Section, TextTable, figure_section
from ...render.wording import counted, rounded_percent, sentences
from ...stats.records import POWER
from ...stats.scorecards import Card
from ..shared.result import Result
from . import figures
from .statistics import ScorecardStatistics, Total
from .words import cell

# From the cribbage averages page of the program HALSCRIB.
PUBLISHED_CARD, PUBLISHED_WINS, PUBLISHED_CHANCE = Card(22, "alternate"), 13, 0.2601


def _rows(total: Total, heading: str) -> TextTable:
    """The page leaves out the totals that fewer than one card in ten thousand reach."""
    low, high = total.middle(0.9998)
    values = total.values[low : high + 1]
    rows = zip(values.tolist(), total.exactly(values), total.at_least(values), strict=True)
    cells = ([str(value), cell(exactly), cell(at_least)] for value, exactly, at_least in rows)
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
    outline = (
        stats.others
        and not stats.among_equals
        and f"The outline is {stats.opponent} among its equals."
    )
    if stats.record:
        caption = (
            "The true share that the record leaves possible, against opponents like those that it "
            "met. An interval that reaches the dashed line does not show an edge."
        )
        draw, table = figures.record_shown, tables["record"]
        yield figure_section(result, draw, "The record", caption, table, percent=True)
    yield figure_section(
        result,
        figures.club_night,
        "A club night",
        sentences(
            f"The game points of {stats.player} in nine games: two for a win, three for a skunk.",
            "Twelve or more earn rating points. An odd total takes a skunk.",
            outline,
        ),
        tables["club_night"],
        _rows(own.night, "Game points"),
    )
    caption = sentences(f"The games that it wins on {card}.", outline, _beside_published(stats))
    rows = _rows(own.wins, "Wins")
    yield figure_section(result, figures.card_wins, "Wins", caption, tables["wins"], rows)
    caption, rows = f"Its game points on {card}.", _rows(own.points, "Game points")
    table = tables["game_points"]
    yield figure_section(result, figures.card_points, "Game points", caption, table, rows)
    caption = (
        f"The points that it wins by on {card}, less those that it loses by. The spread ranks "
        "cards that are level on game points and on wins."
    )
    table = tables["spread"]
    yield figure_section(result, figures.card_spread, "Spread", caption, table, percent=True)
    if "top_quarter" in tables:
        caption = (
            f"How often {card} with these game points is among the top {stats.places:,} of "
            f"{stats.field:,}, when all the others play as {stats.opponent}. Ties go by wins, and "
            "then by spread. The others' cards are taken as independent, so in a real round the "
            "chance rises more steeply."
        )
        draw, table = figures.qualifying_score, tables["top_quarter"]
        yield figure_section(result, draw, "The score that goes on", caption, table, percent=True)
    table = tables["games_to_know"]
    caption = (
        f"The games after which a player with this true win rate has a record that shows an edge, "
        f"{POWER:.0%} of the time, going by a {stats.level} interval."
    )
    cells = ([f"{rate:.0%}", f"{games:,}"] for rate, games, *_ in table.rows())
    rows = [["True win rate", "Games"], *cells]
    yield Section("games_to_know", "How many games it takes to know", caption, table, rows=rows)
