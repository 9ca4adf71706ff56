import html
import json
import re
from dataclasses import replace
from urllib.parse import unquote

import polars as pl
import pytest
from browser import CHROMIUM, chromium
from polars.testing import assert_frame_equal

from criblab.reports import match, open_run
from criblab.reports.render import style
from criblab.reports.render.cells import text_table
from criblab.reports.render.sections import Section
from criblab.sim import InputError, Player


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    long = Player("schell", name="Bartholomew_Featherstonehaugh_and_his_very_careful_strategy")
    match(long, Player("greedy", name="王小明"), games=2000, seed=1, workers=1, out=folder)
    return folder


@pytest.fixture(scope="module")
def page(stored):
    return open_run(stored).report(stored)


@pytest.fixture
def brief(stored, monkeypatch):
    """The stored run, with a report of one section, which is quicker to draw."""
    result = open_run(stored)
    whole = type(result).sections
    monkeypatch.setattr(type(result), "sections", lambda self: whole(self)[:1])
    return result


@pytest.mark.slow
def test_the_page_has_the_findings_first_and_the_method_last(stored, page):
    result, text = open_run(stored), html.unescape(page.read_text(encoding="utf-8"))
    assert "%\xa0±\xa0" in text
    text = text.replace("\xa0", " ")
    assert page == stored / "report.html" and page.stat().st_size < 3_000_000
    captions = [one.caption for one in result.sections()]
    order = [text.index(words) for words in (*result.findings, *captions, *result.method())]
    assert order == sorted(order) and text.index(result.command) > order[-1]
    assert text.count("<img") == 12 and "Partial" not in text
    assert all(a.startswith(("data:", "#")) for a in re.findall(r'(?:src|href)="([^"]*)', text))


DRAWN = """Promise.all([...document.images].map(async image => {
    await image.decode();
    const pen = new OffscreenCanvas(300, 200).getContext("2d");
    pen.drawImage(image, 0, 0, 300, 200);
    const pixels = pen.getImageData(0, 0, 300, 200).data;
    return pixels.filter((value, k) => k % 4 == 0 && pixels[k + 3] && value < 200).length;
}))"""


@pytest.mark.slow
@pytest.mark.skipif(not CHROMIUM, reason="there is no Chromium or Chrome on PATH")
def test_a_browser_draws_every_figure_with_no_errors_or_requests(page, tmp_path):
    with chromium(tmp_path / "profile") as tab:
        for width in 1200, 360:
            tab.open(page, width)
            inked = tab.evaluate(DRAWN)
            assert len(inked) == 12 and min(inked) > 200
            assert (tab.requests, tab.errors) == ([page.as_uri()], [])
            tab.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
            assert tab.evaluate("document.documentElement.scrollWidth") <= width
        # The same watch does notice a page that reaches outside itself.
        (leaky := tmp_path / "leaky.html").write_text('<img src="missing.png">')
        tab.open(leaky, 360)
        tab.evaluate("1")
        assert len(tab.requests) == 2 and tab.errors


def test_the_same_run_gives_the_same_page(brief, here):
    assert brief.report("a.html").read_bytes() == brief.report("b.html").read_bytes()


def test_markdown_has_the_same_content_and_its_images(brief, here):
    text = brief.report("my notes.md").read_text(encoding="utf-8").replace("\\", "")
    for words in *brief.findings, brief.sections()[0].caption, *brief.method(), brief.command:
        assert words in text
    (image,) = re.findall(r"!\[.*\]\((.*)\)", text)
    assert (here / unquote(image)).read_bytes().startswith(b"\x89PNG")


def test_a_partial_run_is_labelled_in_every_form(brief, here):
    partial = type(brief)(replace(brief.run, finished=False))
    for path in partial.report("p.html"), partial.report("p.md"):
        assert "Partial run: it stopped" in path.read_text(encoding="utf-8")
    assert "Partial run" in partial._repr_html_()
    assert all(pl.read_csv(path)["partial"].all() for path in partial.export("tables", "csv"))


@pytest.mark.slow
def test_a_huge_figure_and_table_leave_the_page_small(brief, here, monkeypatch):
    def cloud():
        ax = style.axes(None)
        ax.plot(range(30_000), ".")
        return style.figure_of(ax)

    table = pl.DataFrame({"n": range(500_000)})
    monkeypatch.setattr(brief, "sections", lambda: [Section("a", "A", "", table, cloud)])
    page = brief.report()
    assert page.stat().st_size < 300_000
    assert "The first 300 of 500,000 rows" in page.read_text(encoding="utf-8")


def test_an_estimate_is_one_cell_with_the_digits_of_its_interval():
    table = pl.DataFrame({"games": [12345], "value": [0.55641], "low": [0.5561], "high": [0.55672]})
    assert text_table(table, percent=True) == [["Games", "Estimate"], ["12,345", "55.64% ± 0.03"]]


@pytest.mark.parametrize(
    ("format", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")]
)
def test_figures_export(criblab, brief, stored, here, format, start):
    assert criblab("report", stored, "--format", format, "--out", "plots").status == 0
    assert (here / f"plots/{brief.sections()[0].name}.{format}").read_bytes().startswith(start)


def test_tables_export(criblab, stored):
    for format in "csv", "parquet", "json":
        assert criblab("report", stored, "--format", format).status == 0
    for name, table in open_run(stored).tables.items():
        path = stored / "report-tables" / name
        assert_frame_equal(pl.read_parquet(f"{path}.parquet"), table)
        assert_frame_equal(pl.read_csv(f"{path}.csv", schema=table.schema), table)
        assert json.loads(path.with_suffix(".json").read_bytes()) == table.to_dicts()


def test_a_report_needs_no_plugin(criblab, brief, plugin, here):
    mine = plugin("discard = lambda view: view.hand[:2]\nplay = lambda view: view.legal[0]")
    assert criblab("match", mine, "folk", "-n", 4, "--out", "run", "--report").status == 0
    first = (here / "run/report.html").read_bytes()
    for name in mine, "run/report.html":
        (here / name).unlink()
    assert criblab("report", "run").out.strip().endswith("report.html")
    assert (here / "run/report.html").read_bytes() == first


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--format", "htlm"], "Did you mean 'html'?"),
        (["--out", "notes.txt"], "ends in .html, .md or .pdf"),
        (["--format", "md", "--out", "page.html"], "must end in .md"),
        (["--format", "csv", "--out", "notes.txt"], "a file has that name"),
    ],
)
def test_bad_input_is_named_and_nothing_is_lost(criblab, stored, here, options, cause):
    (here / "notes.txt").write_text("mine")
    ran = criblab("report", stored, *options)
    assert ran.status == 2 and cause in ran.err
    assert [path.read_text() for path in here.iterdir()] == ["mine"]


def test_a_page_is_not_an_export(brief, here):
    with pytest.raises(InputError, match="Choose from: png"):
        brief.export("out", "html")
