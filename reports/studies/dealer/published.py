"""Other people's figures for the standard two-player game, as played by people."""

from typing import NamedTuple


class Published(NamedTuple):
    dealer: float
    pone: float
    source: str


# Points a deal. Chambers does not list heels apart, so they are set against his pegging.
POINTS = {
    "pegging with heels": Published(3.5, 2.0, "John Chambers"),
    "hand": Published(8.0, 8.1, "John Chambers"),
    "crib": Published(4.7, 0.0, "John Chambers"),
    "total": Published(16.2, 10.2, "DeLynn Colvert"),
}

FIRST_DEALER_WINS = {"Cribbage Pro": 0.555, "DeLynn Colvert": 0.56}
DEALS_PER_GAME = {"DeLynn Colvert": 9}  # "about"

# John Chambers's holes to reach with the deal, one on each street.
HOLES_TO_REACH = (18, 44, 70, 96)

# The first dealer's win rate online, by the dealer's class and then pone's. A is the strongest.
CLASSES = "ABCD"
BY_CLASS = {
    "A": {"A": 0.560, "B": 0.580, "C": 0.616, "D": 0.668},
    "B": {"A": 0.533, "B": 0.552, "C": 0.594, "D": 0.642},
    "C": {"A": 0.505, "B": 0.512, "C": 0.555, "D": 0.577},
    "D": {"A": 0.448, "B": 0.458, "C": 0.537, "D": 0.552},
}
BETWEEN_EQUALS = [BY_CLASS[one][one] for one in CLASSES]
BY_CLASS_SOURCE = "Aaron Harsh, Cribbage Pro blog, October 2012"
