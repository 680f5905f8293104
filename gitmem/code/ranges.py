"""Line ranges, identified by their tokens so that they are found again after shifting or reformatting."""

from __future__ import annotations

import zlib
from collections.abc import Sequence

from gitmem.code.outline import Outline, Token, fingerprint
from gitmem.model.records import Anchor

_HEAD = 4  # A range is first looked for by the hash of so many tokens, which keeps the search linear.
_EDGE_OF_FILE = Token(b"", None)


def measure(anchor: Anchor, tokens: Sequence[Token], outline: Outline) -> Anchor | None:
    """Return the anchor with the hashes of its lines, or None when those hold only comments and space."""
    first, last = anchor.lines
    inside = [at for at, token in enumerate(tokens) if token.line is not None and first <= token.line <= last]
    if not inside:
        return None
    start, end = inside[0], inside[-1] + 1
    measured = anchor._replace(
        fingerprint=_fingerprint(tokens[start:end]),
        shape=fingerprint([token.text for token in tokens[start:end][:_HEAD]]),
        size=end - start,
        within=symbol_around(outline, first, last),
        edges=tuple(zlib.crc32(token.text) for token in _neighbours(tokens, start, end)),
    )
    return measured._replace(repeats=max(0, len(occurrences(measured, tokens, outline)) - 1))


def symbol_around(outline: Outline, first: int, last: int) -> str | None:
    """Return the name of the smallest symbol that holds all these lines. The keys of a data file do not count."""
    around = [
        (end - start, symbol.name)
        for symbol in outline.symbols.values()
        for start, end in symbol.spans
        if start <= first and last <= end and symbol.kind != "key"
    ]
    return min(around)[1] if around else None


def find(anchor: Anchor, tokens: Sequence[Token], outline: Outline) -> tuple[int, ...]:
    """Return the first and last line at which a range stands now, or nothing if it has changed."""
    found = occurrences(anchor, tokens, outline)
    # These lines had `repeats` identical copies when they were recorded. If any copy is gone, it may be the
    # anchored one, so that is no match.
    if len(found) <= anchor.repeats:
        return ()
    return min(found, key=lambda lines: abs(lines[0] - anchor.lines[0]))


def occurrences(anchor: Anchor, tokens: Sequence[Token], outline: Outline) -> list[tuple[int, int]]:
    """Return the first and last line of each place that reads as the range did, within its symbol if that is there."""
    if anchor.size <= 0:
        return []
    head = min(_HEAD, anchor.size)
    texts = [token.text for token in tokens]
    home = outline.symbols.get(anchor.within or "")
    found = []
    for start in range(len(tokens) - anchor.size + 1):
        if tokens[start].line is None or fingerprint(texts[start : start + head]) != anchor.shape:
            continue
        window = tokens[start : start + anchor.size]
        lines = [token.line for token in window if token.line is not None]
        at_home = home is None or any(first <= lines[0] <= last for first, last in home.spans)
        if at_home and _stands_alone(anchor, tokens, start, lines) and _fingerprint(window) == anchor.fingerprint:
            found.append((min(lines), max(lines)))
    return found


def _stands_alone(anchor: Anchor, tokens: Sequence[Token], start: int, lines: Sequence[int]) -> bool:
    """Return whether a match fills its lines, or a formatter has joined it to what it stood next to before.

    Otherwise it is only a part of something new, as `a` is of `not a`.
    """
    neighbours = _neighbours(tokens, start, start + anchor.size)
    sides = zip(neighbours, (lines[0], lines[-1]), anchor.edges, strict=False)
    return all(neighbour.line != line or zlib.crc32(neighbour.text) == edge for neighbour, line, edge in sides)


def _fingerprint(tokens: Sequence[Token]) -> str:
    return fingerprint([b"%d" % tokens[0].depth, *(token.text for token in tokens)])


def _neighbours(tokens: Sequence[Token], start: int, end: int) -> tuple[Token, Token]:
    """Return the written tokens just before and just after a run of tokens."""

    def nearest(positions: range) -> Token:
        return next((tokens[at] for at in positions if tokens[at].line is not None), _EDGE_OF_FILE)

    return nearest(range(start - 1, -1, -1)), nearest(range(end, len(tokens)))
