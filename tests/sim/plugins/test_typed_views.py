from types import SimpleNamespace

import pytest

from criblab.sim import Card, InputError, PluginError, discard_view, play_view, replay
from criblab.sim.game.notation import Position
from criblab.sim.game.rule_files import load_rules

SHARED = ["hand", "is_dealer", "own_crib", "dealer", "scores", "scores_at_deal", "rules"]
IN_PLAY = ["legal", "pile", "count", "plays", "cards_left", "starter", "discards"]


def fields(view, names):
    return [getattr(view, name) for name in names], [view.unseen(rank) for rank in range(1, 14)]


@pytest.mark.parametrize(
    "preset", ["standard", "three", pytest.param("partners", marks=pytest.mark.slow)]
)
def test_a_typed_view_is_the_one_that_a_game_gave(preset):
    rules, seen = load_rules(preset), []

    def asked(view):
        start = str(Position(view.scores, view.dealer % rules.sides))
        dealer = False if view.dealer >= rules.sides else None
        return {"start": start, "dealer": dealer, "rules": rules}

    def discard(view):
        seen.append((SHARED, fields(view, SHARED), discard_view, [view.hand], asked(view)))
        return view.rng.choice(view.throws)

    def play(view):
        kept = [*view.hand, *(card for seat, card in view.plays if seat == 0)]
        line, known = [], {"starter": view.starter, "thrown": view.discards}
        for (last, _), (seat, card) in zip([(None, None), *view.plays], view.plays, strict=False):
            line += ["go", card] if seat == last and rules.players == 2 and _fits(line) else [card]
        names = SHARED + IN_PLAY
        seen.append((names, fields(view, names), play_view, [kept, line], asked(view) | known))
        return view.rng.choice(view.legal)

    def _fits(line):
        count = 0
        for card in filter(lambda one: one != "go", line):
            count = count + card.value if count + card.value <= 31 else card.value
        return count > 21

    players = [SimpleNamespace(discard=discard, play=play), *["random"] * (rules.players - 1)]
    replay(players, range(2), seed=3, rules=rules)
    assert len(seen) > 40
    same = [
        fields(make(*cards, **known), names) == real for names, real, make, cards, known in seen
    ]
    # With more than two players, a bare line cannot always say who went.
    assert all(same) if rules.players == 2 else sum(same) > 0.7 * len(same)


def test_it_prints_what_it_holds():
    assert repr(discard_view("5H 5D 6C 7S KD 2C", start="100-91*")) == (
        "<pone at 100-91*; hand 2C 5D 5H 6C 7S KD>"
    )
    view = play_view("2H 6D 7C KS", "TD KS 9C 2H 4S", dealer=True, starter="JH", thrown="AS QD")
    assert repr(view) == (
        "<dealer at 4*-0; hand 6D 7C; pile 4S; count 4; played earlier TD KS 9C 2H; starter JH; "
        "discards AS QD>"
    )


def test_it_can_be_put_to_any_form_of_strategy(here):
    (here / "mine.py").write_text(
        "base = 'greedy'\ndef card_worth(view, card):\n    return card.rank != 7\n"
    )
    view = play_view("2H 6D 7C KS", "8S", dealer=True)
    assert view.ask("greedy") == Card("7C")
    assert view.ask("greedy", among="2H 6D") in (Card("2H"), Card("6D"))
    assert view.ask("mine.py") != Card("7C")
    assert view.ask(lambda view: max(view.legal)) == Card("KS")
    assert view.ask(lambda view, card: -card.value) == Card("2H")
    throwing = discard_view("5H 5D 6C 7S KD 2C", dealer=False)
    assert throwing.ask(lambda view, throw: throw.mean_hand) == (Card("2C"), Card("KD"))
    assert throwing.memory == {}


def test_a_mistake_is_told_with_its_line_and_the_view():
    def play(view):
        return view.legal[9]

    with pytest.raises(PluginError, match=r"(?s)play raised IndexError.*legal\[9\].*hand 2H 6D"):
        play_view("2H 6D 7C KS", dealer=False).ask(play)


@pytest.mark.parametrize(
    ("played", "known", "cause"),
    [
        ("", {}, "turn of pone"),
        ("9S 9H", {}, "holds no such card"),
        ("KS", {}, "no such card left"),
        ("9S", {"starter": "6D"}, "6D is repeated"),
        ("9S 6D TC", {"start": "1*-0"}, "has pegged 2"),
    ],
)
def test_an_impossible_position_names_its_cause(played, known, cause):
    with pytest.raises(InputError, match=cause):
        play_view("2H 6D 7C KS", played, dealer=True, **known)
