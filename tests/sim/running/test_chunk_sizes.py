"""Chunk sizes, for players whose costs are given and not timed."""

from typing import NamedTuple

import numpy as np
import pytest

from criblab.reports import match
from criblab.sim.running.chunks import BATCH, CHUNK_SECONDS, SMALL_BATCH, ChunkSizer


class Timed(NamedTuple):
    a_batch: float
    a_game: float
    built_in: bool = False

    def seconds(self, games):
        return self.a_batch * -(-games // BATCH) + self.a_game * games


def settled(player, compiling=0.0):
    sizer = ChunkSizer()
    for chunk in range(20):
        games = sizer.size([player])
        sizer.record([player], games, player.seconds(games) + compiling * (chunk == 0), last=False)
    return sizer.size([player])


@pytest.mark.parametrize("compiling", [0, 30])
@pytest.mark.parametrize(
    ("player", "wasted"),
    [
        (Timed(0.13, 2e-5, built_in=True), 0.1),
        (Timed(0.1, 1e-3), 0.1),
        (Timed(0.5, 1e-3), 0.2),
        (Timed(10, 1e-3), 0.5),
    ],
)
def test_a_player_with_a_cost_for_each_batch_gets_large_ones(player, wasted, compiling):
    assert player.a_batch / player.seconds(settled(player, compiling)) < wasted


def test_a_quick_player_gets_whole_batches_in_short_chunks():
    player = Timed(0.01, 5e-7, built_in=True)
    assert settled(player) % BATCH == 0
    assert CHUNK_SECONDS / 2 < player.seconds(settled(player)) <= CHUNK_SECONDS


@pytest.mark.parametrize(("a_game", "longest"), [(1e-4, 0.4), (0.01, 1), (1, 11)])
def test_a_slow_player_still_reports_often(a_game, longest):
    player = Timed(0.02, a_game)
    assert player.seconds(settled(player)) < longest


def test_the_short_end_of_a_job_leaves_the_size_alone():
    sizer, players = ChunkSizer(), [Timed(0.01, 1e-4)]
    sizer.record(players, 1000, 0.1, last=False)
    size = sizer.size(players)
    sizer.record(players, 2, 0.01, last=True)
    assert sizer.size(players) == size > 1000


def test_chunks_stay_small_while_deals_are_kept(monkeypatch, tmp_path):
    monkeypatch.setattr(ChunkSizer, "size", lambda *_: BATCH)
    done = [0]
    options = {"games": 20_000, "workers": 1, "progress": lambda games, _: done.append(games)}
    match("schell", "greedy", keep="deals", out=tmp_path / "run", seed=1, **options)
    assert np.diff(done).max() == SMALL_BATCH
