"""Which lines a tool read, when it read only a part of a file."""

import re
import sys

from gitmem.clients.rows import at, parsed
from gitmem.clients.shell_lines import operands
from gitmem.clients.tool_calls import ToolCall

Lines = tuple[int, int]  # First and last, counted from 1.

_END = sys.maxsize  # The last line of any file.
_ALL: Lines = (1, _END)

_FIRST_KEYS = ("offset", "start_line", "startLine", "StartLine", "start_line_one_indexed")
_LAST_KEYS = ("end_line", "endLine", "EndLine", "end_line_one_indexed_inclusive")

_PRINTERS = ("cat", "nl", "sed", "head", "tail")
_NUMBER = "[0-9]{1,9}"
_SED_RANGE = rf"(?<![^\s'\";])({_NUMBER})(?:,({_NUMBER}|\$))?p\b"  # `10,40p`, `10,$p` or `10p`
_HEAD_COUNT = rf"\s(?:-n\s*|--lines[= ]|-)({_NUMBER})\b"
_TAIL_START = rf"\s(?:-n\s*|--lines[= ])\+({_NUMBER})\b"
_HEAD_DEFAULT = 10


def read_by_tool(call: ToolCall, arguments: object) -> list[tuple[str, Lines]]:
    """Return each path that a reading tool read in part, as the client wrote it, with those lines."""
    lines = _named_in(parsed(arguments) if isinstance(arguments, str) else arguments)
    return [(path, lines) for path in call.paths if call.action == "read" and _is_part(lines)]


def printed_by(stages: list[str]) -> list[tuple[str, Lines]]:
    """Return what a pipeline such as `nl -ba pay.py | sed -n 10,40p` prints in part: each operand, with the lines."""
    printed = [_ALL]
    for stage in stages:
        if stage.partition(" ")[0] not in _PRINTERS:  # After `grep`, for one, the lines are no longer the file's.
            break
        printed = [_part_of(lines, part) for lines in printed[:1] for part in _passed_by(stage)]
    return [(word, lines) for word in operands(stages[0]) for lines in printed if _is_part(lines)]


def _is_part(lines: Lines) -> bool:
    return lines != _ALL and lines[0] <= lines[1]


def _named_in(arguments: object) -> Lines:
    """Return the lines that the arguments of a reading tool ask for."""
    match at(arguments, "view_range"):
        case [int(first), int(last)]:
            return max(first, 1), last if last > 0 else _END
    first = _first_number(arguments, *_FIRST_KEYS) or 1
    count = _first_number(arguments, "limit")
    if count:
        return first, first + count - 1
    return first, _first_number(arguments, *_LAST_KEYS) or _END


def _first_number(arguments: object, *alternatives: str) -> int | None:
    """Return the positive number under the first of these keys that has one."""
    for key in alternatives:
        value = at(arguments, key)
        if isinstance(value, str):
            value = parsed(value)
        if isinstance(value, int) and value > 0:
            return value
    return None


def _passed_by(stage: str) -> list[Lines]:
    """Return the lines of its input that one command prints. Where that is not known, it is all of them."""
    if stage.startswith("head"):
        count = re.search(_HEAD_COUNT, stage)
        if count:
            return [(1, int(count[1]))]
        return [_ALL if " -" in stage else (1, _HEAD_DEFAULT)]
    if stage.startswith("tail"):
        start = re.search(_TAIL_START, stage)
        return [(int(start[1]), _END) if start else _ALL]
    ranges = re.findall(_SED_RANGE, stage) if stage.startswith("sed -n") else []
    return [(int(first), _END if last == "$" else int(last or first)) for first, last in ranges] or [_ALL]


def _part_of(lines: Lines, part: Lines) -> Lines:
    """Return where a part of some lines stands in the file."""
    skipped = lines[0] - 1
    return skipped + part[0], min(skipped + part[1], lines[1])
