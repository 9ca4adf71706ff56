"""What a match counts: how games end, the points of each deal, and who takes a series."""

from bisect import bisect_right
from functools import cache
from itertools import product

import numpy as np

from ..engine.batches import Observer
from ..engine.deal import DEALER, Deal, Phase
from ..engine.games import Outcome
from ..engine.setup import Setup
from ..kernels.compiled import int16, kernel, uint8, uint32
from ..kernels.gather import pick
from .lead_tally import LeadTally
from .moments import moments_of, products_of
from .tallies import Moments, Tallies, add
from .tally_names import DEAL_ITEMS, FAR_FROM_TARGET, PHASES, snapshot_counts, snapshot_marks


def _sum_type(setup: Setup) -> type:
    """16 bits hold one ordinary game's counts, but not a series or a game with missed points."""
    return np.int32 if setup.series or setup.overlooks else np.int16


@kernel
def _histogram(values: np.ndarray, size: int) -> np.ndarray:
    counts = np.zeros(size, np.int64)
    for i in range(len(values)):
        counts[uint32(values[i])] += 1
    return counts


class GameTally(Observer):
    """How games end. A side's `place` counts clockwise from the first dealer's side, place 0."""

    def __init__(self, setup: Setup, first: int, count: int) -> None:
        super().__init__(setup, first, count)
        self.counts: dict[str, np.ndarray] = {}
        self.histograms: Tallies = {}

    def _ends(self, outcome: Outcome) -> dict[str, np.ndarray]:
        rules, scores, played = self.setup.rules, outcome.scores, outcome.phase >= 0
        sides, lowest = range(rules.sides), outcome.scores.min(axis=0)
        won = scores == rules.target
        counts = {"games": played, "deals": outcome.deals}
        for side, place in product(sides, sides):
            counts[f"sat/{side}/{place}"] = sat = (outcome.sides[place] == side) & played
            counts[f"won/{side}/{place}"] = sat & won[side]
        by_place = np.stack([pick(scores, side) for side in outcome.sides])
        for name, line in ("skunk", rules.skunk_line), ("double", rules.double_skunk_line):
            for side in sides:
                counts[f"{name}_given/{side}"] = won[side] & (lowest <= line)
                counts[f"{name}_taken/{side}"] = played & (scores[side] <= line)
                counts[f"{name}_taken_at/{side}"] = played & (by_place[side] <= line)
        for side in sides:
            counts[f"score/{side}"] = scores[side]
            counts[f"stink_hole/{side}"] = played & (scores[side] == rules.target - 1)
        return counts | {f"won_in/{name}": outcome.phase == k for k, name in enumerate(PHASES)}

    def games(self, outcome: Outcome) -> None:
        ends, target = self._ends(outcome), self.setup.rules.target
        if self.setup.series:
            ends = {name: self.counts.get(name, 0) + ends[name].astype(np.int32) for name in ends}
        self.counts = ends
        scores, deals = outcome.scores, outcome.deals
        if not (played := outcome.phase >= 0).all():
            scores, deals = scores.compress(played, axis=1), deals[played]
        # A side's margin is over the best of the others: negative when it loses.
        margins = [s - np.delete(scores, k, 0).max(axis=0) for k, s in enumerate(scores)]
        histograms = {
            "final_scores": np.stack([_histogram(side, target + 1) for side in scores]),
            "margins": np.stack([_histogram(side + target, 2 * target + 1) for side in margins]),
            "game_lengths": _histogram(deals, int(deals.max()) + 1),
        }
        self.histograms = add(self.histograms, histograms)

    def series(self, winner: np.ndarray, points: np.ndarray) -> None:
        self.counts["series"] = np.ones_like(winner)
        for side, side_points in enumerate(points):
            self.counts[f"series_won/{side}"] = winner == side
            self.counts[f"game_points/{side}"] = side_points

    def tallies(self) -> Tallies:
        counts = np.array(list(self.counts.values()), _sum_type(self.setup))
        names, by_stretch = ("groups", *self.counts), self._products_by_stretch(counts)
        weights = _snapshot_weights(names, self.setup.rules.sides)
        # For convergence: moments of games and wins in each stretch.
        snapshots = np.zeros((max(by_stretch) + 1, len(weights), len(weights)), np.int64)
        for k, products in by_stretch.items():
            snapshots[k] = weights @ products @ weights.T
        moments = Moments(names, np.sum(list(by_stretch.values()), axis=0))
        return {"games": moments, "snapshots": snapshots, **self.histograms}

    def _products_by_stretch(self, counts: np.ndarray) -> dict[int, np.ndarray]:
        """A stretch is the groups between two snapshots' marks."""
        group, marks = self.setup.group, snapshot_marks()
        start, end = self.first // group, (self.first + self.count) // group
        return {
            k: products_of(
                counts[:, max(marks[k] - start, 0) * group : (marks[k + 1] - start) * group], group
            )
            for k in range(bisect_right(marks, start) - 1, bisect_right(marks, end - 1))
        }


@cache
def _snapshot_weights(names: tuple[str, ...], sides: int) -> np.ndarray:
    named = Moments(names, np.empty(0))
    return np.array([named.weights(pattern) for pattern in snapshot_counts(sides)], np.int64)


def far_from_target(deal: Deal) -> np.ndarray:
    """Whether each game's deal is a fair sample: chosen by where it starts, and not cut short."""
    return deal.scores_at_deal.max(axis=0) <= deal.rules.target - FAR_FROM_TARGET


@kernel
def _count_points(
    points: np.ndarray, players: np.ndarray, counted: np.ndarray, sums: np.ndarray, seen: np.ndarray
) -> None:
    """Add one item of one position to each player's sums, `[player, game]`, and histogram."""
    wanted = counted.view(np.int8)
    for player in range(len(sums)):
        so_far = sums[player]
        for i in range(len(points)):
            gain = points[i]
            so_far[i] += gain if (players[i] == uint8(player)) & (wanted[i] != 0) else uint8(0)
    if len(seen):
        bins = np.empty(len(points), np.uint16)
        for i in range(len(points)):
            bins[i] = ((int16(players[i]) * 2 + wanted[i]) * 128 + points[i]) * 4
        # Four copies of each bin, so that a run of equal scores does not wait on one counter.
        for i in range(len(points)):
            seen[uint32(bins[i] + (i & 3))] += 1


@kernel
def _add_at(array: np.ndarray, games: np.ndarray, values: np.ndarray) -> None:
    """`array[:, games] += values`, for rising `games`, a run of consecutive games at a time."""
    start = 0
    for end in range(1, len(games) + 1):
        if end == len(games) or games[end] != games[end - 1] + 1:
            for k in range(len(array)):
                sums, some = array[k, uint32(games[start]) :], values[k, start:end]
                for i in range(len(some)):
                    sums[i] += some[i]
            start = end


class DealTally(Observer):
    """Points a deal, by player and role, over the deals that start far from the target.

    Deals are picked by where they start, never by how they end: a game's last deal is cut short,
    and dropping just that one would bias the rest.
    """

    def __init__(self, setup: Setup, first: int, count: int) -> None:
        super().__init__(setup, first, count)
        players = setup.rules.players
        self.sums = np.zeros((len(DEAL_ITEMS), players, count), _sum_type(setup))
        self.seen = np.zeros((len(DEAL_ITEMS), players, 2, 128, 4), np.int64)

    def deal(self, deal: Deal) -> None:
        counted = far_from_target(deal)
        points, players, sums, rows = deal.points, deal.players, self.sums, deal.rows
        if not (wanted := np.count_nonzero(counted)):
            return
        if wanted < len(deal) // 16:
            some = counted.nonzero()[0]
            points, players, counted = points.take(some, -1), players.take(some, -1), counted[some]
            rows = rows[some]
        if gaps := len(rows) < self.count:
            sums = np.zeros((*sums.shape[:2], len(rows)), sums.dtype)
        for k, (role, phase) in enumerate(DEAL_ITEMS):
            for position in [DEALER] if role == "dealer" else range(DEALER + 1, len(players)):
                if phase == "deals":
                    item, seen = counted.view(np.int8), self.seen[:0]
                else:
                    item, seen = points[Phase[phase.upper()], position], self.seen[k]
                _count_points(item, players[position], counted, sums[k], seen.ravel())
        if gaps:
            _add_at(self.sums.reshape(-1, self.count), rows, sums.reshape(-1, len(rows)))

    def tallies(self) -> Tallies:
        players = range(self.setup.rules.players)
        names = [f"{phase}/{role}/{player}" for role, phase in DEAL_ITEMS for player in players]
        moments = moments_of(names, self.sums.reshape(len(names), -1), self.setup.group)
        seen = self.seen[:, :, 1].sum(axis=-1)
        return {"deals": moments, "deal_points": seen[..., : 1 + seen.nonzero()[2].max(initial=0)]}


class MugginsTally(Observer):
    """The points that each player missed, and took from others, before the game was won."""

    def __init__(self, setup: Setup, first: int, count: int) -> None:
        super().__init__(setup, first, count)
        self.sums = np.zeros((2, setup.rules.players, count), np.int64)
        self.played = np.zeros(count, np.int64)

    def deal(self, deal: Deal) -> None:
        for moment, claim in enumerate(deal.claims):
            points = claim.points if claim.muggins else claim.missed
            if points is not None:
                in_time = (deal.won_at < 0) | (deal.won_at >= moment)
                player = pick(deal.players, claim.position)
                self.sums[int(claim.muggins), player, deal.rows] += points * in_time

    def games(self, outcome: Outcome) -> None:
        self.played += outcome.phase >= 0

    def tallies(self) -> Tallies:
        players = range(self.setup.rules.players)
        names = [f"{what}/{player}" for what in ("missed", "taken") for player in players]
        counts = np.vstack([self.played, *self.sums])
        return {"muggins": moments_of(["games", *names], counts, self.setup.group)}


def match_observers(setup: Setup) -> tuple[type[Observer], ...]:
    always = GameTally, DealTally, LeadTally
    return (*always, MugginsTally) if setup.overlooks else always
