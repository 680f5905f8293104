"""What a JavaScript or TypeScript file imports and exports, with ES modules and with CommonJS."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from tree_sitter import Node

from gitmem.code.syntax import operands
from gitmem.graph.facts import HERE, WHOLE, Ref
from gitmem.graph.scan.scopes import FileScan

NAME_NODES = ("identifier", "shorthand_property_identifier_pattern", "shorthand_property_identifier")
_COMMONJS_EXPORT = re.compile(r"(?:module\.)?exports(?:\.(?P<name>[\w$]+))?")


class ModuleSyntax:
    """Adds imports and exports to a file's scan. `calls` are the file's calls with a single string as argument."""

    def __init__(self, file: FileScan, calls: Iterable[Node]) -> None:
        self._file = file
        self._loaded: dict[int, str] = {}  # The module of each `require()` and `import()`, by the id of its node.
        for call in calls:
            module = self._module_loaded_by(call)
            if module:
                self._loaded[call.id] = module
                file.imports.append((module, ()))

    # ES modules

    def read_import(self, statement: Node) -> None:
        """Bind the names of an `import` statement."""
        file = self._file
        file.skip(statement)
        clauses = [clause for clause in operands(statement) if clause.type.endswith("_clause")]
        # In TypeScript's `import name = require("module")`, the clause has the source.
        module = self._source_of(statement) or "".join(map(self._source_of, clauses))
        if not module:
            return
        file.imports.append((module, ()))
        for clause in clauses:
            for part in operands(clause):
                if part.type == "identifier":
                    names = ("default",) if clause.type == "import_clause" else ()
                    file.bind_import(part, (module, names))
                elif part.type == "namespace_import":
                    file.bind_import(part.children[-1], (module, ()))
                for name, alias in _specifiers(part):
                    file.bind_import(alias, (module, (file.text(name),)))

    def read_export(self, statement: Node) -> None:
        """Note what an `export` statement offers under another name than that of its definition."""
        file = self._file
        parts = {child.type: child for child in statement.children}
        self._export_value(statement, parts)
        module = self._source_of(statement)
        if module:
            file.imports.append((module, ()))
            if "*" in parts:
                file.stars.append(module)
            if "namespace_export" in parts:  # `export * as name from "module"`
                file.exports[file.text(parts["namespace_export"].children[-1])] = [(module, ())]
        if "export_clause" not in parts:
            return
        for name, alias in _specifiers(parts["export_clause"]):
            if module:
                ref = (module, (file.text(name),))
                file.exports[file.text(alias)] = [ref]
                file.imports.append(ref)
            else:
                file.exports[file.text(alias)] = file.refs(name.start_byte)

    def _export_value(self, statement: Node, parts: dict[str, Node]) -> None:
        """Read `export default ...`, and TypeScript's `export = name`."""
        value = statement.child_by_field_name("value")
        if value is None and "=" in parts:
            value = parts.get("identifier")
        declaration = statement.child_by_field_name("declaration")
        declared_name = declaration.child_by_field_name("name") if declaration else None
        if value and value.type == "identifier":
            self._export_alias("default" if "default" in parts else WHOLE, value)
        elif "default" in parts and declared_name:
            self._file.exports["default"] = [(HERE, (self._file.text(declared_name),))]
        elif not value and not declaration:  # A mere list of names.
            self._file.skip(statement)

    def _source_of(self, node: Node) -> str:
        source = node.child_by_field_name("source")
        return self._unquoted(source) if source else ""

    def _unquoted(self, string: Node) -> str:
        return self._file.text(string)[1:-1]

    # CommonJS

    def required(self, value: Node | None) -> Ref | None:
        """Return what `require("m").a.b` or `await import("m")` stands for, or None for any other value."""
        names: list[str] = []
        while value is not None:
            if value.id in self._loaded:
                return self._loaded[value.id], tuple(names)
            member = value.child_by_field_name("property")
            if member:
                names.insert(0, self._file.text(member))
                value = value.child_by_field_name("object")
            elif value.type in ("await_expression", "parenthesized_expression"):
                value = next(iter(operands(value)), None)
            else:
                break
        return None

    def read_assignment(self, assignment: Node) -> None:
        """Note what an assignment exports, if it is one to `module.exports` or to a member of that."""
        file = self._file
        left, value = assignment.child_by_field_name("left"), assignment.child_by_field_name("right")
        exported = _COMMONJS_EXPORT.fullmatch(file.text(left)) if left else None
        while value is not None and value.type == "assignment_expression":
            value = value.child_by_field_name("right")
        if exported is None or value is None:
            return
        name = exported["name"] or WHOLE
        if not self._export_alias(name, value):
            # After `var app = module.exports = {}`, members are defined under the variable's name.
            variable = assignment.parent.child_by_field_name("name") if assignment.parent else None
            symbol = file.text(variable) if variable else exported.group()
            file.exports[name] = [(HERE, (symbol,))]
        if name == WHOLE and value.type == "object":
            for member in operands(value):
                key = member.child_by_field_name("key") or member
                self._export_alias(file.text(key).strip("'\""), member.child_by_field_name("value") or member)

    def _module_loaded_by(self, call: Node) -> str | None:
        function, arguments = call.child_by_field_name("function"), call.child_by_field_name("arguments")
        if function and arguments and self._file.text(function) in ("require", "import"):
            return self._unquoted(operands(arguments)[0])
        return None

    def _export_alias(self, name: str, value: Node) -> bool:
        """Export a value if it is only another name for something, which is no use of it. Return whether it is."""
        required = self.required(value)
        if required:
            self._file.exports[name] = [required]
            return True
        if value.type in NAME_NODES or value.type == "member_expression":
            self._file.exports[name] = self._file.refs(value.start_byte)
            self._file.skip(value)
            return True
        return False


def _specifiers(braces: Node) -> Iterator[tuple[Node, Node]]:
    """Yield each name in `{a, b as c}` with its alias, which is the name itself if it has none."""
    for specifier in braces.named_children:
        name = specifier.child_by_field_name("name")
        if name:
            yield name, specifier.child_by_field_name("alias") or name
