"""What one operation works with. Nothing read here outlives the operation, so the next sees every change."""

from __future__ import annotations

import os
import re
import sqlite3
from collections.abc import Callable, Collection
from contextlib import closing
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from gitmem.branches.patience import Patience
from gitmem.errors import GitmemError, InvalidInputError, NotFoundError, OutOfTime
from gitmem.git.objects import open_objects
from gitmem.git.repo import Repo
from gitmem.model.records import MemoryId
from gitmem.operations.settings import Settings
from gitmem.store.inbox import Inbox
from gitmem.store.usage import Usage
from gitmem.sync import separate
from gitmem.sync.record_store import RecordStore
from gitmem.util.progress import Progress
from gitmem.util.text import SHORT_ID, one_line

if TYPE_CHECKING:  # The hook before a command mostly needs only the index, so the rest is imported on first use.
    from gitmem.branches.branches import Branches
    from gitmem.branches.placement import BranchTracker
    from gitmem.code.checkout import Checkout
    from gitmem.inference.ranking import CodeSearch
    from gitmem.state.resolved import ResolvedMemory
    from gitmem.state.resolver import MemoryResolver

T = TypeVar("T")

_CANDIDATES_SHOWN = 5


class Workspace:
    """The repository, its records and its settings, opened for one operation."""

    def __init__(self, repo: Repo, store: RecordStore, settings: Settings, progress: Progress | None = None) -> None:
        self.repo = repo
        self.store = store
        self.index = store.index
        self.settings = settings
        self.warn = store.warn
        self.progress = progress
        self.patience = Patience(progress)
        self.usage = Usage(repo.state_dir)
        self.inbox = Inbox(repo.state_dir)
        # The objects of the code. The store has the same ones, unless memory is kept in a repository of its own.
        self.objects = store.objects if store.repo is repo else open_objects(repo)

    def close(self) -> None:
        self.objects.close()

    @cached_property
    def checkout(self) -> Checkout:
        """The code in the work tree."""
        from gitmem.code.checkout import Checkout
        from gitmem.code.reader import Reader
        from gitmem.git.workfiles import WorkFiles

        cache = self.store.cache
        return Checkout(WorkFiles(self.repo, self.objects), Reader(cache), cache)

    @cached_property
    def code_search(self) -> CodeSearch:
        """The search for what statements are about. It prefers the files that were just read or changed."""
        from gitmem.git.workfiles import WorkFiles
        from gitmem.inference.ranking import CodeSearch
        from gitmem.store import recent_files

        files = self.checkout.files
        assert isinstance(files, WorkFiles)
        return CodeSearch(self.checkout, {*recent_files.recent(self.repo.git_dir), *files.uncommitted}, self.progress)

    @cached_property
    def branches(self) -> Branches:
        from gitmem.branches.branches import Branches

        branches = Branches(self.repo, self.settings.name("default-branch"), self.store.cache, self.patience)
        if branches.default_looks_mistyped:
            self.warn(f"The default-branch setting names {branches.default!r}, which is not in this clone")
        return branches

    @cached_property
    def tracker(self) -> BranchTracker:
        from gitmem.branches.placement import BranchTracker

        return BranchTracker(self.branches, self.objects, self.index, self.store.cache)

    def resolver(self) -> MemoryResolver:
        """Return a resolver for the work tree. It remembers its answers, so take a new one after a write."""
        from gitmem.state.resolver import MemoryResolver

        return MemoryResolver(self.checkout, self.repo.head, self.repo.branch, self.tracker, self.index, self.progress)

    def resolve(self, memories: Collection[MemoryId]) -> list[ResolvedMemory]:
        """Return memories as they stand now, each with the others that contradict or repeat it."""
        from gitmem.recall.compare import Comparer

        resolver = self.resolver()
        comparer = Comparer(resolver, self.index)
        return [comparer.annotate(memory) for memory in resolver.resolve(memories)]

    def owns(self, root: str) -> bool:
        """Return whether what was left in the worktree at `root` is for this one: it is the same, or it is gone."""
        return root == self.repo.root or not os.path.isdir(root)

    def identify(self, prefix: str) -> MemoryId:
        """Return the one memory whose id begins like this."""
        digits = id_digits(prefix)
        found = self.index.memories(digits) if digits else []
        if not found:
            raise self._no_such_memory(prefix, digits)
        if len(found) > 1:
            raise self._several_memories(prefix, found)
        return found[0]

    def find(self, *prefixes: str) -> list[ResolvedMemory]:
        """Return the memories that these ids name, each once, as they stand now."""
        return list(self.resolver().resolve(dict.fromkeys(map(self.identify, prefixes))))

    def _no_such_memory(self, prefix: str, digits: str) -> NotFoundError:
        if len(digits) >= SHORT_ID:
            for tombstone in self.index.tombstones(trusted=True).values():
                if tombstone.memory and tombstone.memory.startswith(digits):
                    message = f"Memory {digits[:SHORT_ID]} was purged by {tombstone.author}"
                    return NotFoundError(message, hint="See when and why with: git mem log")
        return NotFoundError(f"No memory matches {prefix!r}", hint="List them with: git mem list --all")

    def _several_memories(self, prefix: str, found: list[MemoryId]) -> NotFoundError:
        hint = "Choose one:"
        for memory, history in self.index.histories(found[:_CANDIDATES_SHOWN]).items():
            hint += f"\n  {memory[:SHORT_ID]} {one_line(history.versions[-1].content.text, 50)}"
        return NotFoundError(f"{len(found)} memories begin with {prefix!r}", hint=hint)


def id_digits(typed: str) -> str:
    """Return the digits of a typed id, which may still have its brackets from `context`. Empty if it is no id."""
    digits = typed.strip().strip("[]").lower()
    return digits if re.fullmatch("[0-9a-f]+", digits) else ""


def run_in_workspace(
    repo: Repo,
    warn: Callable[[str], None] | None,
    wait: float,
    operation: Callable[[Workspace], T],
    progress: Progress | None = None,
) -> T:
    """Run an operation on the current records, and return its result. `wait` is how long to wait for another writer.

    If the cache fails under the operation, it is run once more on a new cache.
    Without `warn`, notices wait for a command that can show them.
    """
    settings = Settings(repo)
    store = _open_store(repo, settings, warn or (lambda warning: None), wait, progress)

    def attempt() -> T:
        store.refresh()
        try:
            with closing(Workspace(repo, store, settings, progress)) as workspace:
                result = operation(workspace)
        except (OutOfTime, KeyboardInterrupt):
            store.cache.save()  # The next try goes on from here.
            raise
        finally:
            if warn:
                store.notices.tell(warn)
        store.cache.save()
        return result

    try:
        try:
            return attempt()
        except sqlite3.DatabaseError as error:
            store.database.recover(error)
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
        store.close()
    if store.appended:
        raise GitmemError("Ran out of memory after storing records", hint="See what was stored with: git mem log")
    raise GitmemError("Ran out of memory, and nothing was stored", hint="Free some memory, or split the input")


def _open_store(
    repo: Repo, settings: Settings, warn: Callable[[str], None], wait: float, progress: Progress | None
) -> RecordStore:
    trust = None
    signers = settings.name("signers")
    if signers:
        from gitmem.sync.trust import Trust

        trust = Trust(repo, signers)
    try:
        subject = settings.name("commit-subject")
    except InvalidInputError as error:  # No reason to keep anyone from reading or recording.
        warn(error.message)
        subject = None
    store = RecordStore(separate.store_of(repo), warn, wait, trust, progress, subject)
    if repo.promisors:
        from gitmem.git.partial_clone import PartialGit

        repo.git = PartialGit(repo, store.index.evidence_paths)
    return store
