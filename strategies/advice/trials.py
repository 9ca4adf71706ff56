"""Trying every choice of one question against an opponent, and what each is then worth."""

from typing import Any, NamedTuple

import numpy as np

from ...sim.engine.hidden_cards import ATTEMPTS
from ...sim.engine.rollouts import Rollout, play_out
from ...sim.engine.setup import Setup, choose_seed
from ...sim.engine.strategy import DECISIONS, decider
from ...sim.game.errors import InputError
from ...sim.game.notation import parse_count, whole_number
from ...sim.game.questions import Question
from ...sim.game.series import Scale
from ...sim.plugins.generators import seeding_on_demand
from ...sim.plugins.loading import prepare
from ...sim.plugins.plain import Plain
from ...sim.plugins.players import Player, enter
from ..champion import Champion
from ..champion.model import MOST_NEEDED
from ..expert import Expert
from ..rollouts import game_points_won, win_chances

SEED = 121
LEAST_DEALS, MOST_DEALS = 100, 1_000_000
# What answers in a second or two: the deals, those for an unusual line, and the attempts at each.
EFFORT, PLAIN_EFFORT = (10_000, 2500, 60), (500, 200, 20)
# The deals that suit the opponent best stand alone if there are this many, and this share of all.
ENOUGH_DEALS, ENOUGH_SHARE = 30, 0.01


class Trial(NamedTuple):
    rollout: Rollout
    against: str
    prizes: dict[str, np.ndarray]  # [choice, deal]: "win" from a position, then any "game_points"
    notes: list[str]

    @property
    def deals(self) -> int:
        return len(self.rollout.departures)


def has_win_table(question: Question) -> bool:
    """Whether the question has a score, and one that `champion` can value."""
    rules, start = question.rules, question.start
    if start is None:
        return False
    if rules.players != 2:
        raise InputError(f"Chances of winning are known for two players, not {rules.players}.")
    if not rules.leads == rules.shows_first == "pone":
        raise InputError("Chances of winning are known only when pone leads and shows first.")
    return rules.target - min(start.scores) <= MOST_NEEDED


def try_choices(
    question: Question, against: Any, scale: Scale | None, deals: int | str | None, seed: int
) -> Trial:
    """One goes on as `champion` from a score, and else as `expert`. So, by default, do others."""
    rules, position, valued = question.rules, question.position, has_win_table(question)
    if scale and not valued:
        raise InputError(
            f"Game points need a score, in --start, with both sides within {MOST_NEEDED} of home."
        )
    own = Player(Expert(), name="expert")
    if valued:
        own = Player(Champion(game_points=scale or False), name="champion")
    entrants = enter([own] if against is None else [own, against])
    notes = [prepare(one.name, one.strategy(), rules) for one in entrants]
    other = entrants[-1]
    is_plain = any(isinstance(decider(other.strategy(), one), Plain) for one in DECISIONS)
    usual, fewer, attempts = PLAIN_EFFORT if is_plain else EFFORT
    seated = (
        other if (at - position) % rules.sides else entrants[0] for at in range(rules.players)
    )
    setup = Setup(rules, tuple(seated), choose_seed(seed))

    def tried(deals: int, attempts: int | list[int]) -> Rollout:
        return seeding_on_demand(lambda: play_out(setup, [question.point], deals, attempts))[0]

    if deals is None:
        # A line that the opponent seldom plays takes many attempts a deal, as a small trial shows.
        missed = (tried(usual // 25, 10).departures > 0).mean() if question.point.plays else 0
        deals = fewer if missed > 0.5 else usual
    deals = whole_number(
        parse_count(deals, "deals"), "The number of deals", LEAST_DEALS, MOST_DEALS
    )
    by_position = [attempts] * rules.players
    # One's own throw weighs on the chances through the crib, so it is drawn just as in a match.
    if valued and len(question.point.holdings[position].cards) < rules.dealt:
        by_position[position] = ATTEMPTS
        notes.append("Your throw is drawn as champion's might have been. For yours, add --thrown.")
    rollout = _likeliest(tried(deals, by_position))
    if rollout.departures.any():
        notes.append(
            f"{other.name} would seldom or never have played as the opponent did. The hidden cards "
            "are those with which it comes closest."
        )
    prizes = {"win": win_chances(rollout, position, rules)} if valued else {}
    if scale:
        prizes["game_points"] = game_points_won(rollout, position, rules, scale)
    if question.start and not valued:
        notes.append(f"Chances are known only once both sides are within {MOST_NEEDED} of home.")
    if valued and other.name != "champion":
        notes.append(f"The opponent is {other.name} for this deal, and champion after it.")
    if valued and not scale and _skunk_is_the_question(question, prizes["win"].mean(axis=1)):
        notes.append("The game is all but decided. To play for the skunk line, add --scale.")
    return Trial(rollout, other.name, prizes, list(dict.fromkeys(filter(None, notes))))


def _likeliest(rollout: Rollout) -> Rollout:
    """The deals with no departure, which are an exact sample; if too few, the next best as well."""
    enough = max(ENOUGH_DEALS, int(ENOUGH_SHARE * len(rollout.departures)))
    some = rollout.departures <= np.sort(rollout.departures)[enough - 1]
    arrays = ("scores", "pegged", "points", "departures")
    return rollout._replace(**{name: getattr(rollout, name)[..., some] for name in arrays})


def _skunk_is_the_question(question: Question, wins: np.ndarray) -> bool:
    lowest = min(question.point.scores_now(question.rules))
    return lowest <= question.rules.skunk_line and (wins.max() < 0.01 or wins.min() > 0.99)


def net_points(points: np.ndarray, question: Question) -> np.ndarray:
    """From `[choice, position, deal]`, one's own side's points less the other sides' mean."""
    sides = question.rules.sides
    by_side = points.reshape(len(points), -1, sides, points.shape[-1]).sum(axis=1)
    own = by_side[:, question.position % sides]
    return own - (by_side.sum(axis=1) - own) / (sides - 1)
