"""Making the tables of `expert` from nothing, by self-play."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from ...table_files import Checkpoint, save
from ..hands import MOST_HANDS
from ..tables import combine
from ..throwing import in_units
from ..tree import ALL_RANKS, Tree, build_tree
from .adjustments import ADJUSTMENT_STEPS, find_adjustments
from .cfr import DiscountedCFR, PeggingGame
from .discards import (
    crib_means,
    kept_chances,
    random_throws,
    seen_chances,
    throw_chances,
    within_pack,
)
from .packing import pack, unpack

# Each player expects this share of the other's cards, and of their throws, to be picked at random.
TREMBLE = 0.02
CRIB_ROUNDS = 8  # The throws are iterated this often between solves of the play.
LAST_ROUNDS = 2  # These rounds settle the throws alone, once the play is fixed.
_SAVED = "rounds", "crib", "pegging", "throws"  # A checkpoint has these, and the solver's totals.

Progress = Callable[[str, int, int], None]


def settle_cribs(throws: np.ndarray, pegging: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Crib values, and the throws that they lead to, each nearly right against the other.

    This is fictitious play. Best replies to best replies would cycle, so each side replies to a
    running average of the other's throws, weighted towards the later ones.
    """
    expected = throws.copy()
    crib = in_units(np.stack([crib_means(other) for other in expected[::-1]]))
    for turn in range(CRIB_ROUNDS):
        for own in (0, 1):
            best = throw_chances(combine(crib, pegging))[own]
            expected[own] += (best - expected[own]) * 2 / (turn + 2)
            crib[1 - own] = in_units(crib_means(expected[own]))
    return crib, throw_chances(combine(crib, pegging))


def _trembling(throws: np.ndarray) -> np.ndarray:
    return (1 - TREMBLE) * throws + TREMBLE * random_throws()


def _kept(tree: Tree, throws: np.ndarray) -> np.ndarray:
    return np.stack([kept_chances(own) for own in within_pack(tree, throws)])


def _pegging_values(game: PeggingGame, policy: np.ndarray) -> np.ndarray:
    return in_units(np.stack([game.values(policy, side) for side in (0, 1)]))


def rebuild(
    path: Path,
    progress: Progress = lambda stage, done, total: None,
    iterations: tuple[int, ...] = (10, 15, 20, 35, 30),
    ranks: tuple[int, ...] = ALL_RANKS,
) -> None:
    """Solve the throws and the play in turn, and write the tables. Nothing in it is random.

    Each entry of `iterations` is a round: the throws settle, given what each hand pegs, and then
    the play is solved further for the hands now kept. Last, the throws settle on the play as it
    is shipped. `progress(stage, done, total)` is called before every step and once at the end.
    With fewer `ranks`, the play is solved for a small pack of just those, which is far quicker.
    A checkpoint follows each round.
    """
    done, total = 0, sum(iterations) + len(iterations) + LAST_ROUNDS + ADJUSTMENT_STEPS + 2

    def begin(stage: str) -> None:
        nonlocal done
        progress(stage, done, total)
        done += 1

    begin("Building the tree of the play")
    tree = build_tree(ranks)
    throws = np.stack([random_throws()] * 2)
    solver = DiscountedCFR(PeggingGame(tree, _kept(tree, _trembling(throws))), TREMBLE)
    crib, pegging = np.zeros(throws.shape, np.int16), np.zeros((2, MOST_HANDS), np.int16)
    checkpoint, rounds = Checkpoint(path), 0
    if saved := checkpoint.load():
        rounds, crib, pegging, throws = (saved.pop(name) for name in _SAVED)
        solver.cumulative_regret, solver.cumulative_policy = (
            saved.pop("regret"),
            saved.pop("policy"),
        )
        solver.iterations = sum(iterations[:rounds])
        solver.game.set_kept(_kept(tree, _trembling(throws)))
        done += solver.iterations + int(rounds)
    for count in iterations[rounds:]:
        begin("Settling the throws")
        if solver.iterations:
            pegging = _pegging_values(solver.game, solver.cumulative_policy)
        crib, throws = settle_cribs(throws, pegging)
        solver.game.set_kept(_kept(tree, _trembling(throws)))
        for _ in range(count):
            begin("Solving the play")
            solver.iterate()
        state = dict(zip(_SAVED, (rounds := rounds + 1, crib, pegging, throws), strict=True))
        checkpoint.save(**state, regret=solver.cumulative_regret, policy=solver.cumulative_policy)

    game, packed = solver.game, pack(tree, solver.cumulative_policy)
    del solver
    for _ in range(LAST_ROUNDS):
        begin("Settling the throws")
        game.set_kept(_kept(tree, throws))
        pegging = _pegging_values(game, unpack(tree, packed))
        crib, throws = settle_cribs(throws, pegging)
    game.set_kept(_kept(tree, _trembling(throws)))
    seen = np.stack([seen_chances(own) for own in within_pack(tree, _trembling(throws))])
    step = partial(begin, "Adjusting for the cards seen")
    gaps, adjustments = find_adjustments(game, packed, TREMBLE, seen, step)

    begin("Writing the tables")
    arrays = {"crib": crib, "pegging": pegging, "kept": _kept(tree, throws)}
    arrays |= {"policy": packed, "adjusted_gaps": gaps, "adjustments": adjustments}
    save(path, arrays | {f"tree_{field}": array for field, array in tree._asdict().items()})
    checkpoint.remove()
    progress("Done", total, total)
