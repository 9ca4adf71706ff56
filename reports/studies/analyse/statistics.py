"""What an analysis finds: a ledger for each game, which is stored, and every figure from those.

For either player, in chances of winning:

    result = start + luck - own cost + opponent's cost + miscounts
"""

from __future__ import annotations

from collections import Counter
from functools import cached_property
from itertools import product
from math import hypot
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ....sim.observers.paired import half_width_of
from ....sim.observers.tallies import Moments
from ....sim.storage.runs import Run
from ....strategies.pricing import grade
from ...render.sections import estimate_table
from ...stats import habits
from ...stats.confidence import DEFAULT_LEVEL, Level
from ...stats.estimates import Estimate, mean, rate
from ..review.habits import HABITS, LEAST_TIMES

if TYPE_CHECKING:
    import polars as pl

MOMENTS = ("start", "dealt", "thrown", "cut")  # of a deal, at which the chance is valued
USUAL_OPPONENT = "club"
MOST_ROLLOUT_DEALS = 100_000  # of one rollout
_PARTS = 1_000_000  # Moments are whole numbers, so chances are counted in these parts of a win.
_SIGNED = ("luck", "miscounts", "play")  # The other terms lie between 0 and 1.


def picking_deals(deals: int) -> int:
    """The deals that pick a best choice, which `deals` others then price.

    A few dozen are enough to show up a blunder of `champion`'s own near the end of a game.
    """
    return max(deals // 4, min(deals, 32))


class Decision(NamedTuple):
    """A throw, or a card when more than one rank could be played. Cards are as written."""

    deal: int  # from 1
    seat: int
    decision: str  # "discarding" or "pegging"
    position: str  # as it stood then, the chooser's own score first
    hand: str
    pile: str
    chosen: str
    best: str
    cost: float = 0.0  # the chance of winning given up
    variance: float = 0.0  # of that estimate
    points: float = 0.0  # the mean net points given up
    habit: int | None = None  # an index in review's HABITS, unless the choice was the best
    samples: int | None = None  # the independent ones among the deals that priced it

    @property
    def habit_name(self) -> str | None:
        return None if self.habit is None else HABITS[self.habit][1]

    def in_words(self) -> str:
        """`at 12-9*, after 7 4, holding 4 9 K, play 4, not 9`."""
        verb = "throw" if self.decision == "discarding" else "play" if self.pile else "lead"
        held = f"after {self.pile}, holding" if self.pile else "holding"
        return f"at {self.position}, {held} {self.hand}, {verb} {self.best}, not {self.chosen}"


class Ledger(NamedTuple):
    """Chances, luck and miscounts are seat 0's."""

    title: str
    players: list[str]
    scores: list[int]  # at the end
    winner: int | None
    pack: str  # the first deal's cards, which duplicate games share
    chances: list[float]  # at each of the MOMENTS of every deal, and at the end
    miscounted: float
    miscounts: list[str]
    unknown_throws: list[int]  # by seat
    unsuited: bool
    decisions: list[Decision]
    # The luck of the whole hands and the starters alone, whose mean is zero however anyone plays.
    luck_removed: float = 0.0

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Ledger:
        return cls(**data)._replace(decisions=[Decision(*one) for one in data["decisions"]])

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"decisions": [list(one) for one in self.decisions]}

    @property
    def deals(self) -> int:
        return len(self.chances) // len(MOMENTS)

    def chances_of(self, seat: int) -> list[float]:
        return [1 - chance for chance in self.chances] if seat else self.chances

    def cost(self, seat: int, decision: str | None = None) -> float:
        own = (one for one in self.decisions if one.seat == seat)
        return sum((one.cost for one in own if decision in (None, one.decision)), 0.0)

    def account(self, seat: int) -> dict[str, float]:
        """Every term of the sum above, with the parts of luck and of cost."""
        chances = self.chances_of(seat)
        start, dealt, thrown, cut = (sum(chances[k : -1 : len(MOMENTS)]) for k in range(4))
        miscounts = -self.miscounted if seat else self.miscounted
        own, other = self.cost(seat), self.cost(1 - seat)
        luck = chances[-1] - chances[0] + own - other - miscounts
        return {
            "start": chances[0],
            "luck": luck,
            "luck/deal": dealt - start,
            "luck/starter": cut - thrown,
            "luck/unseen": luck - (dealt - start) - (cut - thrown),
            "cost": own,
            "cost/discarding": self.cost(seat, "discarding"),
            "cost/pegging": self.cost(seat, "pegging"),
            "opponents_cost": other,
            "miscounts": miscounts,
            "result": chances[-1],
        }


class Habit(NamedTuple):
    decision: str
    habit: str
    times: int
    cost: Estimate  # a game, in an interval that allows for picking it from many
    example: str  # its costliest case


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
        removed = self.ledgers[game].luck_removed * (-1 if seat else 1)
        adjusted = terms["result"] - removed
        return terms | {"play": play, "luck_removed": removed, "adjusted_win_rate": adjusted}

    def error_of_play(self, game: int) -> float:
        """Half the interval of one game's `play`, and so of its `luck`, from the rollouts."""
        variance = sum(one.variance for one in self.ledgers[game].decisions)
        return float(half_width_of(variance, self.deals, self.level.value, 1, 1.0))

    def throws(self, name: str) -> tuple[int, int]:
        """How many of a player's throws the record leaves out, and how many were made."""
        own = [(self.ledgers[game], seat) for game, seat in self._seats[name]]
        return sum(g.unknown_throws[seat] for g, seat in own), sum(g.deals for g, _ in own)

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
        unknown, made = self.throws(name)
        if unknown == made:
            found["cost/discarding"] = None
        # Between very unequal players, the luck that is left can carry it past 0 or 1.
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
        samples = max(decision.samples or self.deals, 2)
        half = float(half_width_of(decision.variance, samples, self.level.value, 1, 1.0))
        return Estimate(decision.cost, decision.cost - half, decision.cost + half)

    def grade_of(self, decision: Decision) -> str | None:
        return grade(decision.cost, decision.cost - self.cost_of(decision).low)

    def errors(self, game: int) -> list[Decision]:
        """The choices that have a grade, the costliest first."""
        return sorted(filter(self.grade_of, self.departures(game)), key=lambda one: -one.cost)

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
                game, worst = max(own, key=lambda case: self.cost_of(case[1]).low)
                example = f"{self.ledgers[game].title}, {worst.in_words()}"
                found.append(Habit(*HABITS[k], int(sums[0]), cost, example))
        return sorted(found, key=lambda one: -one.cost.value)

    @cached_property
    def habits(self) -> dict[str, list[Habit]]:
        """By name, the habits that recur and cost something, the costliest first."""
        return {name: self._habits(name) for name in self.names}

    def tables(self) -> dict[str, pl.DataFrame]:
        """Games are numbered from 0, in the order read."""
        import polars as pl

        def frame(rows: list[Any], columns: str) -> pl.DataFrame:
            types = dict.fromkeys(("game", "deal", "times"), pl.Int64)
            types |= dict.fromkeys(("points", "chance", *Estimate._fields), pl.Float64)
            schema = {name: types.get(name, pl.String) for name in columns.split()}
            return pl.DataFrame(rows, schema, orient="row")

        games, decisions, chances, miscounts = [], [], [], []
        for game, ledger in enumerate(self.ledgers):
            for seat, name in enumerate(ledger.players):
                head = {"game": game, "title": ledger.title, "player": name}
                games.append(head | {"score": ledger.scores[seat]} | self.account(game, seat))
            for one in ledger.decisions:
                made = one.decision, one.position, one.hand, one.pile, one.chosen, one.best
                price = one.habit_name, self.grade_of(one), one.points, *self.cost_of(one)
                decisions.append((game, one.deal, ledger.players[one.seat], *made, *price))
            seat = self.main_seat(game)
            moments = [*product(range(1, ledger.deals + 1), MOMENTS), (ledger.deals, "end")]
            for moment, chance in zip(moments, ledger.chances_of(seat), strict=True):
                chances.append((game, ledger.players[seat], *moment, chance))
            miscounts += [(game, said) for said in ledger.miscounts]
        players = [(name, *one) for name, by in self.players.items() for one in by.items()]
        habits = [
            (name, one.decision, one.habit, one.times, *one.cost, one.example)
            for name, some in self.habits.items()
            for one in some
        ]
        choice = "decision position hand pile chosen best habit grade points"
        return {
            "players": estimate_table(["player", "statistic"], players),
            "games": pl.DataFrame(games, infer_schema_length=None),
            "decisions": frame(decisions, f"game deal player {choice} value low high"),
            "chances": frame(chances, "game player deal moment chance"),
            "habits": frame(habits, "player decision habit times value low high example"),
            "miscounts": frame(miscounts, "game miscount"),
        }
