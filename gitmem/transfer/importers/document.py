"""A Markdown file as its front matter and its blocks, each with the lines that it stands on."""

from __future__ import annotations

import re
import textwrap
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from gitmem.clients import front_matter
from gitmem.transfer.managed_block import block_span

# A fenced code block, up to its closing fence or the end of the text. It needs the multiline flag.
FENCE = r"^[ \t]*(?P<fence>`{3,}+|~{3,}+)[^`\n]*\n(?s:.*?)(?:^[ \t]*(?P=fence)[`~]*|\Z)"
# What a reader never sees. The named groups are matched only so that they are kept.
_UNSEEN = re.compile(
    rf"(?P<code>{FENCE}|`[^`\n]+`)"
    r"|<!--(?s:.*?)-->"
    r"|(?P<unclosed><!--(?s:.*))"  # In one piece, or each later opening would be searched to the end again.
    r"|^[ \t]*</?[A-Za-z][^<>\n:@]*>[ \t]*$",  # A tag on a line of its own, which only wraps others.
    re.MULTILINE,
)
# Only blocks are needed, and the inline rules are slow on long runs of brackets.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table").disable("inline")


class BlockLines(NamedTuple):
    """The lines of a block, as the bounds of a slice of `Document.lines`."""

    start: int
    stop: int


class Document:
    """A parsed file, without its comments and without the block that gitmem itself exported to it.

    What is left out is blanked, so that lines keep their numbers. `fields` holds the front matter.
    """

    def __init__(self, name: str, text: str) -> None:
        text = text.replace("\xa0", " ")  # As pasted from a web page, where it would unmake a list.
        exported = block_span(text, name)
        if exported:
            start, end = exported
            text = text[:start] + blank(text[start:end]) + text[end:]
        self.fields: dict[str, str] = {}
        top = re.match(front_matter.PATTERN, text)
        if top:
            self.fields = front_matter.fields(top["fields"])
            text = blank(top[0]) + text[top.end() :]
        text = _UNSEEN.sub(lambda match: match["code"] or match["unclosed"] or blank(match[0]), text)
        self.lines = text.split("\n")
        self.blocks = SyntaxTreeNode(_PARSER.parse(text)).children

    def source(self, first: SyntaxTreeNode, last: SyntaxTreeNode | None = None) -> str:
        """Return the Markdown of one block, or of all from `first` to `last`, without their common indentation."""
        lines = self.lines[span(first).start : span(last or first).stop]
        return textwrap.dedent("\n".join(line.rstrip() for line in lines)).strip("\n")


def blank(text: str) -> str:
    """Return only the line breaks of a text."""
    return "\n" * text.count("\n")


def span(node: SyntaxTreeNode) -> BlockLines:
    """Return the lines that a block stands on."""
    start, stop = node.map or (0, 0)
    return BlockLines(start, stop)


def inline(node: SyntaxTreeNode) -> str:
    """Return the text of a heading, a paragraph or a table's cell."""
    return node.children[0].content if node.children else ""
