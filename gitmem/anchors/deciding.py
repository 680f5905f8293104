"""Recording the deciding lines of an anchor, and finding them again."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple, get_args

from gitmem.anchors import other_scheme
from gitmem.anchors.statement import Statement
from gitmem.code.checkout import Checkout, has_word
from gitmem.code.languages import language_of
from gitmem.code.outline import AsideKind, Outline, Span, all_but, own_name
from gitmem.code.passages import Essence
from gitmem.code.ranges import symbol_around
from gitmem.code.reader import Reader, source_of
from gitmem.git.files import File, read_checked_out
from gitmem.model.records import Anchor, Passage

EVERY_ASIDE: tuple[str, ...] = tuple(sorted(get_args(AsideKind)))
_TYPE_NAME = r"\b(?:u?int\d*|[iuf]\d+|float\d*|double|long|bool|boolean|str|bytes)\b"


def asides_that_count(checkout: Checkout, statement: Statement, target: Anchor) -> tuple[str, ...]:
    """Return the kinds of aside that a text speaks of, by their name or by a word that stands in one on these lines.

    So "`limit` is an int64" keeps types, although it never says "type".
    """
    kept = {kind for kind in EVERY_ASIDE if statement.speaks_of(kind)}
    words = {part for mention in statement.mentions for part in mention.parts}
    words.update(re.findall(_TYPE_NAME, statement.text))
    file = checkout.files.read(target.path)
    source = (source_of(file) if file else None) or b""
    lines = {number for first, last in target.spans for number in range(first, last + 1)}
    line, counted_to = 1, 0
    for aside in language_of(target.path).adapter.asides(source, all_but(source, lines)):
        line, counted_to = line + source.count(b"\n", counted_to, aside.start), aside.start
        if line in lines:
            spelled = source[aside.start : aside.end].decode(errors="replace")
            if words.intersection(re.findall(r"\w+", spelled)):
                kept.add(aside.kind)
    return tuple(sorted(kept))


def measure(anchor: Anchor, file: File, outline: Outline) -> Anchor | None:
    """Return the anchor with its passages measured in a file, or None if one of them holds nothing that counts."""
    symbol = outline.symbols.get(anchor.home or "")
    home = symbol.spans if symbol else ()
    source = source_of(file) or b""
    for keeps in (anchor.keeps, EVERY_ASIDE):  # Lines that hold nothing but a type or an import were cited for that.
        code = _essence_around(anchor._replace(keeps=keeps), source, outline, home)
        passages = []
        for lines in anchor.spans:
            in_string = string_cut_by(anchor.path, file, lines)
            essence = Essence(anchor.path, source, keeps, as_text=True) if in_string else code
            passages.append(essence.measure(lines, home))
        measured = tuple(passage for passage in passages if passage)
        if len(measured) == len(passages):
            return anchor._replace(passages=measured, keeps=keeps)
    return None


def _essence_around(anchor: Anchor, source: bytes, outline: Outline, home: Sequence[Span]) -> Essence:
    """Return a file's essence without the functions that can hold neither an anchor's lines nor a copy of them."""
    lines = source.split(b"\n")
    own = [*home, *anchor.spans]
    functions = (symbol for symbol in outline.symbols.values() if symbol.kind in ("function", "method"))
    spans = (span for symbol in functions for span in symbol.spans)
    others = [(first, last) for first, last in spans if all(last < start or end < first for start, end in own)]
    essence = Essence(anchor.path, source, anchor.keeps, as_text=False, skipped=others)
    words = [essence.words_on(span) for span in anchor.spans]

    def may_hold_a_copy(span: Span) -> bool:
        text = b"\n".join(lines[span[0] - 1 : span[1]])
        return any(all(word in text for word in of_passage) for of_passage in words)

    unlike = [span for span in others if not may_hold_a_copy(span)]
    return essence if unlike == others else Essence(anchor.path, source, anchor.keeps, as_text=False, skipped=unlike)


def holds_code(checkout: Checkout, target: Anchor) -> bool:
    """Return whether a range is in its file and has more than comments and space."""
    file, outline = checkout.files.read(target.path), checkout.outline(target.path)
    if file is None or outline is None:
        return False
    is_inside = target.lines[1] <= (source_of(file) or b"").removesuffix(b"\n").count(b"\n") + 1
    wanted = target._replace(passages=(Passage(target.lines),))
    return is_inside and measure(wanted, file, outline) is not None


def string_cut_by(path: str, file: File, lines: Sequence[int]) -> Span | None:
    """Return some lines widened to the multi-line strings that they begin or end in, or None if there are none."""
    adapter, source = language_of(path).adapter, source_of(file) or b""
    first, last = lines
    cut = [span for line in (first, last + 1) if (span := adapter.string_around(source, line))]
    if not cut:
        return None
    return min(first, cut[0][0]), max(last, cut[-1][1])


class Located(NamedTuple):
    """Where an anchor's passages stand in a file."""

    comparable: bool = True  # False if another grammar measured them, and their old file is not at hand.
    home: str | None = None
    spans: Sequence[Span] = ()  # One for each passage, or none if any has changed.


def locate(checkout: Checkout, anchor: Anchor, path: str) -> Located:
    """Look for all the deciding lines of an anchor in a file.

    Each must be in the symbol that it was in, or in a function that this symbol has handed the work to. If the
    symbol is gone from the file, they may all be in another, since it was renamed or moved to another class.
    """
    file, outline = checkout.files.read(path), checkout.outline(path)
    if file is None or outline is None:
        return Located()
    shifted = _in_unchanged_symbol(anchor, outline)
    if shifted:
        return shifted
    current = anchor if outline.scheme == anchor.scheme else _remeasured(checkout, anchor, path)
    finder = _Finder(checkout.reader, current or anchor, path, file, outline)
    found = finder.locate() or Located(comparable=current is not None)
    if found.spans and current and current.home is None:  # Today's grammar misses the symbol, which has not moved.
        return found._replace(home=anchor.home)
    return found


def _in_unchanged_symbol(anchor: Anchor, outline: Outline) -> Located | None:
    """Return the passages of a symbol that has only shifted in its file. That is known without parsing it again."""
    symbol = outline.symbols.get(anchor.symbol or "")
    if symbol is None or symbol.fingerprint != anchor.fingerprint or not anchor.span:
        return None
    shift = symbol.spans[0][0] - anchor.span[0]
    if symbol.spans[-1][1] - anchor.span[1] != shift:
        return None
    return Located(home=symbol.name, spans=[(first + shift, last + shift) for first, last in anchor.spans])


def _remeasured(checkout: Checkout, anchor: Anchor, path: str) -> Anchor | None:
    """Return the anchor as today's adapter for `path` measures its old file, or None if that is not at hand."""
    old_file = read_checked_out(checkout.files.objects, anchor.blob or "", anchor.path)
    old_outline = checkout.reader.outline(path, old_file) if old_file else None
    if old_file is None or old_outline is None:
        return None
    if anchor.symbol:
        symbol = other_scheme.counterpart(anchor, old_outline)
        anchor = anchor._replace(symbol=symbol.name if symbol else None)
    elif anchor.within not in old_outline.symbols:
        anchor = anchor._replace(within=None)
    measured = measure(anchor._replace(path=path), old_file, old_outline)
    return measured._replace(path=anchor.path) if measured else None


class _Finder:
    """Looks for the passages of one anchor in one file."""

    def __init__(self, reader: Reader, anchor: Anchor, path: str, file: File, outline: Outline) -> None:
        self._reader = reader
        self._anchor = anchor
        self._path = path
        self._file = file
        self._outline = outline

    def locate(self) -> Located | None:
        home = self._anchor.home
        if home is not None and home not in self._outline.symbols:
            home = self._new_home()
            if home is None:
                return None
        spans = [self._find(passage, home) for passage in self._anchor.passages]
        return Located(home=home, spans=[span for span in spans if span]) if all(spans) else None

    def _occurrences(self, passage: Passage, home: Sequence[Span] | None = None) -> list[Span]:
        essence = self._reader.essence(self._path, self._file, self._anchor.keeps, as_text=passage.as_text)
        return essence.occurrences(passage, home)

    def _find(self, passage: Passage, home: str | None) -> Span | None:
        """Return the lines at which a passage stands now, or None if it has changed."""
        found = self._occurrences(passage, self._outline.symbols[home].spans if home else ())
        # If it had identical copies and any is gone, that one may be ours.
        if len(found) < passage.in_symbol:
            found = self._in_helper(passage, home) if home and passage.in_file == 1 else []
        return min(found, key=lambda lines: abs(lines[0] - passage.lines[0]), default=None)

    def _in_helper(self, passage: Passage, home: str) -> list[Span]:
        """Return where a passage stands in another function of the file, if its old function now calls that."""
        lines = (source_of(self._file) or b"").split(b"\n")
        caller = b"\n".join(b"\n".join(lines[first - 1 : last]) for first, last in self._outline.symbols[home].spans)
        found = []
        for span in self._occurrences(passage):
            helper = symbol_around(self._outline, *span)
            if helper and helper != home and has_word(caller, own_name(helper)):
                found.append(span)
        return found

    def _new_home(self) -> str | None:
        """Return the one symbol that holds all the passages, unless that may be a copy which was there before."""
        homes = set(self._outline.symbols)
        for passage in self._anchor.passages:
            found = self._occurrences(passage)
            if self._path == self._anchor.path and len(found) < passage.in_file:
                return None
            homes = {name for name in homes if any(self._holds(name, span) for span in found)}
        innermost = [name for name in homes if not any(other.startswith(f"{name}.") for other in homes)]
        # `Old.run` may have become `New.run`, or `private run` may have become `#run`.
        same_name = [name for name in homes if own_name(name) == own_name(self._anchor.home or "")]
        candidates = same_name or innermost
        return candidates[0] if len(candidates) == 1 else None

    def _holds(self, name: str, lines: Span) -> bool:
        return any(first <= lines[0] and lines[1] <= last for first, last in self._outline.symbols[name].spans)
