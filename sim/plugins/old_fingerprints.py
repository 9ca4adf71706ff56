"""A player's fingerprint as runs in format 1 have it. This must never change."""

import ast
import hashlib
import inspect
import sys
from contextlib import suppress
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

from ..engine.strategy import DECISIONS, Decision, decider, is_built_in, source_of
from ..game.text_files import decode
from .recipes import Recipe
from .snapshots import Snapshot
from .specs import read_spec

OLD_LENGTH = 16


def old_fingerprint(recipe: Recipe, spec: str | None) -> str | None:
    """None if it took in a built-in's bytecode, which has changed since, though not its choices."""
    digest, snapshot = hashlib.sha256(), recipe.snapshot
    written = read_spec(spec, Path(recipe.folder), snapshot) if spec else ()
    for decision, part in zip(DECISIONS, (*written, *written, None, None), strict=False):
        made = decider(recipe.strategy(), decision)
        if part and part.path:
            for file in _source_files(part.path, snapshot):
                digest.update(snapshot.read(file).replace(b"\r\n", b"\n"))
        elif not (part and is_built_in(made)):
            method = getattr(source_of(made), decision, None)
            if str(getattr(method, "__module__", "")).startswith("criblab.strategies."):
                return None
            digest.update(_described(source_of(made), decision, with_settings=not part).encode())
    return digest.hexdigest()[:OLD_LENGTH]


def _sibling(path: Path, module: str) -> Path | None:
    name = module.partition(".")[0]
    if name in sys.stdlib_module_names or name in ("criblab", path.stem):
        return None
    folder, file = path.parent / name, path.parent / f"{name}.py"
    if (folder / "__init__.py").is_file():
        return folder
    if file.is_file():
        return file
    installed = PathFinder.find_spec(name) if folder.is_dir() else None
    return folder if folder.is_dir() and not (installed and installed.origin) else None


def _source_files(path: Path, snapshot: Snapshot) -> list[Path]:
    found = [path]
    for source in found:
        names = []
        with suppress(SyntaxError, ValueError):
            for node in ast.walk(ast.parse(decode(snapshot.read(source)))):
                if isinstance(node, ast.ImportFrom) and node.module:
                    names.append(node.module)
                elif isinstance(node, ast.Import | ast.ImportFrom):
                    names += [alias.name for alias in node.names]
        for sibling in filter(None, (_sibling(path, name) for name in names)):
            files = sorted(sibling.rglob("*.py")) if sibling.is_dir() else [sibling]
            found += [file for file in files if file not in found]
    return found


def _described(source: Any, decision: Decision, with_settings: bool) -> str:
    code = getattr(getattr(source, decision, source), "__code__", None)
    text = repr((code.co_code, code.co_names)) if code else type(source).__name__
    if code:
        text += repr([value for value in code.co_consts if isinstance(value, int | float | str)])
    if with_settings and not inspect.ismodule(source):
        with suppress(TypeError):
            text += repr([(k, v) for k, v in vars(source).items() if isinstance(v, float | str)])
    return text
