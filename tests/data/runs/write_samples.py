"""Write the kept runs of the newest format again: `python tests/data/runs/write_samples.py`.

Give some kinds, such as `sweep tune`, to write only those. Once a release has written a format,
its runs must never change: raise `FORMAT` first.
"""

import contextlib
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

import polars as pl

from criblab.reports import Measure, match
from criblab.scripts.cli import run
from criblab.sim.storage.store import LOCK
from criblab.sim.storage.writing import FORMAT

ROOT = Path(__file__).resolve().parents[3]
PLUGIN = """\
def discard(view):
    return view.hand[:2]


def play(view, slot=0):
    return view.legal[slot % len(view.legal)]
"""
COMMANDS = {
    "match": "match schell greedy --games 4 --keep games,deals",
    "plugin": "match mine.py schell --games 4",
    "series": "match schell greedy --best-of 3 --games 2",
    "adjusted": "sweep folk greedy --over heels=0,2 --games 200 --adjust",
    "compare": "compare schell greedy --games 4",
    "tournament": "tournament schell greedy random --games 4 --scale 1/2/3",
    "sweep": "sweep schell greedy --over target=61,121 --games 4",
    "tune": "tune mine.py --over slot=0..2:1 --against random --rules short --games 60",
    "dealer": "dealer schell --ladder greedy --games 4",
    "review": "review random --games 20",
    "scorecard": "scorecard schell greedy --length 9 --record 112-88 --skunks 19-11 --games 40",
    "sheet": "scorecard --sheet home.csv --games 40",
    "analyse": "analyse games.txt --deals 100",
}


def criblab(command):
    if run(shlex.split(command)):
        sys.exit(f"criblab {command} failed.")


def write(kind):
    """Store a run in a folder named for its kind."""
    if kind == "measures":
        crib = Measure("Crib", per="deal", value="crib", where=pl.col("deal") < 4, by="dealer")
        match("schell", "greedy", games=20, seed=1, measures=[crib], workers=1, out=kind)
    elif kind == "merged":
        for seed in 1, 2:
            match("schell", "greedy", games=4, seed=seed, keep="games", workers=1, out=f"{seed}")
        criblab(f"merge 1 2 --out {kind}")
    else:
        criblab(f"{COMMANDS[kind]} --seed 1 --workers 1 --out {kind}")


def main(kinds):
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        Path("mine.py").write_text(PLUGIN, "utf-8")
        shutil.copy(ROOT / "examples/club_game.txt", "games.txt")
        shutil.copy(ROOT / "examples/home_scores.csv", "home.csv")
        for kind in kinds:
            write(kind)
            kept = ROOT / f"tests/data/runs/format-{FORMAT}" / kind
            shutil.rmtree(kept, ignore_errors=True)
            shutil.copytree(kind, kept, ignore=shutil.ignore_patterns(LOCK))


if __name__ == "__main__":
    main(sys.argv[1:] or [*COMMANDS, "measures", "merged"])
