"""A seed gives the same games and tallies on any machine.

The digests are of games that the latest release played. If one fails on a new machine alone, some
arithmetic is outside the rule in sim/kernels/arithmetic.py.
"""

import ast
import hashlib
import os
import platform
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from criblab.reports import match
from criblab.sim import Rules

ROOT = Path(__file__).parents[1]
# The players whose choices rest on fractions, in each way that they play.
GAMES = {
    "champion": (["champion", "expert"], {}, "90b2d7d60f4d"),
    "first revision": (["champion", "expert"], {"revision": 1}, "256e29832a4b"),
    "for skunks": (["champion(game_points='1/2/4')", "champion"], {}, "e60cfb6713fb"),
    "close finishes": (["champion"] * 2, {"start": "110-112*"}, "a16efb157b43"),
    "a long game": (["champion"] * 2, {"rules": Rules(target=200)}, "48e0f93e2603"),
    "three": (["champion", "expert", "champion"], {"rules": "three"}, "f73406c76d2f"),
    "four": (["champion", "expert"] * 2, {"rules": "four"}, "7c170479d104"),
    "partners": (["champion", "expert"], {"rules": "partners"}, "3d29c26a25c9"),
}


@pytest.mark.parametrize("name", GAMES)
def test_the_games_are_the_same_as_everywhere(name, here):
    players, options, expected = GAMES[name]
    options = {"games": 2400, "seed": 7, "workers": 1, "revision": 2} | options
    rows = match(*players, **options, keep="deals", out="run").rows("deals").collect()
    played = rows.sort("game", "deal").select("game", "crib_cards", "plays").rows()
    assert hashlib.sha256(repr(played).encode()).hexdigest()[:12] == expected


def test_nothing_that_plays_or_tallies_calls_arithmetic_that_varies():
    varying = {"exp", "log", "log2", "tanh", "arctanh", "atanh", "erf", "erfc", "pow", "power"}
    varying |= {"dot", "matmul", "tensordot", "linalg", "interp", "convolve", "fft", "fastmath"}
    files = [*ROOT.glob("sim/kernels/*.py"), *ROOT.glob("sim/observers/*.py")]
    files += [*ROOT.glob("reports/studies/*/tallies.py"), *ROOT.glob("reports/*/*/luck/*.py")]
    files += [file for file in ROOT.glob("strategies/*/**/*.py") if "training" not in file.parts]
    assert len(files) > 30
    for file in files:
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            names = {node.arg} if isinstance(node, ast.keyword) else set()
            if isinstance(node, ast.Attribute):
                names = {node.attr}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                names = {alias.name for alias in node.names}
            assert not names & varying, f"{file}:{node.lineno}"


@pytest.mark.slow
@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="it names x86 kernels")
def test_another_processors_kernels_give_the_same_games_and_tallies(criblab, here):
    found = np.show_config("dicts")["SIMD Extensions"].get("found", [])
    older = {"OPENBLAS_CORETYPE": "Nehalem", "NPY_DISABLE_CPU_FEATURES": " ".join(found)}
    older |= {"NUMBA_CPU_NAME": "generic", "CRIBLAB_CACHE": str(here / "cache")}
    run = {"env": os.environ | older, "capture_output": True, "text": True}
    ran = subprocess.run([sys.executable, "-m", "pytest", __file__, "-k", "as_everywhere"], **run)
    assert f"{len(GAMES)} passed" in ran.stdout, ran.stdout

    line = [
        "match",
        "expert",
        "schell",
        "--adjust",
        "--games",
        "2000",
        "--seed",
        "7",
        "--workers",
        "1",
        "--out",
    ]
    subprocess.run([sys.executable, "-m", "criblab.scripts", *line, "there"], check=True, **run)
    assert criblab(*line, "here").status == 0
    assert Path("there/tallies.json").read_bytes() == Path("here/tallies.json").read_bytes()
