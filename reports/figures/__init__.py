"""Every figure of the reports. Each takes a result and optional axes, and returns the figure."""

import lazy_loader

# The names are in __init__.pyi. Each loads on first use, so that a quick command stays quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
