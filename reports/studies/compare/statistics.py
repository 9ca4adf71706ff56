"""Every figure of a comparison, from its tallies."""

from functools import cached_property

from ....sim.storage.runs import Part, Run
from ...stats import sequential
from ...stats.confidence import DEFAULT_LEVEL, Level
from ...stats.control_variates import rate_fit
from ...stats.estimates import Estimate

_SOURCES = [("dealer", "hand"), ("dealer", "crib"), ("dealer", "pegging")]
_SOURCES += [("pone", "hand"), ("pone", "pegging")]


class CompareStatistics:
    """Everything is said of the first player, and every interval is valid after stopping."""

    def __init__(self, run: Run, level: Level = DEFAULT_LEVEL) -> None:
        self.run, self.level, self.part = run, level, run.parts["match"]
        self.players = [player.name for player in run.players]
        self.games, self.margin = self.part.played, float(run.settings["margin"])
        self._moments = moments = self.part.tallies["games"]
        self.is_adjusted = moments.total("groups") >= sequential.FIRST_LOOK
        self.verdict_level = Level(run.level)
        self.verdict: sequential.Verdict = self.verdict_at(self.verdict_level)
        self.win_rate, self.raw_points_per_game = self._edge(self.part, adjusted=False)
        self.adjusted_win_rate, self.points_per_game = self._edge(self.part, adjusted=True)

    def verdict_at(self, level: Level) -> sequential.Verdict:
        return sequential.verdict(self._moments, self.margin, level)

    def _edge(self, part: Part, adjusted: bool) -> tuple[Estimate, Estimate]:
        moments, target = part.tallies["games"], self.run.rules.target
        wins = sequential.win_rate(moments, adjusted, self.level)
        return wins, sequential.lead(moments, target, adjusted, self.level)

    def variance_reduction(self, adjusted: bool = True) -> float | None:
        gain = sequential.variance_reduction(self._moments, adjusted, self.verdict_level)
        if gain is None and (found := rate_fit(self._moments, adjusted=adjusted)).controls:
            # Too little variance is left to measure, so take as much as could have gone unseen.
            return found.size * found.value * (1 - found.value) / self.verdict_level.z**2
        return gain

    @cached_property
    def sources(self) -> dict[tuple[str, str], Estimate]:
        """The edge in points a deal, by role and phase."""
        deals, sides = self.part.tallies["deals"], ("[02]", "[13]")
        gaps = {item: sequential.gap_per_deal(deals, *item, sides, self.level) for item in _SOURCES}
        return {item: gap for item, gap in gaps.items() if gap}

    @cached_property
    def halves(self) -> dict[str, tuple[Estimate, Estimate]]:
        """The win rate, and the points a game, of the second player given one half of the first."""
        parts = self.run.parts.items()
        return {k: self._edge(part, True) for k, part in parts if k != "match" and part.played}

    @property
    def path(self) -> list[tuple[int, Estimate, Estimate]]:
        """The games, the raw rate and the adjusted rate at each look, and at the end."""

        def again(stored: list[float], games: int) -> Estimate:
            rate, groups = Estimate(*stored), games // self.part.setup.group
            return sequential.win_rate_again(rate, games, groups, self.verdict_level, self.level)

        looks = [(n, again(a, n), again(b, n)) for n, a, b in self.run.state["path"]]
        earlier = [look for look in looks if look[0] < self.games]
        return [*earlier, (self.games, self.win_rate, self.adjusted_win_rate)]
