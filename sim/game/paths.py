"""Keeping this machine's folders, and so its user's name, out of what is stored or published."""

import os
import re
from pathlib import Path

# From the start of what may be an absolute path to the last separator on its line.
_FOLDERS = re.compile(r"(?<![\w.~:/\\])(?:[A-Za-z]:)?[/\\].*[/\\]")


def without_paths(text: str) -> str:
    """Rewrite each absolute path: relative to the current folder, or to `~`, or as a bare name."""
    if not (found := _FOLDERS.search(text)):
        return text
    start = found.start()
    # A folder's name may hold spaces or quotes, so only the disk can say where a path ends.
    ends = [start + separator.end() for separator in re.finditer(r"[/\\]+", found[0])]
    for end in reversed(ends[1:]):
        if os.path.isdir(text[start:end]):
            return text[:start] + _shortened(Path(text[start:end])) + without_paths(text[end:])
    return text[: ends[0]] + without_paths(text[ends[0] :])


def _shortened(folder: Path) -> str:
    folder, home = folder.resolve(), Path(os.path.expanduser("~")).resolve()
    bases = [(base, mark) for base, mark in ((Path.cwd(), ""), (home, "~/")) if base.name]
    for base, mark in sorted(bases, key=lambda pair: -len(pair[0].parts)):
        if folder.is_relative_to(base):
            return mark + "".join(f"{part}/" for part in folder.relative_to(base).parts)
    return ""
