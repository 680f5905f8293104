"""The uses and imports of one file, resolved."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from gitmem.graph.facts import UNKNOWN, Facts, family_of
from gitmem.graph.resolve import Resolver

HIGH, LOW = "high", "low"

# From a family of languages and a name, to the files and symbols that it probably means.
Guess = Callable[[str | None, str], list[tuple[str, str]]]
# The enclosing symbol, the lines, the target's file and symbol, and the confidence.
Link = tuple[str | None, Sequence[int], str, str, str]


def links(resolver: Resolver, path: str, facts: Facts, guess: Guess) -> Iterator[Link]:
    family = family_of(path)
    for symbol, ref, written, called, lines in facts.uses:
        unsettled = ref[0] == UNKNOWN
        if not unsettled:
            reached = False
            for target, name, left in resolver.follow(path, ref):
                if name is not None:
                    unsettled, reached = called, reached or not left
                    if left < written:
                        yield symbol, lines, target, name, HIGH
            # The name led to a value of the repository, but not as far as the member that is called.
            unsettled = unsettled and not reached
        if unsettled:
            resolver.consulted.add(ref[1][-1])
            for target, name in guess(family, ref[1][-1]):
                yield symbol, lines, target, name, LOW


def imported(resolver: Resolver, path: str, facts: Facts) -> list[str]:
    """The modules that a file imports, and those that the imported names come from."""
    reached = {step[0] for ref in facts.imports for step in resolver.follow(path, ref)}
    return sorted({file for module in reached for file in resolver.modules.siblings(module)} - {path})
