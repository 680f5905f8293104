"""The diff between evidence as it was recorded and as it is now."""

from __future__ import annotations

import difflib

from gitmem.anchors.verify import Verdict, Verifier
from gitmem.code.checkout import Checkout
from gitmem.code.reader import source_of
from gitmem.git import history
from gitmem.git.files import File, read_blob
from gitmem.model.records import Anchor

_VERSIONS_SEARCHED = 50
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"

Lines = list[tuple[int, str]]


def code_diff(checkout: Checkout, anchor: Anchor, verdict: Verdict) -> str | None:
    """A unified diff, or None when the old code is not in this clone or is not text."""
    old = _old_code(checkout, anchor)
    if old is None:
        return None
    before, now = _excerpt(checkout, *old), verdict.now
    file = checkout.files.read(now.path) if now else None
    if now is None or file is None:
        after: Lines | None = []
    elif now.lines:
        after = _counterpart(old[1], old[0].lines, file)
    else:
        after = _excerpt(checkout, now, file)
    if before is None or after is None:
        return None
    if file and [text for _, text in before] == [text for _, text in after]:
        # What changed lies outside its lines, as a build directive or a class's name does.
        before, after = _lines(old[1]) or [], _lines(file) or []
    return _unified(before, after, anchor.spec, now.spec if now else "/dev/null")


def _old_code(checkout: Checkout, anchor: Anchor) -> tuple[Anchor, File] | None:
    """The recorded blob, or else a version in history in which the anchored code reads the same."""
    repo = checkout.files.repo
    if anchor.blob and (file := read_blob(checkout.files.objects, anchor.blob)):
        return anchor, file
    for commit in history.recent(repo, repo.head, path=anchor.path, limit=_VERSIONS_SEARCHED) if repo.head else ():
        then = checkout.at(commit)
        verdict, file = Verifier(then).in_place(anchor, anchor.path), then.files.read(anchor.path)
        if verdict and verdict.holds and verdict.now and file:
            return verdict.now, file
    return None


def _lines(file: File) -> Lines | None:
    source = source_of(file)
    if source is None or source.startswith(_LFS_POINTER):
        return None
    return list(enumerate(source.decode(errors="replace").removesuffix("\n").split("\n"), 1)) if source else []


def _excerpt(checkout: Checkout, anchor: Anchor, file: File) -> Lines | None:
    lines = _lines(file)
    if lines is None:
        return None
    outline = checkout.reader.outline(anchor.path, file)
    symbol = outline.symbols.get(anchor.symbol) if outline and anchor.symbol else None
    if anchor.symbol and symbol is None:
        return None
    spans = symbol.spans if symbol else [anchor.lines or (1, len(lines))]
    return [line for first, last in spans for line in lines[first - 1 : last]]


def _counterpart(old: File, span: tuple[int, ...], new: File) -> Lines | None:
    """The lines that took the place of a range."""
    before, after = _lines(old), _lines(new)
    if before is None or after is None:
        return None
    matcher = difflib.SequenceMatcher(None, [text for _, text in before], [text for _, text in after], autojunk=False)
    first, last = span[0] - 1, span[1]
    found: Lines = []
    for tag, start, end, new_start, new_end in matcher.get_opcodes():
        if tag == "equal":
            shift = new_start - start
            found += after[max(start, first) + shift : max(min(end, last), start) + shift]
        elif start < last and end > first:
            found += after[new_start:new_end]
    return found


def corresponding(old: File, span: tuple[int, ...], new: File) -> tuple[int, ...]:
    """The first and last of the lines that stand in place of a span; empty when none do."""
    lines = _counterpart(old, span, new)
    return (lines[0][0], lines[-1][0]) if lines else ()


def counterpart(checkout: Checkout, anchor: Anchor, path: str) -> tuple[int, ...]:
    """The lines that replaced a changed range; empty when that cannot be told."""
    old, file = _old_code(checkout, anchor), checkout.files.read(path)
    return corresponding(old[1], old[0].lines, file) if old and file else ()


def _unified(before: Lines, after: Lines, old_name: str, new_name: str) -> str:
    """As difflib would write it, but with the files' own line numbers."""
    old, new = [text for _, text in before], [text for _, text in after]
    out = [f"--- {old_name}", f"+++ {new_name}"]
    for hunk in difflib.SequenceMatcher(None, old, new, autojunk=len(old) > 2000).get_grouped_opcodes():
        spans = before[hunk[0][1] : hunk[-1][2]], after[hunk[0][3] : hunk[-1][4]]
        out.append("@@ -{} +{} @@".format(*(f"{span[0][0] if span else 0},{len(span)}" for span in spans)))
        for tag, start, end, new_start, new_end in hunk:
            out += [f"{' ' if tag == 'equal' else '-'}{line}" for line in old[start:end]]
            out += [f"+{line}" for line in new[new_start:new_end] if tag != "equal"]
    return "\n".join(out)
