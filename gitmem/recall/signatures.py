"""The line that stands for a definition in an outline."""

from __future__ import annotations

import re
from collections.abc import Sequence

from gitmem.util.text import one_line

_WIDTH = 100
_VALUE_WIDTH = 60
_LINES = 30


def signature(lines: Sequence[bytes], line: int, name: str, kind: str) -> str:
    """The line of its name, with the next ones while its parameters go on, and without comments."""
    own, text = name.rpartition(".")[2], ""
    for raw in lines[line - 1 : line - 1 + _LINES]:
        text += " " + re.sub(r"\s(#|//)\s.*", "", raw[: _WIDTH * 4].decode(errors="replace")).strip()
        if kind == "constant" or text.count("(") <= text.count(")") or text.endswith("{"):
            break
    text = re.sub(r"(?<=\() | ?,? (?=\))", "", text)
    text = f"{text}…" if text.endswith(("(", "[")) else text.removesuffix(": ...").rstrip(" :{=;")
    short = one_line(text, _VALUE_WIDTH if kind == "constant" else _WIDTH)
    # Minified code has many definitions on a line.
    return short if own in short else one_line(f"{kind} {own}", _WIDTH)
