"""The files and symbols that a rule's words name."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from gitmem.anchors.statement import ROUTE_PART
from gitmem.code.languages import LANGUAGES
from gitmem.transfer.importing import ImportedRule

SOURCE_ENDINGS = tuple(ending for language in LANGUAGES if not language.is_data for ending in language.endings)

_MAX_NAME = 500  # Characters. A longer run is data, not a citation.

# A sentence ends at its stop, before the next item of a list or row of a table, or with the text.
_SENTENCE = r"(?s).+?(?:(?<!e\.g)(?<!i\.e)[.!?](?=\s)|\n(?=[ \t]*(?:[-*+|]|\d+\.) )|\Z)"
_WORD = re.compile(
    r"(?<![\w/<>{}$*~@.:\\-])"  # Not the rest of a longer word, a variable or a glob.
    rf"(?P<backtick>`?)(?P<name>(?:[\w./-]|::|(?<=/)\+|{ROUTE_PART})++)"
    r"(?::\d+(?:-\d+)?|#[\w-]+)?"  # Line numbers, or a heading.
    r"(?P<call>\(?)"
    r"(?![<{*$\[])"  # Nor the start of a template or a glob.
)
_IN_FILE = re.compile(r"[^`\s]{0,500}`? \(?(?:in|from) `?(?P<path>[\w./-]+\w)")  # After a name: "in `src/pay.py`".
_QUALIFIED_NAME = r"[A-Za-z_]\w*(?:(?:\.|::)[A-Za-z_]\w*)*"
# src/pay.py, src/ or pay.py, whereas "client/server" and "Node.js" are ordinary words.
_UNMISTAKABLE_PATH = r"/.*\.\w+$|/$|^[a-z_]\w*\.\w+$"
# The sentence knows that the thing is absent, or only gives an example.
_AWARE = (
    r"(?i)\b(?:e\.g|for (?:example|instance)|such as|examples?|(?:was|were|been|is|are|we) (?:removed|deleted|renamed"
    r"|replaced|dropped|gone)|no longer|former(?:ly)?|used to|replaces|re-?(?:introduce|add|create)|bring back)\b"
)
# With no history to go by, these also leave room for doubt.
_UNSURE = r"(?i)\b(?:creat\w+|generat\w+|add|new|like|named?|writes?|written|outputs?|copy|if|optional\w*|will)\b"
_PLACEHOLDER = r"(?i)(?<![a-z])(?:foo|bar|baz|my|your|some|example|xxx+|xyz|name|path/to)(?![a-z])|\.\.\.|\["


class Citation(NamedTuple):
    """A word of a rule, read as a path, a symbol, or a symbol in a file."""

    rule: ImportedRule
    line: int
    name: str  # As it is written.
    sure: bool  # The sentence speaks of it as something that exists.
    path: str | None = None
    symbol: str | None = None  # Qualified with dots.


def citations_in(rule: ImportedRule) -> Iterator[Citation]:
    """Yield what a rule names, except in sentences that give an example or say that the thing is gone."""
    text = rule.prose or ""
    line_breaks = []
    if not rule.file.endswith((".json", ".jsonl")):  # In JSON, a text's line breaks are not the file's.
        line_breaks = [match.start() for match in re.finditer("\n", text)]
    for sentence in re.finditer(_SENTENCE, text):
        if re.search(_AWARE, sentence[0]):
            continue
        unsure = re.search(_UNSURE, sentence[0])
        for word in _WORD.finditer(text, sentence.start(), sentence.end()):
            if len(word[0]) > _MAX_NAME:
                continue
            name = word["name"].rstrip(".-")
            line = rule.line + bisect_left(line_breaks, word.start())
            sure = not unsure and not re.search(_PLACEHOLDER, name)
            yield from _readings(Citation(rule, line, name, sure), word)


def _readings(citation: Citation, word: re.Match[str]) -> Iterator[Citation]:
    """Yield a word as each thing that it could be. `app.config` could be a file or a symbol; most words are neither."""
    name = citation.name
    marked_as_code = bool(word["backtick"] or word["call"])
    path, _, symbol = name.partition("::")
    if "/" in path or path.endswith(SOURCE_ENDINGS):
        if marked_as_code or re.search(_UNMISTAKABLE_PATH, path):
            yield citation._replace(path=path, symbol=symbol.replace("::", ".") or None)
        return
    if marked_as_code and "." in name:
        yield citation._replace(path=name)
    if not re.fullmatch(_QUALIFIED_NAME, name):
        return
    if word["call"] or "_" in name or (marked_as_code and re.search(r"[.:A-Z]", name)):
        yield citation._replace(path=_file_named_after(word), symbol=name.replace("::", "."))


def _file_named_after(word: re.Match[str]) -> str | None:
    in_file = _IN_FILE.match(word.string, word.end())
    if in_file and in_file["path"].endswith(SOURCE_ENDINGS):
        return in_file["path"]
    return None
