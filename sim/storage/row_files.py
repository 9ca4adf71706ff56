"""Kept rows on disk: a Parquet file for each chunk, named for its games and its checksum."""

import io
import zlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ..game.errors import InputError, RunFailure
from ..game.files import read, remove, write_atomically
from ..game.notation import choice
from ..game.text_files import encodable
from .ownership import ROW_FILE

if TYPE_CHECKING:
    import polars as pl

ROW_KINDS = ("games", "deals", "decisions")


def parse_keep(keep: str | Iterable[str]) -> list[str]:
    """The kinds of row wanted, from `"deals"`, `"games,deals"` or a list."""
    words = " ".join([keep] if isinstance(keep, str) else keep).replace(",", " ").split()
    return sorted({choice(word, "The rows to keep", ROW_KINDS) for word in words})


def rows_folder(kind: str, part: str) -> str:
    """Within `rows`. A part's name may hold any character, so its checksum stands for it."""
    return kind if part == "match" else f"{kind}-{zlib.crc32(encodable(part).encode()):08x}"


def to_parquet(frames: Sequence["pl.DataFrame"]) -> bytes:
    import polars as pl

    rows, buffer = pl.concat(frames), io.BytesIO()
    if pl.List in rows.dtypes:  # Writing is most of the cost of decisions, which have many lists.
        rows.write_parquet(buffer, compression="lz4", statistics=False)
    else:
        rows.write_parquet(buffer, compression_level=1)
    return buffer.getvalue()


def write_rows(folder: Path, first: int, count: int, files: Mapping[str, bytes]) -> None:
    for kind, content in files.items():
        name = f"{first:013}-{first + count:013}-{zlib.crc32(content):08x}.parquet"
        path = folder / "rows" / kind / name
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise RunFailure(f"Cannot write {path}: {error.strerror}.") from None
        write_atomically(path, content)


def renumbered(
    content: bytes,
    before: int,
    group: int,
    names: Mapping[tuple[str, ...], Sequence[str]] | None = None,
) -> bytes:
    """A file's rows as they are numbered after `before` other games, with any new `names`."""
    import polars as pl

    rows = pl.read_parquet(content)
    renamed = [
        pl.col(column).replace_strict(old, new, return_dtype=pl.Enum(new))
        for old, new in (names or {}).items()
        for column, kind in rows.schema.items()
        if list(old) != list(new) and kind == pl.Enum(old)
    ]
    numbers = pl.col("game") + before, pl.col("group") + before // group
    return to_parquet([rows.with_columns(*numbers, *renamed)])


def copy_rows(
    paths: Iterable[Path],
    folder: Path,
    kind: str,
    before: int,
    group: int,
    names: Mapping[tuple[str, ...], Sequence[str]],
) -> None:
    """Copy one run's row files into a merged run, in which `before` games come first."""
    for path in paths:
        first, end = map(int, path.name.split("-")[:2])
        content = renumbered(read(path), before, group, names)
        write_rows(folder, before + first, end - first, {kind: content})


def _files(folder: Path, kind: str) -> list[tuple[Path, int, int, int]]:
    named = (
        (path, ROW_FILE.fullmatch(path.name)) for path in sorted((folder / "rows" / kind).glob("*"))
    )
    return [(path, int(m[1]), int(m[2]), int(m[3], 16)) for path, m in named if m]


def checked_files(folder: Path, kind: str, played: int) -> list[Path]:
    """The files of the first `played` games, for polars to read."""
    if encodable(str(folder)) != str(folder):
        raise InputError(f"polars reads only Unicode paths. Rename the folder {folder}.")
    return _whole_files(folder, kind, played)


def _whole_files(folder: Path, kind: str, played: int) -> list[Path]:
    """The files of the first `played` games. Any later ones came after the last checkpoint."""
    paths, covered = [], 0
    for path, first, end, checksum in _files(folder, kind):
        if first != covered or end > played:
            break
        if zlib.crc32(read(path)) != checksum:
            raise InputError(
                f"{path} has been cut short or altered, so its rows cannot be trusted."
            )
        paths.append(path)
        covered = end
    if covered != played:
        raise InputError(
            f"The rows from game {covered} on are missing from {folder / 'rows' / kind}."
        )
    return paths


def drop_after(folder: Path, kind: str, played: int) -> None:
    """Remove what was written after the last checkpoint, which is about to be played again."""
    _whole_files(folder, kind, played)
    for path, first, _, _ in _files(folder, kind):
        if first >= played:
            remove(path)
    for draft in (folder / "rows" / kind).glob(".*.parquet*.draft"):
        remove(draft)
