"""Rolling out recorded games: the chance of winning as each went on, and the cost of each choice.

The best choice is picked on one set of deals and priced on another. Taking the largest of several
noisy means and pricing it on the same deals would charge even a perfect player for the noise.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from random import Random
from typing import NamedTuple

import numpy as np

from ....sim.engine.deal import DEALER, PONE
from ....sim.engine.revisions import at_revision
from ....sim.engine.rollouts import Rollout
from ....sim.game.cards import PACK, Card
from ....sim.game.notation import Position
from ....sim.game.rules import KEPT, Rules
from ....sim.game.scoring import peg_rank_points
from ....sim.game.starting_points import Choice, Holding, StartingPoint
from ....sim.game.transcripts.checking import RecordedDeal, RecordedGame
from ....sim.observers.paired import half_width
from ....strategies.expert import throw_means
from ....strategies.pricing import chance_before_deal, roll_out, win_chances
from ..review.habits import card_habits, throw_habits
from .statistics import MOST_ROLLOUT_DEALS, Decision, Ledger, picking_deals

# The candidates a deal for the hidden cards, and the fewest in all that will price a choice.
# Picking can be rough, because whatever is picked is then priced without bias.
_PICKING_EFFORT, _PRICING_EFFORT, _FEWEST_CANDIDATES = 8, 20, 1000
# For the chances between decisions, which no cost depends on, and for the luck that is taken out.
_MOST_VALUING_DEALS, _LUCK_DEALS = 500, 64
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

    def first_pack(self, pricing: bool) -> int:
        throwing = self.point.starter is None
        step = self.position if throwing else 2 + len(self.point.plays)
        return _first_pack(self.game, self.number, 2 + 2 * step + pricing)

    def written(self, cards: Sequence[Card]) -> str:
        return " ".join(map(self.deal.name, cards))


class _Comparison(NamedTuple):
    """A choice that was made, and the best one."""

    turn: _Turn
    choices: list[Choice]
    best: int

    @property
    def differs(self) -> bool:
        return self.best != self.turn.made

    @property
    def pair(self) -> list[Choice]:
        return [self.choices[self.best], self.choices[self.turn.made]]


def _first_pack(game: int, deal: int, use: int) -> int:
    """Each rollout of a game has packs to itself, so that their errors are independent."""
    return ((game * 1024 + deal) * 32 + use) * MOST_ROLLOUT_DEALS


def _position(deal: RecordedDeal, seat: int) -> int:
    return DEALER if seat == deal.dealer else PONE


def _seats(deal: RecordedDeal) -> tuple[int, int]:
    """By position."""
    return deal.dealer, 1 - deal.dealer


def _plays(deal: RecordedDeal) -> tuple[tuple[int, Card], ...]:
    return tuple((_position(deal, seat), card) for seat, card in deal.plays)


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
    plays = _plays(deal)
    for at, (seat, card) in enumerate(deal.plays):
        if len(deal.kept[seat]) == KEPT:
            own = {seat: Holding(kept=deal.kept[seat], thrown=deal.thrown[seat])}
            point = _point(deal, own, starter=deal.starter, plays=plays[:at], chooser=plays[at][0])
            if len(ranks := [one.rank for (one,) in point.choices(rules)]) > 1:
                yield seat, point, ranks.index(card.rank)


def _moments(deal: RecordedDeal, rules: Rules) -> list[StartingPoint]:
    """With both hands face up: as dealt, after the throws, after the cut, and where it stops."""
    thrown = {seat: Holding(kept=deal.kept[seat], thrown=deal.thrown[seat]) for seat in (0, 1)}
    # A hand that is known only in part stays as kept: those cards were the pick of the six.
    whole = (seat for seat in (0, 1) if len(thrown[seat].cards) == rules.dealt)
    dealt = thrown | {seat: Holding(dealt=thrown[seat].cards) for seat in whole}
    cut = _point(deal, thrown, starter=deal.starter)
    stop = [] if deal.settled else [replace(cut, plays=_plays(deal))]
    return [_point(deal, dealt), _point(deal, thrown), cut, *stop]


def _draws(deal: RecordedDeal, seats: Sequence[int], random: Random) -> list[StartingPoint]:
    """Before and after some seats' hands are dealt, and before and after the cut.

    Each jump has a mean of zero however anyone plays. A hand that the play shows would not do, as
    it was chosen. Nor would the suits, which people write only at times, so they are drawn afresh.
    """
    suits = [random.sample(range(4), 4) for _ in range(13)]

    def resuited(*cards: Card) -> tuple[Card, ...]:
        return tuple(PACK[(c.index & ~3) + suits[c.index >> 2][c.index & 3]] for c in cards)

    thrown = {s: Holding((), resuited(*deal.kept[s]), resuited(*deal.thrown[s])) for s in seats}
    dealt = {seat: Holding(dealt=holding.cards) for seat, holding in thrown.items()}
    before = [_point(deal, holdings) for holdings in ({}, dealt, thrown)]
    return [*before, _point(deal, thrown, starter=resuited(deal.starter)[0])]


def _written(game: RecordedGame, seat: int) -> list[bool]:
    """For each deal, whether all of a seat's cards are known."""
    return [len(deal.kept[seat] + deal.thrown[seat]) == game.rules.dealt for deal in game.deals]


def cut_short(games: Iterable[RecordedGame]) -> frozenset[str]:
    """The players whose cards are known but for some game's last deal, as when the crib shows them.

    Their whole games would be those that ended in one way, and so not a fair sample of their luck.
    """
    known = ((name, _written(g, seat)) for g in games for seat, name in enumerate(g.players))
    return frozenset(name for name, (*most, last) in known if most and all(most) and not last)


@dataclass(frozen=True)
class Judging:
    """A game's findings depend on the seed and its number, and not on the others in its batch."""

    rules: Rules
    seed: int
    deals: int
    revision: int
    against: str
    cut_short: frozenset[str]  # the players whose luck is not measured

    def _roll_out(
        self, turns: Sequence[_Turn], pairs: Sequence[list[Choice]] | None = None
    ) -> list[Rollout]:
        """Every choice at each turn, to pick the best; or some `pairs`, to price them."""
        deals, effort, found = picking_deals(self.deals), _PICKING_EFFORT, {}
        if pairs is not None:
            deals, effort = self.deals, max(_PRICING_EFFORT, _FEWEST_CANDIDATES // self.deals)
        for position in DEALER, PONE:
            some = [k for k, turn in enumerate(turns) if turn.position == position]
            rollouts = roll_out(
                [turns[k].point for k in some],
                ["champion" if at == position else self.against for at in (DEALER, PONE)],
                rules=self.rules,
                deals=deals,
                seed=self.seed,
                effort=effort,
                first_packs=[turns[k].first_pack(pairs is not None) for k in some],
                choices=pairs and [pairs[k] for k in some],
            )
            found |= dict(zip(some, rollouts, strict=True))
        return [found[k] for k in range(len(turns))]

    def _values(
        self, moments: dict[tuple[int, int], list[StartingPoint]], deals: int, use: int
    ) -> dict[tuple[int, int], np.ndarray]:
        """The dealer's chance at some moments of each deal, given by its game and its number."""
        rollouts = roll_out(
            [*chain(*moments.values())],
            rules=self.rules,
            deals=deals,
            seed=self.seed,
            effort=_PRICING_EFFORT,
            first_packs=[_first_pack(*key, use) for key, some in moments.items() for _ in some],
        )
        chances = (win_chances(one, DEALER, self.rules).mean() for one in rollouts)
        return {key: np.fromiter(chances, float, len(some)) for key, some in moments.items()}

    def _compare(self, turn: _Turn, rollout: Rollout) -> _Comparison:
        """The best choice is `champion`'s, unless another is clearly better."""
        wins, choices = win_chances(rollout, turn.position, self.rules), rollout.choices
        gains = rollout.samples(wins - wins[rollout.preferred])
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
        rollouts = self._roll_out(
            [one.turn for one in departures], [one.pair for one in departures]
        )
        throws = [one for one in departures if one.turn.point.is_throw(self.rules)]
        of_throws = iter(self._throw_habits(throws))
        for one, rollout in zip(departures, rollouts, strict=True):
            own, decision = one.turn.position, self._decision(one)
            gap = rollout.samples(np.subtract(*win_chances(rollout, own, self.rules)))
            gained = np.subtract(*rollout.points.sum(axis=1).mean(axis=-1))
            throwing = decision.decision == "discarding"
            yield decision._replace(
                cost=float(gap.mean()),
                variance=float(gap.var()) / max(len(gap) - 1, 1),
                samples=len(gap),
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
        comparisons = list(map(self._compare, turns, self._roll_out(turns)))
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
        deals = {(k, n): deal for k, game in games.items() for n, deal in enumerate(game.deals)}
        moments = {key: _moments(deal, self.rules) for key, deal in deals.items()}
        found = {k: [self._chance(g.deals[0].scores, g.deals[0].dealer)] for k, g in games.items()}
        for key, dealers in self._values(moments, min(self.deals, _MOST_VALUING_DEALS), 0).items():
            deal = deals[key]
            found[key[0]].extend(1 - dealers if deal.dealer else dealers)
            found[key[0]].extend([self._chance(deal.after, 1 - deal.dealer)] * deal.settled)
        return found

    def _luck_removed(self, games: dict[int, RecordedGame]) -> dict[int, float]:
        """Seat 0's. A seat counts only if all its hands are written, since a few that were written
        may have been chosen for being remarkable."""
        moments, luck = {}, dict.fromkeys(games, 0.0)
        for k, game in games.items():
            known = (s for s in (0, 1) if all(_written(game, s)))
            seats = [seat for seat in known if game.players[seat] not in self.cut_short]
            for n, deal in enumerate(game.deals if seats else ()):
                moments[k, n] = _draws(deal, seats, Random(f"{self.seed} {k} {n}"))
        for (k, n), (start, dealt, thrown, cut) in self._values(moments, _LUCK_DEALS, 1).items():
            luck[k] += float(dealt - start + cut - thrown) * (-1 if games[k].deals[n].dealer else 1)
        return luck

    def _miscounted(self, deal: RecordedDeal) -> float:
        dealer = 1 - deal.dealer
        return self._chance(deal.after, dealer) - self._chance(deal.counted, dealer)

    def ledgers(self, games: dict[int, RecordedGame]) -> list[Ledger]:
        """Judge some games together, given by their numbers."""
        with at_revision(self.revision):
            return list(self._ledgers(games))

    def _ledgers(self, games: dict[int, RecordedGame]) -> Iterator[Ledger]:
        decisions, chances = self._decisions(games), self._chances(games)
        luck = self._luck_removed(games)
        for k, game in games.items():
            first = game.deals[0]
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
                unknown_throws=[_written(game, seat).count(False) for seat in (0, 1)],
                unsuited=any(deal.unsuited for deal in game.deals),
                decisions=decisions[k],
                luck_removed=luck[k],
            )
