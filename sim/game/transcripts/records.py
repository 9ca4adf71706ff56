"""criblab's own records of games, as `replay` gives them: reading one, and writing it out."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, TypeVar

from ..cards import JACK
from ..errors import InputError
from ..names import seat_names, title_of
from ..notation import as_text, choice, whole_number
from ..play_lines import Laid, Noted, counted_on
from ..rule_files import RulesLike, load_rules
from ..rules import KEPT, LONGEST_TARGET, STANDARD, Rules
from ..scoring import hand_score
from .text import names_line, written_name
from .written import (
    Score,
    UnreadGame,
    WrittenDeal,
    WrittenGame,
    board,
    line_of,
    located,
    noted,
    played_to,
    without,
)

T = TypeVar("T")

_COMMENT = r"(?:#|//|```)[^\r\n]*+"  # or the fence round a block in a post
_BETWEEN_RECORDS = re.compile(rf"(?:[\s,\[\]\ufeff\x1a]|{_COMMENT})*+")
_CLAIMS = ("heels", "pegging", "hand", "crib", "missed", "muggins")
_KINDS: dict[type, str] = {int: "a whole number", list: "a list", str: "a text"}


def is_json(text: str) -> bool:
    return bool(re.match(rf"(?:[\s\[\ufeff]|{_COMMENT})*+[{{\]]", text))


def _number(text: str) -> int | float:
    """A data frame may save 7 as 7.0."""
    return int(number) if (number := float(text)).is_integer() else number


def split_records(text: str, name: str) -> Iterator[tuple[str, Any]]:
    """Each record with the line that it begins on, whether they are one a line or in a list."""
    decoder, at, line = json.JSONDecoder(parse_float=_number), 0, 1
    while (gap := _BETWEEN_RECORDS.match(text, at)) and gap.end() < len(text):
        line += gap[0].count("\n")
        try:
            record, at = decoder.raw_decode(text, gap.end())
        except json.JSONDecodeError as error:
            where = line_of(name, error.lineno)
            raise InputError(f"{where}: This is not JSON: {error.msg}.") from None
        except (ValueError, RecursionError):
            raise InputError(f"{line_of(name, line)}: This is not a record of a game.") from None
        yield line_of(name, line), record
        line += text.count("\n", gap.end(), at)


def _field(record: Any, key: str, kind: type[T], default: T | None = None) -> T:
    value = record.get(key, default) if isinstance(record, dict) else None
    if not isinstance(value, kind):
        raise InputError(f"A record from `criblab replay --json` has {key!r}, {_KINDS[kind]}.")
    return value


def _list(value: Any, size: int, what: str) -> list[Any]:
    if not isinstance(value, list | tuple) or len(value) != size:
        raise InputError(f"{what} must be a list of {size}, not {str(value)[:60]}.")
    return list(value)


def _card(name: Any) -> Noted:
    if not isinstance(name, str) or len(cards := noted(name)) != 1:
        raise InputError(f"{str(name)[:60]!r} is not one card.")
    return cards[0]


def _hands(deal: Any, key: str, rules: Rules) -> list[list[Noted]]:
    hands = _list(_field(deal, key, list), rules.players, repr(key))
    if not all(isinstance(hand, list) and len(hand) <= rules.dealt for hand in hands):
        raise InputError(f"{key!r} must have a list of up to {rules.dealt} cards for each seat.")
    return [[_card(name) for name in hand] for hand in hands]


def _score(record: Any, key: str, where: str, rules: Rules) -> Score:
    scores = _list(_field(record, key, list), rules.sides, repr(key))
    return Score(where, tuple(whole_number(n, "A score", 0, 2 * LONGEST_TARGET) for n in scores))


def _read_deal(deal: Any, where: str, rules: Rules) -> WrittenDeal:
    def seat(value: Any) -> int:
        return whole_number(value, "A seat", 0, rules.players - 1)

    hands, thrown = _hands(deal, "hands", rules), _hands(deal, "discards", rules)
    for hand, throw in zip(hands, thrown, strict=True):
        if (len(hand), len(throw)) != (rules.dealt, rules.to_discard):
            raise InputError(
                f"A hand is {rules.dealt} cards with {rules.to_discard} thrown, not {len(hand)} "
                f"with {len(throw)}."
            )
    kept = [without(hand, throw) for hand, throw in zip(hands, thrown, strict=True)]
    extra = [_card(name) for name in _field(deal, "crib_extra", list, [])]
    plays = [_list(play, 2, "A play") for play in _field(deal, "plays", list)]
    pegged = [_list(one, 3, "Each of 'pegged'") for one in _field(deal, "pegged", list, [])]
    for by, _, _ in pegged:
        seat(by)
    claims = [
        (choice(what, "What was pegged", _CLAIMS), whole_number(points, "Points", 0, 99))
        for _, what, points in pegged
    ]
    in_play, line = (points for what, points in claims if what == "pegging"), list[Laid]()
    for rank, suit in (_card(name) for _, name in plays):
        line.append(Laid(rank, suit, counted_on(line, rank), noted_points=next(in_play, None)))
    return WrittenDeal(
        where,
        seat(_field(deal, "dealer", int)),
        kept,
        thrown,
        _card(_field(deal, "starter", str)),
        crib=[*(card for throw in thrown for card in throw), *extra],
        play_where=where,
        line=line,
        seats=[seat(by) for by, _ in plays],
        shows=[points for what, points in claims if what in ("hand", "crib")],
        after=_score(deal, "scores", where, rules),
    )


def _likeliest_rules(record: dict[str, Any]) -> Rules:
    """A record does not name its rules, but it shows the table and, by the winner, the target."""
    players, sides = len(record["players"]), len(_field(record, "start", list))
    rules = STANDARD.replace(players=players, partners=(players, sides) == (4, 2))
    if record["deals"] and record.get("winner") is not None:
        final = max(_score(record["deals"][-1], "scores", "", rules).scores)
        return played_to(final, rules)
    return rules


def _other_rule(record: dict[str, Any], deal: WrittenDeal, rules: Rules) -> str | None:
    """A rule that a deal's points show to have been different, where nothing was overlooked."""
    pegged = record.get("pegged", [])
    if not pegged or any(what == "missed" for _, what, _ in pegged):
        return None
    heels = sum(points for _, what, points in pegged if what == "heels")
    if deal.starter.rank == JACK and heels != rules.heels:
        return "heels"
    for seat, what, points in pegged:
        cards = {"hand": deal.kept[seat], "crib": deal.crib}.get(what, [])
        if len(cards) == KEPT and len({card.suit for card in cards}) == 1:
            shown = as_text([*cards, deal.starter])
            usual, *others = (
                hand_score(shown, crib=what == "crib", rules=rules.replace(flush=flush))
                for flush in ("standard", "pub", "none")
            )
            if points != usual and points in others:
                return "flushes"
    return None


def unread_record(record: Any, rules: Rules | None, where: str) -> UnreadGame:
    with located(where):
        _field(record, "players", list)
        for key in ("game", "leg") if "leg" in record else {"game"} & record.keys():
            _field(record, key, int)
    return UnreadGame(title_of(record), [partial(_read_record, record, rules, where)])


def _read_record(record: Any, rules: Rules | None, where: str) -> WrittenGame:
    with located(where):
        players, deals = _field(record, "players", list), _field(record, "deals", list)
        seats = list(range(len(players)))
        seating = _field(record, "seating", list, seats)
        if not all(isinstance(name, str) and name for name in players):
            raise InputError("'players' must have a name for each seat.")
        if any(type(k) is not int for k in seating) or sorted(seating) != seats:
            raise InputError("'seating' must have each player's number once.")
        rules, guessed = rules or _likeliest_rules(record), rules is None
        if len(players) != rules.players:
            raise InputError(f"This game has {len(players)} players, unlike the rules ({rules}).")
        start = _score(record, "start", where, rules)
    game = WrittenGame(where, title_of(record), seat_names(record), rules, start)
    where += f", {game.title.lower()}" if game.title else ""
    for number, deal in enumerate(deals, 1):
        with located(here := f"{where}, deal {number}"):
            game.deals.append(written := _read_deal(deal, here, rules))
            if guessed and (rule := _other_rule(deal, written, rules)):
                raise InputError(
                    f"This was not scored by the standard rule for {rule}. A record does not name "
                    "its rules, so give them."
                )
    final = game.deals[-1].after if game.deals else None
    if final and (winner := record.get("winner")) is not None:
        won = [side for side, score in enumerate(final.scores) if score >= rules.target]
        if won != [winner]:
            raise InputError(
                f"{final.where}: The game ends at {board(final.scores)}, which is no "
                f"win for side {winner} in a game to {rules.target}. If its rules were not "
                f"{rules}, give them."
            )
    return game


def _play_words(deal: WrittenDeal) -> Iterator[str]:
    for at, laid in enumerate(deal.line):
        if at and laid.leads:
            yield ""  # This makes a wider gap.
        yield f"{laid} ({laid.count}-{laid.noted_points})" if laid.noted_points else str(laid)
    if deal.shows:
        yield f" show {' '.join(map(str, deal.shows))}"


def _deal_lines(deal: WrittenDeal, scores: Sequence[int], rules: Rules) -> Iterator[str]:
    position = "-".join(
        f"{scores[seat % rules.sides]}{'*' if seat == deal.dealer else ''}"
        for seat in range(rules.players)
    )
    hands = [f"{as_text(k)} ({as_text(t)})" for k, t in zip(deal.kept, deal.thrown, strict=True)]
    crib = f"  crib {as_text(deal.crib)}" if rules.crib_extra else ""
    yield f"{position}  {' / '.join(hands)}{crib}  cut {deal.starter}"
    if deal.line:
        yield f"    {' '.join(_play_words(deal))}"


def transcript(record: dict[str, Any], rules: RulesLike = "standard") -> str:
    """Write a game as a person would at the table, in the form that `read_games` reads.

    Args:
        record: A game from `replay`.
        rules: Those that it was played under.

    Returns:
        A line of names, two lines for each deal, and the score at the end.

    Example:
        >>> from criblab.sim import replay, transcript
        >>> [game] = replay(["schell", "greedy"], 0, seed=1)
        >>> transcript(game).splitlines()[0]
        'Game 0: schell v greedy'
    """
    rules = load_rules(rules)
    game = unread_record(record, rules, "The record").readings[0]()
    lines = [names_line(game.title, game.players)]
    lines += [] if rules == STANDARD else [f"rules: {rules}"]
    boards = [score.scores for score in (game.start, *(d.after for d in game.deals)) if score]
    for deal, scores in zip(game.deals, boards, strict=False):
        lines += _deal_lines(deal, scores, rules)
    end, winner = board(boards[-1]), record.get("winner")
    if winner is None:
        return "\n".join([*lines, f"score {end}"])
    # Points taken by muggins are not written, and then the cards may not show who won.
    if any(what == "muggins" for _, what, _ in record["deals"][-1].get("pegged", ())):
        lines.append(f"{written_name(game.players[winner])} won")
    return "\n".join([*lines, f"final {end}"])
