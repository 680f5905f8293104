"""The changes that made some evidence what it is: those to its own code, and not just to its file or its layout."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from gitmem.anchors import diff
from gitmem.anchors.capture import capture
from gitmem.anchors.verify import Verifier
from gitmem.code.checkout import Checkout
from gitmem.code.reader import CONFLICTED, source_of
from gitmem.git import history
from gitmem.git.files import File
from gitmem.model.records import Anchor

_COMMITS_SEARCHED = 400  # Of those that touch the file.
_MAX_EDITS = 30


class Code(NamedTuple):
    """A file, a symbol or some lines, as one checkout has them."""

    checkout: Checkout
    path: str
    file: File
    symbol: str | None  # For a line range, the symbol around it.
    lines: tuple[int, ...] = ()

    @property
    def symbol_spans(self) -> Sequence[Sequence[int]] | None:
        """The lines of its symbol, or None if it has none."""
        symbol = self.checkout.symbol(self.path, self.symbol) if self.symbol else None
        return symbol.spans if symbol else None

    @property
    def spans(self) -> Sequence[Sequence[int]] | None:
        """Its own lines, or None for a whole file."""
        return [self.lines] if self.lines else self.symbol_spans

    @property
    def fingerprint(self) -> str | None:
        """That of its symbol, or else of its file. None if the file is binary or too large."""
        outline = self.checkout.outline(self.path)
        if outline is None:
            return None
        return outline.symbols[self.symbol].fingerprint if self.symbol else outline.fingerprint

    def tokens(self, spans: Sequence[Sequence[int]] | None) -> list[bytes]:
        """Return the tokens on some lines of its file, or on all."""
        return [
            token.text
            for token in self.checkout.reader.tokens(self.path, self.file)
            if token.line and (spans is None or any(first <= token.line <= last for first, last in spans))
        ]

    def text(self, margin: int = 0) -> list[bytes]:
        """Return its lines from the first to the last, with so many more on each side."""
        lines, spans = (source_of(self.file) or b"").split(b"\n"), self.spans
        return lines[max(0, spans[0][0] - 1 - margin) : spans[-1][1] + margin] if spans else lines


class Edit(NamedTuple):
    """One change to some evidence."""

    commit: str | None  # None if it is not committed.
    old: Code | None  # None if the change created the code.
    new: Code


def code_now(checkout: Checkout, anchor: Anchor) -> Code | None:
    """Return the code of evidence that was just captured, or None if it is absent."""
    file = checkout.files.read(anchor.path) if anchor.blob else None
    return Code(checkout, anchor.path, file, anchor.symbol or anchor.within, anchor.lines) if file else None


def same(one: Code | None, other: Code) -> bool:
    """Return whether two versions of some code differ in nothing but layout and comments."""
    if one is None:
        return False
    if one.file.id == other.file.id or (one.fingerprint and one.fingerprint == other.fingerprint):
        return True
    if one.lines and other.lines:
        return one.tokens(one.spans) == other.tokens(other.spans)
    return one.file.blob == other.checkout.files.blob(other.path)  # Git's filters may be all that differs.


def since(now: Code, start: str) -> Edit | None:
    """Return all that was done to some code since a commit, as one change, or None if nothing was."""
    old = _before(now, now.checkout.at(start))
    return None if same(old, now) else Edit(None, old, now)


def made_by(now: Code, commit: str, parent: str) -> Edit | None:
    """Return what a commit did to some code, or None if it left it alone."""
    after = now.checkout.at(commit)
    new = _in(after, now)
    if new is None:  # It may have had another name or place then.
        new = next(filter(None, (_in(after, edit.new) for edit in committed(now))), None) or _before(now, after)
    if new is None:
        return None
    old = _before(new, now.checkout.at(parent))
    return None if same(old, new) else Edit(commit, old, new)


def committed(now: Code) -> list[Edit]:
    """Return the latest commits' changes to some code, newest first, through its moves and renamings."""
    head = now.checkout.files.repo.head
    start = _before(now, now.checkout.at(head)) if head else None
    return list(islice(_edits(now.checkout, start, head), _MAX_EDITS)) if head and start else []


def _edits(checkout: Checkout, code: Code, tip: str) -> Iterator[Edit]:
    repo = checkout.files.repo
    known_texts = {_with_neighbours(code)}
    for commit, parent in history.with_parents(repo, tip, code.path, limit=_COMMITS_SEARCHED):
        after, before = checkout.at(commit), checkout.at(parent)
        sources = [_source(after, code.path), _source(before, code.path)]
        # Most commits change other parts of the file. This spares parsing it for them.
        if any(all(text in source for source in sources) for text in known_texts if text):
            continue
        new = _in(after, code)
        if new is None:
            continue
        old = _before(new, before)
        if not same(old, new):
            yield Edit(commit, old, new)
        if old is None:
            return
        if (old.path, old.symbol) != (code.path, code.symbol):
            yield from _edits(checkout, old, parent)
            return
        known_texts |= {_with_neighbours(old), _with_neighbours(new)}


def _source(checkout: Checkout, path: str) -> bytes:
    file = checkout.files.read(path)
    return (source_of(file) if file else None) or b""


def _with_neighbours(code: Code) -> bytes:
    """Return a part of a file with the code on both sides that shows where it ends, or nothing if there is none."""
    for margin in range(1, 5):
        lines = code.text(margin)
        if len(lines) < len(code.text()) + 2 * margin:
            break
        if any(map(bytes.strip, lines[:margin])) and any(map(bytes.strip, lines[-margin:])):
            return b"\n".join(lines)
    return b""


def _in(checkout: Checkout, code: Code) -> Code | None:
    """Return what has the same name as some code in another checkout, or stands in place of its lines."""
    file = checkout.files.read(code.path)
    if file is None:
        return None
    whole = Code(checkout, code.path, file, code.symbol)
    if code.symbol and whole.symbol_spans is None:
        return None
    return _narrowed(whole, code)


def _narrowed(whole: Code, like: Code) -> Code:
    """Return a symbol or a file cut down to the lines that stand for those of `like`. If none do, it stays whole."""
    if not like.lines:
        return whole

    def excerpt(code: Code) -> tuple[File, int]:
        spans = code.symbol_spans
        return File("", b"\n".join(code._replace(lines=()).text())), spans[0][0] - 1 if spans else 0

    (source, source_offset), (target, target_offset) = excerpt(like), excerpt(whole)
    first, last = (line - source_offset for line in like.lines)
    lines = diff.replacing_span(source, (first, last), target)
    return whole._replace(lines=tuple(line + target_offset for line in lines))


def _before(code: Code, earlier: Checkout) -> Code | None:
    """Return some code as an earlier checkout has it, wherever that is, or None if it was not there yet."""
    found = _in(earlier, code)
    if found or code.fingerprint == CONFLICTED:
        return found
    place = Verifier(earlier).evidence(capture(code.checkout, Anchor(code.path, code.symbol)), None).now
    whole = _in(earlier, code._replace(path=place.path, symbol=place.symbol, lines=())) if place else None
    return _narrowed(whole, code) if whole else None
