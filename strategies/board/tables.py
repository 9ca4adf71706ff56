"""The shipped model, and the tables that are worked out from it once and mapped from the cache."""

import zlib
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from ...sim.cache import cached_array
from ...sim.rules import Rules
from ...sim.series import Scale, game_points
from ..solver import tables as expert
from .equity import NEEDS, at_the_throw, before_the_deal
from .model import Model
from .outlooks import find_outlooks, first_rows, next_positions
from .pegging import PlayTables, after_the_play, backwards, counted_out, weigh_positions
from .throwing import ThrowTables, find_margins, weights_by_lane

CHAMPION_FILE = expert.EXPERT_FILE.with_name("champion.npz")
LEAST = 1e-3


class Stakes(NamedTuple):
    """What is played for: the prizes of a scale, and the margins that earn the larger two."""

    scale: Scale = (1, 1, 1)
    skunk: int = 0
    double_skunk: int = 0

    @classmethod
    def under(cls, rules: Rules, scale: Scale) -> "Stakes":
        plain = not rules.skunk or scale[0] == scale[2]
        return cls() if plain else cls(scale, rules.skunk, rules.double_skunk)

    def prizes(self) -> np.ndarray:
        """By the loser's need, with a plain win worth 1; 0 for no need."""
        rules = Rules(skunk=self.skunk, double_skunk=self.double_skunk)
        return game_points(rules.target - NEEDS, rules, self.scale) / self.scale[0] * (NEEDS > 0)


def _frozen(array: np.ndarray) -> np.ndarray:
    """Read-only like a mapped array, so that one compiled kernel serves both."""
    array = np.asarray(array, np.float32 if array.dtype == float else None, order="C").view()
    array.flags.writeable = False
    return array


class Board:
    """All that `champion` looks up, for one model and one set of stakes. Each is made when read."""

    def __init__(self, model: Model, stakes: Stakes) -> None:
        self.model, self.stakes, self.prizes = model, stakes, stakes.prizes()

    @cached_property
    def _at_the_throw(self) -> tuple[np.ndarray, np.ndarray]:
        return at_the_throw(self.model, self.equity, self.prizes)

    def make(self, name: str) -> np.ndarray:
        """One of the arrays that are large or slow to work out."""
        return {
            "equity": lambda: before_the_deal(self.model, self.prizes),
            "early": lambda: self._at_the_throw[0],
            "late": lambda: self._at_the_throw[1],
            "margins": lambda: find_margins(self.throwing),
            "after": lambda: after_the_play(self.model, self.equity, self.prizes),
            "following": lambda: next_positions(expert.shipped_tree()),
            "first": lambda: first_rows(expert.shipped_tree()),
            "outlooks": lambda: find_outlooks(expert.shipped_tree(), self.model.replies),
        }[name]()

    def array(self, name: str) -> np.ndarray:
        return _frozen(self.make(name))

    @cached_property
    def equity(self) -> np.ndarray:
        return self.array("equity").astype(float)

    @cached_property
    def throwing(self) -> ThrowTables:
        weights = map(_frozen, weights_by_lane(self.model))
        return ThrowTables(self.array("early"), self.array("late"), *weights)

    @cached_property
    def margins(self) -> np.ndarray:
        return self.array("margins")

    @cached_property
    def pegging(self) -> PlayTables:
        model, outlooks = self.model, list(map(self.array, _WHATEVER_THE_STAKES))
        small = counted_out(model), backwards(self.prizes)
        small += (
            *weigh_positions(model, self.equity, self.prizes, LEAST),
            model.hand_kinds,
            model.crib_kinds,
        )
        return PlayTables(self.array("after"), *map(_frozen, small), *outlooks)


_WHATEVER_THE_STAKES = "following", "first", "outlooks"


class _ShippedBoard(Board):
    def make(self, name: str) -> np.ndarray:
        return _frozen(super().make(name))

    def array(self, name: str) -> np.ndarray:
        scale, *margins = Stakes() if name in _WHATEVER_THE_STAKES else self.stakes
        return cached_array(_array, name, _version(), *margins, *scale)


def _array(name: str, version: int, skunk: int, double: int, *scale: int) -> np.ndarray:
    return shipped_board(Stakes((scale[0], scale[1], scale[2]), skunk, double)).make(name)


@cache
def _version() -> int:
    return zlib.crc32(CHAMPION_FILE.read_bytes()) + expert.version()


@cache
def shipped_model() -> Model:
    with np.load(CHAMPION_FILE) as archive:
        return Model(*(archive[name] for name in Model._fields))


@cache
def shipped_board(stakes: Stakes) -> Board:
    return _ShippedBoard(shipped_model(), stakes)
