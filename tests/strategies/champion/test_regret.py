"""How far `champion`'s throws near home fall short of the best by rollouts.

Run this file for the figures in the manual, which take about a quarter of an hour.
"""

import numpy as np
import pytest

from criblab.sim import replay
from criblab.sim.engine.deal import DEALER, PONE
from criblab.sim.engine.revisions import at_revision
from criblab.sim.game.cards import PACK
from criblab.sim.game.rules import STANDARD
from criblab.sim.game.starting_points import Holding, StartingPoint
from criblab.strategies.champion import throw_chances
from criblab.strategies.champion.model import CORNER
from criblab.strategies.expert import throw_means
from criblab.strategies.pricing import chance_before_deal, roll_out, win_chances

NEAR = 26  # It is rare to count out from farther.
REVISIONS = 2, 1


def random_points(games, wanted=lambda needs: True):
    """Random hands, at the scores near home that self-play comes to with the game in doubt."""
    rng, points = np.random.default_rng(1), []
    for game in replay(["champion"] * 2, range(games), seed=1):
        for deal in game["deals"][:-1]:
            scores = deal["scores"][:: 1 if deal["dealer"] else -1]  # The next dealer's is first.
            needs = [STANDARD.target - score for score in scores]
            in_doubt = 0.05 < chance_before_deal(*scores, STANDARD) < 0.95
            if min(needs) <= NEAR and in_doubt and wanted(needs):
                chooser = (DEALER, PONE)[len(points) % 2]
                hand = Holding(tuple(PACK[card] for card in sorted(rng.permutation(52)[:6])))
                holdings = (hand,) if chooser == DEALER else (Holding(), hand)
                points.append(StartingPoint(tuple(scores), holdings, chooser=chooser))
    return points


def hand_of(point):
    cards = np.array([[card.index for card in point.holdings[point.chooser].dealt]], np.int16)
    return cards, np.array([point.chooser == DEALER])


def thrown_at(revision, point):
    """The number of the throw among the point's choices, and the chance that it is given."""
    scores = np.array([point.scores[:: 1 if point.chooser == DEALER else -1]], np.int16)
    with at_revision(revision):
        found = throw_chances(*hand_of(point), scores, STANDARD)
    return int(found.best[0]), found.chance.max()


def played_out(point, made, player, deals, seed):
    """The chance of the best throw, and of each that was `made`, with `player` playing on.

    The best throw is picked in two rounds, and then valued on other deals.
    """
    throws = point.choices(STANDARD)

    def chances(numbers, deals, stage):
        numbers = sorted(set(numbers))
        choices = [[throws[number] for number in numbers]]
        [out] = roll_out([point], [player] * 2, deals=deals, seed=3 * seed + stage, choices=choices)
        return dict(zip(numbers, win_chances(out, point.chooser, STANDARD).mean(1), strict=True))

    first = chances(range(len(throws)), deals // 8, 0)
    second = chances([*sorted(first, key=first.get)[-4:], *made], deals, 1)
    best = max(second, key=second.get)
    last = chances([best, *made], deals, 2)
    return last[best], np.array([last[one] for one in made])


def measure(points, deals):
    """[regret or overrating, revision, point]."""
    found = []
    for seed, point in enumerate(points):
        made, told = zip(*(thrown_at(revision, point) for revision in REVISIONS), strict=True)
        best, chances = played_out(point, made, "champion", deals, seed)
        found.append([best - chances, told - chances])
    return np.moveaxis(found, 0, -1)


def experts_regrets(points, deals):
    found = []
    for seed, point in enumerate(points):
        made = throw_means(*hand_of(point), STANDARD).best.tolist()
        best, [chance] = played_out(point, made, "expert", deals, seed)
        found.append(best - chance)
    return np.array(found)


def in_words(values, scale=100):
    error = 1.96 * values.std(ddof=1) / np.sqrt(len(values))
    return f"{scale * values.mean():.3f} ± {scale * error:.3f}"


@pytest.mark.slow
def test_its_throws_just_outside_the_corner_are_near_the_best():
    points = random_points(300, lambda needs: CORNER < max(needs) <= 2 * CORNER)[:60]
    assert len(points) == 60
    regret, overrating = measure(points, 3000)
    assert regret[0].mean() < 0.002
    assert abs(overrating[0]).mean() < abs(overrating[1]).mean()


@pytest.mark.slow
def test_the_same_rollouts_find_that_expert_ignores_the_board():
    assert experts_regrets(random_points(60), 2000).mean() > 0.004


if __name__ == "__main__":
    points = random_points(games := 800)
    found, experts = measure(points, 8000), experts_regrets(points, 8000)
    farther = np.array([STANDARD.target - min(point.scores) for point in points])
    kinds = {"all": farther > 0, "in the corner": farther <= CORNER}
    kinds |= {"just outside it": (farther > CORNER) & (farther <= 2 * CORNER)}
    kinds |= {"farther out": farther > 2 * CORNER}
    for name, some in kinds.items():
        print(f"{name}, {some.sum()} hands: expert gives up {in_words(experts[some])}")
        for revision, regret, overrating in zip(REVISIONS, *found[..., some], strict=True):
            print(
                f"  revision {revision} gives up {in_words(regret)}; its estimate is out by "
                f"{100 * abs(overrating).mean():.2f}, at most {100 * overrating.max():.1f} too high"
            )
    print(f"Revision 2 gives up {in_words(found[0, 1] - found[0, 0])} less than revision 1.")
    for name, regret in {"champion": found[0, 0], "expert": experts}.items():
        print(f"In a game, rollouts gain {in_words(regret, 100 * len(points) / games)} on {name}.")
