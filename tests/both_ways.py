"""Running a worth function both compiled and in Python, on positions from real games."""

import random
from collections import Counter
from functools import cache
from unittest.mock import patch

import numpy as np

from criblab.sim import PRESETS, replay
from criblab.sim.engine.faults import Fault
from criblab.sim.plugins.plain_views import Columns, PlainDiscardView, PlainPlayView, global_seeds
from criblab.sim.plugins.worth.compiler.compiled import CompiledWorth
from criblab.sim.plugins.worth.interpreted import best_choices, worths
from criblab.strategies import Random


@cache
def positions(rules="standard"):
    """Batch views by decision, from the first deal to the last."""
    views = {"discard": [], "play": []}

    def watching(decision, decide):
        def watched(self, view):
            view._deal = view._deal.snapshot()
            views[decision].append(view)
            return decide(self, view)

        return patch.object(Random, decision, watched)

    with watching("discard", Random.discard), watching("play", Random.play):
        replay(["random"] * PRESETS[rules].players, range(8), seed=1, rules=rules)
    return views


def compare(function, decision, rules="standard", decisions=150, level=3):
    """Assert that compiled code gives Python's worths, or gives up. Count what it did."""
    compiled, outcomes = CompiledWorth(function, decision, PRESETS[rules], level), Counter()
    views = positions(rules)[decision]
    for view in random.Random(1).sample(views, len(views)):
        rows = np.flatnonzero(view._has_choice())
        choices = (view._choices @ (1 << np.arange(view._choices.shape[1]))).astype(np.uint16)
        given_up, audits = compiled.narrow(view, rows, choices, list(range(len(rows))))
        audits = {audit.row: audit for audit in audits}
        for row in rows.tolist():
            kind = PlainDiscardView if decision == "discard" else PlainPlayView
            plain = kind(Columns(view, np.array([row])), 0)
            random.seed(int(global_seeds(view)[row]))
            try:
                found = worths(function, plain)
            except (Exception, Fault) as error:
                assert row in given_up, f"only Python raised {error!r} in {plain}"
                outcomes["raised"] += 1
                continue
            if row in given_up:
                outcomes[given_up[row]] += 1
                continue
            for number, (choice, worth) in found.items():
                ours, theirs = audits[row].worths[number], np.array(worth, float).reshape(-1)
                slack = 100 * audits[row].slack
                assert np.allclose(ours, theirs, slack, slack), (
                    f"{choice}: {ours} for {worth} in {plain}"
                )
            assert choices[row] == best_choices(found), plain
            outcomes["compiled"] += 1
        if outcomes.total() >= decisions:
            return outcomes
    return outcomes
