"""Games from files, in any of their forms."""

import os
import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ..errors import InputError
from ..rule_files import RulesLike, load_rules
from ..text_files import decode, read_at_most
from .checking import RecordedGame, check_game
from .deals import A_DEAL
from .records import is_json, split_records, unread_record
from .rows import is_table, table_lines
from .text import count_deals, find_games, names_line, numbered_lines
from .written import UnreadGame

MOST_RECORD_BYTES, MOST_RECORDED_DEALS = 30_000_000, 50_000
# Two games of this many deals never share their dealers, starters and scores by chance.
_IDENTIFYING_DEALS = 3
_MOST_NOTES = 3  # of each kind

Source = str | os.PathLike[str] | dict[str, Any]
Sources = Source | Iterable[Source]


def listed_sources(sources: Sources) -> list[Source]:
    several = isinstance(sources, Iterable) and not isinstance(sources, str | dict | bytes)
    listed: list[Any] = list(sources) if several else [sources]  # pyright: ignore[reportArgumentType]
    for source in listed:
        if not isinstance(source, str | os.PathLike | dict):
            raise InputError(f"Games come from a file, a text or a record, not {source!r:.60}.")
    return listed


def is_file(source: Source) -> bool:
    return isinstance(source, os.PathLike) or (isinstance(source, str) and "\n" not in source)


def _deals_in(content: str | dict[str, Any]) -> int:
    if isinstance(content, dict):
        return len(deals) if isinstance(deals := content.get("deals"), list) else 0
    if is_json(content):
        return content.count('"starter"')
    if is_table(content):
        return len(re.findall(r"\w[^\r\n]*", content)) - 1
    return count_deals(content)


def _within_limits(sources: list[Any]) -> list[Any]:
    """Each source's text or record."""
    contents, room = list[Any](), MOST_RECORD_BYTES
    for source in sources:
        contents.append(content := read_at_most(source, room) if is_file(source) else source)
        if (room := room - (0 if isinstance(content, dict) else len(content))) < 0:
            raise InputError(
                f"The games are larger than the limit of {MOST_RECORD_BYTES:,} bytes in all."
            )
    contents = [decode(one) if isinstance(one, bytes) else one for one in contents]
    if sum(map(_deals_in, contents)) > MOST_RECORDED_DEALS:
        raise InputError(
            f"The games have more than the limit of {MOST_RECORDED_DEALS:,} deals in all."
        )
    return contents


def _found(sources: Sources, rules: RulesLike | None) -> list[UnreadGame]:
    listed, given = listed_sources(sources), None if rules is None else load_rules(rules)
    games = list[UnreadGame]()
    for number, (source, content) in enumerate(zip(listed, _within_limits(listed), strict=True), 1):
        file = str(source) if is_file(source) else ""
        if isinstance(content, dict):
            games.append(unread_record(content, given, f"Record {number}"))
        elif is_json(content):
            games += (unread_record(one, given, at) for at, one in split_records(content, file))
        elif not _deals_in(content) and len(re.findall(r"[,;\t] ?121\b", content)) > 1:
            raise InputError(
                f"{file or 'This'} has final scores and no cards. Read it with: criblab scorecard "
                f"--sheet {file or 'FILE'}"
            )
        else:
            lines = table_lines(content, file) if is_table(content) else numbered_lines(content)
            games += find_games(lines, given, file)
    if not games:
        raise InputError(f"There are no games here. A deal is such as: {A_DEAL}")
    return games


def _checked(game: UnreadGame) -> RecordedGame:
    """The reading that is possible and has the fewest miscounts."""
    found, errors = list[RecordedGame](), list[InputError]()
    for read in game.readings:
        try:
            found.append(check_game(read()))
        except InputError as error:
            errors.append(error)
        if found and not (game.in_doubt or found[0].miscounts):
            break
    if not found:  # The reading that got the furthest is likelier to be the one meant.
        raise max(errors, key=lambda error: [*map(int, re.findall(r"ine (\d+):", str(error)))])
    best, *others = sorted(found, key=lambda one: len(one.miscounts))
    if game.in_doubt and others and len(others[0].miscounts) == len(best.miscounts):
        raise InputError(
            f"{best.where}: The cards do not show whose hand and score are written first. Begin "
            f"with a line of names, that player first, as in: {names_line('', best.players)}"
        )
    return best


def read_games(sources: Sources, *, rules: RulesLike | None = None) -> list[RecordedGame]:
    """Read games that were written down, and check them against the rules.

    Args:
        sources: A file, a text of several lines, a record from `replay`, or a list of any of
            these. A file or a text holds transcripts, a table with a row for each deal, or JSON
            records. The limit is 30 MB and 50,000 deals in all.
        rules: Those of games that do not name their own; `standard` unless given.

    Returns:
        Each game's `title`, `players`, `rules`, `deals`, `winner` and `miscounts`, which has a
        sentence for each score that differs from the cards.

    Raises:
        InputError: A game is impossible. The message has the line and the cause.

    Example:
        >>> from criblab.sim import read_games
        >>> [game] = read_games("North v South\\n118-117* 4 4 7 9 (K Q) cut 2: 4 7 4 J 5 7 8 9\\n")
        >>> game.players[game.winner], game.deals[0].after
        ('North', (121, 120))
    """
    return [_checked(game) for game in _found(sources, rules)]


class Chosen(NamedTuple):
    games: dict[int, RecordedGame]  # by their places from 1, each with a title
    in_all: int
    notes: list[str]  # on how they were read


def choose_games(
    sources: Sources, rules: RulesLike | None, spans: Sequence[range] | None = None
) -> Chosen:
    """The games with these numbers, each once. The others' cards are not read.

    A game's number is the one in its title, or else its place.
    """
    found, copies = _found(sources, rules), dict[Hashable, dict[int, RecordedGame]]()
    for place, unread in enumerate(found, 1):
        titled = re.match(r"(?:game|series) #?(\d{1,13})", unread.title, re.I)
        if spans is None or any(int(titled[1] if titled else place) in span for span in spans):
            game = replace(_checked(unread), title=unread.title or f"Game {place}")
            copies.setdefault(_identity(game), {})[place] = game
    if not copies:
        wanted = ", ".join(f"{s[0]}-{s[-1]}" if s[1:] else str(s[0]) for s in spans or ())
        raise InputError(f"The record has no game {wanted}.")
    fullest = (max(same.items(), key=lambda one: _cards_known(one[1])) for same in copies.values())
    games = dict(sorted(fullest))
    repeated = [list(same.values()) for same in copies.values() if len(same) > 1]
    return Chosen(games, len(found), list(_notes(list(games.values()), repeated)))


def _identity(game: RecordedGame) -> Hashable:
    """What two records of one game share, whichever player wrote them, with suits or without."""
    names = [name.casefold() for name in game.players]
    outline = tuple(
        (names[deal.dealer], deal.starter.rank, frozenset(zip(names, deal.after, strict=False)))
        for deal in game.deals
    )
    if len(outline) >= _IDENTIFYING_DEALS:
        return outline
    return outline, tuple((d.scores, d.kept, d.thrown, d.plays) for d in game.deals)


def _cards_known(game: RecordedGame) -> int:
    """A card with its suit counts twice."""
    return sum(
        2 * sum(map(len, (*deal.kept, *deal.thrown, deal.plays))) - len(deal.unsuited)
        for deal in game.deals
    )


def _notes(games: list[RecordedGame], repeated: list[list[RecordedGame]]) -> Iterator[str]:
    doubles = [
        f"{second.where}: This game repeats another ({first.where}), and is counted once."
        for first, second, *_ in repeated
    ]
    for notes in doubles, [note for game in games for note in game.notes]:
        yield from notes[:_MOST_NOTES]
        if more := len(notes[_MOST_NOTES:]):
            yield f"There {'is' if more == 1 else 'are'} {more:,} more like that."
