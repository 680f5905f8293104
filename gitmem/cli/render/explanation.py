"""What changed in the code behind a stale memory, as lines of text. Code and subjects are always indented."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Literal, NamedTuple

from gitmem.cli.terminal.output import paint
from gitmem.model.vocabulary import HOLDING
from gitmem.util.text import SHORT_COMMIT, SHORT_ID, one_line, plural, visible

if TYPE_CHECKING:
    from gitmem import CodeLine, Evidence, Memory

MOST_EXPLAINED = 10  # Memories in one list.

_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}  # By the first character of a line.
_MOST_DIFFS = 3  # For one memory.
_MOST_PRESENT_LINES = 8
_MOST_CAUSES = 6
_WIDTH = 200


class _Line(NamedTuple):
    role: Literal["ours", "diff", "quoted"]
    text: str


def explanation(memory: Memory, *, whole_diff: bool = False) -> Iterator[str]:
    """Yield for a terminal the changed lines, the lines as they are now, and the commits that did it."""
    for role, text in _lines(memory, whole=whole_diff):
        if role == "ours":
            yield text
        else:
            yield paint(f"    {text}".rstrip(), _DIFF_COLOURS.get(text[:1]) if role == "diff" else None)


def plain_explanation(memory: Memory) -> list[str]:
    """Return the same without colour, for a block that a host shows as a diff."""
    return [f"  {text}" if role == "quoted" else text for role, text in _lines(memory, whole=False)]


def _lines(memory: Memory, *, whole: bool) -> Iterator[_Line]:
    changed = [evidence for evidence in memory.on if evidence.state not in HOLDING]
    shown = changed if whole else changed[:_MOST_DIFFS]
    for evidence in shown:
        yield from _diff(evidence, whole=whole)
    left_out = sum(evidence.left_out for evidence in changed) + sum(map(_changed_lines, changed[len(shown) :]))
    if left_out and not whole:
        count = plural(left_out, "more changed line")
        yield _Line("ours", f"({count}: git mem show --full {memory.id[:SHORT_ID]})")

    places = dict.fromkeys(place for evidence in changed for place in evidence.went_to)
    if places:
        yield _Line("ours", f"Removed code seems to have gone to {one_line(', '.join(places))}")
    present = list(dict.fromkeys(line for evidence in shown for line in evidence.present))
    yield from _present(present[:_MOST_PRESENT_LINES])
    yield from _causes(changed, whole=whole)


def _diff(evidence: Evidence, *, whole: bool) -> Iterator[_Line]:
    text = evidence.diff if whole else evidence.short_diff
    if text is None:
        yield _Line(
            "ours", f"(No diff for {one_line(evidence.anchor)}: the old code is not in this clone, or is not text)"
        )
        return
    for line in visible(text).split("\n"):
        yield _Line("diff", line if whole else _cut(line))


def _changed_lines(evidence: Evidence) -> int:
    """Return how many lines a short diff adds and removes. Its first two lines are names."""
    return sum(line.startswith(("+", "-")) for line in (evidence.short_diff or "").split("\n")[2:])


def _present(lines: Sequence[CodeLine]) -> Iterator[_Line]:
    ordered = sorted(lines, key=lambda line: (line.path, line.line))
    for path, group in groupby(ordered, key=lambda line: line.path):
        in_file = list(group)
        digits = len(str(in_file[-1].line))
        margin = min(len(line.text) - len(line.text.lstrip()) for line in in_file)
        yield _Line("ours", f"Now, in {one_line(path)}:")
        for line in in_file:
            yield _Line("quoted", f"{line.line:>{digits}}  {_cut(visible(line.text[margin:]))}")


def _causes(changed: Sequence[Evidence], *, whole: bool) -> Iterator[_Line]:
    causes = list(dict.fromkeys(cause for evidence in changed for cause in evidence.causes))
    shown = causes if whole else causes[-_MOST_CAUSES:]
    if causes:
        earlier = len(causes) - len(shown)
        yield _Line("ours", f"Changed by {plural(earlier, 'earlier commit')}, and:" if earlier else "Changed by:")
    for cause in shown:
        yield _Line("quoted", f"{cause.commit[:SHORT_COMMIT]}  {one_line(cause.subject, _WIDTH)}")
    if any(evidence.uncommitted for evidence in changed):
        yield _Line("ours", "A further change is not committed yet" if causes else "The change is not committed yet")


def _cut(line: str) -> str:
    return line if len(line) <= _WIDTH else f"{line[: _WIDTH - 1]}…"
