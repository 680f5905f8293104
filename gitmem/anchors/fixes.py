"""Remembering what code was before a fix, and noticing when it is that again."""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Sequence

from gitmem.anchors import diff
from gitmem.anchors.verify import Verdict, Verifier
from gitmem.code.checkout import Checkout
from gitmem.git import history
from gitmem.model.records import Anchor, Before

_COMMITS_SEARCHED = 30
_TOKENS_IN_A_RUN = 4  # So many tokens in a row are hashed together.
_LINES_IN_A_RUN = 2  # Without a grammar a token is a whole line, and two of those say as much as four words.
_RUNS_KEPT = 24


def before(checkout: Checkout, anchor: Anchor, fork: str | None) -> tuple[Before, ...]:
    """Return what the anchored code was before the fix.

    The fix is taken to be the latest change to that code. On a branch, it may also be all that the branch has done
    to the code since `fork`, so there can be two answers.
    """
    states = []
    for commit, verdict in _unfixed_commits(checkout, anchor, fork):
        state = _describe(checkout, anchor, checkout.at(commit), verdict)
        if state is not None and state not in states:
            states.append(state)
    return tuple(states)


def _unfixed_commits(checkout: Checkout, anchor: Anchor, fork: str | None) -> Iterator[tuple[str, Verdict]]:
    """Yield the commits at which the code was not yet fixed, each with how the anchor fares there."""
    repo = checkout.files.repo
    if repo.head is None:
        return
    changes = history.recent(repo, repo.head, path=anchor.path, limit=_COMMITS_SEARCHED)
    for revision in (repo.head, *(f"{commit}^" for commit in changes)):
        commit = repo.find_commit(revision)
        if commit is None:
            break
        verdict = Verifier(checkout.at(commit)).evidence(anchor, None)
        if not verdict.holds:
            # The creation of the code counts as the fix only if it is uncommitted, or the very last commit.
            just_changed = revision in (repo.head, f"{repo.head}^")
            if verdict.now or just_changed:
                yield commit, verdict
            break
    if fork:
        verdict = Verifier(checkout.at(fork)).evidence(anchor, None)
        if not verdict.holds:
            yield fork, verdict


def _describe(checkout: Checkout, anchor: Anchor, then: Checkout, verdict: Verdict) -> Before | None:
    """Return how the code stood in an earlier checkout, or None if that cannot be told."""
    old = verdict.now
    if old is None:
        return Before()
    if verdict.state != "changed":
        return None
    old_outline, old_file = then.outline(old.path), then.files.read(old.path)
    fixed_file = checkout.files.read(anchor.path)
    if old_outline is None or old_file is None or fixed_file is None:
        return Before(then.files.id(old.path))

    name = anchor.symbol or (anchor.within if anchor.within in old_outline.symbols else None)
    old_runs, fixed_runs = _runs(then, old.path, name), _runs(checkout, anchor.path, name)
    added, removed = fixed_runs - old_runs, old_runs - fixed_runs
    if anchor.lines:
        # A line more on each side takes in the seam where the fix only inserted something.
        near = (max(1, anchor.lines[0] - 1), anchor.lines[1] + 1)
        near_before = diff.replacing_span(fixed_file, near, old_file) or (0, 0)
        added &= _runs_in(checkout, anchor.path, [near])
        removed &= _runs_in(then, old.path, [near_before])
    fingerprint = old_outline.symbols[name].fingerprint if name else old_outline.fingerprint
    return Before(old_file.id, name, old_outline.scheme, fingerprint, _sample(added), _sample(removed))


def _sample(runs: set[int]) -> tuple[int, ...]:
    return tuple(sorted(runs)[:_RUNS_KEPT])


def _runs(checkout: Checkout, path: str, name: str | None) -> set[int]:
    """Return the hashes of every few tokens in a row of a symbol, or of the whole file if it has no such symbol."""
    symbol = checkout.symbol(path, name) if name else None
    return _runs_in(checkout, path, symbol.spans if symbol else None)


def _runs_in(checkout: Checkout, path: str, spans: Sequence[Sequence[int]] | None) -> set[int]:
    def is_wanted(line: int) -> bool:
        return spans is None or any(first <= line <= last for first, last in spans)

    file = checkout.files.read(path)
    tokens = [token for token in checkout.reader.tokens(path, file) if token.line] if file else []
    tokens_are_lines = len(tokens) == len({token.line for token in tokens})
    width = _LINES_IN_A_RUN if tokens_are_lines else _TOKENS_IN_A_RUN
    texts = [b"", *(token.text for token in tokens if is_wanted(token.line or 0)), b""]
    return {zlib.crc32(b"\0".join(texts[at : at + width])) for at in range(len(texts) - width + 1)}


def is_undone(verifier: Verifier, anchor: Anchor, verdict: Verdict) -> bool:
    """Return whether evidence that no longer holds has gone back to what it was before the fix."""
    if verdict.holds:
        return False
    if verdict.now is None:
        return any(state.blob is None for state in anchor.before)  # The fix had created it.
    return any(_is_back(verifier, verdict.now, state) for state in anchor.before if state.blob)


def _is_back(verifier: Verifier, now: Anchor, state: Before) -> bool:
    if verifier.checkout.files.id(now.path) == state.blob:
        return True
    name = now.symbol or state.symbol
    unfixed = Anchor(now.path, name, blob=state.blob, scheme=state.scheme, fingerprint=state.fingerprint)
    if state.fingerprint and verifier.holds_in_place(unfixed):
        return True
    # Other edits may have come between the fix and its undoing. Then all that the fix took out is back, and nothing
    # that it put in is left.
    if not state.removed:
        return False
    present = _runs(verifier.checkout, now.path, name)
    return present.issuperset(state.removed) and present.isdisjoint(state.added)
