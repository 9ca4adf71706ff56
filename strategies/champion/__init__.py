"""The player that plays to win.

`throwing` and `pegging` overrule `expert`'s choices by their equity. They read the arrays that
`tables` works out from the `model`, and the `residuals` on top of that; `training` learns both from
self-play. `leaning` plays on or off whatever the score, and `multiplayer` plays with three or four
at the table.
"""

from numbers import Real
from typing import NamedTuple

import numpy as np

from ...sim.engine.revisions import parse_revision, revision_in_play
from ...sim.engine.views import DiscardView, PlayView
from ...sim.game.errors import InputError
from ...sim.game.rules import STANDARD, Rules
from ...sim.game.series import Scale, parse_scale
from ..expert import Expert, allowed_throws, throw_means
from ..expert.throwing import ANY_THROW, THROWS
from .equity import far_from_home
from .leaning import lean_cards, lean_throws
from .model import MOST_NEEDED
from .multiplayer.pegging import choose_cards
from .multiplayer.tables import shipped_tables
from .multiplayer.throwing import choose_throws
from .pegging import peg_out, play_for_position
from .residuals.tables import ResidualLookups, shipped_residual_lookups
from .tables import Lookups, Stakes, shipped_lookups, shipped_model
from .throwing import ThrowSearch


def knows_the_board(rules: Rules) -> bool:
    return rules.players == 2 and rules.leads == rules.shows_first == "pone"


def _lookups_at(revision: int, stakes: Stakes) -> Lookups | ResidualLookups:
    return shipped_lookups(stakes) if revision == 1 else shipped_residual_lookups(stakes)


def _parse_aggression(given: object) -> float:
    if isinstance(given, bool) or not isinstance(given, Real) or not -1 <= float(given) <= 1:
        raise InputError(f"The aggression must be from -1 (defence) to 1 (offence), not {given!r}.")
    return float(given)


class Champion(Expert):
    """Throws and pegging for the best chance of winning from the position on the board.

    The tables come from self-play; docs/methods/players.md describes them.

    Args:
        game_points: A scale for a win, a skunk and a double skunk, such as `"1/2/4"` or `"acc"`. It
            then plays for its own game points less the opponent's. `True` means 1/2/3.
        revision: Play as at this revision, whatever the run's is. The first release's is 1.
        aggression: Ignore the board, and play on or off by this much: 1 is for its own points
            alone, 0 for net points, and -1 only to hold the opponent's down.

    Example:
        >>> from criblab.reports import match
        >>> from criblab.strategies import Champion
        >>> result = match(Champion(), "random", games=400, seed=1)
        >>> result.win_rate[0].value > 0.8
        True
    """

    def __init__(
        self,
        game_points: str | Scale | bool = False,
        revision: int | None = None,
        aggression: float | None = None,
    ) -> None:
        super().__init__()
        self._revision = None if revision is None else parse_revision(revision)
        if isinstance(game_points, bool):
            game_points = (1, 2, 3) if game_points else (1, 1, 1)
        self.game_points = parse_scale(
            game_points if isinstance(game_points, tuple | list) else str(game_points)
        )
        self.aggression = None if aggression is None else _parse_aggression(aggression)
        if aggression is not None and len(set(self.game_points)) > 1:
            raise InputError("A fixed aggression ignores the board, so it takes no game_points.")

    @property
    def revision(self) -> int:
        """The revision that it plays: the one asked for, or else the run's."""
        return self._revision or revision_in_play()

    def _is_multiplayer(self, rules: Rules) -> bool:
        """Whether it plays from `multiplayer`, which revision 1 did not have."""
        return rules.players > 2 and self.revision > 1

    def prepare(self, rules: Rules) -> str | None:
        if self.aggression is not None and not knows_the_board(rules):
            raise InputError("An aggression needs two players, pone leading and showing first.")
        if self._is_multiplayer(rules):
            return self._multiplayer_note(rules)
        if rules.players > 2:
            note = (
                f"champion knows the board for two players; with {rules.players} it plays as "
                "schell, but takes any winning peg."
            )
            return " ".join(filter(None, [note, self._simpler.prepare(rules)]))
        if not knows_the_board(rules):
            return (
                "champion knows the board only when pone leads and shows first; here it plays as "
                "expert, but takes any winning peg."
            )
        notes = []
        if (rules.flush, rules.heels) != (STANDARD.flush, STANDARD.heels):
            notes += ["champion follows these rules, but expects the scores of the standard game."]
        if len(set(self.game_points)) > 1 and not rules.skunk:
            notes += ["champion plays only to win, because these rules have no skunks."]
        if rules.target > MOST_NEEDED and self.aggression is None:
            notes += [
                f"champion plays as expert until both sides are within {MOST_NEEDED} of home."
            ]
        return " ".join(notes) or None

    def _multiplayer_note(self, rules: Rules) -> str | None:
        notes = []
        if (rules.flush, rules.leads) != (STANDARD.flush, STANDARD.leads):
            notes += ["champion follows these rules, but expects the scores of the standard game."]
        if len(set(self.game_points)) > 1:
            notes += [f"champion plays only to win with {rules.players} players."]
        return " ".join(notes) or None

    def _lookups(self, rules: Rules) -> Lookups | ResidualLookups:
        return _lookups_at(self.revision, Stakes.under(rules, self.game_points))

    def discard(self, view: DiscardView) -> np.ndarray:
        rules = view.rules
        if self._is_multiplayer(rules):
            return choose_throws(view, shipped_tables(rules))[:, None]
        if not knows_the_board(rules):
            return super().discard(view)
        if self.aggression is not None:
            return THROWS.take(lean_throws(view, self.aggression), 0)
        hands = ThrowSearch(view.hand.T, view.own_crib, view.scores.T, allowed_throws(view), rules)
        lookups = self._lookups(rules)
        return THROWS.take(hands.choose(lookups.throw_values, lookups.beam_width), 0)

    def play(self, view: PlayView) -> np.ndarray:
        if self._is_multiplayer(view.rules):
            slots = choose_cards(view, shipped_tables(view.rules))
        else:
            slots = np.require(super().play(view), np.int8, ["C", "W"])
        peg_out(view.points.T, view.scores.T[0], view.rules.target, slots)
        return slots

    def choose_places(self, view: PlayView, games: np.ndarray, infosets: np.ndarray) -> np.ndarray:
        places = super().choose_places(view, games, infosets)
        if self.aggression is not None:
            tables = shipped_lookups(Stakes()).pegging
            lean_cards(view, games, infosets, places, tables, self.aggression)
        elif knows_the_board(view.rules):
            play_for_position(view, games, infosets, places, self._lookups(view.rules).card_values)
        return places


class ThrowChances(NamedTuple):
    chance: np.ndarray  # [hand, throw]: the chance of winning, in the order of `throw_means`
    best: np.ndarray  # [hand]: the throw that `Champion` makes


def throw_chances(
    cards: np.ndarray, own_crib: np.ndarray, scores: np.ndarray, rules: Rules
) -> ThrowChances:
    """How `Champion` values every throw from the sorted six-card hands `cards[hand, slot]`.

    `scores[hand, side]` has one's own first. No throw is given more chance than the one made: the
    few that would be are too far behind in points for `Champion` to value them.
    """
    if not knows_the_board(rules):
        raise InputError(
            "Chances of winning are known only for two players, pone leading and showing first."
        )
    lookups, own_crib = _lookups_at(revision_in_play(), Stakes()), own_crib.astype(bool)
    held, position = (np.ascontiguousarray(array.T, np.int16) for array in (cards, scores))
    hands = ThrowSearch(held, own_crib, position, np.full(len(cards), ANY_THROW), rules)
    values = lookups.throw_values
    best, equities = hands.choose(values, lookups.beam_width), hands.equities(values)
    needs = rules.target - scores
    if (far := needs.max(1) > MOST_NEEDED).any():
        points = throw_means(cards[far], own_crib[far], rules).total
        equities[far] = far_from_home(shipped_model(), own_crib[far], needs[far], points)
    equities = np.minimum(equities, np.take_along_axis(equities, best[:, None], 1))
    return ThrowChances(((1 + equities.astype(float)) / 2).clip(0, 1), best)
