"""The shipped residuals, as a layer over the tables of revision 1."""

from functools import cache, cached_property, partial

import numpy as np

from ....sim.kernels.cache import cached_array
from ...table_files import DATA_FOLDER, checksum, load
from ..endgame import SEARCH
from ..model import MOST_NEEDED, Residuals
from ..pegging import CardValues
from ..tables import Lookups, Stakes, as_table, shipped_lookups, version
from ..throwing import PRUNING_GAIN, ThrowResiduals, ThrowValues, find_beam_width
from .cards import CardResiduals, choose_cards, hand_gains
from .throws import REACH, describe_positions, tabulate

RESIDUALS_FILE = DATA_FOLDER / "residuals.npz"


def make_table(name: str, plain: Lookups, residuals: Residuals) -> np.ndarray:
    """An array that is worked out from the residuals, and from the tables for plain wins."""
    if name == "positions":
        positions = describe_positions(plain.throwing.early, plain.throwing.late)
        return as_table(tabulate(positions, residuals.positions))
    return as_table(hand_gains(plain.model) if name == "hand_gains" else getattr(residuals, name))


class ResidualLookups:
    """What `base` looks up, with residuals added: the shipped ones, or others for plain wins."""

    def __init__(self, base: Lookups, residuals: Residuals | None = None) -> None:
        self.base, self._residuals = base, residuals
        # The residuals know only plain wins, so they end where a loss could be a skunk.
        self._reach = int(np.count_nonzero(base.prizes[: MOST_NEEDED + 1] == 1))

    def _read(self, name: str) -> np.ndarray:
        if self._residuals:
            return make_table(name, self.base, self._residuals)
        return cached_array(_shipped, name, _version())

    @cached_property
    def throw_values(self) -> ThrowValues:
        tables = self._read("positions"), self._read("hands")
        residuals = ThrowResiduals(*tables, min(self._reach, REACH))
        return self.base.throw_values._replace(residuals=residuals)

    @cached_property
    def beam_width(self) -> np.ndarray:
        if self._residuals:
            return as_table(find_beam_width(self.throw_values, PRUNING_GAIN))
        scale, *lines = self.base.stakes
        return cached_array(_shipped_beam_width, _version(), *lines, *scale)

    @cached_property
    def card_residuals(self) -> CardResiduals:
        tables = self._read("cards"), self.base.moves, self._read("hand_gains")
        return CardResiduals(*tables, self._reach)

    @cached_property
    def card_values(self) -> CardValues:
        refine = partial(choose_cards, self.card_residuals, self.base.endgame)
        return self.base.card_values._replace(search=SEARCH, refine=refine)


def _shipped(name: str, version: int) -> np.ndarray:
    return make_table(name, shipped_lookups(Stakes()), shipped_residuals())


def _shipped_beam_width(version: int, skunk: int, double: int, *scale: int) -> np.ndarray:
    stakes = Stakes((scale[0], scale[1], scale[2]), skunk, double)
    return find_beam_width(shipped_residual_lookups(stakes).throw_values, PRUNING_GAIN)


@cache
def _version() -> int:
    return checksum(RESIDUALS_FILE) + version()


@cache
def shipped_residuals() -> Residuals:
    return Residuals(*(load(RESIDUALS_FILE, name).astype(np.float32) for name in Residuals._fields))


@cache
def shipped_residual_lookups(stakes: Stakes) -> ResidualLookups:
    return ResidualLookups(shipped_lookups(stakes))
