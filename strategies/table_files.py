"""Reading and writing the `.npz` files that hold the players' tables."""

import zipfile
from collections.abc import Mapping
from importlib.resources import files
from importlib.resources.abc import Traversable
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from ..sim.game.files import write_atomically

DATA_FOLDER = files("criblab.strategies") / "data"
# The arrays whose name in a file differs from their name in the code.
_STORED_AS = {
    "policy": "lots",
    "adjustments": "calls",
    "adjusted_gaps": "call_gaps",
    "tree_pile_count": "tree_tally",
    "tree_leaf": "tree_ending",
    "tree_leaf_points": "tree_ending_points",
    "correction": "edge",
    "peg_basis": "peg_shapes",
    "show_basis": "show_shapes",
    "hand_centroids": "hands",
    "hand_clusters": "hand_kinds",
    "crib_centroids": "cribs",
    "crib_clusters": "crib_kinds",
}


def load(file: Traversable, name: str) -> np.ndarray:
    """One array of a file."""
    with file.open("rb") as stream, np.load(stream) as archive:
        return archive[_STORED_AS.get(name, name)]


def checksum(file: Traversable) -> int:
    """A number that changes with any array in the file, found without unpacking them."""
    with file.open("rb") as stream, zipfile.ZipFile(stream) as archive:
        return sum(member.CRC for member in archive.infolist())


def save(path: Path, arrays: Mapping[str, np.ndarray]) -> None:
    """Like `numpy.savez_compressed`, but far smaller, and equal arrays make equal files."""
    with zipfile.ZipFile(content := BytesIO(), "w") as archive:
        for name, array in arrays.items():
            member = zipfile.ZipInfo(f"{_STORED_AS.get(name, name)}.npy")
            member.compress_type = zipfile.ZIP_LZMA
            with archive.open(member, "w") as file:
                np.save(file, array)
    write_atomically(path, content.getvalue())


class Checkpoint:
    """The state of the work on a file, kept beside it so that stopped work can go on."""

    def __init__(self, file: Path) -> None:
        self._path = file.with_suffix(".checkpoint")

    def load(self) -> dict[str, np.ndarray]:
        """The arrays last saved, or none."""
        if not self._path.exists():
            return {}
        with np.load(self._path) as archive:
            return dict(archive)

    def save(self, **arrays: Any) -> None:
        np.savez(content := BytesIO(), **arrays)
        write_atomically(self._path, content.getvalue())

    def remove(self) -> None:
        self._path.unlink(missing_ok=True)
