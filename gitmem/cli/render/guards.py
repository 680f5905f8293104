"""Guards, and the places that break them, as lines of text for people."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from gitmem.cli.terminal.output import paint
from gitmem.util.text import SHORT_ID, one_line, plural

if TYPE_CHECKING:
    from gitmem import Guard, Memory, Violation

_CODE_WIDTH = 120
_MANY = 20  # Places. With more, the rule is more likely wrong than the code.


def forbidden(guard: Guard) -> str:
    """Return what a guard forbids: "the command npm install (only warns)"."""
    what = f"the command {guard.text}" if guard.kind == "command" else guard.text
    return one_line(what if guard.enforced else f"{what} (only warns)")


def only_warns(memory: Memory) -> bool:
    return not all(guard.enforced for guard in memory.guards)


def place(violation: Violation) -> str:
    return f"{one_line(violation.path)}:{violation.line}: {one_line(violation.code, _CODE_WIDTH)}"


def new_guard_lines(memory: Memory) -> Iterator[str]:
    """Yield what there is to say of guards that were just written: what they forbid, and what breaks them today."""
    yield from (f"Forbids {forbidden(guard)}" for guard in memory.guards)
    count, name = memory.violation_count, memory.id[:SHORT_ID]
    if count:
        yield f"{plural(count, 'place')} {'breaks' if count == 1 else 'break'} this today. Only new ones are blamed:"
        yield from (f"  {place(violation)}" for violation in memory.violations)
        if count > len(memory.violations):
            yield f"  and {count - len(memory.violations):,} more"
        if count >= _MANY:
            yield f"If the rule is meant for less code, narrow it with: git mem revise {name} --about PATH"
    elif count == 0:
        yield "0 places break this today"
    if only_warns(memory):
        yield f"A person enforces it with: git mem confirm {name}"


def violation_lines(violations: Sequence[Violation]) -> Iterator[str]:
    """Yield each broken rule with its reason and its places. Those that fail a check come last."""
    ordered = sorted(violations, key=lambda one: (one.enforced, one.id))
    for (enforced, memory_id), group in groupby(ordered, key=lambda one: (one.enforced, one.id)):
        places, name = list(group), memory_id[:SHORT_ID]
        if enforced:
            yield paint("This change breaks a rule:", "red", bold=True)
        else:
            yield paint("Warning: this change breaks a rule that no person has confirmed:", "yellow", bold=True)
        yield f"{paint(name, 'yellow')}  forbids {one_line(', '.join(dict.fromkeys(one.pattern for one in places)))}"
        yield f"    {one_line(places[0].rule)}"
        if places[0].why:
            yield f"    Why: {one_line(places[0].why)}"
        yield from (f"  {place(violation)}" for violation in places)
        yield f"Correct it, or allow an exception with a comment on that line or above it: gitmem: allow {name}"
        if not enforced:
            yield f"Enforce the rule with: git mem confirm {name}"
        yield ""
