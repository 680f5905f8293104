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
_COMMENT = re.compile(r"\s*(#(\s|$)|#:|//|/\*|\*(\s|/|$))")
_DOCSTRING = re.compile(r""":[ \t]*(?:#.*)?\n\s*[rRuU]?("{3}|'{3})((?s:.*?))\1""")


class Passage(NamedTuple):
    symbol: str
    kind: str
    line: int
    key: str  # The hash of its text, so a symbol that only moves within its file keeps its vector.


def passages(checkout: Checkout, path: str) -> list[Passage]:
    """Empty for a file that is not code."""
    language = language_of(path)
    if language is TEXT or language.data or (blob := checkout.files.id(path)) is None:
        return []
    key, stamp = key_of("passages", path), f"{_VERSION}/{language.scheme}/{blob}"
    if (known := checkout.cache.get(key, stamp)) is None:
        known = [list(passage) for passage, _ in worded(checkout, path)]
        checkout.cache.put(key, known, stamp)
    return [Passage(*row) for row in known]


def worded(checkout: Checkout, path: str) -> Iterator[tuple[Passage, str]]:
    """Each symbol with its text: its name, its file, its documentation and the first words of its body."""
    outline, file = checkout.outline(path), checkout.files.read(path)
    if outline is None or file is None:
        return
    lines = [line[:_LINE_LENGTH] for line in (source_of(file) or b"").decode(errors="replace").split("\n")]
    place = " ".join(_words(path.rpartition(".")[0] or path))
    for symbol in outline.symbols.values():
        # Of several definitions, such as overloads, the longest is the one with the code.
        first, last = max(symbol.spans, key=lambda span: span[1] - span[0])
        text = f"{_title(symbol)} in {place}. {_content(lines, first, last)}"
        yield Passage(symbol.name, symbol.kind, first, key_of(text)), text


def _title(symbol: Symbol) -> str:
    owner, _, own = symbol.name.rpartition(".")
    return " ".join([*_words(own), *(["of", *_words(owner)] if owner else [])])


def _content(lines: Sequence[str], first: int, last: int) -> str:
    above = first - 1
    while 0 < above <= len(lines) and _COMMENT.match(lines[above - 1]):
        above -= 1
    doc, body = " ".join(lines[above : first - 1]), "\n".join(lines[first - 1 : last])
    if docstring := _DOCSTRING.search(body):
        doc, body = f"{docstring[2]} {doc}", body[: docstring.start()] + body[docstring.end() :]
    # Each word of the body counts once, or `self` and `return` would outweigh what the code is about.
    return f"{' '.join(_words(doc)[:_DOC_WORDS])}. {' '.join(list(dict.fromkeys(_words(body)))[:_BODY_WORDS])}"


def _words(text: str) -> list[str]:
    """Identifiers are split at underscores and capitals."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", text).lower())
