from contextlib import suppress
from functools import partial

import pytest

from criblab.reports import Interrupted, compare, dealer, resume, review, sweep, tournament

STUDIES = {
    "compare": partial(compare, "schell", "greedy", min_games=3000),
    "tournament": partial(tournament, "schell", "greedy", "folk", games=5000),
    "dealer": partial(dealer, "schell", games=1500, ladder=["greedy"], rules="short"),
    "sweep": partial(sweep, "schell", "greedy", over="heels", values=[0, 2, 4], games=1500),
    "review": partial(review, "random", games=1500),
}


def stop(done, planned):
    raise KeyboardInterrupt


@pytest.mark.parametrize("kind", STUDIES)
def test_a_study_stopped_after_every_chunk_ends_as_an_unbroken_one(kind, here):
    unbroken = STUDIES[kind](seed=1, workers=1, out="whole")
    with pytest.raises(Interrupted):
        STUDIES[kind](seed=1, workers=1, out="run", progress=stop)
    result, stops = None, 0
    while result is None:
        assert (stops := stops + 1) < 200
        with suppress(Interrupted):
            result = resume("run", workers=1, progress=stop)
    assert stops > 1
    assert result.to_json() == unbroken.to_json()
    assert (here / "run/tallies.json").read_bytes() == (here / "whole/tallies.json").read_bytes()
