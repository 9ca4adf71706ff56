"""The shipped tables, by recomputing samples, and the player that reads them."""

import csv
from collections import Counter
from itertools import combinations, permutations
from pathlib import Path

import numpy as np
import pytest

from criblab.sim import BatchStrategy, Card, Rules, hand_score, load_rules
from criblab.sim.engine.batches import play_batch
from criblab.sim.engine.deal import DEALER, PONE, Phase
from criblab.sim.engine.setup import Setup
from criblab.sim.engine.views import DiscardView, PlayView
from criblab.sim.game.cards import JACK_INDEX
from criblab.sim.game.scoring import peg_rank_points
from criblab.sim.kernels.show_tables import number, rank_points, rank_sets
from criblab.sim.plugins.players import enter
from criblab.strategies import table_files
from criblab.strategies.baselines import Random
from criblab.strategies.expert import Expert, lookup, tables, throw_means
from criblab.strategies.expert.hands import rank_counts, ways_to_hold
from criblab.strategies.expert.throwing import POINT_UNITS, THROWS, suit_means
from criblab.strategies.expert.training import discards, packing
from criblab.strategies.expert.training.cfr import PeggingGame

STANDARD = Rules()


class Watcher:
    def __init__(self):
        self.first, self.outcome = None, None

    def deal(self, deal):
        if deal.number == 0:
            self.first = deal

    def games(self, outcome):
        self.outcome = outcome


def play(players, games, rules=STANDARD):
    watcher = Watcher()
    play_batch(Setup(rules, tuple(enter(players)), seed=7), 0, games, [watcher])
    return watcher


def net_pegging(deal):
    """Pone's points in the play less the dealer's."""
    return deal.points[Phase.PEGGING, PONE].astype(int) - deal.points[Phase.PEGGING, DEALER]


def random_hands(count, seed=3):
    return np.sort(np.random.default_rng(seed).random((count, 52)).argsort(1)[:, :6])


def named(cards):
    return [Card("A23456789TJQK"[card >> 2] + "CDHS"[card & 3]) for card in cards]


@pytest.fixture(scope="module")
def throws():
    return discards.throw_chances(tables.throw_values(True))


@pytest.fixture(scope="module")
def game():
    return PeggingGame(tables.shipped_tree(), tables.table("kept"))


@pytest.fixture(scope="module")
def policy(game):
    return packing.unpack(game.tree, tables.table("policy"))


def pair_table(others_throws):
    """[pair]: the mean crib as books list it: two cards seen, nobs in and flushes left out."""
    nobs = (rank_sets(2) == JACK_INDEX).sum(1) * (12 - (rank_sets(2) != JACK_INDEX).sum(1) / 4) / 50
    return discards.cribs_given(2, others_throws).diagonal() + nobs


def best_against_random():
    """Over all deals, the best mean of hand less crib for pone and of hand plus crib for dealer."""
    hands, weights = discards.every_hand()
    ranks = number(hands >> 2)
    hand, crib = suit_means(hands, Rules())
    hand += tables.hand_means()[ranks]
    crib += discards.crib_means(discards.random_throws())[ranks]
    pone, dealer = (np.average((hand + sign * crib).max(1), weights=weights) for sign in (-1, 1))
    return float(pone), float(dealer)


@pytest.mark.slow
def test_best_throws_against_random_match_orner():
    pone, dealer = best_against_random()
    assert (round(dealer, 3), round(pone, 3)) == (13.301, 3.918)  # Lance Orner, cribbage-analysis


@pytest.mark.parametrize("rules", [STANDARD, Rules(flush="pub"), Rules(flush="none")])
def test_mean_hands_are_exact(rules):
    hands = np.array([[3, 19, 23, 40, 43, 51], [0, 4, 16, 28, 40, 48], *random_hands(2)])
    means = throw_means(hands, np.ones(len(hands), bool), rules).hand
    for hand, by_throw in zip(hands, means, strict=True):
        cuts = named(np.setdiff1d(np.arange(52), hand))
        for throw, mean in zip(THROWS, by_throw, strict=True):
            kept = named(np.delete(hand, throw))
            assert mean == pytest.approx(np.mean([hand_score(kept, c, rules=rules) for c in cuts]))


@pytest.mark.parametrize(("flush", "four", "five"), [("standard", 0, 5), ("pub", 2, 2)])
def test_a_suited_throw_counts_the_cribs_flush_and_nobs(flush, four, five):
    hand = np.array([1, 6, 19, 23, 30, 43])
    points = []
    for *other, cut in permutations(np.setdiff1d(np.arange(52), hand) & 3, 3):
        points.append((cut == 3) + (other == [3, 3]) * (five if cut == 3 else four))
    throw = list(combinations(range(6), 2)).index((3, 5))
    crib = suit_means(hand[None], Rules(flush=flush))[1]
    assert crib[0, throw] == pytest.approx(np.mean(points))


@pytest.mark.slow
def test_shipped_cribs_are_those_of_the_shipped_throws(throws):
    sixes = rank_sets(6)
    counts, dealt = rank_counts(sixes), np.maximum(ways_to_hold(sixes), 1)
    choose = np.array([[len(list(combinations(range(n), k))) for k in range(7)] for n in range(5)])
    for own, hand in enumerate(random_hands(6) >> 2):
        left, (other, thrown) = 4 - rank_counts(hand), throws[1 - own % 2].nonzero()
        chance = throws[1 - own % 2, other, thrown] * choose[left, counts[other]].prod(1)
        chance = (chance / dealt[other])[:, None] * (left - counts[other])
        theirs = sixes[other[:, None], THROWS[thrown]]
        nobs = (theirs == JACK_INDEX).sum(1)[:, None] * (np.arange(13) != JACK_INDEX) / 4
        for throw, shipped in zip(THROWS, tables.table("crib")[own % 2, number(hand)], strict=True):
            crib = np.sort(np.column_stack([theirs, np.tile(hand[throw], (len(theirs), 1))]))
            mean = np.average(rank_points()[number(crib)] + nobs, weights=chance)
            assert shipped / POINT_UNITS == pytest.approx(mean, abs=0.005)


@pytest.mark.slow
def test_shipped_hands_are_those_of_the_shipped_throws(throws):
    assert np.allclose([discards.kept_chances(own) for own in throws], tables.table("kept"))
    assert np.allclose(throws.sum((1, 2)), 1)


@pytest.mark.parametrize("own", [0, 1])
def test_cribs_are_near_hessels_when_pegging_is_left_out(own):
    with (Path(__file__).parent / "hessel.csv").open() as file:
        rows = list(csv.reader(file))[2:]
    pairs = [number(np.sort(["A23456789TJQK".index(rank) for rank in row[0]])) for row in rows]
    unpegged = tables.combine(tables.table("crib"), 0 * tables.table("pegging"))
    ours = pair_table(discards.throw_chances(unpegged)[1 - own])[pairs]
    assert abs(ours - [float(row[2 - own]) for row in rows]).mean() < 0.1


@pytest.mark.slow
def test_the_shipped_policy_is_near_an_equilibrium(game, policy):
    assert 0 < game.exploitability(policy) < 0.02


@pytest.mark.slow
def test_shipped_pegging_values_are_those_of_the_shipped_policy(game, policy):
    """Nothing is sampled. The values are against the hands kept one round before the last."""
    for side in (0, 1):
        errors = game.values(policy, side) - tables.table("pegging")[side] / POINT_UNITS
        assert abs(errors) @ game.kept[side] < 0.005
        assert abs(errors @ game.kept[side]) < 0.002


@pytest.mark.slow
def test_the_engine_pegs_what_the_solver_expects(game, policy):
    deal = play([Expert(close_calls=False)] * 2, 100_000, Rules(target=60)).first
    pegged = net_pegging(deal)
    expected = game.values(policy, 0)[number(deal.kept[PONE].T >> 2)]
    assert abs((pegged - expected).mean()) < 0.04
    assert np.polyfit(expected, pegged, 1)[0] == pytest.approx(1, abs=0.05)


class Lookups(Random):
    """Plays at random, and notes the row of every turn with more than one card in hand."""

    def __init__(self):
        self.noted = []

    def play(self, view):
        games = np.flatnonzero(view.active & ((view.hand >= 0).sum(1) > 1)).astype(np.uint32)
        history = view.plays.T, view.played_by.T, view.count, view.hand.T
        rows = lookup.find_infosets(tables.transitions(), games, *history)
        own = np.where(view.played_by == 0, view.plays, -1)
        kept = np.sort(np.column_stack([view.hand, own]))[games, -4:] >> 2
        others_out = (view.played_by == 1).sum(1)[games] == 4
        turn = rows, view.is_dealer[games], number(kept), others_out
        self.noted.append((*turn, view.hand[games], view.pile[games]))
        return super().play(view)


@pytest.fixture(scope="module")
def lookups():
    player = Lookups()
    play([player, player], 2000)
    return [np.concatenate(column) for column in zip(*player.noted, strict=True)]


@pytest.mark.slow
def test_every_history_leads_to_a_row_of_the_right_player_and_hand(lookups):
    rows, is_dealer, kept, others_out = lookups[:4]
    players, hands = packing.infoset_hands(tables.shipped_tree(), rows[~others_out])
    assert np.array_equal(players, is_dealer[~others_out])
    assert np.array_equal(hands, kept[~others_out])


def test_a_player_left_alone_plays_the_best_order(lookups):
    def best(pile, hand, first=None):
        legal = [rank for rank in hand if sum(min(r, 10) for r in (*pile, rank)) <= 31]
        if not legal:
            go = 0 < sum(min(r, 10) for r in pile) < 31
            return go + (best([], hand) if hand else 0)
        assert first is None or first in legal
        return max(
            peg_rank_points([*pile, rank])
            + best([*pile, rank], [*(Counter(hand) - Counter([rank])).elements()])
            for rank in ([first] if first else legal)
        )

    rows, hands, piles = (lookups[k][lookups[3]] for k in (0, 4, 5))
    assert len(rows) > 200
    for row, hand, pile in zip(rows, hands, piles, strict=True):
        hand, pile = ((cards[cards >= 0] // 4 + 1).tolist() for cards in (hand, pile))
        assert best(pile, hand, hand[tables.table("policy")[row] & 3]) == best(pile, hand)


@pytest.mark.slow
def test_adjustments_are_found_and_added_up():
    rng, adjustments = np.random.default_rng(5), tables.table("adjustments")
    adjusted, some = (
        tables.table("adjusted_gaps").cumsum(),
        rng.integers(len(adjustments), size=5000),
    )
    rows = np.concatenate([adjusted[some], np.setdiff1d(adjusted[some] + 1, adjusted)])
    seen, places = (
        rng.integers(52, size=(3, len(rows)), dtype=np.int16),
        np.full(len(rows), 9, "u1"),
    )
    games, rows = np.arange(len(rows), dtype=np.uint32), rows.astype(np.uint32)
    lookup.apply_adjustments(tables.bitmap(), adjustments, games, rows, seen[0], seen[1:], places)
    worth = adjustments[some, lookup.BASE_MARGIN] + adjustments[
        some, seen[:, : len(some)] >> 2
    ].sum(0)
    assert np.array_equal(worth[np.arange(len(some)), places[: len(some)]], worth.max(1))
    assert (places[len(some) :] == 9).all()


@pytest.mark.slow
def test_close_calls_peg_more_than_the_plain_equilibrium():
    deal = play([Expert(), Expert(close_calls=False)], 400_000, Rules(target=40)).first
    assert (net_pegging(deal) * (1 - 2 * deal.players[PONE])).mean() > 0.01


def test_expert_beats_schell():
    assert (play(["expert", "schell"], 40_000).outcome.scores[0] == 121).mean() > 0.575


@pytest.mark.parametrize("rules", [STANDARD, Rules(flush="pub"), Rules(leads="dealer")])
def test_expert_makes_the_throw_with_the_best_total(rules):
    deal = play([Expert()] * 2, 3000, rules).first
    for position in (DEALER, PONE):
        hands = deal.hands[position].T.astype(int)
        means = throw_means(hands, np.full(len(hands), position == DEALER), rules)
        made = np.take_along_axis(hands, THROWS[means.best], 1)
        assert np.array_equal(made, np.sort(deal.discards[position].T))
        shortfall = means.total.max(1) - means.total[np.arange(len(hands)), means.best]
        assert shortfall.max() <= 2 / POINT_UNITS


def test_the_leader_pegs_the_same_when_the_dealer_leads():
    pegged = net_pegging(play([Expert()] * 2, 20_000, Rules(leads="dealer")).first)
    assert pegged.mean() == pytest.approx(1.3, abs=0.15)


class Narrowing(BatchStrategy):
    """Rules out the expert's first choice, and asks again."""

    def __init__(self):
        self.expert, self.checked = Expert(), 0

    def discard(self, view):
        means = throw_means(view.hand, view.own_crib, view.rules)
        allowed = means.best[:, None] != np.arange(len(THROWS))
        slots = self.expert.discard(DiscardView(view._deal, view._position, view.active, allowed))
        made = (slots[:, None] == THROWS).all(2)
        assert not (made & ~allowed).any()
        assert np.allclose(
            means.total[made], means.total.max(1, where=allowed, initial=-99), atol=0.003
        )
        return slots

    def play(self, view):
        allowed = view.legal & (self.expert.play(view)[:, None] != np.arange(4))
        allowed = np.where(allowed.any(1, keepdims=True), allowed, view.legal)
        slots = self.expert.play(PlayView(view._deal, view._position, view.active, allowed))
        assert allowed[np.arange(len(view)), slots].all()
        self.checked += 1
        return slots


def test_expert_answers_within_narrowed_choices():
    player = Narrowing()
    play([player, "random"], 500)
    assert player.checked


@pytest.mark.parametrize(
    ("preset", "note"),
    [("standard", None), ("short", None), ("pub", "standard game")]
    + [(preset, "plays as schell") for preset in ("three", "four", "partners")],
)
def test_expert_plays_every_preset_and_says_how(preset, note):
    rules = load_rules(preset)
    said = Expert().prepare(rules)
    assert said is None if note is None else note in said
    outcome = play(["expert", *["random"] * (rules.players - 1)], 480, rules).outcome
    assert (outcome.scores[0] == rules.target).mean() > 0.7


def test_close_calls_must_be_true_or_false():
    with pytest.raises(ValueError, match="True or False"):
        Expert(close_calls="no")


def test_equal_arrays_make_equal_files(tmp_path):
    arrays = {"policy": np.arange(1000, dtype=np.uint8)}
    for name in "ab":
        table_files.save(tmp_path / f"{name}.npz", arrays)
    assert (tmp_path / "a.npz").read_bytes() == (tmp_path / "b.npz").read_bytes()
    assert np.array_equal(table_files.load(tmp_path / "a.npz", "policy"), arrays["policy"])
