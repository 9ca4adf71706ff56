"""Searching a review's games for an example of each mistake."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ....sim.engine.batches import play_batch
from ....sim.engine.setup import Setup
from ....sim.game.cards import EMPTY, PACK, card_names
from ....sim.running.chunks import SMALL_BATCH, playing
from ....sim.storage.runs import Part
from .mistakes import MISTAKE_SHAPE, PARTS_A_POINT, ROLES, Mistake
from .tallies import Deviations, LossTally


def find_examples(
    setup: Setup, part: Part, mistakes: Sequence[Mistake], limit: float | None
) -> dict[str, Any]:
    """Tallies hold no cards, so the first games are played again until each mistake has come up
    at no less than its mean cost."""
    wanted, found, first = {one.key: one for one in mistakes}, {}, 0
    while wanted and first < part.played:
        count = min(max(first // 2, 32), SMALL_BATCH, part.played - first)
        with playing(setup, first, count, limit):
            play_batch(setup, first, count, [tally := LossTally(setup, first, count)])
        for some in tally.deviations():
            for key, one in list(wanted.items()):
                alike = (some.habit if one.role == "both" else some.kind) == one.kind
                if len(
                    cases := np.flatnonzero(alike & (some.loss >= int(PARTS_A_POINT * one.each)))
                ):
                    found[key] = _example(some, cases[some.row[cases].argmin()], first)
                    del wanted[key]
        first += count
    return dict(sorted(found.items()))


def _example(some: Deviations, case: int, first: int) -> dict[str, Any]:
    pile = [card for card in some.earlier[case].tolist() if card != EMPTY]
    _, role, count, _ = np.unravel_index(some.kind[case], MISTAKE_SHAPE)
    while sum(PACK[card].value for card in pile) > count:
        del pile[0]
    cards = {name: card_names(getattr(some, name)[case]) for name in ("hand", "chosen", "better")}
    where = {"game": first + int(some.row[case]), "deal": int(some.deal[case]) + 1}
    return where | {"role": ROLES[role], "pile": card_names(pile)} | cards
