"""Code outside a definition that decides what it means, such as a shebang."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from tree_sitter import Node

from gitmem.code.syntax import Definition, FindDefinitions, text


def governed(find: FindDefinitions, directives: Callable[[Node], Iterable[Node]]) -> FindDefinitions:
    """Return a finder like `find`, for which each directive of a file counts towards every symbol in it."""

    def definitions(root: Node) -> Iterator[Definition]:
        governing = list(directives(root))
        for definition in find(root):
            yield definition._replace(context=[*definition.context, *governing])

    return definitions


def descendants(root: Node, node_type: str, containing: bytes = b"") -> Iterator[Node]:
    """Yield the outermost nodes of a type, in order. To save time, only code with `containing` in it is searched."""
    stack = [root]
    while stack:
        node = stack.pop()
        if node.type == node_type:
            yield node
        elif node.child_count and containing in text(node):
            stack += reversed(node.children)
