"""Drawing hidden hands and playing the pegging out, against the engine's own games."""

import random
from collections import Counter
from types import SimpleNamespace

import pytest
from both_ways import compare

from criblab.sim import PRESETS, Card, draw_hands, peg_points, play_out, replay

FIELDS = "game rules hand pile count plays discards starter cards_left"
RULES = ["standard", "three", "partners"]


def highest(pile, legal):
    return max(legal)


def played_deals(rules):
    """Each turn of some first deals: its view, and the hands that the seats really held."""
    views = []

    class Highest:
        def discard(self, view):
            return view.throws[0]

        def play(self, view):
            views.append(SimpleNamespace(**{name: getattr(view, name) for name in FIELDS.split()}))
            return max(view.legal)

    players = PRESETS[rules].players
    games = replay([Highest] * players, range(12), seed=1, rules=rules)
    for game in games:
        plays = [(seat, Card(card)) for seat, card in game["deals"][0]["plays"]]
        for turn, (mover, card) in enumerate(plays):
            view = next(
                v
                for v in views
                if v.game == game["game"] and len(v.plays) == turn and card in v.hand
            )
            held = [
                [c for s, c in plays[turn:] if s == (mover + k) % players] for k in range(players)
            ]
            yield view, held, [((seat - mover) % players, c) for seat, c in plays[turn:]]


def pegged(view, plays):
    points, pile = Counter(), list(view.pile)
    for (seat, card), following in zip(plays, [*plays[1:], None], strict=True):
        points[seat % view.rules.sides] += peg_points(pile, card)
        pile.append(card)
        count = sum(one.value for one in pile)
        if not following or count + following[1].value > 31:
            points[seat % view.rules.sides] += count != 31
            pile = []
    return points[0] - (points.total() - points[0]) / (view.rules.sides - 1)


@pytest.mark.parametrize("rules", RULES)
def test_playing_out_the_real_hands_is_what_the_engine_did(rules):
    for view, held, plays in played_deals(rules):
        assert play_out(view, plays[0][1], held, highest) == pegged(view, plays)


@pytest.mark.parametrize("rules", RULES)
def test_drawn_hands_are_unseen_and_break_no_go(rules):
    rng, narrowed = random.Random(1), 0
    for view, held, _ in played_deals(rules):
        seen = {*view.hand, *view.discards, view.starter, *(card for _, card in view.plays)}
        draws = [draw_hands(view, rng) for _ in range(40)]
        for own, *others in draws:
            drawn = [card for hand in others for card in hand]
            assert (tuple(own), *map(len, others)) == (view.hand, *view.cards_left[1:])
            assert len(set(drawn) - seen) == len(drawn)
        # The seat on one's right has just passed if one laid the pile's last card oneself.
        if view.pile and view.plays[-1][0] == 0 and held[-1]:
            assert min(card.value for hands in draws for card in hands[-1]) > 31 - view.count
            narrowed += 1
    assert narrowed


def test_every_real_hand_can_be_drawn():
    rng = random.Random(1)
    for view, held, _ in played_deals("standard"):
        if len(held[1]) == 1:
            assert any(draw_hands(view, rng)[1] == held[1] for _ in range(2000))


@pytest.mark.slow
@pytest.mark.parametrize("rules", RULES)
def test_compiled_search_is_pythons(rules):
    def card_worth(view, card):
        hands = draw_hands(view, random.Random(view.game))
        return play_out(view, card, draw_hands(view)), play_out(view, card, hands, highest)

    assert set(compare(card_worth, "play", rules)) == {"compiled"}
