"""Games from files, in either form."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..rule_files import RulesLike, load_rules
from ..rules import Rules
from ..text_files import decode
from .checking import RecordedGame, check_game
from .records import is_json, read_record, split_records
from .text import read_transcript
from .written import WrittenGame

MOST_RECORD_BYTES, MOST_RECORDED_DEALS = 30_000_000, 50_000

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


def _content(path: Any, room: int) -> bytes:
    try:
        with Path(os.path.expanduser(path)).open("rb") as file:
            return file.read(room + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def _written(sources: list[Source], rules: Rules | None) -> Iterator[WrittenGame]:
    contents, room = list[Any](), MOST_RECORD_BYTES
    for source in sources:
        contents.append(content := _content(source, room) if is_file(source) else source)
        if (room := room - (0 if isinstance(content, dict) else len(content))) < 0:  # pyright: ignore[reportArgumentType]
            raise InputError(
                f"The games are larger than the limit of {MOST_RECORD_BYTES:,} bytes in all."
            )
    for number, (source, content) in enumerate(zip(sources, contents, strict=True), 1):
        if isinstance(content, dict):
            yield read_record(content, rules, f"Record {number}")
            continue
        name, text = (str(source), decode(content)) if is_file(source) else ("", content)
        if is_json(text):
            yield from (read_record(one, rules, at) for at, one in split_records(text, name))
        else:
            yield from read_transcript(text, rules, name)


def read_games(sources: Sources, *, rules: RulesLike | None = None) -> list[RecordedGame]:
    """Read games that were written down, and check them against the rules.

    Args:
        sources: A file, a text of several lines, a record from `replay`, or a list of any of
            these. A file or a text holds transcripts or JSON records. The limit is 30 MB and
            50,000 deals in all.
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
    written, deals = [], 0
    for game in _written(listed_sources(sources), None if rules is None else load_rules(rules)):
        written.append(game)
        if (deals := deals + len(game.deals)) > MOST_RECORDED_DEALS:
            raise InputError(
                f"The games have more than the limit of {MOST_RECORDED_DEALS:,} deals in all."
            )
    if not written:
        raise InputError("There are no games here. A deal is such as: 0-0* 5 5 6 7 (2 K) cut 9")
    return [check_game(game) for game in written]
