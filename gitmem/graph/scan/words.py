"""Languages whose imports are not followed: the symbols of the outline, and the words that look like uses."""

from __future__ import annotations

import re

from gitmem.code.languages import language_of
from gitmem.code.reader import parse
from gitmem.graph.facts import UNKNOWN, Facts, Use

_STRING = r'''"""[\s\S]*?"""|"(?:\\.|[^"\\\n])*+"'''
_QUOTED = r"'(?:\\.|[^'\\\n])*+'"
_SLASHES = r"//.*|/\*[\s\S]*?(?:\*/|\Z)"
_HASH = r"(?<![$\w{])#.*"
_IMPORT = r"^[ \t]*(?:import|using|use|package|#\s*include)\s.*"
_NOT_CODE = {
    "bash": f"{_HASH}|{_QUOTED}",  # Double quotes hold commands.
    "ruby": f"{_HASH}|{_STRING}|{_QUOTED}",
    "php": f"{_SLASHES}|#(?!\\[).*|{_STRING}|{_QUOTED}|{_IMPORT}",
}
_OTHERS = rf"{_SLASHES}|{_STRING}|'\\?.'|{_IMPORT}"
_WITHOUT_PARENTHESES = ("bash", "ruby")


def scan(path: str, source: bytes) -> Facts:
    language = language_of(path).name
    not_code = re.compile(_NOT_CODE.get(language, _OTHERS), re.MULTILINE)
    lines = not_code.sub(lambda match: " " + "\n" * match[0].count("\n"), source.decode(errors="replace")).split("\n")
    owners: list[str | None] = [None] * (len(lines) + 2)
    definitions: dict[str, tuple[str, int]] = {}
    declared: set[tuple[str, int]] = set()
    spans = [(*span, symbol) for symbol in parse(path, source).symbols.values() for span in symbol.spans]
    for first, last, symbol in sorted(spans, key=lambda span: (span[0], -span[1])):
        own = symbol.name.rpartition(".")[2]
        line = next((n for n, text in enumerate(lines[first - 1 : last], first) if own in text), first)
        definitions.setdefault(symbol.name, (symbol.kind, line))
        declared.add((own, line))
        owners[first : last + 1] = [symbol.name] * (last + 1 - first)
    uses: dict[tuple[str | None, str], list[int]] = {}
    for number, text in enumerate(lines, 1):
        for word, call in re.findall(r"\b([^\W\d]\w*(?:[?!](?![=\w]))?)(\s*\()?", text):
            name = word if language == "ruby" else word.rstrip("?!")
            if (name, number) in declared:
                declared.remove((name, number))
            elif call or name[0].isupper() or language in _WITHOUT_PARENTHESES:
                uses.setdefault((owners[number], name), []).append(number)
    listed: list[Use] = [(owner, (UNKNOWN, (name,)), 1, True, at) for (owner, name), at in uses.items()]
    return Facts(definitions, uses=listed)
