"""A setup from what a user writes, with its players loaded."""

from collections.abc import Sequence
from typing import Any

from ..engine.revisions import parse_revision
from ..engine.setup import Setup, check_player_count, choose_seed
from ..game.cards import Card
from ..game.fixed_cards import read_fixed_cards
from ..game.notation import Cards, parse_position
from ..game.rule_files import RulesLike, load_rules
from ..game.rules import Rules
from ..game.series import Series
from .players import enter


def seats_each(players: Sequence[Any], rules: Rules) -> int:
    """Two where each player stands for a partnership. It raises unless they fill the table."""
    seats = 2 if rules.partners and len(players) == 2 else 1
    check_player_count(len(players) * seats, rules)
    return seats


def make_setup(
    players: Sequence[Any],
    *,
    seed: int | None = None,
    rules: RulesLike = "standard",
    duplicate: bool = True,
    first_deal: str = "rotate",
    start: str | None = None,
    hands: Cards | Sequence[Cards] = (),
    starter: Card | str | None = None,
    kept: Cards | Sequence[Cards] = (),
    thrown: Cards | Sequence[Cards] = (),
    played: Cards = "",
    series: Series | None = None,
    revision: int | None = None,
) -> Setup:
    """A setup from what a user writes. `criblab.reports.match` explains each argument."""
    rules = load_rules(rules)
    copies = seats_each(players, rules)
    fixed = read_fixed_cards(hands, starter, rules, kept, thrown).after(played, start, rules)
    position = None if start is None else parse_position(str(start))
    seed, entrants = choose_seed(seed), tuple(enter(players) * copies)
    begun = bool(duplicate), first_deal, position
    others = {"series": series, "revision": parse_revision(revision), **fixed.options()}
    return Setup(rules, entrants, seed, *begun, **others)
