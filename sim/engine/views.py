"""What a seat may know, for a batch of games: read-only arrays with the game first.

A field is computed when it is first read. Numbers are 16-bit, and `field.T` is contiguous. Rows
that are not `active` all show the same made-up opening lead, so that no hidden card leaks.
"""

from collections.abc import Callable
from functools import cache
from random import Random
from typing import Any, Generic, NoReturn, Self, TypeVar

import numpy as np

from ..game.cards import EMPTY
from ..game.errors import unknown
from ..game.rules import KEPT, Rules
from ..kernels.cribs import mean_cribs
from ..kernels.discarding import hand_totals, throw_slots
from ..kernels.gather import count_ranks, masked, pick, pick_hand, unseen_by_rank
from ..kernels.pegging import ILLEGAL, first_legal
from ..kernels.streams import Stream, place, words
from .deal import DEALER, Deal, clockwise, side_of

T = TypeVar("T")

_IDLE_HAND, _IDLE_DISCARDS, _IDLE_STARTER = (0, 5, 10, 15), (20, 25), 30
# Fields that are costly, and the same whoever decides and among whichever choices.
_SHARED_FIELDS = ("hand", "count", "pile", "plays", "played_by", "scores", "mean_hand")
_MOST_DRAWS = 4 * 65_535
# Each decision of a deal has its own step of random numbers: up to four throws, then the play.
_FIRST_PLAY_STEP = 4


class field(Generic[T]):
    """A field of a view: computed once, on first reading, and then read-only."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self.compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, view: Any, owner: type | None = None) -> T:
        if view is None:
            return self  # type: ignore[return-value]
        value = vars(view)[self.compute.__name__] = self.compute(view)
        if isinstance(value, np.ndarray):
            value.flags.writeable = False
        return value


@cache
def _filler(values: int | tuple[int, ...], slots: int) -> np.ndarray:
    return np.resize(np.array(values, np.int16), slots)


class BatchView:
    """The fields that both decisions share."""

    _deal: Deal
    _position: np.ndarray
    _active: np.ndarray
    _allowed: np.ndarray | None  # the choices left by a strategy that hands the decision on
    _owner: int = 0  # the id of the strategy that is deciding, which keys its `memory`
    _answered: bool = False
    _draws: int = 0  # how many random numbers a game have been drawn
    _handovers: int = 0  # how many strategies have handed this decision on
    _rng: Random | None = None  # the generator of a plain strategy that asks about its one game
    # Set when `view.ask` works out answers in advance, and so no user's Python may run. A strategy
    # then marks here the rows that it could not decide.
    _unsure: np.ndarray | None = None
    _ask: Callable[..., np.ndarray] | None = None  # set by the adapter, which can load strategies

    def __init__(
        self,
        deal: Deal,
        position: np.ndarray,
        active: np.ndarray,
        allowed: np.ndarray | None = None,
    ) -> None:
        vars(self).update(_deal=deal, _position=position, _active=active, _allowed=allowed)

    def __len__(self) -> int:
        return len(self._active)

    def __setattr__(self, name: str, value: object) -> None:
        if name not in BatchView.__annotations__:
            raise AttributeError(f"a view is read-only: keep {name!r} in view.memory")
        vars(self)[name] = value

    def __getattr__(self, name: str) -> NoReturn:
        if name == "rng":
            raise AttributeError("a batch view has no rng: view.random() gives a number a game")
        raise missing_field(self, name)

    def _handed_on(self, allowed: np.ndarray | None = None) -> Self:
        """The same decision for another strategy, perhaps with fewer choices."""
        allowed = self._allowed if allowed is None else allowed
        other = type(self)(self._deal, self._position, self._active, allowed)
        vars(other).update({name: v for name, v in vars(self).items() if name in _SHARED_FIELDS})
        other._rng, other._unsure = self._rng, self._unsure
        other._draws, other._handovers = self._draws, self._handovers + 1
        return other

    def _only(self, rows: np.ndarray) -> Self:
        """The same decision in some of the games, in rising order."""
        allowed = None if self._allowed is None else self._allowed[rows]
        some = type(self)(self._deal.only(rows), self._position[rows], self._active[rows], allowed)
        some._rng, some._draws, some._handovers = self._rng, self._draws, self._handovers
        return some

    @property
    def _choices(self) -> np.ndarray:
        """`(n, choices)`: the mask of the legal throws, or of the legal slots."""
        raise NotImplementedError

    def _has_choice(self) -> np.ndarray:
        return self._active & (self._choices.T.sum(axis=0, dtype=np.int8) > 1)

    def _first_choices(self) -> np.ndarray:
        """The slots of each row's first legal choice."""
        raise NotImplementedError

    def _freeze(self) -> None:
        """Copy the deal, since a plugin may keep this view and read a field of it later."""
        self._deal = self._deal.snapshot()

    def _masked(self, array: np.ndarray, idle: int | tuple[int, ...]) -> np.ndarray:
        if array.ndim == 1:
            return self._masked(array[None], idle)[:, 0]
        return masked(array, self._active, _filler(idle, len(array))).T

    def _own_first(self, scores: np.ndarray) -> np.ndarray:
        return self._masked(clockwise(scores, side_of(self._position, len(scores))), 0)

    def _seats(self, positions: np.ndarray) -> np.ndarray:
        """Positions as seats clockwise from oneself."""
        seats = positions - self._position
        return seats + (seats < 0) * np.int8(self.rules.players)

    @property
    def rules(self) -> Rules:
        return self._deal.rules

    @property
    def narrowed(self) -> bool:
        """Whether another strategy handed on this decision with some legal choices ruled out."""
        return self._allowed is not None

    @field
    def active(self) -> np.ndarray:
        """The rows in which it is this strategy's turn."""
        return self._active.copy()

    @field
    def game(self) -> np.ndarray:
        """The number of each row's game in the run."""
        return self._deal.games.astype(np.int64)

    @field
    def dealer(self) -> np.ndarray:
        """The dealer's seat, 0 being oneself."""
        idle = 0 if self.rules.leads == "dealer" else self.rules.players - 1
        return self._masked(self._seats(self._deal.everywhere(DEALER)), idle)

    @field
    def is_dealer(self) -> np.ndarray:
        dealing = self._position == DEALER
        return dealing | ~self._active if self.rules.leads == "dealer" else dealing & self._active

    @field
    def own_crib(self) -> np.ndarray:
        """True for the dealer and the dealer's partner."""
        return self.dealer & 1 == 0 if self.rules.partners else self.is_dealer

    @field
    def scores(self) -> np.ndarray:
        """`(n, sides)`: one's own side first, the others clockwise."""
        return self._own_first(self._deal.scores)

    @field
    def scores_at_deal(self) -> np.ndarray:
        return self._own_first(self._deal.scores_at_deal)

    def ask(self, strategy: Any, among: np.ndarray | None = None) -> np.ndarray:
        """The slots that another strategy, such as `"schell"`, would choose in each row.

        `among` narrows its choice: a mask shaped as `legal_throws`, or in the play as `legal`.
        """
        if self._ask is None:
            raise RuntimeError("view.ask needs a strategy that was entered as a player")
        return self._ask(self, strategy, among)

    def unseen(self, rank: int | np.ndarray | None = None) -> np.ndarray:
        """How many cards this seat has not seen: `(n, 13)` for every rank, aces first.

        For one `rank` (ace 1), or an array with a rank for each game, it is `(n,)`.
        """
        if rank is None:
            return unseen_by_rank(self._seen).T
        wanted = np.asarray(rank)
        if wanted.dtype.kind not in "iu" or not np.all((wanted >= 1) & (wanted <= 13)):
            raise ValueError(f"a rank is a whole number from 1 (ace) to 13, not {rank!r}")
        seen = self._seen >> (4 * (wanted.astype(np.int64) - 1)) & 15
        return (4 - seen).astype(np.int16)

    @field
    def _seen(self) -> np.ndarray:
        """How many of each rank this seat has seen, in four bits each with the aces lowest."""
        seen = np.zeros(len(self), np.int64)
        for cards in self._cards_seen():
            count_ranks(seen, cards)
        return seen

    def _cards_seen(self) -> list[np.ndarray]:
        raise NotImplementedError

    def random(self, count: int | None = None) -> np.ndarray:
        """Uniform numbers in [0, 1), `(n,)` or `(n, count)`. Each call gives the next ones."""
        first, wanted = self._draws, 1 if count is None else count
        if not 0 <= wanted <= _MOST_DRAWS - first:
            raise ValueError(f"one decision can draw from 0 to {_MOST_DRAWS:,} numbers a game")
        self._draws += -(-wanted // 4) * 4
        # The first block is kept for seeding a plain view's rng.
        uniform = self._words(1 + first // 4, wanted) * 2.0**-32
        return uniform[0] if count is None else uniform.T

    def _words(self, block: int, count: int) -> np.ndarray:
        raise NotImplementedError

    def _step_words(self, step: int, block: int, count: int) -> np.ndarray:
        deal = self._deal
        first = place(Stream.STRATEGY, step) + block
        return words(deal.setup.seed, deal.games, deal.numbers, first, count)

    @field
    def _players(self) -> np.ndarray:
        return pick(self._deal.players, self._position)

    @field
    def memory(self) -> dict[str, np.ndarray]:
        """Arrays of one's own, the game first, that last for the game.

        What is left here is kept for the active rows. A row that was never written holds zeros.
        """
        if self._answered:
            raise RuntimeError("this view's decision is over: use the memory of the present view")
        stored = self._deal.batch.memories.get(self._owner, {})
        remembered = {name: all_[self._players, self._deal.rows] for name, all_ in stored.items()}
        for values in remembered.values():
            values[~self._active] = 0
        return remembered

    def _remember(self) -> None:
        """Keep what the strategy left in `memory`."""
        self._answered = True
        if "memory" not in vars(self):
            return
        batch, active = self._deal.batch, self._active
        stored = batch.memories.setdefault(self._owner, {})
        where = self._players[active], self._deal.rows[active]
        for name in stored.keys() - self.memory.keys():
            stored[name][where] = 0
        for name, values in self.memory.items():
            values = np.asarray(values)
            if values.shape[:1] != (len(self),):
                raise ValueError(f"view.memory[{name!r}] must be an array with a row a game")
            shape = (self.rules.players, len(batch), *values.shape[1:])
            kept = stored[name] if name in stored else np.zeros(shape, values.dtype)
            stored[name] = kept.astype(np.result_type(kept, values), copy=False)
            stored[name][where] = values[active]


def missing_field(view: object, name: str, what: str = "view") -> AttributeError:
    fields = [known for known in dir(type(view)) if not known.startswith("_")]
    return AttributeError(str(unknown(f"field of this {what}:", name, fields)))


class DiscardView(BatchView):
    """A batch of hands, each to throw from. The engine makes it, and every row is active.

    Example:
        >>> from criblab.sim import DiscardView
        >>> def discard(self, view: DiscardView):
        ...     return view.throws[view.mean_hand.argmax(axis=1)]
    """

    def _words(self, block: int, count: int) -> np.ndarray:
        # Each position throws at a step of its own, so that no two seats draw the same numbers.
        steps = range(self.rules.players)
        drawn = np.stack([self._step_words(step, block, count) for step in steps])
        return pick_hand(drawn, self._position)

    def _cards_seen(self) -> list[np.ndarray]:
        return [self.hand.T]

    @property
    def _choices(self) -> np.ndarray:
        return self.legal_throws

    def _has_choice(self) -> np.ndarray:
        return super()._has_choice() if self.narrowed else self._active

    def _first_choices(self) -> np.ndarray:
        return self.throws[self.legal_throws.argmax(axis=1)]

    @field
    def hand(self) -> np.ndarray:
        """`(n, slots)`: the cards dealt, in order."""
        return self._masked(pick_hand(self._deal.hands, self._position), EMPTY)

    @property
    def to_discard(self) -> int:
        return self.rules.to_discard

    @property
    def throws(self) -> np.ndarray:
        """`(throws, to_discard)`: the slots of every possible throw, (0, 1), (0, 2) and so on."""
        return throw_slots(self.rules.dealt)

    @field
    def legal_throws(self) -> np.ndarray:
        """`(n, throws)`: all true unless the view is `narrowed`."""
        allowed = True if self._allowed is None else self._allowed
        return np.broadcast_to(allowed, (len(self), len(self.throws)))

    @field
    def mean_hand(self) -> np.ndarray:
        """`(n, throws)`: the exact mean of the hand that each throw keeps, over the unseen cuts."""
        return hand_totals(self.hand.T, self.rules) / (52 - self.rules.dealt)

    @field
    def mean_crib(self) -> np.ndarray:
        """`(n, throws)`: the exact mean of the crib, whoever owns it, if others throw at random."""
        return mean_cribs(self.hand.T, self.rules)


class PlayView(BatchView):
    """A batch of turns in the play. The engine makes it.

    Example:
        >>> from criblab.sim import PlayView
        >>> def play(self, view: PlayView):
        ...     return view.points.argmax(axis=1)
    """

    def _words(self, block: int, count: int) -> np.ndarray:
        return self._step_words(_FIRST_PLAY_STEP + self._deal.turn, block, count)

    def _cards_seen(self) -> list[np.ndarray]:
        played = self.plays.T[: self._deal.turn]
        return [self.hand.T, self.discards.T, self.starter[None], played]

    @property
    def _choices(self) -> np.ndarray:
        return self.legal

    def _first_choices(self) -> np.ndarray:
        return first_legal(self.points.T.astype(np.int8, order="C"))

    @field
    def hand(self) -> np.ndarray:
        """`(n, 4)`: the cards kept, in order; a slot is -1 once its card is played."""
        return self._masked(self._deal.in_hand, _IDLE_HAND)

    @field
    def points(self) -> np.ndarray:
        """`(n, 4)`: what each slot would peg now, the go left out; -1 where it is not legal."""
        points = self._masked(self._deal.offers, 0)
        # ILLEGAL has every bit set, and this is far quicker than np.where.
        return points if self._allowed is None else points | ~self._allowed * np.int16(ILLEGAL)

    @field
    def legal(self) -> np.ndarray:
        """`(n, 4)`: the slots that can be played."""
        return self.points != ILLEGAL

    @field
    def count(self) -> np.ndarray:
        return self._masked(self._deal.count, 0)

    @field
    def pile(self) -> np.ndarray:
        """`(n, 4 * players)`: the cards since the last reset, oldest first, then -1."""
        deal = self._deal
        start, pile = deal.turn - deal.pile_size, np.full_like(deal.plays, EMPTY)
        for slot in range(deal.turn):
            pile[slot] = pick(deal.plays[slot : deal.turn], start)
        return self._masked(pile, EMPTY)

    @field
    def plays(self) -> np.ndarray:
        """`(n, 4 * players)`: the cards played in this deal, in order, then -1."""
        return self._masked(self._deal.plays, EMPTY)

    @field
    def played_by(self) -> np.ndarray:
        """The seat behind each of `plays`, 0 being oneself, then -1."""
        deal = self._deal
        seats = np.full_like(deal.played_by, EMPTY)
        seats[: deal.turn] = self._seats(deal.played_by[: deal.turn])
        return self._masked(seats, EMPTY)

    @field
    def cards_left(self) -> np.ndarray:
        """`(n, players)`: how many cards each seat holds, one's own first."""
        seats, played = np.arange(self.rules.players), self.played_by.T[: self._deal.turn]
        return KEPT - (played == seats[:, None, None]).sum(axis=1, dtype=np.int16).T

    @field
    def starter(self) -> np.ndarray:
        return self._masked(self._deal.starter, _IDLE_STARTER)

    @field
    def discards(self) -> np.ndarray:
        """`(n, to_discard)`: one's own throw."""
        return self._masked(pick_hand(self._deal.discards, self._position), _IDLE_DISCARDS)
