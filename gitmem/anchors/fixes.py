"""Remembering what code was before a fix, and noticing when it is that again."""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Sequence

from gitmem.anchors import diff as explain
from gitmem.anchors.verify import Verdict, Verifier
from gitmem.code.checkout import Checkout
from gitmem.git import history
from gitmem.model.records import Anchor, Before

_COMMITS_SEARCHED = 30
_RUN = 4  # Tokens in a row that are hashed together.
_SAMPLE = 24


def before(checkout: Checkout, anchor: Anchor, fork: str | None) -> tuple[Before, ...]:
    """The fix is taken to be the latest change to the anchored code, or else all that its branch did to it."""
    states = (_state(checkout, anchor, checkout.at(commit), old) for commit, old in _unfixed(checkout, anchor, fork))
    return tuple(dict.fromkeys(filter(None, states)))


def _unfixed(checkout: Checkout, anchor: Anchor, fork: str | None) -> Iterator[tuple[str, Verdict]]:
    repo = checkout.files.repo
    if repo.head is None:
        return
    changes = history.recent(repo, repo.head, path=anchor.path, limit=_COMMITS_SEARCHED)
    # Each entry: where to look, and whether the change after it is so recent that new code must be the fix.
    earlier = [(repo.head, True), *((f"{commit}^", commit == repo.head) for commit in changes)]
    for revision, recent in earlier:
        commit = repo.find_commit(revision)
        if commit is None:
            break
        verdict = Verifier(checkout.at(commit)).evidence(anchor, None)
        if not verdict.holds:
            if verdict.now or recent:
                yield commit, verdict
            break
    if fork and not (verdict := Verifier(checkout.at(fork)).evidence(anchor, None)).holds:
        yield fork, verdict


def _state(checkout: Checkout, anchor: Anchor, then: Checkout, verdict: Verdict) -> Before | None:
    old = verdict.now
    if old is None:
        return Before()
    if verdict.state != "changed":
        return None
    outline, file, now = then.outline(old.path), then.files.read(old.path), checkout.files.read(anchor.path)
    if outline is None or file is None or now is None:
        return Before(then.files.id(old.path))
    name = anchor.symbol or (anchor.within if anchor.within in outline.symbols else None)
    then_scope, scope = Anchor(old.path, name), Anchor(anchor.path, name)
    was, fixed = _runs(then, then_scope), _runs(checkout, scope)
    added, removed = fixed - was, was - fixed
    if anchor.lines:
        # A line more on each side takes in the seam where the fix only inserted something.
        near = (max(1, anchor.lines[0] - 1), anchor.lines[1] + 1)
        added &= _runs(checkout, scope, [near])
        removed &= _runs(then, then_scope, [explain.corresponding(now, near, file) or (0, 0)])
    measured = outline.symbols[name] if name else outline
    return Before(file.id, name, outline.scheme, measured.fingerprint, _sample(added), _sample(removed))


def _sample(runs: set[int]) -> tuple[int, ...]:
    return tuple(sorted(runs)[:_SAMPLE])


def _runs(checkout: Checkout, anchor: Anchor, spans: Sequence[Sequence[int]] | None = None) -> set[int]:
    """Hashes of every few tokens in a row: of the spans, else of the anchor's symbol, else of its file."""
    file, symbol = checkout.files.read(anchor.path), anchor.symbol and checkout.symbol(anchor.path, anchor.symbol)
    spans = spans or (symbol.spans if symbol else None)
    tokens = [token for token in checkout.reader.tokens(anchor.path, file) if token.line] if file else []
    texts = [t.text for t in tokens if spans is None or any(first <= (t.line or 0) <= last for first, last in spans)]
    # Without a grammar a token is a whole line, and two of those say as much as four words.
    width = 2 if len(tokens) == len({token.line for token in tokens}) else _RUN
    texts = [b"", *texts, b""]
    return {zlib.crc32(b"\0".join(texts[at : at + width])) for at in range(len(texts) - width + 1)}


def undone(verifier: Verifier, anchor: Anchor, verdict: Verdict) -> bool:
    """Whether evidence that no longer holds has gone back to what it was before the fix."""
    if verdict.holds:
        return False
    now = verdict.now
    if now is None:
        return any(state.blob is None for state in anchor.before)
    for state in (state for state in anchor.before if state.blob):
        old = Anchor(
            now.path, now.symbol or state.symbol, blob=state.blob, scheme=state.scheme, fingerprint=state.fingerprint
        )
        if verifier.checkout.files.id(now.path) == state.blob or (state.fingerprint and verifier.stands(old)):
            return True
        # Other edits may have come between the fix and its undoing. Then all that the fix took out is back,
        # and nothing that it put in is left.
        present = _runs(verifier.checkout, old) if state.removed else set()
        if state.removed and present.issuperset(state.removed) and present.isdisjoint(state.added):
            return True
    return False
