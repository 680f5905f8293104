"""Matching the names in a file with what binds them. A language says where its scopes, bindings and names are."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from typing import Generic, NamedTuple, TypeVar

from tree_sitter import Language, Node, Query, QueryCursor

from gitmem.code.syntax import line_finder
from gitmem.graph.facts import HERE, UNKNOWN, Facts, Ref

T = TypeVar("T")

_WORD = rb"[\w$#\x80-\xff]+"
_CHAIN = re.compile(rb"((?:super\(\)|%s)(?:\s*[?!]?\.\s*%s){0,16})(\s*\()?" % (_WORD, _WORD))
_DOT = re.compile(r"(?:\(\))?\s*[?!]?\.\s*")
_MAX_BINDINGS = 8  # Of one name in one scope.


@cache
def _query(language: Language, patterns: str) -> Query:
    return Query(language, patterns)


def capture(language: Language, patterns: str, root: Node) -> Mapping[str, list[Node]]:
    """The nodes of each capture, in no particular order."""
    return defaultdict(list, QueryCursor(_query(language, patterns)).captures(root))


@lru_cache(maxsize=8192)
def _split(written: bytes) -> tuple[str, Sequence[str]]:
    head, *rest = _DOT.split(written.decode(errors="replace"))
    return head, rest


def in_order(nodes: Iterable[Node]) -> list[Node]:
    return sorted(nodes, key=lambda node: (node.start_byte, -node.end_byte))


class Instance(NamedTuple):
    """A value of a known class: the one whose name is written at an offset, or one that is referred to."""

    of: int | Ref


Binding = Ref | Instance | None  # None is a local variable, of which nothing is known.


class Scope:
    def __init__(self, *, private: bool = False) -> None:
        self.names: dict[str, list[Binding]] = {}
        self.private = private  # The scopes inside it do not see its names, as with a Python class.
        self.outer: Scope | None = None

    def bind(self, name: str, binding: Binding = None) -> None:
        known = self.names.setdefault(name, [])
        if binding is not None and binding not in known and len(known) < _MAX_BINDINGS:
            known.append(binding)


class _Nest(Generic[T]):
    """The innermost of some nested ranges, by offset."""

    def __init__(self, ranges: Iterable[tuple[int, int, T]], outermost: T) -> None:
        self._starts, self._values = [0], [outermost]
        self.parents: list[tuple[T, T]] = []
        beyond = 1 << 62
        stack = [(beyond + 1, outermost)]
        for start, end, value in (*sorted(ranges, key=lambda r: (r[0], -r[1])), (beyond, beyond, outermost)):
            while stack[-1][0] <= start:
                self._starts.append(stack.pop()[0])
                self._values.append(stack[-1][1])
            if start < beyond:
                self.parents.append((value, stack[-1][1]))
                stack.append((min(end, stack[-1][0]), value))
                self._starts.append(start)
                self._values.append(value)

    def at(self, offset: int) -> T:
        return self._values[bisect_right(self._starts, offset) - 1]


class Scan:
    """Call `define`, then `divide`, then bind names, and last ask for the `facts`."""

    def __init__(self, source: bytes) -> None:
        self._source = source
        self._line_of = line_finder(source)
        self.top = Scope()
        self.definitions: dict[str, tuple[str, int]] = {}
        self.exports: dict[str, list[Ref]] = {}
        self.imports: list[Ref] = []
        self.stars: list[str] = []
        self._types: list[tuple[str, int]] = []

    def text(self, node: Node) -> str:
        return self._source[node.start_byte : node.end_byte].decode(errors="replace")

    def define(self, found: Sequence[tuple[str, str, int, int, int]]) -> None:
        """Each definition's name and kind, the offset of its name, and its range."""
        for name, kind, at, _, _ in found:
            self.definitions.setdefault(name, (kind, self._line_of(at)))
        self.symbols: _Nest[str | None] = _Nest(((start, end, name) for name, _, _, start, end in found), None)

    def divide(self, scopes: Iterable[tuple[int, int, Scope]]) -> None:
        self.scopes = _Nest(scopes, self.top)
        for scope, parent in self.scopes.parents:
            scope.outer = parent.outer if parent.private else parent

    def bind(self, name: Node, binding: Binding = None) -> None:
        self.scopes.at(name.start_byte).bind(self.text(name), binding)

    def bind_import(self, name: Node, ref: Ref) -> None:
        self.imports.append(ref)
        self.bind(name, ref)

    def inherit(self, symbol: str | None, base: Node) -> None:
        if symbol:
            self._types.append((symbol, base.start_byte))

    def refs(self, offset: int) -> list[Ref]:
        """What the dotted name at an offset stands for, unless that is a variable."""
        chain = _CHAIN.match(self._source, offset)
        if chain is None:
            return []
        head, rest = _split(chain[1])
        bindings = self._bindings(self.scopes.at(offset), head)
        if bindings is None:
            return [(HERE, (head, *rest))]
        return [(b[0], (*b[1], *rest)) for b in bindings if b and not isinstance(b, Instance)]

    @staticmethod
    def _bindings(scope: Scope | None, name: str) -> list[Binding] | None:
        while scope is not None:
            if name in scope.names:
                return scope.names[name]
            scope = scope.outer
        return None

    def _meanings(self, scope: Scope | None, written: bytes, called: bool, shared: bool) -> list[tuple[Ref, int]]:
        """Each thing that a dotted name may be, and how many of its names count as used. No scope: it is a member."""
        head, rest = _split(written)
        bindings = self._bindings(scope, head)
        if bindings is None and scope is not None:
            return [((HERE, (head, *rest)), len(rest) + 1)] if shared else []
        if not (bindings or called):
            return []
        found: list[tuple[Ref, int]] = []
        for binding in bindings or ():
            if isinstance(binding, Instance):
                types = () if not rest else self.refs(binding.of) if isinstance(binding.of, int) else [binding.of]
                found += [((module, (*names, *rest)), len(rest)) for module, names in types]
            elif binding:
                found.append(((binding[0], (*binding[1], *rest)), len(rest) + 1))
        if not found and called and (rest or scope is None):
            return [((UNKNOWN, (rest[-1] if rest else head,)), 1)]
        return found

    def facts(self, names: Iterable[int], members: Iterable[int], *, shared: bool = False) -> Facts:
        """`names` and `members` are the offsets of what is read, without and with a dot before it.

        Where `shared`, a name that nothing here binds may come from another file.
        """
        uses: dict[tuple[str | None, Ref, int, bool], list[int]] = {}
        dotted, end = set(members), 0
        for offset in sorted(dotted.union(names)):
            if offset < end or not (chain := _CHAIN.match(self._source, offset)):
                continue
            end, called = chain.end(), chain.lastindex == 2
            scope = None if offset in dotted else self.scopes.at(offset)
            for ref, written in self._meanings(scope, chain[1], called, shared):
                line = self._line_of(chain.end(1) - 1)
                uses.setdefault((self.symbols.at(offset), ref, written, called), []).append(line)
        bases: dict[str, list[Ref]] = {}
        for symbol, offset in sorted(self._types):
            bases.setdefault(symbol, []).extend(self.refs(offset))
        imports = sorted({*self.imports, *((module, ()) for module in self.stars)})
        listed = [(*use, lines) for use, lines in uses.items()]
        return Facts(self.definitions, self.exports, bases, self.stars, None, imports, listed)
