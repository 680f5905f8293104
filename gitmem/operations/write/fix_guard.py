"""Tying a fix to the change that it guards."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache

from gitmem.anchors import edits, fix_commit, fixes
from gitmem.anchors.capture import capture
from gitmem.anchors.edits import Code, Edit
from gitmem.anchors.verify import Verifier
from gitmem.code.changes import innermost_changed_symbols
from gitmem.errors import InvalidInputError, NotFoundError
from gitmem.git import history
from gitmem.model import validate
from gitmem.model.records import Anchor, Commit, Content
from gitmem.operations.workspace import Workspace
from gitmem.util.paths import is_documentation_or_lock_file, is_test_file
from gitmem.util.text import SHORT_COMMIT, one_line

_MAX_SUBJECT = 120  # Characters.
_COMMITS_NAMED = 5


class UnfitCommitError(InvalidInputError):
    """A commit cannot be guarded as the fix."""


def guarded(workspace: Workspace, content: Content, earlier: Sequence[Anchor], commit: str | None) -> Content:
    """Return a fix whose evidence knows what came before it. `earlier` is the evidence of its previous version.

    It guards `commit`; or else what it guarded so far; or else the change that its text describes. If that is
    unclear, it guards nothing, and has `candidates`.
    """
    if commit is not None:
        return _guarding_commit(workspace, content, commit)
    states = {anchor.spec: anchor.before for anchor in earlier}
    on = tuple(anchor._replace(before=anchor.before or states.get(anchor.spec, ())) for anchor in content.on)
    is_guarded = any(anchor.before for anchor in on)

    # Evidence that is new to the memory takes over the guard, as far as the same commit changed it.
    new = tuple(anchor for anchor in on if not anchor.before and anchor.spec not in states)
    for known in content._replace(on=tuple(earlier)).fix_commits if new else ():
        with suppress(UnfitCommitError, NotFoundError):
            taken_over = dict(zip(new, _guarding_commit(workspace, content._replace(on=new), known.id).on, strict=True))
            return content._replace(on=tuple(taken_over.get(anchor, anchor) for anchor in on), candidates=())
    return content._replace(on=on, candidates=()) if is_guarded else _guarding_by_text(workspace, content)


# The commit is given


def _guarding_commit(workspace: Workspace, content: Content, revision: str) -> Content:
    commit, parent = _commit_and_parent(workspace, revision)
    name = f"Commit {commit[:SHORT_COMMIT]}"
    on = content.on or _changed_code(workspace, commit, parent)
    code = _code_of(workspace, on)
    made = {anchor: edit for anchor, now in code.items() if (edit := edits.made_by(now, commit, parent))}
    if not made:
        specs = one_line(", ".join(anchor.spec for anchor in on))
        raise UnfitCommitError(f"{name} did not change {specs}", hint=_commits_that_did(workspace, code))
    standing = {anchor: edit for anchor, edit in made.items() if fixes.stands(edit, code[anchor])}
    if not standing:
        raise UnfitCommitError(f"{name} is already undone", hint="Restore the fix first, or name the commit that did")
    return _guarding(workspace, content._replace(on=content.on or tuple(standing)), standing, commit)


def _commit_and_parent(workspace: Workspace, revision: str) -> tuple[str, str]:
    """Return the commit that a revision names, and its first parent."""
    repo = workspace.repo
    validate.check_revision(revision)
    commit = repo.commit(revision)
    name = f"Commit {commit[:SHORT_COMMIT]}"
    if not repo.head or not history.is_reachable(repo, commit, [repo.head]):
        hint = "Switch to a branch that has it. After a squash or a rebase, name the commit that took its place"
        raise UnfitCommitError(f"{name} is not in this history", hint=hint)
    parent = repo.find_commit(f"{commit}^")
    if parent:
        return commit, parent
    if commit in repo.shallow:
        hint = "Fetch the code before it with: git fetch --deepen=1"
        raise UnfitCommitError(f"{name} is at the edge of this shallow clone", hint=hint)
    raise UnfitCommitError(f"{name} is the first, so there is no code before it", hint="Name the commit of the fix")


def _changed_code(workspace: Workspace, commit: str, parent: str) -> tuple[Anchor, ...]:
    """Return the symbols, or else the files, that a commit changed, where they are now. Tests are left out."""
    checkout, hint = workspace.checkout, "Name the code of the fix with: --on ANCHOR"
    paths = [path for path in history.changed_paths(workspace.repo, parent, commit) if not is_test_file(path)]
    paths = [path for path in paths if not is_documentation_or_lock_file(path)] or paths
    if len(paths) > validate.MAX_ANCHORS:
        raise UnfitCommitError(f"Commit {commit[:SHORT_COMMIT]} changed {len(paths):,} files", hint=hint)
    changed = [target for path in paths for target in _changed_in(workspace, path, commit, parent)]
    if len(changed) > validate.MAX_ANCHORS:
        changed = list(dict.fromkeys(Anchor(target.path) for target in changed))

    verifier = Verifier(checkout)
    places = (verifier.evidence(capture(checkout.at(commit), target), commit).now for target in changed)
    captured = (capture(checkout, Anchor(place.path, place.symbol)) for place in places if place)
    found = tuple(dict.fromkeys(anchor for anchor in captured if anchor.blob))
    if not found:
        message = f"Commit {commit[:SHORT_COMMIT]} changed no code that still exists, apart from tests"
        raise UnfitCommitError(message, hint=hint)
    return found


def _changed_in(workspace: Workspace, path: str, commit: str, parent: str) -> Iterator[Anchor]:
    after, before = workspace.checkout.at(commit), workspace.checkout.at(parent)
    new, old = after.outline(path), before.outline(path)
    if after.files.id(path) is None or (new and old and new.fingerprint == old.fingerprint):
        return
    names = innermost_changed_symbols(old or new._replace(symbols={}), new) if new else []
    yield from [Anchor(path, name) for name in names] or [Anchor(path)]


def _commits_that_did(workspace: Workspace, code: Mapping[Anchor, Code]) -> str:
    """Return a hint that names the latest commits that changed some code."""
    ids = dict.fromkeys(edit.commit for now in code.values() for edit in edits.committed(now) if edit.commit)
    commits = [_described(workspace, commit) for commit in list(ids)[:_COMMITS_NAMED]]
    if not commits:
        return "Leave out --on, to use the code that it changed"
    return "\n".join(["These did:", *(f"  {commit.id[:SHORT_COMMIT]} {commit.subject}" for commit in commits)])


# The commit is chosen


def _guarding_by_text(workspace: Workspace, content: Content) -> Content:
    repo = workspace.repo
    if repo.head is None:
        return content
    code = _code_of(workspace, content.on)
    # What was unclear is not settled by the next change that happens to be made.
    was_unclear = bool(content.candidates)
    found: dict[str | None, dict[Anchor, Edit]] = {}
    for anchor, now in code.items():
        uncommitted = None if was_unclear else edits.since(now, repo.head)
        for edit in filter(None, [uncommitted, *edits.committed(now)]):
            found.setdefault(edit.commit, {})[anchor] = edit

    order = [None, *history.newest_first(repo, [commit for commit in found if commit])]
    changes = {commit: list(found[commit].values()) for commit in order if commit in found}
    recent = [] if was_unclear else [repo.head, *_own_commits(workspace, changes)]

    @cache
    def standing(commit: str | None) -> dict[Anchor, Edit]:
        return {anchor: edit for anchor, edit in found[commit].items() if fixes.stands(edit, code[anchor])}

    text = f"{content.text}\n{content.why or ''}"
    choice = fix_commit.choose(workspace.checkout, text, changes, recent, lambda commit: bool(standing(commit)))
    if not choice.edits:
        return content._replace(candidates=tuple(_described(workspace, commit) for commit in choice.candidates))
    commit = choice.edits[0].commit
    return _guarding(workspace, content, standing(commit), commit)


def _own_commits(workspace: Workspace, among: Mapping[str | None, object]) -> set[str]:
    """Return those of some commits that are this branch's own work."""
    fork, commits = _fork(workspace), {commit for commit in among if commit}
    return commits - history.reachable(workspace.repo, commits, [fork]) if fork else set()


def _fork(workspace: Workspace) -> str | None:
    """Return the commit after which this branch's own work begins, or None on the default branch."""
    repo, branches = workspace.repo, workspace.branches
    if repo.head is None or repo.branch == branches.default:
        return None
    return branches.fork_point(repo.branch, repo.head, branches.base(repo.head))


# Either way


def _guarding(workspace: Workspace, content: Content, fix: Mapping[Anchor, Edit], commit: str | None) -> Content:
    """Return content that guards a change. On a branch, all its work is guarded too, since it may be squashed."""
    fork = _fork(workspace)
    if fork and commit and history.is_reachable(workspace.repo, commit, [fork]):
        fork = None
    described = _described(workspace, commit) if commit else None
    code = _code_of(workspace, content.on)
    on = []
    for anchor in content.on:
        now = code.get(anchor)
        changes = [fix.get(anchor), edits.since(now, fork) if now and fork else None]
        states = [state for edit in changes if edit and now for state in fixes.before(edit, now)]
        before = tuple(state._replace(commit=described) for state in dict.fromkeys(states))
        # Only stale evidence is checked for an undone fix, and the fix may lie outside a symbol's deciding lines.
        passages = () if before and anchor.symbol else anchor.passages
        on.append(anchor._replace(before=before, passages=passages))
    return content._replace(on=tuple(on), candidates=())


def _code_of(workspace: Workspace, on: Sequence[Anchor]) -> dict[Anchor, Code]:
    return {anchor: now for anchor in on if (now := edits.code_now(workspace.checkout, anchor))}


def _described(workspace: Workspace, commit: str) -> Commit:
    """Return a commit with its subject, unless that holds a credential."""
    scanner = workspace.settings.secret_scanner
    subject, _, _ = history.message(workspace.objects, commit).partition("\n")
    subject = one_line(scanner.mask(subject), _MAX_SUBJECT)
    return Commit(commit, "" if scanner.find(subject) else subject)
