"""The line that stands for a definition in an outline."""

from __future__ import annotations

import re
from collections.abc import Sequence

from gitmem.util.text import one_line

_WIDTH = 100
_CONSTANT_WIDTH = 60
_MAX_LINES = 30
_MAX_LINE_BYTES = 4 * _WIDTH  # Enough for that many characters in UTF-8.

_TRAILING_COMMENT = r"\s(#|//)\s.*"
_PADDING_IN_PARENTHESES = r"(?<=\() | ?,? (?=\))"  # What joining lines leaves: `f( a, b, )`.


def signature(lines: Sequence[bytes], line: int, name: str, kind: str) -> str:
    """Return a definition's header as one short line, such as `def capture(self, cents: int) -> Receipt`."""
    text = re.sub(_PADDING_IN_PARENTHESES, "", _header(lines, line, kind))
    if text.endswith(("(", "[")):
        text += "…"
    else:
        text = text.removesuffix(": ...").rstrip(" :{=;")
    short = one_line(text, _CONSTANT_WIDTH if kind == "constant" else _WIDTH)
    own_name = name.rpartition(".")[2]
    if own_name not in short:  # Minified code has many definitions on a line.
        return one_line(f"{kind} {own_name}", _WIDTH)
    return short


def _header(lines: Sequence[bytes], line: int, kind: str) -> str:
    """Return the line of a definition's name, with the next ones while its parameters go on, and without comments."""
    text = ""
    for raw in lines[line - 1 : line - 1 + _MAX_LINES]:
        decoded = raw[:_MAX_LINE_BYTES].decode(errors="replace")
        text += " " + re.sub(_TRAILING_COMMENT, "", decoded).strip()
        parentheses_closed = text.count("(") <= text.count(")")
        if kind == "constant" or parentheses_closed or text.endswith("{"):
            break
    return text
