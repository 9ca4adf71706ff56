"""A scorecard in sentences and in short tables."""

from collections.abc import Iterator

from ...render.sections import TextTable
from ...render.wording import (
    counted,
    one_in,
    percent,
    rounded,
    rounded_percent,
    sentences,
    show,
    two_digits,
)
from ...stats import scorecards as club
from ...stats.estimates import Estimate
from ...stats.jackknife import FOLDS
from ...stats.records import POWER
from ..shared.words import sampling
from .record import Record
from .statistics import LARGEST_DRAWN, LONGEST_QUALIFIER, MATCH, ScorecardStatistics

DEALING = {"alternate": "alternates from game to game", "cut": "is cut for in every game"}
_MILLIONTH = 1e-6
FEW_GAMES = 30  # A shorter record gives a win rate to no better than about ±18 points.


def _how_often(chance: Estimate, noun: str, interval: bool = False) -> str:
    """A rare thing is easier to grasp as one in so many, once it is known to a tenth."""
    if chance.high < _MILLIONTH or (
        chance.high < 0.05 and chance.high - chance.low < chance.value / 5
    ):
        return one_in(chance.value, noun)
    if chance.low > 1 - _MILLIONTH:
        return f"nearly every {noun}"
    return f"{rounded_percent(chance, interval=interval)} of the time"


def cell(chance: Estimate | None) -> str:
    """A chance for a table, without a long row of zeros or nines."""
    if chance and 0 < chance.high < _MILLIONTH:
        return "<0.0001%"
    return ">99.9999%" if chance and 1 - _MILLIONTH < chance.low < 1 else percent(chance)


def _mean(mean: Estimate) -> str:
    """Among equals some means are exact, such as half the games."""
    return show(mean) if mean.low < mean.high else f"{mean.value:g}"


def field_name(stats: ScorecardStatistics) -> str:
    return "its equals" if stats.among_equals else f"a field of {stats.opponent}"


def title(stats: ScorecardStatistics) -> str:
    card = f"scorecard of {stats.player} against {field_name(stats)}"
    if record := stats.record:
        return f"A record of {record.wins:,}-{record.losses:,}, compared with the {card}"
    return f"The {card}"


def night(stats: ScorecardStatistics) -> str:
    twelve = _how_often(stats.own.twelve_points, "night", interval=True)
    return (
        f"On a club night of nine games against {field_name(stats)}, {stats.player} makes twelve "
        f"or more game points {twelve}, and a grand slam "
        f"{_how_often(stats.own.grand_slam, 'night')}."
    )


def _card(stats: ScorecardStatistics) -> Iterator[str]:
    own = stats.own
    yield (
        f"Over a card of {counted(stats.card.length, 'game')} it averages {rounded(own.wins.mean)} "
        f"wins, {rounded(own.points.mean)} game points and a spread of "
        f"{rounded(own.spread.mean, signed=not stats.among_equals)}."
    )
    low, high = own.wins.middle(0.9)
    if low < high and high - low < stats.card.length:
        [usual] = own.wins.between(own.wins.values[[low]], own.wins.values[[high]])
        yield f"Its card has from {low} to {high} wins {_how_often(usual, 'card')}."


def qualifier(stats: ScorecardStatistics) -> Iterator[str]:
    if not (chance := stats.top_quarter):
        return
    even = stats.places / stats.field
    said = f"In a qualifier of that length with {stats.field:,} players, "
    if stats.among_equals:
        yield f"{said}each has the same {100 * even:.3g}% chance of making the top quarter."
    else:
        often = _how_often(chance, "time")
        if "%" in often:
            often = f"{rounded_percent(chance, clear_of=even)} of the time"
        yield (
            f"{said}it makes the top quarter {often}, where a player no better than the field "
            f"would {100 * even:.3g}% of the time."
        )
    if stats.cut_off:
        short, enough = stats.cut_off
        yield (
            f"A card with {enough} game points or more usually qualifies, and one with {short} or "
            "fewer usually does not."
        )


def _telling_apart(stats: ScorecardStatistics) -> Iterator[str]:
    if stats.among_equals:
        return
    wins = f"{stats.player} wins {rounded_percent(stats.win_rate, 0.5)} of single games"
    if not (games := stats.games_to_know):
        yield f"{wins}, which does not show that either of the two is the stronger."
        return
    low, high = two_digits(games.low), two_digits(games.high)
    count = (
        f"about {two_digits(games.value)}" if games.high < 1.2 * games.low else f"{low} to {high}"
    )
    other = "that field" if stats.is_mixed else stats.opponent
    yield f"{wins}. It would take {count} games at the table to tell it from {other}."


def about_record(record: Record) -> str:
    """With skunks the verdict goes by the game points, so it is their share that is quoted."""
    name, evidence = f"A record of {record.wins:,}-{record.losses:,}", record.win_rate
    figure = "win rate"
    if record.skunks and record.point_share:
        name += ", with {:,} skunks given and {:,} taken,".format(*record.skunks)
        evidence, figure = record.point_share, "share of the game points"
    own, theirs = record.game_points
    side, way = ("better", "well") if own >= theirs else ("worse", "badly")
    if undecided := record.verdict == "undecided":
        found = f"does not show that a player is {side} than the opponents"
    else:
        found = f"shows that a player is {side} than the opponents"
    luck, games = record.by_luck, record.games_to_know
    often = f"{luck:.0%} of the time" if luck > 0.1 else one_in(luck, "time")
    return sentences(
        f"{name} {found}: it puts the {figure} at {rounded_percent(evidence, 0.5, interval=True)}.",
        games and f"A player of equal skill does at least this {way} {often}.",
        # The chance is one-sided, and the verdict two-sided.
        undecided
        and luck < record.level.alpha
        and f"Luck can run either way, so a verdict at {record.level} needs "
        f"{one_in(record.level.alpha / 2, 'time')}.",
        undecided
        and games
        and f"If the edge is real and of this size, it would take about {two_digits(games)} games "
        "in all to know.",
        undecided
        and games
        and record.games < FEW_GAMES
        and "So few games can overstate an edge by far, and a smaller one takes many more.",
        not games and "It is dead level, so it points to no edge that more games would show.",
    )


def _record_beside_the_player(stats: ScorecardStatistics) -> Iterator[str]:
    if stats.record and not stats.among_equals:
        theirs, ours = stats.record.win_rate, stats.win_rate
        if theirs.low > ours.high or theirs.high < ours.low:
            found = f"{'better' if theirs.low > ours.high else 'worse'} than"
        else:
            found = "not clearly different from"
        yield f"That record's win rate is {found} that of {stats.player} against {stats.opponent}."


def findings(stats: ScorecardStatistics) -> Iterator[str]:
    if stats.record:
        yield about_record(stats.record)
    yield from _record_beside_the_player(stats)
    yield night(stats)
    for topic in _card, qualifier, _telling_apart:
        yield from topic(stats)


def notes(stats: ScorecardStatistics) -> Iterator[str]:
    if stats.club_card and (record := stats.record):
        yield (
            f"{stats.club_card.split()[0]} is read as a club's card, game points and then wins: "
            f"{record.wins} won of {counted(record.games, 'game')}. For wins and losses, write a "
            "hyphen; for a card of another length, write as in '16/7 of 12'."
        )
    if stats.card.length > LONGEST_QUALIFIER:
        yield f"The top quarter is worked out only for cards of up to {LONGEST_QUALIFIER} games."
    if stats.rules.skunk_line < 0:
        yield "These rules have no skunks, so every win played here is two game points."


def _record_rows(record: Record) -> TextTable:
    rows = [[f"The record {record.wins:,}-{record.losses:,}", ""]]
    rows.append(["Games won", percent(record.win_rate)])
    if record.skunks:
        points = "{:,} to {:,}".format(*record.game_points)
        rows += [["Game points", points], ["Share of them", percent(record.point_share)]]
    if record.games_to_know:
        luck = f"{record.by_luck:.2%}" if record.by_luck >= 1e-4 else "<0.01%"
        own, theirs = record.game_points
        rows += [[f"Chance of such a {'lead' if own > theirs else 'deficit'} by luck", luck]]
        rows += [["Games to show such an edge", f"{record.games_to_know:,}"]]
    return rows


def summary(stats: ScorecardStatistics) -> list[TextTable]:
    shown = [stats.own] if stats.among_equals or not stats.others else [stats.own, stats.others]
    quarter = [cell(stats.top_quarter), f"{100 * stats.places / stats.field:.3g}%"]
    corner = "For comparison" if stats.record else ""
    rows = [
        [corner, stats.player, f"{stats.opponent}, among equals"][: 1 + len(shown)],
        ["A club night", *[""] * len(shown)],
        ["  Twelve game points", *(cell(one.twelve_points) for one in shown)],
        ["  Grand slam", *(cell(one.grand_slam) for one in shown)],
        [f"A card of {counted(stats.card.length, 'game')}", *[""] * len(shown)],
        ["  Wins", *(_mean(one.wins.mean) for one in shown)],
        ["  Game points", *(_mean(one.points.mean) for one in shown)],
        ["  Spread", *(_mean(one.spread.mean) for one in shown)],
    ]
    if stats.top_quarter:
        rows.append([f"  Top {stats.places:,} of {stats.field:,}", *quarter[: len(shown)]])
    model = [
        ["", ""],
        ["The field", f"{'a mixture of' if stats.is_mixed else 'all play as'} {stats.opponent}"],
    ]
    model.append(["The first deal", DEALING[stats.card.first_deal]])
    return [*([_record_rows(stats.record)] if stats.record else []), rows, model]


def method(stats: ScorecardStatistics) -> list[str]:
    odd = stats.card.first_deal == "alternate" and "An odd game out is cut for."
    return [
        sentences(
            f"Every card is worked out exactly from how {counted(stats.games, 'single game')} "
            "ended, by who dealt first, taking the games of a card as independent.",
            f"The first deal {DEALING[stats.card.first_deal]}.",
            odd,
            f"A win is {club.WIN} game points and a skunk {club.SKUNK}, and the spread is the "
            "points won by, minus those lost by.",
            sampling([stats.parts[MATCH]]),
        ),
        sentences(
            "Each opponent plays as one of the field's players, drawn at random. Cards rank by "
            "game points, then by wins, then by spread, then by lot. The top quarter qualify.",
            f"In a field of up to {LARGEST_DRAWN}, whole qualifiers are drawn round by round, so "
            "that one player's win is another's loss. In a larger one that matters little, and "
            "the cards are taken as independent.",
        ),
        f"A ± or a range in brackets is a {stats.level} interval, from a jackknife over {FOLDS} "
        "folds of the games, on the log-odds for a chance. Each holds by itself, so among many "
        f"figures about {stats.level.one_in} will miss. They cover the luck of the games played "
        "here, and not how far a club differs from this model.",
        sentences(
            stats.record
            and "A record is taken as independent games against opponents like those met, with "
            "an exact interval. It must not have been picked for being good: in a club of equals, "
            "someone has the best record.",
            f"The games that it takes to know an edge are those after which a {stats.level} "
            f"interval would show it {POWER:.0%} of the time.",
        ),
    ]
