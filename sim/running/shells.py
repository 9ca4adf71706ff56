"""Command lines as this system's shells take them."""

import re
import shlex
import sys
from collections.abc import Iterable
from glob import glob

_PLAIN = re.compile(r"[\w./:\\=+-]+")
# A position such as 100-91* has a star too, but no suffix.
_PATTERN = re.compile(r".*[*?].*\.[a-zA-Z]\w*")


def command_line(words: Iterable[str]) -> str:
    """Some words as a command to paste into a shell."""
    return " ".join(map(_windows_word if sys.platform == "win32" else shlex.quote, words))


def _windows_word(word: str) -> str:
    """Double quotes are the only ones that cmd.exe and PowerShell share."""
    if _PLAIN.fullmatch(word):
        return word
    # Backslashes before a quote would escape it, and a doubled quote stands for one.
    return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""') + '"'


def expand_wildcards(words: Iterable[str]) -> list[str]:
    """Put the files that it matches in place of a word such as `*.py`, as Windows does not."""

    def matches(word: str) -> list[str]:
        return sorted(glob(word.replace("[", "[[]"))) if _PATTERN.fullmatch(word) else []

    return [name for word in words for name in matches(word) or [word]]
