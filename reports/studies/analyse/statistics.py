"""Every figure of an analysis, from its ledgers."""

from collections import Counter
from functools import cached_property
from math import hypot
from typing import NamedTuple

import numpy as np

from ....sim.observers.paired import half_width_of
from ....sim.observers.tallies import Moments
from ....sim.storage.runs import Run
from ...stats import habits
from ...stats.confidence import DEFAULT_LEVEL, Level
from ...stats.estimates import Estimate, mean, rate
from ..review.habits import HABITS, LEAST_TIMES
from .ledger import Decision, Ledger

_PARTS = 1_000_000  # Moments are whole numbers, so chances are counted in these parts of a win.
_SIGNED = ("luck", "miscounts", "play")  # The other terms lie between 0 and 1.


class Habit(NamedTuple):
    decision: str
    habit: str
    times: int
    cost: Estimate  # a game, in an interval that allows for picking it from many
    example: tuple[int, Decision]  # its costliest case, with the game's number


class AnalyseStatistics:
    """Each player's luck and cost a game. The sample is the game, or the pair of duplicates."""

    def __init__(self, run: Run, level: Level = DEFAULT_LEVEL) -> None:
        self.run, self.level, self.deals = run, level, run.settings["deals"]
        self.ledgers = [Ledger.from_json(one) for one in run.state["ledgers"]]
        self.games = Counter(name for one in self.ledgers for name in one.players)
        self.names = [name for name, _ in self.games.most_common()]

    @property
    def single(self) -> bool:
        return len(self.ledgers) == 1

    def game_name(self, game: int) -> str:
        return self.ledgers[game].title

    def main_seat(self, game: int) -> int:
        """The seat from which a game is shown: that of the player with more games."""
        first, second = map(self.names.index, self.ledgers[game].players)
        return int(second < first)

    @cached_property
    def groups(self) -> list[int]:
        """Each game's sample. A game that is dealt an earlier one's cards again joins it."""
        unpaired, groups = dict[str, int](), []
        for game, one in enumerate(self.ledgers):
            groups.append(unpaired.pop(one.pack, game))
            if groups[-1] == game:
                unpaired[one.pack] = game
        return groups

    @cached_property
    def _seats(self) -> dict[str, list[tuple[int, int]]]:
        """Each player's games, with the seat."""
        seats = {name: [] for name in self.names}
        for game, one in enumerate(self.ledgers):
            for seat, name in enumerate(one.players):
                seats[name].append((game, seat))
        return seats

    def account(self, game: int, seat: int) -> dict[str, float]:
        terms = self.ledgers[game].account(seat)
        play = terms["opponents_cost"] - terms["cost"]
        return terms | {"play": play, "adjusted_win_rate": terms["result"] - terms["luck"]}

    @cached_property
    def _worst_blunder(self) -> float:
        return max([0.0, *(one.cost for ledger in self.ledgers for one in ledger.decisions)])

    def _with_unseen_blunders(self, cost: Estimate, groups: int) -> Estimate:
        """A few blunders near the end of a game are much of any cost, and a season that is short of
        them has both a low mean and a low variance. So the upper end also allows for as many as
        chance could have hidden, each as costly as the worst that anyone was seen to make.
        """
        unseen = self.level.unseen_share(groups) * self._worst_blunder
        high = cost.value + hypot(cost.high - cost.value, unseen)
        return cost._replace(high=max(cost.high, min(high, 1.0)))

    def _estimates(self, name: str) -> dict[str, Estimate | None]:
        sums: dict[int, np.ndarray] = {}
        for game, seat in self._seats[name]:
            winner, terms = self.ledgers[game].winner, self.account(game, seat)
            parts = [round(_PARTS * term) for term in terms.values()]
            counts = np.array([1, winner is not None, winner == seat, *parts], object)
            sums[self.groups[game]] = sums.get(self.groups[game], 0) + counts
        rows, terms = np.array([[1, *row] for row in sums.values()], object), self.account(0, 0)
        moments = Moments(("groups", "games", "finished", "won", *terms), rows.T @ rows)
        per_game = _PARTS * moments.weights("games")
        found = {"win_rate": rate(moments, "won", "finished", level=self.level)} | {
            term: mean(moments, term, per_game, (-term.startswith(_SIGNED), 1), self.level)
            for term in terms
        }
        for term, cost in found.items():
            if cost and "cost" in term:
                found[term] = self._with_unseen_blunders(cost, len(sums))
        # Between very unequal players, the noise in the costs can carry it past 0 or 1.
        if adjusted := found["adjusted_win_rate"]:
            found["adjusted_win_rate"] = Estimate(*(min(max(end, 0.0), 1.0) for end in adjusted))
        return found

    @cached_property
    def players(self) -> dict[str, dict[str, Estimate | None]]:
        """By name, the `win_rate` and the mean a game of each term of the account."""
        return {name: self._estimates(name) for name in self.names}

    def wins(self, name: str) -> int:
        return sum(self.ledgers[game].winner == seat for game, seat in self._seats[name])

    def cost_of(self, decision: Decision) -> Estimate:
        """With the error of its rollout. The best choice costs nothing by definition."""
        if decision.habit is None:
            return Estimate(0.0, 0.0, 0.0)
        half = float(half_width_of(decision.variance, self.deals, self.level.value, 1, 1.0))
        return Estimate(decision.cost, decision.cost - half, decision.cost + half)

    def departures(self, game: int) -> list[Decision]:
        """The choices that were not the best, in order."""
        return [one for one in self.ledgers[game].decisions if one.habit is not None]

    def _habits(self, name: str) -> list[Habit]:
        games = Counter(self.groups[game] for game, _ in self._seats[name])
        cases = [
            (game, one)
            for game, seat in self._seats[name]
            for one in self.departures(game)
            if one.seat == seat
        ]
        if len(games) < 2 or not cases:
            return []
        groups = [self.groups[game] for game, _ in cases]
        columns = (
            [one.habit for _, one in cases],
            groups,
            [round(_PARTS * one.cost) for _, one in cases],
            [games[group] for group in groups],
        )
        habit, group, loss, exposure = map(np.array, columns)
        exposures, found = (games.total(), sum(n * n for n in games.values())), []
        for k, sums in enumerate(habits.habit_sums(habit, group, loss, exposure, len(HABITS))):
            if sums[0] >= LEAST_TIMES and sums[1] > 0:
                parts = habits.cost(sums, len(games), *exposures, len(HABITS), self.level)
                cost = Estimate(*(end / _PARTS for end in parts))
                cost = self._with_unseen_blunders(cost, len(games))
                # The lower end favours a case that is surely costly over one that was unlucky.
                own = (case for case in cases if case[1].habit == k)
                example = max(own, key=lambda case: self.cost_of(case[1]).low)
                found.append(Habit(*HABITS[k], int(sums[0]), cost, example))
        return sorted(found, key=lambda one: -one.cost.value)

    @cached_property
    def habits(self) -> dict[str, list[Habit]]:
        """By name, the habits that recur and cost something, the costliest first."""
        return {name: self._habits(name) for name in self.names}
