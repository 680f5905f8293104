"""Recording which work a new record belongs to. `branches/rules.py` says how that is used."""

from __future__ import annotations

import os
from functools import cached_property
from typing import NamedTuple

from gitmem.anchors import citations
from gitmem.anchors.verify import Verifier
from gitmem.branches import head_steps
from gitmem.branches.branches import REMOTE
from gitmem.branches.finder import WorkFinder
from gitmem.branches.signature_search import SignatureSearch
from gitmem.branches.trails import Trails
from gitmem.code.checkout import Checkout
from gitmem.git import history
from gitmem.git.history import Authorship
from gitmem.git.workfiles import WorkFiles
from gitmem.model.codec import digest
from gitmem.model.records import Anchor, Citation, Content, Origin, PatchSignature, Scope

_FILES_OF_A_GLOB = 3
_LINE_BYTES = 6  # A detached HEAD has no mark, so its worktree stands in for one.


class _HeadPosition(NamedTuple):
    """Where HEAD stands. It is the same for all records of one write."""

    origin: Origin  # That of a record whose evidence is all committed.
    fork: str | None = None  # The commit after which the branch's own work begins. None on the default branch.


class OriginBuilder:
    """Describes this worktree for the records that are being made in it. Use it under the store lock."""

    def __init__(self, checkout: Checkout, finder: WorkFinder) -> None:
        assert isinstance(checkout.files, WorkFiles)
        self._files = checkout.files
        self._checkout = checkout
        self._branches = finder.branches
        self._signatures = finder.signatures
        self._search = finder.search
        self._repo = finder.branches.repo
        self._trails = Trails(self._repo)
        self._uncommitted_signatures: dict[tuple[str, ...], tuple[PatchSignature, ...]] = {}

    def build(self, content: Content, *, everywhere: bool) -> tuple[Content, Origin]:
        """Return the content with `new` set on the evidence that this work wrote, and the origin for it."""
        origin, fork = self._position
        uncommitted = [anchor for anchor in content.on if not self._was_at(self._repo.head, anchor)]

        def is_new(anchor: Anchor) -> bool:
            return anchor in uncommitted or (fork is not None and not self._was_at(fork, anchor))

        evidence = tuple(anchor._replace(new=is_new(anchor)) for anchor in content.on)
        if not origin.edits_under_way:
            origin = origin._replace(witnesses=_fitting(origin.witnesses, evidence))

        paths = {anchor.path for anchor in uncommitted}
        for scope in content.about:
            paths.update(self._uncommitted_files_of(scope))
        for citation in content.cites or ():
            paths.update(self._uncommitted_files_citing(citation))
        if paths:
            ordered = tuple(sorted(paths))
            origin = origin._replace(uncommitted=ordered, witnesses=self._sign(ordered), cursor=self._cursor)
        if origin.cursor:
            self._trails.keep(origin)
        return content._replace(on=evidence), origin._replace(everywhere=everywhere)

    @cached_property
    def _cursor(self) -> str:
        return head_steps.cursor(self._branches)

    @cached_property
    def _position(self) -> _HeadPosition:
        repo, branches = self._repo, self._branches
        head, branch = repo.head, repo.branch
        origin = Origin(head, branch=branch, clone=branches.clone_id(create=True))

        # 1. Before the first commit, of the repository or of a branch made by `git switch --orphan`.
        if head is None:
            left = branches.reflog("HEAD")[-1:]
            if branch and left and branch != branches.default and branches.default_tips():
                began_at, mark = left[0].oid, branches.mark(branch)
                origin = origin._replace(commit=began_at, time=branches.ancestry.time_of(began_at), start=True)
                return _HeadPosition(origin._replace(base=branches.base(began_at), line=mark, cursor=self._cursor))
            return _HeadPosition(origin._replace(trunk=True))
        last_commit = history.authorship(repo, head)
        origin = origin._replace(time=last_commit.committed)

        # 2. On the default branch.
        if branch is not None and branch == branches.default:
            pushed = branches.ancestry.merge_base(head, branches.default_tips(REMOTE))
            signatures = self._sign_default_branch(head, last_commit, pushed)
            origin = origin._replace(trunk=True, base=pushed, witnesses=signatures)
            return _HeadPosition(self._with_edits_under_way(origin))

        # 3. On a detached HEAD that is a commit of the default branch, with no reflog to tell what follows.
        base = branches.base(head)
        if branch is None and base == head and self._cursor == head_steps.BEGINNING:
            return _HeadPosition(origin._replace(trunk=True, base=base))

        # 4. On another branch, or a detached HEAD.
        fork = branches.fork_point(branch, head, base)
        if fork and fork != head and self._has_landed(self._signatures.of_range(fork, head), base):
            fork = head  # The branch was squashed and goes on, so new work begins here.
        origin = origin._replace(
            base=base,
            start=fork == head,
            line=branches.mark(branch) if branch else digest(os.fsencode(repo.git_dir), _LINE_BYTES),
            cursor=self._cursor,
            witnesses=self._sign_branch(head, last_commit, fork, base),
        )
        return _HeadPosition(origin, fork)

    def _with_edits_under_way(self, origin: Origin) -> Origin:
        """Add the signature of the edits that the default branch's next commit will have, if no other work is open."""
        if not origin.follows_finished_work:
            return origin
        tracked = sorted(path for path in self._files.edited if not self._files.is_untracked(path))
        edits = self._signatures.of_uncommitted(self._files, tracked)
        return origin._replace(witnesses=(*origin.witnesses, edits), cursor=self._cursor) if edits.changes else origin

    def _sign_branch(
        self, head: str, last_commit: Authorship, fork: str | None, base: str | None
    ) -> tuple[PatchSignature, ...]:
        """Return the signature of a branch's whole work, for a squash, and that of its last commit, for a pick."""
        if fork == head:  # It has no commit yet.
            found = [self._signatures.of_uncommitted(self._files, self._files.uncommitted)]
        else:
            found = [self._signatures.of_range(fork, head)] if fork else []
            last = self._sign_unless_merge(head, last_commit)
            # A last commit that was itself picked from the default branch would make this branch seem merged.
            # So would one that only adds an import, once the default branch adds that too.
            is_slight = found and last.changes and last not in found and self._is_slight(head, last_commit)
            if last not in found and not is_slight and not self._has_landed(last, base):
                found.append(last)
        return tuple(signature for signature in found if signature.changes)

    def _sign_default_branch(
        self, head: str, last_commit: Authorship, pushed: str | None
    ) -> tuple[PatchSignature, ...]:
        """Return the signatures of the commits that are not pushed yet, or else of the last if it is the user's own.

        Someone else's commit is not what a record was made for, so its revert says nothing about the record.
        """
        found = []
        if pushed and pushed != head:
            found = [self._signatures.of_range(pushed, head), self._sign_unless_merge(head, last_commit)]
        elif last_commit.parents:
            first_parent, *merged = last_commit.parents
            author = history.authorship(self._repo, merged[0]).email if merged else last_commit.email
            if f"<{author}>".casefold() in self._repo.identity("author").casefold():
                found = [self._signatures.of_commit(head, first_parent)]
        return tuple(signature for signature in dict.fromkeys(found) if signature.changes)

    def _sign_unless_merge(self, head: str, last_commit: Authorship) -> PatchSignature:
        parents = last_commit.parents
        return self._signatures.of_commit(head, parents[0]) if len(parents) == 1 else PatchSignature()

    def _is_slight(self, head: str, last_commit: Authorship) -> bool:
        return self._signatures.is_slight(last_commit.parents[0], head)

    def _has_landed(self, signature: PatchSignature, base: str | None) -> bool:
        return any(
            self._search.appear([(SignatureSearch(signature, base), tip) for tip in self._branches.default_tips()])
        )

    def _was_at(self, commit: str | None, anchor: Anchor) -> bool:
        return commit is not None and Verifier(self._checkout.at(commit)).holds_in_place(anchor)

    def _uncommitted_files_of(self, scope: Scope) -> list[str]:
        """Return some files of a scope that does not exist in HEAD yet. For any other scope, return none."""
        head = self._repo.head
        if head is not None and Verifier(self._checkout.at(head)).exists(scope):
            return []
        if scope.form == "glob":
            return list(self._checkout.matching(scope.path, self._files.paths))[:_FILES_OF_A_GLOB]
        return [sample.path for sample in scope.samples if self._files.id(sample.path)]

    def _uncommitted_files_citing(self, citation: Citation) -> list[str]:
        """Return a file that holds something cited, if HEAD does not have it yet."""
        head = self._repo.head
        if head is None or not citations.is_gone(self._checkout.at(head), citation):
            return []
        return self._files.under(citation.path)[:1] or [citation.path]

    def _sign(self, paths: tuple[str, ...]) -> tuple[PatchSignature, ...]:
        """Return the signature of the uncommitted changes to some files, and keep their content for later diffs."""
        if paths not in self._uncommitted_signatures:
            for path in paths:
                self._files.store_unreferenced(path)
            signature = self._signatures.of_uncommitted(self._files, paths)
            self._uncommitted_signatures[paths] = (signature,) if signature.changes else ()
        return self._uncommitted_signatures[paths]


def _fitting(signatures: tuple[PatchSignature, ...], evidence: tuple[Anchor, ...]) -> tuple[PatchSignature, ...]:
    """Return the whole work's signature, and that of its last commit only if that commit wrote the new evidence."""
    written = {anchor.path for anchor in evidence if anchor.new}
    fitting = list(signatures[:1])
    for signature in signatures[1:]:
        if written <= {change.path for change in signature.changes}:
            fitting.append(signature)
    return tuple(fitting)
