"""The symbols of a file, put into words for a model that was trained on prose."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitmem.cache.result_cache import key_of
from gitmem.code.checkout import Checkout
from gitmem.code.languages import TEXT, language_of
from gitmem.code.outline import Symbol
from gitmem.code.reader import source_of

_VERSION = 1  # Raise it whenever the text of a passage changes.
_DOC_WORDS = 60
_BODY_WORDS = 40
_LINE_LENGTH = 400  # Minified code has thousands of symbols on one line.

_COMMENT_LINE = re.compile(r"\s*(#(\s|$)|#:|//|/\*|\*(\s|/|$))")  # Not `#include`, `#[derive]` or `*pointer`.
_END_OF_HEADER = r":[ \t]*(?:#.*)?\n\s*"
_TRIPLE_QUOTED = r"""[rRuU]?(?P<quotes>"{3}|'{3})(?P<text>(?s:.*?))(?P=quotes)"""
_DOCSTRING = re.compile(_END_OF_HEADER + _TRIPLE_QUOTED)
_CAMEL_BOUNDARY = r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])"  # Both of those in `parseHTTPHeader`.


class Passage(NamedTuple):
    """A symbol that can be searched for."""

    symbol: str
    kind: str
    line: int
    key: str  # The hash of its text, so a symbol that only moves within its file keeps its vector.


def passages(checkout: Checkout, path: str) -> list[Passage]:
    """Return a passage for each symbol of a file, from the cache if it has them. What is not code has none."""
    language = language_of(path)
    if language is TEXT or language.is_data:
        return []
    blob = checkout.files.id(path)
    if blob is None:
        return []
    key = key_of("passages", path)
    stamp = f"{_VERSION}/{language.scheme}/{blob}"
    rows = checkout.cache.get(key, stamp)
    if rows is None:
        rows = [list(passage) for passage, _ in with_texts(checkout, path)]
        checkout.cache.put(key, rows, stamp)
    return [Passage(*row) for row in rows]


def with_texts(checkout: Checkout, path: str) -> Iterator[tuple[Passage, str]]:
    """Yield each symbol with its text: its name, its file, its documentation and the first words of its body."""
    outline, file = checkout.outline(path), checkout.files.read(path)
    if outline is None or file is None:
        return
    source = (source_of(file) or b"").decode(errors="replace")
    lines = [line[:_LINE_LENGTH] for line in source.split("\n")]
    without_ending = path.rpartition(".")[0] or path
    file_words = " ".join(_words(without_ending))
    for symbol in outline.symbols.values():
        # Of several definitions, such as overloads, the longest is the one with the code.
        first, last = max(symbol.spans, key=_span_length)
        text = f"{_title(symbol)} in {file_words}. {_content(lines, first, last)}"
        yield Passage(symbol.name, symbol.kind, first, key_of(text)), text


def _span_length(span: tuple[int, int]) -> int:
    first, last = span
    return last - first


def _title(symbol: Symbol) -> str:
    """Return a symbol's name in words: `post entry of ledger` for `Ledger.postEntry`."""
    owner, _, own_name = symbol.name.rpartition(".")
    words = _words(own_name)
    if owner:
        words += ["of", *_words(owner)]
    return " ".join(words)


def _content(lines: Sequence[str], first: int, last: int) -> str:
    """Return the first words of a definition's documentation, and then those of its code."""
    documentation = _comment_above(lines, first)
    body = "\n".join(lines[first - 1 : last])
    docstring = _DOCSTRING.search(body)
    if docstring:
        documentation = f"{docstring['text']} {documentation}"
        body = body[: docstring.start()] + body[docstring.end() :]
    documentation_words = _words(documentation)[:_DOC_WORDS]
    # Each word of the body counts once, or `self` and `return` would outweigh what the code is about.
    body_words = list(dict.fromkeys(_words(body)))[:_BODY_WORDS]
    return f"{' '.join(documentation_words)}. {' '.join(body_words)}"


def _comment_above(lines: Sequence[str], line: int) -> str:
    start = end = line - 1
    while 0 < start <= len(lines) and _COMMENT_LINE.match(lines[start - 1]):
        start -= 1
    return " ".join(lines[start:end])


def _words(text: str) -> list[str]:
    """Return the words of a text in lower case. Identifiers are split at underscores and capitals."""
    return re.findall(r"[^\W_]+", re.sub(_CAMEL_BOUNDARY, " ", text).lower())
