"""Telling whether a player is the same in two processes or two runs, and where its files are.

An identity is the digests in `Entrant.identity`. Two agree unless they differ on a key that both
have, since a short run may never have opened some file, and a slow machine asks a shorter probe.
"""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..engine.entrants import Entrant
from ..game.errors import InputError
from ..kernels.cache import cache_root
from .recipes import Recipe
from .snapshots import digest, file_digest

_FILE = "file "


class Observed(NamedTuple):
    """What one process has seen of a player."""

    files: dict[Path, str | None]
    answers: dict[str, str]


def observe(recipe: Recipe) -> Observed:
    return Observed(recipe.snapshot.digests.copy(), recipe.answers.copy())


def _entries(recipe: Recipe, files: Mapping[Path, str | None]) -> dict[str, str]:
    found = {_FILE + recipe.snapshot.name(file): one for file, one in files.items() if one}
    return found | ({"batch form": "yes"} if recipe.loader.has_batch_form else {})


def identify(recipe: Recipe) -> dict[str, str]:
    """The identity of a player that has just been loaded."""
    recipe.snapshot.name(recipe.snapshot.folder)  # This fixes the folders that names start from.
    return {"settings": recipe.settings_digest()} | _entries(recipe, recipe.snapshot.digests)


def difference(one: Mapping[str, str], other: Mapping[str, str]) -> str | None:
    """In words, the first thing on which two identities disagree."""
    keys = sorted(key for key in one.keys() & other.keys() if one[key] != other[key])
    if files := [key for key in keys if key.startswith(_FILE)]:
        return f"its {files[0]}"
    if "settings" in keys:
        return "its code or settings"
    return "its choices in fixed positions" if keys else None


def change_since(stored: Entrant, today: Entrant) -> str | None:
    """What has changed in a stored player. If nothing, today's takes on all that is known of it."""
    if stored.built_in != (not today.identity):
        return "its code"
    assert isinstance(today.recipe, Recipe)
    # A file that it needs only in some rare position has not been opened yet.
    late = {key: key.removeprefix(_FILE) for key in stored.identity.keys() - today.identity.keys()}
    files = {key: today.recipe.snapshot.named(name) for key, name in late.items() if key != name}
    on_disk = {key: file_digest(file) or "" for key, file in files.items() if file}
    if not (changed := difference(stored.identity, today.identity | on_disk)):
        today.identity.update(stored.identity)
    return changed


def refuse_if_changed(stored: Iterable[Entrant], today: Iterable[Entrant]) -> None:
    for then, now in zip(stored, today, strict=True):
        if changed := change_since(then, now):
            raise InputError(
                f"{then.name} has changed since this run was stored, in {changed}, so its games "
                "cannot be added to the run. Restore it, or start a new run."
            )


def confirm(player: Entrant, observed: Observed) -> None:
    """Raise unless a process played the run's own player, and add what is new to its identity."""
    assert isinstance(player.recipe, Recipe)
    snapshot = player.recipe.snapshot
    for file, found in observed.files.items():
        if file not in snapshot.digests:
            snapshot.opened(file)
        if found is None and snapshot.digests.get(file):
            raise InputError(
                f"{player.name} needs {snapshot.name(file)}, which was not sent to a worker: "
                "it was first opened during the games. Open it on import or in prepare()."
            )
    for file in snapshot.written:
        player.identity.pop(_FILE + snapshot.name(file), None)
    read = {file: one for file, one in observed.files.items() if file not in snapshot.written}
    for entries in _entries(player.recipe, snapshot.digests), _entries(player.recipe, read):
        if changed := difference(player.identity, entries):
            raise InputError(
                f"{player.name} has changed during the run, in {changed}. No game that was played "
                "with the change has been counted."
            )
        player.identity.update(entries)
    if difference(player.identity, observed.answers):
        raise InputError(
            f"{player.name} plays differently in a worker than in this process. It may depend on "
            "the order of a set of text, on random numbers drawn as it loads, on something that "
            "this program changed in an installed package, or on a file that the worker lacks."
        )


def _place_file(player: Entrant, run_folder: Path | None) -> Path:
    key = os.fsencode(f"{player.fingerprint} {player.spec} {run_folder and run_folder.resolve()}")
    return cache_root() / "plugin-folders" / digest(key)


def remember_places(players: Iterable[Entrant], run_folder: Path) -> None:
    """Note where a run's plugins are: in the user's cache, because the run may be published."""
    for player in (one for one in players if not one.built_in):
        if isinstance(recipe := player.recipe, Recipe):
            place = recipe.spec, recipe.folder
        else:  # in a merged run
            place = player.spec, player.folder
        for file in _place_file(player, run_folder), _place_file(player, None):
            with suppress(OSError):
                if place[1]:
                    file.parent.mkdir(exist_ok=True)
                    file.write_text(json.dumps(place), "utf-8")


def known_places(player: Entrant, run_folder: Path | None) -> Iterator[tuple[str | None, str]]:
    """Specs and folders with which a stored player may load, the likeliest first."""

    def remembered(run_folder: Path | None) -> Iterator[tuple[str | None, str]]:
        with suppress(OSError, ValueError):
            spec, folder = json.loads(_place_file(player, run_folder).read_text("utf-8"))
            yield spec, folder

    if not player.built_in:
        yield from remembered(run_folder)
        yield from (place for place in remembered(None) if place[0] != player.spec)
        nearby = [player.folder, Path.cwd(), *(run_folder.parents[:2] if run_folder else ())]
        yield from ((player.spec, str(folder)) for folder in nearby if folder)
        yield from remembered(None)  # The run may have been moved.
