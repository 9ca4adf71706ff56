"""A measure of one's own: what it is, and how a run stores it."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import polars as pl

from ....sim.game.errors import InputError
from ....sim.game.notation import choice
from .expressions import (
    deserialized,
    holds_code,
    in_words,
    is_random,
    reads_category_codes,
    serialized,
    unordered_operation,
    without_caches,
)

Column = str | pl.Expr

LONGEST_NAME = 60
_PER = ("deal", "game", "decision")
# The columns of a measure's frame, beside its keys.
TAKEN_NAMES = ("value", "low", "high", "count", "missing", "groups", "partial")


class Measure:
    """A question of your own: the mean of a value over some rows, in each of some cells.

    Give it to `match` as one of its `measures`, or to `MatchResult.measure` for kept rows.
    An expression reads the columns of kept rows, and `dealer_won`, `pone_won` and so on. It may
    look beyond its own row only through a window, `.over("game")` or `.over("group")`.

    Args:
        name: What the report calls it, in up to 60 characters.
        value: A column's name, or a polars expression that gives a number or a truth value.
            Rows where it is null or NaN are left out, and counted as `missing`.
        per: `"deal"`, `"game"` or `"decision"`: what a row is.
        where: The condition that a row must meet.
        by: What makes the cells, of which there may be 20,000: a column or an expression, a list
            of them, or a dictionary that names them.

    Example:
        >>> import polars as pl
        >>> from criblab.reports import Measure, match
        >>> heels = Measure("Heels", "dealer_won", where=pl.col("deal") == 0, by="heels")
        >>> result = match("schell", "greedy", games=200, seed=1, measures=[heels])
        >>> result.measure(heels).columns
        ['heels', 'value', 'low', 'high', 'count', 'missing', 'groups']
    """

    def __init__(
        self,
        name: str,
        value: Column,
        *,
        per: str = "deal",
        where: Column | None = None,
        by: Column | Sequence[Column] | Mapping[str, Column] = (),
    ) -> None:
        if not (isinstance(name, str) and name.strip() and name.isprintable()):
            raise InputError(f"A measure begins with its name, a line of text, not {name!r}.")
        if len(name) > LONGEST_NAME:
            raise InputError(f"A measure's name has at most {LONGEST_NAME} characters: {name!r}.")
        self.name = name
        self.per = choice(str(per).removesuffix("s"), "What a measure is per", _PER)
        self.value = self._expression(value, "value")
        self.where = None if where is None else self._expression(where, "condition")
        self.by = self._keys(by)

    def _expression(self, given: Any, what: str) -> pl.Expr:
        if not isinstance(given, str | pl.Expr):
            raise InputError(
                f"The {what} of the measure {self.name!r} must be a column's name or a polars "
                f"expression, such as pl.col('crib') >= 8, not {given!r}."
            )
        expression = pl.col(given) if isinstance(given, str) else given
        if is_random(expression):
            raise InputError(
                f"The {what} of the measure {self.name!r} is random, so the seed would not decide "
                "it. For a sample, use a condition such as pl.col('group') % 10 == 0."
            )
        if reads_category_codes(expression):
            raise InputError(
                f"The {what} of the measure {self.name!r} reads the codes of a Categorical, which "
                "depend on the order in which values were met. Cast to an Enum instead."
            )
        if unordered := unordered_operation(expression):
            raise InputError(
                f"The {what} of the measure {self.name!r} uses {unordered}, whose values "
                "come in no fixed order, so the seed would not decide it. Follow it directly with "
                "min, max, len or sort."
            )
        return expression

    def _keys(self, by: Any) -> dict[str, pl.Expr]:
        if isinstance(by, Mapping):
            keys = [(str(name), self._expression(key, "grouping")) for name, key in by.items()]
        else:
            each = by if isinstance(by, list | tuple) else [by]
            given = [self._expression(key, "grouping") for key in each]
            keys = [(key.meta.output_name(raise_if_undetermined=False) or "", key) for key in given]
        names = [name for name, _ in keys]
        for name in names:
            if not name or name in TAKEN_NAMES or names.count(name) > 1:
                raise InputError(
                    f"Each grouping of the measure {self.name!r} needs a name of its own, which "
                    f"{name!r} is not. Name them as in by={{'lead': ...}}."
                )
        return dict(keys)

    def __repr__(self) -> str:
        where = "" if self.where is None else f", where={in_words(self.where)}"
        by = f", by={list(self.by)}" if self.by else ""
        return f"Measure({self.name!r}, {in_words(self.value)}, per={self.per!r}{where}{by})"


def expressions_of(measure: Measure) -> list[pl.Expr]:
    """The value, the condition, and then the keys."""
    where = pl.lit(True) if measure.where is None else measure.where
    return [measure.value, where, *measure.by.values()]


def measure_json(measure: Measure) -> dict[str, Any]:
    """As a run's settings hold it. A report needs only the words, and resuming the expressions."""
    texts = list(map(serialized, expressions_of(measure)))
    return {
        "name": measure.name,
        "per": measure.per,
        "value": in_words(measure.value),
        "where": None if measure.where is None else in_words(measure.where),
        "by": {name: in_words(key) for name, key in measure.by.items()},
        "digest": hashlib.sha256(
            json.dumps([measure.per, *measure.by, *map(without_caches, texts)]).encode()
        ).hexdigest(),
        "polars": pl.__version__,
        "expressions": None if any(map(holds_code, texts)) else texts,
    }


def read_measure(stored: Mapping[str, Any]) -> Measure | None:
    """None if the run holds no expressions, or this polars cannot read them as they were."""
    parts = [deserialized(text) for text in stored["expressions"] or ()]
    read = [part for part in parts if part is not None]
    if not read or len(read) < len(parts):
        return None
    value, where, *keys = read
    by = dict(zip(stored["by"], keys, strict=True))
    return Measure(stored["name"], value, per=stored["per"], where=where, by=by)


def table_name(measure: str) -> str:
    """What a measure's table and figure are called, which is safe as a file's name."""
    return "_".join(["measure", *re.findall(r"[^\W_]+", measure.lower())])


def parse_measures(measures: Measure | Iterable[Measure]) -> list[Measure]:
    """One or several, each with a name of its own."""
    listed = isinstance(measures, Iterable) and not isinstance(measures, str | Mapping)
    found: list[Any] = list(measures) if listed else [measures]  # pyright: ignore[reportArgumentType]
    named: dict[str, Measure] = {}
    for one in found:
        if not isinstance(one, Measure):
            raise InputError(f"A measure is given as Measure('Cribs', 'crib'), not {one!r}.")
        if other := named.get(table_name(one.name)):
            raise InputError(
                f"The measures {other.name!r} and {one.name!r} need names that differ in more "
                "than case and punctuation."
            )
        named[table_name(one.name)] = one
    return found
