"""Reading, replacing and removing a file that another program may have open.

On Windows a virus scanner, an indexer or a second criblab blocks these for as long as it reads.
"""

import os
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from .errors import RunFailure

T = TypeVar("T")

# The seconds to wait for the other program.
LONG_WAIT, SHORT_WAIT = 30.0, 1.0


class FileInUse(RunFailure):
    """A file could not be replaced or removed, most likely because it is open elsewhere."""


def _retry(action: Callable[[], T], seconds: float) -> T:
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        with suppress(PermissionError):
            return action()
        time.sleep(0.05)
    return action()


def _in_use(verb: str, path: Path) -> FileInUse:
    return FileInUse(f"Cannot {verb} {path}: another program has it open, or it is read-only.")


def read(path: Path) -> bytes:
    return _retry(path.read_bytes, SHORT_WAIT)


def remove(path: Path) -> None:
    try:
        _retry(partial(path.unlink, missing_ok=True), LONG_WAIT)
    except PermissionError:
        raise _in_use("remove", path) from None


def as_bytes(content: str | bytes) -> bytes:
    return content.encode(errors="replace") if isinstance(content, str) else content


def write_atomically(
    path: Path, content: str | bytes, wait: bool = True, sync: bool = True
) -> None:
    """Replace a file so that, whatever happens, it is either the old one or the new.

    Without `wait`, a file that is in use is soon given up on. Without `sync`, a power cut may
    leave it damaged.
    """
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.draft")
    try:
        with draft.open("wb") as file:
            file.write(as_bytes(content))
            if sync:
                file.flush()
                os.fsync(file.fileno())
        try:
            _retry(partial(draft.replace, path), LONG_WAIT if wait else SHORT_WAIT)
        except PermissionError:
            raise _in_use("replace", path) from None
    except OSError as error:
        raise RunFailure(f"Cannot write {path}: {error.strerror}.") from None
    finally:
        with suppress(OSError):
            draft.unlink()
