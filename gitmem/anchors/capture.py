"""Recording code as evidence, with all that later questions about it will need."""

from __future__ import annotations

from gitmem.code import ranges
from gitmem.code.checkout import Checkout
from gitmem.code.reader import CONFLICTED, source_of
from gitmem.code.sketch import sketch
from gitmem.errors import InvalidInputError
from gitmem.model.records import Anchor, Scope

_LISTED = 16  # Of twins and namesakes.
_SAMPLES = 3


def capture(checkout: Checkout, target: Anchor) -> Anchor:
    """The target as it stands now. Code that is not there is recorded as absent."""
    path = target.path
    bare = Anchor(path, target.symbol, target.lines)
    outline, blob = checkout.outline(path), checkout.files.blob(path)
    if blob is None:
        return bare
    anchor = bare._replace(blob=blob, scheme=outline.scheme if outline else None)
    if target.lines:
        return _capture_range(checkout, anchor)
    if target.symbol is None:
        anchor = _capture_file(checkout, path)
        if outline is None:
            return anchor
        return anchor._replace(scheme=outline.scheme, fingerprint=outline.fingerprint, size=outline.size)

    symbol = checkout.symbol(path, target.symbol)
    if symbol is None or outline is None:
        return bare
    if symbol.fingerprint == CONFLICTED:
        raise InvalidInputError(f"{target.spec} has a merge conflict in it", hint="Resolve the conflict first")
    others = dict(checkout.namesakes(target.symbol, path))
    twins = [other for other, found in others.items() if found.fingerprint == symbol.fingerprint]
    # Lookalikes in the same file are listed by name, so that none is later taken for a renaming.
    alike = [f"::{s.name}" for s in outline.symbols.values() if s.shape == symbol.shape and s is not symbol]
    return anchor._replace(
        fingerprint=symbol.fingerprint,
        shape=symbol.shape,
        size=symbol.size,
        twins=(*twins[:_LISTED], *alike[:_LISTED]),
        twin_count=len(twins),
        namesakes=tuple(other for other in others if other not in twins)[:_LISTED],
    )


def capture_scope(checkout: Checkout, target: Scope) -> Scope:
    """A place, with a few of its files by which to follow it."""
    if target.symbol is not None:
        return target._replace(samples=(capture(checkout, Anchor(target.path, target.symbol)),))
    if target.form == "file":
        paths = [target.path] if checkout.files.id(target.path) else []
    else:
        inside = checkout.files.under(target.path) if target.form == "folder" else []
        paths = inside[:: max(1, len(inside) // _SAMPLES)][:_SAMPLES]
    return target._replace(samples=tuple(_capture_file(checkout, path) for path in paths))


def _capture_file(checkout: Checkout, path: str) -> Anchor:
    files = checkout.files
    blob, file = files.blob(path), files.read(path)
    twins = [other for other in files.with_blob(blob or "") if other != path]
    sample = sketch((file and source_of(file)) or b"")
    # A long list of twins, as of an empty file, would say nothing that their number does not.
    listed = tuple(twins) if len(twins) <= _LISTED else ()
    return Anchor(path, blob=blob, twins=listed, twin_count=len(twins), sketch=sample)


def _capture_range(checkout: Checkout, anchor: Anchor) -> Anchor:
    file = checkout.files.read(anchor.path)
    source, outline = file and source_of(file), checkout.outline(anchor.path)
    if file is None or source is None or outline is None:
        raise InvalidInputError(f"{anchor.path} is binary or above 2 MB", hint="Anchor the whole file")
    length = source.removesuffix(b"\n").count(b"\n") + 1
    if anchor.lines[1] > length:
        raise InvalidInputError(f"{anchor.spec} runs past the end of the file", hint=f"It has {length} lines")
    whole = _capture_file(checkout, anchor.path)._replace(lines=anchor.lines, scheme=anchor.scheme)
    found = ranges.measure(whole, checkout.reader.tokens(anchor.path, file), outline)
    if found is None:
        raise InvalidInputError(
            f"No code begins on {anchor.spec}; comments and blank lines are not compared", hint="Widen the range"
        )
    return found
