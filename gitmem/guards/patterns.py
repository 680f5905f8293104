"""Finding a forbidden pattern in a file: with ast-grep where the file has a grammar, and else as literal text.

ast-grep matches nothing, silently, for a pattern that it has misread. So a pattern counts in a language only if it
matches its own example there.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from gitmem.code.languages import language_of
from gitmem.guards.grammars import COMPONENTS, HOLE, Grammar, grammar_of

if TYPE_CHECKING:
    from ast_grep_py import Rule, SgNode

_VARIABLE = r"\$\$\$[A-Z_0-9]*|\$\$?[A-Z_][A-Z_0-9]*"  # $A, $_ or $$$ARGS
_MOST_TOKENS = 200  # By which two places are compared.
_SWAP_QUOTES = str.maketrans("'\"", "\"'")
_LAYOUT = r"""[\s'"`,;()]+"""  # What formatters add, drop and exchange.
_STATEMENT_KINDS = ("statement", "declaration", "definition", "item")


class Place(NamedTuple):
    """Where a pattern stands in a file. Lines count from 1."""

    path: str
    line: int
    last_line: int
    essence: str  # The code without layout and comments.
    owner: str = ""  # The name of the function or class around it.
    is_one_token: bool = True  # Then its essence does not tell it from any other.


def words_of(pattern: str) -> list[str]:
    """Return the words that a file must have to hold a pattern. Looking for them spares parsing most files."""
    return re.findall(r"\w+", re.sub(_VARIABLE, " ", pattern))


def has_variables(pattern: str) -> bool:
    return re.search(_VARIABLE, pattern) is not None


def is_only_variables(pattern: str) -> bool:
    return not re.sub(_VARIABLE, "", pattern).strip()


def without_layout(code: str) -> str:
    return re.sub(_LAYOUT, "", code)


class SourceFile:
    """A file's text, which is parsed at most once for all patterns."""

    def __init__(self, path: str, source: bytes) -> None:
        self.path = path
        self.grammar = grammar_of(path)
        self.text = source.decode(errors="replace")
        self._source = source

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @property
    def is_component(self) -> bool:
        return language_of(self.path).name in COMPONENTS

    @cached_property
    def root(self) -> SgNode:
        assert self.grammar
        if not self.is_component:
            return _parse(self.text, self.grammar)
        from gitmem.code.markup import only_scripts

        return _parse(only_scripts(self._source).decode(errors="replace"), self.grammar)


class Pattern:
    """One forbidden pattern. A comment that has `excuse`, which is its memory's short id, allows an exception."""

    def __init__(self, text: str, example: str, excuse: str = "") -> None:
        self.text = text
        self._example = example
        self._excuse = excuse
        self._words = words_of(text)
        self._rules: dict[Grammar, Rule | None] = {}

    def may_be_in(self, file: SourceFile) -> bool:
        return all(word in file.text for word in self._words)

    def places_in(self, file: SourceFile) -> list[Place]:
        """Return where a file has the pattern, but for the exceptions that its comments allow."""
        if not self.may_be_in(file):
            return []
        rule = self.rule_in(file.grammar) if file.grammar else None
        if rule:
            nodes = file.root.find_all({"rule": rule})
            excused = self._excused_lines(file) if nodes else set()
            return [_place(file.path, node) for node in nodes if excused.isdisjoint(_lines_that_excuse(node))]
        if file.grammar and file.grammar.is_strict and not file.is_component:
            return []
        return list(self._literal_places(file))

    def rule_in(self, grammar: Grammar) -> Rule | None:
        """Return the rule for ast-grep in a language, or None if the pattern does not match its example there."""
        if grammar not in self._rules:
            readings = list(_readings(self.text, grammar))
            rule: Rule = {"any": readings}
            examples = (_parse(code, grammar) for code in _in_all_surroundings(self._example, grammar))
            self._rules[grammar] = rule if readings and any(one.find({"rule": rule}) for one in examples) else None
        return self._rules[grammar]

    def is_in_example_as_text(self) -> bool:
        return self.text in self._example

    def example_is_code_of(self, grammar: Grammar) -> bool:
        return any(not _has_error(_parse(code, grammar)) for code in _in_all_surroundings(self._example, grammar))

    def _excused_lines(self, file: SourceFile) -> set[int]:
        """Return the lines on which a comment names the memory, and the line below one that stands alone."""
        if not self._excuse or self._excuse not in file.text:
            return set()
        lines = set()
        for node in file.root.find_all(regex=self._excuse):  # An id is only hexadecimal digits.
            if "comment" in node.kind():
                start = node.range().start
                last = start.line + node.text().rstrip().count("\n")
                lines.add(start.line + 1)
                if not file.lines[start.line][: start.column].strip(" \t{"):
                    lines.add(_next_line_of_code(node, last) + 1)
        return lines

    def _literal_places(self, file: SourceFile) -> Iterator[Place]:
        line, counted = 1, 0
        for found in re.finditer(re.escape(self.text), file.text):
            line += file.text.count("\n", counted, found.start())
            counted = found.start()
            last = line + self.text.count("\n")
            above = [text for text in file.lines[max(line - 2, 0) : line - 1] if self.text not in text]
            if not (self._excuse and any(self._excuse in text for text in (*above, *file.lines[line - 1 : last]))):
                yield Place(file.path, line, last, self.text)


# From a pattern's text to rules


@lru_cache(maxsize=64)
def _parse(code: str, grammar: Grammar) -> SgNode:
    from ast_grep_py import SgRoot

    return SgRoot(code, grammar.name).root()


def _has_error(root: SgNode) -> bool:
    return root.kind() == "ERROR" or root.find(kind="ERROR") is not None


def _in_all_surroundings(code: str, grammar: Grammar) -> Iterator[str]:
    yield code
    yield from (surrounding.replace(HOLE, code) for surrounding in grammar.surroundings)


def _readings(text: str, grammar: Grammar) -> Iterator[Rule]:
    """Yield a rule for each way in which a pattern is one piece of valid code."""
    has_one_kind_of_quotes = ("'" in text) != ('"' in text)
    for spelling in (
        [text, text.translate(_SWAP_QUOTES)] if grammar.has_two_quotes and has_one_kind_of_quotes else [text]
    ):
        alone: Rule = {"pattern": spelling}
        if _is_accepted(alone, grammar):
            yield alone
        for surrounding in grammar.surroundings:
            kind = _kind_in(surrounding, spelling, grammar)
            context = surrounding.replace(HOLE, spelling)
            placed: Rule = {"pattern": {"context": context, "selector": kind, "strictness": "smart"}}
            if kind and _is_accepted(placed, grammar):
                yield placed


def _is_accepted(rule: Rule, grammar: Grammar) -> bool:
    try:
        _parse("", grammar).find({"rule": rule})
    except RuntimeError:  # It is several pieces of code, or none.
        return False
    return True


def _kind_in(surrounding: str, pattern: str, grammar: Grammar) -> str | None:
    """Return the kind of node that a pattern is in some surroundings, or None if it is no single node there."""
    code = re.sub(_VARIABLE, "V", pattern)
    root = _parse(surrounding.replace(HOLE, code), grammar)
    if _has_error(root):
        return None
    start = surrounding.index(HOLE)
    kind, node = None, root
    while around := [one for one in node.children() if one.range().start.index <= start < one.range().end.index]:
        node = around[0]
        if node.is_named() and node.range().start.index == start and node.text().rstrip() in (code, f"{code};"):
            kind = node.kind()
    first = root.find(kind=kind) if kind else None  # ast-grep takes the first of that kind.
    return kind if first and first.range().start.index == start else None


# From a match to a place


def _place(path: str, node: SgNode) -> Place:
    tokens = list(islice(_tokens(node), _MOST_TOKENS))
    span = node.range()
    return Place(
        path, span.start.line + 1, span.end.line + 1, without_layout("".join(tokens)), _owner(node), len(tokens) < 2
    )


def _tokens(node: SgNode) -> Iterator[str]:
    stack = [node]
    while stack:
        node = stack.pop()
        if "comment" in node.kind():
            continue
        if node.is_leaf() or "string" in node.kind():
            yield node.text()
        else:
            stack += reversed(node.children())


def _above(node: SgNode) -> Iterator[SgNode]:
    """Yield a node's nearest ancestors."""
    for _ in range(_MOST_TOKENS):
        parent = node.parent()
        if parent is None:
            return
        yield (node := parent)


def _owner(node: SgNode) -> str:
    definitions = (one for one in _above(node) if re.search("function|method|class", one.kind()))
    names = (one.field("name") for one in definitions if one.field("body"))
    return next((name.text() for name in names if name), "")


def _lines_that_excuse(node: SgNode) -> set[int]:
    """Return the lines on which a comment is about a match: its first and last, and the first of its statement."""
    statement = next((one for one in (node, *_above(node)) if one.kind().endswith(_STATEMENT_KINDS)), node)
    span = node.range()
    return {span.start.line + 1, span.end.line + 1, statement.range().start.line + 1}


def _next_line_of_code(comment: SgNode, last: int) -> int:
    """Return the line below a comment and those that go on from it. Here lines count from 0."""
    while (following := comment.next()) and "comment" in following.kind() and following.range().start.line == last + 1:
        comment, last = following, last + 1 + following.text().rstrip().count("\n")
    return last + 1
