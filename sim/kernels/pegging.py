"""Kernels for the play. Every game in a batch lays exactly one card a turn."""

import numpy as np

from ..game.cards import EMPTY
from ..game.rules import KEPT, MOST_COUNT
from .compiled import inline, int8, kernel, uint8, uint16

ILLEGAL = -1
# The longest run is A to 7, so the six cards under a new one decide its points.
DEPTH = 6
_NO_CARD = 255  # EMPTY as an unsigned byte, and so above every card


@inline
def card_value(card: int) -> int:
    return min(int8((card >> 2) + 1), int8(10))


@inline
def rank_bit(card: int) -> int:
    """A rank as one bit, so that a set of ranks is their union."""
    return uint16(uint16(1) << uint16((card >> 2) & 15))


@inline
def _run_or(points: int, ranks: int, length: int) -> int:
    """A set of ranks is a run when it is its lowest bit times 0b111..."""
    is_run = ranks == uint16(uint16(ranks & -ranks) * uint16((1 << length) - 1))
    return int8(length) if is_run else points


@inline
def card_points(bit: int, total: int, recent: tuple[int, ...]) -> int:
    """What a card pegs, from its rank bit, the count it makes and the pile's bits, newest first."""
    two = bit == recent[0]
    three = two & (bit == recent[1])
    four = three & (bit == recent[2])
    points = int8(12) if four else int8(6) if three else int8(2) if two else int8(0)
    ranks = uint16(bit | recent[0])
    for under in range(1, len(recent)):
        ranks = uint16(ranks | recent[under])
        points = _run_or(points, ranks, under + 2)
    return int8(points + 2) if (total == 15) | (total == MOST_COUNT) else points


@inline
def _offer(card: int, count: int, recent: tuple[int, ...]) -> int:
    total = int8(count + card_value(card))
    points = card_points(rank_bit(card), total, recent)
    return points if (card >= 0) & (total <= MOST_COUNT) else int8(ILLEGAL)


@kernel
def offer_points(hand: np.ndarray, ranks: np.ndarray, turn: int, count: np.ndarray) -> np.ndarray:
    """What each slot of a hand would peg now, or ILLEGAL. `ranks` is kept by `pile_up`."""
    offers, top = np.empty_like(hand), ranks[turn : turn + DEPTH]
    a, b, c, d, e, f = top[5], top[4], top[3], top[2], top[1], top[0]
    for slot in range(len(hand)):
        cards, offer = hand[slot], offers[slot]
        if turn == 0:  # any card may be led, and none scores
            for i in range(len(count)):
                offer[i] = 0
        elif turn <= 3:  # too early for a long run
            for i in range(len(count)):
                offer[i] = _offer(cards[i], count[i], (a[i], b[i], c[i]))
        else:
            for i in range(len(count)):
                offer[i] = _offer(cards[i], count[i], (a[i], b[i], c[i], d[i], e[i], f[i]))
    return offers


@kernel
def first_legal(offers: np.ndarray) -> np.ndarray:
    """A slot for the games that are already won, which finish the deal unasked."""
    slots = np.empty(offers.shape[1], np.int8)
    a, b, c = offers[0], offers[1], offers[2]
    for i in range(len(slots)):
        first, second, third = a[i] >= 0, b[i] >= 0, c[i] >= 0
        slots[i] = int8(0) if first else int8(1) if second else int8(2) if third else int8(3)
    return slots


@inline
def _give_up(held: np.ndarray, card: np.ndarray) -> None:
    """Empty the slot that held the card played."""
    for position in range(len(held)):
        for slot in range(KEPT):
            cards = held[position, slot]
            for i in range(len(card)):
                cards[i] |= int8(EMPTY) if cards[i] == card[i] else int8(0)


@inline
def _add_to_count(count: np.ndarray, card: np.ndarray) -> None:
    for i in range(len(count)):
        count[i] += card_value(card[i])


@inline
def _next_to_play(
    held: np.ndarray, mover: np.ndarray, count: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Who plays next, and whether the pile ends first because nobody can play on it."""
    players, n = int8(len(held)), len(mover)
    # The least key wins: able to play, else holding a card, and then nearest clockwise. Its low
    # two bits are the position, and the next two the seats to wait.
    least = np.full(n, 127, np.int8)
    for position in range(len(held)):
        a, b, c, d = held[position, 0], held[position, 1], held[position, 2], held[position, 3]
        near = int8(4 * (position - 1) + position)
        for i in range(n):
            lowest = min(min(uint8(a[i]), uint8(b[i])), min(uint8(c[i]), uint8(d[i])))
            key = int8(near - int8(mover[i] * 4))
            key = int8(key + int8(players * 4)) if key < 0 else key
            stuck = int8(16) if int8(count[i] + card_value(lowest)) > MOST_COUNT else int8(0)
            out = int8(32) if lowest == _NO_CARD else int8(0)
            least[i] = min(least[i], int8(int8(key | stuck) | out))
    following, ended = np.empty(n, np.int8), np.empty(n, np.bool_)
    for i in range(n):
        following[i], ended[i] = least[i] & 3, least[i] >= 16
    return following, ended


@inline
def _go_points(count: np.ndarray, ended: np.ndarray) -> np.ndarray:
    """One for the last card of a pile, unless it made 31."""
    points = np.empty_like(count)
    for i in range(len(count)):
        points[i] = ended[i] & (count[i] != MOST_COUNT)
    return points


@kernel
def lay_card(
    held: np.ndarray, mover: np.ndarray, card: np.ndarray, count: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Move a card to the count. Return who plays next, whether the pile ends, and the go."""
    _give_up(held, card)
    _add_to_count(count, card)
    following, ended = _next_to_play(held, mover, count)
    return following, ended, _go_points(count, ended)


@kernel
def pile_up(
    top: np.ndarray, size: np.ndarray, count: np.ndarray, card: np.ndarray, ended: np.ndarray
) -> None:
    """Put the card on the pile, and clear the piles that have ended.

    `top` takes the card's rank bit, or 0 if it ended the pile: no pair or run reaches past a 0.
    """
    n, over = len(count), ended.view(np.int8)
    for i in range(n):
        bit = rank_bit(card[i])
        top[i] = uint16(0) if over[i] else bit
    for i in range(n):
        cards, total = int8(size[i] + 1), count[i]
        size[i], count[i] = int8(0) if over[i] else cards, int8(0) if over[i] else total
