"""What JSON, TOML and YAML share: a tree of values, whose keys are symbols named by their dotted path."""

from __future__ import annotations

from abc import abstractmethod
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from gitmem.code.outline import Adapter, Outline, Span, Symbol, broken_outline, fingerprint

# Lock files, and aliases of aliases, have more keys than anyone anchors. The shallowest become symbols, and the rest
# still count towards the keys above them.
MAX_KEYS = 5000
_MAX_NAME_LENGTH = 500
_MAX_SIZE = 2**31  # Aliases of aliases can describe more values than a record can count.


class Value(NamedTuple):
    """A scalar, a list or a mapping."""

    digest: bytes  # Equal for equal values, however they are written.
    size: int = 1
    members: Sequence[Member] = ()


class Member(NamedTuple):
    """A key of a mapping, or an index of a list, with its value."""

    name: str
    key: bytes  # With its type, so that the index 0 is not the key "0".
    value: Value
    spans: Sequence[Span]


def typed(type_name: str, spelling: str) -> bytes:
    """Return the digest of a scalar, as in `int '1'`."""
    return f"{type_name} {spelling!a}".encode(errors="replace")


def collection(type_name: str, members: Sequence[Member]) -> Value:
    """Return a list or a mapping.

    The order of keys always counts: a file does not say whether its reader goes by it, as Node does in `exports`.
    """
    tokens = [type_name.encode()]
    for one in members:
        tokens += (one.key, one.value.digest)
    size = 1 + sum(one.value.size for one in members)
    return Value(fingerprint(tokens).encode(), min(size, _MAX_SIZE), members)


def member(name: str | int, value: Value, spans: Sequence[Span]) -> Member:
    """Return the member with this key or index."""
    return Member(str(name), typed(type(name).__name__, str(name)), value, spans)


class _NestedMember(NamedTuple):
    dotted_name: str
    path: bytes  # The typed keys that lead to it, and its own.
    member: Member


class KeyAdapter(Adapter):
    """An adapter for a data format, which only has to read a file into a Value."""

    @abstractmethod
    def read(self, source: str) -> Value:
        """Return the value of a whole file. Raise ValueError if it does not parse."""

    def outline(self, source: bytes, scheme: str) -> Outline:
        try:
            root = self.read(source.decode())
        except (ValueError, RecursionError):
            return broken_outline(source, scheme)
        # A key that is repeated, or that holds a dot, can share its name. It is then one symbol, as overloads are.
        by_name: dict[str, list[_NestedMember]] = {}
        for nested in islice(_breadth_first(root), MAX_KEYS):
            by_name.setdefault(nested.dotted_name, []).append(nested)
        symbols = {name: _symbol(name, namesakes) for name, namesakes in by_name.items()}
        return Outline(scheme, fingerprint([root.digest]), root.size, symbols)


def _breadth_first(root: Value) -> Iterator[_NestedMember]:
    """Yield the members at every depth, the shallowest first."""
    waiting = deque([("", b"", root)])
    while waiting:
        prefix, parent_path, value = waiting.popleft()
        for one in value.members:
            if len(prefix) + len(one.name) > _MAX_NAME_LENGTH:
                continue
            name = (prefix + one.name).encode(errors="backslashreplace").decode()  # An escape can be a lone surrogate.
            path = parent_path + one.key
            yield _NestedMember(name, path, one)
            waiting.append((f"{name}.", path, one.value))


def _symbol(name: str, namesakes: Sequence[_NestedMember]) -> Symbol:
    """Return the one symbol for the members that have this dotted name."""
    values = [nested.member.value for nested in namesakes]
    tokens: list[bytes] = []
    spans: list[Span] = []
    for nested in namesakes:
        tokens += (nested.path, nested.member.value.digest)
        spans += nested.member.spans
    whole = fingerprint(tokens)
    # That another key is also `true` is no sign of a rename, so only collections have a shape without their name.
    shape = fingerprint([value.digest for value in values]) if values[0].members else whole
    return Symbol(name, "key", tuple(dict.fromkeys(spans)), whole, shape, sum(value.size for value in values))
