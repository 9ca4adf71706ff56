"""What adjusting for luck gains, a game and a CPU-second, and whether its controls average zero."""

import time
from collections.abc import Iterator
from math import sqrt
from typing import Any, NamedTuple

from ...sim.observers.tallies import Moments
from .. import match
from ..stats.control_variates import controls_of
from ..stats.estimates import ratio
from .runs import NEAR_TWINS, RIVALS, SELF_PLAY, quietly
from .shares import head, row

ROUNDS = 3


class Wary:
    """Its base, but it leaves a count of 5 or 21 only if it must."""

    def __init__(self, base: str) -> None:
        self.base = base

    def card_worth(self, view: Any, card: Any) -> bool:
        return view.count + card.value not in (5, 21)


class Gain(NamedTuple):
    duplicates: float  # the independent games that one game is worth, as played
    adjusted: float
    cost: float  # CPU time, over that without the adjustment
    drift: float  # the mean of the control that is furthest from zero, in standard errors

    @property
    def per_second(self) -> float:
        return self.adjusted / self.duplicates / self.cost


def _drift(moments: Moments) -> float:
    sums = (ratio(moments, name, "groups") for name in controls_of(moments))
    return max(abs(one.top) / sqrt(one.squares) for one in sums if one.squares)


def gain(players: tuple[Any, ...], games: int, **how: Any) -> Gain:
    """Each time is the best of some rounds, of which the first may have to compile or load."""
    seconds: dict[bool, list[float]] = {False: [], True: []}
    run = None
    for adjust in [False, True] * ROUNDS:
        began = time.process_time()
        run = quietly(match, *players, games=games, seed=0, adjust=adjust, **how)
        seconds[adjust].append(time.process_time() - began)
    assert run
    found = run.statistics.adjusted_headline
    cost = min(seconds[True]) / min(seconds[False])
    drift = _drift(found.moments)
    return Gain(found.worth(adjusted=False), found.worth(), cost, drift)


def luck_table(seeds: int, long: int) -> Iterator[str]:
    yield head("players", "games", "duplicates", "adjusted", "CPU time", "gain a second", "drift")
    for name, players, fewer, how in (
        ("`expert(close_calls=False)` against `expert`", NEAR_TWINS, 20, {}),
        ("a wary `expert` against `expert`", (Wary("expert"), "expert"), 20, {}),
        ("a wary `schell` against `schell`", (Wary("schell"), "schell"), 10, {}),
        ("`expert` against `schell`", ("expert", "schell"), 20, {}),
        ("`schell` against `greedy`", RIVALS, 10, {}),
        ("`schell` alone, for the first dealer", SELF_PLAY, 10, {}),
        ("`schell` against `greedy`, `--independent`", RIVALS, 20, {"duplicate": False}),
        ("a wary `champion` against `champion`", (Wary("champion"), "champion"), 100, {}),
        ("`champion` against `expert`", ("champion", "expert"), 100, {}),
    ):
        found = gain(players, long // fewer, **how)
        times = found.duplicates, found.adjusted, found.cost, found.per_second
        yield row(name, f"{long // fewer:,}", *(f"{x:.1f}×" for x in times), f"{found.drift:.1f}")
