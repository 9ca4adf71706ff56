import pytest

from criblab.sim.game.paths import without_paths


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("{0}/home/ann/work/bots/mine.py", "bots/mine.py"),
        ("{0}/home/ann/my bots/mine.py:Bot", "~/my bots/mine.py:Bot"),
        ("{0}/Ann Lee/a.py(weights='{0}/home/ann/w.npy')+{0}/b.py", "a.py(weights='~/w.npy')+b.py"),
        ("at {0}/Ann Lee/a.py, line 3: x = 1 / 2 / 3", "at a.py, line 3: x = 1 / 2 / 3"),
        ("../bots/a.py ~/a.py 1/2/3 tcp://host/a/b /no/such/folder", None),
    ],
)
def test_a_path_loses_this_machines_folders(text, shown, here, monkeypatch):
    for folder in "home/ann/work/bots", "home/ann/my bots", "Ann Lee":
        (here / folder).mkdir(parents=True)
    monkeypatch.setenv("HOME", str(here / "home/ann"))
    monkeypatch.setenv("USERPROFILE", str(here / "home/ann"))
    monkeypatch.chdir("home/ann/work")
    assert without_paths(text.format(here)) == (shown or text)
