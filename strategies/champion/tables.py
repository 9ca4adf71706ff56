"""The shipped model, and the tables that are worked out from it once and mapped from the cache."""

import zlib
from collections.abc import Callable
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from ...sim.game.rules import Rules
from ...sim.game.series import Scale, game_points
from ...sim.kernels.cache import cached_array
from ..expert import tables as expert
from ..expert.lookup import mark_rows
from .corner import CornerTables
from .endgame import EndgameTables, backwards
from .equity import NEEDS, after_the_play, at_the_throw, before_the_deal, counted_out
from .features import next_moves
from .forecasts import find_outlooks, first_rows, next_positions
from .model import CORNER, Model
from .pegging import PlayTables, find_tilts, margin_words
from .throwing import ThrowTables, find_leeway, weights_by_lane

CHAMPION_FILE = expert.EXPERT_FILE.with_name("champion.npz")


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


# How the arrays that depend on the model alone are made, and then those that depend on the stakes.
_FROM_THE_MODEL: dict[str, Callable[[Model], np.ndarray]] = {
    "pegs": lambda model: weights_by_lane(model)["pegs"],
    "shows": lambda model: weights_by_lane(model)["shows"],
    "cribs": lambda model: weights_by_lane(model)["cribs"],
    "by_ranks": lambda model: weights_by_lane(model)["by_ranks"],
    "usual": lambda model: weights_by_lane(model)["usual"],
    "hand_kinds": lambda model: model.hand_kinds,
    "crib_kinds": lambda model: model.crib_kinds,
    "marks": lambda model: mark_rows(model.margin_gaps.cumsum(), len(expert.table("lots"))),
    "margins": lambda model: margin_words(model.margins, model.margin_gaps.cumsum()),
    "corner_throws": lambda model: model.corner_throws,
    "corner_cards": lambda model: model.corner_cards,
    "moves": lambda model: next_moves(expert.shipped_tree()),
    "first_out": lambda model: backwards(counted_out(model)),
    "following": lambda model: next_positions(expert.shipped_tree()),
    "first": lambda model: first_rows(expert.shipped_tree()),
    "outlooks": lambda model: find_outlooks(expert.shipped_tree(), model.replies),
}
_FROM_THE_BOARD: dict[str, Callable[["Board"], np.ndarray]] = {
    "prizes": lambda board: backwards(board.prizes),
    "equity": lambda board: before_the_deal(board.model, board.prizes),
    "early": lambda board: at_the_throw(*board.worth)[0],
    "late": lambda board: at_the_throw(*board.worth)[1],
    "leeway": lambda board: find_leeway(board.throwing),
    "after": lambda board: backwards(after_the_play(*board.worth)),
    "tilts": lambda board: find_tilts(after_the_play(*board.worth), counted_out(board.model)),
}


class Board:
    """All that `champion` looks up for one set of stakes, by the shipped model or by another.

    Each array is made when it is first read. Those of the shipped model are kept in the cache.
    """

    def __init__(self, stakes: Stakes, model: Model | None = None) -> None:
        self.stakes, self.prizes, self._model = stakes, stakes.prizes(), model

    @property
    def model(self) -> Model:
        return self._model or shipped_model()

    @property
    def worth(self) -> tuple[Model, np.ndarray, np.ndarray]:
        """The arguments of the functions in `equity`."""
        return self.model, self.equity.astype(float), self.prizes

    def make(self, name: str) -> np.ndarray:
        by_model = name in _FROM_THE_MODEL
        array = _FROM_THE_MODEL[name](self.model) if by_model else _FROM_THE_BOARD[name](self)
        array = np.asarray(array, np.float32 if array.dtype == float else None, order="C").view()
        array.flags.writeable = False  # like a mapped array, so that one kernel serves both
        return array

    def _read(self, name: str) -> np.ndarray:
        if self._model:
            return self.make(name)
        scale, *lines = Stakes() if name in _FROM_THE_MODEL else self.stakes
        return cached_array(_shipped, name, _version(), *lines, *scale)

    @cached_property
    def equity(self) -> np.ndarray:
        return self._read("equity")

    @cached_property
    def leeway(self) -> np.ndarray:
        return self._read("leeway")

    @cached_property
    def throwing(self) -> ThrowTables:
        return ThrowTables(*map(self._read, ThrowTables._fields))

    @cached_property
    def pegging(self) -> PlayTables:
        return PlayTables(*map(self._read, PlayTables._fields))

    @cached_property
    def endgame(self) -> EndgameTables:
        return EndgameTables(*map(self._read, EndgameTables._fields))

    @cached_property
    def corner(self) -> CornerTables | None:
        """It was learned for plain wins, so there is none where it could hold a skunk."""
        plain = self.prizes[CORNER] == 1
        return CornerTables(*map(self._read, CornerTables._fields)) if plain else None


def _shipped(name: str, version: int, skunk: int, double: int, *scale: int) -> np.ndarray:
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
    return Board(stakes)
