"""Recording code as evidence, with all that later questions about it will need."""

from __future__ import annotations

from gitmem.anchors import deciding, other_scheme
from gitmem.code import ranges
from gitmem.code.checkout import Checkout
from gitmem.code.reader import CONFLICTED, source_of
from gitmem.code.sketch import sketch
from gitmem.errors import InvalidInputError
from gitmem.git import links
from gitmem.model.records import Anchor, Passage, Scope

_MAX_LISTED = 16  # Of twins, and of namesakes.
_SAMPLES_OF_A_FOLDER = 3


def capture(checkout: Checkout, target: Anchor) -> Anchor:
    """Return the named code as it stands now. Code that is not there is recorded as absent.

    A symbol may come with the lines of its passages, and either may say which asides it `keeps`.
    """
    still_leads_here = target.link and links.file_behind(checkout.files, target.link) == target.path
    return _capture_code(checkout, target)._replace(link=target.link if still_leads_here else None)


def _capture_code(checkout: Checkout, target: Anchor) -> Anchor:
    if checkout.files.blob(target.path) is None:
        return Anchor(target.path, target.symbol, target.lines)
    if target.lines:
        return _capture_range(checkout, target)
    if target.symbol is not None:
        return _with_passages(checkout, _capture_symbol(checkout, target.path, target.symbol), target)
    anchor = _capture_content(checkout, target.path)
    outline = checkout.outline(target.path)
    if outline is None:
        return anchor
    return anchor._replace(scheme=outline.scheme, fingerprint=outline.fingerprint, size=outline.size)


def capture_scope(checkout: Checkout, target: Scope) -> Scope:
    """Return a scope with a few samples of its code, by which to follow it when it moves. A glob has none."""
    if target.symbol is not None:
        return target._replace(samples=(capture(checkout, Anchor(target.path, target.symbol)),))
    paths = []
    if target.form == "file" and checkout.files.id(target.path):
        paths = [target.path]
    elif target.form == "folder":
        inside = checkout.files.under(target.path)
        step = max(1, len(inside) // _SAMPLES_OF_A_FOLDER)
        paths = inside[::step][:_SAMPLES_OF_A_FOLDER]
    return target._replace(samples=tuple(_capture_content(checkout, path) for path in paths))


def _capture_content(checkout: Checkout, path: str) -> Anchor:
    """Return an anchor with what is needed to follow a file: its blob, its copies and a sample of its lines."""
    files = checkout.files
    blob, file = files.blob(path), files.read(path)
    source = source_of(file) if file else None
    twins = [other for other in files.with_blob(blob or "") if other != path]
    # A long list of twins, as of an empty file, would say nothing that their number does not.
    listed = tuple(twins) if len(twins) <= _MAX_LISTED else ()
    return Anchor(path, blob=blob, twins=listed, twin_count=len(twins), sketch=sketch(source or b""))


def _capture_symbol(checkout: Checkout, path: str, name: str) -> Anchor:
    outline, symbol = checkout.outline(path), checkout.symbol(path, name)
    if outline is None or symbol is None:
        return Anchor(path, name)
    if symbol.fingerprint == CONFLICTED:
        raise InvalidInputError(f"{path}::{name} has a merge conflict in it", hint="Resolve the conflict first")
    same_name = dict(checkout.namesakes(name, path))
    twins = [other for other, found in same_name.items() if found.fingerprint == symbol.fingerprint]
    namesakes = [other for other in same_name if other not in twins]
    # Lookalikes in the same file are listed by name, so that none is later taken for a renaming.
    same_shape = (other for other in outline.symbols.values() if other.shape == symbol.shape and other is not symbol)
    lookalikes = [f"::{other.name}" for other in same_shape]
    return Anchor(
        path,
        name,
        blob=checkout.files.blob(path),
        scheme=outline.scheme,
        fingerprint=symbol.fingerprint,
        shape=symbol.shape,
        size=symbol.size,
        span=other_scheme.extent(symbol),
        twins=(*twins[:_MAX_LISTED], *lookalikes[:_MAX_LISTED]),
        twin_count=len(twins),
        namesakes=tuple(namesakes[:_MAX_LISTED]),
    )


def _capture_range(checkout: Checkout, target: Anchor) -> Anchor:
    path = target.path
    file, outline = checkout.files.read(path), checkout.outline(path)
    source = source_of(file) if file else None
    if file is None or source is None or outline is None:
        raise InvalidInputError(f"{path} is binary or above 2 MB", hint="Anchor the whole file")
    line_count = source.removesuffix(b"\n").count(b"\n") + 1
    if target.lines[1] > line_count:
        raise InvalidInputError(f"{target.spec} runs past the end of the file", hint=f"It has {line_count} lines")
    anchor = _capture_content(checkout, path)._replace(scheme=outline.scheme)
    # A string is one token, so the first release must compare the whole of one in which the range begins or ends.
    whole_tokens = deciding.string_cut_by(path, file, target.lines) or target.lines
    exact = ranges.measure(anchor._replace(lines=whole_tokens), checkout.reader.tokens(path, file), outline)
    within = ranges.symbol_around(outline, *target.lines)
    wanted = (exact or anchor)._replace(
        lines=target.lines, within=within, passages=(Passage(target.lines),), keeps=target.keeps
    )
    measured = deciding.measure(wanted, file, outline)
    if measured is None:
        raise InvalidInputError(
            f"No code begins on {target.spec}; comments and blank lines are not compared", hint="Widen the range"
        )
    namesakes = [other for other, _ in checkout.namesakes(within, path)] if within else []
    return measured._replace(namesakes=tuple(namesakes[:_MAX_LISTED]))


def _with_passages(checkout: Checkout, anchor: Anchor, target: Anchor) -> Anchor:
    """Return a symbol's anchor with the deciding lines that were chosen in it, if any were."""
    file, outline = checkout.files.read(anchor.path), checkout.outline(anchor.path)
    if not target.passages or anchor.blob is None or file is None or outline is None:
        return anchor
    wanted = anchor._replace(passages=target.passages, keeps=target.keeps)
    return deciding.measure(wanted, file, outline) or anchor
