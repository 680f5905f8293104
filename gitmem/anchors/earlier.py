"""Judging an anchor with the adapter that measured it, where today's cannot measure its old code."""

from __future__ import annotations

from gitmem.code import ranges
from gitmem.code.checkout import Checkout
from gitmem.code.languages import language_of
from gitmem.code.outline import own_name
from gitmem.code.reader import source_of
from gitmem.model.records import Anchor


def unchanged_lines(anchor: Anchor, path: str, source: bytes) -> tuple[int, ...]:
    """Return the first and last line of an anchor's code, or nothing if it has changed or its adapter is not kept."""
    adapter = language_of(path).earlier_adapter(anchor.scheme or "")
    if adapter is None:
        return ()
    outline = adapter.outline(source, "")
    if anchor.lines:
        return ranges.find(anchor, adapter.tokens(source), outline)
    if anchor.symbol is None:
        return (1, source.count(b"\n") + 1) if outline.fingerprint == anchor.fingerprint else ()
    symbol = outline.symbols.get(anchor.symbol)
    return symbol.spans[0] if symbol and symbol.fingerprint == anchor.fingerprint else ()


def under_todays_name(checkout: Checkout, anchor: Anchor) -> Anchor | None:
    """Return an unchanged symbol's anchor with the name that today's adapter gives it: `Dial.angle` for `angle`."""
    file, outline = checkout.files.read(anchor.path), checkout.outline(anchor.path)
    lines = unchanged_lines(anchor, anchor.path, source_of(file) or b"") if file else ()
    if outline is None or not lines:
        return None
    for symbol in outline.symbols.values():
        overlaps = any(first <= lines[1] and lines[0] <= last for first, last in symbol.spans)
        if overlaps and own_name(symbol.name) == own_name(anchor.symbol or ""):
            return anchor._replace(symbol=symbol.name)
    return None
