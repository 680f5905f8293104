"""Outlines of files, parsed once for each content."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from gitmem.code.languages import Language, language_of
from gitmem.code.outline import Outline, Symbol, Token

if TYPE_CHECKING:
    from gitmem.cache.result_cache import ResultCache
    from gitmem.code.passages import Essence
    from gitmem.git.files import File

CONFLICTED = "conflicted"  # Stands in for the fingerprint of a symbol that a merge conflict touches.

_TOKENS_KEPT = 2  # Files, such as the old and the new version of one. Tokens are large.
_ESSENCES_KEPT = 16
_BINARY_TEST_BYTES = 8000  # Like git, call a file binary if it has a NUL byte this early.
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"

# Git's conflict markers are seven of a character. `=======` and `|||||||` are markers only inside a conflict.
_OUTER_MARKER = rb"(?m)^(?:<{7}|>{7})(?: |$)"
_ANY_MARKER = rb"[<>|]{7}(?: |$)|={7}$"
# The parts of a file, each known by the character of the marker that precedes it.
_OURS = b"<"
_THEIRS = b"="
_SHARED = b">"


def source_of(file: File) -> bytes | None:
    """Return a file's text with LF line endings, or None if it is binary or too large to read."""
    if file.data is None or b"\0" in file.data[:_BINARY_TEST_BYTES]:
        return None
    return file.data.removeprefix(_BYTE_ORDER_MARK).replace(b"\r\n", b"\n")


class Reader:
    """Gives the outlines and tokens of files. Outlines are cached on disk, by language and blob id."""

    def __init__(self, cache: ResultCache) -> None:
        self._cache = cache
        self._outlines: dict[str, Outline] = {}
        self._essences: dict[tuple[str, tuple[str, ...], bool], Essence] = {}
        self._tokens: dict[str, list[Token]] = {}

    def outline(self, path: str, file: File, *, reparse: bool = False) -> Outline | None:
        """Return a file's outline, or None if it is not text.

        `reparse` parses even a file that is cached, which an older grammar may have read.
        """
        key = _cache_key(path, file)
        if not reparse:
            if key in self._outlines:
                return self._outlines[key]
            cached = self._cache.get(key)
            if cached:
                self._outlines[key] = _from_cache(cached)
                return self._outlines[key]
        source = source_of(file)
        if source is not None:
            self._outlines[key] = parse(path, source)
            self._cache.put(key, _for_cache(self._outlines[key]))
        return self._outlines.get(key)

    def prepare(self, files: Iterable[tuple[str, File]]) -> None:
        """Parse the files that are not cached yet on several cores, ahead of asking for their outlines."""
        from gitmem.util.parallel import map_files

        keys: dict[str, str] = {}
        sources: list[tuple[str, bytes]] = []
        for path, file in files:
            key = keys[path] = _cache_key(path, file)
            if key in self._outlines or self._cache.get(key):
                continue
            source = source_of(file)
            if source is not None:
                sources.append((path, source))
        for path, outline in map_files(parse, sources):
            self._cache.put(keys[path], _for_cache(outline))

    def essence(self, path: str, file: File, keeps: tuple[str, ...], *, as_text: bool = False) -> Essence:
        """Return what a file's deciding lines are compared by. Those of the last few files are kept."""
        from gitmem.code.passages import Essence

        key = (_cache_key(path, file), keeps, as_text)
        if key not in self._essences:
            if len(self._essences) >= _ESSENCES_KEPT:
                del self._essences[next(iter(self._essences))]
            self._essences[key] = Essence(path, source_of(file) or b"", keeps, as_text=as_text)
        return self._essences[key]

    def tokens(self, path: str, file: File) -> list[Token]:
        """Return the tokens by which a file's line ranges are compared. A file that is not text has none."""
        key = _cache_key(path, file)
        if key not in self._tokens:
            if len(self._tokens) >= _TOKENS_KEPT:
                del self._tokens[next(iter(self._tokens))]
            source = source_of(file)
            self._tokens[key] = [] if source is None else language_of(path).adapter.tokens(source)
        return self._tokens[key]


def _cache_key(path: str, file: File) -> str:
    return f"{language_of(path).scheme}/{file.id}"


def _for_cache(outline: Outline) -> list[object]:
    symbols = [list(symbol) for symbol in outline.symbols.values()]
    return [outline.scheme, outline.fingerprint, outline.size, symbols, outline.broken]


def _from_cache(cached: Sequence[Any]) -> Outline:
    scheme, fingerprint, size, rows, broken = cached
    symbols = {symbol.name: symbol for symbol in map(Symbol._make, rows)}
    return Outline(scheme, fingerprint, size, symbols, broken)


def parse(path: str, source: bytes) -> Outline:
    """Return the outline of a source, in the language that its path implies."""
    language = language_of(path)
    outline = language.adapter.outline(source, language.scheme)
    if outline.broken and re.search(_OUTER_MARKER, source):
        return outline._replace(symbols=_symbols_despite_conflicts(language, source))
    return outline


def _symbols_despite_conflicts(language: Language, source: bytes) -> dict[str, Symbol]:
    """Return the symbols of a file with conflict markers, from which a parser could only recover by guessing.

    Each side is parsed alone. A symbol is trusted only if it lies outside the conflicts and reads the same on both.
    """
    sides = _split_sides(source)
    ours = language.adapter.outline(sides.ours, language.scheme).symbols
    theirs = language.adapter.outline(sides.theirs, language.scheme).symbols
    symbols = theirs | ours
    for name, symbol in symbols.items():
        agreed = name in ours and name in theirs and ours[name].fingerprint == theirs[name].fingerprint
        if not agreed or any(_contains(symbol, line) for line in sides.conflicted_lines):
            symbols[name] = symbol._replace(fingerprint=CONFLICTED, shape=CONFLICTED)
    return symbols


def _contains(symbol: Symbol, line: int) -> bool:
    return any(first <= line <= last for first, last in symbol.spans)


class _ConflictSides(NamedTuple):
    ours: bytes
    theirs: bytes
    conflicted_lines: list[int]


def _split_sides(source: bytes) -> _ConflictSides:
    """Return each side's version of a file. Lines that a side lacks are blank, so the others keep their numbers."""
    ours, theirs, conflicted_lines = [], [], []
    part = _SHARED
    for number, line in enumerate(source.split(b"\n"), 1):
        is_marker = re.match(_OUTER_MARKER if part == _SHARED else _ANY_MARKER, line)
        if is_marker:
            part, line = line[:1], b""
        if is_marker or part != _SHARED:
            conflicted_lines.append(number)
        ours.append(line if part in (_SHARED, _OURS) else b"")
        theirs.append(line if part in (_SHARED, _THEIRS) else b"")
    return _ConflictSides(b"\n".join(ours), b"\n".join(theirs), conflicted_lines)
