"""From a pattern's text to ast-grep's rules: one for each way in which the same code is spelled or parsed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from gitmem.guards.grammars import HOLE, SCRIPTS, Grammar
from gitmem.guards.imports import Import, imports_in

if TYPE_CHECKING:
    from ast_grep_py import Rule, SgNode

VARIABLE = r"\$\$\$[A-Z_0-9]*|\$\$?[A-Z_][A-Z_0-9]*"  # $A, $_ or $$$ARGS
_SWAP_QUOTES = str.maketrans("'\"", "\"'")
# ast-grep lets `$$$` stand for nothing, but still wants the comma beside it.
_OTHERS_BEFORE, _OTHERS_AFTER = r"\$\$\$\w*\s*,\s*", r",\s*\$\$\$\w*"


@lru_cache(maxsize=64)
def parse(code: str, grammar: Grammar) -> SgNode:
    from ast_grep_py import SgRoot

    return SgRoot(code, grammar.name).root()


def has_error(root: SgNode) -> bool:
    return root.kind() == "ERROR" or root.find(kind="ERROR") is not None


def in_all_surroundings(code: str, grammar: Grammar) -> Iterator[SgNode]:
    """Yield a piece of code as it is parsed alone, and in each of a language's surroundings."""
    for surrounding in (HOLE, *grammar.surroundings):
        if "=" in code or not surrounding.startswith("<"):  # Any words would pass for the attributes of a JSX tag.
            yield parse(surrounding.replace(HOLE, code), grammar)


def imported_by(pattern: str, grammar: Grammar) -> list[Import]:
    """Return the names that a pattern imports, if it is nothing but an import with no variable for a name."""
    code = re.sub(_OTHERS_AFTER, "", re.sub(_OTHERS_BEFORE, "", pattern)).removesuffix(";")
    if not re.match(r"(import|from|use)\b", code) or re.search(VARIABLE, code):
        return []
    root = parse(f"{code};", grammar)
    is_one_statement = sum(child.is_named() for child in root.children()) == 1
    return imports_in(root, grammar) if is_one_statement and not has_error(root) else []


def rules_for(pattern: str, grammar: Grammar) -> Iterator[Rule]:
    """Yield a rule for each way in which a pattern is one piece of valid code."""
    if comment := _as_a_comment(pattern, grammar):
        yield comment
        return
    for spelling in _spellings(pattern, grammar):
        alone: Rule = {"pattern": spelling}
        if _is_accepted(alone, grammar):
            yield alone
            yield from _without_semicolon(spelling, grammar)
        by_kind = {_kind_in(one, spelling, grammar): one for one in reversed(grammar.surroundings)}
        for kind, surrounding in by_kind.items():
            context = surrounding.replace(HOLE, spelling)
            placed: Rule = {"pattern": {"context": context, "selector": kind, "strictness": "smart"}}
            if kind and _is_accepted(placed, grammar):
                yield placed


def _as_a_comment(pattern: str, grammar: Grammar) -> Rule | None:
    """Return a rule for the comments that hold a pattern such as `// @ts-ignore`, whatever else they say."""
    if not pattern.startswith(("#", "/", "--")):
        return None
    nodes = parse(pattern, grammar).children()
    if len(nodes) != 1 or "comment" not in nodes[0].kind():
        return None
    return {"kind": nodes[0].kind(), "regex": ".*".join(map(re.escape, re.split(VARIABLE, pattern)))}


def _without_semicolon(pattern: str, grammar: Grammar) -> Iterator[Rule]:
    """Yield a rule for the same statement in a project that leaves semicolons out."""
    if grammar.name in SCRIPTS and pattern.endswith(";"):
        kind = parse(re.sub(VARIABLE, "V", pattern), grammar).children()[0].kind()
        rule: Rule = {"pattern": {"context": pattern[:-1], "selector": kind, "strictness": "smart"}}
        if _is_accepted(rule, grammar):
            yield rule


def _spellings(pattern: str, grammar: Grammar) -> list[str]:
    spellings = [pattern]
    if grammar.has_two_quotes and ("'" in pattern) != ('"' in pattern):
        spellings.append(pattern.translate(_SWAP_QUOTES))
    for old, new in ((_OTHERS_BEFORE, ""), (_OTHERS_AFTER, ""), *grammar.respellings):
        spellings = list(dict.fromkeys([*spellings, *(re.sub(old, new, one, count=1) for one in spellings)]))
    return spellings


def _is_accepted(rule: Rule, grammar: Grammar) -> bool:
    try:
        parse("", grammar).find({"rule": rule})
    except RuntimeError:  # It is several pieces of code, or none.
        return False
    return True


def _kind_in(surrounding: str, pattern: str, grammar: Grammar) -> str | None:
    """Return the kind of node that a pattern is in some surroundings, or None if it is no single node there."""
    code = re.sub(VARIABLE, "V", pattern)
    root = parse(surrounding.replace(HOLE, code), grammar)
    if has_error(root):
        return None
    start = surrounding.index(HOLE)
    kind, node = None, root
    while around := [one for one in node.children() if one.range().start.index <= start < one.range().end.index]:
        node = around[0]
        if node.is_named() and node.range().start.index == start and node.text().rstrip() in (code, f"{code};"):
            kind = node.kind()
    first = root.find(kind=kind) if kind else None  # ast-grep takes the first of that kind.
    return kind if first and first.range().start.index == start else None
