"""Remembering what code was before a fix, and noticing when it is that again."""

from __future__ import annotations

import re
import zlib
from collections.abc import Sequence
from difflib import SequenceMatcher

from gitmem.anchors import edits
from gitmem.anchors.edits import Code, Edit
from gitmem.anchors.verify import Verdict, Verifier
from gitmem.git.files import File
from gitmem.model.codec import digest
from gitmem.model.records import Anchor, Before

_TOKENS_IN_A_RUN = 4  # So many tokens in a row are hashed together.
_LINES_IN_A_RUN = 2  # Without a grammar a token is a whole line, and two of those say as much as four words.
_RUNS_KEPT = 24
_NAME = rb"[A-Za-z_$][\w$]*"
_MAX_EXACT_TOKENS = 3_000  # Beyond this, difflib may pass over common tokens to save time.


def before(fix: Edit, now: Code) -> tuple[Before, ...]:
    """Return the states in which some code lacks a fix.

    One is the code as it was. If it has been edited since, another is the code as it is now with the fix taken out.
    """
    old, new = fix.old, fix.new
    if old is None:
        return (Before(),)
    outline = old.checkout.outline(old.path)
    if outline is None:
        return (Before(old.checkout.files.id(old.path)),)

    old_tokens, new_tokens = old.tokens(old.symbol_spans), new.tokens(new.symbol_spans)
    width = _width(new)
    old_runs, new_runs = _runs(old_tokens, width), _runs(new_tokens, width)
    added, removed = new_runs - old_runs, old_runs - new_runs
    if new.lines:
        added &= _runs(_near(new), width)
        removed &= _runs(_near(old), width)
    state = Before(old.file.blob, new.symbol, outline.scheme, old.fingerprint, _sample(added), _sample(removed))
    if new is now or new.fingerprint == now.fingerprint:
        return (state,)

    # Undoing only the later edits must never count as undoing the fix.
    tokens = now.tokens(now.symbol_spans)
    runs, unfixed_runs = _runs(tokens, width), _runs(_without_fix(tokens, old_tokens, new_tokens), width)
    later = Before(old.file.blob, now.symbol, added=_sample(runs - unfixed_runs), removed=_sample(unfixed_runs - runs))
    if _lacks_fix(new_runs, later):
        later = later._replace(added=(), removed=())
    reverted = _fingerprint_if_reverted(old, new, now)
    if reverted not in (None, new.fingerprint, now.fingerprint):
        later = later._replace(scheme=outline.scheme, fingerprint=reverted)
    return (state, later) if later.removed or later.fingerprint else (state,)


def _fingerprint_if_reverted(old: Code, new: Code, now: Code) -> str | None:
    """Return the fingerprint that code would have with the lines of a change taken back, as by `git revert`.

    Runs of tokens miss a change that only moves code, or that lies within a long string.
    """
    lines, old_lines, new_lines = (code._replace(lines=()).text() for code in (now, old, new))
    source = now._replace(symbol=None, lines=()).text()
    start = now.symbol_spans[0][0] - 1 if now.symbol_spans else 0
    source[start : start + len(lines)] = _without_fix(lines, old_lines, new_lines)
    data = b"\n".join(source)
    outline = now.checkout.reader.outline(now.path, File(digest(data), data))
    if outline is None or now.symbol is None:
        return outline.fingerprint if outline else None
    symbol = outline.symbols.get(now.symbol)
    return symbol.fingerprint if symbol else None


def _near(code: Code) -> list[bytes]:
    """Return the tokens of a range and of a line more on each side, which takes in the seam of an insertion."""
    return code.tokens([(code.lines[0] - 1, code.lines[1] + 1)] if code.lines else code.spans)


def _without_fix(tokens: list[bytes], old: list[bytes], fixed: list[bytes]) -> list[bytes]:
    """Return `tokens`, a later version of `fixed`, with the change from `old` to `fixed` taken back."""
    starts, ends = {len(fixed): len(tokens)}, {0: 0}  # Where a stretch of `fixed` begins and ends in `tokens`.
    for _, start, end, new_start, new_end in _differences(fixed, tokens):
        is_one_for_one = end - start == new_end - new_start
        for at in range(start, end):
            starts[at] = new_start + at - start if is_one_for_one else new_start
            ends[at + 1] = starts[at] + 1 if is_one_for_one else new_end

    restored = _renamed(old, _renamings(fixed, tokens))
    result = list(tokens)
    for tag, start, end, old_start, old_end in reversed(_differences(fixed, old)):
        if tag != "equal":
            result[starts[start] : ends[end]] = restored[old_start:old_end]
    return result


def _renamings(earlier: list[bytes], later: list[bytes]) -> dict[bytes, bytes]:
    """Return the names that are gone from some code, each with the new name that stands in its place."""
    gone, new = set(earlier) - set(later), set(later) - set(earlier)
    pairs = (
        pair
        for _, start, end, new_start, new_end in _differences(earlier, later)
        for pair in zip(earlier[start:end], later[new_start:new_end], strict=False)
    )
    return {old: name for old, name in pairs if old in gone and name in new and re.fullmatch(_NAME, old)}


def _renamed(tokens: list[bytes], names: dict[bytes, bytes]) -> list[bytes]:
    return [names.get(token, token) for token in tokens]


def _differences(one: list[bytes], other: list[bytes]) -> Sequence[tuple[str, int, int, int, int]]:
    return SequenceMatcher(None, one, other, autojunk=len(one) > _MAX_EXACT_TOKENS).get_opcodes()


def _sample(runs: set[int]) -> tuple[int, ...]:
    return tuple(sorted(runs)[:_RUNS_KEPT])


def _width(code: Code) -> int:
    """Return how many tokens make a run in the file of some code."""
    lines = [token.line for token in code.checkout.reader.tokens(code.path, code.file) if token.line]
    return _LINES_IN_A_RUN if len(lines) == len(set(lines)) else _TOKENS_IN_A_RUN


def _runs(tokens: Sequence[bytes], width: int) -> set[int]:
    """Return the hashes of every few tokens in a row."""
    texts = [b"", *tokens, b""]
    return {zlib.crc32(b"\0".join(texts[at : at + width])) for at in range(len(texts) - width + 1)}


def is_undone(verifier: Verifier, anchor: Anchor, verdict: Verdict) -> bool:
    """Return whether evidence that no longer holds has gone back to what it was before the fix."""
    if verdict.holds:
        return False
    if verdict.now is None:
        return any(state.blob is None for state in anchor.before)  # The fix had created it.
    return any(_is_back(verifier, verdict.now, state) for state in anchor.before if state.blob)


def stands(fix: Edit, now: Code) -> bool:
    """Return whether a change has not been undone."""
    if fix.old is None or edits.same(fix.new, now):
        return True
    if edits.same(fix.old, now):
        return False
    old, fixed, tokens = (code.tokens(code.symbol_spans) for code in (fix.old, fix.new, now))
    width, names = _width(now), _renamings(fixed, tokens)
    runs = _runs(tokens, width)
    for versions in ((old, fixed), (_renamed(old, names), _renamed(fixed, names))):
        old_runs, fixed_runs = (_runs(version, width) for version in versions)
        if _lacks_fix(runs, Before(added=tuple(fixed_runs - old_runs), removed=tuple(old_runs - fixed_runs))):
            return False
    return True


def _is_back(verifier: Verifier, now: Anchor, state: Before) -> bool:
    checkout = verifier.checkout
    if checkout.files.id(now.path) == state.blob:
        return True
    name = now.symbol or state.symbol
    unfixed = Anchor(now.path, name, blob=state.blob, scheme=state.scheme, fingerprint=state.fingerprint)
    if state.fingerprint and verifier.holds_in_place(unfixed):
        return True
    file = checkout.files.read(now.path)
    if file is None or not state.removed:
        return False
    code = Code(checkout, now.path, file, name)
    return _lacks_fix(_runs(code.tokens(code.symbol_spans), _width(code)), state)


def _lacks_fix(runs: set[int], state: Before) -> bool:
    """Return whether all that a fix took out is back and nothing that it put in is left, whatever else was edited."""
    return bool(state.removed) and runs.issuperset(state.removed) and runs.isdisjoint(state.added)
