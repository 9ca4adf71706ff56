"""Every number that decides a game or a tally has the same bits on any machine.

A digest here changes only with the tables or the code. If one fails on a new machine alone, some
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

from criblab.reports.studies.shared.luck.valuation import valuation
from criblab.sim import PRESETS, Rules
from criblab.sim.engine.revisions import at_revision
from criblab.sim.kernels import arithmetic
from criblab.strategies.champion import throw_chances
from criblab.strategies.champion.multiplayer.tables import FORMS, shipped_tables
from criblab.strategies.champion.residuals.tables import shipped_residual_lookups
from criblab.strategies.champion.tables import Stakes, shipped_lookups
from criblab.strategies.expert import throw_means

ROOT = Path(__file__).parents[1]
HANDS = np.sort(np.random.RandomState(1).rand(3000, 52).argsort(1)[:, :6]).astype(np.int16)
OWN_CRIB = np.arange(len(HANDS)) % 2 == 0


def functions():
    values = np.arange(-990, 991) / 1000
    others = arithmetic.exp, arithmetic.tanh, arithmetic.erf
    return [arithmetic.arctanh(values), *(function(7 * values) for function in others)]


def champions_tables(stakes):
    it = shipped_lookups(stakes)
    return [it.equity, it.beam_width, *it.throwing, *it.pegging, *it.endgame, *it.corner]


def residuals():
    it = shipped_residual_lookups(Stakes())
    return [it.beam_width, *it.throw_values.residuals, *it.card_residuals]


def chances(revision):
    for most in (12, 200):
        needs = np.random.RandomState(2).randint(1, most + 1, (len(HANDS), 2), np.int16)
        with at_revision(revision):
            found = throw_chances(HANDS, OWN_CRIB, 200 - needs, Rules(target=200))
        yield from found


DIGESTS = {
    "functions": (functions, "95a96752ca49"),
    "champion's tables": (lambda: champions_tables(Stakes()), "6c9024cd2610"),
    "with skunks": (lambda: champions_tables(Stakes((1, 2, 4), 31, 61)), "df7218a5bb15"),
    "residuals": (residuals, "e13f571b0120"),
    "throws at revision 1": (lambda: chances(1), "48834759894c"),
    "throws at revision 2": (lambda: chances(2), "443ffa320ddb"),
    "three and four": (
        lambda: [a for form in FORMS for a in shipped_tables(PRESETS[form])],
        "9cf68a4b2982",
    ),
    "expert's throws": (lambda: throw_means(HANDS, OWN_CRIB, Rules()), "8cf3774c3b53"),
    "luck": (lambda: [*valuation(6), *valuation(5)], "1b5a9d162e8b"),
}


def digest(arrays):
    found = hashlib.sha256()
    for array in arrays:
        found.update(np.ascontiguousarray(array))
    return found.hexdigest()[:12]


@pytest.mark.parametrize("name", DIGESTS)
def test_the_bits_are_the_same_as_everywhere(name):
    arrays, expected = DIGESTS[name]
    assert digest(arrays()) == expected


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
def test_another_processors_kernels_give_the_same_bits(tmp_path):
    found = np.show_config("dicts")["SIMD Extensions"].get("found", [])
    older = {"OPENBLAS_CORETYPE": "Nehalem", "NPY_DISABLE_CPU_FEATURES": " ".join(found)}
    older |= {"NUMBA_CPU_NAME": "generic", "CRIBLAB_CACHE": str(tmp_path)}
    command = [sys.executable, "-m", "pytest", __file__, "-k", "same_as_everywhere"]
    ran = subprocess.run(command, env=os.environ | older, capture_output=True, text=True)
    assert f"{len(DIGESTS)} passed" in ran.stdout, ran.stdout
