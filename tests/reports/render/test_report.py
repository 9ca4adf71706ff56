"""One document from many runs."""

import html
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import matplotlib as mpl
import polars as pl
import pytest
from matplotlib.figure import Figure
from PIL import Image
from pypdf import PdfReader

from criblab.reports import Report, match, open_run, sweep
from criblab.reports.render.latex import latex_table
from criblab.sim import InputError, Player

ODD = r"#panic() $x_1$ \input{a} <b>&_%*[1]"
INTRO = f"""# Why

Does the **crib** pay? See [the rules][rules]. `{ODD}` <script>1</script>

### How

1. A match
2. A sweep

| a | b |
|---|--:|
| x | 12 |

[rules]: https://example.org/rules
"""


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    home, how = tmp_path_factory.mktemp("runs"), {"games": 200, "seed": 1, "workers": 1}
    match(Player("schell", name=ODD), "greedy", out=home / "a", **how)
    match("schell", "greedy", rules="short", out=home / "b", **how)
    sweep("schell", over="target", values=[31, 61], out=home / "c", **how)
    return [home / name for name in "abc"]


@pytest.fixture(scope="module")
def results(runs):
    return list(map(open_run, runs))


@pytest.fixture(scope="module")
def paper(results):
    figure = Figure((3, 2))
    figure.add_subplot().plot([1, 2])
    frame = pl.DataFrame({"my_year": [2024], "partial": [ODD], "share": [3.5]})
    a, b, c = results
    parts = [INTRO, a.section("margins"), [b.section("game_points")], (figure, ODD), frame, c]
    return Report(ODD, parts, appendix=False)


def text_of(path):
    """What a reader sees, without its spaces, which differ as lines break."""
    if path.suffix == ".pdf":
        text = "".join(page.extract_text() for page in PdfReader(path).pages)
    elif path.suffix == ".md":
        from markdown_it import MarkdownIt

        text = MarkdownIt("gfm-like", {"linkify": False, "html": False}).render(read(path))
    else:
        text = read(path).partition("<body>")[2]
    if path.suffix != ".pdf":
        text = html.unescape(re.sub("<[^>]*>", "", text))
    return squeezed(text)


def read(path):
    return path.read_text(encoding="utf-8")


def squeezed(text):
    return "".join(text.split()).replace("ﬁ", "fi").replace("ﬀ", "ff").replace("ﬂ", "fl")


@pytest.mark.parametrize("name", ["p.html", "p.md", "p.pdf"])
def test_a_paper_has_its_parts_numbered_and_its_method_once(paper, results, here, name):
    text = text_of(paper.write(name))
    a, b, c = results
    wanted = [ODD, "Why", "Does the crib pay? See the rules.", f"{ODD} <script>1</script>"]
    wanted += ["Figure 1", a.section("margins").caption, "From run 1.", "Table 1", "From run 2."]
    wanted += [f"Figure 2. {ODD}", "Table 2.", f"my_year partial share 2024 {ODD} 3.5"]
    wanted += [f"Run 3. {c.title}", c.findings[0], "Table 3", "Figure 3", "Method"]
    rest = text
    for words in *wanted, a.command, b.command, c.command:
        _, found, rest = rest.partition(squeezed(words))
        assert found, words
    shared = squeezed("Wilson's for a rate")
    assert all(shared in squeezed("".join(one.method())) for one in results)
    assert text.count(shared) == 1 and "Runs1and2:" in text


def test_headings_and_links_fit_the_document(paper, here):
    page, markdown = read(paper.write("p.html")), read(paper.write("p.md"))
    assert re.findall(r'<h(\d) id="part', page) == ["2", "4", "2", "2"]
    assert '<a href="https://example.org/rules">' in page and "<script" not in page
    assert "\n## Why\n" in markdown and "\n[rules]: https://example.org/rules\n" in markdown
    images = re.findall(r"!\[.*\]\((.*)\)", markdown)
    assert len(set(images)) == len(images) > 2 and all(Path(one).is_file() for one in images)


@pytest.mark.slow
def test_the_command_folds_the_lesser_figures_away(criblab, runs, results, here):
    Image.new("RGB", (40, 20), "green").save("my board.png")
    (here / "intro.md").write_text("Café\r\n\r\n![Our board](my%20board.png)\r\n", "utf-16")
    for name in "p.html", "p.pdf":
        flags = "--title", "Two", "--intro", "intro.md", "--out", name
        assert criblab("report", *runs[:2], *flags).status == 0
        text = text_of(here / name)
        assert "CaféFigure1.Ourboard" in text and "FigureS1" in text
        assert all(squeezed(one.command) in text for one in results[:2])
    page = read(here / "p.html")
    assert page.count('<details class="supplement">') == 2
    anchors = re.findall(r' id="([^"]*)', page)
    assert len(anchors) == len(set(anchors))
    assert text.index("Method") < text.index("Appendix") < text.index("FigureS1")


def test_a_section_alone_keeps_its_runs_warning(results, here):
    cut_short = type(results[1])(replace(results[1].run, finished=False))
    page = Report("T", [cut_short.section("game_points")]).write("p.html")
    assert "Partial run: it stopped" in read(page)


def test_a_section_takes_a_caption_and_a_picture_needs_only_a_line(results, here):
    Image.new("RGB", (4, 2)).save("a.png")
    parts = ["Look:\n![A](a.png)\n![B](a.png)\nSo.", (results[1].section("game_points"), "Mine.")]
    text = text_of(Report("T", parts).write("p.html"))
    assert "Look:Figure1.AFigure2.BSo.Table1GamepointsMine." in text


@pytest.mark.slow
def test_a_pdf_sets_a_narrow_table_in_pieces_and_warns_of_missing_letters(here, caplog):
    frame = pl.DataFrame({"n": range(1000, 1150)})
    path = Report("T", ["\U00013000\U0010fffd", frame]).write("p.pdf")
    assert len(PdfReader(path).pages) == 1 and all(str(n) in text_of(path) for n in frame["n"])
    assert "boxes in the PDF" in caplog.text


def test_latex_wraps_the_long_column_of_a_wide_table():
    table = latex_table([["Side", "Note"], ["a", "word " * 30]])
    assert r"\begin{tabular}{lp{0.81\linewidth}}" in table


def test_latex_shrinks_a_wide_table_and_splits_a_wider_one():
    def table(columns):
        return latex_table([["Side", *map(str, range(columns))], ["a", *["55.5% ± 0.5"] * columns]])

    assert [r"\footnotesize" in table(columns) for columns in (4, 5)] == [False, True]
    assert [table(columns).count("\nSide & ") for columns in (5, 6, 11)] == [1, 2, 3]
    assert table(11).count("55 & .5") == 11


def test_the_same_parts_give_the_same_pdf(results, here):
    report = Report("T", [results[1].section("win_rates")])
    assert report.write("a.pdf").read_bytes() == report.write("b.pdf").read_bytes()


def test_stylesheets_and_styles_apply(results, here, caplog):
    report, before = Report("T", [results[1].section("win_rates")]), dict(mpl.rcParams)
    Path("my.css").write_text("h1 { color: teal } /* </style><script> */")
    Path("my.typ").write_text('#set page(paper: "us-letter")')
    Path("my.mplstyle").write_text("figure.facecolor: 00ff00")
    page = read(report.write("p.html", stylesheet="my.css"))
    assert page.index("</style>") > page.index("color: teal") > page.index("@media print")
    assert page.count("</style>") == 1
    assert PdfReader(report.write("p.pdf", stylesheet="my.typ")).pages[0].mediabox.width == 612
    for style, corner in (None, "white"), ("dark_background", "black"), ("my.mplstyle", "lime"):
        [image] = report.export(".", "png", style=style)
        assert Image.open(image).getpixel((0, 0)) == Image.new("RGBA", (1, 1), corner).getpixel(
            (0, 0)
        )
    assert dict(mpl.rcParams) == before and not caplog.text
    report.write("p.pdf", stylesheet="my.css")
    assert "my.css changes nothing: it is for html" in caplog.text


@pytest.mark.parametrize(
    ("parts", "how", "cause"),
    [
        ([], {}, "needs a list of parts"),
        ("text", {}, "needs a list of parts"),
        ([3], {}, "a part of type int"),
        ([Path("none.md")], {}, "Cannot read none.md"),
        (["mine.md"], {}, r"give Path\('mine.md'\)"),
        (["![a](none.png)"], {}, "none.png is not a PNG"),
        (["See ![a](b.png) here"], {}, "line to itself"),
        ([pl.DataFrame({"n": range(2001)})], {}, "the limit is 2,000"),
        (["a"], {"style": "ggplt"}, "Did you mean 'ggplot'"),
        (["a"], {"stylesheet": "bad.typ"}, "Typst cannot use the stylesheet.*unknown variable"),
        (["a"], {"path": "mine.pdf"}, "mine.pdf is in the way"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(here, parts, how, cause):
    Path("bad.typ").write_text("#nonsense")
    Path("mine.pdf").write_text("mine")
    Path("mine.md").write_text("mine")
    with pytest.raises(InputError, match=cause):
        Report("T", parts).write(**{"path": "p.pdf", **how})
    assert {path.name for path in here.iterdir()} == {"bad.typ", "mine.pdf", "mine.md"}
    assert read(here / "mine.pdf") == "mine"


def test_latex_aligns_estimates_at_the_point_and_intervals_after_them():
    rows = [
        ["Side", "Won", "Games"],
        ["a_b", "53.63% ± 0.02", "1,000"],
        ["c", "-1% (-2 to 5)", "7"],
    ]
    assert latex_table(rows).splitlines()[1:] == [
        r"\begin{tabular}{lr@{}l@{\ }lr}",
        r"\toprule",
        r"Side & \multicolumn{3}{c}{Won} & Games \\",
        r"\midrule",
        r"a\_b & 53 & .63\% & $\pm$ 0.02 & 1,000 \\",
        r"c & $-$1 & \% & ($-$2 to 5) & 7 \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]


def test_every_table_exports_as_latex(criblab, runs, results, here):
    assert criblab("report", runs[0], "--format", "tex", "--out", "one").status == 0
    assert {path.stem for path in Path("one").glob("*.tex")} == set(results[0].tables)
    assert criblab("report", *runs, "--format", "tex", "--out", "all").status == 0
    assert r"\%" in read(here / "all/table-1.tex")


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="there is no pdflatex on PATH")
def test_latex_compiles_and_names_stay_text(results, paper, here):
    letters = pl.DataFrame({"name": [chr(code) for code in range(32, 0x180)] + ["王 5♥ 🂡"]})
    paths = [*results[0].export("a", "tex"), *paper.export("b", "tex")]
    paths += Report("T", [letters]).export("c", "tex")
    body = "\n\n".join(rf"\input{{{path.as_posix()}}}" for path in paths)
    preamble = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    Path("p.tex").write_text(preamble + body + r"\end{document}")
    ran = subprocess.run(["pdflatex", "-halt-on-error", "p.tex"], capture_output=True)
    assert ran.returncode == 0, ran.stdout[-2000:]
    assert rb"Overfull \hbox" not in ran.stdout
    assert "#panic()$x" in text_of(here / "p.pdf") and "(U+738B)" in text_of(here / "p.pdf")
