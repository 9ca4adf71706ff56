"""Each test fails if a library changes something private that we rely on."""

import numba
import pytest

from criblab.sim.kernels import cache, private_apis
from criblab.sim.kernels.compiled import inline, kernel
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


@inline
def checked(number):
    if number < 0:
        raise ValueError(number)
    return number


def factorial(number):
    return number * recursive(number - 1) if checked(number) else 1


def four_times(number):
    return callee(callee(number))


factorial.__module__ = four_times.__module__ = kernel.__module__  # Only ours are compiled lazily.
recursive, callee = kernel(factorial), kernel(twice)


def test_a_kernel_is_compiled_around_one_from_the_cache(here, monkeypatch):
    monkeypatch.setattr(cache, "cache_root", lambda: here)
    assert was_compiled()
    assert (kernel(four_times)(1), callee(1), callee.stats.cache_hits.total()) == (4, 2, 1)


def test_only_the_kernel_becomes_machine_code_and_a_users_own_is_as_ever(here, monkeypatch):
    monkeypatch.setattr(cache, "cache_root", lambda: here)
    made, make = set(), private_apis._LazyLibrary._make_machine_code

    def noting(library):
        made.add(library.name)
        make(library)

    monkeypatch.setattr(private_apis._LazyLibrary, "_make_machine_code", noting)
    assert recursive(5) == 120
    with pytest.raises(ValueError, match="-3"):
        recursive(-3)
    assert numba.njit(twice)(2) == 4
    assert made == {"factorial"}
