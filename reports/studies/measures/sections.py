"""The section that each measure has in a match's report."""

from collections.abc import Iterable, Iterator
from functools import partial

from ...render.sections import Section
from ..shared.result import Result
from .definition import table_name
from .figures import measure
from .statistics import MeasureStatistics
from .words import caption, text_rows


def sections(result: Result, measures: Iterable[MeasureStatistics]) -> Iterator[Section]:
    for one in measures:
        name, draw = table_name(one.name), partial(measure, result, of=one.name)
        yield Section(
            name, one.name, caption(one), result.tables[name], draw, one.is_rate, text_rows(one)
        )
