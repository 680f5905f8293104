"""Go."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

import tree_sitter_go
from tree_sitter import Node

from gitmem.code.definitions import Finder, named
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
    text,
    unwrap,
    verbatim,
    without,
)

_DIRECTIVE = comment(rb"//(?:go:|export |extern |line )")
_GOVERNS_NEXT = rb"//(?:go:(?!generate|build)|export |extern )"
_FILE_DIRECTIVE = rb"//(?:go:(?:build|debug)|\s*\+build)\s"
_ESCAPE = rb"\\(?:x([0-9a-fA-F]{2})|([0-3][0-7]{2})|(?:u([0-9a-fA-F]{4})|U(000[0-9a-fA-F]{5}))|([abfnrtv\\'\"]))"
_CONTROLS = bytes.maketrans(b"abfnrtv", b"\a\b\f\n\r\t\v")
_SIGNATURES = ("function_declaration", "method_declaration", "func_literal", "function_type", "method_elem")


def _below(node: Node | None, kind: str) -> Iterator[Node]:
    waiting = [node] if node else []
    while waiting:
        node = waiting.pop()
        if node.type == kind:
            yield node
        waiting += reversed(node.named_children)


def _names(node: Node) -> list[str]:
    receiver = next(_below(node.child_by_field_name("receiver"), "type_identifier"), None)
    return [f"{name_of(receiver)}.{name}" if receiver else name for name in named(node) if name != "_"]


_FINDER = Finder(
    kinds={
        "function_declaration": "function",
        **dict.fromkeys(("method_declaration", "method_elem"), "method"),
        **dict.fromkeys(("type_spec", "type_alias"), "type"),
        **dict.fromkeys(("const_spec", "var_spec", "field_declaration"), "constant"),
    },
    names=_names,
    bodies=("func_literal",),
    wrappers=("var_declaration",),
    leading=lambda node: node.type == "comment" and bool(re.match(_GOVERNS_NEXT, text(node))),
)


def _implied(root: Node) -> Iterator[tuple[int, list[Part]]]:
    """For each constant, what its group gives it: the type and value that it repeats, and the value of `iota`."""
    for declaration in (node for node in root.named_children if node.type == "const_declaration"):
        repeated: list[Node] = []
        for index, spec in enumerate(operands(declaration)):
            own = [node for field in ("type", "value") if (node := spec.child_by_field_name(field))]
            repeated = own or repeated
            counts = any(any(_below(node, "iota")) for node in repeated)
            yield spec.id, [*([] if own else repeated), *[b"iota=%d" % index] * counts]


@lru_cache(maxsize=1)  # Every comment at the top of a file asks.
def _preamble(parent: Node) -> list[Node]:
    """The comments that are C code: those directly above `import "C"`."""
    found: list[Node] = []
    above: list[Node] = []
    for node in parent.named_children if b'"C"' in text(parent) else ():
        if above and node.start_point.row > above[-1].end_point.row + 1:
            above = []
        if node.type == "comment":
            above.append(node)
            continue
        if node.type.startswith("import_") and re.search(rb'(?m)^(import)?[\s(]*"C"', text(node)):
            found += above
        above = []
    return found


def _definitions(root: Node) -> Iterator[Definition]:
    # A build constraint says where code is compiled, not what it does, so it counts for the whole file only.
    header = [node for node in root.named_children if node.type == "comment" and text(node).startswith(b"//go:debug")]
    imports = [node for node in root.named_children if node.type == "import_declaration"]
    lists = [specs for node in imports for specs in _below(node, "import_spec_list")]
    c_code = [node for parent in (*lists, root) for node in _preamble(parent)]
    implied = dict(_implied(root))
    for definition in _FINDER(root):
        node = definition.nodes[-1]
        uses_c = c_code and re.search(rb"\bC\.", text(node))
        yield definition._replace(context=[*header, *implied.get(node.id, ()), *(c_code if uses_c else ())])


def _expected_output(node: Node) -> bool:
    """Whether a comment is what `go test` compares an example's output with."""
    function: Node | None = node
    while function is not None and function.type != "function_declaration":
        function = function.parent
    if function is None or not any(name.startswith("Example") for name in named(function)):
        return False
    return bool(re.search(rb"(?i)/[/*]\s*(unordered )?output:", text(function)[: node.end_byte - function.start_byte]))


def _comment(node: Node) -> Sequence[Part]:
    parent = node.parent
    if parent is None:
        return ()
    if parent.type in ("block", "statement_list"):
        return [text(node).rstrip()] if _expected_output(node) else _DIRECTIVE(node)
    if re.match(_FILE_DIRECTIVE, text(node)):
        # The older `+build` lines only repeat a `go:build` line, where there is one.
        repeats = b"+build" in text(node) and re.search(rb"(?m)^//go:build ", text(parent))
        return () if repeats else [b" ".join(text(node).split())]
    if parent.type in ("source_file", "import_spec_list") and node in _preamble(parent):
        return [text(node).rstrip()]
    return _DIRECTIVE(node)


def _unescape(match: re.Match[bytes]) -> bytes:
    if match[1] or match[2]:
        return bytes([int(match[1], 16) if match[1] else int(match[2], 8)])
    if match[5]:
        return match[5].translate(_CONTROLS)
    return chr(int(match[3] or match[4], 16)).encode(errors="surrogatepass")


def _string(node: Node) -> Sequence[Part]:
    if node.has_error:
        return verbatim(node)
    content = text(node)[1:-1]
    return [literal(content if node.type == "raw_string_literal" else re.sub(_ESCAPE, _unescape, content))]


def _declaration(node: Node) -> Sequence[Part]:
    """Each specification says what it declares, so a group of them reads like one after another."""
    return keep(node) if node.has_error else node.named_children


def _imports(node: Node) -> Sequence[Part]:
    """In any order, since gofmt sorts them."""
    return keep(node) if node.has_error else sorted(node.named_children, key=lambda spec: text(spec).split())


def _signature(node: Node) -> Sequence[Part]:
    """One nameless result needs no parentheses, and neither does none."""
    result = node.child_by_field_name("result")
    if node.has_error or result is None or result.type != "parameter_list":
        return keep(node)
    types = [part for declaration in operands(result) for part in operands(declaration)]
    parts: list[Part] = []
    for part in children(node):
        parts += types if part == result and len(types) < 2 else [part]
    return group(node.type, parts)


def _parenthesized_type(node: Node) -> Sequence[Part]:
    """The grammar cannot always tell `(*T)(x)` from `*T(x)`, and nests the arrows of channel types wrongly."""
    matters = node.parent and node.parent.type in ("type_conversion_expression", "channel_type")
    return keep(node) if matters else unwrap(node)


def _for_clause(node: Node) -> Sequence[Part]:
    """`for ; ok; {` is `for ok {`."""
    clauses = [node.child_by_field_name(field) for field in ("initializer", "condition", "update")]
    if node.has_error:
        return keep(node)
    return group(node.type, (clause or b";" for clause in clauses)) if clauses[0] or clauses[2] else operands(node)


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
