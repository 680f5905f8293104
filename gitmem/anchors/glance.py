"""A quick `Explanation`, for when there is no time to parse, compare and read history: just the lines as they are."""

from __future__ import annotations

from gitmem.anchors.explanation import Explanation, PresentLine
from gitmem.anchors.relevance import Relevance
from gitmem.code.checkout import Checkout
from gitmem.code.reader import source_of
from gitmem.git.files import File, read_checked_out
from gitmem.model.records import Anchor

_MOST_LINES = 6
_MOST_SCORED = 100
_LONGEST_LINE = 1_000
_NEARBY = 8  # Lines on each side of a range that lies in no symbol.


def glance(checkout: Checkout, anchor: Anchor, now: Anchor | None, sentence: str) -> Explanation:
    """Return the lines of some changed evidence that its file did not have before, by how they bear on a sentence."""
    if now is None:
        return Explanation()
    lines = _lines(checkout.files.read(now.path))
    symbol = checkout.symbol(now.path, now.home) if now.home else None
    spans = [(now.lines[0] - _NEARBY, now.lines[1] + _NEARBY) if now.lines else (1, len(lines))]
    numbers = (number for first, last in (symbol.spans if symbol else spans) for number in range(first, last + 1))
    here = {number: lines[number - 1] for number in numbers if 0 < number <= len(lines) and lines[number - 1].strip()}

    old = {line.strip() for line in _lines(read_checked_out(checkout.files.objects, anchor.blob or "", anchor.path))}
    candidates = ([number for number, text in here.items() if text.strip() not in old] or list(here))[:_MOST_SCORED]
    texts = {number: here[number][:_LONGEST_LINE] for number in candidates}
    relevance = Relevance(sentence, texts.values())
    best = sorted(texts, key=lambda number: -relevance.of(texts[number]))[:_MOST_LINES]
    return Explanation(present=[PresentLine(now.path, number, texts[number]) for number in best])


def _lines(file: File | None) -> list[str]:
    return ((source_of(file) if file else None) or b"").decode(errors="replace").split("\n")
