"""Memories as lines of text for people. Users' text is always indented, so it cannot pose as a line of ours."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from gitmem.cli.output import paint
from gitmem.model.vocabulary import COMPATIBLE, HOLDING, what_changed
from gitmem.util.text import SHORT_ID, one_line, shell_word, summary, visible

if TYPE_CHECKING:
    from gitmem import Event, Evidence, Hook, Memory

_STATE_COLOURS = {"fresh": "green", "stale": "red", "elsewhere": "blue", "retired": None}
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_PLACES_SHOWN = 3


def short(memory_id: str) -> str:
    return paint(memory_id[:SHORT_ID], "yellow")


def _kind(memory: Memory) -> str:
    return f"{memory.outcome} attempt" if memory.outcome else memory.kind


def places(memory: Memory) -> str:
    on = [evidence.now or evidence.anchor for evidence in memory.on]
    groups = [(word, names) for word, names in (("on", on), ("about", memory.about)) if names]
    return "; ".join(f"{word} {_some(names)}" for word, names in groups) or "project-wide"


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _PLACES_SHOWN} more" if len(names) > _PLACES_SHOWN else ""
    return one_line(", ".join(names[:_PLACES_SHOWN])) + more


def heading(memory: Memory) -> str:
    flags = [
        word
        for word, present in (("private", memory.private), ("pinned", memory.pinned), ("conflict", memory.conflicts))
        if present
    ]
    state = paint(memory.state, _STATE_COLOURS[memory.state])
    parts = [short(memory.id), state, _kind(memory), paint(places(memory), dim=True), *(f"[{flag}]" for flag in flags)]
    return "  ".join(parts)


def _change(evidence: Evidence) -> str:
    return what_changed(one_line(evidence.anchor), evidence.state, evidence.now and one_line(evidence.now))


def remarks(memory: Memory) -> Iterator[str]:
    """Why a memory is not simply true here."""
    if memory.state == "stale":
        changes = [_change(evidence) for evidence in memory.on if evidence.state not in HOLDING]
        yield from changes or [f"nothing is left at {_some(memory.about)}"]
    branch = f"branch {one_line(memory.branch)}" if memory.branch else "a detached HEAD"
    for event in memory.unsigned:
        said = f": {one_line(event.text, 200)}" if event.action == "revise" else ""
        yield f"no allowed signature, so held back: {event.action} in the name of {one_line(event.author)}{said}"
    if memory.orphan:
        yield f"from {branch}, not known to be merged"
    elif memory.state == "elsewhere" and not memory.unsigned:
        yield f"from {branch}; its work is not in this checkout"


def overlaps(memory: Memory) -> Iterator[str]:
    """How a memory contradicts or repeats others."""
    for conflict in memory.conflicts:
        other = (
            conflict.id[:SHORT_ID]
            if conflict.id != memory.id
            else f"a {conflict.reason} by {one_line(conflict.author)}"
        )
        yield f"conflicts with {other}" + (
            f": {one_line(conflict.text, 100)}" if conflict.reason != "retirement" else ""
        )
    for duplicate in memory.duplicates:
        pair = f"{duplicate[:SHORT_ID]} {memory.id[:SHORT_ID]}"
        yield f"says nearly the same as {duplicate[:SHORT_ID]}. Make them one with: git mem merge {pair}"


def brief(memories: Iterable[Memory]) -> Iterator[str]:
    for memory in memories:
        yield heading(memory)
        yield f"    {summary(memory.kind, memory.text)}"
        yield from (paint(f"  ! {remark}", "red" if memory.state == "stale" else None) for remark in remarks(memory))
        yield from (paint(f"  ! {remark}", "yellow") for remark in overlaps(memory))
        yield from (paint(f"  · {one_line(reason)}", dim=True) for reason in memory.ranking)


def _indented(text: str) -> Iterator[str]:
    return (f"    {line}".rstrip() for line in visible(text).split("\n"))


def card(memory: Memory) -> Iterator[str]:
    """All of a memory, with the diff of any code that has changed."""
    yield f"{paint(memory.id, 'yellow')}  {paint(memory.state, _STATE_COLOURS[memory.state])}  {_kind(memory)}"
    learned = [memory.created, memory.branch and f"on {memory.branch}", memory.commit and f"at {memory.commit[:10]}"]
    fields = [("Author", memory.author + (f" ({memory.via})" if memory.via != "human" else ""))]
    fields += [("Learned", " ".join(filter(None, learned)))]
    fields += [("On", e.anchor if e.now in (None, e.anchor) else f"{e.now} (was {e.anchor})") for e in memory.on]
    fields += [("About", place) for place in memory.about]
    fields += [("Tags", ", ".join(memory.tags))] * bool(memory.tags) + [("Pinned", "yes")] * memory.pinned
    fields += [("Private", "yes")] * memory.private
    yield from (f"{name + ':':<9}{one_line(value)}" for name, value in fields)
    yield from ("", *_indented(memory.text))
    if memory.why:
        yield from ("", "Why:", *_indented(memory.why))
    for conflict in memory.conflicts:
        if conflict.reason == "retirement":
            yield from ("", paint(f"Conflict: {one_line(conflict.author)} forgot it meanwhile", "red"))
        else:
            other = "the revision" if conflict.id == memory.id else conflict.id[:SHORT_ID]
            yield from ("", paint(f"Conflicts with {other} by {one_line(conflict.author)}:", "red"))
            yield from _indented(conflict.text)
    if notes := list(remarks(memory)):
        yield from ("", *(paint(remark, bold=True) for remark in notes))
    if memory.state == "stale":
        yield from diffs(memory)


def diffs(memory: Memory) -> Iterator[str]:
    for evidence in memory.on:
        if evidence.diff:
            yield from (paint(line, _DIFF_COLOURS.get(line[4:5])) for line in _indented(evidence.diff))
        elif evidence.state not in HOLDING:
            yield f"(No diff for {one_line(evidence.anchor)}: the old code is not in this clone, or is not text)"


def next_step(memory: Memory) -> str | None:
    name = memory.id[:SHORT_ID]
    if memory.conflicts and memory.key:
        return f"Settle it with: git mem set {shell_word(one_line(next(iter(memory.about), ':/')))} {memory.key}=VALUE"
    if others := [conflict.id[:SHORT_ID] for conflict in memory.conflicts if conflict.id != memory.id]:
        both = f"git mem link {name} {COMPATIBLE} {others[0]}"
        return f"Forget or revise the one that is wrong: git mem forget {others[0]}\nIf both are true: {both}"
    if memory.duplicates and memory.state == "fresh" and not memory.conflicts:
        return next(overlaps(memory)).replace("says", "It says", 1)
    if memory.conflicts:
        return f'Settle it with: git mem revise {name} "..."  or  git mem forget {name}'
    if memory.state == "stale":
        return f'Still true? git mem confirm {name}\nOtherwise:  git mem revise {name} "..."  or  git mem forget {name}'
    return f"Adopt it here with: git mem confirm {name}" if memory.orphan else None


def events(found: Iterable[Event], *, texts: bool = True) -> Iterator[str]:
    for event in found:
        who = one_line(event.author.partition(" <")[0]) + (f" ({event.via})" if event.via != "human" else "")
        where = f" on {one_line(event.branch)}" if event.branch else ""
        yield f"{short(event.id)}  {event.created}  {event.action:<7}  {event.kind or 'memory'} by {who}{where}"
        if (texts and event.text) or event.action in ("add", "revise"):
            yield f"    {summary(event.kind, event.text)}"
        if event.reason:
            yield f"    Why: {one_line(event.reason)}"


def hooks(found: Iterable[Hook]) -> Iterator[str]:
    """What is wrong with the hooks, and how to mend it."""
    broken = [hook for hook in found if hook.fix]
    for state, problem in (("replaced", "Another tool replaced our hook"), ("missing", "Hook not installed")):
        if names := [hook.name for hook in broken if hook.state == state]:
            yield paint(f"{problem}: {', '.join(names)}. Mend that with: git mem init", "red")
    if manual := [hook for hook in broken if hook.state == "manual"]:
        yield "Hooks here are managed by another tool or shared, so they were left alone. To add gitmem, run:"
        yield from (f"  {visible(hook.fix or '')}" for hook in manual)
