"""Write docs/gallery.md and draw its pictures. `make gallery` runs this.

Name some studies, as in `python docs/write_gallery.py match sweep`, to draw only theirs.
"""

import inspect
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from textwrap import dedent

from joblib import parallel_config

from criblab.reports import figures
from criblab.reports.render.images import small_png

DOCS = Path(__file__).resolve().parent
PAGE = DOCS / "gallery.md"
IMPORTS = """import polars as pl

from criblab import reports, sim
from criblab.reports import figures"""
OPENING = f"""# Gallery

<!-- Written by `make gallery`. Edit docs/write_gallery.py, not this file. -->

Each call returns a matplotlib figure, or draws
[on your own axes](reference/reports.md#figures-on-your-own-axes). These pictures are from small
runs; [Cribbage by the numbers](numbers.md) has precise findings.

```python
{IMPORTS}
```"""

# By the folder in reports/studies that has the figures: a heading, and the code that plays the run.
STUDIES = {
    "match": (
        "A match",
        """
        result = reports.match("schell", "greedy", games="200k", adjust=True, seed=1)
        first_to_4 = sim.Series(first_to=4)
        series = reports.match("schell", "greedy", series=first_to_4, games="10k", seed=1)
        careless = sim.Player("schell", name="careless", overlook=0.05)
        rules = sim.Rules(muggins=True)
        strict = reports.match(careless, "schell", rules=rules, games="5k", seed=1)
        """,
    ),
    "measures": (
        "A measure of your own",
        """
        scores = {role: pl.col(f"{role}_start") // 10 * 10 for role in ("dealer", "pone")}
        wins = reports.Measure("Dealer wins", "dealer_won", by=scores)
        result = reports.match("schell", "schell", games="50k", measures=[wins], seed=1)
        """,
    ),
    "compare": ("A comparison", 'result = reports.compare("folk", "greedy", seed=1)'),
    "review": (
        "A review",
        'result = reports.review("folk", against="expert", games="60k", seed=1)',
    ),
    "tournament": (
        "A tournament",
        'result = reports.tournament("expert", "folk", "schell", "greedy", games="10k", seed=1)',
    ),
    "tune": (
        "A tuning",
        """
        timid = "examples/first_plugin.py(risk=3.0)"
        result = reports.tune(timid, over={"risk": (0.2, 4)}, games="400k", seed=1)
        """,
    ),
    "dealer": (
        "The dealer study",
        'result = reports.dealer(games="1M", ladder=["random", "greedy"], grid=20, seed=1)',
    ),
    "sweep": (
        "A sweep",
        """
        over = {"strategy": ["folk", "greedy"], "target": "31..121:15"}
        result = reports.sweep("schell", over=over, games="20k", seed=1)
        """,
    ),
    "analyse": (
        "An analysis",
        """
        game = reports.analyse("examples/club_game.txt", deals=500)
        result = reports.analyse(sim.replay(["folk", "greedy"], range(24), seed=1), deals=64)
        """,
    ),
    "scorecard": (
        "A scorecard",
        """
        result = reports.scorecard("folk", "schell", record="112-88", games="50k", seed=1)
        """,
    ),
    "sheet": (
        "A home score sheet",
        'result = reports.scorecard(sheet="examples/home_scores.csv", games="50k", seed=1)',
    ),
}
# The figures that are not drawn from `result` alone.
ARGUMENTS = {
    "series_win_rates": "series",
    "muggins": "strict",
    "measure": "result, of=wins",
    "chance_of_winning": "game",
}


def figures_of(study: str) -> list[str]:
    """In the order of their source, which puts the main ones first."""
    own = [getattr(figures, name) for name in figures.__all__]
    own = [one for one in own if one.__module__.split(".")[3] == study]
    own.sort(key=lambda one: inspect.getsourcelines(one)[1])
    return [one.__name__ for one in own]


def call(name: str) -> str:
    return f"figures.{name}({ARGUMENTS.get(name, 'result')})"


def picture(name: str) -> str:
    return f"images/gallery/{name}.png"


def _section(study: str) -> Iterator[str]:
    heading, code = STUDIES[study]
    yield f"\n## {heading}\n\n```python\n{dedent(code).strip()}\n```\n"
    yield "| call | picture |\n| --- | --- |"
    for name in figures_of(study):
        summary = getattr(figures, name).__doc__.splitlines()[0]
        yield f"| `{call(name)}`<br>{summary} | ![{name}]({picture(name)}) |"


def page() -> str:
    return "\n".join([OPENING, *(line for study in STUDIES for line in _section(study))]) + "\n"


def draw(study: str) -> None:
    """Run the very code that the page shows."""
    names: dict[str, object] = {}
    exec(f"{IMPORTS}\n{dedent(STUDIES[study][1])}", names)
    for name in figures_of(study):
        (DOCS / picture(name)).write_bytes(small_png(eval(call(name), names), dpi=90))


if __name__ == "__main__":
    os.chdir(DOCS.parent)
    with parallel_config(n_jobs=1):  # The runs are too short to gain from workers.
        for chosen in sys.argv[1:] or STUDIES:
            draw(chosen)
    PAGE.write_text(page(), "utf-8")
