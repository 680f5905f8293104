"""A Markdown file as its front matter and its blocks, each with the lines that it stands on."""

from __future__ import annotations

import re
import textwrap

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from gitmem.transfer.rule_files import block_span

FENCE = r"^[ \t]*(?P<fence>`{3,}+|~{3,}+)[^`\n]*\n(?s:.*?)(?:^[ \t]*(?P=fence)[`~]*|\Z)"
# Code comes first, and is kept. The rest is what a reader never sees: comments, and tags that only wrap others.
# What follows an unclosed comment is kept in one piece, or each later opening would be searched to the end again.
_UNSEEN = re.compile(
    rf"(?m)(?P<code>{FENCE}|`[^`\n]+`)|<!--(?s:.*?)-->|(?P<unclosed><!--(?s:.*))|^[ \t]*</?[A-Za-z][^<>\n:@]*>[ \t]*$"
)
_FRONT_MATTER = re.compile(
    r"\s*---+[ \t]*\n((?:[ \t]*(?:#.*)?\n)*[ \t]*[\w-]+[ \t]*:(?s:.*?))\n(?:---+|\.\.\.)[ \t]*$", re.M
)
# Only blocks are needed, and the inline rules are slow on long runs of brackets.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table").disable("inline")


def blank(text: str) -> str:
    return "\n" * text.count("\n")


class Document:
    """What is left out is blanked, so that lines keep their numbers."""

    def __init__(self, name: str, text: str) -> None:
        text = text.replace("\xa0", " ")  # As pasted from a web page, where it would unmake a list.
        if span := block_span(text, name):
            text = text[: span[0]] + blank(text[span[0] : span[1]]) + text[span[1] :]
        self.fields: dict[str, str] = {}
        if front := _FRONT_MATTER.match(text):
            self.fields = _fields(front[1])
            text = blank(front[0]) + text[front.end() :]
        text = _UNSEEN.sub(lambda match: match["code"] or match["unclosed"] or blank(match[0]), text)
        self.lines = text.split("\n")
        self.blocks = SyntaxTreeNode(_PARSER.parse(text)).children

    def source(self, first: SyntaxTreeNode, last: SyntaxTreeNode | None = None) -> str:
        lines = self.lines[span(first)[0] : span(last or first)[1]]
        return textwrap.dedent("\n".join(line.rstrip() for line in lines)).strip("\n")


def span(node: SyntaxTreeNode) -> tuple[int, int]:
    return node.map or (0, 0)


def inline(node: SyntaxTreeNode) -> str:
    """The text of a heading, a paragraph or a table's cell."""
    return node.children[0].content if node.children else ""


def _fields(front: str) -> dict[str, str]:
    """Each key's value as it is written. This is seldom valid YAML: Cursor leaves `globs: *.py` unquoted."""
    parts = re.split(r"(?m)^[ \t]*([A-Za-z][\w-]*)[ \t]*:", re.sub(r"(?m)(?:^|[ \t])#.*", "", front))
    return {key.lower(): value.strip() for key, value in zip(parts[1::2], parts[2::2], strict=True)}
