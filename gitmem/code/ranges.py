"""Line ranges, identified by their tokens so that they are found again after shifting or reformatting."""

from __future__ import annotations

import zlib
from collections.abc import Sequence

from gitmem.code.outline import Outline, Token, fingerprint
from gitmem.model.records import Anchor

_HEAD = 4  # Tokens. Their hash makes the search for a range linear.


def measure(anchor: Anchor, tokens: Sequence[Token], outline: Outline) -> Anchor | None:
    """The anchor with the marks of its lines, or None when they hold nothing that counts."""
    first, last = anchor.lines
    inside = [at for at, token in enumerate(tokens) if token.line is not None and first <= token.line <= last]
    if not inside:
        return None
    start, end = inside[0], inside[-1] + 1
    around = [
        (span[1] - span[0], symbol.name)
        for symbol in outline.symbols.values()
        for span in symbol.spans
        if span[0] <= first and last <= span[1] and symbol.kind != "key"
    ]
    measured = anchor._replace(
        fingerprint=_fingerprint(tokens[start:end]),
        shape=fingerprint([token.text for token in tokens[start:end][:_HEAD]]),
        size=end - start,
        within=min(around)[1] if around else None,
        edges=tuple(zlib.crc32(token.text) for token in _neighbours(tokens, start, end)),
    )
    return measured._replace(repeats=max(0, len(occurrences(measured, tokens, outline)) - 1))


def occurrences(anchor: Anchor, tokens: Sequence[Token], outline: Outline) -> list[tuple[int, int]]:
    """The first and last line of each place that reads as the range did, within its symbol if that is there."""
    size, width = anchor.size, min(_HEAD, anchor.size)
    texts = [token.text for token in tokens]
    home = outline.symbols.get(anchor.within or "")
    found = []
    for start in range(len(tokens) - size + 1) if size > 0 else ():
        if tokens[start].line is None or fingerprint(texts[start : start + width]) != anchor.shape:
            continue
        window = tokens[start : start + size]
        lines = [token.line for token in window if token.line is not None]
        # It must fill its lines, or a formatter must have joined it to what it stood next to before.
        # Otherwise it is only a part of something new, as `a` is of `not a`.
        sides = zip(_neighbours(tokens, start, start + size), (lines[0], lines[-1]), anchor.edges, strict=False)
        whole = all(token.line != line or zlib.crc32(token.text) == edge for token, line, edge in sides)
        at_home = home is None or any(first <= lines[0] <= last for first, last in home.spans)
        if whole and at_home and _fingerprint(window) == anchor.fingerprint:
            found.append((min(lines), max(lines)))
    return found


def _fingerprint(tokens: Sequence[Token]) -> str:
    return fingerprint([b"%d" % tokens[0].depth, *(token.text for token in tokens)])


def _neighbours(tokens: Sequence[Token], start: int, end: int) -> tuple[Token, Token]:
    def nearest(positions: range) -> Token:
        return next((tokens[at] for at in positions if tokens[at].line is not None), Token(b"", None))

    return nearest(range(start - 1, -1, -1)), nearest(range(end, len(tokens)))
