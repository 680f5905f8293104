"""Markdown. Each heading is a section, which includes its subsections and is compared by what a reader would see."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from gitmem.code.outline import Adapter, Outline, Span, Symbol, broken_outline, fingerprint

_MAX_NESTING = 100  # The parser drops what lies deeper.
_PARSER = MarkdownIt("commonmark", {"maxNesting": _MAX_NESTING}).enable(["table", "strikethrough"])

_YAML_FRONT_MATTER = r"---[ \t]*\n(?!\s*\n).*?\n(?:---|\.\.\.)[ \t]*$"  # Before a blank line, `---` is a rule.
_TOML_FRONT_MATTER = r"\+\+\+\n.*?\n\+\+\+$"
_FRONT_MATTER = re.compile(f"{_YAML_FRONT_MATTER}|{_TOML_FRONT_MATTER}", re.DOTALL | re.MULTILINE)

# Control characters stand for what is not text.
_EMPHASIS = "\1"
_MARKUP = "\2"
_SPACE_IN_CODE = "\3"
_END_OF_TITLE = f"{_MARKUP}heading_close".encode()
_EMPHASIS_AT_WORD_EDGE = re.compile(rf"(?<![\w{_EMPHASIS}]){_EMPHASIS}+|{_EMPHASIS}+(?![\w{_EMPHASIS}])")


class _Heading(NamedTuple):
    path: tuple[str, ...]  # The titles of its parents, and its own.
    level: int
    line: int
    words: list[bytes]  # From its title to the next heading.


def _inline_text(tokens: Sequence[Token]) -> str:
    """Return the text of a paragraph or a title, with its links, code and other markup in one spelling."""
    pieces = []
    for token in tokens:
        if token.type in ("text", "text_special"):
            pieces.append(token.content)
        elif token.type in ("softbreak", "hardbreak"):
            pieces.append(" ")
        elif token.tag in ("em", "strong"):
            pieces.append(_EMPHASIS)
        else:
            content = _inline_text(token.children) if token.children else token.content
            if token.type == "code_inline":
                content = content.replace(" ", _SPACE_IN_CODE)
            pieces.append(f"{_MARKUP}{token.type}{token.attrs}{content}{_MARKUP}")
    # Emphasis counts only inside a word, where it may be arithmetic: 2*3*4.
    return _EMPHASIS_AT_WORD_EDGE.sub("", "".join(pieces))


def _words(token: Token) -> list[str]:
    """Return the words of a block. A block of code is one word, since its spaces count."""
    if token.type == "inline":
        return _inline_text(token.children or ()).split()
    if token.type in ("fence", "code_block"):
        return [f"{_MARKUP}code {token.info.strip()}", token.content]
    return [_MARKUP + token.type, *token.content.split()]


def _title(inline: Token) -> str:
    """Return a heading's title as plain text on one line."""
    pieces = []
    for token in inline.children or ():
        if token.type == "softbreak":
            pieces.append(" ")
        elif token.type != "html_inline":
            pieces.append(token.content)
    return " ".join("".join(pieces).split())


def _headings(tokens: Sequence[Token]) -> list[_Heading]:
    """Return the headings that are not inside a list or a quote. The first stands for the text above all headings."""
    top = _Heading(path=(), level=0, line=1, words=[])
    headings, parents = [top], [top]
    for index, token in enumerate(tokens):
        if token.type == "heading_open" and token.level == 0 and token.map:
            level = int(token.tag.removeprefix("h"))
            parents = [parent for parent in parents if parent.level < level]
            path = (*parents[-1].path, _title(tokens[index + 1]))
            heading = _Heading(path, level, line=token.map[0] + 1, words=[])
            headings.append(heading)
            parents.append(heading)
        headings[-1].words.extend(word.encode(errors="surrogatepass") for word in _words(token))
    return headings


def _names(headings: Sequence[_Heading]) -> Iterator[str]:
    """Yield each title with as few parents as tell it apart. The title of the whole document is never one of them."""
    paths = [heading.path for heading in headings]
    has_document_title = sum(len(path) == 1 for path in paths) == 1
    if has_document_title:
        paths = [path[1:] or path for path in paths]
    uses: Counter[tuple[str, ...]] = Counter()
    for path in set(paths):
        uses.update(_endings(path))
    for path in paths:
        unique = (ending for ending in _endings(path) if uses[ending] == 1)
        yield ".".join(next(unique, path))


def _endings(path: tuple[str, ...]) -> list[tuple[str, ...]]:
    """Return the endings of a path, the shortest first."""
    return [path[start:] for start in reversed(range(len(path)))]


def _content(headings: Sequence[_Heading]) -> list[bytes]:
    """Return the words of some headings. Depth is relative, so a section stays the same when a title is put above."""
    top_depth = len(headings[0].path)
    words = []
    for heading in headings:
        words.append(f"{_MARKUP}{len(heading.path) - top_depth}".encode())
        words += heading.words
    return words


def _sections(headings: Sequence[_Heading], lines: Sequence[str]) -> dict[str, Symbol]:
    """Return a symbol for each heading that has a name."""
    symbols: dict[str, Symbol] = {}
    for index, (name, heading) in enumerate(zip(_names(headings), headings, strict=True)):
        if not name:
            continue
        end = index + 1  # The first heading that is not below this one.
        while end < len(headings) and headings[end].level > heading.level:
            end += 1
        last_line = len(lines)
        if end < len(headings):
            last_line = min(headings[end].line - 1, last_line)
        while last_line > heading.line and not lines[last_line - 1].strip():
            last_line -= 1
        symbols[name] = _section(name, (heading.line, last_line), _content(headings[index:end]), symbols.get(name))
    return symbols


def _section(name: str, span: Span, words: list[bytes], namesake: Symbol | None) -> Symbol:
    """Return a section's symbol. Headings that no parent tells apart are one, so it takes in an earlier namesake."""
    body = words[words.index(_END_OF_TITLE) :]
    if namesake is None:
        return Symbol(name, "section", (span,), fingerprint(words), fingerprint(body), len(words))
    whole = fingerprint([namesake.fingerprint.encode(), *words])
    shape = fingerprint([namesake.shape.encode(), *body])
    return Symbol(name, "section", (*namesake.spans, span), whole, shape, namesake.size + len(words))


class _MarkdownAdapter(Adapter):
    def outline(self, source: bytes, scheme: str) -> Outline:
        text = source.decode(errors="backslashreplace")
        match = _FRONT_MATTER.match(text)
        front_matter = match[0] if match else ""
        blank_lines = "\n" * front_matter.count("\n")  # In its place, so that the other lines keep their numbers.
        tokens = _PARSER.parse(blank_lines + text.removeprefix(front_matter))
        if any(token.level >= _MAX_NESTING - 1 for token in tokens):
            return broken_outline(source, scheme)
        top, *headings = _headings(tokens)
        symbols = _sections(headings, text.split("\n"))
        words = [front_matter.encode(), *_content([top, *headings])]
        # The middle marker of a merge conflict reads as the underline of a heading, which would cut a section short.
        conflicted = any(token.type == "inline" and re.search(r"(?m)^<{7} ", token.content) for token in tokens)
        return Outline(scheme, fingerprint(words), len(words), symbols, broken=conflicted)


ADAPTER = _MarkdownAdapter()
