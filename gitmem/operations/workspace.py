"""What one operation works with. Nothing read here outlives the operation, so the next sees every change."""

from __future__ import annotations

import os
import re
import sqlite3
from collections.abc import Callable, Collection
from contextlib import closing
from functools import cached_property
from typing import TypeVar

from gitmem.branches.branches import Branches
from gitmem.branches.placement import BranchTracker
from gitmem.code.checkout import Checkout
from gitmem.code.reader import Reader
from gitmem.errors import GitmemError, NotFoundError
from gitmem.git.objects import open_objects
from gitmem.git.repo import Repo
from gitmem.git.workfiles import WorkFiles
from gitmem.model.records import MemoryId
from gitmem.operations.settings import Settings
from gitmem.recall.compare import Comparer
from gitmem.state.resolver import MemoryResolver, ResolvedMemory
from gitmem.store.inbox import Inbox
from gitmem.store.usage import Usage
from gitmem.sync import separate
from gitmem.sync.record_store import RecordStore
from gitmem.util.progress import Progress
from gitmem.util.text import SHORT_ID, one_line

T = TypeVar("T")


class Workspace:
    def __init__(self, repo: Repo, archive: RecordStore, settings: Settings, progress: Progress | None = None) -> None:
        self.progress = progress
        self.store = archive
        self.repo = repo
        self.index = archive.index
        self.warn = archive.warn
        self.usage = Usage(self.repo.state_dir)
        self.inbox = Inbox(self.repo.state_dir)
        self.settings = settings
        # Those of the code, which the archive shares unless memory is kept apart.
        self.objects = archive.objects if archive.repo is repo else open_objects(repo)

    def close(self) -> None:
        self.objects.close()

    @cached_property
    def checkout(self) -> Checkout:
        memo = self.store.cache
        return Checkout(WorkFiles(self.repo, self.objects), Reader(memo), memo)

    @cached_property
    def tracker(self) -> BranchTracker:
        archive = self.store
        branches = Branches(self.repo, self.settings.name("default-branch"))
        if branches.unknown_default:
            self.warn(f"The default-branch setting names {branches.default!r}, which is not in this clone")
        return BranchTracker(branches, self.objects, self.index, archive.cache)

    def resolver(self, commit: str | None = None) -> MemoryResolver:
        """Memory as it stands now in the work tree, or at a commit."""
        if commit is None:
            return MemoryResolver(
                self.checkout, self.repo.head, self.repo.branch, self.tracker, self.index, self.progress
            )
        return MemoryResolver(self.checkout.at(commit), commit, None, self.tracker, self.index, self.progress)

    def resolve(self, memories: Collection[MemoryId]) -> list[ResolvedMemory]:
        """Memories as they stand now, each with those that contradict or repeat it."""
        view = self.resolver()
        return list(map(Comparer(view, self.index).annotate, view.resolve(memories)))

    def owns(self, root: str) -> bool:
        """Whether what was left in the worktree at `root` is this one's to deal with."""
        return root == self.repo.root or not os.path.isdir(root)

    def identify(self, prefix: str) -> MemoryId:
        """The one memory whose id begins like this."""
        typed = prefix.strip().strip("[]").lower()
        found = self.index.memories(typed) if re.fullmatch("[0-9a-f]+", typed) else []
        if not found:
            for tombstone in self.index.tombstones(trusted=True).values() if len(typed) >= SHORT_ID else ():
                if tombstone.memory and tombstone.memory.startswith(typed):
                    raise NotFoundError(
                        f"Memory {typed[:SHORT_ID]} was purged by {tombstone.author}",
                        hint="See when and why with: git mem log",
                    )
            raise NotFoundError(f"No memory matches {prefix!r}", hint="List them with: git mem list --all")
        if len(found) > 1:
            lineages = self.index.histories(found[:5])
            named = [f"{key[:SHORT_ID]} {one_line(v.versions[-1].content.text, 50)}" for key, v in lineages.items()]
            raise NotFoundError(
                f"{len(found)} memories begin with {prefix!r}", hint="\n  ".join(["Choose one:", *named])
            )
        return found[0]

    def find(self, view: MemoryResolver, prefix: str) -> ResolvedMemory:
        return next(view.resolve([self.identify(prefix)]))


def _open(
    repo: Repo, settings: Settings, warn: Callable[[str], None], wait: float, progress: Progress | None
) -> RecordStore:
    trust = None
    if signers := settings.name("signers"):
        from gitmem.sync.trust import Trust

        trust = Trust(repo, signers)
    archive = RecordStore(separate.store_of(repo), warn, wait, trust, progress)
    if repo.promisors:
        from gitmem.git.partial_clone import PartialGit

        repo.git = PartialGit(repo, archive.index.evidence_paths)
    return archive


def run_in_workspace(
    repo: Repo,
    warn: Callable[[str], None],
    wait: float,
    operation: Callable[[Workspace], T],
    progress: Progress | None = None,
) -> T:
    """Run an operation on current records. If the cache fails under it, run it once more on a new one."""
    settings = Settings(repo)
    archive = _open(repo, settings, warn, wait, progress)

    def attempt() -> T:
        archive.refresh()
        with closing(Workspace(repo, archive, settings, progress)) as workspace:
            result = operation(workspace)
        archive.cache.save()
        return result

    try:
        try:
            return attempt()
        except sqlite3.DatabaseError as error:
            archive.database.recover(error)
            return attempt()
    except OSError as error:
        place = f" ({error.filename})" if error.filename else ""
        raise GitmemError(f"{error.strerror or error}{place}", hint="Check permissions and free space") from error
    except MemoryError:
        pass  # Reported below, when the traceback no longer holds on to all that was allocated.
    except ImportError as error:
        if "failed to map segment" not in str(error):  # How a library that is loaded late runs out of memory.
            raise
    finally:
        archive.close()
    if archive.appended:
        raise GitmemError("Ran out of memory after storing records", hint="See what was stored with: git mem log")
    raise GitmemError("Ran out of memory, and nothing was stored", hint="Free some memory, or split the input")
