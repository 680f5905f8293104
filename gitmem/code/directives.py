"""Code outside a definition that decides what it means, such as a shebang."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from tree_sitter import Node

from gitmem.code.syntax import Definition

Definitions = Callable[[Node], Iterable[Definition]]


def governed(find: Definitions, directives: Callable[[Node], Iterable[Node]]) -> Definitions:
    """Makes each directive of a file count towards every symbol in it."""

    def definitions(root: Node) -> Iterator[Definition]:
        governing = list(directives(root))
        return (found._replace(context=[*found.context, *governing]) for found in find(root))

    return definitions


def descendants(root: Node, kind: str, mark: bytes) -> Iterator[Node]:
    """The nodes of a type, in order. Only code that contains `mark` is searched."""
    stack = [root]
    while stack:
        node = stack.pop()
        if node.type == kind:
            yield node
        elif node.child_count and mark in (node.text or b""):
            stack += reversed(node.children)
