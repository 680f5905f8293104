"""The memories that wait for a person's decision."""

from __future__ import annotations

from gitmem.model.vocabulary import STATES
from gitmem.operations import convert
from gitmem.operations.read import listing
from gitmem.operations.review.offers import offers
from gitmem.operations.workspace import Workspace
from gitmem.results.memory import Memory
from gitmem.state.resolved import ResolvedMemory, worst_first


def review_queue(workspace: Workspace, path: str | None, *, mine: bool) -> list[Memory]:
    """Return the contradicted memories, the others that need a decision, and then those that are offered evidence.

    The first two groups are sorted by their code, so those on one file come together.
    """
    everything = listing.memories(workspace, path, STATES)
    if mine:
        email = workspace.repo.identity("author").partition("<")[2].partition(">")[0]
        everything = [memory for memory in everything if _has_version_by(memory, email)]
    unsigned_purges = workspace.store.unsigned_purges()
    waiting = {memory.id: memory for memory in everything if _needs_decision(memory) or memory.id in unsigned_purges}
    ordered = worst_first(sorted(waiting.values(), key=lambda memory: memory.checks.specs))
    offered = offers(workspace, (memory for memory in everything if memory.id not in waiting))
    return [
        *convert.with_unsigned_purges(workspace, convert.queue(workspace, ordered)),
        *(convert.memory(offer.memory, offered=offer.evidence) for offer in offered),
    ]


def _needs_decision(memory: ResolvedMemory) -> bool:
    if memory.history.unanswered:
        return True
    if memory.state == "retired":
        return False
    return bool(memory.state == "stale" or memory.competing_versions or memory.contradictions or memory.orphan)


def _has_version_by(memory: ResolvedMemory, email: str) -> bool:
    return any(f"<{email}>".casefold() in version.record.author.casefold() for version in memory.history.versions)
