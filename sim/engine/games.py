"""The game, for a batch of games in lockstep.

It is written as generators, which yield each `Turn` and are sent the slots chosen. The `play_`
functions put those turns to strategies; a learner or a person can answer them instead.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..game.cards import JACK_INDEX
from ..game.rules import KEPT
from ..kernels import muggins, pegging
from ..kernels.compiled import uint64
from ..kernels.dealing import draw, sort_cards
from ..kernels.discarding import bad_throws, lay_away
from ..kernels.gather import pick, pick_hand, place_of, split, take
from ..kernels.showing import show_combinations, show_points
from ..kernels.streams import Stream, place
from .asking import Strategies, drive
from .deal import DEALER, PLAYING, PONE, Batch, Claim, Deal, Phase, side_of
from .script import Script, hand_places, scripted_card, scripted_throw
from .setup import Setup
from .turns import IllegalChoice, Steps, Turn


class Outcome(NamedTuple):
    """How each row of a batch ended. Sides are in the players' order, whatever their seats."""

    scores: np.ndarray  # [side, row]; zeros in a row that was not played
    sides: np.ndarray  # [place, row]: the side at each place clockwise from the first dealer
    deals: np.ndarray
    phase: np.ndarray  # in which the game was won; -1 in a row that was not played


def play_games(
    setup: Setup,
    strategies: Strategies,
    batch: Batch,
    rows: np.ndarray,
    watch: Callable[[Deal], None],
) -> Outcome:
    """Play some rows of a batch to the end, and show each finished deal to `watch`."""
    return drive(game_steps(setup, batch, rows, watch), strategies)


def play_deal(deal: Deal, strategies: Strategies) -> None:
    drive(deal_steps(deal), strategies)


def play_until(deal: Deal, strategies: Strategies, laid: int) -> None:
    """Play a deal until that many cards are laid."""
    deal_and_throw(deal, strategies)
    cut_and_play(deal, strategies, laid)


def deal_and_throw(deal: Deal, strategies: Strategies) -> None:
    _deal_cards(deal)
    drive(_throw_to_crib(deal), strategies)


def cut_and_play(deal: Deal, strategies: Strategies, laid: int) -> None:
    _turn_starter(deal)
    drive(_play(deal, laid), strategies)


def game_steps(
    setup: Setup, batch: Batch, rows: np.ndarray, watch: Callable[[Deal], None]
) -> Steps[Outcome]:
    n, sides = len(batch), setup.rules.sides
    players, scores = batch.by_position()
    final, deals = np.zeros((sides, n), np.int16), np.zeros(n, np.int32)
    outcome = Outcome(final, side_of(players[:sides], sides), deals, np.full(n, -1, np.int8))
    deal = Deal(setup, batch, 0, rows, take(players, rows), take(scores, rows))
    while len(deal):
        yield from deal_steps(deal)
        watch(deal)
        deal = _pass_the_deal(deal, outcome)
    return outcome


def deal_steps(deal: Deal) -> Steps[None]:
    _deal_cards(deal)
    yield from _throw_to_crib(deal)
    _turn_starter(deal)
    yield from _play(deal, KEPT * deal.rules.players)
    _show(deal)


def _deal_cards(deal: Deal) -> None:
    """From the top of the pack: a hand each, pone's first; any for the crib; the starter."""
    rules, seed, packs = deal.rules, deal.setup.seed, deal.of_batch(deal.batch.packs)
    in_hands = rules.players * rules.dealt
    if deal.script:
        cards = deal.script.cards
    else:
        cards = draw(seed, packs, deal.numbers, Stream.CARDS, in_hands + rules.crib_extra + 1)
    deal.hands = rotate(cards[:in_hands].reshape(rules.players, rules.dealt, -1), -1)
    deal.crib_extra, deal.starter = cards[in_hands:-1], cards[-1]
    for hand in deal.hands:
        sort_cards(hand)


def _throw_to_crib(deal: Deal) -> Steps[None]:
    rules, n = deal.rules, len(deal)
    deal.kept = np.empty((rules.players, KEPT, n), np.int8)
    deal.discards = np.empty((rules.players, rules.to_discard, n), np.int8)
    throws = np.empty_like(deal.discards)
    for player in range(rules.players):
        throws[player] = yield Turn(deal, place_of(deal.players, player), player)
        _check_throw(throws[player], rules.dealt)
    for position, player in enumerate(deal.players):
        slots = pick_hand(throws, player)
        if deal.script:
            slots = _overrule_throw(deal, deal.script, position, slots)
        lay_away(deal.hands[position], slots, deal.kept[position], deal.discards[position])
    deal.crib = np.concatenate([*deal.discards, deal.crib_extra])
    sort_cards(deal.crib)


def _check_throw(slots: np.ndarray, dealt: int) -> None:
    if (bad := bad_throws(slots, dealt)).any():
        row = int(bad.argmax())
        raise IllegalChoice(
            f"returned the slots {slots[:, row].tolist()}, where {len(slots)} "
            f"different slots from 0 to {dealt - 1} are needed",
            row,
        )


def _overrule_throw(deal: Deal, script: Script, position: int, slots: np.ndarray) -> np.ndarray:
    hand = hand_places(position, deal.rules.players, deal.rules.dealt)
    wanted = np.array([pick(deal.hands[position], slot) for slot in slots])
    return scripted_throw(script.cards[hand], script.fates[hand], wanted)


def _turn_starter(deal: Deal) -> None:
    heels = (deal.starter >> 2 == JACK_INDEX) * np.int8(deal.rules.heels)
    deal.peg(Claim(Phase.HEELS, deal.everywhere(DEALER), heels))


def _play(deal: Deal, laid: int) -> Steps[None]:
    n, turns = len(deal), KEPT * deal.rules.players
    deal.held = deal.kept.copy()
    deal.plays, deal.played_by = np.full((2, turns, n), -1, np.int8)
    deal.count, deal.pile_size = np.zeros((2, n), np.int8)
    ranks = np.empty((pegging.DEPTH + turns, n), np.uint16)
    ranks[pegging.DEPTH - 2 : pegging.DEPTH] = 0  # No early turn looks further under the pile.
    mover = deal.everywhere(PONE if deal.rules.leads == "pone" else DEALER)
    for deal.turn in range(laid):
        deal.in_hand = pick_hand(deal.held, mover)
        deal.offers = pegging.offer_points(deal.in_hand, ranks, deal.turn, deal.count)
        slot = yield Turn(deal, mover)
        points = _checked_points(deal.offers, slot)
        if deal.script:
            slot = scripted_card(deal.in_hand, deal.script.plays[deal.turn], slot)
            points = pick(deal.offers, slot)
        card = pick(deal.in_hand, slot)
        deal.plays[deal.turn], deal.played_by[deal.turn] = card, mover
        following, pile_ends, go = pegging.lay_card(deal.held, mover, card, deal.count)
        if deal.setup.overlooks:
            _claim(deal, Phase.PEGGING, mover, muggins.play_combinations(points, deal.count, go))
        else:
            deal.peg(Claim(Phase.PEGGING, mover, points + go))
        pegging.pile_up(
            ranks[pegging.DEPTH + deal.turn], deal.pile_size, deal.count, card, pile_ends
        )
        mover = following


def _checked_points(offers: np.ndarray, slots: np.ndarray) -> np.ndarray:
    """What each slot pegs, if all are legal."""
    points = pick(offers, slots)
    if points.min() < 0:
        row = int(np.argmax(points < 0))
        legal = np.flatnonzero(offers[:, row] >= 0).tolist()
        raise IllegalChoice(
            f"returned slot {slots[row]}, which is not legal: those are {legal}", row
        )
    return points


def _show(deal: Deal) -> None:
    others = [(Phase.HAND, at, deal.kept[at]) for at in range(PONE, deal.rules.players)]
    dealers = [(Phase.HAND, DEALER, deal.kept[DEALER]), (Phase.CRIB, DEALER, deal.crib)]
    in_order = others + dealers if deal.rules.shows_first == "pone" else dealers + others
    for phase, position, cards in in_order:
        shown = cards, deal.starter, phase == Phase.CRIB, deal.rules
        if deal.setup.overlooks:
            _claim(deal, phase, deal.everywhere(position), show_combinations(*shown))
        else:
            deal.peg(Claim(phase, deal.everywhere(position), show_points(*shown)))


def _claim(deal: Deal, phase: Phase, position: np.ndarray, combinations: np.ndarray) -> None:
    """Peg the combinations that a player sees; under muggins, opponents then peg the rest."""
    setup, rules = deal.setup, deal.rules
    rates = muggins.thresholds([(player.overlook, player.notice) for player in setup.players])
    key = uint64(setup.seed), place(Stream.MUGGINS, len(deal.claims))
    numbers = np.full(len(deal), deal.numbers, np.int64)
    lost = muggins.overlook(
        combinations, position, deal.players, rates, rules.sides, key, deal.games, numbers
    )
    deal.peg(Claim(phase, position, combinations.sum(0, dtype=np.int8) - lost[0], missed=lost[0]))
    for step in range(1, rules.players):
        if rules.muggins and step % rules.sides:
            deal.peg(Claim(phase, (position + step) % rules.players, lost[step], muggins=True))


def _pass_the_deal(deal: Deal, outcome: Outcome) -> Deal:
    """Note the games just won. In the others, the dealer's left deals next."""
    rows, players, scores, number = deal.rows, deal.players, deal.scores, deal.number + 1
    playing = deal.won_at == PLAYING
    if not playing.all():
        going_on, won = split(playing)
        phases, ended = np.array([claim.phase for claim in deal.claims], np.int8), rows.take(won)
        outcome.deals[ended], outcome.phase[ended] = number, phases.take(deal.won_at.take(won))
        sides, final = side_of(take(players, won), len(scores)), take(scores, won)
        for side, side_scores in enumerate(outcome.scores):
            side_scores[ended] = pick(final, place_of(sides[: len(scores)], side))
        rows, players, scores = rows.take(going_on), take(players, going_on), take(scores, going_on)
    return Deal(deal.setup, deal.batch, number, rows, rotate(players), rotate(scores))


def rotate(array: np.ndarray, first: int = 1) -> np.ndarray:
    """The same by position, when position `first` deals. By default the deal passes to the left."""
    return np.concatenate([array[first:], array[:first]])
