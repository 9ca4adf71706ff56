"""Python's own classes and functions, written again in the Python that is translated.

Nothing here is run as it stands, except what is marked `static` and the hooks `_class_for` and
`_fields_of`. A parameter may take any class, so there are no annotations. Each function must give
exactly what CPython or numpy gives, or else fail a `require`, which leaves the decision to Python.
"""

from . import arrays, copying, functions, game, randomness, records, sequences, tables, text

__all__ = [
    "arrays",
    "copying",
    "functions",
    "game",
    "randomness",
    "records",
    "sequences",
    "tables",
    "text",
]
