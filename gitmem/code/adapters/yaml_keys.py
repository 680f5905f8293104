"""YAML, composed from PyYAML's events, so no object is ever constructed.

PyYAML's own composer forgets where an alias stood, and its C version overflows the stack on deep nesting.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from gitmem.code.keys import KeyAdapter, Member, Value, collection, member, typed
from gitmem.code.outline import Span

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_COLLECTION_END: Any = yaml.CollectionEndEvent  # The stubs allow an event without marks, which the parser never gives.
_CORE_TAG = "tag:yaml.org,2002:"
_NULL = typed("plain", "null")
_MERGE_KEY = typed("plain", "<<")
_FIRST_INDEX = typed("int", "0")
# What some version of YAML may read as other than a string. It stays as spelled: `3.10` is often not meant as 3.1.
_NOT_A_STRING = re.compile(
    r"""
      (?i: y|n|yes|no|on|off|true|false|null|~|<<|=
         | [-+]?\.(?:inf|nan)
         | [-+]?0[box][0-9a-f_]+ )                                      # Binary, octal and hexadecimal.
    | [-+]?(?:[0-9][0-9_:]*(?:\.[0-9_]*)?|\.[0-9_]+)(?:[eE][-+]?[0-9]+)?  # Decimal, or base 60 as in 1:30.
    | [0-9]{4}-[0-9]{1,2}-[0-9]{1,2}(?:[Tt ].*)?                        # A date, perhaps with a time.
    """,
    re.VERBOSE,
)
_SYNONYMS = {
    **dict.fromkeys(("", "~", "Null", "NULL"), "null"),
    **dict.fromkeys(("True", "TRUE"), "true"),
    **dict.fromkeys(("False", "FALSE"), "false"),
}
_MAX_ALIASED_SPANS = 20
_MAX_MERGED_KEYS = 1_000_000  # Merges copy keys, so a small file could ask for billions.


class _YamlNode(NamedTuple):
    value: Value
    first_line: int
    last_line: int
    aliased: tuple[Span, ...] = ()  # Where the values of its aliases are written.
    name: str = "?"  # What it is called as a key.

    @property
    def spans(self) -> tuple[Span, ...]:
        return ((self.first_line, self.last_line), *self.aliased)


def _scalar_digest(event: Any) -> bytes:
    tag = (event.tag or "").removeprefix(_CORE_TAG)
    if tag in ("str", "!"):
        return typed("str", event.value)
    spelling = _SYNONYMS.get(event.value, event.value)
    if not event.style and _NOT_A_STRING.fullmatch(spelling):
        return typed(f"{tag}plain", spelling)
    return typed(f"{tag}str", event.value)


class _Composer:
    """Builds nodes from the parser's events, whose lines count from 0."""

    def __init__(self, source: str) -> None:
        self._events: Iterator[Any] = yaml.parse(source, _LOADER)
        self._lines = source.split("\n")
        self._anchors: dict[str, _YamlNode] = {}  # In YAML's sense: the nodes that are named with `&`.
        self._merged_keys = 0

    def documents(self) -> Iterator[_YamlNode]:
        """Yield the top node of each document."""
        for event in self._events:
            if isinstance(event, yaml.DocumentStartEvent):
                self._anchors.clear()
                yield self._node(next(self._events))

    def _node(self, event: Any) -> _YamlNode:
        """Return the node that begins with this event."""
        first_line = event.start_mark.line + 1
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event, first_line)
        if isinstance(event, yaml.ScalarEvent):
            node = self._scalar(event, first_line)
        else:
            node = self._collection(event, first_line)
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _alias(self, event: Any, line: int) -> _YamlNode:
        target = self._anchors.get(event.anchor or "")
        if target is None:
            raise ValueError(f"*{event.anchor} is unknown or contains itself")
        return target._replace(first_line=line, last_line=line, aliased=target.spans)

    def _scalar(self, event: Any, first_line: int) -> _YamlNode:
        end = event.end_mark
        last_line = end.line + 1 if end.column else end.line  # A block scalar ends at the start of the next line.
        last_line = min(last_line, len(self._lines))
        while last_line > first_line and not self._lines[last_line - 1].strip():
            last_line -= 1
        return _YamlNode(Value(_scalar_digest(event)), first_line, max(first_line, last_line), name=event.value)

    def _collection(self, start: Any, first_line: int) -> _YamlNode:
        nodes: list[_YamlNode] = []
        aliased: list[Span] = []
        event = next(self._events)
        while not isinstance(event, _COLLECTION_END):
            nodes.append(self._node(event))
            aliased += nodes[-1].aliased
            event = next(self._events)
        last_line = event.end_mark.line + 1 if start.flow_style or not nodes else nodes[-1].last_line
        if isinstance(start, yaml.SequenceStartEvent):
            type_name, members = "seq", _list_members(nodes)
        else:
            type_name, members = "map", self._mapping_members(nodes[::2], nodes[1::2])
        tag = start.tag or _CORE_TAG + type_name
        distinct_aliased = tuple(dict.fromkeys(aliased))[:_MAX_ALIASED_SPANS]
        return _YamlNode(collection(f"{type_name} {tag}", members), first_line, last_line, distinct_aliased)

    def _mapping_members(self, keys: list[_YamlNode], values: list[_YamlNode]) -> list[Member]:
        """Return a mapping's members. Its own keys win over merged ones, and an earlier merge wins over a later."""
        taken = {key.value.digest for key in keys}
        members = []
        for key, node in zip(keys, values, strict=True):
            merged = _merged_mappings(key.value, node.value)
            if not merged:
                own_span = (key.first_line, max(key.last_line, node.last_line))
                members.append(Member(key.name, key.value.digest, node.value, [own_span, *node.aliased]))
            for mapping in merged:
                self._merged_keys += len(mapping.members)
                if self._merged_keys > _MAX_MERGED_KEYS:
                    raise ValueError("too many merged keys")
                members += [one for one in mapping.members if one.key not in taken]
                taken.update(one.key for one in mapping.members)
        return members


def _merged_mappings(key: Value, value: Value) -> list[Value]:
    """Return the mappings that `<<: *a` or `<<: [*a, *b]` merges in. Any other pair merges none."""
    if key.digest != _MERGE_KEY:
        return []
    is_list = value.members and value.members[0].key == _FIRST_INDEX
    mappings = [item.value for item in value.members] if is_list else [value]
    return mappings if all(mapping.members for mapping in mappings) else []


def _list_members(nodes: list[_YamlNode]) -> list[Member]:
    return [member(index, node.value, node.spans) for index, node in enumerate(nodes)]


class _YamlAdapter(KeyAdapter):
    def read(self, source: str) -> Value:
        """Return the value of a file. Several documents read as a list, so their keys begin with an index."""
        try:
            documents = [node for node in _Composer(source).documents() if node.value.digest != _NULL]
        except yaml.YAMLError as error:
            raise ValueError(error) from error
        if len(documents) == 1:
            return documents[0].value
        return collection("documents", _list_members(documents))


ADAPTER = _YamlAdapter()
