"""Sentences that several studies use."""

from collections.abc import Iterable

from ....sim.storage.runs import Part
from ...render.wording import first_few
from ...stats.confidence import Level
from ...stats.estimates import FEWEST_FOR_WILSON, Estimate
from ...stats.paired import BLOCKS


def sampling(parts: Iterable[Part]) -> str:
    """How the cards were dealt, and so what the statistical sample is."""
    setups = [part.setup for part in parts]
    if (groups := {setup.group for setup in setups}) <= {1}:
        return "Every game was dealt fresh cards."
    unit = "series" if setups[0].series else "games"
    size = f" ({max(groups)} {unit})" if len(groups) == 1 else ""
    return (
        "Deals were duplicated: the same cards were played once in each distinct seating"
        f"{size}, which cancels much of their luck. That group, not the single game, "
        "is the statistical sample."
    )


def players_notes(parts: Iterable[Part]) -> list[str]:
    """What the players said of the rules. What several said, as in a sweep, is given once."""
    sayers: dict[str, dict[str, None]] = {}
    for part in parts:
        for note in part.notes:
            names = [one.name for one in part.setup.players if note.startswith(f"{one.name}: ")]
            said = note.removeprefix(f"{names[0]}: ") if names else note
            sayers.setdefault(said, {}).update(dict.fromkeys(names[:1]))
    return [f"{first_few([*names])}: {said}" if names else said for said, names in sayers.items()]


def about_intervals(level: Level) -> str:
    return (
        f"A ± or a range in brackets is a {level} interval: Wilson's for a rate (Clopper and "
        f"Pearson's under {FEWEST_FOR_WILSON} trials) and Student's for a mean, unless said "
        "otherwise. Each holds by itself, so among many figures about "
        f"{level.one_in} will miss. They cover the luck of the cards, and say nothing of how other "
        "players would fare."
    )


PAIRING = (
    "The matches were dealt the same cards, so a difference between two is known better than their "
    f"own intervals suggest. Its interval is Student's, over {BLOCKS} blocks of packs."
)


def against_even(share: Estimate, even: float) -> str:
    if not share.excludes(even):
        return "which these games cannot tell from an even share"
    return f"{'more' if share.value > even else 'less'} than an even share of {100 * even:.3g}%"
