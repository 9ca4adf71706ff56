"""Every figure of a scorecard, worked out from how single games end."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from ....sim.game.series import game_points
from ....sim.storage.runs import Part, Run
from ...stats.confidence import DEFAULT_LEVEL, Level
from ...stats.estimates import Estimate
from ...stats.extremes import Sample, with_extremes
from ...stats.records import games_to_know
from ...stats.scorecards import Card, qualifying
from . import club
from .record import Record

MATCH, FIELD = "match", "field"
# The work of ranking cards grows with the cube of their length.
LONGEST_QUALIFIER = 36
# Spreads are ranked to the point, unless the target is longer than this.
_FINEST_SPREAD = 121
# A score has a chance of going on only if at least this share of cards have it.
_SELDOM = 1e-4


def _estimates(bounds: np.ndarray) -> list[Estimate]:
    return [Estimate(*row) for row in np.atleast_2d(bounds).tolist()]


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
        return _estimates(self._sample.chances(inside, below[starts] + above[stops]))

    def at_least(self, values: np.ndarray | int) -> list[Estimate]:
        return self.between(np.atleast_1d(values), self.values[-1:])

    def exactly(self, values: np.ndarray) -> list[Estimate]:
        return self.between(values, values)

    @property
    def mean(self) -> Estimate:
        means = np.round(self.values @ self._chances, 9) + 0.0
        return _estimates(self._sample.means(means, (self.values[0], self.values[-1])))[0]

    def middle(self, share: float) -> tuple[int, int]:
        """The shortest range that leaves no more than half of the rest beyond either end."""
        ends = np.searchsorted(self._chances[:, 0].cumsum(), [(1 - share) / 2, (1 + share) / 2])
        low, high = self.values[ends].tolist()
        return low, high


class Cards:
    """The cards of the first player of one match."""

    def __init__(self, part: Part, card: Card, level: Level) -> None:
        self.card, self.rules = card, part.setup.rules
        self.sample = Sample(part.played // part.setup.group, level)
        counts, hidden = part.tallies["spreads"], level.unseen_share(self.sample.groups)
        if len(set(part.setup.players)) == 1:  # Then every game counts for both roles.
            # Past a half, one role's extreme would only turn into the other's.
            dealing = with_extremes(counts.sum(axis=1), min(hidden, 0.5))
            as_pone = dealing[::-1]
        else:
            dealing = with_extremes(counts[:, 0], hidden)
            as_pone = with_extremes(counts[:, 1, ::-1], hidden)
        self._game = np.stack([dealing, as_pone])  # [role, spread + target, replicate]
        self._spreads = np.arange(-self.rules.target, self.rules.target + 1)
        won_with = game_points(self.rules.target - self._spreads, self.rules, club.SCALE)
        self._points = np.where(self._spreads > 0, won_with, 0)

    def _total(self, worths: np.ndarray, add_up: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """`[total, replicate]`, where each spread of a game is worth a whole number from 0 up."""
        game = np.zeros((2, worths.max() + 1, self._game.shape[-1]))
        for role, chances in zip(game, self._game, strict=True):
            np.add.at(role, worths, chances)
        return np.column_stack([add_up(one) for one in np.moveaxis(game, -1, 0)])

    def wins_in(self, card: Card) -> Total:
        return Total(self._total((self._spreads > 0).astype(int), card.total), 0, self.sample)

    def points_in(self, card: Card) -> Total:
        return Total(self._total(self._points, card.total), 0, self.sample)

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

    def standings(self, replicate: int, step: int) -> np.ndarray:
        """A card's chances by `[wins, skunks, spread]`, with each game's spread in steps.

        Only cards with equal wins are ranked by spread, so a game's can be counted from the least
        that a win or a loss can have. That halves the array.
        """
        won, target = self._spreads > 0, self.rules.target
        spreads = np.where(won, self._spreads - 1, self._spreads + target) // step
        game = np.zeros((2, 2, 2, spreads.max() + 1))
        ends = won.astype(int), (self._points == club.SKUNK).astype(int), spreads
        for role, chances in zip(game, self._game[..., replicate], strict=True):
            np.add.at(role, ends, chances)
        return self.card.joint_total(game)

    @property
    def replicates(self) -> range:
        return range(self._game.shape[-1])


class ScorecardStatistics:
    """`own` are the player's cards against the field, and `others` the field's among itself."""

    def __init__(self, run: Run, level: Level = DEFAULT_LEVEL) -> None:
        self.rules, self.level, self.parts = run.rules, level, run.parts
        self.setup, self.games = run.parts[MATCH].setup, run.parts[MATCH].played
        self.card = Card(run.settings["length"], run.settings["first_deal"])
        self.field: int = run.settings["field"]
        self.places = club.places(self.field)
        self.among_equals = len(set(self.setup.players)) == 1
        self.player, self.opponent = (
            [self.setup.players[0].name] * 2 if self.among_equals else self.setup.side_names
        )
        self.own = Cards(run.parts[MATCH], self.card, level)
        self.others = self.own if self.among_equals else None
        if FIELD in run.parts and run.parts[FIELD].played:
            self.others = Cards(run.parts[FIELD], self.card, level)
        record, skunks = run.settings["record"], run.settings["skunks"]
        self.record = record and Record(record[0], record[1], skunks and tuple(skunks), level)

    @cached_property
    def win_rate(self) -> Estimate:
        if self.among_equals:  # A sum a rounding error off a half would pass for an edge.
            return Estimate(0.5, 0.5, 0.5)
        return self.own.wins_in(Card(1, "cut")).at_least(1)[0]

    def twelve_points(self, cards: Cards) -> Estimate:
        return cards.night.at_least(club.RATED)[0]

    def grand_slam(self, cards: Cards) -> Estimate:
        return cards.wins_in(self.card._replace(length=club.NIGHT)).at_least(club.NIGHT)[0]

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
        own, others, length = self.own, self.others, self.card.length
        if not others or length > LONGEST_QUALIFIER:
            return None
        wins, skunks = np.indices((length + 1, length + 1))
        points = club.WIN * wins + (club.SKUNK - club.WIN) * skunks

        def chances(replicate: int, step: int) -> np.ndarray:
            mine = own.standings(replicate, step)
            theirs = mine if others is own else others.standings(replicate, step)
            return qualifying(mine, theirs, points, self.field, self.places)

        step = -(-self.rules.target // _FINEST_SPREAD)
        rough = np.stack([chances(k, step * length) for k in own.replicates], axis=-1)
        exact, first = chances(0, step)[..., None], rough[..., :1]
        scaled = np.where(first > 0, rough * exact / np.where(first > 0, first, 1), rough + exact)
        return scaled, min(own.sample, others.sample)

    @cached_property
    def top_quarter(self) -> Estimate | None:
        if not self._qualifying:
            return None
        if self.among_equals:
            return Estimate(*[self.places / self.field] * 3)
        chances, sample = self._qualifying
        return _estimates(sample.chances(*chances.sum(axis=1)))[0]

    @cached_property
    def _by_score(self) -> dict[int, Estimate]:
        if not self._qualifying:
            return {}
        chances, sample = self._qualifying
        scores = np.flatnonzero(chances[..., 0].sum(axis=0) > _SELDOM)
        found = _estimates(sample.chances(*chances[:, scores]))
        return dict(zip(scores.tolist(), found, strict=True))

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
