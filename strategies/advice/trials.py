"""Trying every choice of one question against an opponent, and what each is then worth."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from ...sim.engine.entrants import Entrant
from ...sim.engine.hidden_cards import TREMBLE
from ...sim.engine.notes import audited, collecting
from ...sim.engine.rollouts import Rollout, play_on, play_out
from ...sim.engine.setup import Setup, choose_seed
from ...sim.engine.strategy import DECISIONS, decider
from ...sim.game.errors import InputError
from ...sim.game.notation import parse_count, whole_number
from ...sim.game.questions import Question
from ...sim.game.series import Scale
from ...sim.observers.paired import half_width
from ...sim.plugins.generators import seeding_on_demand
from ...sim.plugins.loading import prepare
from ...sim.plugins.plain import Plain
from ...sim.plugins.players import Player, enter
from ..champion import Champion, knows_the_board
from ..champion.model import MOST_NEEDED
from ..expert import Expert
from ..pricing import game_points_after, recalibrated

SEED = 121
LEAST_DEALS, MOST_DEALS = 100, 1_000_000
# What answers in a second or two: the deals, and the candidates for each one's hidden cards.
EFFORT, PLAIN_EFFORT = (10_000, 40), (500, 40)
# Advice against the usual opponent is tried against these too, on a quarter of the deals.
OTHER_OPPONENTS = "champion", "expert", 'club(grade="D")'
_PLAIN_WIN: Scale = (1, 1, 1)


class Samples(NamedTuple):
    """One measure of every choice."""

    values: np.ndarray  # [choice, sample], the samples being independent
    # [choice, game]: for a measure that is fitted to whole games, each one's influence on the mean.
    influences: np.ndarray | None = None

    def apply(self, linear: Callable[[np.ndarray], np.ndarray]) -> "Samples":
        return Samples(
            linear(self.values), None if self.influences is None else linear(self.influences)
        )

    def error(self, level: float, swing: float, comparisons: int = 1) -> np.ndarray:
        """Half the width of each choice's interval."""
        fit = 0 if self.influences is None else half_width(self.influences, level, comparisons, 0)
        return np.hypot(half_width(self.values, level, comparisons, swing), fit)


class Trial(NamedTuple):
    rollout: Rollout
    against: str
    prizes: dict[str, Samples]  # "win" from a position, then any "game_points"
    notes: list[str]

    @property
    def deals(self) -> int:
        return len(self.rollout.ancestors)


def has_win_table(question: Question) -> bool:
    """Whether the question has a score, and one that `champion` can value."""
    rules, start = question.rules, question.start
    if start is None:
        return False
    if rules.players != 2:
        raise InputError(f"Chances of winning are known for two players, not {rules.players}.")
    if not knows_the_board(rules):
        raise InputError("Chances of winning are known only when pone leads and shows first.")
    return rules.target - min(start.scores) <= MOST_NEEDED


def try_choices(
    question: Question, against: Any, scale: Scale | None, deals: int | str | None, seed: int
) -> Trial:
    """One goes on as `champion` from a score, and else as `expert`."""
    rules, position, valued = question.rules, question.position, has_win_table(question)
    if scale and not valued:
        raise InputError(
            f"Game points need a score, in --start, with both sides within {MOST_NEEDED} of home."
        )
    own = Player(Expert(), name="expert")
    if valued:
        own = Player(Champion(game_points=scale or False), name="champion")
    usual = "club" if rules.players == 2 else own
    entrants = enter([own, usual if against is None else against])
    notes = [prepare(one.name, one.strategy(), rules) for one in entrants]
    other = entrants[1]
    is_plain = any(isinstance(decider(other.strategy(), one), Plain) for one in DECISIONS)
    enough, effort = PLAIN_EFFORT if is_plain else EFFORT
    deals = parse_count(enough if deals is None else deals, "deals")
    count = whole_number(deals, "The number of deals", LEAST_DEALS, MOST_DEALS)
    theirs = [bool((at - position) % rules.sides) for at in range(rules.players)]
    setup = Setup(rules, tuple(entrants[k] for k in theirs), choose_seed(seed))

    def play(setup: Setup) -> Iterator[tuple[Rollout, dict[str, Samples]]]:
        [rollout] = seeding_on_demand(lambda: play_out(setup, [question.point], count, effort))
        yield rollout, _prizes(rollout, setup, position, other, scale) if valued else {}

    with collecting([]) as said:
        [(rollout, prizes)] = audited(setup, play)
    notes += said
    if valued and len(question.point.holdings[position].cards) < rules.dealt:
        notes.append("Your throw is drawn as champion's might have been. For yours, add --thrown.")
    if rollout.likelihoods[theirs].min() < TREMBLE:
        notes.append(f"{other.name} would seldom or never have played as the opponent did.")
    if question.start and not valued:
        notes.append(f"Chances are known only once both sides are within {MOST_NEEDED} of home.")
    if valued and not scale and _skunk_is_the_question(question, prizes["win"].values.mean(1)):
        notes.append("The game is all but decided. To play for the skunk line, add --scale.")
    return Trial(rollout, other.name, prizes, list(dict.fromkeys(filter(None, notes))))


def _prizes(
    rollout: Rollout, setup: Setup, position: int, other: Entrant, scale: Scale | None
) -> dict[str, Samples]:
    """What each deal's end is worth, with the same opponent for the rest of the game.

    `champion`'s tables hold that for `champion` alone. Against another, some of the games are
    played to their end, and the tables are recalibrated to those.
    """
    rules, scores = setup.rules, rollout.scores.swapaxes(0, 1)
    needs = rules.target - scores.max(axis=0)
    played, finals = np.flatnonzero(needs), None
    if len(played) and (other.spec != "champion" or other.overlook):
        # A stride of a large prime goes evenly through both the choices and the deals.
        played = played[np.arange(2 * scores.shape[-1]) * 1_000_003 % len(played)]
        ended = scores.reshape(rules.sides, -1).take(played, axis=1)
        finals = seeding_on_demand(lambda: play_on(setup, ended))

    def measure(scale: Scale, low: float, high: float) -> Samples:
        def shares(scores: np.ndarray) -> np.ndarray:
            points = game_points_after(scores, position, rules, scale)
            return ((1 + points / max(scale)) / 2).clip(0, 1)

        values, influences = shares(scores), None
        if finals is not None:
            values, influences = recalibrated(values, needs, played, shares(finals))
            influences *= high - low
        return Samples(low + (high - low) * rollout.samples(values), influences)

    prizes = {"win": measure(_PLAIN_WIN, 0, 1)}
    return prizes | ({"game_points": measure(scale, -max(scale), max(scale))} if scale else {})


def _skunk_is_the_question(question: Question, wins: np.ndarray) -> bool:
    lowest = min(question.point.scores_now(question.rules))
    return lowest <= question.rules.skunk_line and (wins.max() < 0.01 or wins.min() > 0.99)


def net_points(points: np.ndarray, question: Question) -> np.ndarray:
    """From `[choice, position, deal]`, one's own side's points less the other sides' mean."""
    sides = question.rules.sides
    by_side = points.reshape(len(points), -1, sides, points.shape[-1]).sum(axis=1)
    own = by_side[:, question.position % sides]
    return own - (by_side.sum(axis=1) - own) / (sides - 1)
