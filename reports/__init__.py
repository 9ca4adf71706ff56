"""Matches and studies, their statistics, and the figures and reports made from them."""

import os
from importlib.util import find_spec

import lazy_loader

from ..sim import __version__ as __version__

# Jupyter names its backend to every program that it starts, even in an environment that lacks it.
# There matplotlib could not be imported, though our figures need no backend.
if "inline" in os.environ.get("MPLBACKEND", "") and not find_spec("matplotlib_inline"):
    del os.environ["MPLBACKEND"]

# The names are in __init__.pyi. Each loads on first use, so that a quick command stays quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
