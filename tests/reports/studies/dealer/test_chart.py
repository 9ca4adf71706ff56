"""The chart for the club table."""

import csv
import re
from collections import Counter
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from criblab.reports import dealer, figures, open_run
from criblab.reports.studies.dealer.chart import THROWS
from criblab.reports.studies.dealer.chart_figures import MARGIN
from criblab.sim import Card, InputError, Rules, hand_score, replay

ROOT = Path(__file__).parents[4]
QUICK = {"seed": 1, "ladder": [], "workers": 1}


@pytest.fixture(scope="module")
def study():
    return dealer(games=40_000, **QUICK)


def test_the_cribs_are_those_of_every_pair_in_the_games_replayed():
    cribs, points = Counter(), Counter()
    for game in replay(["schell", "schell"], range(20), seed=1):
        scores = game["start"]
        for deal in game["deals"]:
            for seat, hand in enumerate(deal["hands"] if max(scores) <= 121 - 45 else ()):
                for pair in combinations(sorted(hand, key=Card), 2):
                    key = "own" if seat == deal["dealer"] else "opponents", (pair[0][0], pair[1][0])
                    cribs[key] += 1
                    crib = [*pair, *deal["discards"][1 - seat]]
                    points[key] += hand_score(crib, deal["starter"], crib=True)
            scores = deal["scores"]
    found = dealer(games=20, **QUICK).statistics.chart.cribs
    assert {key: one.value for key, one in found.items()} == pytest.approx(
        {key: points[key] / cribs[key] for key in cribs}
    )


def test_the_cribs_are_near_schells(study):
    lines = (ROOT / "strategies/data/schell.csv").read_text().splitlines()[1:]
    published, ours = list(csv.DictReader(lines)), study.statistics.chart.cribs
    assert [tuple(row["pair"]) for row in published] == THROWS
    for whose in "own", "opponents":
        gaps = [ours[whose, tuple(row["pair"])].value - float(row[whose]) for row in published]
        assert np.abs(gaps).mean() < 0.15


def test_the_deal_is_worth_most_a_little_past_chamberss_holes(study):
    holes = study.to_json()["holes"]
    for stretch, chambers in zip(holes, (18, 44, 70, 96), strict=True):
        best = int(stretch["best_hole"]["value"])
        assert chambers < best <= chambers + 6
        level = [study.chance(f"{hole}*-{hole}").value for hole in range(best - 8, best + 9)]
        assert stretch["win_rate"]["value"] == max(level)
    assert study.statistics.chart.pones_holes == range(111, 118)


def test_the_page_has_every_figure_and_nothing_past_its_margins(study):
    figure = figures.club_chart(study)
    FigureCanvasAgg(figure)
    texts = figure.axes[0].texts
    cribs = study.statistics.chart.cribs
    squares = [text.get_text() for text in texts if re.fullmatch(r"\d+\.\d", text.get_text())]
    own, theirs = np.reshape(squares, (2, 13, 13))
    assert own[4, 10] == own[10, 4] == f"{cribs['own', ('5', 'J')].value:.1f}"
    assert theirs[0, 12] == f"{cribs['opponents', ('A', 'K')].value:.1f}"
    assert {"18", "44", "70", "96"} <= {text.get_text() for text in texts}
    for text in texts:
        left, bottom, right, top = text.get_window_extent().extents / figure.dpi
        assert min(left, bottom, 8.27 - right, 11 - top) > 0.35, text
        assert right < 8.27 - MARGIN + 0.01, text


def test_another_target_has_its_own_holes_and_not_chamberss():
    short = dealer(games=500, rules="short", **QUICK)
    assert [one[:2] for one in short.statistics.chart.stretches] == [(3, 28), (29, 54)]
    assert not any(
        "Chambers" in text.get_text() for text in figures.club_chart(short).axes[0].texts
    )


@pytest.mark.slow
def test_the_command_writes_one_page_and_keeps_a_file_of_the_users(criblab, here):
    line = "dealer", "-n", 20, "--ladder", "none", "--workers", 1, "--chart"
    assert "Wrote club/chart.pdf" in criblab(*line, "club/chart.pdf").err.replace("\\", "/")
    assert len(re.findall(rb"/Type /Page\b(?!s)", (here / "club/chart.pdf").read_bytes())) == 1
    (here / "mine.pdf").write_text("minutes")
    for flags, why in [
        (["mine.pdf"], "in the way"),
        (["chart.doc"], "ends in .pdf"),
        (["chart.pdf", "--rules", "three"], "for two players"),
    ]:
        ran = criblab(*line, *flags)
        assert (ran.status, ran.out) == (2, "") and why in ran.err
    assert (here / "mine.pdf").read_text() == "minutes"


def test_a_study_without_a_chart_says_why():
    with pytest.raises(InputError, match="criblab resume"):
        open_run(ROOT / "tests/data/runs/format-2/dealer").chart()
    with pytest.raises(InputError, match="45 to 361 holes"):
        dealer(games=20, rules=Rules(target=31), **QUICK).chart()
