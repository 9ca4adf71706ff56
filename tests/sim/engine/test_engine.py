from collections import Counter
from pathlib import Path

import pytest
import referee
from hypothesis import given, settings
from hypothesis import strategies as st

from criblab.sim import PRESETS, Card, InputError, Player, Rules, Series, narrate, replay
from criblab.sim.plugins.setups import make_setup

MIXED = ["random", "schell", "folk", "greedy"]


@pytest.mark.slow
@pytest.mark.parametrize("preset", PRESETS)
def test_the_referee_agrees_with_every_deal(preset):
    rules, games = PRESETS[preset], 2000 if preset == "standard" else 240
    records = replay(MIXED[: rules.players], range(games), seed=1, rules=rules)
    phases = Counter(referee.rescore(record, rules)[0] for record in records)
    assert phases.total() == games
    assert {"pegging", "hand", "crib"} <= set(phases)


def test_the_referee_notices_a_wrong_rule():
    for wrong in ({"flush": "pub"}, {"heels": 1}, {"leads": "dealer"}, {"shows_first": "dealer"}):
        with pytest.raises(AssertionError):
            for record in replay(["schell", "greedy"], range(20), seed=1):
                referee.rescore(record, Rules(**wrong))


@st.composite
def house_rules(draw):
    target, players = draw(st.sampled_from([1, 2, 15, 31, 61, 121, 181])), draw(st.integers(2, 4))
    return Rules(
        players=players,
        partners=players == 4 and draw(st.booleans()),
        target=target,
        flush=draw(st.sampled_from(["standard", "pub", "none"])),
        heels=draw(st.integers(0, 10)),
        cut=draw(st.sampled_from(["low", "high"])),
        muggins=draw(st.booleans()),
        leads=draw(st.sampled_from(["pone", "dealer"])),
        shows_first=draw(st.sampled_from(["pone", "dealer"])),
        head_start=draw(st.integers(0, min(target - 1, 20))),
    )


@pytest.mark.slow
@settings(max_examples=60)
@given(
    house_rules(),
    st.sampled_from(["rotate", "cut", "fixed"]),
    st.sampled_from([0, 0.3]),
    st.integers(0, 2**64 - 1),
)
def test_the_referee_agrees_under_any_rules(rules, first_deal, overlook, seed):
    players = [Player(name, overlook=overlook, notice=0.6) for name in MIXED[: rules.players]]
    for record in replay(players, range(12), seed=seed, rules=rules, first_deal=first_deal):
        referee.rescore(record, rules)
        dealer = record["deals"][0]["dealer"]
        assert record["start"] == [
            rules.head_start * (s != dealer % rules.sides) for s in range(rules.sides)
        ]
        assert first_deal != "fixed" or record["players"][dealer] == "random"
        assert str(rules.target) in narrate(record, rules).splitlines()[-1]


class Scripted:
    """Throws its two highest cards, and plays the first legal rank in `order`."""

    def __init__(self, order):
        self.order = order

    def discard(self, view):
        return view.hand[-2:]

    def play(self, view):
        return min(view.legal, key=lambda card: self.order.find(str(card)[0]))


def first_deal(start, hands, starter, orders=("A23456789TJQK",) * 2):
    players = [Scripted(order) for order in orders]
    [record] = replay(players, 0, seed=1, start=start, hands=hands, starter=starter)
    return record, record["deals"][0]


def test_a_worked_play():
    _, deal = first_deal("0-0*", ["4C 4D 7C 9C KC KD", "7D JD 5D 8D KH KS"], "2H", ["479", "7J58"])
    assert "".join(card[0] for _, card in deal["plays"]) == "474J5789"
    pegged = [
        sum(p for s, what, p in deal["pegged"] if (s, what) == (seat, "pegging")) for seat in (0, 1)
    ]
    assert pegged == [6, 3]


def test_heels_win_before_a_card_is_played():
    record, deal = first_deal("120-119*", [], "JS")
    assert (record["winner"], deal["plays"], deal["scores"]) == (1, [], [120, 121])


def test_pone_counts_out_before_the_dealer_shows():
    _, deal = first_deal(
        "115-118*", ["5C 8D TC JD KC KD", "2C 4D 6H QS KH KS"], "9H", ["8T5J", "Q642"]
    )
    assert deal["pegged"][-1] == [0, "hand", 8]
    assert deal["scores"] == [121, 120]


def test_the_dealer_always_pegs():
    for record in replay(["random", "folk"], range(300), seed=2):
        for deal in record["deals"][:-1]:
            assert any(
                p for seat, what, p in deal["pegged"] if (seat, what) == (deal["dealer"], "pegging")
            )


def test_fixed_cards_go_to_the_first_score_in_the_first_deal_only():
    for record in replay(["schell", "folk"], range(8), seed=1, start="3-4*", hands="5h 5d jc"):
        assert (record["start"], record["deals"][0]["dealer"]) == ([3, 4], 1)
        assert {"5H", "5D", "JC"} < set(record["deals"][0]["hands"][0])
        assert not {"5H", "5D", "JC"} < set(record["deals"][2]["hands"][0])
        referee.rescore(record, Rules())


@pytest.mark.parametrize(
    ("players", "rules", "group", "cycle"),
    [
        ("ab", "standard", 2, 2),
        ("aa", "standard", 1, 2),
        ("abc", "three", 6, 6),
        ("aab", "three", 3, 6),
        ("abcd", "four", 24, 24),
        ("abab", "four", 6, 24),
        ("ab", "partners", 2, 8),
        ("abcd", "partners", 8, 8),
    ],
)
def test_a_group_has_each_distinct_seating_once(players, rules, group, cycle):
    setup = make_setup([MIXED["abcd".index(letter)] for letter in players], rules=rules)
    assert (setup.group, len(set(setup.seatings))) == (group, cycle)
    for first in range(0, cycle, group):
        looks = {
            tuple(setup.players[k].name for k in seats)
            for seats in setup.seatings[first : first + group]
        }
        assert len(looks) == group


def test_muggins_rates_apply_to_each_combination():
    rules = Rules(muggins=True)
    players = [Player("schell", overlook=0.25), Player("greedy", notice=0.6)]
    points = Counter()
    for record in replay(players, range(600), seed=1, rules=rules):
        for deal in record["deals"][:-1]:
            for seat, what, pegged in deal["pegged"]:
                points[record["players"][seat], what] += pegged
    missed = points["schell", "missed"]
    due = missed + sum(points["schell", what] for what in ("pegging", "hand", "crib"))
    assert missed / due == pytest.approx(0.25, abs=0.012)
    assert points["greedy", "muggins"] / missed == pytest.approx(0.6, abs=0.025)
    assert points["greedy", "missed"] == points["schell", "muggins"] == 0


@pytest.mark.parametrize(
    ("preset", "notice", "takers"),
    [("four", 1, {1}), ("four", 0.5, {1, 2, 3}), ("partners", 0.5, {1, 3})],
)
def test_muggins_goes_to_the_first_opponent_clockwise_who_notices(preset, notice, takers):
    players = [Player("greedy", overlook=0.5, notice=notice)] * 4
    steps = set()
    for record in replay(players, range(10), seed=1, rules=PRESETS[preset].replace(muggins=True)):
        for deal in record["deals"]:
            pairs = zip(deal["pegged"], deal["pegged"][1:], strict=False)
            steps |= {(b[0] - a[0]) % 4 for a, b in pairs if (a[1], b[1]) == ("missed", "muggins")}
    assert steps == takers


def test_players_who_would_never_finish_are_refused():
    with pytest.raises(InputError, match="never end"):
        replay([Player("greedy", overlook=1)] * 2, seed=1)
    assert replay([Player("greedy", overlook=1), "greedy"], seed=1)[0]["winner"] == 1


@pytest.mark.slow
@pytest.mark.parametrize("preset", ["standard", "three", "partners"])
@pytest.mark.parametrize(
    "series",
    [
        Series(best_of=5),
        Series(first_to=5, scale="1/2/4"),
        Series(first_to=7, scale="acc", next_deal="alternate"),
    ],
    ids=str,
)
def test_series(series, preset):
    rules = PRESETS[preset]
    records = replay(
        MIXED[1 : 1 + rules.players - rules.partners * 2],
        range(12),
        seed=1,
        rules=rules,
        series=series,
    )
    for number in range(12):
        legs, points = [record for record in records if record["game"] == number], Counter()
        for leg, following in zip(legs, [*legs[1:], None], strict=True):
            referee.rescore(leg, rules)
            scores = leg["deals"][-1]["scores"]
            points[leg["winner"]] += series.scale[(min(scores) <= 90) + (min(scores) <= 60)]
            assert (max(points.values()) >= (series.first_to or 3)) == (following is None)
            if following:
                dealer = following["deals"][0]["dealer"]
                assert following["deals"][0]["hands"] != leg["deals"][0]["hands"]
                if series.next_deal == "loser":
                    assert scores[dealer % rules.sides] == min(scores)
                else:
                    assert dealer == (leg["deals"][0]["dealer"] + 1) % rules.players


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"rules": "three"}, "for 3 players, not 2"),
        ({"start": "121-5*"}, "already won"),
        ({"start": "1-2-3*"}, "needs 2 scores"),
        ({"hands": "5H"}, "says who deals"),
        ({"start": "0-0*", "hands": "5H", "starter": "5H"}, "5H is repeated"),
        ({"start": "0-0*", "hands": ["555", "55"]}, "5 cards of rank 5"),
        ({"start": "0-0*", "hands": [Card(f"{r}C") for r in "A234567"]}, "6 cards at most"),
        ({"start": "0-0*", "first_deal": "cut"}, "no cut"),
        ({"start": "0-0*", "series": Series(best_of=3)}, "series"),
        ({"first_deal": "toss"}, "rotate, cut or fixed"),
    ],
)
def test_contradictions_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        replay(["schell", "greedy"], seed=1, **options)


def test_the_golden_game():
    """A seed deals the same cards for good, and the baselines play them the same way."""
    [record] = replay(["schell", "random"], 0, seed=1)
    assert (
        narrate(record) + "\n" == (Path(__file__).parents[2] / "data/golden_game.txt").read_text()
    )
