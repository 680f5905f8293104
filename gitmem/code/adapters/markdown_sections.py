"""Markdown. Each heading is a section, which includes its subsections and is compared by what a reader would see."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from gitmem.code.outline import Adapter, Outline, Symbol, TextAdapter, fingerprint

_MAX_NESTING = 100  # The parser drops what lies deeper.
_PARSER = MarkdownIt("commonmark", {"maxNesting": _MAX_NESTING}).enable(["table", "strikethrough"])
_FRONT_MATTER = re.compile(r"---[ \t]*\n(?!\s*\n).*?\n(?:---|\.\.\.)[ \t]*$|\+\+\+\n.*?\n\+\+\+$", re.DOTALL | re.M)


class _Heading(NamedTuple):
    path: tuple[str, ...]  # The titles of its parents, and its own.
    level: int
    line: int
    words: list[bytes]  # From its title to the next heading.


def _inline(tokens: Sequence[Token]) -> str:
    pieces = []
    for token in tokens:
        if token.type in ("text", "text_special"):
            pieces.append(token.content)
        elif token.type in ("softbreak", "hardbreak"):
            pieces.append(" ")
        elif token.tag in ("em", "strong"):
            pieces.append("\1")
        else:
            content = _inline(token.children) if token.children else token.content
            content = content.replace(" ", "\3") if token.type == "code_inline" else content
            pieces.append(f"\2{token.type}{token.attrs}{content}\2")
    # Emphasis counts only inside a word, where it may be arithmetic: 2*3*4.
    return re.sub(r"(?<![\w\x01])\x01+|\x01+(?![\w\x01])", "", "".join(pieces))


def _words(token: Token) -> list[str]:
    if token.type == "inline":
        return _inline(token.children or ()).split()
    if token.type in ("fence", "code_block"):
        return [f"\2code {token.info.strip()}", token.content]
    return [f"\2{token.type}", *token.content.split()]


def _title(inline: Token) -> str:
    parts = (" " if t.type == "softbreak" else t.content for t in inline.children or () if t.type != "html_inline")
    return " ".join("".join(parts).split())


def _headings(tokens: Sequence[Token]) -> list[_Heading]:
    """The first stands for the text above all headings."""
    headings = [_Heading((), 0, 1, [])]
    parents = headings[:]
    for index, token in enumerate(tokens):
        if token.type == "heading_open" and token.level == 0 and token.map:
            level = int(token.tag[1])
            parents = [parent for parent in parents if parent.level < level]
            headings.append(_Heading((*parents[-1].path, _title(tokens[index + 1])), level, token.map[0] + 1, []))
            parents.append(headings[-1])
        headings[-1].words.extend(word.encode(errors="surrogatepass") for word in _words(token))
    return headings


def _names(headings: Sequence[_Heading]) -> Iterator[str]:
    """Each title with as few parents as tell it apart. The title of the whole document is never one of them."""
    titled = sum(len(heading.path) == 1 for heading in headings) == 1
    paths = [heading.path[titled:] or heading.path for heading in headings]
    uses = Counter(path[start:] for path in set(paths) for start in range(len(path)))
    for path in paths:
        endings = (path[start:] for start in reversed(range(len(path))))
        yield ".".join(next((ending for ending in endings if uses[ending] == 1), path))


def _content(headings: Sequence[_Heading]) -> list[bytes]:
    """Depth is relative, so that a section stays the same when a title is put above it."""
    top = len(headings[0].path)
    return [word for heading in headings for word in (b"\2%d" % (len(heading.path) - top), *heading.words)]


class _Markdown(Adapter):
    def outline(self, source: bytes, scheme: str) -> Outline:
        text = source.decode(errors="backslashreplace")
        front = match[0] if (match := _FRONT_MATTER.match(text)) else ""
        tokens = _PARSER.parse("\n" * front.count("\n") + text[len(front) :])
        if any(token.level >= _MAX_NESTING - 1 for token in tokens):
            return TextAdapter().outline(source, scheme)._replace(broken=True)
        everything, lines = _headings(tokens), text.split("\n")
        headings = everything[1:]
        symbols: dict[str, Symbol] = {}
        for index, (name, heading) in enumerate(zip(_names(headings), headings, strict=True)):
            end = next((at for at in range(index + 1, len(headings)) if headings[at].level <= heading.level), None)
            last = len(lines) if end is None else min(headings[end].line - 1, len(lines))
            while last > heading.line and not lines[last - 1].strip():
                last -= 1
            if name:
                symbols[name] = _section(name, (heading.line, last), _content(headings[index:end]), symbols.get(name))
        words = [front.encode(), *_content(everything)]
        # The middle marker of a merge conflict reads as the underline of a heading, which would cut a section short.
        conflicted = any(token.type == "inline" and re.search(r"(?m)^<{7} ", token.content) for token in tokens)
        return Outline(scheme, fingerprint(words), len(words), symbols, conflicted)


def _section(name: str, span: tuple[int, int], words: list[bytes], twin: Symbol | None) -> Symbol:
    """Headings that no parent tells apart are one symbol."""
    body = words[words.index(b"\2heading_close") :]
    if twin is None:
        return Symbol(name, "section", (span,), fingerprint(words), fingerprint(body), len(words))
    whole, shape = fingerprint([twin.fingerprint.encode(), *words]), fingerprint([twin.shape.encode(), *body])
    return Symbol(name, "section", (*twin.spans, span), whole, shape, twin.size + len(words))


ADAPTER = _Markdown()
