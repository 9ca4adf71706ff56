"""What an analysis finds in one game. It is all plain data, and is stored as the run's state.

For either player, in chances of winning:

    result = start + luck - own cost + opponent's cost + miscounts
"""

from typing import Any, NamedTuple

MOMENTS = ("start", "dealt", "thrown", "cut")  # of a deal, at which the chance is valued
MOST_ROLLOUT_DEALS = 100_000  # of one rollout


def picking_deals(deals: int) -> int:
    """The deals that pick a best choice, which `deals` others then price.

    A few dozen are enough to show up a blunder of `champion`'s own near the end of a game.
    """
    return max(deals // 4, min(deals, 32))


class Decision(NamedTuple):
    """A throw, or a card when more than one rank could be played. Cards are as written."""

    deal: int  # from 1
    seat: int
    decision: str  # "discarding" or "pegging"
    position: str  # as it stood then, the chooser's own score first
    hand: str
    pile: str
    chosen: str
    best: str
    cost: float = 0.0  # the chance of winning given up
    variance: float = 0.0  # of that estimate
    points: float = 0.0  # the mean net points given up
    habit: int | None = None  # an index in review's HABITS, unless the choice was the best


class Ledger(NamedTuple):
    """Chances, luck and miscounts are seat 0's."""

    title: str
    players: list[str]
    scores: list[int]  # at the end
    winner: int | None
    pack: str  # the first deal's cards, which duplicate games share
    chances: list[float]  # at each of the MOMENTS of every deal, and at the end
    miscounted: float
    miscounts: list[str]
    unknown_throws: list[int]  # by seat
    unsuited: bool
    decisions: list[Decision]

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Ledger":
        return cls(**data)._replace(decisions=[Decision(*one) for one in data["decisions"]])

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"decisions": [list(one) for one in self.decisions]}

    def chances_of(self, seat: int) -> list[float]:
        return [1 - chance for chance in self.chances] if seat else self.chances

    def cost(self, seat: int, decision: str | None = None) -> float:
        own = (one for one in self.decisions if one.seat == seat)
        return sum((one.cost for one in own if decision in (None, one.decision)), 0.0)

    def account(self, seat: int) -> dict[str, float]:
        """Every term of the sum above, with the parts of luck and of cost."""
        chances = self.chances_of(seat)
        start, dealt, thrown, cut = (sum(chances[k : -1 : len(MOMENTS)]) for k in range(4))
        miscounts = -self.miscounted if seat else self.miscounted
        own, other = self.cost(seat), self.cost(1 - seat)
        luck = chances[-1] - chances[0] + own - other - miscounts
        return {
            "start": chances[0],
            "luck": luck,
            "luck/deal": dealt - start,
            "luck/starter": cut - thrown,
            "luck/unseen": luck - (dealt - start) - (cut - thrown),
            "cost": own,
            "cost/discarding": self.cost(seat, "discarding"),
            "cost/pegging": self.cost(seat, "pegging"),
            "opponents_cost": other,
            "miscounts": miscounts,
            "result": chances[-1],
        }
