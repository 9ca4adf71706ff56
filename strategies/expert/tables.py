"""The shipped tables: one compressed file, unpacked once into the cache and mapped from there."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import numpy as np

from ...sim.kernels.cache import cached_array
from ...sim.kernels.show_tables import number, rank_points, rank_sets
from .hands import rank_counts
from .lookup import mark_rows
from .policy import build_steps
from .throwing import CUTS, DEALT, KEEPS, POINT, throw_table
from .tree import Tree

EXPERT_FILE = Path(__file__).parents[1] / "data" / "expert.npz"
_files = [EXPERT_FILE]  # the last is the one read


def save(path: Path, arrays: dict[str, np.ndarray]) -> None:
    """Like `numpy.savez_compressed`, but far smaller, and equal arrays make equal files."""
    draft = path.with_suffix(".part")
    with zipfile.ZipFile(draft, "w") as archive:
        for name, array in arrays.items():
            member = zipfile.ZipInfo(f"{name}.npy")
            member.compress_type = zipfile.ZIP_LZMA
            with archive.open(member, "w") as file:
                np.save(file, array)
    draft.replace(path)


@cache
def _checksums() -> dict[str, int]:
    with zipfile.ZipFile(_files[-1]) as archive:
        return {Path(member.filename).stem: member.CRC for member in archive.infolist()}


def _read(name: str) -> np.ndarray:
    with np.load(_files[-1]) as archive:
        return archive[name]


# Each builder takes the file's version only so that a rebuilt file gets new cache entries.
def _member(name: str, version: int) -> np.ndarray:
    return _read(name)


def _steps(version: int) -> np.ndarray:
    return build_steps(shipped_tree())


def _marks(version: int) -> np.ndarray:
    return mark_rows(_read("call_gaps").cumsum(), len(table("lots")))


def _throw_values(pone_leads: int, version: int) -> np.ndarray:
    pegging = table("pegging")
    return combine(table("crib"), pegging if pone_leads else pegging[::-1])


def version() -> int:
    return sum(_checksums().values())


@cache
def table(name: str) -> np.ndarray:
    """One of the arrays that `rebuild` made, read-only."""
    return cached_array(_member, name, _checksums()[name])


@cache
def shipped_tree() -> Tree:
    return Tree(*(table(f"tree_{field}") for field in Tree._fields))


@cache
def steps() -> np.ndarray:
    return cached_array(_steps, version())


@cache
def marks() -> np.ndarray:
    return cached_array(_marks, version())


@cache
def throw_values(pone_leads: bool) -> np.ndarray:
    """All that ranks decide about a throw, as a `throw_table`."""
    return cached_array(_throw_values, int(pone_leads), version())


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """For a while, let this process play from another file, such as one just rebuilt."""

    def forget() -> None:
        for remembered in (_checksums, table, shipped_tree, steps, marks, throw_values):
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
    return number(rank_sets(DEALT)[:, KEEPS])


@cache
def hand_means() -> np.ndarray:
    """[six ranks, throw]: mean points in hand, less flushes and nobs."""
    cuts = 4 - rank_counts(rank_sets(DEALT))
    return np.einsum("hts,hs->ht", rank_points()[kept_hands()], cuts) / CUTS


def combine(crib: np.ndarray, pegging: np.ndarray) -> np.ndarray:
    """Hand, crib and pegging together. `crib` and `pegging` are in units, and pone's come first."""
    signs = np.array([-1, 1])[:, None, None]
    return throw_table(hand_means() + (signs * crib + pegging[:, kept_hands()]) / POINT)
