"""The errors that a user is meant to read."""

from collections.abc import Iterable
from difflib import get_close_matches


class CriblabError(Exception):
    """A failure whose message names its cause."""


class InputError(CriblabError, ValueError):
    """Something given to criblab cannot be used: a name, a number, cards, rules or a file."""


class PluginError(CriblabError):
    """A strategy raised, ran out of time or made an illegal choice, which stops the run.

    `player` is its place among the players and `game` the game's number, where they are known.
    """

    def __init__(self, message: str, player: int | None = None, game: int | None = None) -> None:
        super().__init__(message)
        self.player = player
        self.game = game


class RunFailure(CriblabError):
    """A failure of the machine, such as a full disk or a dead worker: the run can go on later."""


def unknown(kind: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, with the nearest match."""
    known = list(known)
    nearest = get_close_matches(str(name).lower(), known, n=1)
    hint = f"Did you mean {nearest[0]!r}?" if nearest else f"Choose from: {', '.join(known)}."
    return InputError(f"Unknown {kind} {name!r}. {hint}")
