"""Making the tables of `expert` from nothing, by self-play."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from ..hands import MOST_HANDS
from ..policy import pack, unpack
from ..tables import EXPERT_FILE, combine, save
from ..throwing import in_units
from ..tree import build_tree
from .adjustments import STEPS, find_close_calls
from .cfr import Pegging, Solver
from .discards import crib_means, kept_chances, random_throws, seen_chances, throw_chances

# Each player expects this share of the other's cards, and of their throws, to be picked at random.
TREMBLE = 0.02
CRIB_ROUNDS = 8  # between one solve of the play and the next
LAST_ROUNDS = 2  # of the throws alone, once the play is fixed

Progress = Callable[[str, int, int], None]


def settle_cribs(throws: np.ndarray, pegging: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Crib values, and the throws that they lead to, each nearly right against the other.

    Best throws against best throws go round in circles, so what each side expects of the other
    moves only part of the way, and less each time.
    """
    expected = throws.copy()
    crib = in_units(np.stack([crib_means(other) for other in expected[::-1]]))
    for turn in range(CRIB_ROUNDS):
        for own in (0, 1):
            best = throw_chances(combine(crib, pegging))[own]
            expected[own] += (best - expected[own]) * 2 / (turn + 2)
            crib[1 - own] = in_units(crib_means(expected[own]))
    return crib, throw_chances(combine(crib, pegging))


def _slipping(throws: np.ndarray) -> np.ndarray:
    return (1 - TREMBLE) * throws + TREMBLE * random_throws()


def _kept(throws: np.ndarray) -> np.ndarray:
    return np.stack([kept_chances(own) for own in throws])


def _pegging_values(game: Pegging, policy: np.ndarray) -> np.ndarray:
    return in_units(np.stack([game.values(policy, side) for side in (0, 1)]))


def rebuild(
    path: Path = EXPERT_FILE,
    progress: Progress = lambda stage, done, total: None,
    iterations: tuple[int, ...] = (10, 15, 20, 35, 30),
) -> None:
    """Solve the throws and the play in turn, and write the tables. Nothing in it is random.

    Each entry of `iterations` is a round: the throws settle, given what each hand pegs, and then
    the play is solved further for the hands now kept. Last, the throws settle on the play as it
    is shipped. `progress(stage, done, total)` is called before every step and once at the end.
    """
    done, total = 0, sum(iterations) + len(iterations) + LAST_ROUNDS + STEPS + 2

    def begin(stage: str) -> None:
        nonlocal done
        progress(stage, done, total)
        done += 1

    begin("Building the tree of the play")
    tree = build_tree()
    throws = np.stack([random_throws()] * 2)
    solver = Solver(Pegging(tree, _kept(_slipping(throws))), TREMBLE)
    crib, pegging = np.zeros(throws.shape, np.int16), np.zeros((2, MOST_HANDS), np.int16)
    for count in iterations:
        begin("Settling the throws")
        if solver.iterations:
            pegging = _pegging_values(solver.game, solver.average)
        crib, throws = settle_cribs(throws, pegging)
        solver.game.deal(_kept(_slipping(throws)))
        for _ in range(count):
            begin("Solving the play")
            solver.iterate()

    game, lots = solver.game, pack(tree, solver.average)
    del solver
    for _ in range(LAST_ROUNDS):
        begin("Settling the throws")
        game.deal(_kept(throws))
        pegging = _pegging_values(game, unpack(tree, lots))
        crib, throws = settle_cribs(throws, pegging)
    game.deal(_kept(_slipping(throws)))
    seen = np.stack([seen_chances(own) for own in _slipping(throws)])
    gaps, calls = find_close_calls(
        game, lots, TREMBLE, seen, lambda: begin("Weighing the close calls")
    )

    begin("Writing the tables")
    arrays = {"crib": crib, "pegging": pegging, "kept": _kept(throws)}
    arrays |= {"lots": lots, "call_gaps": gaps, "calls": calls}
    save(path, arrays | {f"tree_{field}": array for field, array in tree._asdict().items()})
    progress("Done", total, total)
