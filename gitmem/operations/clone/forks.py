"""Taking the memory of a fork's merged work. It is a stranger's text, so it only ever becomes proposals.

The fork's records are read in a scratch repository and an index in memory. None of them enters this clone.
"""

from __future__ import annotations

import os
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from gitmem.branches.branches import Branches
from gitmem.branches.placement import BranchTracker
from gitmem.cache.database import Database
from gitmem.cache.index import Index
from gitmem.cache.ingest import Ingest
from gitmem.cache.result_cache import ResultCache
from gitmem.errors import GitError, GitmemError, InvalidInputError
from gitmem.git import network
from gitmem.git.objects import Objects
from gitmem.git.repo import BareRepo, Repo
from gitmem.model.records import RecordId, Version
from gitmem.model.vocabulary import KINDS
from gitmem.operations.workspace import Workspace
from gitmem.operations.write import proposals
from gitmem.results.history import FROM_A_FORK, Proposal
from gitmem.state.resolved import AnchorChecks, ResolvedMemory
from gitmem.state.resolver import MemoryResolver
from gitmem.store.layout import BRANCH_REF, LOCAL_REF
from gitmem.sync import separate
from gitmem.util.text import plural

_FORK_REF = "refs/memory/fork"


def propose_from(workspace: Workspace, url: str) -> list[Proposal]:
    """Propose what a fork recorded during work that HEAD's history holds, and return the proposals."""
    if not url.strip():
        raise InvalidInputError("The fork's URL is empty", hint="Give it as: git mem sync --from URL")
    shown = network.without_credentials(url)
    with _indexed_with_fork(workspace, url) as database:
        if database is None:
            workspace.warn(f"{shown} has no memory. Its owner publishes with: git mem sync")
            return []
        offered = list(_offers(workspace, database, shown))
    kept: dict[str, Proposal] = {}
    for proposal in offered:
        try:
            kept |= {one.id: one for one in proposals.propose(workspace, [proposal], dry_run=False)}
        except GitmemError as error:
            workspace.warn(f"A proposal was dropped: {error.message}")
    return list(kept.values())


@contextmanager
def _indexed_with_fork(workspace: Workspace, url: str) -> Iterator[Database | None]:
    """Yield a database of this clone's shared records and the fork's, or None if the fork has none."""
    store = workspace.store
    with ExitStack() as stack:
        scratch = BareRepo(os.path.join(stack.enter_context(tempfile.TemporaryDirectory()), "fork.git"), workspace.repo)
        scratch.create()
        tree = _fetch(workspace.repo, scratch, url)
        if tree is None:
            yield None
            return
        objects = stack.enter_context(closing(Objects(scratch)))
        database = Database(None, 0)
        stack.callback(database.connection.close)
        trees = store.indexer.shared_trees() | {_FORK_REF: tree}
        with database.writing() as connection:
            Ingest(connection, lambda ref: objects if ref == _FORK_REF else store.objects, None).run(trees)
        yield database


def _fetch(repo: Repo, scratch: Repo, url: str) -> str | None:
    """Fetch a fork's memory into a scratch repository, and return its tree. `url` may be a remote's name."""
    separate.lend_config(repo, scratch)
    address = repo.setting(f"remote.{url}.url") or url
    endpoint = network.Endpoint(address)
    try:
        tips = network.remote_tips(scratch, endpoint, (BRANCH_REF, LOCAL_REF), None)
        ref = next((ref for ref in (BRANCH_REF, LOCAL_REF) if ref in tips), None)
        if ref is None:
            return None
        network.fetch(scratch, endpoint, ref, _FORK_REF, None)
    except GitError as error:
        message = f"Cannot fetch memory from {network.without_credentials(url)}: {error.message}"
        raise GitError(message, hint=error.hint or "Check that this works: git ls-remote URL") from error
    return scratch.refs[_FORK_REF].tree or None


def _resolver(workspace: Workspace, database: Database) -> MemoryResolver:
    """Return a resolver for the work tree that keeps nothing of what the fork's records claim."""
    repo, index, cache = workspace.repo, Index(database), ResultCache(database)
    branches = Branches(repo, workspace.settings.name("default-branch"), cache, workspace.patience)
    tracker = BranchTracker(branches, workspace.objects, index, cache)
    return MemoryResolver(workspace.checkout, repo.head, repo.branch, tracker, index, workspace.progress, strict=True)


def _offers(workspace: Workspace, database: Database, url: str) -> Iterator[Proposal]:
    """Yield a proposal for each memory that the fork's merged work adds, revises or retires. Warn of the others."""
    index = Index(database)
    ours = workspace.index.histories(index.memories())
    known = {version.id for history in ours.values() for version in history.versions}
    histories = index.histories(index.memories())
    changed = [memory for memory, history in histories.items() if any(v.id not in known for v in history.versions)]
    resolver = _resolver(workspace, database)
    left_out: Counter[str] = Counter()
    for memory in resolver.resolve(changed):
        version = _merged_version(memory, known)
        if version is None:
            left_out["the work is not merged here"] += 1
            continue
        is_ours, source = memory.id in ours, f"{FROM_A_FORK}{url}, by {version.record.author}"
        if version.record.type == "retire":
            if is_ours and workspace.find(memory.id)[0].state != "retired":
                yield Proposal(
                    text=version.content.text,
                    why=version.record.reason,
                    action="forget",
                    target=memory.id,
                    source=source,
                )
        elif is_ours and any(_says_the_same(version, own) for own in ours[memory.id].versions):
            continue
        elif memory.sources and version.record.via == "import":
            left_out["`git mem import` reads rule files"] += 1
        elif version.content.kind not in KINDS:
            left_out["properties and relations are not taken"] += 1
        elif checks := _holding(resolver, memory, version):
            yield _proposal(version, checks, source, is_ours=is_ours)
        else:  # Accepting it would tie it to the present code, for which nobody has checked it.
            left_out["the code has changed since"] += 1
    for reason, count in left_out.items():
        workspace.warn(f"Left out {plural(count, 'memory')} of the fork: {reason}")


def _merged_version(memory: ResolvedMemory, known: set[RecordId]) -> Version | None:
    """Return the fork's version of a memory that would be in force here, or would compete with ours."""
    if memory.orphan or memory.state == "elsewhere":
        return None
    return next((one for one in (memory.version, *memory.competing_versions) if one.id not in known), None)


def _says_the_same(one: Version, other: Version) -> bool:
    return (one.content.text, one.content.why) == (other.content.text, other.content.why)


def _holding(resolver: MemoryResolver, memory: ResolvedMemory, version: Version) -> AnchorChecks | None:
    """Return where a version's code is now, or None if the version is stale."""
    checks = memory.checks if version is memory.version else resolver.check(version)
    return checks if checks.holds else None


def _proposal(version: Version, checks: AnchorChecks, source: str, *, is_ours: bool) -> Proposal:
    """Return a version as a proposal. Its pin is not taken."""
    content = version.content
    return Proposal(
        text=content.text,
        kind=content.kind,
        why=content.why,
        on=tuple(anchor.spec for anchor in checks.anchors),
        about=tuple(scope.spec for scope in checks.scopes),
        tags=content.tags,
        outcome=content.outcome,
        source=source,
        via="import",
        action="revise" if is_ours else "add",
        target=version.record.memory if is_ours else None,
    )
