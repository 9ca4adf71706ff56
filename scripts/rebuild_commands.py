"""`criblab rebuild`."""

from pathlib import Path
from typing import Annotated

from ..sim.game.errors import InputError
from . import output
from .flags import option
from .options import Json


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
