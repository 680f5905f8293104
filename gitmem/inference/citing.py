"""Recording the names, paths and values of a text that the repository holds. `anchors/citations.py` checks them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from gitmem.anchors import citations
from gitmem.anchors.statement import Mention, Statement, is_spelled_as_code
from gitmem.code.checkout import Checkout, has_word
from gitmem.inference.named import path_named
from gitmem.inference.words import words_in
from gitmem.model.records import Anchor, Citation, Scope
from gitmem.util.paths import is_minor

_MAX_CITED = 24
_SHORTEST = 3  # A shorter name or number is everywhere.
_FILES_READ_FOR_A_NUMBER = 50


def cited_in(checkout: Checkout, statement: Statement, anchor: Anchor) -> tuple[str, ...]:
    """Return the names and values of a text that a piece of evidence holds."""
    words = list(dict.fromkeys(word for word, _ in _cited_words(statement)))[:_MAX_CITED]
    code = citations.code_of(checkout, anchor.path, anchor.home, anchor.spans) if words else b""
    return tuple(word for word in words if citations.is_in_code(code, word))


def cite(checkout: Checkout, statement: Statement, on: Sequence[Anchor]) -> tuple[Citation, ...]:
    """Return what a text cites and the repository holds, each with one file that shows it."""
    found = {citation.word: citation for citation in _paths(checkout, statement)}
    for word, mention in _cited_words(statement):
        if word in found or mention.word in found or len(word) < _SHORTEST or len(found) >= _MAX_CITED:
            continue
        path = _witness(checkout, statement, word, mention, on)
        if path:
            found[word] = Citation(word, mention.form, path, checkout.files.blob(path))
    return tuple(found.values())[:_MAX_CITED]


def _paths(checkout: Checkout, statement: Statement) -> Iterator[Citation]:
    for mention in statement.mentions:
        if mention.may_be_a_path and not mention.forbidden:
            word = mention.word.partition(":")[0]
            place = path_named(checkout, word, marked=mention.marked and not mention.in_command)
            if isinstance(place, Scope) and place.form != "glob":
                yield Citation(word, "path", place.path)


def _cited_words(statement: Statement) -> Iterator[tuple[str, Mention]]:
    """Yield each name and value that the text relies on. Of `Gateway.capture`, both parts are names."""
    for mention in statement.mentions:
        if mention.forbidden or mention.form == "path":
            continue
        if mention.form == "value":
            yield mention.word, mention
        elif is_spelled_as_code(mention):
            yield from ((part, mention) for part in mention.parts if len(part) >= _SHORTEST)


def _witness(checkout: Checkout, statement: Statement, word: str, mention: Mention, on: Sequence[Anchor]) -> str | None:
    """Return the file that best shows a word to be in the repository: the evidence, or else the project's own code."""
    is_number = re.fullmatch(r"v?[0-9._]+", word) is not None
    for anchor in on:
        if word in anchor.cited or (not is_number and citations.file_holds(checkout, anchor.path, word)):
            return anchor.path
    if mention.in_command and not re.search(r"[^\W\d][-:_]\w", word):
        return None  # In `make lint`, `make` is no name of the project's. In `npm run test:unit`, the script is.
    holding = citations.files_holding(checkout, word)
    if is_number:  # It must stand next to a word of the text, or it is some other 100.
        own = (path for path, _ in zip(holding, range(_FILES_READ_FOR_A_NUMBER), strict=False) if not is_minor(path))
        return next((path for path in own if _shares_a_line(checkout, path, word, statement)), None)
    fallback = None
    for path in holding:
        if not is_minor(path):
            return path
        fallback = fallback or path
    return fallback


def _shares_a_line(checkout: Checkout, path: str, number: str, statement: Statement) -> bool:
    others = {word for word in words_in(statement.text) if word.isalpha()}
    lines = (line for line in citations.code_of(checkout, path, None).split(b"\n") if has_word(line, number))
    return any(others.intersection(words_in(line.decode(errors="replace"))) for line in lines)
