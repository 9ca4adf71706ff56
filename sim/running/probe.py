"""The probe: fixed deals from all over the board, whose answers identify a player.

Stored runs hold digests of the answers. If the deals ever change, so must the key of the digests.
"""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise
from random import Random

import numpy as np

from ..engine.deal import Batch, Deal
from ..engine.entrants import NUMBERS_KEY, Entrant
from ..engine.games import play_deal
from ..engine.setup import Setup
from ..engine.strategy import BatchStrategy
from ..engine.views import DiscardView, PlayView
from ..game.errors import PluginError
from ..game.rules import KEPT, Rules
from ..plugins.loading import prepare
from ..plugins.players import recipe_of
from ..plugins.settings import read_numbers
from ..plugins.snapshots import digest

# The deals, each of a throw and four cards, are asked in stages. A slow player stops after two.
STAGES = [range(*ends) for ends in pairwise((0, 4, 16, 64, 256))]
FEWEST_STAGES, SECONDS = 2, 0.5
FAILED = "failed"
_SEED = 121


class _Opponent(BatchStrategy):
    """Keeps its low cards, which makes for long piles, in every other deal."""

    def discard(self, view: DiscardView) -> np.ndarray:
        return view.throws[np.where(view.game % 2, -1, view.game // 2 % len(view.throws))]

    def play(self, view: PlayView) -> np.ndarray:
        return (view.legal * (1 + (view.game[:, None] // 2 + np.arange(KEPT)) % KEPT)).argmax(
            axis=1
        )


@cache
def _scores(rules: Rules) -> np.ndarray:
    """`[side, deal]`, the player's own side first."""
    end, draw, scores = rules.target, Random(_SEED).random, []
    third = end // 3
    opening = [(0, 1, 0, 1), (0, 1, 0, 1), (5, 15, 5, 15), (20, 30, 20, 30)]
    kinds = [  # The ranges of its own score and of the others'.
        (0, third, 2 * third, end),
        (end - 15, end, end - 15, end),
        (2 * third, end, 0, third),
        (0, end, 0, end),
        (end - 30, end, end - 30, end),
        (end - 5, end, end - 5, end),
        (0, end, 0, end),
        (third, end, end - 10, end),
        (0, end - third, third, end),
    ]
    for deal in range(STAGES[-1].stop):
        bounds = opening[deal] if deal < len(opening) else kinds[(deal - 4) % len(kinds)]
        ranges = [bounds[:2], *[bounds[2:]] * (rules.sides - 1)]
        scores.append([low + int(draw() * (high - low)) for low, high in ranges])
    return np.array(scores, np.int16).clip(0, end - 1).T


def ask(player: Entrant, rules: Rules, deals: Sequence[int]) -> np.ndarray:
    """Play some of the deals in one batch. Each row has the cards thrown and laid in one."""
    entered = replace(player, overlook=0.0)
    setup, rows = Setup(rules, (entered,) * rules.players, _SEED), np.array(deals)
    keys, dealers = rows.astype(np.uint64), (rows % rules.players).astype(np.int8)
    seating = np.arange(rules.players, dtype=np.int8)[:, None].repeat(len(rows), axis=1)
    batch = Batch(keys, keys, seating, dealers, _scores(rules).take(rows, axis=1))
    deal = Deal(setup, batch, 0, np.arange(len(rows)), *batch.by_position())
    play_deal(deal, [player.strategy(), *[_Opponent()] * (rules.players - 1)])
    return np.concatenate([*np.sort(deal.discards, axis=1), deal.plays]).T


def try_asking(player: Entrant, rules: Rules, deals: Sequence[int]) -> np.ndarray | None:
    """None if it fails. That is no error, since the run's own games may never meet the position."""
    try:
        return ask(player, rules, deals)
    except PluginError:
        recipe_of(player).unload()  # The failure may have left it broken.
        prepare(player.name, player.strategy(), rules)
        return None


def key_of(rules: Rules, stage: range) -> str:
    return f"answers {stage.start}-{stage.stop - 1}, {rules}"


def numbers(player: Entrant, rules: Rules) -> dict[str, str]:
    """Entries for its identity, from the numbers that it holds now."""
    held = read_numbers(recipe_of(player).loader.from_files)
    return {f"{NUMBERS_KEY}{name}, {rules}": one for name, one in held.items()}


def is_due(player: Entrant, rules: Rules) -> bool:
    """Whether the run has answers of the player's that this process has yet to confirm."""
    key = key_of(rules, STAGES[0])
    return key in player.identity and key not in recipe_of(player).answers


def answer(player: Entrant, rules: Rules, seconds: float = 0.0) -> list[np.ndarray]:
    """Ask the stages that its identity has, and any more that fit in the time, and note digests."""
    answers, pace, recipe = [], 0.0, recipe_of(player)
    if recipe.snapshot.root and not recipe.answers:  # This disk may lack a file that was not seen.
        recipe.answers |= numbers(player, rules)
    for stage in STAGES:
        is_quick = len(answers) < FEWEST_STAGES or pace * len(stage) < seconds
        if not (key_of(rules, stage) in player.identity or (seconds and is_quick)):
            break
        cpu, wall = time.process_time(), time.perf_counter()
        choices = try_asking(player, rules, stage)
        noted = FAILED if choices is None else digest(choices.tobytes())
        recipe.answers[key_of(rules, stage)] = noted
        if choices is None:
            break
        answers.append(choices)
        # The clock matters for a player that waits on a program, but a busy machine must not.
        pace = max(time.process_time() - cpu, (time.perf_counter() - wall) / 5) / len(stage)
    return answers
