"""`criblab benchmark`."""

from typing import Annotated

from typer import Argument

from . import output
from .flags import option
from .options import Json

_CASES = "Strategies, presets, or others such as worth_careful and plain_careful; all by default."


def benchmark(
    *,
    cases: Annotated[list[str] | None, Argument(help=_CASES, metavar="[CASE]...")] = None,
    seconds: Annotated[float, option("The least length of a round.", metavar="S")] = 2.0,
    rounds: Annotated[int, option("Take the best of this many.", metavar="N")] = 3,
    as_json: Json = False,
) -> None:
    """Measure games per CPU-second on this machine."""
    from ..reports import benchmark as measuring

    speeds = {}
    for case, speed in measuring.benchmark(cases or (), seconds, rounds):
        speeds[case] = speed
        if not as_json:
            output.say(f"{case:<16}{speed:>12,.0f} games per CPU-second")
    ratios = measuring.ratios(speeds)
    if as_json:
        output.say_json({"games_per_cpu_second": speeds, "ratios": ratios})
    elif ratios:
        output.say("".join(f"\n{name:<32}{ratio:>10.3g}" for name, ratio in ratios.items()))
