"""Finding a symbol that another version of a grammar or an adapter named. Today's may call it otherwise, or miss it."""

from __future__ import annotations

from gitmem.code.checkout import Checkout
from gitmem.code.outline import Outline, Span, Symbol, own_name
from gitmem.code.reader import source_of
from gitmem.git.files import read_checked_out
from gitmem.model.records import Anchor

_ATTRIBUTE = (b"@", b"#[", b"[")  # How a line begins that belongs to the definition below it.


def extent(symbol: Symbol) -> Span:
    """Return the first line of a symbol's first definition, and the last line of its last."""
    return symbol.spans[0][0], symbol.spans[-1][1]


def counterpart(anchor: Anchor, old: Outline) -> Symbol | None:
    """Return the symbol that stands for an anchor's in today's outline of its old file, or None if none does."""
    named = old.symbols.get(anchor.symbol or "")
    if not anchor.span:  # The first release recorded no lines.
        return named or _requalified(anchor, old)
    first, last = anchor.span
    if named and extent(named)[0] <= first and last <= extent(named)[1]:
        return named
    on_its_lines = [symbol for symbol in old.symbols.values() if extent(symbol) == anchor.span]
    if len(on_its_lines) > 1:  # As in a class of one line.
        on_its_lines = [symbol for symbol in on_its_lines if own_name(symbol.name) == own_name(anchor.symbol or "")]
    return on_its_lines[0] if len(on_its_lines) == 1 else None


def name_if_unchanged(checkout: Checkout, anchor: Anchor, path: str) -> str | None:
    """Return what to call a symbol that stands unchanged in a file, or None if that cannot be shown."""
    outline, new = checkout.outline(path), checkout.files.read(path)
    if anchor.symbol is None or outline is None or new is None:
        return None
    symbol = _requalified(anchor, outline)
    if symbol and symbol.fingerprint == anchor.fingerprint:
        return symbol.name
    old = read_checked_out(checkout.files.objects, anchor.blob or "", anchor.path)
    if old is None:
        return None
    if anchor.span:
        first, last = anchor.span
        stands = _stands_verbatim((first, last), source_of(old) or b"", source_of(new) or b"")
    else:  # With no lines to go by, only a file with the same syntax will do.
        before = checkout.reader.outline(path, old)
        stands = before is not None and before.fingerprint == outline.fingerprint
    return anchor.symbol if stands else None


def _requalified(anchor: Anchor, outline: Outline) -> Symbol | None:
    """Return the one symbol whose name is an anchor's with more or fewer classes in front: `Job.run` for `run`."""
    name = f".{anchor.symbol}"
    found = [
        symbol
        for symbol in outline.symbols.values()
        if f".{symbol.name}".endswith(name) or name.endswith(f".{symbol.name}")
        if f"::{symbol.name}" not in anchor.twins
    ]
    return found[0] if len(found) == 1 else None


def _stands_verbatim(span: Span, old: bytes, new: bytes) -> bool:
    """Return whether some lines of an old source stand in a new one, with nothing added to either end of them.

    If they had identical copies, all of those must stand too.
    """
    old_lines = old.split(b"\n")
    wanted = _written(old_lines[span[0] - 1 : span[1]])
    if not wanted:
        return False
    before, now = (_attached_lines(wanted, _written(lines)) for lines in (old_lines, new.split(b"\n")))
    return all(now.count(attached) >= before.count(attached) for attached in before)


def _written(lines: list[bytes]) -> list[bytes]:
    return [line.rstrip() for line in lines if line.strip()]


def _attached_lines(wanted: list[bytes], lines: list[bytes]) -> list[tuple[bytes, bytes]]:
    """Return, for each place where some lines stand, the attribute above it and the more indented line below it."""
    places = []
    for start, line in enumerate(lines):
        end = start + len(wanted)
        if line == wanted[0] and lines[start:end] == wanted:
            above, below = b"".join(lines[max(start - 1, 0) : start]), b"".join(lines[end : end + 1])
            continues = _indentation(below) > _indentation(line)
            places.append((above if above.lstrip().startswith(_ATTRIBUTE) else b"", below if continues else b""))
    return places


def _indentation(line: bytes) -> int:
    return len(line) - len(line.lstrip())
