"""Reading a player as it is written: `schell`, `mine.py:Careful(risk=0.3)`, `A+B`."""

import ast
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..game.errors import InputError
from .snapshots import Snapshot

_TAIL = r"(?::(?P<attribute>[\w.]+))?\s*(?P<call>\(.*\))?"
_FILE = re.compile(rf"(?P<source>.*?\.py){_TAIL}", re.IGNORECASE | re.DOTALL)
_NAME = re.compile(rf"(?P<source>\w[\w.-]*){_TAIL}", re.DOTALL)
_CODE = re.compile(rb"\bdef \w+ *\(|\blambda\b.*:|\bimport \w")


@dataclass(frozen=True)
class Spec:
    """One strategy as written. `source` is a name, a module or, if `path` is set, a file."""

    source: str
    path: Path | None = None
    attribute: str | None = None
    arguments: tuple[Any, ...] = ()
    parameters: Mapping[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        values = [*map(repr, self.arguments), *(f"{k}={v!r}" for k, v in self.parameters.items())]
        call = f"({', '.join(values)})" if values else ""
        return self.source + (f":{self.attribute}" if self.attribute else "") + call


def _literals(call: str) -> tuple[tuple[Any, ...], dict[str, Any]]:
    try:
        node = ast.parse(f"f{call}", mode="eval").body
        if not (isinstance(node, ast.Call) and isinstance(node.func, ast.Name)):
            raise ValueError(call)
        parameters = {word.arg or "": ast.literal_eval(word.value) for word in node.keywords}
        if "" in parameters or len(parameters) < len(node.keywords):
            raise ValueError(call)
        return tuple(map(ast.literal_eval, node.args)), parameters
    except (SyntaxError, ValueError, TypeError, RecursionError):
        raise InputError(
            f"Cannot read the parameters {call}: give each once, as a plain value, "
            "such as (risk=0.3, style='bold')."
        ) from None


def _find(file: str, folder: Path, snapshot: Snapshot) -> Path:
    """A plugin file, which is looked for in `folder` and then here."""
    file = os.path.expanduser(file)
    if found := snapshot.find(folder / file) or snapshot.find(Path(file)):
        return found
    raise InputError(f"There is no plugin file {file}.")


def _read_one(text: str, folder: Path, snapshot: Snapshot) -> Spec:
    text = text.strip()
    if not text.isidentifier() and (path := snapshot.find(folder / text)):
        if not (_FILE.fullmatch(text) or _CODE.search(snapshot.read(path))):
            raise InputError(
                f"{text} is not a Python file, so it is no player. `criblab scorecard --sheet` "
                "reads a score sheet, and `criblab analyse` a recorded game."
            )
        return Spec(text, path)
    file = _FILE.fullmatch(text)
    match = file or _NAME.fullmatch(text)
    if not match and text and os.path.isdir(folder / text):
        example = os.path.join(text, "*.py")
        raise InputError(f"{text} is a folder: give the plugin files in it, such as {example}")
    if not match:
        raise InputError(
            f"Cannot read the player {text!r}: give a name (schell), a file (mine.py, "
            "mine.py:Careful(risk=0.3)), a module (pkg.mod:Careful) or DISCARDER+PEGGER."
        )
    path = _find(match["source"], folder, snapshot) if file else None
    return Spec(match["source"], path, match["attribute"], *_literals(match["call"] or "()"))


def read_spec(
    text: str, folder: Path, snapshot: Snapshot | None = None
) -> tuple[Spec] | tuple[Spec, Spec]:
    """One strategy, or a discarder and a pegger. A `+` in a file name or a number is neither."""
    snapshot = snapshot or Snapshot()
    try:
        return (_read_one(text, folder, snapshot),)
    except InputError as whole:
        error = whole
    for plus in re.finditer(r"\+", text):
        left, right = text[: plus.start()], text[plus.end() :]
        try:
            return _read_one(left, folder, snapshot), _read_one(right, folder, snapshot)
        except InputError as part:
            if left.count("(") == left.count(")") and text.count("+") == 1 and left and right:
                error = part
    raise error
