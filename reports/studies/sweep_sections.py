"""The body of a sweep's report."""

from collections.abc import Iterator
from functools import partial

import polars as pl

from ..figures.sweep import sweep_changes, sweep_first_dealer, sweep_skunks, sweep_win_rates
from ..sections import Section
from .sweep_result import SweepResult, as_written


def sweep_sections(result: SweepResult) -> Iterator[Section]:
    tables, over = result._tables(), result.over

    def rows(table: str, *statistics: str) -> pl.DataFrame:
        some = tables[table].filter(pl.col("statistic").is_in(statistics))
        return some.drop("statistic") if len(statistics) == 1 else some

    if not result._self_play:
        yield Section(
            "win_rates",
            f"Win rates by {over}",
            f"The share of games won at each value of {over}, with its interval. The dashed line "
            "is an even share.",
            rows("sides", "win_rate"),
            partial(sweep_win_rates, result),
            percent=True,
        )
    yield Section(
        "first_dealer",
        f"The first dealer by {over}",
        f"The first dealer's win rate at each value of {over}, with its interval.",
        rows("overall", "first_dealer_win_rate"),
        partial(sweep_first_dealer, result),
        percent=True,
    )
    if len(result.values) > 1:
        yield Section(
            "changes",
            f"The change from {over}={as_written(result.values[0])}",
            f"The win rate of {result._who} at each value, less that at the first, on the same "
            "cards. An interval that is clear of zero shows a real change.",
            tables["changes"],
            partial(sweep_changes, result),
            percent=True,
        )
    yield Section(
        "skunks",
        "Skunks",
        "The share of losing sides skunked. Skunks include double skunks.",
        rows("overall", "skunk_rate", "double_skunk_rate"),
        partial(sweep_skunks, result),
        percent=True,
    )
    yield Section(
        "games",
        "Length and margin",
        "How many deals a game lasts, and by how many points it is won.",
        rows("overall", "deals_per_game", "mean_margin"),
    )
