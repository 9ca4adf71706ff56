"""Pooling matches that were played apart, if they are separate samples of the same games."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import combinations
from pathlib import Path

from ....sim.engine.entrants import Entrant
from ....sim.engine.setup import Setup
from ....sim.game.errors import InputError
from ....sim.game.no_effect import tell
from ....sim.game.percentages import USUAL_LEVEL, parse_level
from ....sim.observers import tallies
from ....sim.observers.tally_names import measure_tally
from ....sim.running.identity import difference
from ....sim.running.idle_settings import idle_options, may_have_revisions
from ....sim.storage import ownership, row_files, store
from ....sim.storage.runs import Json, Part, Run, seeds_of
from ....sim.storage.store import Folder
from ....sim.storage.writing import options_json, rules_json
from ...render.wording import counted, listed
from ...stats.control_variates import BY_PLACE, BY_SIDE
from ..experiment.cells import CELL, CELL_BLOCKS
from .result import MatchResult

Stored = Sequence[tuple[Path, Run]]


def merge(
    *folders: Folder | Iterable[Folder],
    out: Folder | None = None,
    overwrite: bool = False,
    level: float | str | None = None,
) -> MatchResult:
    """Pool stored matches of the same players and rules, played on different seeds.

    Runs that share games, or differ in anything that changes the games, are refused. None of their
    players' code is run, and they are left as they were.

    Args:
        folders: Two or more stored matches, or a list of them. The games are numbered on in this
            order, and the players have the first's names.
        out: Store the merged run in this folder, with any rows that all the runs kept. It opens,
            replays, extends and merges as any match does.
        overwrite: Replace a run that is already in that folder.
        level: The confidence level. By default that of the runs, or 95% if they differ.

    Returns:
        A `MatchResult`, whose notes say what not every run had counted.

    Example:
        >>> from criblab.reports import match, merge
        >>> for seed in 1, 2:
        ...     result = match("schell", "greedy", games=200, seed=seed, out=f"seed-{seed}")
        >>> pooled = merge("seed-1", "seed-2", out="both")
        >>> pooled.games, pooled.seeds
        (400, [1, 2])
    """
    given = [
        one if isinstance(one, Iterable) and not isinstance(one, str) else [one] for one in folders
    ]
    paths = [store.as_folder(one) for some in given for one in some]
    if len(paths) < 2:
        raise InputError(f"A merge needs two or more stored matches, not {len(paths)}.")
    chosen = None if level is None else parse_level(level)
    runs = [(path, store.load_run(path)) for path in paths]
    refuse_to_merge(runs)
    tell(idle_options({"overwrite": overwrite, "out": out}, []))
    run = _pooled(runs, chosen, with_rows=out is not None)
    if out is not None:
        _store(run, runs, store.as_folder(out), overwrite)
    return MatchResult(run)


def _pooled(runs: Stored, level: float | None, with_rows: bool) -> Run:
    """The sum of the tallies that all the runs have, with the first's setup and records."""
    first, parts = runs[0][1], [run.parts["match"] for _, run in runs]
    settings = _shared_settings(runs)
    if "luck" not in settings and any("luck" in run.settings for _, run in runs):
        settings.pop("scale", None)  # Game points are tallied together with luck.
    measures = {measure_tally(one["name"]) for one in settings.get("measures", ())}
    shared = [
        name
        for name, tally in parts[0].tallies.items()
        if all(tallies.alike(tally, part.tallies.get(name)) for part in parts)
        and (name in measures or not isinstance(tally, tallies.Cells))
        and ("luck" in settings or name not in (BY_SIDE, BY_PLACE))
        and ("scale" in settings or name not in (CELL, CELL_BLOCKS))
    ]
    total = reduce(tallies.add, ({name: part.tallies[name] for name in shared} for part in parts))
    seeds, games = [], 0
    for (_, run), part in zip(runs, parts, strict=True):
        seeds += [one._replace(first=games + one.first)._asdict() for one in seeds_of(run)]
        games += part.played
    notes = [note for part in parts for note in part.notes]
    notes += _about_what_is_missing(runs, shared, settings["keep"])
    levels = {run.level for _, run in runs}
    level = level or (levels.pop() if len(levels) == 1 else USUAL_LEVEL)
    settings |= {"seeds": seeds, "keep": settings["keep"] if with_rows else []}
    settings |= {} if level == USUAL_LEVEL else {"level": level}
    players = [
        _known_from_all(copies) for copies in zip(*(p.setup.players for p in parts), strict=True)
    ]
    notes += [
        f"An earlier release stored these runs, and did not record which files {one.name} read. "
        "If it reads any, they could not be compared; `criblab resume` checks every game."
        for one in players
        if not (one.built_in or one.identity)
    ]
    setup = replace(parts[0].setup, players=tuple(players))
    part = Part(setup, games, total, parts[0].records, list(dict.fromkeys(notes)))
    run = Run(first.kind, first.rules, players, first.seed, games, settings, {"match": part})
    return replace(run, finished=True, revision=first.revision)


def _known_from_all(copies: Sequence[Entrant]) -> Entrant:
    return replace(copies[0], identity={k: v for one in copies for k, v in one.identity.items()})


def _shared_settings(runs: Stored) -> Json:
    """The first's settings, less any that ask for something that not every run counted."""
    every, setups = [run.settings for _, run in runs], [run.parts["match"].setup for _, run in runs]
    settings = {
        key: value
        for key, value in every[0].items()
        if key not in ("level", "measures") and all(one.get(key) == value for one in every)
    }
    # A measure's cells may be named for the players.
    same_names = all(setup.player_names == setups[0].player_names for setup in setups)
    measures = [
        measure
        for measure in every[0].get("measures", ())
        if same_names and all(_has_measure(one, measure) for one in every)
    ]
    return settings | {
        "setup": options_json(setups[0]),
        "keep": [kind for kind in every[0]["keep"] if all(kind in one["keep"] for one in every)],
        "suits_made_up": any(one["suits_made_up"] for one in every),
        **({"measures": measures} if measures else {}),
    }


def _has_measure(settings: Json, measure: Json) -> bool:
    wanted = measure["name"], measure["digest"]
    return any((one["name"], one["digest"]) == wanted for one in settings.get("measures", ()))


def _about_what_is_missing(runs: Stored, shared: list[str], kept: list[str]) -> Iterator[str]:
    for _, run in runs:
        if not run.finished:
            unit = ("series", "series") if run.kind == "series" else ("game", "games")
            played = counted(run.parts["match"].played, *unit)
            yield f"The run of the seed {seeds_of(run)[-1].seed} was unfinished, with {played}."
    every = {name for _, run in runs for name in run.parts["match"].tallies}
    lost = list(dict.fromkeys(map(_in_words, sorted(every - {*shared}))))
    kinds = {kind for _, run in runs for kind in run.settings["keep"]}
    lost += [f"rows of {kind}" for kind in sorted(kinds - {*kept})]
    if lost:
        yield f"Left out, as not every merged run counted them alike: {listed(lost)}."


def _in_words(tally: str) -> str:
    if tally in (BY_SIDE, BY_PLACE):
        return "the adjustment for luck"
    if tally in (CELL, CELL_BLOCKS):
        return "game points"
    kind, slash, name = tally.partition("/")
    return f"the {kind} {name!r}" if slash else tally.replace("_", " ")


def _store(run: Run, runs: Stored, folder: Path, overwrite: bool) -> None:
    """An old run in the folder goes only once all that is to replace it has been checked."""
    for path, _ in runs:
        if folder.exists() and folder.samefile(path):
            raise InputError(f"{folder} is one of the runs to merge: store them in another folder.")
    rows = [
        {
            kind: row_files.checked_files(path, kind, one.parts["match"].played)
            for kind in run.settings["keep"]
        }
        for path, one in runs
    ]
    with store.locked(folder):
        ownership.refuse_to_store(folder, overwrite)
        ownership.clear(folder)
        before, setup = 0, run.parts["match"].setup
        for (_, one), files in zip(runs, rows, strict=True):
            theirs = one.parts["match"]
            names = {
                tuple(theirs.setup.player_names): setup.player_names,
                tuple(theirs.setup.side_names): setup.side_names,
            }
            for kind, paths in files.items():
                row_files.copy_rows(paths, folder, kind, before, setup.group, names)
            before += theirs.played
        store.save_run(run, folder)
    run.folder = folder.absolute()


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


def refuse_to_merge(runs: Stored) -> None:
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
    if ours.sampler != theirs.sampler:
        releases = (one.sampler or "a later one" for one in (ours, theirs))
        yield "the release that drew their hidden cards", *releases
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
