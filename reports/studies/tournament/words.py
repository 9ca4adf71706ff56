"""A tournament in sentences and in short tables."""

from collections.abc import Iterable
from math import isfinite

from ...render.sections import TextTable
from ...render.wording import (
    counted,
    decimals,
    first_few,
    hundredths,
    percent,
    rounded,
    rounded_percent,
    show,
)
from ...stats.paired import BLOCKS
from ...stats.ratings import gap_of
from ..shared.luck.words import luck_aside
from ..shared.words import about_intervals, sampling
from .statistics import TournamentStatistics

# With more entrants, the matrix is too wide for a terminal.
WIDEST_MATRIX = 12
_MISFITS_IN_SUMMARY = 5


def _spans(places: list[int]) -> str:
    """`2, 4-9`, from places in order."""
    starts = [k for k in places if k - 1 not in places]
    ends = [k for k in places if k + 1 not in places]
    return (
        ", ".join(f"{a}-{b}" if a < b else str(a) for a, b in zip(starts, ends, strict=True)) or "–"
    )


def title(stats: TournamentStatistics) -> str:
    count, opponent = len(stats.ratings), stats.opponent
    if opponent:
        return f"{counted(count - 1, 'strategy', 'strategies')} against {opponent}"
    return f"A tournament of {count} strategies"


def fitted_rate(stats: TournamentStatistics, name: str, other: str) -> str:
    """With the digits of the rate that it stands beside."""
    won = stats.head_to_head[name, other]
    return f"{hundredths(stats.fitted(name, other), decimals(50 * (won.high - won.low)))}%"


def fit_rows(stats: TournamentStatistics, pairs: Iterable[tuple[str, str]]) -> TextTable:
    """Each pairing's own result beside the ratings', as a win rate and on the Elo scale."""
    rows = [["Entrant", "Opponent", "Won", "Fitted", "Elo, own games", "Elo, fitted"]]
    for pair in pairs:
        won, own = stats.head_to_head[pair], gap_of(stats.head_to_head[pair])
        gaps = own if all(map(isfinite, own)) else None, stats.gaps[pair][0]
        rows.append([*pair, percent(won), fitted_rate(stats, *pair), *map(show, gaps)])
    return rows


def about_misfits(stats: TournamentStatistics) -> str:
    """Empty unless some pairing clearly differs from the ratings."""
    if not stats.misfits:
        return ""
    name, other = stats.misfits[0]
    own, fitted = stats.head_to_head[name, other], stats.fitted(name, other)
    won, given = percent(own), fitted_rate(stats, name, other)
    if abs(own.value - fitted) > 0.002:  # Any nearer, and they could round to the same figure.
        places = min(decimals(50 * (own.high - own.low)), 1)
        won, given = rounded_percent(own, fitted), f"{hundredths(fitted, places)}%"
    # The test is of the difference, from which the luck that the pairings share has cancelled.
    why = "" if own.excludes(fitted) else " (shared cards fix the difference better than the rate)"
    return (
        f"One scale does not fit: {len(stats.misfits):,} of {len(stats.head_to_head) // 2:,} "
        f"pairings clearly differ{'' if stats.misfits[1:] else 's'} from the ratings. Furthest "
        f"off, {name} won {won} against {other}, where the ratings give {given}{why}. A rating "
        "and its interval are for this field as a whole, so judge two players by their own games."
    )


def notes(stats: TournamentStatistics) -> list[str]:
    known = stats.ratings | stats.dropped
    waiting = [player.name for player in stats.run.players if player.name not in known]
    notes = [f"No games yet, so not rated: {first_few(waiting)}."] if waiting else []
    notes += [about_misfits(stats)] if stats.misfits else []
    for name, why in stats.dropped.items():
        notes.append(f"Dropped {name}: {why.removeprefix(name).lstrip(': ')}")
    return notes


def findings(stats: TournamentStatistics) -> list[str]:
    best, second, *_ = names = list(stats.ratings)
    tied = [name for name in names[1:] if name not in stats.clear_of(best)]
    if tied:
        rivals = first_few(tied)
        found = [f"{best} is rated highest of {len(names)}, but not clearly above {rivals}."]
    else:
        gap = rounded(stats.gaps[best, second][0], interval=True)
        found = [f"{best} is the best of {len(names)}: {gap} Elo points above {second}."]
    found[0] = f"{found[0][:-1]}{luck_aside(any(cell.is_fitted for cell in stats.cells))}."
    if not tied and (own := stats.head_to_head.get((best, second))):
        found[0] += f" It won {rounded_percent(own, 0.5)} of the games between them."
    if opponent := stats.opponent:
        better = sum(loser == opponent for _, loser in stats.beats)
        found[0] = (f"By games against {opponent}, " if best != opponent else "") + found[0]
        found.append(
            f"Of {len(names) - 1} entered, {better} clearly beat {opponent} and "
            f"{len(stats.beats) - better} clearly lose to it."
        )
    held = sum(holds for _, holds in stats.gaps.values())
    if len(names) > 2:
        some = {0: "none", len(stats.gaps): "all"}.get(held, f"{held:,}")
        found.append(
            f"The order is clear for {some} of the {len(stats.gaps):,} pairs of players, allowing "
            "for how many were compared."
        )
    found += [f"No single ranking fits: {_ring(ring)}." for ring in stats.cycles]
    if not stats.cycles and not opponent and len(names) > 2:
        found.append("No players clearly beat each other in a circle, as in rock, paper, scissors.")
    if stats.dropped:
        found.append(f"Dropped after failing: {first_few(list(stats.dropped))}.")
    return found


def _ring(ring: list[str]) -> str:
    return f"{ring[0]} beats " + ", which beats ".join([*ring[1:], ring[0]])


def summary(stats: TournamentStatistics) -> list[TextTable]:
    names = list(stats.ratings)
    points = f"Game points ({stats.run.settings['scale']})"
    rows = [["", "Entrant", "Elo", "Games won", points, "Clearly above ranks"]]
    for place, (name, rating) in enumerate(stats.ratings.items(), 1):
        results = [percent(stats.win_rate(name)), show(stats.game_points(name))]
        below = _spans([names.index(other) + 1 for other in stats.clear_of(name)])
        rows.append([str(place), name, show(rating, signed=True), *results, below])
    if stats.adjusted:
        rows[0][2:4] = "Elo, adjusted", "Elo as played", "Games won, adjusted"
        for row, name in zip(rows[1:], names, strict=True):
            row.insert(3, show(stats.as_played.ratings[name], signed=True))
    tables = [rows]
    if not stats.opponent and len(names) <= WIDEST_MATRIX:
        matrix = [
            [f"{k} {name}", *(matrix_cell(stats, name, other) for other in names)]
            for k, name in enumerate(names, 1)
        ]
        tables.append(
            [
                [f"% won against{luck_aside(stats.adjusted)}", *map(str, range(1, len(names) + 1))],
                *matrix,
            ]
        )
    if stats.misfits:
        tables.append(fit_rows(stats, stats.misfits[:_MISFITS_IN_SUMMARY]))
    if stats.cycles:
        tables.append([["Cycles"], *([_ring(ring)] for ring in stats.cycles)])
    return tables


def matrix_cell(stats: TournamentStatistics, name: str, other: str) -> str:
    won = stats.head_to_head.get((name, other))
    return hundredths(won.value, stats.decimal_places) if won else "–"


def method(stats: TournamentStatistics) -> list[str]:
    return [
        sampling(stats.run.parts.values()),
        about_intervals(stats.level),
        "Ratings are a Bradley-Terry fit. Every pairing played the same cards, so their "
        f"results are correlated: the packs are sorted into {BLOCKS} blocks, and the ratings' "
        "intervals come from how the blocks differ. Gaps, the wins that make a cycle, and each "
        "pairing's difference from the ratings are tested with Holm's correction.",
    ]
