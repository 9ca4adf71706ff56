"""`python -m criblab.scripts.calibration`: print the tables of docs/maintainers/calibration.md."""

import argparse
from collections.abc import Sequence

from ..reports.calibration import TRIALS


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Measure how often the intervals hold the truth.")
    parser.add_argument("trials", nargs="*", help=f"any of {', '.join(TRIALS)}; all by default")
    parser.add_argument(
        "--seeds", type=int, default=1000, help="for matches; the others take fewer"
    )
    parser.add_argument("--long", type=int, default=10_000_000, help="the games of a long run")
    given = parser.parse_args(arguments)
    if set(given.trials) - TRIALS.keys() or given.seeds < 4 or given.long < 100_000:
        parser.error(f"choose from {', '.join(TRIALS)}, with 4 seeds and 100000 games at least")
    for name in given.trials or TRIALS:
        for line in TRIALS[name](given.seeds, given.long):
            print(line, flush=True)
        print()


if __name__ == "__main__":
    main()
