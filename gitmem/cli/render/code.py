"""What is known of the code, as lines of text: an entity, the impact of a change, and symbols found by meaning."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from gitmem.cli.render.memories import memory_section, section_title, short_id
from gitmem.cli.terminal.output import paint
from gitmem.util.text import one_line

if TYPE_CHECKING:
    from gitmem import Caller, CodeMatch, Entity, Impact, Memory, Property

_DEPENDENTS_SHOWN = 20
_CAVEAT_LENGTH = 600
_IMPACT_LINES_SHOWN = 40  # Under one heading.


def entity_lines(entity: Entity) -> Iterator[str]:
    """Yield all that is known of a folder, file or symbol."""
    yield f"{paint(one_line(entity.entity), bold=True)}  {entity.form}"
    if entity.properties:
        yield ""
        yield section_title("Properties")
        for found in entity.properties:
            yield _property_line(found, entity)
    facts = [memory for memory in entity.facts if not _is_inherited(memory, entity)]
    notes = [memory for memory in entity.notes if not _is_inherited(memory, entity)]
    yield from memory_section("Facts", facts)
    yield from memory_section("Notes", notes)
    yield from memory_section("Relations", entity.relations)
    if entity.dependents:
        yield ""
        yield section_title("Dependents")
        for name in entity.dependents[:_DEPENDENTS_SHOWN]:
            yield f"    {one_line(name)}"
        if len(entity.dependents) > _DEPENDENTS_SHOWN:
            yield f"    and {len(entity.dependents) - _DEPENDENTS_SHOWN} more"
    if not (entity.properties or facts or notes or entity.relations):
        yield ""
        yield "Nothing is remembered of it yet"
    inherited = [memory for memory in (*entity.facts, *entity.notes) if _is_inherited(memory, entity)]
    yield from memory_section("Project-wide rules and pins", inherited)


def _is_inherited(memory: Memory, entity: Entity) -> bool:
    return entity.form != "project" and not (memory.on or memory.about)


def _property_line(found: Property, entity: Entity) -> str:
    value = one_line(json.dumps(found.value, ensure_ascii=False))
    line = f"{short_id(found.memory.id)}  {found.key} = {value}"
    if found.source != entity.entity:
        line += paint(f"  (from {one_line(found.source)})", dim=True)
    if found.memory.conflicts:
        line += paint("  [conflict]", "red")
    return line


def impact_lines(impact: Impact) -> Iterator[str]:
    """Yield the callers, importers, tests and memories of some code."""
    if impact.callers:
        yield from _impact_section("Callers", _caller_lines(impact.callers))
    else:
        yield "No callers found"
    yield from (one_line(caveat, _CAVEAT_LENGTH) for caveat in impact.caveats)
    for title, paths in (("Only import the module", impact.importers), ("Tests", impact.tests)):
        if paths:
            yield ""
            yield from _impact_section(title, [one_line(path) for path in paths])
    yield from memory_section("Memories", impact.memories)


def _caller_lines(callers: Sequence[Caller]) -> list[str]:
    """Return one line for each calling symbol, however many of its lines make the call."""
    by_symbol = groupby(callers, lambda caller: (caller.path, caller.symbol, caller.confidence))
    return [_caller_line(list(calls)) for _, calls in by_symbol]


def _caller_line(calls: Sequence[Caller]) -> str:
    first, *others = calls
    remarks = []
    if others:
        noun = "line" if len(others) == 1 else "lines"
        numbers = ", ".join(str(call.line) for call in others)
        remarks.append(f"also {noun} {numbers}")
    if first.confidence == "low":
        remarks.append("matched by name only")
    line = f"{one_line(first.path)}:{first.line}  {one_line(first.symbol or 'top level')}"
    if remarks:
        line += paint(f"  ({'; '.join(remarks)})", dim=True)
    return line


def _impact_section(title: str, lines: Sequence[str]) -> Iterator[str]:
    yield section_title(title)
    for line in lines[:_IMPACT_LINES_SHOWN]:
        yield f"    {line}"
    if len(lines) > _IMPACT_LINES_SHOWN:
        yield f"    and {len(lines) - _IMPACT_LINES_SHOWN} more, which --json lists"


def match_lines(matches: Iterable[CodeMatch]) -> Iterator[str]:
    """Yield the score, the location and the name of each symbol that `search --code` found."""
    for match in matches:
        yield f"{match.score:.2f}  {one_line(match.path)}:{match.line}  {match.kind} {one_line(match.symbol)}"
