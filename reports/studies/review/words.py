"""A review in sentences and in short tables."""

from typing import Any

from ....sim.game.rules import KEPT
from ....sim.observers.tally_names import FAR_FROM_TARGET
from ...render.sections import TextTable
from ...render.wording import counted, show
from .mistakes import HALVES, Mistake
from .statistics import ReviewStatistics

_IN_SUMMARY = 3  # mistakes of each decision

EXAMPLE_FIELDS = ("hand", "pile", "chosen", "better", "game", "deal")


def example_cells(mistake: Mistake) -> list[Any]:
    values = [(mistake.example or {}).get(name) for name in EXAMPLE_FIELDS]
    return [" ".join(value) if isinstance(value, list) else value for value in values]


def in_words(mistake: Mistake) -> str:
    """Its example: `after 7H 4D, holding 4C 9S KS, play 4C, not 9S`."""
    if not mistake.example:
        return "–"
    hand, pile, chosen, better, *_ = example_cells(mistake)
    verb = "throw" if mistake.decision == "discarding" else "play" if pile else "lead"
    again = verb == "lead" and len(mistake.example["hand"]) < KEPT
    when = f"after {pile}, " if pile else "on a new count, " if again else ""
    return f"{when}holding {hand}, {verb} {better}, not {chosen}"


def title(stats: ReviewStatistics) -> str:
    return f"Where {stats.strategy} loses points"


def notes(stats: ReviewStatistics) -> list[str]:
    lacking = not stats.run.finished and any(one.example is None for one in stats.mistakes)
    return ["Examples are found when the run is finished."] if lacking else []


def _answer(stats: ReviewStatistics) -> str:
    total, discarding, pegging = (stats.points_lost[k]["both"] for k in ("total", *HALVES))
    assert total
    if not stats.tallies["mistakes"].any():
        deals = counted(stats.moments.total("deals/*"), "deal")
        return f"{stats.strategy} loses nothing: in {deals} it chose as expert would."
    parts = f"{show(discarding)} in discarding and {show(pegging)} in pegging"
    if total.low > 0:
        return f"{stats.strategy} loses {show(total)} points a deal beside expert: {parts}."
    if total.high < 0:
        return f"{stats.strategy} makes more points a deal than expert: its losses are {parts}."
    return f"In all, {stats.strategy}'s loss is not clear of zero: a deal, it loses {parts}."


def findings(stats: ReviewStatistics) -> list[str]:
    found = [_answer(stats)]
    for one in stats.worst(1):
        choice = "throw" if one.decision == "discarding" else "card"
        example = f" For example: {in_words(one)}." if one.example else ""
        found.append(
            f"Its costliest {choice} in these games: as {one.role} it {one.habit} where "
            f"expert would not, which costs {show(one.cost)} points a deal in that role." + example
        )
    return found


def loss_rows(stats: ReviewStatistics) -> TextTable:
    rows = [[k.capitalize(), *map(show, by.values())] for k, by in stats.points_lost.items()]
    return [["Points lost a deal", "As dealer", "As pone", "Both"], *rows]


def summary(stats: ReviewStatistics) -> list[TextTable]:
    rows = [
        [f"As {one.role}, {one.habit}", show(one.cost), in_words(one)]
        for one in stats.worst(_IN_SUMMARY)
    ]
    headings = ["Costliest mistakes", "Points a deal", "For example"]
    return [loss_rows(stats), [headings, *rows]] if rows else [loss_rows(stats)]


def method(stats: ReviewStatistics) -> list[str]:
    return [
        f"{stats.strategy} played expert, with fresh cards for every game and the first deal "
        f"taken in turn. Only the {counted(stats.moments.total('deals/*'), 'deal')} that began "
        f"with both sides {FAR_FROM_TARGET} or more from the target are judged, and by points "
        "alone: giving up points for position counts as a loss.",
        "A throw loses what it falls short of expert's in mean hand, crib and pegging, by "
        "expert's tables. A card is priced by playing the same deal out twice against expert, "
        "with expert taking over just before the card and just after it. So the pegging loss "
        "is what expert would have pegged, net, with those four cards, less what was pegged.",
        f"A ± or a range in brackets is Student's {stats.level} interval, "
        "with the game as the sample. "
        "The mistakes are picked as the largest of many, so their intervals have Bonferroni's "
        "correction, and a card is listed only if its interval is clear of zero.",
    ]
