"""TOML. tomllib gives the values but no lines, so a second pass over the valid file finds those."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator
from typing import NamedTuple

from gitmem.code.keys import KeyAdapter, Value, collection, member, typed
from gitmem.code.outline import Span

_KeyPath = tuple[str | int, ...]

_TOKEN = re.compile(
    r"""
      \#[^\n]*                      # A comment.
    | "{3}(?:\\.|[^\\])*?"{3,5}     # Strings of several lines, whose content may end with two quotes.
    | '{3}.*?'{3,5}
    | "(?:\\.|[^"\\])*"             # Strings of one line.
    | '[^']*'
    | [\w+:-]+                      # A bare key, or a piece of a number or a date.
    | [^ \t\r]                      # Punctuation, or a line break.
    """,
    re.DOTALL | re.VERBOSE,
)
_CLOSERS = {"[": "]", "{": "}"}


class _TomlToken(NamedTuple):
    text: str
    last_line: int


def _tokens(source: str) -> Iterator[_TomlToken]:
    line = 1
    for token in _TOKEN.findall(source + "\n"):
        line += token.count("\n")
        if not token.startswith("#"):
            yield _TomlToken(token, line)


def _key_part(token: str) -> str:
    if token.startswith(('"', "'")):
        return str(tomllib.loads(f"key = {token}")["key"])
    return token


class _KeyLines:
    """Finds the lines of every key of a valid file. A table that is written in several places has several spans."""

    def __init__(self, source: str) -> None:
        self.spans: dict[_KeyPath, list[Span]] = {}
        self._ahead = list(_tokens(source))[::-1]  # The next token is the last.
        self._line = 0  # Of the token that was taken last.
        self._previous_statement_line = 0
        self._array_lengths: dict[_KeyPath, int] = {}  # How many tables each `[[array]]` has so far.
        table: _KeyPath = ()
        while self._ahead:
            token, first_line = self._ahead[-1]
            if token == "\n":
                self._ahead.pop()
                continue
            if token == "[":
                table = self._take_header()
                self._extend_tables(table, first_line)
            else:
                path = (*table, *self._take_key(until="="))
                self._take_value(path, first_line)
                self._extend_tables(path[:-1], first_line)
            self._previous_statement_line = self._line

    def _peek(self) -> str:
        return self._ahead[-1].text

    def _take(self) -> str:
        token, self._line = self._ahead.pop()
        return token

    def _take_key(self, until: str) -> list[str]:
        """Return the parts of a dotted key."""
        return [_key_part(token) for token in iter(self._take, until) if token not in (".", "[")]

    def _take_header(self) -> _KeyPath:
        """Return the path of the table that `[a.b]` or `[[a.b]]` opens. An array stands for its latest table."""
        self._take()
        is_array = self._peek() == "["
        *parents, last = self._take_key(until="]")
        path: _KeyPath = ()
        for name in parents:
            path = (*path, name)
            if path in self._array_lengths:
                path = (*path, self._array_lengths[path] - 1)
        path = (*path, last)
        if not is_array:
            return path
        self._take()
        index = self._array_lengths.get(path, 0)
        self._array_lengths[path] = index + 1
        return (*path, index)

    def _take_value(self, path: _KeyPath, first_line: int) -> None:
        """Note the lines of a value, and of all that is inside it."""
        closer = _CLOSERS.get(self._take())
        index = 0
        while closer and self._peek() != closer:
            token, last_line = self._ahead[-1]
            if token in (",", "\n"):
                self._take()
                continue
            line = last_line - token.count("\n")
            inner = (*path, index) if closer == "]" else (*path, *self._take_key(until="="))
            self._take_value(inner, line)
            self._extend_tables(inner[:-1], line, skip=len(path))
            index += 1
        while self._peek() not in (",", "\n", "]", "}"):  # The rest of a float or a date.
            self._take()
        if closer:
            self._take()
        self.spans[path] = [(first_line, self._line)]

    def _extend_tables(self, path: _KeyPath, first_line: int, skip: int = 0) -> None:
        """Extend the tables along a path, but for the first `skip` of them, to the line just read."""
        for length in range(skip + 1, len(path) + 1):
            spans = self.spans.setdefault(path[:length], [])
            if spans:
                start, end = spans[-1]
                if end >= self._previous_statement_line:
                    spans[-1] = (start, self._line)
                    continue
            spans.append((first_line, self._line))


def _value(data: object, path: _KeyPath, spans: dict[_KeyPath, list[Span]]) -> Value:
    """Return what tomllib read at a path, with the lines of its members."""
    type_name = type(data).__name__
    if not isinstance(data, dict | list):
        return Value(typed(type_name, str(data)))
    items = data.items() if isinstance(data, dict) else enumerate(data)
    members = [member(name, _value(item, (*path, name), spans), spans[*path, name]) for name, item in items]
    return collection(type_name, members)


class _TomlAdapter(KeyAdapter):
    def read(self, source: str) -> Value:
        data = tomllib.loads(source)  # First, since _KeyLines needs a valid file.
        return _value(data, (), _KeyLines(source).spans)


ADAPTER = _TomlAdapter()
