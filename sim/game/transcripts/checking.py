"""A written game, checked against the rules. What is impossible is refused; a miscount is noted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

from ..cards import JACK, Card
from ..errors import InputError
from ..notation import read_together
from ..rules import CRIB_SIZE, KEPT, Rules
from .counting import Scores, Scoring, boards, pegging, rest_of_play, shows
from .turns import Turns, take_turns
from .written import Noted, WrittenDeal, WrittenGame, located, without

Hands = tuple[tuple[Card, ...], ...]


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

    @property
    def winner(self) -> int | None:
        """The winning side, or None if the record stops before the end."""
        final = self.deals[-1].after
        return final.index(self.rules.target) if self.rules.target in final else None


class _Cards(NamedTuple):
    kept: list[list[Noted]]
    thrown: list[list[Noted]]
    extra: list[Noted]  # in the crib, from no known hand


def _board(scores: Sequence[int]) -> str:
    return "-".join(map(str, scores))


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
    read = (one.cards[0] for one in read_together(str(card) for card in chain(*groups)))
    *hands, _, (cut,) = (tuple(islice(read, len(group))) for group in groups)
    return tuple(hands[::2]), tuple(hands[1::2]), cut


def _miscounts(
    deal: WrittenDeal, scorings: Sequence[Scoring], names: Sequence[str]
) -> Iterator[str]:
    for laid in deal.line:
        if laid.noted_count not in (None, laid.count):
            counts = f"{laid.count}, not the {laid.noted_count} written"
            yield f"{deal.play_where}: The {laid} makes the count {counts}."
    for one in scorings:
        if one.written is not None and one.written not in one.possible:
            worth = f"scores {one.possible[0]}, not" if one.certain else "cannot score"
            whose = f"{names[one.seat]}'s {one.what}"
            yield f"{deal.play_where}: {whose} {worth} the {one.written} written."


class _Checker:
    """Goes through a game, deal by deal."""

    def __init__(self, game: WrittenGame) -> None:
        self.names, self.rules, self.miscounts = game.players, game.rules, list[str]()

    def deal(self, deal: WrittenDeal, dealer: int, scores: Scores) -> RecordedDeal:
        with located(deal.where):
            _check_sizes(deal, self.names, self.rules)
            cards = _Cards(deal.kept, *_crib(deal, self.rules))
            _from_one_pack(cards, deal.starter)
        with located(deal.play_where):
            turns = take_turns(deal, dealer, self.names, self.rules)
            # Each hand now has its cards in the order laid, and any that only the play shows.
            laid = [[c for at, c in turns.plays if at == seat] for seat in range(len(self.names))]
            held = [[*some, *hand.known] for some, hand in zip(laid, turns.hands, strict=True)]
            cards = cards._replace(kept=held)
            kept, thrown, starter = _from_one_pack(cards, deal.starter)
        pairs = zip(chain(*held, *cards.thrown), chain(*kept, *thrown), strict=True)
        unsuited = frozenset(
            c for as_written, c in (*pairs, (deal.starter, starter)) if not as_written.suit
        )
        in_order = [iter(hand) for hand in kept]
        plays = tuple((seat, next(in_order[seat])) for seat, _ in turns.plays)
        lasted, counted, after = self._count(deal, turns, cards, dealer, scores)
        return RecordedDeal(
            dealer, scores, kept, thrown, starter, plays[:lasted], unsuited, counted, after
        )

    def _count(
        self, deal: WrittenDeal, turns: Turns, cards: _Cards, dealer: int, scores: Scores
    ) -> tuple[int, Scores, Scores]:
        """The cards laid before the game was won, the board by the cards, and the real board."""
        rules = self.rules
        heels = Scoring(dealer, "heels", [rules.heels if deal.starter.rank == JACK else 0])
        scorings, lasted, board = [heels, *pegging(deal, turns)], 0, scores
        for one in scorings[:-1]:
            board = boards(board, [one], rules)[0]
            lasted += max(board) < rules.target
        whole = len(turns.plays) == KEPT * rules.players
        shown = [*shows(deal, cards.kept, [*chain(*cards.thrown), *cards.extra], dealer, rules)]
        self.miscounts += _miscounts(deal, scorings + shown, self.names)
        if not whole and max(boards(scores, scorings, rules)[0]) < rules.target:
            after = self._written_score(deal, "The play is not all written")
            scorings += [*rest_of_play(turns, rules), *shown]
            return lasted, self._within_reach(deal, scorings, scores, after), after
        scorings += shown if whole else []
        as_pegged = [s if s.written is None else s._replace(possible=[s.written]) for s in scorings]
        by_cards = [
            pegged if one.written in one.possible else one
            for one, pegged in zip(scorings, as_pegged, strict=True)
        ]
        expected, right = boards(scores, as_pegged, rules), boards(scores, by_cards, rules)
        # Suits that are not written are taken to score nothing, but unknown ranks cannot be.
        plain = [s._replace(possible=s.possible[:1]) if s.certain else s for s in as_pegged]
        if deal.after is None and len(boards(scores, plain, rules)) == 1:
            after = expected[0]
        else:
            after = self._written_score(deal, "Some cards of the show are not known")
        counted = min(
            right, key=lambda one: sum(abs(a - b) for a, b in zip(one, after, strict=True))
        )
        if deal.after and after not in expected and after != counted:
            nearest = "" if len(right) == 1 else " at the nearest"
            self.miscounts.append(
                f"{deal.after.where}: The score is written as {_board(after)}, but the cards make "
                f"it {_board(counted)}{nearest}."
            )
        return lasted, counted, after

    def _within_reach(
        self, deal: WrittenDeal, scorings: Sequence[Scoring], before: Scores, after: Scores
    ) -> Scores:
        """With the play cut short, a score is wrong only if no end to that play could give it."""
        rules, most = self.rules, list(before)
        for one in scorings:
            most[one.seat % rules.sides] += max(*one.possible, one.written or 0)
        if max(after) >= rules.target:  # Nothing counts once a game is won.
            scorings = []
        sure = [
            one._replace(possible=[min(one.possible) if one.written is None else one.written])
            for one in scorings
        ]
        [least] = boards(before, sure, rules)
        raised = tuple(map(max, least, after))
        counted = tuple(map(min, most, raised))
        if deal.after and counted != after:
            bound = "at least {}" if counted == raised else "at most {}"
            bound = "{} at the nearest" if after != raised != counted else bound
            self.miscounts.append(
                f"{deal.after.where}: The score is written as {_board(after)}, but the cards make "
                f"it {bound.format(_board(counted))}."
            )
        return counted

    def _written_score(self, deal: WrittenDeal, why_needed: str) -> Scores:
        if deal.after is None:
            raise InputError(f"{deal.where}: {why_needed}, so write the score after this deal.")
        scores = tuple(min(score, self.rules.target) for score in deal.after.scores)
        if scores.count(self.rules.target) > 1:
            raise InputError(f"{deal.after.where}: Only one side can reach {self.rules.target}.")
        return scores


def check_game(game: WrittenGame) -> RecordedGame:
    """The game with its gaps filled in, or an error that says where and why it is impossible."""
    rules, checker, deals = game.rules, _Checker(game), list[RecordedDeal]()
    if not game.deals:
        raise InputError(f"{game.where}: This game has no deals.")
    if (dealer := game.deals[0].dealer) is None:
        raise InputError(
            f"{game.deals[0].where}: Begin a game's first deal with the score, and a star on the "
            "dealer, as in 0-0*."
        )
    assert game.start, "a star comes with a score"
    scores = game.start.scores
    for deal in game.deals:
        if max(scores) >= rules.target:
            raise InputError(f"{deal.where}: The game was over before this, at {_board(scores)}.")
        if deal.dealer not in (None, dealer):
            raise InputError(
                f"{deal.where}: It is {game.players[dealer]}'s turn to deal. Is the star on the "
                "wrong score, or a deal left out?"
            )
        deals.append(checker.deal(deal, dealer, scores))
        dealer, scores = (dealer + 1) % rules.players, deals[-1].after
    players, miscounts = tuple(game.players), tuple(checker.miscounts)
    return RecordedGame(game.title, players, rules, tuple(deals), miscounts)
