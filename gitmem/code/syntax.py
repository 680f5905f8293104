"""Normalising a tree-sitter tree into tokens. A language supplies rules for the nodes that need one.

By default a node is its type, its children and an end mark, and a leaf is its text. Layout is therefore
never seen, while nesting always is, which is why parentheses can be dropped safely.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from tree_sitter import Language, Node, Parser

from gitmem.code.outline import Adapter, Outline, Token, fingerprint, symbol

Part = Node | bytes
Rule = Callable[[Node], Sequence[Part]]

_OPEN = b"\1"
_CLOSE = b"\2"


class Definition(NamedTuple):
    name: str
    kind: str
    nodes: Sequence[Node]  # In source order, with decorators and attributes.
    context: Sequence[Part] = ()  # What governs it from outside its lines, such as a directive for the whole file.


def text(node: Node) -> bytes:
    return node.text or b""


def name_of(node: Node) -> str:
    return text(node).decode(errors="replace")


def operands(node: Node) -> list[Node]:
    """The named children, without comments."""
    return [child for child in node.named_children if not child.is_extra or child.is_error]


def group(kind: str, parts: Iterable[Part]) -> list[Part]:
    return [_OPEN + kind.encode(), *parts, _CLOSE]


def children(node: Node) -> list[Part]:
    """The children, and any text between them that the grammar has no node for."""
    parts: list[Part] = []
    start = at = node.start_byte
    source = text(node)
    for child in node.children:
        first, last = child.byte_range
        if first > at and (gap := source[at - start : first - start].strip(b" \t\n\r\f\\")):
            parts.append(gap)
        parts.append(child)
        at = last
    if at - start < len(source) and (gap := source[at - start :].strip(b" \t\n\r\f\\")):
        parts.append(gap)
    return parts


def keep(node: Node) -> Sequence[Part]:
    """The default rule."""
    if node.child_count:
        return [_OPEN + node.type.encode(), *children(node), _CLOSE]
    return [b"\3" + node.type.encode() if node.is_missing else text(node)]


def drop(node: Node) -> Sequence[Part]:
    return ()


def verbatim(node: Node) -> Sequence[Part]:
    """For nodes in which spaces have meaning."""
    return [text(node)]


def unwrap(node: Node) -> Sequence[Part]:
    """For parentheses and other wrappers that add nothing."""
    return keep(node) if node.has_error else operands(node)


def without(*punctuation: str) -> Rule:
    """A rule that leaves out some of a node's own punctuation."""

    def rule(node: Node) -> Sequence[Part]:
        if node.has_error:
            return keep(node)
        return group(node.type, (p for p in children(node) if isinstance(p, bytes) or p.type not in punctuation))

    return rule


class _Stream:
    """The tokens below a node, where each came from, and which of them belong to the wanted nodes."""

    def __init__(self, root: Node, rules: Mapping[str, Rule], wanted: Sequence[Node] = ()) -> None:
        tokens: list[bytes] = []
        offsets: list[int] = []
        self.tokens, self.offsets = tokens, offsets
        self.slices: dict[int, slice] = {}
        ids, starts = {node.id for node in wanted}, {node.start_byte for node in wanted}
        offset = 0
        stack: list[Any] = [root]  # Not recursion: generated code nests thousands deep.
        while stack:
            item = stack.pop()
            if type(item) is bytes:
                tokens.append(item)
                offsets.append(offset)
            elif type(item) is tuple:
                self.slices[item[0]] = slice(item[1], len(tokens))
            else:
                offset, end = item.byte_range
                if offset in starts and item.id in ids:
                    stack.append((item.id, len(tokens)))
                rule = keep if offset == end and item.is_missing else rules.get(item.type, keep)
                if rule is not keep or offset == end:
                    stack += reversed(rule(item))
                    continue
                # Most nodes have no rule, and are spared the call of `keep`.
                offsets.append(offset)
                if item.child_count:
                    tokens.append(_OPEN + item.type.encode())
                    stack.append(_CLOSE)
                    stack += reversed(children(item))
                else:
                    tokens.append(item.text)


class SyntaxAdapter(Adapter):
    """`indented` names the node types whose extent is set by indentation."""

    def __init__(
        self,
        grammar: Callable[[], object],
        definitions: Callable[[Node], Iterable[Definition]],
        rules: Mapping[str, Rule],
        indented: Iterable[str] = (),
    ) -> None:
        self._grammar = grammar
        self._definitions = definitions
        self._rules = rules
        self._indented = {_OPEN + kind.encode() for kind in indented}

    @cached_property
    def _language(self) -> Language:
        return Language(self._grammar())

    def parse(self, source: bytes) -> Node:
        # Several grammars need the last line ended.
        return Parser(self._language).parse(source if source.endswith(b"\n") else source + b"\n").root_node

    def outline(self, source: bytes, scheme: str) -> Outline:
        root, line_of = self.parse(source), line_finder(source)
        definitions = list(self._definitions(root))
        stream = _Stream(root, self._rules, [node for definition in definitions for node in definition.nodes])
        merged: dict[str, tuple[str, list[tuple[int, int]], list[bytes]]] = {}
        for name, kind, nodes, context in definitions:
            _, spans, tokens = merged.setdefault(name, (kind, [], []))
            spans.append((line_of(nodes[0].start_byte), line_of(max(nodes[0].start_byte, nodes[-1].end_byte - 1))))
            for node in nodes:
                seen = stream.slices.get(node.id)
                tokens += stream.tokens[seen] if seen else _Stream(node, self._rules).tokens
            for part in context:
                tokens += [part] if isinstance(part, bytes) else _Stream(part, self._rules).tokens
            if root.has_error:
                tokens += _errors_around(nodes[0], nodes[-1])
        symbols = {name: symbol(name, *rest) for name, rest in merged.items()}
        # A grammar's tables change with any change to it, and are cheaper to ask for than its package's version.
        grammar = f"{self._language.node_kind_count}.{self._language.parse_state_count}"
        return Outline(f"{scheme}/{grammar}", fingerprint(stream.tokens), len(stream.tokens), symbols, root.has_error)

    def tokens(self, source: bytes) -> list[Token]:
        stream, line_of = _Stream(self.parse(source), self._rules), line_finder(source)
        tokens: list[Token] = []
        depths = [0]
        for token, offset in zip(stream.tokens, stream.offsets, strict=True):
            if token.startswith(_OPEN):
                depths.append(depths[-1] + (token in self._indented))
            elif token == _CLOSE and len(depths) > 1:
                depths.pop()
            tokens.append(Token(token, None if token.startswith((_OPEN, _CLOSE)) else line_of(offset), depths[-1]))
        return tokens


def line_finder(source: bytes) -> Callable[[int], int]:
    """A function from a byte offset to its line, counted from 1."""
    starts = [0, *(match.end() for match in re.finditer(b"\n", source))]
    return lambda offset: bisect_right(starts, offset)


def _errors_around(first: Node, last: Node) -> Iterator[bytes]:
    """Unparsed text that touches a definition may be part of it, so it counts towards the fingerprint."""
    before = first.prev_sibling
    if before is not None and before.is_error:
        yield b"\3" + b"".join(text(before).split())
    node: Node | None = last
    while node is not None:
        after = node.next_sibling
        while after is not None and after.is_extra and not after.is_error:
            after = after.next_sibling
        if after is not None:
            if after.is_error or (node.parent is not None and node.parent.is_error):
                yield b"\3" + b"".join(text(after).split())
            return
        node = node.parent
