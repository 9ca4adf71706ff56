"""A game's record, told as one would follow it at the table."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count, zip_longest
from textwrap import TextWrapper
from typing import Any, NamedTuple

from ..game.cards import Card
from ..game.errors import InputError
from ..game.names import seat_names, title_of
from ..game.rule_files import RulesLike, load_rules
from ..game.rules import KEPT, MOST_COUNT, Rules
from ..game.scoring import Item, hand_items, play_items


def narrate(record: dict[str, Any], rules: RulesLike = "standard") -> str:
    """Tell a game as one would follow it at the table.

    Args:
        record: A game from `replay`.
        rules: Those that it was played under.

    Returns:
        The text, deal by deal.

    Example:
        >>> from criblab.sim import narrate, replay
        >>> [game] = replay(["schell", "greedy"], 0, seed=1)
        >>> narrate(game).splitlines()[0]
        'Game 0: schell against greedy'
    """
    rules, final = load_rules(rules), record["deals"][-1]["scores"]
    table = len(record["players"]), len(final), max(final)
    if table != (rules.players, rules.sides, rules.target):
        raise _other_rules(rules)
    names, title = seat_names(record), title_of(record)
    sides = [" & ".join(names[side :: rules.sides]) for side in range(rules.sides)]
    lines, scores = [f"{title}: {' against '.join(sides)}"], list(record["start"])
    if "cut" in record:
        cuts = [f"{name} {card}" for name, card in zip(names, record["cut"], strict=True) if card]
        lines.append(f"The cut for first deal: {', '.join(cuts)}")
    for number, deal in enumerate(record["deals"], 1):
        lines += ["", f"Deal {number}: {names[deal['dealer']]} deals at {_board(scores)}"]
        lines += _tell_deal(deal, names, scores, rules)
    result = final_score(scores, rules)
    return "\n".join([*lines, "", f"Won by {sides[record['winner']]}, {result}."])


def final_score(scores: Sequence[int], rules: Rules) -> str:
    """The winner's first, as in `121-88, a skunk`."""
    skunk = ", a skunk" * (min(scores) <= rules.skunk_line)
    skunk = ", a double skunk" if min(scores) <= rules.double_skunk_line else skunk
    return _board(sorted(scores, reverse=True)) + skunk


def _other_rules(rules: Rules) -> InputError:
    return InputError(
        f"This game's rules were not {rules}: pass its own, as narrate(record, rules)."
    )


def _board(scores: Sequence[int]) -> str:
    return "-".join(map(str, scores))


def _listed(items: Sequence[Item]) -> str:
    totals: dict[str, int] = {}
    for item in items:
        totals[item.name] = totals.get(item.name, 0) + item.points
    plural = {
        name: "s" if times > 1 else "" for name, times in Counter(i.name for i in items).items()
    }
    return ", ".join(f"{name}{plural[name]} {points}" for name, points in totals.items())


def _worths(deal: dict[str, Any], what: str, place: int, indent: int) -> list[str]:
    """Lines for what each choice was worth, in a record that has them."""

    def written(worth: Any) -> str:
        if isinstance(worth, list):
            return f"({', '.join(map(written, worth))})"
        return f"{float(worth):z.4g}"

    worths = ("worths" in deal and deal["worths"][what][place]) or {}
    # A line may break only between choices.
    text = ", ".join(f"{c} {written(w)}".replace(" ", "\u00a0") for c, w in worths.items())
    wrapper = TextWrapper(96, f"{'':{indent}}worth: ", " " * (indent + 7), break_on_hyphens=False)
    return [line.replace("\u00a0", " ") for line in wrapper.wrap(text)]


def _tell_deal(
    deal: dict[str, Any], names: list[str], scores: list[int], rules: Rules
) -> Iterator[str]:
    width, starter = max(map(len, names)), deal["starter"]
    kept = [
        [c for c in h if c not in d] for h, d in zip(deal["hands"], deal["discards"], strict=True)
    ]
    for seat, (name, hand, throw) in enumerate(zip(names, kept, deal["discards"], strict=True)):
        yield f"  {name:<{width}}  keeps {' '.join(hand)}, throws {' '.join(throw)}"
        yield from _worths(deal, "discards", seat, width + 6)
    extra = "".join(f"; {card} goes from the pack to the crib" for card in deal["crib_extra"])
    yield f"  The starter is {starter}{extra}"
    plays = count()
    for seat, what, cards, total, items, points, missed, after in scorings(deal, scores, rules):
        told = {"heels": "his heels", "muggins": "calls muggins"}.get(what)
        told = f"plays {cards[0]} for {total}" if what == "pegging" else told
        told = told or f"{what} {' '.join(cards)}"
        moved = f"{f'+{points}':>4}  {_board(after):<{4 * rules.sides}}" if points or missed else ""
        why = _listed(items) + (f"; overlooks {missed}" if missed else "")
        yield f"  {names[seat]:<{width}}  {told:<17}{moved} {why}".rstrip()
        if what == "pegging":
            yield from _worths(deal, "plays", next(plays), width + 6)
        scores[:] = after


class Scoring(NamedTuple):
    """A card laid, a hand or crib shown, his heels or a call of muggins."""

    seat: int
    what: str
    cards: list[str]
    total: int  # the count, in the play
    items: Sequence[Item]
    points: int
    missed: int
    scores: tuple[int, ...]  # after it


def scorings(deal: dict[str, Any], before: Sequence[int], rules: Rules) -> Iterator[Scoring]:
    """What happened in a deal of a record, in order, with what each score was for."""
    thrown, scores = [card for throw in deal["discards"] for card in throw], list(before)
    plays, pile, pegged = enumerate(deal["plays"], 1), [], deal["pegged"]
    for (seat, what, points), following in zip_longest(pegged, pegged[1:]):
        if what == "missed":
            continue
        missed = following[2] if following and following[1] == "missed" else 0
        cards, total, items = [], 0, []
        if what == "pegging":
            turn, (_, card) = next(plays)
            play = play_items(pile := [*pile, card])[-1]
            cards, total, items = [card], play.count, list(play.items)
            if go := points + missed - play.points:
                items.append(Item("last card" if turn == KEPT * rules.players else "go", go, ()))
            pile = [] if go or total == MOST_COUNT else pile
        elif what in ("hand", "crib"):
            kept = [card for card in deal["hands"][seat] if card not in thrown]
            cards = sorted(thrown + deal["crib_extra"], key=Card) if what == "crib" else kept
            items = hand_items(cards, deal["starter"], crib=what == "crib", rules=rules)
            if sum(item.points for item in items) != points + missed:
                raise _other_rules(rules)
        side = seat % rules.sides
        scores[side] = min(scores[side] + points, rules.target)
        yield Scoring(seat, what, cards, total, items, points, missed, tuple(scores))
