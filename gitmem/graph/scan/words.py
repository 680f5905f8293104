"""Languages whose imports are not followed: the symbols of the outline, and the words that look like uses."""

from __future__ import annotations

import re
from typing import NamedTuple

from gitmem.code.languages import language_of
from gitmem.code.reader import parse
from gitmem.graph.facts import UNKNOWN, Facts, Use

_DOUBLE_QUOTED = r'''"""[\s\S]*?"""|"(?:\\.|[^"\\\n])*+"'''
_SINGLE_QUOTED = r"'(?:\\.|[^'\\\n])*+'"
_CHARACTER = r"'\\?.'"
_SLASH_COMMENT = r"//.*|/\*[\s\S]*?(?:\*/|\Z)"
_HASH_COMMENT = r"(?<![$\w{])#.*"  # Not the `$#` or `${#name}` of a shell.
_PHP_HASH_COMMENT = r"#(?!\[).*"  # `#[` begins an attribute.
_IMPORT_LINE = r"^[ \t]*(?:import|using|use|package|#\s*include)\s.*"
_NOT_CODE = {
    "bash": (_HASH_COMMENT, _SINGLE_QUOTED),  # Double quotes hold commands.
    "ruby": (_HASH_COMMENT, _DOUBLE_QUOTED, _SINGLE_QUOTED),
    "php": (_SLASH_COMMENT, _PHP_HASH_COMMENT, _DOUBLE_QUOTED, _SINGLE_QUOTED, _IMPORT_LINE),
}
_NOT_CODE_ELSEWHERE = (_SLASH_COMMENT, _DOUBLE_QUOTED, _CHARACTER, _IMPORT_LINE)

_RUBY_ENDING = r"[?!](?![=\w])"  # As in `empty?`, but not `a!=b`.
_WORD_AND_PARENTHESIS = rf"\b([^\W\d]\w*(?:{_RUBY_ENDING})?)(\s*\()?"
_CALLS_WITHOUT_PARENTHESES = ("bash", "ruby")


class _Declarations(NamedTuple):
    definitions: dict[str, tuple[str, int]]
    names: set[tuple[str, int]]  # Each name with a line on which it is declared, which is no use of it.
    symbol_at: dict[int, str]  # The innermost symbol on each line.


def scan(path: str, source: bytes) -> Facts:
    """Return a file's facts. A use is a word that is called or capitalized, or any word in Ruby and the shell."""
    language = language_of(path).name
    lines = _code_lines(language, source)
    declared = _declarations(path, source, lines)
    lines_of_use: dict[tuple[str | None, str], list[int]] = {}
    for number, text in enumerate(lines, 1):
        for word, parenthesis in re.findall(_WORD_AND_PARENTHESIS, text):
            name = word if language == "ruby" else word.rstrip("?!")
            if (name, number) in declared.names:
                declared.names.remove((name, number))
            elif parenthesis or name[0].isupper() or language in _CALLS_WITHOUT_PARENTHESES:
                lines_of_use.setdefault((declared.symbol_at.get(number), name), []).append(number)
    # Each counts as a call of one name.
    uses: list[Use] = [
        (symbol, (UNKNOWN, (name,)), 1, True, numbers) for (symbol, name), numbers in lines_of_use.items()
    ]
    return Facts(declared.definitions, uses=uses)


def _code_lines(language: str, source: bytes) -> list[str]:
    """Return the lines of a file with its comments, strings and imports blanked out."""
    not_code = re.compile("|".join(_NOT_CODE.get(language, _NOT_CODE_ELSEWHERE)), re.MULTILINE)
    code = not_code.sub(lambda match: " " + "\n" * match.group().count("\n"), source.decode(errors="replace"))
    return code.split("\n")


def _declarations(path: str, source: bytes, lines: list[str]) -> _Declarations:
    spans = []
    for symbol in parse(path, source).symbols.values():
        spans += [(first, last, symbol) for first, last in symbol.spans]
    declared = _Declarations({}, set(), {})
    for first, last, symbol in sorted(spans, key=lambda span: (span[0], -span[1])):  # Outer ones first.
        own_name = symbol.name.rpartition(".")[2]
        numbered = enumerate(lines[first - 1 : last], first)
        name_line = next((number for number, text in numbered if own_name in text), first)
        declared.definitions.setdefault(symbol.name, (symbol.kind, name_line))
        declared.names.add((own_name, name_line))
        declared.symbol_at.update(dict.fromkeys(range(first, last + 1), symbol.name))
    return declared
