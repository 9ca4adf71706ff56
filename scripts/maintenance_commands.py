"""`criblab benchmark` and `rebuild`, which check criblab's own speed and tables."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from ..sim.game.errors import InputError
from . import output
from .flags import option
from .options import Json

_CASES = "Strategies, presets, or others such as worth_careful and first_schell; all by default."


def benchmark(
    *,
    cases: Annotated[list[str] | None, Argument(help=_CASES, metavar="[CASE]...")] = None,
    seconds: Annotated[float, option("The least length of a round.", metavar="S")] = 2.0,
    rounds: Annotated[int, option("Take the best of this many.", metavar="N")] = 3,
    as_json: Json = False,
) -> None:
    """Measure games per CPU-second on this machine."""
    from ..reports import benchmark as measuring

    firsts = [case for case in measuring.FIRST_MATCHES if not cases or case in cases]
    others, speeds, elapsed = [case for case in cases or () if case not in firsts], {}, {}
    for case, speed in measuring.benchmark(others, seconds, rounds) if others or not cases else ():
        speeds[case] = speed
        if not as_json:
            unit = "steps" if case.endswith("_steps") else "games"
            output.say(f"{case:<16}{speed:>12,.0f} {unit} per CPU-second")
    for case in firsts:
        elapsed[case] = measuring.first_match(case)
        if not as_json:
            output.say(f"{case:<16}{elapsed[case]:>12.1f} seconds, with an empty cache")
    ratios = measuring.ratios(speeds)
    if as_json:
        steps = {case: speeds.pop(case) for case in list(speeds) if case.endswith("_steps")}
        rates = {"games_per_cpu_second": speeds, "steps_per_cpu_second": steps}
        output.say_json(rates | {"first_match_seconds": elapsed, "ratios": ratios})
    elif ratios:
        output.say("".join(f"\n{name:<32}{ratio:>10.3g}" for name, ratio in ratios.items()))


def rebuild(
    *,
    out: Annotated[Path | None, option("Write the tables in this folder.", metavar="DIR")] = None,
    in_place: Annotated[bool, option("Replace the installed tables.", "--in-place")] = False,
    only: Annotated[
        str | None, option("Make just one layer: residuals or multiplayer.", metavar="LAYER")
    ] = None,
    as_json: Json = False,
) -> None:
    """Make the tables of expert and champion from nothing. It takes over an hour."""
    if in_place == (out is not None):
        raise InputError("Say where the tables go: either --out DIR or --in-place.")
    from ..strategies import rebuild_tables

    stages = {"Done"}
    with output.progress_bar("steps") as bar:

        def progress(stage: str, done: int, total: int) -> None:
            if stage not in stages:
                stages.add(stage)
                output.tell(f"{stage}...")
            bar(done, total)

        made = rebuild_tables(out, in_place=in_place, only=only, progress=progress)
    if as_json:
        layers = {str(file): same for file, same in made.layers.items()}
        found = made._asdict() | {"files": list(map(str, made.files)), "layers": layers}
        unknown = ["exploitability", "plain_exploitability"] if only else []
        output.say_json(found | dict.fromkeys(unknown))
        return
    for file, same in [*zip(made.files, made.as_shipped, strict=True), *made.layers.items()]:
        output.say(f"Wrote {file}: {'the same as' if same else 'not the same as'} the one shipped.")
    if only:
        return
    output.say(
        f"Exploitability of expert's pegging: {made.exploitability:.3f} points a deal, "
        f"and {made.plain_exploitability:.3f} without close calls."
    )
