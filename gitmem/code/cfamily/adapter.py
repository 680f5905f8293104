"""An adapter whose fingerprints come from a file's words, so that they hold where its grammar fails.

Macros and conditionals defeat the grammars in many real files, and how a parser recovers depends on layout.
The parser is therefore given a skeleton: the words of the code, evenly spaced, without comments or directives.
It says only where the definitions are and which parentheses are redundant.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from tree_sitter import Node

from gitmem.code.cfamily.lexer import Lexer, Word, WordKind
from gitmem.code.cfamily.macros import NUMBER_STAND_IN, STATEMENT_BOUNDARIES
from gitmem.code.cfamily.parentheses import is_redundant
from gitmem.code.cfamily.preprocessor import DEPTH, Preprocessed
from gitmem.code.outline import Aside, Outline, SymbolDraft, SymbolKind, Token, fingerprint, inside_any
from gitmem.code.syntax import Definition, FindDefinitions, SyntaxAdapter, line_finder

FindAnnotations = Callable[[Sequence[bytes]], Collection[int]]  # From the words of code, to the positions to hide.

_STAND_INS: dict[WordKind, bytes] = {
    "string": b'""',
    "raw": b'""',
    "number": NUMBER_STAND_IN,
    "character": NUMBER_STAND_IN,
}
_ACCESS_LABELS = (b"public", b"protected", b"private", b"slots", b"signals", b"Q_SLOTS", b"Q_SIGNALS")
_MACRO_PARAMETERS = b"#("  # Stands for the parenthesis in `#define F(x)`, to tell it from the one in `#define F (x)`.


class _WordRange(NamedTuple):
    """A definition, by the positions of its first and last word."""

    first: int
    last: int
    name: str
    kind: SymbolKind


class WordAdapter(SyntaxAdapter):
    """Compares words. A language with macros gives `annotations`, which picks the words to keep from the parser."""

    def __init__(
        self,
        grammar: Callable[[], object],
        definitions: FindDefinitions,
        lexer: Lexer,
        annotations: FindAnnotations | None = None,
    ) -> None:
        super().__init__(grammar, definitions, rules={})
        self._lexer = lexer
        self._annotations = annotations

    def outline(self, source: bytes, scheme: str) -> Outline:
        file = self._read(source)
        line_of = line_finder(source)
        ranges = [file.range_of(definition) for definition in self._definitions(file.root)]
        if self._annotations:
            ranges += file.macros()

        drafts: dict[str, SymbolDraft] = {}
        for first, last, name, kind in sorted(ranges):
            draft = drafts.setdefault(name, SymbolDraft(kind, [], []))
            span = (line_of(file.words[first].start), line_of(file.words[last].end - 1))
            if not draft.spans or draft.spans[-1] != span:
                draft.spans.append(span)
            draft.tokens.extend(file.preprocessed.conditions[first])
            draft.tokens.extend(file.texts(first, last))
        symbols = {name: draft.finish(name) for name, draft in drafts.items()}
        whole = file.texts(0, len(file.words) - 1)
        return Outline(self._with_grammar(scheme), fingerprint(whole), len(whole), symbols, broken=file.root.has_error)

    def tokens(self, source: bytes, ignored: Sequence[Aside] = ()) -> list[Token]:
        file = self._read(source)
        line_of, is_ignored = line_finder(source), inside_any(ignored)
        words = (word for at, word in enumerate(file.words) if at not in file.optional)
        return [Token(word.text, line_of(word.start)) for word in words if not is_ignored(word.start, word.end)]

    def _read(self, source: bytes) -> _LexedFile:
        return _LexedFile(self._lexer.words(source), self.parse, self._annotations)


class _LexedFile:
    """A file's words, and the tree of its skeleton.

    A position counts all the words. An index counts only the words of the skeleton, and stays inside this class.
    """

    def __init__(self, words: list[Word], parse: Callable[[bytes], Node], annotations: FindAnnotations | None) -> None:
        self.words = words
        self.preprocessed = Preprocessed(words)
        self._mark_macro_parameters()
        self._positions = self.preprocessed.code  # By index.
        self._code = [_STAND_INS.get(words[at].kind, words[at].text) for at in self._positions]
        hidden = annotations(self._code) if annotations else ()
        pieces = list(_spaced(self._code, hidden))
        self._offsets = [0, *accumulate(map(len, pieces))]  # Where each word starts in the skeleton.
        skeleton = b"".join(pieces)
        self.root = parse(skeleton)
        optional = self._optional(macros=annotations is not None, deduced=b"decltype ( auto )" in skeleton)
        self.optional = {self._positions[index] for index in optional}  # The positions of words that mean nothing.

    def texts(self, first: int, last: int) -> list[bytes]:
        """Return the words that count, from one position to another."""
        return [self.words[at].text for at in range(first, last + 1) if at not in self.optional]

    def macros(self) -> Iterator[_WordRange]:
        """Yield each `#define`."""
        for macro in self.preprocessed.macros:
            name, after = self.words[macro.name_at], self.words[macro.name_at + 1]
            kind: SymbolKind = "function" if after.text == _MACRO_PARAMETERS else "constant"
            yield _WordRange(macro.first, macro.last, name.text.decode(errors="replace"), kind)

    def range_of(self, definition: Definition) -> _WordRange:
        """Return a definition's words. A confused parser cuts definitions short, so they grow to whole statements."""
        first_index, _ = self._bounds(definition.nodes[0])
        _, last_index = self._bounds(definition.nodes[-1])
        # In C, attributes may follow the closing brace of a type.
        needs_semicolon = definition.kind == "constant" or definition.nodes[-1].type.endswith("_specifier")
        first_index = self._statement_start(first_index)
        last_index = self._statement_end(first_index, last_index, ends=(b";",) if needs_semicolon else (b";", b"}"))
        first = self._positions[first_index]
        return _WordRange(first, self._last_in_any_branch(first, last_index), definition.name, definition.kind)

    def _mark_macro_parameters(self) -> None:
        for macro in self.preprocessed.macros:
            name, after = self.words[macro.name_at], self.words[macro.name_at + 1]
            if after.text == b"(" and after.start == name.end:
                self.words[macro.name_at + 1] = after._replace(text=_MACRO_PARAMETERS)

    def _statement_start(self, index: int) -> int:
        """Return the index at which the statement around a word starts."""
        code = self._code
        while index and code[index - 1] not in STATEMENT_BOUNDARIES:
            if code[index - 1] == b":" and code[index - 2] in _ACCESS_LABELS:
                break
            index -= 1
        return index

    def _statement_end(self, first: int, last: int, ends: Collection[bytes]) -> int:
        """Return the index, from `last` on, at which the brackets since `first` are closed and one of `ends` stands."""
        code = self._code
        depth = sum(DEPTH.get(text, 0) for text in code[first : last + 1])
        while last + 1 < len(code) and depth >= 0:
            if depth == 0 and code[last] in ends and not _continues_after_brace(code, last):
                break
            last += 1
            depth += DEPTH.get(code[last], 0)
        return last

    def _last_in_any_branch(self, first: int, last_index: int) -> int:
        """Return the position of the last word of a definition that starts at the position `first`.

        A definition that ends inside a conditional also ends in the branches that the parser did not see.
        """
        conditions = self.preprocessed.conditions
        last = self._positions[last_index]
        if len(conditions[last]) <= len(conditions[first]):
            return last
        next_seen = self._positions[last_index + 1] if last_index + 1 < len(self._positions) else len(self.words)
        return max(at for at in range(last, next_seen) if not self.words[at].directive)

    def _bounds(self, node: Node) -> tuple[int, int]:
        """Return the indexes of a node's first and last word."""
        first = bisect_left(self._offsets, node.start_byte + 1) - 1
        last = min(bisect_left(self._offsets, node.end_byte), len(self._code)) - 1
        return min(first, last), last

    def _optional(self, *, macros: bool, deduced: bool) -> Iterator[int]:
        """Yield the indexes of trailing commas, redundant parentheses and needless semicolons.

        With `deduced`, the file has `decltype(auto)`, for which `(a)` is a reference and `a` is not.
        """
        for index, (text, following) in enumerate(pairwise(self._code)):
            if text == b"," and following in (b"}", b";"):
                yield index
        stack = [self.root]
        while stack:
            node = stack.pop()
            stack += node.named_children
            if node.type == "parenthesized_expression" and not deduced and is_redundant(node, macros=macros):
                yield from self._bounds(node)
            elif node.type == "enum_body_declarations" and node.child_count == 1:  # Java's `enum E { A; }`.
                semicolon, _ = self._bounds(node)
                yield semicolon
            elif node.type in ("function_definition", "method_declaration") and not node.has_error:
                _, last = self._bounds(node)
                if self._code[last : last + 2] == [b"}", b";"]:
                    yield last + 1


def _continues_after_brace(code: Sequence[bytes], index: int) -> bool:
    """Return whether a word is a brace that closes a member's initialiser or a `try`, and so not the function."""
    return code[index] == b"}" and code[index + 1] in (b",", b"{", b"catch")


def _spaced(code: Sequence[bytes], hidden: Collection[int]) -> Iterator[bytes]:
    """Yield each word as the skeleton has it, with the space that follows."""
    for index, (text, following) in enumerate(pairwise([*code, b""])):
        if index in hidden:
            yield b" "
        elif (text == following and text in (b">", b"[", b"]")) or text + following in (b"()", b"[]"):
            yield text  # The grammars read some of these pairs as one token.
        elif text in STATEMENT_BOUNDARIES:
            yield text + b"\n"
        else:
            yield text + b" "
