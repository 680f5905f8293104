"""How long work reports on itself."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from typing import TypeVar

T = TypeVar("T")

# What is being done, how much of it is done, and how much there is.
Progress = Callable[[str, int, int], None]

INDEXING = "Indexing memory"

_MAX_REPORTS = 500  # For one piece of work.


def tracked(progress: Progress | None, what: str, items: Collection[T]) -> Iterator[T]:
    """Yield the items, and report each as done when the next is asked for.

    Work that is given up is reported as finished, so that its progress bar goes away.
    """
    total = len(items)
    if progress is None or not total:
        yield from items
        return
    step = total // _MAX_REPORTS + 1
    try:
        for done, item in enumerate(items):
            if done and done % step == 0:
                progress(what, done, total)
            yield item
    finally:
        progress(what, total, total)
