"""How the syntax of a script is normalised."""

from __future__ import annotations

import re
from collections.abc import Sequence

from tree_sitter import Node

from gitmem.code.adapters.script.precedence import FLAT, PARENTHESES, POSTFIX, parentheses
from gitmem.code.literals import literal
from gitmem.code.syntax import (
    Part,
    Rule,
    children,
    drop,
    group,
    is_node,
    keep,
    name_of,
    operands,
    parent_type,
    text,
    verbatim,
    without,
)

JSX_PRAGMA = re.compile(rb"@jsx(?:Frag|ImportSource|Runtime)?[ \t]+[^\s*]+")
_DIRECTIVE = re.compile(  # What compilers and bundlers act on in a comment.
    JSX_PRAGMA.pattern
    + rb"|^///\s*<(?:reference|amd-).*"
    + rb"|[#@]__(?:PURE|NO_SIDE_EFFECTS)__"
    + rb"|@vite-ignore"
    + rb"|^/\*\s*webpack[A-Z]\w+:[\s\S]*"
)
_ESCAPE = re.compile(
    r"""\\(?:
        x(?P<byte>\w\w)
      | u\{(?P<braced>\w+)\}
      | u(?P<unit>\w{4})
      | (?P<octal>[0-3][0-7]{0,2}|[4-7][0-7]?)
      | (?P<character>.)
    )""",
    re.DOTALL | re.VERBOSE,
)
_CONTROLS = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v", "\n": ""}
_PLAIN_NUMBER = re.compile(r"(?:0|[1-9][0-9]{0,8})(?:\.[0-9]{0,3}[1-9])?")  # As a key, it is spelled as it is written.
_JSX_LINE_BREAK = re.compile(rb"[ \t]*\n[ \t\n]*")

_KEY_FIELDS = {  # The field that holds the key, by the type of a member.
    "pair": "key",
    "pair_pattern": "key",
    "field_definition": "property",
    "method_definition": "name",
    "method_signature": "name",
    "property_signature": "name",
    "public_field_definition": "name",
    "enum_assignment": "name",
}
_LISTS = (
    "array", "array_pattern", "object", "object_pattern", "arguments", "formal_parameters", "named_imports",
    "export_clause", "enum_body", "tuple_type", "type_arguments", "type_parameters",
)  # fmt: skip


def _comment(node: Node) -> Sequence[Part]:
    """A comment is only the directives in it."""
    return [b" ".join(directive.split()) for directive in _DIRECTIVE.findall(text(node))]


def _unescape(match: re.Match[str]) -> str:
    character = match["character"]
    if character:
        return _CONTROLS.get(character, character)
    if match["octal"]:
        return chr(int(match["octal"], 8))
    try:
        return chr(int(match["byte"] or match["braced"] or match["unit"], 16))
    except (ValueError, OverflowError):
        return match[0]


def _string(node: Node) -> Sequence[Part]:
    """A string is its value. As a key, it reads like the bare name."""
    parent = node.parent
    if node.has_error or parent is None or not node.is_named:  # The type `string` has no name.
        return verbatim(node)
    content = text(node)[1:-1]
    if parent.type == "jsx_attribute":  # Here entities are the only escapes.
        return [literal(content.replace(b"&quot;", b'"').replace(b"&apos;", b"'"))]
    value = _ESCAPE.sub(_unescape, content.decode(errors="surrogateescape"))
    encoded = value.encode(errors="surrogatepass")
    if _is_key(node, parent) and (value.replace("$", "_").isidentifier() or _PLAIN_NUMBER.fullmatch(value)):
        return [encoded]
    return [literal(encoded)]


def _is_key(node: Node, parent: Node) -> bool:
    if parent.type in _KEY_FIELDS:
        return parent.child_by_field_name(_KEY_FIELDS[parent.type]) == node
    return parent.type == "enum_body"


def _with_text_between(node: Node, inner: Sequence[Node]) -> list[Part]:
    """Return some of a node's children, with the exact text before, between and after them."""
    parts: list[Part] = []
    source = text(node)
    at = 0
    for child in inner:
        parts += [source[at : child.start_byte - node.start_byte], child]
        at = child.end_byte - node.start_byte
    parts.append(source[at:])
    return parts


def _template(node: Node) -> Sequence[Part]:
    """A tag sees the raw text, so escapes stay as they are."""
    holes = [child for child in node.children if child.type in ("template_substitution", "template_type")]
    parts = _with_text_between(node, holes)
    return group(node.type, [literal(part) if isinstance(part, bytes) else part for part in parts])


def _number(node: Node) -> Sequence[Part]:
    """A number is its value, in any base or notation."""
    spelled = name_of(node).lower().replace("_", "")
    if re.match(r"0[0-9]|.*n", spelled):  # Old octals, big integers, and the type `number`.
        return [spelled.encode()]
    try:
        value = float(int(spelled, 0) if spelled.startswith(("0x", "0o", "0b")) else spelled)
    except (ValueError, OverflowError):
        return [spelled.encode()]
    return [repr(value).removesuffix(".0").encode()]


def _regex_flags(node: Node) -> Sequence[Part]:
    """Flags come in any order."""
    return [bytes(sorted(text(node)))]


def _jsx_element(node: Node) -> Sequence[Part]:
    """An element has its children as the compiler sees them: lines are trimmed and joined, and `{" "}` is a space."""
    if node.has_error:
        return keep(node)
    inner = [child for child in node.children if child.type not in ("jsx_text", "html_character_reference", "comment")]
    parts: list[Part] = []
    pending_text = b""
    for part in _with_text_between(node, inner)[1:-1]:
        if isinstance(part, bytes):
            pending_text += b" ".join(line for line in _JSX_LINE_BREAK.split(part) if line)
            continue
        spacing = _jsx_spacing(part)
        if spacing is not None:
            pending_text += spacing
            continue
        if pending_text:
            parts.append(literal(pending_text))
            pending_text = b""
        parts.append(part)
    return group(node.type, parts)


def _jsx_spacing(node: Node) -> bytes | None:
    """Return the text that `{}` or `{" "}` stands for, or None for any other node."""
    if node.type != "jsx_expression":
        return None
    contents = [text(child) for child in operands(node)]
    if not contents:
        return b""
    return b" " if contents in ([b'" "'], [b"' '"]) else None


def _list(node: Node) -> Sequence[Part]:
    """A trailing comma is left out, unless it makes a hole in an array."""
    items = [child for child in node.children if not child.is_extra]
    if node.has_error or len(items) < 3:
        return keep(node)
    before_last, last, _closing_bracket = items[-3:]
    if last.type != "," or before_last.type in (",", "["):
        return keep(node)
    return group(node.type, [part for part in children(node) if part != last])


def _empty_statement(node: Node) -> Sequence[Part]:
    """An empty statement counts only as the body of another, as in `if (a);`."""
    if parent_type(node) in ("program", "statement_block", "switch_case", "switch_default"):
        return ()
    return group(node.type, ())


def _for(node: Node) -> Sequence[Part]:
    """Here semicolons count."""
    return group(node.type, [b";" if is_node(part, ";") else part for part in children(node)])


def _arrow(node: Node) -> Sequence[Part]:
    """`a => b` is `(a) => b`."""
    bare_parameter = node.child_by_field_name("parameter")
    parts: list[Part] = []
    for part in children(node):
        if part == bare_parameter:
            parts += group("formal_parameters", [b"(", part, b")"])
        else:
            parts.append(part)
    return parts


def _new(node: Node) -> Sequence[Part]:
    """`new A` is `new A()`."""
    parts = children(node)
    # Directly under a postfix operator, the arguments are missing only because the grammar looked no further.
    if not node.child_by_field_name("arguments") and parent_type(node) not in POSTFIX:
        parts += group("arguments", [b"(", b")"])
    return parts


def _cast(node: Node) -> Sequence[Part]:
    """The type is set apart, or `(a as T) | b` would read like `a as T | b`."""
    *value, target = children(node)
    return [*value, *group("type", [target])]


def _union_or_intersection(node: Node) -> Sequence[Part]:
    """A leading `|` or `&` is optional."""
    parts = children(node)
    return parts if node.children[0].is_named else parts[1:]


RULES: dict[str, Rule] = {
    # This comes first, since some of the flat types get a rule of their own below.
    **dict.fromkeys((*FLAT, "required_parameter", "nested_type_identifier", "nested_identifier"), children),
    **dict.fromkeys(PARENTHESES, parentheses),
    **dict.fromkeys(_LISTS, _list),
    **dict.fromkeys(("object_type", "interface_body", "class_body"), without(",")),
    **dict.fromkeys(("template_string", "template_literal_type"), _template),
    **dict.fromkeys(("as_expression", "satisfies_expression"), _cast),
    **dict.fromkeys(("union_type", "intersection_type"), _union_or_intersection),
    "ERROR": verbatim,
    ";": drop,
    "comment": _comment,
    "string": _string,
    "number": _number,
    "regex_flags": _regex_flags,
    "jsx_element": _jsx_element,
    "empty_statement": _empty_statement,
    "for_statement": _for,
    "arrow_function": _arrow,
    "new_expression": _new,
}
