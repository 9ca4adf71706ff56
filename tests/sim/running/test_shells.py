import sys
from pathlib import Path

import pytest

from criblab.sim.running.shells import command_line, expand_wildcards


@pytest.mark.parametrize(
    ("word", "windows", "others"),
    [
        ("target=61", "target=61", "target=61"),
        (r"runs\first", r"runs\first", r"'runs\first'"),
        ("100-91*", '"100-91*"', "'100-91*'"),
        ("0.05,0", '"0.05,0"', "0.05,0"),
        ("a&b", '"a&b"', "'a&b'"),
        ("", '""', "''"),
        ("mine.py(k=1)", '"mine.py(k=1)"', "'mine.py(k=1)'"),
        ('mine.py(k="a")', '"mine.py(k=""a"")"', "'mine.py(k=\"a\")'"),
        ("my runs\\", '"my runs\\\\"', "'my runs\\'"),
    ],
)
def test_a_word_is_quoted_for_the_systems_shell(word, windows, others, monkeypatch):
    for platform, quoted in ("win32", windows), ("linux", others):
        with monkeypatch.context() as patch:
            patch.setattr(sys, "platform", platform)
            line = command_line(["criblab", word])
        assert line == f"criblab {quoted}"


def test_only_patterns_of_files_are_expanded(plugin):
    for name in "b.py", "a.py", "100-91.txt", "class [1]/c.py":
        plugin("", name)
    words = ["*.py", "100-91*", "none*.py", "class [1]/?.py"]
    inner = str(Path("class [1]/c.py"))
    assert expand_wildcards(words) == ["a.py", "b.py", "100-91*", "none*.py", inner]


def test_no_command_is_quoted_for_one_system_alone():
    root = Path(__file__).parents[3]
    sources = (path for top in ("sim", "reports", "scripts") for path in (root / top).rglob("*.py"))
    assert [path.name for path in sources if b"shlex.join" in path.read_bytes()] == []
