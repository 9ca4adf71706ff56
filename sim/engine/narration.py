"""A game's record, told as one would follow it at the table."""

from collections import Counter
from collections.abc import Iterator, Sequence
from textwrap import TextWrapper
from typing import Any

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
    lowest = min(scores)
    skunk = ", a skunk" if lowest <= rules.skunk_line else ""
    skunk = ", a double skunk" if lowest <= rules.double_skunk_line else skunk
    result = _board(sorted(scores, reverse=True))
    return "\n".join([*lines, "", f"Won by {sides[record['winner']]}, {result}{skunk}."])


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
    crib = sorted(
        [card for throw in deal["discards"] for card in throw] + deal["crib_extra"], key=Card
    )
    plays, pile, pegged = enumerate(deal["plays"], 1), [], deal["pegged"]
    for (seat, what, points), following in zip(pegged, [*pegged[1:], None], strict=True):
        if what == "missed":
            continue
        missed = following[2] if following and following[1] == "missed" else 0
        told, items = {"heels": "his heels", "muggins": "calls muggins"}.get(what, ""), []
        worths = []
        if what == "pegging":
            turn, (_, card) = next(plays)
            worths = _worths(deal, "plays", turn - 1, width + 6)
            pile.append(card)
            play = play_items(pile)[-1]
            told, items = f"plays {pile[-1]} for {play.count}", play.items
            if go := points + missed - play.points:
                items = [
                    *items,
                    Item("last card" if turn == KEPT * rules.players else "go", go, ()),
                ]
            pile = [] if go or play.count == MOST_COUNT else pile
        elif what in ("hand", "crib"):
            cards = crib if what == "crib" else kept[seat]
            told = f"{what} {' '.join(cards)}"
            items = hand_items(cards, starter, crib=what == "crib", rules=rules)
            if sum(item.points for item in items) != points + missed:
                raise _other_rules(rules)
        side = seat % rules.sides
        scores[side] = min(scores[side] + points, rules.target)
        moved = (
            f"{f'+{points}':>4}  {_board(scores):<{4 * rules.sides}}" if points or missed else ""
        )
        why = _listed(items) + (f"; overlooks {missed}" if missed else "")
        yield f"  {names[seat]:<{width}}  {told:<17}{moved} {why}".rstrip()
        yield from worths
