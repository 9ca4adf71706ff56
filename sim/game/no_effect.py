"""Saying that an option changes nothing, in the same words everywhere.

A result has its `no_effect` sentences among its notes. What no result holds, such as a run option,
goes to the `criblab` logger, which the command line prints on standard error.
"""

import logging
from collections.abc import Container, Iterable

from .rules import STANDARD, Rules


def no_effect(what: str, why: str) -> str:
    return f"{what} changes nothing: {why}."


def tell(notes: Iterable[str]) -> None:
    for note in notes:
        logging.getLogger("criblab").warning(f"Note: {note}")


def tell_no_effect(what: str, why: str) -> None:
    tell([no_effect(what, why)])


def tell_unread_rules(rules: Rules, read: Container[str], why: str) -> None:
    """For a command that only some rules can affect. One rule that does is reason for a preset."""
    preset, changes = rules.nearest_preset()
    for name in changes:
        if name not in read:
            tell_no_effect(f"The rule {name}", why)
    differing = [name for name, value in vars(rules).items() if value != getattr(STANDARD, name)]
    if preset != "standard" and not any(name in read for name in differing):
        tell_no_effect(f"The preset {preset}", why)
