import pickle
from collections import Counter

import numpy as np
import pytest
import referee

from criblab.sim import PRESETS, BatchStrategy, PluginError, Rules, load_strategy, replay
from criblab.sim.engine import asking
from criblab.sim.engine.records import record_games
from criblab.sim.engine.views import field
from criblab.sim.plugins.setups import make_setup


def fields_of(view):
    names = [
        n for n in dir(type(view)) if isinstance(getattr(type(view), n), field) and n[0] != "_"
    ]
    return {name: getattr(view, name) for name in names if name != "memory"} | {
        "random": view.random(2)
    }


class Spy(BatchStrategy):
    """Plays as schell, and keeps all that it was shown."""

    def __init__(self):
        self.seen, self.schell = [], load_strategy("schell")

    def discard(self, view):
        self.seen.append(fields_of(view))
        return self.schell.discard(view)

    def play(self, view):
        self.seen.append(fields_of(view))
        return self.schell.play(view)


class FirstSlots(BatchStrategy):
    def discard(self, view):
        return np.tile(np.arange(view.to_discard), (len(view), 1))

    def play(self, view):
        return view.legal.argmax(axis=1)


@pytest.mark.parametrize("preset", ["standard", "three", "partners"])
def test_no_view_changes_with_the_cards_hidden_from_its_seat(preset, monkeypatch):
    """Just before each decision, swap every card that the seat cannot see, and look again."""
    rng, consult, compared = np.random.default_rng(1), asking.consult, []

    def consult_twice(strategy, decision, view):
        deal, active = view._deal, view._active
        other = deal.only(0)
        vars(other).update(
            {k: v.copy() for k, v in vars(deal).items() if isinstance(v, np.ndarray)}
        )
        hidden = (np.arange(deal.rules.players)[:, None] != view._position) | ~active
        scrambled = {"crib": True, "crib_extra": True, "starter": decision == "discard"}
        scrambled |= dict.fromkeys(["hands", "kept", "held", "discards"], hidden[:, None])
        scrambled |= dict.fromkeys(["in_hand", "offers"], ~active)
        for name in scrambled.keys() & vars(deal).keys():
            cards = getattr(other, name)
            cards[...] = np.where(scrambled[name], rng.integers(0, 52, cards.shape), cards)
        shown = [fields_of(type(view)(one, view._position, active)) for one in (deal, other)]
        for name in shown[0]:
            assert np.array_equal(shown[0][name], shown[1][name]), name
        compared.append(not active.all())
        return consult(strategy, decision, view)

    monkeypatch.setattr(asking, "consult", consult_twice)
    replay(
        ["schell", "folk", "random", "greedy"][: PRESETS[preset].players],
        range(24),
        seed=1,
        rules=preset,
    )
    assert len(compared) > 100
    assert any(compared)


def test_inactive_rows_are_all_alike_and_have_a_legal_choice():
    spy, idle = Spy(), set()
    replay([spy, "folk"], range(50), seed=1)
    for seen in spy.seen:
        for row in np.flatnonzero(~seen["active"]):
            assert seen["legal"][row].any()
            idle.add(
                repr([v[row].tolist() for k, v in seen.items() if k not in ("game", "random")])
            )
    assert len(idle) == 1


def test_batch_views_are_read_only_and_wide_enough_for_arithmetic():
    spy = Spy()
    replay([spy, "folk"], range(2), seed=1)
    for name, values in (*spy.seen[0].items(), *spy.seen[1].items()):
        assert name == "random" or not values.flags.writeable
        assert values.dtype == bool or values.dtype.itemsize >= 2


class Witness:
    """Plays the lowest card, and notes each plain view."""

    def __init__(self):
        self.seen = []

    def discard(self, view):
        self.seen.append(view)
        return view.hand[: view.to_discard]

    def play(self, view):
        self.seen.append({name: getattr(view, name) for name in PLAY_FIELDS})
        return view.legal[0]


PLAY_FIELDS = [
    "hand",
    "legal",
    "pile",
    "count",
    "plays",
    "starter",
    "discards",
    "dealer",
    "is_dealer",
    "own_crib",
    "scores",
    "scores_at_deal",
]


@pytest.mark.parametrize("preset", ["standard", "three", "partners"])
@pytest.mark.parametrize("game", [0, 1, 5])
def test_plain_views_tell_what_the_record_tells(preset, game):
    rules, witness = PRESETS[preset], Witness()
    n, sides = rules.players, rules.sides
    [record] = replay([witness, "folk", "random", "greedy"][:n], game, seed=3, rules=rules)
    me = record["seating"].index(0)
    seen, scores = iter(view for view in witness.seen if isinstance(view, dict)), [0] * sides

    def mine_first(values):
        return tuple(values[(me + step) % sides] for step in range(sides))

    for deal in record["deals"]:
        at_deal, plays, pile = list(scores), [], []
        hand = [card for card in deal["hands"][me] if card not in deal["discards"][me]]
        for seat, what, points in deal["pegged"]:
            if what == "pegging":
                card = deal["plays"][len(plays)][1]
                if seat == me:
                    view = next(seen)
                    assert list(map(str, view["hand"])) == hand
                    assert list(map(str, view["discards"])) == deal["discards"][me]
                    assert [(s, str(c)) for s, c in view["plays"]] == plays
                    assert list(map(str, view["pile"])) == pile
                    assert view["count"] == sum(c.value for c in view["pile"])
                    assert view["legal"] == tuple(
                        c for c in view["hand"] if c.value + view["count"] <= 31
                    )
                    assert (str(view["starter"]), view["dealer"]) == (
                        deal["starter"],
                        (deal["dealer"] - me) % n,
                    )
                    assert view["is_dealer"] is (deal["dealer"] == me)
                    assert view["own_crib"] is ((deal["dealer"] - me) % sides == 0)
                    assert (view["scores"], view["scores_at_deal"]) == (
                        mine_first(scores),
                        mine_first(at_deal),
                    )
                    hand.remove(card)
                plays.append(((seat - me) % n, card))
                pile.append(card)
                if referee.pips(pile) == 31 or points > referee.count_play(pile):
                    pile = []
            scores[seat % sides] += points
    assert next(seen, None) is None  # asked about every card it played, and no other


class Counting:
    def discard(self, view):
        view.memory["deals"] = view.memory.get("deals", 0) + 1
        view.memory["thrown"] = thrown = view.hand[:2]
        return thrown

    def play(self, view):
        assert view.memory["thrown"] == view.discards
        return view.legal[view.memory["deals"] % len(view.legal)]


class CountingBatch(FirstSlots):
    def discard(self, view):
        view.memory["deals"] = view.memory.get("deals", np.zeros(len(view), int)) + 1
        return super().discard(view)

    def play(self, view):
        wanted = view.memory["deals"] % view.legal.sum(axis=1)
        return (view.legal.cumsum(axis=1) > wanted[:, None]).argmax(axis=1)


def test_memory_is_each_seats_own_for_one_game_in_both_forms():
    plain, batch = (replay([kind] * 2, range(40), seed=1) for kind in (Counting, CountingBatch))
    assert [record["deals"] for record in plain] == [record["deals"] for record in batch]
    assert plain[17] == replay([Counting] * 2, 17, seed=1)[0]


def test_random_numbers_differ_by_game_seat_and_decision():
    spies = [Spy(), Spy()]
    replay(spies, range(4), seed=1)
    drawn = np.concatenate(
        [seen["random"][seen["active"]].ravel() for spy in spies for seen in spy.seen]
    )
    assert len(set(drawn)) == len(drawn) > 500
    assert abs(drawn.mean() - 0.5) < 0.05


RANKS = range(1, 14)


class Tallying:
    """Notes what each plain view says is unseen and left, in order, game by game."""

    def __init__(self):
        self.told = {}

    def note(self, game, unseen, left):
        self.told.setdefault(int(game), []).append((list(unseen), left))

    def discard(self, view):
        self.note(view.game, map(view.unseen, RANKS), None)
        return view.hand[: view.to_discard]

    def play(self, view):
        self.note(view.game, map(view.unseen, RANKS), view.cards_left)
        return view.legal[0]


class TallyingBatch(Tallying, BatchStrategy):
    def note_all(self, view, left):
        unseen = np.stack([view.unseen(rank) for rank in RANKS], axis=1)
        own = 1 + view.game % 13
        assert np.array_equal(view.unseen(own), unseen[np.arange(len(view)), own - 1])
        for row in np.flatnonzero(view.active):
            self.note(view.game[row], unseen[row], left and tuple(left[row]))

    def discard(self, view):
        self.note_all(view, None)
        return FirstSlots().discard(view)

    def play(self, view):
        self.note_all(view, view.cards_left.tolist())
        return FirstSlots().play(view)


def counted_from(record):
    """What the first player has not seen, and what each seat holds, at each of its decisions."""
    me, seats = record["seating"].index(0), len(record["seating"])

    def unseen(cards):
        seen = Counter(card[0] for card in set(cards))
        return [4 - seen[letter] for letter in "A23456789TJQK"]

    for deal in record["deals"]:
        yield unseen(deal["hands"][me]), None
        for turn, (seat, _) in enumerate(deal["plays"]):
            if seat == me:
                before = deal["plays"][:turn]
                laid = Counter(who for who, _ in before)
                seen = [*deal["hands"][me], deal["starter"], *(card for _, card in before)]
                yield unseen(seen), tuple(4 - laid[(me + k) % seats] for k in range(seats))


@pytest.mark.slow
@pytest.mark.parametrize("kind", [Tallying, TallyingBatch])
@pytest.mark.parametrize(
    "rules", [*PRESETS.values(), Rules(leads="dealer"), Rules(players=3, leads="dealer")], ids=str
)
def test_the_unseen_ranks_and_the_cards_left_agree_with_a_count(kind, rules):
    players = [player := kind(), *["random"] * (rules.players - 1)]
    for record in replay(players, range(6), seed=2, rules=rules):
        assert player.told[record["game"]] == list(counted_from(record))


@pytest.mark.parametrize("rank", [0, 14, "5", 5.0])
@pytest.mark.parametrize("base", [object, BatchStrategy])
def test_unseen_refuses_what_is_not_a_rank(base, rank):
    methods = dict.fromkeys(("discard", "play"), lambda self, view: view.unseen(rank))
    with pytest.raises(PluginError, match="a rank is a whole number from 1"):
        replay([type("Mine", (base,), methods), "random"], 0, seed=1)


def all_of_plain(view):
    names = [name for name in dir(type(view)) if name[0] != "_"]
    shown = {name: getattr(view, name) for name in names if name not in ("memory", "rng")}
    choices = shown.get("legal") or shown["throws"]
    asked = [view.ask(one, among) for one in ("random", "expert") for among in (None, choices[-2:])]
    fields = {name: value for name, value in shown.items() if not callable(value)}
    return fields, asked, view.rng.random(), [view.unseen(rank) for rank in RANKS]


def all_of_batch(view):
    asked = getattr(load_strategy("expert"), "play" if hasattr(view, "legal") else "discard")(view)
    shown = fields_of(view) | {"asked": asked, "unseen": view.unseen(5)}
    return {name: values.tolist() for name, values in shown.items()}


@pytest.mark.parametrize(("base", "read"), [(object, all_of_plain), (BatchStrategy, all_of_batch)])
def test_a_view_that_is_first_read_later_shows_its_own_moment(base, read):
    def shown(look):
        noted, first = [], FirstSlots() if base is BatchStrategy else Witness()

        class Keeper(base):
            def discard(self, view):
                noted.append(look(view))
                return first.discard(view)

            def play(self, view):
                noted.append(look(view))
                return first.play(view) if base is BatchStrategy else view.legal[0]

        replay([Keeper, "schell"], range(3), seed=1, rules="short")
        return noted

    assert [read(view) for view in shown(lambda view: view)] == shown(read)


def test_a_batch_views_memory_is_refused_once_its_decision_is_over():
    class Late(FirstSlots):
        def discard(self, view):
            self.kept = view
            return super().discard(view)

        def play(self, view):
            return self.kept.memory

    with pytest.raises(PluginError, match="this view's decision is over"):
        replay([Late, "schell"], 0, seed=1)


def test_a_player_that_keeps_a_view_can_still_be_sent_to_a_worker():
    kept = []

    def play(view):
        kept[:] = [view]
        return view.legal[0]

    setup = make_setup([("schell", play), "schell"], seed=1)
    record_games(setup, 0, 1)
    assert kept and pickle.loads(pickle.dumps(setup)).players[0].recipe is setup.players[0].recipe
