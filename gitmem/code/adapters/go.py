"""Go."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

import tree_sitter_go
from tree_sitter import Node

from gitmem.code.definitions import Finder, named
from gitmem.code.directives import descendants
from gitmem.code.literals import comment, literal, number
from gitmem.code.syntax import (
    Definition,
    Part,
    Rule,
    SyntaxAdapter,
    children,
    drop,
    group,
    keep,
    name_of,
    operands,
    parent_type,
    text,
    unwrap,
    verbatim,
    without,
)

# Comments that the toolchain acts on: all of them, those about the next declaration, and those about the whole file.
_ANY_DIRECTIVE = rb"//(?:go:|export |extern |line )"
_DECLARATION_DIRECTIVE = rb"//(?:go:(?!generate|build)|export |extern )"
_FILE_DIRECTIVE = rb"//(?:go:(?:build|debug)|\s*\+build)\s"
_EXAMPLE_OUTPUT = rb"(?i)/[/*]\s*(unordered )?output:"
_IMPORT_OF_C = rb'(?m)^(import)?[\s(]*"C"'

_ESCAPE = re.compile(
    rb"""\\(?:
        x(?P<hex>[0-9a-fA-F]{2})
      | (?P<octal>[0-3][0-7]{2})
      | u(?P<short>[0-9a-fA-F]{4})
      | U(?P<long>000[0-9a-fA-F]{5})
      | (?P<character>[abfnrtv\\'"])
    )""",
    re.VERBOSE,
)
_CONTROLS = bytes.maketrans(b"abfnrtv", b"\a\b\f\n\r\t\v")
_SIGNATURES = ("function_declaration", "method_declaration", "func_literal", "function_type", "method_elem")


def _names(node: Node) -> list[str]:
    """Return the names that a node defines. A method is named for its receiver's type."""
    names = [name for name in named(node) if name != "_"]
    receiver = node.child_by_field_name("receiver")
    receiver_type = receiver and next(descendants(receiver, "type_identifier"), None)
    if receiver_type:
        return [f"{name_of(receiver_type)}.{name}" for name in names]
    return names


def _is_declaration_directive(node: Node) -> bool:
    return node.type == "comment" and re.match(_DECLARATION_DIRECTIVE, text(node)) is not None


_FINDER = Finder(
    kinds={
        "function_declaration": "function",
        "method_declaration": "method",
        "method_elem": "method",
        "type_spec": "type",
        "type_alias": "type",
        "const_spec": "constant",
        "var_spec": "constant",
        "field_declaration": "constant",
    },
    names=_names,
    bodies=("func_literal",),
    wrappers=("var_declaration",),
    leading=_is_declaration_directive,
)


def _definitions(root: Node) -> Iterator[Definition]:
    """Yield the definitions, each with the file's debug settings, what its group implies, and the C code it may use."""
    # A build constraint says where code is compiled, not what it does, so it counts for the whole file only.
    settings: list[Part] = []
    implied: dict[int, list[Part]] = {}
    c_code: list[Node] = []
    for node in root.named_children:
        if node.type == "comment" and text(node).startswith(b"//go:debug"):
            settings.append(node)
        elif node.type == "const_declaration":
            implied.update(_implied_by_group(node))
        elif node.type == "import_declaration":
            for imports in descendants(node, "import_spec_list"):
                c_code += _c_preamble(imports)
    c_code += _c_preamble(root)

    for definition in _FINDER(root):
        node = definition.nodes[-1]
        context = settings + implied.get(node.id, [])
        if c_code and re.search(rb"\bC\.", text(node)):
            context += c_code
        yield definition._replace(context=context)


def _implied_by_group(declaration: Node) -> dict[int, list[Part]]:
    """Return, by node id, what a group gives each constant: the type and value that it repeats, and `iota`'s value."""
    implied: dict[int, list[Part]] = {}
    in_force: list[Node] = []
    for index, spec in enumerate(operands(declaration)):
        written = [node for node in (spec.child_by_field_name("type"), spec.child_by_field_name("value")) if node]
        parts: list[Part] = []
        if written:
            in_force = written
        else:
            parts += in_force
        if any(any(descendants(node, "iota")) for node in in_force):
            parts.append(b"iota=%d" % index)
        implied[spec.id] = parts
    return implied


@lru_cache(maxsize=1)  # Every comment at the top of a file asks.
def _c_preamble(parent: Node) -> list[Node]:
    """Return the comments among a node's children that are C code: those directly above `import "C"`."""
    if b'"C"' not in text(parent):
        return []
    preamble: list[Node] = []
    above: list[Node] = []
    for node in parent.named_children:
        if above and node.start_point.row > above[-1].end_point.row + 1:
            above = []
        if node.type == "comment":
            above.append(node)
            continue
        if node.type.startswith("import_") and re.search(_IMPORT_OF_C, text(node)):
            preamble += above
        above = []
    return preamble


def _is_expected_output(node: Node) -> bool:
    """Return whether a comment is what `go test` compares an example's output with."""
    function: Node | None = node
    while function is not None and function.type != "function_declaration":
        function = function.parent
    if function is None or not any(name.startswith("Example") for name in named(function)):
        return False
    up_to_comment = text(function)[: node.end_byte - function.start_byte]
    return re.search(_EXAMPLE_OUTPUT, up_to_comment) is not None


_directive = comment(_ANY_DIRECTIVE)


def _comment(node: Node) -> Sequence[Part]:
    """A comment counts if it is a directive, an example's output or C code."""
    parent, source = node.parent, text(node)
    if parent is None:
        return ()
    if parent.type in ("block", "statement_list"):
        return [source.rstrip()] if _is_expected_output(node) else _directive(node)
    if re.match(_FILE_DIRECTIVE, source):
        if b"+build" in source and re.search(rb"(?m)^//go:build ", text(parent)):
            return ()  # The older `+build` lines only repeat a `go:build` line, where there is one.
        return [b" ".join(source.split())]
    if parent.type in ("source_file", "import_spec_list") and node in _c_preamble(parent):
        return [source.rstrip()]
    return _directive(node)


def _unescape(match: re.Match[bytes]) -> bytes:
    if match["hex"]:
        return bytes([int(match["hex"], 16)])
    if match["octal"]:
        return bytes([int(match["octal"], 8)])
    if match["character"]:
        return match["character"].translate(_CONTROLS)
    code_point = int(match["short"] or match["long"], 16)
    return chr(code_point).encode(errors="surrogatepass")


def _string(node: Node) -> Sequence[Part]:
    """A string is its value, whether it is raw or escaped."""
    if node.has_error:
        return verbatim(node)
    content = text(node)[1:-1]
    if node.type != "raw_string_literal":
        content = _ESCAPE.sub(_unescape, content)
    return [literal(content)]


def _declaration(node: Node) -> Sequence[Part]:
    """Each specification says what it declares, so a group of them reads like one after another."""
    return keep(node) if node.has_error else node.named_children


def _imports(node: Node) -> Sequence[Part]:
    """Imports come in any order, since gofmt sorts them."""
    if node.has_error:
        return keep(node)
    return sorted(node.named_children, key=lambda spec: text(spec).split())


def _signature(node: Node) -> Sequence[Part]:
    """One nameless result needs no parentheses, and neither does none."""
    results = node.child_by_field_name("result")
    if node.has_error or results is None or results.type != "parameter_list":
        return keep(node)
    names_and_types: list[Node] = []
    for result in operands(results):
        names_and_types += operands(result)
    parts: list[Part] = []
    for part in children(node):
        if part == results and len(names_and_types) <= 1:
            parts += names_and_types
        else:
            parts.append(part)
    return group(node.type, parts)


def _parenthesized_type(node: Node) -> Sequence[Part]:
    """The grammar cannot always tell `(*T)(x)` from `*T(x)`, and nests the arrows of channel types wrongly."""
    if parent_type(node) in ("type_conversion_expression", "channel_type"):
        return keep(node)
    return unwrap(node)


def _for_clause(node: Node) -> Sequence[Part]:
    """`for ; ok; {` is `for ok {`."""
    if node.has_error:
        return keep(node)
    initializer, condition, update = map(node.child_by_field_name, ("initializer", "condition", "update"))
    if not initializer and not update:
        return operands(node)
    return group(node.type, [initializer or b";", condition or b";", update or b";"])


_RULES: dict[str, Rule] = {
    "ERROR": verbatim,
    "comment": _comment,
    "parenthesized_expression": unwrap,
    "parenthesized_type": _parenthesized_type,
    "for_clause": _for_clause,
    "import_spec_list": _imports,
    "const_declaration": without("(", ")"),
    "statement_list": children,
    **dict.fromkeys((",", ";", "empty_statement"), drop),
    **dict.fromkeys(("var_declaration", "var_spec_list", "type_declaration", "import_declaration"), _declaration),
    **dict.fromkeys(("interpreted_string_literal", "raw_string_literal"), _string),
    **dict.fromkeys(("int_literal", "float_literal", "imaginary_literal"), number),
    **dict.fromkeys(_SIGNATURES, _signature),
}

ADAPTER = SyntaxAdapter(tree_sitter_go.language, _definitions, _RULES)
