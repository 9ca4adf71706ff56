"""The manual is run as a reader would run it: each page from top to bottom, in an empty folder.

Blocks marked `console` or `sh` are commands. A `python` block that starts `# name.py` is a file.
Runs are cut to a few games. Where none was cut, the output that a page shows must be printed.
"""

import ast
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from glob import glob
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import unquote

import matplotlib.pyplot as plt
import pytest
from typer.main import get_command

from criblab.reports import figures
from criblab.scripts.cli import app
from criblab.sim.running.runner import Runner

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/**/*.md"))]
NAMES = [page.relative_to(ROOT).as_posix() for page in PAGES]
every_page = pytest.mark.parametrize("page", PAGES, ids=NAMES)

MOST_GAMES = 500
BLOCK = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
FLAG = re.compile(r"--[a-z][\w-]*")
COMMANDS = get_command(app).commands
# The other commands take minutes or write to the checkout, so they are only parsed.
QUICK = (
    "match resume replay report merge compare tournament check dealer sweep discard review score"
)
QUICK += " peg analyse tune scorecard rules strategies --help --version"
SLOW_PYTHON = re.compile(r"rebuild|numbers\(|reply_to_|criblab\.scripts|scheduler=")


def blocks(page):
    for indent, language, code in BLOCK.findall(page.read_text("utf-8")):
        yield language, re.sub(f"(?m)^{indent}", "", code)


def prose(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def commands(code):
    """Each command of a block, with the lines of output shown under it."""
    code = code.replace("\\\n", " ")
    if not code.startswith("$ "):
        return [[line] for line in code.splitlines()]
    return [one.splitlines() for one in re.split(r"(?m)^\$ ", code)[1:]]


def split_line(line):
    """The words of each simple command in a line."""
    subprocess.run(["sh", "-n", "-c", line], check=True)
    words = shlex.split(line, comments=True)
    while words:
        end = next((k for k, word in enumerate(words) if word in ("&&", "|")), len(words))
        yield words[:end]
        del words[: end + 1]


class Reader:
    def __init__(self, criblab):
        self.criblab, self.names, self.cut_short = criblab, {"__name__": "__main__"}, False

    def python(self, code):
        tree = ast.parse(code)
        if file := re.match(r"# (\w+\.py)\n", code):
            Path(file[1]).write_text(code, "utf-8")
        elif SLOW_PYTHON.search(code):
            tree.body = [one for one in tree.body if isinstance(one, ast.Import | ast.ImportFrom)]
        with pytest.MonkeyPatch.context() as patch:
            if file:  # It may import a file that the page showed before it.
                patch.syspath_prepend(Path.cwd())
            exec(compile(tree, "<the page>", "exec"), {} if file else self.names)
        for beside in Path.cwd().glob("*.py") if file else ():
            if getattr(sys.modules.get(beside.stem), "__file__", None) == str(beside):
                del sys.modules[beside.stem]

    def shell(self, line, *shown):
        for program, *words in split_line(line):
            if Path(program).name == "criblab":
                self.command(words, shown)
            elif program == "make":
                subprocess.run(["make", "-n", *words], cwd=ROOT, check=True, capture_output=True)
            elif words[:1] == ["-m"] and words[1].startswith("criblab"):
                assert find_spec(words[1]), line

    def command(self, words, shown):
        words, target = (words[:-2], words[-1]) if words[-2:-1] == [">"] else (words, None)
        if words[0] not in QUICK.split() or "--scheduler" in words:
            COMMANDS[words[0]].make_context(words[0], words[1:])
            return
        self.cut_short = False
        ran = self.criblab(*(name for word in words for name in sorted(glob(word)) or [word]))
        assert bool(ran.status) == "".join(shown).startswith("Error:"), (words, ran.out, ran.err)
        if target:
            Path(target).write_text(ran.out, "utf-8")
        printed = " ".join((ran.out + ran.err).split())
        for piece in () if self.cut_short else re.split(r"\n|\.\.\.", "\n".join(shown)):
            assert " ".join(piece.split()) in printed, (words, ran.out, ran.err)


@pytest.fixture
def reader(criblab, here, monkeypatch):
    shutil.copytree(ROOT / "examples", here / "examples")
    reader, begin = Reader(criblab), Runner.__init__

    def begin_fewer(runner, run, *others):
        reader.cut_short |= run.games > MOST_GAMES
        run.games = min(run.games, MOST_GAMES)
        begin(runner, run, *others)

    monkeypatch.setattr(Runner, "__init__", begin_fewer)
    plt.switch_backend("agg")
    yield reader
    plt.close("all")


@pytest.mark.slow
@every_page
def test_its_commands_and_python_run(page, reader):
    for language, code in blocks(page):
        if language == "python":
            reader.python(code)
        elif language in ("console", "sh", "bash"):
            for command in commands(code):
                reader.shell(*command)
        else:
            assert not re.search(r"(?m)^(\$ )?criblab ", code), "mark this block as `console`"


@every_page
def test_the_commands_and_flags_in_its_prose_exist(page):
    flags = {
        name: {"--help", *(f for one in command.params for f in one.opts + one.secondary_opts)}
        for name, command in COMMANDS.items()
    }
    for command, rest in re.findall(r"`criblab\s+([a-z]+)([^`]*)`", prose(page)):
        assert set(FLAG.findall(rest)) <= flags[command], command + rest
    for first_cell in re.findall(r"(?m)^\| (`--[^|]*)", prose(page)):
        assert set(FLAG.findall(first_cell)) <= set().union(*flags.values())


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@every_page
def test_its_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)", prose(page)):
        path, _, anchor = unquote(link).partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_lists_every_page():
    readme = prose(ROOT / "README.md")
    assert not [name for name in NAMES[1:] if f"]({name})" not in readme]


def test_the_gallery_has_every_figure_and_no_other():
    page = (ROOT / "docs/gallery.md").read_text("utf-8")
    assert page == runpy.run_path(str(ROOT / "docs/write_gallery.py"))["page"](), "`make gallery`"
    assert sorted(re.findall(r"`figures\.(\w+)\(", page)) == sorted(figures.__all__)
    assert {one.stem for one in ROOT.glob("docs/images/gallery/*")} == set(figures.__all__)


def test_the_pages_that_the_source_names_exist():
    for folder in ("sim", "strategies", "reports", "scripts", "examples"):
        for file in (ROOT / folder).rglob("*.py"):
            for name in re.findall(r"docs/[\w/-]+\.md", file.read_text("utf-8")):
                assert ROOT / name in PAGES, file


@pytest.mark.parametrize(
    ("block", "cause"),
    [
        ("criblab match schell greedy --gmes 5", "No such option"),
        ("criblab match missing.py greedy", "no plugin file"),
        ("criblab benchmark --rounds many", "valid integer"),
        ("pip install 'unclosed", "non-zero exit status"),
        ('$ criblab score "5H 5D 5S JC 5C"\nTwenty-eight', "assert 'Twenty-eight' in"),
        ('$ criblab score "5H 5D 5S JC 5C"\nError: too good', "assert False == True"),
    ],
)
def test_a_wrong_page_would_be_caught(block, cause, reader):
    with pytest.raises(Exception, match=cause):
        reader.shell(*commands(block)[0])
