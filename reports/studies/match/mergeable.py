"""Whether stored matches are samples of the same games, with none in common."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path

from ....sim.engine.entrants import Entrant
from ....sim.engine.setup import Setup
from ....sim.game.errors import InputError
from ....sim.running.identity import difference
from ....sim.running.idle_settings import may_have_revisions
from ....sim.storage.runs import Run, seeds_of
from ....sim.storage.writing import options_json, rules_json

_OPTIONS = {
    "duplicate": "duplicate deals",
    "first_deal": "the first deal",
    "start": "the starting position",
    "starter": "the fixed starter",
    "hands": "the fixed hands",
    "kept": "the cards kept",
    "thrown": "the cards thrown",
    "played": "the cards played",
    "series": "the series",
}


def refuse_to_merge(runs: Sequence[tuple[Path, Run]]) -> None:
    """Raise, naming the cause, unless the runs can be pooled."""
    for folder, run in runs:
        if run.kind not in ("match", "series"):
            raise InputError(f"Only matches can be merged, and {folder} is a run of {run.kind}.")
        if not ("match" in run.parts and run.parts["match"].played):
            raise InputError(f"{folder} has no games yet: continue it with `criblab resume`.")
    owners = {}
    # Every pair, because only some of the runs may have met a file that a plugin seldom opens.
    for (first, one), (folder, other) in combinations(runs, 2):
        setups = one.parts["match"].setup, other.parts["match"].setup
        for what, ours, theirs in _differences(*setups):
            raise InputError(
                f"These runs cannot be merged, because they differ in {what}: {first} has {ours}, "
                f"and {folder} has {theirs}."
            )
    for folder, run in runs:
        for seed, _ in seeds_of(run):
            if seed in owners:
                raise InputError(
                    f"{owners[seed]} and {folder} share games, which would count twice: both hold "
                    f"the first games of the seed {seed}. Leave one out, or use another seed."
                )
            owners[seed] = folder


def _differences(ours: Setup, theirs: Setup) -> Iterator[tuple[object, ...]]:
    """What differs, and then what each has."""
    other_rules = rules_json(theirs.rules)
    for name, value in rules_json(ours.rules).items():
        if value != other_rules[name]:
            yield f"the rule {name}", str(value).lower(), str(other_rules[name]).lower()
    yield from _different_players(ours.players, theirs.players)
    if ours.revision != theirs.revision and may_have_revisions(ours.players):
        yield "the revision of the built-in players", ours.revision, theirs.revision
    options = options_json(ours), options_json(theirs)
    for name in options[0] | options[1]:
        if options[0].get(name) != options[1].get(name):
            yield _OPTIONS.get(name, name), *(_shown(getattr(one, name)) for one in (ours, theirs))
    if (ours.seatings, ours.group) != (theirs.seatings, theirs.group):
        yield (
            "which seats hold copies of one player",
            *(_names(one.players) for one in (ours, theirs)),
        )


def _shown(option: object) -> str:
    if isinstance(option, bool):
        return "them" if option else "--independent"
    return (", ".join(option) if type(option) is tuple else str(option or "")) or "none"


def _names(players: Sequence[Entrant]) -> str:
    return ", ".join(player.name for player in players)


def _different_players(
    ours: Sequence[Entrant], theirs: Sequence[Entrant]
) -> Iterator[tuple[object, ...]]:
    written = [[_written(one) for one in side] for side in (ours, theirs)]
    if written[0] != written[1]:
        what = "the order of the players" if sorted(written[0]) == sorted(written[1]) else "players"
        specs = (
            ", ".join(one.spec or f"the object {one.name}" for one in s) for s in (ours, theirs)
        )
        yield what, *specs
    for a, b in zip(ours, theirs, strict=True):
        if bool(a.identity) != bool(b.identity) and not (a.built_in or b.built_in):
            what = f"how they record {a.name}, so its code cannot be compared"
            old = "an earlier release's record (extend it a little with `criblab resume` first)"
            yield what, *("today's" if one.identity else old for one in (a, b))
        both = a.identity and b.identity
        changed = difference(a.identity, b.identity) if both else a.fingerprint != b.fingerprint
        if changed:
            prints = (
                f"the fingerprint {one.full_fingerprint[:12] or 'of a built-in'}" for one in (a, b)
            )
            yield f"{a.name} ({changed if both else 'its code or settings'})", *prints
        for rate in "overlook", "notice":
            if getattr(a, rate) != getattr(b, rate):
                yield f"{a.name}'s rate for --{rate}", getattr(a, rate), getattr(b, rate)


def _written(player: Entrant) -> str:
    """Its spec, less what cannot matter: a file's folder, spaces, and the order of keywords.

    A fingerprint covers a file's name and code, but not what is taken from it, or with what.
    """

    def tidy(piece: str) -> str:
        if not piece.startswith("("):
            piece = re.sub(r"[^+]*[/\\]|\s", "", piece)
            return piece.lower() if player.built_in else piece
        if re.search(r"""['"\[{(]""", piece[1:]):  # Spaces and commas may be part of a value.
            return piece
        given = [one for one in re.sub(r"\s", "", piece[1:-1]).split(",") if one]
        given.sort(key=lambda one: one.partition("=")[0] if "=" in one else "")
        return f"({','.join(given)})" if given else ""

    pieces = re.split(r"(\(.*?\)(?=\s*(?:\+|$)))", player.spec or "", flags=re.DOTALL)
    return "".join(map(tidy, pieces))
