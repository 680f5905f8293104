"""Finding definitions in a tree, from a table of a language's node types."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass

from tree_sitter import Node

from gitmem.code.outline import SymbolKind
from gitmem.code.syntax import Definition, name_of

# The kind of symbol that a type of node defines, or a function that decides for each node. None is no definition.
KindRule = SymbolKind | Callable[[Node], SymbolKind | None]

# Kinds whose contents are statements. Their constants are local variables, and nobody's anchor.
_CALLABLE = ("function", "method")


def named(node: Node) -> list[str]:
    """Return the text of a node's `name` fields, which is the usual way to name a definition."""
    return [name_of(name) for name in node.children_by_field_name("name") if name.is_named]


@dataclass(frozen=True)
class Finder:
    """What the node types of a language mean. Call it with the root of a tree to get the definitions there."""

    kinds: Mapping[str, KindRule]
    names: Callable[[Node], Iterable[str]] = named  # Several where one statement defines several things.
    scopes: Collection[str] = ()  # They qualify the names inside them without being anchors, as Rust's `impl`.
    bodies: Collection[str] = ()  # Nameless functions.
    wrappers: Collection[str] = ()  # Parents that belong to the definition, as `export` does.
    leading: Callable[[Node], bool] | None = None  # Earlier siblings that belong to it, as attributes do.

    def __call__(self, root: Node) -> Iterator[Definition]:
        """Yield the definitions in source order, each before those inside it."""
        stack = [(root, "", False)]
        while stack:
            node, prefix, in_function = stack.pop()
            rule = self.kinds.get(node.type)
            kind = rule(node) if callable(rule) else rule
            if kind == "constant" and in_function:
                kind = None
            if kind or node.type in self.scopes:
                names = [prefix + name for name in self.names(node) if name]
                if kind:
                    for name in names:
                        yield Definition(name, kind, self._extent(node))
                if names:
                    prefix = f"{names[0]}."
                in_function = kind in _CALLABLE
            in_function = in_function or node.type in self.bodies
            stack += [(child, prefix, in_function) for child in reversed(node.named_children) if child.child_count]

    def _extent(self, node: Node) -> list[Node]:
        """Return the nodes that make up a definition: its outermost wrapper, after the siblings that lead it."""
        parent = node.parent
        while parent is not None and parent.type in self.wrappers:
            node, parent = parent, parent.parent
        nodes = [node]
        if self.leading is None:
            return nodes
        before = node.prev_sibling
        while before is not None:
            if self.leading(before):
                nodes.insert(0, before)
            elif not before.is_extra:
                break
            before = before.prev_sibling
        return nodes
