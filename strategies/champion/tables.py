"""The shipped model, and the tables that are worked out from it once and mapped from the cache."""

from collections.abc import Callable
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from ...sim.game.rules import Rules
from ...sim.game.series import Scale, game_points
from ...sim.kernels.cache import cached_array
from ..expert import tables as expert
from ..expert.lookup import build_bitmap
from ..table_files import DATA_FOLDER, checksum, load
from .corner import CornerTables
from .endgame import FIRST_SEARCH, EndgameTables, backwards
from .equity import NEEDS, after_the_play, at_the_throw, before_the_deal, counted_out
from .features import node_features
from .forecasts import build_forecasts, first_rows, next_nodes
from .model import CORNER, Model
from .pegging import CardValues, PlayTables, find_aggressions, margin_words
from .throwing import FIRST_PRUNING_GAIN, ThrowTables, ThrowValues, find_beam_width, weights_by_lane

CHAMPION_FILE = DATA_FOLDER / "champion.npz"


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
        """The winner's prize by the loser's need, with a plain win worth 1; 0 for a need of 0."""
        rules = Rules(skunk=self.skunk, double_skunk=self.double_skunk)
        return game_points(rules.target - NEEDS, rules, self.scale) / self.scale[0] * (NEEDS > 0)


# The recipe for each array. These depend on the model alone, and the next on the stakes too.
_FROM_THE_MODEL: dict[str, Callable[[Model], np.ndarray]] = {
    "pegs": lambda model: weights_by_lane(model)["pegs"],
    "shows": lambda model: weights_by_lane(model)["shows"],
    "cribs": lambda model: weights_by_lane(model)["cribs"],
    "by_ranks": lambda model: weights_by_lane(model)["by_ranks"],
    "usual": lambda model: weights_by_lane(model)["usual"],
    "hand_clusters": lambda model: model.hand_clusters,
    "crib_clusters": lambda model: model.crib_clusters,
    "bitmap": lambda model: build_bitmap(model.margin_gaps.cumsum(), len(expert.table("policy"))),
    "margins": lambda model: margin_words(model.margins, model.margin_gaps.cumsum()),
    "corner_throws": lambda model: model.corner_throws,
    "corner_cards": lambda model: model.corner_cards,
    "moves": lambda model: node_features(expert.shipped_tree()),
    "first_out": lambda model: backwards(counted_out(model)),
    "next_node": lambda model: next_nodes(expert.shipped_tree()),
    "first": lambda model: first_rows(expert.shipped_tree()),
    "forecasts": lambda model: build_forecasts(expert.shipped_tree(), model.replies),
}
_FROM_THE_STAKES: dict[str, Callable[["Lookups"], np.ndarray]] = {
    "prizes": lambda it: backwards(it.prizes),
    "equity": lambda it: before_the_deal(it.model, it.prizes),
    "early": lambda it: at_the_throw(*it.inputs)[0],
    "late": lambda it: at_the_throw(*it.inputs)[1],
    "beam_width": lambda it: find_beam_width(ThrowValues(it.throwing), FIRST_PRUNING_GAIN),
    "after": lambda it: backwards(after_the_play(*it.inputs)),
    "aggressions": lambda it: find_aggressions(after_the_play(*it.inputs), counted_out(it.model)),
}


def as_table(array: np.ndarray) -> np.ndarray:
    """numba compiles apart for read-only arrays, so this matches those mapped from the cache."""
    array = np.asarray(array, np.float32 if array.dtype.kind == "f" else None, order="C").view()
    array.flags.writeable = False
    return array


class Lookups:
    """All that revision 1 looks up for one set of stakes, by the shipped model or by another.

    Each array is made when it is first read. Those of the shipped model are kept in the cache.
    """

    def __init__(self, stakes: Stakes, model: Model | None = None) -> None:
        self.stakes, self.prizes, self._model = stakes, stakes.prizes(), model

    @property
    def model(self) -> Model:
        return self._model or shipped_model()

    @property
    def inputs(self) -> tuple[Model, np.ndarray, np.ndarray]:
        """The arguments of the functions in `equity`."""
        return self.model, self.equity.astype(float), self.prizes

    def make(self, name: str) -> np.ndarray:
        by_model = name in _FROM_THE_MODEL
        array = _FROM_THE_MODEL[name](self.model) if by_model else _FROM_THE_STAKES[name](self)
        return as_table(array)

    def _read(self, name: str) -> np.ndarray:
        if self._model:
            return self.make(name)
        scale, *lines = Stakes() if name in _FROM_THE_MODEL else self.stakes
        return cached_array(_shipped, name, version(), *lines, *scale)

    @cached_property
    def equity(self) -> np.ndarray:
        return self._read("equity")

    @cached_property
    def beam_width(self) -> np.ndarray:
        return self._read("beam_width")

    @cached_property
    def moves(self) -> np.ndarray:
        return self._read("moves")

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
        """The corner's tables, or None if a skunk is possible there: they know only plain wins."""
        plain = self.prizes[CORNER] == 1
        return CornerTables(*map(self._read, CornerTables._fields)) if plain else None

    @cached_property
    def throw_values(self) -> ThrowValues:
        return ThrowValues(self.throwing, self.corner)

    @cached_property
    def card_values(self) -> CardValues:
        skunks = bool(self.stakes.skunk)
        return CardValues(self.pegging, self.endgame, FIRST_SEARCH, self.corner, None, skunks)


def _shipped(name: str, version: int, skunk: int, double: int, *scale: int) -> np.ndarray:
    return shipped_lookups(Stakes((scale[0], scale[1], scale[2]), skunk, double)).make(name)


@cache
def version() -> int:
    return checksum(CHAMPION_FILE) + expert.version()


@cache
def shipped_model() -> Model:
    return Model(*(load(CHAMPION_FILE, name) for name in Model._fields))


@cache
def shipped_lookups(stakes: Stakes) -> Lookups:
    return Lookups(stakes)
