"""Everything that decides a run's games: the rules, the players, the seed and how games begin."""

import secrets
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, permutations
from math import prod

from ..game.errors import InputError
from ..game.fixed_cards import FixedCards, from_dealer
from ..game.names import numbered
from ..game.notation import Position, choice, whole_number
from ..game.questions import check_scores
from ..game.rules import Rules
from ..game.series import Series
from ..game.starting_points import StartingPoint
from .entrants import Entrant
from .revisions import LATEST_REVISION

# A game's key is its number, with its place in a series above these bits.
LEG_SHIFT = 48
# Some player must score at least this share of its points, or a game could last for ever.
LEAST_SCORED = 0.05


def choose_seed(seed: int | None) -> int:
    """The seed given, or a fresh one."""
    return secrets.randbits(32) if seed is None else whole_number(seed, "The seed", 0, 2**64 - 1)


@dataclass(frozen=True)
class Setup:
    """How games are made. Player `k` is on side `k % sides`, wherever it sits."""

    rules: Rules
    players: tuple[Entrant, ...]
    seed: int
    duplicate: bool = True
    first_deal: str = "rotate"
    start: Position | None = None
    hands: tuple[str, ...] = ()  # cards fixed for the first deal, by seat
    starter: str | None = None
    series: Series | None = None
    revision: int = LATEST_REVISION  # of the built-in players
    kept: tuple[str, ...] = ()  # by seat, as `hands` is
    thrown: tuple[str, ...] = ()
    played: str = ""  # the first deal's play so far; `start` is then the score after it
    sampler: str = ""  # "1.0" in a run stored by that release, which drew other hidden cards
    # Set once compiled code has been found to differ from its Python. The games are the same.
    without_compiling: bool = field(default=False, compare=False)

    def __post_init__(self) -> None:
        rules = self.rules
        first_deal = choice(self.first_deal, "The first deal", ("rotate", "cut", "fixed"))
        object.__setattr__(self, "first_deal", first_deal)
        check_player_count(len(self.players), rules)
        if not isinstance(self.series, Series | None):
            raise InputError(f"A series is given as Series(best_of=5), not {self.series!r}.")
        if self.start:
            check_start(self.start, rules)
        if (self.start or self.fixes_cards) and self.series:
            raise InputError("A series starts from nothing: it takes no position or fixed cards.")
        if self.start and first_deal == "cut":
            raise InputError("A position says who deals, so there can be no cut.")
        if self._fixes_holdings and not self.start:
            level = (0,) * rules.sides
            raise InputError(
                "Fixed cards need a position to start from, which says who deals: "
                f"{Position(level, 0)} if they are the dealer's, "
                f"or {Position(level, rules.sides - 1)} if pone's."
            )
        if self.fixes_cards:
            self.starting_point.check(rules)
        if max(map(self._share_scored, range(rules.players))) < LEAST_SCORED - 1e-9:
            raise InputError(
                "These players overlook so much that a game might never end: "
                f"at least one must claim {LEAST_SCORED:.0%} of its points."
            )

    def _share_scored(self, player: int) -> float:
        rivals = [other for k, other in enumerate(self.players) if (k - player) % self.rules.sides]
        unseen = prod(1 - rival.notice for rival in rivals) if self.rules.muggins else 1
        return 1 - self.players[player].overlook * unseen

    @property
    def overlooks(self) -> bool:
        return any(player.overlook for player in self.players)

    @property
    def fixes_cards(self) -> bool:
        return self._fixes_holdings or self.starter is not None

    @property
    def _fixes_holdings(self) -> bool:
        return any((*self.hands, *self.kept, *self.thrown, self.played))

    @property
    def first_dealer(self) -> int:
        """The seat that deals first, unless there is a cut."""
        return self.start.dealer if self.start else 0

    @cached_property
    def starting_point(self) -> StartingPoint:
        """What is known of the first deal, by position from the dealer."""
        fixed = FixedCards(self.hands, self.starter, False, self.kept, self.thrown)
        point, _ = fixed.point(self.rules, self.first_dealer, self.played)
        if not self.start:
            return point
        scores = from_dealer(self.start, self.first_dealer)
        if self.played:
            return point.at_scores_now(scores, self.rules)
        return replace(point, scores=scores)

    @cached_property
    def _distinct_seatings(self) -> list[list[tuple[int, ...]]]:
        """Every seating, grouped with those that differ only by swapping copies of one player."""
        sides, alike = self.rules.sides, {}
        for seating in permutations(range(self.rules.players)):
            apart = self.rules.partners and (seating[0] - seating[2]) % sides
            moved = self.first_deal == "fixed" and seating[0] != 0
            if not apart and not moved:
                alike.setdefault(tuple(self.players[k] for k in seating), []).append(seating)
        return list(alike.values())

    @cached_property
    def seatings(self) -> list[tuple[int, ...]]:
        """The player in each seat, for game after game, round and round.

        Each run of `group` games has every distinct seating once. Copies of one player change
        places from group to group, so that none of them is favoured.
        """
        return list(chain.from_iterable(zip(*self._distinct_seatings, strict=True)))

    @property
    def group(self) -> int:
        """How many games share their cards. This group is the statistical sample."""
        return len(self._distinct_seatings) if self.duplicate else 1

    def whole_groups(self, games: int) -> int:
        return -(-games // self.group) * self.group

    @cached_property
    def player_names(self) -> list[str]:
        """The players' names, numbered where they would be the same."""
        return numbered([player.name for player in self.players])

    @cached_property
    def side_names(self) -> list[str]:
        names, sides = [player.name for player in self.players], self.rules.sides
        return numbered([" & ".join(dict.fromkeys(names[side::sides])) for side in range(sides)])


def check_player_count(count: int, rules: Rules) -> None:
    if count != rules.players:
        wanted = "2 partnerships or 4 players" if rules.partners else f"{rules.players} players"
        hint = {3: " Try the rules 'three'.", 4: " Try the rules 'four' or 'partners'."}
        raise InputError(f"The rules ({rules}) are for {wanted}, not {count}.{hint.get(count, '')}")


def check_start(start: Position, rules: Rules) -> None:
    check_scores(start, rules)
    if rules.head_start:
        raise InputError("A position gives the scores, so it cannot go with a head start.")
