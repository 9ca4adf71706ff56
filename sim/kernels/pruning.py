"""Removing the entries of the cache that no install uses. Other files in its folder are left.

A process that still wants an entry loses nothing but time: it makes the entry again.
"""

import re
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from . import claims
from .claims import DAY

# The first release's uses show only in times of access, which Linux may put off for a day.
UNCLAIMED_DAYS = 2
# A plugin is compiled anew after each edit, so a claim does not keep its entries for good.
PLUGIN_DAYS = 30

_FOLDER = re.compile(r"\w+-[0-9a-f]{16}")
_PLUGIN = re.compile(r"worth_[0-9a-f]{16}-[0-9a-f]{16}")
_OUR_NAMES = re.compile(
    r"""
    [^/]+/ ( \w+-[0-9a-f]{16}\.nbc | [0-9a-f]{32}\.draft )
    # The first release's kernels, in a folder of numba's making, and its tables:
    | (?P<stem>\w+)-\w+/ \w+_[0-9a-f]{40}/ (?P=stem)\.[^/]+\.py3\d+(\.\d+)?\.nb[ic](\.tmp\.\w+)?
    | (baselines|discarding|luck_tables|show_tables|tables)-\w+/ _[^/]+\.npy
    """,
    re.VERBOSE,
)


def prune_if_due(root: Path, is_intact: Callable[[Path], bool]) -> None:
    """Prune once a day. A table is known for ours by being intact, since its name could be any."""
    with suppress(OSError):
        last = root / claims.FOLDER / "pruned"
        if last.exists() and abs(time.time() - last.stat().st_mtime) < DAY:
            return
        last.parent.mkdir(exist_ok=True)
        last.touch()
        claimed = claims.claimed_entries(root, _days_ago(UNCLAIMED_DAYS))
        for folder in root.iterdir():
            if _FOLDER.fullmatch(folder.name) and not folder.is_symlink():
                with suppress(OSError):
                    _prune_folder(folder, claimed, is_intact)


def _days_ago(days: int) -> float:
    return time.time() - days * DAY


def _prune_folder(folder: Path, claimed: set[Path], is_intact: Callable[[Path], bool]) -> None:
    plugin = _PLUGIN.fullmatch(folder.name)
    since = _days_ago(PLUGIN_DAYS if plugin else UNCLAIMED_DAYS)
    emptied = set()
    for path in folder.rglob("*"):
        status, name = path.lstat(), path.relative_to(folder.parent).as_posix()
        # Only on Linux does the first release share this folder. Elsewhere an access means little.
        used = max(status.st_mtime, status.st_atime if sys.platform == "linux" else 0)
        if used > since or (path in claimed and not plugin):
            continue
        if _OUR_NAMES.fullmatch(name) or (path.suffix == ".npy" and is_intact(path)):
            with suppress(OSError):  # Windows keeps a file that is in use.
                path.unlink()
                emptied.add(path.parent)
    for inner in (*emptied, folder) if emptied else ():
        with suppress(OSError):
            inner.rmdir()
