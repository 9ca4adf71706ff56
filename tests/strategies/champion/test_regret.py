"""How far `champion`'s throws near home fall short of the best by rollouts.

Run this file for the figures in the manual, which take about ten minutes.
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
from criblab.strategies.rollouts import chance_before_deal, roll_out, win_chances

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


def thrown_at(revision, point):
    """The number of the throw among the point's choices, and the chance that it is given."""
    cards = np.array([[card.index for card in point.holdings[point.chooser].dealt]], np.int16)
    scores = np.array([point.scores[:: 1 if point.chooser == DEALER else -1]], np.int16)
    with at_revision(revision):
        found = throw_chances(cards, np.array([point.chooser == DEALER]), scores, STANDARD)
    return int(found.best[0]), found.chance.max()


def shortfalls(point, deals, seed):
    """For each revision, what its throw gives up, and how much it overrates that throw.

    The best throw is picked in two rounds, and then valued on other deals.
    """
    throws = point.choices(STANDARD)
    made, told = zip(*(thrown_at(revision, point) for revision in REVISIONS), strict=True)

    def chances(numbers, deals, stage):
        numbers = sorted(set(numbers))
        choices = [[throws[number] for number in numbers]]
        [rollout] = roll_out([point], deals=deals, seed=3 * seed + stage, choices=choices)
        found = win_chances(rollout, point.chooser, STANDARD).mean(1)
        return dict(zip(numbers, found, strict=True))

    first = chances(range(len(throws)), deals // 8, 0)
    second = chances([*sorted(first, key=first.get)[-4:], *made], deals, 1)
    best = max(second, key=second.get)
    last = chances([best, *made], deals, 2)
    return [
        [last[best] - last[one], said - last[one]] for one, said in zip(made, told, strict=True)
    ]


def measure(points, deals):
    """[point, revision, regret or overrating]."""
    return np.array([shortfalls(point, deals, seed) for seed, point in enumerate(points)])


@pytest.mark.slow
def test_its_throws_just_outside_the_corner_are_near_the_best():
    points = random_points(300, lambda needs: CORNER < max(needs) <= 2 * CORNER)[:60]
    assert len(points) == 60
    regret, overrating = measure(points, 3000).T
    assert regret[0].mean() < 0.002
    assert abs(overrating[0]).mean() < abs(overrating[1]).mean()


if __name__ == "__main__":
    points = random_points(games := 800)
    found = 100 * measure(points, 8000)
    gains, usual = found[:, 0, 0], len(points) / games
    error = 1.96 * usual * gains.std(ddof=1) / np.sqrt(len(gains))
    print(f"{usual:.2f} such deals a game: rollouts gain {usual * gains.mean():.2f} ± {error:.2f}")
    farther = np.array([STANDARD.target - min(point.scores) for point in points])
    kinds = {"all": farther > 0, "in the corner": farther <= CORNER}
    kinds |= {"just outside it": (farther > CORNER) & (farther <= 2 * CORNER)}
    kinds |= {"farther out": farther > 2 * CORNER}
    for name, some in kinds.items():
        for revision, (regret, overrating) in zip(
            REVISIONS, found[some].transpose(1, 2, 0), strict=True
        ):
            error = 1.96 * regret.std(ddof=1) / np.sqrt(len(regret))
            print(
                f"{name}, {len(regret)} hands, revision {revision}: gives up {regret.mean():.3f} "
                f"± {error:.3f}, at most {regret.max():.1f}; its estimate is out by "
                f"{abs(overrating).mean():.2f}, and at most {overrating.max():.1f} too high"
            )
