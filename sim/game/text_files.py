"""A user's file as text, or as rows."""

import csv
import os
import re
from collections.abc import Iterator
from io import StringIO

from .errors import InputError
from .tokens import tidied

Row = tuple[int, list[str]]  # the number of its first line, and its cells


def decode(content: bytes) -> str:
    """Go by the byte order mark, or else take UTF-8, or else Windows-1252. Nothing is guessed."""
    from bs4.dammit import UnicodeDammit

    text = content and UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).unicode_markup
    return text or ""


def encodable(name: str) -> str:
    """A name from a file system or a command line may have bytes that are no letters: mark them."""
    return re.sub("[\ud800-\udfff]", "\N{REPLACEMENT CHARACTER}", name)


def read_at_most(path: str | os.PathLike[str], size: int) -> bytes:
    """A file's first bytes: one more than `size` if it is larger, so that it can be refused."""
    try:
        with open(os.path.expanduser(path), "rb") as file:
            return file.read(size + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', error)}.") from None


def table_rows(text: str) -> Iterator[Row]:
    """The rows of a spreadsheet that was saved as text."""
    lines = text[:20_000].splitlines()
    delimiter = max("\t;,|", key=lambda one: sum(one in line for line in lines))
    reader = csv.reader(StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    number = 1
    try:
        for row in reader:
            yield number, [" ".join(tidied(cell).strip("\x1a\0").split()) for cell in row]
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"Line {number} cannot be read as a row of a table: {error}.") from None
