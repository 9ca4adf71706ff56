"""The errors that a user is meant to read."""

from collections.abc import Iterable
from difflib import get_close_matches


class CriblabError(Exception):
    """A failure whose message names its cause. Every error that criblab means to raise is one.

    Example:
        >>> from criblab.sim import CriblabError, load_strategy
        >>> try:
        ...     load_strategy("shell")
        ... except CriblabError as error:
        ...     print(error)
        Unknown strategy 'shell'. Did you mean 'schell'?
    """


class InputError(CriblabError, ValueError):
    """Something given to criblab cannot be used: a name, a number, cards, rules or a file.

    Example:
        >>> from criblab.sim import InputError, parse_cards
        >>> try:
        ...     parse_cards("5H 5H")
        ... except InputError as error:
        ...     print(error)
        The card 5H is repeated: a pack has one of each.
    """


class PluginError(CriblabError):
    """A strategy raised, ran out of time or made an illegal choice, which stops the run.

    Args:
        message: What went wrong, on which line, and with which cards.
        player: The strategy's place among the players, if it is known.
        game: The game's number, if it is known.

    Example:
        >>> from criblab.sim import PluginError, replay
        >>> try:
        ...     replay(["schell", ("schell", lambda view: None)], 7, seed=1)
        ... except PluginError as error:
        ...     print(error.player, error.game)
        1 7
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
