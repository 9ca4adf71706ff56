"""Who stands in for each player when deals are rehearsed, and which controls follow from that."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import NamedTuple

from .....sim.engine.entrants import Entrant
from .....sim.engine.setup import Setup
from .....sim.engine.strategy import (
    DECISIONS,
    BatchStrategy,
    Composed,
    Decision,
    decider,
    is_built_in,
)
from .....sim.game.errors import InputError, PluginError
from .....sim.game.rules import LONGEST_TARGET, Rules
from .....sim.plugins.loading import load_strategy, prepare
from .....sim.plugins.players import closing_players, enter
from .....sim.storage.runs import Json, Run

# Who rehearses one decision of one player.
BLIND = "blind"  # itself, which is known to ignore the score and to remember nothing
ITSELF = "itself"  # itself, which looks at the score but has no side effects
REPLAYED = "replayed"  # itself, on the user's word that it may be asked
BASE = "base"
EXPERT = "expert"  # for champion, which is too slow to repay rehearsing
OPPONENT = "opponent"  # the built-in that rehearses the opponent, or else the DEFAULT_REFERENCE
_OWN = {BLIND, ITSELF, REPLAYED}

SELF, DEFAULT_REFERENCE = "self", "schell"
# With these a player could treat the same cards differently in another deal or game.
_CONTEXT_FIELDS = {"scores", "scores_at_deal", "game"}

Seat = tuple[str, str]  # who rehearses its throws, and who its pegging


class References(NamedTuple):
    """For one setup: a built-in player `named` for every seat, or else each seat's own."""

    named: str | None
    seats: tuple[Seat, ...] = ()

    @property
    def kinds(self) -> set[str]:
        return {kind for seat in self.seats for kind in seat}

    @property
    def are_the_players(self) -> bool:
        return not self.named and self.kinds <= _OWN

    def why_not_reordered(self, setup: Setup) -> str | None:
        """What keeps the deals of a group from being interchangeable, if anything does."""
        every_seating = setup.duplicate and setup.first_deal != "fixed"
        if self.named:
            return f"{self.named} was named as the reference"
        if setup.series:
            return "series are played"
        if setup.fixes_cards:
            return "some cards are fixed"
        if not (every_seating or len(set(setup.players)) == 1):
            return "the cards are not played in every seating"
        for player, seat in zip(setup.players, self.seats, strict=True):
            if {ITSELF, EXPERT} & set(seat):
                return f"{player.name} looks at the score"
            if not set(seat) <= _OWN:
                return f"{player.name} might look at the score (see --reference {SELF})"
        return None

    def why_not_measured(self, setup: Setup) -> str | None:
        """The board is valued for two sides, so with more only reordering can measure luck."""
        return self.why_not_reordered(setup) if setup.rules.sides > 2 else None

    def strategies(self, setup: Setup) -> list[BatchStrategy]:
        """The stand-in for each player."""
        if self.named:
            return [_built_in(self.named)] * len(setup.players)

        def own(player: int, decision: Decision) -> BatchStrategy | None:
            kind = self.seats[player][DECISIONS.index(decision)]
            part = decider(setup.players[player].strategy(), decision)
            if kind == EXPERT:
                return _built_in(EXPERT)
            return part if kind in _OWN else _base_of(part) if kind == BASE else None

        def stand_in(player: int, decision: Decision) -> BatchStrategy:
            if found := own(player, decision):
                return found
            # Only a built-in stands in, so that no plugin's fault is put down to another.
            theirs = own((player + 1) % len(setup.players), decision)
            usable = theirs and is_built_in(decider(theirs, decision))
            return theirs if theirs and usable else _built_in(DEFAULT_REFERENCE)

        players = range(len(setup.players))
        return [Composed(stand_in(k, "discard"), stand_in(k, "play")) for k in players]


@cache
def _built_in(spec: str) -> BatchStrategy:
    return load_strategy(spec)


def _base_of(part: BatchStrategy) -> BatchStrategy | None:
    from .....sim.plugins.worth.strategy import WorthStrategy

    return part.base if isinstance(part, WorthStrategy) else None


def _harmless(strategy: BatchStrategy, decision: Decision, rules: Rules) -> str | None:
    """BLIND or ITSELF if it can be asked without any user's code noticing, and otherwise None."""
    from .....sim.plugins.worth.strategy import WorthStrategy
    from .....strategies import Expert, Folk, Greedy, Random, Schell

    part = decider(strategy, decision)
    if not isinstance(part, WorthStrategy):
        if type(part) in (Random, Greedy, Schell, Folk, Expert):
            return BLIND
        return ITSELF if is_built_in(part) else None
    if not part.decides(decision) or (fields := part.fields_read(decision, rules)) is None:
        return None
    beneath = _harmless(part.base, decision, rules) if part.base else BLIND
    return ITSELF if beneath and _CONTEXT_FIELDS.intersection(fields) else beneath


def _rests_on_champion(strategy: BatchStrategy, decision: Decision) -> bool:
    from .....strategies import Champion

    base = _base_of(part := decider(strategy, decision))
    return _rests_on_champion(base, decision) if base else isinstance(part, Champion)


def closest_references(player: Entrant, forms: Sequence[Rules], trusted: bool) -> Seat:
    """What is most like a player under all these rules. If `trusted`, that is always itself."""
    for rules in forms:  # A worth function is compiled with what `prepare` has left for it.
        prepare(player.name, player.strategy(), rules)

    def closest(decision: Decision) -> str:
        part = decider(player.strategy(), decision)
        if not trusted and _rests_on_champion(part, decision):
            return EXPERT
        if None not in (own := {_harmless(part, decision, rules) for rules in forms}):
            return ITSELF if ITSELF in own else BLIND
        if trusted:
            return REPLAYED
        base = _base_of(part)
        usable = base and all(_harmless(base, decision, rules) for rules in forms)
        return BASE if usable else OPPONENT

    return closest("discard"), closest("play")


def read_reference(reference: object, forms: Sequence[Rules]) -> str | None:
    """A reference as the user gave it, checked against the rules that it must play."""
    if reference is None:
        return None
    if isinstance(reference, str) and reference.strip().lower() == SELF:
        return SELF
    wanted = f"A reference is the name of a built-in player, such as expert, or else {SELF}"
    if not isinstance(reference, str):
        raise InputError(f"{wanted}, not {reference!r}.")
    try:
        [player] = enter([reference])
    except InputError as error:
        raise InputError(f"{wanted}. {error}") from error
    with closing_players([player]):
        if not player.built_in:
            raise InputError(f"{wanted}, for each player itself: not {reference}.")
        for rules in forms:
            prepare(player.name, player.strategy(), rules)
    return player.spec


def luck_settings(
    players: Sequence[Entrant],
    forms: Sequence[Rules],
    adjust: object,
    reference: object,
    closest: Callable[[Entrant, Sequence[Rules], bool], Seat] = closest_references,
) -> Json:
    """What a run's settings hold of its adjustment, if any. `seats` has one for each player."""
    if not isinstance(adjust, bool):
        raise InputError(f"adjust is True or False, not {adjust!r}. A player goes in reference.")
    if not adjust and reference is None:
        return {}
    given = read_reference(reference, forms)
    chosen = [] if given not in (None, SELF) else players
    seats = [list(closest(player, forms, given == SELF)) for player in chosen]
    return {"luck": {"reference": given, "seats": seats}}


def stored_references(run: Run, setup: Setup) -> References | None:
    """None if the run is not adjusted. A player that the study itself made is looked at now."""
    if not (luck := stored_luck(run)):
        return None
    if not luck["seats"]:
        return References(luck["reference"])

    def seat(player: Entrant) -> Seat:
        if player in run.players:
            return tuple(luck["seats"][run.players.index(player)])
        return closest_references(player, [setup.rules], luck["reference"] == SELF)

    return References(None, tuple(map(seat, setup.players)))


def stored_luck(run: Run) -> Json | None:
    """`compare` and `dealer` always measure luck. If they stored no reference, it was schell."""
    before = (
        {"reference": DEFAULT_REFERENCE, "seats": []} if run.kind in ("compare", "dealer") else None
    )
    return run.settings.get("luck", before)


def check_measurable(run: Run, setup: Setup) -> None:
    if (found := stored_references(run, setup)) and (why := found.why_not_measured(setup)):
        raise InputError(
            f"With {setup.rules.sides} sides, luck is measured only by putting the deals in "
            f"other orders, and that cannot be done here: {why}. Leave out --adjust."
        )


def luck_flags(run: Run) -> list[str]:
    """The run's adjustment, as on the command line."""
    luck = stored_luck(run)
    if not luck or (run.kind == "dealer" and not run.settings.get("adjust")):
        return []
    words = [] if run.kind == "compare" else ["--adjust"]
    return [*words, "--reference", luck["reference"]] if luck["reference"] else words


# From this score no deal reaches any target, so every card of it is asked for.
OUT_OF_REACH = -LONGEST_TARGET


@contextmanager
def rehearsing() -> Iterator[None]:
    """A plugin's failure here belongs to no game that could be replayed, so say where it was."""
    try:
        yield
    except PluginError as error:
        raise PluginError(
            f"{error}\n  this was an extra deal, played to measure luck: with --reference schell "
            "no plugin is asked to play one",
            error.player,
        ) from error.__cause__
