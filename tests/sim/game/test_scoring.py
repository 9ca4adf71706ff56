import random
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
import referee

from criblab.sim import (
    InputError,
    Rules,
    hand_items,
    hand_score,
    hand_scores,
    mean_hand,
    parse_cards,
    peg_points,
    play_items,
)
from criblab.sim.game.cards import PACK
from criblab.sim.kernels.discarding import hand_totals, throw_slots
from criblab.sim.kernels.pegging import DEPTH, offer_points
from criblab.sim.kernels.showing import show_combinations
from criblab.sim.plugins.worth.interpreted import HeldCard


def every_score(crib):
    hands = np.array(list(combinations(range(52), 4)), np.int8)
    counts = np.zeros(30, int)
    for starter in range(52):
        scores = hand_scores(hands[(hands != starter).all(axis=1)], np.int8(starter), crib=crib)
        counts += np.bincount(scores, minlength=30)
    return counts


def test_every_hand_and_starter_against_lumettas_counts():
    published = np.loadtxt(
        Path(__file__).parents[2] / "data/hand_scores.csv", int, delimiter=",", skiprows=2
    )
    counts = every_score(crib=False)
    assert counts.sum() == 12_994_800
    assert counts.tolist() == published[:, 1].tolist()


def test_cribs_that_score_nothing():
    assert every_score(crib=True)[0] == 1_022_208  # Wikipedia, "Cribbage statistics"


@pytest.mark.parametrize(
    ("cards", "crib", "points"),
    [
        ("5 8 T J 9", False, 8),
        ("3 3 9 K 9", False, 8),
        ("5H 5C TH QC JC", False, 17),
        ("2H 4H 6H KS 8H", False, 0),
        ("2C 4D 6H 8S JS", False, 0),
        ("QS KS AS 2S 8D", True, 0),
        ("QS KS AS 2S 8S", True, 5),
        ("QS KS AS 2S 8D", False, 4),
        ("5H 5D 5S JC 5C", False, 29),
        ("5 5 5 J 5", False, 28),
    ],
)
def test_known_hands(cards, crib, points):
    assert hand_score(cards, crib=crib) == points
    assert sum(item.points for item in hand_items(cards, crib=crib)) == points


@pytest.mark.parametrize("flush", ["standard", "pub", "none"])
@pytest.mark.parametrize("crib", [False, True])
def test_scorer_kernels_and_referee_agree(flush, crib):
    rng, rules = random.Random(1), Rules(flush=flush)
    # Two suits only, half the time, so that flushes and nobs are common.
    shows = [rng.sample(PACK[:: rng.choice([1, 2])], 5) for _ in range(600)]
    wanted = [referee.count_show([*map(str, s[:4])], str(s[4]), crib, flush) for s in shows]
    cards = np.array([[card.index for card in show] for show in shows], np.int8)
    items = show_combinations(np.sort(cards[:, :4]).T.copy(), cards[:, 4].copy(), crib, rules)
    assert [hand_score(s[:4], s[4], crib=crib, rules=rules) for s in shows] == wanted
    assert [sum(i.points for i in hand_items(s, crib=crib, rules=rules)) for s in shows] == wanted
    assert hand_scores(cards[:, :4], cards[:, 4], crib=crib, rules=rules).tolist() == wanted
    assert items.sum(axis=0).tolist() == wanted


@pytest.mark.parametrize(
    ("pile", "points"),
    [
        ("6 5 6 5", [0, 0, 0, 0]),
        ("4 6 5", [0, 0, 5]),
        ("3 4 5 6 3", [0, 0, 3, 4, 4]),
        ("K Q T", [0, 0, 0]),
        ("K 9 3 5 4", [0, 0, 0, 0, 5]),
        ("7 7 7 7", [0, 2, 6, 12]),
        ("7 A 6 2 5 3 4", [0, 0, 0, 0, 0, 0, 7]),
        ("Q K A", [0, 0, 0]),
        ("K K T A A", [0, 2, 0, 2, 0]),
    ],
)
def test_known_piles(pile, points):
    assert [play.points for play in play_items(pile)] == points


@pytest.mark.parametrize("turn", [0, 3, 4, 8])
def test_pegging_kernel_on_every_card_after_piles_of_low_cards(turn):
    rng, piles = random.Random(2), []
    while len(piles) < 3000:
        pile = rng.sample(PACK[: rng.choice([8, 16, 28, 52])], rng.randrange(9))
        piles += [pile] if sum(card.value for card in pile) < 31 else []
    piles += [list(parse_cards(text)) for text in ("7A6253", "65432A", "AAA")]
    piles = [pile for pile in piles if len(pile) <= turn]
    ranks = np.zeros((DEPTH + turn, len(piles)), np.uint16)
    for game, pile in enumerate(piles):
        for under, card in enumerate(pile[::-1][:DEPTH]):
            ranks[-1 - under, game] = 1 << (card.rank - 1)
    count = np.array([sum(card.value for card in pile) for pile in piles], np.int8)
    offers = offer_points(
        np.tile(np.arange(0, 52, 4, dtype=np.int8)[:, None], len(piles)), ranks, turn, count
    )
    for pile, offered in zip(piles, offers.T.tolist(), strict=True):
        for rank, points in enumerate(offered):
            if free := [card for card in PACK[4 * rank : 4 * rank + 4] if card not in pile]:
                names = [*map(str, pile), str(free[0])]
                total = referee.pips(names)
                assert points == (
                    -1 if total > 31 else referee.count_play(names) + 2 * (total == 31)
                )
                assert total > 31 or peg_points(pile, free[0]) == points


def test_mean_hands_against_schells_figures():
    assert mean_hand("3 4 5 6", "A 2") == pytest.approx(9.85, abs=0.005)
    assert mean_hand("2 3 4 5", "A 6") == pytest.approx(8.57, abs=0.005)


@pytest.mark.parametrize("rules", [Rules(), Rules(flush="pub"), Rules(players=3)], ids=str)
def test_mean_hand_is_the_mean_over_the_unseen_cuts(rules):
    rng = random.Random(3)
    for _ in range(12):
        hand = sorted(rng.sample(PACK[24::2], rules.dealt))
        totals = hand_totals(np.array([[card.index] for card in hand], np.int16), rules)[0]
        for slots, total in zip(throw_slots(rules.dealt).tolist(), totals, strict=True):
            kept = [card for slot, card in enumerate(hand) if slot not in slots]
            cuts = [str(card) for card in PACK if card not in hand]
            assert total == sum(
                referee.count_show([*map(str, kept)], cut, flush=rules.flush) for cut in cuts
            )
            assert mean_hand(kept, hand, rules=rules) == total / len(cuts)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: hand_score("5H 5D 5S", "JC"), "five in all, not 4"),
        (lambda: hand_score(PACK[:4], PACK[0]), "AC is repeated"),
        (lambda: hand_score((*PACK[:3], PACK[0]), PACK[9]), "AC is repeated"),
        (lambda: mean_hand((*PACK[:3], PACK[0])), "AC is repeated"),
        (lambda: mean_hand(PACK[:4], [PACK[4]] * 2), "2C is repeated"),
        (lambda: mean_hand(PACK[:5]), "four cards"),
        (lambda: peg_points(PACK[40:43], PACK[4]), "count to 32"),
        (lambda: play_items("K Q J 2"), "count to 32"),
        (lambda: peg_points("KS QS JS", "2S"), "count to 32"),
        (lambda: mean_hand("5 5 5"), "four cards"),
        (lambda: hand_scores(np.array([0, 1, 2, -1]), np.array(7)), "no empty slots"),
    ],
)
def test_impossible_cards_are_refused(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_the_helpers_take_rules_by_name():
    cards = np.array([card.index for card in parse_cards("2H 4H 6H 8H KS")])
    assert hand_score("2H 4H 6H 8H KS", rules="pub") == 2
    assert [item.points for item in hand_items("2H 4H 6H 8H KS", rules="pub")] == [2]
    assert hand_scores(cards[:4], cards[4], rules="pub") == 2
    assert mean_hand("2H 4H 6H 8H", rules="pub") == pytest.approx(mean_hand("2468") + 2)


@pytest.mark.parametrize(("kept", "thrown"), [("555J", "23"), ("A234", "9K"), ("A234", "A2")])
def test_ranks_alone_may_be_seen_as_the_whole_hand(kept, thrown):
    assert mean_hand(kept, kept + thrown) == mean_hand(kept, thrown)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: mean_hand("5C 6D 7H 8S", "5 K"), "or to neither"),
        (lambda: peg_points("4", "5 6"), "One card"),
        (lambda: peg_points("4H", ""), "One card"),
        (lambda: hand_score(None), "Cannot read the cards"),
        (lambda: hand_scores([0.5, 4, 8, 12], 16), "whole numbers"),
    ],
)
def test_the_helpers_refuse_what_they_would_misread(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_a_stand_in_card_may_repeat_one_of_the_pile():
    five, ten, two = parse_cards("5C TC 2C")
    assert peg_points((five,), five) == peg_points("5C", "5C") == peg_points("5C", "5") == 2
    assert peg_points([five, five], five) == 8
    assert peg_points((five, ten), ten) == 2
    assert peg_points(PACK[4:8], two) == 12
    with pytest.raises(InputError, match="5C is repeated"):
        peg_points("5C 5C", "2C")


@pytest.mark.parametrize("rules", [Rules(), Rules(flush="pub"), Rules(flush="none")], ids=str)
def test_the_helpers_tables_agree_with_the_referee_however_cards_are_given(rules):
    rng = random.Random(4)
    forms = (
        list,
        tuple,
        iter,
        lambda cards: [HeldCard(card, 0, ()) for card in cards],
        lambda cards: [str(card) for card in cards],
        lambda cards: " ".join(map(str, cards)),
    )
    for _ in range(150):
        *hand, cut, other = rng.sample(rng.choice([PACK, PACK[36:], PACK[2::4]]), 6)
        names, crib, form = [*map(str, hand)], rng.random() < 0.5, rng.choice(forms)
        wanted = referee.count_show(names, str(cut), crib=crib, flush=rules.flush)
        assert hand_score(form(hand), cut, crib=crib, rules=rules) == wanted
        assert hand_score(form([*hand, cut]), crib=crib, rules=rules) == wanted
        cuts = [card for card in PACK if card not in (*hand, cut, other)]
        mean = sum(hand_score(hand, card, rules=rules) for card in cuts) / 46
        assert mean_hand(form(hand), form([cut, other]), rules=rules) == mean
        assert mean_hand(form(hand), form([other, *hand, cut]), rules=rules) == mean
        pile = [*names[:2], str(cut)]
        assert peg_points(form(hand[:2]), cut) == referee.count_play(pile)


def test_four_cards_score_without_a_starter():
    assert (hand_score("8-9-10-10"), hand_score("2H 4H 6H JH")) == (8, 4)
