"""Finding definitions in a tree, from a table of a language's node types."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass

from tree_sitter import Node

from gitmem.code.syntax import Definition, name_of

# Kinds whose contents are statements. Their constants are local variables, and nobody's anchor.
_CALLABLE = ("function", "method")


def named(node: Node) -> list[str]:
    """The usual way to name a definition: by its `name` fields."""
    return [name_of(name) for name in node.children_by_field_name("name") if name.is_named]


@dataclass(frozen=True)
class Finder:
    """What the node types of a language mean. `kinds` may map a type to a function that decides for each node."""

    kinds: Mapping[str, str | Callable[[Node], str | None]]  # function, method, class, type, module or constant
    names: Callable[[Node], Iterable[str]] = named  # Several where one statement defines several things.
    scopes: Collection[str] = ()  # They qualify the names inside them without being anchors, as Rust's `impl`.
    bodies: Collection[str] = ()  # Nameless functions.
    wrappers: Collection[str] = ()  # Parents that belong to the definition, as `export` does.
    leading: Callable[[Node], bool] | None = None  # Earlier siblings that belong to it, as attributes do.

    def __call__(self, root: Node) -> Iterator[Definition]:
        stack = [(root, "", False)]
        while stack:
            node, scope, local = stack.pop()
            rule = self.kinds.get(node.type)
            kind = rule(node) if callable(rule) else rule
            if kind == "constant" and local:
                kind = None
            if kind or node.type in self.scopes:
                names = [scope + name for name in self.names(node) if name]
                if kind:
                    yield from (Definition(name, kind, self._extent(node)) for name in names)
                scope = f"{names[0]}." if names else scope
                local = kind in _CALLABLE
            local = local or node.type in self.bodies
            stack += [(child, scope, local) for child in reversed(node.named_children) if child.child_count]

    def _extent(self, node: Node) -> list[Node]:
        while (parent := node.parent) is not None and parent.type in self.wrappers:
            node = parent
        nodes = [node]
        before = node.prev_sibling if self.leading else None
        while self.leading and before is not None:
            if self.leading(before):
                nodes.insert(0, before)
            elif not before.is_extra:
                break
            before = before.prev_sibling
        return nodes
