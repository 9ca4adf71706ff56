"""Advice on one hand: every throw, ranked."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import pstdev
from typing import Any

import numpy as np
import polars as pl

from ..sim.engine.setup import check_start
from ..sim.game.cards import PACK, Card
from ..sim.game.errors import InputError
from ..sim.game.notation import Cards, Position, parse_position, read_cards
from ..sim.game.rule_files import RulesLike, load_rules
from ..sim.game.rules import Rules
from ..sim.game.scoring import hand_score
from ..sim.game.starting_points import Holding, StartingPoint
from ..sim.kernels.discarding import hand_totals, rank_totals, throw_slots
from ..sim.kernels.show_tables import number
from .baselines import schell_table
from .champion import Champion, throw_chances
from .champion.model import MOST_NEEDED
from .expert import Expert, throw_means
from .rollouts import roll_out, win_chances

ROLLOUTS, ROLLOUT_SEED = 10_000, 121

_STYLES = {"hand": ".2f", "crib": ".2f", "pegging": "+z.2f", "total": "z.2f", "spread": ".2f"}
_STYLES |= {"least": "d", "most": "d", "win": ".2%", "win_error": ".2%"}
_HEADINGS = {"win_error": "±"}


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
            deviation over the cuts, `spread`, with its `least` and its `most`; and, from a
            position, the chance to `win`, whose 95% interval is `win_error` either way.
        notes: What the advice assumes, and where it is in doubt.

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
        options = self.options.to_dicts()
        rows = [
            {name: _cell(name, v) for name, v in one.items() if v is not None} for one in options
        ]
        rows.insert(0, {name: _HEADINGS.get(name, name.capitalize()) for name in rows[0]})
        widths = {name: max(len(row[name]) for row in rows) for name in rows[0]}
        lines = [
            "  ".join(f"{row[k]:{'>' if k in _STYLES else '<'}{widths[k]}}" for k in row)
            for row in rows
        ]
        crib = "your crib" if self.dealer else "the opponent's crib"
        where = f" at {self.start}" if self.start else ""
        answer = f"From {' '.join(self.cards)}{where}, throw {rows[1]['discard']} to {crib}."
        total = f"hand {'plus' if self.dealer else 'less'} crib"
        total += ", plus net pegging" if "pegging" in widths else ""
        key = f"Mean points. Total is {total}. Spread is the hand's standard deviation."
        if "win_error" in widths:
            key += f"\nWin is against champion, from {ROLLOUTS:,} deals a throw; "
            key += "± is a 95% interval."
        return "\n".join([answer, "", *lines, "", key, *(f"Note: {one}" for one in self.notes)])


def _cell(column: str, value: Any) -> str:
    return format(value, _STYLES[column]) if column in _STYLES else " ".join(value)


def discard(
    cards: Cards,
    *,
    dealer: bool | None = None,
    start: str | None = None,
    rules: RulesLike = "standard",
) -> Advice:
    """Rank every throw. The first is the one that `expert` makes, or `champion` from a position.

    Args:
        cards: The hand as dealt, in any notation that `parse_cards` reads.
        dealer: Whether the crib is one's own. With `start` it may be left out.
        start: The position, such as `"100-91*"`: one's own score first, the star on the dealer.
        rules: A preset's name, a TOML file or a `Rules`.

    Returns:
        An `Advice`, with the mean points of every throw and, from a position, its chance to win.

    Example:
        >>> from criblab.strategies import discard
        >>> discard("5H 5D 6C 7S KD 2C", dealer=True).options["discard"][0].to_list()
        ['2C', 'KD']
    """
    rules, written = load_rules(rules), read_cards(cards)
    hand = sorted(written.cards)
    if len(hand) != rules.dealt:
        raise InputError(f"A hand to throw from is {rules.dealt} cards, not {len(hand)}.")
    position = None if start is None else _read_position(start, rules)
    dealer = _whose_crib(dealer, position)
    held, own_crib = np.array([[card.index for card in hand]], np.int16), np.array([dealer])
    notes = [(Champion() if position else Expert()).prepare(rules)]
    if rules.players == 2:
        *columns, [best] = throw_means(held, own_crib, rules)
    else:
        *columns, [best] = _schell_means(held, dealer, rules)
    means = dict(zip(("hand", "crib", "pegging", "total"), (c[0] for c in columns), strict=True))
    chances = {}
    if position:
        found = throw_chances(held, own_crib, np.array([position.scores], np.int16), rules)
        win, error, best = found.chance[0].astype(float), [None] * len(means["hand"]), found.best[0]
        if rules.target - min(position.scores) <= MOST_NEEDED:
            win, error = _play_out(hand, position, rules)
            if (win - error).max() > win[best] + error[best]:
                notes.append(
                    "The first throw is champion's, but another wins more when played out."
                )
        chances = {"win": win, "win_error": pl.Series(error, dtype=pl.Float64)}
    if not written.suited:
        notes.append("Ranks alone were given: no hand is a flush, and a jack has its usual nobs.")
    thrown = [[hand[slot] for slot in slots] for slots in throw_slots(rules.dealt)]
    kept = [[card for card in hand if card not in throw] for throw in thrown]
    names = {
        column: [list(map(written.name, cards)) for cards in choices]
        for column, choices in (("discard", thrown), ("keep", kept))
    }
    options = pl.DataFrame(names | means | _spreads(kept, hand, rules) | chances)
    # The players' tables are rounded, so of two throws that all but tie they may take either.
    order = pl.int_range(pl.len()) == int(best), *(["win"] if position else []), "total"
    options = options.sort(order, descending=True, maintain_order=True)
    # Without suits, throws of the same ranks are one throw.
    options = options.filter(pl.col("discard").list.join(" ").is_first_distinct())
    where = str(position) if position else None
    return Advice(list(map(written.name, hand)), dealer, where, options, list(filter(None, notes)))


def _play_out(hand: list[Card], start: Position, rules: Rules) -> tuple[np.ndarray, np.ndarray]:
    own = start.dealer
    holdings = (*[Holding()] * own, Holding(tuple(hand)))
    point = StartingPoint(start.scores[own:] + start.scores[:own], holdings, chooser=own)
    [rollout] = roll_out([point], rules=rules, deals=ROLLOUTS, seed=ROLLOUT_SEED)
    wins = win_chances(rollout, own, rules)
    return wins.mean(1), np.maximum(1.96 * wins.std(1) / np.sqrt(ROLLOUTS), 3 / ROLLOUTS)


def _read_position(start: str, rules: Rules) -> Position:
    if rules.players != 2:
        raise InputError(f"Chances of winning are known for two players, not {rules.players}.")
    position = parse_position(str(start))
    check_start(position, rules)
    return position


def _whose_crib(dealer: bool | None, position: Position | None) -> bool:
    if dealer not in (None, True, False):
        raise InputError(f"`dealer` must be True or False, not {dealer!r}.")
    if position is None:
        if dealer is None:
            raise InputError("Say whose crib it is: --dealer or --pone (in Python, `dealer=`).")
        return bool(dealer)
    if dealer is not None and dealer != (position.dealer == 0):
        meant = Position(position.scores, 1 - position.dealer)
        said, starred = ("dealer", "pone") if dealer else ("pone", "dealer")
        raise InputError(
            f"The star in {position} makes you {starred}, but you asked as {said}. Your own score "
            f"comes first and the star marks the dealer: as {said}, write {meant}."
        )
    return position.dealer == 0


def _schell_means(held: np.ndarray, own_crib: bool, rules: Rules) -> tuple[Any, ...]:
    """As `throw_means`, for three or four players. Their pegging has no table."""
    table, ranks, cuts = schell_table(rules.dealt), number(held >> 2), 52 - rules.dealt
    crib = table.values[int(own_crib), ranks] - table.point * rank_totals(rules.dealt)[ranks]
    hand = table.point * hand_totals(np.ascontiguousarray(held.T), rules)
    means = np.stack([hand, abs(crib), hand + crib]) / (table.point * cuts)
    return *means[:2], [[None] * hand.size], means[2], means[2].argmax(axis=1)


def _spreads(kept: Sequence[list[Card]], dealt: list[Card], rules: Rules) -> dict[str, list[Any]]:
    cuts = [card for card in PACK if card not in dealt]
    scores = [[hand_score(hand, cut, rules=rules) for cut in cuts] for hand in kept]
    measures = {"spread": pstdev, "least": min, "most": max}
    return {name: list(map(measure, scores)) for name, measure in measures.items()}
