"""Python."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

import tree_sitter_python
from tree_sitter import Node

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

_SCOPES = {"function_definition": "function", "class_definition": "class"}
_STRINGS = ("string", "concatenated_string")
_SEQUENCES = ("pattern_list", "tuple_pattern", "list_pattern", "list_splat_pattern")
_ESCAPE = r"""\\(?:[\n\\'"abfnrtv]|[0-3]?[0-7]{1,2}|x[0-9a-fA-F]{2}%s)"""
_TEXT_ESCAPES = r"|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|N\{[\w -]+\}"


def _definitions(parent: Node, scope: str = "", in_function: bool = False) -> Iterator[Definition]:
    for outer in parent.named_children:
        node = outer.child_by_field_name("definition") or outer
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if node.type in _SCOPES and name and body:
            yield Definition(scope + name_of(name), _SCOPES[node.type], [outer])
            yield from _definitions(body, f"{scope}{name_of(name)}.", node.type == "function_definition")
        elif node.type in ("expression_statement", "assignment", "augmented_assignment", "type_alias_statement"):
            if not in_function:
                yield from (
                    Definition(scope + target, "constant", [outer], _conditions(outer)) for target in _assigned(node)
                )
        elif node.type.endswith(("_statement", "_clause", "block", "ERROR")):
            yield from _definitions(node, scope, in_function)


def _conditions(node: Node) -> list[Part]:
    """The branches that an assignment is in, which decide what value its name gets."""
    parts: list[Part] = []
    while (parent := node.parent) is not None and parent.type not in _SCOPES:
        if parent.type.endswith(("_statement", "_clause")):
            parts += [parent.type.encode(), *parent.children_by_field_name("condition")]
        node = parent
    return parts


def _assigned(node: Node | None) -> Iterator[str]:
    if node is not None and node.type == "expression_statement":
        node = node.named_child(0)
    while node is not None and node.type in ("assignment", "augmented_assignment", "type_alias_statement"):
        yield from _targets(node.child_by_field_name("left"))
        node = node.child_by_field_name("right")


def _targets(node: Node | None) -> Iterator[str]:
    if node is not None and node.type == "identifier":
        yield name_of(node)
    elif node is not None and node.type in (*_SEQUENCES, "type", "generic_type"):
        for child in node.named_children:
            yield from _targets(child)


def _comment(node: Node) -> Sequence[Part]:
    return [text(node).rstrip()] if node.start_byte == 0 and text(node).startswith(b"#!") else ()


def _body(node: Node) -> Sequence[Part]:
    """Statements without docstrings: the one that opens a scope, and those that follow its attributes."""
    owner = node.parent.type if node.parent else "module"
    if owner not in (*_SCOPES, "module"):
        return keep(node)
    kept: list[Part] = []
    documentable = True
    for part in children(node):
        if isinstance(part, Node) and part.is_named and not part.is_extra:
            skip = documentable and _is_plain_string(part)
            documentable = owner != "function_definition" and any(_assigned(part))
            if skip:
                continue
        kept.append(part)
    return group(node.type, kept)


def _is_plain_string(node: Node) -> bool:
    while node.type in ("expression_statement", "parenthesized_expression") and len(operands(node)) == 1:
        node = operands(node)[0]
    return node.type in _STRINGS and not node.has_error and _string(node)[0] == b"\1str"


def _string(node: Node) -> Sequence[Part]:
    """A string by its value, however it is quoted, escaped or split."""
    if node.has_error:
        return verbatim(node)
    parts: list[Part] = []
    value, flavour = "", ""
    for piece in operands(node) if node.type == "concatenated_string" else [node]:
        start, *inner = piece.children
        prefix = name_of(start).lower()
        flavour = flavour or "".join(letter for letter in "bft" if letter in prefix)
        source, at = text(piece), start.end_byte - piece.start_byte
        for field in (child for child in inner if child.type == "interpolation"):
            value += _value(source[at : field.start_byte - piece.start_byte], prefix)
            parts += [_literal(value), field]
            value, at = "", field.end_byte - piece.start_byte
        # The grammar counts the escapes that end a raw string as part of its closing quote, so the opening is measured.
        value += _value(source[at : -len(prefix.lstrip("bfrtu"))], prefix)
    return group(flavour or "str", [*parts, _literal(value)])


def _literal(value: str) -> bytes:
    return b'"' + value.encode(errors="surrogatepass")


def _value(source: bytes, prefix: str) -> str:
    value = source.decode(errors="surrogateescape")
    if "f" in prefix or "t" in prefix:
        value = value.replace("{{", "{").replace("}}", "}")
    if "r" in prefix or "\\" not in value:
        return value
    return re.sub(_ESCAPE % ("" if "b" in prefix else _TEXT_ESCAPES), _unescape, value)


def _unescape(match: re.Match[str]) -> str:
    try:
        return match[0].encode().decode("unicode_escape")
    except UnicodeError:
        return match[0]


def _interpolation(node: Node) -> Sequence[Part]:
    """`f"{x = }"` prints its own source."""
    return verbatim(node) if any(child.type == "=" for child in node.children) else keep(node)


def _number(node: Node) -> Sequence[Part]:
    spelled = name_of(node).lower().replace("_", "")
    try:
        if spelled.endswith("j"):
            return [repr(complex(spelled)).encode()]
        return [(hex(int(spelled, 0)) if node.type == "integer" else repr(float(spelled))).encode()]
    except ValueError:
        return [spelled.encode()]


def _has_comma(node: Node) -> bool:
    return any(child.type == "," for child in node.children)


def _items(node: Node, items: Sequence[Node]) -> Sequence[Part]:
    """One item stands for itself, unless a comma makes it a tuple."""
    if node.has_error:
        return keep(node)
    return items if len(items) == 1 and not _has_comma(node) else group("tuple", items)


def _tuple(node: Node) -> Sequence[Part]:
    return _items(node, operands(node))


def _parentheses(node: Node) -> Sequence[Part]:
    # The grammar reads `a := b if c else d` as if `a := b` were in parentheses, so there they must count.
    walrus = any(child.type == "named_expression" for child in node.children)
    return keep(node) if walrus and node.parent and node.parent.type == "conditional_expression" else unwrap(node)


def _subscript(node: Node) -> Sequence[Part]:
    """Annotations parse as types, but as expressions inside parentheses, so both must read alike."""
    if node.has_error:
        return keep(node)
    value, *items = operands(node)
    if node.type == "generic_type":
        node, items = items[0], operands(items[0])
    return [value, b"[", *_items(node, items), b"]"]


def _binary(node: Node) -> Sequence[Part]:
    if node.has_error or not _is_union(node):
        return keep(node)
    members: list[Node] = []
    waiting = [node]
    while waiting:
        member = waiting.pop()
        wrapper = member.type == "type" or (member.type == "parenthesized_expression" and not members)
        if wrapper or _is_union(member):
            waiting += reversed(operands(member))
        else:
            members.append(member)
    return group("|", members)


def _is_union(node: Node) -> bool:
    return node.type in ("union_type", "binary_operator") and any(child.type == "|" for child in node.children)


def _call(node: Node) -> Sequence[Part]:
    """Also a class, whose bases read as arguments: `class A():` is `class A:`."""
    if node.has_error:
        return keep(node)
    parts: list[Part] = []
    for child in node.children:
        parts += operands(child) if child.type == "argument_list" else [child]
    return group(node.type, parts)


def _with_items(node: Node) -> Sequence[Part]:
    if node.has_error:
        return keep(node)
    items = [inner for item in operands(node) for inner in operands(item)]
    return operands(items[0]) if len(items) == 1 and items[0].type == "tuple" else items


def _delete(node: Node) -> Sequence[Part]:
    targets = operands(node)
    listed = len(targets) == 1 and targets[0].type in ("expression_list", "tuple") and not node.has_error
    return group(node.type, [node.children[0], *(operands(targets[0]) if listed else targets)])


def _else(node: Node) -> Sequence[Part]:
    """An `else` that holds only an `if` is an `elif`."""
    body = operands(operands(node)[-1]) if not node.has_error else []
    if len(body) != 1 or body[0].type != "if_statement" or not node.parent or node.parent.type != "if_statement":
        return keep(node)
    condition, consequence, *alternatives = operands(body[0])
    return [*group("elif_clause", [b"elif", condition, b":", consequence]), *alternatives]


def _match(node: Node) -> Sequence[Part]:
    """Here a comma alone makes a tuple."""
    return group(node.type, [*children(node), *[b","] * _has_comma(node)])


_RULES: dict[str, Rule] = {
    "ERROR": verbatim,
    "comment": _comment,
    "interpolation": _interpolation,
    "format_specifier": verbatim,
    "parenthesized_expression": _parentheses,
    "type": unwrap,
    "with_clause": _with_items,
    "else_clause": _else,
    "delete_statement": _delete,
    **dict.fromkeys((",", ";", "line_continuation"), drop),
    **dict.fromkeys(("module", "block"), _body),
    **dict.fromkeys(_STRINGS, _string),
    **dict.fromkeys(("integer", "float"), _number),
    **dict.fromkeys(("tuple", "expression_list", "pattern_list", "tuple_pattern", "tuple_expression"), _tuple),
    **dict.fromkeys(("subscript", "generic_type"), _subscript),
    **dict.fromkeys(("attribute", "member_type", "case_pattern"), children),
    **dict.fromkeys(("binary_operator", "union_type"), _binary),
    **dict.fromkeys(("call", "class_definition"), _call),
    **dict.fromkeys(("import_from_statement", "future_import_statement"), without("(", ")")),
    **dict.fromkeys(("match_statement", "case_clause"), _match),
    "expression_statement": lambda node: group(node.type, _tuple(node)),
}

ADAPTER = SyntaxAdapter(tree_sitter_python.language, _definitions, _RULES, indented=["block"])
