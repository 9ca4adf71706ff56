"""Playing any game of a run again, alone."""

import logging
import os
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, groupby
from typing import Any

import numpy as np

from ..engine.batches import play_batch
from ..engine.deal import Deal
from ..engine.entrants import Entrant
from ..engine.notes import DIFFERS, audited
from ..engine.records import Record, Recorder, first_to_differ
from ..engine.setup import Setup
from ..engine.strategy import DECISIONS, decider
from ..game.errors import InputError, PluginError, unknown
from ..game.no_effect import tell
from ..game.notation import MOST_GAMES, whole_number
from ..plugins.players import closing_players, recipe_of
from ..plugins.setups import make_setup
from ..plugins.worth.explaining import with_worths
from ..storage.runs import SeedStart, by_seed, seeds_of
from ..storage.store import Folder, load_run
from . import probe
from .chunks import first_changed, fixed_batch, play_and_record, playing
from .identity import change_since, difference, enter_again
from .idle_settings import idle_independence, idle_options, idle_settings
from .options import while_loading
from .preflight import passed

Games = int | str | Iterable[int]

_BATCH = 500


class PlayerChanged(UserWarning):
    """A stored run's player is not what it was, so a replay may not be the game that was played.

    It is a warning from `replay`, which names the player. Make it an error to refuse such replays.
    It is also given for a game that a plugin's rounding changes when it is played alone.

    Example:
        >>> import warnings
        >>> from criblab.reports import match
        >>> from criblab.sim import PlayerChanged, replay
        >>> result = match("schell", "greedy", games=10, seed=1, out="run")
        >>> with warnings.catch_warnings(action="error", category=PlayerChanged):
        ...     replay("run", 0, players=["random", "greedy"])  # doctest: +IGNORE_EXCEPTION_DETAIL
        Traceback (most recent call last):
        PlayerChanged: schell has changed since this run was stored, so these games may differ ...
    """


def parse_games(games: Games) -> list[range]:
    """Game numbers from `7`, `"0-499"`, `"1,5,9-12"` or any integers, as ranges."""
    if isinstance(games, str):
        parts = [
            re.fullmatch(r"\s*(\d[\d_]{0,20})\s*(?:[-–]\s*(\d[\d_]{0,20})\s*)?", p)
            for p in games.split(",")
        ]
        ends = [[int(n.replace("_", "")) for n in (p[1], p[2] or p[1])] for p in parts if p]
        if len(ends) < len(parts) or any(last < first for first, last in ends):
            raise InputError(f"Cannot read the games {games!r}: write 7, 0-499 or 1,5,9-12.")
        spans = [range(first, last + 1) for first, last in ends]
    else:
        listed = games if isinstance(games, Iterable) else [games]
        numbers = (whole_number(game, "A game's number", 0, MOST_GAMES) for game in listed)
        runs = [
            [n for _, n in run] for _, run in groupby(enumerate(numbers), lambda p: p[1] - p[0])
        ]
        spans = [range(run[0], run[-1] + 1) for run in runs]
    for span in spans:
        whole_number(span[-1], "A game's number", 0, MOST_GAMES)
    return spans


def stored_setup(
    folder: Folder, spans: Sequence[range], part: str | None, players: Sequence[Any] | None
) -> tuple[Setup, Sequence[SeedStart], int]:
    """A stored part's setup with its players loaded, its seeds, and its number of games.

    It warns of any player that has changed.
    """
    run = load_run(folder)
    name = next(iter(run.parts), "") if part is None else part
    if name not in run.parts:
        raise unknown("part of this run:", name, run.parts)
    stored = run.parts[name]
    if (last := max((span[-1] for span in spans), default=0)) >= stored.played:
        raise InputError(
            f"This run has games 0 to {stored.played - 1}, so there is no game {last}."
        )
    today = enter_again(stored.setup.players, run.folder, players)
    in_python = any(DIFFERS in note for note in stored.notes)
    setup = replace(stored.setup, players=tuple(today), without_compiling=in_python)
    pairs = zip(stored.setup.players, today, strict=True)
    changed = [then.name for then, now in pairs if _has_changed(then, now, setup)]
    if not changed and stored.records and (player := first_changed(setup, stored.records)):
        changed = [player]
    for name in dict.fromkeys(changed):
        message = (
            f"{name} has changed since this run was stored, so these games may differ from it."
        )
        warnings.warn(PlayerChanged(message), stacklevel=4)
    seeds = seeds_of(run) if "seeds" in run.settings else [SeedStart(setup.seed, 0)]
    return setup, seeds, stored.played


def _has_changed(then: Entrant, now: Entrant, setup: Setup) -> bool:
    if not (then.built_in or then.identity):
        logging.getLogger("criblab").warning(
            f"Note: an earlier release stored this run, so {then.name} is checked only against its "
            "first games."
        )
    if change_since(then, now):
        return True
    if probe.is_due(now, setup.rules):
        with playing(setup, 0, 0):
            probe.answer(now, setup.rules)
    return bool(difference(then.identity, recipe_of(now).answers))


class _SomeRecorder(Recorder):
    """Records only the rows that are `wanted`."""

    wanted: list[int]

    def deal(self, deal: Deal) -> None:
        kept = np.flatnonzero(np.isin(deal.rows, self.wanted))
        some = deal.only(kept)
        some.claims = [
            one._replace(
                **{k: v[kept] for k, v in one._asdict().items() if isinstance(v, np.ndarray)}
            )
            for one in deal.claims
        ]
        super().deal(some)


def _as_in_the_run(
    setup: Setup, alone: list[Record], end: int, limit: float | None
) -> list[Record]:
    """Play some games in their run's own batches too. Where rounding differs, those stand."""
    # An object that has been in no run has no game to differ from, and may be noting what it sees.
    in_a_run = (p for p in setup.players if p.spec or end <= MOST_GAMES or p.fingerprint in passed)
    if not any(player.in_batch_form for player in in_a_run):
        return alone
    by_game = {game: list(legs) for game, legs in groupby(alone, lambda record: record["game"])}
    for batch, games in groupby(list(by_game), fixed_batch):
        first, count = batch.start, min(batch.stop, end) - batch.start
        recorder = _SomeRecorder(setup, first, count)
        recorder.wanted = [game - first for game in games]
        # Another game's failure is no concern of this one's.
        with suppress(PluginError), playing(setup, first, 0, limit):
            play_batch(setup, first, count, [recorder])
            for game, legs in groupby(recorder.records, lambda record: record["game"]):
                if _without_worths(by_game[game]) != (legs := list(legs)):
                    name = setup.players[first_to_differ(by_game[game], legs)].name
                    by_game[game] = legs
                    message = (
                        f"Rounding makes {name} play game {game} differently alone and in a batch. "
                        f"It is shown as it goes among games {first}-{first + count - 1}."
                    )
                    warnings.warn(PlayerChanged(message), stacklevel=2)
    return list(chain.from_iterable(by_game.values()))


def _without_worths(records: list[Record]) -> list[Record]:
    return [
        one | {"deals": [{k: v for k, v in deal.items() if k != "worths"} for deal in one["deals"]]}
        for one in records
    ]


def records_of(
    setup: Setup,
    spans: Iterable[range],
    time_limit: float | None = None,
    worths: bool = False,
    end: int = MOST_GAMES + 1,
) -> Iterator[Record]:
    """`end` is the number of games in their run."""
    for span in spans:
        for first in span[::_BATCH]:
            count = min(_BATCH, span.stop - first)
            play = partial(play_and_record, setup, first, count, time_limit)
            alone = with_worths(play) if worths else play()
            yield from _as_in_the_run(setup, alone, end, time_limit)


def find_games(
    source: Folder | Sequence[Any],
    games: Games = 0,
    *,
    part: str | None = None,
    players: Sequence[Any] | None = None,
    time_limit: float | None = None,
    worths: bool = False,
    **options: Any,
) -> tuple[Setup, Iterator[Record]]:
    """As `replay`, but with the setup, and playing the games only as they are wanted."""
    spans = parse_games(games)
    stored = isinstance(source, str | os.PathLike)
    if stored and options:
        load_run(source)  # a lone player's name gets the better error that it is no stored run
        raise InputError(f"A stored run has its own options: leave out {', '.join(options)}.")
    if not stored and (part is not None or players is not None):
        raise InputError("A part, or players passed again, can only go with a stored run's folder.")
    if not stored and options.get("seed") is None:
        raise InputError("Replaying a game from its players needs the seed of its run.")
    with while_loading({"time_limit": time_limit}):
        if stored:
            setup, seeds, end = stored_setup(source, spans, part, players)
        else:
            setup = make_setup(source, **options)
            seeds, end = [SeedStart(setup.seed, 0)], MOST_GAMES + 1
    tell(idle_options({"time_limit": time_limit}, setup.players))
    if not stored:
        tell(idle_settings([setup]))
        tell(() if setup.duplicate else idle_independence([setup]))
    strategies = (decider(one.strategy(), kind) for one in setup.players for kind in DECISIONS)
    if worths and not any(getattr(strategy, "worths", None) for strategy in strategies):
        raise InputError("No player has a throw_worth or a card_worth, so there are no worths.")

    def play(setup: Setup) -> Iterator[Record]:
        ends = dict(zip(seeds, [*(one.first for one in seeds[1:]), end], strict=True))
        for span in spans:
            for start, own in by_seed(seeds, span):
                dealt, first = replace(setup, seed=start.seed), start.first
                for record in records_of(dealt, [own], time_limit, worths, ends[start] - first):
                    yield record | {"game": first + record["game"]}

    def records() -> Iterator[Record]:
        with closing_players(setup.players):
            yield from audited(setup, play, _BATCH)

    return setup, records()


def replay(
    source: Folder | Sequence[Any],
    games: Games = 0,
    *,
    part: str | None = None,
    players: Sequence[Any] | None = None,
    time_limit: float | None = None,
    worths: bool = False,
    **options: Any,
) -> list[Record]:
    """Play some games of a run again, card for card.

    If a player has changed since the run was stored, a `PlayerChanged` warning says so.

    Args:
        source: A stored run's folder, or a list of players.
        games: The games' numbers, from 0: `7`, `"0-499"`, `"1,5,9-12"` or `range(500)`. In a run
            of series, a number stands for all of one series.
        part: Which of a stored study's matches; by default the first.
        players: A stored run's players, passed again if any was a Python object.
        time_limit: The seconds that a plugin may spend on one decision.
        worths: Whether each deal gets `worths`: for its `discards` and `plays`, what a player in
            the worth form found each choice to be worth, best first.
        **options: With a list of players, the `seed` of their match, and any of its `rules`,
            `duplicate`, `first_deal`, `start`, `hands`, `kept`, `thrown`, `starter`, `played`,
            `series` and `revision`.

    Returns:
        A record of each game: a dict, fit for JSON, that `narrate` tells in words.

    Example:
        >>> from criblab.sim import replay
        >>> [record] = replay(["schell", "greedy"], 7, seed=1)
        >>> record["game"], record["players"]
        (7, ['greedy', 'schell'])
        >>> record["deals"][-1]["scores"][record["winner"]]
        121
    """
    options |= {"time_limit": time_limit, "worths": worths}
    return list(find_games(source, games, part=part, players=players, **options)[1])
