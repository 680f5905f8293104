"""Memories as lines of text for people. Users' text is always indented, so it cannot pose as a line of ours."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from gitmem.cli.render.explanation import MOST_EXPLAINED, explanation
from gitmem.cli.render.fixes import guard_advice, guarded_changes
from gitmem.cli.render.guards import forbidden, only_warns
from gitmem.cli.terminal.output import paint
from gitmem.model.vocabulary import COMPATIBLE, HOLDING, UndoingForm, what_changed, what_is_missing, what_was_undone
from gitmem.util.text import SHORT_COMMIT, SHORT_ID, one_line, shell_word, summary, visible

if TYPE_CHECKING:
    from gitmem import Cause, Conflict, Event, Evidence, Memory

NO_MEMORY_YET = "No memory yet. Add one with: git mem add '...'"

_STATE_COLOURS = {"fresh": "green", "stale": "red", "elsewhere": "blue", "retired": None}
_NAMES_SHOWN = 3
_UNSIGNED_TEXT_WIDTH = 200
_CONFLICT_TEXT_WIDTH = 100


# Small parts


def short_id(memory_id: str) -> str:
    """Return the start of an id, in colour."""
    return paint(memory_id[:SHORT_ID], "yellow")


def section_title(title: str) -> str:
    """Return the line that opens a section."""
    return paint(f"{title}:", bold=True)


def step_counter(number: int, total: int) -> str:
    """Return the line that opens a step of a dialog: "[2/5]"."""
    return paint(f"[{number}/{total}]", bold=True)


def summary_line(memory: Memory) -> str:
    """Return a memory's text as one indented line. A note is cut to its opening."""
    return f"    {summary(memory.kind, memory.text)}"


def where(memory: Memory) -> str:
    """Return the code that a memory is tied to: "on src/pay.py::capture; about docs"."""
    parts = []
    if memory.on:
        anchors = [evidence.now or evidence.anchor for evidence in memory.on]
        parts.append(f"on {_first_few(anchors)}")
    if memory.about:
        parts.append(f"about {_first_few(memory.about)}")
    return "; ".join(parts) or "project-wide"


def _first_few(names: Sequence[str]) -> str:
    shown = one_line(", ".join(names[:_NAMES_SHOWN]))
    if len(names) > _NAMES_SHOWN:
        return f"{shown} and {len(names) - _NAMES_SHOWN} more"
    return shown


def _kind(memory: Memory) -> str:
    if memory.outcome:
        return f"{memory.outcome} attempt"
    return memory.kind


def _state(memory: Memory) -> str:
    return paint(memory.state, _STATE_COLOURS[memory.state])


def _certainty(memory: Memory) -> list[str]:
    """Return the flag that qualifies a memory's state, if it has one."""
    if memory.doubt == "contradicted":
        return [paint("[contradicted]", "red", bold=True)]
    if memory.unchecked:
        return [paint("[unchecked]", "yellow")]
    return []


def _writer(name: str, via: str) -> str:
    """Return an author's name, with a mark if an agent or an import wrote in that name."""
    if via == "human":
        return name
    return f"{name} ({via})"


def _indented(text: str) -> list[str]:
    return [f"    {line}".rstrip() for line in visible(text).split("\n")]


# Lists


def heading(memory: Memory) -> str:
    """Return the line that names a memory: its id, state, kind, code and flags."""
    parts = [short_id(memory.id), _state(memory), _kind(memory), paint(where(memory), dim=True), *_certainty(memory)]
    if memory.private:
        parts.append("[private]")
    if memory.pinned:
        parts.append("[pinned]")
    if memory.conflicts:
        parts.append("[conflict]")
    return "  ".join(parts)


def headings(memories: Iterable[Memory]) -> Iterator[str]:
    """Yield the heading of each memory."""
    return map(heading, memories)


def memory_list(memories: Iterable[Memory]) -> Iterator[str]:
    """Yield for each memory its heading, its text, what is wrong with it, and why it was chosen."""
    for memory in memories:
        yield heading(memory)
        yield summary_line(memory)
        yield from guard_list(memory)
        colour = "red" if memory.state == "stale" else None
        for caveat in caveats(memory):
            yield paint(f"  ! {caveat}", colour)
        for overlap in overlaps(memory):
            yield paint(f"  ! {overlap}", "yellow")
        for reason in memory.ranking:
            yield paint(f"  · {one_line(reason)}", dim=True)


def guard_list(forbidding: Memory | Event) -> Iterator[str]:
    """Yield an indented line for each guard."""
    return (f"  forbids {forbidden(guard)}" for guard in forbidding.guards or ())


def explained_list(memories: Sequence[Memory]) -> Iterator[str]:
    """Yield a list of memories in which the first stale ones come with what has changed in their code."""
    explained = 0
    for number, memory in enumerate(memories, 1):
        yield from memory_list([memory])
        lines = list(explanation(memory)) if memory.state == "stale" and explained < MOST_EXPLAINED else []
        explained += bool(lines)
        yield from (f"    {line}" for line in lines)
        if lines and number < len(memories):
            yield ""
    if explained and sum(memory.state == "stale" for memory in memories) > MOST_EXPLAINED:
        yield paint("See what changed for the others with: git mem show ID", dim=True)


def memory_section(title: str, memories: Sequence[Memory]) -> Iterator[str]:
    """Yield an empty line, a title and a list of memories; or nothing if there are none."""
    if memories:
        yield ""
        yield section_title(title)
        yield from memory_list(memories)


def caveats(memory: Memory) -> Iterator[str]:
    """Yield each reason why a memory is not simply true in this checkout."""
    if memory.state == "stale":
        if memory.undone:
            yield _undoing(memory.undone, memory.reverted_by)
        if memory.missing:
            yield what_is_missing(_first_few(memory.missing), len(memory.missing))
        changes = [_change(evidence) for evidence in memory.on if evidence.state not in HOLDING]
        yield from changes
        if not (changes or memory.missing or memory.undone):
            yield f"nothing is left at {_first_few(memory.about)}"
    if memory.withdrawn_from:
        yield f"{one_line(memory.withdrawn_from)} no longer says this; confirm it to keep it all the same"
    if memory.offered:
        yield f"nothing checks it, but it seems to be about {_first_few(memory.offered)}; confirm it to tie it there"
    for event in memory.unsigned:
        yield _unsigned_change(event)
    origin = f"branch {one_line(memory.branch)}" if memory.branch else "a detached HEAD"
    if memory.orphan:
        yield f"from {origin}, not known to be merged"
    elif memory.state == "elsewhere" and not memory.unsigned:
        yield f"from {origin}; its work is not in this checkout"


def _undoing(how: UndoingForm, revert: Cause | None) -> str:
    if revert is None:
        return what_was_undone(how, None)
    return f"{what_was_undone(how, revert.commit)} {one_line(revert.subject)}".rstrip()


def _change(evidence: Evidence) -> str:
    now = one_line(evidence.now) if evidence.now else None
    return what_changed(one_line(evidence.anchor), evidence.state, now)


def _unsigned_change(event: Event) -> str:
    line = f"no allowed signature, so held back: {event.action} in the name of {one_line(event.author)}"
    if event.action == "revise":
        line += f": {one_line(event.text, _UNSIGNED_TEXT_WIDTH)}"
    return line


def overlaps(memory: Memory) -> Iterator[str]:
    """Yield a line for each statement that a memory contradicts or repeats."""
    for conflict in memory.conflicts:
        if conflict.id == memory.id:
            line = f"conflicts with a {conflict.reason} by {one_line(conflict.author)}"
        else:
            line = f"conflicts with {conflict.id[:SHORT_ID]}"
        if conflict.reason != "retirement":
            line += f": {one_line(conflict.text, _CONFLICT_TEXT_WIDTH)}"
        yield line
    for duplicate in memory.duplicates:
        yield _repeats(memory, duplicate)


def _repeats(memory: Memory, duplicate_id: str) -> str:
    other = duplicate_id[:SHORT_ID]
    return f"says nearly the same as {other}. Make them one with: git mem merge {other} {memory.id[:SHORT_ID]}"


def event_list(events: Iterable[Event], *, repeat_texts: bool = True) -> Iterator[str]:
    """Yield the lines of a log. Without `repeat_texts`, only an event that sets a text shows it."""
    for event in events:
        name, _, _ = event.author.partition(" <")
        author = _writer(one_line(name), event.via)
        line = f"{short_id(event.id)}  {event.created}  {event.action:<7}  {event.kind or 'memory'} by {author}"
        if event.branch:
            line += f" on {one_line(event.branch)}"
        yield line
        if event.action in ("add", "revise") or (repeat_texts and event.text):
            yield f"    {summary(event.kind, event.text)}"
        if event.action != "forget":
            yield from guard_list(event)
        if event.action == "revise" and event.guards == ():
            yield "  forbids nothing"
        if event.reason:
            yield f"    Why: {one_line(event.reason)}"


# One memory


def in_full(memory: Memory, *, whole_diff: bool = False) -> Iterator[str]:
    """Yield all of a memory, with what has changed in its code."""
    yield "  ".join([paint(memory.id, "yellow"), _state(memory), _kind(memory), *_certainty(memory)])
    for label, value in _fields(memory):
        yield f"{label:<9}{one_line(value)}"
    yield ""
    yield from _indented(memory.text)
    if memory.why:
        yield ""
        yield "Why:"
        yield from _indented(memory.why)
    for conflict in memory.conflicts:
        yield ""
        yield from _conflict_in_full(memory, conflict)
    reasons = list(caveats(memory))
    if reasons:
        yield ""
    for reason in reasons:
        yield paint(reason, bold=True)
    if memory.state == "stale":
        yield from explanation(memory, whole_diff=whole_diff)


def _fields(memory: Memory) -> Iterator[tuple[str, str]]:
    """Yield the label and the value of each line above a memory's text."""
    if memory.first_author in (None, memory.author):
        yield "Author:", _writer(memory.author, memory.via)
    else:
        yield "Author:", memory.first_author or ""
        yield "Reviser:", _writer(memory.author, memory.via)
    learned = memory.created
    if memory.branch:
        learned += f" on {memory.branch}"
    if memory.commit:
        learned += f" at {memory.commit[:SHORT_COMMIT]}"
    yield "Learned:", learned
    for evidence in memory.on:
        if evidence.now in (None, evidence.anchor):
            yield "On:", evidence.anchor
        else:
            yield "On:", f"{evidence.now} (was {evidence.anchor})"
        if evidence.deciding and evidence.deciding != (evidence.now or evidence.anchor,):
            yield "Lines:", ", ".join(evidence.deciding)
    for scope in memory.about:
        yield "About:", scope
    for change in guarded_changes(memory):
        yield "Guards:", change
    for guard in memory.guards:
        yield "Forbids:", forbidden(guard)
        if guard.example:
            yield "Example:", guard.example
    if memory.tags:
        yield "Tags:", ", ".join(memory.tags)
    if memory.pinned:
        yield "Pinned:", "yes"
    if memory.private:
        yield "Private:", "yes"


def _conflict_in_full(memory: Memory, conflict: Conflict) -> Iterator[str]:
    author = one_line(conflict.author)
    if conflict.reason == "retirement":
        yield paint(f"Conflict: {author} forgot it meanwhile", "red")
        return
    other = "the revision" if conflict.id == memory.id else conflict.id[:SHORT_ID]
    yield paint(f"Conflicts with {other} by {author}:", "red")
    yield from _indented(conflict.text)


def next_step(memory: Memory) -> str | None:
    """Return the commands that settle what is wrong with a memory, or None if nothing is."""
    name = memory.id[:SHORT_ID]
    if memory.conflicts:
        return conflict_advice(memory)
    if memory.duplicates and memory.state == "fresh":
        return f"It {_repeats(memory, memory.duplicates[0])}"
    if memory.state == "stale" and (memory.link or memory.key) and not memory.undone:
        return f"Retire it with: git mem forget {name}"
    if memory.state == "stale":
        return f"Still true? git mem confirm {name}\nOtherwise:  git mem revise {name}  or  git mem forget {name}"
    if memory.orphan:
        return f"Adopt it here with: git mem confirm {name}"
    if only_warns(memory) and memory.state == "fresh":
        return f"Enforce its guards with: git mem confirm {name}"
    return "\n".join(guard_advice(memory)) or None


def conflict_advice(memory: Memory) -> str:
    """Return the commands that settle a memory's conflicts."""
    name = memory.id[:SHORT_ID]
    if memory.key:
        entity = next(iter(memory.about), ":/")  # `:/` is the root.
        return f"Settle it with: git mem set {shell_word(one_line(entity))} {memory.key}=VALUE"
    others = [conflict.id[:SHORT_ID] for conflict in memory.conflicts if conflict.id != memory.id]
    if others:
        return (
            f"Forget or revise the one that is wrong: git mem forget {others[0]}\n"
            f"If both are true: git mem link {name} {COMPATIBLE} {others[0]}"
        )
    return f"Settle it with: git mem revise {name}  or  git mem forget {name}"
