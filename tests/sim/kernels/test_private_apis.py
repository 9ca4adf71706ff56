"""Each test fails if a library changes something private that we rely on."""

import pytest

from criblab.sim.kernels import cache
from criblab.sim.kernels.compiled import kernel
from criblab.sim.kernels.private_apis import ready_numba


def twice(number):
    return 2 * number


def was_compiled():
    fresh = kernel(twice)
    assert fresh(21) == 42
    return bool(fresh.stats.cache_misses)


@pytest.mark.parametrize("kept_bytes", [0, 500])
def test_a_kernel_is_compiled_once_and_again_if_damaged(kept_bytes, here, monkeypatch):
    monkeypatch.setattr(cache, "cache_root", lambda: here)
    ready_numba()
    assert [was_compiled(), was_compiled()] == [True, False]
    [path] = here.glob("*/*.nbc")
    path.write_bytes(path.read_bytes()[:kept_bytes])
    assert [was_compiled(), was_compiled()] == [True, False]


def four_times(number):
    return callee(callee(number))


callee = kernel(twice)


def test_a_kernel_is_compiled_around_one_from_the_cache(here, monkeypatch):
    monkeypatch.setattr(cache, "cache_root", lambda: here)
    assert was_compiled()
    assert (kernel(four_times)(1), callee(1), callee.stats.cache_hits.total()) == (4, 2, 1)
