"""Names and docstrings from users stay text, in every output."""

import base64
import csv
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import polars as pl
import pytest
from markdown_it import MarkdownIt

from criblab.reports import figures, match
from criblab.reports.render.cells import csv_text
from criblab.reports.render.labels import undrawable
from criblab.sim import Player

NAMES = ["<u>a</u>&lt;{{7}}", r"_$\x^$ [/red]|*b*", "=1+1 `c` [d](e)"]
ABOUT = "</dd><script>1</script> ![x](y.png) www.example.org ~~z~~ \x1b[31m"


class Odd:
    __doc__ = ABOUT

    def discard(self, view):
        return view.hand[: view.to_discard]

    def play(self, view):
        return view.legal[0]


class Read(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.texts, self.images = set(), [], []
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.images += [dict(attributes)["src"]] if tag == "img" else []

    def handle_data(self, data):
        self.texts.append(data)


@pytest.fixture(scope="module")
def result():
    players = [Player(s, name=n) for s, n in zip([Odd, "folk", "random"], NAMES, strict=True)]
    return match(*players, rules="three", games=12, seed=1, workers=1)


@pytest.mark.slow
def test_in_html_and_its_figures(result, here):
    page = Read(result.report().read_text(encoding="utf-8"))
    assert not page.tags & {"u", "script"}
    assert set(NAMES) <= set(page.texts)
    assert any(text.startswith(ABOUT.replace("\x1b", "\ufffd")) for text in page.texts)
    svgs = [ElementTree.fromstring(base64.b64decode(src.split(",")[1])) for src in page.images]
    for svg in svgs[:3]:
        assert set(NAMES) <= {text.lstrip("\u200b") for text in svg.itertext()}


def test_in_a_notebook(result):
    shown = Read(result._repr_html_())
    assert set(NAMES) <= set(shown.texts) and "u" not in shown.tags


def test_in_markdown(result, here, monkeypatch):
    sections = result.sections()[:1]
    monkeypatch.setattr(result, "sections", lambda: sections)
    source = result.report("report.md").read_text(encoding="utf-8")
    page = Read(MarkdownIt().enable(["table", "strikethrough"]).render(source))
    assert not page.tags & {"u", "script", "em", "a", "s"} and len(page.images) == 1
    assert {*NAMES, result.title, result.command + "\n"} <= set(page.texts)
    assert any(ABOUT[:-6] in text for text in page.texts)
    assert not re.search(r"(?<!\\)\$|www\.", source.split("```")[0])


def test_in_csv(result, here):
    result.export(".", "csv")
    with open("sides.csv", encoding="utf-8-sig", newline="") as file:
        assert {row["side"] for row in csv.DictReader(file)} == {*NAMES[:2], f"'{NAMES[2]}"}
    starts = ["+a", "-a", "@a", "\ta", " =a", "＝a"]
    table = pl.DataFrame({"=name": starts, "list": [[s] for s in starts], "n": [-1.5] * 6})
    rows = list(csv.reader(csv_text(table).removeprefix("\ufeff").splitlines()))
    assert rows == [["'=name", "list", "n"], *([f"'{s}", f"'{s}", "-1.5"] for s in starts)]


def test_csv_tells_excel_its_encoding_and_still_reads_back(here):
    names = ["José", "Zoë"]
    players = [Player("greedy", name=name) for name in names]
    result = match(*players, games=4, seed=1)
    result.export(".", "csv")
    assert (here / "sides.csv").read_bytes().startswith(b'\xef\xbb\xbf"')
    assert (here / "overall.csv").read_bytes().startswith(b'"')
    table = pl.read_csv("sides.csv")
    assert table.columns == result.tables["sides"].columns
    assert set(table["side"]) == set(names)


def test_in_the_terminal(criblab):
    ran = criblab("match", "folk", "random", "-n", 4, "--name", "[bold]a[/red]", "--name", ":cat:")
    assert "[bold]a[/red]" in ran.out and ":cat:" in ran.out


@pytest.mark.filterwarnings("error")
def test_letters_that_no_font_here_has_are_left_to_the_reader(here, caplog, monkeypatch):
    name = "a\U00016e40"
    if not undrawable(name):
        pytest.skip("this machine has a font for Medefaidrin")
    result = match(Player("folk", name=name), "random", games=4, seed=1, workers=1)
    sections = result.sections()[:1]
    monkeypatch.setattr(result, "sections", lambda: sections)
    assert f">{name}</text>" in result.export(".", "svg")[0].read_text(encoding="utf-8")
    assert "No font" not in caplog.text
    result.export(".", "png")
    assert caplog.text.count("No font here has the letters") == 1
    assert figures.win_rates(result)._repr_png_()
