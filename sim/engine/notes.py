"""What strategies find out as they play, which is shown with the results."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# A note with these words voids the games so far, which are played again without compiled code.
DIFFERS = "when compiled than in Python"

_notes: ContextVar[list[str] | None] = ContextVar("notes", default=None)


@contextmanager
def collecting(notes: list[str]) -> Iterator[list[str]]:
    token = _notes.set(notes)
    try:
        yield notes
    finally:
        _notes.reset(token)


def add_note(note: str) -> None:
    if (notes := _notes.get()) is not None and note not in notes:
        notes.append(note)
