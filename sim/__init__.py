"""The game: cards, rules, scoring, the strategy interface, and replays."""

from typing import TYPE_CHECKING

from .exports import lazy_exports

if TYPE_CHECKING:
    from .arrays import hand_scores, ranks, values
    from .cards import Card
    from .errors import CriblabError, InputError, PluginError
    from .loading import list_strategies, load_strategy
    from .narration import narrate
    from .notation import parse_cards
    from .players import Player
    from .replaying import PlayerChanged, replay
    from .rule_files import load_rules, rules_toml
    from .rules import PRESETS, Rules
    from .scoring import hand_items, hand_score, mean_hand, peg_points, play_items
    from .series import Series
    from .strategy import BatchStrategy
    from .views import DiscardView, PlayView

__all__ = [
    "PRESETS",
    "BatchStrategy",
    "Card",
    "CriblabError",
    "DiscardView",
    "InputError",
    "PlayView",
    "Player",
    "PlayerChanged",
    "PluginError",
    "Rules",
    "Series",
    "hand_items",
    "hand_score",
    "hand_scores",
    "list_strategies",
    "load_rules",
    "load_strategy",
    "mean_hand",
    "narrate",
    "parse_cards",
    "peg_points",
    "play_items",
    "ranks",
    "replay",
    "rules_toml",
    "values",
]

__getattr__, __dir__ = lazy_exports(__name__, __file__)
