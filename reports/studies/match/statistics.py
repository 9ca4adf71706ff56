"""Every rate and mean of one set of games, from the tallies that a match keeps."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ....sim.game.series import Scale
from ....sim.observers.tallies import Moments
from ....sim.observers.tally_names import BIG_HANDS, DEAL_ITEMS, SHOWS
from ....sim.storage.runs import Part
from ...stats.confidence import DEFAULT_LEVEL, Level
from ...stats.control_variates import BY_PLACE, BY_SIDE
from ...stats.estimates import Counts, Estimate, average, mean, rate, wilson
from ...stats.precision import reach
from ..experiment.cells import Cell, Unit

NEVER = Estimate(0.0, 0.0, 0.0)
# No item of a deal comes to more, nor a whole deal to twice as much.
MOST_POINTS = 60


def _known(estimate: Estimate | None) -> Estimate:
    assert estimate is not None, "a part with tallies has games"
    return estimate


class MatchStatistics:
    """Sides are in the players' order. A `place` counts clockwise from the first dealer, place 0.

    A `side` or `place` of "*" means all of them together.
    """

    def __init__(
        self, part: Part, level: Level = DEFAULT_LEVEL, scale: Scale | None = None
    ) -> None:
        self.part, self.setup, self.rules = part, part.setup, part.setup.rules
        self.moments: Moments = part.tallies["games"]
        self.games = self.moments.total("games")
        self.sides, self.names, self.level = range(self.rules.sides), self.setup.side_names, level
        # Each is None unless the match measured luck for it.
        self.adjusted, self.adjusted_seats = (
            Cell(part, level, tally=tally) if tally in part.tallies else None
            for tally in (BY_SIDE, BY_PLACE)
        )
        self.adjusted_series = (
            self.setup.series
            and self.adjusted
            and replace(self.adjusted, counts=("series_won", "series"))
        )
        self.cells = [self.adjusted_headline] if self.adjusted_headline else []
        self.observed, self.unit = {"match": ""}, Unit(scale)
        self.net_game_points = scale and Cell(part, level, scale=scale).estimate

    @property
    def self_play(self) -> bool:
        return len(set(self.setup.players)) == 1

    @property
    def seats_follow_skill(self) -> bool:
        """Whether who deals first can depend on who is stronger, so that pooled seats mislead.

        In a series the loser may deal next, and even its length depends on who is dealing.
        """
        return not self.self_play and (self.setup.first_deal == "fixed" or bool(self.setup.series))

    def measures_seat(self, place: int = 0) -> bool:
        """Whether the win rate at a place is the seat's, and not the skill of those who had it."""
        sat = (self.moments.total(f"sat/{side}/{place}") for side in self.sides)
        return not self.seats_follow_skill or all(sat)

    def _rate(self, events: Counts, trials: Counts = "games") -> Estimate:
        return _known(rate(self.moments, events, trials, level=self.level))

    def _mean(self, total: Counts, limits: tuple[float, float], per: Counts = "games") -> Estimate:
        return _known(mean(self.moments, total, per, limits, self.level))

    def _count(self, pattern: str) -> np.ndarray:
        return self.moments.weights(pattern)

    @cached_property
    def _losers(self) -> np.ndarray:
        return self._count("games") * (self.rules.sides - 1)

    def win_rate(self, side: int) -> Estimate:
        return self._rate(f"won/{side}/*")

    @property
    def win_rates(self) -> list[Estimate]:
        return [self.win_rate(side) for side in self.sides]

    def win_rate_at(self, place: int, side: int | str = "*") -> Estimate | None:
        """None if that side never sat there.

        Where seats follow skill, all sides together is the mean of each one's rate, which is what
        taking the seats in turn would show.
        """
        if side == "*" and self.seats_follow_skill and self.measures_seat(place):
            ratios = [(f"won/{one}/{place}", f"sat/{one}/{place}") for one in self.sides]
            return average(self.moments, ratios, [self._rate(*one) for one in ratios], self.level)
        return rate(self.moments, f"won/{side}/{place}", f"sat/{side}/{place}", level=self.level)

    def seat_win_rate(self, place: int) -> Estimate | None:
        """The win rate at a place, or None if it would show skill and not the seat."""
        return self.win_rate_at(place) if self.measures_seat(place) else None

    @property
    def adjusted_headline(self) -> Cell | None:
        """The adjusted rates that answer the match's question."""
        seats = self.self_play and not self.setup.series
        return self.adjusted_seats if seats else self.adjusted_series or self.adjusted

    def best_seat_rate(self, place: int) -> Estimate | None:
        """The win rate at a place, with luck taken out if it was measured."""
        return self.adjusted_seats.rates[place] if self.adjusted_seats else self.win_rate_at(place)

    @property
    def best_side_rates(self) -> list[Estimate]:
        """Each side's win rate, of series if there are any, with luck taken out if measured."""
        adjusted = self.adjusted_series or self.adjusted
        return adjusted.rates if adjusted else self.series_win_rates or self.win_rates

    def lead(self, side: int, other: int) -> Estimate:
        """One side's win rate less another's."""
        wins = self._count(f"won/{side}/*")
        decided = wins + self._count(f"won/{other}/*")
        if not (share := rate(self.moments, wins, decided, level=self.level)):
            return Estimate(0.0, -1.0, 1.0)
        scale = self.moments.products[0] @ decided / self.games
        return Estimate(*(scale * (2 * value - 1) for value in share))

    def _skunks(self, double: bool, events: str, trials: Counts = "games") -> Estimate:
        line = self.rules.double_skunk_line if double else self.rules.skunk_line
        return (
            NEVER if line < 0 else self._rate(f"{'double' if double else 'skunk'}_{events}", trials)
        )

    def skunk_rate(self, double: bool = False) -> Estimate:
        """The share of losing sides skunked. Skunks include double skunks."""
        return self._skunks(double, "taken/*", self._losers)

    def skunks_given(self, side: int, double: bool = False) -> Estimate:
        """The share of games that a side wins with some opponent skunked."""
        return self._skunks(double, f"given/{side}")

    def skunks_taken(self, side: int, double: bool = False) -> Estimate:
        return self._skunks(double, f"taken/{side}")

    def skunks_taken_at(self, place: int, double: bool = False) -> Estimate:
        return self._skunks(double, f"taken_at/{place}")

    def stink_hole_rate(self, side: int | None = None) -> Estimate:
        """The share of losing sides, or of one side's games, that end one point short."""
        if side is None:
            return self._rate("stink_hole/*", self._losers)
        return self._rate(f"stink_hole/{side}")

    def won_in(self, phase: str) -> Estimate:
        return self._rate(f"won_in/{phase}")

    def deals_per_game(self) -> Estimate:
        longest = len(self.part.tallies["game_lengths"]) - 1
        return self._mean("deals", (1, max(2 * longest, self.rules.target / 6)))

    def final_score(self, side: int) -> Estimate:
        return self._mean(f"score/{side}", (0, self.rules.target))

    def winning_margin(self) -> Estimate:
        """How far the losing sides end behind the winner."""
        behind = self._count("games") * self.rules.target * self.rules.sides - self._count(
            "score/*"
        )
        return self._mean(behind, (1, self.rules.target), self._losers)

    def margin(self, side: int) -> Estimate:
        """A side's final score less the mean of the others'."""
        ahead = self._count(f"score/{side}") * self.rules.sides - self._count("score/*")
        return self._mean(ahead, (-self.rules.target, self.rules.target), self._losers)

    def game_points(self, side: int, scale: Scale) -> Estimate:
        """A side's game points a game."""
        win, skunk, double = scale
        points = win * self._count(f"won/{side}/*")
        points += (skunk - win) * self._count(f"skunk_given/{side}")
        points += (double - skunk) * self._count(f"double_given/{side}")
        return self._mean(points, (0, double))

    def series_win_rate(self, side: int) -> Estimate:
        return self._rate(f"series_won/{side}", "series")

    @property
    def series_win_rates(self) -> list[Estimate] | None:
        return self.setup.series and [self.series_win_rate(side) for side in self.sides]

    def games_per_series(self) -> Estimate:
        assert self.setup.series
        most = self.rules.sides * (self.setup.series.goal - 1) + 1
        return self._mean("games", (1, most), "series")

    def points_per_deal(
        self, role: str, phase: str = "total", player: int | str = "*"
    ) -> Estimate | None:
        """As "dealer" or "pone", over the deals that start far from the target; None if none do."""
        deals: Moments = self.part.tallies["deals"]
        most = (
            self.rules.heels if phase == "heels" else (2 if phase == "total" else 1) * MOST_POINTS
        )

        def counts(player: int | str) -> tuple[np.ndarray, np.ndarray]:
            played = deals.weights(f"deals/{role}/{player}")
            points = deals.weights(f"{'*' if phase == 'total' else phase}/{role}/{player}")
            return points - played if phase == "total" else points, played

        if player == "*" and self.seats_follow_skill:
            ratios = [counts(one) for one in range(self.rules.players)]
            each = [mean(deals, *one, (0, most), self.level) for one in ratios]
            if all(each):
                return average(deals, ratios, list(map(_known, each)), self.level)
        return mean(deals, *counts(player), (0, most), self.level)

    def deal_histogram(self, role: str, phase: str, player: int) -> np.ndarray:
        """How many of those deals gave the player each number of points."""
        return self.part.tallies["deal_points"][DEAL_ITEMS.index((role, phase)), player]

    def muggins(self, what: str, player: int) -> Estimate | None:
        """Points "missed" or "taken" a game; None if nobody overlooks any."""
        moments, most = self.part.tallies.get("muggins"), self.rules.target
        players, sides = self.setup.players, self.rules.sides
        theirs = any(one.overlook for k, one in enumerate(players) if (k - player) % sides)
        can_take = theirs and self.rules.muggins and players[player].notice
        if moments and not (can_take if what == "taken" else players[player].overlook):
            return NEVER
        return moments and mean(moments, f"{what}/{player}", "games", (0, most), self.level)

    def convergence(self) -> Iterator[tuple[int, Estimate | None, list[Estimate]]]:
        """As the games accumulate: their number, the first dealer's win rate and each side's.

        Snapshots pool the sides, so where seats follow skill the first dealer's is known only last.
        """
        names = ("groups", "games", "first", *map(str, self.sides))
        for products in np.cumsum(self.part.tallies["snapshots"].astype(object), axis=0):
            so_far = Moments(names, products)
            first, *sides = (_known(rate(so_far, name, level=self.level)) for name in names[2:])
            games = so_far.total("games")
            if self.seats_follow_skill:
                first = self.win_rate_at(0) if games == self.games else None
            yield games, first, sides


class BigHands(NamedTuple):
    show: str  # "hand" or "crib"
    least: int
    player: int | None  # None for any of them
    counted: int
    games: Estimate  # the share with at least one


def big_hands(stats: MatchStatistics) -> Iterator[BigHands]:
    """Nothing, for a run that was stored without their tally."""
    tallies = stats.part.tallies
    if "big_hands" not in tallies:
        return
    for show, seen in zip(SHOWS, tallies["big_hand_counts"], strict=True):
        for least in BIG_HANDS:
            for player in (*range(stats.rules.players), None):
                who, counts = ("any", seen) if player is None else (player, seen[player])
                games = rate(tallies["big_hands"], f"{show}/{who}/{least}", level=stats.level)
                assert games
                yield BigHands(show, least, player, int(counts[..., least:].sum()), games)


def at_the_table(stats: MatchStatistics) -> dict[tuple[str, int], BigHands]:
    """By show and least points, those of all the players together."""
    return {(one.show, one.least): one for one in big_hands(stats) if one.player is None}


def size_name(show: str, least: int) -> str:
    return f"{show} of {least}{'' if least == BIG_HANDS[-1] else ' or more'}"


def one_game_in(share: Estimate) -> str:
    """`1 in 14`, or `1 in 9,000 to 31,000` where the interval does not round to one figure."""
    if not share.value:
        return "none seen"
    fewest, usual, most = (float(f"{1 / end:.2g}") for end in (share.high, share.value, share.low))
    shown = [f"{games:,.{int(games < 10)}f}" for games in (fewest, usual, most)]
    close = reach([share]) < 0.05 * share.value
    return f"1 in {shown[1]}" if close else f"1 in {shown[0]} to {shown[2]}"


# Leads are pooled in bands this wide, about 0, ±5, ±10 and so on; the outermost have no end.
BAND, OUTERMOST = 5, 30
BANDS = range(-OUTERMOST, OUTERMOST + 1, BAND)
# A chance is shown only if its interval reaches no further than this.
WIDEST_REACH = 0.1


def band_of(leads: np.ndarray) -> np.ndarray:
    return np.clip((leads + BAND // 2) // BAND * BAND, -OUTERMOST, OUTERMOST)


def band_ends(middle: int) -> tuple[int | None, int | None]:
    low, high = middle - BAND // 2, middle + BAND // 2
    return None if middle == -OUTERMOST else low, None if middle == OUTERMOST else high


def band_name(middle: int) -> str:
    low, high = (end and f"{end:+}".replace("-", "−") for end in band_ends(middle))
    return f"{low} to {high}" if low and high else f"{low} or more" if low else f"{high} or less"


def chances_by_lead(stats: MatchStatistics) -> Iterator[tuple[int, int, int, Estimate]]:
    """The deal, from 1; the middle of the band of leads; the games that came there; the chance."""
    for deal, seen in enumerate(stats.part.tallies.get("leads", ()), 1):
        leads = np.arange(len(seen)) - len(seen) // 2
        middles = band_of(leads)
        for middle in BANDS:
            lost, won = map(int, seen[middles == middle].sum(axis=0))
            if games := lost + won:
                # As if each group were one game: the worst that shared cards can do to a variance.
                chance = wilson(won / games, games / stats.setup.group, stats.level)
                yield deal, middle, games, chance


def precise_chances(stats: MatchStatistics) -> dict[tuple[int, int], Estimate]:
    """By deal and lead, the chances whose intervals stay within `WIDEST_REACH` of them."""
    return {
        (deal, lead): chance
        for deal, lead, _, chance in chances_by_lead(stats)
        if reach([chance]) <= WIDEST_REACH
    }
