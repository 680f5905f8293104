"""Finding the code in a Vue, Svelte or Astro file: its script blocks, and the names that its markup uses."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

Run = tuple[int, int]  # The offsets of a first byte, and of the byte after the last.

_FRONT_MATTER = re.compile(rb"(?s)\A\s*(?:<!--.*?-->\s*)?+---[ \t]*(?P<code>\n.*?)(?:(?<=\n)[ \t]*---|\Z)")
_NOT_CODE = rb"<!--.*?(?:-->|\Z)|<style[\s>].*?(?:</style|\Z)"
_BRACES = rb"\{(?:[^{}]|\{[^{}]*+\})*+\}"
_ATTRIBUTES = rb"""(?:"[^"]*+"|'[^']*+'|%s|[^<>])*+""" % _BRACES  # A value may hold a `>`, as `generic` does.
# A tag that follows other text on its line is quoted, as in {@html `<script>`}.
_SCRIPT = rb"(?:^|(?<=>))[ \t]*+<script(?=[\s>])(?P<attributes>%s)(?<!/)>(?P<code>.*?)(?:</script\s*>|\Z)"
_SCRIPT_OR_NOT_CODE = re.compile(b"(?ms)" + _NOT_CODE + b"|" + _SCRIPT % _ATTRIBUTES)
_LANGUAGE = re.compile(rb"""(?:^|\s)(?:lang|type)\s*=\s*["']?([\w/+-]+)""")
_SCRIPT_LANGUAGES = re.compile(rb"(?i)[jt]sx?|module|(?:\w+/)?(?:javascript|typescript|babel|partytown)")

_COMPONENT = rb"</?(?P<name>[A-Z]\w*|\w+(?=\.))"
_VUE_PART = re.compile(
    rb"""(?s)%s|%s|\{\{(?P<code>.*?)(?:\}\}|\Z)|\s(?:v-|[:@#])[^\s=<>]*+=(?P<quote>["'])(?P<value>.*?)(?P=quote)"""
    % (_NOT_CODE, _COMPONENT)
)
_DIRECTIVE = rb"\s(?:use|transition|in|out|animate):(?P<action>\w+)"  # Svelte's, which name a function.
_BRACED_PART = re.compile(rb"(?s)%s|%s|%s|(?P<brace>\{)" % (_NOT_CODE, _COMPONENT, _DIRECTIVE))
# In an expression: what is passed over, a brace, or a name. Tags may stand in Astro's expressions.
_PIECE = re.compile(
    rb"""(?s)"[^"\n]*"|(?<!\w)'[^'\n]*'|/\*.*?(?:\*/|\Z)|</[\w.]*|<[a-z][\w-]*(?=[\s>])|(?<=\{)[#:/@]\w+"""
    rb"|(?<=[{,])\s*\w+:|(?<=\s)[\w:-]+=(?=[\"'{])|\d\w*|(?P<brace>[{}])|(?P<name>[\w$]+)"
)


def script_blocks(source: bytes) -> list[Run]:
    """Return the front matter and the `<script>` blocks that hold JavaScript or TypeScript, without their tags."""
    front = _FRONT_MATTER.match(source)
    blocks = [front.span("code")] if front else []
    for found in _SCRIPT_OR_NOT_CODE.finditer(source, front.end() if front else 0):
        if found["code"] and all(map(_SCRIPT_LANGUAGES.fullmatch, _LANGUAGE.findall(found["attributes"]))):
            blocks.append(found.span("code"))
    return blocks


def markup_runs(source: bytes) -> list[Run]:
    """Return what lies before, between and after the script blocks."""
    edges = [0, *(edge for block in script_blocks(source) for edge in block), len(source)]
    return list(zip(edges[::2], edges[1::2], strict=True))


@lru_cache(maxsize=2)  # Deciding lines ask about one file many times.
def only_scripts(source: bytes) -> bytes:
    """Return a source with spaces for its markup, so that the scripts keep their offsets and lines."""
    masked = bytearray(source)
    runs = markup_runs(source)
    for start, end in runs:
        masked[start:end] = re.sub(rb"[^\n]", b" ", source[start:end])
    # The next script must not continue the last statement. A semicolon on a later line would become part of that.
    for start, _ in runs[1:-1]:
        follows_code = source[source.rfind(b"\n", 0, start) + 1 : start].strip()
        masked[start : start + 2] = b"; " if follows_code else b"{}"
    return bytes(masked)


def names_in_markup(source: bytes, *, is_vue: bool) -> Iterator[int]:
    """Yield the offsets of the components that the markup shows, and of the names in its expressions."""
    for at, end in markup_runs(source):
        while part := (_VUE_PART if is_vue else _BRACED_PART).search(source, at, end):
            at, kind = part.end(), part.lastgroup or ""
            if kind in ("name", "action") and not part[0].startswith(b"</"):
                yield part.start(kind)
            elif kind == "brace":
                names, at = _expression(source, part.start(), end)
                yield from names
            elif kind in ("code", "value"):
                pieces = _PIECE.finditer(source, *part.span(kind))
                yield from (piece.start() for piece in pieces if piece["name"])


def _expression(source: bytes, start: int, end: int) -> tuple[list[int], int]:
    """Return the offsets of the names between a brace and its partner, and the offset after that."""
    names, depth = [], 0
    for piece in _PIECE.finditer(source, start, end):
        if piece["name"]:
            names.append(piece.start())
        elif piece["brace"]:
            depth += 1 if piece["brace"] == b"{" else -1
            if depth == 0:
                return names, piece.end()
    return names, end
