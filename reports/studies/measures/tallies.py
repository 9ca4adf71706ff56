"""Counting measures, in rows as they are played or in rows that were kept."""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import add

import numpy as np
import polars as pl
from polars.testing import assert_frame_equal

from ....sim.engine.batches import Observer
from ....sim.engine.deal import Deal
from ....sim.engine.games import Outcome
from ....sim.engine.setup import Setup
from ....sim.game.errors import CriblabError, InputError, unknown
from ....sim.observers.decision_rows import DecisionRows
from ....sim.observers.rows import ROLE_COLUMNS, DealRows, GameRows
from ....sim.observers.tallies import UNITS, Cells, Tallies, refuse_too_many_cells
from ....sim.observers.tally_names import measure_tally
from .definition import Measure, expressions_of
from .expressions import columns_read, holds_code, in_words, serialized, stays_within, window_keys
from .sums import cell_sums, factorize

# So that a group's sum fits in 64 bits, and a subtraction that wrapped below zero is noticed.
LARGEST_VALUE = 10**9
TRIED_ALONE = 32  # duplicate groups of each batch


def _won_columns(setup: Setup, per: str) -> dict[str, pl.Expr]:
    """Whether each role's side wins the game, from the scores in the rows."""
    rules, roles = setup.rules, ROLE_COLUMNS[: setup.rules.players]
    if per == "decision":  # Its rows have `won`.
        return {}
    if per == "game":
        sides = roles[: rules.sides]
        return {f"{role}_won": pl.col(f"{role}_score") == rules.target for role in sides}
    # The deal goes round, so this place from the first dealer's side names a side all game.
    places = [(pl.col("deal") + at) % rules.sides for at in range(rules.players)]
    out = [pl.col(f"{role}_end") == rules.target for role in roles[: rules.sides]]
    winner = pl.coalesce(pl.when(won).then(place) for won, place in zip(out, places, strict=False))
    winner = winner.max().over(["game", "leg"] if setup.series else "game")
    return {f"{role}_won": place == winner for role, place in zip(roles, places, strict=True)}


class Counter:
    """Counts some measures, all with one kind of row, in rows of whole duplicate groups."""

    def __init__(self, setup: Setup, measures: Sequence[Measure]) -> None:
        self.measures, self._all_won = measures, _won_columns(setup, measures[0].per)
        read = [columns_read(part) for one in measures for part in expressions_of(one)]
        named = set().union(*filter(None, read))
        self._won = {n: won for n, won in self._all_won.items() if n in named or None in read}
        named = named.union(*(won.meta.root_names() for won in self._won.values()))
        self.wanted = None if None in read else named | {"game", "group"}  # None for every column

    def count(self, rows: pl.DataFrame, offered: Sequence[str]) -> Tallies:
        """`rows` has the columns that are `wanted`, of those `offered`."""
        # Scores are kept in 16 bits, in which a product of three would wrap without a sign.
        rows = rows.rechunk().with_columns(pl.selectors.integer().cast(pl.Int64))
        rows = rows.with_columns(**self._won)
        tallies = {}
        for measure in self.measures:
            _check_columns(measure, [*offered, *self._all_won])
            try:
                tallies[measure_tally(measure.name)] = _cells(measure, rows)
            except CriblabError:
                raise
            except Exception as error:  # polars', or that of a function which it calls
                why = str(error).strip().partition("\n")[0] or type(error).__name__
                raise InputError(f"The measure {measure.name!r} failed: {why}") from error
        return tallies


def _check_columns(measure: Measure, known: Sequence[str]) -> None:
    for part in expressions_of(measure):
        for name in sorted((columns_read(part) or set()) - set(known)):
            error = unknown(f"column of a {measure.per}", name, known)
            if set(name) & set("<>=+*/&|"):
                error = f"{name!r} is no column's name. Write a formula as in pl.col('crib') > 3."
            raise InputError(f"The measure {measure.name!r} failed: {error}")


def _has_windows(measure: Measure, rows: pl.DataFrame) -> bool:
    """An expression that looks further than its group would depend on how the run is split."""
    windows = [part for part in expressions_of(measure) if not stays_within(part, rows, None)]
    for part in (*windows, *(key for window in windows for key in window_keys(window))):
        if not (stays_within(part, rows, "game") or stays_within(part, rows, "group")):
            raise InputError(
                f"In the measure {measure.name!r}, {in_words(part)} looks at the rows of other "
                "games, which are not played together. The measure takes the mean itself, so give "
                'the value of one row; or keep to one game, as in .shift().over("game").'
            )
    return bool(windows)


def _check_types(measure: Measure, rows: pl.DataFrame) -> None:
    for part in expressions_of(measure):
        if len(types := rows.lazy().select(part).collect_schema().dtypes()) != 1:
            raise InputError(
                f"In the measure {measure.name!r}, {in_words(part)} gives {len(types)} columns, "
                "not one."
            )
        if part is measure.where and types[0] != pl.Boolean:
            raise InputError(
                f"The condition of the measure {measure.name!r} must be true or false, and "
                f"{in_words(part)} is {_type_name(types[0])}."
            )


def _select(rows: pl.DataFrame, **columns: pl.Expr) -> pl.DataFrame:
    """`group` and some columns, the same to the last bit however many rows there are.

    polars divides a lone number, but multiplies a longer array by the reciprocal. So each column
    is made one whole array, and a lone group is given a twin.
    """
    count = len(rows)
    if count and rows["group"].min() == rows["group"].max():
        rows = pl.concat([rows, rows.with_columns(pl.col("game", "group") + count)])
    arrays = pl.DataFrame([column.rechunk() for column in rows])
    return arrays.lazy().select("group", **columns).collect(engine="in-memory").head(count)


def _evaluated(measure: Measure, rows: pl.DataFrame) -> pl.DataFrame:
    """`group`, `value` and the keys "0", "1" and so on, in the rows that meet the condition."""
    _check_types(measure, rows)
    value, where, *keys = expressions_of(measure)
    columns = {"value": value} | {str(k): key for k, key in enumerate(keys)}

    def evaluate(rows: pl.DataFrame) -> pl.DataFrame:
        if has_windows:  # They see whole games, in the order in which rows are kept.
            in_order = rows.sort("game", maintain_order=True)
            return _select(in_order, where=where, **columns).filter("where")
        if measure.where is not None:
            rows = rows.filter(_select(rows, where=where)["where"])
        return _select(rows, **columns)

    has_windows = _has_windows(measure, rows)
    found = evaluate(rows)
    if len(rows) and (has_windows or any(holds_code(serialized(e)) for e in (value, where, *keys))):
        # Reading an expression cannot show all that it does, so some groups are also tried alone.
        tried = pl.col("group") > rows.select(pl.max("group")).item() - TRIED_ALONE
        try:
            assert_frame_equal(evaluate(rows.filter(tried)), found.filter(tried))
        except AssertionError:
            raise InputError(
                f"The measure {measure.name!r} gave other values when the same games were counted "
                "again alone. It must depend on neither chance nor the rows of other games."
            ) from None
    return found


def _key(measure: Measure, name: str, column: pl.Series) -> pl.Series:
    """As JSON can hold it: cards as text such as "5H 5S", and NaN or infinity as null."""
    kind = column.dtype
    if isinstance(kind, pl.Array | pl.List) and not kind.inner.is_nested():
        return column.cast(pl.List(pl.String)).list.join(" ")
    if kind.is_float() or kind.is_decimal():
        numbers = column.cast(pl.Float64)
        plain = pl.when(numbers == 0).then(0.0).when(numbers.is_finite()).then(numbers)
        return pl.select(plain).to_series()
    if kind in (pl.Categorical, pl.Null):
        return column.cast(pl.String)
    if kind.is_integer() or kind in (pl.Boolean, pl.String, pl.Enum):
        return column
    raise InputError(
        f"The measure {measure.name!r} can be grouped by numbers, text, truth values or cards, "
        f"and {name!r} is {_type_name(kind)}."
    )


def _codes(key: pl.Series) -> np.ndarray:
    """Whole numbers that are equal just where the keys are."""
    if key.dtype == pl.String:
        key = key.cast(pl.Enum(key.drop_nulls().unique()))
    if key.dtype.is_float():
        return key.fill_null(np.inf).to_numpy().view(np.int64)
    return key.to_physical().cast(pl.Int64).fill_null(-(2**63)).to_numpy()


def _type_name(kind: pl.DataType) -> str:
    """An enumeration's own name lists all the 52 cards."""
    return "text" if isinstance(kind, pl.Enum | pl.String) else str(kind.base_type())


def _values(measure: Measure, column: pl.Series) -> tuple[str, np.ndarray]:
    """Their kind, and the values as floats, NaN where they are missing."""
    kind = column.dtype
    if not (kind.is_numeric() or kind == pl.Boolean):
        raise InputError(
            f"The value of the measure {measure.name!r} must be a number or a truth value, and "
            f"{in_words(measure.value)} is {_type_name(kind)}. "
            "For a share, compare it with something."
        )
    values = column.cast(pl.Float64).to_numpy()
    if len(wild := values[abs(values) > LARGEST_VALUE]):
        hint = " It may divide by zero." if np.isinf(wild[0]) else ""
        if kind.is_unsigned_integer():
            hint = " A count wraps below zero: .cast(pl.Int64) before subtracting."
        raise InputError(
            f"The measure {measure.name!r} came to {wild[0]:g} in one row, and a value must be "
            f"within ±{LARGEST_VALUE:,}.{hint}"
        )
    return "boolean" if kind == pl.Boolean else "integer" if kind.is_integer() else "float", values


def _cells(measure: Measure, rows: pl.DataFrame) -> Cells:
    found = _evaluated(measure, rows)
    kind, values = _values(measure, found["value"])
    keys = [_key(measure, name, found[str(k)]) for k, name in enumerate(measure.by)]
    codes = np.array(list(map(_codes, keys)), np.int64).reshape(len(keys), len(found))
    cells, firsts = factorize(codes)
    refuse_too_many_cells(measure.name, len(firsts))
    groups = found["group"].to_numpy(writable=True)
    sums = cell_sums(groups, cells, values, len(firsts), UNITS[kind])
    names = zip(*(key.gather(firsts).to_list() for key in keys), strict=True) if keys else [()]
    orders = [tuple(k.dtype.categories) if isinstance(k.dtype, pl.Enum) else None for k in keys]
    return Cells(measure.name, kind, tuple(orders), dict(zip(names, sums, strict=False)))


class MeasureTally(Observer):
    """The tally of each measure. Only the columns that they read are built."""

    def __init__(self, setup: Setup, first: int, count: int, measures: Sequence[Measure]) -> None:
        super().__init__(setup, first, count)
        self._kinds = []
        for per, kind in ("game", GameRows), ("deal", DealRows), ("decision", DecisionRows):
            if some := [one for one in measures if one.per == per]:
                counter = Counter(setup, some)
                self._kinds.append((counter, kind(setup, first, count, counter.wanted)))

    def deal(self, deal: Deal) -> None:
        for _, rows in self._kinds:
            rows.deal(deal)

    def games(self, outcome: Outcome) -> None:
        for _, rows in self._kinds:
            rows.games(outcome)

    def tallies(self) -> Tallies:
        tallies = {}
        for counter, rows in self._kinds:
            tallies |= counter.count(rows.as_played(), rows.offered)
        return tallies


def count_kept(measure: Measure, setup: Setup, parts: Iterable[pl.LazyFrame]) -> Cells:
    """From kept rows, one part at a time. Each holds whole duplicate groups."""
    counter = Counter(setup, [measure])

    def cells(rows: pl.LazyFrame) -> Cells:
        offered = rows.collect_schema().names()
        wanted = [name for name in offered if counter.wanted is None or name in counter.wanted]
        return counter.count(rows.select(wanted).collect(), offered)[measure_tally(measure.name)]

    return reduce(add, map(cells, parts))
