"""Recognising a remembered error in a command's output. Shared words are not enough: it must be quoted."""

from __future__ import annotations

import re
from collections.abc import Iterator

from gitmem.cache.index import Index
from gitmem.cache.lookup import IndexRow
from gitmem.model.terms import STOP_WORDS
from gitmem.recall.wording import best_matches
from gitmem.state.resolver import MemoryResolver

_KINDS = ("fix", "gotcha", "attempt")
_MAX_CANDIDATES = 30

# Of long output, only the beginning and the end are read.
_MAX_CHARACTERS = 40_000
_MAX_LINES = 30
_MAX_LINE_LENGTH = 400

_COLOUR = r"\x1b\[[0-9;]*m"
# What marks a line as a complaint. The last is how pytest begins one.
_TROUBLE = (
    r"(?i)error|exception|fail|fatal|panic|denied|refused|not found|no such|cannot|can't|could not|unable|invalid"
    r"|timed? ?out|abort|fault|warning|undefined|deadlock|locked|killed|exceeded|\berr\b|^E  "
)
# Names that stand for one error alone, unlike ValueError.
_NUMBERED_CODE = r"[A-Z]{1,5}-?[0-9]{3,5}"  # E0502, TS2345
_ERRNO = r"E[A-Z]{5,}"  # ECONNRESET
_LONG_CLASS_NAME = r"(?:[A-Z][a-z]+){2,}(?:Error|Exception)"  # StaleLedgerError
_ERROR_CODE = rf"\b(?:{_NUMBERED_CODE}|{_ERRNO}|{_LONG_CLASS_NAME})\b"
_COMMON_CODES = (
    "ERRORS",
    "EXCEPTION",
    "EXPECTED",
    "ModuleNotFoundError",
    "FileNotFoundError",
    "NullPointerException",
    "CalledProcessError",
)

_NUMBER = r"\b(?:0x)?[0-9a-f]*[0-9][0-9a-f]*\b"  # Also an address or a hash.
_ANY_NUMBER = "0"
_IN_QUOTES = r"[`\"']([^`\"']{8,})[`\"']"
_PHRASE_LENGTH = 4  # So many words in a row make a quotation,
_MEANINGFUL_WORDS = 2  # if so many of them are neither stop words nor numbers.


def remembered(resolver: MemoryResolver, index: Index, output: str) -> Iterator[tuple[IndexRow, float]]:
    """Yield each fix, gotcha and attempt that quotes the output, with a strength that grows with the lines quoted."""
    lines = _error_lines(output)
    if not lines:
        return
    candidates = best_matches(index, " ".join(lines), _KINDS)[:_MAX_CANDIDATES]
    rows = {row.memory: row for row in candidates}
    for memory in resolver.resolve(rows):
        content = memory.content
        if content.kind not in _KINDS:
            continue
        text = f"{content.text}\n{content.why or ''}"
        quoted_lines = sum(_quotes(text, line) for line in lines)
        if quoted_lines:
            yield rows[memory.id], 1 - 0.5**quoted_lines


def _error_lines(output: str) -> list[str]:
    """Return the distinct lines that look like errors."""
    if len(output) >= _MAX_CHARACTERS:
        half = _MAX_CHARACTERS // 2
        output = f"{output[:half]}\n{output[-half:]}"
    lines = dict.fromkeys(line[:_MAX_LINE_LENGTH] for line in re.sub(_COLOUR, "", output).split("\n"))
    errors = [line for line in lines if re.search(_TROUBLE, line) or re.search(_ERROR_CODE, line)]
    if len(errors) > _MAX_LINES:
        half = _MAX_LINES // 2
        return errors[:half] + errors[-half:]
    return errors


def _quotes(text: str, line: str) -> bool:
    """Return whether a memory's text has an error code or a phrase from a line of output."""
    if any(code in text and code not in _COMMON_CODES for code in re.findall(_ERROR_CODE, line)):
        return True
    line_words = _words(line)
    starts = range(len(line_words) - _PHRASE_LENGTH + 1)
    phrases = [line_words[start : start + _PHRASE_LENGTH] for start in starts]
    # A short message counts when all of it is there, and so does whatever the memory sets in quotes.
    message = line.rpartition(": ")[2]
    phrases += [_words(message), line_words]
    quotations = [_words(quotation) for quotation in re.findall(_IN_QUOTES, text) if " " in quotation]
    phrases += [quotation for quotation in quotations if _spaced(quotation) in _spaced(line_words)]
    spaced_text = _spaced(_words(text))
    return any(_is_meaningful(phrase) and _spaced(phrase) in spaced_text for phrase in phrases)


def _words(text: str) -> list[str]:
    """Return the words of a text with all numbers made alike, since they differ from one run to the next."""
    return re.findall(r"\w+", re.sub(_NUMBER, _ANY_NUMBER, text.lower()))


def _spaced(words: list[str]) -> str:
    """Return words as text in which `in` finds only whole words."""
    return f" {' '.join(words)} "


def _is_meaningful(phrase: list[str]) -> bool:
    return sum(word not in STOP_WORDS and word != _ANY_NUMBER for word in phrase) >= _MEANINGFUL_WORDS
