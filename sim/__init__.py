"""The game: cards, rules, scoring, the strategy interface, and replays."""

import lazy_loader

__version__ = "2.0.0"

# The names are in __init__.pyi. Each loads on first use, so that a quick command stays quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
