"""Matches and studies, their statistics, and the figures and reports made from them."""

import lazy_loader

from ..sim import __version__ as __version__

# The names are in __init__.pyi. Each loads on first use, so that a quick command stays quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
