"""The runs behind the page. Each is an ordinary stored run, in a folder of its own."""

import json
import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from ...sim.engine.revisions import parse_revision
from ...sim.game.errors import InputError
from ...sim.game.rules import PRESETS, STANDARD
from ...sim.observers.match_tallies import match_observers
from ...sim.plugins.setups import make_setup
from ...sim.plugins.snapshots import digest
from ...sim.running.chunks import Chunk, first_changed, play_chunk
from ...sim.running.identity import enter_again
from ...sim.running.options import RunOptions
from ...sim.storage import ownership, store
from ...sim.storage.runs import Run
from ..stored import resume
from ..studies.dealer.plan import built_ins, dealer
from ..studies.dealer.result import DealerResult
from ..studies.match.plan import match
from ..studies.match.result import MatchResult
from ..studies.review.plan import review
from ..studies.review.result import ReviewResult
from ..studies.sweep.plan import sweep
from ..studies.sweep.result import SweepResult
from ..studies.tournament.plan import tournament
from ..studies.tournament.result import TournamentResult

STRONGEST = "champion"
# It ignores the score, so its board map is exact, and either half of its play stands alone.
SOLVED = "expert"
# It plays every preset in its own way, and never changes.
REFERENCE = "schell"
# The opponents that are each given one half of the solved player's game.
BASELINES = ("random", "greedy", REFERENCE)
FEWEST_GAMES_A_RUN = 200
# This file has a digest of so many games of each player against itself.
PLAYERS, CONFIRMING_GAMES = "players.json", 5000
# Each rule of order and target, and the fraction of the games that it gets. Showing first is worth
# so little in a game to 121 that it takes the most.
ORDER_SHARES = {("leads", 121): 100, ("shows_first", 121): 25, ("shows_first", 61): 100}


class Planned(NamedTuple):
    play: Callable[..., Any]
    players: list[str]  # as the stored run lists them
    games: int


@dataclass(frozen=True)
class Runs:
    games: int
    seed: int
    results: dict[str, Any]

    def _under(self, prefix: str) -> dict[str, Any]:
        found = ((*name.partition("/"), result) for name, result in self.results.items())
        return {name: result for start, _, name, result in found if start == prefix}

    @property
    def ladder(self) -> TournamentResult:
        return self.results["ladder"]

    @property
    def deal(self) -> DealerResult:
        return self.results["deal"]

    @property
    def match(self) -> MatchResult:
        return self.results["match"]

    @property
    def review(self) -> ReviewResult:
        return self.results["review"]

    @property
    def self_play(self) -> dict[str, MatchResult]:
        """In the order of the ladder."""
        return {name: self.results[f"self-play/{name}"] for name in self.ladder.ratings}

    @property
    def halves(self) -> dict[str, TournamentResult]:
        return self._under("halves")

    @property
    def orders(self) -> dict[tuple[str, int, str], SweepResult]:
        """By rule, target and player: the games with pone first, and then with the dealer first."""
        keys = [(*order, name) for order in ORDER_SHARES for name in (SOLVED, REFERENCE)]
        return {key: self.results[_order_folder(*key)] for key in keys}

    def variants(self, player: str) -> dict[str, MatchResult]:
        """By preset: the games with that player in every seat."""
        return {"standard": self.self_play[player]} | self._under(_variants_folder(player))


def hybrids(baseline: str) -> dict[str, str]:
    """The baseline with the solved player's discarding, with its pegging, and with both."""
    return {"discarding": f"{SOLVED}+{baseline}", "pegging": f"{baseline}+{SOLVED}", "both": SOLVED}


def _variants_folder(player: str) -> str:
    return "variants" if player == REFERENCE else f"variants-{player}"


def _order_folder(rule: str, target: int, player: str) -> str:
    return f"order/{rule}-{target}-{player}"


def plan(games: int) -> dict[str, Planned]:
    """By folder. The longest run comes last, so that any fault shows early."""

    def share(parts: int) -> int:
        return max(games // parts, FEWEST_GAMES_A_RUN)

    def playing(study: Callable[..., Any], players: list[str], parts: int, **how: Any) -> Planned:
        opponent = [how["against"]] if "against" in how else []
        return Planned(partial(study, *players, **how), [*players, *opponent], share(parts))

    everyone = built_ins(PRESETS["standard"])
    planned = {
        "match": playing(match, [REFERENCE, "greedy"], 10),
        "ladder": playing(tournament, everyone, 100),
        "deal": Planned(partial(dealer, SOLVED), sorted(everyone, key=SOLVED.__ne__), share(25)),
        "review": playing(review, [STRONGEST], 20, against=SOLVED),
    }
    for (rule, target), parts in ORDER_SHARES.items():
        both = {"over": rule, "values": "pone,dealer", "rules": STANDARD.replace(target=target)}
        for name in SOLVED, REFERENCE:
            planned[_order_folder(rule, target, name)] = playing(sweep, [name], parts, **both)
    for name in BASELINES:
        planned[f"halves/{name}"] = playing(
            tournament, [*hybrids(name).values()], 100, against=name
        )
    for player, (name, rules) in product((REFERENCE, STRONGEST), PRESETS.items()):
        if name != "standard":
            seats = [player] * rules.players
            planned[f"{_variants_folder(player)}/{name}"] = playing(match, seats, 25, rules=rules)
    for name in sorted(everyone, key=lambda name: name == STRONGEST):
        planned[f"self-play/{name}"] = playing(match, [name] * 2, 1 if name == STRONGEST else 25)
    return planned


def _changed_player(run: Run) -> str | None:
    """A player who no longer plays the run's first games as they are recorded."""
    for part in (part for part in run.parts.values() if part.records):
        setup = replace(part.setup, players=tuple(enter_again(part.setup.players, run.folder)))
        if name := first_changed(setup, part.records):
            return name
    return None


def _confirm_players(out: Path, revision: int, overwrite: bool) -> None:
    """Refuse a folder whose runs had players who differ from today's in even a rare choice."""
    file, today = out / PLAYERS, {}
    for name in built_ins(STANDARD):
        setup = make_setup([name] * 2, seed=0, revision=revision)
        played = play_chunk(Chunk(setup, 0, CONFIRMING_GAMES, match_observers(setup)))
        today[name] = digest(repr(played.tallies["games"].products.tolist()).encode())
    known = json.loads(file.read_text("utf-8")) if file.exists() and not overwrite else {}
    for name in (name for name in today if known.get(name, today[name]) != today[name]):
        raise InputError(
            f"{out} holds runs with {name} as it played before a change. Choose another folder, or "
            "replace them with --overwrite."
        )
    out.mkdir(parents=True, exist_ok=True)
    ownership.write_files({file: json.dumps(today, indent=2)})


def _is_stored(folder: Path, planned: Planned, seed: int, revision: int) -> bool:
    """Whether the folder holds this run, or the start of it. Any other run is refused."""
    if not (folder / store.MANIFEST).exists():
        return False
    run = store.load_run(folder)
    if run.seed != seed:
        why = f"the seed {run.seed}"
    elif [player.spec for player in run.players] != planned.players:
        why = "other players"
    elif run.revision != revision:
        why = f"revision {run.revision} of the built-in players"
    elif run.games > planned.games:
        why = "more games"
    elif changed := _changed_player(run):
        why = f"{changed} as it played before a change"
    else:
        return True
    raise InputError(
        f"{folder} holds a run with {why}. Choose another folder, or replace it with --overwrite."
    )


def play(games: int, seed: int, out: Path, overwrite: bool, options: RunOptions) -> Runs:
    """Play what the folder `out` still lacks."""
    planned, results = plan(games), {}
    for name in planned:
        ownership.refuse_to_store(out / name, overwrite=True)
    # All at the start, so that a run cut short never leaves old games beside new.
    for name in planned if overwrite else ():
        with store.locked(out / name):
            ownership.clear(out / name)
    revision = parse_revision(options.get("revision"))
    stored = {name for name, one in planned.items() if _is_stored(out / name, one, seed, revision)}
    _confirm_players(out, revision, overwrite)
    for k, (name, one) in enumerate(planned.items(), 1):
        logging.getLogger("criblab").info(f"Run {k} of {len(planned)}: {out / name}")
        if name in stored:
            results[name] = resume(out / name, one.games, **options)
        else:
            results[name] = one.play(games=one.games, seed=seed, **options | {"out": out / name})
    return Runs(games, seed, results)
