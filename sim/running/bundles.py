"""Sending a player, with its files, to a machine that shares no disk with this one."""

import ast
import os
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ..engine.entrants import Entrant
from ..game.errors import InputError
from ..plugins.files import source_files
from ..plugins.players import receive
from ..plugins.specs import Spec, read_spec

MOST_BYTES = 500 << 20


class Bundle(NamedTuple):
    """A player's recipe, and its files by their paths on the user's machine."""

    token: str
    folder: str
    pickled: bytes
    specs: tuple[Spec, ...]
    files: dict[Path, bytes]


def _files_named_in(source: Path) -> list[Path]:
    """The files below a source's folder that it names in quotes: weights, or a plugin to ask."""
    names = []
    with suppress(SyntaxError, ValueError):
        nodes = ast.walk(ast.parse(source.read_bytes()))
        names = [n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)]
    paths = [source.parent / name.partition(":")[0].partition("(")[0] for name in names]
    files = [path.resolve() for path in paths if os.path.isfile(path)]
    return [file for file in files if file.is_relative_to(source.parent)]


def pack(player: Entrant) -> Bundle:
    assert player.recipe
    specs = read_spec(player.spec, Path(player.folder)) if player.spec else ()
    found = [file for spec in specs if spec.path for file in source_files(spec.path)]
    for source in found:
        for named in _files_named_in(source) if source.suffix.lower() == ".py" else ():
            more = source_files(named) if named.suffix.lower() == ".py" else [named]
            found += [file for file in more if file not in found]
    if sum(file.stat().st_size for file in found) > MOST_BYTES:
        raise InputError(
            f"The files of {player.name} are over {MOST_BYTES >> 20} MB, too much to carry to "
            "workers: install them there as a package."
        )
    recipe, files = player.recipe, {file: file.read_bytes() for file in found}
    return Bundle(recipe.token, recipe.folder, recipe.pickled(), specs, files)


def unpack(bundle: Bundle, root: Path) -> None:
    """Write the files under `root`, at their original paths, and load the player from there."""

    def local(path: Path) -> Path:
        return root.joinpath(bundle.token, *path.parts[1:])

    for path, content in bundle.files.items():
        local(path).parent.mkdir(parents=True, exist_ok=True)
        local(path).write_bytes(content)
    moved = tuple(replace(s, path=s.path and local(s.path)) for s in bundle.specs)
    recipe = receive(bundle.token, bundle.folder, bundle.pickled)
    if bundle.files:
        recipe.source = moved if len(moved) == 2 else moved[0]


def original_paths(message: str) -> str:
    """Name an unpacked file as its author knows it: by the path that follows the token."""
    return re.sub(r"(?<=\n  at ).*?[0-9a-f]{32}(?=[/\\])", "", message)
