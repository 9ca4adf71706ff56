"""An independent referee: rescores a game record as at the table, with none of criblab's code."""

from collections import Counter
from itertools import combinations
from math import prod

ORDER = "A23456789TJQK"


def rank(card):
    return ORDER.index(card[0]) + 1


def pips(cards):
    return sum(min(rank(card), 10) for card in cards)


def count_show(hand, starter, crib=False, flush="standard"):
    cards = [*hand, starter]
    points = 2 * sum(pips(some) == 15 for n in (2, 3, 4, 5) for some in combinations(cards, n))
    held = Counter(map(rank, cards))
    points += sum(n * (n - 1) for n in held.values())
    stretch = []
    for r in range(1, 15):
        if held[r]:
            stretch.append(held[r])
        else:
            points += len(stretch) * prod(stretch) if len(stretch) >= 3 else 0
            stretch = []
    if len({card[1] for card in hand}) == 1:
        if flush == "pub":
            points += 2
        elif flush == "standard":
            points += 5 if starter[1] == hand[0][1] else 0 if crib else 4
    return points + ("J" + starter[1] in hand)


def count_play(pile):
    """Points for the last card, 31 and the go left out."""
    ranks = [rank(card) for card in pile]
    alike = 1
    while alike < len(ranks) and ranks[-1 - alike] == ranks[-1]:
        alike += 1
    tails = (sorted(ranks[-n:]) for n in range(3, len(ranks) + 1))
    runs = [len(tail) for tail in tails if tail == list(range(tail[0], tail[0] + len(tail)))]
    return 2 * (pips(pile) == 15) + alike * (alike - 1) + max(runs, default=0)


def peg_out(hands, leader, choose):
    """Yield (seat, card, points) through the play. `choose(seat, legal)` gives each card."""
    hands, turn, pile, n = [list(hand) for hand in hands], leader, [], len(hands)

    def playable(seat):
        return [card for card in hands[seat] if pips([*pile, card]) <= 31]

    while any(hands):
        if playable(turn):
            card = choose(turn, playable(turn))
            assert card in playable(turn)
            hands[turn].remove(card)
            pile.append(card)
            points = count_play(pile)
            if not any(playable(seat) for seat in range(n)):
                points += 2 if pips(pile) == 31 else 1
                pile.clear()
            yield turn, card, points
        turn = (turn + 1) % n


def claims(deal, rules):
    """Yield (seat, phase, points due) in scoring order, checking every card on the way."""
    n, dealer, starter = rules.players, deal["dealer"], deal["starter"]
    seen = [card for hand in deal["hands"] for card in hand] + deal["crib_extra"] + [starter]
    assert len(set(seen)) == len(seen)
    assert [len(hand) for hand in deal["hands"]] == [6 if n == 2 else 5] * n
    kept = [
        [c for c in h if c not in d] for h, d in zip(deal["hands"], deal["discards"], strict=True)
    ]
    crib = [card for throw in deal["discards"] for card in throw] + deal["crib_extra"]
    assert [len(cards) for cards in (*kept, crib)] == [4] * (n + 1)
    if starter[0] == "J" and rules.heels:
        yield dealer, "heels", rules.heels
    plays = iter(deal["plays"])

    def recorded(seat, legal):
        who, card = next(plays)
        assert who == seat
        return card

    for seat, _, points in peg_out(kept, (dealer + (rules.leads == "pone")) % n, recorded):
        yield seat, "pegging", points
    first = dealer + (rules.shows_first == "pone")
    for seat in [(first + step) % n for step in range(n)]:
        yield seat, "hand", count_show(kept[seat], starter, flush=rules.flush)
        if seat == dealer:
            yield seat, "crib", count_show(crib, starter, crib=True, flush=rules.flush)


def _settled(deal, rules):
    """The claims as they were pegged: less what was overlooked, which opponents may then take."""
    log, sides = [tuple(entry) for entry in deal["pegged"]], 2 if rules.partners else rules.players
    for seat, phase, due in claims(deal, rules):
        claimed = log.pop(0)
        missed = log.pop(0)[2] if log and log[0][1] == "missed" else 0
        assert claimed == (seat, phase, due - missed)
        assert 0 <= missed <= (0 if phase == "heels" else due)
        yield seat, phase, due - missed, missed, not log
        while log and log[0][1] == "muggins":
            taker, _, points = log.pop(0)
            missed -= points
            assert rules.muggins
            assert missed >= 0
            assert (taker - seat) % sides
            yield taker, phase, points, None, not log
    assert not log


def rescore(record, rules):
    """Check a game. Returns the phase that won it, and each (deal, seat, phase, points, missed)."""
    sides, deals = 2 if rules.partners else rules.players, record["deals"]
    scores, pegged = list(record["start"]), []
    for number, deal in enumerate(deals):
        assert deal["dealer"] == (deals[0]["dealer"] + number) % rules.players
        played = 0
        for seat, phase, points, missed, last in _settled(deal, rules):
            scores[seat % sides] = min(scores[seat % sides] + points, rules.target)
            pegged.append((number, seat, phase, points, missed))
            played += phase == "pegging" and missed is not None
            if rules.target in scores:
                assert last
                assert (number, played) == (len(deals) - 1, len(deal["plays"]))
                assert (record["winner"], deal["scores"]) == (seat % sides, scores)
                return phase, pegged
        assert deal["scores"] == scores
    raise AssertionError("nobody won")
