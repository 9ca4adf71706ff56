from contextlib import suppress
from functools import partial

import pytest

from criblab.reports import Interrupted, compare, dealer, resume, review, sweep, tournament
from criblab.sim import InputError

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
@pytest.mark.slow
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


SLOTTED = """
    SLOT = int(open("slot.txt").read())
    def discard(view):
        return view.hand[:2]
    def play(view):
        return view.legal[SLOT]
"""


def refuses_a_change_of_slot(plugin, here):
    before = (here / "run/tallies.json").read_bytes()
    plugin("-1", "slot.txt")
    with pytest.raises(InputError, match=r"mine\.py has changed"):
        resume("run", workers=1)
    assert (here / "run/tallies.json").read_bytes() == before


def test_an_entrant_is_checked_though_its_recorded_pairing_is_finished(plugin, here):
    def stop_in_the_last_pairing(done, planned):
        if done >= 400:
            raise KeyboardInterrupt

    plugin("0", "slot.txt")
    field = "schell", plugin(SLOTTED), "greedy"
    with pytest.raises(Interrupted):
        tournament(*field, games=200, workers=1, out="run", progress=stop_in_the_last_pairing)
    refuses_a_change_of_slot(plugin, here)


def test_a_comparison_is_checked_though_it_has_its_verdict(plugin, here, monkeypatch):
    plugin("0", "slot.txt")
    with monkeypatch.context() as patch, pytest.raises(Interrupted):
        patch.setattr("criblab.reports.studies.compare.plan._play_halves", lambda _: stop(0, 0))
        compare(plugin(SLOTTED), "schell", seed=1, workers=1, out="run")
    refuses_a_change_of_slot(plugin, here)


def test_a_partial_tournament_names_those_who_have_not_played():
    with pytest.raises(Interrupted) as stopped:
        STUDIES["tournament"](seed=1, workers=1, progress=stop)
    assert stopped.value.result.notes == ["No games yet, so not rated: folk."]
