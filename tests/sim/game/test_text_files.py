import pytest

from criblab.sim import replay
from criblab.sim.game.text_files import decode

TEXTS = ["a=1", "flush = “pub” # José’s règles\n", 'SUITS = "♣♦♥♠"\n', "# 规则\ntarget=61\n", "é"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", TEXTS)
def test_unicode_is_never_taken_for_another_encoding(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_plugin_is_read_as_saved(encoding, here):
    source = "# José’s\ndiscard = lambda view: view.hand[:2]\nplay = lambda view: view.legal[0]\n"
    (here / "mine.py").write_bytes(source.encode(encoding))
    assert replay(["mine.py", "greedy"], seed=1)[0]["deals"]
