import json
import re
from functools import cache
from pathlib import Path

import pytest

from criblab.reports import Interrupted, analyse, figures, match, open_run, resume
from criblab.reports.stats.confidence import Level
from criblab.reports.studies.analyse import judging
from criblab.sim import InputError, Player, replay, transcript
from criblab.strategies import Champion, discard

SAMPLE = Path(__file__).parents[4] / "examples/club_game.txt"
GIFT = "North v South\n0-0* 2 4 K Q (5 5) cut 9: 4 8 K 8 Q 7 2 9\n6-21\n"
STRICT = Level(0.999)


@cache
def season(first, second, games, deals=16, **options):
    return analyse(
        replay([first, second], range(games), seed=1, **options),
        deals=deals,
        workers=1,
        against="champion",
    )


def strictly(result):
    return type(result)(result.run, STRICT).players


@cache
def sample():
    return analyse(SAMPLE, deals=100)


def test_result_luck_and_cost_add_up():
    [game] = sample().to_json()["by_game"]
    north, south = game["players"]["North"], game["players"]["South"]
    assert (north["result"], south["result"], game["winner"]) == (0, 1, "South")
    assert north["start"] == pytest.approx(0.56, abs=0.01)  # the first dealer's chance
    assert north["miscounts"] < 0
    for name, own, other in ("North", north, south), ("South", south, north):
        cost = sum(one["cost"]["value"] for one in game["decisions"] if one["player"] == name)
        assert own["cost"] == pytest.approx(cost) == other["opponents_cost"]
        assert own["luck"] == pytest.approx(-other["luck"])
        change = own["luck"] - cost + other["cost"] + own["miscounts"]
        assert own["start"] + change == pytest.approx(own["result"])


def test_a_blunder_is_priced_and_named():
    result = analyse(GIFT, deals=400)
    throw = result.decisions.row(0, named=True)
    assert (throw["chosen"], throw["habit"]) == ("5 5", "keeps too weak a hand")
    totals = discard("2 4 5 5 Q K", dealer=False).options["total"]
    assert throw["points"] == pytest.approx(totals.max() - totals.min(), abs=1.5)
    # At the start of a game a point is worth about 2%.
    assert 0.014 < throw["low"] / throw["points"] < throw["high"] / throw["points"] < 0.025
    assert any("stops before the end" in note for note in result.notes)


def test_it_leads_with_the_few_choices_that_mattered():
    result = sample()
    errors, account = result.summary()
    assert errors[1][:3] == ["Blunder", "North", "10"]
    assert len(errors) <= 6
    graded = result.decisions.drop_nulls("grade")
    assert (graded["low"] > 0).all() and (graded["value"] >= 0.02).all()
    assert result.findings[1].startswith("North's choices had 1 blunder")
    assert "(8 of 10 not known)" in {row[0]: row[2] for row in account}["Own throws"]


def test_a_throw_that_was_not_written_is_not_known():
    result = analyse(GIFT, deals=8)
    assert [row[2] for row in result.summary()[-1] if row[0] == "Own throws"] == ["not known"]
    assert result.players["South"]["cost/discarding"] is None
    assert "+0.0%" not in str(result)


@pytest.mark.parametrize("seed", [1, 2])
def test_one_games_verdict_has_an_interval_that_allows_for_few_deals(seed):
    rough = analyse(SAMPLE, deals=8, seed=seed)
    found, finer = (one.to_json()["by_game"][0]["players"]["North"] for one in (rough, sample()))
    assert abs(found["play"] - finer["play"]) < found["play_error"]
    assert found["play_error"] > 2 * finer["play_error"]
    assert re.search(r"% ± \d+ from the cards, .*% ± \d+ from the play", rough.findings[0])


def test_a_deal_with_no_score_after_it_ends_on_the_chance_where_it_stops():
    result = analyse("N v S\n110-112* 5H 5C 5D JS (2C 3C) cut 5S: 5H 9C\n", deals=100)
    assert result.players["N"]["result"].value > 0.9  # N has 29 to show


def test_the_opponent_may_be_named():
    usual, named = (analyse(GIFT, deals=16, **how) for how in ({}, {"against": "random"}))
    assert ("--against" in usual.command, "--against random" in named.command) == (False, True)
    assert not usual.decisions.equals(named.decisions)


def test_the_luck_that_is_removed_owes_nothing_to_suits_or_to_what_the_play_shows():
    def removed(deal):
        return analyse(f"N v S\n50-50* {deal}\n60-60\n", deals=8).tables["games"]["luck_removed"][0]

    flush = removed("2H 4H 8H QH (6C KD) cut 9S: 2H 3C 4H 3D 8H 3S")
    assert flush == pytest.approx(removed("2 4 8 Q (6 K) cut 9: 2 K 4 5 8"), abs=0.03)
    assert flush < 0 < removed("5 5 J Q (2 9) cut 5")
    assert removed("5 5 J Q cut 5") == 0


def test_hands_that_are_known_only_when_a_game_ends_on_the_crib_remove_no_luck():
    first = "N v S\n90*-90 5 5 J Q (2 9) cut 3"
    whole, cut_off = f"{first}\n110-110* 2 4 8 Q (6 K) cut 9\n", f"{first}\n110-110* cut 8\n"
    assert analyse(whole, deals=8).players["N"]["luck_removed"].value != 0
    assert analyse([whole, cut_off], deals=8).players["N"]["luck_removed"].value == 0


@pytest.mark.slow
def test_the_adjusted_rate_of_equals_covers_a_half_when_one_side_is_not_written():
    records = replay(["greedy"] * 2, range(160), seed=1, first_deal="cut")
    games = [re.sub(r"/ [^/]*?\) ", "", transcript(one).split("\n", 1)[1]) for one in records]
    result = analyse([f"Ann v Pat\n{game}" for game in games], deals=8, workers=1)
    ann = result.players["Ann"]
    assert result.players["Pat"]["cost/discarding"] is None
    assert not ann["adjusted_win_rate"].excludes(0.5)
    assert not ann["luck_removed"].excludes(0)
    widths = [ann[rate].high - ann[rate].low for rate in ("adjusted_win_rate", "win_rate")]
    assert widths[0] < 0.95 * widths[1]


def test_passing_up_the_winning_peg_costs_all_the_rest():
    """Pone is sure to count out, so the dealer's only chance was the fifteen."""
    deal = "N v S\n119-119* 5H 5C 5D TH (2C 3C) / 5S 9C 9D 9H (KC QC) cut 4S: TH 9C 5H 5S\n"
    row = analyse(deal, deals=200).decisions.filter(player="S", pile="TH").row(0, named=True)
    assert (row["chosen"], row["best"], row["habit"]) == ("9C", "5S", "passes up points")
    assert row["value"] > 0.3


def test_a_choice_is_judged_only_on_what_its_maker_knew():
    def early(south, play):
        text = f"N v S\n50-50* 4H 6C 9D KS (5H 5C) / {south} cut 2S: {play}\nscore 60-60\n"
        return analyse(text, deals=50).decisions.filter(player="N").head(2).rows()

    first = early("3C 7D 8H JS (AC AD)", "9D 3C 4H 7D 6C 8H KS JS")
    assert first == early("6H 6D 6S QC (5D 5S)", "9D 6H 6C 6D 4H 6S KS QC")
    assert first[0][-3] > 0


def test_a_game_is_judged_alike_in_either_form_and_in_any_company():
    records = replay(["folk", "greedy"], range(2), seed=1, start="100-100*")
    together = analyse(records, deals=16).to_json()["by_game"]
    alone = analyse([transcript(one) for one in records], game=1, deals=16).to_json()["by_game"]
    assert alone == together[1:]
    assert analyse(records, deals=16, seed=2).to_json()["by_game"] != together


def mean_cost(result):
    return sum(one["cost"].value for one in result.players.values()) / 2


@pytest.mark.slow
def test_champion_gives_up_next_to_nothing():
    """Better choices than its own are looked for, and a few are found."""
    result = season("champion", "champion", 24, deals=64)
    assert 0.9 < (result.decisions["value"] == 0).mean() < 1
    assert abs(mean_cost(result)) < 0.03
    assert season("schell", "greedy", 120, deals=16).players["schell"]["cost"].low > 0.06


@pytest.mark.slow
def test_picking_the_luckiest_choice_is_not_charged_as_a_cost(monkeypatch):
    """Priced on the deals that picked them, these choices would each seem to gain something."""
    monkeypatch.setattr(judging, "half_width", lambda *_, **__: 0)
    result = analyse(
        replay(["champion"] * 2, range(0, 20, 2), seed=1), deals=32, against="champion"
    )
    assert (result.decisions["value"] != 0).mean() > 0.15
    assert (result.decisions["value"] < 0).sum() > (result.decisions["value"] > 0).sum()
    assert mean_cost(result) < 0.02


@pytest.mark.slow
def test_workers_change_nothing(here):
    records = replay(["folk", "greedy"], range(3), seed=1, start="112-112*")
    alone, shared = (
        analyse(records, deals=2000, revision=1, workers=count).to_json() for count in (1, 2)
    )
    assert alone == shared


def test_a_kept_analysis_opens():
    kept = Path(__file__).parents[3] / "data/runs/format-2/analyse"
    result = open_run(kept)
    assert (result.games, result.names, len(result.miscounts)) == (2, ["North", "South"], 1)
    assert result.players["North"]["cost"].value == pytest.approx(0.1483, abs=1e-4)
    assert result.decisions.row(0, named=True)["hand"] == "3 4 5 8 8 J"


@pytest.mark.slow
def test_luck_averages_zero_even_for_the_weaker_player():
    weaker = strictly(season("random", "champion", 120, deals=8))["random"]
    assert weaker["win_rate"].high < 0.25
    assert weaker["cost"].low > 0.3
    for term in "luck_removed", "luck/deal", "luck/starter":
        assert not weaker[term].excludes(0), term
    assert weaker["luck_removed"].high - weaker["luck_removed"].low < 0.2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("pair", "deals"), [(("schell", "greedy"), 16), (("random", "champion"), 8)]
)
def test_the_difference_in_cost_accounts_for_the_win_rate(pair, deals):
    edge = match(*pair, games=50_000, seed=2, workers=1).win_rate[0].value - 0.5
    first = strictly(season(*pair, 120, deals=deals))[pair[0]]
    play = first["play"]
    assert play.value == pytest.approx(
        first["opponents_cost"].value - first["cost"].value, abs=1e-5
    )
    assert not play.excludes(edge)
    assert play.value * edge > 0
    assert play.high - play.low < 0.13


@pytest.mark.slow
def test_a_season_has_habits_that_add_up_to_no_more_than_the_cost():
    result = season("random", "champion", 120, deals=8)
    habits = result.habits.filter(player="random")
    assert habits["habit"][0] == "keeps too weak a hand"
    assert habits["value"].sum() == pytest.approx(result.players["random"]["cost"].value, rel=0.02)
    assert len(set(result.statistics.groups)) == 60
    assert re.search(r"the other side next to nothing \(at most \d%\)", result.findings[2])


def test_overlooked_points_are_neither_luck_nor_cost():
    players = [Player("schell", name="careless", overlook=0.3), "schell"]
    result = analyse(replay(players, range(2), seed=1, rules="short"), deals=8)
    assert result.players["careless"]["miscounts"].value < -0.2
    assert "careless's" in result.miscounts[0]


def test_one_players_season_against_several():
    end = "110-112* 2 4 K Q (5 5) cut 9: 4 8 K 8 Q 7 2 9\n116-121"
    text = f"North v East\n{end}\nWest v North\n{end}\nNorth v South\n{end}\n"
    result = analyse(text, deals=16)
    players = result.to_json()["players"]
    assert list(players) == ["North", "East", "West", "South"]
    assert (players["North"]["games"], players["North"]["wins"]) == (3, 1)
    assert result.findings[0].startswith("North won 1 of 3 games.")


@pytest.mark.parametrize(
    ("games", "options", "cause"),
    [
        (lambda: replay(["schell"] * 3, seed=1, rules="three"), {}, "known for two players"),
        (lambda: f"{GIFT}rules: short\n{GIFT.replace('5 5', '5 6')}", {}, "share their rules"),
        (lambda: GIFT, {"game": 2}, "no game 2"),
        (lambda: GIFT, {"against": "mine.py"}, "against one of club, champion"),
        (lambda: GIFT, {"deals": 1}, "from 8 to 100,000"),
        (lambda: "missing.txt", {}, "Cannot read missing.txt"),
        (lambda: 7, {}, "not 7"),
        (lambda: "\n", {}, "no games"),
    ],
)
def test_what_cannot_be_analysed(games, options, cause):
    with pytest.raises(InputError, match=cause):
        analyse(games(), **options)


@pytest.mark.parametrize("revision", [1, 2])
def test_the_judge_plays_at_the_runs_revision(revision, monkeypatch, here):
    asked, play = set(), Champion.play

    def watched(self, view):
        asked.add(self.revision)
        return play(self, view)

    monkeypatch.setattr(Champion, "play", watched)
    analyse(GIFT, deals=8, revision=revision, out="run")
    assert asked == {revision}
    assert open_run("run").command.endswith("--revision 1") == (revision == 1)


def test_an_interrupted_analysis_is_finished_from_its_checkpoint_without_the_record(here):
    def stop(done, planned):
        if done == 2:
            assert open_run("run").games >= 1  # as a killed process would have left it
            raise KeyboardInterrupt

    games = [f"N v S\n118-119* 2 4 K Q (5 {rank}) cut 9: 4 A\n" for rank in "678"]
    with pytest.raises(Interrupted, match="criblab resume run") as stopped:
        analyse(games, deals=1300, progress=stop, out="run")
    assert (stopped.value.result.games, open_run("run").games) == (2, 2)
    assert resume("run").to_json() == analyse(games, deals=1300).to_json()
    assert "games" not in open_run("run").run.state


@pytest.mark.slow
def test_the_command_stores_it_and_writes_the_report(criblab, here):
    lines = criblab("replay", "folk", "greedy", "--seed", 1, "--game", "0-3", "--json").out
    (here / "games.json").write_text(lines.replace('"folk"', '"<b>$x$"'))
    found = criblab(
        "analyse", "games.json", "--deals", 16, "--out", "run", "--report", "--json"
    ).json
    for name in "<b>$x$", "greedy":
        for key in "cost", "luck":
            assert list(found["players"][name][key]) == ["value", "low", "high"]
    assert json.loads(json.dumps(open_run("run").to_json())) == found
    assert criblab(*found["command"].split()[1:], "--json").json == found
    page = (here / "run/report.html").read_text()
    assert len(re.findall("<img", page)) == 3 + 4
    assert "<b>$" not in page
    with pytest.raises(InputError, match="only the games of its record"):
        resume("run", 10)


def test_the_plot_follows_the_chances():
    line = figures.chance_of_winning(sample()).axes[0].lines[0]
    assert list(line.get_ydata()) == sample().tables["chances"]["chance"].to_list()
    with pytest.raises(InputError, match="from 0 to 0"):
        figures.chance_of_winning(sample(), game=1)
