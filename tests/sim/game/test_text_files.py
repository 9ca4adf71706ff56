import pytest

from criblab.sim import InputError, replay
from criblab.sim.game.text_files import decode

TEXTS = ["a=1", "flush = “pub” # José’s règles\n", 'SUITS = "♣♦♥♠"\n', "# 规则\ntarget=61\n", "é"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", TEXTS)
def test_unicode_is_never_taken_for_another_encoding(text, encoding):
    assert decode(text.encode(encoding)) == text


PLUGIN = "# José’s\ndiscard = lambda view: view.hand[:2]\nplay = lambda view: view.legal[0]\n"


@pytest.mark.parametrize(
    ("first", "encoding"), [("", "utf-8-sig"), ("# coding: cp1252\n", "cp1252")]
)
def test_a_plugin_is_read_as_python_reads_it(first, encoding, here):
    (here / "mine.py").write_bytes((first + PLUGIN).encode(encoding))
    assert replay(["mine.py", "greedy"], seed=1)[0]["deals"]


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_one_that_python_cannot_read_is_refused_with_the_cure(encoding, here):
    (here / "mine.py").write_bytes(PLUGIN.encode(encoding))
    with pytest.raises(InputError, match="save it as UTF-8"):
        replay(["mine.py", "greedy"], seed=1)
