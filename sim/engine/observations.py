"""What a seat knows, as a row of numbers for a learner, and its choices as numbered actions.

A decision is first written as a short record of whole numbers, which is cheap to keep.
Environments, policies and training data all make their observations from such records.
"""

from itertools import accumulate

import numpy as np

from ..game.cards import EMPTY
from ..game.rule_files import RulesLike, load_rules
from ..game.rules import KEPT, MOST_COUNT, Rules
from ..kernels.compiled import kernel, uint32
from ..kernels.cribs import mean_cribs
from ..kernels.discarding import hand_totals, throw_slots
from .turns import Turn

# The places in a record. Every turn but the last has two: the card, and the seat that played it.
STAGE, DEALER_SEAT, COUNT, PILE_SIZE, TURN, STARTER = range(6)
HAND, DISCARDS, POINTS, SCORES, PLAYS = 6, 12, 14, 18, 22
# The values of STAGE.
OVER, THROWING, PEGGING = range(3)

_PILE_DEPTH = 3  # cards that are shown rank by rank; `plays` has the rest
_MOST_POINTS = 29


def empty_records(count: int, rules: Rules) -> np.ndarray:
    """`[decision, place]`. EMPTY stands wherever there is nothing to know."""
    return np.full((count, PLAYS + 2 * (KEPT * rules.players - 1)), EMPTY, np.int16)


def write_records(out: np.ndarray, rows: np.ndarray, turn: Turn, games: np.ndarray) -> None:
    """Fill some empty `rows` with what the players to move know in the turn's `games`."""
    deal, where = turn.deal, (out, rows, games, turn.position)
    if turn.decision == "discard":
        _write_throw(*where, deal.scores, deal.hands)
    else:
        cards = deal.in_hand, deal.offers, deal.discards, deal.starter
        laid = deal.plays[: deal.turn], deal.played_by, deal.count, deal.pile_size
        _write_play(*where, deal.scores, *cards, *laid)


def records_of(turn: Turn) -> np.ndarray:
    out, games = empty_records(len(turn.deal), turn.deal.rules), np.arange(len(turn.deal))
    write_records(out, games, turn, games)
    return out


@kernel
def _write_throw(
    out: np.ndarray,
    rows: np.ndarray,
    games: np.ndarray,
    position: np.ndarray,
    scores: np.ndarray,
    hands: np.ndarray,
) -> None:
    players, sides = len(hands), len(scores)
    for k in range(len(games)):
        row, game = uint32(rows[k]), uint32(games[k])
        at = uint32(position[game])
        out[row, STAGE], out[row, DEALER_SEAT] = THROWING, (players - at) * (at > 0)
        out[row, COUNT] = out[row, PILE_SIZE] = out[row, TURN] = 0
        for side in range(sides):
            out[row, SCORES + side] = scores[uint32(at + side) % uint32(sides), game]
        for slot in range(hands.shape[1]):
            out[row, HAND + slot] = hands[at, slot, game]


@kernel
def _write_play(
    out: np.ndarray,
    rows: np.ndarray,
    games: np.ndarray,
    position: np.ndarray,
    scores: np.ndarray,
    hand: np.ndarray,
    offers: np.ndarray,
    discards: np.ndarray,
    starter: np.ndarray,
    plays: np.ndarray,
    played_by: np.ndarray,
    count: np.ndarray,
    pile_size: np.ndarray,
) -> None:
    players, sides = len(discards), len(scores)
    for k in range(len(games)):
        row, game = uint32(rows[k]), uint32(games[k])
        at = uint32(position[game])
        out[row, STAGE], out[row, DEALER_SEAT] = PEGGING, (players - at) * (at > 0)
        out[row, COUNT], out[row, PILE_SIZE] = count[game], pile_size[game]
        out[row, TURN], out[row, STARTER] = len(plays), starter[game]
        for side in range(sides):
            out[row, SCORES + side] = scores[uint32(at + side) % uint32(sides), game]
        for slot in range(KEPT):
            out[row, HAND + slot], out[row, POINTS + slot] = hand[slot, game], offers[slot, game]
        for card in range(discards.shape[1]):
            out[row, DISCARDS + card] = discards[at, card, game]
        for turn in range(len(plays)):
            seat = played_by[turn, game] - position[game]
            out[row, PLAYS + 2 * turn] = plays[turn, game]
            out[row, PLAYS + 2 * turn + 1] = seat + players * (seat < 0)


def _layout(rules: Rules, features: bool) -> dict[str, tuple[int, int]]:
    """The width of each group of columns, and its highest value. The lowest is always 0."""
    players, turns, throws = rules.players, KEPT * rules.players, len(throw_slots(rules.dealt))
    layout = {
        "throwing": (1, 1),
        "pegging": (1, 1),
        "dealer": (players, 1),
        "own_crib": (1, 1),
        "scores": (rules.sides, 1),
        "hand_ranks": (rules.dealt * 13, 1),
        "hand_suits": (rules.dealt * 4, 1),
        "unseen": (13, 1),
        "discards": (rules.to_discard, 1),
        "starter_rank": (1, 1),
        "starter_suit": (4, 1),
        "count": (1, 1),
        "pile": (_PILE_DEPTH * 13, 1),
        "pile_size": (1, 1),
        "cards_left": (players, 1),
        "plays": (turns - 1, 1),
        "played_by": (turns - 1, 1),
    }
    sizes = {"points": KEPT, "mean_hand": throws, "mean_crib": throws} if features else {}
    return layout | {name: (size, _MOST_POINTS) for name, size in sizes.items()}


def observation_columns(rules: RulesLike = "standard", features: bool = True) -> dict[str, slice]:
    """Name the columns of a learner's observation.

    Args:
        rules: A preset's name, a TOML file or a `Rules`.
        features: Whether it ends with each choice's points, mean hand and mean crib.

    Returns:
        The columns of each group, in order.

    Example:
        >>> from criblab.sim import observation_columns
        >>> observation_columns()["scores"]
        slice(5, 7, None)
    """
    layout = _layout(load_rules(rules), features)
    ends = accumulate(width for width, _ in layout.values())
    return {name: slice(end - layout[name][0], end) for name, end in zip(layout, ends, strict=True)}


@kernel
def _observe(
    records: np.ndarray,
    out: np.ndarray,
    masks: np.ndarray,
    starts: tuple[int, ...],
    sides: int,
    target: int,
    throws: int,
) -> None:
    throwing, pegging, dealer, own_crib, scores, ranks, suits, unseen, discards = starts[:9]
    starter_rank, starter_suit, count, pile, pile_size, left, plays, played_by, points = starts[9:]
    players, slots = own_crib - dealer, (unseen - suits) // 4
    one, quarter, thirteenth = np.float32(1), np.float32(1 / 4), np.float32(1 / 13)
    per_seat, per_turn = np.float32(1 / players), np.float32(1 / (KEPT * players))
    # Unsigned indices spare numba its check for a negative one.
    for i in range(len(records)):
        for k in range(out.shape[1]):
            out[i, k] = 0
        stage, turn = records[i, STAGE], records[i, TURN]
        for side in range(sides):
            out[i, uint32(scores + side)] = np.float32(records[i, SCORES + side] / target)
        for action in range(masks.shape[1]):
            masks[i, action] = (stage == OVER) | ((stage == THROWING) & (action < throws))
        if stage == OVER:
            continue
        out[i, uint32(throwing if stage == THROWING else pegging)] = one
        seat = records[i, DEALER_SEAT]
        out[i, uint32(dealer + seat)], out[i, uint32(own_crib)] = one, (seat == 0) | (seat == sides)
        seen = 0  # four bits for each rank
        for slot in range(slots):
            card = records[i, HAND + slot]
            held, card = card >= 0, max(card, 0)
            out[i, uint32(ranks + 13 * slot + (card >> 2))] = held
            out[i, uint32(suits + 4 * slot + (card & 3))] = held
            seen += held << (card & 60)
        laid = 0  # four bits for each seat
        if stage == PEGGING:
            for k in range(starter_rank - discards):
                card = records[i, DISCARDS + k]
                out[i, uint32(discards + k)] = np.float32((card >> 2) + 1) * thirteenth
                seen += 1 << (card & 60)
            card, size = records[i, STARTER], records[i, PILE_SIZE]
            out[i, uint32(starter_rank)] = np.float32((card >> 2) + 1) * thirteenth
            out[i, uint32(starter_suit + (card & 3))] = one
            seen += 1 << (card & 60)
            out[i, uint32(count)] = np.float32(records[i, COUNT]) / np.float32(MOST_COUNT)
            out[i, uint32(pile_size)] = np.float32(size) * per_turn
            for back in range(turn):
                place = uint32(PLAYS + 2 * (turn - 1 - back))
                card, seat = records[i, place], records[i, place + 1]
                seen, laid = seen + (1 << (card & 60)), laid + (1 << 4 * seat)
                out[i, uint32(plays + back)] = np.float32((card >> 2) + 1) * thirteenth
                out[i, uint32(played_by + back)] = np.float32(seat + 1) * per_seat
                if back < _PILE_DEPTH:
                    out[i, uint32(pile + 13 * back + (card >> 2))] = back < size
            for slot in range(KEPT):
                masks[i, slot] = records[i, POINTS + slot] >= 0
                if points < out.shape[1]:
                    out[i, uint32(points + slot)] = max(records[i, POINTS + slot], 0)
        for seat in range(players):
            out[i, uint32(left + seat)] = one - np.float32(laid >> 4 * seat & 15) * quarter
        for rank in range(13):
            out[i, uint32(unseen + rank)] = one - np.float32(seen >> 4 * rank & 15) * quarter


@kernel
def _put_means(out: np.ndarray, rows: np.ndarray, first: int, means: np.ndarray) -> None:
    for i in range(len(rows)):
        for throw in range(means.shape[1]):
            out[uint32(rows[i]), uint32(first + throw)] = means[i, throw]


class Encoder:
    """Turns records into observations and masks.

    An action is a throw, in the order of `view.throws`, or a slot of the hand in the play. A
    learner that makes no throws has only the four slots.
    """

    def __init__(self, rules: Rules, features: bool = True, throws: bool = True) -> None:
        self.rules, self.features, self.throws = rules, features, throw_slots(rules.dealt)
        self.actions = len(self.throws) if throws else KEPT
        self.columns = observation_columns(rules, features)
        widths, highest = zip(*_layout(rules, features).values(), strict=True)
        self.highest = np.repeat(np.array(highest, np.float32), widths)
        every = observation_columns(rules)
        self._starts = tuple(columns.start for columns in every.values())[:-2]

    def __call__(self, records: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The observations and the masks of the legal actions, from `records[game, place]`."""
        rules, n = self.rules, len(records)
        out, masks = np.empty((n, len(self.highest)), np.float32), np.empty((n, self.actions), bool)
        _observe(records, out, masks, self._starts, rules.sides, rules.target, len(self.throws))
        if self.features and len(rows := (records[:, STAGE] == THROWING).nonzero()[0]):
            hands = records.take(rows, axis=0).T[HAND : HAND + rules.dealt].copy()
            means = hand_totals(hands, rules) / (52 - rules.dealt)
            _put_means(out, rows, self.columns["mean_hand"].start, means)
            _put_means(out, rows, self.columns["mean_crib"].start, mean_cribs(hands, rules))
        return out, masks
