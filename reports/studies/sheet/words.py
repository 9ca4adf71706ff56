"""A score sheet's findings, in sentences and short tables."""

from collections.abc import Iterator

from ...render.sections import TextTable
from ...render.wording import (
    counted,
    listed,
    one_in,
    percent,
    rounded,
    rounded_percent,
    sentences,
    show,
    two_digits,
)
from .statistics import Compared, SheetStatistics, Standing


def title(stats: SheetStatistics) -> str:
    names = list(stats.players)
    return f"The score sheet of {listed(names) if len(names) < 5 else f'{len(names)} players'}"


def _how_often(chance: float) -> str:
    return f"{chance:.0%} of the time" if chance > 0.1 else one_in(chance, "time")


def _equal_rate(one: Standing) -> str:
    return f"{100 * one.equal_win_rate:.3g}%"


def who_is_better(stats: SheetStatistics) -> str:
    name, one = stats.leader, stats.players[stats.leader]
    rate, others = rounded_percent(one.win_rate, interval=True), [*stats.players.keys() - {name}]
    won = f"{name} won {one.wins:,} of {counted(one.games, 'game')}, or {rate}"
    rivals = others[0] if len(others) == 1 else "the others"
    uneven = abs(one.equal_win_rate - 0.5) >= 0.005
    allowed = f" Given who dealt first, an equal would win {_equal_rate(one)}." * uneven
    allowed = allowed if stats.is_pairs else f" An equal would win {_equal_rate(one)}."
    often = _how_often(one.by_luck)
    luck = f"{won}.{allowed} A player of equal skill does at least this well {often}."
    if one.verdict == "better":
        return f"{name} is better than {rivals}. {luck}"
    needed = stats.level.alpha / 2 / stats.comparisons
    games = one.games_to_know or 0
    return sentences(
        f"The sheet does not show who is {'better' if len(others) == 1 else 'best'}. {luck}",
        one.by_luck < stats.level.alpha
        and f"Luck could have favoured any of them, so a verdict at {stats.level} needs "
        f"{one_in(needed, 'time')}.",
        one.games < games < 100_000
        and f"If the edge is real and of this size, it would take about {two_digits(games)} games "
        "in all to know.",
    )


def _other_verdicts(stats: SheetStatistics) -> Iterator[str]:
    for name, one in stats.players.items() if len(stats.players) > 2 else ():
        if one.verdict != "undecided" and name != stats.leader:
            yield (
                f"{name} is {one.verdict} than the others, winning {rounded_percent(one.win_rate)} "
                f"where an equal would win {_equal_rate(one)}."
            )


def _beside(figure: Compared, equals: str, more: str = "more", less: str = "less") -> str:
    than = f"{more if figure.direction > 0 else less} than"
    how = than if figure.direction else "not clearly different from"
    return f"which is {how} the {equals} between equal players"


def _rates(figure: Compared) -> str:
    value, low, high = figure.equals
    equals = f"{value:.1%}" if high - low < 0.005 else rounded_percent(figure.equals)
    return f"{rounded_percent(figure.found, interval=True)}, {_beside(figure, equals)}"


def first_crib(stats: SheetStatistics) -> str:
    if not (figure := stats.first_crib):
        return "The sheet does not say who had the first crib."
    leader = stats.players[stats.leader]
    return sentences(
        f"The first dealer won {round(figure.found.value * figure.games):,} of the "
        f"{counted(figure.games, 'game')} where that is written: {_rates(figure)}.",
        leader.verdict == "better"
        and "Between unequal players this also depends on which of them dealt first more often.",
    )


def skunks(stats: SheetStatistics) -> str:
    if not (figure := stats.skunk_rate):
        return "The sheet does not give the skunks."
    given = [f"{name} {one.skunks:,}" for name, one in stats.players.items() if one.skunks]
    return sentences(
        f"Skunks ended {round(figure.found.value * figure.games):,} of "
        f"{counted(figure.games, 'game')}: {_rates(figure)}.",
        given and f"Skunks given: {listed(given)}.",
    )


def margins(stats: SheetStatistics) -> str:
    if not (figure := stats.margin):
        return ""
    beside = _beside(figure, rounded(figure.equals), "wider", "closer")
    over = "" if stats.is_pairs else " over the last player"
    return f"The mean margin{over} was {rounded(figure.found, interval=True)} points, {beside}."


def streaks(stats: SheetStatistics) -> str:
    name, one = max(stats.players.items(), key=lambda pair: pair[1].streak.longest)
    rare = one.streak.by_luck < stats.level.alpha / len(stats.players)
    return sentences(
        f"The longest streak is {name}'s {counted(one.streak.longest, 'win')} in a row, "
        f"{'more than' if rare else 'which is within what'} luck gives: an equal has one as long "
        f"{_how_often(one.streak.by_luck)}.",
        stats.repeats
        and f"The share of games won by the winner of the one before was {_rates(stats.repeats)}.",
    )


def findings(stats: SheetStatistics) -> Iterator[str]:
    yield sentences(who_is_better(stats), *_other_verdicts(stats))
    yield from filter(None, (topic(stats) for topic in (first_crib, skunks, margins, streaks)))


def notes(stats: SheetStatistics) -> list[str]:
    return stats.remarks


def summary(stats: SheetStatistics) -> list[TextTable]:
    players = [["", "Games", "Won", "Win rate", "If equal", "Skunks", "Longest streak"]]
    for name, one in stats.players.items():
        counts = f"{one.games:,}", f"{one.wins:,}", percent(one.win_rate), _equal_rate(one)
        streak = "{} (equals: {} to {})".format(one.streak.longest, *one.streak.usual)
        players.append([name, *counts, "–" if one.skunks is None else f"{one.skunks:,}", streak])
    figures = [["", "The sheet", "Equals"]]
    for label, figure, unit in (
        ("The first dealer wins", stats.first_crib, "%"),
        ("Games that end in a skunk", stats.skunk_rate, "%"),
        ("Mean margin", stats.margin, ""),
        ("The winner wins the next game", stats.repeats, "%"),
    ):
        cells = [show(figure.found, unit), rounded(figure.equals, unit)] if figure else []
        figures.append([label, *(cells or ["not known", ""])])
    return [players, figures]


def method(stats: SheetStatistics) -> list[str]:
    return [
        f"The figures for equal players are from {counted(stats.simulated, 'game')} of "
        f"{stats.player} against itself.",
        "An equal's chance in each game of the sheet is that of the simulated first dealer, or of "
        "the others, or an even share where the first dealer is not written. A verdict needs wins "
        f"that an equal reaches at most {one_in(stats.level.alpha / 2, 'time')}, and with more "
        "than two players that many times fewer. Streaks follow the order of the rows, and an "
        "equal's allow for how the first deal passed after a win and after a loss.",
        f"A ± or a range in brackets is a {stats.level} interval: Clopper and Pearson's for a rate "
        "of the sheet, and Student's for a mean. Each holds by itself, so among many figures about "
        f"{stats.level.one_in} will miss. The games are taken as independent, and the players' "
        "skill as steady.",
    ]
