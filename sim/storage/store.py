"""A run in a folder: a manifest that never changes, and tallies replaced whole at each checkpoint.

docs/stored-runs.md describes the format.
"""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..engine.entrants import Entrant
from ..engine.setup import Setup
from ..game.errors import InputError, RunFailure
from ..game.rules import Rules
from ..observers import tallies
from .runs import Part, Run

FORMAT = 1
MANIFEST, TALLIES, LOCK = "manifest.json", "tallies.json", ".lock"
# All that a run puts in its folder, and so all that overwriting it removes.
OUR_FILES = (
    TALLIES,
    "report.html",
    "report.md",
    "report-figures",
    "report-tables",
    "rows",
    MANIFEST,
)

Folder = str | os.PathLike[str]


def as_folder(folder: Folder) -> Path:
    return Path(os.path.expanduser(folder))


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other processes from writing here. The system lets go if this process dies."""
    from filelock import FileLock, Timeout

    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / LOCK, timeout=0)
        lock.acquire()
    except Timeout:
        raise InputError(f"Another process is running in {folder}: wait for it to end.") from None
    except OSError as error:
        raise InputError(f"Cannot store a run in {folder}: {error.strerror}.") from None
    try:
        yield
    finally:
        lock.release()


def refuse_to_overwrite(folder: Path) -> None:
    if os.path.lexists(folder / MANIFEST):
        raise InputError(
            f"{folder} already holds a run. Choose another folder, continue it with "
            "`criblab resume`, or replace it with --overwrite."
        )
    for name in OUR_FILES:
        if os.path.lexists(folder / name):
            raise InputError(
                f"{folder / name} is in the way: choose another folder, or --overwrite."
            )


def clear(folder: Path) -> None:
    for name in OUR_FILES:
        if (folder / name).is_dir():
            shutil.rmtree(folder / name)
        (folder / name).unlink(missing_ok=True)


def write_whole(path: Path, content: str | bytes) -> None:
    """Replace a file at a stroke: whatever happens, it is either the old one or the new."""
    draft = path.with_name(f".{path.name}.draft")
    try:
        with draft.open("wb") as file:
            file.write(content.encode(errors="replace") if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise RunFailure(f"Cannot write {path}: {error.strerror}.") from None


def _checksum(content: dict[str, Any]) -> str:
    """Of the content, not the bytes, so that a change of line endings does no harm."""
    return hashlib.sha256(json.dumps(content, separators=(",", ":")).encode()).hexdigest()


def _manifest(run: Run) -> dict[str, Any]:
    return {
        "format": FORMAT,
        **{name: getattr(run, name) for name in ("version", "kind", "seed", "settings")},
        "rules": asdict(run.rules),
        "players": [player.to_json() for player in run.players],
    }


def save_run(run: Run, folder: Path) -> None:
    """Write a checkpoint, and the manifest too if there is none yet."""
    manifest = _manifest(run)
    seal = _checksum(manifest)
    parts = {
        name: vars(part) | {"setup": part.setup.to_json(), "tallies": tallies.to_json(part.tallies)}
        for name, part in run.parts.items()
    }
    progress = {"games": run.games, "finished": run.finished, "state": run.state}
    content = {"manifest": seal, **progress, "parts": parts}
    sealed = {"checksum": _checksum(content), **content}
    write_whole(folder / TALLIES, json.dumps(sealed, separators=(",", ":")) + "\n")
    if not (folder / MANIFEST).exists():
        write_whole(folder / MANIFEST, json.dumps(manifest | {"checksum": seal}, indent=2) + "\n")


def games_stored(run: Run, folder: Path) -> int | None:
    """The games asked for at this run's last checkpoint, or None if the folder has none of its."""
    with suppress(InputError):
        (_, seal), (content, _) = _read(folder / MANIFEST), _read(folder / TALLIES)
        if seal == content["manifest"] == _checksum(_manifest(run)):
            return content["games"]
    return None


def _read(path: Path) -> tuple[dict[str, Any], str]:
    damaged = InputError(f"{path} has been cut short or altered, so the run cannot be trusted.")
    try:
        content = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, RecursionError):
        raise damaged from None
    if not isinstance(content, dict):
        raise damaged
    if isinstance(stored := content.get("format"), int) and stored > FORMAT:
        raise InputError(
            f"{path} is in format {stored}, from a newer criblab; this one reads up to format "
            f"{FORMAT}. Upgrade criblab to open it."
        )
    if (checksum := content.pop("checksum", None)) != _checksum(content):
        raise damaged
    return content, checksum


def load_run(folder: Folder) -> Run:
    """Read a stored run. No code of its players is run."""
    folder = as_folder(folder)
    if not os.path.isfile(folder / MANIFEST):
        missing = "it is a file" if os.path.isfile(folder) else "there is no such folder"
        why = f"it has no {MANIFEST}" if os.path.isdir(folder) else missing
        if os.path.isfile(folder / LOCK):
            why += ". A run that stopped before its first checkpoint must be started again"
        raise InputError(f"{folder} is not a stored run: {why}.")
    (manifest, seal), (content, _) = _read(folder / MANIFEST), _read(folder / TALLIES)
    if content.pop("manifest") != seal:
        raise InputError(f"{folder / TALLIES} belongs to another run than {folder / MANIFEST}.")
    del manifest["format"]
    manifest["rules"] = Rules(**manifest["rules"])
    manifest["players"] = [Entrant(**player) for player in manifest["players"]]
    for name, part in content["parts"].items():
        read = {
            "setup": Setup.from_json(part["setup"]),
            "tallies": tallies.from_json(part["tallies"]),
        }
        content["parts"][name] = Part(**part | read)
    return Run(**manifest, **content, folder=folder.absolute())
