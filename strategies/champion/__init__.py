"""The player that plays to win."""

from typing import NamedTuple

import numpy as np

from ...sim.engine.views import DiscardView, PlayView
from ...sim.game.errors import InputError
from ...sim.game.rules import STANDARD, Rules
from ...sim.game.series import Scale, parse_scale
from ..expert import Expert, allowed_throws, throw_means
from ..expert.throwing import ANY_THROW, THROWS
from .equity import far_from_home
from .model import FARTHEST
from .pegging import heed_the_board, peg_out
from .tables import Board, Stakes, shipped_board
from .throwing import Hands


def _knows_the_board(rules: Rules) -> bool:
    return rules.players == 2 and rules.leads == rules.shows_first == "pone"


class Champion(Expert):
    """Throws and pegging for the best chance of winning from the position on the board.

    The tables come from self-play; docs/champion.md describes them. Given a scale of
    `game_points` for a win, a skunk and a double skunk, such as `"1/2/4"` or `"acc"`, it plays for
    its own game points less the opponent's. `True` means 1/2/3.
    """

    def __init__(self, game_points: str | Scale | bool = False) -> None:
        super().__init__()
        if isinstance(game_points, bool):
            game_points = (1, 2, 3) if game_points else (1, 1, 1)
        self.game_points = parse_scale(
            game_points if isinstance(game_points, tuple | list) else str(game_points)
        )

    def prepare(self, rules: Rules) -> str | None:
        if rules.players > 2:
            note = (
                f"champion knows the board for two players; with {rules.players} it plays as "
                "schell, but takes any winning peg."
            )
            return " ".join(filter(None, [note, self._simpler.prepare(rules)]))
        if not _knows_the_board(rules):
            return (
                "champion knows the board only when pone leads and shows first; here it plays as "
                "expert, but takes any winning peg."
            )
        notes = []
        if (rules.flush, rules.heels) != (STANDARD.flush, STANDARD.heels):
            notes += ["champion follows these rules, but expects the scores of the standard game."]
        if len(set(self.game_points)) > 1 and not rules.skunk:
            notes += ["champion plays only to win, because these rules have no skunks."]
        if rules.target > FARTHEST:
            notes += [f"champion plays as expert until both sides are within {FARTHEST} of home."]
        return " ".join(notes) or None

    def _board(self, rules: Rules) -> Board:
        return shipped_board(Stakes.under(rules, self.game_points))

    def discard(self, view: DiscardView) -> np.ndarray:
        rules = view.rules
        if not _knows_the_board(rules):
            return super().discard(view)
        hands = Hands(view.hand.T, view.own_crib, view.scores.T, allowed_throws(view), rules)
        board = self._board(rules)
        return THROWS.take(hands.choose(board.throwing, board.corner, board.leeway), 0)

    def play(self, view: PlayView) -> np.ndarray:
        slots = np.require(super().play(view), np.int8, ["C", "W"])
        peg_out(view.points.T, view.scores.T[0], view.rules.target, slots)
        return slots

    def _choose_places(self, view: PlayView, games: np.ndarray, rows: np.ndarray) -> np.ndarray:
        places = super()._choose_places(view, games, rows)
        if _knows_the_board(view.rules):
            board = self._board(view.rules)
            tables = board.pegging, board.endgame, board.corner
            heed_the_board(view, games, rows, places, *tables, skunks=bool(board.stakes.skunk))
        return places


class ThrowChances(NamedTuple):
    chance: np.ndarray  # [hand, throw]: of winning, with throws in the order of `throw_means`
    best: np.ndarray  # [hand]: the throw that `Champion` makes


def throw_chances(
    cards: np.ndarray, own_crib: np.ndarray, scores: np.ndarray, rules: Rules
) -> ThrowChances:
    """How `Champion` values every throw from the sorted six-card hands `cards[hand, slot]`.

    `scores[hand, side]` has one's own first. No throw is given more chance than the one made: the
    few that would be are too far behind in points for `Champion` to value them.
    """
    if not _knows_the_board(rules):
        raise InputError(
            "Chances of winning are known only for two players, pone leading and showing first."
        )
    board, own_crib = shipped_board(Stakes()), own_crib.astype(bool)
    held, position = (np.ascontiguousarray(planes.T, np.int16) for planes in (cards, scores))
    hands = Hands(held, own_crib, position, np.full(len(cards), ANY_THROW), rules)
    tables = board.throwing, board.corner
    best, equities = hands.choose(*tables, board.leeway), hands.equities(*tables)
    needs = rules.target - scores
    if (far := needs.max(1) > FARTHEST).any():
        points = throw_means(cards[far], own_crib[far], rules).total
        equities[far] = far_from_home(board.model, own_crib[far], needs[far], points)
    equities = np.minimum(equities, np.take_along_axis(equities, best[:, None], 1))
    return ThrowChances(((1 + equities.astype(float)) / 2).clip(0, 1), best)
