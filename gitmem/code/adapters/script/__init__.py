"""What JavaScript, TypeScript and TSX share."""

from __future__ import annotations

import re
from collections.abc import Callable

from tree_sitter import Node

from gitmem.code.adapters.script.rules import RULES
from gitmem.code.adapters.script.symbols import definitions
from gitmem.code.syntax import SyntaxAdapter

# The TypeScript grammar needs two separators that the language does not: one before a generic call signature that
# starts a line, and one after the last name of a parameter's pattern in a function type. Each match is a byte of
# white space that a comma can take the place of.
_UNSEPARATED = re.compile(rb"(?<=[\w\])>}'\"])\n(?=\s*(?:(?://.*\n|/\*(?:[^*]|\*(?!/))*\*/)\s*)*<\s*\w|\s*\}\??:)")
_MEMBER_LISTS = ("interface_body", "object_type", "object_pattern")


def _separates_members(root: Node, at: int) -> bool:
    node = root.descendant_for_byte_range(at, at + 1)
    return bool(node and node.type == "," and node.parent and node.parent.type in _MEMBER_LISTS)


def _ends_code(root: Node, at: int) -> bool:
    node = root.descendant_for_byte_range(at - 1, at)
    return node is not None and node.type not in ("comment", "string_fragment", "jsx_text")


class ScriptAdapter(SyntaxAdapter):
    def __init__(self, grammar: Callable[[], object]) -> None:
        super().__init__(grammar, definitions, RULES)

    def parse(self, source: bytes) -> Node:
        """After an error, tries again with separators. They stay only if all turn out to be ones that do not count."""
        root = super().parse(source)
        found = _UNSEPARATED.finditer(source) if root.has_error else ()
        places = [match.start() for match in found if _ends_code(root, match.start())]
        for _ in range(3):
            if not places:
                break
            patched = bytearray(source)
            for at in places:
                patched[at] = ord(",")
            repaired = super().parse(bytes(patched))
            harmless = [at for at in places if _separates_members(repaired, at)]
            if harmless == places:
                return repaired
            places = harmless
        return root
