"""The uses and imports of one file, resolved."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Final, Literal, NamedTuple

from gitmem.graph.facts import UNBOUND, UNKNOWN, Facts, Use, family_of
from gitmem.graph.resolve import NameResolver

Confidence = Literal["high", "low"]
HIGH: Final = "high"  # Through imports or scope.
LOW: Final = "low"  # By name alone.

# From a family of languages and a name, to the files and symbols that it probably means.
Guess = Callable[[str | None, str], list[tuple[str, str]]]


class ResolvedUse(NamedTuple):
    """The lines on which one symbol uses another."""

    symbol: str | None  # None at the top level of the file.
    lines: Sequence[int]
    target_path: str
    target_symbol: str
    confidence: Confidence


def resolve_uses(resolver: NameResolver, path: str, uses: Iterable[Use], guess: Guess) -> Iterator[ResolvedUse]:
    """Yield the symbols that a file's uses lead to. `Ledger.post()` uses both the class and its method."""
    family = family_of(path)
    for symbol, ref, names_written, called, lines in uses:
        module, names = ref
        resolver.consulted.update(names[:1], names[-1:])  # Also how unresolved uses of a name are found.
        if module == UNBOUND:
            continue
        if module != UNKNOWN:
            reached_a_symbol = reached_the_end = False
            for step in resolver.follow(path, ref):
                if step.symbol is None:
                    continue
                reached_a_symbol = True
                if not step.names_left:
                    reached_the_end = True
                # A symbol that is passed before the written names, such as a variable's class, is not used here.
                if step.names_left < names_written:
                    yield ResolvedUse(symbol, lines, step.path, step.symbol, HIGH)
            # Guess only if the name led to a value of the repository, but not as far as the member that is called.
            if reached_the_end or not (called and reached_a_symbol):
                continue
        for target_path, target_symbol in guess(family, names[-1]):
            yield ResolvedUse(symbol, lines, target_path, target_symbol, LOW)


def imported_files(resolver: NameResolver, path: str, facts: Facts) -> list[str]:
    """Return the modules that a file imports, and those that the imported names come from."""
    modules: set[str] = set()
    for ref in facts.imports:
        modules.update(step.path for step in resolver.follow(path, ref))
    files: set[str] = set()
    for module in modules:
        files.update(resolver.modules.siblings(module))
    return sorted(files - {path})
