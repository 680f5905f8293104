"""An adapter whose fingerprints come from a file's words, so that they hold where its grammar fails.

Macros and conditionals defeat the grammars in many real files, and how a parser recovers depends on layout.
The parser is therefore given a skeleton: the words of the code, evenly spaced, without comments or directives.
It says only where the definitions are and which parentheses are redundant.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import accumulate

from tree_sitter import Node

from gitmem.code.cfamily.lexer import Lexer, Word
from gitmem.code.cfamily.parentheses import is_redundant
from gitmem.code.cfamily.preprocessor import DEPTH, Preprocessed
from gitmem.code.outline import Outline, Token, fingerprint, symbol
from gitmem.code.syntax import Definition, SyntaxAdapter, line_finder

Noise = Callable[[Sequence[bytes]], Collection[int]]

_STAND_INS = {"string": b'""', "raw": b'""', "number": b"0", "character": b"0"}
_LABELS = (b"public", b"protected", b"private", b"slots", b"signals", b"Q_SLOTS", b"Q_SIGNALS")


class WordAdapter(SyntaxAdapter):
    """A language with macros gives `noise`, which picks the words to keep from the parser."""

    def __init__(
        self,
        grammar: Callable[[], object],
        definitions: Callable[[Node], Iterable[Definition]],
        lexer: Lexer,
        noise: Noise | None = None,
    ) -> None:
        super().__init__(grammar, definitions, {})
        self._lexer = lexer
        self._noise = noise

    def outline(self, source: bytes, scheme: str) -> Outline:
        file, line_of = self._read(source), line_finder(source)
        found = [(*file.extent(nodes, kind), name, kind) for name, kind, nodes, _ in self._definitions(file.root)]
        merged: dict[str, tuple[str, list[tuple[int, int]], list[bytes]]] = {}
        for first, last, name, kind in sorted([*found, *(file.macros() if self._noise else ())]):
            _, spans, tokens = merged.setdefault(name, (kind, [], []))
            span = (line_of(file.words[first].start), line_of(file.words[last].end - 1))
            spans += [span] * (span not in spans[-1:])
            tokens += [*file.preprocessed.conditions[first], *file.texts(first, last)]
        symbols = {name: symbol(name, *rest) for name, rest in merged.items()}
        whole = file.texts(0, len(file.words) - 1)
        grammar = f"{self._language.node_kind_count}.{self._language.parse_state_count}"
        return Outline(f"{scheme}/{grammar}", fingerprint(whole), len(whole), symbols, file.root.has_error)

    def tokens(self, source: bytes) -> list[Token]:
        file, line_of = self._read(source), line_finder(source)
        return [Token(word.text, line_of(word.start)) for at, word in enumerate(file.words) if at not in file.optional]

    def _read(self, source: bytes) -> _File:
        return _File(self._lexer.words(source), self.parse, self._noise)


class _File:
    def __init__(self, words: list[Word], parse: Callable[[bytes], Node], noise: Noise | None) -> None:
        self.preprocessed = Preprocessed(words)
        self.words = words
        for first, _ in self.preprocessed.macros:
            name, after = words[first + 2 : first + 4]
            if after.text == b"(" and after.start == name.end:  # A space here would make it a constant.
                words[first + 3] = after._replace(text=b"#(")
        self._code = [_STAND_INS.get(words[at].sort, words[at].text) for at in self.preprocessed.code]
        pieces = list(_spaced(self._code, noise(self._code) if noise else ()))
        self._starts = [0, *accumulate(map(len, pieces))]
        skeleton = b"".join(pieces)
        self.root = parse(skeleton)
        optional = self._optional(macros=noise is not None, deduced=b"decltype ( auto )" in skeleton)
        self.optional = {self.preprocessed.code[at] for at in optional}

    def texts(self, first: int, last: int) -> list[bytes]:
        return [self.words[at].text for at in range(first, last + 1) if at not in self.optional]

    def macros(self) -> Iterator[tuple[int, int, str, str]]:
        for first, last in self.preprocessed.macros:
            name, after = self.words[first + 2 : first + 4]
            yield first, last, name.text.decode(errors="replace"), "function" if after.text == b"#(" else "constant"

    def extent(self, nodes: Sequence[Node], kind: str) -> tuple[int, int]:
        """The first and last word. A confused parser cuts definitions short, so they grow to whole statements."""
        code = self._code
        first, last = self._bounds(nodes[0])[0], self._bounds(nodes[-1])[1]
        while first and code[first - 1] not in (b";", b"{", b"}"):
            if code[first - 1] == b":" and code[first - 2] in _LABELS:
                break
            first -= 1
        depth = sum(DEPTH.get(text, 0) for text in code[first : last + 1])
        # In C, attributes may follow the closing brace of a type.
        ends = (b";",) if kind == "constant" or nodes[-1].type.endswith("_specifier") else (b";", b"}")
        while last + 1 < len(code) and depth >= 0 and (depth or code[last] not in ends or _goes_on(code, last)):
            last += 1
            depth += DEPTH.get(code[last], 0)
        return self.preprocessed.code[first], self._with_other_branches(self.preprocessed.code[first], last)

    def _with_other_branches(self, first: int, last: int) -> int:
        """A definition that ends inside a conditional also ends in the branches that the parser did not see."""
        code, conditions = self.preprocessed.code, self.preprocessed.conditions
        if len(conditions[code[last]]) <= len(conditions[first]):
            return code[last]
        unseen = range(code[last], code[last + 1] if last + 1 < len(code) else len(self.words))
        return max(at for at in unseen if not self.words[at].directive)

    def _bounds(self, node: Node) -> tuple[int, int]:
        last = min(bisect_left(self._starts, node.end_byte), len(self._code)) - 1
        return min(bisect_left(self._starts, node.start_byte + 1) - 1, last), last

    def _optional(self, *, macros: bool, deduced: bool) -> Iterator[int]:
        """With `deduced`, the file has `decltype(auto)`, for which `(a)` is a reference and `a` is not."""
        code = self._code
        yield from (at for at in range(len(code) - 1) if code[at] == b"," and code[at + 1] in (b"}", b";"))
        stack = [self.root]
        while stack:
            node = stack.pop()
            stack += node.named_children
            if node.type == "parenthesized_expression" and not deduced and is_redundant(node, macros=macros):
                yield from self._bounds(node)
            elif node.type == "enum_body_declarations" and node.child_count == 1:
                yield self._bounds(node)[0]
            elif node.type in ("function_definition", "method_declaration") and not node.has_error:
                after = self._bounds(node)[1] + 1
                if code[after - 1 : after + 1] == [b"}", b";"]:
                    yield after


def _goes_on(code: Sequence[bytes], at: int) -> bool:
    """A brace does not end a function if it closes a member's initialiser or a `try`."""
    return code[at] == b"}" and code[at + 1] in (b",", b"{", b"catch")


def _spaced(code: Sequence[bytes], hidden: Collection[int]) -> Iterator[bytes]:
    for at, text in enumerate(code):
        following = code[at + 1] if at + 1 < len(code) else b""
        if at in hidden:
            yield b" "
        elif (text == following and text in (b">", b"[", b"]")) or text + following in (b"()", b"[]"):
            yield text  # The grammars read some of these pairs as one token.
        else:
            yield text + (b"\n" if text in (b";", b"{", b"}") else b" ")
