"""Finding the situations in which one way to choose beats another: subgroup discovery.

A situation is a kind of decision and a few conditions, each a phrase that a player would know. A
condition on a choice holds when that choice fits the phrase and the other does not.

Every disagreement is counted both ways round, so a situation does not say who makes the better
choice. Where a strong player gains by playing high and also by playing low, the two cancel, and
only what can serve as a rule is left.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from heapq import merge
from itertools import combinations, islice
from typing import Any, NamedTuple

import numpy as np

from ....sim.game.cards import JACK
from ....sim.kernels.compiled import kernel
from ....sim.storage.runs import Json
from .disagreements import Choice, Disagreements, rank
from .statistics import KEPT_GAMES, KINDS, PARTS_A_WIN, STREETS, cell_sums

_MOST_SOUGHT, _MOST_SEARCHED, _EXAMPLES_SEEN = 16, 400_000, 15
_BEAM_WIDTH, _MOST_CONDITIONS, _MOST_OF_A_KIND = 8, 5, 8
# A situation is sought if its cost is this many standard errors from zero.
_LEAST_Z = 3.0
# A search's score is marked down for each condition, and for saying nothing of one of the choices.
_FOR_A_CONDITION, _FOR_A_SILENCE = 0.93, 0.85

# One player must make the better choice in this share of the cases. Where each sometimes does, the
# right choice turns on something that the sentence leaves out.
_LEAST_ONE_SIDED = 0.9

# The low bits of a histogram's word hold a count, and the rest a total price.
_COUNT_BITS = (2 * _MOST_SEARCHED).bit_length()
_BITS = (np.arange(256) >> np.arange(8)[:, None] & 1).astype(float)  # [bit, value of a byte]

_NAMES = [
    "an ace",
    *(f"a {k}" for k in range(2, 8)),
    "an 8",
    "a 9",
    "a 10",
    "a jack",
    "a queen",
    "a king",
]
_RANKS = {name: (k, k) for k, name in enumerate(_NAMES, 1)} | {
    "a 7 or 8": (7, 8),
    "a low card (A to 4)": (1, 4),
    "a middle card (6 to 9)": (6, 9),
    "a ten-card": (10, 13),
}
_OPENINGS = (
    *("Throwing to your own crib", "Throwing to the opponent's crib"),
    *("On the opening lead", "Replying to the opening lead", "Later in the play"),
)
_HOLES = 2, 4, 6, 10, 15, 20
_COUNTS = (1, 4), (11, 14), (16, 20), (22, 30), (5, 14), (15, 21)

# Phrases about one thing, the narrowest first.
Family = dict[str, Callable[[Any], Any]]


def _within(values: np.ndarray, low: int, high: int) -> np.ndarray:
    return (low <= values) & (values <= high)


def _ranges(
    phrase: str, of: Callable[[Any], np.ndarray], ranges: dict[Any, tuple[int, int]]
) -> Family:
    """A phrase for each range of a number. Of several numbers, any may be in the range."""
    return {
        phrase.format(name): lambda it, ends=ends: np.atleast_2d(_within(of(it), *ends)).any(axis=0)
        for name, ends in ranges.items()
    }


def _any_two(ranks: np.ndarray, fit: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> np.ndarray:
    """Whether two cards, the lower first, fit together."""
    return np.any([fit(a, b) & (a > 0) & (b > 0) for a, b in combinations(ranks, 2)], axis=0)


def _low_cards(ranks: np.ndarray) -> np.ndarray:
    return _within(ranks, 1, 4).sum(axis=0, dtype=np.int8)


def _has_a_run(ranks: np.ndarray) -> np.ndarray:
    held = np.bitwise_or.reduce(1 << ranks.astype(np.int16), axis=0) >> 1
    return held & held >> 1 & held >> 2 > 0


def _with_one_kept(choice: Choice, fits: np.ndarray) -> Any:
    return (fits & (choice.kept > 0)).any(axis=0)


_AT_MOST = {holes: (1, holes) for holes in _HOLES}
# Where all a situation's cases fit one of these phrases, that is said too.
_PLACES: list[Family] = [
    _ranges("needing {} or fewer", lambda at: at.needs[0], _AT_MOST)
    | _ranges(
        "on {} street", lambda at: at.street, {name: (k, k) for k, name in enumerate(STREETS)}
    ),
    _ranges(
        "with the opponent needing {} or fewer", lambda at: at.needs[1], _AT_MOST | {30: (1, 30)}
    ),
]
_BOARD: list[Family] = [
    {"before fourth street": lambda at: at.street < len(STREETS) - 1},
    {
        "when 10 or more behind": lambda at: at.needs[0] - at.needs[1] >= 10,
        "when 10 or more ahead": lambda at: at.needs[1] - at.needs[0] >= 10,
        "when 20 or more behind": lambda at: at.needs[0] - at.needs[1] >= 20,
        "when behind": lambda at: at.needs[0] > at.needs[1],
        "when ahead": lambda at: at.needs[0] < at.needs[1],
    },
]
_ROLES: Family = {"as dealer": lambda at: at.own_crib, "as pone": lambda at: ~at.own_crib}
_AFTER: Family = _ranges("after {}", lambda at: rank(at.last), _RANKS)
_AT_A_COUNT: Family = {"on a new count": lambda at: at.count == 0} | _ranges(
    "at a count of {0[0]} to {0[1]}", lambda at: at.count, {one: one for one in _COUNTS}
)
_HOLDINGS: list[Family] = [
    _ranges("holding {}", lambda at: at.ranks, _RANKS),
    {"holding a pair": lambda at: _any_two(at.ranks, np.equal)},
]
_ENDINGS: Family = {
    "with enough in hand to count out": lambda at: at.shows >= at.needs[0],
    "with a hand 1 to 4 short of counting out": lambda at: _within(at.needs[0] - at.shows, 1, 4),
}
_IN_THE_PLAY: list[Family] = [
    _ENDINGS,
    {
        "with points on offer": lambda at: at.on_offer > 0,
        "with no points on offer": lambda at: at.on_offer == 0,
    },
    _ranges(
        "with {} cards left",
        lambda at: (at.ranks > 0).sum(axis=0),
        {"two": (2, 2), "three": (3, 3)},
    ),
]
# Of a choice. A phrase with a number for its value fits the choice that has the higher.
_THROWS: Family = _ranges("throw {}", lambda it: it.ranks, _RANKS) | {
    "throw a pair": lambda it: it.gap == 0,
    "throw touching cards": lambda it: it.gap == 1,
    "throw a fifteen": lambda it: np.minimum(it.ranks, 10).sum(axis=0) == 15,
    "throw two ten-cards": lambda it: (it.ranks >= 10).sum(axis=0) == 2,
    "throw two of a suit": lambda it: (it.gap > 0) & ((it.cards[0] ^ it.cards[-1]) & 3 == 0),
    "keep enough to be sure of counting out": lambda it: it.shows[0] >= it.at.needs[0],
    "keep a flush": lambda it: it.keeps_a_flush,
    "keep a run": lambda it: _has_a_run(it.kept),
    "keep a pair": lambda it: _any_two(it.kept, np.equal),
    "keep a jack": lambda it: (it.kept == JACK).any(axis=0),
    "keep more low cards (A to 4)": lambda it: _low_cards(it.kept),
    "keep the lower cards": lambda it: np.minimum(it.ranks, 10).sum(axis=0),
    "keep more sure points": lambda it: it.shows[0],
    "keep the hand that averages more": lambda it: it.shows[1],
    "keep the hand that a lucky cut makes larger": lambda it: it.shows[2],
    "feed your crib": lambda it: it.mean_crib * it.at.own_crib,
    "starve the crib": lambda it: -it.mean_crib * ~it.at.own_crib,
}
_CARDS: Family = _ranges("play {}", lambda it: it.rank, _RANKS) | {
    "peg out": lambda it: it.pegs >= it.at.needs[0],
    "pair the last card": lambda it: it.gap == 0,
    "make 15": lambda it: it.count == 15,
    "make 31": lambda it: it.count == 31,
    "make a run": lambda it: (it.pegs >= 3) & (it.gap > 0),
    "take the points": lambda it: it.pegs > 0,
    "make the count 5 or 21": lambda it: (it.at.count > 0) & ((it.count == 5) | (it.count == 21)),
    "make the count 11": lambda it: it.count == 11,
    "play within two ranks of the last card": lambda it: _within(it.gap, 1, 2),
    "play wide of the last card": lambda it: it.gap > 2,
    "keep the count under 15": lambda it: (it.at.count > 0) & (it.count < 15),
    "take the count past 15": lambda it: (it.at.count < 15) & (it.count > 15),
    "take the count past 21": lambda it: (it.at.count <= 21) & (it.count > 21),
    "play from a pair": lambda it: _with_one_kept(it, it.kept == it.rank),
    "play from two cards that make 5": lambda it: _with_one_kept(it, it.kept + it.rank == 5),
    "play from touching cards": lambda it: _with_one_kept(it, abs(it.kept - it.rank) == 1),
    "play your highest card": lambda it: it.rank == it.at.playable.max(axis=0),
    "play your lowest card": lambda it: ~_within(it.at.playable, 1, it.rank - 1).any(axis=0),
}
# Said only of the better choice, so that a sentence names the very thing to avoid.
_RISKS: Family = {
    "play the safer card": lambda it: -it.scoring_replies,
    "play the card that invites a score": lambda it: it.scoring_replies,
}
_ONE_THING_TWICE = {
    (keep, "throw a low card (A to 4)")
    for keep in ("keep more low cards (A to 4)", "keep the lower cards")
}


class _Condition(NamedTuple):
    about: str  # "when", or the "better" or the "worse" choice
    phrase: str
    family: int
    is_always_said: bool
    fits: Callable[[Any], np.ndarray]

    def holds(self, at: Disagreements) -> np.ndarray:
        """`[which player's choice is taken for the better, disagreement]`."""
        if self.about == "when":
            return np.array([self.fits(at)] * 2)
        fits = np.array([self.fits(choice) for choice in at.choices])
        return fits > fits[::-1] if self.about == "better" else fits < fits[::-1]


@cache
def _conditions(kind: str) -> list[_Condition]:
    throwing = kind.startswith("throw")
    choices = _THROWS if throwing else _CARDS
    # The lead and the reply imply their role and their count.
    places = {"reply": [_AFTER], "later cards": [_ROLES, _AFTER | _AT_A_COUNT]}.get(kind, [])
    others = *_BOARD, *_HOLDINGS, *([] if throwing else _IN_THE_PLAY)
    families = [
        ("better", True, choices if throwing else choices | _RISKS),
        ("worse", True, choices),
        *(("when", True, family) for family in (*places, *_PLACES)),
        *(("when", False, family) for family in others),
    ]
    return [
        _Condition(about, phrase, k, is_always_said, fits)
        for k, (about, is_always_said, family) in enumerate(families)
        for phrase, fits in family.items()
    ]


class Situation(NamedTuple):
    kind: str
    conditions: list[_Condition]

    def __str__(self) -> str:
        when, better, worse = (
            [one.phrase for one in self.conditions if one.about == about]
            for about in ("when", "better", "worse")
        )
        advice = better[0] if better else f"think twice before you {worse[0]}"
        if better and worse and (advice, worse[0]) not in _ONE_THING_TWICE:
            same_verb = rf"^{advice.split()[0]} (?=an? |the (?!points)|your |more |within |wide )"
            advice += f" rather than {re.sub(same_verb, '', worse[0])}"
            advice = re.sub("(the last card.*)the last card", r"\1it", advice)
        if self.kind == "lead":
            advice = advice.replace("play ", "lead ")
        return f"{', '.join([_OPENINGS[KINDS.index(self.kind)], *when])}: {advice}."

    def sides(self, at: Disagreements) -> np.ndarray:
        """Among decisions of its kind: 1 where the first player makes the better choice, -1 where
        the second does, and 0 outside the situation."""
        first, second = np.all([one.holds(at) for one in self.conditions], axis=0)
        return first.astype(np.int8) - second


@kernel
def _histograms(bits: np.ndarray, wins: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """`[byte of a row of bits, its value]`: the count and total price of some `rows`, packed."""
    sums = np.zeros((bits.shape[1], 256), np.int64)
    for row in rows:
        own, packed = bits[row], (wins[row] << _COUNT_BITS) + 1
        for byte in range(len(own)):
            sums[byte, own[byte]] += packed
    return sums


def _standardized(at: Disagreements) -> np.ndarray:
    """Prices over their spread in that part of the board, in whole numbers.

    They are far noisier near the end, and a search would otherwise gain by leaving that out.
    """
    own, theirs = np.searchsorted((6, 15, 30), at.needs)
    squares = np.bincount(place := 4 * own + theirs, at.wins.astype(float) ** 2)
    spread = np.sqrt((squares + PARTS_A_WIN) / (np.bincount(place) + 1))
    return np.rint(256 * at.wins / spread[place]).astype(np.int64)


class _Search:
    """A beam search among decisions of one kind, again and again in those not yet described.

    A row is a disagreement with the first player's choice taken for the better, or in the second
    half of the rows with the second player's.
    """

    def __init__(self, kind: str, at: Disagreements) -> None:
        self.kind, self.conditions, self.half = kind, _conditions(kind), len(at)
        # Eight conditions share a byte, so that one pass over the rows adds up all eight.
        self.bytes = np.zeros((-(-len(self.conditions) // 8), 2 * len(at)), np.uint8)
        for k, one in enumerate(self.conditions):
            self.bytes[k // 8] |= one.holds(at).ravel() * np.uint8(1 << k % 8)
        self.by_row = np.ascontiguousarray(self.bytes.T)
        self.wins = np.outer([1, -1], _standardized(at)).ravel()
        self.families = np.array([one.family for one in self.conditions])
        self.starts = [k for k, one in enumerate(self.conditions) if one.phrase in _ENDINGS]
        self.about = np.array([one.about for one in self.conditions])

    def _meeting(self, condition: int, rows: np.ndarray) -> np.ndarray:
        return rows.compress(self.bytes[condition // 8].take(rows) & 1 << condition % 8 > 0)

    def _totals(self, rows: np.ndarray) -> np.ndarray:
        """For each condition, the number of `rows` that meet it and their total price."""
        prices, counts = np.divmod(_histograms(self.by_row, self.wins, rows), 1 << _COUNT_BITS)
        return (np.array([counts, prices]) @ _BITS.T).reshape(2, -1)[:, : len(self.conditions)]

    def _is_clear(self, rows: np.ndarray) -> bool:
        return self.wins[rows].sum() > _LEAST_Z * np.sqrt((self.wins[rows] ** 2).sum())

    def _scores(self, chosen: list[int], rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For these conditions with each other one: a score, and whether it would make a rule.

        The score is the total price over the root of the count, marked down unless it is always
        the same player who makes the better choice.
        """
        halves = np.split(rows, [np.searchsorted(rows, self.half)])
        (first, won), (second, more) = map(self._totals, halves)
        counts = np.maximum(first + second, 1)
        scores = (won + more) / np.sqrt(counts) * abs(first - second) / counts
        for about in "better", "worse":
            if about not in self.about[chosen]:
                scores[self.about != about] *= _FOR_A_SILENCE
        scores *= ~np.isin(self.families, self.families[chosen])
        return scores, np.maximum(first, second) >= _LEAST_ONE_SIDED * counts

    def _best(self, left: np.ndarray) -> tuple[float, tuple[int, ...]]:
        """With no condition on a choice the two halves cancel, so the best always has one.

        A choice that is right only near the end cancels too, and no beam would keep it long enough
        to find that out. So the search also starts from each of those places.
        """
        best, discount, rows = (0.0, ()), 1.0, np.flatnonzero(left)
        beam = {(): rows} | {(k,): self._meeting(k, rows) for k in self.starts}
        for _ in range(_MOST_CONDITIONS):
            found = {}
            for chosen, rows in beam.items():
                scores, is_rule = self._scores(list(chosen), rows)
                k = int((scores * is_rule).argmax())
                if is_rule[k] and discount * scores[k] > best[0]:
                    best = discount * scores[k], (*chosen, k)
                for k in np.argsort(-scores, kind="stable")[:_BEAM_WIDTH].tolist():
                    if scores[k] > 0:
                        found[tuple(sorted((*chosen, k)))] = scores[k], k, rows
            beam, discount = {}, discount * _FOR_A_CONDITION
            for chosen in sorted(found, key=lambda one: -found[one][0])[:_BEAM_WIDTH]:
                _, k, rows = found[chosen]
                beam[chosen] = self._meeting(k, rows)
        return best

    def _described(self, chosen: tuple[int, ...], rows: np.ndarray) -> Situation:
        """Add what is true of every case: a search gains nothing by it, but a reader does."""
        said = {self.conditions[k].family: self.conditions[k] for k in chosen}
        for k in np.flatnonzero(self._totals(rows)[0] == len(rows)):
            if self.conditions[k].is_always_said:
                said.setdefault(self.conditions[k].family, self.conditions[k])
        return Situation(self.kind, [said[family] for family in sorted(said)])

    def __iter__(self) -> Iterator[tuple[float, Situation]]:
        left = np.ones(len(self.wins), bool)
        for _ in range(_MOST_OF_A_KIND):
            score, chosen = self._best(left)
            rows = np.arange(len(left))
            for condition in chosen:
                rows = self._meeting(condition, rows)
            if not chosen or not self._is_clear(new := rows[left[rows]]):
                return
            left[rows] = left[rows - self.half] = False
            # It is measured on all its cases, so most must be new, or it would repeat another.
            if 2 * len(new) > len(rows) and self._is_clear(rows):
                yield score, self._described(chosen, rows)


def _by_kind(found: Disagreements, among: np.ndarray) -> dict[str, Disagreements]:
    return {kind: found.only(among & (found.kind == k)) for k, kind in enumerate(KINDS)}


def seek(files: Iterable[Disagreements], games: int, group: int) -> tuple[list[Situation], int]:
    """The clearest situations in the first half of the games, and the number of games used.

    Their prices in those games are biased, so measure them in the others.
    """
    first, end = [], games // 2
    for found in files:
        first.append(found.only(found.game < end))
        if found.game.max(initial=0) >= end or sum(map(len, first)) > _MOST_SEARCHED:
            break
    if len(found := Disagreements.joined(first)) > _MOST_SEARCHED:
        end = int(np.partition(found.game, _MOST_SEARCHED)[_MOST_SEARCHED])
    end -= end % group
    by_kind = _by_kind(found, found.game < end)
    searches = [_Search(kind, at) for kind, at in by_kind.items() if len(at)]
    clearest = merge(*searches, key=lambda scored: -scored[0])
    return [situation for _, situation in islice(clearest, _MOST_SOUGHT)], end


def measure(
    situations: list[Situation], files: Iterable[Disagreements], first: int, group: int
) -> list[Json]:
    """Each situation as a run stores it, measured from the game `first` on.

    It has three `cell_sums`: the better choice's gain in wins and in points, and the first
    player's edge. Its example is the middle one of the first cases in which that choice gained.
    """
    sums = np.zeros((len(situations), 3, 4), np.int64)
    followed, examples = [0] * len(situations), [[] for _ in situations]
    for found in files if situations else ():
        by_kind = _by_kind(found, found.game >= first)
        earliest = found.game.min(initial=KEPT_GAMES) // group
        for k, situation in enumerate(situations):
            sides = situation.sides(at := by_kind[situation.kind])
            rows, gains = np.flatnonzero(sides), sides * at.wins
            groups = at.game[rows] // group - earliest
            for which, prices in enumerate((gains, sides * at.points, at.wins)):
                sums[k, which] += cell_sums(0 * groups, 1, groups, prices[rows], group)[0]
            followed[k] += int((sides > 0).sum())
            if wanted := _EXAMPLES_SEEN - len(examples[k]):
                for row in at.in_order(gains > 0)[:wanted]:
                    examples[k].append((gains[row], at.example(row, sides.item(row) > 0)))
    return [
        {"kind": one.kind, "sentence": str(one), "sums": own.tolist(), "followed": times}
        | {"example": sorted(some, key=lambda one: one[0])[len(some) // 2][1] if some else None}
        for one, own, times, some in zip(situations, sums, followed, examples, strict=True)
    ]
