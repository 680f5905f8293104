"""Outlines of files, parsed once for each content."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from gitmem.code.languages import language_of
from gitmem.code.outline import Outline, Symbol, Token

if TYPE_CHECKING:
    from gitmem.cache.result_cache import ResultCache
    from gitmem.git.files import File

CONFLICTED = "conflicted"  # Stands in for the fingerprint of a symbol that a merge conflict touches.

_MARKER = rb"(?m)^(?:<{7}|>{7})(?: |$)"


def source_of(file: File) -> bytes | None:
    """The text with LF line endings; None for what is binary or too large to read."""
    if file.data is None or b"\0" in file.data[:8000]:
        return None
    return file.data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")


class Reader:
    def __init__(self, memo: ResultCache) -> None:
        self._memo = memo
        self._outlines: dict[str, Outline] = {}
        self._tokens: tuple[str, list[Token]] = ("", [])

    def outline(self, path: str, file: File, *, anew: bool = False) -> Outline | None:
        """`anew` parses even what is cached, which an older grammar may have read."""
        key = _key(path, file)
        if anew or key not in self._outlines:
            if not anew and (cached := self._memo.get(key)):
                scheme, whole, size, symbols, broken = cached
                self._outlines[key] = Outline(scheme, whole, size, {s[0]: Symbol(*s) for s in symbols}, broken)
            elif (source := source_of(file)) is not None:
                found = self._outlines[key] = parse(path, source)
                self._memo.put(key, _plain(found))
        return self._outlines.get(key)

    def prepare(self, files: Iterable[tuple[str, File]]) -> None:
        """Parse those that are new on several cores, ahead of asking for their outlines."""
        from gitmem.util.parallel import map_files

        keys, sources = {}, []
        for path, file in files:
            keys[path] = key = _key(path, file)
            if key not in self._outlines and not self._memo.get(key) and (source := source_of(file)) is not None:
                sources.append((path, source))
        for path, outline in map_files(plain_outline, sources):
            self._memo.put(keys[path], outline)

    def tokens(self, path: str, file: File) -> list[Token]:
        language, key = language_of(path), _key(path, file)
        if self._tokens[0] != key:
            source = source_of(file)
            self._tokens = (key, [] if source is None else language.adapter.tokens(source))
        return self._tokens[1]


def _key(path: str, file: File) -> str:
    return f"{language_of(path).scheme}/{file.id}"


def _plain(outline: Outline) -> list[object]:
    return [*outline[:3], [list(symbol) for symbol in outline.symbols.values()], outline.broken]


def plain_outline(path: str, source: bytes) -> list[object]:
    return _plain(parse(path, source))


def parse(path: str, source: bytes) -> Outline:
    language = language_of(path)
    adapter = language.adapter
    whole = adapter.outline(source, language.scheme)
    if not whole.broken or not re.search(_MARKER, source):
        return whole
    # A parser's recovery from conflict markers is a guess. Each side is parsed alone, and a symbol is trusted
    # only if it lies outside the conflict and reads the same on both.
    ours, theirs, contested = _sides(source)
    first, second = (adapter.outline(side, language.scheme).symbols for side in (ours, theirs))
    symbols = {}
    for name, symbol in {**second, **first}.items():
        agreed = name in first and name in second and first[name].fingerprint == second[name].fingerprint
        touched = any(start <= line <= end for start, end in symbol.spans for line in contested)
        symbols[name] = symbol if agreed and not touched else symbol._replace(fingerprint=CONFLICTED, shape=CONFLICTED)
    return whole._replace(symbols=symbols, broken=True)


def _sides(source: bytes) -> tuple[bytes, bytes, list[int]]:
    """Each side's version of the file, with every line where it was, and the lines that are in conflict."""
    ours, theirs, contested = [], [], []
    side = b">"
    for number, line in enumerate(source.split(b"\n"), 1):
        marker = re.match(rb"<{7}( |$)|>{7}( |$)" if side == b">" else rb"[<>|]{7}( |$)|={7}$", line)
        if marker:
            side = line[:1]
        if marker or side != b">":
            contested.append(number)
        ours.append(line if not marker and side in b"><" else b"")
        theirs.append(line if not marker and side in b">=" else b"")
    return b"\n".join(ours), b"\n".join(theirs), contested
