from dataclasses import replace
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest

from criblab.reports import match
from criblab.sim import Card, InputError, Rules, parse_cards, replay
from criblab.sim.engine.batches import make_batch
from criblab.sim.engine.deal import Deal
from criblab.sim.engine.games import play_deal
from criblab.sim.engine.hidden_cards import TREMBLE, Points, draw_hidden_cards
from criblab.sim.engine.rollouts import play_out
from criblab.sim.engine.script import KEEP, THROW
from criblab.sim.game.rule_files import load_rules
from criblab.sim.game.starting_points import Holding, StartingPoint
from criblab.sim.plugins.setups import make_setup

KEPT = Holding(kept=parse_cards("2H 6D 7C KS"))
LOW_FIRST = SimpleNamespace(discard=lambda view: view.hand[:2], play=lambda view: view.legal[0])


def laid(cards, positions):
    return tuple(zip(map(int, positions), parse_cards(cards), strict=True))


def draw(point, players, deals, effort=200):
    setup, seats = make_setup(players, seed=1), np.arange(2, dtype=np.int8)[:, None]
    block = Points([point], setup.rules), np.zeros(1, np.intp), np.zeros(1, np.uint64), seats
    hidden = draw_hidden_cards(setup, *block, deals, effort)
    assert all(len(set(row)) == len(row) for row in hidden.script.cards.T.tolist())
    return hidden


def kept_and_thrown(hidden, hand=slice(6)):
    """`[deal, card]`; by default pone's."""
    cards, fates = hidden.script.cards[hand].T, hidden.script.fates[hand].T
    return (cards[fates == fate].reshape(len(cards), -1) for fate in (KEEP, THROW))


def assert_alike(drawn, real):
    for rank in range(13):
        one, other = ((cards >> 2 == rank).sum(1) for cards in (drawn, real))
        error = np.sqrt(one.var() / len(one) + other.var() / len(other))
        assert abs(one.mean() - other.mean()) <= 4 * error


def recorded_deals(preset, games):
    rules = load_rules(preset)
    for record in replay(["random"] * rules.players, range(games), seed=2, rules=rules):
        deal = record["deals"][0]
        seats = [(deal["dealer"] + at) % rules.players for at in range(rules.players)]
        plays = tuple((seats.index(seat), Card(card)) for seat, card in deal["plays"])
        thrown = tuple(Holding(thrown=parse_cards(deal["discards"][seat])) for seat in seats)
        yield deal, seats, StartingPoint((0,) * rules.sides, thrown, Card(deal["starter"]), plays)


@pytest.mark.parametrize("preset", ["standard", "four", "partners"])
def test_a_deal_that_is_wholly_known_ends_as_it_did(preset):
    deals, seats, points = zip(*recorded_deals(preset, 60), strict=True)
    rules = load_rules(preset)
    setup = make_setup(["schell"] * rules.players, seed=1, rules=rules)
    for deal, order, rollout in zip(deals, seats, play_out(setup, points, 1, 1), strict=True):
        ended = [deal["scores"][seat % rules.sides] for seat in order[: rules.sides]]
        assert rollout.scores[0, :, 0].tolist() == ended


@pytest.mark.parametrize("preset", ["standard", "three", "partners"])
def test_from_any_turn_the_goes_are_kept_and_the_score_goes_on(preset):
    rules, points, expected = load_rules(preset), [], []
    for deal, seats, whole in recorded_deals(preset, 12):
        pegs = [(seats.index(s), n) for s, what, n in deal["pegged"] if what == "pegging"]
        for turn, (chooser, _) in enumerate(whole.plays):
            holdings = (*[Holding()] * chooser, whole.known(rules)[chooser])
            points += [replace(whole, holdings=holdings, plays=whole.plays[:turn], chooser=chooser)]
            expected += [[sum(n for at, n in pegs[:turn] if at == p) for p in range(rules.players)]]
    setup = make_setup(["schell"] * rules.players, seed=1, rules=rules)
    for point, so_far, rollout in zip(points, expected, play_out(setup, points, 8, 3), strict=True):
        before = rollout.points[:, 1] - rollout.pegged
        assert (before == np.array(so_far)[:, None]).all()
        by_side = np.reshape(so_far, (-1, rules.sides)).sum(0).tolist()
        assert point.play_so_far(rules).pegged == by_side


def test_a_point_rolls_out_alike_whatever_else_is_in_the_batch():
    reply = StartingPoint((10, 20), (KEPT,), plays=laid("4S", "1"), chooser=0)
    throw = StartingPoint((5, 9), (Holding(), Holding(parse_cards("5H 5D 6C 7S KD 2C"))), chooser=1)
    setup = make_setup(["schell", "random"], seed=3)
    together = play_out(setup, [throw, reply, StartingPoint((0, 0)), reply], 50, 20)
    assert [len(one.choices) for one in together] == [15, 4, 1, 4]
    for point, rollout in (throw, together[0]), (reply, together[3]):
        [alone] = play_out(setup, [point], 50, 20)
        assert (alone.scores == rollout.scores).all()


def test_the_choices_share_their_deals():
    [rollout] = play_out(
        make_setup(["schell", "random"], seed=1),
        [StartingPoint((0, 0), (KEPT,), plays=laid("4S", "1"), chooser=0)],
        200,
        20,
    )
    shown = rollout.points[:, 2:]
    assert (shown == shown[0]).all()
    assert shown[0, 0, 1].std() > 1


def test_a_plugins_hidden_cards_are_those_it_would_have_kept_and_not_yet_played():
    point = StartingPoint((0, 0), (KEPT,), plays=laid("7S", "1"), chooser=0)
    kept, thrown = kept_and_thrown(draw(point, ["schell", LOW_FIRST], 100))
    assert (kept >> 2).min() == 6 == (thrown >> 2).max()


@cache
def openings(player):
    """The hands of real deals in which a 4 was led."""
    setup = make_setup([player] * 2, seed=5, duplicate=False)
    batch = make_batch(setup, 0, 60_000)
    deal = Deal(setup, batch, 0, np.arange(60_000), *batch.by_position())
    play_deal(deal, [one.strategy() for one in setup.players])
    led = deal.plays[0] >> 2 == 3
    replying = deal.kept[0].T[led & (deal.plays[1] >> 2 == 12)]
    return SimpleNamespace(
        kept=deal.kept[1].T[led], thrown=deal.discards[1].T[led], replying=replying
    )


@pytest.mark.parametrize("player", ["schell", "club(grade='D')"])
@pytest.mark.parametrize("lead", ["4C", "4S"])
def test_hidden_cards_are_as_in_real_deals_whichever_suit_is_named(player, lead):
    hidden = draw(StartingPoint((0, 0), plays=laid(lead, "1")), [player] * 2, 6000)
    kept, thrown = kept_and_thrown(hidden)
    assert_alike(kept, openings(player).kept)
    assert_alike(thrown, openings(player).thrown)
    assert len(set(hidden.ancestors)) == 6000


@pytest.mark.parametrize("player", ["schell", "club(grade='D')"])
def test_two_hidden_hands_are_both_weighed(player):
    hidden = draw(StartingPoint((0, 0), plays=laid("4C KD", "10")), [player] * 2, 3000)
    kept, _ = kept_and_thrown(hidden, slice(6, 12))
    assert_alike(kept, openings(player).replying)
    assert len(set(hidden.ancestors)) > 2400


def test_a_go_is_never_broken_even_after_a_play_that_the_opponent_would_never_make():
    # It lays a queen before a 3, which is not lowest first, and then cannot play at 25.
    point = StartingPoint((0, 0), (KEPT,), plays=laid("QS KS 3D 2H", "1010"), chooser=0)
    hidden = draw(point, ["schell", LOW_FIRST], 40, 1500)
    kept, thrown = kept_and_thrown(hidden)
    assert (np.sort(kept)[:, 1:] >> 2 >= 6).all()
    assert hidden.likelihoods[1, 0] < TREMBLE
    # What it did as it would have done still tells: its throw is its two lowest cards.
    assert (thrown >> 2 <= 2).all(axis=1).mean() > 0.9


def test_deals_that_share_a_hidden_hand_are_one_sample():
    point = StartingPoint((0, 0), (KEPT,), plays=laid("4S", "1"), chooser=0)
    [rollout] = play_out(make_setup(["schell", "schell"], seed=1), [point], 2000, 1)
    hands = rollout.points[0, 2, 1].astype(float)
    samples = rollout.samples(hands)
    assert samples.mean() == pytest.approx(hands.mean())
    assert len(samples) < 1000
    assert samples.var() / len(samples) > 2 * hands.var() / len(hands)


def test_a_rare_line_in_a_match_is_played_only_on_hands_that_fit_it():
    """champion lays these cards only when it is sure to count out."""
    known = {"kept": "AC 5D 9H QS", "thrown": "3C 7D", "starter": "2S", "played": "TC 5D KH"}
    options = {"start": "116*-115", "first_deal": "fixed", "seed": 1} | known
    assert match("champion", "champion", games=500, workers=1, **options).win_rate[0].value < 0.01


def first_deals(players, games, **options):
    """The cards of each game's first deal."""
    return make_batch(make_setup(players, seed=1, **options), 0, games).script


def test_games_after_a_rare_line_each_find_a_hand_of_their_own():
    """One hand in 1,600 fits, so 300 candidates a game would hold about 50 to share."""
    known = {"kept": "2C 4D 8H 9S", "thrown": "5C 5D", "starter": "7H", "played": "7C 8H AC"}
    script = first_deals(["schell"] * 2, 256, start="112*-112", first_deal="fixed", **known)
    assert np.unique(script.cards, axis=1).shape[1] > 200


@pytest.mark.parametrize("player", ["schell", "club(grade='D')"])
def test_a_match_draws_two_hidden_hands_as_in_real_deals_and_seldom_twice(player):
    script = first_deals([player] * 2, 2048, start="0*-0", played="4C KD", first_deal="fixed")
    kept, _ = kept_and_thrown(SimpleNamespace(script=script), slice(6, 12))
    assert_alike(kept, openings(player).replying)
    assert np.unique(script.cards[:6], axis=1).shape[1] > 0.95 * 2048


def test_a_duplicate_pair_shares_its_hidden_cards_where_both_players_would_hold_them():
    cards = first_deals(["schell", "expert"], 512, start="0*-0", kept="5H 5D 6C 7S").cards
    assert (cards[:, ::2] == cards[:, 1::2]).all(axis=0).mean() > 0.5


def test_a_line_too_rare_for_whole_games_is_refused(monkeypatch):
    monkeypatch.setattr("criblab.sim.engine.hidden_cards._RAREST", 10)
    with pytest.raises(InputError, match="too rare for whole games"):
        first_deals(["schell"] * 2, 2, start="0*-0", played="5S")


def test_a_game_from_a_point_is_the_same_alone_or_among_others():
    options = {"start": "110*-110", "kept": "2 6 7 K", "played": "4 7", "seed": 1}
    together = replay(["schell", "club"], range(508, 516), **options)
    assert replay(["schell", "club"], 513, **options) == together[5:6]


def test_a_score_off_the_board_holds_the_heels_of_an_unknown_starter():
    rules = Rules()
    point = StartingPoint((0, 0), (KEPT,), plays=laid("8S 7C 9D", "101"), chooser=0)
    setup = make_setup(["schell", "schell"], seed=1)
    for now, jacks in ((119, 50), True), ((3, 3), False):
        [rollout] = play_out(setup, [point.at_scores_now(now, rules)], 300, 5)
        assert rollout.points[0, 0].any() == jacks
        later = rollout.pegged[:, 1] + rollout.points[:, 2, 1]
        going_on = rollout.scores[:, 0] < 121
        assert (rollout.scores[:, 1] == now[1] + later)[going_on].all()
        assert (rollout.pegged[:, 0] < 2).any()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"plays": laid("2H", "1")}, "2H is repeated"),
        ({"starter": Card("KS")}, "KS is repeated"),
        ({"plays": laid("2H", "0")}, "turn of pone at a count of 0"),
        ({"plays": laid("3C 4C", "11")}, "turn of the dealer at a count of 3"),
        (
            {"plays": laid("TC KS 3C 4C", "1011")},
            "dealer cannot go at a count of 23, holding the 2",
        ),
        ({"plays": laid("3C 9C", "10")}, "keeps 4, not 5"),
        ({"plays": laid("3C 2H", "10")}, "turn of pone"),
        ({"plays": laid("9C 6D TC", "101"), "scores": (119, 0)}, "already won"),
        ({"holdings": (), "plays": laid("3C", "1")}, "4 cards that the dealer kept"),
        ({"scores": (121, 0)}, "below 121"),
    ],
)
def test_an_impossible_point_names_its_cause(changes, cause):
    point = replace(StartingPoint((0, 0), (KEPT,), chooser=0), **changes)
    with pytest.raises(InputError, match=cause):
        point.check(Rules())
