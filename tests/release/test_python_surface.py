"""The names, signatures, attributes and columns that the latest release's docs show."""

import ast
import inspect
from contextlib import suppress
from functools import partial
from importlib import import_module
from importlib.metadata import entry_points

import numpy as np
import polars as pl
import pytest
from release.pins import PLAYERS, PRESETS, hold, released, shape

from criblab import reports, sim, strategies
from criblab.reports.benchmark import benchmark

PACKAGES = ["criblab.sim", "criblab.strategies", "criblab.reports", "criblab.reports.figures"]
HAND = "5H 5D 6C 7S KD 2C"
PAIR = ("schell", "greedy")
TINY = {"games": 200, "seed": 1, "workers": 1}
# Only criblab makes these, from private objects, so their constructors are no part of the promise.
NOT_MADE_BY_USERS = (reports.Result, sim.DiscardView, sim.PlayView)
NOT_MADE_BY_USERS += (sim.PlainDiscardView, sim.PlainPlayView)
BASES = [sim.BatchStrategy, sim.CriblabError, reports.Result]
BASES += [Exception, KeyboardInterrupt, UserWarning, ValueError, tuple]


class Started(Exception):
    pass


def start_numbers(**keywords):
    """The whole page takes minutes, so stop at the first sign of play."""

    def stop(played, planned):
        raise Started

    with suppress(Started):
        reports.numbers(**keywords | {"games": 200, "workers": 1, "progress": stop})


def resume(**keywords):
    reports.match(*PAIR, **TINY, out="stored", overwrite=True)
    return reports.resume("stored", 400, **keywords)


def study(function, *players, **needed):
    return lambda **keywords: function(*players, **keywords | TINY | needed)


# A small call of each function whose keywords may go through `**options`.
STUDIES = {
    "match": study(reports.match, *PAIR),
    "compare": study(reports.compare, *PAIR),
    "tournament": study(reports.tournament, *PAIR, "random"),
    "dealer": study(reports.dealer, "schell", ladder=["greedy"], grid=61),
    "sweep": study(reports.sweep, *PAIR, over="target", values=[61, 121]),
    "review": study(reports.review, "greedy"),
}
CALLS = STUDIES | {
    "tune": study(reports.tune, "champion", over={"aggression": (-1, 1)}),
    "scorecard": study(reports.scorecard, *PAIR),
    "check": partial(reports.check, "greedy", games=10),
    "discard": partial(strategies.discard, HAND, dealer=True),
    "numbers": start_numbers,
    "replay": partial(sim.replay, PAIR, seed=1),
    "resume": resume,
}


def written(default):
    if isinstance(default, sim.Rules) and default == sim.Rules():
        return "the standard rules"
    return "a function" if callable(default) else repr(default)


def signature(name, function):
    """Each parameter's name, kind, position and default, and which of them must be given."""
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    required = []
    for place, one in enumerate(parameters):
        default = "" if one.default is one.empty else f"={written(one.default)}"
        if one.kind == one.VAR_KEYWORD:
            yield f"{name}(**)"
        elif one.kind == one.VAR_POSITIONAL:
            yield f"{name}({place}: *)"
        else:
            where = "keyword" if one.kind == one.KEYWORD_ONLY else place
            yield f"{name}({where}: {one.name}{default}{', /' * (one.kind == one.POSITIONAL_ONLY)})"
            required += [] if default else [one.name]
    yield f"{name} requires {sorted(required)}"


def moved_into_options(package, name):
    """The released keywords that `name` now takes through `**`, if a call with them works."""
    function = getattr(import_module(package), name)
    if f"{name}(**)" not in signature(name, function):
        return []
    start, named = f"{name}(keyword: ", inspect.signature(function).parameters
    facts, keywords = [], {}
    for fact in released("names", package):
        keyword, _, default = fact.removeprefix(start)[:-1].partition("=")
        if fact.startswith(start) and default and keyword not in named:
            facts.append(fact)
            keywords[keyword] = ast.literal_eval(default)
    if keywords:
        CALLS[name](**keywords)
    return facts


def public(thing):
    """Its public attributes, but for those that Python gives every tuple or exception."""
    kind = thing if inspect.isclass(thing) else type(thing)
    given = {name for base in kind.__mro__ if base.__module__ == "builtins" for name in dir(base)}
    return [name for name in dir(thing) if not name.startswith("_") and name not in given]


def members(name, thing):
    kind = thing if inspect.isclass(thing) else type(thing)
    if issubclass(kind, tuple):
        yield f"{name} unpacks as {getattr(kind, '_fields', ())}"
    for member in public(thing):
        if inspect.isroutine(method := getattr(kind, member, None)) and callable(method):
            yield from signature(f"{name}.{member}", method)
        else:
            yield f"{name}.{member}"


def contents(name, value):
    """What a user finds in a value: a frame's columns, an array's axes, a tuple's fields."""
    if isinstance(value, pl.DataFrame | pl.LazyFrame):
        yield f"{name}: {type(value).__name__}"
        yield from (f"{name} has column {column}" for column in value.collect_schema().names())
    elif isinstance(value, np.ndarray):
        yield f"{name}: array of {value.dtype} with {value.ndim} axes"
    elif hasattr(value, "_fields"):
        yield from members(name, value)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from contents(f"{name}.{key}", item)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from contents(f"{name}[]", item)
    else:
        yield from shape(value, name)


def instance(thing):
    yield from members("it", thing)
    for member in public(thing):
        # An attribute that is refused loses its facts; one added later may well be refused.
        with suppress(Exception):
            if not callable(value := getattr(thing, member)):
                yield from contents(f"it.{member}", value)


@pytest.mark.parametrize("package", PACKAGES)
def test_names_and_signatures(package, here):
    module, facts = import_module(package), []
    for name in module.__all__:
        facts.append(name)
        thing = getattr(module, name)
        if inspect.isclass(thing):
            facts += [f"{name} is a {base.__name__}" for base in BASES if issubclass(thing, base)]
            facts += members(name, thing)
            if not issubclass(thing, NOT_MADE_BY_USERS):
                with suppress(ValueError):  # a plain exception has no signature
                    facts += signature(name, thing)
        elif callable(thing):
            facts += signature(name, thing)
            facts += moved_into_options(package, name) if name in CALLS else []
    hold("names", package, facts)


def test_the_benchmark():
    [speed] = benchmark(["greedy"], seconds=0.01, rounds=1)
    hold("objects", "benchmark", [*signature("benchmark", benchmark), *instance(speed)])


def test_entry_points():
    points = entry_points(group="criblab.strategies")
    for name in PLAYERS:
        assert points[name].load() is getattr(strategies, name.capitalize())
    assert callable(entry_points(group="console_scripts")["criblab"].load())


@pytest.mark.parametrize("preset", PRESETS)
def test_presets(preset):
    rules = sim.PRESETS[preset]
    values = {name: getattr(rules, name) for name in public(rules)}
    plain = {name: v for name, v in values.items() if isinstance(v, int | str)}
    hold("objects", f"preset {preset}", [f"{name} = {v!r}" for name, v in plain.items()])


@pytest.mark.parametrize("name", STUDIES)
def test_a_study_takes_the_run_options_and_gives_its_result(name, here):
    seen = []
    options = {"out": "run", "overwrite": True, "time_limit": None, "scheduler": None}
    result = STUDIES[name](**options, progress=lambda played, planned: seen.append(played))
    assert seen
    assert reports.open_run("run").games == result.games
    assert isinstance(result, getattr(reports, f"{name.capitalize()}Result"))
    hold("objects", name, instance(result))


def test_resume_takes_the_run_options(here):
    seen = []
    result = resume(workers=1, time_limit=60, scheduler=None, progress=lambda *n: seen.append(n))
    assert seen
    assert result.games == 400


MATCHES = {
    "plain": (PAIR, {}),
    "cut": (PAIR, {"first_deal": "cut", "duplicate": False}),
    "position": (PAIR, {"start": "100-91*", "hands": [HAND], "starter": "4S"}),
    "series": (PAIR, {"series": sim.Series(best_of=3)}),
    "muggins": ((sim.Player("schell", overlook=0.1), "greedy"), {"rules": sim.Rules(muggins=True)}),
    "three": ((*PAIR, "random"), {"rules": "three"}),
    "four": (PAIR * 2, {"rules": "four"}),
    "partners": (PAIR, {"rules": "partners"}),
}


@pytest.mark.parametrize("name", MATCHES)
def test_a_match_its_rows_and_its_records(name, here):
    players, options = MATCHES[name]
    result = reports.match(*players, **TINY, **options, keep=["games", "deals"], out="run")
    rows = {kept: result.rows(kept) for kept in ("games", "deals")}
    records = sim.replay(players, range(4), seed=1, **options)
    facts = [*contents("tables", result.tables), *contents("rows", rows), *shape(records, "replay")]
    hold("objects", f"match: {name}", facts)


OBJECTS = {
    "advice": CALLS["discard"],
    "advice from a position": lambda: strategies.discard(HAND, start="115-117*"),
    "card": lambda: sim.Card("5H"),
    "champion": strategies.Champion,
    "checked": lambda: CALLS["check"]()[0],
    "expert": strategies.Expert,
    "hand item": lambda: sim.hand_items("5H 5D 5S JC 5C")[0],
    "interrupted": lambda: reports.Interrupted(None),
    "play item": lambda: sim.play_items("4H 6D 5S")[-1],
    "player": lambda: sim.Player("schell", name="Ann"),
    "plugin error": lambda: sim.PluginError("a message"),
    "rules": sim.Rules,
    "series": lambda: sim.Series(best_of=3),
}


@pytest.mark.parametrize("name", OBJECTS)
def test_other_objects(name, here):
    hold("objects", name, instance(OBJECTS[name]()))


@pytest.mark.parametrize("form", ["plain", "batch"])
def test_the_views_that_a_plugin_gets(form):
    facts, schell = set(), strategies.Schell()

    def decide(decision, view):
        facts.update(f"{decision}: {fact}" for fact in instance(view))
        if form == "plain":
            return view.ask("schell")
        assert len(view) == len(view.active)
        return getattr(schell, decision)(view)

    class Spy(sim.BatchStrategy if form == "batch" else object):
        def discard(self, view):
            return decide("discard", view)

        def play(self, view):
            return decide("play", view)

    sim.replay([Spy(), "greedy"], 0, seed=1)
    hold("objects", f"{form} views", facts)
