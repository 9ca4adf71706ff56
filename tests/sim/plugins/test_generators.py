"""A plugin may draw on the global generators: each decision has them seeded."""

import pickle
import random
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from criblab.reports import check, match
from criblab.sim import PluginError, replay
from criblab.sim.engine.records import Recorder
from criblab.sim.plugins import plain
from criblab.sim.plugins.setups import make_setup
from criblab.sim.running.chunks import Chunk, play_chunk


def source(opening, play, discard="view.hand[:2]"):
    return (
        f"{opening}\ndef discard(view):\n    return {discard}\ndef play(view):\n    return {play}"
    )


ANY = "view.legal[int({} * len(view.legal))]"
DRAWS = {
    "random": source("import random", "random.choice(view.legal)", "random.sample(view.hand, 2)"),
    "imported": source("from random import random", ANY.format("random()")),
    "numpy": source("import numpy as np", "view.legal[-int(np.random.normal() > 0)]"),
    "helper": source("from helper import pick", "pick(view.legal)"),
    "late": source(
        "import random, numpy",
        ANY.format(
            "(view.game == 4 and random.random() or view.game == 5 and numpy.random.rand())"
        ),
    ),
    "yielded": "import random\ndef discard(view):\n    yield from random.sample(view.hand, 2)\n"
    "def play(view):\n    return view.legal[0]",
    "asked": source("import random", "view.ask('seeds.py', random.sample(view.legal, 1) * 2)"),
    "worth": "import random\nbase = 'seeds.py'\n"
    "def card_worth(view, card):\n    return random.random() < 0.7",
}


@pytest.fixture(params=DRAWS)
def drawing(request, plugin):
    plugin("from random import choice\ndef pick(cards):\n    return choice(cards)", "helper.py")
    plugin(source("import random", "random.choice(view.legal)"), "seeds.py")
    return plugin(DRAWS[request.param])


def setup_of(player):
    return make_setup([player, "greedy"], seed=1, rules="short")


def in_a_chunk(setup, first, count):
    """The games as a run plays them, with seeding on demand."""
    made = []
    result = play_chunk(Chunk(setup, first, count, [lambda *to: noted(made, Recorder(*to))]))
    if result.error:
        raise result.error
    return [record["deals"] for record in made[-1].records]


def noted(made, recorder):
    made.append(recorder)
    return recorder


def replayed(player, games, seed=1):
    return [one["deals"] for one in replay([player, "greedy"], games, seed=seed, rules="short")]


def states():
    return random.getstate(), pickle.dumps(np.random.get_state())


def test_a_game_is_the_same_alone_and_in_a_batch_and_the_generators_are_left_alone(drawing):
    np.random.seed(1)
    np.random.normal()  # It keeps a second number in hand.
    before = states()
    together = in_a_chunk(setup_of(drawing), 0, 6)
    assert states() == before
    random.seed(2)
    np.random.seed(2)
    before = states()
    assert [*replayed(drawing, 5), *replayed(drawing, 4)] == together[:3:-1]
    assert states() == before


def test_draws_are_fair_and_differ_by_decision_and_by_seed():
    drawn = []

    def play(view):
        drawn.extend([random.random(), np.random.random(), view.rng.random()])
        return view.legal[0]

    for seed in 1, 2:
        replay([("schell", play)] * 2, range(10), seed=seed, rules="short")
    assert len(set(drawn)) == len(drawn) > 1500
    assert all(abs(np.mean(drawn[k::3]) - 0.5) < 0.04 for k in range(3))


def test_only_a_generator_that_is_used_is_seeded(monkeypatch):
    seeded, usual = set(), plain._seeded

    def watched(function, generators, seeds, view):
        seeded.update((function.__name__, one.seed) for one in generators)
        return usual(function, generators, seeds, view)

    calls = Counter()

    def steady(view):
        calls[view.game, view.scores, view.plays] += 1
        return view.legal[0]

    def drawing(view):
        return random.choice(view.legal)

    monkeypatch.setattr(plain, "_seeded", watched)
    in_a_chunk(setup_of(("schell", steady)), 0, 4)
    assert (seeded, set(calls.values())) == (set(), {1})
    in_a_chunk(make_setup([("schell", steady), ("schell", drawing)], seed=1, rules="short"), 0, 4)
    assert seeded == {("drawing", random.seed)}


def test_a_plugin_that_seeds_for_itself_gets_its_own_numbers():
    def own(view):
        seed = 100 * view.game + view.count
        place = random.Random(seed).randrange(9) + np.random.RandomState(seed).randint(9)
        return view.legal[place % len(view.legal)]

    def shared(view):
        random.seed(100 * view.game + view.count)
        np.random.seed(100 * view.game + view.count)
        return view.legal[(random.randrange(9) + np.random.randint(9)) % len(view.legal)]

    wanted = replayed(("schell", own), range(4))
    assert in_a_chunk(setup_of(("schell", shared)), 0, 4) == wanted
    assert replayed(("schell", shared), range(4)) == wanted


def test_an_adviser_that_seeds_as_it_loads_changes_no_draw(plugin):
    plugin(source("import random\nrandom.seed(5)", "view.legal[0]"), "seeds.py")
    discard = "view.ask('seeds.py') and random.sample(view.hand, 2)"
    plugin(source("import random", "view.legal[0]", discard))
    assert replayed("mine.py", range(2))[1:] == replayed("mine.py", 1)


def test_a_failure_after_a_draw_is_the_one_that_a_replay_repeats(plugin):
    plugin(source("import random", "view.legal[0] if random.random() < 0.97 else None"))
    with pytest.raises(PluginError) as failure:
        in_a_chunk(setup_of("mine.py"), 0, 20)
    with pytest.raises(PluginError) as again:
        replayed("mine.py", failure.value.game)
    assert str(again.value) == str(failure.value)


def test_threads_do_not_disturb_each_other(plugin):
    waits = "import random, time"  # Sleeping lets another thread run in the middle of a decision.
    plugin(source(waits, "time.sleep(0) or random.choice(view.legal)"), "often.py")
    plugin(DRAWS["late"], "late.py")
    plugin(source(waits, "time.sleep(0) or view.legal[0]"), "never.py")
    names, before = ["often.py", "late.py", "never.py"], states()
    wanted = [replayed(name, range(6)) for name in names]
    setups, interval = [setup_of(name) for name in names], sys.getswitchinterval()
    sys.setswitchinterval(1e-4)
    try:
        with ThreadPoolExecutor(6) as pool:
            got = list(pool.map(lambda setup: in_a_chunk(setup, 0, 6), setups * 2))
    finally:
        sys.setswitchinterval(interval)
    assert got == wanted * 2
    assert states() == before


@pytest.mark.slow
def test_a_rare_draw_gives_one_result_on_any_number_of_workers(plugin):
    plugin(source("import random", ANY.format("(view.game > 150 and random.random())")))
    one, two = (match("mine.py", "greedy", games=400, seed=1, workers=n) for n in (1, 2))
    assert one.tables["points"].equals(two.tables["points"])


@pytest.mark.slow
def test_check_passes_a_plugin_that_draws(plugin):
    [found] = check(plugin(DRAWS["random"]), games=20)
    assert found.ok, found.problem
