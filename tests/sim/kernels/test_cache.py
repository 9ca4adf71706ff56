import importlib
import subprocess
import sys
import tempfile

import numpy as np
import pytest

from criblab.sim.kernels import cache
from criblab.sim.kernels.fingerprints import fingerprint
from criblab.strategies.baselines import _schell_values

CALLER = """
from . import constants
from .helpers import Shape, cached, compiled

def build():
    return [cached() + compiled() + Shape().area + constants.SIZE for _ in range(2)]
"""
HELPERS = '''
from functools import cache
import numba
import numpy as np

TABLE = np.array([10, 11])

@cache
def cached(step=12):
    """Words."""
    return TABLE[0] + step

@numba.njit(fastmath=False)
def compiled():
    return 13

class Shape:
    @property
    def area(self):
        return 14

def unused():
    return 15
'''


@pytest.fixture
def fingerprint_with(plugin, here, monkeypatch):
    monkeypatch.syspath_prepend(here)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def edited(old, new):
        for name, text in {"caller": CALLER, "helpers": HELPERS, "constants": "SIZE = 16"}.items():
            plugin(text.replace(old, new), f"built/{name}.py")
        importlib.invalidate_caches()
        build = importlib.import_module("built.caller").build
        for name in [name for name in sys.modules if name.partition(".")[0] == "built"]:
            del sys.modules[name]
        return fingerprint(build)

    return edited


@pytest.mark.parametrize(
    "edit", [*((str(n), "99") for n in (11, 12, 13, 14, 16)), ("False", "True"), ("(2)", "(3)")]
)
def test_an_edit_to_anything_used_changes_the_fingerprint(fingerprint_with, edit):
    assert fingerprint_with(*edit) != fingerprint_with("", "")


@pytest.mark.parametrize(
    "edit", [("15", "99"), ("Words", "Others"), ("@cache", "\n# Why.\n@cache")]
)
def test_words_and_unused_code_leave_the_fingerprint(fingerprint_with, edit):
    assert fingerprint_with(*edit) == fingerprint_with("", "")


def test_another_process_finds_the_same_fingerprint():
    code = (
        "from criblab.sim.kernels.fingerprints import fingerprint\n"
        f"from {_schell_values.__module__} import _schell_values\n"
        "print(fingerprint(_schell_values))"
    )
    found = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert found.stdout.strip() == fingerprint(_schell_values)


def squares(count):
    return np.arange(count) ** 2


DAMAGE = {
    "zeroed tail": lambda data: data[:4096] + bytes(len(data) - 4096),
    "cut short": lambda data: data[: len(data) // 2],
    "empty": lambda data: b"",
    "one bit": lambda data: data[:5000] + bytes([data[5000] ^ 1]) + data[5001:],
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_table_is_built_again(damage, here, monkeypatch):
    monkeypatch.setattr(cache, "cache_root", lambda: here)
    cache.cached_array(squares, 100_000)
    [path] = here.glob("*/*.npy")
    whole = path.read_bytes()
    path.write_bytes(DAMAGE[damage](whole))
    assert (cache.cached_array(squares, 100_000) == squares(100_000)).all()
    assert path.read_bytes() == whole


def test_a_cache_that_cannot_be_written_still_gives_the_table(here, monkeypatch):
    (here / "file").touch()
    monkeypatch.setattr(cache, "cache_root", lambda: here / "file")
    assert cache.cached_array(squares, 3).tolist() == [0, 1, 4]


def test_the_variable_names_the_cache(here, monkeypatch):
    monkeypatch.setenv("CRIBLAB_CACHE", "kept")
    assert cache.cache_root.__wrapped__() == here / "kept"


@pytest.mark.skipif(sys.platform != "linux", reason="moves the cache as Linux does")
def test_without_a_writable_home_the_cache_is_a_lasting_private_folder(here, monkeypatch):
    monkeypatch.delenv("CRIBLAB_CACHE", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", "/dev/null/nowhere")
    monkeypatch.setattr(tempfile, "tempdir", str(here))
    find = cache.cache_root.__wrapped__
    first = find()
    assert find() == first
    assert first.parent == here
    first.chmod(0o777)
    assert find() != first
