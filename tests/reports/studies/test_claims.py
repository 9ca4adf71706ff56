"""Reports say no more than their intervals allow, and say it once."""

import numpy as np
import pytest
from scipy.stats import binom, multinomial

from criblab.reports import Estimate, compare, dealer, figures, match, sweep, tournament
from criblab.reports.render.content import _halves, players, reproducing
from criblab.reports.render.wording import hundredths, percent
from criblab.reports.stats.estimates import rate, share
from criblab.sim import Player, Series
from criblab.sim.observers.tallies import Moments

QUICK = {"seed": 1, "workers": 1}


def sections(result):
    return {one.name: one for one in result.sections()}


@pytest.mark.parametrize("size", [1, 2, 24])
def test_an_unseen_event_may_be_one_that_a_whole_group_shares(size):
    counts = np.array([1, size, 0])
    moments = Moments(("groups", "games", "hits"), 1000 * np.outer(counts, counts))
    never, always = rate(moments, "hits"), rate(moments, "games")
    assert 0.02 < (1 - never.high) ** 1000 < 0.025
    assert always.low == pytest.approx(1 - never.high)


def test_four_wins_in_four_name_no_winner():
    result = match("schell", "random", games=4, duplicate=False, seed=3, workers=1)
    assert result.win_rate[0].value == 1 and result.findings[0].startswith("No difference")
    assert result.win_rate[0].low == pytest.approx(0.025 ** (1 / 4))


@pytest.mark.parametrize("even", [1 / 2, 1 / 3])
def test_few_games_tell_equals_apart_at_most_one_time_in_twenty(even):
    for games in range(1, 60):
        told = [wins for wins in range(games + 1) if share(wins, games).excludes(even)]
        assert binom.pmf(told, games, even).sum() <= 0.05, games


@pytest.mark.parametrize("pairs", range(1, 13))
def test_few_duplicate_games_tell_equals_apart_at_most_one_time_in_twenty(pairs):
    counts, told = np.array([[1, 2, wins] for wins in range(3)]), []
    for lost, won in np.ndindex(pairs + 1, pairs + 1):
        times = np.array([lost, pairs - lost - won, won])
        moments = Moments(("groups", "games", "won"), counts.T @ (counts * times[:, None]))
        told += [times] if times[1] >= 0 and rate(moments, "won").excludes(0.5) else []
    for swept in 0.1, 0.25:  # at 0.25, the two games of a pair are independent
        assert sum(multinomial.pmf(t, pairs, [swept, 1 - 2 * swept, swept]) for t in told) <= 0.05


def test_a_series_measures_the_deal_though_the_loser_has_it():
    result = match("schell", "random", series=Series(best_of=7), games=1000, **QUICK)
    first, stats = result.first_dealer_win_rate, result.statistics
    assert 0.49 < first.low < 0.503 < first.high < 0.51  # as single games show
    assert ["Wins as first dealer", percent(first)] in result.summary()[-1]
    assert result.tables["dealer_convergence"].rows() == [(result.games, *first)]
    assert result.tables["seats"]["statistic"].to_list() == ["win_rate"] * 2
    each = [stats.points_per_deal("dealer", player=k).value for k in range(2)]
    assert stats.points_per_deal("dealer").value == pytest.approx(np.mean(each))


def test_a_side_that_always_deals_is_not_said_to_show_the_deals_worth():
    result = match("random", "schell", first_deal="fixed", games=200, **QUICK)
    assert "Wins as first dealer" not in str(result)
    assert not any("The first dealer wins" in finding for finding in result.findings)
    assert "cannot be told from skill" in result.notes[0]
    swept = sweep(
        "random", "schell", over="heels", values=[2], first_deal="fixed", games=2, **QUICK
    )
    assert "mixes its skill" in swept.notes[0]


def test_a_tournament_says_when_one_scale_does_not_fit():
    result = tournament("expert", "schell", "schell+random", games=20_000, **QUICK)
    row = (
        result.tables["head_to_head"].filter(entrant="expert", opponent="schell").row(0, named=True)
    )
    gap = result.ratings["expert"].value - result.ratings["schell"].value
    assert row["fitted"] == pytest.approx(1 / (1 + 10 ** (-gap / 400)))
    assert row["misfit"] and row["fitted"] < row["low"]
    assert result.notes[0].startswith("One scale does not fit")
    assert "shared cards" not in result.notes[0]
    assert "of the games between them" in result.findings[0] and "fit" in sections(result)
    assert "20,000 games in each of 3 matches" in str(result)
    assert not tournament("expert", "schell", games=2000, **QUICK).notes


def test_a_misfit_inside_its_own_interval_is_explained():
    result = tournament("schell", "greedy", "folk", games=10_000, adjust=True, **QUICK)
    stats = result.statistics
    assert not stats.head_to_head[stats.misfits[0]].excludes(stats.fitted(*stats.misfits[0]))
    assert "shared cards fix the difference" in result.notes[0]


def test_an_unseen_event_is_shown_as_a_plain_zero():
    assert percent(Estimate(0, 0, 0.000384)) == "0% (0 to 0.039)"
    assert percent(Estimate(0.01, 0.001, 0.055)) == "1.0% (0.1 to 5.5)"


def test_an_early_verdict_gives_its_range_and_says_that_it_is_rough():
    result = compare("schell", "greedy", games=420, **QUICK)
    assert result.verdict == "better" and percent(result.adjusted_win_rate) in result.findings[0]
    assert any("only roughly" in note for note in result.notes)
    assert list(sections(result)) == ["sequential_path", "edge_sources", "edge_by_half"]
    drawn = [line.get_xdata()[0] for line in figures.edge_by_half(result).axes[1].lines]
    assert result.to_json()["split"]["pegging"]["points_per_game"]["value"] in drawn
    [note] = compare("schell", "random", split=False, **QUICK).notes
    assert note.endswith("criblab review schell --against random --seed 1")


def test_luck_is_not_said_to_be_taken_out_before_it_is():
    result = compare("schell", "greedy", games=10, split=False, **QUICK)
    assert "adjusted for luck" not in result.findings[0]
    assert "no adjustment for luck, before 200 games" in result.notes[0]


def test_a_dealer_report_opens_briefly_and_has_the_rest_in_its_captions():
    study = dealer(games=4000, ladder=["greedy"], **QUICK)
    found = sections(study)
    assert len(study.findings) == 4
    assert "of games to 61" in found["targets"].caption
    assert "pone shows first" in found["order"].caption
    assert "best of 7 takes it" in found["series"].caption
    assert "direct simulation at 8" in found["board_checks"].caption
    assert "weakest" not in found["skill"].caption


def test_a_sweep_has_a_unit_and_no_skunk_rate_where_the_rules_have_no_skunk():
    swept = sweep("schell", "greedy", over="target", values=[21, 31, 61], games=200, **QUICK)
    assert [row[1] for row in sections(swept)["skunks"].rows[1:3]] == ["–", "0% (0 to 3.7)"]
    [ax] = figures.sweep_skunks(swept).axes
    assert list(ax.lines[0].get_xdata()) == [31, 61]
    assert ax.get_xlabel() == "target (points)" and list(ax.get_xticks()) == [31, 61]
    short = sweep("schell", over="target", values=[11, 21], games=20, **QUICK)
    assert "skunks" not in sections(short)
    assert "no skunks" in figures.sweep_skunks(short).axes[0].texts[0].get_text()


def test_a_large_tournament_lists_the_gaps_between_neighbours_and_keeps_them_all():
    field = "schell", "greedy", "folk", "random", "folk+random", "random+folk"
    result = tournament(*field, games=2000, **QUICK)
    gaps, names = sections(result)["gaps"], list(result.ratings)
    assert [row[:2] for row in gaps.rows[1:]] == [names[k : k + 2] for k in range(5)]
    assert len(gaps.table) == 15
    # The blocks of a tournament hold many packs each, so a low rate keeps its narrow interval.
    last = result.tables["win_rates"].row(-1, named=True)
    assert last["high"] - last["value"] < 0.01


def test_a_composed_player_is_described():
    result = match(Player("schell+folk", name="mix"), "random", games=2, **QUICK)
    assert players(result)[0][1].startswith("Throws as schell does, and pegs as folk does.")
    assert (
        _halves("a.py:A(x=1e+3) + b.py") == "Throws as a.py:A(x=1e+3) does, and pegs as b.py does"
    )
    assert _halves("c++.py") == _halves("a+b.py") == _halves("a.py:A(x=1e+3)") == ""


def test_copies_of_one_player_share_a_histogram():
    result = match("schell", "schell", games=500, **QUICK)
    for draw in figures.final_scores, figures.margins:
        [ax] = draw(result).axes
        assert ax.patches[0].get_data()[0].sum() == pytest.approx(0.5)


def test_a_grid_never_rounds_to_a_certainty():
    assert list(map(hundredths, [0, 0.004, 0.5, 0.996, 1])) == ["0", "<1", "50", ">99", "100"]
    assert hundredths(0.9996, 1) == ">99.9"


def test_the_board_map_says_how_sure_it_is():
    study = dealer(games=100, ladder=[], **QUICK)
    board = study.tables["board"]
    reach = max((board["high"] - board["value"]).max(), (board["value"] - board["low"]).max())
    assert f"reaches {100 * reach:.0f} percentage points" in sections(study)["board"].caption


def test_the_method_describes_only_what_was_done():
    assert "map" not in " ".join(dealer(games=10, ladder=[], rules="three", **QUICK).method())
    series = match("schell", "folk", games=2, series=Series(best_of=3), **QUICK)
    assert "(2 series)" in series.method()[0]
    careless = dealer(Player("folk", overlook=0.1), games=2, ladder=[], **QUICK)
    assert "same games" not in reproducing(careless)
