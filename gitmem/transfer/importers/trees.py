"""The paths in a drawing of a folder tree, as `tree` prints it or as people indent it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gitmem.anchors.rule_text import FENCE

_BRANCHES = "\u2502\u251c\u2514\u2500\u252c\u2503\u2523\u2517\u2501"
_ENTRY = re.compile(
    rf"(?P<indent>(?:[\s{_BRANCHES}|]|[`+\\|]?--+)*)"
    r"(?P<name>[\w./@()\[\]<>{}*+-]+)"
    r"(?:\s*$|\s{2,}|\s+(?:#|//|<?-|[\u2190\u2013\u2014(]))"  # Then nothing, or a remark.
)
_PLAIN_FENCE = r"\s*[`~]+\s*(?:text|txt|plain\w*|tree|bash|sh|console)?\s*"


class Entry(NamedTuple):
    line: int  # From 0, in the text.
    parts: tuple[str, ...]  # Its name, after those of the folders above it in the drawing.


def entries_in(text: str) -> Iterator[Entry]:
    """Yield the entries of each fenced block that is a tree."""
    for fence in re.finditer(FENCE, text, re.MULTILINE):
        opening, *lines = fence[0].split("\n")[:-1] or [""]
        first = text.count("\n", 0, fence.start()) + 1
        found = [(number, entry) for number, line in enumerate(lines, first) if (entry := _ENTRY.match(line))]
        has_a_folder = any(entry["name"].endswith("/") or entry["indent"].strip() for _, entry in found)
        if re.fullmatch(_PLAIN_FENCE, opening) and has_a_folder and 2 * len(found) > sum(map(bool, lines)):
            yield from _nested(found)


def _nested(found: list[tuple[int, re.Match[str]]]) -> Iterator[Entry]:
    above: dict[int, str] = {}  # By the column at which each name begins.
    for line, entry in found:
        column = len(entry["indent"].expandtabs())
        above = {outer: name for outer, name in above.items() if outer < column}
        above[column] = entry["name"].strip("/")
        yield Entry(line, tuple(name for name in above.values() if name not in ("", ".")))
