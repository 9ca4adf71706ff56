"""Storing, resuming, merging and reporting a measure."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace
from functools import partial
from operator import mul
from pathlib import Path

import polars as pl
import pytest
from polars import col

from criblab.reports import Interrupted, Measure, figures, match, merge, open_run, resume
from criblab.reports.studies.measures.expressions import deserialized, in_words, serialized
from criblab.sim import InputError
from criblab.sim.storage.store import MANIFEST, load_run, save_run

RUNS = Path(__file__).parents[3] / "data/runs"
SAMPLE = [
    Measure("Crib", "crib", where=col("deal") < 4, by="dealer"),
    Measure("Share", col("dealer_score") / (col("dealer_score") + col("pone_score")), per="game"),
    Measure("Wins", "dealer_won", by={"ahead": col("dealer_start") > col("pone_start")}),
]


def play(*measures, games=20, seed=1, **options):
    return match(
        "schell", "greedy", games=games, seed=seed, workers=1, measures=measures, **options
    )


def with_expressions(folder, change):
    """Alter a run's stored expressions, as another version of polars would have written them."""
    run = load_run(folder)
    for about in run.settings["measures"]:
        about["expressions"], about["digest"] = list(map(change, about["expressions"])), "other"
    (Path(folder) / MANIFEST).unlink()
    save_run(replace(run, manifest=None), Path(folder))


def test_a_stopped_run_ends_as_an_unbroken_one(here):
    def stop(done, planned):
        raise KeyboardInterrupt

    with pytest.raises(Interrupted) as stopped:
        play(*SAMPLE, games=1100, out="run", progress=stop)
    assert stopped.value.result.measure("Crib")["partial"].all()
    assert resume("run", workers=1).to_json() == play(*SAMPLE, games=1100, out="whole").to_json()
    assert (here / "run/tallies.json").read_bytes() == (here / "whole/tallies.json").read_bytes()


def test_the_kept_sample_opens_and_extends(here):
    shutil.copytree(RUNS / "format-2/measures", "run")
    found = open_run("run").measure("Crib")
    assert found["dealer"].to_list() == ["schell", "greedy"]
    assert found["count"].to_list() == [40, 40]
    assert found["value"].to_list() == pytest.approx([5.275, 4.325])
    extended = resume("run", 40, measures=SAMPLE, workers=1)
    assert all(extended.measure(m.name).equals(play(m, games=40).measure()) for m in SAMPLE)


@pytest.mark.slow
def test_opening_a_run_with_measures_needs_no_polars():
    script = f"""
import sys
from criblab.reports import open_run
assert len(open_run({str(RUNS / "format-2/measures")!r}).to_json()["measures"]) == 3
assert not {{"numba", "polars"}} & sys.modules.keys()
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_a_run_of_another_polars_reports_and_resumes_with_its_measures_given_again(here):
    before = play(*SAMPLE, out="run")
    with_expressions("run", lambda text: text.replace('"Column"', '"Col"'))
    assert open_run("run").to_json() == before.to_json()
    stored = (here / "run/tallies.json").read_bytes()
    with pytest.raises(InputError, match=r"this polars cannot read it\. Give it again"):
        resume("run", 40, workers=1)
    assert (here / "run/tallies.json").read_bytes() == stored
    changed = Measure("Crib", "crib", where=col("deal") < 5, by="dealer")
    with pytest.raises(InputError, match="'Crib' is not the one that this run has counted"):
        resume("run", 40, measures=[changed, *SAMPLE[1:]], workers=1)
    assert (here / "run/tallies.json").read_bytes() == stored
    extended = resume("run", 40, measures=SAMPLE, workers=1)
    assert extended.to_json() == play(*SAMPLE, games=40).to_json()


def test_a_python_function_is_counted_but_never_stored(here):
    def doubled(times=2):
        return Measure("Twice", col("crib").map_elements(partial(mul, times), pl.Int64))

    play(doubled(), out="run")
    [about] = json.loads((here / "run" / MANIFEST).read_text())["settings"]["measures"]
    assert about["expressions"] is None
    with pytest.raises(InputError, match="calls Python, which a run does not store"):
        resume("run", 40, workers=1)
    with pytest.raises(InputError, match="is not the one"):
        resume("run", 40, measures=doubled(3), workers=1)
    extended = resume("run", 40, measures=doubled(), workers=1)
    assert extended.measure().equals(play(Measure("Twice", 2 * col("crib")), games=40).measure())


def test_a_measure_with_a_python_function_is_the_same_once_it_has_been_used(here):
    def crib(times):
        return Measure("Crib", col("crib").map_elements(partial(mul, times), pl.Int64))

    used = crib(2)
    result = play(used, out="first")
    assert result.measure(used).equals(result.measure(crib(2)))
    play(used, seed=2, out="second")
    assert merge("first", "second").measure(used)["groups"][0] == 20
    with pytest.raises(InputError, match="The one of that name differs"):
        result.measure(crib(3))


@pytest.mark.parametrize(
    "calling", [col("crib").map_elements(abs, pl.Int64), pl.fold(0, max, ["crib", "heels"])]
)
def test_a_pickle_is_not_loaded(calling, monkeypatch):
    monkeypatch.setattr(pl.Expr, "deserialize", lambda *_, **__: pytest.fail("it was loaded"))
    assert deserialized(serialized(calling)) is None


def test_constants_are_not_taken_for_pickles():
    plain = col("crib").is_in(range(30)) & col("starter").cast(pl.String).is_in(["Random", "5H"])
    assert deserialized(serialized(plain)).meta.eq(plain)


def test_an_expression_is_described_much_as_it_was_written():
    assert in_words((col("crib") + 1) * 2 >= col("heels")) == "((crib + 1) * 2) >= heels"
    assert in_words(col("crib").shift().over("game")) == "crib.shift(1).over(game)"
    assert in_words(col("winner") == "a) [(b") == 'winner == "a) [(b"'


def test_a_measure_cannot_join_a_run_that_has_begun(here):
    play(out="run")
    with pytest.raises(InputError, match="began without measures"):
        resume("run", 40, measures=SAMPLE, workers=1)
    shutil.copytree(RUNS / "format-2/sweep", "sweep")
    with pytest.raises(InputError, match="began without measures"):
        resume("sweep", 40, measures=SAMPLE, workers=1)


def test_a_measures_name_stays_text_in_the_report_and_its_files(here):
    result = play(Measure("../<b>$x_^$", "crib", by={"<i>": "heels"}))
    section = result.sections()[0]
    assert (section.name, section.title) == ("measure_b_x", "../<b>$x_^$")
    assert section.caption.startswith("It runs from ") and " at <i> = " in section.caption
    assert "the mean of crib, over all deals, by <i> = heels." in section.caption
    section.figure().savefig("figure.png")
    assert here / "tables/measure_b_x.csv" in [p.absolute() for p in result.export("tables", "csv")]


@pytest.fixture(scope="module")
def kept(tmp_path_factory):
    return play(games=600, keep="deals", out=tmp_path_factory.mktemp("kept"))


def test_dots_and_their_intervals_are_drawn_where_the_table_has_them(kept):
    measure = Measure("Pegging", "dealer_pegging", by="deal")
    [ax] = figures.measure(kept, of=measure).axes
    whole = kept.measure(measure)
    table = whole.filter(col("groups") >= 20)
    assert ax.lines[0].get_xydata().tolist() == [list(r) for r in table["deal", "value"].rows()]
    bars = [tuple(bar[:, 1]) for bar in ax.collections[0].get_segments()]
    assert bars == table["low", "high"].rows()
    assert len(table) < len(whole) and ax.texts[0].get_text().startswith("Not drawn")


def test_every_starter_is_drawn_and_cells_without_room_are_not_called_rare(kept):
    [ax] = figures.measure(kept, of=Measure("Crib", "crib", by="starter")).axes
    assert len(ax.get_yticklabels()) == 52
    assert not any("Not drawn" in text.get_text() for text in ax.texts)
    twice = Measure("Crib", "crib", by={"cut": pl.format("{}{}", "starter", col("deal") % 2)})
    whole = kept.measure(twice)
    [ax] = figures.measure(kept, of=twice).axes
    assert (whole["groups"] >= 20).sum() > 52
    assert ax.texts[-1].get_text() == f"Drawn: the 52 commonest of {len(whole)} cells"


def test_a_player_and_two_scores_make_a_heat_map_each_on_one_scale(kept):
    scores = [col(name) // 30 * 30 for name in ("dealer_start", "pone_start")]
    measure = Measure("Dealer wins", "dealer_won", by=["dealer", *scores])
    first, second, _ = figures.measure(kept, of=measure).axes
    cells = kept.measure(measure).filter(col("groups") >= 20)
    assert first.collections[0].norm is second.collections[0].norm
    for ax, player in (first, "schell"), (second, "greedy"):
        assert player in "".join(ax.get_title(side) for side in ("left", "center"))
        own = cells.filter(dealer=player).sort("pone_start", "dealer_start")["value"]
        assert ax.collections[0].get_array().compressed().tolist() == own.to_list()


def test_two_long_groupings_make_a_heat_map(kept):
    tens = {role: col(f"{role}_start") // 10 for role in ("dealer", "pone")}
    measure = Measure("Wins", "dealer_won", by=tens)
    drawn = figures.measure(kept, of=measure).axes[0].collections[0].get_array()
    cell = kept.measure(measure).filter(dealer=2, pone=3)
    assert drawn[3, 2] == cell["value"][0]


@pytest.mark.parametrize(
    "by", [(), "dealer", "starter", ["dealer", "deal"], ["dealer", "pone", "heels"], "pone_hand"]
)
def test_any_grouping_can_be_drawn(by, kept, here):
    figure = figures.measure(kept, of=Measure("Crib", "crib", by=by))
    figure.savefig("figure.png", dpi=30)
    assert figure.axes[0].has_data()
