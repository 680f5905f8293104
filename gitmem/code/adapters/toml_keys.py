"""TOML. tomllib gives the values but no lines, so a second pass over the valid file finds those."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator

from gitmem.code.keys import KeyAdapter, Span, Value, collection, member, typed

_Path = tuple[str | int, ...]

_TOKEN = re.compile(
    r"""#[^\n]*|"{3}(?:\\.|[^\\])*?"{3,5}|'{3}.*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|[\w+:-]+|[^ \t\r]""", re.DOTALL
)


def _tokens(source: str) -> Iterator[tuple[str, int]]:
    """Each token, with the line on which it ends."""
    line = 1
    for token in _TOKEN.findall(source + "\n"):
        line += token.count("\n")
        if token[0] != "#":
            yield token, line


class _Locator:
    """The lines of every key. A table that is written in several places has several spans."""

    def __init__(self, source: str) -> None:
        self.spans: dict[_Path, list[Span]] = {}
        self._tokens = list(_tokens(source))[::-1]
        self._line = self._previous_line = 0
        self._lengths: dict[_Path, int] = {}
        table: _Path = ()
        while self._tokens:
            token, first = self._tokens[-1]
            if token == "\n":
                self._tokens.pop()
                continue
            if token == "[":
                path = table = self._header()
            else:
                path = self._value((*table, *self._key("=")), first)
            self._note(path[:-1] if token != "[" else path, 0, first)
            self._previous_line = self._line

    def _take(self) -> str:
        token, self._line = self._tokens.pop()
        return token

    def _key(self, end: str) -> list[str]:
        parts = [token for token in iter(self._take, end) if token not in (".", "[")]
        return [tomllib.loads(f"key = {part}")["key"] if part[0] in "\"'" else part for part in parts]

    def _header(self) -> _Path:
        is_array = self._tokens[-2][0] == "["
        *parents, last = self._key("]")
        path: _Path = ()
        for name in parents:
            path = (*path, name)
            path = (*path, self._lengths[path] - 1) if path in self._lengths else path
        path = (*path, last)
        if is_array:
            self._take()
            self._lengths[path] = self._lengths.get(path, 0) + 1
            path = (*path, self._lengths[path] - 1)
        return path

    def _value(self, path: _Path, first: int) -> _Path:
        closing = {"[": "]", "{": "}"}.get(self._take())
        index = 0
        while closing and self._tokens[-1][0] != closing:
            token, line = self._tokens[-1]
            if token in (",", "\n"):
                self._take()
                continue
            line -= token.count("\n")
            inner = self._value((*path, index) if closing == "]" else (*path, *self._key("=")), line)
            self._note(inner[:-1], len(path), line)
            index += 1
        while self._tokens[-1][0] not in (",", "\n", "]", "}"):  # The rest of a float or a date.
            self._take()
        if closing:
            self._take()
        self.spans[path] = [(first, self._line)]
        return path

    def _note(self, path: _Path, known: int, first: int) -> None:
        """Extends the tables along a path, after its `known` first parts, to the line just read."""
        for length in range(known + 1, len(path) + 1):
            spans = self.spans.setdefault(path[:length], [])
            adjoining = spans and spans[-1][1] >= self._previous_line
            spans.append((spans.pop()[0] if adjoining else first, self._line))


def _tree(data: object, path: _Path, spans: dict[_Path, list[Span]]) -> Value:
    if not isinstance(data, dict | list):
        return Value(typed(type(data).__name__, str(data)))
    items = data.items() if isinstance(data, dict) else enumerate(data)
    entries = [member(name, _tree(item, (*path, name), spans), spans[*path, name]) for name, item in items]
    return collection(type(data).__name__, entries)


class _Toml(KeyAdapter):
    def read(self, source: str) -> Value:
        return _tree(tomllib.loads(source), (), _Locator(source).spans)


ADAPTER = _Toml()
