"""Advice on one hand: every throw, ranked."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import pstdev
from typing import Any

import polars as pl

from ...sim.game.cards import PACK, Card
from ...sim.game.no_effect import tell_no_effect
from ...sim.game.notation import Cards
from ...sim.game.percentages import USUAL_LEVEL, parse_level
from ...sim.game.questions import throw_question
from ...sim.game.rule_files import RulesLike, load_rules
from ...sim.game.rules import Rules
from ...sim.game.scoring import hand_score
from ...sim.game.series import Scale, parse_scale
from . import words
from .ranking import mean_columns, ranked
from .throw_values import value_throws
from .trials import SEED

_COLUMNS = ["discard", "keep", "hand", "crib", "pegging", "total", "total_error", "spread"]
_COLUMNS += ["least", "most", "win", "win_error", "game_points", "game_points_error"]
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
        throws = [" ".join(cards) for cards in self.options["discard"].to_list()]
        crib = "your crib" if self.dealer else "the opponent's crib"
        where = f" at {self.start}" if self.start else ""
        answer = f"From {' '.join(self.cards)}{where}, throw {throws[0]} to {crib}."
        total = f"hand {'plus' if self.dealer else 'less'} crib"
        total += "" if self.options["pegging"].has_nulls() else ", plus net pegging"
        lines = [
            words.verdict(answer, throws, self.options["close"].to_list()),
            "",
            *words.table(self.options, self.ranked_by),
            "",
            f"Mean points. Total is {total}. Spread is the hand's standard deviation.",
            *words.key(self.ranked_by, self.against, self.deals, self.scale, self.level),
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
        against: The opponent, as `match` takes it: by default `expert`, or with `start` `champion`.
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
    values = value_throws(question, against, prizes, deals, seed)
    given = {"--deals": deals is not None, "--seed": seed != SEED, "--level": level is not None}
    for flag, is_given in given.items():
        if is_given and values.deals is None:
            tell_no_effect(flag, "these figures come from tables, and no deal was played")
    hand = sorted(question.point.holdings[question.position].dealt)
    thrown = question.point.choices(rules)
    kept = [[card for card in hand if card not in throw] for throw in thrown]
    names = {
        column: [list(map(question.name, cards)) for cards in choices]
        for column, choices in (("discard", thrown), ("keep", kept))
    }
    columns = names | values.means | _spreads(kept, hand, rules)
    columns |= mean_columns(values.samples, confidence)
    options = pl.DataFrame(columns).select(name for name in _COLUMNS if name in columns)
    # Without suits, throws of the same ranks are one throw.
    distinct = options["discard"].list.join(" ").is_first_distinct()
    by = [name for name in ("game_points", "win", "total") if name in columns]
    samples = values.samples[by[0]][distinct.to_numpy()] if by[0] in values.samples else None
    options = ranked(options.filter(distinct), by, samples, confidence)
    return Advice(
        cards=list(map(question.name, hand)),
        dealer=question.own_crib,
        start=question.start and str(question.start),
        options=options,
        notes=values.notes if question.suited else [*values.notes, _RANKS_ALONE],
        ranked_by=by[0],
        too_close=options["close"][1:].any(),
        against=values.against,
        deals=values.deals,
        scale=prizes and "/".join(map(str, prizes)),
        level=confidence,
    )


def _spreads(kept: Sequence[list[Card]], dealt: list[Card], rules: Rules) -> dict[str, list[Any]]:
    cuts = [card for card in PACK if card not in dealt]
    scores = [[hand_score(hand, cut, rules=rules) for cut in cuts] for hand in kept]
    measures = {"spread": pstdev, "least": min, "most": max}
    return {name: list(map(measure, scores)) for name, measure in measures.items()}
