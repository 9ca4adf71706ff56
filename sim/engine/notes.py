"""What strategies find out as they play, which is shown with the results."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from itertools import islice
from typing import TypeVar

from ..game.errors import CriblabError
from .setup import Setup

T = TypeVar("T")

# A note with these words voids the games so far, which are played again without compiled code.
DIFFERS = "when compiled than in Python"

_collectors: ContextVar[tuple[list[str], ...]] = ContextVar("notes", default=())


@contextmanager
def collecting(notes: list[str]) -> Iterator[list[str]]:
    token = _collectors.set((*_collectors.get(), notes))
    try:
        yield notes
    finally:
        _collectors.reset(token)


def add_note(note: str) -> None:
    for notes in _collectors.get():
        if note not in notes:
            notes.append(note)


def refuse_difference(notes: list[str]) -> None:
    """For games that have been handed on, and so cannot be played again."""
    if found := [note.partition(DIFFERS)[0] for note in notes if DIFFERS in note]:
        raise CriblabError(
            f"{found[0]}{DIFFERS}, so the games so far may be wrong. Have it read nothing that "
            "changes during the run, or write it in the plain form, and start again."
        )


def audited(setup: Setup, play: Callable[[Setup], Iterator[T]], held: int = 1) -> Iterator[T]:
    """The results of `play`, which starts again in Python if compiled code proves wrong.

    They are handed on `held` at a time. Once any have been, it is too late, and that is an error.
    """
    results, begun = play(setup), False
    while True:
        with collecting([]) as notes:
            some = list(islice(results, held))
        if not setup.without_compiling and any(DIFFERS in note for note in notes):
            if begun:
                refuse_difference(notes)
            results = play(setup := replace(setup, without_compiling=True))
        elif begun := bool(some):
            yield from some
        else:
            return
