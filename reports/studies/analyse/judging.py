"""Rolling out recorded games: the chance of winning as each went on, and the cost of each choice.

The best choice is picked on one set of deals and priced on another. Taking the largest of several
noisy means and pricing it on the same deals would charge even a perfect player for the noise.
"""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from ....sim.engine.deal import DEALER, PONE
from ....sim.engine.revisions import at_revision
from ....sim.engine.rollouts import Rollout
from ....sim.game.cards import Card
from ....sim.game.notation import Position
from ....sim.game.rules import KEPT, Rules
from ....sim.game.scoring import peg_rank_points
from ....sim.game.starting_points import Choice, Holding, StartingPoint
from ....sim.game.transcripts.checking import RecordedDeal, RecordedGame
from ....sim.observers.paired import half_width
from ....strategies.expert import throw_means
from ....strategies.pricing import chance_before_deal, roll_out, win_chances
from ..review.habits import card_habits, throw_habits
from .ledger import MOST_ROLLOUT_DEALS, Decision, Ledger, picking_deals

# How often a deal's hidden cards may be drawn again. A rough picking makes no cost less true.
_PICKING_ATTEMPTS, _PRICING_ATTEMPTS = 8, 50
MOST_VALUING_DEALS = 500  # for the chances between decisions, which no cost depends on
_USUAL_GAP = 0.1  # between two choices' chances, in a deal where they differ


class _Turn(NamedTuple):
    """A decision, as its maker saw it."""

    game: int
    number: int  # of the deal, from 1
    deal: RecordedDeal
    seat: int
    point: StartingPoint
    made: int  # among the point's choices

    @property
    def position(self) -> int:
        return _position(self.deal, self.seat)

    def written(self, cards: Sequence[Card]) -> str:
        return " ".join(map(self.deal.name, cards))


class _Comparison(NamedTuple):
    """A choice that was made, beside the best."""

    turn: _Turn
    choices: list[Choice]
    best: int

    @property
    def differs(self) -> bool:
        return self.best != self.turn.made

    @property
    def pair(self) -> list[Choice]:
        return [self.choices[self.best], self.choices[self.turn.made]]


def _position(deal: RecordedDeal, seat: int) -> int:
    return DEALER if seat == deal.dealer else PONE


def _seats(deal: RecordedDeal) -> tuple[int, int]:
    """By position."""
    return deal.dealer, 1 - deal.dealer


def _point(deal: RecordedDeal, holdings: dict[int, Holding], **known: object) -> StartingPoint:
    """With the holdings of some seats. Any other's cards are hidden."""
    scores = tuple(deal.scores[seat] for seat in _seats(deal))
    held = tuple(holdings.get(seat, Holding()) for seat in _seats(deal))
    return StartingPoint(scores, held, **known)  # pyright: ignore[reportArgumentType]


def _choices_made(deal: RecordedDeal, rules: Rules) -> Iterator[tuple[int, StartingPoint, int]]:
    """Each real choice whose maker's cards are known: the seat, what it knew, and what it chose."""
    for seat in reversed(_seats(deal)):
        if len(hand := deal.kept[seat] + deal.thrown[seat]) == rules.dealt:
            point = _point(deal, {seat: Holding(dealt=hand)}, chooser=_position(deal, seat))
            yield seat, point, point.choices(rules).index(tuple(sorted(deal.thrown[seat])))
    plays = tuple((_position(deal, seat), card) for seat, card in deal.plays)
    for at, (seat, card) in enumerate(deal.plays):
        if len(deal.kept[seat]) == KEPT:
            own = {seat: Holding(kept=deal.kept[seat], thrown=deal.thrown[seat])}
            point = _point(deal, own, starter=deal.starter, plays=plays[:at], chooser=plays[at][0])
            if len(ranks := [one.rank for (one,) in point.choices(rules)]) > 1:
                yield seat, point, ranks.index(card.rank)


def _moments(deal: RecordedDeal, rules: Rules) -> list[StartingPoint]:
    """With both hands face up: as dealt, after the throws, and after the cut."""
    thrown = {seat: Holding(kept=deal.kept[seat], thrown=deal.thrown[seat]) for seat in (0, 1)}
    # A hand that is known only in part stays as kept: those cards were the pick of the six.
    whole = (seat for seat in (0, 1) if len(thrown[seat].cards) == rules.dealt)
    dealt = thrown | {seat: Holding(dealt=thrown[seat].cards) for seat in whole}
    return [_point(deal, dealt), _point(deal, thrown), _point(deal, thrown, starter=deal.starter)]


class Judging:
    """A game's findings depend on the seed and its number, and not on the others in its batch."""

    def __init__(self, rules: Rules, seed: int, deals: int, revision: int) -> None:
        self.rules, self.seed, self.deals, self.revision = rules, seed, deals, revision

    def _roll_out(
        self,
        points: Sequence[tuple[int, StartingPoint]],
        deals: int,
        pricing: bool,
        choices: Sequence[list[Choice]] | None = None,
    ) -> list[Rollout]:
        """Each game has two ranges of packs to itself: one to pick on, and one to price on."""
        return roll_out(
            [point for _, point in points],
            rules=self.rules,
            deals=deals,
            seed=self.seed,
            effort=_PRICING_ATTEMPTS if pricing else _PICKING_ATTEMPTS,
            first_packs=[(2 * game + pricing) * MOST_ROLLOUT_DEALS for game, _ in points],
            choices=choices,
        )

    def _compare(self, turn: _Turn, rollout: Rollout) -> _Comparison:
        """The best choice is `champion`'s, unless another is clearly better."""
        wins, choices = win_chances(rollout, turn.position, self.rules), rollout.choices
        gains = wins - wins[rollout.preferred]
        clear = gains.mean(axis=1) > half_width(gains, comparisons=len(wins) - 1, swing=_USUAL_GAP)
        best = int((gains.mean(axis=1) * clear).argmax()) if clear.any() else rollout.preferred
        # Without suits, two throws of the same ranks are one throw.
        same = turn.written(choices[best]) == turn.written(choices[turn.made])
        return _Comparison(turn, choices, turn.made if same else best)

    def _throw_habits(self, throws: Sequence[_Comparison]) -> list[int]:
        if not throws:
            return []
        turns, rows = [one.turn for one in throws], np.arange(len(throws))
        hands = [sorted(card.index for card in t.point.holdings[t.position].dealt) for t in turns]
        own_crib = np.array([turn.position == DEALER for turn in turns])
        means = throw_means(np.array(hands, np.int16), own_crib, self.rules)
        best, made = [one.best for one in throws], [turn.made for turn in turns]
        in_hand, in_crib, in_pegging = (one[rows, best] - one[rows, made] for one in means[:3])
        in_crib = np.where(own_crib, in_crib, -in_crib)
        return throw_habits(in_hand, in_crib, in_pegging, own_crib).tolist()

    def _card_habit(self, comparison: _Comparison) -> int:
        play, ((better,), (card,)) = comparison.turn.point.play_so_far(self.rules), comparison.pair
        pegs = [peg_rank_points([c.rank for c in (*play.pile, one)]) for one in (card, better)]
        last = play.pile[-1] if play.pile else card
        choice = play.count, last.index, card.index, better.index, pegs[1] - pegs[0]
        return int(card_habits(*np.array(choice)[:, None])[0])

    def _decision(self, comparison: _Comparison) -> Decision:
        """As it was made, with no price."""
        turn, (best, chosen), rules = comparison.turn, comparison.pair, self.rules
        point, own = turn.point, turn.position
        play, scores = point.play_so_far(rules), point.scores_now(rules)
        if not (throwing := point.is_throw(rules)):
            # The choices have one card of each rank, which may be of another suit.
            chosen = (turn.deal.plays[len(point.plays)][1],)
        return Decision(
            turn.number,
            turn.seat,
            "discarding" if throwing else "pegging",
            str(Position((scores[own], scores[1 - own]), own)),
            hand=turn.written(sorted(point.holdings[own].dealt if throwing else play.held[own])),
            pile=turn.written(play.pile),
            chosen=turn.written(chosen),
            best=turn.written(best if comparison.differs else chosen),
        )

    def _priced(self, departures: Sequence[_Comparison]) -> Iterator[Decision]:
        points = [(one.turn.game, one.turn.point) for one in departures]
        rollouts = self._roll_out(points, self.deals, True, [one.pair for one in departures])
        throws = [one for one in departures if one.turn.point.is_throw(self.rules)]
        of_throws = iter(self._throw_habits(throws))
        for one, rollout in zip(departures, rollouts, strict=True):
            own, decision = one.turn.position, self._decision(one)
            gap = np.subtract(*win_chances(rollout, own, self.rules))
            gained = np.subtract(*rollout.points.sum(axis=1).mean(axis=-1))
            throwing = decision.decision == "discarding"
            yield decision._replace(
                cost=float(gap.mean()),
                variance=float(gap.var(ddof=1)) / len(gap),
                points=float(gained[own] - gained[1 - own]),
                habit=next(of_throws) if throwing else self._card_habit(one),
            )

    def _decisions(self, games: dict[int, RecordedGame]) -> dict[int, list[Decision]]:
        turns = [
            _Turn(k, number, deal, *choice)
            for k, game in games.items()
            for number, deal in enumerate(game.deals, 1)
            for choice in _choices_made(deal, self.rules)
        ]
        points = [(turn.game, turn.point) for turn in turns]
        picking = self._roll_out(points, picking_deals(self.deals), pricing=False)
        comparisons = list(map(self._compare, turns, picking))
        priced = self._priced([one for one in comparisons if one.differs])
        found = {k: [] for k in games}
        for one in comparisons:
            found[one.turn.game].append(next(priced) if one.differs else self._decision(one))
        return found

    def _chance(self, scores: Sequence[int], dealer: int) -> float:
        """Seat 0's, before a deal."""
        dealers = chance_before_deal(scores[dealer], scores[1 - dealer], self.rules)
        return 1 - dealers if dealer else dealers

    def _chances(self, games: dict[int, RecordedGame]) -> dict[int, list[float]]:
        deals = [(k, deal) for k, game in games.items() for deal in game.deals]
        points = [(k, point) for k, deal in deals for point in _moments(deal, self.rules)]
        rollouts = self._roll_out(points, min(self.deals, MOST_VALUING_DEALS), pricing=True)
        found = {k: [self._chance(g.deals[0].scores, g.deals[0].dealer)] for k, g in games.items()}
        for (k, deal), *some in zip(deals, *[iter(rollouts)] * 3, strict=True):
            found[k] += [win_chances(one, _position(deal, 0), self.rules).mean() for one in some]
            found[k].append(self._chance(deal.after, 1 - deal.dealer))
        return found

    def _miscounted(self, deal: RecordedDeal) -> float:
        dealer = 1 - deal.dealer
        return self._chance(deal.after, dealer) - self._chance(deal.counted, dealer)

    def ledgers(self, games: dict[int, RecordedGame]) -> list[Ledger]:
        """Judge some games together, given by their numbers."""
        with at_revision(self.revision):
            return list(self._ledgers(games))

    def _ledgers(self, games: dict[int, RecordedGame]) -> Iterator[Ledger]:
        decisions, chances = self._decisions(games), self._chances(games)
        for k, game in games.items():
            first, to_throw = game.deals[0], self.rules.to_discard
            cards = sorted([*chain(*first.kept, *first.thrown), first.starter])
            yield Ledger(
                title=game.title,
                players=list(game.players),
                scores=list(game.deals[-1].after),
                winner=game.winner,
                pack="".join(map(str, cards)),
                chances=list(map(float, chances[k])),
                miscounted=sum(map(self._miscounted, game.deals)),
                miscounts=list(game.miscounts),
                unknown_throws=[
                    sum(len(d.kept[seat] + d.thrown[seat]) < KEPT + to_throw for d in game.deals)
                    for seat in (0, 1)
                ],
                unsuited=any(deal.unsuited for deal in game.deals),
                decisions=decisions[k],
            )
