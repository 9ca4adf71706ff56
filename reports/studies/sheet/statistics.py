"""A sheet's figures, each with what equals would show at the same tables."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ....sim.game.score_sheets import Game
from ....sim.observers.tallies import Moments
from ....sim.storage.runs import Run
from ...render.sections import estimate_table
from ...stats.confidence import Level
from ...stats.estimates import Estimate, complement, mean, share
from ...stats.records import at_least, exact_share, games_to_know, streak_chances

if TYPE_CHECKING:
    import polars as pl

MARGIN_STEP = 5


class Compared(NamedTuple):
    """A figure of the sheet, the games that it rests on, and the same figure between equals."""

    found: Estimate
    games: int
    equals: Estimate

    @property
    def direction(self) -> int:
        """1 if it is clearly above that of equals, -1 if clearly below, and else 0."""
        return (self.found.low > self.equals.high) - (self.found.high < self.equals.low)


class Streak(NamedTuple):
    longest: int
    usual: tuple[int, int]  # an equal's longest is within these, at the confidence level
    by_luck: float  # the chance that an equal has one as long


class Standing(NamedTuple):
    """One player's results."""

    games: int
    wins: int
    win_rate: Estimate
    equal_win_rate: float  # that of an equal who dealt first in the same games
    by_luck: float  # the chance that such an equal is as far ahead of that, or as far behind
    verdict: str
    games_to_know: int | None
    skunks: int | None  # given
    skunked: int | None
    margin: Estimate | None  # of its wins
    dealing_first: Estimate | None
    not_dealing_first: Estimate | None
    streak: Streak


def _share(events: Sequence[bool], level: Level) -> Estimate | None:
    return exact_share(sum(events), (len(events), 0), (1, 1), level) if events else None


def _mean(counts: np.ndarray, level: Level) -> Estimate | None:
    """Of a histogram of margins, from 0 up."""
    values = np.stack([np.ones(len(counts), int), np.arange(len(counts))])
    moments = Moments(("games", "margin"), (values * counts) @ values.T)
    return mean(moments, "margin", limits=(1, len(counts) - 1), level=level)


class SheetStatistics:
    def __init__(self, run: Run, level: Level) -> None:
        self.rules, self.level, self.player = run.rules, level, run.players[0].name
        self.names: list[str] = run.settings["names"]
        self.file: str | None = run.settings["file"]
        self.remarks: list[str] = run.settings["notes"]
        self.results = [Game(tuple(players), *rest) for players, *rest in run.settings["results"]]
        self.simulated = sum(part.played for part in run.parts.values())
        # `[whether the first dealer won, margin]`, by the number of players.
        self._equals = {
            part.setup.rules.sides: np.pad(part.tallies["results"][:, ::-1], ((0, 0), (1, 0)))
            for part in run.parts.values()
            if part.played
        }

    def _between_equals(self, size: int) -> np.ndarray:
        """A run that was cut short may have no games at some table."""
        return self._equals.get(size, np.zeros((2, self.rules.target + 1), int))

    def _rate(self, events: np.ndarray, counts: np.ndarray) -> Estimate:
        games = int(counts.sum())
        return share(int(events.sum()), games, self.level) if games else Estimate(0.5, 0, 1)

    def _compared(
        self,
        found: Estimate | None,
        games: Sequence[Game],
        figure: Callable[[np.ndarray], Estimate | None],
    ) -> Compared | None:
        if not found:
            return None
        sizes = Counter(len(game.players) for game in games)
        each = [figure(self._between_equals(size)) or (1, 1, self.rules.target) for size in sizes]
        equals = np.average(np.array(each), axis=0, weights=list(sizes.values()))
        return Compared(found, len(games), Estimate(*equals.tolist()))

    @cached_property
    def first_crib(self) -> Compared | None:
        games = [game for game in self.results if game.dealer is not None]
        found = _share([game.dealer == game.winner for game in games], self.level)
        return self._compared(found, games, lambda counts: self._rate(counts[1], counts))

    @cached_property
    def skunk_rate(self) -> Compared | None:
        games = [game for game in self.results if game.skunk is not None]
        found = _share([bool(game.skunk) for game in games], self.level)
        least = self.rules.target - self.rules.skunk_line
        return self._compared(found, games, lambda counts: self._rate(counts[:, least:], counts))

    def _margins(self, games: Sequence[Game]) -> np.ndarray:
        target = self.rules.target
        margins = [target - game.lowest for game in games if game.lowest is not None]
        return np.bincount(np.array(margins, int), minlength=target + 1)

    @cached_property
    def margin(self) -> Compared | None:
        games = [game for game in self.results if game.lowest is not None]
        found = _mean(self._margins(games), self.level)
        return self._compared(found, games, lambda counts: _mean(counts.sum(axis=0), self.level))

    @cached_property
    def margin_bands(self) -> list[tuple[int, int, int, float]]:
        """The least and the most margin, the sheet's games, and how many equals would have."""
        sizes = Counter(len(game.players) for game in self.results if game.lowest is not None)
        found, expected = self._margins(self.results), np.zeros(self.rules.target + 1)
        for size, games in sizes.items():
            counts = self._between_equals(size).sum(axis=0)
            expected += games * counts / max(counts.sum(), 1)
        widest = max(np.flatnonzero(found + (expected > 0.001 * expected.max())), default=0)
        bands = [slice(least, least + MARGIN_STEP) for least in range(1, widest + 1, MARGIN_STEP)]
        return [(b.start, b.stop - 1, int(found[b].sum()), float(expected[b].sum())) for b in bands]

    @cached_property
    def _dealer_wins(self) -> dict[int, Estimate]:
        tables = {size: self._between_equals(size) for size in (2, 3, 4)}
        return {size: self._rate(counts[1], counts) for size, counts in tables.items()}

    def _chance(self, player: int, game: Game) -> Sequence[float]:
        """That an equal wins it, as an estimate."""
        size = len(game.players)
        if game.dealer is None:
            return (1 / size,) * 3
        dealer = self._dealer_wins[size]
        return dealer if game.dealer == player else [n / (size - 1) for n in complement(dealer)]

    @cached_property
    def _histories(self) -> dict[int, tuple[list[Game], np.ndarray, np.ndarray]]:
        """Each player's games, whether it won each, and an equal's `[value or end, game]`."""
        own = {player: list[Game]() for player in range(len(self.names))}
        for game in self.results:
            for player in game.players:
                own[player].append(game)
        return {
            player: (
                games,
                np.array([game.winner == player for game in games]),
                np.array([self._chance(player, game) for game in games]).T,
            )
            for player, games in own.items()
            if games
        }

    @property
    def comparisons(self) -> int:
        """With two players, one's results are the other's."""
        return len(self._histories) if len(self._histories) > 2 else 1

    @cached_property
    def players(self) -> dict[str, Standing]:
        return {self.names[player]: self._standing(player) for player in self._histories}

    @property
    def leader(self) -> str:
        """Whose wins are the hardest to put down to luck."""
        ahead = {n: s for n, s in self.players.items() if s.win_rate.value >= s.equal_win_rate}
        return min(ahead or self.players, key=lambda name: self.players[name].by_luck)

    def _standing(self, player: int) -> Standing:
        (games, won, (chances, lows, highs)), level = self._histories[player], self.level
        wins, equal = int(won.sum()), float(chances.mean())
        edge = round(wins / len(games) - equal, 12)
        # The ends of the simulated chances are taken, so that their error cannot make a verdict.
        luck = at_least(wins, highs) if edge >= 0 else at_least(len(games) - wins, 1 - lows)
        clear = luck < level.alpha / 2 / self.comparisons
        spread = float((chances * (1 - chances)).mean())
        skunks = [game.winner == player for game in games if game.skunk]
        known = any(game.skunk is not None for game in games)
        dealt = [
            (game.dealer == player, game.winner == player)
            for game in games
            if game.dealer is not None
        ]
        return Standing(
            games=len(games),
            wins=wins,
            win_rate=exact_share(wins, (len(games), 0), (1, 1), level),
            equal_win_rate=equal,
            by_luck=luck,
            verdict="undecided" if not clear else "better" if edge > 0 else "worse",
            games_to_know=games_to_know(edge, spread, level) if edge else None,
            skunks=sum(skunks) if known else None,
            skunked=sum(not given for given in skunks) if known and self.is_pairs else None,
            margin=_mean(self._margins([g for g in games if g.winner == player]), level),
            dealing_first=_share([won for first, won in dealt if first], level),
            not_dealing_first=_share([won for first, won in dealt if not first], level),
            streak=self._streak(won, chances),
        )

    @cached_property
    def is_pairs(self) -> bool:
        """Whether every game had two sides."""
        return all(len(game.players) == 2 for game in self.results)

    def _streak(self, won: np.ndarray, chances: np.ndarray) -> Streak:
        """Where the loser deals, an equal's chance is lower after a win, so streaks are shorter."""
        longest = max((len(list(run)) for win, run in groupby(won) if win), default=0)
        after = [chances[1:][won[:-1] == win] for win in (True, False)]
        after_win, after_loss = (float((one if len(one) else chances).mean()) for one in after)
        tail = streak_chances(len(won), after_win, after_loss)
        low = int((tail > 1 - self.level.alpha / 2).sum()) - 1
        high = int((tail >= self.level.alpha / 2).sum()) - 1
        return Streak(longest, (low, high), float(tail[min(longest, len(tail) - 1)]))

    @cached_property
    def repeats(self) -> Compared | None:
        """How often the winner of a game wins its next."""
        histories = self._histories.values()
        again = np.concatenate([won[1:][won[:-1]] for _, won, _ in histories])
        if not (found := _share(again.tolist(), self.level)):
            return None
        chances = np.hstack([chances[:, 1:][:, won[:-1]] for _, won, chances in histories])
        return Compared(found, len(again), Estimate(*chances.mean(axis=1).tolist()))

    def lead(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """After each of its games: its wins less an equal's, and how far luck may take that."""
        _, won, (chances, _, _) = self._histories[self.names.index(name)]
        return (won - chances).cumsum(), self.level.z * np.sqrt((chances * (1 - chances)).cumsum())

    @property
    def compared(self) -> dict[str, Compared]:
        found = {"first_dealer_win_rate": self.first_crib, "skunk_rate": self.skunk_rate}
        found |= {"mean_margin": self.margin, "repeat_win_rate": self.repeats}
        return {name: one for name, one in found.items() if one}

    def tables(self) -> dict[str, pl.DataFrame]:
        import polars as pl

        rates = ("win_rate", "dealing_first", "not_dealing_first")
        counts = ("games", "wins", "equal_win_rate", "by_luck", "verdict", "skunks", "skunked")
        players, names = self.players.items(), dict[int | None, str](enumerate(self.names))
        overall = [
            (name, of, estimate)
            for name, one in self.compared.items()
            for of, estimate in (("sheet", one.found), ("equals", one.equals))
        ]
        win_rates = [(name, rate, getattr(one, rate)) for name, one in players for rate in rates]
        streaks = [(n, s.streak.longest, *s.streak.usual, s.streak.by_luck) for n, s in players]
        games = [
            (number, names[game.winner], names.get(game.dealer), game.lowest, game.skunk)
            for number, game in enumerate(self.results, 1)
        ]
        kinds = {"game": int, "winner": str, "first_dealer": str, "lowest_score": int}
        rows = partial(pl.DataFrame, orient="row")
        found = {
            "overall": estimate_table(["statistic", "of"], overall),
            "players": rows(
                [(n, *attrgetter(*counts)(s)) for n, s in players], ["player", *counts]
            ),
            "win_rates": estimate_table(["player", "statistic"], win_rates),
            "margins": rows(self.margin_bands, ["least", "most", "games", "equals"]),
            "streaks": rows(streaks, ["player", "longest", "usual_least", "usual_most", "by_luck"]),
            "games": rows(games, kinds | {"skunk": bool}),
        }
        return {name: table for name, table in found.items() if len(table)}
