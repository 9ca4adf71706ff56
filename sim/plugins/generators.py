"""Seeding the global generators of `random` and `numpy.random` for each decision of a plugin.

Seeding takes longer than a simple decision, and nothing gives warning of a draw. So games are first
played without it, under `seeding_on_demand`, while the generators are watched. If one has moved,
those games start again, and from then on that plugin has it seeded. No unseeded draw ever counts,
so the games are the same as if every decision had been seeded, as it is everywhere else.
"""

import pickle
import random
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ..engine.faults import Fault

T = TypeVar("T")


class Generator(NamedTuple):
    state: Callable[[], Any]
    restore: Callable[[Any], None]
    seed: Callable[[int], None]


_numpy: Any = np.random  # Its type hints lack the functions for the bit generator.
_TWISTER = np.random.MT19937(0)


def _numpy_state() -> tuple[Any, bytes]:
    """Its bit generator, which a program may replace, and a state that can be compared."""
    return _numpy.get_bit_generator(), pickle.dumps(np.random.get_state(legacy=False))


def _restore_numpy(state: tuple[Any, bytes]) -> None:
    _numpy.set_bit_generator(state[0])
    np.random.set_state(pickle.loads(state[1]))


def _seed_numpy(seed: int) -> None:
    """With numpy's usual bit generator, so that every process draws the same numbers."""
    if _numpy.get_bit_generator() is not _TWISTER:
        _numpy.set_bit_generator(_TWISTER)
    np.random.seed(seed & 0xFFFF_FFFF)


GENERATORS = (
    Generator(random.getstate, random.setstate, random.seed),
    Generator(_numpy_state, _restore_numpy, _seed_numpy),
)


class _Thread(threading.local):
    on_demand = False
    drew_unseeded = False
    deciding = False


class _Lock:
    """A readers-writer lock, since all threads share the generators.

    The first thread in notes their states, and the last one out puts them back.
    """

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._holders: dict[int, bool] = {}
        self.states: dict[Generator, Any] = {}

    @contextmanager
    def held(self, seeded: list[Generator], moved: set[Generator]) -> Iterator[None]:
        """Seeding any takes the lock alone. An unseeded one that changes is added to `moved`."""
        holders, thread, alone = self._holders, threading.get_ident(), bool(seeded)
        try:
            with self._changed:
                self._changed.wait_for(lambda: not (holders if alone else any(holders.values())))
                if not holders:
                    self.states = {one: one.state() for one in GENERATORS}
                holders[thread] = alone
            yield
        finally:
            with self._changed:
                if holders.pop(thread, None) is not None:
                    self._changed.notify_all()
                    others = (one for one in GENERATORS if one not in seeded)
                    moved.update(one for one in others if one.state() != self.states[one])
                    for one in () if holders else (*seeded, *moved):
                        one.restore(self.states[one])


_thread, _lock = _Thread(), _Lock()


@contextmanager
def locked_generators(used: set[Generator]) -> Iterator[list[Generator]]:
    """Hold the generators for some decisions of a plugin, and yield those to seed before each.

    `used` holds those that it is known to draw on, and is added to.
    """
    if _thread.deciding:  # A strategy that is asked continues the asker's random numbers.
        yield []
        return
    seeded = [one for one in GENERATORS if one in used or not _thread.on_demand]
    moved: set[Generator] = set()
    try:
        _thread.deciding = True
        with _lock.held(seeded, moved):
            yield seeded
    finally:
        _thread.deciding = False
        if moved:
            used.update(moved)
            _thread.drew_unseeded = True
    if moved:
        raise Fault("drew on a global generator before it was seeded")


def seeding_on_demand(play: Callable[[], T]) -> T:
    """Call `play`, and again if a plugin turns out to need a generator seeded."""
    outer = _thread.on_demand, _thread.drew_unseeded
    try:
        while True:
            _thread.on_demand, _thread.drew_unseeded = True, False
            try:
                result = play()
            except Exception:
                if not _thread.drew_unseeded:
                    raise
            else:
                if not _thread.drew_unseeded:
                    return result
    finally:
        _thread.on_demand, _thread.drew_unseeded = outer


def callers_states() -> list[Any]:
    """The generators' states, read once no plugin in another thread is using them."""
    with locked_generators(set(GENERATORS)):
        return [one.state() for one in GENERATORS]


@contextmanager
def restoring_generators() -> Iterator[None]:
    """Restore the generators afterwards, so that loading an adviser changes no later draw."""
    states = {one: one.state() for one in GENERATORS}
    try:
        yield
    finally:
        for one, state in states.items():
            if one.state() != state:
                one.restore(state)
