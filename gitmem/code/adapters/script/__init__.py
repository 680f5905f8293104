"""What JavaScript, TypeScript and TSX share."""

from __future__ import annotations

import re
from collections.abc import Callable

from tree_sitter import Node

from gitmem.code.adapters.script.rules import RULES
from gitmem.code.adapters.script.symbols import definitions
from gitmem.code.syntax import SyntaxAdapter, parent_type

# The TypeScript grammar needs two separators that the language does not. Each match is a line break that a comma can
# take the place of.
_MISSING_SEPARATOR = re.compile(
    rb"""
    (?<=[\w\])>}'"]) \n
    (?= \s* (?: (?://.*\n|/\*(?:[^*]|\*(?!/))*\*/) \s* )* <\s*\w  # Before any comments and a generic call signature.
      | \s* \}\??:                            # After the last name of a parameter's pattern in a function type.
    )
    """,
    re.VERBOSE,
)
_MEMBER_LISTS = ("interface_body", "object_type", "object_pattern")
_MAX_REPAIRS = 3


class ScriptAdapter(SyntaxAdapter):
    """The adapter for one of the three grammars."""

    def __init__(self, grammar: Callable[[], object]) -> None:
        super().__init__(grammar, definitions, RULES)

    def parse(self, source: bytes) -> Node:
        """Return the root of a source's tree.

        After an error, try again with separators added. They stay only if all turn out to be ones that do not count.
        """
        root = super().parse(source)
        if not root.has_error:
            return root
        offsets = [match.start() for match in _MISSING_SEPARATOR.finditer(source) if _follows_code(root, match.start())]
        for _ in range(_MAX_REPAIRS):
            if not offsets:
                break
            repaired = super().parse(_with_commas(source, offsets))
            harmless = [at for at in offsets if _separates_members(repaired, at)]
            if harmless == offsets:
                return repaired
            offsets = harmless
        return root


def _with_commas(source: bytes, offsets: list[int]) -> bytes:
    patched = bytearray(source)
    for at in offsets:
        patched[at] = ord(",")
    return bytes(patched)


def _follows_code(root: Node, at: int) -> bool:
    node = root.descendant_for_byte_range(at - 1, at)
    return node is not None and node.type not in ("comment", "string_fragment", "jsx_text")


def _separates_members(root: Node, at: int) -> bool:
    node = root.descendant_for_byte_range(at, at + 1)
    return node is not None and node.type == "," and parent_type(node) in _MEMBER_LISTS
