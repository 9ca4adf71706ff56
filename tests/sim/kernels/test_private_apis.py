"""Each test fails if a library changes something private that we rely on."""

import sys

import numpy as np
import pytest

from criblab.sim.engine.time_limits import OutOfTime
from criblab.sim.kernels import cache
from criblab.sim.kernels.compiled import kernel
from criblab.sim.kernels.gather import place_of, split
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


@pytest.mark.parametrize("error", [KeyboardInterrupt, OutOfTime])
@pytest.mark.parametrize("call", [split, lambda mask: place_of(mask[None].view("i1"), 1)])
def test_a_signal_during_a_kernel_raises_its_own_error(call, error):
    """The signal is handled in the first Python that runs, which is numba's, for the result."""

    def handle(frame, event, _):
        if event == "call" and frame.f_code.co_name == "_numba_unpickle":
            raise error

    call(mask := np.ones(3, bool))
    sys.setprofile(handle)
    try:
        with pytest.raises(error):
            call(mask)
    finally:
        sys.setprofile(None)
