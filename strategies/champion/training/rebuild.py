"""Making the tables of `champion`, from those of `expert` and self-play."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter

from ....sim.engine.deal import DEALER, PONE, Phase
from ....sim.engine.strategy import BatchStrategy, Composed
from ....sim.game.rules import STANDARD, Rules
from ...baselines import Random
from ...expert import Expert
from ...expert import tables as expert
from ...expert.throwing import POINT
from ...expert.training.rebuild import Progress
from ...expert.tree import GO
from .. import Champion
from ..equity import NEEDS, equity_after
from ..model import CRIB_KINDS, FARTHEST, HAND_KINDS, SCORED, Model
from ..tables import Board, Stakes
from .fitting import fit_kinds, fit_play, fit_show
from .margins import AIMS, find_margins
from .q_learning import Practice
from .sampling import BATCH, Counts, count_courses, count_replies, play_deals

SEED = 121
DEALS, DECISIONS, ROUNDS = 900 * BATCH, 700_000, 3
BLUR = 1.5  # points, in smoothing the edge
SHARP = 6  # needs up to this are too unlike their neighbours to be smoothed
NEARBY = 15  # where both needs are up to this, the edge is played far more, and not smoothed

Step = Callable[[], None]


class Pupil(Champion):
    """`Champion` with a model that is still being learned."""

    def __init__(self, model: Model) -> None:
        super().__init__()
        self.board = Board(Stakes(), model)

    def _board(self, rules: Rules) -> Board:
        return self.board


def _facing(player: BatchStrategy, seat: int, other: BatchStrategy) -> list[BatchStrategy]:
    return [other, player] if seat else [player, other]


def watch_expert(deals: int, decisions: int, corner: dict[str, np.ndarray], step: Step) -> Model:
    """The model of a deal in which both ignore the score. It takes five passes of `deals`.

    To learn what every choice leads to, each seat in turn throws at random against `expert`, and
    then plays at random too.
    """
    player, start = Expert(), np.broadcast_to(np.int16(FARTHEST), (2, deals))
    tree, whole = expert.shipped_tree(), np.zeros((1, 3, SCORED, SCORED), np.int32)
    for deal in play_deals([player, player], start, SEED):
        step()
        count_courses(deal, 0, list(Phase), np.zeros(len(deal), np.int64), whole)
    replies, fits = np.zeros((len(tree.child), 2, GO + 1), np.int32), []
    for seat in (0, 1):
        counts = Counts(seat)
        for deal in play_deals(_facing(Composed(Random(), player), seat, player), start, SEED + 1):
            step()
            counts.add(deal)
            count_replies(tree, deal, 1 - seat, replies)
        for deal in play_deals(_facing(Random(), seat, player), start, SEED + 2):
            step()
            count_replies(tree, deal, 1 - seat, replies)
        fit = (
            *fit_play(counts.pegging, expert.table("pegging")[seat] / POINT),
            *fit_show(counts.shows),
        )
        fits.append(
            (
                *fit,
                *fit_kinds(counts.hands, HAND_KINDS),
                *fit_kinds(counts.shows.sum(2), CRIB_KINDS),
            )
        )
    most = replies.max(-1, keepdims=True)
    replies = np.rint(replies * (255 / np.maximum(most, 255))).astype(np.uint8)
    edge = np.zeros((FARTHEST + 1, FARTHEST + 1))
    arrays = whole[0] / deals, edge, *map(np.array, zip(*fits, strict=True)), replies
    arrays += find_margins(decisions, step)
    return Model(*(a.astype(np.float32) if a.dtype == float else a for a in arrays), **corner)


def find_edge(model: Model, deals: int, seed: int, step: Step) -> np.ndarray:
    """The `edge` of a model's own play.

    The same deals are played from every position by two champions and by two experts, so that
    most of the luck cancels.
    """
    pupil, player, farther = Pupil(model), Expert(), np.maximum.outer(NEEDS, NEEDS)
    turns = np.select([farther <= NEARBY, farther <= 3 * NEARBY], [80, 4], 1)[1:, 1:]
    positions = (np.indices(turns.shape, np.int16) + np.int16(1)).reshape(2, -1)
    needs = np.stack([np.resize(np.repeat(need, turns.ravel()), deals) for need in positions])
    gains, played, equity = np.zeros(farther.shape), np.zeros(farther.shape), pupil.board.equity
    both = (play_deals([one, one], needs, seed) for one in (pupil, player))
    for heeding, ignoring in zip(*both, strict=True):
        step()
        start = tuple(STANDARD.target - heeding.scores_at_deal[[PONE, DEALER]])
        np.add.at(gains, start, equity_after(heeding, equity) - equity_after(ignoring, equity))
        np.add.at(played, start, 1.0)
    edge = gains / np.maximum(played, 1)
    smooth, far, near = edge.copy(), slice(SHARP + 1, None), slice(1, SHARP + 1)
    for part, blur in ((far, far), BLUR), ((near, far), (0, BLUR)), ((far, near), (BLUR, 0)):
        smooth[part] = gaussian_filter(edge[part], blur, mode="nearest")
    return np.where(farther <= NEARBY, edge, smooth).astype(np.float32)


def rebuild(
    path: Path,
    progress: Progress = lambda stage, done, total: None,
    deals: int = DEALS,
    rounds: int = ROUNDS,
) -> None:
    """Learn the model, improve its corner and win table in rounds of self-play, and write it."""
    batches = -(-deals // BATCH)
    done, total = 0, (5 + 2 * rounds) * batches + len(AIMS)

    def stepping(stage: str) -> Step:
        def step() -> None:
            nonlocal done
            progress(stage, done, total)
            done += 1

        return step

    practice = Practice(rounds * batches, SEED)
    model = watch_expert(
        deals, DECISIONS, practice.learned(), stepping("Learning what cards lead to")
    )
    for turn in range(rounds):
        practice.play(model, batches, SEED + 3 + rounds + turn, stepping("Practising the corner"))
        model = model._replace(**practice.learned())
        edge = find_edge(model, deals, SEED + 3 + turn, stepping("Playing the board"))
        model = model._replace(edge=edge)
    expert.save(path, model._asdict())
    progress("Done", total, total)
