"""The memories and proposals that wait for a person's decision."""

from __future__ import annotations

from collections.abc import Sequence

from gitmem.anchors import parse
from gitmem.code import ranges
from gitmem.code.checkout import Checkout
from gitmem.model.records import PROJECT, Anchor
from gitmem.model.vocabulary import STATES
from gitmem.operations import convert
from gitmem.operations.read import listing
from gitmem.operations.review.offers import offers
from gitmem.operations.workspace import Workspace
from gitmem.operations.write.proposals import from_root
from gitmem.recall.properties import ancestry
from gitmem.results.history import Proposal
from gitmem.results.memory import Memory
from gitmem.state.resolved import ResolvedMemory, worst_first


def review_queue(workspace: Workspace, path: str | None, *, mine: bool) -> list[Memory]:
    """Return the contradicted memories, the others that need a decision, and then those that are offered evidence.

    The first two groups are sorted by their code, so those on one file come together.
    """
    everything = memories_within(workspace, path, mine=mine)
    ordered = to_decide(workspace, everything)
    waiting = {memory.id for memory in ordered}
    offered = offers(workspace, (memory for memory in everything if memory.id not in waiting))
    return [
        *convert.with_unsigned_purges(workspace, convert.queue(workspace, ordered)),
        *(convert.memory(offer.memory, offered=offer.evidence) for offer in offered),
    ]


def to_decide(workspace: Workspace, memories: Sequence[ResolvedMemory]) -> list[ResolvedMemory]:
    """Return those of some memories that need a person's decision, worst first and then by their code."""
    unsigned_purges = workspace.store.unsigned_purges()
    waiting = (memory for memory in memories if needs_decision(memory) or memory.id in unsigned_purges)
    return worst_first(sorted(waiting, key=lambda memory: memory.checks.specs))


def memories_within(workspace: Workspace, path: str | None, *, mine: bool) -> list[ResolvedMemory]:
    """Return the memories in any state that concern a path, and with `mine`, that the user wrote or changed."""
    everything = listing.memories(workspace, path, STATES)
    if not mine:
        return everything
    email = workspace.repo.identity("author").partition("<")[2].partition(">")[0]
    return [memory for memory in everything if _has_version_by(memory, email)]


def proposals_on(workspace: Workspace, proposals: Sequence[Proposal], typed: str) -> list[Proposal]:
    """Return the proposals that concern a file, a folder or `FILE::SYMBOL`, or would change a memory that does."""
    checkout = workspace.checkout
    named = parse.anchor(checkout, typed)
    if named.path == PROJECT:
        return list(proposals)
    outline = checkout.outline(named.path) if named.symbol else None
    symbols = parse.symbols_called(outline.symbols, named.symbol or "") if outline else []
    entity = Anchor(named.path, symbols[0] if len(symbols) == 1 else named.symbol).entity
    files = [named.path, *checkout.files.under(named.path)]
    has_changes = any(proposal.target for proposal in proposals)
    memories = {memory.id for memory in listing.memories(workspace, typed, STATES)} if has_changes else set()

    def concerns(proposal: Proposal) -> bool:
        evidence = [_entity_named(checkout, spec) for spec in proposal.on]
        scopes = [scope for scope in proposal.about if scope != PROJECT]
        nested = any(name in ancestry(entity) or entity in ancestry(name) for name in (*evidence, *scopes))
        globs = [scope for scope in scopes if checkout.files.is_missing(scope)]
        return nested or proposal.target in memories or any(any(checkout.matching(glob, files)) for glob in globs)

    return list(filter(concerns, proposals))


def _entity_named(checkout: Checkout, spec: str) -> str:
    """Return the symbol or the file that a proposal's evidence is, or for a range, lies in."""
    anchor = parse.anchor(checkout, from_root(spec))
    outline = checkout.outline(anchor.path) if anchor.lines else None
    return Anchor(anchor.path, ranges.symbol_around(outline, *anchor.lines) if outline else anchor.symbol).entity


def needs_decision(memory: ResolvedMemory) -> bool:
    return is_in_doubt(memory) or memory.has_unconfirmed_guards


def is_in_doubt(memory: ResolvedMemory) -> bool:
    if memory.history.unanswered:
        return True
    if memory.state == "retired":
        return False
    return bool(memory.state == "stale" or memory.competing_versions or memory.contradictions or memory.orphan)


def _has_version_by(memory: ResolvedMemory, email: str) -> bool:
    return any(f"<{email}>".casefold() in version.record.author.casefold() for version in memory.history.versions)
