"""A decision as a user types it: one's own cards, the role, the score and the play so far."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from .cards import Card
from .errors import InputError
from .fixed_cards import FixedCards, from_dealer, read_fixed_cards
from .notation import Cards, Position, as_text, parse_position, read_cards, split_starter
from .rules import KEPT, Rules, five_card_hint
from .starting_points import StartingPoint, role


class Question(NamedTuple):
    """One's own turn to throw or to play."""

    point: StartingPoint
    rules: Rules
    position: int  # one's own, from the dealer
    start: Position | None  # the score, if it was given
    suited: bool
    notes: list[str]

    @property
    def own_crib(self) -> bool:
        return self.position % self.rules.sides == 0

    def name(self, card: Card) -> str:
        """A card as the user knows it: with no suit if none was given."""
        return str(card) if self.suited else str(card)[0]


def throw_question(hand: Cards, dealer: bool | None, start: str | None, rules: Rules) -> Question:
    written = read_cards(hand)
    if len(written.cards) != rules.dealt:
        size = len(written.cards)
        raise InputError(
            f"A hand to throw from is {rules.dealt} cards, not {size}.{five_card_hint(size, rules)}"
        )
    position, seat = _read_board(dealer, start, rules)
    point, _ = read_fixed_cards([written.cards], None, rules).point(rules, seat, "", choosing=True)
    if position:
        point = replace(point, scores=from_dealer(position, seat))
    return Question(point, rules, -seat % rules.players, position, written.suited, [])


def play_question(
    kept: Cards,
    played: Cards,
    dealer: bool | None,
    start: str | None,
    starter: Card | str | None,
    thrown: Cards,
    rules: Rules,
    at_deal: bool | None = False,
) -> Question:
    """`start` is the score after any heels and the cards `played`, or `at_deal` before them.

    With None it is the later score unless it is too low for that, and a note says which.
    """
    kept = as_text(kept)
    held, cut = split_starter(kept)
    written = read_cards(held)
    # The six cards dealt, less the throw, say as much.
    as_dealt = len(written.cards) == rules.dealt == KEPT + len(read_cards(thrown).cards)
    if as_dealt:
        [left] = read_fixed_cards([held], None, rules, thrown=[thrown]).hands
        kept = " ".join(map(written.name, read_cards(left).cards)) + (f" cut {cut}" if cut else "")
    elif len(written.cards) != KEPT:
        raise InputError(
            f"Give the {KEPT} cards kept, played or not, and not {len(written.cards)}. "
            "A throw goes in --thrown."
        )
    position, seat = _read_board(dealer, start, rules)
    fixed = read_fixed_cards((), starter, rules, [kept], [thrown])
    # With three or four players, the cards laid show which of the others' seats is one's own.
    others = range(rules.players - 1, 0, -1) if seat and not position else [seat]
    point, notes = _own_turn(fixed, played, others, rules)
    if position:
        position, note = _score_now(position, seat, point, rules, at_deal)
        point, notes = point.at_scores_now(from_dealer(position, seat), rules), [*notes, *note]
    assert point.chooser is not None
    return Question(point, rules, point.chooser, position, written.suited, notes)


def _score_now(
    given: Position, seat: int, point: StartingPoint, rules: Rules, at_deal: bool | None
) -> tuple[Position, list[str]]:
    """With a note of how the score was read, if that matters. `point` is at no score."""
    pegged = point.scores_now(rules)
    gains = [pegged[(side - seat) % rules.sides] for side in range(rules.sides)]
    before, after = (
        Position(
            tuple(s + sign * g for s, g in zip(given.scores, gains, strict=True)), given.dealer
        )
        for sign in (-1, 1)
    )
    if at_deal is False or not any(gains):
        return given, []
    if at_deal or min(before.scores) < 0:
        check_scores(after, rules)
        return after, [f"{given} is taken as the score at the deal, which makes it {after} now."]
    return given, [
        f"{given} is taken as the score now, which makes it {before} at the deal. If it was "
        f"{given} at the deal, add --at-deal."
    ]


def _own_turn(
    fixed: FixedCards, played: Cards, dealers: Iterable[int], rules: Rules
) -> tuple[StartingPoint, list[str]]:
    """The point with the dealer in the first of these seats that makes it one's own turn."""
    errors = []
    for dealer in dealers:
        try:
            return fixed.point(rules, dealer, played, choosing=True)
        except InputError as error:
            who = role(-dealer % rules.players, rules)
            advice = f" You are {who}, and --played has everyone's cards up to your turn."
            errors.append(f"{error}{advice if 'turn of' in str(error) else ''}")
    raise InputError(errors[0])


def check_scores(start: Position, rules: Rules) -> None:
    if len(start.scores) != rules.sides:
        raise InputError(f"The position {start} needs {rules.sides} scores, one for each side.")
    if max(start.scores) >= rules.target:
        raise InputError(f"The position {start} is already won: the target is {rules.target}.")


def _read_board(
    dealer: bool | None, start: str | None, rules: Rules
) -> tuple[Position | None, int]:
    """The position, if there is one, and the dealer's seat counted from one's own."""
    if dealer not in (None, True, False):
        raise InputError(f"`dealer` must be True or False, not {dealer!r}.")
    if start is None:
        if dealer is None:
            raise InputError("Say whose crib it is: --dealer or --pone (in Python, `dealer=`).")
        return None, 0 if dealer else rules.players - 1
    position = parse_position(str(start))
    check_scores(position, rules)
    if rules.partners and dealer is not None and not dealer:
        # A star marks only a side, and this is its other seat: one's partner's, or on the right.
        return position, position.dealer + 2
    if dealer is not None and dealer != (position.dealer == 0):
        meant = Position(position.scores, 0 if dealer else rules.sides - 1)
        said, starred = ("dealer", "pone") if dealer else ("pone", "dealer")
        raise InputError(
            f"The star in {position} makes you {starred}, but you asked as {said}. Your own score "
            f"comes first and the star marks the dealer: as {said}, write {meant}."
        )
    return position, position.dealer
