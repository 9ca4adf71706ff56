import os
import shutil
import time
from pathlib import Path

import numpy as np
import pytest

from criblab.sim.kernels import cache, claims, compiled

HASH = "0123456789abcdef"


@pytest.fixture
def root(here, monkeypatch):
    (root := here / "cache").mkdir()
    monkeypatch.setattr(cache, "cache_root", lambda: root)
    return root


@pytest.fixture
def start(root, here, monkeypatch):
    """Act as a new process of the install of that name."""

    def as_install(name):
        (source := here / name).mkdir(exist_ok=True)
        if not (source / "code.py").exists():
            (source / "code.py").write_text("first")
        monkeypatch.setattr(claims, "_sources", lambda: [str(source)])
        claims._own_claim.cache_clear()
        cache._prune_once.cache_clear()

    return as_install


def table(size):
    return np.arange(size)


def wait(root, days):
    for path in root.rglob("*"):
        then = path.stat().st_mtime - days * claims.DAY
        os.utime(path, (then, then))


def tables(root):
    return {int(path.stem.rpartition("-")[2]) for path in root.glob("*/table-*.npy")}


def use(*sizes):
    for size in sizes:
        assert cache.cached_array(table, size).tolist() == list(range(size))


def test_a_live_install_keeps_its_entries_however_old(root, start):
    start("one")
    use(1)
    wait(root, 400)
    start("two")
    use(2)
    assert tables(root) == {1, 2}


@pytest.mark.parametrize("change", [shutil.rmtree, lambda one: (one / "code.py").write_text("v2")])
@pytest.mark.parametrize(("days", "left"), [(1.5, {1, 2, 3}), (3, {2, 3})])
def test_what_only_a_former_install_used_goes_in_time(change, days, left, root, start, here):
    start("one")
    use(1, 2)
    start("two")
    use(2)
    change(here / "one")
    wait(root, days)
    start("three")
    use(3)
    assert tables(root) == left
    assert len(list(root.glob("claims/*.claim"))) == len(left)


def test_an_entry_in_use_stays_though_its_install_cannot_be_seen(root, start, here):
    start("one")
    use(1, 2)
    wait(root, 3)
    use(1)
    shutil.rmtree(here / "one")
    start("two")
    use(3)
    assert tables(root) == {1, 3}


def test_a_plugins_entries_go_after_a_month_unused(root, start):
    start("one")
    cache.write_entry(path := root / f"worth_{HASH}-{HASH}/best_choices-{HASH}.nbc", b"code")
    for days, kept in (29, True), (2, False):
        wait(root, days)
        start("one")
        use(1)
        assert path.parent.exists() == kept


def test_old_files_of_ours_go_and_all_others_stay(root, start, plugin):
    ours = [
        f"pegging-{HASH}/kernels_{'a' * 40}/pegging.give_up-84.py311.nbi",
        f"pegging-{HASH}/kernels_{'a' * 40}/pegging.give_up-84.py311.1.nbc",
        f"show_tables-{HASH}/_build_combinations.npy",
        f"deal-{HASH}/{'b' * 32}.draft",
        f"deal-{HASH}/shuffle-{HASH}.nbc",
    ]
    theirs = ["notes.txt", f"deal-{HASH}/notes.txt", f"data-{HASH}/_x.npy", f"deal/a-{HASH}.nbc"]
    theirs += [f"tables-{HASH}/mine.npy", "claims/house.claim"]
    for name in (*ours, *theirs):
        plugin("text", f"cache/{name}")
    wait(root, 3)
    plugin("text", fresh := f"cache/deal-{HASH}/{'c' * 32}.draft")
    start("one")
    use(1)
    assert [name for name in (*ours, *theirs) if (root / name).exists()] == theirs
    assert Path(fresh).exists()
    assert not (root / f"pegging-{HASH}").exists()


def test_pruning_waits_a_day(root, start, plugin):
    start("one")
    use(1)
    old = Path(plugin("text", f"cache/deal-{HASH}/{'b' * 32}.draft"))
    os.utime(old, (time.time() - 9 * claims.DAY,) * 2)
    for days, kept in (0.9, True), (0.2, False):
        wait(root, days)
        start("one")
        use(1)
        assert old.exists() == kept


def test_the_stamp_covers_the_kernels_and_the_players_tables():
    *folders, _, _ = map(Path, claims._sources())
    assert folders[0] == Path(compiled.__file__).parents[1]
    assert (folders[1] / "data/champion.npz").exists()


def double(number):
    return 2 * number


@pytest.mark.parametrize("keep", [0, 1000])
def test_a_damaged_kernel_is_compiled_again(keep, root):
    assert compiled.kernel(double)(2) == 4
    [path] = root.glob("*/*.nbc")
    path.write_bytes(path.read_bytes()[:keep])
    for hits in 0, 1:
        again = compiled.kernel(double)
        assert (again(2), again.stats.cache_hits.total()) == (4, hits)
