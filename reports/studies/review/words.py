"""A review in sentences and in short tables."""

from typing import Any

from ....sim.game.rules import KEPT
from ....sim.observers.tally_names import FAR_FROM_TARGET
from ...render.sections import TextTable
from ...render.wording import counted, listed, rounded, show
from ...stats.estimates import negated
from .mistakes import HALVES, Mistake
from .statistics import ReviewStatistics

_HABITS_IN_SUMMARY, _MISTAKES_IN_SUMMARY = 6, 3
ABOUT_THROWS = (
    "A throw's price assumes expert's pegging afterwards: for a player who pegs otherwise, the "
    "best throw can differ."
)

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
    if mistake.role == "both" and mistake.decision == "discarding":
        when = f"as {mistake.example['role']}, "
    return f"{when}holding {hand}, {verb} {better}, not {chosen}"


def title(stats: ReviewStatistics) -> str:
    return f"Where {stats.strategy} loses points"


def notes(stats: ReviewStatistics) -> list[str]:
    found = []
    if untraced := stats.untraced:
        found.append(
            f"More games are needed to say which choices lose the points in {listed(untraced)}: "
            "those that are clear so far account for under half."
        )
    if stats.tallies["mistakes"].any() and "habits" not in stats.tallies:
        found.append(
            "This run did not count wide habits. Extend it by any number of games to do so."
        )
    if any(one.decision == "discarding" for one in stats.habits or stats.mistakes):
        found.append(ABOUT_THROWS)
    listing = [*stats.clear_habits, *stats.mistakes]
    if not stats.run.finished and any(one.example is None for one in listing):
        found.append("Examples are found when the run is finished.")
    return found


def share_of_loss(stats: ReviewStatistics, some: list[Mistake]) -> str:
    share = stats.share(some)
    return "–" if share is None else f"{share:z.0%}"


def _answer(stats: ReviewStatistics) -> str:
    total, discarding, pegging = (stats.points_lost[k]["both"] for k in ("total", *HALVES))
    assert total
    if not stats.tallies["mistakes"].any():
        deals = counted(stats.moments.total("deals/*"), "deal")
        return f"{stats.strategy} loses nothing: in {deals} it chose as expert would."
    parts = f"{rounded(discarding)} in discarding and {rounded(pegging)} in pegging"
    if total.low > 0:
        lost = rounded(total, interval=True)
        return f"{stats.strategy} loses {lost} points a deal beside expert: {parts}."
    if total.high < 0:
        gained = rounded(negated(total), interval=True)
        return f"{stats.strategy} makes {gained} more points a deal than expert. It loses {parts}."
    return (
        f"These games do not show that {stats.strategy} loses anything in all: its points lost a "
        f"deal are {parts}."
    )


def findings(stats: ReviewStatistics) -> list[str]:
    found = [_answer(stats)]
    for one in stats.worst(stats.habits, 1):
        found.append(
            f"Its costliest habit in these games is that it {one.habit}, at {rounded(one.cost)} "
            f"points a deal.{_for_example(one)}"
        )
    for one in stats.worst(stats.mistakes, 1):
        choice = "throw" if one.decision == "discarding" else "card"
        found.append(
            f"Its costliest single {choice} comes as {one.role}, when it {one.habit} and expert "
            f"would not. That costs {rounded(one.cost)} points a deal as {one.role}."
            f"{_for_example(one)}"
        )
    return found


def _for_example(mistake: Mistake) -> str:
    return f" For example: {in_words(mistake)}." if mistake.example else ""


def sentence_case(habit: str) -> str:
    return habit[0].upper() + habit[1:]


def loss_rows(stats: ReviewStatistics) -> TextTable:
    rows = [[k.capitalize(), *map(show, by.values())] for k, by in stats.points_lost.items()]
    return [["Points lost a deal", "As dealer", "As pone", "Both"], *rows]


def summary(stats: ReviewStatistics) -> list[TextTable]:
    tables = [loss_rows(stats)]
    if habits := stats.worst(stats.habits, _HABITS_IN_SUMMARY):
        rows = [
            [sentence_case(one.habit), show(one.cost), share_of_loss(stats, [one]), in_words(one)]
            for one in habits
        ]
        if rest := [one for one in stats.habits if one not in habits]:
            others = f"{sum(one.cost.value for one in rest):z.2f}", share_of_loss(stats, rest)
            rows.append(["All others", *others, ""])
        tables.append([["Costliest habits", "Points a deal", "Share", "For example"], *rows])
    if mistakes := stats.worst(stats.mistakes, _MISTAKES_IN_SUMMARY):
        rows = [
            [
                f"As {one.role}, {one.habit}",
                show(one.cost),
                share_of_loss(stats, [one]),
                in_words(one),
            ]
            for one in mistakes
        ]
        tables.append([["Costliest single choices", "In that role", "Share", "For example"], *rows])
    return tables


def method(stats: ReviewStatistics) -> list[str]:
    return [
        f"{stats.strategy} played expert, with fresh cards for every game and the first deal "
        f"taken in turn. Only the {counted(stats.moments.total('deals/*'), 'deal')} that began "
        f"with both sides {FAR_FROM_TARGET} or more from the target are judged, and by points "
        "alone: giving up points for position counts as a loss.",
        "A throw loses what it falls short of expert's in mean hand, crib and pegging, by "
        f"expert's tables. {ABOUT_THROWS} "
        "A card is priced by playing the same deal out twice against expert, "
        "with expert taking over just before the card and just after it. So the pegging loss "
        "is what expert would have pegged, net, with those four cards, less what was pegged.",
        f"A ± or a range in brackets is Student's {stats.level} interval, "
        "with the game as the sample. "
        "Habits and single choices are picked as the largest of many, so their intervals have "
        "Bonferroni's correction, and a card is listed only if its interval is clear of zero.",
    ]
