"""How often big hands and cribs come in a whole game."""

from collections.abc import Iterator
from typing import NamedTuple

from ....sim.observers.tally_names import BIG_HANDS, SHOWS
from ...stats.estimates import Estimate, rate
from .statistics import MatchStatistics


class BigHands(NamedTuple):
    show: str  # "hand" or "crib"
    least: int
    player: int | None  # None for any of them
    counted: int
    games: Estimate  # the share with at least one


def big_hands(stats: MatchStatistics) -> Iterator[BigHands]:
    """Nothing, for a run that was stored without their tally."""
    tallies = stats.part.tallies
    if "big_hands" not in tallies:
        return
    for show, seen in zip(SHOWS, tallies["big_hand_counts"], strict=True):
        for least in BIG_HANDS:
            for player in (*range(stats.rules.players), None):
                who, counts = ("any", seen) if player is None else (player, seen[player])
                games = rate(tallies["big_hands"], f"{show}/{who}/{least}", level=stats.level)
                assert games
                yield BigHands(show, least, player, int(counts[..., least:].sum()), games)


def at_the_table(stats: MatchStatistics) -> dict[tuple[str, int], BigHands]:
    """By show and least points, those of all the players together."""
    return {(one.show, one.least): one for one in big_hands(stats) if one.player is None}


def size_name(show: str, least: int) -> str:
    return f"{show} of {least}{'' if least == BIG_HANDS[-1] else ' or more'}"


def one_game_in(share: Estimate) -> str:
    """`1 in 14`, or `1 in 9,000 to 31,000` where the interval does not round to one figure."""
    if not share.value:
        return "none seen"
    fewest, usual, most = (float(f"{1 / end:.2g}") for end in (share.high, share.value, share.low))
    shown = [f"{games:,.{int(games < 10)}f}" for games in (fewest, usual, most)]
    close = max(share.high - share.value, share.value - share.low) < 0.05 * share.value
    return f"1 in {shown[1]}" if close else f"1 in {shown[0]} to {shown[2]}"
