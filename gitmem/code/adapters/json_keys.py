"""JSON, with the comments and trailing commas of tsconfig.json. The standard parser reads neither, nor gives lines."""

from __future__ import annotations

import json
import re

from gitmem.code.keys import KeyAdapter, Member, Value, collection, member, typed
from gitmem.util import jsonc

# The whole part with its sign, the fraction, and the exponent.
_NUMBER = re.compile(r"(-?(?:0|[1-9][0-9]*))(?:\.([0-9]+))?(?:[eE]\+?(-?[0-9]+))?")
_WORDS = ("true", "false", "null", "NaN", "Infinity", "-Infinity")


def _string(token: str) -> str:
    """Return the value of a quoted token. Raise ValueError for any other."""
    if token == '"' or not token.startswith('"'):
        raise ValueError(token)
    if "\\" in token:
        return str(json.loads(token, strict=False))
    return token[1:-1]


def _number(whole: str, fraction: str, exponent: str) -> bytes:
    """Return a number's digest. It stays in digits, since a float would round away a change to a long one.

    For example, `12.50` and `1.25e1` are both `0.125e2`.
    """
    if not fraction and not exponent:
        return typed("int", whole)
    sign = "-" if whole.startswith("-") else ""
    digits = (whole.removeprefix(sign) + fraction).lstrip("0")
    power = int(exponent or 0) + len(digits) - len(fraction) if digits else 0
    return typed("float", f"{sign}0.{digits.rstrip('0')}e{power}")


def _scalar(token: str) -> bytes:
    if token in _WORDS:
        return token.encode()
    number = _NUMBER.fullmatch(token)
    if number:
        return _number(*number.groups(""))
    return typed("str", _string(token))


def _take_value(tokens: jsonc.Tokens) -> Value:
    first_token = tokens.take()
    if first_token not in jsonc.CLOSERS:
        return Value(_scalar(first_token))
    members: list[Member] = []
    for index in tokens.members(first_token):
        first_line = tokens.line_ahead
        name: str | int = index
        if first_token == "{":
            name = _string(tokens.take())
            tokens.take(":")
        value = _take_value(tokens)
        members.append(member(name, value, [(first_line, tokens.line_taken)]))
    return collection(first_token, members)


class _JsonAdapter(KeyAdapter):
    def read(self, source: str) -> Value:
        tokens = jsonc.Tokens(source)
        value = _take_value(tokens)
        if tokens.ahead:
            raise ValueError(tokens.ahead)
        return value


ADAPTER = _JsonAdapter()
