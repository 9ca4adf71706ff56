"""A sweep in sentences and in a short table."""

from itertools import combinations
from math import comb
from typing import Any

from ...render.sections import TextTable
from ...render.wording import counted, percent, rounded, rounded_percent, show
from ...stats.estimates import percentage_points
from ...stats.ratings import BLOCKS
from ..shared.luck.words import about_luck, if_fitted, luck_aside, unfitted_notes
from ..shared.words import about_intervals, about_pairing, sampling
from .statistics import HEADINGS, Step, SweepStatistics

_UNITS: dict[str, str] = dict.fromkeys(("target", "heels", "head_start"), "points")
_UNITS |= dict.fromkeys(("skunk", "double_skunk"), "margin in points")
_UNITS |= dict.fromkeys(("overlook", "notice"), "share of combinations")


def as_written(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def over_with_unit(stats: SweepStatistics) -> str:
    """A strategy's own parameter has no unit that we know, even if it is named as a rule is."""
    ours = not stats.run.settings["varied"] or stats.over in ("overlook", "notice")
    return f"{stats.over} ({_UNITS[stats.over]})" if ours and stats.over in _UNITS else stats.over


def whose_rate(stats: SweepStatistics) -> str:
    if stats.self_play:
        return "the dealer" if stats.steps[0].stats.setup.start else "the first dealer"
    return stats.steps[0].sides[stats.side]


def _at(stats: SweepStatistics, step: Step) -> str:
    return f"{stats.over}={as_written(step.value)}"


def title(stats: SweepStatistics) -> str:
    sides = stats.steps[0].sides
    players = stats.run.players[0].name if stats.self_play else " against ".join(sides)
    return f"A sweep of {stats.over}: {players}"


def findings(stats: SweepStatistics) -> list[str]:
    steps, who = stats.steps, whose_rate(stats)
    aside = if_fitted(*(step.adjusted for step in steps))
    if len(steps) == 1:
        wins = rounded_percent(steps[0].rate, interval=True)
        return [f"At {_at(stats, steps[0])}, {who} wins {wins} of games{aside}."]
    low, *_, high = ranked = sorted(steps, key=lambda step: step.rate.value)
    # The highest and the lowest are picked after looking, so every pair counts as a comparison.
    pairs = comb(len(steps), 2)

    def above(a: Step, b: Step) -> bool:
        return stats.gap(a, b, comparisons=pairs).low > 0

    ends = [f"{rounded_percent(step.rate)} at {_at(stats, step)}" for step in (low, high)]
    spread = f"{who} wins from {ends[0]} to {ends[1]}{aside}"
    if not any(above(b, a) for a, b in combinations(ranked, 2)):
        return [f"These games show no clear effect of {stats.over} on this win rate: {spread}."]
    # On shared cards a gap can be clear although the two rates round to the same figure.
    gap = rounded(percentage_points(stats.gap(high, low, comparisons=pairs)), interval=True)
    found = [f"The value of {stats.over} matters: {spread}, a gap of {gap} percentage points."]
    if close := [step for step in ranked[:-1] if not above(high, step)]:
        rivals = counted(len(close), "other value") if close[1:] else _at(stats, close[0])
        found.append(f"The highest, at {_at(stats, high)}, cannot be told from {rivals}.")
    elif len(steps) > 2:
        found.append(f"The win rate at {_at(stats, high)} is clearly above all the others.")
    return found


def summary(stats: SweepStatistics) -> list[TextTable]:
    own = not stats.self_play
    wins = "Games won" if own else HEADINGS["first_dealer_win_rate"]
    rows = [[stats.over, wins + luck_aside(stats.is_adjusted), "Change (% points)"]]
    shown = [*(["first_dealer_win_rate"] if own else []), "skunk_rate", "deals_per_game"]
    rows[0] += [HEADINGS[name] for name in shown]
    for step, change in zip(stats.steps, stats.changes, strict=True):
        overall = step.shown()
        rows.append([as_written(step.value), percent(step.rate)])
        rows[-1].append(show(change and percentage_points(change), signed=True))
        rows[-1] += [show(overall[name], "%" if name.endswith("rate") else "") for name in shown]
    if stats.is_adjusted:
        played = ["As played", *(percent(step.rate) for step in stats.as_played.steps)]
        rows = [[*row[:3], cell, *row[3:]] for row, cell in zip(rows, played, strict=True)]
    return [rows]


def method(stats: SweepStatistics) -> list[str]:
    pairing = about_pairing(all(step.wins for step in stats.steps))
    if adjusted := [step.adjusted for step in stats.steps if step.adjusted]:
        pairing = f"The interval of an adjusted change is Student's, over {BLOCKS} blocks of packs."
    setups, gains = [one.part.setup for one in adjusted], (one.worth() for one in adjusted)
    return [
        sampling(stats.run.parts.values()),
        about_intervals(stats.level),
        "Every value was played on the same cards, so a change between two values is known "
        "better than their own intervals suggest. "
        f"{pairing} "
        "The findings allow for having compared every pair of values (Bonferroni).",
        *([about_luck(stats.run, setups, gains)] if adjusted else []),
    ]


def notes(stats: SweepStatistics) -> list[str]:
    notes = list(unfitted_notes([step.adjusted for step in stats.steps if step.adjusted]))
    if all(step.stats.measures_seat() for step in stats.steps):
        return notes
    return [
        *notes,
        "One side always dealt first, so the first dealer's win rate mixes its skill with the "
        "deal's worth: see --first-deal rotate.",
    ]
