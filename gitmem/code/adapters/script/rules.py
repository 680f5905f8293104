"""How the syntax of a script is normalised."""

from __future__ import annotations

import re
from collections.abc import Sequence

from tree_sitter import Node

from gitmem.code.adapters.script.precedence import FLAT, PARENTHESES, POSTFIX, parentheses
from gitmem.code.literals import literal
from gitmem.code.syntax import Part, Rule, children, drop, group, keep, name_of, operands, text, verbatim, without

PRAGMA = re.compile(rb"@jsx(?:Frag|ImportSource|Runtime)?[ \t]+[^\s*]+")
_DIRECTIVE = re.compile(
    PRAGMA.pattern + rb"|^///\s*<(?:reference|amd-).*|[#@]__(?:PURE|NO_SIDE_EFFECTS)__|@vite-ignore"
    rb"|^/\*\s*webpack[A-Z]\w+:[\s\S]*"
)
_ESCAPE = re.compile(r"\\(?:x(\w\w)|u\{(\w+)\}|u(\w{4})|([0-3][0-7]{0,2}|[4-7][0-7]?)|(.))", re.DOTALL)
_PLAIN_NUMBER = re.compile(r"(?:0|[1-9][0-9]{0,8})(?:\.[0-9]{0,3}[1-9])?")  # As a key, it is spelled as it is written.
_CONTROLS = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v", "\n": ""}
_KEYED = ("method_definition", "method_signature", "property_signature", "public_field_definition", "enum_assignment")
_KEY_FIELDS = {"pair": "key", "pair_pattern": "key", "field_definition": "property", **dict.fromkeys(_KEYED, "name")}
_LISTS = (
    *("array", "array_pattern", "object", "object_pattern", "arguments", "formal_parameters", "named_imports"),
    *("export_clause", "enum_body", "tuple_type", "type_arguments", "type_parameters"),
)


def _comment(node: Node) -> Sequence[Part]:
    return [b" ".join(directive.split()) for directive in _DIRECTIVE.findall(text(node))]


def _unescape(match: re.Match[str]) -> str:
    if match[5]:
        return _CONTROLS.get(match[5], match[5])
    try:
        return chr(int(match[4], 8) if match[4] else int(match[1] or match[2] or match[3], 16))
    except (ValueError, OverflowError):
        return match[0]


def _string(node: Node) -> Sequence[Part]:
    """A string by its value. As a key, it reads like the bare name."""
    parent = node.parent
    if node.has_error or parent is None or not node.is_named:
        return verbatim(node)
    content = text(node)[1:-1]
    if parent.type == "jsx_attribute":  # Here entities are the only escapes.
        return [literal(content.replace(b"&quot;", b'"').replace(b"&apos;", b"'"))]
    value = _ESCAPE.sub(_unescape, content.decode(errors="surrogateescape"))
    field = _KEY_FIELDS.get(parent.type)
    is_key = parent.type == "enum_body" or (field and parent.child_by_field_name(field) == node)
    bare = is_key and (value.replace("$", "_").isidentifier() or _PLAIN_NUMBER.fullmatch(value))
    encoded = value.encode(errors="surrogatepass")
    return [encoded if bare else literal(encoded)]


def _split(node: Node, inner: Sequence[Node]) -> list[Part]:
    """Some of a node's children, with the exact text around them."""
    parts: list[Part] = []
    source, at = text(node), 0
    for child in inner:
        parts += [source[at : child.start_byte - node.start_byte], child]
        at = child.end_byte - node.start_byte
    return [*parts, source[at:]]


def _template(node: Node) -> Sequence[Part]:
    """A tag sees the raw text, so escapes stay as they are."""
    fields = [child for child in node.children if child.type in ("template_substitution", "template_type")]
    return group(node.type, (literal(part) if isinstance(part, bytes) else part for part in _split(node, fields)))


def _number(node: Node) -> Sequence[Part]:
    spelled = name_of(node).lower().replace("_", "")
    try:
        if re.match(r"0[0-9]|.*n", spelled):  # Old octals, big integers, and the type `number`.
            return [spelled.encode()]
        value = float(int(spelled, 0) if spelled[:2] in ("0x", "0o", "0b") else spelled)
    except (ValueError, OverflowError):
        return [spelled.encode()]
    return [repr(value).removesuffix(".0").encode()]


def _jsx_element(node: Node) -> Sequence[Part]:
    """Children as the compiler sees them: lines are trimmed and joined, and `{" "}` is a space."""
    if node.has_error:
        return keep(node)
    inner = [child for child in node.children if child.type not in ("jsx_text", "html_character_reference", "comment")]
    parts: list[Part] = []
    run = b""
    for part in _split(node, inner)[1:-1]:
        if isinstance(part, bytes):
            run += b" ".join(filter(None, re.split(rb"[ \t]*\n[ \t\n]*", part)))
        elif part.type == "jsx_expression" and [text(x) for x in operands(part)] in ([], [b'" "'], [b"' '"]):
            run += b" " * len(operands(part))
        else:
            parts += [literal(run), part] if run else [part]
            run = b""
    return group(node.type, parts)


def _list(node: Node) -> Sequence[Part]:
    """Without a trailing comma, unless it makes a hole in an array."""
    items = [child for child in node.children if not child.is_extra]
    if node.has_error or len(items) < 3 or items[-2].type != "," or items[-3].type in (",", "["):
        return keep(node)
    return group(node.type, (part for part in children(node) if part != items[-2]))


def _empty_statement(node: Node) -> Sequence[Part]:
    listed = node.parent and node.parent.type in ("program", "statement_block", "switch_case", "switch_default")
    return () if listed else group(node.type, ())


def _for(node: Node) -> Sequence[Part]:
    return group(node.type, (b";" if isinstance(p, Node) and p.type == ";" else p for p in children(node)))


def _arrow(node: Node) -> Sequence[Part]:
    parts: list[Part] = []
    bare = node.child_by_field_name("parameter")
    for part in children(node):
        parts += group("formal_parameters", [b"(", part, b")"]) if part == bare else [part]
    return parts


def _new(node: Node) -> Sequence[Part]:
    # Directly under a postfix operator, the arguments are missing only because the grammar looked no further.
    called = node.child_by_field_name("arguments") or (node.parent and node.parent.type in POSTFIX)
    return children(node) if called else [*children(node), *group("arguments", [b"(", b")"])]


def _cast(node: Node) -> Sequence[Part]:
    """The type is set apart, or `(a as T) | b` would read like `a as T | b`."""
    *value, target = children(node)
    return [*value, *group("type", [target])]


def _union(node: Node) -> Sequence[Part]:
    return children(node)[0 if node.children[0].is_named else 1 :]


RULES: dict[str, Rule] = {
    **dict.fromkeys((*FLAT, "required_parameter", "nested_type_identifier", "nested_identifier"), children),
    **dict.fromkeys(PARENTHESES, parentheses),
    **dict.fromkeys(_LISTS, _list),
    **dict.fromkeys(("object_type", "interface_body", "class_body"), without(",")),
    **dict.fromkeys(("template_string", "template_literal_type"), _template),
    **dict.fromkeys(("as_expression", "satisfies_expression"), _cast),
    **dict.fromkeys(("union_type", "intersection_type"), _union),
    "ERROR": verbatim,
    ";": drop,
    "comment": _comment,
    "string": _string,
    "number": _number,
    "regex_flags": lambda node: [bytes(sorted(text(node)))],
    "jsx_element": _jsx_element,
    "empty_statement": _empty_statement,
    "for_statement": _for,
    "arrow_function": _arrow,
    "new_expression": _new,
}
