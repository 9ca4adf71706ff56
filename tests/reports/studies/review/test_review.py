from math import hypot

import numpy as np
import polars as pl
import pytest

from criblab.reports import Interrupted, match, open_run, resume, review
from criblab.reports.stats.estimates import mean
from criblab.reports.studies.review.habits import HABITS, card_habits
from criblab.sim import Card, InputError, Player, Rules, replay
from criblab.strategies import discard

LEADS_FIVES = """
    from pathlib import Path

    Path("loaded").touch()

    def discard(view):
        return view.ask("expert")

    def play(view):
        fives = [card for card in view.legal if card.rank == 5]
        return fives[0] if fives and not view.plays else view.ask("expert")
"""

GIVES_FIVES = """
    def discard(view):
        fives = [card for card in view.hand if card.rank == 5]
        return fives[:2] if fives[1:] and not view.own_crib else view.ask("expert")

    def play(view):
        return view.ask("expert")
"""


def reviewed(strategy, games=2000, seed=1, **options):
    return review(strategy, games=games, seed=seed, workers=1, **options)


def half(estimate):
    return (estimate.high - estimate.low) / 2


@pytest.mark.parametrize("rules", ["standard", "pub", Rules(leads="dealer")])
def test_expert_loses_nothing(rules):
    result = reviewed("expert", rules=rules)
    assert result.tables["losses"]["value"].to_list() == [0] * 9
    assert result.mistakes.is_empty()
    assert "loses nothing" in result.findings[0]


@pytest.mark.parametrize("strategy", ["schell", "random"])
@pytest.mark.slow
def test_the_loss_is_the_gap_to_expert_in_direct_play(strategy):
    lost = reviewed(strategy, 20_000).points_lost["total"]["both"]
    played = match(strategy, "expert", games=100_000, seed=2, workers=1)
    deals = played.run.parts["match"].tallies["deals"]

    def net(role, other):
        scorers = f"{role}/0", f"{other}/1"
        own, theirs = (deals.weights(f"*/{k}") - deals.weights(f"deals/{k}") for k in scorers)
        return mean(deals, own - theirs, f"deals/{role}/0")

    # Role by role, because the weaker player has fewer of the early cribs.
    dealer, pone = net("dealer", "pone"), net("pone", "dealer")
    gap, error = -(dealer.value + pone.value) / 2, hypot(half(dealer), half(pone)) / 2
    assert error < 0.05 * gap
    assert lost.value == pytest.approx(gap, abs=1.5 * hypot(half(lost), error))


@pytest.mark.slow
def test_each_half_answers_for_its_own_loss():
    throws, cards = (reviewed(one).points_lost for one in ("schell+expert", "expert+schell"))
    assert throws["discarding"]["both"].low > 0 == throws["pegging"]["both"].value
    assert cards["pegging"]["both"].low > 0 == cards["discarding"]["both"].value


@pytest.mark.slow
def test_a_planted_lead_is_found_and_no_other(plugin):
    result = reviewed(plugin(LEADS_FIVES), 1000)
    [found] = result.mistakes.to_dicts()
    assert (found["decision"], found["role"], found["habit"]) == ("pegging", "pone", "leads 5")
    assert result.habits["habit"].to_list() == ["leads a 5"]
    assert found["chosen"][0] == "5" != found["better"][0]
    lost = result.points_lost["pegging"]
    assert (lost["dealer"].value, lost["pone"].value) == (0, pytest.approx(found["value"]))


@pytest.mark.slow
def test_a_planted_throw_is_found_with_the_advice_for_its_hand(plugin):
    result = reviewed(plugin(GIVES_FIVES), 300)
    [found] = result.mistakes.to_dicts()
    assert (found["role"], found["habit"]) == ("pone", "throws 5-5")
    assert {*result.habits["habit"]} <= {
        "throws too much to the other crib",
        "keeps too weak a hand",
    }
    assert found["value"] == pytest.approx(result.points_lost["discarding"]["pone"].value)
    assert (
        found["better"].split()
        == discard(found["hand"], dealer=False).options["discard"][0].to_list()
    )


@pytest.mark.slow
def test_examples_happened_in_the_games_that_they_name(here):
    mistakes = reviewed("random", 10_000, out="run").to_json()["mistakes"]
    assert any(one["example"]["pile"] for one in mistakes)
    assert {one["decision"] for one in mistakes} == {"discarding", "pegging"}
    for mistake in mistakes:
        example = mistake["example"]
        [record] = replay("run", example["game"])
        seat, deal = record["players"].index("random"), record["deals"][example["deal"] - 1]
        assert (deal["dealer"] == seat) == (mistake["role"] == "dealer")
        assert set(example["better"]) < set(example["hand"]) <= set(deal["hands"][seat])
        if mistake["decision"] == "discarding":
            assert deal["discards"][seat] == example["chosen"]
        else:
            laid = " ".join(card for _, card in deal["plays"])
            assert " ".join(example["pile"] + example["chosen"]) in laid


def test_the_habits_account_for_a_loss_that_is_in_the_pegging():
    result = reviewed("schell+greedy", 1000)
    for decision, lost in result.habits.group_by("decision").agg(pl.sum("value")).rows():
        assert lost == pytest.approx(result.points_lost[decision]["both"].value)


@pytest.mark.parametrize(
    ("count", "last", "card", "better", "passed_up", "habit"),
    [
        (0, "KS", "4H", "9H", 0, "leads an ace to a 4"),
        (0, "5S", "TH", "4H", 0, "leads a ten-card"),
        (10, "KS", "AH", "5H", 2, "passes up points"),
        (4, "4S", "4H", "KH", -2, "takes a pair that it should leave"),
        (7, "7S", "8H", "KH", -2, "takes other points that it should leave"),
        (11, "AS", "QH", "9H", 0, "makes the count 5 or 21"),
        (10, "KS", "JH", "AH", 0, "plays within two ranks of the last card"),
        (10, "KS", "9H", "AH", 0, "plays high when low is better"),
        (10, "KS", "AH", "9H", 0, "plays low when high is better"),
    ],
)
def test_a_card_has_the_habit_that_describes_it(count, last, card, better, passed_up, habit):
    numbers = count, *(Card(one).index for one in (last, card, better)), passed_up
    assert HABITS[card_habits(*np.array(numbers)[:, None])[0]] == ("pegging", habit)


@pytest.mark.slow
def test_a_run_that_is_stopped_resumed_and_extended_ends_as_an_unbroken_one(here):
    def stop(done, planned):
        raise KeyboardInterrupt

    with pytest.raises(Interrupted) as stopped:
        reviewed("random", 2000, out="run", progress=stop)
    assert (
        "Situations and examples are found when the run is finished." in stopped.value.result.notes
    )
    assert "Partial run" in stopped.value.result.report().read_text()
    assert resume("run", workers=1).to_json() == reviewed("random", 2000).to_json()
    assert resume("run", 3001, workers=1).to_json() == reviewed("random", 3001).to_json()


@pytest.mark.slow
def test_workers_change_nothing():
    shared = review("schell", games=5000, seed=1, workers=2)
    assert shared.to_json() == reviewed("schell", 5000).to_json()


@pytest.mark.slow
def test_the_command_stores_a_run_whose_report_runs_no_plugin(criblab, plugin, here):
    options = "--games", 1000, "--seed", 1, "--workers", 1, "--out", "run", "--json"
    found = criblab("review", plugin(LEADS_FIVES), *options).json
    assert found["points_lost"]["pegging"]["pone"]["low"] > 0
    (here / "loaded").unlink()
    assert criblab("report", "run").status == 0
    assert "As pone, leads 5" in (here / "run/report.html").read_text()
    stored = open_run("run")
    assert stored.to_json() == found
    assert "a 5" in stored._repr_html_()
    assert {"points_lost", "costliest_habits", "costliest_plays"} < {*stored.figures()}
    assert not (here / "loaded").exists()


@pytest.mark.parametrize("games", [1, 2, 10])
def test_a_few_games_still_give_a_report(games, criblab):
    assert (
        criblab("review", "random", "--games", games, "--json", "--report").json["games"] == games
    )


@pytest.mark.parametrize(
    ("strategy", "rules", "cause"),
    [
        ("schell", "three", "two sides"),
        (Player("schell", overlook=0.1), "standard", "overlook"),
        ("shell", "standard", "schell"),
    ],
)
def test_what_cannot_be_judged_is_refused(strategy, rules, cause):
    with pytest.raises(InputError, match=cause):
        reviewed(strategy, rules=rules)
