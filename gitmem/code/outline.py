"""What an adapter makes of a file: a fingerprint of the whole, and its named parts."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from gitmem.model.codec import digest


class Symbol(NamedTuple):
    name: str  # Qualified with dots. Overloads, and a getter with its setter, are one symbol.
    kind: str
    spans: tuple[tuple[int, int], ...]  # The first and last line of each of its definitions.
    fingerprint: str
    shape: str  # The fingerprint without the name.
    size: int


class Outline(NamedTuple):
    scheme: str  # Fingerprints compare only within one scheme.
    fingerprint: str
    size: int
    symbols: dict[str, Symbol]
    broken: bool = False  # Some of the file did not parse.


class Token(NamedTuple):
    """A piece of normalised syntax. Structure, such as the end of a block, has no line."""

    text: bytes
    line: int | None
    depth: int = 0  # How deep it is indented, where that has meaning.


class Adapter(ABC):
    """Sources arrive with LF line endings and no byte order mark."""

    @abstractmethod
    def outline(self, source: bytes, scheme: str) -> Outline:
        """An adapter adds to `scheme` whatever else its fingerprints depend on, such as its grammar."""

    def tokens(self, source: bytes) -> list[Token]:
        """What a line range is compared by. Without a grammar, that is the lines themselves."""
        return [Token(line, number) for number, line in enumerate(source.removesuffix(b"\n").split(b"\n"), 1)]


class TextAdapter(Adapter):
    def outline(self, source: bytes, scheme: str) -> Outline:
        return Outline(scheme, fingerprint([source.removesuffix(b"\n")]), source.count(b"\n"), {})


def fingerprint(tokens: Sequence[bytes]) -> str:
    return digest(b"\0".join(tokens), 16)


def symbol(name: str, kind: str, spans: Sequence[tuple[int, int]], tokens: Sequence[bytes]) -> Symbol:
    own = name.rpartition(".")[2].encode(errors="replace")
    nameless = [b"" if token == own else token for token in tokens]
    return Symbol(name, kind, tuple(spans), fingerprint(tokens), fingerprint(nameless), len(tokens))
