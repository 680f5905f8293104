"""What one file says by itself, before any other is looked at."""

from __future__ import annotations

import importlib
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from gitmem.code.languages import TEXT, language_of

VERSION = 1  # Raise it whenever scanning or resolving changes its answers.

# A module as its import spells it, and the names followed from there.
Ref = tuple[str, tuple[str, ...]]
HERE = ""  # The module of a file's own definitions.
UNKNOWN = "?"  # The module of a name that can only be guessed at.
SUPER = "^"  # A step from a class to its bases.
WHOLE = ""  # What a script exports when it is itself a value, as in `module.exports = value`.

# The enclosing symbol, what it uses, how many of those names are written there, whether it is called, and the lines.
Use = tuple[str | None, Ref, int, bool, Sequence[int]]

RESOLVED = ("python", "script", "go")


class Facts(NamedTuple):
    definitions: Mapping[str, tuple[str, int]] = {}  # Each symbol's kind, and the line of its name.
    exports: Mapping[str, Sequence[Ref]] = {}  # Names that stand for something other than their own definition.
    bases: Mapping[str, Sequence[Ref]] = {}  # Where else a symbol's members are: base classes, or its type.
    stars: Sequence[str] = ()  # Modules that are imported or exported whole.
    public: Sequence[str] | None = None  # Python's `__all__`, where it is a plain list.
    imports: Sequence[Ref] = ()
    uses: Sequence[Use] = ()

    @property
    def symbols(self) -> list[tuple[str, str, int]]:
        return [(name, kind, line) for name, (kind, line) in self.definitions.items()]


@lru_cache(maxsize=4096)
def family_of(path: str) -> str | None:
    """The group of languages that can use one another's names; None for what is not code."""
    language = language_of(path)
    return None if language is TEXT or language.data else language.family or language.name


def scan(path: str, source: bytes) -> Facts:
    # Minified bundles are slow to read, and their names mean nothing.
    if not source or len(source) > 5_000 + 500 * source.count(b"\n"):
        return Facts()
    family = family_of(path)
    scanner = importlib.import_module(f"gitmem.graph.scan.{family if family in RESOLVED else 'words'}")
    facts: Facts = scanner.scan(path, source)
    return facts
