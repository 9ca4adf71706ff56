"""Nothing that criblab did not write is removed or replaced."""

import json
import shutil
import subprocess
import sys
import zlib
from pathlib import Path

import filelock
import pytest
from matplotlib.figure import Figure

from criblab.reports import match, numbers, open_run
from criblab.reports.numbers_page import writing
from criblab.sim import InputError
from criblab.strategies import rebuild_tables

MATCH = ["match", "schell", "greedy", "-n", 10, "--seed", 1, "--out", "proj"]


def contents():
    found = (path for path in Path().rglob("*") if path.is_file() and path.name != ".lock")
    return {path.as_posix(): path.read_bytes() for path in found}


@pytest.fixture
def result(here, monkeypatch):
    """A stored run whose report is one blank figure, which is quick to draw."""
    played = match("schell", "greedy", games=10, seed=1, out="proj", keep="games")
    first = played.sections()[0]
    blank = type(first)(**vars(first) | {"figure": lambda: Figure((1, 1))})
    monkeypatch.setattr(type(played), "sections", lambda self: [blank])
    monkeypatch.setattr("criblab.reports.render.images._has_several_fonts", lambda _: False)
    return played


@pytest.mark.parametrize("name", ["manifest.json", "tallies.json", ".lock", "manifest.json/a"])
@pytest.mark.parametrize("flags", [[], ["--overwrite"]])
def test_a_users_file_with_one_of_our_names_stops_a_run(name, flags, plugin, criblab):
    plugin('{"format": 1, "checksum": "mine"}', f"proj/{name}")
    plugin("a,b", "proj/rows/mydata.csv")
    before = contents()
    ran = criblab(*MATCH, *flags)
    assert (ran.status, "not one that criblab wrote" in ran.err) == (2, True)
    assert "--overwrite" not in ran.err
    assert contents() == before
    assert "mine" in Path("proj", name).read_text()


def test_overwriting_removes_all_of_a_run_and_nothing_else(result, plugin, criblab):
    result.report("proj")
    result.report("proj/report.md")
    assert criblab("report", "proj", "--format", "csv").status == 0
    theirs = ["rows/mydata.csv", "rows/games/a.parquet", "report-tables/overall.csv", "notes.md"]
    theirs += ["report-tables/mine.csv"]
    for name in theirs:
        plugin("mine", f"proj/{name}")
    assert criblab(*MATCH, "--overwrite").status == 0
    assert set(contents()) == {f"proj/{n}" for n in (*theirs, "manifest.json", "tallies.json")}
    assert not Path("proj/report-figures").exists()


def test_a_users_own_report_is_kept(plugin, criblab):
    plugin("<p>Mine</p>", "proj/report.html")
    assert criblab(*MATCH, "--overwrite", "--report").status == 2
    assert list(contents()) == ["proj/report.html"]
    assert criblab(*MATCH, "--overwrite").status == 0
    assert criblab("report", "proj").status == 2
    assert Path("proj/report.html").read_text() == "<p>Mine</p>"


@pytest.mark.parametrize("keep", [0, 120, None])
def test_a_run_of_the_first_release_can_be_overwritten_though_damaged(keep, here, criblab):
    shutil.copytree(Path(__file__).parents[2] / "data/runs/format-1/match", "proj")
    for path in Path("proj").glob("*.json"):
        path.write_bytes(path.read_bytes()[:keep])
    assert criblab(*MATCH, "--overwrite").status == 0
    assert open_run("proj").games == 10
    assert not Path("proj/rows").exists()


@pytest.mark.parametrize("format", ["html", "md", "png", "svg", "pdf", "csv", "parquet", "json"])
def test_writing_again_replaces_our_files_and_no_others(format, result):
    def write():
        if format in ("html", "md"):
            return result.report(f"page.{format}")
        return result.export("out", format)[-1]

    last = write()
    assert write() == last
    edited = last.read_bytes() + b"\nmine"
    for path in Path().glob("out/*"):
        path.unlink()
    last.write_bytes(edited)
    before = contents()
    with pytest.raises(InputError, match="not one that criblab wrote"):
        write()
    assert contents() == before


def test_another_run_replaces_an_export_even_if_git_has_changed_its_line_endings(result):
    first = result.export("out", "csv")[0]
    first.write_bytes(before := first.read_bytes().replace(b"\n", b"\r\n"))
    match("schell", "random", games=10, seed=1).export("out", "csv")
    assert first.read_bytes().split() != before.split()


def test_a_figure_that_the_user_drew_with_matplotlib_is_kept(result):
    [path] = result.export("first", "png")
    Figure((2, 1)).savefig(path.name)
    before = contents()
    with pytest.raises(InputError, match="not one that criblab wrote"):
        result.export(".", "png")
    assert contents() == before


def test_the_reports_of_a_run_in_format_2_are_replaced(result, plugin):
    plugin('<p class="kind">Cribbage · match</p>', "proj/report.html")
    plugin("old", "proj/report-tables/overall.csv")
    plugin(json.dumps({"report-tables/overall.csv": zlib.crc32(b"old")}), "proj/.exported.json")
    assert "schell" in result.report("proj").read_text("utf-8")
    result.export("proj/report-tables", "csv")
    assert "skunk_rate" in Path("proj/report-tables/overall.csv").read_text("utf-8")


def test_the_soft_lock_of_a_killed_run_is_ours(here, criblab, monkeypatch):
    Path("proj").mkdir()
    lock = "import filelock, os; (a := filelock.SoftFileLock('proj/.lock')).acquire(); os._exit(0)"
    subprocess.run([sys.executable, "-c", lock], check=True)
    assert Path("proj/.lock").stat().st_size
    monkeypatch.setattr("filelock.FileLock", filelock.SoftFileLock)
    assert criblab(*MATCH).status == 0


def test_tables_are_rebuilt_only_where_the_user_says_and_over_nothing_of_theirs(plugin):
    with pytest.raises(InputError, match="either a folder or in_place"):
        rebuild_tables()
    plugin("mine", "tables/expert.npz")
    with pytest.raises(InputError, match="not one that criblab wrote"):
        rebuild_tables("tables")


@pytest.mark.parametrize("name", ["docs/numbers.md", "runs/numbers/ladder/manifest.json"])
def test_the_page_of_numbers_refuses_before_it_discards_any_run(name, plugin):
    match("schell", "greedy", games=10, seed=1, out="runs/numbers/match")
    plugin("mine", name)
    before = contents()
    with pytest.raises(InputError, match="not one that criblab wrote"):
        numbers(games=1000, overwrite=True)
    assert contents() == before


def test_the_page_of_numbers_replaces_only_its_own_images(plugin, monkeypatch):
    page = (Path(__file__).parents[3] / "docs/numbers.md").read_text("utf-8")
    monkeypatch.setattr(writing, "play", lambda *_: None)
    monkeypatch.setattr(writing, "page", lambda *_: page)
    monkeypatch.setattr(writing, "pictures", lambda _: {"match": b"ours"})
    assert numbers() == numbers()
    plugin("mine", "other/images/match.png")
    with pytest.raises(InputError, match="not one that criblab wrote"):
        numbers("other")
    assert Path("other/images/match.png").read_text() == "mine"
