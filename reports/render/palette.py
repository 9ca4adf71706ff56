"""Colours that stay apart under the common kinds of colour blindness."""

INK, GREY, FAINT = "#1f2328", "#666d75", "#e3e5e8"

# From Okabe and Ito's palette, then from Paul Tol's muted one.
_PLAYERS = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"),
    *("#332288", "#882255", "#999933", "#117733", "#aa4499", "#44aa99"),
)

# One hue from dark to light, so that no phase is taken for a player.
PHASE_COLOURS = {"heels": "#1f2328", "pegging": "#5b5480", "hand": "#a39cc4", "crib": "#dcd8ec"}


def colour(player: int) -> str:
    """The colour of a player, or a side, by its place in the order in which they were given."""
    return _PLAYERS[player % len(_PLAYERS)]
