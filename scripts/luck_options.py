"""The flags for luck adjustment."""

from typing import Annotated, Any

from .flags import Group, option

Reference = Annotated[
    str | None,
    option(
        "Who rehearses deals to measure luck: a built-in, or self to let any plugin rehearse "
        "itself. By default, what is most like each player.",
        metavar="PLAYER",
    ),
]


def _read_luck(
    adjust: Annotated[
        bool, option("Also give the win rates with the luck of the cards taken out.", "--adjust")
    ] = False,
    reference: Reference = None,
) -> dict[str, Any]:
    return {"adjust": adjust, "reference": reference}


LuckFlags = Annotated[dict[str, Any], Group(_read_luck)]
