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
from ...expert.throwing import POINT_UNITS
from ...expert.training.rebuild import Progress
from ...expert.tree import GO
from ...table_files import Checkpoint, save
from .. import Champion
from ..equity import NEEDS, equity_after
from ..model import CRIB_CLUSTERS, HAND_CLUSTERS, MOST_NEEDED, SCORED, Model
from ..tables import Lookups, Stakes
from .fitting import fit_clusters, fit_play, fit_show
from .margins import OBJECTIVES, find_margins
from .q_learning import CornerTrainer
from .sampling import BATCH_SIZE, Counts, count_replies, count_scorings, play_deals

SEED = 121
DEALS, MARGIN_INFOSETS, ROUNDS = 900 * BATCH_SIZE, 700_000, 3
SIGMA = 1.5  # The correction is smoothed by a Gaussian with this sigma, in points.
UNSMOOTHED = 6  # Needs up to this are too unlike their neighbours to be smoothed.
NEARBY = 15  # Where both needs are up to this, far more deals are played, and none smoothed.

Step = Callable[[], None]


class Trainee(Champion):
    """`Champion` with a model that is still being learned."""

    def __init__(self, model: Model) -> None:
        super().__init__()
        self.lookups = Lookups(Stakes(), model)

    def _lookups(self, rules: Rules) -> Lookups:
        return self.lookups


def _facing(player: BatchStrategy, seat: int, other: BatchStrategy) -> list[BatchStrategy]:
    return [other, player] if seat else [player, other]


def fit_model(deals: int, decisions: int, corner: dict[str, np.ndarray], step: Step) -> Model:
    """The model of a deal in which both ignore the score. It takes five passes of `deals`.

    To learn what every choice leads to, each seat in turn throws at random against `expert`, and
    then plays at random too.
    """
    player, start = Expert(), np.broadcast_to(np.int16(MOST_NEEDED), (2, deals))
    tree, whole = expert.shipped_tree(), np.zeros((1, 3, SCORED, SCORED), np.int32)
    for deal in play_deals([player, player], start, SEED):
        step()
        count_scorings(deal, 0, list(Phase), np.zeros(len(deal), np.int64), whole)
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
        play = fit_play(counts.pegging, expert.table("pegging")[seat] / POINT_UNITS)
        hands = fit_clusters(counts.hands, HAND_CLUSTERS)
        cribs = fit_clusters(counts.shows.sum(2), CRIB_CLUSTERS)
        fits.append((*play, *fit_show(counts.shows), *hands, *cribs))
    most = replies.max(-1, keepdims=True)
    replies = np.rint(replies * (255 / np.maximum(most, 255))).astype(np.uint8)
    correction = np.zeros((MOST_NEEDED + 1, MOST_NEEDED + 1))
    arrays = whole[0] / deals, correction, *map(np.array, zip(*fits, strict=True)), replies
    arrays += find_margins(decisions, step)
    return Model(*(a.astype(np.float32) if a.dtype == float else a for a in arrays), **corner)


def find_correction(model: Model, deals: int, seed: int, step: Step) -> np.ndarray:
    """A model's `correction`: what pone gains in a deal when both sides play the board.

    The same deals are played from every position by two champions and by two experts. These common
    random numbers cancel most of the luck.
    """
    trainee, player, farther = Trainee(model), Expert(), np.maximum.outer(NEEDS, NEEDS)
    turns = np.select([farther <= NEARBY, farther <= 3 * NEARBY], [80, 4], 1)[1:, 1:]
    positions = (np.indices(turns.shape, np.int16) + np.int16(1)).reshape(2, -1)
    needs = np.stack([np.resize(np.repeat(need, turns.ravel()), deals) for need in positions])
    gains, played, equity = np.zeros(farther.shape), np.zeros(farther.shape), trainee.lookups.equity
    both = (play_deals([one, one], needs, seed) for one in (trainee, player))
    for deal, baseline in zip(*both, strict=True):
        step()
        start = tuple(STANDARD.target - deal.scores_at_deal[[PONE, DEALER]])
        np.add.at(gains, start, equity_after(deal, equity) - equity_after(baseline, equity))
        np.add.at(played, start, 1.0)
    correction = gains / np.maximum(played, 1)
    smooth, far, near = correction.copy(), slice(UNSMOOTHED + 1, None), slice(1, UNSMOOTHED + 1)
    for part, sigma in ((far, far), SIGMA), ((near, far), (0, SIGMA)), ((far, near), (SIGMA, 0)):
        smooth[part] = gaussian_filter(correction[part], sigma, mode="nearest")
    return np.where(farther <= NEARBY, correction, smooth).astype(np.float32)


def rebuild(
    path: Path,
    progress: Progress = lambda stage, done, total: None,
    deals: int = DEALS,
    rounds: int = ROUNDS,
) -> None:
    """Learn the model, improve its corner and win table in rounds of self-play, and write it.

    A checkpoint comes before each round.
    """
    batches = -(-deals // BATCH_SIZE)
    done, total = 0, (5 + 2 * rounds) * batches + len(OBJECTIVES)

    def stepping(stage: str) -> Step:
        def step() -> None:
            nonlocal done
            progress(stage, done, total)
            done += 1

        return step

    trainer = CornerTrainer(rounds * batches, SEED)
    checkpoint, first = Checkpoint(path), 0
    if saved := checkpoint.load():
        model, first = Model(*(saved[name] for name in Model._fields)), int(saved["rounds"])
        trainer.restore(saved)
        done = total - 2 * (rounds - first) * batches
    else:
        step = stepping("Learning what cards lead to")
        model = fit_model(deals, MARGIN_INFOSETS, trainer.learned(), step)
    for turn in range(first, rounds):
        checkpoint.save(rounds=turn, **model._asdict(), **trainer.state())
        trainer.play(model, batches, SEED + 3 + rounds + turn, stepping("Training the corner"))
        model = model._replace(**trainer.learned())
        correction = find_correction(model, deals, SEED + 3 + turn, stepping("Playing the board"))
        model = model._replace(correction=correction)
    save(path, model._asdict())
    checkpoint.remove()
    progress("Done", total, total)
