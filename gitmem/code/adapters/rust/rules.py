"""How the syntax of Rust is normalised."""

from __future__ import annotations

import re
from collections.abc import Sequence

from tree_sitter import Node

from gitmem.code.adapters.rust.macros import is_in_macro, token_tree
from gitmem.code.literals import literal, number, unquoted
from gitmem.code.syntax import Part, Rule, drop, group, keep, operands, parent_type, text, without

_LISTS = (
    "arguments", "array_expression", "closure_parameters", "enum_variant_list", "field_declaration_list",
    "field_initializer_list", "for_lifetimes", "ordered_field_declaration_list", "parameters", "slice_pattern",
    "struct_pattern", "tuple_expression", "tuple_struct_pattern", "type_arguments", "type_parameters", "use_bounds",
    "where_clause",
)  # fmt: skip
_JUMPS = ("return_expression", "break_expression", "continue_expression")
_OPERATIONS = ("binary_expression", "unary_expression", "reference_expression", "type_cast_expression")
_POSTFIX = ("call_expression", "field_expression", "index_expression", "try_expression", "await_expression")
# The grammar gives ranges, closures and jumps the wrong precedence, so they lose parentheses only in these places.
_TAKES_WHOLE_VALUE = (
    "let_declaration", "arguments", "const_item", "static_item", "for_expression", "field_initializer",
)  # fmt: skip
_TAKES_OPERATION = (
    "binary_expression", "assignment_expression", "compound_assignment_expr", "return_expression", "block",
    "if_expression", "while_expression", "match_expression", "match_arm", "closure_expression",
)  # fmt: skip

_STRING = re.compile(rb'(?P<prefix>[bc]?)(?P<raw>r?)(?P<fence>#*)"(?P<content>.*)"(?P=fence)', re.DOTALL)
# A backslash that ends a line, with the white space after it. Other escapes are matched too, only to be put back.
_CONTINUED_LINE = re.compile(rb"(\\[^\n])|\\\n[ \t\n\r]*")
_DERIVE = re.compile(rb"#\s*\[\s*derive\s*\((?P<traits>[\w\s:,]*)\)\s*\]")

_without_commas = without(",")


def _string(node: Node) -> Sequence[Part]:
    """A string is its value, whether it is raw or continued over several lines."""
    match = _STRING.fullmatch(text(node))
    if not match:
        return [text(node)]
    if match["raw"]:
        value = match["content"].replace(b"\\", b"\\\\")
    else:
        value = unquoted(_CONTINUED_LINE.sub(rb"\1", match["content"]))
    return [literal(match["prefix"] + b'"' + value)]


def _character(node: Node) -> Sequence[Part]:
    return [unquoted(text(node))]


def _tuple(node: Node) -> Sequence[Part]:
    """In a type or a pattern, a comma is all that tells a tuple of one from parentheses."""
    return keep(node) if len(_members(node)) == 1 else _without_commas(node)


def _members(node: Node) -> list[Node]:
    """Return the members of a type or a pattern. The grammar does not count `_` as a named node."""
    return [child for child in node.children if child.type == "_" or (child.is_named and not child.is_extra)]


def _parentheses(node: Node) -> Sequence[Part]:
    outer_type = parent_type(node)
    if node.has_error or not outer_type:
        return keep(node)
    inner = operands(node)[-1]
    if inner.type == node.type:
        return [inner]
    is_simple = inner.type in ("identifier", *_POSTFIX) or inner.type.endswith("_literal")
    redundant = (
        outer_type in _TAKES_WHOLE_VALUE
        or (is_simple and outer_type != "call_expression")  # `(a.b)()` calls a field, and `a.b()` a method.
        or (inner.type in _OPERATIONS and outer_type in _TAKES_OPERATION)
    )
    if redundant and not is_in_macro(node):  # To a macro, parentheses make one token of many.
        return [inner]
    return keep(node)


def _value(statement: Node) -> Node | None:
    """Return the expression that a statement amounts to, if any. A semicolon after a jump discards nothing."""
    if statement.type != "expression_statement" or statement.has_error:
        return None
    inner = operands(statement)[0]
    if inner.type in _JUMPS or statement.children[-1].type != ";":
        return inner
    return None


def _statement(node: Node) -> Sequence[Part]:
    value = _value(node)
    return [value] if value else keep(node)


def _empty_statement(node: Node) -> Sequence[Part]:
    """The grammar also calls the semicolon in `if a { 1 } else { 2 };` an empty statement, but it discards a value."""
    before = node.prev_named_sibling
    while before and before.is_extra:
        before = before.prev_named_sibling
    if before is None:
        return ()
    value = before if before.type == "macro_invocation" else _value(before)
    if value and value.type not in (*_JUMPS, "while_expression", "for_expression"):
        return [b";"]
    return ()


def _arm_or_closure(node: Node) -> Sequence[Part]:
    """Braces around a single expression are left out, since rustfmt adds them to a long body."""
    body = node.child_by_field_name("value") or node.child_by_field_name("body")
    if node.has_error or body is None:
        return keep(node)
    head = [child for child in node.children if child.end_byte <= body.start_byte]
    while body.type == "block" and len(operands(body)) == 1:
        (statement,) = operands(body)
        inner = _value(statement) or statement
        if inner.type.endswith(("_statement", "_declaration", "_item", "label")):
            break
        body = inner
    return group(node.type, [*head, body])


def _alternatives(node: Node) -> Sequence[Part]:
    """A pattern may start with a bar. Nesting among alternatives means nothing."""
    if node.has_error:
        return keep(node)
    parts: list[Part] = []
    for alternative in _members(node):
        if parts:
            parts.append(b"|")
        parts.append(alternative)
    return parts


def _use(node: Node) -> Sequence[Part]:
    """A `use` is the paths that it imports, however they are grouped and ordered."""
    argument = node.child_by_field_name("argument")
    if node.has_error or argument is None:
        return keep(node)
    paths = []
    waiting = [(b"", argument)]
    while waiting:
        prefix, item = waiting.pop()
        if item.type == "use_list":
            waiting += [(prefix, inner) for inner in operands(item)]
        elif item.type == "scoped_use_list":
            *scope, members = operands(item)
            waiting.append((prefix + b"".join(map(text, scope)) + b"::", members))
        else:
            path = b" ".join((prefix + text(item)).split())
            paths.append(re.sub(rb"\s*::\s*", b"::", path).removesuffix(b"::self"))
    visibility = operands(node)[:-1]
    return group(node.type, [*visibility, *sorted(paths)])


def _attribute(node: Node) -> Sequence[Part]:
    """`#[derive(A, B)]` is `#[derive(A)] #[derive(B)]`."""
    derive = _DERIVE.fullmatch(text(node))
    if not derive:
        return keep(node)
    parts: list[Part] = []
    for trait in b"".join(derive["traits"].split()).split(b","):
        if trait:
            parts += [b"#derive", trait]
    return parts


def _extern(node: Node) -> Sequence[Part]:
    """`extern` alone is `extern "C"`."""
    convention: Sequence[Part] = operands(node) or [literal(b'"C')]
    return [b"extern", *convention]


RULES: dict[str, Rule] = {
    **dict.fromkeys(("line_comment", "block_comment"), drop),
    # Literals.
    "char_literal": _character,
    **dict.fromkeys(("string_literal", "raw_string_literal"), _string),
    **dict.fromkeys(("integer_literal", "float_literal"), number),
    # Expressions, types and patterns.
    "parenthesized_expression": _parentheses,
    "or_pattern": _alternatives,
    **dict.fromkeys(("tuple_type", "tuple_pattern"), _tuple),
    **dict.fromkeys(("match_arm", "closure_expression"), _arm_or_closure),
    **dict.fromkeys(_LISTS, _without_commas),
    # Statements and items.
    "attribute_item": _attribute,
    "empty_statement": _empty_statement,
    "expression_statement": _statement,
    "extern_modifier": _extern,
    "use_declaration": _use,
    "macro_definition": without(";"),
    "token_tree": token_tree,
}
