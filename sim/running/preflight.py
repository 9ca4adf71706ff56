"""Catching, before a run, a plugin whose choices depend on anything but its view."""

import random
import time
from collections.abc import Sequence

import numpy as np

from ..engine.entrants import Entrant
from ..engine.setup import Setup
from ..game.errors import InputError
from ..game.rules import Rules
from ..plugins.generators import callers_states
from ..plugins.loading import prepare
from ..plugins.players import recipe_of
from . import probe
from .chunks import play_and_record, playing
from .identity import confirm, difference, observe

# If batches of so many copies of one deal get different answers, only rounding can be the cause.
_SIZES = 2, 3, 5, 7, 9, 17, 33, 192

# The fingerprints of the plugins that have begun a run in this process.
passed: set[str] = set()

_RANDOMNESS = (
    "draws on random or numpy.random in the batch form or in prepare(), where they cannot be "
    "seeded for each game, so no seed could reproduce its games. Use view.random() in the batch "
    "form, and a generator with a fixed seed in prepare()."
)
_NONDETERMINISTIC = (
    "played the same deals differently the second time, so it has a random generator of its own or "
    "keeps state from game to game. Use view.rng (view.random() in the batch form) for random "
    "numbers, and view.memory for state."
)
_SHARED_STATE = (
    "plays a deal differently alone and among others, so it keeps state on self or in a global. "
    "Thousands of games pass through one strategy in turn: keep state in view.memory."
)
_OTHER_ROWS = (
    "plays a deal differently alone and among others, by more than rounding explains. No row's "
    "answer may depend on another row: keep state in view.memory."
)


class IrreproduciblePlugin(InputError):
    """A plugin whose games could not be reproduced. `player` is its place among the players."""

    def __init__(self, message: str, player: int | None = None) -> None:
        super().__init__(message)
        self.player = player

    @property
    def keeps_state(self) -> bool:
        return str(self).endswith((_SHARED_STATE, _OTHER_ROWS))


def preflight(
    setup: Setup, time_limit: float | None = None, seconds: float = probe.SECONDS
) -> None:
    """Refuse a plugin whose answers to the probe vary with their order, or from the stored ones."""
    plugins = {one.recipe: (k, one) for k, one in enumerate(setup.players) if not one.built_in}
    for place, player in plugins.values():
        answers = recipe_of(player).answers
        with playing(setup, 0, 0, time_limit):
            held = {} if answers else probe.numbers(player, setup.rules)
            why = _fault(player, setup.rules, seconds)
            # A number that playing has changed is a counter or a cache.
            answers.update(held and held.items() & probe.numbers(player, setup.rules).items())
        if not why and probe.FAILED in answers.values():
            why = _fault_in_own_games(setup, time_limit)
        if why:
            raise IrreproduciblePlugin(f"{player.name} {why}", place)
        if changed := difference(player.identity, answers):
            raise InputError(
                f"{player.name} no longer plays as it did when this run was stored: it differs in "
                f"{changed}. Restore whatever it reads, or start a new run."
            )
        confirm(player, observe(player))
        player.identity.update(answers)
        passed.add(player.fingerprint)


def _fault_in_own_games(setup: Setup, time_limit: float | None) -> str | None:
    """For a plugin that cannot play every position: the run's first games, alone and together."""
    alone = [record for game in range(4) for record in play_and_record(setup, game, 1, time_limit)]
    return None if alone == play_and_record(setup, 0, 4, time_limit) else _SHARED_STATE


def _fault(player: Entrant, rules: Rules, seconds: float) -> str | None:
    def ask(deals: Sequence[int]) -> np.ndarray:
        """It has answered these once, so a failure now counts as another answer."""
        choices = probe.try_asking(player, rules, deals)
        return np.full_like(first[list(deals)], -1) if choices is None else choices

    def size_matters(deal: int) -> bool:
        ask([deal])  # Any state is now this deal's own.
        alone = ask([deal])
        return any((ask([deal] * size) != alone).any() for size in _SIZES)

    if not (answers := probe.answer(player, rules, seconds)):
        return None
    stages, first, before = probe.STAGES[: len(answers)], np.concatenate(answers), callers_states()
    prepare(player.name, player.strategy(), rules)
    # Any state that it keeps is now left by other deals: all backwards, and then some alone.
    again: list[tuple[Sequence[int], np.ndarray]] = [
        (deals, ask(deals)) for deals in (stage[::-1] for stage in stages[::-1])
    ]
    end = time.perf_counter() + seconds / 10
    for deal in range(probe.STAGES[1].start, len(first)):
        again.append(([deal], ask([deal])))
        if time.perf_counter() > end:
            break
    if (after := callers_states()) != before:
        # A global generator was used where criblab does not seed it. That is safe only if the
        # plugin seeds it first, and then it ends in the same state from any start.
        random.random(), np.random.random()  # pyright: ignore[reportUnusedExpression]
        prepare(player.name, player.strategy(), rules)
        ask(again[-1][0])
        if any(b != a != n for b, a, n in zip(before, after, callers_states(), strict=True)):
            return _RANDOMNESS
    changed = [
        (deal, row)
        for deals, rows in again
        for deal, row in zip(deals, rows, strict=True)
        if (row != first[deal]).any()
    ]
    if not changed:
        return None
    once, twice = (np.concatenate([ask(stage) for stage in stages]) for _ in range(2))
    if (once != twice).any():
        return _NONDETERMINISTIC
    if not recipe_of(player).loader.has_batch_form:
        return _SHARED_STATE
    # The same batch is rounded the same way, whatever came before it.
    if any((ask(stage) != first[stage]).any() for stage in stages[::-1]):
        return _SHARED_STATE
    only_suits = all((row >> 2 == first[deal] >> 2).all() for deal, row in changed)
    if not (only_suits or any(size_matters(deal) for deal, _ in changed[:8])):
        return _OTHER_ROWS
    recipe_of(player).answers.clear()  # Another processor would round otherwise.
    return None
