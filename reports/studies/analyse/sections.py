"""The body of an analysis's report."""

from collections.abc import Iterator
from functools import partial

from ...render.sections import Section, figure_section
from ...render.wording import sentences
from ..shared.result import Result
from . import figures, words
from .statistics import AnalyseStatistics

MOST_GAMES_SHOWN = 22  # the qualifying round of a tournament


def _game(result: Result[AnalyseStatistics], game: int) -> Section:
    stats = result.statistics
    seat = stats.main_seat(game)
    players, terms = stats.ledgers[game].players, stats.account(game, seat)
    caption = sentences(
        words.outcome(stats, game),
        f"For {players[seat]} the cards were worth {terms['luck']:+z.0%} and the play "
        f"{terms['play']:+z.0%}.",
        not game
        and "From the dot that begins a deal, the line steps through the hands dealt, the throws, "
        "the starter, and the play with the show. It is the chance with both hands face up. The "
        "bars are what each player gave up: pale in the throw, and dark in the play. The table "
        "lists those choices, with the chooser's score first and a star on the dealer.",
    )
    return Section(
        "chance_of_winning" if stats.single else f"chance_of_winning_{game}",
        "The chance of winning"
        if stats.single
        else f"{stats.game_name(game)}: {' v '.join(players)}",
        caption,
        result.tables["decisions"].filter(game=game),
        partial(figures.chance_of_winning, result, game=game),
        rows=words.decision_rows(stats, game),
    )


def _luck_and_play(result: Result[AnalyseStatistics]) -> Section:
    stats = result.statistics
    caption = (
        f"Everything that moved {stats.names[0]}'s chance from the start to the result. Grey is "
        "luck, which averages zero in the long run. The rest is what each side's choices gave up "
        "beside the best."
    )
    rows = words.account_rows(stats, 0) if stats.single else words.player_rows(stats, stats.names)
    table = result.tables["games" if stats.single else "players"]
    return figure_section(
        result, figures.luck_and_play, "The cards and the play", caption, table, rows
    )


def _season(result: Result[AnalyseStatistics]) -> Iterator[Section]:
    stats, tables = result.statistics, result.tables
    if any(stats.habits.values()):
        caption = (
            "Choices that were not the best, in the groups that a review uses. The same choice may "
            "be right with other cards. Each player's intervals hold all at once, and the table "
            "gives the costliest case of each habit."
        )
        title, rows = "The costliest habits", words.habit_rows(stats, stats.names)
        yield figure_section(result, figures.cost_of_habits, title, caption, tables["habits"], rows)
    rows = [["Game", "Player", "Opponent", "Score", "Luck", "Gave up", "Opponent gave up"]]
    for game, one in enumerate(stats.ledgers):
        own, terms = (seat := stats.main_seat(game)), stats.account(game, seat)
        score = f"{one.scores[own]}-{one.scores[1 - own]}"
        costs = f"{terms['luck']:+z.1%}", f"{terms['cost']:z.1%}", f"{terms['opponents_cost']:z.1%}"
        rows.append([stats.game_name(game), one.players[own], one.players[1 - own], score, *costs])
    caption = sentences(
        "The chance of winning through each game, about a line at 50%, for the player who is named "
        "first in its row of the table.",
        len(stats.ledgers) > figures.MOST_IN_SHEET
        and f"The first {figures.MOST_IN_SHEET} are drawn.",
        len(stats.ledgers) > MOST_GAMES_SHOWN
        and f"The first {MOST_GAMES_SHOWN} follow in full, and --game chooses others.",
    )
    yield figure_section(result, figures.every_game, "Every game", caption, tables["games"], rows)


def sections(result: Result[AnalyseStatistics]) -> Iterator[Section]:
    stats = result.statistics
    if stats.single:
        yield from (_game(result, 0), _luck_and_play(result))
    else:
        yield from (_luck_and_play(result), *_season(result))
        yield from (_game(result, k) for k in range(min(len(stats.ledgers), MOST_GAMES_SHOWN)))
    if found := words.miscounts(stats):
        caption = "Scores that differ from the cards. Each game goes on from the score as written."
        rows = [["Miscount"], *([said] for said in found)]
        yield Section("miscounts", "Miscounts", caption, result.tables["miscounts"], rows=rows)
