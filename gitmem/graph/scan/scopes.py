"""Matching the names in a file with what binds them. A language says where its scopes, bindings and names are."""

from __future__ import annotations

import re
import sys
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from typing import Generic, NamedTuple, TypeVar

from tree_sitter import Language, Node, Query, QueryCursor

from gitmem.code.syntax import line_finder
from gitmem.graph.facts import HERE, UNKNOWN, Facts, Ref

T = TypeVar("T")

Captures = Mapping[str, list[Node]]  # By the name after `@` in a query.

_WORD = rb"[\w$#\x80-\xff]+"
_MEMBER = rb"\s*[?!]?\.\s*" + _WORD  # `.name`, `?.name` or `!.name`
# A dotted name such as `a.b?.c` or `super().c`, and the parenthesis after it if it is called.
_DOTTED_NAME = re.compile(rb"(?P<name>(?:super\(\)|%s)(?:%s){0,16})(?P<call>\s*\()?" % (_WORD, _MEMBER))
_SEPARATOR = re.compile(r"(?:\(\))?\s*[?!]?\.\s*")  # What is between the parts of such a name.
_MAX_BINDINGS = 8  # Of one name in one scope.


@cache
def _query(language: Language, patterns: str) -> Query:
    return Query(language, patterns)


def capture(language: Language, patterns: str, root: Node) -> Captures:
    """Return the nodes of each capture of a tree-sitter query, in no particular order."""
    return defaultdict(list, QueryCursor(_query(language, patterns)).captures(root))


def in_order(nodes: Iterable[Node]) -> list[Node]:
    """Return nodes in the order of the source, each before those inside it."""
    return sorted(nodes, key=lambda node: (node.start_byte, -node.end_byte))


def offsets(nodes: Iterable[Node]) -> set[int]:
    """Return where the nodes start."""
    return {node.start_byte for node in nodes}


@lru_cache(maxsize=8192)
def _split(dotted_name: bytes) -> tuple[str, Sequence[str]]:
    """Return the first part of a dotted name, and the others."""
    head, *rest = _SEPARATOR.split(dotted_name.decode(errors="replace"))
    return head, rest


class Instance(NamedTuple):
    """A value of a known class: the one whose name is written at an offset, or one that is referred to."""

    of: int | Ref


Binding = Ref | Instance | None  # None is a local variable, of which nothing is known.


def instance_of(class_name: Node | None) -> Binding:
    """Return the binding for a variable whose class is named by a node, or for one whose class is unknown."""
    return Instance(class_name.start_byte) if class_name else None


def refs_among(bindings: Iterable[Binding]) -> list[Ref]:
    """Return the bindings that are another name for a definition or an import."""
    return [binding for binding in bindings if binding and not isinstance(binding, Instance)]


class DefinitionSite(NamedTuple):
    """Where a symbol is defined, in byte offsets."""

    symbol: str
    kind: str
    name_offset: int
    start: int
    end: int


class LexicalScope:
    """The names that a function, a class or a block binds."""

    def __init__(self, *, private: bool = False) -> None:
        self.names: dict[str, list[Binding]] = {}
        self.private = private  # The scopes inside it do not see its names, as with a Python class.
        self.outer: LexicalScope | None = None

    def bind(self, name: str, binding: Binding = None) -> None:
        """Add a meaning of a name. With none, the name still hides that of an outer scope."""
        known = self.names.setdefault(name, [])
        if binding is not None and binding not in known and len(known) < _MAX_BINDINGS:
            known.append(binding)

    def look_up(self, name: str) -> list[Binding] | None:
        """Return a name's meanings in the nearest scope that binds it, or None if none does."""
        scope: LexicalScope | None = self
        while scope is not None:
            if name in scope.names:
                return scope.names[name]
            scope = scope.outer
        return None


class _NestedRanges(Generic[T]):
    """Finds the innermost of some (start, end, value) ranges at an offset. `outermost` is the value outside all."""

    def __init__(self, ranges: Iterable[tuple[int, int, T]], outermost: T) -> None:
        # Each offset at which the innermost range changes, and the value from there on.
        self._starts = [0]
        self._values = [outermost]
        self._open = [(sys.maxsize, outermost)]  # The end and value of each range that has begun, innermost last.
        self.parents: list[tuple[T, T]] = []  # Each value with the one around it, outer ranges first.
        for start, end, value in sorted(ranges, key=_outer_first):
            self._close_until(start)
            parent_end, parent = self._open[-1]
            self.parents.append((value, parent))
            self._open.append((min(end, parent_end), value))
            self._starts.append(start)
            self._values.append(value)
        self._close_until(sys.maxsize - 1)

    def _close_until(self, offset: int) -> None:
        end, _ = self._open[-1]
        while end <= offset:
            self._open.pop()
            self._starts.append(end)
            end, value = self._open[-1]
            self._values.append(value)

    def at(self, offset: int) -> T:
        return self._values[bisect_right(self._starts, offset) - 1]


def _outer_first(span: tuple[int, int, object]) -> tuple[int, int]:
    start, end, _ = span
    return start, -end


class FileScan:
    """The work on one file. Call `divide` before binding names, and `define` before asking for `symbols` or `facts`."""

    def __init__(self, source: bytes) -> None:
        self._source = source
        self._line_of = line_finder(source)
        self.top = LexicalScope()
        self.definitions: dict[str, tuple[str, int]] = {}
        self.exports: dict[str, list[Ref]] = {}
        self.imports: list[Ref] = []
        self.stars: list[str] = []
        self.not_uses: set[int] = set()  # The offsets at which a name is bound or is a label, rather than used.
        self._base_offsets: list[tuple[str, int]] = []

    def text(self, node: Node) -> str:
        """Return a node's source."""
        return self._source[node.start_byte : node.end_byte].decode(errors="replace")

    def define(self, sites: Sequence[DefinitionSite]) -> None:
        """Set the file's definitions. Of several with one name, the first gives the kind and the line."""
        for site in sites:
            self.definitions.setdefault(site.symbol, (site.kind, self._line_of(site.name_offset)))
        ranges = ((site.start, site.end, site.symbol) for site in sites)
        self.symbols: _NestedRanges[str | None] = _NestedRanges(ranges, None)

    def divide(self, scopes: Iterable[tuple[int, int, LexicalScope]]) -> None:
        """Set the file's scopes, each with its start and end."""
        self.scopes = _NestedRanges(scopes, self.top)
        for scope, parent in self.scopes.parents:
            scope.outer = parent.outer if parent.private else parent

    def scope_of(self, node: Node) -> LexicalScope:
        """Return the innermost scope in which a node starts."""
        return self.scopes.at(node.start_byte)

    def bind(self, name: Node, binding: Binding = None) -> None:
        """Bind a name in the scope where it is written, which is no use of it."""
        self.not_uses.add(name.start_byte)
        self.scope_of(name).bind(self.text(name), binding)

    def bind_import(self, name: Node, ref: Ref) -> None:
        """Bind a name to something that is imported."""
        self.imports.append(ref)
        self.bind(name, ref)

    def skip(self, node: Node) -> None:
        """Count no name inside a node as a use."""
        self.not_uses.update(range(node.start_byte, node.end_byte))

    def inherit(self, symbol: str | None, base: Node) -> None:
        """Note that a symbol also has the members of what `base` names: its base class, or its type."""
        if symbol:
            self._base_offsets.append((symbol, base.start_byte))

    def refs(self, offset: int) -> list[Ref]:
        """Return what the dotted name at an offset stands for, unless that is a variable."""
        match = _DOTTED_NAME.match(self._source, offset)
        if match is None:
            return []
        head, rest = _split(match["name"])
        bindings = self.scopes.at(offset).look_up(head)
        if bindings is None:
            return [(HERE, (head, *rest))]
        return [(module, (*names, *rest)) for module, names in refs_among(bindings)]

    def facts(self, names: Iterable[int], members: Iterable[int], *, shared: bool = False) -> Facts:
        """Return the result. `names` and `members` are the offsets of what is read, without and with a dot before it.

        Where `shared`, a name that nothing here binds may come from another file.
        """
        uses: dict[tuple[str | None, Ref, int, bool], list[int]] = {}
        member_offsets = set(members)
        read_until = 0
        for offset in sorted(member_offsets.union(names)):
            if offset < read_until:  # A later part of the last dotted name.
                continue
            match = _DOTTED_NAME.match(self._source, offset)
            if match is None:
                continue
            read_until = match.end()
            called = match["call"] is not None
            if offset in member_offsets:  # Of an expression, as in `load().save()`, so there is only its name to go by.
                meanings = _by_name_alone(match["name"]) if called else []
            else:
                meanings = self._meanings(self.scopes.at(offset), match["name"], called, shared)
            for ref, names_written in meanings:
                line = self._line_of(match.end("name") - 1)
                uses.setdefault((self.symbols.at(offset), ref, names_written, called), []).append(line)

        bases: dict[str, list[Ref]] = {}
        for symbol, offset in sorted(self._base_offsets):
            bases.setdefault(symbol, []).extend(self.refs(offset))
        return Facts(
            definitions=self.definitions,
            exports=self.exports,
            bases=bases,
            stars=self.stars,
            imports=sorted({*self.imports, *((module, ()) for module in self.stars)}),
            uses=[(*use, lines) for use, lines in uses.items()],
        )

    def _meanings(self, scope: LexicalScope, dotted_name: bytes, called: bool, shared: bool) -> list[tuple[Ref, int]]:
        """Return each thing that a dotted name may be, and how many of its last names count as used."""
        head, rest = _split(dotted_name)
        bindings = scope.look_up(head)
        if bindings is None:
            return [((HERE, (head, *rest)), len(rest) + 1)] if shared else self.unbound(head, rest, called)
        meanings: list[tuple[Ref, int]] = []
        for binding in bindings:
            if isinstance(binding, Instance):
                if rest:  # Its members are used, and its class is not.
                    meanings += [((module, (*names, *rest)), len(rest)) for module, names in self._classes_of(binding)]
            elif binding:
                module, names = binding
                meanings.append(((module, (*names, *rest)), len(rest) + 1))
        if not meanings and called and rest:
            return _by_name_alone(dotted_name)
        return meanings

    def unbound(self, head: str, rest: Sequence[str], called: bool) -> list[tuple[Ref, int]]:
        """Return the meanings of a dotted name whose first part nothing binds."""
        return []

    def _classes_of(self, instance: Instance) -> list[Ref]:
        if isinstance(instance.of, int):
            return self.refs(instance.of)
        return [instance.of]


def _by_name_alone(dotted_name: bytes) -> list[tuple[Ref, int]]:
    """Return the meaning of a call on a value of which nothing is known: its last name, to be guessed at."""
    head, rest = _split(dotted_name)
    last_name = rest[-1] if rest else head
    return [((UNKNOWN, (last_name,)), 1)]
