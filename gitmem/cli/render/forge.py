"""Output for code hosts: Markdown for a pull request, and annotations for GitHub Actions."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from gitmem.cli.render.changes import MADE_STALE, REVISED, diff_sections, earlier_guards, earlier_summary
from gitmem.cli.render.explanation import MOST_EXPLAINED, plain_explanation
from gitmem.cli.render.guards import forbidden
from gitmem.cli.render.memories import caveats, where
from gitmem.util.paths import is_within
from gitmem.util.text import SHORT_ID, one_line, summary

if TYPE_CHECKING:
    from gitmem import Check, Diff, Memory, Violation

_Level = Literal["error", "warning", "notice"]

_MEMORIES_LISTED = 50  # In each section; a comment on a pull request is limited in size.
_ANNOTATIONS_SHOWN = 10  # Of each level in one step. GitHub drops the rest.

# What GitHub Actions needs percent-encoded in a workflow command.
_SPECIAL_IN_MESSAGE = "%\r\n"
_SPECIAL_IN_PROPERTY = "%\r\n:,"


class _AnnotatedLine(NamedTuple):
    """Where an annotation goes. With no line it is on the whole file, and with no file on the whole run."""

    file: str | None = None
    line: int | None = None

    @property
    def spec(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file or "."


class _Finding(NamedTuple):
    title: str
    message: str
    location: _AnnotatedLine


def markdown(diff: Diff) -> Iterator[str]:
    """Yield a diff as a comment for a pull request."""
    yield "## Memory"
    sections = diff_sections(diff)
    if not sections:
        yield ""
        yield "This change leaves memory as it is."
    for title, memories in sections.items():
        yield ""
        yield f"### {title} ({len(memories)})"
        yield ""
        for number, memory in enumerate(memories[:_MEMORIES_LISTED]):
            yield f"- **{memory.kind}** `{memory.id[:SHORT_ID]}`: {_code_span(summary(memory.kind, memory.text))}"
            for label, value in _details(diff, title, memory):
                if value:
                    yield f"  - {label}: {_code_span(value)}"
            if title == MADE_STALE and number < MOST_EXPLAINED:
                yield from _code_block(plain_explanation(memory))
        if len(memories) > _MEMORIES_LISTED:
            yield f"- and {len(memories) - _MEMORIES_LISTED} more"


def _details(diff: Diff, title: str, memory: Memory) -> list[tuple[str, str | None]]:
    """Return the label and the value of each item under a memory, in the section with this title."""
    if title == MADE_STALE:
        return [("Because", caveat) for caveat in caveats(memory)]
    details = [("Where", where(memory)), ("Why", memory.why)]
    details += [("Forbids", forbidden(guard)) for guard in memory.guards]
    details += [("Forbade", guard) for guard in earlier_guards(diff, memory)]
    if title == REVISED:
        details.append(("Was", earlier_summary(diff, memory)))
    return details


def _code_span(text: str) -> str:
    """Return text as a code span: the one place where a host makes no link, mention or HTML of users' text."""
    line = one_line(text)
    if "`" not in line:
        return f"`{line}`"
    longest_run = max(len(run) for run in re.findall("`+", line))
    fence = "`" * (longest_run + 1)
    return f"{fence} {line} {fence}"


def _code_block(lines: Sequence[str]) -> list[str]:
    """Return lines as a block inside a list item, with a fence that none of them can close."""
    if not lines:
        return []
    longest_run = max(map(len, re.findall("`+", "\n".join(lines))), default=0)
    fence = "`" * max(3, longest_run + 1)
    return [f"  {line}" for line in (f"{fence}diff", *lines, fence)]


def github_annotations(check: Check, *, strict: bool) -> Iterator[str]:
    """Yield an annotation for each finding.

    No other text of a memory may be printed beside them, since the runner obeys any line that looks like a command.
    """

    def of_memories(title: str, memories: Sequence[Memory]) -> list[_Finding]:
        return [_Finding(title.format(kind=one.kind), _message(one), _locate(one, check.changed)) for one in memories]

    errors = of_memories("This undoes a remembered fix", check.regressions)
    errors += [_of_violation(one) for one in check.violations if one.enforced]
    warnings = [_of_violation(one) for one in check.violations if not one.enforced]
    (errors if strict else warnings).extend(of_memories("This leaves a memory stale", check.stale))
    yield from _of_one_level("error", errors)
    yield from _of_one_level("warning", warnings)
    yield from _of_one_level("notice", of_memories("A {kind} governs this code", check.governing))


def _of_violation(violation: Violation) -> _Finding:
    title = "This breaks a rule" if violation.enforced else "This breaks a rule that no person has confirmed"
    why = f" Why: {one_line(violation.why)}" if violation.why else ""
    message = f"{violation.rule}{why} (git mem show {violation.id[:SHORT_ID]})"
    return _Finding(title, message, _AnnotatedLine(violation.path, violation.line))


def _of_one_level(level: _Level, findings: Sequence[_Finding]) -> Iterator[str]:
    """Yield an annotation for each finding. If GitHub would drop some, the last one lists all the rest."""
    singly = len(findings) if len(findings) <= _ANNOTATIONS_SHOWN else _ANNOTATIONS_SHOWN - 1
    for finding in findings[:singly]:
        yield _annotation(level, *finding)
    if rest := findings[singly:]:
        lines = [f"{location.spec}: {title}: {message}" for title, message, location in rest]
        yield _annotation(level, f"And {len(rest)} more", "\n".join(lines), _AnnotatedLine())


def _annotation(level: _Level, title: str, message: str, location: _AnnotatedLine) -> str:
    """Return a workflow command such as `::warning file=pay.py,line=3,title=...::message`."""
    values = {"file": location.file, "line": location.line, "title": title}
    properties = [f"{name}={_escape(str(value), _SPECIAL_IN_PROPERTY)}" for name, value in values.items() if value]
    return f"::{level} {','.join(properties)}::{_escape(message, _SPECIAL_IN_MESSAGE)}"


def _message(memory: Memory) -> str:
    message = summary(memory.kind, memory.text)
    if memory.why:
        message += f" Why: {one_line(memory.why)}"
    return f"{message} (git mem show {memory.id[:SHORT_ID]})"


def _locate(memory: Memory, changed_paths: Sequence[str]) -> _AnnotatedLine:
    """Return where to annotate a memory.

    Evidence that changed is best, then evidence in a changed file, then any other; last, a changed file in its scope.
    """
    in_files = [evidence for evidence in memory.on if evidence.path]
    if in_files:
        best = min(in_files, key=lambda evidence: (evidence.diff is None, evidence.path not in changed_paths))
        return _AnnotatedLine(best.path, best.line)
    for path in changed_paths:
        if any(is_within(path, scope) for scope in memory.about):
            return _AnnotatedLine(path)
    return _AnnotatedLine()


def _escape(text: str, special: str) -> str:
    return text.translate({ord(character): f"%{ord(character):02X}" for character in special})
