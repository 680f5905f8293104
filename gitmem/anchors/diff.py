"""The diff between evidence as it was recorded and as it is now."""

from __future__ import annotations

import difflib
from collections.abc import Sequence
from typing import NamedTuple

from gitmem.anchors.verify import Verdict, Verifier
from gitmem.code.checkout import Checkout
from gitmem.code.reader import source_of
from gitmem.git import history
from gitmem.git.files import File, read_checked_out
from gitmem.git.filters import LFS_POINTER
from gitmem.model.records import Anchor

_VERSIONS_SEARCHED = 50
_MAX_EXACT_LINES = 2_000  # Beyond this, difflib may pass over common lines to save time.


class Line(NamedTuple):
    number: int
    text: str


class OldCode(NamedTuple):
    """A version of a file that holds some evidence as it was recorded, and where in it that evidence stands."""

    anchor: Anchor
    file: File


class Sides(NamedTuple):
    """The lines of some evidence as they were recorded, and the lines that stand in their place."""

    old: OldCode
    before: list[Line]
    after: list[Line]
    names: tuple[str, str]  # Of the two sides, as a diff's header has them.
    is_widened: bool = False  # Its own lines are the same, so these are the ones around them.


def code_diff(checkout: Checkout, anchor: Anchor, verdict: Verdict) -> str | None:
    """Return a unified diff, or None when the old code is not in this clone or is not text."""
    found = sides(checkout, anchor, verdict)
    return unified(found) if found else None


def sides(checkout: Checkout, anchor: Anchor, verdict: Verdict) -> Sides | None:
    """Return what there is to compare, or None when the old code is not in this clone or is not text."""
    old = old_code(checkout, anchor)
    if old is None:
        return None
    before = excerpt(checkout, old.anchor, old.file)
    if before is None:
        return None
    now = verdict.now
    file = checkout.files.read(now.path) if now else None
    if now is None or file is None:
        return Sides(old, before, [], (anchor.spec, now.spec if now else "/dev/null"))

    after = standing_for(checkout, old, old.anchor.lines, now, file) if now.lines else excerpt(checkout, now, file)
    if after is None:
        return None
    if _texts(before) == _texts(after):
        # What changed lies outside its lines, as a build directive or a class's name does.
        return Sides(old, *_surroundings(checkout, old, now, file), (anchor.spec, now.spec), is_widened=True)
    return Sides(old, before, after, (anchor.spec, now.spec))


def _surroundings(checkout: Checkout, old: OldCode, now: Anchor, file: File) -> tuple[list[Line], list[Line]]:
    """Return both versions of the symbol around a range if that has changed, or else of the whole file."""
    if old.anchor.within and now.within:
        before = excerpt(checkout, Anchor(old.anchor.path, old.anchor.within), old.file)
        after = excerpt(checkout, Anchor(now.path, now.within), file)
        if before and after and _texts(before) != _texts(after):
            return before, after
    return lines_of(old.file) or [], lines_of(file) or []


def old_code(checkout: Checkout, anchor: Anchor) -> OldCode | None:
    """Return the recorded blob, or else a version in history in which the anchored code reads the same."""
    repo = checkout.files.repo
    file = read_checked_out(checkout.files.objects, anchor.blob, anchor.path) if anchor.blob else None
    if file and _reads_as_recorded(checkout, anchor, file):
        return OldCode(anchor, file)
    if repo.head is None:
        return None
    for commit in history.recent(repo, repo.head, path=anchor.path, limit=_VERSIONS_SEARCHED):
        then = checkout.at(commit)
        verdict, file = Verifier(then).in_file(anchor, anchor.path), then.files.read(anchor.path)
        if verdict and verdict.holds and verdict.now and file:
            return OldCode(verdict.now, file)
    return None


def _reads_as_recorded(checkout: Checkout, anchor: Anchor, file: File) -> bool:
    """Return whether a recorded blob was read rightly. Its path may have gained or lost a filter since."""
    if not checkout.files.objects.filters.stamp or anchor.fingerprint is None or anchor.lines:
        return True
    outline = checkout.reader.outline(anchor.path, file)
    if outline is None or outline.scheme != anchor.scheme:
        return outline is not None
    measured = outline.symbols.get(anchor.symbol) if anchor.symbol else outline
    return measured is not None and measured.fingerprint == anchor.fingerprint


def lines_of(file: File) -> list[Line] | None:
    """Return a file's lines, or None if it is not text."""
    source = source_of(file)
    if source is None or source.startswith(LFS_POINTER):
        return None
    if not source:
        return []
    texts = source.decode(errors="replace").removesuffix("\n").split("\n")
    return [Line(number, text) for number, text in enumerate(texts, 1)]


def excerpt(checkout: Checkout, anchor: Anchor, file: File) -> list[Line] | None:
    """Return the lines that an anchor names in one version of its file. None if that is not text, or lacks them."""
    lines = lines_of(file)
    if lines is None:
        return None
    if anchor.symbol is None:
        first, last = anchor.lines or (1, len(lines))
        return lines[first - 1 : last]
    outline = checkout.reader.outline(anchor.path, file)
    symbol = outline.symbols.get(anchor.symbol) if outline else None
    if symbol is None:
        return None
    return [line for first, last in symbol.spans for line in lines[first - 1 : last]]


def _texts(lines: Sequence[Line]) -> list[str]:
    return [line.text for line in lines]


def standing_for(checkout: Checkout, old: OldCode, span: tuple[int, ...], now: Anchor, file: File) -> list[Line] | None:
    """Return the lines of a file that stand in place of a span of the old code. None if either is not text.

    Where both versions have the symbol around the span, only that is compared, so it may have moved.
    """
    old_name, name = old.anchor.symbol or old.anchor.within, now.symbol or now.within
    if old_name and name:
        before = excerpt(checkout, Anchor(old.anchor.path, old_name), old.file)
        after = excerpt(checkout, Anchor(now.path, name), file)
        if before and after and before[0].number <= span[0] and span[1] <= before[-1].number:
            return _replacing_lines(before, span, after)
    return _replacing_lines(lines_of(old.file), span, lines_of(file))


def _replacing_lines(before: list[Line] | None, span: tuple[int, ...], after: list[Line] | None) -> list[Line] | None:
    """Return the new lines that stand in place of a span of the old ones. None if either side is not text."""
    if before is None or after is None:
        return None
    span_start = sum(line.number < span[0] for line in before)
    span_end = sum(line.number <= span[1] for line in before)
    found: list[Line] = []
    matcher = difflib.SequenceMatcher(None, _texts(before), _texts(after), autojunk=False)
    for tag, start, end, new_start, new_end in matcher.get_opcodes():
        if start >= span_end or end <= span_start:
            continue
        if tag == "equal":
            shift = new_start - start
            found += after[max(start, span_start) + shift : min(end, span_end) + shift]
        else:
            found += after[new_start:new_end]
    return found


def replacing_span(old: File, span: tuple[int, ...], new: File) -> tuple[int, ...]:
    """Return the first and last of the lines that stand in place of a span, or nothing when none do."""
    lines = _replacing_lines(lines_of(old), span, lines_of(new))
    return (lines[0].number, lines[-1].number) if lines else ()


def range_now(checkout: Checkout, anchor: Anchor, path: str) -> tuple[int, ...]:
    """Return the first and last of the lines that replaced a changed range, or nothing when that cannot be told."""
    old, file = old_code(checkout, anchor), checkout.files.read(path)
    return replacing_span(old.file, old.anchor.lines, file) if old and file else ()


def line_matcher(before: Sequence[Line], after: Sequence[Line]) -> difflib.SequenceMatcher[str]:
    """Return the comparison of two runs of lines."""
    return difflib.SequenceMatcher(None, _texts(before), _texts(after), autojunk=len(before) > _MAX_EXACT_LINES)


def unified(compared: Sides) -> str:
    """Return the diff as difflib would write it, but with the files' own line numbers."""
    before, after, (old_name, new_name) = compared.before, compared.after, compared.names
    matcher = line_matcher(before, after)
    out = [f"--- {old_name}", f"+++ {new_name}"]
    for hunk in matcher.get_grouped_opcodes():
        (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = hunk[0], hunk[-1]
        out.append(f"@@ -{_position(before[old_start:old_end])} +{_position(after[new_start:new_end])} @@")
        for tag, old_start, old_end, new_start, new_end in hunk:
            if tag == "equal":
                out += [f" {line.text}" for line in before[old_start:old_end]]
            else:
                out += [f"-{line.text}" for line in before[old_start:old_end]]
                out += [f"+{line.text}" for line in after[new_start:new_end]]
    return "\n".join(out)


def _position(lines: Sequence[Line]) -> str:
    return f"{lines[0].number if lines else 0},{len(lines)}"
