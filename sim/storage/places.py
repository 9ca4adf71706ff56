"""Where a stored run's plugins are. A run may be published, so this is kept in the user's cache."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..engine.entrants import Entrant
from ..game.errors import InputError
from ..kernels.cache import cache_root
from ..plugins.snapshots import digest
from ..plugins.specs import read_spec

Place = tuple[str | None, str | None]  # a spec as it was typed, and the folder that it was typed in


def _file(player: Entrant, run_folder: Path | None) -> Path:
    key = os.fsencode(f"{player.fingerprint} {player.spec} {run_folder and run_folder.resolve()}")
    return cache_root() / "plugin-folders" / digest(key)


def _remembered(player: Entrant, run_folder: Path | None) -> list[Place]:
    with suppress(OSError, ValueError):
        spec, folder = json.loads(_file(player, run_folder).read_text("utf-8"))
        return [(spec, folder)]
    return []


def remember_places(players: Iterable[Entrant], run_folder: Path) -> None:
    for player in (one for one in players if not one.built_in):
        recipe = player.recipe  # A merged run has none.
        place = (recipe.spec, recipe.folder) if recipe else (player.spec, player.folder)
        for file in (_file(player, run_folder), _file(player, None)) if place[1] else ():
            with suppress(OSError):
                file.parent.mkdir(exist_ok=True)
                file.write_text(json.dumps(place), "utf-8")


def place_of(player: Entrant, run_folder: Path | None) -> Place:
    """The likeliest place that has a stored player's files."""
    if player.built_in:
        return player.spec, None
    last_used = _remembered(player, None)  # for a run that has been moved
    nearby = [player.folder, Path.cwd(), *(run_folder.parents[:2] if run_folder else ())]
    places = [
        *_remembered(player, run_folder),
        *(place for place in last_used if place[0] != player.spec),
        *((player.spec, str(folder)) for folder in nearby),
        *last_used,
    ]
    for spec, folder in places:
        with suppress(InputError):
            if folder and os.path.isdir(folder) and (not spec or read_spec(spec, Path(folder))):
                return spec, folder
    return player.spec, None
