"""The games of release 1.0: every card dealt, thrown and played, and every point.

The digests are the release's own, and must never be regenerated from later code.
"""

import hashlib

import polars as pl
import pytest
from release.pins import PLAYERS, PRESETS, as_released, hold, released

from criblab.reports import match
from criblab.sim import Player, Rules, Series

# What the presets leave untried: the other random streams, and the seating of duplicate groups.
OTHERS = {
    "low cut": {"first_deal": "cut"},
    "high cut": {"first_deal": "cut", "rules": "pub"},
    "muggins": {"rules": Rules(muggins=True)},
    "position": {"start": "60-71*", "hands": ["5H 5D 6C"], "starter": "4S"},
    "series": {"series": Series(first_to=3, scale="1/2/3")},
}


def as_text(name, dtype):
    """A column as text that owes nothing to how polars stores, hashes or prints it."""
    column = pl.col(name)
    if dtype.is_nested():
        column = column.cast(pl.List(dtype.inner)).cast(pl.List(pl.String))
        return column.list.join(" ", ignore_nulls=True).fill_null("")
    return column.cast(pl.String).fill_null("")


def digests(subject, players, **options):
    """A digest of each released column of the deal rows, so that a failure says what changed."""
    result = match(*players, games=2000, seed=2024, workers=1, keep="deals", out="run", **options)
    rows = result.rows("deals").collect()
    rows = rows.sort("game", *["leg"] * ("series" in options), "deal")
    for name in (fact.partition(":")[0] for fact in released("games", subject)):
        text = rows.select(as_text(name, rows.schema[name]).str.join("\n")).item()
        yield f"{name}: {hashlib.sha256(text.encode()).hexdigest()[:12]}"


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("name", PLAYERS)
def test_a_built_in_plays_the_released_games(name, preset, here):
    players, subject = [Player(as_released(name), name=name)] * PRESETS[preset], f"{name} {preset}"
    hold("games", subject, digests(subject, players, rules=preset))


@pytest.mark.parametrize("subject", OTHERS)
def test_a_seed_gives_the_released_games_under_other_options(subject, here):
    players = [Player("schell", overlook=0.1 * (subject == "muggins")), Player("folk", notice=0.8)]
    hold("games", subject, digests(subject, players, **OTHERS[subject]))
