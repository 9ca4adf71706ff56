"""A user's file as text."""


def decode(content: bytes) -> str:
    """Go by the byte order mark, or else take UTF-8, or else Windows-1252. Nothing is guessed."""
    from bs4.dammit import UnicodeDammit

    text = content and UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).unicode_markup
    return text or ""
