"""A user's Markdown as blocks. Its headings join the report's, and its pictures become figures."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from ...sim.game.errors import InputError
from .blocks import Block, Exhibit, Heading, Prose
from .text import printable

_PICTURES = ".png", ".jpg", ".jpeg", ".svg"
_PICTURE_LINE = re.compile(r"\s*!\[.*\]\(.*\)\s*")
# Without `html`, a tag in the text stays text.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])


def _words(node: SyntaxTreeNode) -> str:
    if node.children:
        return "".join(map(_words, node.children))
    return " " if node.type.endswith("break") else node.content


def _tree(node: SyntaxTreeNode) -> dict[str, Any]:
    if node.type == "image":
        raise InputError(f"The picture {node.attrs['src']} needs a line to itself.")
    children = list(map(_tree, node.children))
    return {"type": node.type, "text": _words(node), "children": children, **node.attrs}


def _picture(node: SyntaxTreeNode, folder: Path) -> Exhibit:
    name = unquote(str(node.attrs["src"]))
    if (path := folder / name).suffix.lower() not in _PICTURES or not path.is_file():
        raise InputError(f"The picture {name} is not a PNG, JPEG or SVG file in {folder}.")
    return Exhibit(caption=_words(node), figure=path)


def _nodes(lines: list[str]) -> list[SyntaxTreeNode]:
    return SyntaxTreeNode(_PARSER.parse("\n".join(lines))).children


def blocks_of(markdown: str, folder: Path) -> Iterator[Block]:
    """The text's highest headings come just below the report's title. Pictures are in `folder`."""
    lines = printable(markdown.replace("\r\n", "\n").replace("\r", "\n")).split("\n")
    for node in _nodes(lines):
        for k in range(*node.map) if node.type == "paragraph" and node.map else ():
            if _PICTURE_LINE.fullmatch(lines[k]):  # It becomes a paragraph of its own.
                lines[k] = f"\n{lines[k].strip()}\n"
    nodes = _nodes(lines := "\n".join(lines).split("\n"))
    highest = min((int(node.tag[1]) for node in nodes if node.type == "heading"), default=1)
    starts = [0, *((node.map or [0])[0] for node in nodes[1:]), len(lines)]
    for node, start, next_start in zip(nodes, starts, starts[1:], strict=False):
        first, end = node.map or (start, next_start)
        inside = node.children[0].children if node.type == "paragraph" else []
        if node.type == "heading":
            yield Heading(_words(node), min(6, int(node.tag[1]) - highest + 2))
        elif [one.type for one in inside] == ["image"]:
            yield _picture(inside[0], folder)
        else:
            html = _PARSER.renderer.render(node.to_tokens(), _PARSER.options, {})
            yield Prose("\n".join(lines[first:end]).rstrip(), html, [_tree(node)])
        # What the parser keeps out of its tree is the definitions of links, which Markdown needs.
        if definitions := "\n".join(lines[start:first] + lines[end:next_start]).strip():
            yield Prose(definitions, "", [])
