"""An analysis's report: the course of each game, luck beside play, and the costliest habits."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from ....sim.game.notation import whole_number
from ...render import style
from ...render.sections import Section, figure_section
from ...render.wording import percent, sentences
from ...stats.estimates import negated
from ..shared.result import Result
from . import words
from .statistics import MOMENTS, AnalyseStatistics
from .words import MOST_PLAYERS, TERMS

MOST_IN_SHEET = 600
MOST_GAMES_SHOWN = 22  # the qualifying round of a tournament
_MOST_HABITS = 10


@style.styled
def chance_of_winning(
    result: Result[AnalyseStatistics], ax: Axes | None = None, game: int = 0
) -> Figure:
    """The chance of winning through one game, and under it what each player gave up.

    `game` is counted from 0, in the order read.
    """
    stats = result.statistics
    ledger = stats.ledgers[whole_number(game, "The game", 0, len(stats.ledgers) - 1)]
    own, (ax, under) = stats.main_seat(game), style.panels(ax, 2, height=4.1)
    if grid := ax.get_gridspec():
        grid.set_height_ratios([5, 2])
    chances, names = np.array(ledger.chances_of(own)), style.labels(ledger.players, 20, 1)
    times = np.arange(len(chances)) / len(MOMENTS)
    ax.plot(times, chances, "o-", color=style.ink(), ms=3.5, markevery=len(MOMENTS), clip_on=False)
    keys, deals = [], np.arange(ledger.deals)
    for side, (seat, ahead) in enumerate([(own, chances > 0.5), (1 - own, chances < 0.5)]):
        shade, below = style.colour(side), np.zeros(len(deals))
        ax.fill_between(times, 0.5, chances, ahead.tolist(), True, color=shade, alpha=0.15, lw=0)
        for decision, strength in ("discarding", 0.45), ("pegging", 1):
            costs = np.zeros(len(deals))
            for one in stats.departures(game):
                if (one.seat, one.decision) == (seat, decision):
                    costs[one.deal - 1] += max(one.cost, 0)
            under.bar(
                deals + 0.31 + 0.38 * side, costs, 0.36, below, color=shade, alpha=strength, lw=0
            )
            below += costs
        keys.append((Patch(color=shade), names[seat]))
    style.legend(ax, keys)
    kinds = ("in the throw", 0.45), ("in the play", 1)
    style.legend(under, [(Patch(color=style.grey(), alpha=a, lw=0), kind) for kind, a in kinds])
    style.reference_line(ax, 0.5, vertical=False)
    for panel in ax, under:
        numbered = deals[:: len(deals) // 16 + 1]
        panel.set_xticks(numbered + 0.5, map(str, numbered + 1))
        panel.set_xticks(np.arange(len(deals) + 1), minor=True)
        panel.tick_params(axis="x", which="both", length=0, labelbottom=panel is under)
        panel.grid(axis="x", which="minor", color=style.faint(), lw=0.6)
        panel.set_xlim(0, len(deals))
        style.percent_axis(panel.yaxis, 3 if panel is under else 5)
    ax.set(ylim=(0, 1), ylabel=f"Chance for {names[own]}")
    under.set(ylim=(0, max(under.get_ylim()[1], 0.05)), xlabel="Deal", ylabel="Given up")
    return style.figure_of(ax)


@style.styled
def every_game(result: Result[AnalyseStatistics], ax: Axes | None = None) -> Figure:
    """The chance of winning through each of the first 600 games, side by side."""
    stats = result.statistics
    ledgers = stats.ledgers[:MOST_IN_SHEET]
    columns = 3 if len(ledgers) <= 12 else 5 if len(ledgers) <= 50 else 10
    rows = -(-len(ledgers) // columns)
    ax = style.axes(ax, 0.5 + rows * 2.6 / columns)
    lines, evens, shades = [], [], []
    for game, ledger in enumerate(ledgers):
        (row, column), seat = divmod(game, columns), stats.main_seat(game)
        chances = np.array(ledger.chances_of(seat))
        across = column + np.linspace(0.06, 0.94, len(chances))
        lines.append(np.column_stack([across, row + 0.8 * (0.5 - chances)]))
        evens.append([(across[0], row), (across[-1], row)])
        shades.append(
            {seat: style.colour(0), None: style.grey()}.get(ledger.winner, style.colour(1))
        )
    ax.add_collection(LineCollection(evens, colors=style.grey(), linewidths=0.4))
    ax.add_collection(LineCollection(lines, colors=shades, linewidths=1.4 if columns < 10 else 0.8))
    ax.set(xlim=(0, columns), ylim=(rows - 0.5, -0.5), xticks=[], ylabel="Games, in the order read")
    ends = [(row * columns + 1, min((row + 1) * columns, len(ledgers))) for row in range(rows)]
    ax.set_yticks(range(rows), [f"{a}–{b}" if a < b else str(a) for a, b in ends])
    ax.spines[["left", "bottom"]].set_visible(False)
    ax.tick_params(length=0)
    style.legend(
        ax, [(Patch(color=style.colour(k)), word) for k, word in enumerate(("Won", "Lost"))]
    )
    return style.figure_of(ax)


@style.styled
def luck_and_play(result: Result[AnalyseStatistics], ax: Axes | None = None) -> Figure:
    """What moved the first player's chance of winning: in one game, or on average over many."""
    stats, rows, shades = result.statistics, {}, []
    for term, (label, sign) in TERMS.items():
        one = stats.players[stats.names[0]][term]
        if one and term not in ("start", "result") and (term != "miscounts" or one.value):
            rows[label] = one if sign > 0 else negated(one)
            shades.append(
                style.grey() if "luck" in term else style.colour(term == "opponents_cost")
            )
    xlabel = f"Change in the chance for {style.label(stats.names[0], 16, 1)}"
    if not stats.single:
        how = {"percent": True, "signed": True, "reference": 0}
        return style.figure_of(style.interval_plot(ax, rows, f"{xlabel},\na game", shades, **how))
    ax = style.axes(ax, style.rows_height(len(rows)))
    ax.barh(list(rows), [one.value for one in rows.values()], 0.6, color=shades)
    for row, one in enumerate(rows.values()):
        style.beside(ax, row, f"{one.value:+z.1%}")
    ax.invert_yaxis()
    style.rows_axis(ax)
    style.reference_line(ax, 0)
    style.percent_axis(ax.xaxis, 4)
    ax.set_xlabel(xlabel)
    return style.figure_of(ax)


@style.styled
def cost_of_habits(result: Result[AnalyseStatistics], ax: Axes | None = None) -> Figure:
    """The habits that give up most a game."""
    stats = result.statistics
    names = [name for name in stats.names if stats.habits[name]][:MOST_PLAYERS]
    if not names:
        return style.nothing_to_draw(ax, "No habit recurs in these games.")
    rows, shades = {}, []
    for k, label in enumerate(style.labels(names, 24, 1)):
        for one in stats.habits[names[k]][: max(_MOST_HABITS // len(names), 2)]:
            rows[f"{label}\n{style.label(one.habit, 26)}"] = one.cost
            shades.append(style.colour(stats.names.index(names[k])))
    ax = style.axes(ax, 1.25 * style.rows_height(len(rows)))
    style.intervals(ax, list(rows), list(rows.values()), shades, percent=True, reference=0)
    style.percent_axis(ax.xaxis, 3)
    ax.set_xlabel("Chance given up a game")
    return style.figure_of(ax)


def _game(result: Result[AnalyseStatistics], game: int) -> Section:
    stats = result.statistics
    seat = stats.main_seat(game)
    title, players = stats.ledgers[game].title, stats.ledgers[game].players
    caption = sentences(
        words.outcome(stats, game),
        f"{words.whose(players[seat])} chance moved {words.cards_and_play(stats, game, seat)}.",
        not game
        and "From the dot that begins a deal, the line steps through the hands dealt, the throws, "
        "the starter, and the play with the show. It is the chance with both hands face up. The "
        "bars are what each player gave up. In a list of errors, the chooser's score comes "
        "first, and a star marks the dealer.",
    )
    return Section(
        "chance_of_winning" if stats.single else f"chance_of_winning_{game}",
        "The chance of winning" if stats.single else f"{title}: {' v '.join(players)}",
        caption,
        result.tables["decisions"].filter(game=game),
        partial(chance_of_winning, result, game=game),
        rows=words.error_rows(stats, game),
    )


def _luck_and_play(result: Result[AnalyseStatistics]) -> Section:
    stats = result.statistics
    name = stats.names[0]
    terms = {term: one for term in TERMS if (one := stats.players[name][term])}
    most = max(terms.keys() - {"start", "result"}, key=lambda term: (abs(terms[term].value), term))
    label, sign = TERMS[most]
    caption = (
        f"{label} moved the chance for {name} most, by {sign * terms[most].value:+z.0%}"
        f"{'' if stats.single else ' a game'}. Grey is luck, and the rest is what each side's "
        "choices gave up compared with the best."
    )
    rows = words.account_rows(stats, 0) if stats.single else words.player_rows(stats, stats.names)
    table = result.tables["games" if stats.single else "players"]
    return figure_section(result, luck_and_play, "The cards and the play", caption, table, rows)


def _season(result: Result[AnalyseStatistics]) -> Iterator[Section]:
    stats, tables = result.statistics, result.tables
    if habits := [(name, some[0]) for name, some in stats.habits.items() if some]:
        name, worst = max(habits, key=lambda one: one[1].cost.low)
        clearest = (
            f"The clearest habit is that {name} {worst.habit}, at {percent(worst.cost)} a game."
        )
        caption = sentences(
            clearest if worst.cost.low > 0 else "No habit is clearly costly in so few games.",
            "The same choice may be right with other cards. Each player's intervals hold together.",
        )
        title, rows = "The costliest habits", words.habit_rows(stats, stats.names)
        yield figure_section(result, cost_of_habits, title, caption, tables["habits"], rows)
    rows = [["Game", "Player", "Opponent", "Score", "Luck", "Gave up", "Opponent gave up"]]
    for game, one in enumerate(stats.ledgers):
        own, terms = (seat := stats.main_seat(game)), stats.account(game, seat)
        score = f"{one.scores[own]}-{one.scores[1 - own]}"
        costs = f"{terms['luck']:+z.1%}", f"{terms['cost']:z.1%}", f"{terms['opponents_cost']:z.1%}"
        rows.append([one.title, one.players[own], one.players[1 - own], score, *costs])
    name = stats.names[0]
    caption = sentences(
        f"{name} won {stats.wins(name):,} of {stats.games[name]:,}.",
        "Each line is the chance of winning through a game, for whichever of its players has "
        "played more games.",
        len(stats.ledgers) > MOST_IN_SHEET and f"The first {MOST_IN_SHEET} are drawn.",
        len(stats.ledgers) > MOST_GAMES_SHOWN
        and f"The first {MOST_GAMES_SHOWN} follow in full, and --game chooses others.",
    )
    yield figure_section(result, every_game, "Every game", caption, tables["games"], rows)


def sections(result: Result[AnalyseStatistics]) -> Iterator[Section]:
    stats = result.statistics
    if stats.single:
        yield from (_game(result, 0), _luck_and_play(result))
    else:
        yield from (_luck_and_play(result), *_season(result))
        yield from (_game(result, k) for k in range(min(len(stats.ledgers), MOST_GAMES_SHOWN)))
    if found := words.miscounts(stats):
        differ = "One score differs" if len(found) == 1 else f"{len(found):,} scores differ"
        caption = f"{differ} from the cards. Each game goes on from the score as written."
        rows = [["Miscount"], *([said] for said in found)]
        yield Section("miscounts", "Miscounts", caption, result.tables["miscounts"], rows=rows)
