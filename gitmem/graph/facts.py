"""What one file says by itself, before any other is looked at."""

from __future__ import annotations

import importlib
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gitmem.code.languages import TEXT, language_of
from gitmem.code.reader import source_of
from gitmem.freshness.checkout import Checkout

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


def family_of(path: str) -> str | None:
    """The group of languages that can use one another's names; None for what is not code."""
    language = language_of(path)
    return None if language is TEXT or language.data else language.family or language.name


class Sources:
    """The facts of a checkout's files. Each content is scanned once."""

    def __init__(self, checkout: Checkout) -> None:
        self._files = checkout.files
        self._memo = checkout.memo
        self._facts: dict[str, Facts] = {}
        self.ids: Mapping[str, str] = {}  # Blob ids that are known without reading the file.

    def __getitem__(self, path: str) -> Facts:
        if path not in self._facts:
            blob = family_of(path) and (self.ids.get(path) or self._files.id(path))
            self._facts[path] = (self.cached(path, blob) or self._scan(path)) if blob else Facts()
        return self._facts[path]

    def cached(self, path: str, blob: str) -> Facts | None:
        found = self._memo.get(_key(path, blob))
        return Facts(*found) if found else None

    def _scan(self, path: str) -> Facts:
        file, family = self._files.read(path), family_of(path)
        if file is None:
            return Facts()
        source, facts = source_of(file), Facts()
        if source and not _minified(source):
            scanner = importlib.import_module(f"gitmem.graph.scan.{family if family in RESOLVED else 'words'}")
            facts = scanner.scan(path, source)
        # Line endings may make the work tree's id differ from the index's.
        for blob in {file.id, self.ids.get(path, file.id)}:
            self._memo.put(_key(path, blob), list(facts))
        return facts


def _key(path: str, blob: str) -> str:
    return f"graph/{VERSION}/{language_of(path).scheme}/{blob}"


def _minified(source: bytes) -> bool:
    """Bundles are slow to read, and their names mean nothing."""
    return len(source) > 5_000 + 500 * source.count(b"\n")
