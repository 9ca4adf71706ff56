"""The intervals of the choices that `discard` and `peg` play out."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from ...strategies import discard, peg
from ...strategies.advice.trials import MOST_DEALS
from .runs import LONG_SEED
from .shares import head, row, share


def gap_coverage(ask: Callable[..., Any], deals: int, seeds: int, long: int) -> dict[str, float]:
    """How often a table of advice holds the truth: each mean, and all its gaps at once.

    A gap is from the table's own first choice. A choice is wrongly ruled out if it is truly better
    than that one, and yet is not called close.
    """

    def table(deals: int, seed: int) -> list[tuple[str, float, float, float, float]]:
        advice = ask(deals=deals, seed=seed)
        choice, by = advice.options.columns[0], advice.ranked_by
        rows = advice.options.select(choice, by, f"{by}_error", "gap", "gap_error").rows()
        return [(str(name), *figures) for name, *figures in rows]

    truth = {name: value for name, value, *_ in table(long, LONG_SEED)}
    means, gaps, wrong = [], [], []
    for rows in (table(deals, seed) for seed in range(seeds)):
        behind = {name: truth[rows[0][0]] - value for name, value in truth.items()}
        means += [abs(value - truth[name]) <= error for name, value, error, _, _ in rows]
        gaps.append(all(abs(gap - behind[name]) <= error for name, _, _, gap, error in rows))
        wrong.append(any(behind[name] < 0 and gap > error for name, _, _, gap, error in rows))
    return {"means": share(means), "all gaps": share(gaps), "a false gap": share(wrong)}


QUESTIONS = {
    "the lead from 6-7-8-9": partial(peg, "6 7 8 9", dealer=False, against="club"),
    "a reply, at 112*-114": partial(peg, "4 5 6 J", "9", start="112*-114", against="schell"),
    "a card after a rare line": partial(
        peg, "2 4 8 9", "7 8 A", start="117*-113", thrown="5 5", starter="7", against="club"
    ),
    "a throw against schell": partial(discard, "2H 3D 4C 8S 9D KC", dealer=False, against="schell"),
}


def advice_table(seeds: int, long: int) -> Iterator[str]:
    yield head(f"{(seeds := seeds // 5):,} seeds of 400 deals", "means", "all gaps", "a false gap")
    for name, ask in QUESTIONS.items():
        yield row(name, *gap_coverage(ask, 400, seeds, min(long // 20, MOST_DEALS)).values())
