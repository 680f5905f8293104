"""What gitmem chose as a memory's evidence, and how to choose otherwise, as lines of text for people."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from gitmem.util.text import SHORT_ID, one_line

if TYPE_CHECKING:
    from gitmem import Memory


def choice_lines(memory: Memory) -> Iterator[str]:
    """Yield what a memory was tied to, just after it was written without any code being named."""
    revise = f"git mem revise {memory.id[:SHORT_ID]}"
    if not memory.on:
        if memory.unchecked:
            yield f"No code was found, so nothing will check it. To name some: {revise} --on FILE:FIRST-LAST"
        return
    yield "This code was chosen by the text:"
    for evidence in memory.on:
        name = evidence.now or evidence.anchor
        numbers = [lines.rpartition(":")[2] for lines in evidence.deciding if lines != name]
        deciding = f", deciding lines {', '.join(numbers)}" if numbers else ""
        yield f"  {one_line(name)}{deciding}"
    if memory.runners_up:
        yield f"Runners-up: {one_line(', '.join(memory.runners_up))}"
    yield f"To choose other code: {revise} --on FILE:FIRST-LAST"
    yield f"If it describes no code: {revise} --about :/"
