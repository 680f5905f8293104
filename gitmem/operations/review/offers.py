"""Offering evidence to the facts that the first release tied to nothing. `confirm` accepts an offer."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from gitmem.cache.result_cache import key_of
from gitmem.operations.workspace import Workspace
from gitmem.operations.write import renew
from gitmem.operations.write.prepare import inferred
from gitmem.state.resolved import ResolvedMemory
from gitmem.util.progress import tracked

# Each takes a search of the code. The next review goes on with the rest.
_MAX_OFFERS = 50
_MAX_SEARCHES = 200


class Offer(NamedTuple):
    memory: ResolvedMemory
    evidence: tuple[str, ...]  # As it is typed.


def offers(workspace: Workspace, memories: Iterable[ResolvedMemory]) -> list[Offer]:
    """Return the evidence that can be found for the first few memories that lack any."""
    cache = workspace.store.cache
    lacking = (memory for memory in memories if renew.lacks_evidence(memory))
    untried = [memory for memory in lacking if not cache.get(_found_nothing_key(memory))]
    found: list[Offer] = []
    for memory in tracked(workspace.progress, "Looking for evidence", untried[:_MAX_SEARCHES]):
        evidence = tuple(anchor.spec for anchor in inferred(workspace, memory.content).on)
        if evidence:
            found.append(Offer(memory, evidence))
        else:
            cache.put(_found_nothing_key(memory), True)
        if len(found) == _MAX_OFFERS:
            break
    return found


def _found_nothing_key(memory: ResolvedMemory) -> str:
    return key_of("no evidence", memory.version.id)
