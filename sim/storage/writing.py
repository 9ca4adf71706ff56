"""A run as JSON, in the newest format, field by field.

Any change to what is written needs a new FORMAT and its reader: see docs/maintainers/format.md.
"""

from typing import Any

from ..engine.entrants import Entrant
from ..engine.setup import Setup
from ..game.rules import Rules
from ..observers.tallies import Cells, Moments, Tallies
from .runs import Json, Part, Run

FORMAT = 3


def rules_json(rules: Rules) -> Json:
    return {
        "players": rules.players,
        "partners": rules.partners,
        "target": rules.target,
        "skunk": rules.skunk,
        "double_skunk": rules.double_skunk,
        "flush": rules.flush,
        "heels": rules.heels,
        "cut": rules.cut,
        "muggins": rules.muggins,
        "leads": rules.leads,
        "shows_first": rules.shows_first,
        "head_start": rules.head_start,
    }


def _player_json(player: Entrant) -> Json:
    return {
        "name": player.name,
        "spec": player.spec,
        "about": player.about,
        "fingerprint": player.fingerprint,
        "original": player.original,
        "overlook": player.overlook,
        "notice": player.notice,
        **({"identity": dict(sorted(player.identity.items()))} if player.identity else {}),
    }


def options_json(setup: Setup) -> Json:
    """All of a setup but its rules, players and seed."""
    series = setup.series and {
        "best_of": setup.series.best_of,
        "first_to": setup.series.first_to,
        "scale": list(setup.series.scale),
        "next_deal": setup.series.next_deal,
    }
    begun = {"kept": list(setup.kept), "thrown": list(setup.thrown), "played": setup.played}
    return {
        "duplicate": setup.duplicate,
        "first_deal": setup.first_deal,
        "starter": setup.starter,
        "start": setup.start and str(setup.start),
        "hands": list(setup.hands),
        "series": series,
        **{name: cards for name, cards in begun.items() if cards},
        **({"sampler": setup.sampler} if setup.sampler else {}),
    }


def _tally_json(tally: Any) -> Any:
    if isinstance(tally, Moments):
        return {"names": list(tally.names), "products": tally.products.tolist()}
    if isinstance(tally, Cells):
        keys = sorted(tally.sums, key=repr)  # so that the file is the same however it was played
        return {
            "measure": tally.name,
            "kind": tally.kind,
            "orders": [order and list(order) for order in tally.orders],
            "keys": [list(key) for key in keys],
            "sums": [list(tally.sums[key]) for key in keys],
        }
    return tally.tolist()


def tallies_json(tallies: Tallies) -> Json:
    return {name: _tally_json(tally) for name, tally in sorted(tallies.items())}


def _revision_json(revision: int) -> Json:
    """The first revision goes without saying, as it did in the first release."""
    return {"revision": revision} if revision > 1 else {}


def _part_json(part: Part) -> Json:
    return {
        "setup": {
            "rules": rules_json(part.setup.rules),
            "players": [_player_json(player) for player in part.setup.players],
            "seed": part.setup.seed,
            **_revision_json(part.setup.revision),
            "options": options_json(part.setup),
        },
        "played": part.played,
        "tallies": tallies_json(part.tallies),
        "records": part.records,
        "notes": part.notes,
    }


def manifest_json(run: Run) -> Json:
    """A run's manifest. It is made only once, because every checkpoint holds its checksum."""
    return run.manifest or {
        "format": FORMAT,
        "version": run.version,
        "kind": run.kind,
        "seed": run.seed,
        **_revision_json(run.revision),
        "settings": run.settings,
        "rules": rules_json(run.rules),
        "players": [_player_json(player) for player in run.players],
    }


def checkpoint_json(run: Run, manifest_checksum: str) -> Json:
    return {
        "format": FORMAT,
        "manifest": manifest_checksum,
        "games": run.games,
        "finished": run.finished,
        "state": run.state,
        "parts": {name: _part_json(part) for name, part in run.parts.items()},
    }
