import shlex
from math import hypot

import numpy as np
import polars as pl
import pytest

from criblab.reports import Measure, compare, match, open_run, resume, review
from criblab.reports.studies.review.disagreements import Disagreements
from criblab.sim import PACK, BatchStrategy, InputError, Rules, peg_points, ranks, replay
from criblab.strategies import Folk, Random, Schell


class Weakened(BatchStrategy):
    """folk, except where a subclass says otherwise."""

    def discard(self, view):
        return Folk().discard(view)

    def play(self, view):
        return Folk().play(view)


class CarelessAsPone(Weakened):
    def discard(self, view):
        return np.where(view.own_crib[:, None], Folk().discard(view), Random().discard(view))


class CarelessOnThirdStreet(Weakened):
    def play(self, view):
        careless = view.scores_at_deal[:, 0] // 30 == 2
        return np.where(careless, Random().play(view), Folk().play(view))


class LeadsAFive(Weakened):
    """It leads a 5 only from a hand that has a king and no queen."""

    def play(self, view):
        held = ranks(view.hand)
        has = {rank: (held == rank).any(axis=1) for rank in (5, 12, 13)}
        planted = (view.plays < 0).all(axis=1) & has[5] & has[13] & ~has[12]
        return np.where(planted, (held == 5).argmax(axis=1), Folk().play(view))


class OtherRandom(BatchStrategy):
    """As good as random, but with its second random number."""

    def discard(self, view):
        view.random()
        return Random().discard(view)

    def play(self, view):
        view.random()
        return Random().play(view)


class Counted:
    """A plain plugin that counts what it is asked, beyond the games in which it is tried out."""

    calls = 0

    def discard(self, view):
        Counted.calls += view.game >= 256
        return view.hand[:2]

    def play(self, view):
        Counted.calls += view.game >= 256
        return view.legal[0]


class Remembers(BatchStrategy):
    """It plays as folk after an odd number of its own cards, and otherwise as schell."""

    def discard(self, view):
        return Schell().discard(view)

    def play(self, view):
        laid = view.memory["laid"] = view.memory.get("laid", np.zeros(len(view), int)) + 1
        return np.where(laid % 2, Folk().play(view), Schell().play(view))


def reviewed(a, b, games=2000, **options):
    return review(a, against=b, games=games, seed=1, workers=1, **options)


def half(estimate):
    return (estimate.high - estimate.low) / 2


def assert_is_the_edge_in_a_match(edge, a, b, games=100_000, **options):
    won = match(a, b, games=games, seed=2, workers=1, **options).win_rate[0]
    assert won.excludes(0.5)
    assert edge.value == pytest.approx(won.value - 0.5, abs=1.5 * hypot(half(edge), half(won)))


@pytest.mark.slow
def test_a_weak_kind_of_decision_is_named_and_no_other():
    result = reviewed(CarelessAsPone(), "folk", 6000)
    parts = dict(result.edge_by_kind)
    assert_is_the_edge_in_a_match(parts.pop("throw as pone"), CarelessAsPone(), "folk", 20_000)
    assert {edge.value for edge in parts.values()} == {0}
    assert {*result.situations["kind"]} == {"throw as pone"}
    assert "loses most in the throw as pone" in result.findings[1]


@pytest.mark.slow
def test_a_weak_street_is_named_and_no_other():
    result = reviewed(CarelessOnThirdStreet(), "folk", 6000)
    first, second, third, fourth = result.edge_by_street
    assert_is_the_edge_in_a_match(third, CarelessOnThirdStreet(), "folk", 40_000)
    assert first.value == second.value == fourth.value == 0
    assert {*result.tables["map"]["score"]} == {60, 70, 80}
    assert "loses most on third street" in result.findings[2]
    assert all("on third street" in sentence for sentence in result.situations["sentence"])


@pytest.mark.slow
def test_a_rare_situation_is_named_and_no_other():
    result = reviewed(LeadsAFive(), "folk", 30_000)
    [found] = result.statistics.situations
    assert found.sentence.startswith("On the opening lead") and found.sentence.endswith(" a 5.")
    assert found.followed == 0 and found.per_game < 0.5
    assert_is_the_edge_in_a_match(found.edge, LeadsAFive(), "folk")


@pytest.mark.parametrize("player", ["schell", "random", Remembers()])
def test_a_player_never_disagrees_with_itself(player):
    result = reviewed(player, player, 200)
    assert result.edge.value == 0 and result.disagreements.is_empty()
    assert result.situations.is_empty() and "always chose as" in result.findings[0]


@pytest.mark.slow
def test_two_random_players_show_no_situation():
    result = reviewed(OtherRandom(), "random")
    assert result.to_json()["disagreement"]["value"] > 0.5
    assert result.situations.is_empty() and not result.edge.excludes(0)


@pytest.mark.parametrize(
    "how",
    [
        {"rules": "partners"},
        {"rules": Rules(target=31)},
        {"start": "112-115*"},
        {"start": "100*-104", "hands": "2H 3D 7C 8S 9D", "thrown": "KC", "starter": "4S"},
    ],
)
def test_the_edge_is_that_of_a_match_in_other_games(how):
    edge = reviewed("folk", "random", 4000, **how).edge
    assert_is_the_edge_in_a_match(edge, "folk", "random", 20_000, **how)


@pytest.mark.slow
def test_a_judge_that_heeds_the_score_or_remembers_gives_the_edge_too():
    assert_is_the_edge_in_a_match(reviewed("schell", "champion", 6000).edge, "schell", "champion")
    edge = reviewed(CarelessOnThirdStreet(), Remembers(), 10_000).edge
    assert_is_the_edge_in_a_match(edge, CarelessOnThirdStreet(), Remembers())


@pytest.mark.parametrize("order", [1, -1])
def test_a_slow_plugin_is_asked_only_in_its_own_games(order):
    players, calls = [Counted(), "schell"][::order], []
    for play in (
        lambda: match(*players, games=280, seed=1, workers=1),
        lambda: reviewed(*players, 280),
    ):
        Counted.calls = 0
        result = play()
        calls.append(Counted.calls)
    assert calls[1] == calls[0] > 0
    assert order * result.edge.value < -0.2 and result.to_json()["judge"] == "schell"


@pytest.mark.parametrize(
    ("source", "slowness"),
    [
        ("def card_worth(view, card): return card.points", 0),
        (
            "from criblab.sim import BatchStrategy\n"
            "class Mine(BatchStrategy):\n"
            "    base = 'schell'\n"
            "    def play(self, view): return view.legal.argmax(axis=1)",
            1,
        ),
    ],
)
def test_a_plugin_is_the_judge_by_its_form_before_it_has_played(source, slowness, plugin):
    result = reviewed(plugin(f"base = 'schell'\n{source}"), Counted(), 20)
    assert result.to_json()["judge"] == "mine.py"
    assert result.statistics.run.settings["slowness"] == slowness


def test_the_replies_that_score_are_counted_among_the_unseen_cards():
    stats = reviewed("folk", "random", 40).statistics
    found = next(Disagreements.read(stats.setup.rules, stats.row_files()))
    at = found.only(found.turn >= 0)
    for row, counted in enumerate(at.choices[0].scoring_replies):
        laid = at.plays[at.turn[row] - at.pile_size[row] : at.turn[row], row]
        pile = [PACK[k] for k in (*laid, at.chosen[0, row])]
        unseen = {*range(52)} - {*at.hand[:, row], *at.plays[:, row], at.starter[row]}
        room = 31 - sum(card.value for card in pile)
        assert counted == sum(
            PACK[k].value <= room and peg_points(pile, PACK[k]) > 0 for k in unseen
        )
    assert len(at) > 100


@pytest.mark.parametrize("given", [{"played": "KC 9D"}, {"thrown": "5H KD"}])
def test_choices_that_are_given_are_said_to_leave_something_unexplained(given):
    result = reviewed("folk", "schell", 200, start="110-112*", **given)
    assert any("start with different hands" in note for note in result.notes)


def test_the_parts_and_the_rows_add_up_to_the_edge():
    result = reviewed("folk", "schell")
    for parts in (
        result.edge_by_decision.values(),
        result.edge_by_kind.values(),
        result.edge_by_street,
    ):
        assert sum(part.value for part in parts) == pytest.approx(result.edge.value)
    assert result.tables["map"]["value"].sum() == pytest.approx(result.edge.value)
    assert result.disagreements["wins"].sum() / result.games == pytest.approx(result.edge.value)
    won = match("folk", "schell", games=2000, seed=1, workers=1).win_rate[0].value
    assert result.edge_as_played.value == pytest.approx(won - 0.5)
    assert result.unexplained.value == pytest.approx(won - 0.5 - result.edge.value)


def test_a_measure_is_counted_for_each_decision():
    result, price = reviewed("folk", "schell"), Measure("Price", "wins", per="decision", by="kind")
    lead = result.measure(price).row(by_predicate=pl.col("kind") == "lead", named=True)
    assert lead["value"] * lead["count"] / 2000 == pytest.approx(result.edge_by_kind["lead"].value)
    with pytest.raises(InputError, match="per='decision'"):
        result.measure(Measure("Cribs", "crib"))


def test_a_match_counts_a_measure_for_each_decision_as_in_its_rows(here):
    choices = Measure("Choices", pl.col("legal").list.len(), per="decision", by="turn")
    common = {"games": 100, "seed": 1, "workers": 1}
    counted = match("schell", "folk", measures=choices, **common).measure()
    assert counted.equals(
        match("schell", "folk", keep="decisions", out="run", **common).measure(choices)
    )
    assert counted.filter(turn=0)["value"].item() == 4


@pytest.mark.parametrize("flags", ["", "--start 80-85* --independent"])
def test_each_example_is_in_the_game_that_its_command_replays(flags, criblab, here):
    words = f"review folk --against schell --games 6000 --seed 1 --workers 1 {flags}".split()
    found = criblab(*words, "--out", "run", "--json").json
    assert open_run("run").to_json() == found and found["situations"]
    assert criblab(*shlex.split(found["command"])[1:], "--json").json == found
    for example in (one["example"] for one in found["situations"]):
        record = criblab(*shlex.split(example["replay"])[1:], "--json").json
        assert [record] == replay("run", example["game"])
        seat, deal = record["players"].index("folk"), record["deals"][example["deal"] - 1]
        assert (
            {*example["chosen"], *example["other"]} <= {*example["hand"]} <= {*deal["hands"][seat]}
        )
        laid = " ".join([*(card for _, card in deal["plays"]), *deal["discards"][seat]])
        assert " ".join(example["pile"] + example["chosen"]) in laid


def test_a_fixed_first_deal_is_refused():
    with pytest.raises(InputError, match="each seat in turn"):
        reviewed("folk", "schell", first_deal="fixed")


@pytest.mark.slow
def test_a_comparison_points_to_the_review_or_holds_it(criblab, here):
    how = {"games": 2000, "seed": 1, "workers": 1, "split": False}
    plain = compare("folk", "schell", **how)
    assert plain.review is None
    assert plain.notes[-1].endswith("criblab review folk --against schell --seed 1")
    both, alone = (
        compare("folk", "schell", review=True, out="run", **how),
        reviewed("folk", "schell"),
    )
    assert both.win_rate == plain.win_rate and "--review" in both.command
    assert open_run("run").to_json()["review"] == alone.to_json()
    assert both.review.disagreements.equals(alone.disagreements)
    assert {one.name for one in alone.sections()} < {one.name for one in both.sections()}
    assert resume("run", 3000, workers=1).review.edge == reviewed("folk", "schell", 3000).edge


@pytest.mark.slow
def test_it_plays_to_a_precision_in_wins(criblab):
    found = criblab(
        "review", "folk", "--against", "schell", "--within", "1%", "--seed", 1, "--json"
    ).json
    assert 0.005 < found["edge"]["high"] - found["edge"]["value"] <= 0.01
