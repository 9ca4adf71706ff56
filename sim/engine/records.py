"""Whole games as plain data, ready for JSON."""

from collections.abc import Iterator
from typing import Any

from ..game.cards import card_names
from .batches import Observer, play_batch
from .deal import PLAYING, Deal, Phase
from .setup import LEG_SHIFT, Setup

Record = dict[str, Any]


class Recorder(Observer):
    """Keeps a record of each game."""

    def __init__(self, setup: Setup, first: int, count: int) -> None:
        super().__init__(setup, first, count)
        self._by_row: list[list[Record]] = [[] for _ in range(count)]

    @property
    def records(self) -> list[Record]:
        return [record for row in self._by_row for record in row]

    def deal(self, deal: Deal) -> None:
        for game, (row, dealer) in enumerate(
            zip(deal.rows, deal.dealer_seat.tolist(), strict=True)
        ):
            if deal.number == 0:
                self._by_row[row].append(self._begin(deal, row))
            record = self._by_row[row][-1]
            record["deals"].append(written := write_deal(deal, game, dealer))
            if deal.won_at[game] != PLAYING:
                record["winner"] = written["scores"].index(deal.rules.target)

    def _begin(self, deal: Deal, row: int) -> Record:
        batch, setup = deal.batch, self.setup
        seating = batch.seating[:, row].tolist()
        record: Record = {"game": self.first + int(row)}
        if setup.series:
            record["leg"] = int(batch.games[row]) >> LEG_SHIFT
        record |= {"players": [setup.players[k].name for k in seating], "seating": seating}
        if batch.cuts is not None:
            record["cut"] = [next(iter(card_names([cut])), None) for cut in batch.cuts[:, row]]
        return record | {"start": batch.scores[:, row].tolist(), "winner": None, "deals": []}


def write_deal(deal: Deal, game: int, dealer: int) -> Record:
    players, sides = deal.rules.players, deal.rules.sides
    positions = [(seat - dealer) % players for seat in range(players)]
    pegged = [[(dealer + at) % players, *rest] for at, *rest in _pegged(deal, game)]
    played = sum(what == "pegging" for _, what, _ in pegged)
    seats = ((deal.played_by[:played, game] + dealer) % players).tolist()
    cards = card_names(deal.plays[:played, game].tolist())
    return {
        "dealer": dealer,
        "hands": [card_names(deal.hands[at, :, game].tolist()) for at in positions],
        "discards": [card_names(deal.discards[at, :, game].tolist()) for at in positions],
        "crib_extra": card_names(deal.crib_extra[:, game].tolist()),
        "starter": card_names([deal.starter[game]])[0],
        "plays": [list(play) for play in zip(seats, cards, strict=True)],
        "pegged": pegged,
        "scores": [int(deal.scores[at % sides, game]) for at in positions[:sides]],
    }


def _pegged(deal: Deal, game: int) -> Iterator[tuple[int, str, int]]:
    """Each card played and each show, with any heels and muggins, until the game is won."""
    won_at = int(deal.won_at[game])
    for claim in deal.claims if won_at == PLAYING else deal.claims[: won_at + 1]:
        position, points = int(claim.position[game]), int(claim.points[game])
        if points or not (claim.muggins or claim.phase == Phase.HEELS):
            yield position, "muggins" if claim.muggins else claim.phase.name.lower(), points
        if claim.missed is not None and claim.missed[game]:
            yield position, "missed", int(claim.missed[game])


def record_games(setup: Setup, first: int, count: int) -> list[Record]:
    """Play some games, or series, in one batch and return their records."""
    recorder = Recorder(setup, first, count)
    play_batch(setup, first, count, [recorder])
    return recorder.records


def _choices(records: list[Record]) -> Iterator[tuple[int, Any]]:
    for record in records:
        for deal in record["deals"]:
            for seat, chosen in (*enumerate(deal["discards"]), *deal["plays"]):
                yield record["seating"][seat], chosen


def first_to_differ(some: list[Record], others: list[Record]) -> int:
    """The player who first chose differently in two playings of the same games."""
    pairs = zip(_choices(some), _choices(others), strict=False)
    return next((one[0] for one, other in pairs if one != other), 0)
