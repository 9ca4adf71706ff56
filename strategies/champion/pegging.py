"""Choosing a card for the position, where that could overrule `expert`.

Before the endgame, equity is nearly linear in the points of one play. A position then has just one
parameter, its *aggression*: 1 if only one's own points count, 0 if net points do, and -1 if only
the opponent's do. With a for its size, a card is worth

    (1 - a) * its net margin + 2 * a * its margin for offence (or defence, if negative)

Nearer home, `endgame` and `corner` value each card in full.
"""

from typing import NamedTuple

import numpy as np

from ...sim.engine.views import PlayView
from ...sim.game.rules import KEPT
from ...sim.kernels.compiled import int8, int16, kernel, uint8, uint32
from ...sim.kernels.show_tables import PLACE
from ..expert import tables as expert
from ..expert.lookup import BASE_MARGIN, NO_MARGIN, SHIFT_UNIT, choose_slots, find_entries
from .corner import CornerTables, value_cards
from .endgame import (
    HALFWAY,
    SWITCH_MARGIN,
    UNKNOWN,
    EndgameTables,
    Refine,
    Search,
    play_the_endgame,
)
from .equity import NEEDS
from .model import (
    CORNER,
    DEFENCE,
    MARGIN_UNIT,
    MOST_NEEDED,
    NET,
    NEXT_REVEALED,
    OFFENCE,
    REVEALED_SETS,
)
from .simd import prefetch
from .turns import Turns, read_turns

FULL_AGGRESSION = 100
# Less aggression than this changes few cards, and gains little by each. Before halfway there is
# seldom more, but most games are still close, so less is worth following.
LEAST_AGGRESSION, LEAST_BEFORE_HALFWAY = 7, 3
DECIDED = 28  # After a wider lead, only skunks are left to play for.
MARGIN_PREFETCH = 24  # Memory is prefetched this many games ahead.
ENTRY_WORD = 3  # The adjustment's entry follows a word of margins for each objective.
EMPTY_WORD = np.full(KEPT, NO_MARGIN, np.int8).view(np.int32)[0]


class PlayTables(NamedTuple):
    hand_clusters: np.ndarray
    crib_clusters: np.ndarray
    aggressions: np.ndarray  # [seat, own need less one's hand, other's need, the two clusters]
    bitmap: np.ndarray  # the infosets that have margins
    margins: np.ndarray  # from `margin_words`


class CardValues(NamedTuple):
    """The model's tables, and whatever self-play has learned to add to them."""

    tables: PlayTables
    endgame: EndgameTables
    search: Search
    corner: CornerTables | None
    refine: Refine | None
    skunks: bool


def margin_words(margins: np.ndarray, infosets: np.ndarray) -> np.ndarray:
    """[entry, word]: each objective's four margins in a word, then the adjustment's index or -1.

    The last row, which entry -1 reads, has no margins.
    """
    by_objective = margins.transpose(2, 0, 1).copy().view(np.int32)[..., 0]
    entries = find_entries(expert.bitmap(), infosets.astype(np.uint32))
    words = np.column_stack([by_objective, entries])
    return np.vstack([words, np.array([*[EMPTY_WORD] * ENTRY_WORD, -1], np.int32)])


def find_aggressions(after: np.ndarray, first_out: np.ndarray) -> np.ndarray:
    """The `aggressions` of `PlayTables`, from finite differences of the equity after the play."""

    def worth(own: int, other: int) -> np.ndarray:
        rows, columns = np.maximum(NEEDS - own, 0), np.maximum(NEEDS - other, 1)
        return (after[..., rows, :] - first_out[:, :, None, None])[..., columns]

    offence = worth(5, 2) - worth(1, 2) + 2 * (worth(3, 2) - worth(1, 2))
    defence = worth(2, 1) - worth(2, 5) + 2 * (worth(2, 1) - worth(2, 3))
    aggressions = (offence - defence) / (abs(offence) + abs(defence) + np.float32(1e-3))
    return np.rint(FULL_AGGRESSION * aggressions).astype(np.int8).transpose(0, 3, 4, 1, 2)


@kernel
def classify_turns(
    tables: PlayTables, turns: Turns, games: np.ndarray, endgame: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each game's hand and crib clusters and aggression; then which to blend, and the endgames."""
    n, (own, other) = len(games), turns.needs
    revealed_sets = np.zeros(n, np.uint16)
    ranks, suits = np.empty(len(own), np.uint8), np.zeros(len(own), np.uint8)
    for turn in range(len(turns.plays)):
        cards, seats = turns.plays[turn], turns.played_by[turn]
        for i in range(len(suits)):
            ranks[i] = uint8(cards[i] >> 2) if seats[i] else uint8(13)
            suits[i] |= uint8(uint8(seats[i]) << uint8(cards[i] & 3))
        for k, i in enumerate(games):
            revealed_sets[k] = NEXT_REVEALED[revealed_sets[k], ranks[i]]
    clusters, entries = np.empty((2, n), np.uint8), np.empty(n, np.uint32)
    _, needs, _, hands, cribs = tables.aggressions.shape
    for k, i in enumerate(games):
        seat, cut = turns.seat[i], uint32(turns.starter[i] >> 2)
        revealed = uint32(min(revealed_sets[k], REVEALED_SETS - 1))
        suited = suits[i] & (suits[i] - 1) == 0
        thrown = (turns.discards[0, i] >> 2) + PLACE[1, uint32(turns.discards[1, i] >> 2)]
        clusters[0, k] = cluster = tables.hand_clusters[seat, revealed, uint32(suited), cut]
        clusters[1, k] = crib = tables.crib_clusters[seat, uint32(thrown), cut]
        a, b = max(own[i] - turns.shown[i], 0), other[i]
        entries[k] = (((seat * needs + a) * needs + b) * hands + cluster) * cribs + crib
    table, aggressions = tables.aggressions.reshape(-1), np.empty(n, np.int8)
    for k in range(n):  # In a loop of its own, the cache misses overlap.
        aggressions[k] = table[entries[k]]
    blends, endgames, blended, late_count = np.empty(n, np.intp), np.empty(n, np.intp), 0, 0
    for k, i in enumerate(games):
        # Once the other has no cards left, the most points are best.
        contested = revealed_sets[k] < REVEALED_SETS
        nearer = min(own[i], other[i])
        late = nearer <= endgame
        least = LEAST_AGGRESSION if nearer <= HALFWAY else LEAST_BEFORE_HALFWAY
        blends[uint32(blended)] = endgames[uint32(late_count)] = k
        blended += contested & (not late) & (abs(aggressions[k]) >= least)
        late_count += contested & late
    return clusters, aggressions, blends[:blended], endgames[:late_count]


@kernel
def _look_up(
    margins: np.ndarray,
    entries: np.ndarray,
    adjustments: np.ndarray,
    turns: Turns,
    games: np.ndarray,
) -> np.ndarray:
    """[objective, game, place]: margins in points, or UNKNOWN.

    Where `expert` has an adjustment, that gives the net margins, because it knows the cards seen.
    The bytes of the four places are gathered as one 32-bit word.
    """
    n, table = len(games), adjustments.reshape(-1).view(np.int32)
    words = np.empty((ENTRY_WORD + 5, n), np.int32)
    for k in range(n):
        prefetch(margins, (max(entries[min(k + MARGIN_PREFETCH, n - 1)], 0),))
        for word in range(ENTRY_WORD + 1):
            words[word, k] = margins[entries[k], word]
    for k, i in enumerate(games):
        soon = max(words[ENTRY_WORD, min(k + MARGIN_PREFETCH, n - 1)], 0)
        prefetch(adjustments, (soon, BASE_MARGIN))
        prefetch(adjustments, (soon, 0))
        first = max(words[ENTRY_WORD, k], 0) * (BASE_MARGIN + 1)
        margin = table[uint32(first + BASE_MARGIN)]
        words[ENTRY_WORD + 1, k] = margin if words[ENTRY_WORD, k] >= 0 else EMPTY_WORD
        words[ENTRY_WORD + 2, k] = table[uint32(first + (turns.starter[i] >> 2))]
        words[ENTRY_WORD + 3, k] = table[uint32(first + (turns.discards[0, i] >> 2))]
        words[ENTRY_WORD + 4, k] = table[uint32(first + (turns.discards[1, i] >> 2))]
    parts, found = words.view(np.int8), np.empty((ENTRY_WORD, n * KEPT), np.float32)
    for objective in range(ENTRY_WORD):
        units, points = parts[objective], found[objective]
        for j in range(n * KEPT):
            known = np.float32(units[j]) * np.float32(MARGIN_UNIT)
            points[j] = known if units[j] > NO_MARGIN else UNKNOWN
    net, base, a, b, c = found[NET], parts[-4], parts[-3], parts[-2], parts[-1]
    for j in range(n * KEPT):
        seen = np.float32(int16(base[j] + a[j] + b[j] + c[j])) * np.float32(SHIFT_UNIT)
        unseen = net[j]
        net[j] = seen if base[j] > NO_MARGIN else unseen
    return found.reshape(ENTRY_WORD, n, KEPT)


def margins_of(
    tables: PlayTables, turns: Turns, games: np.ndarray, infosets: np.ndarray
) -> np.ndarray:
    """[objective, game, place]: the margins in `games`, whose `infosets` these are."""
    entries = find_entries(tables.bitmap, infosets)
    return _look_up(tables.margins, entries, expert.table("adjustments"), turns, games)


@kernel
def blend(
    blended: np.ndarray, aggressions: np.ndarray, margins: np.ndarray, places: np.ndarray
) -> None:
    """Take the card with the best blend of net points and either offence or defence."""
    for j, k in enumerate(blended):
        objective = uint32(OFFENCE if aggressions[j] > 0 else DEFENCE)
        a = abs(aggressions[j]) * (1 / FULL_AGGRESSION)
        best = places[k]
        top = (1 - a) * margins[NET, j, best] + 2 * a * margins[objective, j, best] + SWITCH_MARGIN
        for place in range(KEPT):
            worth = (1 - a) * margins[NET, j, place] + 2 * a * margins[objective, j, place]
            best, top = uint8(place) if worth > top else best, max(worth, top)
        places[k] = best


@kernel
def near_enough(
    scores: np.ndarray, target: int, games: np.ndarray, board: int, decided: int
) -> np.ndarray:
    """Which of `games` are within the tables, within `board` of home and not yet decided."""
    picked, found = np.empty(len(games), np.intp), 0
    for k, i in enumerate(games):
        own, other = target - scores[0, i], target - scores[1, i]
        near, far = min(own, other), max(own, other)
        picked[uint32(found)] = k
        found += (far <= MOST_NEEDED) & (near <= board) & (far - near <= decided)
    return picked[:found]


def play_for_position(
    view: PlayView,
    games: np.ndarray,
    infosets: np.ndarray,
    places: np.ndarray,
    values: CardValues,
) -> None:
    """Change `expert`'s `places` in `games` where another card has more equity."""
    tables, endgame, search, corner, refine, skunks = values

    def margins(some: np.ndarray) -> np.ndarray:
        return margins_of(tables, turns, games.take(some), infosets.take(some))

    def value_in_full(some: np.ndarray, clusters: np.ndarray, second_choice: bool) -> None:
        arguments = turns, games.take(some), clusters, margins(some), places.take(some)
        last_word = None if second_choice else refine
        places[some] = play_the_endgame(endgame, search, *arguments, second_choice, last_word)

    position = view.scores.T, view.rules.target, games
    near = near_enough(*position, search.board, MOST_NEEDED if skunks else DECIDED)
    if not len(near) and not view.narrowed:
        return
    turns = read_turns(view, games[0])
    clusters, aggressions, blended, late = classify_turns(
        tables, turns, games.take(near), search.endgame
    )
    some = near.take(blended)
    blend(some, aggressions.take(blended), margins(some), places)
    if corner:
        behind = np.minimum(*view.scores_at_deal.T).take(games[near[late]])
        cornered = behind >= view.rules.target - CORNER
        some, late = late[cornered], late[~cornered]
        if len(some):
            choices = value_cards(corner, endgame, turns, games[near[some]], clusters.take(some, 1))
            places[near[some]] = choices.logits.argmax(1)
    value_in_full(near.take(late), clusters.take(late, 1), False)
    # `expert` has no second choice, so where its card is ruled out the others are valued in full.
    if view.narrowed:
        slots = np.full(len(view), -1, np.int8)
        near = near_enough(*position, MOST_NEEDED, MOST_NEEDED)
        choose_slots(games, places, turns.hand, turns.points, slots)
        near = near[slots[games[near]] < 0]
        clusters, _, _, late = classify_turns(tables, turns, games.take(near), MOST_NEEDED)
        value_in_full(near.take(late), clusters.take(late, 1), True)


@kernel
def peg_out(points: np.ndarray, score: np.ndarray, target: int, slots: np.ndarray) -> None:
    """Wherever a card would win at once, play it."""
    for slot in range(KEPT):
        offers = points[slot]
        for i in range(len(slots)):
            chosen = slots[i]
            slots[i] = int8(slot) if int16(offers[i] + score[i]) >= int16(target) else chosen
