"""What a file imports. One name can be imported alone, in a group or under another name, and a guard means them all."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from gitmem.guards.grammars import SCRIPTS, Grammar

if TYPE_CHECKING:
    from ast_grep_py import SgNode


class Import(NamedTuple):
    """One imported name."""

    parts: tuple[str, ...]
    node: SgNode
    alias: str | None = None

    def forbids(self, other: Import) -> bool:
        """Return whether another imports this or something in it. An alias counts only if this one has one."""
        return other.parts[: len(self.parts)] == self.parts and self.alias in (None, other.alias)


def imports_in(root: SgNode, grammar: Grammar) -> list[Import]:
    """Return the names that some code imports. There are none in a language that imports them only one by one."""
    kinds, read = _READERS.get(grammar.name, ((), _of_go))
    statements = root.find_all(any=[{"kind": kind} for kind in kinds]) if kinds else []
    return [one for statement in statements for one in read(statement)]


def _text(node: SgNode, field: str) -> str | None:
    child = node.field(field)
    return child.text() if child else None


def _of_python(statement: SgNode) -> Iterator[Import]:
    # `from a import b` is kept apart from `import a.b`, since a rule may ask for one form in place of the other.
    is_plain = statement.kind() == "import_statement"
    start = ("import",) if is_plain else ("from", _text(statement, "module_name") or "__future__")
    for node in statement.field_children("name"):
        yield Import((*start, *(_text(node, "name") or node.text()).split(".")), node, _text(node, "alias"))


def _of_go(spec: SgNode) -> Iterator[Import]:
    yield Import(((_text(spec, "path") or "")[1:-1],), spec, _text(spec, "name"))


def _of_a_script(statement: SgNode) -> Iterator[Import]:
    module = (_text(statement, "source") or "")[1:-1]
    for node in statement.find_all(kind="import_specifier"):
        yield Import((module, _text(node, "name") or ""), node, _text(node, "alias"))


def _of_rust(node: SgNode, start: tuple[str, ...] = ()) -> Iterator[Import]:
    path = [part for part in (_text(node, "path") or "").split("::") if part]
    if inner := node.field("argument") or node.field("list"):
        yield from _of_rust(inner, (*start, *path))
    elif node.kind() == "use_list":
        for child in node.children():
            if child.is_named() and "comment" not in child.kind():
                yield from _of_rust(child, start)
    else:
        alias = _text(node, "alias")
        parts = path if alias else node.text().split("::")
        yield Import((*start, *(part for part in parts if part not in ("", "self"))), node, alias)


_READERS: dict[str, tuple[tuple[str, ...], Callable[[SgNode], Iterator[Import]]]] = {
    "python": (("import_statement", "import_from_statement", "future_import_statement"), _of_python),
    "go": (("import_spec",), _of_go),
    "rust": (("use_declaration",), _of_rust),
    **dict.fromkeys(SCRIPTS, (("import_statement",), _of_a_script)),
}
