"""YAML, composed from PyYAML's events, so no object is ever constructed.

PyYAML's own composer forgets where an alias stood, and its C version overflows the stack on deep nesting.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from gitmem.code.keys import Entry, KeyAdapter, Span, Value, collection, member, typed

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_ENDS: Any = yaml.CollectionEndEvent  # The stubs allow an event without marks, which the parser never gives.
_CORE = "tag:yaml.org,2002:"
_NULL = typed("plain", "null")
_MERGE = typed("plain", "<<")
_FIRST_ITEM = typed("int", "0")
# What some version of YAML may read as other than a string. It stays as spelled: `3.10` is often not meant as 3.1.
_TYPED = re.compile(
    r"(?i:y|n|yes|no|on|off|true|false|null|~|<<|=|[-+]?\.(?:inf|nan)|[-+]?0[box][0-9a-f_]+)|"
    r"[-+]?(?:[0-9][0-9_:]*(?:\.[0-9_]*)?|\.[0-9_]+)(?:[eE][-+]?[0-9]+)?|[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}(?:[Tt ].*)?"
)
_SYNONYMS = {"": "null", "~": "null"} | {
    spelling: word for word in ("true", "false", "null") for spelling in (word.title(), word.upper())
}
_MAX_BORROWED = 20
_MAX_MERGED = 1_000_000  # Merges copy keys, so a small file could ask for billions.


class _Node(NamedTuple):
    value: Value
    span: Span
    borrowed: tuple[Span, ...] = ()  # Where the values of its aliases are written.
    name: str = "?"  # What it is called as a key.


def _scalar(event: Any) -> bytes:
    tag = "" if event.tag is None else event.tag.removeprefix(_CORE)
    spelling = _SYNONYMS.get(event.value, event.value)
    if tag in ("str", "!"):
        return typed("str", event.value)
    if not event.style and _TYPED.fullmatch(spelling):
        return typed(f"{tag}plain", spelling)
    return typed(f"{tag}str", event.value)


class _Composer:
    def __init__(self, source: str) -> None:
        self._events: Iterator[Any] = yaml.parse(source, _LOADER)
        self._lines = source.split("\n")
        self._anchors: dict[str, _Node] = {}
        self._merged = 0

    def documents(self) -> Iterator[_Node]:
        for event in self._events:
            if isinstance(event, yaml.DocumentStartEvent):
                self._anchors.clear()
                yield self._node(next(self._events))

    def _node(self, event: Any) -> _Node:
        first, end = event.start_mark.line + 1, event.end_mark
        if isinstance(event, yaml.AliasEvent):
            if (target := self._anchors.get(event.anchor or "")) is None:
                raise ValueError(f"*{event.anchor} is unknown or contains itself")
            return target._replace(span=(first, first), borrowed=(target.span, *target.borrowed))
        if isinstance(event, yaml.ScalarEvent):
            last = min(end.line + bool(end.column), len(self._lines))
            while last > first and not self._lines[last - 1].strip():
                last -= 1
            node = _Node(Value(_scalar(event)), (first, max(first, last)), name=event.value)
        else:
            node = self._collection(event, first)
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _collection(self, start: Any, first: int) -> _Node:
        nodes = []
        while not isinstance(event := next(self._events), _ENDS):
            nodes.append(self._node(event))
        last = event.end_mark.line + 1 if start.flow_style or not nodes else nodes[-1].span[1]
        if isinstance(start, yaml.SequenceStartEvent):
            kind, entries = "seq", _items(nodes)
        else:
            kind, entries = "map", self._mapping(nodes)
        borrowed = tuple(dict.fromkeys(span for node in nodes for span in node.borrowed))[:_MAX_BORROWED]
        return _Node(collection(f"{kind} {start.tag or _CORE + kind}", entries), (first, last), borrowed)

    def _mapping(self, nodes: list[_Node]) -> list[Entry]:
        """A mapping's own keys win over merged ones, and an earlier merge wins over a later."""
        taken = {key.value.digest for key in nodes[::2]}
        entries = []
        for key, node in zip(nodes[::2], nodes[1::2], strict=True):
            inner = node.value.entries if key.value.digest == _MERGE else ()
            sources = [item.value for item in inner] if inner and inner[0].key == _FIRST_ITEM else [node.value]
            if key.value.digest != _MERGE or not all(source.entries for source in sources):
                spans = [(key.span[0], max(key.span[1], node.span[1])), *node.borrowed]
                entries.append(Entry(key.name, key.value.digest, node.value, spans))
                continue
            for source in sources:
                self._merged += len(source.entries)
                if self._merged > _MAX_MERGED:
                    raise ValueError("too many merged keys")
                entries += [entry for entry in source.entries if entry.key not in taken]
                taken.update(entry.key for entry in source.entries)
        return entries


def _items(nodes: list[_Node]) -> list[Entry]:
    return [member(index, node.value, [node.span, *node.borrowed]) for index, node in enumerate(nodes)]


class _Yaml(KeyAdapter):
    def read(self, source: str) -> Value:
        """Several documents read as a list, so their keys begin with an index."""
        try:
            documents = [node for node in _Composer(source).documents() if node.value.digest != _NULL]
        except yaml.YAMLError as error:
            raise ValueError(error) from error
        return documents[0].value if len(documents) == 1 else collection("documents", _items(documents))


ADAPTER = _Yaml()
