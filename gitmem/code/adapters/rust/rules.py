"""Rust."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

import tree_sitter_rust
from tree_sitter import Language, Node, Parser, Range

from gitmem.code.definitions import Finder, named
from gitmem.code.literals import literal, number, unquoted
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
    without,
)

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
_WHOLE_VALUE = ("let_declaration", "arguments", "const_item", "static_item", "for_expression", "field_initializer")
_OPERAND = ("binary_expression", "assignment_expression", "compound_assignment_expr", "return_expression", "block")
_CONDITION = ("if_expression", "while_expression", "match_expression", "match_arm", "closure_expression")


def _definitions(root: Node) -> Iterator[Definition]:
    for definition in _FINDER(root):
        yield definition._replace(context=list(_governing(definition.nodes[-1])))


def _governing(node: Node) -> Iterator[Part]:
    """The `cfg` attributes of everything around a definition, and the trait that it implements."""
    outer: Node | None = node
    while outer and (outer := outer.parent):
        if trait := outer.child_by_field_name("trait"):
            yield _last_name(trait).encode()
        attributes = []
        before = outer.prev_named_sibling
        inner: Node | None = outer.named_child(0)
        while before and (before.is_extra or before.type == "attribute_item"):
            attributes.append(before)
            before = before.prev_named_sibling
        while inner and (inner.is_extra or inner.type == "inner_attribute_item"):
            attributes.append(inner)
            inner = inner.next_named_sibling
        yield from (attribute for attribute in attributes if re.match(rb"#!?\[\s*cfg\b", text(attribute)))


def _names(node: Node) -> list[str]:
    owner = node.child_by_field_name("type")
    return [_last_name(owner)] if owner and node.type == "impl_item" else named(node)


def _last_name(node: Node) -> str:
    """`&a::B<T>` is B."""
    while inner := node.child_by_field_name("type") or node.child_by_field_name("trait"):
        node = inner
    return next(iter(named(node)), "".join(name_of(node).split()).replace(",)", ")"))


def _function(node: Node) -> str:
    owner = node.parent.parent if node.parent else None
    return "method" if owner and owner.type in ("impl_item", "trait_item") else "function"


def _string(node: Node) -> Sequence[Part]:
    quoted = re.fullmatch(rb'([bc]?)(r?)(#*)"(.*)"\3', text(node), re.DOTALL)
    if not quoted:
        return [text(node)]
    prefix, raw, _, content = quoted.groups()
    if raw:
        return [literal(prefix + b'"' + content.replace(b"\\", b"\\\\"))]
    joined = re.sub(rb"(\\[^\n])|\\\n[ \t\n\r]*", rb"\1", content)
    return [literal(prefix + b'"' + unquoted(joined))]


def _tuple(node: Node) -> Sequence[Part]:
    """In a type or a pattern, a comma is all that tells a tuple of one from parentheses."""
    return keep(node) if len(_members(node)) == 1 else without(",")(node)


def _members(node: Node) -> list[Node]:
    """The grammar does not count `_` as a named node."""
    return [child for child in node.children if child.type == "_" or (child.is_named and not child.is_extra)]


def _parentheses(node: Node) -> Sequence[Part]:
    if node.has_error or node.parent is None:
        return keep(node)
    inner, outer = operands(node)[-1], node.parent.type
    if inner.type == node.type:
        return [inner]
    simple = inner.type in ("identifier", *_POSTFIX) or inner.type.endswith("_literal")
    redundant = (
        outer in _WHOLE_VALUE
        or (simple and outer != "call_expression")  # `(a.b)()` calls a field, and `a.b()` a method.
        or (inner.type in _OPERATIONS and outer in (*_OPERAND, *_CONDITION))
    )
    return [inner] if redundant and not _in_macro(node) else keep(node)


def _in_macro(node: Node) -> bool:
    """To a macro, parentheses make one token of many."""
    while node.parent is not None:
        node = node.parent
    return text(node).endswith(_MACRO_END)


def _value(statement: Node) -> Node | None:
    """The expression that a statement amounts to. A semicolon after a jump discards nothing."""
    if statement.type != "expression_statement" or statement.has_error:
        return None
    inner = operands(statement)[0]
    return inner if inner.type in _JUMPS or statement.children[-1].type != ";" else None


def _statement(node: Node) -> Sequence[Part]:
    return [value] if (value := _value(node)) else keep(node)


def _empty_statement(node: Node) -> Sequence[Part]:
    """The grammar also calls the semicolon in `if a { 1 } else { 2 };` one, though it discards a value."""
    before = node.prev_named_sibling
    while before and before.is_extra:
        before = before.prev_named_sibling
    value = before if before and before.type == "macro_invocation" else before and _value(before)
    return [b";"] if value and value.type not in (*_JUMPS, "while_expression", "for_expression") else ()


def _unbraced(node: Node) -> Sequence[Part]:
    """A match arm or a closure, whose body rustfmt puts in braces when it is long."""
    body = node.child_by_field_name("value") or node.child_by_field_name("body")
    if node.has_error or body is None:
        return keep(node)
    head = [child for child in node.children if child.end_byte <= body.start_byte]
    while body.type == "block" and len(inner := operands(body)) == 1:
        only = _value(inner[0]) or inner[0]
        if only.type.endswith(("_statement", "_declaration", "_item", "label")):
            break
        body = only
    return group(node.type, [*head, body])


def _alternatives(node: Node) -> Sequence[Part]:
    """A pattern may start with a bar. Nesting among alternatives means nothing."""
    return keep(node) if node.has_error else [part for child in _members(node) for part in (b"|", child)][1:]


def _use(node: Node) -> Sequence[Part]:
    """The paths that it imports, however they are grouped and ordered."""
    argument = node.child_by_field_name("argument")
    if node.has_error or argument is None:
        return keep(node)
    paths, waiting = [], [(b"", argument)]
    while waiting:
        prefix, item = waiting.pop()
        if item.type == "use_list":
            waiting += [(prefix, inner) for inner in operands(item)]
        elif item.type == "scoped_use_list":
            *path, members = operands(item)
            waiting.append((prefix + b"".join(map(text, path)) + b"::", members))
        else:
            paths.append(re.sub(rb"\s*::\s*", b"::", b" ".join((prefix + text(item)).split())).removesuffix(b"::self"))
    return group(node.type, [*operands(node)[:-1], *sorted(paths)])


def _attribute(node: Node) -> Sequence[Part]:
    """`#[derive(A, B)]` is `#[derive(A)] #[derive(B)]`."""
    derived = re.fullmatch(rb"#\s*\[\s*derive\s*\(([\w\s:,]*)\)\s*\]", text(node))
    if not derived:
        return keep(node)
    return [part for name in b"".join(derived[1].split()).split(b",") if name for part in (b"#derive", name)]


def _token_tree(node: Node) -> Sequence[Part]:
    """rustfmt treats a macro's arguments and body as code if they parse as code, so they are read that way too."""
    outer = node.parent.type if node.parent else ""
    if outer in ("macro_invocation", "macro_rule") and not node.has_error:
        source = text(node)
        listed = outer == "macro_invocation" and not source.startswith(b"{")
        code = _parse_at(node.start_byte, (b"[%s];" if listed else b"{%s}") % source[1:-1])
        if not code.has_error:
            return group(node.type, operands(code))
    parts = [part for part in children(node) if isinstance(part, bytes) or not part.is_extra or part.is_error]
    commas = [part for part in parts if isinstance(part, Node) and part.type == ","]
    if commas and commas[-1] is parts[-2] and (len(commas) > 1 or not _may_be_tuple(node)):
        del parts[-2]
    return group(node.type, parts)


def _may_be_tuple(tree: Node) -> bool:
    before = tree.prev_sibling
    called = before and before.type == "identifier" and before.end_byte == tree.start_byte and text(before) != b"in"
    return text(tree).startswith(b"(") and not called


def _parse_at(offset: int, code: bytes) -> Node:
    """Parse a fragment so that its nodes have the offsets that they have in the file."""
    source = bytes(offset) + code + _MACRO_END
    return Parser(_LANGUAGE, included_ranges=[Range((0, 0), (1, 0), offset, len(source))]).parse(source).root_node


def _extern(node: Node) -> Sequence[Part]:
    return [b"extern", *operands(node)] if operands(node) else [b"extern", literal(b'"C')]


_LANGUAGE = Language(tree_sitter_rust.language())
_MACRO_END = b"/*\1*/"  # Marks the trees that are parsed from the inside of a macro.

_FINDER = Finder(
    kinds={
        **dict.fromkeys(("function_item", "function_signature_item"), _function),
        **dict.fromkeys(("struct_item", "enum_item", "union_item", "trait_item"), "class"),
        **dict.fromkeys(("type_item", "associated_type"), "type"),
        **dict.fromkeys(("const_item", "static_item", "field_declaration"), "constant"),
        "macro_definition": "function",
        "mod_item": "module",
    },
    names=_names,
    scopes=("impl_item", "enum_variant"),
    bodies=("closure_expression",),
    leading=lambda node: node.type == "attribute_item",
)

_RULES: dict[str, Rule] = {
    "attribute_item": _attribute,
    "char_literal": lambda node: [unquoted(text(node))],
    "empty_statement": _empty_statement,
    "expression_statement": _statement,
    "extern_modifier": _extern,
    "macro_definition": without(";"),
    "or_pattern": _alternatives,
    "parenthesized_expression": _parentheses,
    "token_tree": _token_tree,
    "use_declaration": _use,
    **dict.fromkeys(("line_comment", "block_comment"), drop),
    **dict.fromkeys(("string_literal", "raw_string_literal"), _string),
    **dict.fromkeys(("integer_literal", "float_literal"), number),
    **dict.fromkeys(("tuple_type", "tuple_pattern"), _tuple),
    **dict.fromkeys(("match_arm", "closure_expression"), _unbraced),
    **dict.fromkeys(_LISTS, without(",")),
}

ADAPTER = SyntaxAdapter(tree_sitter_rust.language, _definitions, _RULES)
