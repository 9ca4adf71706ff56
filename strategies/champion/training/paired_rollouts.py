"""Pairs of choices, each played out on the same cards: what the `residuals` are learned from.

A batch of deals is played by the best choices known. At each choice a rival is sampled from among
the others, by softmax. Then each deal is played again once for each of its rivals: the same as far
as that choice, and by the best choices after it.
"""

from typing import NamedTuple

import numpy as np

from ....sim.engine.deal import DEALER, Deal, Phase
from ....sim.engine.strategy import BatchStrategy
from ....sim.engine.views import DiscardView, PlayView
from ....sim.game.cards import JACK_INDEX
from ....sim.game.rules import KEPT, STANDARD
from ....sim.kernels.show_tables import number
from ...expert import Expert
from ...expert import tables as expert
from ...expert.hands import MOST_HANDS
from ...expert.throwing import ANY_THROW, THROWS
from ..endgame import Valuation
from ..equity import equity_after
from ..pegging import CardValues, peg_out, play_for_position
from ..residuals.cards import CardResiduals, value_cards
from ..residuals.throws import COMPONENT_SCALE, SHOW_SCALE, Positions
from ..simd import SIMD_WIDTH
from ..throwing import POSITION_ROW, ThrowSearch, ThrowValues
from ..turns import Turns
from .backpropagation import CardPairs, ThrowPairs
from .sampling import POSITION, play_packs

# A rival this far behind is sampled 1/e times as often: in equity for throws, and logits for cards.
THROW_TEMPERATURE, CARD_TEMPERATURE = 0.04, 0.1
RANDOM_THROWS = 0.1  # This share of rival throws is uniform, so that bad ones get values too.
# So that an opponent's slips are met too, this share of deals makes one rival choice the first
# time. The choices before it are not learned from.
EXPLORING = 0.2
# The moments of a deal are pone's throw, the dealer's, and then each card.
THROWERS, MOMENTS = 2, 2 + 2 * KEPT
NO_CHOICE = -1


class Policy(NamedTuple):
    throws: ThrowValues
    cards: CardValues
    residuals: CardResiduals


class _Rivals(NamedTuple):
    """The rival choices at one moment, in some deals."""

    moment: int
    deals: np.ndarray
    choices: np.ndarray


class _Learner(Expert):
    """Plays the `choices[moment, deal]` that are given, and fills in the others by its policy."""

    def __init__(self, policy: Policy, choices: np.ndarray) -> None:
        super().__init__()
        self.policy, self.choices = policy, choices

    def discard(self, view: DiscardView) -> np.ndarray:
        return THROWS.take(self.choices[int(view.own_crib[0])], 0)

    def play(self, view: PlayView) -> np.ndarray:
        slots = super().play(view)
        peg_out(view.points.T, view.scores.T[0], view.rules.target, slots)
        return slots

    def choose_places(self, view: PlayView, games: np.ndarray, infosets: np.ndarray) -> np.ndarray:
        choices = self.choices[THROWERS + np.count_nonzero(view.plays[games[0]] >= 0)]
        if len(free := np.flatnonzero(choices.take(games) == NO_CHOICE)):
            some = games.take(free), infosets.take(free)
            places = super().choose_places(view, *some)
            play_for_position(view, *some, places, self.policy.cards._replace(refine=self._refine))
            choices[some[0]] = places
        return choices.take(games).astype(np.uint8)

    def _refine(self, turns: Turns, found: Valuation) -> None:
        some, cards = value_cards(self.policy.residuals, self.policy.cards.endgame, turns, found)
        found.places[some] = cards.logits.argmax(1)


class _Sampler(_Learner):
    """Plays the deals for the first time, and samples the rivals."""

    def __init__(self, policy: Policy, deals: int, rng: np.random.Generator) -> None:
        super().__init__(policy, np.full((MOMENTS, deals), NO_CHOICE, np.int8))
        slips = rng.integers(THROWERS + KEPT, size=deals)
        self._rng, self._slips = rng, np.where(rng.random(deals) < EXPLORING, slips, -1)
        self.throws: list[_Rivals] = []
        self.cards: list[_Rivals] = []
        self.seen: list[tuple[np.ndarray, ...]] = []  # the seats, features and priors of the cards

    def _softmax(self, logits: np.ndarray) -> np.ndarray:
        """Sample by the Gumbel-max trick."""
        exponential = self._rng.standard_exponential(logits.shape, np.float32)
        return (logits - np.log(exponential + np.float32(1e-9))).argmax(1)

    def discard(self, view: DiscardView) -> np.ndarray:
        cards, n, seat = view.hand.T, len(view), int(view.own_crib[0])
        hands = ThrowSearch(cards, view.own_crib, view.scores.T, np.full(n, ANY_THROW), view.rules)
        equities = hands.equities(self.policy.throws)
        best, kept = equities.argmax(1), expert.kept_hands().take(number(cards.T >> 2), 0)
        sharpness = (self._rng.random((n, 1)) >= RANDOM_THROWS) / THROW_TEMPERATURE
        alike = kept == np.take_along_axis(kept, best[:, None], 1)
        rivals = self._softmax(np.where(alike, -np.inf, sharpness * equities))
        self.choices[seat] = np.where(self._slips == seat, rivals, best)
        deals = np.flatnonzero(self._slips < 0)
        self.throws.append(_Rivals(seat, deals, rivals[deals]))
        return super().discard(view)

    def _refine(self, turns: Turns, found: Valuation) -> None:
        some, cards = value_cards(self.policy.residuals, self.policy.cards.endgame, turns, found)
        moment, deals, best = THROWERS + len(turns.plays), found.games[some], cards.logits.argmax(1)
        others = np.where(np.arange(KEPT) == best[:, None], -np.inf, cards.logits)
        rivals = self._softmax(others / CARD_TEMPERATURE)
        found.places[some] = np.where(self._slips[deals] == moment, rivals, best)
        used, entries = self._slips[deals] < moment, (cards.logits > -np.inf).cumsum() - 1
        pairs = np.take_along_axis(entries.reshape(-1, KEPT), np.stack([best, rivals], 1), 1)[used]
        self.cards.append(_Rivals(moment, deals[used], rivals[used]))
        self.seen.append((turns.seat[deals[used]], cards.features[pairs], cards.priors[pairs]))


def _after_the_cut(
    deal: Deal, deals: np.ndarray, seat: int, equity: np.ndarray, policy: Policy, known: Positions
) -> tuple[np.ndarray, ...]:
    """One side of `ThrowPairs`, given pone's `equity` at the end of each deal."""
    tables, at, starter = policy.throws.tables, POSITION[seat], deal.starter[deals] >> 2
    needs = STANDARD.target - deal.scores_at_deal[:, deals]
    needs[DEALER] = np.maximum(needs[DEALER] - STANDARD.heels * (starter == JACK_INDEX), 0)
    short = np.maximum(needs[at] - deal.points[Phase.HAND, at, deals], 0)
    position = seat, needs[1 - at], POSITION_ROW[needs[at]] + short
    kept, thrown = (number(cards[at][:, deals].T >> 2) for cards in (deal.kept, deal.discards))
    features, shows = known.features[position], tables.shows[seat, thrown, starter]
    prior = (features[:, :SIMD_WIDTH] / COMPONENT_SCALE * (tables.pegs[seat, kept] + shows)).sum(1)
    hands, error = seat * MOST_HANDS + kept.astype(np.intp), (1 - 2 * seat) * equity[deals] - prior
    return features, known.scales[position], hands, shows * SHOW_SCALE, error


def _branches(choices: np.ndarray, rivals: _Rivals) -> np.ndarray:
    """The choices that are given when some deals are played again. Throws are simultaneous."""
    given = choices[:, rivals.deals]
    given[max(rivals.moment, THROWERS) :] = NO_CHOICE
    given[rivals.moment] = rivals.choices
    return given


def sample_pairs(
    policy: Policy,
    opponents: list[BatchStrategy | None],
    needs: np.ndarray,
    known: Positions,
    equity: np.ndarray,
    rng: np.random.Generator,
) -> tuple[ThrowPairs, CardPairs]:
    """Pairs from a deal at each of `needs[seat, deal]`, with the `equity` table for after it.

    The policy plays each seat that has None in `opponents`.
    """
    packs, seed = np.arange(needs.shape[1]), int(rng.integers(1 << 31))

    def play(learner: _Learner, deals: np.ndarray) -> tuple[Deal, np.ndarray]:
        players = [opponent or learner for opponent in opponents]
        deal = play_packs(players, needs[:, deals], deals, seed)
        return deal, equity_after(deal, equity).astype(np.float32)

    first, results = play(sampler := _Sampler(policy, len(packs), rng), packs)
    rivals = sampler.throws + sampler.cards
    deals = np.concatenate([one.deals for one in rivals])
    choices = np.hstack([_branches(sampler.choices, one) for one in rivals])
    again, rival_results = play(_Learner(policy, choices), deals)

    done, throws = 0, []
    for seat, some, _ in sampler.throws:
        made = _after_the_cut(first, some, seat, results, policy, known)
        rows, done = done + np.arange(len(some)), done + len(some)
        other = _after_the_cut(again, rows, seat, rival_results, policy, known)
        throws.append([np.stack(pair, 1) for pair in zip(made, other, strict=True)])
    seats, features, priors = map(np.concatenate, zip(*sampler.seen, strict=True))
    pones = np.stack([results[deals[done:]], rival_results[done:]], 1)
    cards = CardPairs(features, priors, np.where(seats[:, None], -pones, pones))
    return ThrowPairs(*map(np.concatenate, zip(*throws, strict=True))), cards
