"""The revision of the built-in players' behaviour, which a run keeps for as long as it is stored.

It rises in any release that changes a choice of theirs, and every earlier one stays playable. It is
a context variable, so that it also applies to a built-in that a plugin asks or has as its base.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from ..game.notation import whole_number

LATEST_REVISION = 2

_in_play = ContextVar("revision", default=LATEST_REVISION)


def parse_revision(revision: object) -> int:
    """A revision that this release can play. None means the latest."""
    if revision is None:
        return LATEST_REVISION
    return whole_number(revision, "The revision of the built-in players", 1, LATEST_REVISION)


def revision_in_play() -> int:
    return _in_play.get()


@contextmanager
def at_revision(revision: int) -> Iterator[None]:
    """For a while, the built-in players of this thread play as they did at that revision."""
    token = _in_play.set(parse_revision(revision))
    try:
        yield
    finally:
        _in_play.reset(token)
