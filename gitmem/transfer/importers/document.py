"""A file of prose as its front matter and its blocks, each with the lines that it stands on."""

from __future__ import annotations

import re
import textwrap
from functools import cached_property
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from gitmem.anchors.rule_text import blank, visible
from gitmem.clients import front_matter
from gitmem.transfer.imported import Heading
from gitmem.transfer.managed_block import block_span

# A heading of reStructuredText: a line of text over a line of one mark, and perhaps under one too.
_RST_HEADING = r"(?m)^(?P<over>[=~^*#+-]{3,}\n)? ?(?P<title>\S.*)\n(?P<mark>[=~^*#+\"'-])(?P=mark){2,}[ \t]*$"
_SHORT_FILE = 20  # Lines. In such a file, any section may happen to be the longest.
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
        block_span(text, name)  # It refuses markers that are not a pair.
        text = visible(_with_markdown_headings(text) if name.endswith(".rst") else text)
        self.fields: dict[str, str] = {}
        top = re.match(front_matter.PATTERN, text)
        if top:
            self.fields = front_matter.fields(top["fields"])
            text = blank(top[0]) + text[top.end() :]
        self.lines = text.split("\n")
        self.blocks = SyntaxTreeNode(_PARSER.parse(text)).children

    @cached_property
    def title(self) -> Heading | None:
        """The first heading of the top level, if most of the file stands under it."""
        found = [block for block in self.blocks if block.type == "heading" and block.tag == "h1"]
        starts = [*(span(block).start for block in found), len(self.lines)]
        if not found or (len(found) > 1 and 2 * (starts[1] - starts[0]) < len(self.lines) + _SHORT_FILE):
            return None
        return Heading(starts[0] + 1, inline(found[0]))

    def source(self, first: SyntaxTreeNode, last: SyntaxTreeNode | None = None) -> str:
        """Return the Markdown of one block, or of all from `first` to `last`, without their common indentation."""
        lines = self.lines[span(first).start : span(last or first).stop]
        return textwrap.dedent("\n".join(line.rstrip() for line in lines)).strip("\n")


def _with_markdown_headings(text: str) -> str:
    """Return reStructuredText with `#` headings, on the same lines. The rest of it reads well enough as Markdown."""
    levels: dict[tuple[bool, str], int] = {}

    def rewrite(heading: re.Match[str]) -> str:
        level = levels.setdefault((bool(heading["over"]), heading["mark"]), len(levels) + 1)
        return f"{blank(heading['over'] or '')}{'#' * level} {heading['title']}\n"

    return re.sub(_RST_HEADING, rewrite, text)


def span(node: SyntaxTreeNode) -> BlockLines:
    """Return the lines that a block stands on."""
    start, stop = node.map or (0, 0)
    return BlockLines(start, stop)


def inline(node: SyntaxTreeNode) -> str:
    """Return the text of a heading, a paragraph or a table's cell."""
    return node.children[0].content if node.children else ""
