"""What each throw from a hand is worth: from tables where they hold it, and else by trial."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from ...sim.engine.deal import DEALER, Phase
from ...sim.game.questions import Question
from ...sim.game.series import Scale
from ...sim.kernels.cribs import mean_cribs
from ...sim.kernels.discarding import hand_totals, rank_totals
from ...sim.kernels.show_tables import number
from ..baselines import Random, schell_table
from ..champion import Champion, throw_chances
from ..expert import Expert, throw_means
from .trials import has_win_table, net_points, try_choices

Columns = dict[str, Any]


class ThrowValues(NamedTuple):
    means: Columns  # by throw
    samples: dict[str, np.ndarray]  # [throw, deal], for each measure that was tried
    against: str
    deals: int | None
    notes: list[str]


def value_throws(
    question: Question, against: Any, scale: Scale | None, deals: int | str | None, seed: int
) -> ThrowValues:
    rules, dealt = question.rules, question.point.holdings[question.position].dealt
    held = np.array([sorted(card.index for card in dealt)], np.int16)
    hand = hand_totals(np.ascontiguousarray(held.T), rules)[0] / (52 - rules.dealt)
    tabled, means = _tabled_opponent(against, question), {}
    if tabled == "random":
        crib = mean_cribs(np.ascontiguousarray(held.T), rules)[0].astype(float)
        means = _without_pegging(hand, crib, question)
    elif tabled == "schell":
        means = _without_pegging(hand, _schell_cribs(held, question), question)
    elif tabled:
        found = throw_means(held, np.array([question.own_crib]), rules)
        means = {name: getattr(found, name)[0] for name in ("hand", "crib", "pegging", "total")}
    if tabled and not (has_win_table(question) or scale):
        note = None if tabled == "random" else Expert().prepare(rules)
        if question.start:
            means, note = means | _far_from_home(held, question), Champion().prepare(rules)
        return ThrowValues(means, {}, tabled, None, [note] if note else [])
    trial = try_choices(question, against, scale, deals, seed)
    samples = dict(trial.prizes)
    if not tabled:
        crib = trial.rollout.points[:, Phase.CRIB, DEALER].astype(float)
        pegging = net_points(trial.rollout.pegged, question)
        means = {"hand": hand, "crib": crib.mean(axis=1), "pegging": pegging.mean(axis=1)}
        samples["total"] = hand[:, None] + (crib if question.own_crib else -crib) + pegging
    return ThrowValues(means, samples, trial.against, trial.deals, trial.notes)


def _tabled_opponent(against: Any, question: Question) -> str | None:
    """The opponent whose tables give the mean points, or None if deals must be tried."""
    name = against.strip().lower() if isinstance(against, str) else None
    if name == "random" or against is Random or type(against) is Random:
        return "random"
    # From a position the points are only a guide beside the chances, and `expert`'s will do.
    usual = against is None or name == "expert" or (question.start and name == "champion")
    return ("expert" if question.rules.players == 2 else "schell") if usual else None


def _without_pegging(hand: np.ndarray, crib: np.ndarray, question: Question) -> Columns:
    total = hand + crib if question.own_crib else hand - crib
    return {"hand": hand, "crib": crib, "pegging": [None] * len(hand), "total": total}


def _schell_cribs(held: np.ndarray, question: Question) -> np.ndarray:
    dealt, [ranks] = question.rules.dealt, number(held >> 2)
    table = schell_table(dealt)
    crib = table.values[int(question.own_crib), ranks] - table.point * rank_totals(dealt)[ranks]
    return abs(crib) / (table.point * (52 - dealt))


def _far_from_home(held: np.ndarray, question: Question) -> Columns:
    """Past the win table there is only `champion`'s estimate, which has no interval."""
    assert question.start
    scores = np.array([question.start.scores], np.int16)
    [win] = throw_chances(held, np.array([question.own_crib]), scores, question.rules).chance
    return {"win": win.astype(float), "win_error": pl.Series([None] * len(win), dtype=pl.Float64)}
