"""The store of private memories. It is a repository of its own, so not even `git push --mirror` can carry it."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from gitmem.git import trees
from gitmem.git.objects import open_objects
from gitmem.git.repo import DURABLE, BareRepo, Repo
from gitmem.model.records import RecordId
from gitmem.store import layout
from gitmem.store.layout import LOCAL_REF, CommitIdentities

if TYPE_CHECKING:
    from gitmem.model.sealing import Sealed

PRIVATE = "private"  # Its name among the index's sources.


class PrivateStore:
    """The private records of one clone. Whoever changes them holds the store lock."""

    def __init__(self, owner: Repo) -> None:
        self.repo = BareRepo(os.path.join(owner.state_dir, "private.git"), owner)
        self.objects = open_objects(self.repo)
        self._erasing_mark = os.path.join(self.repo.git_dir, "erasing")

    @property
    def tree(self) -> str | None:
        """The tree of records, or None if there has never been one."""
        if not os.path.isdir(self.repo.git_dir):
            return None
        ref = self.repo.refs.get(LOCAL_REF)
        return ref.tree if ref else None

    def append(self, records: Sequence[Sealed], made_by: CommitIdentities, message: str) -> None:
        """Add records in one commit, creating the repository if need be."""
        if not os.path.isdir(self.repo.git_dir):
            self.repo.create()
        self.repo.reload()
        edits = {layout.record_path(record.id): self.objects.write("blob", record.raw) for record in records}
        self._commit(edits, self.repo.tip(LOCAL_REF), made_by, message)

    def erase(self, records: Sequence[RecordId], made_by: CommitIdentities) -> None:
        """Take records out of the ref and its history. Their bytes stay until `finish_erasing`."""
        # The mark comes first: once the ref has moved, nothing else shows that bytes are left to remove.
        with open(self._erasing_mark, "wb"):
            pass
        removals = {layout.record_path(record): None for record in records}
        self._commit(removals, None, made_by, "Erase records")

    @property
    def erasing(self) -> bool:
        """Whether `finish_erasing` is still due."""
        return os.path.exists(self._erasing_mark)

    def finish_erasing(self, wipe_cache: Callable[[], bool]) -> None:
        """Remove the bytes of erased records from the cache and from this repository. It is safe to repeat."""
        wiped = wipe_cache()
        # This repository is ours alone, so objects can be pruned at once: first those in packs, then the loose ones.
        # Not with `gc`, which a lock file left by a killed one would stop.
        self.repo.git.run(*DURABLE, "repack", "-q", "-a", "-d", "-n")
        self.repo.git.run("prune", "--expire=now")
        if wiped:  # The mark goes last, so that the next command repeats all this after any failure.
            os.unlink(self._erasing_mark)

    def _commit(
        self, edits: Mapping[str, str | None], parent: str | None, made_by: CommitIdentities, message: str
    ) -> None:
        tree = trees.edit(self.objects, self.tree, edits) or self.objects.write("tree", b"")
        commit = layout.write_commit(self.objects, tree, parent, made_by, message)
        old = self.repo.tip(LOCAL_REF) or layout.null_id(commit)
        self.repo.move_refs((LOCAL_REF, commit, old))
