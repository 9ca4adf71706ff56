"""What a result says of its adjustment for luck."""

from collections.abc import Iterable
from statistics import median

from .....sim.engine.setup import Setup
from .....sim.storage.runs import Run
from ....render.wording import listed
from .references import (
    BASE,
    DEFAULT_REFERENCE,
    EXPERT,
    OPPONENT,
    SELF,
    stored_luck,
    stored_references,
)

_WHO = {
    BASE: "its base",
    EXPERT: EXPERT,
    OPPONENT: f"the opponent's built-in, or else {DEFAULT_REFERENCE}",
}


def luck_aside(adjusted: object, space: str = " ") -> str:
    """What follows a figure in a sentence, if it is adjusted."""
    return f",{space}adjusted for luck" if adjusted else ""


def references_in_words(run: Run) -> dict[str, str]:
    """Who plays each player's extra deals."""
    luck, found = stored_luck(run), {}
    assert luck
    for k, player in enumerate(run.players):
        seat = luck["seats"][k] if luck["seats"] else ()
        throws, pegs = [_WHO.get(kind, "itself") for kind in seat] or [luck["reference"]] * 2
        found[player.name] = throws if throws == pegs else f"{throws} to throw, {pegs} to peg"
    return found


def about_luck(run: Run, setups: Iterable[Setup], gains: Iterable[float | None]) -> list[str]:
    """The method, and how many independent games each game was worth in each match."""
    each = [(stored_references(run, setup), setup) for setup in setups]
    on_board = {bool(found.why_not_reordered(setup)) for found, setup in each if found}
    said = []
    if False in on_board:
        said.append(
            "For players who ignore the score, luck is the result of the deals in their real "
            "order, less its mean over other orders."
        )
    if True in on_board:
        others = [f"{name} by {who}" for name, who in references_in_words(run).items()]
        named = each[0][0] and each[0][0].named
        who = f"by {named}" if named else listed(others) if len(others) <= 4 else "by stand-ins"
        said.append(
            f"{'Otherwise, the' if said else 'The'} luck of each deal and cut is valued on the "
            f"board, and the last deals are played again with other cards: {who}."
        )
    said.append(
        "Luck so measured averages exactly zero whatever the players do, and what it explains is "
        "taken out by least squares."
    )
    if any(found and found.kinds & _WHO.keys() for found, _ in each):
        said.append(f"With --reference {SELF} each player plays those itself, which may gain more.")
    known = [gain for gain in gains if gain]
    where = "In the median match" if len(known) > 1 else "Here"
    worth = known and [f"{where} each game was worth about {median(known):.1f} independent ones."]
    return [" ".join(said), *map(str, worth)]
