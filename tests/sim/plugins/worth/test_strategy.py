"""The worth form as its author meets it: files, bases, parameters, notes and mistakes."""

from pathlib import Path
from types import SimpleNamespace

import polars as pl
import pytest

from criblab.reports import check, match, open_run, review
from criblab.sim import PRESETS, Card, CriblabError, InputError, Player, PluginError, replay
from criblab.sim.plugins.worth import auditing
from criblab.sim.plugins.worth.compiler import machine
from criblab.sim.plugins.worth.compiler.compiled import Program
from criblab.sim.running import replaying
from criblab.strategies import peg

EXAMPLES = Path(__file__).parents[4] / "examples"
RISKY = """
def throw_worth(view, throw, crib=1.0):
    return throw.mean_hand + (crib if view.own_crib else -crib) * throw.mean_crib

def card_worth(view, card, risk=1.0):
    if view.count + card.value in (5, 21):
        return card.points - risk
    return card.points
"""


def deals(player, games=20, rules="standard"):
    others = [Player("schell", name="other")] * (PRESETS[rules].players - 1)
    return [game["deals"] for game in replay([player, *others], range(games), seed=1, rules=rules)]


def notes(player):
    return " ".join(match(player, "greedy", games=4, seed=1, workers=1).notes)


@pytest.mark.slow
@pytest.mark.parametrize("rules", ["standard", "three"])
def test_careful_plays_the_same_in_both_forms(rules):
    plain, worth = (f"{EXAMPLES / name}.py(risk=0.5)" for name in ("careful", "careful_worth"))
    assert deals(worth, rules=rules) == deals(plain, rules=rules)


def indifferent(view, choice):
    return 0


@pytest.mark.slow
@pytest.mark.parametrize("base", ["schell", "random", "folk", "expert", "champion"])
def test_with_no_preference_it_is_its_base(base):
    plugin = SimpleNamespace(base=base, throw_worth=indifferent, card_worth=indifferent)
    assert deals(plugin, 60) == deals(base, 60)


def test_without_a_base_the_first_of_equals_is_chosen():
    first = SimpleNamespace(discard=lambda view: view.hand[:2], play=lambda view: view.legal[0])
    assert deals((indifferent, indifferent)) == deals(first)


class PlainVeto:
    def discard(self, view):
        kind = [t for t in view.throws if view.own_crib or all(c.rank != 5 for c in t)]
        return view.ask("champion", among=kind or view.throws)

    def play(self, view):
        safe = [card for card in view.legal if view.count or card.rank != 5]
        return view.ask("champion", among=safe or view.legal)


@pytest.mark.slow
def test_a_veto_is_the_base_among_the_rest():
    vetoed = deals(EXAMPLES / "champion_veto.py", 40)
    assert vetoed == deals(PlainVeto, 40)
    assert vetoed != deals("champion", 40)


def test_it_mixes_with_the_other_forms(plugin):
    plugin(RISKY)
    wanted = deals("schell+mine.py")
    assert wanted != deals("mine.py")
    plugin("from mine import card_worth\nbase = 'schell'\n", "based.py")
    plugin("from mine import card_worth\ndiscard = lambda view: view.ask('schell')\n", "mixed.py")
    plugin("base = 'schell'\ndef play(view):\n    return view.ask('mine.py')\n", "asking.py")
    for player in "schell+mine.py:card_worth", "mixed.py", "asking.py":
        assert deals(player) == wanted
    assert [deal[0]["discards"] for deal in deals("based.py")] == [d[0]["discards"] for d in wanted]


def test_beside_a_function_that_decides_a_worth_function_is_a_helper(plugin):
    plugin("""
        base = 3
        def card_worth(card): return card.value + base
        def discard(view): return view.hand[:2]
        def play(view): return max(view.legal, key=card_worth)
    """)
    assert deals("mine.py", 2)


def test_parameters_and_constants_change_the_play_without_compiling_again(plugin):
    usual, before = deals(plugin(RISKY)), set(machine.loaded)
    assert deals("mine.py(risk=1.0, crib=1.0)") == usual
    assert deals("mine.py(risk=-3.0)") != usual != deals("mine.py(crib=0.25)")
    assert set(machine.loaded) == before


def test_a_file_that_is_loaded_again_is_translated_in_one_pass(plugin, monkeypatch):
    deals(plugin(RISKY))
    passes, start_pass = [], Program.start_pass
    monkeypatch.setattr(Program, "start_pass", lambda self: passes.append(start_pass(self)))
    deals("mine.py(risk=-3.0)")
    assert len(passes) == 2  # one for each function


def test_an_edit_is_seen_at_once(plugin):
    assert deals(plugin(RISKY)) != deals(plugin(RISKY.replace("points - risk", "points + risk")))


HEAD = """
import collections, logging, random, statistics
import numpy as np
DEBUG, SEEN, RNG, HALVES = False, [], random.Random(1), np.ones(14, np.float16)
FLOATS, MEANS = HALVES.astype(float), [statistics.harmonic_mean([r, 2]) for r in range(14)]
base = "greedy"
def card_worth(view, card):
    x = 0
"""
# A line that cannot be compiled, some words of the advice, and the line once that is followed.
OBSTACLES = [
    ("print(card)", "under `if DEBUG:`", "if DEBUG: print(card)"),
    ("logging.warning(card)", "under `if DEBUG:`", "if DEBUG: logging.warning(card)"),
    ("x = np.ones(1).squeeze()", "x.item()", "x = np.ones(1).item()"),
    ("x = len(f'a card of {card.rank}')", "shorten it", "x = len(f'a {card.rank}')"),
    ("SEEN.append(card)", "change a copy", "list(SEEN).append(card)"),
    ("x = np.random.random()", "the module `random`", "x = random.random()"),
    ("x = RNG.randint(1, 1)", "the module itself", "x = random.randint(1, 1)"),
    ("x = len(collections.OrderedDict(a=x))", "Use a dict", "x = len(dict(a=x))"),
    ("x = len('%2d' % card.rank)", "as an f-string", "x = len(f'{card.rank}')"),
    ("x = statistics.harmonic_mean([card.rank, 2])", "keep its answers", "x = MEANS[card.rank]"),
    ("x = HALVES[card.rank]", "float32, float64", "x = FLOATS[card.rank]"),
    ("x = len(f'{card.rank:02}')", "Leave the format out", "x = len(f'{card.rank}')"),
    (
        "g = (c.rank for c in view.hand); x = sum(g) + sum(g)",
        "make it a list",
        "g = [c.rank for c in view.hand]; x = sum(g) + sum(g)",
    ),
    (
        "x = len(collections.Counter(view.hand).keys() - {card})",
        "a set first",
        "x = len(set(collections.Counter(view.hand).keys()) - {card})",
    ),
    (
        "h = [repr(c) for c in view.hand]; x = h[0]",
        "Write out what repr",
        "h = [f'{c}' for c in view.hand]",
    ),
    ("x = pow(card.rank, 2, 5)", "usual arguments", "x = pow(card.rank, 2) % 5"),
    ("x = len(card.suit.zfill(2))", "card.rank and card.suit", "x = card.suit == 'H'"),
]


def with_lines(lines):
    return HEAD + "".join(f"    {line}\n" for line in lines) + "    return card.points + x\n"


def test_every_obstacle_is_named_at_once_and_its_advice_works(plugin):
    lines, advice, mended = zip(*OBSTACLES, strict=True)
    head, *named = notes(plugin(with_lines(lines))).splitlines()
    assert head == "mine.py: card_worth runs as plain Python, which is far slower:"
    assert named[::2] == [f"  mine.py, line {k}: {line}" for k, line in enumerate(lines, 8)]
    assert [one for one in zip(advice, named[1::2], strict=True) if one[0] not in one[1]] == []
    assert notes(plugin(with_lines(mended), "mended.py")) == ""


IN_PYTHON = "    try: pass\n    finally: pass\n"


def test_what_cannot_compile_plays_the_same(plugin):
    slow = plugin(RISKY.replace("    if view.count", f"{IN_PYTHON}    if view.count"), "slow.py")
    assert "Leave out the `finally`" in notes(slow)
    assert deals(slow, 4) == deals(plugin(RISKY), 4)


def test_random_numbers_are_those_that_python_draws(plugin):
    source = (
        "import random\nbase = 'greedy'\ndef card_worth(view, card):\n%s    return random.random()"
    )
    assert deals(plugin(source % ""), 6) == deals(plugin(source % IN_PYTHON, "slow.py"), 6)
    assert notes("mine.py") == ""


def test_a_note_says_when_decisions_are_handed_back(plugin):
    source = """
        from collections import defaultdict
        base, BONUS = "greedy", defaultdict(float, {5: -1.0})
        def card_worth(view, card):
            return card.points + BONUS[card.rank]
    """
    [note] = match(plugin(source), "greedy", games=40, seed=1, workers=1).notes
    assert "card_worth hands most of its decisions back to Python" in note
    assert "line 4: return card.points + BONUS[card.rank]" in note
    assert "use .get(key, default)" in note
    mended = plugin(source.replace("[card.rank]", ".get(card.rank, 0)"), "mended.py")
    assert match(mended, "greedy", games=40, seed=1, workers=1).notes == []


def test_a_function_without_source_runs_as_plain_python(plugin):
    exec(RISKY, names := {})
    halves = names["throw_worth"], names["card_worth"]
    assert "cannot be found" in notes(halves)
    assert deals(halves, 4) == deals(plugin(RISKY), 4)


def test_source_that_changed_after_loading_is_not_compiled(plugin, here):
    exec(compile(RISKY, str(here / "mine.py"), "exec"), names := {})
    plugin("#" + RISKY.replace("points - risk", "points + risk"))
    said = notes((names["throw_worth"], names["card_worth"]))
    assert "card_worth cannot be found as it was run" in said
    assert "throw_worth runs" not in said


# Each mistake is made only in a rare position, long after both ways have been compared.
@pytest.mark.slow
@pytest.mark.parametrize(
    ("mistake", "said", "line"),
    [
        ("return view.pile[len(view.pile)].rank", "raised IndexError", 5),
        ("return card.points / (view.count - 14)", "raised ZeroDivisionError", 5),
        ("return {1: 2}[view.count]", "raised KeyError: 14", 5),
        ("return card.reply_points(0)", "a rank is a whole number from 1 (ace) to 13, not 0", 5),
        ("return view.pile[0].points", "raised AttributeError", 5),
        ("return late", "raised UnboundLocalError", 5),
        ("return max(c.rank for c in view.pile if c.rank > 13)", "raised ValueError", 5),
        ("return math.inf - math.inf", "returned nan for", 3),
        ("return", "where a number is needed (is a `return` missing?)", 3),
    ],
)
def test_a_mistake_is_reported_with_its_line_and_cards(mistake, said, line, plugin):
    plugin(f"""
        import math
        base = "greedy"
        def card_worth(view, card):
            if view.game > 300 and view.count == 14:
                {mistake}
            late = card.points
            return late
    """)
    assert not notes("mine.py")
    with pytest.raises(PluginError) as raised:
        match("mine.py", "greedy", games=1000, seed=1, workers=1)
    what, where, cards, again = str(raised.value).splitlines()
    assert what.startswith("mine.py: card_worth() ")
    assert said in what
    assert where.startswith(f"  at mine.py, line {line}: ")
    assert "count 14" in cards
    assert again.endswith(f"--game {raised.value.game}")


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("return view.cuont", "Did you mean 'count'"),
        ("return view.memory", "view has no memory"),
        ("return view.rng.random()", "view has no rng: import random"),
        ("return card", "where a number is needed"),
        (
            "return 0 if card.rank > 6 else (1, 2)",
            "a tuple for one choice and a number for another",
        ),
    ],
)
def test_a_mistake_in_every_call_is_reported_by_python(body, said, plugin):
    plugin(f"base = 'greedy'\ndef card_worth(view, card):\n    {body}\n")
    with pytest.raises(PluginError, match=said):
        deals("mine.py")


def test_an_endless_loop_meets_the_time_limit(plugin):
    plugin("""
        base = "greedy"
        def card_worth(view, card):
            while view.game > 300:
                pass
            return card.points
    """)
    with pytest.raises(PluginError, match=r"card_worth\(\) ran for longer than the time limit"):
        match("mine.py", "greedy", games=320, seed=1, workers=1, time_limit=0.3)


# `prepare` is over when the table is read, and the first throw changes it.
STALE = """
    SIGNS = [1] * 14
    def discard(view):
        SIGNS[:] = [-1] * 14
        return view.ask("greedy")
    def card_worth(view, card):
    %s
        %s
"""
RARE = "return SIGNS[card.rank] * card.rank if view.game > 150 else card.rank"
UNBRANCHED = "return (1 + (SIGNS[card.rank] - 1) * (view.game // 100)) * card.rank"


@pytest.mark.slow
@pytest.mark.parametrize(("line", "one_in"), [(RARE, 10**9), (UNBRANCHED, 2000)])
def test_a_difference_is_noted_and_no_game_it_touched_is_counted(line, one_in, plugin, monkeypatch):
    monkeypatch.setattr(auditing, "LEAST_GAP", one_in)
    monkeypatch.setattr(auditing, "MOST_GAP", one_in)
    options = {"games": 400, "seed": 1, "workers": 1, "keep": "games"}
    stale, slow = stale_and_slow(plugin, line)
    found = match(stale, "greedy", out="run", **options)
    wanted = match(slow, "greedy", out="slow", **options)
    [note] = found.notes
    assert note.startswith("mine.py: card_worth gave another worth when compiled than in Python")
    assert open_run("run").notes == [note]
    rows = [one.rows("games").collect().select(pl.selectors.numeric()) for one in (found, wanted)]
    assert rows[0].equals(rows[1])
    assert replay("run", 199)[0]["deals"] == replay("slow", 199)[0]["deals"]


def stale_and_slow(plugin, line):
    in_python = "    try: pass\n        finally: pass"
    return plugin(STALE % ("", line)), plugin(STALE % (in_python, line), "slow.py")


# Compiled code is wrong from game 20, but the audit sees it only at the new branch, after game 30.
LATE = "return SIGNS[1] if view.game > 30 else (1 + (SIGNS[1] - 1) * (view.game // 20)) * card.rank"


def test_a_replay_starts_again_after_a_difference(plugin, monkeypatch):
    monkeypatch.setattr(auditing, "LEAST_GAP", 10**9)
    monkeypatch.setattr(auditing, "MOST_GAP", 10**9)
    stale, slow = stale_and_slow(plugin, LATE)

    def played(player):
        return [one["deals"] for one in replay([player, "greedy"], "0-3,20,40", seed=1)]

    assert played(stale) == played(slow)
    monkeypatch.setattr(replaying, "_BATCH", 5)
    with pytest.raises(CriblabError, match="the games so far may be wrong"):
        played(plugin(STALE % ("", LATE), "again.py"))


def test_a_difference_in_an_opponent_stops_an_environment(plugin):
    env = pytest.importorskip("criblab.sim.envs.gym").CribbageEnv(
        plugin(STALE % ("", "return SIGNS[1] * card.rank"))
    )
    _, info = env.reset(seed=1)
    with pytest.raises(CriblabError, match=r"mine\.py: card_worth .* plain form, and start again"):
        for _ in range(10):
            *_, info = env.step(info["action_mask"].argmax())


@pytest.mark.slow
def test_advice_starts_again_after_a_difference(plugin, monkeypatch):
    difference = auditing._difference

    def unseen_at_first(audit, found, chosen):
        is_late = all(abs(worth) > 50 for _, worth in found.values())
        return difference(audit, found, chosen) if is_late else None

    monkeypatch.setattr(auditing, "_difference", unseen_at_first)
    line = "return SIGNS[1] * card.rank + (100 if len(view.hand) == 2 else 0)"
    stale, slow = (
        peg("2 6 7 K", dealer=False, against=one, deals=200, seed=1)
        for one in stale_and_slow(plugin, line)
    )
    assert "when compiled than in Python" in " ".join(stale.notes)
    assert stale.options.equals(slow.options)


@pytest.mark.slow
def test_a_difference_fails_check(plugin):
    [checked] = check(plugin(STALE % ("", RARE)), games=400)
    assert not checked.ok
    assert "when compiled than in Python" in checked.problem


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("def card_worth(view, card): return 0", r"give throw_worth\(view, throw\), or a base"),
        ("base = 'shell'\ndef card_worth(view, card): return 0", "Did you mean 'schell'"),
        ("base = 'mine.py'\ndef card_worth(view, card): return 0", "its own base"),
    ],
)
def test_an_incomplete_plugin_is_refused(source, said, plugin):
    with pytest.raises(InputError, match=said):
        deals(plugin(source))


@pytest.mark.parametrize(("count", "card"), [("count", "c"), ("count=0", "card")])
def test_a_class_for_searching_is_not_taken_for_the_strategy(plugin, count, card):
    state = f"class State:\n  def __init__(self, {count}): pass\n  def play(self, {card}): pass\n"
    assert deals(plugin(f"{RISKY}\n{state}", "search.py"), 2) == deals(plugin(RISKY), 2)


@pytest.mark.slow
def test_check_and_review_take_it(plugin):
    [checked] = check(plugin(RISKY), games=200)
    assert checked.ok
    assert review("mine.py", games=200, seed=1, workers=1).points_lost["pegging"]["pone"].value > 0


def test_a_replay_shows_each_choices_worth(plugin, criblab):
    plugin(RISKY)
    hand = {"start": "0*-0", "hands": "7C 9H 5H 5C 5D JS", "first_deal": "fixed"}
    [game] = replay(["mine.py", "schell"], seed=1, worths=True, **hand)
    deal = game["deals"][0]
    ours, theirs = deal["worths"]["discards"]
    assert (len(ours), theirs) == (15, None)
    assert next(iter(ours.items())) == ("7C 9H", pytest.approx(20.91, abs=0.005))
    for (seat, card), worths in zip(deal["plays"], deal["worths"]["plays"], strict=True):
        assert not worths or (seat == 0 and Card(next(iter(worths))) == Card(card))
    assert any(deal["worths"]["plays"])

    words = ["--start", "0*-0", "--hand", hand["hands"], "--first-deal", "fixed", "--worths"]
    assert "7C 9H 20.91" in criblab("replay", "mine.py", "schell", "--seed", 1, *words).out
    assert "no worths" in criblab("replay", "folk", "schell", "--seed", 1, "--worths").err
