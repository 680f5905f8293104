"""Recording which work a new record belongs to."""

from __future__ import annotations

from functools import cached_property

from gitmem.anchors.verify import Verifier
from gitmem.branches import reflog as trail
from gitmem.branches.branches import Branches
from gitmem.branches.witness import PatchSignatures
from gitmem.code.checkout import Checkout
from gitmem.git import history
from gitmem.git.workfiles import WorkFiles
from gitmem.model.records import Anchor, Content, Origin, PatchSignature, Scope


class OriginBuilder:
    """The state of this worktree while records are being made in it. Use it under the store lock."""

    def __init__(self, checkout: Checkout, branches: Branches, witnesses: PatchSignatures) -> None:
        assert isinstance(checkout.files, WorkFiles)
        self._files = checkout.files
        self._checkout = checkout
        self._branches = branches
        self._witnesses = witnesses
        self._repo = branches.repo
        self._uncommitted: dict[tuple[str, ...], tuple[PatchSignature, ...]] = {}

    def place(self, content: Content, *, everywhere: bool) -> tuple[Content, Origin]:
        """The origin for this content, and the content with its newly written evidence flagged."""
        origin, fork = self._committed
        head = self._repo.head
        pending = [anchor for anchor in content.on if not self._was_at(head, anchor)]
        places = [path for reach in content.about for path in self._uncommitted_reach(reach)]
        paths = tuple(sorted({*(anchor.path for anchor in pending), *places}))
        flagged = tuple(
            anchor._replace(new=anchor in pending or (fork is not None and not self._was_at(fork, anchor)))
            for anchor in content.on
        )
        if not origin.trunk:  # A commit that lacks the new evidence does not stand for this record's work.
            written = {anchor.path for anchor in flagged if anchor.new}
            fitting = (w for w in origin.witnesses[1:] if written <= {change.path for change in w.changes})
            origin = origin._replace(witnesses=(*origin.witnesses[:1], *fitting))
        if paths:
            origin = origin._replace(uncommitted=paths, witnesses=self._witness_uncommitted(paths), cursor=self._cursor)
        return content._replace(on=flagged), origin._replace(everywhere=everywhere)

    @cached_property
    def _cursor(self) -> str:
        return trail.cursor(self._branches)

    @cached_property
    def _committed(self) -> tuple[Origin, str | None]:
        """The origin of a record whose evidence is all committed, and where its branch's own work begins."""
        repo, branches = self._repo, self._branches
        head, branch = repo.head, repo.branch
        origin = Origin(head, branch=branch, clone=branches.clone_id(create=True))
        if head is None:
            return origin._replace(trunk=True), None
        origin = origin._replace(time=history.commit_time(repo, head))
        if branch is not None and branch == branches.default:
            # Commits that are not pushed yet may still be rebased.
            base = history.merge_base(repo, head, branches.trunks("refs/remotes/"))
            unpushed = (self._witnesses.of_range(base, head),) if base and base != head else ()
            return origin._replace(trunk=True, base=base, witnesses=unpushed), None
        base = branches.base(head)
        if branch is None and base == head:
            return origin._replace(trunk=True, base=base), None

        fork = branches.fork(branch, head, base)
        if fork and fork != head and self._has_landed(self._witnesses.of_range(fork, head), base):
            fork = head  # The branch was squashed and goes on, so new work begins here.
        origin = origin._replace(
            base=base, start=fork == head, line=branch and branches.mark(branch), cursor=self._cursor
        )
        if origin.start:
            changed = self._files.uncommitted
            found = [self._witnesses.of_uncommitted(self._files, changed)]
        else:
            found = [self._witnesses.of_range(fork, head)] if fork else []
            # A last commit that was picked from the default branch would make this branch seem merged.
            last = self._witnesses.of_commit(head)
            if last not in found and not self._has_landed(last, base):
                found.append(last)
        return origin._replace(witnesses=tuple(witness for witness in found if witness.changes)), fork

    def _has_landed(self, witness: PatchSignature, base: str | None) -> bool:
        return any(self._witnesses.appears(witness, base, tip) for tip in self._branches.trunks())

    def _was_at(self, commit: str | None, anchor: Anchor) -> bool:
        return commit is not None and Verifier(self._checkout.at(commit)).stands(anchor)

    def _uncommitted_reach(self, reach: Scope) -> list[str]:
        """Files of a place that does not exist in HEAD yet."""
        head = self._repo.head
        if head is not None and Verifier(self._checkout.at(head)).exists(reach):
            return []
        if reach.form == "glob":
            return list(self._checkout.matching(reach.path, self._files.paths))[:3]
        return [sample.path for sample in reach.samples if self._files.id(sample.path)]

    def _witness_uncommitted(self, paths: tuple[str, ...]) -> tuple[PatchSignature, ...]:
        if paths not in self._uncommitted:
            for path in paths:
                self._files.store_unreferenced(path)
            witness = self._witnesses.of_uncommitted(self._files, paths)
            self._uncommitted[paths] = (witness,) if witness.changes else ()
        return self._uncommitted[paths]
