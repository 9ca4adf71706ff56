"""Every figure of a scorecard, worked out from how single games end."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from math import hypot
from typing import TYPE_CHECKING, Any

import numpy as np

from ....sim.engine.entrants import Entrant
from ....sim.game.rules import Rules
from ....sim.game.series import game_points
from ....sim.storage.runs import Run
from ...render.sections import estimate_table
from ...render.wording import first_few
from ...stats import scorecards as club
from ...stats.confidence import DEFAULT_LEVEL, Level
from ...stats.estimates import Estimate, estimates_of, share
from ...stats.extremes import Sample, with_extremes
from ...stats.jackknife import FOLDS
from ...stats.records import games_to_know
from ...stats.scorecards import Card
from .record import Record

if TYPE_CHECKING:
    import polars as pl

MATCH, FIELD = "match", "field"
# In a larger field, taking the cards as independent moves a chance very little.
LARGEST_DRAWN, _GAMES_DRAWN = 32, 20_000_000
# From an edge that no season could show to one that a few nights would.
_WIN_RATES = (0.51, 0.52, 0.53, 0.54, 0.55, 0.56, 0.58, 0.6, 0.65)
# The work of ranking cards grows with the cube of their length.
LONGEST_QUALIFIER = 36
# Spreads are ranked to the point, unless the target is longer than this.
_FINEST_SPREAD = 121
# A score has a chance of going on only if at least this share of cards have it.
_SELDOM = 1e-4


class Total:
    """The distribution of a card's wins, game points or spread, from `least` up."""

    def __init__(self, chances: np.ndarray, least: int, sample: Sample) -> None:
        self._chances, self._sample = chances, sample
        self.values = np.arange(len(chances)) + least

    def between(self, lows: np.ndarray, highs: np.ndarray) -> list[Estimate]:
        """The chance of each range, ends included. A tail is summed from its thin end."""
        size, nothing = len(self.values), np.zeros_like(self._chances[:1])
        starts, stops = (np.clip(ends - self.values[0], 0, size) for ends in (lows, highs + 1))
        below = np.vstack([nothing, self._chances.cumsum(axis=0)])
        above = np.vstack([self._chances[::-1].cumsum(axis=0)[::-1], nothing])
        inside = np.where(
            below[starts] < above[stops], below[stops] - below[starts], above[starts] - above[stops]
        )
        return estimates_of(self._sample.chances(inside, below[starts] + above[stops]))

    def at_least(self, values: np.ndarray | int) -> list[Estimate]:
        return self.between(np.atleast_1d(values), self.values[-1:])

    def exactly(self, values: np.ndarray) -> list[Estimate]:
        return self.between(values, values)

    @property
    def mean(self) -> Estimate:
        means = np.round(self.values @ self._chances, 9) + 0.0
        return estimates_of(self._sample.means(means, (self.values[0], self.values[-1])))[0]

    def middle(self, share: float) -> tuple[int, int]:
        """The shortest range that leaves no more than half of the rest beyond either end."""
        ends = np.searchsorted(self._chances[:, 0].cumsum(), [(1 - share) / 2, (1 + share) / 2])
        low, high = self.values[ends].tolist()
        return low, high


class Cards:
    """One player's cards, from the chances of its games by `[role, spread + target, replicate]`."""

    def __init__(self, game: np.ndarray, card: Card, rules: Rules, sample: Sample) -> None:
        self._game, self.card, self.rules, self.sample = game, card, rules, sample
        self._spreads = np.arange(-self.rules.target, self.rules.target + 1)
        won_with = game_points(self.rules.target - self._spreads, self.rules, club.SCALE)
        self.points_by_spread = np.where(self._spreads > 0, won_with, 0)

    def _total(self, worths: np.ndarray, add_up: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """`[total, replicate]`, where each spread of a game is worth a whole number from 0 up."""
        game = np.zeros((2, worths.max() + 1, self._game.shape[-1]))
        for role, chances in zip(game, self._game, strict=True):
            np.add.at(role, worths, chances)
        return np.column_stack([add_up(one) for one in np.moveaxis(game, -1, 0)])

    def wins_in(self, card: Card) -> Total:
        return Total(self._total((self._spreads > 0).astype(int), card.total), 0, self.sample)

    def points_in(self, card: Card) -> Total:
        return Total(self._total(self.points_by_spread, card.total), 0, self.sample)

    @cached_property
    def wins(self) -> Total:
        return self.wins_in(self.card)

    @cached_property
    def points(self) -> Total:
        return self.points_in(self.card)

    @cached_property
    def spread(self) -> Total:
        chances = self._total(self._spreads + self.rules.target, self.card.joint_total)
        return Total(chances, -self.rules.target * self.card.length, self.sample)

    @cached_property
    def night(self) -> Total:
        """The game points of a club night."""
        return self.points_in(self.card._replace(length=club.NIGHT))

    @property
    def twelve_points(self) -> Estimate:
        return self.night.at_least(club.RATED)[0]

    @property
    def grand_slam(self) -> Estimate:
        return self.wins_in(self.card._replace(length=club.NIGHT)).at_least(club.NIGHT)[0]

    def standings(self, replicate: int, step: int) -> np.ndarray:
        """A card's chances by `[wins, skunks, spread]`, with each game's spread in steps.

        Only cards with equal wins are ranked by spread, so a game's can be counted from the least
        that a win or a loss can have. That halves the array.
        """
        won, target = self._spreads > 0, self.rules.target
        spreads = np.where(won, self._spreads - 1, self._spreads + target) // step
        game = np.zeros((2, 2, 2, spreads.max() + 1))
        ends = won.astype(int), (self.points_by_spread == club.SKUNK).astype(int), spreads
        for role, chances in zip(game, self._game[..., replicate], strict=True):
            np.add.at(role, ends, chances)
        return self.card.joint_total(game)

    @property
    def replicates(self) -> range:
        return range(self._game.shape[-1])


class ScorecardStatistics:
    """`own` are the player's cards. Each game is against a member of the field, drawn at random."""

    def __init__(self, run: Run, level: Level = DEFAULT_LEVEL) -> None:
        self.rules, self.level, self.parts = run.rules, level, run.parts
        self.setup = run.parts[MATCH].setup
        self.card = Card(run.settings["length"], run.settings["first_deal"])
        self.field: int = run.settings["field"]
        self.places = club.top_quarter_places(self.field)
        self._entrant, first = self.setup.players[:2]
        members = Counter(run.players[1:] or [first])
        self._shares = {one: count / members.total() for one, count in members.items()}
        self._pairs = {part.setup.players[:2]: part for part in run.parts.values() if part.played}
        self.games = sum(p.played for name, p in run.parts.items() if name.startswith(MATCH))
        self.among_equals, self.is_mixed = {*members} == {self._entrant}, len(members) > 1
        self.player, self.opponent = self.setup.side_names
        if self.among_equals:
            self.player = self.opponent = self._entrant.name
        elif self.is_mixed:
            self.player = self._entrant.name
            self.opponent = first_few([one.name for one in members], 5)
        # A run that was cut short may not have met every member.
        met = {one: n for one, n in self._shares.items() if self._has_met(self._entrant, one)}
        self.own = self._cards(self._entrant, met)
        self._field = {
            one: self.own if one == self._entrant else self._cards(one, self._shares)
            for one in members
            if all(self._has_met(a, b) for a in (self._entrant, *members) for b in members)
        }
        self.others = None if self.is_mixed else self._field.get(first)
        self.club_card: str | None = run.settings.get("club_card")
        record, skunks = run.settings["record"], run.settings["skunks"]
        self.record = record and Record(record[0], record[1], skunks and tuple(skunks), level)

    def _has_met(self, one: Entrant, other: Entrant) -> bool:
        return (one, other) in self._pairs or (other, one) in self._pairs

    def _game(self, one: Entrant, other: Entrant) -> tuple[np.ndarray, Sample]:
        """How the games of `one` against `other` end: `[role, spread + target, replicate]`."""
        if (one, other) not in self._pairs:
            game, sample = self._game(other, one)
            return game[::-1, ::-1], sample
        part = self._pairs[one, other]
        sample = Sample(part.played // part.setup.group, self.level)
        counts, hidden = part.tallies["spreads"], self.level.unseen_share(sample.groups)
        if one == other:  # Then every game counts for both roles.
            # Past a half, one role's extreme would only turn into the other's.
            dealing = with_extremes(counts.sum(axis=1), min(hidden, 0.5))
            return np.stack([dealing, dealing[::-1]]), sample
        roles = counts[:, 0], counts[:, 1, ::-1]
        return np.stack([with_extremes(role, hidden) for role in roles]), sample

    def _cards(self, player: Entrant, shares: dict[Entrant, float]) -> Cards:
        games, samples = zip(*(self._game(player, other) for other in shares), strict=True)
        game = np.average(games, axis=0, weights=list(shares.values()))
        return Cards(game, self.card, self.rules, min(samples))

    @cached_property
    def win_rate(self) -> Estimate:
        if self.among_equals:  # A sum a rounding error off a half would pass for an edge.
            return Estimate(0.5, 0.5, 0.5)
        return self.own.wins_in(Card(1, "cut")).at_least(1)[0]

    @property
    def games_to_know(self) -> Estimate | None:
        """The real games that would tell the two apart by wins; None if these games have not."""
        if not self.win_rate.excludes(0.5):
            return None
        value, *ends = (games_to_know(2 * rate - 1, 1, self.level) for rate in self.win_rate)
        return Estimate(value, min(ends), max(ends))

    @property
    def spread_step(self) -> int:
        """A round number of points that divides the likely spreads into a few dozen bands."""
        low, high = self.own.spread.middle(0.999)
        return next(s for s in (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000) if high - low <= 40 * s)

    @cached_property
    def spread_marks(self) -> np.ndarray:
        (low, high), step = self.own.spread.middle(0.999), self.spread_step
        return np.arange(low // step, high // step + 1) * step

    @cached_property
    def _qualifying(self) -> tuple[np.ndarray, Sample] | None:
        """`[goes on or not, game points, replicate]`.

        The replicates only measure how far the figure moves, which a rough spread shows as well.
        """
        own, length = self.own, self.card.length
        if not self._field or length > LONGEST_QUALIFIER:
            return None
        sample = min(cards.sample for cards in (own, *self._field.values()))
        if self.field <= LARGEST_DRAWN:
            return self._drawn_replicates(sample), sample
        wins, skunks = np.indices((length + 1, length + 1))
        points = club.WIN * wins + (club.SKUNK - club.WIN) * skunks

        def chances(replicate: int, step: int) -> np.ndarray:
            mine = own.standings(replicate, step)
            theirs = sum(
                self._shares[one] * (mine if cards is own else cards.standings(replicate, step))
                for one, cards in self._field.items()
            )
            return club.qualifying(mine, np.asarray(theirs), points, self.field, self.places)

        step = -(-self.rules.target // _FINEST_SPREAD)
        rough = np.stack([chances(k, step * length) for k in own.replicates], axis=-1)
        exact, first = chances(0, step)[..., None], rough[..., :1]
        scaled = np.where(first > 0, rough * exact / np.where(first > 0, first, 1), rough + exact)
        return scaled, sample

    @cached_property
    def _pairings(self) -> np.ndarray:
        """`[first dealer's kind, other's kind, spread + target, replicate]`. The player's is 0."""
        kinds = [self._entrant, *self._shares]
        # The player never meets itself, so any member stands in for it there.
        return np.array(
            [
                [self._game(a, b if j or k else kinds[1])[0][0] for k, b in enumerate(kinds)]
                for j, a in enumerate(kinds)
            ]
        )

    def whole_rounds(self, times: int, games: np.ndarray | None = None) -> np.ndarray:
        """`[went on or not, game points]`: its cards in qualifiers that are drawn whole."""
        games = self._pairings[..., 0] if games is None else games
        shares, points = np.array([0, *self._shares.values()]), self.own.points_by_spread
        how = self.card, self.field, times, self.setup.seed
        return club.whole_rounds(games, shares, points, *how)

    @property
    def _times(self) -> int:
        return min(_GAMES_DRAWN // (self.field * self.card.length), 100_000)

    def _drawn_replicates(self, sample: Sample) -> np.ndarray:
        """Fewer qualifiers for each replicate, all from the same random numbers.

        A replicate differs too little from the whole to show in so few. So that difference is made
        as large as the games' error, toward the fold that was left out, and its effect scaled back.
        """
        stretch = np.ones(len(self.own.replicates))
        stretch[1 : FOLDS + 1] = max(min(sample.groups, FOLDS) - 1, 1) ** 0.5
        whole, toward = self._pairings[..., :1], np.where(stretch > 1, -stretch, 1)
        games = np.maximum(whole + toward * (self._pairings - whole), 0)
        times = self._times // FOLDS
        counts = np.stack([self.whole_rounds(times, one) for one in np.moveaxis(games, -1, 0)], -1)
        return (counts[..., :1] + (counts - counts[..., :1]) / stretch) / times

    @cached_property
    def _drawn(self) -> np.ndarray:
        return self.whole_rounds(self._times)

    def _in_a_real_field(self, rough: Estimate, points: int | None = None) -> Estimate:
        """In a small field the chance is drawn, and has that error as well as the games' own."""
        if self.field > LARGEST_DRAWN:
            return rough
        went_on, out = (
            self._drawn.sum(axis=1) if points is None else self._drawn[:, points]
        ).tolist()
        if not went_on + out:
            return Estimate(rough.value, 0, 1)
        value, low, high = share(went_on, went_on + out, self.level)
        below = hypot(value - low, rough.value - rough.low)
        above = hypot(high - value, rough.high - rough.value)
        return Estimate(value, max(value - below, 0), min(value + above, 1))

    @cached_property
    def top_quarter(self) -> Estimate | None:
        if not self._qualifying:
            return None
        if self.among_equals:
            return Estimate(*[self.places / self.field] * 3)
        chances, sample = self._qualifying
        return self._in_a_real_field(estimates_of(sample.chances(*chances.sum(axis=1)))[0])

    @cached_property
    def _by_score(self) -> dict[int, Estimate]:
        if not self._qualifying:
            return {}
        chances, sample = self._qualifying
        scores = np.flatnonzero(chances[..., 0].sum(axis=0) > _SELDOM)
        found = zip(scores.tolist(), estimates_of(sample.chances(*chances[:, scores])), strict=True)
        return {points: self._in_a_real_field(chance, points) for points, chance in found}

    @property
    def top_quarter_with(self) -> dict[int, Estimate]:
        """The chance of going on with each number of game points, where that is in any doubt."""
        return {points: one for points, one in self._by_score.items() if 0.001 < one.value < 0.999}

    @property
    def cut_off(self) -> tuple[int, int] | None:
        """The most game points that fail three times in four, and the fewest that so succeed."""
        short = [points for points, chance in self._by_score.items() if chance.high < 0.25]
        enough = [points for points, chance in self._by_score.items() if chance.low > 0.75]
        return (max(short), min(enough)) if short and enough else None

    def tables(self) -> dict[str, pl.DataFrame]:
        """Those that have rows."""
        import polars as pl

        own, marks, record = self.own, self.spread_marks, self.record
        spreads = zip(marks.tolist(), own.spread.at_least(marks), strict=True)
        games = [games_to_know(2 * rate - 1, 1, self.level) for rate in _WIN_RATES]
        overall = {"win_rate": self.win_rate, "twelve_points": own.twelve_points}
        overall |= {"grand_slam": own.grand_slam, "top_quarter": self.top_quarter}
        overall |= {"mean_wins": own.wins.mean, "mean_game_points": own.points.mean}
        overall |= {"mean_spread": own.spread.mean}
        shown = (
            [("win_rate", record.win_rate), ("point_share", record.point_share)] if record else []
        )
        found = {
            "overall": estimate_table(["statistic"], overall.items()),
            "club_night": estimate_table(["game_points", "statistic"], _chances(own.night)),
            "wins": estimate_table(["wins", "statistic"], _chances(own.wins)),
            "game_points": estimate_table(["game_points", "statistic"], _chances(own.points)),
            "spread": estimate_table(["spread_at_least"], spreads),
            "top_quarter": estimate_table(["game_points"], self.top_quarter_with.items()),
            "record": estimate_table(["statistic"], shown),
            "games_to_know": pl.DataFrame({"win_rate": _WIN_RATES, "games": games}),
        }
        return {name: table for name, table in found.items() if len(table)}


def _chances(total: Total) -> Iterator[tuple[Any, ...]]:
    values: np.ndarray = total.values
    rows = zip(values.tolist(), total.exactly(values), total.at_least(values), strict=True)
    for value, exactly, at_least in rows:
        yield from ((value, "exactly", exactly), (value, "at_least", at_least))
