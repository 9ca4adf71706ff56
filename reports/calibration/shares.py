"""Counting how often intervals hold the truth, and the lines of a Markdown table of that."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .. import Estimate


def share(hits: Sequence[Any]) -> float:
    return float(np.mean(hits))


def shares(trials: Sequence[dict[str, bool]]) -> dict[str, float]:
    return {name: share([trial[name] for trial in trials]) for name in trials[0]}


def holds(estimates: dict[Any, Estimate], truths: dict[Any, float]) -> list[bool]:
    return [not estimate.excludes(truths[key]) for key, estimate in estimates.items()]


def row(*cells: object) -> str:
    return "| " + " | ".join(f"{c:.1%}" if isinstance(c, float) else str(c) for c in cells) + " |"


def head(*headings: str) -> str:
    return f"{row(*headings)}\n{row(*['---'] * len(headings))}"
