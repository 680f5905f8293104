"""What an adapter makes of a file: a fingerprint of the whole, and its named parts."""

from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Callable, Container, Sequence
from typing import Literal, NamedTuple

from gitmem.model.codec import digest

# The last two are found in data files and in Markdown. Variables and fields count as constants.
SymbolKind = Literal["function", "method", "class", "type", "module", "constant", "key", "section"]
AsideKind = Literal["types", "modifiers", "imports"]
Span = tuple[int, int]  # A first and a last line, counted from 1.

OPEN = b"\1"  # Begins the token that opens a node. The node's type follows.

_FINGERPRINT_LENGTH = 16


class Symbol(NamedTuple):
    """A named part of a file. Overloads, and a getter with its setter, are one symbol."""

    name: str  # Qualified with dots, as in `Cart.total`.
    kind: SymbolKind
    spans: tuple[Span, ...]  # The lines of each of its definitions.
    fingerprint: str
    shape: str  # The fingerprint without the name, by which a renamed symbol is recognised.
    size: int  # In tokens.


class Outline(NamedTuple):
    """The fingerprint of a whole file, and its symbols by name."""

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

    @property
    def opens_a_node(self) -> bool:
        return self.text.startswith(OPEN)


class Aside(NamedTuple):
    """A run of bytes that seldom decides what code does. `code/asides.py` finds them."""

    kind: AsideKind | Literal["elsewhere"]
    start: int
    end: int


def all_but(source: bytes, lines: Container[int]) -> list[Aside]:
    """Return the runs of a source that lie outside some lines, so that only the tokens of those need be read."""
    runs = []
    start = at = 0
    for number, line in enumerate(source.split(b"\n"), 1):
        if number in lines:
            if start < at:
                runs.append(Aside("elsewhere", start, at))
            start = at + len(line) + 1
        at += len(line) + 1
    return [*runs, Aside("elsewhere", start, at)] if start < at else runs


def inside_any(asides: Sequence[Aside]) -> Callable[[int, int], bool]:
    """Return a test of whether a run of bytes lies within one of some asides, which are in order."""
    starts = [aside.start for aside in asides]

    def is_inside(start: int, end: int) -> bool:
        nearest = bisect_right(starts, start) - 1
        return nearest >= 0 and end <= asides[nearest].end

    return is_inside


class Adapter(ABC):
    """Reads the files of one language. Sources arrive with LF line endings and no byte order mark."""

    @abstractmethod
    def outline(self, source: bytes, scheme: str) -> Outline:
        """Return a file's outline. Add to `scheme` whatever else its fingerprints depend on, such as the grammar."""

    def tokens(self, source: bytes, ignored: Sequence[Aside] = ()) -> list[Token]:
        """Return the tokens by which a line range is compared. Without a grammar, they are the lines themselves."""
        lines = source.removesuffix(b"\n").split(b"\n")
        return [Token(line, number) for number, line in enumerate(lines, 1)]

    def asides(self, source: bytes, ignored: Sequence[Aside] = ()) -> list[Aside]:
        """Return the declared types, modifiers and imports in a file, in order, apart from those in `ignored`."""
        return []

    def string_around(self, source: bytes, line: int) -> Span | None:
        """Return the lines of the string that runs on into a line from the one before, if any does."""
        return None


class TextAdapter(Adapter):
    """Compares a file byte for byte, apart from its last line break, and finds no symbols."""

    def outline(self, source: bytes, scheme: str) -> Outline:
        return Outline(scheme, fingerprint([source.removesuffix(b"\n")]), size=source.count(b"\n"), symbols={})


def broken_outline(source: bytes, scheme: str) -> Outline:
    """Return the outline of a file that does not parse at all, and so is compared as text."""
    return TextAdapter().outline(source, scheme)._replace(broken=True)


def fingerprint(tokens: Sequence[bytes]) -> str:
    """Return a short hash of a run of tokens."""
    return digest(b"\0".join(tokens), _FINGERPRINT_LENGTH)


def own_name(symbol: str) -> str:
    """Return a symbol's name without its class, and without the `#` of a private one: `run` for `Job.#run`."""
    return symbol.rpartition(".")[2].removeprefix("#")


class SymbolDraft(NamedTuple):
    """A symbol to which each definition of its name adds a span and tokens. The first definition gives the kind."""

    kind: SymbolKind
    spans: list[Span]
    tokens: list[bytes]

    def finish(self, name: str) -> Symbol:
        """Return the symbol, with its fingerprint and shape."""
        name_token = name.rpartition(".")[2].encode(errors="replace")
        nameless = [b"" if token == name_token else token for token in self.tokens]
        return Symbol(
            name,
            self.kind,
            tuple(self.spans),
            fingerprint=fingerprint(self.tokens),
            shape=fingerprint(nameless),
            size=len(self.tokens),
        )
