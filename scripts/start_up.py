"""A quick start and end for the commands that play."""

import gc
from functools import cache
from importlib import import_module


@cache
def load_engine() -> None:
    """Import the engine and numba, and keep all that is loaded so far out of garbage collection.

    Searching the libraries for cycles, as they load and again at exit, would slow a short run.
    Plugins are loaded after this, so that their open files are still closed at exit.
    """
    gc.disable()
    try:
        import_module("..sim.engine.games", __package__)
        gc.freeze()
    finally:
        gc.enable()
