"""A measure's estimates, from its tally and the words that its run keeps."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cached_property
from math import inf
from typing import TYPE_CHECKING, Any, NamedTuple

from ....sim.game.errors import InputError, unknown
from ....sim.game.tokens import RANK_LETTERS
from ....sim.observers.tallies import Cells
from ....sim.observers.tally_names import measure_tally
from ....sim.storage.row_files import checked_files, rows_folder
from ....sim.storage.runs import Run
from ...stats.cells import cell_mean, cell_rate, is_rate
from ...stats.confidence import Level
from ...stats.estimates import Estimate

if TYPE_CHECKING:
    import polars as pl

    from .definition import Measure

_FIGURES = ["value", "low", "high", "count", "missing", "groups"]
_CARDS = re.compile(f"(?:[{RANK_LETTERS}][CDHS]?[ -]?)+")
_NUMBER = re.compile(r"[([]?(-?(?:\d+(?:\.\d+)?|inf))\b")


class Cell(NamedTuple):
    key: tuple[Any, ...]
    estimate: Estimate | None  # None if every value is missing
    rows: int
    missing: int
    groups: int

    def figures(self) -> tuple[Any, ...]:
        return *(self.estimate or [None] * 3), self.rows, self.missing, self.groups


def _ranks(text: str) -> list[int] | None:
    return (
        [RANK_LETTERS.index(c) for c in text if c in RANK_LETTERS]
        if _CARDS.fullmatch(text)
        else None
    )


def in_order(keys: set[Any], own: tuple[str, ...] | None) -> list[Any]:
    """Cards by rank, text that begins with a number by that number, and null last."""
    known = sorted(keys - {None})
    if own:
        known.sort(key={name: k for k, name in enumerate(own)}.__getitem__)
    elif all(isinstance(key, str) for key in known):
        if all(map(_ranks, known)):
            known.sort(key=lambda key: _ranks(key) or [])
        else:
            known.sort(key=lambda key: (0, float(m[1])) if (m := _NUMBER.match(key)) else (1, 0))
    return [*known, *keys & {None}]


class MeasureStatistics:
    """`about` is the measure as a run's settings hold it."""

    def __init__(self, about: Mapping[str, Any], tally: Cells, level: Level) -> None:
        self.about, self.tally, self.level = about, tally, level
        self.name, self.per, self.by = about["name"], about["per"], list(about["by"])
        self.is_rate = is_rate(tally)

    @cached_property
    def keys(self) -> list[list[Any]]:
        """The values that each grouping took, in order."""
        orders = enumerate(self.tally.orders)
        return [in_order({key[k] for key in self.tally.sums}, own) for k, own in orders]

    @cached_property
    def cells(self) -> list[Cell]:
        estimate, unit = cell_rate if self.is_rate else cell_mean, self.tally.unit
        places = [{key: k for k, key in enumerate(keys)} for keys in self.keys]
        ordered = sorted(self.tally.sums.items(), key=lambda c: list(map(dict.get, places, c[0])))
        return [
            Cell(key, estimate(sums, unit, self.level), sums.n, sums.missing, sums.groups)
            for key, sums in ordered
        ]

    @property
    def rows(self) -> int:
        return sum(sums.n for sums in self.tally.sums.values())

    @property
    def missing(self) -> int:
        return sum(sums.missing for sums in self.tally.sums.values())

    def table(self) -> pl.DataFrame:
        import polars as pl

        keys = [
            pl.Series(name, [cell.key[k] for cell in self.cells], pl.Enum(order) if order else None)
            for k, (name, order) in enumerate(zip(self.by, self.tally.orders, strict=True))
        ]
        schema = dict(zip(_FIGURES, [pl.Float64] * 3 + [pl.Int64] * 3, strict=True))
        figures = pl.DataFrame([cell.figures() for cell in self.cells], schema, orient="row")
        return pl.DataFrame([*keys, *figures])

    def as_json(self) -> dict[str, Any]:
        """JSON has no infinity, so an interval without ends has nulls."""
        rows = (
            (*cell.key, *(None if one in (-inf, inf) else one for one in cell.figures()))
            for cell in self.cells
        )
        cells = [dict(zip((*self.by, *_FIGURES), row, strict=True)) for row in rows]
        return {name: self.about[name] for name in ("per", "value", "where", "by")} | {
            "cells": cells
        }


def _together(
    about: Mapping[str, Any], each: Mapping[str, Cells], level: Level
) -> MeasureStatistics:
    """From a tally for each cell's label, which becomes the first key. A lone match has none."""
    if "" in each:
        return MeasureStatistics(about, each[""], level)
    first, orders = next(iter(each.values())), zip(*(t.orders for t in each.values()), strict=True)
    shared = [own[0] if len(set(own)) == 1 else None for own in orders]
    pooled = Cells(first.name, first.kind, (tuple(each), *shared), sums := {})
    # Filled afterwards, because the limit on the number of keys is for one match.
    sums |= {(label, *key): one for label, own in each.items() for key, one in own.sums.items()}
    by = {"match" if "cell" in about["by"] else "cell": "cell", **about["by"]}
    return MeasureStatistics({**about, "by": by}, pooled, level)


def counted_in_play(
    run: Run, level: Level, cells: Mapping[str, str]
) -> dict[str, MeasureStatistics]:
    """The measures that a study was played with, by name. `cells` has each part's label."""
    return {
        about["name"]: _together(
            about,
            {cells[name]: run.parts[name].tallies[measure_tally(about["name"])] for name in cells},
            level,
        )
        for about in run.settings.get("measures", ())
        if cells
    }


def measured(
    run: Run, level: Level, measure: Measure | str | None, cells: Mapping[str, str]
) -> MeasureStatistics:
    """One that the study was played with, or else one counted now in its kept rows."""
    from .definition import measure_json, parse_measures

    if not cells:
        raise InputError(f"Measures are counted in matches, and this {run.kind} has played none.")
    known = counted_in_play(run, level, cells)
    if measure is None or isinstance(measure, str):
        if not known:
            raise InputError(
                f"This {run.kind} was played without measures. Give it some, or give a Measure "
                "here to count it in kept rows."
            )
        if measure is None and len(known) > 1:
            raise InputError(f"Say which measure: {', '.join(map(repr, known))}.")
        if measure is not None and measure not in known:
            raise unknown("measure", measure, known)
        return known[measure or next(iter(known))]
    [measure] = parse_measures([measure])
    about, kind = measure_json(measure), f"{measure.per}s"
    for one in known.values():
        if one.about["digest"] == about["digest"]:
            return MeasureStatistics({**one.about, "name": measure.name}, one.tally, level)
    if kind not in run.settings.get("keep", ()) or not run.folder:
        namesake = " The one of that name differs." if measure.name in known else ""
        raise InputError(
            f"This {run.kind} was not played with the measure {measure.name!r}, and has no rows of "
            f"{kind} to count it in.{namesake} Play it again with measures=[...], or with "
            f"keep={kind!r} and `out`."
        )
    import polars as pl

    from .tallies import count_kept

    each = {}
    for name, label in cells.items():
        files = checked_files(run.folder, rows_folder(kind, name), run.parts[name].played)
        rows = (pl.scan_parquet(one, glob=False) for one in files)
        each[label] = count_kept(measure, run.parts[name].setup, rows)
    return _together(about, each, level)
