"""Markdown as a tree that the page builds its elements from. No HTML is ever made, so none can slip through.

A node is a text, or a list of a tag, its attributes and its children.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

Node = str | list[Any]

_DEEPEST = 40  # Elements below this are left out, and their text is kept.
_FRONT_MATTER = r"---\n(\w[\w-]*:.*?)\n---(?:\n|\Z)"
_FOLLOWED_LINK = r"(?i)https?://|mailto:"


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    return MarkdownIt("js-default")  # It has tables, and takes HTML for text.


def tree(text: str) -> list[Node]:
    """Return the blocks of a text."""
    front_matter = re.match(_FRONT_MATTER, text, re.DOTALL)
    if front_matter:
        return [["pre", {}, front_matter[1]], *_nodes(_parser().parse(text[front_matter.end() :]))]
    return _nodes(_parser().parse(text))


def without_markup(line: str) -> str:
    """Return one line of Markdown as it reads. Code keeps its backticks."""
    tokens = _flat(_parser().parseInline(line))
    return "".join(f"`{token.content}`" if token.type == "code_inline" else token.content for token in tokens)


def _flat(tokens: Iterable[Token]) -> Iterator[Token]:
    for token in tokens:
        if token.type == "inline":
            yield from token.children or ()
        elif not token.hidden:  # As the paragraphs of a tight list are.
            yield token


def _nodes(tokens: Iterable[Token]) -> list[Node]:
    blocks: list[Node] = []
    unclosed = [blocks]
    for token in _flat(tokens):
        if token.nesting < 0:
            unclosed.pop()
        elif token.nesting == 0:
            unclosed[-1].append(_leaf(token))
        elif len(unclosed) > _DEEPEST:
            unclosed.append(unclosed[-1])
        else:
            element = _element(token)
            unclosed[-1].append(element)
            unclosed.append(element)
    return blocks


def _element(token: Token) -> list[Any]:
    if token.type == "link_open":
        return _link(str(token.attrs["href"]))
    if token.type == "ordered_list_open":
        return ["ol", {"start": token.attrs.get("start")}]
    return [token.tag, {}]


def _link(address: str) -> list[Any]:
    """Return a link to the web, or else an element that only tells where it would lead."""
    if re.match(_FOLLOWED_LINK, address):
        return ["a", {"href": address, "title": address, "target": "_blank", "rel": "noreferrer"}]
    return ["span", {"class": "unlinked", "title": address}]


def _leaf(token: Token) -> Node:
    if token.type in ("fence", "code_block"):
        return ["pre", {}, token.content.removesuffix("\n")]
    if token.type == "code_inline":
        return ["code", {}, token.content]
    if token.type == "image":  # It is never loaded.
        return [*_link(str(token.attrs["src"])), f"[image: {token.content}]" if token.content else "[image]"]
    if token.type in ("hr", "hardbreak"):
        return [token.tag, {}]
    return "\n" if token.type == "softbreak" else token.content
