"""A subpackage for each study, all with the same files.

`plan` plays it, `statistics` reads its tallies, `words`, `tables`, `figures` and `sections` present
those statistics, and `result` is what a user holds.
"""

import lazy_loader

# A line in __init__.pyi registers a study, under its kind of run in capitals.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
