"""Run this file as a script to write the lists of kernels again."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from pkgutil import resolve_name

import pytest
from numba import types

from criblab.sim.kernels import private_apis
from criblab.sim.kernels.compiled import is_compiling, kernel
from criblab.sim.running import precompiling

DATA = Path(precompiling.__file__).parent / "data"
PLAYERS = "greedy", "expert", "champion"


def print_the_kernels_used():
    """A paragraph for each player, of the kernels that those before it did not use."""
    from criblab.reports import match

    load = private_apis._KernelCache.load_overload

    def noting(cache, signature, context):
        # A kernel that others use too must not start a strong player's long list.
        its_own = player == PLAYERS[0] or ".strategies." in cache._function.__module__
        if its_own and not is_compiling():  # If another kernel calls it, that one compiles it.
            print(precompiling.describe(cache._function, signature))
        return load(cache, signature, context)

    private_apis._KernelCache.load_overload = noting
    for player in PLAYERS:
        match(player, "schell", games=2000, seed=1, workers=1)
        print()


def kernels_used():
    ran = subprocess.run([sys.executable, __file__, "print"], capture_output=True, check=True)
    return [one.splitlines() for one in ran.stdout.decode().replace("\r", "").split("\n\n")[:-1]]


def listed(player):
    return (DATA / f"{player}.jsonl").read_text("utf-8").splitlines()


@pytest.mark.slow
def test_the_lists_are_nearly_what_a_match_uses():
    for player, used in zip(PLAYERS, kernels_used(), strict=True):
        assert len(set(used) & set(listed(player))) >= 0.8 * len(used) > 0, __doc__


class Pool:
    def __init__(self):
        self.lines, self.killed = [], False

    def submit(self, function, line):
        self.lines.append(line)

    def shutdown(self, kill_workers):
        self.killed = kill_workers


@pytest.mark.parametrize("cores", [1, 2])
def test_a_kernel_that_must_be_compiled_starts_its_list_from_the_end(cores, monkeypatch):
    first, second = (kernel(lambda number: number + 1) for _ in "ab")
    lines = ["before", precompiling.describe(first, [types.int64]), "next", "last"]
    monkeypatch.setattr(private_apis._KernelCache, "load_overload", lambda *_: None)
    monkeypatch.setattr(precompiling, "_lists", lambda: [["other"], lines])
    pool = Pool()
    monkeypatch.setattr(precompiling, "process_pool", lambda *_: pool)
    with precompiling.precompiling(cores):
        assert first(1) == second(1) == 2
    assert (pool.lines, pool.killed) == ((["last", "next"], True) if cores > 1 else ([], False))


@pytest.mark.parametrize("player", PLAYERS)
def test_a_line_is_read_as_it_was_written(player):
    for _, *signature in map(json.loads, listed(player)):
        kinds = map(precompiling._parse_type, signature)
        assert list(map(precompiling._describe_type, kinds)) == signature


@pytest.mark.parametrize("player", PLAYERS)
def test_every_listed_kernel_exists(player):
    for name, *signature in map(json.loads, listed(player)):
        assert resolve_name(name).py_func.__code__.co_argcount == len(signature), name


if __name__ == "__main__":
    if sys.argv[1:]:
        print_the_kernels_used()
    else:
        with tempfile.TemporaryDirectory() as empty:  # so that the tables' kernels are used too
            os.environ["CRIBLAB_CACHE"] = empty
            for player, lines in zip(PLAYERS, kernels_used(), strict=True):
                (DATA / f"{player}.jsonl").write_text("\n".join([*lines, ""]), "utf-8")
