"""The shipped tables: one compressed file, unpacked once into the cache and mapped from there."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import numpy as np

from ...sim.kernels.cache import cached_array
from ...sim.kernels.show_tables import number, rank_points, rank_sets
from ..table_files import DATA_FOLDER, checksum, load
from .hands import rank_counts
from .lookup import build_bitmap
from .policy import build_transitions
from .throwing import CUTS, DEALT, KEPT_SLOTS, POINT_UNITS, throw_table
from .tree import Tree

EXPERT_FILE = DATA_FOLDER / "expert.npz"
_files = [EXPERT_FILE]  # The last is the one in use; `reading` adds to it.


# Each builder takes the file's version only so that a rebuilt file gets new cache entries.
def _member(name: str, version: int) -> np.ndarray:
    return load(_files[-1], name)


def _transitions(version: int) -> np.ndarray:
    return build_transitions(shipped_tree())


def _bitmap(version: int) -> np.ndarray:
    return build_bitmap(load(_files[-1], "adjusted_gaps").cumsum(), len(table("policy")))


def _throw_values(pone_leads: int, version: int) -> np.ndarray:
    pegging = table("pegging")
    return combine(table("crib"), pegging if pone_leads else pegging[::-1])


@cache
def version() -> int:
    return checksum(_files[-1])


@cache
def table(name: str) -> np.ndarray:
    """An array that `training.rebuild` made, read-only: see docs/maintainers/rebuilding.md."""
    return cached_array(_member, name, version())


@cache
def shipped_tree() -> Tree:
    return Tree(*(table(f"tree_{field}") for field in Tree._fields))


@cache
def transitions() -> np.ndarray:
    return cached_array(_transitions, version())


@cache
def bitmap() -> np.ndarray:
    """The infosets that have adjustments, from `build_bitmap`."""
    return cached_array(_bitmap, version())


@cache
def throw_values(pone_leads: bool) -> np.ndarray:
    """The value of each throw by ranks alone, as a `throw_table`."""
    return cached_array(_throw_values, int(pone_leads), version())


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """For a while, let this process play from another file, such as one just rebuilt."""

    def forget() -> None:
        for remembered in (version, table, shipped_tree, transitions, bitmap, throw_values):
            remembered.cache_clear()

    _files.append(path)
    forget()
    try:
        yield
    finally:
        _files.pop()
        forget()


@cache
def kept_hands() -> np.ndarray:
    """[six ranks, throw]: the number of the four ranks kept."""
    return number(rank_sets(DEALT)[:, KEPT_SLOTS])


@cache
def hand_means() -> np.ndarray:
    """[six ranks, throw]: mean points in hand, less flushes and nobs."""
    cuts = 4 - rank_counts(rank_sets(DEALT))
    return np.einsum("hts,hs->ht", rank_points()[kept_hands()], cuts) / CUTS


def combine(crib: np.ndarray, pegging: np.ndarray) -> np.ndarray:
    """Hand, crib and pegging together. `crib` and `pegging` are in units, and pone's come first."""
    signs = np.array([-1, 1])[:, None, None]
    return throw_table(hand_means() + (signs * crib + pegging[:, kept_hands()]) / POINT_UNITS)
