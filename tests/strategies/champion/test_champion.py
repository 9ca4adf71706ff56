"""The player that plays to win: its choices, and its tables against fresh play."""

import shutil
from functools import partial
from itertools import permutations

import numpy as np
import pytest

from criblab.sim import PRESETS, BatchStrategy, InputError, Rules, replay
from criblab.sim.engine.batches import play_batch
from criblab.sim.engine.deal import DEALER, PONE, Phase
from criblab.sim.engine.strategy import Composed
from criblab.sim.engine.views import DiscardView, PlayView
from criblab.sim.game.scoring import peg_rank_points
from criblab.sim.game.series import game_points
from criblab.sim.kernels.compiled import kernel
from criblab.sim.kernels.show_tables import number
from criblab.sim.plugins.setups import make_setup
from criblab.strategies import Champion, Expert, Random, rebuild_tables, rebuilding, table_files
from criblab.strategies.champion import endgame, simd, throw_chances
from criblab.strategies.champion.forecasts import CERTAINTY, OTHERS_POINTS, OWN_POINTS, POINT_BINS
from criblab.strategies.champion.model import MARGIN_UNIT, NEXT_REVEALED, TOTALS, Model
from criblab.strategies.champion.tables import CHAMPION_FILE, Stakes, shipped_lookups, shipped_model
from criblab.strategies.champion.throwing import ThrowSearch
from criblab.strategies.champion.training import rebuild, sampling
from criblab.strategies.champion.turns import read_turns
from criblab.strategies.expert import tables as expert
from criblab.strategies.expert.lookup import NO_MARGIN
from criblab.strategies.expert.throwing import ANY_THROW, THROWS
from criblab.strategies.expert.training.exploitability import Replies

STANDARD = Rules()
LOOKUPS = shipped_lookups(Stakes())


def final_scores(players, games, **options):
    """[side, game], with the sides in the players' order."""

    class Watcher:
        def deal(self, deal):
            pass

        def games(self, outcome):
            self.scores = outcome.scores

    play_batch(make_setup(players, seed=7, **options), 0, games, [watcher := Watcher()])
    return watcher.scores


def wins(players, games, **options):
    return final_scores(players, games, **options).argmax(0) == 0


def deals_from(players, needs=(121, 121), batches=1):
    """Single deals, with pone first in the players and the needs."""
    needs = np.broadcast_to(np.reshape(needs, (2, -1)), (2, batches * sampling.BATCH_SIZE))
    return list(sampling.play_deals(players, needs, seed=7))


def random_positions(count, farthest=121):
    rng = np.random.default_rng(3)
    cards = np.sort(rng.random((count, 52)).argsort(1)[:, :6]).astype(np.int16)
    return cards, rng.random(count) < 0.5, 120 - rng.integers(farthest, size=(count, 2))


def assert_unbiased(errors, allowance=0.0):
    assert abs(errors.mean()) < 4 * errors.std() / len(errors) ** 0.5 + allowance


def test_simd_vectors_do_what_numpy_does():
    @kernel
    def work(floats, small, out):
        a, b = simd.load(floats, (1, 3)), simd.load(small, (2,))
        simd.prefetch(small, (0,))
        simd.store(out, (1,), simd.maximum(a, b) + 0.5)
        return simd.reduce_sum(2 * a * b - (a + simd.splat(3)) + simd.is_positive(a - b))

    rng, out = np.random.default_rng(1), np.zeros(18, np.uint8)
    floats, small = rng.random((2, 20), np.float32) * 255, rng.integers(256, size=18, dtype="u1")
    a, b = floats[1, 3:19], small[2:]
    assert work(floats, small, out) == pytest.approx((2 * a * b - a - 3 + (a > b)).sum())
    assert out.tolist() == [0, *np.rint(np.maximum(a, b)), 0]


@pytest.mark.slow
def test_the_shipped_deal_is_that_of_fresh_play():
    [deal] = deals_from([Expert()] * 2)
    chances = shipped_model().deal[TOTALS]
    for own, position in ((chances.sum(1), PONE), (chances.sum(0), DEALER)):
        seen = np.bincount(deal.scores[position], minlength=len(own)) / len(deal)
        assert abs(seen.cumsum() - own.cumsum()).max() < 2 / len(deal) ** 0.5  # Kolmogorov's test


def assert_calibrated(chances, points):
    """`chances[deal, points]` foretell how often each count is passed, and in which deals."""
    for count in (4, 6, 8):
        told, passed = chances[:, count:].sum(1, dtype=float), points >= count
        assert_unbiased(passed - told, 0.002)
        assert np.polyfit(told, passed, 1)[0] == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("seat", [0, 1])
def test_the_shipped_components_and_clusters_foretell_fresh_play(seat):
    model, players = shipped_model(), [Expert(), Expert()]
    players[seat] = Composed(Random(), players[seat])
    own, other, found = sampling.POSITION[seat], sampling.POSITION[1 - seat], []
    for deal in deals_from(players, batches=4):
        kept, thrown = (number(cards[own].T >> 2) for cards in (deal.kept, deal.discards))
        cut, theirs = deal.starter >> 2, deal.plays.T[other == deal.played_by.T].reshape(-1, 4)
        revealed, suits = 0, 0
        for turn in range(3):  # after none, one, two or three of the other's cards
            seen = np.arange(len(deal)) % 4 > turn
            revealed = NEXT_REVEALED[revealed, np.where(seen, theirs[:, turn] >> 2, 13)]
            suits |= seen << (theirs[:, turn] & 3)
        suited = (np.bitwise_count(suits) < 2).astype(int)
        pegs, cribs = model.peg_basis[seat, :, TOTALS].sum(2), model.show_basis[seat].sum(1)
        found += [
            (pegs[0] + model.peg_weights[seat, kept] @ pegs[1:], deal.points[Phase.PEGGING, own]),
            (cribs[0] + model.show_weights[seat, thrown, cut] @ cribs[1:], deal.points[-1, DEALER]),
            (
                model.crib_centroids[seat, model.crib_clusters[seat, thrown, cut]],
                deal.points[-1, DEALER],
            ),
            (
                model.hand_centroids[seat, model.hand_clusters[seat, revealed, suited, cut]],
                deal.points[Phase.HAND, other],
            ),
        ]
    for table in range(4):
        assert_calibrated(*map(np.concatenate, zip(*found[table::4], strict=True)))


class Straying(Expert):
    """Plays its highest card at one turn, and notes the shipped margins of doing so."""

    def __init__(self, turn):
        super().__init__()
        self.turn, self.margins = turn, []

    def choose_places(self, view, games, rows):
        places = super().choose_places(view, games, rows)
        if (view.plays[games[0]] >= 0).sum() == self.turn:
            model, margins = shipped_model(), np.zeros((3, len(view)))
            known, held = model.margin_gaps.cumsum(), np.sort(view.hand[games] >> 2)
            entries = np.searchsorted(known, rows).clip(max=len(known) - 1)
            last = ((held >= 0) & (held < held[:, -1:])).sum(1)
            fits = (known[entries] == rows) & (view.count[games] <= 21)
            fits &= (model.margins[:, last, entries] > NO_MARGIN + 1).all(
                0
            )  # not cut off at a byte
            usual, places = places, np.where(fits, last, places).astype(np.uint8)
            gaps = model.margins[:, places, entries].astype(int) - model.margins[:, usual, entries]
            margins[:, games] = gaps * MARGIN_UNIT
            self.margins.append(margins)
        return places


@pytest.mark.parametrize("turn", [1, 3, 5])
def test_the_shipped_margins_are_what_another_card_costs(turn):
    def pegged(players):
        points = np.hstack([deal.points[Phase.PEGGING] for deal in deals_from(players, batches=4)])
        return points[list(sampling.POSITION)][:: -1 if turn % 2 else 1].astype(int)

    player = Straying(turn)
    own, other = pegged([player] * 2) - pegged([Expert()] * 2)
    for margins, gained in zip(np.hstack(player.margins), (own - other, own, -other), strict=True):
        assert np.polyfit(margins, gained, 1)[0] == pytest.approx(1, abs=0.1)
        assert_unbiased(gained - margins, 0.02)


@pytest.mark.slow
def test_the_forecasts_foretell_the_rest_of_the_play():
    """At pone's last choice, that is. Earlier ones are for a player with a single aim."""

    class Noting(Expert):
        def choose_places(self, view, games, rows):
            places = super().choose_places(view, games, rows)
            if (view.plays[games[0]] >= 0).sum() == 4:
                last = np.flatnonzero((view.played_by[games] == 0).sum(1) == 2)
                turns = read_turns(view, games[0])
                positions = endgame.find_nodes(LOOKUPS.endgame.next_node, turns, games)
                found = endgame.forecast_rows(LOOKUPS.endgame, turns, games, positions)
                rows, pegged = (by_place[last, places[last]] for by_place in found)
                self.games, self.forecasts = games[last], LOOKUPS.endgame.forecasts[rows]
                self.so_far = view.scores[self.games].T + np.outer([1, 0], pegged)
            return places

    [deal] = deals_from([player := Noting(), Expert()])
    at_the_end = deal.points[[Phase.HEELS, Phase.PEGGING]].sum(0)[[PONE, DEALER]][:, player.games]
    for first, points in zip((OWN_POINTS, OTHERS_POINTS), at_the_end - player.so_far, strict=True):
        chances = player.forecasts[:, first : first + POINT_BINS] / CERTAINTY
        assert np.allclose(chances.sum(1), 1)
        told = chances @ np.arange(POINT_BINS)
        assert abs((points - told).mean()) < 0.1
        assert np.polyfit(told, points, 1)[0] == pytest.approx(1, abs=0.1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("pone", "dealer"),
    [(0, 0), (70, 58), (100, 91), (112, 108), (115, 117), (119, 119), (120, 118)],
)
def test_the_win_table_is_that_of_self_play(pone, dealer):
    won = wins(["champion"] * 2, 40_000, start=f"{pone}-{dealer}*", first_deal="fixed")
    assert_unbiased(won - (1 + LOOKUPS.equity[121 - pone, 121 - dealer]) / 2, 0.003)


@pytest.mark.slow
@pytest.mark.parametrize("rules", [STANDARD, Rules(flush="pub", heels=5), Rules(target=181)])
def test_the_best_throw_is_the_one_made(rules):
    class Checked(Champion):
        def discard(self, view):
            found, slots = (
                throw_chances(view.hand, view.own_crib, view.scores, rules),
                super().discard(view),
            )
            assert np.array_equal(THROWS[found.best], slots)
            assert np.array_equal(
                found.chance[np.arange(len(view)), found.best], found.chance.max(1)
            )
            assert found.chance.min() >= 0
            told.append((view.own_crib, view.scores, found.chance.max(1)))
            return slots

    told = []
    final_scores([Checked()] * 2, 1000, rules=rules)
    dealer, scores, chances = map(np.concatenate, zip(*told, strict=True))
    # Over all hands, the chance after the throw is that of the position.
    own, other = rules.target - scores[near := scores.min(1) >= rules.target - 121].T
    equity = np.where(dealer[near], -LOOKUPS.equity[other, own], LOOKUPS.equity[own, other])
    assert rules.heels != 2 or abs((2 * chances[near] - 1 - equity).mean()) < 0.01


def test_chances_run_on_smoothly_past_the_tables():
    cards, own_crib, _ = random_positions(500)
    within, past = (
        throw_chances(cards, own_crib, np.tile([0, 6], (500, 1)), Rules(target=target)).chance
        for target in (121, 122)
    )
    assert abs(within - past).mean() < 0.015


@pytest.mark.slow
@pytest.mark.parametrize("revision", [1, 2])
def test_little_is_lost_by_valuing_only_some_throws(revision):
    cards, own_crib, scores = random_positions(20_000, farthest=40)
    hands = ThrowSearch(
        cards.T, own_crib, scores.T.astype(np.int16), np.full(20_000, ANY_THROW), STANDARD
    )
    lookups = Champion(revision=revision)._lookups(STANDARD)
    equities = hands.equities(lookups.throw_values)
    made = hands.choose(lookups.throw_values, lookups.beam_width)
    assert (equities.max(1) - equities[np.arange(20_000), made]).mean() / 2 < 0.0002


@pytest.mark.parametrize(
    ("hand", "start", "thrown"),
    [
        ("AC 2D 4H QS KC KD", "117*-119", "KC KD"),  # only pegging can win
        ("5C 5D 6H 7S 8C 8D", "109-112*", "5C 5D"),  # the dealer's crib will come too late
        ("2C 3D 3H 6S 6C TD", "108-108*", "6C 6S"),  # fewer points, but more cuts that count out
    ],
)
def test_near_the_end_it_gives_up_points_to_win_more(hand, start, thrown):
    [game] = replay(["champion"] * 2, 0, seed=1, hands=hand, start=start)
    assert game["deals"][0]["discards"][0] == thrown.split()
    own, experts = (
        wins([(thrower, "champion"), "expert"], 10_000, hands=hand, start=start, first_deal="fixed")
        for thrower in ("champion", "expert")
    )
    assert own.mean() > experts.mean() + 0.02


class Watched(BatchStrategy):
    """Counts the winning pegs that a player is offered, and notes where it is sure to peg out."""

    def __init__(self, player):
        self.player, self.discard = player, player.discard
        self.offered, self.missed, self.sure = 0, 0, []

    def play(self, view):
        slots, needs = self.player.play(view), view.rules.target - view.scores[:, 0]
        winning = view.active[:, None] & (view.points >= needs[:, None])
        self.offered += winning.any(1).sum()
        self.missed += (winning.any(1) & ~winning[np.arange(len(view)), slots]).sum()
        last = view.played_by[np.arange(len(view)), (view.plays >= 0).sum(1) - 1]
        for row in np.flatnonzero((last == 0) & (view.count > 0) & (view.legal.sum(1) > 1)):
            pile, hand = (cards[row][cards[row] >= 0] // 4 + 1 for cards in (view.pile, view.hand))
            if max(self.alone(pile.tolist(), order) for order in permutations(hand)) >= needs[row]:
                self.sure.append(view.game[row])
        return slots

    @staticmethod
    def alone(pile, order):
        """The points to the end of a pile, when the other has said go."""
        points = 0
        for rank in order:
            if sum(min(r, 10) for r in (*pile, rank)) <= 31:
                pile = [*pile, int(rank)]
                points += peg_rank_points(pile)
        return points + (sum(min(r, 10) for r in pile) < 31)


@pytest.mark.parametrize(
    "rules", [STANDARD, Rules(leads="dealer"), PRESETS["three"], PRESETS["partners"]], ids=str
)
def test_it_never_misses_a_winning_peg(rules):
    player = Watched(Champion())
    final_scores([player, *["expert"] * (rules.players - 1)], 6000, rules=rules.replace(target=4))
    assert player.offered > 500
    assert player.missed == 0


def test_expert_does_miss_winning_pegs():
    final_scores([player := Watched(Expert()), "expert"], 6000, rules=Rules(target=4))
    assert player.missed > 20


@pytest.mark.slow
@pytest.mark.parametrize("scale", [False, "1/2/4"])
def test_it_finds_the_order_that_pegs_out_after_a_go(scale):
    won = wins([player := Watched(Champion(scale)), "expert"], 40_000, start="117-117*")
    assert len(player.sure) > 20
    assert won[player.sure].all()


@pytest.mark.slow
@pytest.mark.parametrize("needs", [(4, 2), (6, 4), (3, 5)])
def test_pone_guards_against_the_dealers_winning_peg(needs):
    def pegged_out(pegger):
        [deal] = deals_from([Composed(Expert(), pegger), Champion()], needs)
        in_the_play = np.array([claim.phase for claim in deal.claims])[deal.won_at] == Phase.PEGGING
        return in_the_play & (deal.scores[DEALER] == 121)

    assert pegged_out(Champion()).mean() < pegged_out(Expert()).mean() - 0.015


def test_it_pegs_boldly_or_warily_as_the_position_asks():
    def all_pegged(pegger, needs=(121, 121)):
        [deal] = deals_from([Composed(Expert(), pegger), Expert()], needs)
        return deal.points[Phase.PEGGING].sum(0).mean()

    # Two deals bring pone about 26 points: short of home it must press, and otherwise hold on.
    assert all_pegged(Champion(), (28, 40)) > all_pegged(Expert()) + 0.1
    assert all_pegged(Champion(), (24, 34)) < all_pegged(Expert()) - 0.3


@pytest.mark.slow
def test_each_half_of_champion_beats_expert():
    assert wins([("champion", "expert"), "expert"], 60_000).mean() > 0.507
    assert wins([("expert", "champion"), "expert"], 60_000).mean() > 0.509


@pytest.mark.slow
def test_champion_beats_expert_and_schell():
    assert wins(["champion", "expert"], 60_000).mean() > 0.52
    assert wins(["champion", "schell"], 60_000).mean() > 0.60


@pytest.mark.parametrize("start", ["110-78*", "108*-82"])
def test_playing_for_game_points_earns_more_of_them(start):
    scores = final_scores(["champion(game_points='1/2/4')", "champion"], 60_000, start=start)
    net = game_points(scores.min(0), STANDARD, (1, 2, 4)) * np.where(scores[0] == 121, 1, -1)
    pairs = net.reshape(-1, 2).mean(1)
    assert pairs.mean() > 5 * pairs.std() / len(pairs) ** 0.5


@pytest.mark.slow
def test_it_chases_and_dodges_skunks():
    def skunks(*players):
        return (final_scores(players, 40_000, start="110-78*", first_deal="fixed")[1] <= 90).mean()

    plain, greedy = "champion", "champion(game_points=True)"
    assert skunks(greedy, plain) - 0.005 > skunks(plain, plain) > skunks(plain, greedy) + 0.005


def test_prizes_follow_the_rules_skunk_lines():
    standard, short = (
        Stakes.under(PRESETS[name], (1, 2, 4)).prizes() for name in ("standard", "short")
    )
    assert standard[[0, 1, 30, 31, 60, 61, 121]].tolist() == [0, 1, 1, 2, 2, 4, 4]
    assert short[[30, 31, 61]].tolist() == [1, 2, 2]
    assert Stakes.under(STANDARD.replace(skunk=0), (1, 2, 4)) == Stakes()


@pytest.mark.parametrize("scale", ["1/2", "3/2/1", 2, None, (1, 2), "yes"])
def test_game_points_must_be_a_scale(scale):
    with pytest.raises(InputError, match="A scale is the game points"):
        Champion(game_points=scale)


@pytest.mark.slow
def test_it_makes_a_good_second_choice_when_narrowed():
    class Narrowing(BatchStrategy):
        """Rules out a player's first choice, and asks again."""

        def __init__(self, player, second):
            self.player, self.second = player, second

        def discard(self, view):
            allowed = (self.player.discard(view)[:, None] != THROWS).any(2)
            slots = self.second.discard(
                DiscardView(view._deal, view._position, view.active, allowed)
            )
            assert ((slots[:, None] == THROWS).all(2) & allowed).any(1).all()
            return slots

        def play(self, view):
            asked, first = (
                partial(PlayView, view._deal, view._position, view.active),
                self.player.play(view),
            )
            assert np.array_equal(self.player.play(asked(view.legal)), first)
            allowed = view.legal & (first[:, None] != np.arange(4))
            allowed = np.where(allowed.any(1, keepdims=True), allowed, view.legal)
            slots = self.second.play(asked(allowed))
            assert allowed[np.arange(len(view)), slots].all()
            return slots

    def net_pegging(second):
        [deal] = deals_from([Composed(Expert(), Narrowing(Champion(), second)), Expert()])
        return np.subtract(*deal.points[Phase.PEGGING, [PONE, DEALER]]).mean()

    assert net_pegging(Champion()) > net_pegging(Expert()) + 0.05
    [deal] = deals_from([Composed(Narrowing(Champion(), Champion()), Expert()), Expert()], (30, 30))
    [at_random] = deals_from([Composed(Random(), Expert()), Expert()], (30, 30))
    assert deal.scores[PONE].mean() > at_random.scores[PONE].mean() + 1.5


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rules", "note"),
    [
        (STANDARD, None),
        (PRESETS["short"], None),
        (Rules(target=7, head_start=3), None),
        (PRESETS["pub"], "scores of the standard game"),
        (Rules(heels=10, flush="none", target=61), "scores of the standard game"),
        (Rules(target=181), "within 121 of home"),
    ],
    ids=str,
)
def test_it_beats_expert_under_other_rules_and_says_how(rules, note):
    said = Champion().prepare(rules)
    assert said is None if note is None else note in said
    assert wins(["champion", "expert"], 20_000, rules=rules).mean() > 0.51


def test_it_says_when_there_are_no_skunks_to_play_for():
    rules = Rules(skunk=0, double_skunk=0)
    assert "no skunks" in Champion(game_points=True).prepare(rules)
    assert Champion().prepare(rules) is None


@pytest.mark.parametrize(
    ("rules", "simpler"),
    [
        *((PRESETS[name], "schell") for name in ("three", "four", "partners")),
        (Rules(leads="dealer"), "expert"),
        (Rules(shows_first="dealer"), "expert"),
        (Rules(target=1000), "expert"),
    ],
    ids=str,
)
def test_it_falls_back_on_a_simpler_player_and_says_so(rules, simpler):
    assert f"plays as {simpler}" in Champion(revision=1).prepare(rules)
    own, theirs = (
        [
            game["deals"][:3]
            for game in replay([name] * rules.players, range(20), seed=1, rules=rules)
        ]
        for name in ("champion(revision=1)", simpler)
    )
    assert own == theirs


def test_there_are_no_chances_where_it_does_not_know_the_board():
    with pytest.raises(InputError, match="pone leading"):
        throw_chances(*random_positions(1), Rules(leads="dealer"))


@pytest.mark.slow
def test_rebuilding_in_brief(criblab, here, monkeypatch):
    """The learning is real. The solving takes minutes, so test_rebuild.py does it in small."""
    shipped = shipped_model()
    monkeypatch.setattr(
        rebuilding.expert, "rebuild", lambda to, _: shutil.copy(expert.EXPERT_FILE, to)
    )
    monkeypatch.setattr(rebuilding, "reply_to_expert", lambda _: Replies((0, 0), (-1, 1.25)))
    monkeypatch.setattr(rebuilding, "plain_exploitability", lambda: 0.25)
    monkeypatch.setattr(
        rebuild, "find_margins", lambda *_: (shipped.margin_gaps[:9], shipped.margins[..., :9])
    )
    monkeypatch.setattr(
        rebuild, "rebuild", partial(rebuild.rebuild, deals=4 * sampling.BATCH_SIZE, rounds=1)
    )
    monkeypatch.setattr(rebuilding.multiplayer, "rebuild", lambda to, _: to.touch())
    monkeypatch.setattr(rebuilding.policy_iteration, "rebuild", lambda _, to, __: to.touch())
    ran = criblab("rebuild", "--out", "new/tables")
    assert "expert.npz: the same as" in ran.out
    assert "champion.npz: not the same as" in ran.out
    assert len(list((here / "new/tables").glob("[!.]*"))) == 4
    assert "0.125 points a deal, and 0.250 without" in ran.out
    assert "Playing the board" in ran.err
    file = here / "new/tables/champion.npz"
    with np.load(file) as new, np.load(CHAMPION_FILE) as released:
        assert new.files == released.files
    trainee = rebuild.Trainee(Model(*(table_files.load(file, name) for name in Model._fields)))
    assert trainee.lookups.equity[121, 121] == pytest.approx(LOOKUPS.equity[121, 121], abs=0.02)
    assert wins([trainee, "expert"], 40_000).mean() > 0.505


def test_rebuilding_needs_somewhere_to_write(criblab, here):
    for arguments in ([], ["--out", "new", "--in-place"]):
        ran = criblab("rebuild", *arguments)
        assert (ran.status, "either --out DIR or --in-place" in ran.err) == (2, True)
    (here / "file").touch()
    with pytest.raises(InputError, match="Cannot write the tables in file"):
        rebuild_tables("file")


def test_another_file_of_experts_is_read_only_for_a_while(tmp_path):
    table_files.save(tmp_path / "other.npz", {"pegging": np.arange(3)})
    with expert.reading(tmp_path / "other.npz"):
        assert expert.table("pegging").tolist() == [0, 1, 2]
    assert expert.table("pegging").shape == (2, 1820)
