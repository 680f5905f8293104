"""Finding the memories that hold another's words because of `merge` or `share`.

`merge` copies the reasons and tags of its sources into the memory that is kept. `share` copies all of a private source.
Both retire the source, with a reason that names the copy.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from gitmem.cache.index import Index
from gitmem.model.history import VersionHistory
from gitmem.model.records import Content, MemoryId
from gitmem.operations.write.edit import MERGED_INTO, SHARED_AS
from gitmem.util.text import SHORT_ID

_REASON = rf"(?:{MERGED_INTO}|{SHARED_AS})([0-9a-f]{{{SHORT_ID}}})"


class _Join(NamedTuple):
    """A memory that was merged into another, or shared as another."""

    source: MemoryId
    target: MemoryId
    copied: bool  # Whether the target holds any words of the source.
    replaced: bool  # Whether the source is still retired.


class Joined(NamedTuple):
    """The other memories that a purge concerns."""

    to_erase: list[MemoryId]
    spared: list[MemoryId]  # Joined to an erased one, without any of its words.


def joined_to(index: Index, named: Collection[MemoryId]) -> Joined:
    """Return the sources of these memories, and every memory that took words from them or from a source."""
    joins = list(_joins(index))
    found = set(named)
    _spread(found, lambda: {join.source for join in joins if join.target in found and (join.copied or join.replaced)})
    _spread(found, lambda: {join.target for join in joins if join.source in found and join.copied})
    neighbours = {end for join in joins if found & {join.source, join.target} for end in (join.source, join.target)}
    return Joined(sorted(found.difference(named)), sorted(neighbours - found))


def _spread(found: set[MemoryId], next_step: Callable[[], set[MemoryId]]) -> None:
    """Add to a set until a step finds nothing new."""
    while new := next_step() - found:
        found |= new


def _joins(index: Index) -> Iterator[_Join]:
    for source, history in index.histories(index.ever_retired()).items():
        for version in history.trusted:
            named = re.fullmatch(_REASON, version.record.reason or "")
            if not named:
                continue
            targets = index.histories(index.memories(named[1]))
            # A short id may have come to fit several memories. Then only their words can tell.
            replaced = len(targets) == 1 and all(head.record.type == "retire" for head in history.heads())
            for target, target_history in targets.items():
                yield _Join(source, target, _holds_words_of(target_history, version.content), replaced)


def _holds_words_of(target: VersionHistory, source: Content) -> bool:
    """Return whether any version has the source's text or reason, or one of its tags that was not there at first."""
    contents = [version.content for version in target.versions]
    new_tags = set(source.tags).difference(contents[0].tags)
    return any(
        source.text == content.text or (source.why and source.why in (content.why or "")) or new_tags & {*content.tags}
        for content in contents
    )
