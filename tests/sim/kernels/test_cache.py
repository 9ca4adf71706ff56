import tempfile

import pytest

from criblab.sim.kernels import cache


@pytest.fixture
def uncached():
    def forget():
        for function in cache.cache_root, cache.folder_for, cache._imported_by:
            function.cache_clear()

    forget()
    yield forget
    forget()


def test_an_edited_callee_changes_the_callers_cache(plugin, here, uncached):
    caller = str(here / plugin("from .middle import f\n", "pkg/caller.py"))
    plugin("from . import callee\n", "pkg/middle.py")
    folders = []
    for name, text in ("callee", "a = 1"), ("unrelated", "a = 1"), ("callee", "a = 2"):
        plugin(text, f"pkg/{name}.py")
        uncached()
        folders.append(cache.folder_for(caller))
    assert folders[0] == folders[1] != folders[2]


def test_without_a_writable_home_the_cache_is_a_lasting_private_folder(here, monkeypatch, uncached):
    monkeypatch.delenv("CRIBLAB_CACHE", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", "/dev/null/nowhere")
    monkeypatch.setattr(tempfile, "tempdir", str(here))
    first = cache.cache_root()
    uncached()
    assert cache.cache_root() == first
    assert first.parent == here
    first.chmod(0o777)
    uncached()
    assert cache.cache_root() != first
