"""Normalising a tree-sitter tree into tokens. A language supplies rules for the nodes that need one.

By default a node is its type, its children and an end mark, and a leaf is its text. Layout is therefore
never seen, while nesting always is, which is why parentheses can be dropped safely.

A rule is a function from a node to the parts that stand for it. A part is a finished token (bytes), or a node
that is normalised in its turn. Most rules leave a node with a syntax error as it is, so that no change hides in it.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from tree_sitter import Language, Node, Parser

from gitmem.code import asides
from gitmem.code.outline import (
    OPEN,
    Adapter,
    Aside,
    Outline,
    Span,
    SymbolDraft,
    SymbolKind,
    Token,
    fingerprint,
    inside_any,
)

Part = Node | bytes
Rule = Callable[[Node], Sequence[Part]]

# Tokens that are not source text start with a control character.
_CLOSE = b"\2"
_UNPARSED = b"\3"  # Followed by the type of a missing node, or by text that did not parse.

_LAYOUT = b" \t\n\r\f\\"  # A backslash between nodes continues a line.


class Definition(NamedTuple):
    """One place that defines a symbol."""

    name: str
    kind: SymbolKind
    nodes: Sequence[Node]  # In source order, with decorators and attributes.
    context: Sequence[Part] = ()  # What governs it from outside its lines, such as a directive for the whole file.


FindDefinitions = Callable[[Node], Iterable[Definition]]  # It is given the root of a file.


def text(node: Node) -> bytes:
    """Return a node's source."""
    return node.text or b""


def name_of(node: Node) -> str:
    """Return a node's source as a string."""
    return text(node).decode(errors="replace")


def parent_type(node: Node) -> str:
    """Return the type of a node's parent, or "" for the root."""
    parent = node.parent
    return parent.type if parent else ""


def root_of(node: Node) -> Node:
    """Return the root of a node's tree."""
    while parent := node.parent:
        node = parent
    return node


def has_child(node: Node, *node_types: str) -> bool:
    """Return whether a node has a child of one of these types."""
    return any(child.type in node_types for child in node.children)


def operands(node: Node) -> list[Node]:
    """Return the named children, without comments."""
    return [child for child in node.named_children if not child.is_extra or child.is_error]


def children(node: Node) -> list[Part]:
    """Return the children, and any text between them that the grammar has no node for."""
    parts: list[Part] = []
    start = at = node.start_byte
    source = text(node)
    for child in node.children:
        child_start, child_end = child.byte_range
        if child_start > at:
            gap = source[at - start : child_start - start].strip(_LAYOUT)
            if gap:
                parts.append(gap)
        parts.append(child)
        at = child_end
    if at - start < len(source):
        gap = source[at - start :].strip(_LAYOUT)
        if gap:
            parts.append(gap)
    return parts


def is_node(part: Part, node_type: str) -> bool:
    """Return whether a part is a node of this type."""
    return isinstance(part, Node) and part.type == node_type


def group(node_type: str, parts: Iterable[Part]) -> list[Part]:
    """Return the parts as if they were the children of a node of this type."""
    return [OPEN + node_type.encode(), *parts, _CLOSE]


def keep(node: Node) -> Sequence[Part]:
    """The default rule: a node is its type around its children, and a leaf is its text."""
    if node.child_count:
        return [OPEN + node.type.encode(), *children(node), _CLOSE]
    if node.is_missing:
        return [_UNPARSED + node.type.encode()]
    return [text(node)]


def drop(node: Node) -> Sequence[Part]:
    """The rule for nodes that mean nothing, such as comments."""
    return ()


def verbatim(node: Node) -> Sequence[Part]:
    """The rule for nodes in which spaces have meaning."""
    return [text(node)]


def unwrap(node: Node) -> Sequence[Part]:
    """The rule for parentheses and other wrappers that add nothing."""
    return keep(node) if node.has_error else operands(node)


def without(*punctuation: str) -> Rule:
    """Return a rule that leaves out some of a node's own punctuation."""

    def rule(node: Node) -> Sequence[Part]:
        if node.has_error:
            return keep(node)
        kept = [part for part in children(node) if isinstance(part, bytes) or part.type not in punctuation]
        return group(node.type, kept)

    return rule


class _TokenStream:
    """The tokens below a node, where each came from, and which of them belong to the wanted nodes."""

    def __init__(
        self, root: Node, rules: Mapping[str, Rule], wanted: Sequence[Node] = (), ignored: Sequence[Aside] = ()
    ) -> None:
        # This loop runs once for each token, so it is one function and uses local names.
        tokens: list[bytes] = []
        offsets: list[int] = []
        self.tokens = tokens
        self.offsets = offsets  # For each token, the start of the latest node.
        self.slices: dict[int, slice] = {}  # The tokens of each wanted node, by its id.
        wanted_ids = {node.id for node in wanted}
        wanted_starts = {node.start_byte for node in wanted}
        is_ignored = inside_any(ignored) if ignored else None
        offset = 0
        stack: list[Any] = [root]  # Not recursion: generated code nests thousands deep.
        while stack:
            item = stack.pop()
            if type(item) is bytes:  # A finished token.
                tokens.append(item)
                offsets.append(offset)
            elif type(item) is tuple:  # The end of a wanted node.
                node_id, first_token = item
                self.slices[node_id] = slice(first_token, len(tokens))
            else:  # A node.
                if is_ignored and is_ignored(*item.byte_range):
                    continue
                offset, end = item.byte_range
                if offset in wanted_starts and item.id in wanted_ids:
                    stack.append((item.id, len(tokens)))
                rule = keep if offset == end and item.is_missing else rules.get(item.type, keep)
                if rule is not keep or offset == end:
                    stack += reversed(rule(item))
                    continue
                # Most nodes have no rule, and are spared the call of `keep`.
                offsets.append(offset)
                if item.child_count:
                    tokens.append(OPEN + item.type.encode())
                    stack.append(_CLOSE)
                    stack += reversed(children(item))
                else:
                    tokens.append(item.text)


class SyntaxAdapter(Adapter):
    """An adapter made of a tree-sitter grammar, a way to find definitions, and rules by node type.

    `indented` names the node types whose extent is set by indentation.
    """

    def __init__(
        self,
        grammar: Callable[[], object],
        definitions: FindDefinitions,
        rules: Mapping[str, Rule],
        indented: Iterable[str] = (),
    ) -> None:
        self._grammar = grammar
        self._definitions = definitions
        self._rules = rules
        self._indenting_tokens = {OPEN + node_type.encode() for node_type in indented}
        self._last_tree: tuple[bytes, Node] | None = None

    @cached_property
    def _language(self) -> Language:
        return Language(self._grammar())

    def parse(self, source: bytes) -> Node:
        """Return the root of a source's tree."""
        if not source.endswith(b"\n"):
            source += b"\n"  # Several grammars need the last line ended.
        last = self._last_tree  # Deciding lines ask about one file many times.
        if last is None or last[0] != source:
            last = self._last_tree = (source, Parser(self._language).parse(source).root_node)
        return last[1]

    def outline(self, source: bytes, scheme: str) -> Outline:
        root = self.parse(source)
        line_of = line_finder(source)
        definitions = list(self._definitions(root))
        wanted: list[Node] = []
        for definition in definitions:
            wanted += definition.nodes
        stream = _TokenStream(root, self._rules, wanted)

        drafts: dict[str, SymbolDraft] = {}
        for definition in definitions:
            first, last = definition.nodes[0], definition.nodes[-1]
            last_byte = max(first.start_byte, last.end_byte - 1)
            draft = drafts.setdefault(definition.name, SymbolDraft(definition.kind, [], []))
            draft.spans.append((line_of(first.start_byte), line_of(last_byte)))
            draft.tokens.extend(self._tokens_of(definition, stream))
            if root.has_error:
                draft.tokens.extend(_errors_around(first, last))
        symbols = {name: draft.finish(name) for name, draft in drafts.items()}
        whole = stream.tokens
        return Outline(self._with_grammar(scheme), fingerprint(whole), len(whole), symbols, broken=root.has_error)

    def asides(self, source: bytes, ignored: Sequence[Aside] = ()) -> list[Aside]:
        return asides.find(self.parse(source), ignored)

    def string_around(self, source: bytes, line: int) -> Span | None:
        return asides.string_around(self.parse(source), line)

    def tokens(self, source: bytes, ignored: Sequence[Aside] = ()) -> list[Token]:
        stream = _TokenStream(self.parse(source), self._rules, ignored=ignored)
        line_of = line_finder(source)
        tokens: list[Token] = []
        depths = [0]  # The indentation of each node that is open.
        for token, offset in zip(stream.tokens, stream.offsets, strict=True):
            if token.startswith(OPEN):
                depths.append(depths[-1] + 1 if token in self._indenting_tokens else depths[-1])
            elif token == _CLOSE and len(depths) > 1:
                depths.pop()
            line = None if token.startswith((OPEN, _CLOSE)) else line_of(offset)
            tokens.append(Token(token, line, depths[-1]))
        return tokens

    def _tokens_of(self, definition: Definition, stream: _TokenStream) -> list[bytes]:
        """Return the tokens of a definition and of its context. `stream` is that of the whole file."""
        tokens: list[bytes] = []
        for node in definition.nodes:
            in_file = stream.slices.get(node.id)
            if in_file is None:  # The rule of a node around it did not hand it on.
                tokens += _TokenStream(node, self._rules).tokens
            else:
                tokens += stream.tokens[in_file]
        for part in definition.context:
            if isinstance(part, bytes):
                tokens.append(part)
            else:
                tokens += _TokenStream(part, self._rules).tokens
        return tokens

    def _with_grammar(self, scheme: str) -> str:
        """Return the scheme with the sizes of the grammar's tables.

        They change with any change to the grammar, and are cheaper to ask for than its package's version.
        """
        return f"{scheme}/{self._language.node_kind_count}.{self._language.parse_state_count}"


def line_finder(source: bytes) -> Callable[[int], int]:
    """Return a function from a byte offset to its line, counted from 1."""
    line_starts = [0, *(match.end() for match in re.finditer(b"\n", source))]
    return lambda offset: bisect_right(line_starts, offset)


def _errors_around(first: Node, last: Node) -> Iterator[bytes]:
    """Yield the unparsed text that touches a definition. It may be part of it, so it counts towards the fingerprint."""
    before = first.prev_sibling
    if before is not None and before.is_error:
        yield _unparsed(before)
    node: Node | None = last
    while node is not None:
        after = node.next_sibling
        while after is not None and after.is_extra and not after.is_error:
            after = after.next_sibling
        if after is not None:
            if after.is_error or (node.parent is not None and node.parent.is_error):
                yield _unparsed(after)
            return
        node = node.parent


def _unparsed(node: Node) -> bytes:
    return _UNPARSED + b"".join(text(node).split())
