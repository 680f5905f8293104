"""Deciding lines, compared by their essence so that they are found again after edits that cannot matter.

The essence of some lines is their tokens, without layout and comments as everywhere, and also without declared
types, modifiers and imports. So `private limit: number = 3` and `#limit = 3` have the same essence. Each of those
three counts after all when the memory's text speaks of it.

Lines inside a multi-line string have no tokens of their own. They are compared as text, without their indentation.
"""

from __future__ import annotations

import re
import zlib
from collections.abc import Collection, Sequence
from functools import cache

from gitmem.code.languages import language_of
from gitmem.code.outline import Span, Token, all_but, fingerprint
from gitmem.model.records import Passage

# The nodes whose extent must be kept, since adapters drop the parentheses that showed it: `(a + b) * c`.
_OPERATION = re.compile(rb"binary|boolean_op|comparison|unary|not_op|conditional|ternary")
_SAME_MEANING = {b"any": [b"interface", b"{", b"}"]}  # In Go.


class Essence:
    """The essence of one file. `keeps` names the asides that count all the same. `skipped` functions are not read."""

    def __init__(
        self, path: str, source: bytes, keeps: Collection[str], *, as_text: bool, skipped: Sequence[Span] = ()
    ) -> None:
        language = language_of(path)
        if as_text:
            self._tokens = _lines_as_tokens(source)
        else:
            adapter = language.adapter
            unread = {number for first, last in skipped for number in range(first, last + 1)}
            ignored = all_but(source, set(range(1, source.count(b"\n") + 2)) - unread) if unread else []
            ignored += [aside for aside in adapter.asides(source, ignored) if aside.kind not in keeps]
            ignored.sort(key=lambda aside: aside.start)
            self._tokens = _essential(adapter.tokens(source, ignored), language.name, keeps)
        self._as_text = as_text
        self._starts: dict[int, list[int]] = {}  # By the hash of a token, where it is written.
        for at, token in enumerate(self._tokens):
            if token.line is not None:
                self._starts.setdefault(zlib.crc32(token.text), []).append(at)

    def measure(self, lines: Sequence[int], home: Sequence[Span]) -> Passage | None:
        """Return some lines as a passage, or None if nothing in them counts. `home` is the symbol around them."""
        first, last = lines
        inside = [at for at, token in enumerate(self._tokens) if token.line and first <= token.line <= last]
        if not inside:
            return None
        start, end = inside[0], inside[-1] + 1
        passage = Passage(
            (first, last),
            fingerprint=self._fingerprint(start, end),
            size=end - start,
            head=zlib.crc32(self._tokens[start].text),
            edges=tuple(zlib.crc32(token.text) for token in self._neighbours(start, end)),
            depth=self._tokens[start].depth - self._depth_of(home, first),
            as_text=self._as_text,
        )
        in_file = len(self.occurrences(passage))
        return passage._replace(in_symbol=len(self.occurrences(passage, home)) if home else in_file, in_file=in_file)

    def words_on(self, lines: Sequence[int]) -> set[bytes]:
        """Return the names and keywords on some lines. Any copy of those lines has them all."""
        first, last = lines
        on_lines = (token.text for token in self._tokens if token.line and first <= token.line <= last)
        return {text for text in on_lines if re.fullmatch(rb"[A-Za-z_]\w+", text) and text != b"interface"}

    def occurrences(self, passage: Passage, home: Sequence[Span] | None = None) -> list[Span]:
        """Return the lines of each place that reads as a passage did.

        With `home`, only those in these spans count, and only at the passage's depth below the span's first line.
        No spans at all stand for the top level of the file.
        """
        found = []
        for start in self._starts.get(passage.head, ()):
            end = start + passage.size
            if not start < end <= len(self._tokens) or self._fingerprint(start, end) != passage.fingerprint:
                continue
            lines = [token.line for token in self._tokens[start:end] if token.line]
            if home and not any(first <= lines[0] <= last for first, last in home):
                continue
            if home is not None and self._tokens[start].depth - self._depth_of(home, lines[0]) != passage.depth:
                continue
            if self._stands_alone(passage, start, lines):
                found.append((min(lines), max(lines)))
        return found

    def _depth_of(self, home: Sequence[Span], line: int) -> int:
        """Return how deep the span around a line is itself indented."""
        for first, last in home:
            if first <= line <= last:
                return next((token.depth for token in self._tokens if token.line and token.line >= first), 0)
        return 0

    def _fingerprint(self, start: int, end: int) -> str:
        base = self._tokens[start].depth
        return fingerprint([b"%d %s" % (token.depth - base, token.text) for token in self._tokens[start:end]])

    def _stands_alone(self, passage: Passage, start: int, lines: Sequence[int]) -> bool:
        """Return whether a match fills its lines, or a formatter has joined it to what it stood next to before.

        Otherwise it is only a part of something new, as `a` is of `not a`.
        """
        sides = zip(self._neighbours(start, start + passage.size), (lines[0], lines[-1]), passage.edges, strict=False)
        return all(token.line != line or zlib.crc32(token.text) == edge for token, line, edge in sides)

    def _neighbours(self, start: int, end: int) -> tuple[Token, Token]:
        """Return the written tokens just before and just after a run of tokens."""

        def nearest(positions: range) -> Token:
            return next((self._tokens[at] for at in positions if self._tokens[at].line), Token(b"", None))

        return nearest(range(start - 1, -1, -1)), nearest(range(end, len(self._tokens)))


def _lines_as_tokens(source: bytes) -> list[Token]:
    lines = (Token(line.strip(), number) for number, line in enumerate(source.split(b"\n"), 1))
    return [token for token in lines if token.text]


def _essential(tokens: Sequence[Token], language: str, keeps: Collection[str]) -> list[Token]:
    """Return the written tokens, with brackets around each operation in place of the tree's other structure."""
    kept: list[Token] = []
    open_operations: list[bool] = []  # For each node that is open, whether it is an operation.
    counts_braces = language != "python"  # So that lines which are wrapped in an `if` stand deeper, as in Python.
    braces = 0
    for token in tokens:
        if counts_braces:
            braces -= token.text == b"}"
            token = Token(token.text, token.line, braces)
            braces += token.text == b"{"
        if token.line is not None:
            kept += [token._replace(text=text) for text in _spellings(token.text, language, keeps)]
        elif token.opens_a_node:
            open_operations.append(_is_operation(token.text))
            if open_operations[-1]:
                kept.append(token._replace(text=b"("))
        elif open_operations and open_operations.pop():
            kept.append(token._replace(text=b")"))
    return kept


@cache
def _is_operation(node_token: bytes) -> bool:
    return _OPERATION.search(node_token) is not None


def _spellings(text: bytes, language: str, keeps: Collection[str]) -> list[bytes]:
    """Return the tokens that stand for one in the essence."""
    if language == "go":
        return _SAME_MEANING.get(text, [text])
    if language == "json_keys":  # Its tokens are lines, and the last of a list has no comma.
        return [text.strip().removesuffix(b",")]
    if language in ("javascript", "typescript", "tsx") and "modifiers" not in keeps:
        return [text.removeprefix(b"#")]
    return [text]
