"""Finding a forbidden pattern in a file: with ast-grep where the file has a grammar, and else as literal text.

ast-grep matches nothing, silently, for a pattern that it has misread. So a pattern counts in a language only if it
matches its own example there.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from gitmem.code.checkout import has_word
from gitmem.code.languages import language_of
from gitmem.guards.grammars import COMPONENTS, Grammar, grammar_of, is_document
from gitmem.guards.imports import Import, imports_in
from gitmem.guards.readings import VARIABLE, has_error, imported_by, in_all_surroundings, parse, rules_for

if TYPE_CHECKING:
    from ast_grep_py import Rule, SgNode

_MOST_TOKENS = 200  # By which two places are compared.
_LAYOUT = r"""[\s'"`,;()]+"""  # What formatters add, drop and exchange.
_STATEMENT_KINDS = ("statement", "declaration", "definition", "item")
_MACRO = r"\b(\w+)!(?=\()|\bvec!(?=\[)"
_QUOTED = r"(?s:```.*?```|~~~.*?~~~)|`+[^`\n]+`+"
# From a word of warning to the end of its sentence.
_WARNS_OF = r"(?i:\b(?:never|avoid|remove|do not|don.t|instead of|rather than)\b)(?:[^.\n]|\.\S)*"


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
    return re.findall(r"\w+", re.sub(VARIABLE, " ", pattern))


def is_only_variables(pattern: str) -> bool:
    return not re.sub(VARIABLE, "", pattern).strip()


def without_layout(code: str) -> str:
    return re.sub(_LAYOUT, "", code)


class SourceFile:
    """A file's text, which is parsed at most once for all patterns."""

    def __init__(self, path: str, source: bytes) -> None:
        self.path = path
        self.grammar = grammar_of(path)
        self.text = source.decode(errors="replace")
        self.source = source

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @property
    def is_component(self) -> bool:
        return language_of(self.path).name in COMPONENTS

    @cached_property
    def is_code(self) -> bool:
        """Whether it is all code, in which nothing is matched as literal text."""
        return bool(self.grammar and self.grammar.is_strict and not self.is_component)

    @cached_property
    def root(self) -> SgNode:
        assert self.grammar
        if not self.is_component:
            return parse(self.text, self.grammar)
        from gitmem.code.markup import only_scripts

        return parse(only_scripts(self.source).decode(errors="replace"), self.grammar)

    @cached_property
    def trees(self) -> list[SgNode]:
        """Its tree. Rust's grammar leaves a macro's arguments unparsed, so a second tree has macros as calls."""
        if not self.grammar or self.grammar.name != "rust":
            return [self.root]
        as_calls = re.sub(_MACRO, lambda macro: (macro[1] or "").ljust(len(macro[0])), self.text)
        return [self.root] if as_calls == self.text else [self.root, parse(as_calls, self.grammar)]

    @cached_property
    def comments(self) -> list[range]:
        """The positions of the comments, in a file with a grammar."""
        spans = (node.range() for node in self.root.find_all(regex="^(#|/|--)") if "comment" in node.kind())
        return [range(span.start.index, span.end.index) for span in spans]


class Pattern:
    """One forbidden pattern. A comment that has `excuse`, which is its memory's short id, allows an exception."""

    def __init__(self, text: str, example: str, excuse: str = "") -> None:
        self.text = text
        self._example = example
        self._excuse = excuse
        self._words = words_of(text)
        self._rules: dict[Grammar, Rule | Import | None] = {}

    def may_be_in(self, file: SourceFile) -> bool:
        if not all(word in file.text for word in self._words):
            return False
        return not file.is_code or all(has_word(file.source, word) for word in self._words)

    def places_in(self, file: SourceFile, beside: Sequence[Grammar] | None = None) -> list[Place]:
        """Return where a file has the pattern, but for the exceptions that its comments allow.

        `beside` has the languages of a guard's code, if it reaches a file of text only by the way.
        """
        if not self.may_be_in(file) or (beside is not None and self._is_only_for_code(beside)):
            return []
        rule = self.rule_in(file.grammar) if file.grammar else None
        if rule:
            matches = _matches(rule, file)
            excused = self._excused_lines(file) if matches else set()
            return [place for node, place in matches if excused.isdisjoint(_lines_that_excuse(node))]
        if not self.is_in_example_as_text() or file.is_code:
            return []
        return list(self._literal_places(file, may_be_mentioned=beside is not None and is_document(file.path)))

    def _is_only_for_code(self, languages: Sequence[Grammar]) -> bool:
        """Return whether it is one plain word that its example has as code. A README has `any` in another sense."""
        is_a_word_of_its_example = re.fullmatch(r"[a-z]+", self.text) and self.text != self._example
        return bool(is_a_word_of_its_example) and any(map(self.is_code_of, languages))

    def rule_in(self, grammar: Grammar) -> Rule | Import | None:
        """Return what to look for in a language, or None if the pattern does not match its example there."""
        if grammar not in self._rules:
            self._rules[grammar] = self._new_rule(grammar)
        return self._rules[grammar]

    def _new_rule(self, grammar: Grammar) -> Rule | Import | None:
        if len(imported := imported_by(self.text, grammar)) == 1:
            in_example = imports_in(parse(f"{self._example};", grammar), grammar)
            return imported[0] if any(map(imported[0].forbids, in_example)) else None
        rules, examples = list(rules_for(self.text, grammar)), in_all_surroundings(self._example, grammar)
        if grammar.is_strict and self.text.isidentifier():
            # A single word has the role that it has in the example: `any` as a type is not the one of `Promise.any`.
            valid = [example for example in examples if not has_error(example)]
            rules = [rule for rule in rules if any(example.find({"rule": rule}) for example in valid)]
            return {"any": rules} if rules else None
        rule: Rule = {"any": rules}
        return rule if rules and any(example.find({"rule": rule}) for example in examples) else None

    def is_in_example_as_text(self) -> bool:
        return self.text in self._example

    def is_code_of(self, grammar: Grammar) -> bool:
        """Return whether it works in a language, and not merely because the parser makes something of broken code."""
        if not self.rule_in(grammar):
            return False
        as_code = in_all_surroundings(re.sub(VARIABLE, "V", self.text), grammar)
        return self.example_is_code_of(grammar) or not all(map(has_error, as_code))

    def example_is_code_of(self, grammar: Grammar) -> bool:
        return not all(map(has_error, in_all_surroundings(self._example, grammar)))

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

    def _literal_places(self, file: SourceFile, *, may_be_mentioned: bool) -> Iterator[Place]:
        """Yield where a file has the pattern as text. A document may quote it or warn of it, which does not count."""
        passed_over = file.comments if file.grammar else []
        if may_be_mentioned:
            passed_over = [range(*found.span()) for found in re.finditer(f"{_QUOTED}|{_WARNS_OF}", file.text)]
        line, counted = 1, 0
        for found in re.finditer(re.escape(self.text), file.text):
            if any(found.start() in span[1:] for span in passed_over):
                continue
            line += file.text.count("\n", counted, found.start())
            counted = found.start()
            last = line + self.text.count("\n")
            above = [text for text in file.lines[max(line - 2, 0) : line - 1] if self.text not in text]
            if not (self._excuse and any(self._excuse in text for text in (*above, *file.lines[line - 1 : last]))):
                yield Place(file.path, line, last, self.text)


# From a match to a place


def _matches(rule: Rule | Import, file: SourceFile) -> list[tuple[SgNode, Place]]:
    """Return each match in a file once, in order."""
    if isinstance(rule, Import):
        assert file.grammar
        imports = filter(rule.forbids, imports_in(file.root, file.grammar))
        return [(one.node, _place(file.path, one.node)._replace(essence=" ".join(one.parts))) for one in imports]
    nodes: dict[tuple[int, int], SgNode] = {}
    for tree in file.trees:
        for node in tree.find_all({"rule": rule}):  # A statement may match both with its semicolon and without.
            nodes.setdefault((node.range().start.index, len(node.text().removesuffix(";"))), node)
    return [(node, _place(file.path, node)) for _, node in sorted(nodes.items(), key=lambda item: item[0])]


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
