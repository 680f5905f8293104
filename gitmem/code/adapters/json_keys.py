"""JSON, with the comments and trailing commas of tsconfig.json. The standard parser reads neither, nor gives lines."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from gitmem.code.keys import Entry, KeyAdapter, Value, collection, member, typed

_TOKEN = re.compile(r'(\s+|//[^\n]*|/\*.*?\*/)|"[^"\\\n]*(?:\\.[^"\\\n]*)*"|[\w.+-]+|.', re.DOTALL)
_NUMBER = re.compile(r"(-?(?:0|[1-9][0-9]*))(?:\.([0-9]+))?(?:[eE]\+?(-?[0-9]+))?")
_WORDS = ("true", "false", "null", "NaN", "Infinity", "-Infinity")


def _tokens(source: str) -> Iterator[tuple[str, int]]:
    line = 1
    for match in _TOKEN.finditer(source):
        if match[1]:
            line += match[1].count("\n")
        else:
            yield match[0], line


def _string(token: str) -> str:
    if len(token) < 2 or token[0] != '"':
        raise ValueError(token)
    return str(json.loads(token, strict=False)) if "\\" in token else token[1:-1]


def _scalar(token: str) -> bytes:
    """Numbers stay in digits, since a float would round away a change to a long one."""
    if token in _WORDS:
        return token.encode()
    if number := _NUMBER.fullmatch(token):
        whole, fraction, exponent = number.groups("")
        if not fraction and not exponent:
            return typed("int", whole)
        digits = (whole.lstrip("-") + fraction).lstrip("0")
        power = int(exponent or 0) + len(digits) - len(fraction) if digits else 0
        return typed("float", f"{'-' * token.startswith('-')}0.{digits.rstrip('0')}e{power}")
    return typed("str", _string(token))


class _Parser:
    def __init__(self, source: str) -> None:
        self._tokens = _tokens(source)
        self.token, self._line = next(self._tokens, ("", 0))
        self._last_line = 0

    def _take(self, expected: str = "") -> str:
        token, self._last_line = self.token, self._line
        if expected and token != expected:
            raise ValueError(token)
        self.token, self._line = next(self._tokens, ("", 0))
        return token

    def value(self) -> Value:
        opening = self._take()
        if opening not in ("{", "["):
            return Value(_scalar(opening))
        closing = "}" if opening == "{" else "]"
        entries: list[Entry] = []
        while self.token != closing:
            first = self._line
            name = _string(self._take()) if opening == "{" else len(entries)
            if opening == "{":
                self._take(":")
            entries.append(member(name, self.value(), [(first, self._last_line)]))
            if self.token != closing:
                self._take(",")
        self._take()
        return collection(opening, entries)


class _Json(KeyAdapter):
    def read(self, source: str) -> Value:
        parser = _Parser(source)
        value = parser.value()
        if parser.token:
            raise ValueError(parser.token)
        return value


ADAPTER = _Json()
