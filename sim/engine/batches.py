"""Making batches of games from their numbers, and playing them as single games or as series."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..game.series import game_points, parse_scale
from ..kernels.dealing import cut_for_deal
from ..kernels.gather import pick
from .deal import Batch, Deal, side_of
from .games import Outcome, play_games
from .hidden_cards import Points, draw_for_games
from .setup import LEG_SHIFT, Setup


class Observer:
    """Watches one batch being played, and tallies something about it.

    The batch's rows are the games `first`, `first + 1` and so on, in whole duplicate groups. In a
    run of series a row is a series, and `games` is called once for each leg.
    """

    def __init__(self, setup: Setup, first: int, count: int) -> None:
        self.setup, self.first, self.count = setup, first, count

    def deal(self, deal: Deal) -> None:
        """A deal has been played in every game still going: the rows `deal.rows`."""

    def games(self, outcome: Outcome) -> None:
        """Every game has ended."""

    def series(self, winner: np.ndarray, points: np.ndarray) -> None:
        """Every series has ended, with these winning sides and game points `[side, row]`."""

    def tallies(self) -> dict[str, Any]:
        return {}

    def rows(self) -> dict[str, Any]:
        """Frames to keep on disk, by kind."""
        return {}


def make_batch(setup: Setup, first: int, count: int) -> Batch:
    """The games numbered from `first`: their cards' keys, seatings, dealers and scores."""
    rules, games = setup.rules, np.arange(first, first + count, dtype=np.uint64)
    packs = games // np.uint64(setup.group)
    turn = np.roll(np.array(setup.seatings, np.int8).T, -(first % len(setup.seatings)), axis=1)
    seating = np.ascontiguousarray(np.tile(turn, -(-count // turn.shape[1]))[:, :count])
    dealer, cuts = np.full(count, setup.first_dealer, np.int8), None
    if setup.first_deal == "cut":
        dealer, cuts = cut_for_deal(setup.seed, packs, rules)
    batch = Batch(games, packs, seating, dealer, _starting_scores(setup, dealer), cuts)
    if setup.fixes_cards:
        _script_first_deal(setup, batch)
    return batch


def _script_first_deal(setup: Setup, batch: Batch) -> None:
    """Give a batch the first deal of the setup's starting point."""
    points, which = Points([setup.starting_point], setup.rules), np.zeros(len(batch), np.intp)
    players = np.roll(batch.seating, -setup.first_dealer, axis=0)
    batch.script = draw_for_games(setup, points, batch.packs, players)
    if setup.start:
        batch.scores = np.roll(points.scores_at_deal(which, batch.script), setup.first_dealer, 0)


def _starting_scores(setup: Setup, dealer: np.ndarray) -> np.ndarray:
    rules = setup.rules
    if setup.start:
        return np.repeat(np.array(setup.start.scores, np.int16)[:, None], len(dealer), axis=1)
    sides = np.arange(rules.sides, dtype=np.int8)[:, None]
    return (sides != side_of(dealer, rules.sides)) * np.int16(rules.head_start)


def play_batch(setup: Setup, first: int, count: int, observers: Sequence[Observer]) -> None:
    """Play the games, or the series, numbered from `first`."""
    strategies = [player.strategy() for player in setup.players]

    def watch(deal: Deal) -> None:
        for observer in observers:
            observer.deal(deal)

    def play(batch: Batch, rows: np.ndarray) -> Outcome:
        outcome = play_games(setup, strategies, batch, rows, watch)
        for observer in observers:
            observer.games(outcome)
        return outcome

    batch, rows = make_batch(setup, first, count), np.arange(count)
    if not (series := setup.series):
        play(batch, rows)
        return
    progress, points = np.zeros((2, setup.rules.sides, count), np.int32)
    while len(rows):
        outcome = play(batch, rows)
        won, lowest = outcome.scores == setup.rules.target, outcome.scores.min(axis=0)
        progress += won * game_points(lowest, setup.rules, series.scale_of_goal)
        points += won * game_points(lowest, setup.rules, parse_scale(series.scale))
        rows = np.flatnonzero(progress.max(axis=0) < series.goal)
        batch = _next_leg(setup, batch, outcome, series.next_deal)
    for observer in observers:
        observer.series(progress.argmax(axis=0), points)


def _next_leg(setup: Setup, batch: Batch, outcome: Outcome, next_deal: str) -> Batch:
    players, sides = setup.rules.players, setup.rules.sides
    step = np.int8(1)
    if next_deal == "loser":
        # The first seat clockwise from the last first dealer that has the lowest score.
        by_place = [pick(outcome.scores, outcome.sides[k % sides]) for k in range(1, sides + 1)]
        step = 1 + np.argmin(by_place, axis=0).astype(np.int8)
    dealer, leg = (batch.first_dealer + step) % players, np.uint64(1 << LEG_SHIFT)
    scores = _starting_scores(setup, dealer)
    return Batch(batch.games + leg, batch.packs + leg, batch.seating, dealer, scores)
