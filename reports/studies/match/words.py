"""A match in sentences and in a short table."""

from collections.abc import Iterator
from typing import Any

from ....sim.engine.setup import Setup
from ....sim.game.rules import Rules
from ....sim.game.series import parse_scale, write_scale
from ....sim.observers.tally_names import FAR_FROM_TARGET, PHASES
from ...render.sections import TextTable
from ...render.wording import counted, listed, percent, rounded, rounded_percent, show
from ...stats.estimates import Estimate
from ..experiment.cells import Cell
from ..shared.luck.words import luck_aside
from ..shared.words import about_intervals, against_even, sampling
from .statistics import MatchStatistics


def place_names(setup: Setup) -> list[str]:
    """The roles at the start of a game, clockwise from the first dealer."""
    sides, start = setup.rules.sides, setup.start
    if sides == 2:
        names = ["dealer", "pone"] if start else ["first dealer", "first pone"]
        names = [f"{name}'s side" for name in names] if setup.rules.partners else names
    else:
        names = ["dealer" if start else "first dealer", "dealer's left"]
        names += ["dealer's right"] if sides == 3 else ["player opposite", "dealer's right"]
    if start:
        for place in range(sides):
            side = (start.dealer + place) % sides
            names[place] += f" on {start.scores[side]}"
            known = {"with": setup.hands, "keeping": setup.kept, "throwing": setup.thrown}
            for verb, by_seat in known.items():
                if cards := " and ".join(filter(None, by_seat[side::sides])):
                    names[place] += f" {verb} {cards}"
    return names


def role_name(role: str, rules: Rules) -> str:
    """With three or four players, the tallies' "pone" is anyone but the dealer."""
    return "non-dealer" if role == "pone" and rules.players > 2 else role


def sides_of_scores(record: dict[str, Any], rules: Rules) -> list[int]:
    """The side that each score of a game record belongs to."""
    return [player % rules.sides for player in record["seating"][: rules.sides]]


def _if_fitted(cell: Cell | None) -> str:
    """A finding says that it is adjusted only if some luck was in fact taken out."""
    return luck_aside(cell and cell.is_fitted)


def _first_place(setup: Setup) -> int:
    """The place of the first score, counted from the dealer."""
    return -setup.first_dealer % setup.rules.sides


def _fixed_seat(setup: Setup) -> str:
    first = setup.side_names[0]
    if setup.start:
        return f"{first} always the {place_names(setup)[_first_place(setup)]}"
    return f"{first} always dealing first" + (" in a series' first game" if setup.series else "")


def _answer(stats: MatchStatistics) -> str:
    setup, names = stats.setup, stats.setup.side_names
    rates = stats.best_side_rates
    played = (
        counted(stats.part.played, "series", "series")
        if setup.series
        else counted(stats.games, "game")
    ) + _if_fitted(stats.adjusted_series or stats.adjusted)
    best = max(stats.sides, key=lambda side: rates[side].value)
    others = listed([name for side, name in enumerate(names) if side != best])
    share = rounded_percent(rates[best], 1 / len(names), interval=True)
    won = f"{names[best]} won {share} of {played}"
    if setup.first_deal == "fixed":
        return f"With {_fixed_seat(setup)}, {won}."
    if len(names) == 2:
        if rates[best].excludes(0.5):
            return f"{names[best]} beats {others}: it won {share} of {played}."
        return f"No difference shows between {listed(names)}: {won}."
    rivals = [side for side in stats.sides if side != best]
    if stats.adjusted:  # Intervals that do not meet are clearly apart, however they are correlated.
        ahead = all(rates[best].low > rates[side].high for side in rivals)
    else:
        ahead = not setup.series and all(stats.lead(best, side).low > 0 for side in rivals)
    if ahead:
        return f"{names[best]} beats {others}: it won {share} of {played}."
    doubt = "" if setup.series else ", but is not clearly ahead of all the others"
    return f"{names[best]} won the most, {share} of {played}{doubt}."


def _position(stats: MatchStatistics) -> str:
    start, place = stats.setup.start, _first_place(stats.setup)
    who = place_names(stats.setup)[place]
    chance = rounded_percent(stats.best_seat_rate(place), interval=True)
    played = counted(stats.games, "game") + _if_fitted(stats.adjusted_seats)
    return f"From {start}, the {who} wins {chance} of {played}."


def _first_deal(stats: MatchStatistics) -> str:
    first, even = stats.best_seat_rate(0), 1 / stats.rules.sides
    assert first
    share = rounded_percent(first, even, interval=stats.self_play)  # which is then the answer
    won = f"The {place_names(stats.setup)[0]} wins {share} of games"
    equally = " with each side dealing equally often" if stats.seats_follow_skill else ""
    return f"{won}{equally}{_if_fitted(stats.adjusted_seats)}, {against_even(first, even)}."


def skunks(stats: MatchStatistics) -> str:
    said = f"The loser is skunked {rounded_percent(stats.skunk_rate())} of the time"
    if stats.rules.sides > 2:
        said = said.replace("The loser", "A loser")
    if stats.rules.double_skunk_line >= 0:
        said += f", and double-skunked {rounded_percent(stats.skunk_rate(double=True))}"
    return f"{said}."


def title(stats: MatchStatistics) -> str:
    return " against ".join(stats.names)


def findings(stats: MatchStatistics) -> Iterator[str]:
    setup, self_play = stats.setup, stats.self_play
    if net := stats.net_game_points:
        who = f"the {place_names(setup)[0]}" if self_play else stats.names[0]
        scale, aside = write_scale(stats.unit.scale or ()), _if_fitted(stats.adjusted)
        yield f"On the scale {scale}, {who} {stats.unit.say(net, interval=True)}{aside}."
    if setup.start:
        yield _position(stats)
    elif self_play:
        yield f"With {setup.players[0].name} in every seat, t{_first_deal(stats)[1:]}"
    if not self_play:
        yield _answer(stats)
    if not (setup.start or self_play) and stats.measures_seat():
        yield _first_deal(stats)
    if setup.series:
        yield f"A series is {setup.series}, and averages {rounded(stats.games_per_series())} games."
    if stats.rules.skunk_line >= 0:
        yield skunks(stats)
    lasts = f"lasts {rounded(stats.deals_per_game())} {'more ' if setup.start else ''}deals"
    yield f"On average a game {lasts}, and is won by {rounded(stats.winning_margin())} points."
    yield from points_a_deal(stats)


def points_a_deal(stats: MatchStatistics) -> Iterator[str]:
    dealer, pone = stats.points_per_deal("dealer"), stats.points_per_deal("pone")
    if dealer and pone:
        other = "pone" if stats.rules.players == 2 else "each other player"
        yield f"The dealer averages {rounded(dealer)} points a deal, and {other} {rounded(pone)}."


def notes(stats: MatchStatistics) -> Iterator[str]:
    """What the figures do not show."""
    if not stats.measures_seat():
        advice = ": see --first-deal rotate" if stats.setup.first_deal == "fixed" else ""
        yield f"Not every side dealt first, so the deal's worth cannot be told from skill{advice}."
    elif stats.seats_follow_skill:
        yield (
            "In a series, who deals first depends on who has been winning. So a seat's win rate is "
            "the mean of each side's own from that seat, as if they had taken it in turn."
        )
    if starter := stats.setup.starter:
        yield f"The first starter was always {starter}."
    if played := stats.setup.played:
        yield f"The first play always began {played}: the score was then {stats.setup.start}."
    if stats.points_per_deal("dealer") is None:
        yield (
            f"No deal began with every side {FAR_FROM_TARGET} or more from the target, "
            "so there are no figures per deal."
        )


def method(stats: MatchStatistics) -> Iterator[str]:
    setup = stats.setup
    begin = setup.start and f"Games were played from the position {setup.start}"
    first = {
        "rotate": "The players took each seat in turn",
        "cut": "The players cut for the first deal",
        "fixed": f"{setup.side_names[0]} always had the first seat",
    }[setup.first_deal]
    series = setup.series and f"Each series was {setup.series}"
    start = [f"{said}." for said in (begin, first, series) if said]
    yield " ".join([*start, sampling([stats.part])])
    if stats.points_per_deal("dealer"):
        yield (
            f"Points a deal are taken over the deals that began with every side {FAR_FROM_TARGET} "
            "or more from the target. A game's last deal is cut short, and leaving out just that "
            "one would bias the rest."
        )
    yield about_intervals(stats.level)


def _side_rows(stats: MatchStatistics) -> Iterator[tuple[str, list[str]]]:
    setup, sides = stats.setup, stats.sides

    def each(rates: Iterator[Estimate | None]) -> list[str]:
        return [percent(one) for one in rates]

    if setup.series:
        yield "Series won", each(map(stats.series_win_rate, sides))
        if stats.adjusted_series:
            yield "  luck-adjusted", each(iter(stats.adjusted_series.rates))
        scale = parse_scale(setup.series.scale)
        yield "Game points a game", [show(stats.game_points(side, scale)) for side in sides]
    yield "Games won", each(map(stats.win_rate, sides))
    if stats.adjusted:
        yield "  luck-adjusted", each(iter(stats.adjusted.rates))
    for place, name in enumerate(place_names(setup)):
        yield f"  as {name}", each(stats.win_rate_at(place, side) for side in sides)
    if stats.rules.skunk_line >= 0:
        yield "Skunked", each(map(stats.skunks_taken, sides))
    if stats.rules.double_skunk_line >= 0:
        yield "Double-skunked", each(stats.skunks_taken(side, double=True) for side in sides)
    yield "Mean margin", [show(stats.margin(side), signed=True) for side in sides]


def summary(stats: MatchStatistics) -> list[TextTable]:
    setup = stats.setup
    tables = [[["", *setup.side_names], *([label, *row] for label, row in _side_rows(stats))]]
    if setup.overlooks:
        players = range(stats.rules.players)
        rows = [
            [f"Points {w} a game", *(show(stats.muggins(w, k)) for k in players)]
            for w in ("missed", "taken")
        ]
        tables.append([["", *setup.player_names], *rows])
    places = place_names(setup)[: 1 if stats.rules.sides == 2 else None]
    overall = []
    for k, name in enumerate(places):
        if stats.measures_seat(k):
            overall.append([f"Wins as {name}", percent(stats.win_rate_at(k))])
            if stats.adjusted_seats:
                overall.append(["  luck-adjusted", percent(stats.adjusted_seats.rates[k])])
    if stats.rules.skunk_line >= 0:
        overall.append(["Losers skunked", percent(stats.skunk_rate())])
    overall += [
        ["Losers in the stink hole", percent(stats.stink_hole_rate())],
        ["Winning margin", show(stats.winning_margin())],
        ["Deals a game", show(stats.deals_per_game())],
        *([f"Won by {phase}", percent(stats.won_in(phase))] for phase in PHASES),
    ]
    return [*tables, [["", ""], *overall]]


def adjusted_rates(stats: MatchStatistics) -> Iterator[tuple[str, str, Estimate, Estimate]]:
    """Each rate that has luck taken out: its statistic, whose it is, as played and adjusted."""
    if stats.adjusted_series:
        rates = stats.names, stats.series_win_rates or (), stats.adjusted_series.rates
        yield from (("series_win_rate", *row) for row in zip(*rates, strict=True))
    if stats.adjusted:
        rates = stats.names, stats.win_rates, stats.adjusted.rates
        yield from (("win_rate", *row) for row in zip(*rates, strict=True))
    for place, seat in enumerate(place_names(stats.setup)):
        if stats.adjusted_seats and (played := stats.seat_win_rate(place)):
            yield "seat_win_rate", seat, played, stats.adjusted_seats.rates[place]


def adjusted_rows(stats: MatchStatistics) -> dict[str, tuple[Estimate, Estimate]]:
    """The same by label, without those that only mirror another or compare a player with itself."""
    rows, seen = {}, set()
    for statistic, who, played, adjusted in adjusted_rates(stats):
        mirrors = stats.rules.sides == 2 and statistic in seen
        seen.add(statistic)
        if not (mirrors or (stats.self_play and statistic == "win_rate")):
            prefix = {"series_win_rate": "Series: ", "win_rate": "Games: "}.get(statistic, "Any ")
            rows[prefix + who] = played, adjusted
    return rows
