"""Advice on one hand: every throw, ranked."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import pstdev
from typing import Any

import numpy as np
import polars as pl

from ...sim.engine.deal import DEALER, Phase
from ...sim.game.cards import PACK, Card
from ...sim.game.no_effect import tell_no_effect
from ...sim.game.notation import Cards
from ...sim.game.percentages import USUAL_LEVEL, parse_level
from ...sim.game.questions import Question, throw_question
from ...sim.game.rule_files import RulesLike, load_rules
from ...sim.game.rules import Rules
from ...sim.game.scoring import hand_score
from ...sim.game.series import Scale, parse_scale, write_scale
from ...sim.kernels.cribs import mean_cribs
from ...sim.kernels.discarding import hand_totals, rank_totals
from ...sim.kernels.show_tables import number
from ..baselines import Random, schell_table
from ..champion import Champion, throw_chances
from ..expert import Expert, throw_means
from . import ranking
from .trials import SEED, Samples, Trial, has_win_table, net_points, try_choices

Columns = dict[str, Any]
_COLUMNS = ["discard", "keep", "hand", "crib", "pegging", "total", "total_error", "spread"]
_COLUMNS += ["least", "most", "win", "win_error", "game_points", "game_points_error"]
_RANKED_BY = "game_points", "win", "total"  # the first that is known, and the rest to break ties
_RANKS_ALONE = "Ranks alone were given: no hand is a flush, and a jack has its usual nobs."


@dataclass(frozen=True, repr=False)
class Advice:
    """Every throw from one hand, as `discard` ranks them. Printing it gives a table.

    Attributes:
        cards: The hand, sorted.
        dealer: Whether the crib is one's own.
        start: The position, if one was given.
        options: A row for each throw, the advised one first. Its columns are the cards to `discard`
            and to `keep`; the mean points in `hand`, in the `crib` (positive whoever owns it) and
            in `pegging` (one's own less the opponent's); their net `total`; the hand's standard
            deviation over the cuts, `spread`, with its `least` and its `most`; from a position,
            the chance to `win`; and with a scale, `game_points`. A mean that comes from trying
            deals has an `_error`, half the width of its interval. `gap` is how far the throw is
            behind the first, `gap_error` the same half-width for that, and `close` whether the two
            are too close to call.
        notes: What the advice assumes, and where it is in doubt.
        ranked_by: The column that orders the options.
        too_close: Whether any other throw is too close to the first to call.
        against: The opponent's name.
        deals: How many deals each throw was tried on, or None if the figures come from tables.
        scale: The game points for a win, a skunk and a double skunk, if they were given.
        level: The confidence level of each `_error`, and so of `close`.
        against_others: From a position with no opponent named, the throw that is clearly better
            against each of `champion`, `expert` and `club(grade="D")`, where there is one.

    Example:
        >>> from criblab.strategies import discard
        >>> advice = discard("5H 5D 6C 7S KD 2C", dealer=True)
        >>> advice.options["keep"][0].to_list()
        ['5D', '5H', '6C', '7S']
    """

    cards: list[str]
    dealer: bool
    start: str | None
    options: pl.DataFrame
    notes: list[str]
    ranked_by: str = "total"
    too_close: bool = False
    against: str = "expert"
    deals: int | None = None
    scale: str | None = None
    level: float = USUAL_LEVEL
    against_others: dict[str, str] = field(default_factory=dict)

    def to_json(self) -> dict[str, Any]:
        """The advice as plain data, as `criblab discard --json` prints it.

        Returns:
            The attributes by name, with `options` as a list of rows.

        Example:
            >>> from criblab.strategies import discard
            >>> discard("5H 5D 6C 7S KD 2C", dealer=True).to_json()["options"][0]["discard"]
            ['2C', 'KD']
        """
        return vars(self) | {"options": self.options.to_dicts()}

    def __repr__(self) -> str:
        throws = ranking.choices_of(self.options)
        crib = "your crib" if self.dealer else "the opponent's crib"
        where = f" at {self.start}" if self.start else ""
        answer = f"From {' '.join(self.cards)}{where}, throw {throws[0]} to {crib}."
        total = f"hand {'plus' if self.dealer else 'less'} crib"
        total += "" if self.options["pegging"].has_nulls() else ", plus net pegging"
        lines = [
            *ranking.verdict(answer, self.options, self.against_others),
            "",
            *ranking.table(self.options, self.ranked_by),
            "",
            f"Mean points. Total is {total}. Spread is the hand's standard deviation.",
            *ranking.key(self.ranked_by, self.against, self.deals, self.scale, self.level),
        ]
        return "\n".join([*lines, *(f"Note: {one}" for one in self.notes)])


def discard(
    cards: Cards,
    *,
    dealer: bool | None = None,
    start: str | None = None,
    rules: RulesLike = "standard",
    against: Any = None,
    scale: str | Scale | None = None,
    deals: int | str | None = None,
    seed: int = SEED,
    level: float | str | None = None,
) -> Advice:
    """Rank every throw: by its mean points, or from a position by its chance of winning.

    Args:
        cards: The hand as dealt, in any notation that `parse_cards` reads.
        dealer: Whether the crib is one's own. With `start` it may be left out.
        start: The position, such as `"100-91*"`: one's own score first, the star on the dealer.
        rules: A preset's name, a TOML file or a `Rules`.
        against: The opponent, as `match` takes it: by default `expert`, or with `start` `club`.
            Against `"random"` the total is the exact hand and crib, without the pegging.
        scale: With `start`, rank by game points on this scale, such as `"1/2/4"` or `"acc"`.
        deals: How many to try where no table has the answer: by default 10,000, or 500 against a
            plugin in the plain form.
        seed: Decides those deals.
        level: The confidence level: `0.99`, `99` or `"99%"`. By default 95%.

    Returns:
        An `Advice`, with the mean points of every throw and, from a position, its chance to win.

    Example:
        >>> from criblab.strategies import discard
        >>> discard("5H 5D 6C 7S KD 2C", dealer=True).options["discard"][0].to_list()
        ['2C', 'KD']
    """
    question = throw_question(cards, dealer, start, load_rules(rules))
    rules, prizes = question.rules, None if scale is None else parse_scale(scale)
    confidence = parse_level(level)
    tabled, trial, others = _tabled_opponent(against, question), None, {}
    means = _tabled_means(question, tabled) if tabled else {}
    note = None if tabled == "random" else Expert().prepare(rules)
    if has_win_table(question) or prizes or not tabled or (question.start and tabled == "random"):
        trial = try_choices(question, against, prizes, deals, seed)
    elif question.start:
        means |= _far_from_home(question)
        tabled, note = "champion", Champion().prepare(rules)
    given = {"--deals": deals is not None, "--seed": seed != SEED, "--level": level is not None}
    for flag, is_given in given.items():
        if is_given and not trial:
            tell_no_effect(flag, "these figures come from tables, and no deal was played")
    options = _options(question, means, trial, confidence)

    def rank(opponent: str, deals: int) -> pl.DataFrame:
        tried = try_choices(question, opponent, prizes, deals, seed)
        return _options(question, means, tried, confidence)

    if trial and against is None:
        others = ranking.against_others(options, trial.deals, rank)
    notes = trial.notes if trial else [note] if note else []
    return Advice(
        cards=list(map(question.name, _hand(question))),
        dealer=question.own_crib,
        start=question.start and str(question.start),
        options=options,
        notes=notes if question.suited else [*notes, _RANKS_ALONE],
        ranked_by=next(name for name in _RANKED_BY if name in options.columns),
        too_close=options["close"][1:].any(),
        against=trial.against if trial else str(tabled),
        deals=trial and trial.deals,
        scale=prizes and write_scale(prizes),
        level=confidence,
        against_others=others,
    )


def _hand(question: Question) -> list[Card]:
    return sorted(question.point.holdings[question.position].dealt)


def _held(question: Question) -> np.ndarray:
    """The hand as a batch of one."""
    return np.array([[card.index for card in _hand(question)]], np.int16)


def _options(question: Question, means: Columns, trial: Trial | None, level: float) -> pl.DataFrame:
    """The points are the `means` from tables if there are any, and else the trial's."""
    hand, thrown = _hand(question), question.point.choices(question.rules)
    kept = [[card for card in hand if card not in throw] for throw in thrown]
    samples = dict(trial.prizes if trial else {})
    if trial and not means:
        in_hand = _mean_hands(question)
        crib = trial.rollout.points[:, Phase.CRIB, DEALER].astype(float)
        pegging = net_points(trial.rollout.pegged, question)
        means = {"hand": in_hand, "crib": crib.mean(axis=1), "pegging": pegging.mean(axis=1)}
        totals = in_hand[:, None] + (crib if question.own_crib else -crib) + pegging
        samples["total"] = Samples(totals)
    columns: Columns = {
        column: [list(map(question.name, cards)) for cards in choices]
        for column, choices in (("discard", thrown), ("keep", kept))
    }
    columns |= means | _spreads(kept, hand, question.rules) | ranking.mean_columns(samples, level)
    options = pl.DataFrame(columns).select(name for name in _COLUMNS if name in columns)
    # Without suits, throws of the same ranks are one throw.
    distinct = options["discard"].list.join(" ").is_first_distinct().to_numpy()
    by = [name for name in _RANKED_BY if name in columns]
    values = samples[by[0]].apply(lambda all_: all_[distinct]) if by[0] in samples else None
    return ranking.ranked(options.filter(distinct), by, values, level)


def _tabled_opponent(against: Any, question: Question) -> str | None:
    """The opponent whose tables give the mean points, or None if deals must be tried."""
    name = against.strip().lower() if isinstance(against, str) else None
    if name == "random" or against is Random or type(against) is Random:
        return "random"
    # Where throws are ranked by the chance to win, the points are only a guide: `expert`'s will do.
    if against is None or name == ("champion" if question.start else "expert"):
        return "expert" if question.rules.players == 2 else "schell"
    return None


def _mean_hands(question: Question) -> np.ndarray:
    rules = question.rules
    return hand_totals(np.ascontiguousarray(_held(question).T), rules)[0] / (52 - rules.dealt)


def _tabled_means(question: Question, opponent: str) -> Columns:
    rules, held, own_crib = question.rules, _held(question), question.own_crib
    if opponent == "expert":
        found = throw_means(held, np.array([own_crib]), rules)
        return {name: getattr(found, name)[0] for name in ("hand", "crib", "pegging", "total")}
    if opponent == "random":
        crib = mean_cribs(np.ascontiguousarray(held.T), rules)[0].astype(float)
    else:
        table, [ranks] = schell_table(rules.dealt), number(held >> 2)
        crib = table.values[int(own_crib), ranks] - table.point * rank_totals(rules.dealt)[ranks]
        crib = abs(crib) / (table.point * (52 - rules.dealt))
    hand = _mean_hands(question)
    total = hand + crib if own_crib else hand - crib
    return {"hand": hand, "crib": crib, "pegging": [None] * len(hand), "total": total}


def _far_from_home(question: Question) -> Columns:
    """Past the win table there is only `champion`'s estimate, which has no interval."""
    assert question.start
    scores, own_crib = np.array([question.start.scores], np.int16), np.array([question.own_crib])
    [win] = throw_chances(_held(question), own_crib, scores, question.rules).chance
    return {"win": win.astype(float), "win_error": pl.Series([None] * len(win), dtype=pl.Float64)}


def _spreads(kept: Sequence[list[Card]], dealt: list[Card], rules: Rules) -> dict[str, list[Any]]:
    cuts = [card for card in PACK if card not in dealt]
    scores = [[hand_score(hand, cut, rules=rules) for cut in cuts] for hand in kept]
    measures = {"spread": pstdev, "least": min, "most": max}
    return {name: list(map(measure, scores)) for name, measure in measures.items()}
