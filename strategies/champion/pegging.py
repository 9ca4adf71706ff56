"""Choosing a card for the position, where that could overrule `expert`.

Until the endgame, equity is as good as linear in the points of one play. All that matters is then
the *tilt*: from 1 if only one's own points count, through 0, to -1 if only the other's do.
"""

from typing import NamedTuple

import numpy as np

from ...sim.engine.views import PlayView
from ...sim.kernels.compiled import int8, int16, kernel, uint8, uint32
from ...sim.kernels.show_tables import PLACE
from ..expert import tables as expert
from ..expert.hands import HELD
from ..expert.lookup import MARGIN, NEVER, UNIT, choose_slots, find_entries
from .corner import CornerTables, value_cards
from .endgame import DOUBT, UNKNOWN, EndgameTables, play_the_endgame
from .equity import NEEDS
from .model import CORNER, DEFENCE, FARTHEST, GLIMPSES, MARGIN_UNIT, NET, NEXT_GLIMPSE, OFFENCE
from .simd import prefetch
from .turns import Turns, read_turns

FULL_TILT = 100
SLIGHT_TILT = 7  # changes few cards, and gains little by each
HALFWAY = 60  # tilts are slight until either side needs no more than this
DECIDED = 28  # after a wider lead, only skunks are left to play for
ENDGAME = 18  # it begins when either side needs no more than this
AHEAD = 24  # games, in fetching
CALL = 3  # the word after the three aims' margins
NO_MARGINS = np.full(HELD, NEVER, np.int8).view(np.int32)[0]


class PlayTables(NamedTuple):
    hand_kinds: np.ndarray
    crib_kinds: np.ndarray
    tilts: np.ndarray  # [seat, own need less one's hand, other's need, kind of hand, kind of crib]
    marks: np.ndarray  # the rows that have margins
    margins: np.ndarray  # from `margin_words`


def margin_words(margins: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """[entry, word]: each aim's margins, then the row's close call or -1. The last is for none."""
    by_aim = margins.transpose(2, 0, 1).copy().view(np.int32)[..., 0]
    words = np.column_stack([by_aim, find_entries(expert.marks(), rows.astype(np.uint32))])
    return np.vstack([words, np.array([*[NO_MARGINS] * CALL, -1], np.int32)])


def find_tilts(after: np.ndarray, first_out: np.ndarray) -> np.ndarray:
    """The `tilts` of `PlayTables`, from `equity.after_the_play` and `equity.counted_out`."""

    def worth(own: int, other: int) -> np.ndarray:
        rows, columns = np.maximum(NEEDS - own, 0), np.maximum(NEEDS - other, 1)
        return (after[..., rows, :] - first_out[:, :, None, None])[..., columns]

    offence = worth(5, 2) - worth(1, 2) + 2 * (worth(3, 2) - worth(1, 2))
    defence = worth(2, 1) - worth(2, 5) + 2 * (worth(2, 1) - worth(2, 3))
    tilts = (offence - defence) / (abs(offence) + abs(defence) + np.float32(1e-3))
    return np.rint(FULL_TILT * tilts).astype(np.int8).transpose(0, 3, 4, 1, 2)


@kernel
def size_up(
    tables: PlayTables, turns: Turns, games: np.ndarray, endgame: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The kinds of hand and crib in each of `games`, its tilt, and which tilt or are endgames."""
    n, (own, other) = len(games), turns.needs
    glimpses, suits = np.zeros(n, np.uint16), np.zeros(n, np.uint8)
    for turn in range(len(turns.plays)):
        cards, seats = turns.plays[turn], turns.played_by[turn]
        for k, i in enumerate(games):
            rank = uint32(13 + seats[i] * ((cards[i] >> 2) - 13))
            glimpses[k] = NEXT_GLIMPSE[glimpses[k], rank]
            suits[k] |= uint8(seats[i] << (cards[i] & 3))
    kinds, tilts = np.empty((2, n), np.uint8), np.empty(n, np.int8)
    for k, i in enumerate(games):
        seat, cut = turns.seat[i], uint32(turns.starter[i] >> 2)
        glimpse, suited = uint32(min(glimpses[k], GLIMPSES - 1)), suits[k] & (suits[k] - 1) == 0
        thrown = (turns.discards[0, i] >> 2) + PLACE[1, uint32(turns.discards[1, i] >> 2)]
        kinds[0, k] = kind = tables.hand_kinds[seat, glimpse, uint32(suited), cut]
        kinds[1, k] = crib = tables.crib_kinds[seat, uint32(thrown), cut]
        a, b = max(own[i] - turns.shown[i], 0), other[i]
        tilts[k] = tables.tilts[seat, uint32(a), uint32(b), kind, crib]
    tilting, ending, tilted, ended = np.empty(n, np.intp), np.empty(n, np.intp), 0, 0
    for k, i in enumerate(games):
        # Once the other has no cards left, the most points are best.
        heeded = glimpses[k] < GLIMPSES
        late = min(own[i], other[i]) <= endgame
        tilting[uint32(tilted)] = ending[uint32(ended)] = k
        tilted += heeded & (not late) & (abs(tilts[k]) >= SLIGHT_TILT)
        ended += heeded & late
    return kinds, tilts, tilting[:tilted], ending[:ended]


@kernel
def _look_up(
    margins: np.ndarray, entries: np.ndarray, calls: np.ndarray, turns: Turns, games: np.ndarray
) -> np.ndarray:
    """[aim, game, place]: margins in points, or UNKNOWN. A close call knows the net ones better.

    The four cards' bytes are read as one word.
    """
    n, call_words = len(games), calls.reshape(-1).view(np.int32)
    words = np.empty((CALL + 5, n), np.int32)
    for k in range(n):
        prefetch(margins, (max(entries[min(k + AHEAD, n - 1)], 0),))
        for word in range(CALL + 1):
            words[word, k] = margins[entries[k], word]
    for k, i in enumerate(games):
        prefetch(calls, (max(words[CALL, min(k + AHEAD, n - 1)], 0), MARGIN))
        prefetch(calls, (max(words[CALL, min(k + AHEAD, n - 1)], 0), 0))
        first = max(words[CALL, k], 0) * (MARGIN + 1)
        margin = call_words[uint32(first + MARGIN)]
        words[CALL + 1, k] = margin if words[CALL, k] >= 0 else NO_MARGINS
        words[CALL + 2, k] = call_words[uint32(first + (turns.starter[i] >> 2))]
        words[CALL + 3, k] = call_words[uint32(first + (turns.discards[0, i] >> 2))]
        words[CALL + 4, k] = call_words[uint32(first + (turns.discards[1, i] >> 2))]
    parts, found = words.view(np.int8), np.empty((CALL, n * HELD), np.float32)
    for aim in range(CALL):
        units, points = parts[aim], found[aim]
        for j in range(n * HELD):
            known = np.float32(units[j]) * np.float32(MARGIN_UNIT)
            points[j] = known if units[j] > NEVER else UNKNOWN
    net, close, a, b, c = found[NET], parts[-4], parts[-3], parts[-2], parts[-1]
    for j in range(n * HELD):
        seen, unseen = np.float32(int16(close[j] + a[j] + b[j] + c[j])) * np.float32(UNIT), net[j]
        net[j] = seen if close[j] > NEVER else unseen
    return found.reshape(CALL, n, HELD)


@kernel
def _lean(tilted: np.ndarray, tilts: np.ndarray, margins: np.ndarray, places: np.ndarray) -> None:
    """Take the card with the best blend of net points and either offence or defence."""
    for j, k in enumerate(tilted):
        aim, tilt = uint32(OFFENCE if tilts[j] > 0 else DEFENCE), abs(tilts[j]) * (1 / FULL_TILT)
        best = places[k]
        top = (1 - tilt) * margins[NET, j, best] + 2 * tilt * margins[aim, j, best] + DOUBT
        for place in range(HELD):
            worth = (1 - tilt) * margins[NET, j, place] + 2 * tilt * margins[aim, j, place]
            best, top = uint8(place) if worth > top else best, max(worth, top)
        places[k] = best


@kernel
def _near_enough(
    scores: np.ndarray, target: int, games: np.ndarray, halfway: int, decided: int
) -> np.ndarray:
    """Which of `games` are within the tables, past halfway and not yet decided."""
    picked, found = np.empty(len(games), np.intp), 0
    for k, i in enumerate(games):
        own, other = target - scores[0, i], target - scores[1, i]
        near, far = min(own, other), max(own, other)
        picked[uint32(found)] = k
        found += (far <= FARTHEST) & (near <= halfway) & (far - near <= decided)
    return picked[:found]


def heed_the_board(
    view: PlayView,
    games: np.ndarray,
    rows: np.ndarray,
    places: np.ndarray,
    tables: PlayTables,
    endgame: EndgameTables,
    corner: CornerTables | None,
    skunks: bool,
) -> None:
    """Change `expert`'s places in `games`, at its `rows`, where another card has more equity."""

    def margins(some: np.ndarray) -> np.ndarray:
        entries, calls = find_entries(tables.marks, rows.take(some)), expert.table("calls")
        return _look_up(tables.margins, entries, calls, turns, games.take(some))

    def value_in_full(some: np.ndarray, kinds: np.ndarray, second_choice: bool) -> None:
        facts = games.take(some), kinds, margins(some), places.take(some)
        places[some] = play_the_endgame(endgame, turns, *facts, second_choice)

    position = view.scores.T, view.rules.target, games
    near = _near_enough(*position, HALFWAY, FARTHEST if skunks else DECIDED)
    if not len(near) and not view.narrowed:
        return
    turns = read_turns(view, games[0])
    kinds, tilts, tilted, late = size_up(tables, turns, games.take(near), ENDGAME)
    some = near.take(tilted)
    _lean(some, tilts.take(tilted), margins(some), places)
    if corner:
        behind = np.minimum(*view.scores_at_deal.T).take(games[near[late]])
        cornered = behind >= view.rules.target - CORNER
        some, late = late[cornered], late[~cornered]
        if len(some):
            choices = value_cards(corner, endgame, turns, games[near[some]], kinds.take(some, 1))
            places[near[some]] = choices.odds.argmax(1)
    value_in_full(near.take(late), kinds.take(late, 1), False)
    if view.narrowed:  # `expert` has no second choice for a card that is ruled out
        slots, near = np.full(len(view), -1, np.int8), _near_enough(*position, FARTHEST, FARTHEST)
        choose_slots(games, places, turns.hand, turns.points, slots)
        near = near[slots[games[near]] < 0]
        kinds, _, _, late = size_up(tables, turns, games.take(near), FARTHEST)
        value_in_full(near.take(late), kinds.take(late, 1), True)


@kernel
def peg_out(points: np.ndarray, score: np.ndarray, target: int, slots: np.ndarray) -> None:
    """Wherever a card would win at once, play it."""
    for slot in range(HELD):
        offers = points[slot]
        for i in range(len(slots)):
            chosen = slots[i]
            slots[i] = int8(slot) if int16(offers[i] + score[i]) >= int16(target) else chosen
