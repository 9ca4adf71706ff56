"""A user's file as text."""

import re


def decode(content: bytes) -> str:
    """Go by the byte order mark, or else take UTF-8, or else Windows-1252. Nothing is guessed."""
    from bs4.dammit import UnicodeDammit

    text = content and UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).unicode_markup
    return text or ""


def encodable(name: str) -> str:
    """A name from a file system or a command line may have bytes that are no letters: mark them."""
    return re.sub("[\ud800-\udfff]", "\N{REPLACEMENT CHARACTER}", name)
