"""Telling whether a player is the same in two processes, or in two runs.

An identity is the digests in `Entrant.identity`. Two agree unless they differ on a key that both
have, since a short run may never have opened some file, and a slow machine asks a shorter probe.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from ..engine.entrants import FILE_KEY, NUMBERS_KEY, Entrant
from ..game.errors import InputError
from ..plugins.players import close_players, enter, recipe_of
from ..plugins.snapshots import file_digest
from ..storage.places import place_of


class Observed(NamedTuple):
    """What one process has seen of a player."""

    files: dict[Path, str | None]
    answers: dict[str, str]


def observe(player: Entrant) -> Observed:
    return Observed(recipe_of(player).snapshot.digests.copy(), recipe_of(player).answers.copy())


def difference(one: Mapping[str, str], other: Mapping[str, str]) -> str | None:
    """In words, the first thing on which two identities disagree."""
    keys = sorted(key for key in one.keys() & other.keys() if one[key] != other[key])
    if files := [key for key in keys if key.startswith(FILE_KEY)]:
        return f"its {files[0]}"
    if "settings" in keys:
        return "its code or settings"
    if numbers := [key for key in keys if key.startswith(NUMBERS_KEY)]:
        return f"its {numbers[0].partition(', ')[0]}"
    return "its choices in fixed positions" if keys else None


def confirm(player: Entrant, observed: Observed) -> None:
    """Raise unless a process played the run's own player, and add what is new to its identity."""
    recipe, snapshot = recipe_of(player), recipe_of(player).snapshot
    for file, found in observed.files.items():
        if file not in snapshot.digests:
            snapshot.opened(file)
        if found is None and snapshot.digests.get(file):
            raise InputError(
                f"{player.name} needs {snapshot.name(file)}, which was not sent to a worker: "
                "it was first opened during the games. Open it on import or in prepare()."
            )
    for file in snapshot.written:
        player.identity.pop(FILE_KEY + snapshot.name(file), None)
    for entries in map(recipe.identity_of, (snapshot.digests, observed.files)):
        if changed := difference(player.identity, entries):
            raise InputError(
                f"{player.name} has changed during the run, in {changed}. No game that was played "
                "with the change has been counted."
            )
        player.identity.update(entries)
    if changed := difference(player.identity, observed.answers):
        raise InputError(
            f"{player.name} plays differently in a worker than here, in {changed}. It may depend "
            "on the order of a set of text, on random numbers drawn as it loads, on something that "
            "this program changed in an installed package, or on a file that the worker lacks."
        )


def change_since(stored: Entrant, today: Entrant) -> str | None:
    """What has changed in a stored player. If nothing, today's takes on all that is known of it."""
    if stored.built_in != (not today.identity):
        return "its code"
    known = dict(today.identity)
    # A file that it needs only in some rare position has not been opened yet.
    for key in (key for key in stored.identity.keys() - known.keys() if key.startswith(FILE_KEY)):
        if file := recipe_of(today).snapshot.named(key.removeprefix(FILE_KEY)):
            known[key] = file_digest(file) or ""
    if not (changed := difference(stored.identity, known)):
        today.identity.update(stored.identity)
    return changed


def refuse_if_changed(stored: Iterable[Entrant], today: Iterable[Entrant]) -> None:
    for then, now in zip(stored, today, strict=True):
        if changed := change_since(then, now):
            raise InputError(
                f"{then.name} has changed since this run was stored, in {changed}, so its games "
                "cannot be added to the run. Restore it, or start a new run."
            )


def enter_again(
    stored: Sequence[Entrant], run_folder: Path | None, given: Sequence[Any] | None = None
) -> list[Entrant]:
    """A stored run's players as they are today: from their specs, or from objects passed again."""
    if given is not None and len(given) not in (len(stored), len(set(stored))):
        names = ", ".join(player.name for player in stored)
        raise InputError(f"Pass all the run's players again, in order: {names}.")
    today: dict[int, Entrant] = {}
    for place, player in enumerate(stored):
        if player.original not in today:
            spec, folder = place_of(player, run_folder)
            if given is None and spec is None:
                raise InputError(
                    f"The player {player.name} was a Python object: pass the run's players again, "
                    "from Python, as players=[...]."
                )
            source = spec if given is None else given[place % len(given)]
            [today[player.original]] = enter([source], folder)
    return [
        replace(one, recipe=today[one.original].recipe, identity=today[one.original].identity)
        for one in stored
    ]


def enter_unchanged(
    stored: Sequence[Entrant], run_folder: Path | None, given: Sequence[Any] | None = None
) -> list[Entrant]:
    """As `enter_again`, but refusing a player whose code, settings or files have changed."""
    today = enter_again(stored, run_folder, given)
    with ExitStack() as stack:
        stack.callback(close_players, today)
        refuse_if_changed(stored, today)
        stack.pop_all()
    return today
