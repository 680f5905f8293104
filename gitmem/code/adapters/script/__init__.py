"""What JavaScript, TypeScript and TSX share."""

from __future__ import annotations

from collections.abc import Callable

from gitmem.code.adapters.script.rules import RULES
from gitmem.code.adapters.script.symbols import definitions
from gitmem.code.syntax import SyntaxAdapter


def script_adapter(grammar: Callable[[], object]) -> SyntaxAdapter:
    return SyntaxAdapter(grammar, definitions, RULES)
