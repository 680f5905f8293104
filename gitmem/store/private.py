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
from gitmem.store.layout import LOCAL_REF

if TYPE_CHECKING:
    from gitmem.model.sealing import Sealed

PRIVATE = "private"  # Its name among the index's sources.


class PrivateStore:
    def __init__(self, owner: Repo) -> None:
        self.repo = BareRepo(os.path.join(owner.state_dir, "private.git"), owner)
        self._mark = os.path.join(self.repo.git_dir, "erasing")
        self.objects = open_objects(self.repo)

    @property
    def tree(self) -> str | None:
        ref = self.repo.refs.get(LOCAL_REF) if os.path.isdir(self.repo.git_dir) else None
        return ref.tree if ref else None

    def append(self, records: Sequence[Sealed], people: Mapping[str, str], message: str) -> None:
        """The caller holds the store lock."""
        if not os.path.isdir(self.repo.git_dir):
            self.repo.create()
        self.repo.reload()
        edits = {layout.record_path(record.id): self.objects.write("blob", record.raw) for record in records}
        self._commit(edits, self.repo.tip(LOCAL_REF), people, message)

    def erase(self, records: Sequence[RecordId], people: Mapping[str, str]) -> None:
        """Take records out of the ref, leaving a mark until `finish_erasing` has removed their bytes."""
        with open(self._mark, "w"):
            pass
        self._commit(dict.fromkeys(map(layout.record_path, records)), None, people, "Erase records")

    @property
    def erasing(self) -> bool:
        return os.path.exists(self._mark)

    def finish_erasing(self, wipe_cache: Callable[[], bool]) -> None:
        """This repository is ours alone, so the objects can be pruned at once. The caller holds the store lock."""
        wiped = wipe_cache()
        # Not `gc`, which a lock file left by a killed one would stop.
        self.repo.git.run(*DURABLE, "repack", "-q", "-a", "-d", "-n")
        self.repo.git.run("prune", "--expire=now")
        if wiped:
            os.unlink(self._mark)

    def _commit(
        self, edits: Mapping[str, str | None], parent: str | None, people: Mapping[str, str], message: str
    ) -> None:
        tree = trees.edit(self.objects, self.tree, edits) or self.objects.write("tree", b"")
        commit = layout.write_commit(self.objects, tree, parent, people, message)
        self.repo.move_refs((LOCAL_REF, commit, self.repo.tip(LOCAL_REF) or "0" * len(commit)))
