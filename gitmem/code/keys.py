"""What JSON, TOML and YAML share: a tree of values, whose keys are symbols named by their dotted path."""

from __future__ import annotations

from abc import abstractmethod
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from gitmem.code.outline import Adapter, Outline, Symbol, TextAdapter, fingerprint

Span = tuple[int, int]

# Lock files, and aliases of aliases, have more keys than anyone anchors. The shallowest become symbols, and the rest
# still count towards the keys above them.
MAX_KEYS = 5000
_MAX_NAME = 500


class Value(NamedTuple):
    digest: bytes
    size: int = 1
    entries: Sequence[Entry] = ()


class Entry(NamedTuple):
    name: str
    key: bytes  # With its type, so that the index 0 is not the key "0".
    value: Value
    spans: Sequence[Span]


def typed(kind: str, spelling: str) -> bytes:
    return f"{kind} {spelling!a}".encode(errors="replace")


def collection(kind: str, entries: Sequence[Entry]) -> Value:
    """The order of keys always counts: a file does not say whether its reader goes by it, as Node does in `exports`."""
    digest = fingerprint([kind.encode(), *(part for entry in entries for part in (entry.key, entry.value.digest))])
    return Value(digest.encode(), min(1 + sum(entry.value.size for entry in entries), 2**31), entries)


def member(name: str | int, value: Value, spans: Sequence[Span]) -> Entry:
    return Entry(str(name), typed(type(name).__name__, str(name)), value, spans)


class KeyAdapter(Adapter):
    @abstractmethod
    def read(self, source: str) -> Value:
        """Raises ValueError for a file that does not parse."""

    def outline(self, source: bytes, scheme: str) -> Outline:
        try:
            root = self.read(source.decode())
        except (ValueError, RecursionError):
            return TextAdapter().outline(source, scheme)._replace(broken=True)
        # A key that is repeated, or that holds a dot, can share its name. It is then one symbol, as overloads are.
        named: dict[str, list[tuple[bytes, Entry]]] = {}
        for name, path, entry in islice(_breadth_first(root), MAX_KEYS):
            named.setdefault(name, []).append((path, entry))
        symbols = {name: _symbol(name, found) for name, found in named.items()}
        return Outline(scheme, fingerprint([root.digest]), root.size, symbols)


def _breadth_first(root: Value) -> Iterator[tuple[str, bytes, Entry]]:
    waiting = deque([("", b"", root)])
    while waiting:
        prefix, path, value = waiting.popleft()
        for entry in value.entries:
            if len(prefix) + len(entry.name) <= _MAX_NAME:
                name = (prefix + entry.name).encode(errors="backslashreplace").decode()
                yield name, path + entry.key, entry
                waiting.append((f"{name}.", path + entry.key, entry.value))


def _symbol(name: str, found: Sequence[tuple[bytes, Entry]]) -> Symbol:
    entries = [entry for _, entry in found]
    whole = fingerprint([part for path, entry in found for part in (path, entry.value.digest)])
    # That another key is also `true` is no sign of a rename, so only collections have a shape without their name.
    shape = fingerprint([entry.value.digest for entry in entries]) if entries[0].value.entries else whole
    spans = tuple(dict.fromkeys(span for entry in entries for span in entry.spans))
    return Symbol(name, "key", spans, whole, shape, sum(entry.value.size for entry in entries))
