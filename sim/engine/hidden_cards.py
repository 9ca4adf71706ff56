"""Drawing the hidden cards of starting points, as they are likely given what was done with them.

Candidates for a hidden hand are dealt evenly. Each is weighed by its likelihood: the chance that
the holder, dealt those cards, throws and plays as it is known to have done. Hands are settled in
turn, so that the candidates that each needs add up, where together they would multiply.

Rollouts resample a bounded number of candidates by weight, and their intervals allow for deals that
share one. A match's games must be independent, so each accepts or rejects candidates of its own.

A `MixedStrategy` gives its own chances. Any other is asked for its choice, and is taken to make it
but for a rare `TREMBLE`. So even after a line that it never plays, some hands are likelier.

Deals are drawn in blocks. A block is a pure function of its point, its players, the seed and its
first pack.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..game.cards import EMPTY, JACK_INDEX
from ..game.errors import InputError
from ..game.rules import KEPT, Rules
from ..game.starting_points import StartingPoint
from ..kernels.dealing import draw, draw_around
from ..kernels.discarding import throw_slots
from ..kernels.gather import pick
from ..kernels.streams import Stream, place, words
from .asking import Strategies, ask, send
from .deal import Batch, Deal
from .games import deal_steps
from .script import KEEP, OPEN, THROW, Script, hand_places, scripted_card
from .setup import LEG_SHIFT, Setup
from .strategy import BatchStrategy, decider, is_built_in
from .turns import Turn
from .views import DiscardView, PlayView

TREMBLE = 1e-4  # the chance that a choice is made at random, and not by the strategy
_AT_ONCE, _MOST_WEIGHTS = 60_480, 2**22
# For whole games: the candidates a game that show how likely a hand can be, and the games of a
# block. Playing any game draws its whole block, so that of a plugin, which may be slow, is small.
_GAME_EFFORT, _BUILT_IN_BLOCK, _PLUGIN_BLOCK = 300, 256, 16
_RAREST = 10_000  # games are refused a line that takes more candidates than this, on average
# Each hand's candidates are numbered in the bits of a key that a series would use for its leg.
_MOST_EFFORT = 2**13
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
# A deal that starts from a position is never cut for, so that stream's deals are free for these.
_SUITS, _THROW, _ROULETTE, _RESAMPLING = range(4)


class MixedStrategy(BatchStrategy):
    """A built-in player that chooses at random, and can say with what chances."""

    def throw_odds(self, view: DiscardView) -> np.ndarray:
        """`[throw, game]`: the chance that it makes each throw."""
        raise NotImplementedError

    def card_odds(self, view: PlayView) -> np.ndarray:
        """`[slot, game]`: the chance that it plays each card."""
        raise NotImplementedError


class _Stage(NamedTuple):
    """The settling of one hand."""

    position: int | None  # None if there is only a jack to rule out as the starter
    turns: int  # of the play to weigh; none once the four cards kept are known


class Points:
    """Some starting points as arrays, with the point last."""

    def __init__(self, points: Sequence[StartingPoint], rules: Rules) -> None:
        self.rules, n = rules, len(points)
        self.hands = [hand_places(at, rules.players, rules.dealt) for at in range(rules.players)]
        places = rules.players * rules.dealt + rules.crib_extra + 1
        self.known = Script(
            np.full((places, n), EMPTY, np.int8),
            np.full((places, n), OPEN, np.int8),
            np.full((KEPT * rules.players, n), EMPTY, np.int8),
        )
        self.scores = np.array([point.scores for point in points], np.int16).T
        self.heels = np.array([point.after_heels * rules.heels for point in points], np.int16)
        self.turns = np.array([len(point.plays) for point in points])
        # A card below this one, in this place, would have broken a go had it been kept.
        self.lowest = np.zeros((places, n), np.int8)
        # For hands that are not being weighed: the known cards, then ten-cards, which break no go.
        self.padded = np.zeros((places, n), np.int8)
        self.stages = [self._enter(k, point) for k, point in enumerate(points)]

    def _enter(self, k: int, point: StartingPoint) -> tuple[_Stage, ...]:
        rules, (cards, fates, plays), stages = self.rules, self.known, []
        lowest = point.play_so_far(rules).lowest
        for at, holding in enumerate(point.known(rules)):
            dealt, kept, thrown = map(len, holding)
            hand, held = self.hands[at], [card.index for card in holding.cards]
            cards[hand, k][: len(held)] = held
            fates[hand, k][: len(held)] = [OPEN] * dealt + [KEEP] * kept + [THROW] * thrown
            self.lowest[hand, k] = 4 * (lowest[at] - 1)
            self.padded[hand, k] = list(dict.fromkeys([*held, *range(40, 52)]))[: rules.dealt]
            if len(held) < rules.dealt and (kept or thrown or lowest[at] > 1):
                stages.append(_Stage(at, len(point.plays) if kept < KEPT else 0))
        if point.starter:
            cards[-1, k] = point.starter.index
        for turn, (_, card) in enumerate(point.plays):
            plays[turn, k] = card.index
        if not stages and self.heels[k] > point.scores[0]:
            stages.append(_Stage(None, 0))
        return tuple(sorted(stages, key=lambda stage: stage.turns))

    def scores_at_deal(self, which: np.ndarray, script: Script) -> np.ndarray:
        """`[side, row]`, the dealer's first."""
        scores = self.scores.take(which, axis=1)
        scores[0] -= self.heels.take(which) * (script.cards[-1] >> 2 == JACK_INDEX)
        return scores

    def script(self, which: np.ndarray, cards: np.ndarray) -> Script:
        """The known choices, made with these cards. `which` is each row's point."""
        fates, plays = (array.take(which, axis=1) for array in self.known[1:])
        fates += (cards < self.lowest.take(which, axis=1)) & (fates == OPEN)  # THROW follows OPEN
        return Script(cards, fates, plays)

    def draw_evenly(self, seed: int, which: np.ndarray, packs: np.ndarray) -> Script:
        """Every hidden card as likely as any other. `which` is sorted."""
        return self.script(which, draw_around(seed, packs, self.known.cards, which))


class HiddenCards(NamedTuple):
    """The deals drawn, block after block."""

    script: Script
    ancestors: np.ndarray  # [row]: rows of a block that have the same one are not independent
    likelihoods: np.ndarray  # [position, block]: the chance of the known choices, on any cards


def draw_hidden_cards(
    setup: Setup,
    points: Points,
    which: np.ndarray,
    first_packs: np.ndarray,
    players: np.ndarray,
    size: int,
    effort: int,
    independent: bool = False,
) -> HiddenCards:
    """Draw blocks of `size` deals, from up to `effort` candidates a deal for each hidden hand.

    A block has its point in `which`, which is sorted, and its seating in
    `players[position, block]`. It uses the `size` packs from its first. `independent` deals take
    as many candidates as they need.
    """
    n, kinds = len(which), dict[tuple[tuple[_Stage, ...], tuple[int, ...]], list[int]]()
    packs = first_packs[:, None] + np.arange(size, dtype=np.uint64)
    script = points.draw_evenly(setup.seed, which.repeat(size), packs.ravel())
    ancestors, likelihoods = np.tile(np.arange(size), (n, 1)), np.ones(players.shape)
    for block, (point, seating) in enumerate(zip(which, players.T.tolist(), strict=True)):
        if stages := points.stages[point]:
            kinds.setdefault((stages, tuple(seating)), []).append(block)
    step = max(_MOST_WEIGHTS // (size * effort), 1)
    groups = [
        (kind, all_[k : k + step])
        for kind, all_ in kinds.items()
        for k in range(0, len(all_), step)
    ]
    for (stages, seating), blocks in groups:
        kind = _RejectionSampler if independent else _Sampler
        sampler = kind(setup, points, which[blocks], first_packs[blocks], seating, size)
        for stage in stages:
            found = sampler.settle(stage, stage == stages[-1], effort)
            likelihoods[stage.position or 0, blocks] = 1 if stage.position is None else found
        rows = (size * np.array(blocks)[:, None] + np.arange(size)).ravel()
        script.cards[:, rows], script.fates[:, rows], _ = sampler.drawn
        ancestors[blocks] = sampler.ancestors
    return HiddenCards(script, ancestors.ravel(), likelihoods)


def draw_for_games(setup: Setup, point: Points, packs: np.ndarray, players: np.ndarray) -> Script:
    """A deal from one point for each game, whatever others are played with it."""
    if not point.stages[0]:
        return point.draw_evenly(setup.seed, np.zeros(len(packs), np.intp), packs)
    if setup.sampler:
        raise InputError(
            f"criblab {setup.sampler} drew this run's hidden cards in a way that could be biased, "
            "so its games cannot be added to or replayed. Play it again as a new run."
        )
    size = _BUILT_IN_BLOCK if all(one.built_in for one in setup.players) else _PLUGIN_BLOCK
    numbers, places = np.divmod(packs.astype(np.int64), size)
    blocks, own = np.unique(np.vstack([numbers, players]), axis=1, return_inverse=True)
    which, firsts = np.zeros(blocks.shape[1], np.intp), (size * blocks[0]).astype(np.uint64)
    hidden = draw_hidden_cards(setup, point, which, firsts, blocks[1:], size, _GAME_EFFORT, True)
    return hidden.script.take(size * own.ravel() + places)


class _Sampler:
    """Settles, hand by hand, some blocks that have the same stages and the same seating."""

    spare = 4  # A hand that is settled early is drawn this many times over, so that few share it.
    drawn: Script  # the deals so far, in which only the `settled` places are final
    ancestors: np.ndarray  # [block, deal]: each one's candidate at the first stage

    def __init__(
        self,
        setup: Setup,
        points: Points,
        which: np.ndarray,
        first_packs: np.ndarray,
        seating: tuple[int, ...],
        size: int,
    ) -> None:
        self.setup, self.points, self.which, self.first_packs = setup, points, which, first_packs
        self.seating, self.size = np.array(seating, np.int8), size
        self.strategies = [player.strategy() for player in setup.players]
        self.settled, self.number = np.zeros(len(points.lowest), bool), 0

    def settle(self, stage: _Stage, last: bool, effort: int) -> np.ndarray:
        """Draw one more hand, and return each block's mean likelihood."""
        count, with_starter = self.size * (1 if last else self.spare), stage.turns > 0 or last
        chosen, likelihoods = self._choose(stage, with_starter, count, effort * self.size)
        blocks, parts = np.arange(len(chosen)).repeat(count), []
        for some in slices(chosen.size):
            script, which, keys = self._candidates(blocks[some], chosen.ravel()[some])
            if stage.position is not None:  # This makes the same throws as when they were weighed.
                self._replay(script, which, keys, stage.position, 0)
            parts.append(script)
        self.drawn = Script(*map(np.hstack, zip(*parts, strict=True)))
        if self.number:
            chosen = np.take_along_axis(self.ancestors, self._parents(chosen), 1)
        self.ancestors, self.number = chosen, self.number + 1
        self.settled[self.points.hands[stage.position or 0]] = True
        self.settled[-1] = with_starter
        return likelihoods

    def _choose(
        self, stage: _Stage, with_starter: bool, count: int, most: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """The numbers of `count` candidates for each block, and its mean likelihood.

        Candidates are added until their weights come to `count`, when none can be due more than
        once. Only a line too rare for the `most` that are allowed has deals that repeat.
        """
        blocks, totals = np.arange(len(self.which)), np.zeros((len(self.which), 0))
        chosen, likelihoods = np.empty((len(blocks), count), np.intp), np.empty(len(blocks))
        offsets = _uniform(self.setup.seed, self._keys(blocks, 0 * blocks), _RESAMPLING)
        while len(blocks):
            if (had := totals.shape[1]) > _MOST_EFFORT * self.size // 2:
                raise InputError("These goes are too unlikely for any cards to be found for them.")
            more = min(max(had // 2, 4 * count), most - had) if had < most else had
            rows, numbers = blocks.repeat(more), np.tile(np.arange(had, had + more), len(blocks))
            weights = self._weigh(stage, with_starter, rows, numbers).reshape(-1, more)
            weights[:, 0] += totals[:, -1] if had else 0
            totals = np.hstack([totals, weights.cumsum(axis=1)])
            done = totals[:, -1] >= count if had + more < most else totals[:, -1] > 0
            for block, running in zip(blocks[done], totals[done], strict=True):
                # Systematic resampling, from a random place so that any one deal is a fair draw.
                marks = (np.arange(count) / count + offsets[block]) % 1 * running[-1]
                chosen[block] = running.searchsorted(marks, "right")
                likelihoods[block] = running[-1] / len(running)
            blocks, totals = blocks[~done], totals[~done]
        return chosen, likelihoods

    def _keys(self, blocks: np.ndarray, numbers: np.ndarray) -> np.ndarray:
        legs, packs = np.divmod(numbers, self.size)
        legs += self.number * _MOST_EFFORT
        return self.first_packs[blocks] + (packs + (legs << LEG_SHIFT)).astype(np.uint64)

    def _parents(self, numbers: np.ndarray) -> np.ndarray:
        return numbers % self.ancestors.shape[1]

    def _candidates(
        self, blocks: np.ndarray, numbers: np.ndarray
    ) -> tuple[Script, np.ndarray, np.ndarray]:
        """Each takes its settled cards from one of the deals so far. With their points and keys."""
        which, keys = self.which[blocks], self._keys(blocks, numbers)
        cards = draw_around(self.setup.seed, keys, self.points.known.cards, which)
        if not self.number:
            return self.points.script(which, cards), which, keys
        earlier = self.drawn.take(blocks * self.ancestors.shape[1] + self._parents(numbers))
        for at in np.flatnonzero(self.settled):  # Swapping two cards leaves the rest as even.
            cards += (cards == earlier.cards[at]) * (cards[at] - earlier.cards[at])
            cards[at] = earlier.cards[at]
        script = self.points.script(which, cards)
        script.fates[self.settled] = earlier.fates[self.settled]
        return script, which, keys

    def _weigh(
        self, stage: _Stage, with_starter: bool, blocks: np.ndarray, numbers: np.ndarray
    ) -> np.ndarray:
        if len(parts := slices(len(blocks))) > 1:
            return np.hstack(
                [self._weigh(stage, with_starter, blocks[s], numbers[s]) for s in parts]
            )
        script, which, keys = self._candidates(blocks, numbers)
        possible = (self.points.scores_at_deal(which, script)[0] >= 0) | (not with_starter)
        if stage.position is None:
            return possible.astype(float)
        must_go = (script.fates[self.points.hands[stage.position]] == THROW).sum(0, np.int8)
        rows = np.flatnonzero(possible & (must_go <= self.setup.rules.to_discard))
        weights = np.zeros(len(keys))
        if len(rows):
            some = script.take(rows), which[rows], keys[rows]
            weights[rows] = self._replay(*some, stage.position, stage.turns)
        return weights

    def _replay(
        self, script: Script, which: np.ndarray, keys: np.ndarray, position: int, turns: int
    ) -> np.ndarray:
        """The chance of one position's known choices. Its throw is written into the script."""
        points, seed, strategies = self.points, self.setup.seed, self.strategies
        hand, cards = points.hands[position], points.padded.take(which, axis=1)
        cards[hand], cards[-1] = script.cards[hand], script.cards[-1]
        shown = _with_suits_shuffled(points.script(which, cards), seed, keys)
        seats = self.seating[:, None].repeat(len(keys), axis=1)
        scores = points.scores_at_deal(which, script).clip(0)
        deal = scripted_deal(self.setup, shown, keys, seats, scores)
        turn, likelihoods = next(steps := deal_steps(deal)), np.ones(len(keys))
        for player in range(len(strategies)):
            if player == self.seating[position]:
                allowed = _throws_allowed(shown.cards[hand], shown.fates[hand])
                totals = (_throw_odds(turn, strategies) * allowed).cumsum(axis=0, dtype=float)
                likelihoods, marks = totals[-1], totals[-1] * _uniform(seed, keys, _THROW)
                throws = throw_slots(deal.rules.dealt)[(totals <= marks).sum(axis=0)]
                slots = np.ascontiguousarray(throws.T, np.int8)
            else:
                slots = ask(turn, strategies, np.zeros(len(keys), bool))
            turn = send(steps, turn, slots, strategies)
        script.fates[hand] = fates_of(deal, position)
        if turns:
            # Russian roulette: few of the unlikely throws are played out, and they weigh for all.
            survival = (16 * likelihoods).clip(1 / 16, 1)
            likelihoods = likelihoods * (_uniform(seed, keys, _ROULETTE) < survival) / survival
        for card in shown.plays[:turns]:
            weighed = (turn.position == position) & (likelihoods > 0)
            odds, slots = _card_odds(turn, strategies, self.seating[position], weighed)
            laid = scripted_card(deal.in_hand, card, slots)
            likelihoods = np.where(
                weighed, likelihoods * odds[laid, np.arange(len(laid))], likelihoods
            )
            turn = send(steps, turn, slots, strategies)
        return likelihoods


class _RejectionSampler(_Sampler):
    """Each deal tries its own pack's candidates in turn, and accepts one with its likelihood."""

    spare = 16

    def _choose(
        self, stage: _Stage, with_starter: bool, count: int, most: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Once a block has weighed `most`, likelihoods count as shares of the highest seen."""
        n, attempt = len(self.which), 0
        chosen, (weighed, totals, highest) = np.full((n, count), -1), np.zeros((3, n))
        while len((waiting := np.nonzero(chosen < 0))[0]):
            (blocks, deals), more = waiting, max(min(attempt // 2, 2 * most // count), 1)
            rows = blocks.repeat(more)
            numbers = deals[:, None] + count * np.arange(attempt, attempt := attempt + more)
            weights = self._weigh(stage, with_starter, rows, numbers.ravel()).reshape(-1, more)
            weighed += np.bincount(rows, minlength=n)
            totals += np.bincount(blocks, weights.sum(axis=1), n)
            np.maximum.at(highest, blocks, weights.max(axis=1))
            if ((totals * _RAREST <= highest * weighed) & (weighed > 5 * _RAREST)).any():
                raise InputError(
                    f"Fewer than one hand in {_RAREST:,} fits what was kept and played, which is "
                    "too rare for whole games. `criblab peg` can still weigh this position."
                )
            draws = _uniform(self.setup.seed, self._keys(rows, numbers.ravel()), _RESAMPLING)
            ceilings = np.where(weighed < most, 1, highest)[blocks, None]
            taken = draws.reshape(-1, more) * ceilings < weights
            found = taken.any(axis=1)
            chosen[blocks[found], deals[found]] = numbers[found, taken[found].argmax(axis=1)]
        return chosen, totals / weighed

    def _keys(self, blocks: np.ndarray, numbers: np.ndarray) -> np.ndarray:
        """Attempts can be too many for a leg's bits, so they are spread by Fibonacci hashing."""
        attempts, packs = np.divmod(numbers.astype(np.uint64), np.uint64(self.size))
        return self.first_packs[blocks] + packs + ((4 * attempts + self.number) * _GOLDEN >> 2)

    def _parents(self, numbers: np.ndarray) -> np.ndarray:
        """A deal's own spare hands, and then the next deal's: trying one twice would bias it."""
        return sum(np.divmod(numbers, self.ancestors.shape[1])) % self.ancestors.shape[1]


def slices(rows: int) -> list[slice]:
    return [slice(start, start + _AT_ONCE) for start in range(0, rows, _AT_ONCE)]


def _uniform(seed: int, keys: np.ndarray, use: int) -> np.ndarray:
    return words(seed, keys, use, place(Stream.CUT), 1)[0] * 2.0**-32


def _as_bits(slots: np.ndarray) -> np.ndarray:
    return np.bitwise_or.reduce(np.int8(1) << slots.astype(np.int8))


def _throws_allowed(cards: np.ndarray, fates: np.ndarray) -> np.ndarray:
    """`[throw, row]`: which throws from the sorted hand agree with the fates of its cards."""
    bits = np.int8(1) << (cards[:, None] > cards).sum(axis=1, dtype=np.int8)
    kept, thrown = ((bits * (fates == fate)).sum(axis=0, dtype=np.int8) for fate in (KEEP, THROW))
    throws = _as_bits(throw_slots(len(cards)).T)[:, None]
    return (throws & kept == 0) & (throws & thrown == thrown)


def _throw_odds(turn: Turn, strategies: Strategies) -> np.ndarray:
    part, view = decider(strategies[turn.thrower or 0], "discard"), turn.view()
    assert isinstance(view, DiscardView)
    if isinstance(part, MixedStrategy) and is_built_in(part):
        return part.throw_odds(view)
    made = _as_bits(view.throws.T)[:, None] == _as_bits(ask(turn, strategies))
    return made * (1 - TREMBLE) + TREMBLE / len(made)


def _card_odds(
    turn: Turn, strategies: Strategies, player: int, games: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The chances `[slot, game]` in some games, and slots to answer the turn with."""
    part, view = decider(strategies[player], "play"), turn.view(games)
    assert isinstance(view, PlayView)
    if isinstance(part, MixedStrategy) and is_built_in(part):
        return part.card_odds(view), ask(turn, strategies, np.zeros_like(games))
    slots, choices = ask(turn, strategies, games), (turn.deal.offers >= 0).sum(axis=0)
    return (np.arange(KEPT)[:, None] == slots) * (1 - TREMBLE) + TREMBLE / choices, slots


def fates_of(deal: Deal, position: int) -> np.ndarray:
    """The fates that hold a position to the throw that it has made in a scripted deal."""
    assert deal.script
    cards = deal.script.cards[hand_places(position, deal.rules.players, deal.rules.dealt)]
    return (cards[:, None] == deal.discards[position]).any(axis=1) * np.int8(THROW)  # KEEP is 0


def scripted_deal(
    setup: Setup, script: Script, keys: np.ndarray, players: np.ndarray, scores: np.ndarray
) -> Deal:
    """A deal that follows a script, yet to be played. `players` and `scores` are by position."""
    batch = Batch(keys, keys, players, np.zeros(len(keys), np.int8), scores, script=script)
    return Deal(setup, batch, 0, np.arange(len(keys)), players, scores)


def _with_suits_shuffled(script: Script, seed: int, keys: np.ndarray) -> Script:
    """The same deals with the suits renamed at random.

    Which of two fives was played says nothing. Without this, a strategy that always takes the club
    first would seem to hold a pair too often after a club, and never after a spade.
    """
    suits = draw(seed, keys, _SUITS, Stream.CUT, 4, 4)

    def renamed(cards: np.ndarray) -> np.ndarray:
        new = np.array([pick(suits, card & 3) for card in cards])
        return cards & ~3 | new | cards >> 7  # the last term keeps EMPTY as it is

    return Script(renamed(script.cards), script.fates, renamed(script.plays))
