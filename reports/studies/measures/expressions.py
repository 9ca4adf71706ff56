"""What a polars expression reads, whether it can be counted a chunk at a time, and storing it."""

import io
import json
import re
from collections.abc import Iterator
from typing import Any

import polars as pl

# A long list of bytes in an expression is a pickle, unless it begins as Arrow's data does.
_SHORTEST_PICKLE, _ARROW = 24, [255] * 4
# The bytes from polars' mark for a Python function, "PLPY", to the start of its pickle.
_BEFORE_A_PICKLE = re.compile(r"(?<=\[)80,76,80,89,(?:\d+,)*?(?=128,[45],149,)")
# These go by a hash table with a random seed. The keys are their names when serialized.
_UNORDERED = {"Mode": "mode", "Unique": "unique", "ValueCounts": "value_counts"}
_ANY_ORDER = ("Min", "Max", "Sum", "Mean", "Median", "Count", "Length", "NUnique", "Sort")


def serialized(expression: pl.Expr) -> str:
    return expression.meta.serialize(format="json")


def without_caches(text: str) -> str:
    """A serialized expression, less the type that polars notes in a function on its first use."""
    return _BEFORE_A_PICKLE.sub("", text)


def _nodes(tree: Any) -> Iterator[Any]:
    """Every part of a serialized expression, but for the names and constants of its author."""
    yield tree
    if isinstance(tree, dict):
        for name, part in tree.items():
            yield name
            if name not in ("Literal", "Column"):
                yield from _nodes(part[0] if name == "Alias" else part)
    elif isinstance(tree, list):
        for part in tree:
            yield from _nodes(part)


def _has(expression: pl.Expr, *kinds: str) -> bool:
    return any(node in kinds for node in _nodes(json.loads(serialized(expression))))


def holds_code(text: str) -> bool:
    """Whether a serialized expression has a pickled function in it, or names a library to load."""
    return any(
        node == "FfiPlugin"
        or (
            isinstance(node, list)
            and len(node) >= _SHORTEST_PICKLE
            and node[:4] != _ARROW
            and all(isinstance(byte, int) for byte in node)
        )
        for node in _nodes(json.loads(text))
    )


def deserialized(text: str) -> pl.Expr | None:
    """The expression again, if this polars reads all of it and runs no code to do so."""
    if holds_code(text):
        return None
    try:
        expression = pl.Expr.deserialize(io.StringIO(text), format="json")
    except pl.exceptions.PolarsError:
        return None
    return expression if serialized(expression) == text else None


def columns_read(expression: pl.Expr) -> set[str] | None:
    """None if it picks columns by a pattern or a type, and so may read any."""
    return None if _has(expression, "Selector") else set(expression.meta.root_names())


def is_random(expression: pl.Expr) -> bool:
    return _has(expression, "Random", "Sample")


def reads_category_codes(expression: pl.Expr) -> bool:
    text = serialized(expression)
    return '{"Categorical":' in text and _has(expression, "ToPhysical", "Hash")


def _operation(node: Any) -> tuple[str, Any]:
    """The name and the options of what a node of a serialized expression does."""
    if isinstance(node, str):
        return node, None
    [(name, options)] = node.items()
    if name in ("Function", "Agg", "ListExpr", "ArrayExpr"):
        return _operation(options["function"] if name == "Function" else options)
    return name, options


def _unordered(tree: Any, consumer: str = "") -> Iterator[str]:
    if isinstance(tree, dict) and len(tree) == 1 and next(iter(tree))[0].isupper():
        name, options = _operation(tree)
        if name == "Literal":
            return
        own = options if isinstance(options, dict) else {}
        ordered = options is True or own.get("maintain_order") or consumer in _ANY_ORDER
        if name in _UNORDERED and not ordered:
            yield _UNORDERED[name]
        # Eval applies an operation to each list, which then goes to Eval's own consumer.
        consumer, [tree] = consumer if name == "Eval" else name, tree.values()
        tree = tree["input"] if isinstance(tree, dict) and "input" in tree else tree
    if isinstance(tree, dict | list):
        for part in tree.values() if isinstance(tree, dict) else tree:
            yield from _unordered(part, consumer)


def unordered_operation(expression: pl.Expr) -> str | None:
    """An operation that gives its values in no fixed order, if the order could matter."""
    return next(_unordered(json.loads(serialized(expression))), None)


def window_keys(expression: pl.Expr) -> Iterator[pl.Expr]:
    """What its windows are split and ordered by, which polars works out over all the rows."""
    for node in _nodes(json.loads(serialized(expression))):
        if isinstance(node, dict) and "partition_by" in node:
            for key in (*node["partition_by"], *(node["order_by"] or ())[:1]):
                yield pl.Expr.deserialize(io.StringIO(json.dumps(key)), format="json")


def stays_within(expression: pl.Expr, rows: pl.DataFrame, key: str | None) -> bool:
    """Whether a row's value depends only on the rows that share its `key`; with None, on itself.

    That is just when polars will move a filter on that key to before the expression.
    """
    query = rows.clear().with_columns(_key=0).lazy().with_columns(_result=expression)
    only_moving_filters = pl.QueryOptFlags.none().update(predicate_pushdown=True)
    plan = query.filter(pl.col(key or "_key") > 0).explain(optimizations=only_moving_filters)
    return plan.lstrip().startswith("WITH_COLUMNS")


def in_words(expression: pl.Expr) -> str:
    """Roughly as it was written. polars prints `a + 1` as `[(col("a")) + (dyn int: 1)]`."""
    text = re.sub(r'col\("(\w+)"\)', r"\1", " ".join(str(expression).split()))
    text = re.sub(r"dyn \w+: |strict_(?=cast)|(?<![\w)\]])\.(?=when)", "", text)
    open_brackets: list[list[str]] = [[]]
    for token in re.findall(r'"[^"]*"|[][()"]|[^][()"]+', text):
        if token in "[(":
            open_brackets.append([])
        open_brackets[-1].append(token)
        if token in "])" and len(open_brackets) > 1:
            closed = _with_fewer_brackets(open_brackets.pop())
            open_brackets[-1].append(closed)
    parts = [part for level in open_brackets for part in level]
    return parts[0][1:-1] if len(parts) == 1 and parts[0][0] == "(" else "".join(parts)


def _with_fewer_brackets(parts: list[str]) -> str:
    match parts:
        case ["[", left, operator, right, "]"] if left[0] == right[0] == "(":
            return f"({left[1:-1]}{operator}{right[1:-1]})"
        case ["(", arguments, ")"] if arguments[0] == "[":
            return f"({arguments[1:-1]})"
    return "".join(parts)
