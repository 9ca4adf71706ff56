"""Shuffling and dealing a batch of packs, and cutting for the first deal."""

import numpy as np

from ..game.cards import EMPTY
from ..game.rules import Rules
from .compiled import int8, kernel, uint32, uint64
from .streams import Stream, place, words


@kernel
def _draw(random: np.ndarray, pack_size: int, cards: np.ndarray) -> None:
    count, n = cards.shape
    # A word times the cards left: the high half is a card, the low half is random enough for one
    # more. No pair of cards is favoured by more than 52 * 51 / 2**32, under one in a million.
    for k in range(count):
        word, card, left = random[k // 2], cards[k], uint32(pack_size - k)
        spent = uint32(pack_size - k + 1 if k % 2 else 1)
        for i in range(n):
            card[i] = (uint64(uint32(word[i] * spent)) * uint64(left)) >> uint64(32)
    # Each draw is a place among the cards then left, so it steps over those drawn before it.
    for k in range(count - 2, -1, -1):
        for j in range(k + 1, count):
            early, late = cards[k], cards[j]
            for i in range(n):
                late[i] += int8(late[i] >= early[i])


def draw(
    seed: int,
    packs: np.ndarray,
    deal: int | np.ndarray,
    stream: Stream,
    count: int,
    pack_size: int = 52,
) -> np.ndarray:
    """The top `count` cards of each shuffled pack, `[card, game]`."""
    cards = np.empty((count, len(packs)), np.int8)
    _draw(words(seed, packs, deal, place(stream), (count + 1) // 2), pack_size, cards)
    return cards


def draw_around(seed: int, packs: np.ndarray, fixed: np.ndarray, which: np.ndarray) -> np.ndarray:
    """First deals with the cards `fixed[place, which[game]]`, where `which` is sorted.

    The empty places are dealt from the rest of the pack.
    """
    empty = fixed.T == EMPTY
    cards = fixed.repeat(np.bincount(which, minlength=len(empty)), axis=1)
    is_fixed = np.zeros((len(empty), 53), bool)  # EMPTY marks the spare last column.
    is_fixed[np.arange(len(empty)), fixed] = True
    # For each set of fixed cards, the rest of the pack and the empty places come first, in order.
    rest = is_fixed[:, :52].argsort(axis=1, kind="stable").astype(np.int8)
    places, sizes = (~empty).argsort(axis=1, kind="stable"), empty.sum(axis=1)
    if len(sizes) == 1:  # This is the usual case, and needs no look-up for each game.
        size = int(sizes[0])
        cards[empty[0]] = rest[0][draw(seed, packs, 0, Stream.CARDS, size, 52 - len(fixed) + size)]
        return cards
    by_game = sizes.take(which)
    for size in np.flatnonzero(np.bincount(by_game)).tolist():
        games = np.flatnonzero(by_game == size)
        own, left = which.take(games), 52 - len(fixed) + size
        for k, drawn in enumerate(draw(seed, packs.take(games), 0, Stream.CARDS, size, left)):
            cards[places[:, k].take(own), games] = rest.take(52 * own + drawn)
    return cards


@kernel
def sort_cards(hand: np.ndarray) -> None:
    """Sort `[slot, game]` in place, by an insertion sort that never needs to branch."""
    for last in range(1, len(hand)):
        for slot in range(last, 0, -1):
            low, high = hand[slot - 1], hand[slot]
            for i in range(len(low)):
                a, b = low[i], high[i]
                low[i], high[i] = min(a, b), max(a, b)


def cut_for_deal(seed: int, packs: np.ndarray, rules: Rules) -> tuple[np.ndarray, np.ndarray]:
    """The seat that deals first, and the deciding cut `[seat, game]`. Only those tied cut again."""
    cuts = np.zeros((rules.players, len(packs)), np.int8)
    contending = np.ones(cuts.shape, bool)
    open_games, attempt = np.arange(len(packs)), 0
    while len(open_games):
        cards = draw(seed, packs[open_games], attempt, Stream.CUT, rules.players)
        cutting = contending[:, open_games]
        # Suits are numbered in the order that breaks a tie for the high cut.
        standing = np.where(cutting, cards // 4 if rules.cut == "low" else -cards, 52)
        best = standing == standing.min(axis=0)
        cuts[:, open_games], contending[:, open_games] = np.where(cutting, cards, EMPTY), best
        open_games, attempt = open_games[best.sum(axis=0) > 1], attempt + 1
    return contending.argmax(axis=0).astype(np.int8), cuts
