import os

import numpy as np
import pytest

from criblab.sim.kernels import cache, compiled

HASH = "0123456789abcdef"


@pytest.fixture
def root(here, monkeypatch):
    (root := here / "cache").mkdir()
    monkeypatch.setattr(cache, "cache_root", lambda: root)
    return root


def table(size):
    return np.arange(size)


def wait(root, days):
    """Let time pass, and act as a new process."""
    cache._evict_unused.cache_clear()
    for path in root.rglob("*"):
        then = path.stat().st_mtime - days * cache.DAY
        os.utime(path, (then, then))


def tables(root):
    return {int(path.stem.rpartition("-")[2]) for path in root.glob("*/table-*.npy")}


def use(*sizes):
    for size in sizes:
        assert cache.cached_array(table, size).tolist() == list(range(size))


def test_an_entry_goes_a_month_after_its_last_use(root):
    use(1, 2)
    wait(root, 20)
    use(1)
    wait(root, 9)
    use(3)
    assert tables(root) == {1, 2, 3}
    wait(root, 2)
    use(3)
    assert tables(root) == {1, 3}


def test_only_our_own_files_are_evicted(root, plugin):
    cache.write_entry(root / f"worth-{HASH}/best-{HASH}.nbc", b"code")
    plugin("text", f"cache/worth-{HASH}/.best.nbc.01234567.draft")
    theirs = ["notes.txt", f"deal-{HASH}/notes.txt", f"data-{HASH}/a.npy", "a/.b.01234567.draft"]
    for name in theirs:
        plugin("text", f"cache/{name}")
    wait(root, 40)
    use(1)
    assert all((root / name).exists() for name in theirs)
    assert not (root / f"worth-{HASH}").exists()


def test_eviction_waits_a_day(root):
    use(1)
    [old] = root.glob("*/*.npy")
    os.utime(old, (40 * cache.DAY,) * 2)
    for days, kept in (0.9, True), (0.2, False):
        wait(root, days)
        use(2)
        assert old.exists() == kept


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
