"""Advice on a turn in the play: every card that can be laid, ranked."""

from dataclasses import dataclass, field
from typing import Any

import polars as pl

from ...sim.game.cards import Card
from ...sim.game.no_effect import tell_no_effect
from ...sim.game.notation import Cards
from ...sim.game.percentages import USUAL_LEVEL, parse_level
from ...sim.game.questions import Question, play_question
from ...sim.game.rule_files import RulesLike, load_rules
from ...sim.game.scoring import peg_rank_points
from ...sim.game.series import Scale, parse_scale, write_scale
from . import ranking
from .trials import SEED, Samples, Trial, net_points, try_choices


@dataclass(frozen=True, repr=False)
class PegAdvice:
    """Every card that can be played, as `peg` ranks them. Printing it gives a table.

    Attributes:
        cards: The four cards kept, sorted.
        played: The cards laid so far, each as `[seat, card]`, 0 being oneself.
        count: The count that the next card goes on.
        dealer: Whether one is the dealer.
        start: The score now, if one was given.
        options: A row for each rank that can be played, the advised one first. Its columns are the
            `card`; the `points` that it pegs now, the go left out; one's own mean points from here
            to the end of the play less the opponent's, `net`; from a score, the chance to `win`;
            and with a scale, `game_points`. Each mean has an `_error`, half the width of its
            interval. `gap`, `gap_error` and `close` are as in `Advice`.
        notes: What the advice assumes, and where it is in doubt.
        ranked_by: The column that orders the options.
        too_close: Whether any other card is too close to the first to call.
        against: The opponent's name.
        deals: How many deals each card was tried on.
        scale: The game points for a win, a skunk and a double skunk, if they were given.
        level: The confidence level of each `_error`, and so of `close`.
        against_others: If no opponent was named, the card that is clearly better against each of
            `champion`, `expert` and `club(grade="D")`, where there is one.

    Example:
        >>> from criblab.strategies import peg
        >>> advice = peg("2 6 7 K", "2", dealer=True, deals=1000)
        >>> advice.count, advice.options["card"][0], advice.too_close
        (2, '2', False)
    """

    cards: list[str]
    played: list[tuple[int, str]]
    count: int
    dealer: bool
    start: str | None
    options: pl.DataFrame
    notes: list[str]
    ranked_by: str
    too_close: bool
    against: str
    deals: int
    scale: str | None
    level: float = USUAL_LEVEL
    against_others: dict[str, str] = field(default_factory=dict)

    def to_json(self) -> dict[str, Any]:
        """The advice as plain data, as `criblab peg --json` prints it.

        Returns:
            The attributes by name, with `options` as a list of rows.

        Example:
            >>> from criblab.strategies import peg
            >>> peg("2 6 7 K", "2", dealer=True, deals=1000).to_json()["options"][0]["points"]
            2
        """
        played = [list(play) for play in self.played]
        return vars(self) | {"played": played, "options": self.options.to_dicts()}

    def __repr__(self) -> str:
        cards = self.options["card"].to_list()
        where = f" at {self.start}" if self.start else ""
        verb = f"at a count of {self.count}, play" if self.count else "lead"
        answer = f"From {' '.join(self.cards)}{where}, {verb} the {cards[0]}."
        answer += " Nothing else can be played." if len(cards) == 1 else ""
        lines = ranking.verdict(answer, self.options, self.against_others)
        if self.played:
            laid = [card if seat else f"[{card}]" for seat, card in self.played]
            yours = ", yours in brackets" if any(seat == 0 for seat, _ in self.played) else ""
            lines.append(f"Laid so far{yours}: {' '.join(laid)}")
        lines += ["", *ranking.table(self.options, self.ranked_by), ""]
        lines.append(
            "Net is your points less the opponent's, from this card to the end of the play."
        )
        key = ranking.key(self.ranked_by, self.against, self.deals, self.scale, self.level)
        lines += [line for line in key if len(cards) > 1 or not line.startswith("Gap")]
        return "\n".join([*lines, *(f"Note: {one}" for one in self.notes)])


def peg(
    cards: Cards,
    played: Cards = "",
    *,
    dealer: bool | None = None,
    start: str | None = None,
    at_deal: bool = False,
    starter: Card | str | None = None,
    thrown: Cards = "",
    against: Any = None,
    scale: str | Scale | None = None,
    deals: int | str | None = None,
    seed: int = SEED,
    rules: RulesLike = "standard",
    level: float | str | None = None,
) -> PegAdvice:
    """Rank every card that can be played, by playing the deal out after each on the same deals.

    The opponent's hidden cards are drawn as they are likely, given what it has kept and played.

    Args:
        cards: The four cards kept, played or not, in any notation that `parse_cards` reads.
        played: Every card laid so far, in order, as `score_play` reads them.
        dealer: Whether one is the dealer. With `start` it may be left out.
        start: The score as it stands now, such as `"117*-106"`: one's own first, the star on the
            dealer. The cards are then ranked by the chance of winning, and not by net points.
        at_deal: Whether `start` is the score at the deal instead, before any heels and pegging. A
            score that is too low to be the present one is taken so anyway.
        starter: The cut card, if it is known.
        thrown: One's own throw, if it is known.
        against: The opponent, as `match` takes it: by default `club`.
        scale: With `start`, rank by game points on this scale, such as `"1/2/4"` or `"acc"`.
        deals: How many to try: by default 10,000, or 500 against a plugin in the plain form.
        seed: Decides those deals.
        rules: A preset's name, a TOML file or a `Rules`.
        level: The confidence level: `0.99`, `99` or `"99%"`. By default 95%.

    Returns:
        A `PegAdvice`.

    Example:
        >>> from criblab.strategies import peg
        >>> peg("2 6 7 K", "8", start="119*-110", deals=1000).options.row(0, named=True)["win"]
        1.0
    """
    asked = cards, played, dealer, start, starter, thrown, load_rules(rules)
    question = play_question(*asked, at_deal or None)
    if at_deal and start is None:
        tell_no_effect("--at-deal", "no score was given in --start")
    prizes = None if scale is None else parse_scale(scale)
    confidence = parse_level(level)
    trial = try_choices(question, against, prizes, deals, seed)
    point, rules, own = question.point, question.rules, question.position
    options, others = _options(question, trial, confidence), {}

    def rank(opponent: str, deals: int) -> pl.DataFrame:
        return _options(question, try_choices(question, opponent, prizes, deals, seed), confidence)

    if against is None and rules.players == 2:
        others = ranking.against_others(options, trial.deals, rank)
    return PegAdvice(
        cards=list(map(question.name, sorted(point.holdings[own].kept))),
        played=[((at - own) % rules.players, question.name(card)) for at, card in point.plays],
        count=point.play_so_far(rules).count,
        dealer=own == 0,
        start=question.start and str(question.start),
        options=options,
        notes=[*question.notes, *trial.notes],
        ranked_by=["net", *trial.prizes][-1],
        too_close=options["close"][1:].any(),
        against=trial.against,
        deals=trial.deals,
        scale=prizes and write_scale(prizes),
        level=confidence,
        against_others=others,
    )


def _options(question: Question, trial: Trial, level: float) -> pl.DataFrame:
    rollout, pile = trial.rollout, question.point.play_so_far(question.rules).pile
    legal = [card for (card,) in rollout.choices]
    samples = {"net": Samples(rollout.samples(net_points(rollout.pegged, question)))} | trial.prizes
    columns = {
        "card": list(map(question.name, legal)),
        "points": [peg_rank_points([one.rank for one in (*pile, card)]) for card in legal],
    }
    options = pl.DataFrame(columns | ranking.mean_columns(samples, level))
    by = list(reversed(samples))
    return ranking.ranked(options, by, samples[by[0]], level)
