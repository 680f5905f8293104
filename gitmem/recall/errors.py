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
_TROUBLE = (
    r"(?i)error|exception|fail|fatal|panic|denied|refused|not found|no such|cannot|can't|could not|unable|invalid"
    r"|timed? ?out|abort|fault|warning|undefined|deadlock|locked|killed|exceeded|\berr\b|^E  "
)
# Names that stand for one error alone, unlike ValueError: E0502, TS2345, ECONNRESET, StaleLedgerError.
_CODE = r"\b(?:[A-Z]{1,5}-?[0-9]{3,5}|E[A-Z]{5,}|(?:[A-Z][a-z]+){2,}(?:Error|Exception))\b"
_COMMON_CODES = (
    "ERRORS EXCEPTION EXPECTED ModuleNotFoundError FileNotFoundError NullPointerException CalledProcessError"
)
_LINES = 30
_LINE_LENGTH = 400
_RUN = 4  # Words in a row.
_CANDIDATES = 30


def remembered(view: MemoryResolver, index: Index, output: str) -> Iterator[tuple[IndexRow, float]]:
    ends = output if len(output) < 40_000 else f"{output[:20_000]}\n{output[-20_000:]}"
    plain = (line[:_LINE_LENGTH] for line in re.sub(r"\x1b\[[0-9;]*m", "", ends).split("\n"))
    lines = list(dict.fromkeys(line for line in plain if re.search(_TROUBLE, line) or re.search(_CODE, line)))
    lines = lines if len(lines) <= _LINES else lines[: _LINES // 2] + lines[-_LINES // 2 :]
    if not lines:
        return
    hazards = best_matches(index, " ".join(lines), _KINDS)
    cards = {card.memory: card for card in hazards[:_CANDIDATES]}
    for standing in view.resolve(cards):
        content = standing.version.content
        said = f"{content.text}\n{content.why or ''}"
        if content.kind in _KINDS and (quoted := sum(_quotes(said, line) for line in lines)):
            yield cards[standing.id], 1 - 0.5**quoted


def _words(text: str) -> list[str]:
    """Numbers differ from one run to the next."""
    return re.findall(r"\w+", re.sub(r"\b(?:0x)?[0-9a-f]*[0-9][0-9a-f]*\b", "0", text.lower()))


def _quotes(memory: str, line: str) -> bool:
    if any(code in memory and code not in _COMMON_CODES.split() for code in re.findall(_CODE, line)):
        return True
    words, said = _words(line), f" {' '.join(_words(memory))} "
    # A short message counts when all of it is there, and so does whatever the memory sets in quotes.
    runs = [words[at : at + _RUN] for at in range(len(words) - _RUN + 1)]
    runs += [_words(line.rpartition(": ")[2]), words]
    spans = (_words(span) for span in re.findall(r"[`\"']([^`\"']{8,})[`\"']", memory) if " " in span)
    runs += [span for span in spans if f" {' '.join(span)} " in f" {' '.join(words)} "]
    return any(sum(w not in STOP_WORDS and w != "0" for w in run) >= 2 and f" {' '.join(run)} " in said for run in runs)
