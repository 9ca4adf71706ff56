"""A figure's colours, read from the style in force: ours, or that of the user's own axes."""

import matplotlib as mpl
import numpy as np
from matplotlib.colors import LinearSegmentedColormap, to_hex, to_rgb
from matplotlib.typing import ColorType

DARK, LIGHT = "#1f2328", "#ffffff"

# These stay apart under the common kinds of colour blindness: Okabe and Ito's palette, and then
# some of Paul Tol's muted one.
PLAYERS = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"),
    *("#332288", "#882255", "#999933", "#117733", "#aa4499", "#44aa99"),
)
# For a chance or an edge: the second player's colour, through white at even, to the first's.
DIVERGING = LinearSegmentedColormap.from_list(
    "criblab", ["#8a3400", "#e8924f", "#f7f7f5", "#5aa7d4", "#003f6b"]
)
# For a chance that is no one player's.
CHANCES = LinearSegmentedColormap.from_list(
    "chances", ["#6b4a0c", "#d4b46a", "#f7f7f5", "#a39cc4", "#3b3566"]
)
_PHASES = "#8f86bd"


def mix(base: ColorType, other: ColorType, share: float) -> str:
    """`base` with a share of `other` in it."""
    return to_hex(tuple((1 - share) * np.array(to_rgb(base)) + share * np.array(to_rgb(other))))


def paper() -> str:
    """The colour behind a plot."""
    return to_hex(mpl.rcParams["axes.facecolor"])


def ink() -> str:
    """For text, and for marks that are no one player's."""
    return to_hex(mpl.rcParams["text.color"])


def grey() -> str:
    return mix(paper(), ink(), 0.68)


def faint() -> str:
    return mix(paper(), ink(), 0.14)


def ink_on(shade: ColorType) -> str:
    """For text on a patch of colour, which is the same in any style."""
    return DARK if np.dot(to_rgb(shade), (0.299, 0.587, 0.114)) > 0.52 else LIGHT


def colour(player: int) -> str:
    """The colour of a player, or a side, by its place in the order in which they were given."""
    colours = mpl.rcParams["axes.prop_cycle"].by_key().get("color", PLAYERS)
    return to_hex(colours[player % len(colours)])


def phase_colour(phase: str) -> str:
    """One hue from strong to weak, so that no phase is taken for a player."""
    toward = {"heels": (ink, 1), "pegging": (ink, 0.45), "hand": (paper, 0.2), "crib": (paper, 0.6)}
    end, share = toward[phase]
    return mix(_PHASES, end(), share)
