import numpy as np
import pytest

from criblab.reports import match
from criblab.sim import BatchStrategy, InputError, replay
from criblab.sim.engine.batches import make_batch
from criblab.sim.engine.deal import Deal
from criblab.sim.engine.games import play_deal
from criblab.sim.plugins.setups import make_setup
from criblab.strategies import Club

# The first dealer's wins in a hundred, pone's grade by the dealer's, between people online (Aaron
# Harsh, Cribbage Pro blog, October 2012).
PUBLISHED = [
    [56.0, 53.3, 50.5, 44.8],
    [58.0, 55.2, 51.2, 45.8],
    [61.6, 59.4, 55.5, 53.7],
    [66.8, 64.2, 57.7, 55.2],
]


def first_dealer_wins(dealer, pone, games):
    options = {"start": "0*-0", "first_deal": "fixed", "seed": 1, "workers": 1}
    return match(dealer, pone, games=games, **options).win_rate[0].value


@pytest.mark.slow
def test_the_grades_fit_the_published_games_between_people():
    grades = [Club(grade) for grade in "ABCD"]
    won = [[first_dealer_wins(dealer, pone, 60_000) for dealer in grades] for pone in grades]
    errors = 100 * np.array(won) - PUBLISHED
    assert abs(errors).max() < 2.5
    assert np.sqrt((errors**2).mean()) < 1.2


def test_more_noise_loses_more():
    won = [first_dealer_wins(Club(noise=noise), "expert", 2000) for noise in (0.001, 0.5, 2)]
    assert won[0] > 0.53 > won[1] > 0.35 > won[2]


class Watched(BatchStrategy):
    """Keeps the chances that `club` gives its choices, and whether it made each."""

    def __init__(self):
        self.club, self.seen = Club("D"), {"discard": [], "play": []}

    def discard(self, view):
        slots = self.club.discard(view)
        made = (view.throws[:, None] == slots).all(axis=2)
        self.seen["discard"].append((self.club.throw_odds(view), made, np.ones_like(made)))
        return slots

    def play(self, view):
        slots = self.club.play(view)
        made = np.arange(4)[:, None] == slots
        found = self.club.card_odds(view), made, view.legal.T
        self.seen["play"].append([one[:, view.active] for one in found])
        return slots


@pytest.mark.parametrize("start", ["0-0*", "110-112*"])
def test_it_chooses_with_the_chances_that_it_gives_and_any_legal_choice_has_one(start):
    setup = make_setup(["club"] * 2, seed=1, start=start)
    batch, watched = make_batch(setup, 0, 20_000), Watched()
    play_deal(Deal(setup, batch, 0, np.arange(20_000), *batch.by_position()), [watched] * 2)
    for turns in watched.seen.values():
        odds, made, legal = map(np.hstack, zip(*turns, strict=True))
        assert odds.sum(axis=0) == pytest.approx(1, abs=1e-5)
        assert ((odds > 0) == legal).all()
        for low, high in (0, 0.01), (0.01, 0.2), (0.2, 0.7):
            some = (low < odds) & (odds <= high)
            assert abs(made[some].sum() - odds[some].sum()) < 4 * np.sqrt(odds[some].sum())


def test_a_grade_is_a_noise():
    def games(player):
        return [one["deals"] for one in replay([player, "schell"], range(5), seed=1)]

    assert games("club") == games("club(grade='b')") == games("club(noise=0.25)")
    assert games("club") != games("club(grade='D')")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"grade": "E"}, "A, B, C or D"),
        ({"grade": "A", "noise": 1}, "one or the other"),
        ({"noise": 0}, "from 0.001 to 100"),
        ({"noise": float("nan")}, "from 0.001 to 100"),
    ],
)
def test_a_bad_setting_is_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        Club(**settings)
