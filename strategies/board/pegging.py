"""Choosing a card by its equity, in the games where the position could overrule `expert`."""

from functools import partial
from typing import NamedTuple

import numpy as np

from ...sim.compiled import inline, int8, int16, kernel, uint8, uint32
from ...sim.dealing import sort_cards
from ...sim.show_tables import PLACE
from ...sim.showing import show_points
from ...sim.views import PlayView
from ..solver.hands import HELD
from .equity import NEEDS, at_the_show
from .lanes import LANES, filled, load, prefetch, total
from .model import FARTHEST, GLIMPSES, NEXT_GLIMPSE, Model
from .outlooks import COUNTS, OTHERS_POINTS, OWN_POINTS, RACE, RACES, SURE

ZERO, ONE, PART = np.float32(0), np.float32(1), np.float32(1 / SURE)
KNOBS = np.array([1, 0.05, 1, 1, 1, 1], np.float32)
FEWER = np.tri(COUNTS + 1, LANES, -1, np.float32) * PART  # [n]: picks the chances of under n points
POINTS = FEWER[COUNTS] * np.arange(LANES, dtype=np.float32)
NO_ROW = np.uint32(0xFFFFFFFF)
AHEAD = 6  # games, in fetching


class PlayTables(NamedTuple):
    """Where a need is the last index it runs backwards, so that lane n is n points nearer home."""

    after: np.ndarray  # [seat, kind of hand, kind of crib, own need less one's hand, other's need]
    first_out: np.ndarray  # [seat, kind of hand, other's need]: the chance of being counted out
    prizes: np.ndarray  # [loser's need]
    slopes: np.ndarray  # [seat, own need less one's hand, other's need]: the equity of a point
    heeded: np.ndarray  # [seat, own need, other's]: a bit for each hand's count that is weighed
    hand_kinds: np.ndarray
    crib_kinds: np.ndarray
    following: np.ndarray  # these three are from `outlooks`
    first: np.ndarray
    outlooks: np.ndarray


def backwards(by_need: np.ndarray) -> np.ndarray:
    padding = [(0, 0)] * (by_need.ndim - 1) + [(0, LANES)]
    return np.pad(by_need[..., ::-1], padding).astype(np.float32)


def after_the_play(model: Model, equity: np.ndarray, prizes: np.ndarray) -> np.ndarray:
    def by_crib(seat: int, hand: np.ndarray) -> np.ndarray:
        shows = [np.outer(hand, crib) for crib in model.cribs[seat]]
        return backwards(np.array([at_the_show(seat, show, equity, prizes)[1] for show in shows]))

    return np.array([[by_crib(seat, hand) for hand in model.hands[seat]] for seat in (0, 1)])


def counted_out(model: Model) -> np.ndarray:
    """The `first_out` of `PlayTables`. Only pone counts first."""
    enough = np.arange(model.hands.shape[-1])[:, None] >= NEEDS
    return backwards(model.hands @ enough * np.arange(2)[:, None, None])


def weigh_positions(
    model: Model, equity: np.ndarray, prizes: np.ndarray, least_gain: float
) -> tuple[np.ndarray, np.ndarray]:
    """The `slopes` and `heeded` of `PlayTables`. Past FARTHEST nothing is heeded."""
    shows = [at_the_show(seat, model.show_shapes[seat, 0], equity, prizes) for seat in (0, 1)]
    before, after = np.stack(shows, 1)

    def worth(own: int, other: int) -> np.ndarray:
        rows, columns = np.maximum(NEEDS - own, 0), np.maximum(NEEDS - other, 1)
        return after[:, rows][:, :, columns] + before[:, [1]][:, :, columns]

    offence = (worth(5, 2) - worth(1, 2) + 2 * (worth(2, 2) - worth(0, 2))) / 8
    defence = (worth(2, 1) - worth(2, 5) + 2 * (worth(2, 0) - worth(2, 2))) / 8
    slopes = (offence + defence) / 2
    # A small tilt between offence and defence changes few cards, and gains little by each.
    tilted = (offence - defence) ** 2 > least_gain * (np.abs(offence) + np.abs(defence) + 1e-6)
    tilted |= (worth(COUNTS, 0) - worth(0, 0) > 0.02) & (NEEDS[:, None] <= COUNTS)
    heeded = np.zeros((2, FARTHEST + 2, FARTHEST + 2), np.uint32)
    for hand in range(32):
        heeded[:, :-1, :-1] |= tilted[:, np.maximum(NEEDS - hand, 0)].astype(np.uint32) << hand
    skunks = np.abs(before - before[:, np.maximum(NEEDS - COUNTS, 1)]) > 0.02
    pegging_out = np.minimum.outer(NEEDS, NEEDS) <= COUNTS + 2
    heeded[:, :-1, :-1][skunks | pegging_out] = 0xFFFFFFFF
    return slopes.astype(np.float32), heeded


class _Turns(NamedTuple):
    """The fields of a view, as `[slot, game]`."""

    dealer: np.ndarray
    needs: np.ndarray
    hand: np.ndarray
    points: np.ndarray
    plays: np.ndarray
    played_by: np.ndarray
    starter: np.ndarray
    discards: np.ndarray


@kernel
def _heeded(heeded: np.ndarray, turns: _Turns, games: np.ndarray, shown: np.ndarray) -> np.ndarray:
    """Those of `games` in which the position matters, given the points in every game's hand."""
    picked, found, (own, other) = np.empty(len(games), np.uint32), 0, turns.needs
    for i in games:
        picked[uint32(found)] = i
        a, b = uint32(min(own[i], FARTHEST + 1)), uint32(min(other[i], FARTHEST + 1))
        found += heeded[uint32(turns.dealer[i] == 0), a, b] >> shown[i] & 1
    return picked[:found]


@kernel
def _kept(
    hand: np.ndarray, plays: np.ndarray, played_by: np.ndarray, cards_played: int
) -> np.ndarray:
    """The four cards kept, in no order: each card played goes back to the first empty slot."""
    kept = np.empty(hand.shape, np.int8)
    for slot in range(HELD):
        cards, copy = hand[slot], kept[slot]
        for i in range(len(copy)):
            copy[i] = cards[i]
    spare = np.empty(hand.shape[1], np.int8)
    for turn in range(cards_played):
        cards, seats = plays[turn], played_by[turn]
        for i in range(len(spare)):
            card = int8(cards[i])
            spare[i] = card if seats[i] == 0 else int8(-1)
        for slot in range(HELD):
            held = kept[slot]
            for i in range(len(spare)):
                card, there = spare[i], held[i]
                held[i], spare[i] = (card, there) if there < 0 else (there, card)
    return kept


@kernel
def _find_rows(
    tables: PlayTables, turns: _Turns, games: np.ndarray, cards_played: int
) -> tuple[np.ndarray, np.ndarray]:
    """The outlook of each `[game, slot]` to be weighed, and the kind of the other's hand."""
    n, following = len(games), tables.following
    positions = np.full(n, len(following) - 1, np.uint32)
    glimpses, suits = np.zeros(n, np.uint16), np.zeros(n, np.uint8)
    for turn in range(cards_played):
        for k, i in enumerate(games):
            card, others = turns.plays[turn, i], turns.played_by[turn, i]
            player = uint32(others ^ (turns.dealer[i] == 0))
            positions[k] = following[positions[k], player, uint32(card >> 2)]
            glimpses[k] = NEXT_GLIMPSE[glimpses[k], uint32(13 + others * ((card >> 2) - 13))]
            suits[k] |= uint8(others << (card & 3))
    rows, kinds = np.empty((n, HELD), np.uint32), np.empty(n, np.uint8)
    for k, i in enumerate(games):
        seat, alone = uint32(turns.dealer[i] == 0), glimpses[k] == GLIMPSES
        suited, cut = uint32(suits[k] & (suits[k] - 1) == 0), uint32(turns.starter[i] >> 2)
        kinds[k] = tables.hand_kinds[seat, uint32(min(glimpses[k], GLIMPSES - 1)), suited, cut]
        for slot in range(HELD):
            rest, place = 0, 0
            for beside in range(HELD):
                card = turns.hand[beside, i]
                held = (beside != slot) & (card >= 0)
                rest, place = (
                    rest + held * PLACE[uint32(place), uint32(max(card, 0) >> 2)],
                    place + held,
                )
            child = following[positions[k], seat, uint32(max(turns.hand[slot, i], 0) >> 2)]
            # Once the other has no cards, the most points are best.
            row = uint32(tables.first[seat, child] + rest)
            rows[k, slot] = NO_ROW if alone | (turns.points[slot, i] < 0) else row
    return rows, kinds


@inline
def _equity(
    tables: PlayTables, row: int, show: tuple[int, int, int], own: int, other: int, hand: int
) -> float:
    """The equity of an outlook, if the two players' further points are independent."""
    outlooks, (seat, kind, crib), back = tables.outlooks, show, FARTHEST - other
    mine = load(outlooks, (row, OWN_POINTS)) * load(FEWER, (min(own, COUNTS),))
    theirs = load(outlooks, (row, OTHERS_POINTS)) * load(FEWER, (min(other, COUNTS),))
    lost = total(mine * load(tables.prizes, (FARTHEST - own,)))
    later = filled(0)
    for points in range(COUNTS):
        chance = np.float32(outlooks[row, OWN_POINTS + points] * (points < own))
        later += chance * load(tables.after, (seat, kind, crib, max(own - points - hand, 0), back))
    neither = total(theirs * (later * PART - lost * load(tables.first_out, (seat, kind, back))))
    if min(own, other) >= COUNTS:
        return neither

    # Somebody may peg out. Each of the three ends has its chance, and its mean prize.
    short, held = total(mine), total(theirs)
    won = total(theirs * load(tables.prizes, (back,))) / held if held else ONE
    lost, neither = (
        lost / short if short else ONE,
        neither / (held * short) if held * short else ZERO,
    )
    if own <= RACE[0] and other <= RACE[1]:
        first = outlooks[row, uint32(RACES + (own - 1) * RACE[1] + other - 1)] * PART
    else:
        first = (ONE - short) * (ONE - (ONE - held) * np.float32(own) / np.float32(own + other))
    goes_on = min(held * short, ONE - first)
    return first * won + goes_on * neither - (ONE - first - goes_on) * lost


@inline
def _net_points(outlooks: np.ndarray, row: int) -> float:
    chances = load(outlooks, (row, OWN_POINTS)) - load(outlooks, (row, OTHERS_POINTS))
    return total(chances * load(POINTS, (0,)))


@partial(kernel, _nrt=False)
def _overrule(
    tables: PlayTables,
    turns: _Turns,
    games: np.ndarray,
    shown: np.ndarray,
    rows: np.ndarray,
    kinds: np.ndarray,
    slots: np.ndarray,
    knobs: np.ndarray,
) -> None:
    outlooks = tables.outlooks
    for k, i in enumerate(games):
        for slot in range(HELD):
            row = rows[min(k + AHEAD, len(games) - 1), slot]
            prefetch(outlooks, (row * (row != NO_ROW),))
        usual = uint32(slots[i])
        if rows[k, usual] == NO_ROW:
            continue
        seat, own, other = (
            np.int64(turns.dealer[i] == 0),
            np.int64(turns.needs[0, i]),
            np.int64(turns.needs[1, i]),
        )
        thrown = uint32((turns.discards[0, i] >> 2) + PLACE[1, uint32(turns.discards[1, i] >> 2)])
        show = (
            seat,
            np.int64(kinds[k]),
            np.int64(tables.crib_kinds[seat, thrown, uint32(turns.starter[i] >> 2)]),
        )
        hand, usual_row, usual_points = np.int64(shown[i]), rows[k, usual], turns.points[usual, i]
        top = _equity(tables, usual_row, show, max(own - usual_points, 1), other, hand) + 1e-5
        for slot in range(HELD):
            row, points = rows[k, slot], turns.points[slot, i]
            if (row == NO_ROW) | (row == usual_row):
                continue
            equity = _equity(tables, row, show, max(own - points, 1), other, hand)
            if equity > top:
                # `expert` knows more of the history: where an outlook promises more, it is wrong.
                promised = (
                    points
                    - usual_points
                    + _net_points(outlooks, row)
                    - _net_points(outlooks, usual_row)
                )
                equity -= (
                    knobs[0]
                    * tables.slopes[seat, max(own - hand, 0), other]
                    * max(promised + knobs[1], ZERO)
                )
                if equity > top:
                    top, slots[i] = equity, slot


def heed_the_board(
    view: PlayView, games: np.ndarray, slots: np.ndarray, tables: PlayTables
) -> None:
    """Change `expert`'s slots in those of `games` where another card has more equity."""
    needs, history = np.int16(view.rules.target) - view.scores.T, (view.plays.T, view.played_by.T)
    turns = _Turns(
        view.dealer, needs, view.hand.T, view.points.T, *history, view.starter, view.discards.T
    )
    played = int((view.plays[games[0]] >= 0).sum())  # as many in every game
    kept = _kept(turns.hand, *history, played)
    sort_cards(kept)
    shown = show_points(kept, view.starter.astype(np.int8), False, view.rules)
    games = _heeded(tables.heeded, turns, games, shown)
    _overrule(tables, turns, games, shown, *_find_rows(tables, turns, games, played), slots, KNOBS)


@kernel
def peg_out(points: np.ndarray, score: np.ndarray, target: int, slots: np.ndarray) -> None:
    """Wherever a card would win at once, play it."""
    for slot in range(HELD):
        offers = points[slot]
        for i in range(len(slots)):
            chosen = slots[i]
            slots[i] = int8(slot) if int16(offers[i] + score[i]) >= int16(target) else chosen
