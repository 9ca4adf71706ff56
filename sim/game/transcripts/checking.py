"""A written game, checked against the rules. What is impossible is refused; a miscount is noted.

With gaps in a deal its cards have several possible scores, and any of those is right.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain, combinations_with_replacement, islice, permutations
from math import inf
from typing import NamedTuple

from ..cards import JACK, Card
from ..errors import InputError
from ..notation import from_one_pack
from ..play_lines import Noted
from ..rules import CRIB_SIZE, KEPT, MOST_COUNT, Rules
from ..scoring import peg_rank_points, show_combinations
from ..who_played import Turns, readings
from .written import (
    SHORTER_TARGETS,
    Score,
    WrittenDeal,
    WrittenGame,
    board,
    located,
    played_to,
    without,
)

Hands = tuple[tuple[Card, ...], ...]
Scores = tuple[int, ...]
_MOST_FOR_A_CARD = 14  # four of a kind, with 31
# A file with this many final scores, all with the higher first, probably puts the winner first.
_ENOUGH_FOR_A_HABIT = 4


@dataclass(frozen=True)
class RecordedDeal:
    """A deal that can have happened. Hands are by seat, and hold the cards that are known."""

    dealer: int
    scores: Scores  # by side, as it began
    kept: Hands
    thrown: Hands
    starter: Card
    plays: tuple[tuple[int, Card], ...]  # with their seats, as far as the cards let the game last
    unsuited: frozenset[Card]  # those whose suits were left out, and are made up
    counted: Scores  # as the cards would have ended it
    after: Scores  # as it did end
    settled: bool = True  # If not, the record stops here, and those two leave out the show.

    def name(self, card: Card) -> str:
        """A card as it was written."""
        return str(card)[0] if card in self.unsuited else str(card)


@dataclass(frozen=True)
class RecordedGame:
    title: str
    players: tuple[str, ...]  # by seat
    rules: Rules
    deals: tuple[RecordedDeal, ...]
    miscounts: tuple[str, ...]  # a sentence for each score that differs from the cards
    where: str = field(default="", compare=False)
    # A sentence for each thing that could be read in two ways, such as a score's order.
    notes: tuple[str, ...] = field(default=(), compare=False)

    @property
    def winner(self) -> int | None:
        """The winning side, or None if the record stops before the end."""
        final = self.deals[-1].after
        return final.index(self.rules.target) if self.rules.target in final else None


class Scoring(NamedTuple):
    """One chance to score."""

    seat: int
    what: str
    possible: Sequence[int]  # the first has no flush and no nobs that the record does not show
    written: int | None = None
    certain: bool = True  # whether the ranks are all known


@cache
def _rank_points(ranks: tuple[int, ...]) -> tuple[int, ...]:
    """What some sorted ranks can score, once they are made up to a hand and a starter."""
    others = combinations_with_replacement(range(1, 14), KEPT + 1 - len(ranks))
    shows = [(*ranks, *more) for more in others]
    shows = [show for show in shows if show.count(show[0]) <= 4]
    return tuple(sorted({sum(n for _, n, _ in show_combinations(show)) for show in shows}))


def _suit_points(cards: Sequence[Noted], starter: Noted, crib: bool, rules: Rules) -> list[int]:
    missing, suits = len(cards) < KEPT, {card.suit for card in cards}
    jacks = {card.suit for card in cards if card.rank == JACK}
    if starter.rank == JACK:
        nobs = [0]
    elif starter.suit and starter.suit in jacks:
        nobs = [1]
    else:
        nobs = [0, 1] if missing or "" in jacks or (jacks and not starter.suit) else [0]
    known, (four, five) = suits - {""}, rules.flush_points(crib)
    flushes = [0] if missing or "" in suits or len(known) > 1 else []
    if len(known) <= 1:
        both_known = known and starter.suit
        flushes += [five if starter.suit in known else four] if both_known else [four, five]
    return [flush + one for flush in flushes for one in nobs]


def _show(cards: Sequence[Noted], starter: Noted, crib: bool, rules: Rules) -> list[int]:
    if len(cards) < CRIB_SIZE - rules.to_discard:
        return list(range(30))
    by_rank = _rank_points(tuple(sorted(card.rank for card in (*cards, starter))))
    by_suit = _suit_points(cards, starter, crib, rules)
    return list(dict.fromkeys(points + more for points in by_rank for more in by_suit))


def _pegging(deal: WrittenDeal, turns: Turns) -> Iterator[Scoring]:
    pile: list[int] = []
    for at, ((seat, card), laid) in enumerate(zip(turns.plays, deal.line, strict=True)):
        pile = [card.rank] if laid.leads else [*pile, card.rank]
        if laid.count == MOST_COUNT:
            goes = [0]
        elif at + 1 < len(deal.line):
            goes = [int(deal.line[at + 1].leads)]
        elif not all(hand.may_pass(laid.count) for hand in turns.hands):
            goes = [0]
        else:
            goes = [0, 1] if any(hand.unknown for hand in turns.hands) else [1]
        points, written = peg_rank_points(pile), laid.noted_points
        if laid.go and written == points:  # The go is written beside the brackets, not in them.
            written = points + goes[-1]
        yield Scoring(seat, f"{card} for {laid.count}", [points + go for go in goes], written)


def _rest_of_play(turns: Turns, rules: Rules) -> Iterator[Scoring]:
    """Bounds on what each seat can peg with the cards that are not written as laid."""
    for seat in range(rules.players):
        left = KEPT - sum(by == seat for by, _ in turns.plays)
        yield Scoring(seat, "play", range(left * _MOST_FOR_A_CARD + 1), certain=False)


def _shows(
    deal: WrittenDeal, kept: Sequence[Sequence[Noted]], crib: list[Noted], dealer: int, rules: Rules
) -> Iterator[Scoring]:
    seats = [(dealer + step) % rules.players for step in range(1, rules.players)]
    others = [(seat, "hand", kept[seat]) for seat in seats]
    dealers = [(dealer, "hand", kept[dealer]), (dealer, "crib", crib)]
    in_order = others + dealers if rules.shows_first == "pone" else dealers + others
    for at, (seat, what, cards) in enumerate(in_order):
        possible = _show(cards, deal.starter, what == "crib", rules)
        written = deal.shows[at] if at < len(deal.shows) else None
        yield Scoring(seat, what, possible, written, certain=len(cards) == KEPT)


def _boards(start: Scores, scorings: Sequence[Scoring], rules: Rules) -> list[Scores]:
    """Every board that these scorings can leave, stopping at the target. The plainest is first."""

    def moved(scores: Scores, seat: int, points: int) -> Scores:
        if max(scores) >= rules.target:
            return scores
        side = seat % rules.sides
        return (*scores[:side], min(scores[side] + points, rules.target), *scores[side + 1 :])

    found = [start]
    for one in scorings:
        found = list(dict.fromkeys(moved(at, one.seat, n) for at in found for n in one.possible))
    return found


class _Cards(NamedTuple):
    kept: list[list[Noted]]
    thrown: list[list[Noted]]
    extra: list[Noted]  # in the crib, from no known hand


def _check_sizes(deal: WrittenDeal, names: Sequence[str], rules: Rules) -> None:
    for name, kept, thrown in zip(names, deal.kept, deal.thrown, strict=True):
        if len(kept) not in (0, KEPT):
            raise InputError(
                f"{name} keeps {KEPT} cards, not {len(kept)}: write those, and then any throw in "
                "brackets, as in 5 5 6 7 (2 K). Leave out a hand that is not known."
            )
        if len(thrown) > rules.to_discard:
            raise InputError(f"{name} throws {rules.to_discard}, not {len(thrown)}.")
    if len(deal.crib) not in (0, CRIB_SIZE):
        raise InputError(f"A crib is {CRIB_SIZE} cards, not {len(deal.crib)}.")
    if len(deal.shows) > rules.players + 1:
        raise InputError(f"A show has {rules.players + 1} counts at most, not {len(deal.shows)}.")


def _crib(deal: WrittenDeal, rules: Rules) -> tuple[list[list[Noted]], list[Noted]]:
    """Each throw, and the rest of the crib. A crib gives away the one throw that is not written."""
    thrown = [list(cards) for cards in deal.thrown]
    extra = without(deal.crib, [*chain(*thrown)], "the crib") if deal.crib else []
    short = [cards for cards in thrown if len(cards) < rules.to_discard]
    if len(short) == 1 and not rules.crib_extra:
        short[0] += extra
        extra = []
    return thrown, extra


def _from_one_pack(cards: _Cards, starter: Noted) -> tuple[Hands, Hands, Card]:
    """The cards kept and thrown, and the starter, with suits made up where there are none."""
    groups = [*chain(*zip(cards.kept, cards.thrown, strict=True)), cards.extra, [starter]]
    read = iter(from_one_pack([*chain(*groups)]))
    *hands, _, (cut,) = (tuple(islice(read, len(group))) for group in groups)
    return tuple(hands[::2]), tuple(hands[1::2]), cut


def _miscounts(
    deal: WrittenDeal, scorings: Sequence[Scoring], names: Sequence[str]
) -> Iterator[str]:
    for laid in deal.line:
        if laid.miscount:
            yield f"{deal.play_where}: The {laid} {laid.miscount}"
    for one in scorings:
        if one.written is not None and one.written not in one.possible:
            worth = f"scores {one.possible[0]}, not" if one.certain else "cannot score"
            whose = f"{names[one.seat]}'s {one.what}"
            yield f"{deal.play_where}: {whose} {worth} the {one.written} written."


def _distance(some: Scores, others: Scores) -> int:
    return sum(abs(one - other) for one, other in zip(some, others, strict=True))


class _Checked(NamedTuple):
    """One way to read a deal."""

    deal: RecordedDeal
    miscounts: list[str]
    misfit: float  # how far the score after it is from any that the rest of the deal explains
    doubt: str = ""  # a note, if a card could as well be another player's


class _Count(NamedTuple):
    counted: Scores  # the board by the cards
    after: Scores  # the real board
    by_the_cards: str = ""  # what they make it, if the score written is a miscount
    settled: bool = True


class _DealChecker:
    def __init__(self, game: WrittenGame, deal: WrittenDeal, dealer: int, before: Scores) -> None:
        self.game, self.names, self.rules = game, game.players, game.rules
        self.deal, self.dealer, self.before = deal, dealer, before
        with located(deal.where):
            _check_sizes(deal, self.names, self.rules)
            self.cards = _Cards(deal.kept, *_crib(deal, self.rules))
            _from_one_pack(self.cards, deal.starter)
        with located(deal.play_where):
            self.readings = self._readings()

    def _readings(self) -> list[Turns]:
        deal, rules = self.deal, self.rules
        leader = (self.dealer + (rules.leads == "pone")) % rules.players
        found = readings(deal.line, deal.kept, self.names, leader, deal.seats)
        # A whole play has one reading, unless it has an x.
        sure = len(deal.line) == KEPT * rules.players and all(laid.rank for laid in deal.line)
        first, *others = islice(found, 1 if sure else 16)
        for at, (seat, card) in enumerate(first.plays):
            if not card.rank or any(one.plays[at][1].rank != card.rank for one in others):
                raise InputError(
                    f"Card {at + 1}, the x: It could be more than one card of "
                    f"{self.names[seat]}'s. Write T, J, Q or K."
                )
        return [first, *others]

    def check(self) -> tuple[_Checked, str]:
        """The deal, and any note on the order of the score after it."""
        score = self.deal.after
        written = self._best(score)
        if not score or score.by_side:
            return written, ""
        is_final, first = max(score.scores) >= self.rules.target, score.scores[0]
        in_doubt = is_final and first == max(score.scores) and self.game.high_first
        if not (in_doubt or written.misfit == inf or (is_final and written.misfit)):
            return written, ""
        orders = dict.fromkeys(permutations(score.scores))
        ways = [written, *(self._best(score._replace(scores=one)) for one in list(orders)[1:])]
        if is_final and (winner := self.game.winner):
            ways = [way for way in ways if _leader(way) == winner[1]] or ways
        best = min(ways, key=lambda way: way.misfit)
        if best.misfit and not in_doubt:
            best = ways[0]
        rivals = [way for way in ways if _leader(way) != _leader(best) and way.misfit < inf]
        said = f"{score.where}: {board(score.scores)}"
        if in_doubt and any(way.misfit <= 2 * best.misfit for way in rivals):
            doubt = f"{said} could be in the order of the names or have the winner first"
            ending = f"{self.names[_leader(rivals[0])]} won {board(score.scores)}"
            if written.misfit or self.game.high_first >= _ENOUGH_FOR_A_HABIT:
                raise InputError(
                    f"{doubt}, and the cards do not show which. Say who won, as in: {ending}"
                )
            return (
                written,
                f"{doubt}. {self.names[0]} is taken to have won. If not, write: {ending}",
            )
        if best is written:
            return best, ""
        return best, f"{said} is read as {board(best.deal.after)}, which is what the cards show."

    def _best(self, score: Score | None) -> _Checked:
        """A card goes to the player in turn, unless only a go before it explains the points."""
        ways = [self._checked(turns, score) for turns in self.readings]
        best, *others = [way for way in ways if not way.miscounts] or ways[:1]
        for other in others:
            for at, (one, rival) in enumerate(zip(best.deal.plays, other.deal.plays, strict=False)):
                if one[0] != rival[0]:
                    card = f"Card {at + 1}, the {self.deal.line[at]},"
                    return best._replace(
                        doubt=f"{self.deal.play_where}: {card} is taken as {self.names[one[0]]}'s. "
                        "If a go came first, write go before it."
                    )
        return best

    def _checked(self, turns: Turns, score: Score | None) -> _Checked:
        deal, rules, before = self.deal, self.rules, self.before
        # Each hand now has its cards in the order laid, and any that only the play shows.
        laid = [[card for by, card in turns.plays if by == seat] for seat in range(rules.players)]
        held = [[*some, *hand.known] for some, hand in zip(laid, turns.hands, strict=True)]
        cards = self.cards._replace(kept=held)
        with located(deal.play_where):
            kept, thrown, starter = _from_one_pack(cards, deal.starter)
        pairs = zip(chain(*held, *cards.thrown), chain(*kept, *thrown), strict=True)
        unsuited = frozenset(c for noted, c in (*pairs, (deal.starter, starter)) if not noted.suit)

        heels = Scoring(self.dealer, "heels", [rules.heels if deal.starter.rank == JACK else 0])
        pegged, plays, so_far = [heels, *_pegging(deal, turns)], [], before
        in_order = [iter(hand) for hand in kept]
        for earlier, (seat, _) in zip(pegged, turns.plays, strict=False):
            if max(so_far := _boards(so_far, [earlier], rules)[0]) < rules.target:
                plays.append((seat, next(in_order[seat])))
        shown = [*_shows(deal, held, [*chain(*cards.thrown), *cards.extra], self.dealer, rules)]
        miscounts = list(_miscounts(deal, pegged + shown, self.names))

        after = score and self._capped(score)
        if len(turns.plays) == KEPT * rules.players:
            count = self._count(pegged + shown, after)
        elif max(_boards(before, pegged, rules)[0]) >= rules.target:
            count = self._count(pegged, after)
        else:
            bounds = [*pegged, *_rest_of_play(turns, rules), *shown]
            count = self._bounds(bounds, after) if after else None
        if not count:
            so_far = _boards(before, pegged, rules)[0]
            count = _Count(so_far, so_far, settled=max(so_far) >= rules.target)
        misfit = 0
        if score and count.by_the_cards:
            said = f"The score is written as {board(count.after)}, but the cards make it"
            miscounts.append(f"{score.where}: {said} {count.by_the_cards}.")
            falls = any(now < then for now, then in zip(count.after, before, strict=True))
            misfit = inf if falls else _distance(count.after, count.counted)
        known = kept, thrown, starter, tuple(plays), unsuited
        found = RecordedDeal(self.dealer, before, *known, count.counted, count.after, count.settled)
        return _Checked(found, miscounts, misfit)

    def _capped(self, score: Score) -> Scores:
        scores = tuple(min(one, self.rules.target) for one in score.scores)
        if scores.count(self.rules.target) > 1:
            raise InputError(f"{score.where}: Only one side can reach {self.rules.target}.")
        return scores

    def _count(self, scorings: Sequence[Scoring], after: Scores | None) -> _Count | None:
        """None if no score is written, and the cards that are known do not give it."""
        before, rules = self.before, self.rules
        as_pegged = [s if s.written is None else s._replace(possible=[s.written]) for s in scorings]
        by_cards = [
            pegged if one.written in one.possible else one
            for one, pegged in zip(scorings, as_pegged, strict=True)
        ]
        expected = _boards(before, as_pegged, rules)
        right = expected if by_cards == as_pegged else _boards(before, by_cards, rules)
        if after is None:
            # Suits that are not written are taken to score nothing, but unknown ranks cannot be.
            plain = [s._replace(possible=s.possible[:1]) if s.certain else s for s in as_pegged]
            if len(_boards(before, plain, rules)) > 1:
                return None
        real = after or expected[0]
        counted = min(right, key=lambda one: _distance(one, real))
        if real in expected or real == counted:
            return _Count(counted, real)
        return _Count(counted, real, board(counted) + " at the nearest" * (len(right) > 1))

    def _bounds(self, scorings: Sequence[Scoring], after: Scores) -> _Count:
        """With the play cut short, a score is wrong only if no end to that play could give it."""
        rules, most = self.rules, list(self.before)
        for one in scorings:
            most[one.seat % rules.sides] += max(*one.possible, one.written or 0)
        if max(after) >= rules.target:  # Nothing counts once a game is won.
            scorings = []
        sure = [
            one._replace(possible=[min(one.possible) if one.written is None else one.written])
            for one in scorings
        ]
        [least] = _boards(self.before, sure, rules)
        raised = tuple(map(max, least, after))
        if (counted := tuple(map(min, most, raised))) == after:
            return _Count(counted, after)
        bound = "at least {}" if counted == raised else "at most {}"
        bound = "{} at the nearest" if after != raised != counted else bound
        return _Count(counted, after, bound.format(board(counted)))


def _leader(way: _Checked) -> int:
    return way.deal.after.index(max(way.deal.after))


def _check_deals(game: WrittenGame) -> RecordedGame:
    rules, names = game.rules, game.players
    if (dealer := game.deals[0].dealer) is None:
        raise InputError(
            f"{game.deals[0].where}: Say who dealt a game's first deal: with a star on the "
            "dealer's score, as in 0-0*, or in words, as in: my crib"
        )
    level = tuple(rules.head_start * (side != dealer % rules.sides) for side in range(rules.sides))
    scores = game.start.scores if game.start else level
    deals, miscounts, notes = list[RecordedDeal](), list[str](), list[str]()
    for deal in game.deals:
        if max(scores) >= rules.target:
            raise InputError(f"{deal.where}: The game was over before this, at {board(scores)}.")
        if deal.dealer not in (None, dealer):
            raise InputError(
                f"{deal.where}: It is {names[dealer]}'s turn to deal. Is the star on the wrong "
                "score, or a deal left out?"
            )
        checked, note = _DealChecker(game, deal, dealer, scores).check()
        if not checked.deal.settled and (deal is not game.deals[-1] or game.winner):
            raise InputError(
                f"{deal.where}: Some of this deal's cards are not known, so write the score after "
                "it, as in: score 16-11"
            )
        dealer, scores = (dealer + 1) % rules.players, checked.deal.after
        deals.append(checked.deal)
        miscounts += checked.miscounts
        notes += filter(None, (note, checked.doubt))
    found = tuple(names), rules, tuple(deals), tuple(miscounts)
    return RecordedGame(game.title, *found, game.where, tuple(notes))


def _at_its_target(game: WrittenGame) -> RecordedGame:
    """A game that names no rules and stops on 61, say, may have been played to 61."""
    last = game.deals[-1].after
    shorter = played_to(max(last.scores), game.rules) if last else game.rules
    if not last or game.rules_given or shorter == game.rules:
        return _check_deals(game)
    if last.final or game.winner:
        return _check_deals(replace(game, rules=shorter))
    unfinished = _check_deals(game)
    if not unfinished.miscounts or len(game.deals) < 2 or shorter.target < SHORTER_TARGETS[1]:
        return unfinished
    with suppress(InputError):
        finished = _check_deals(replace(game, rules=shorter))
        if len(finished.miscounts) < len(unfinished.miscounts):
            return finished
    return unfinished


def check_game(game: WrittenGame) -> RecordedGame:
    """The game with its gaps filled in, or an error that says where and why it is impossible."""
    if not game.deals:
        raise InputError(f"{game.where}: This game has no deals.")
    found = _at_its_target(game)
    last, written, target = found.deals[-1], game.deals[-1].after, found.rules.target
    passed = [one for one in SHORTER_TARGETS[1:] if max(last.scores) < one <= max(last.after)]
    if found.winner is None and (game.winner or (written and written.final and passed)):
        where = written.where if written else game.deals[-1].where
        raise InputError(
            f"{where}: Nobody has won at {board(last.after)} in a game to {target}. If it was a "
            f"shorter game, begin it with: rules: standard with target={(passed or [61])[0]}. If "
            f"it was left unfinished, end it with: score {board(last.after)}"
        )
    if game.winner and game.winner[1] != found.winner:
        raise InputError(
            f"{game.winner[0]}: {game.players[game.winner[1]]} cannot have won, since the game "
            f"ends at {board(last.after)}."
        )
    return found
