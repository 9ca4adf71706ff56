"""The matches that make up a dealer study. All are dealt the same cards."""

from collections.abc import Iterator
from functools import cached_property
from itertools import combinations_with_replacement, product

from ....sim.engine.entrants import Entrant
from ....sim.engine.setup import Setup
from ....sim.game.notation import Position
from ....sim.game.rules import STANDARD, Rules
from ....sim.observers.tally_names import FAR_FROM_TARGET
from ....sim.plugins.players import enter
from ....sim.storage.runs import Run
from .published import CLASSES

MAIN, BASELINE = "main", "baseline"
# The rules that say whether pone or the dealer goes first.
ORDERS = ("leads", "shows_first")
# The advantage rises and falls with the target. These catch its crests as well as its troughs.
TARGETS = (31, 46, 61, 76, 91, 106, 121, 181)
# Each player of the ladder plays to these too: the shorter the game, the more skill matters.
SHORT_TARGETS = (31, 61)
# The ladder's players are slow, and with luck taken out this many games give a win rate to 0.1 to
# 0.3 percentage points. A large study gives them more.
_LADDER_GAMES = {"skill": 25_000, "against": 25_000, "classes": 12_500}
HEAD_STARTS = range(1, 6)
# The recursion's time and memory grow with the square of the target.
LONGEST_MAP = 361
# What the dealer and pone still need, from mid-game down to who pegs out first.
_SAMPLE_NEEDS = ((91, 81), (61, 61), (36, 26), (26, 16), (16, 8), (8, 10), (4, 6), (3, 2))


class DealerDesign:
    """Each match's name and setup, from the run's settings alone."""

    def __init__(self, run: Run) -> None:
        self.run, self.rules, self.player = run, run.rules, run.players[0]
        self.no_head_start = self.rules.replace(head_start=0)
        self.ladder = run.players
        self.mapped = self.rules.sides == 2 and self.rules.target <= LONGEST_MAP

    def games(self, name: str) -> int:
        games = self.run.games
        if name in (MAIN, self.sample):
            return games
        side = games // 100 if name.startswith("grid/") else games // 20
        if enough := _LADDER_GAMES.get(name.partition("/")[0]):
            side = min(side, enough * max(games // 5_000_000, 1))
        return max(side, min(games, 500))

    @property
    def sample(self) -> str:
        """The match whose deals are sampled. A very short game has none far from its target."""
        return MAIN if self.rules.target - self.rules.head_start >= FAR_FROM_TARGET else "deals"

    @property
    def targets(self) -> dict[int, str]:
        return {
            target: MAIN
            if self.no_head_start.replace(target=target) == self.rules
            else f"target/{target}"
            for target in sorted({*TARGETS, self.rules.target})
        }

    @property
    def head_starts(self) -> dict[int, str]:
        given = {points: f"head_start/{points}" for points in HEAD_STARTS}
        names = {0: self.targets[self.rules.target]} | given
        return {points: name for points, name in names.items() if points < self.rules.target}

    @property
    def checks(self) -> dict[Position, str]:
        target = self.rules.target
        needs = [pair for pair in _SAMPLE_NEEDS if max(pair) <= target] or [(target, target)]
        starts = [Position((target - dealer, target - pone), 0) for dealer, pone in needs]
        return {start: f"check/{_plain(start)}" for start in starts if self.mapped}

    @cached_property
    def grid(self) -> dict[Position, str]:
        step = self.run.settings["grid"]
        scores = range(0, self.rules.target, step) if step else ()
        starts = [Position(pair, 0) for pair in product(scores, scores)]
        return {start: f"grid/{_plain(start)}" for start in starts}

    def rung(self, player: Entrant) -> tuple[str, str | None]:
        """A player's match against itself, and that against the strategy being studied."""
        if player == self.player:
            return MAIN, None
        return f"skill/{player.name}", f"against/{player.name}" if self.rules.sides == 2 else None

    @property
    def by_skill(self) -> dict[tuple[Entrant, int], str]:
        """For each player and target, the match against itself in which luck is measured."""
        own, short = self.rules.target, self.run.settings.get("short_targets", SHORT_TARGETS)
        return {
            (player, target): f"skill/{player.name}"
            + (f"/{target}" if target != own or player == self.player else "")
            for player in self.ladder
            for target in (*(target for target in short if target < own), own)
        }

    def skill_setups(self) -> Iterator[tuple[str, Setup]]:
        for (player, target), name in self.by_skill.items():
            own = target == self.rules.target
            rules = self.rules if own else self.no_head_start.replace(target=target)
            yield name, Setup(rules, (player,) * rules.players, self.run.seed)

    @property
    def classes(self) -> dict[tuple[str, str], str]:
        """The grades of club against each other, if it is on the ladder, as people were counted."""
        wanted = self.rules == STANDARD and any(player.spec == "club" for player in self.ladder)
        pairs = combinations_with_replacement(CLASSES, 2) if wanted else ()
        return {(a, b): f"classes/{a}-{b}" for a, b in pairs}

    def _self_play(self, rules: Rules, start: Position | None = None) -> Setup:
        return Setup(rules, (self.player,) * rules.players, self.run.seed, start=start)

    def setups(self) -> Iterator[tuple[str, Setup]]:
        """In the order of play, so that a study cut short has its headline."""
        rules, no_head_start, seed = self.rules, self.no_head_start, self.run.seed
        yield MAIN, self._self_play(rules)
        changed = {self.sample: no_head_start.replace(target=STANDARD.target)}
        # The first games of the main match again, to set game for game against each change.
        changed[BASELINE] = rules
        for rule in ORDERS:
            other = "dealer" if getattr(rules, rule) == "pone" else "pone"
            changed[rule] = rules.replace(**{rule: other})
        changed |= {
            name: no_head_start.replace(head_start=h) for h, name in self.head_starts.items()
        }
        changed |= {name: no_head_start.replace(target=t) for t, name in self.targets.items()}
        yield from ((name, self._self_play(one)) for name, one in changed.items() if name != MAIN)
        yield from (
            (name, self._self_play(no_head_start, start)) for start, name in self.checks.items()
        )
        yield from self.skill_setups()
        for player in self.ladder:
            if against := self.rung(player)[1]:
                yield against, Setup(rules, (player, self.player) * (rules.players // 2), seed)
        for pair, name in self.classes.items():
            yield name, Setup(rules, tuple(enter([f"club(grade='{g}')" for g in pair])), seed)
        yield from (
            (name, self._self_play(no_head_start, start)) for start, name in self.grid.items()
        )


def _plain(start: Position) -> str:
    return "-".join(map(str, start.scores))
