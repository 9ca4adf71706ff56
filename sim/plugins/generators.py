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
from ..engine.scopes import Scope, interrupt_safe, open_scopes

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


_thread = _Thread()
_lock = threading.RLock()
_released = threading.Condition(_lock)
_holds: list["_Hold"] = []


class _Hold(Scope):
    """One thread's hold on a readers-writer lock, since all threads share the generators.

    Seeding any takes the lock alone. The first thread in notes their states, and the last one out
    puts them back. An unseeded one that changes is added to `moved`.
    """

    def __init__(self, seeded: list[Generator]) -> None:
        self.seeded, self.moved = seeded, set[Generator]()

    def begin(self) -> None:
        with _lock:
            _released.wait_for(lambda: not any(self.seeded or other.seeded for other in _holds))
            self._states: dict[Generator, Any] = (
                _holds[0]._states if _holds else {one: one.state() for one in GENERATORS}
            )
            _holds.append(self)

    def end(self) -> None:
        with _lock:
            if self in _holds:
                others = (one for one in GENERATORS if one not in self.seeded)
                self.moved.update(one for one in others if one.state() != self._states[one])
                for one in (*self.seeded, *self.moved) if _holds == [self] else ():
                    one.restore(self._states[one])
                _holds.remove(self)
            _released.notify_all()


def with_generators(used: set[Generator], decide: Callable[[list[Generator]], T]) -> T:
    """Hold the generators while `decide` runs, and give it those to seed before each decision.

    `used` holds those that the plugin is known to draw on, and is added to.
    """
    if any(isinstance(scope, _Hold) for scope in open_scopes()):
        return decide([])  # A strategy that is asked continues the asker's random numbers.
    hold = _Hold([one for one in GENERATORS if one in used or not _thread.on_demand])
    try:
        with interrupt_safe(), hold:
            answers = decide(hold.seeded)
    finally:
        if hold.moved:
            used.update(hold.moved)
            _thread.drew_unseeded = True
    if hold.moved:
        raise Fault("drew on a global generator before it was seeded")
    return answers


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
    return with_generators(set(GENERATORS), lambda _: [one.state() for one in GENERATORS])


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
