"""Differences between matches on the same cards, against the rows of their games."""

import shutil
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from criblab.reports import Interrupted, dealer, open_run, resume, sweep
from criblab.reports.stats.paired import BLOCKS, Blocks
from criblab.reports.studies.experiment.cells import CELL, winners
from criblab.reports.studies.experiment.tallies import CellTally, WinnerTally
from criblab.sim import load_rules
from criblab.sim.engine.batches import Observer, play_batch
from criblab.sim.observers.paired import half_width
from criblab.sim.observers.tallies import add
from criblab.sim.running.chunks import Chunk, play_chunk
from criblab.sim.storage.runs import Part

QUICK = {"seed": 1, "workers": 1}
KEPT = Path(__file__).parents[2] / "data/runs/format-1"


class Ends(Observer):
    def games(self, outcome):
        self.sides = outcome.scores.argmax(axis=0)
        self.places = (outcome.sides == self.sides).argmax(axis=0)


def ends(part):
    play_batch(part.setup, 0, part.played, [seen := Ends(part.setup, 0, part.played)])
    return seen


def assert_is_students(estimate, differences):
    low, high = stats.ttest_1samp(
        differences.reshape(-1, BLOCKS).mean(axis=0), 0
    ).confidence_interval()
    hidden = (1 + abs(differences.mean())) * (1 - 0.025 ** (1 / len(differences)))
    assert estimate.value == pytest.approx(differences.mean())
    assert estimate.high - estimate.value == pytest.approx(np.hypot((high - low) / 2, hidden))


def test_a_sweeps_change_has_the_variance_of_its_blocks():
    swept = sweep("schell", "greedy", over="heels", values=[0, 4], games=2 * 12 * BLOCKS, **QUICK)
    first, second = (ends(part).sides == 0 for part in swept.run.parts.values())
    assert_is_students(swept.statistics.changes[1], (1.0 * second - first).reshape(-1, 2).mean(1))
    assert swept.to_json()["matches"][1]["winners_changed"]["value"] == np.mean(first != second)


@pytest.mark.parametrize("rules", ["standard", "three"])
def test_the_order_of_play_has_the_variance_of_its_blocks(rules):
    study = dealer(games=3 * BLOCKS, ladder=[], rules=rules, **QUICK)
    usual, other = (ends(study.run.parts[name]).places for name in ("baseline", "shows_first"))
    gained = 1.0 * (usual == 1) - (other == 1)
    assert_is_students(study.statistics.worth_to_pone("shows_first"), gained)
    assert study.statistics.winners_changed("shows_first").value == np.mean(usual != other)


def test_showing_first_changes_the_winner_of_one_game_in_seven_and_pays_under_schell():
    def swept(target):
        rules = load_rules(target=target)
        how = {"over": "shows_first", "values": "pone,dealer", "games": 50_000, "rules": rules}
        return sweep("schell", **how, **QUICK).statistics

    standard, short = swept(121), swept(61)
    assert 0.14 < standard.winners_changed[1].value < 0.15
    assert 0 < standard.changes[1].low < 0.012 < standard.changes[1].high < short.changes[1].low


def test_any_split_keeps_the_same_blocks_and_winners_and_no_more_than_asked():
    swept = sweep("schell", "folk", over="heels", values=[2], games=402, **QUICK)
    [part], split = swept.run.parts.values(), {}
    observers = [partial(WinnerTally, by_place=False, most=150)]
    observers += [partial(CellTally, references=None, names={CELL: False})]
    for first, count in (0, 6), (6, 64), (70, 300), (370, 32):
        split = add(split, play_chunk(Chunk(part.setup, first, count, observers)).tallies)
    assert winners(Part(part.setup, 402, split)).tolist() == ends(part).sides[:150].tolist()
    assert np.array_equal(split["cell_blocks"], part.tallies["cell_blocks"])


def blocks(won, group=1):
    block = np.arange(len(won)) // group % BLOCKS
    sums = (np.bincount(block, weights, BLOCKS) for weights in (None, won))
    return Blocks.of(*sums, len(won) // group)


@pytest.mark.parametrize(
    ("games", "group", "others"), [(400, 1, 400), (400, 2, 400), (400, 1, 200)]
)
def test_the_interval_covers_whatever_the_groups_and_the_games_played(games, group, others):
    random, covered = np.random.default_rng(1), []
    for _ in range(1000):
        cards = random.random(games)
        a, b = (
            np.repeat(cards, size)[:games] + random.normal(0, 0.1, games) < 0.5
            for size in (1, group)
        )
        covered.append(not blocks(a).less(blocks(b[:others], group)).estimate().excludes(0))
    assert 0.935 < np.mean(covered) < 0.985


def test_a_change_needs_six_games_that_all_go_one_way_as_a_sign_test_does():
    def clear(games):
        return blocks(np.ones(games)).less(blocks(np.zeros(games))).estimate().excludes(0)

    assert [games for games in range(1, 8) if clear(games)] == [6, 7]


def test_pairs_that_never_differed_still_have_a_width():
    assert half_width(np.zeros((3, 100))) == pytest.approx([0.0362] * 3, abs=1e-4)
    assert half_width(np.zeros(1)) == np.inf


def test_an_old_run_says_what_it_lacks_until_it_is_extended(here):
    def stop(done, planned):
        raise KeyboardInterrupt

    shutil.copytree(KEPT / "sweep", "run")
    old = open_run("run")
    assert len(old.tables["changes"]) == 1 and old.tables["winners_changed"].is_empty()
    with pytest.raises(Interrupted):
        resume("run", 40, workers=1, progress=stop)
    assert open_run("run").win_rate == old.win_rate
    new = resume("run", workers=1)
    assert len(new.tables["winners_changed"]) == 1
    assert new.games == 80
