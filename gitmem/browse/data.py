"""A snapshot as the JSON that the page reads. `assets/store.js` is its only reader, and ships with it."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import groupby
from typing import Any, Generic, NamedTuple, TypeVar

from gitmem import Cause, Event, Evidence, Memory
from gitmem.browse import markdown
from gitmem.model.records import Content, Scope
from gitmem.model.validate import MAX_NOTE_BYTES, MAX_TEXT
from gitmem.model.vocabulary import ALL_KINDS, HOLDING, what_changed, what_was_undone
from gitmem.results.snapshot import HistoryStep, MemoryWithHistory, Quotation, Snapshot, WaitingProposal
from gitmem.util.text import SHORT_ID, summary, visible

# One rewritten bundle or lock file would otherwise outweigh all the memories.
DIFF_LINES = 400
_QUOTED_LINES = 30
_DIFF_COLUMNS = 500
_DIFF_HEADER_LINES = 2  # They name the code, as the page does itself.

Json = dict[str, Any]
T = TypeVar("T")


class _CodeName(NamedTuple):
    """A file, folder, glob or symbol that a memory is tied to."""

    path: str
    symbol: str | None
    form: str


class _FieldChange(NamedTuple):
    """Something besides the text that a revision changed."""

    label: str
    old: str
    new: str


class _SharedValues(Generic[T]):
    """Numbers the values that many memories repeat, so that the page holds each once."""

    def __init__(self) -> None:
        self._numbers: dict[T, int] = {}

    def number(self, value: T) -> int:
        """Return a value's index in `as_list`, and add the value if it is new."""
        return self._numbers.setdefault(value, len(self._numbers))

    def as_list(self) -> list[T]:
        """Return the values in the order of their numbers."""
        return list(self._numbers)


def encode(snapshot: Snapshot, *, with_quotations: bool) -> Json:
    """Return all the data of the page."""
    encoder = _MemoryEncoder()
    memories = [encoder.encode(memory) for memory in snapshot.memories]
    proposals = [encoder.encode_proposal(waiting, with_quotation=with_quotations) for waiting in snapshot.proposals]
    code = snapshot.code
    file_numbers = {path: number for number, path in enumerate(code.files)}
    globs = []
    for glob, paths in code.globs.items():
        globs.append((glob, [file_numbers[path] for path in paths]))
    data: Json = _made_visible(
        {
            "name": snapshot.name,
            "workTree": snapshot.work_tree,
            "branch": snapshot.branch,
            "commit": _short_commit(snapshot.commit),
            "taken": snapshot.taken,
            "private": snapshot.private,
            "kinds": ALL_KINDS,
            "limits": {"text": MAX_TEXT, "note": MAX_NOTE_BYTES},
            "files": code.files,
            "symbols": [(file_numbers[path], names) for path, names in code.symbols.items()],
            "centralFiles": code.central_files,
            "centralSymbols": code.central_symbols,
            "globs": globs,
            "authors": encoder.authors.as_list(),
            "places": encoder.code_names.as_list(),
            "diffs": [_encode_diff(diff) for diff in encoder.diffs.as_list()],
            "quotations": [_encode_quotation(quotation) for quotation in encoder.quotations.as_list()],
            "memories": memories,
            "proposals": proposals,
            "queue": snapshot.queue,
        }
    )
    return data


class _MemoryEncoder:
    """Encodes memories, and collects the authors, code names, diffs and quotations that they refer to by number."""

    def __init__(self) -> None:
        self.authors = _SharedValues[str]()
        self.code_names = _SharedValues[_CodeName]()
        self.diffs = _SharedValues[str]()
        self.quotations = _SharedValues[Quotation]()

    def encode(self, source: MemoryWithHistory) -> Json:
        """Return one memory with its history."""
        memory = source.memory
        history = [self._history_step(step, memory) for step in source.history]
        fields = _without_empty(
            id=memory.id,
            kind=memory.kind,
            state=memory.state,
            text=memory.text,
            why=memory.why,
            tags=memory.tags,
            author=self.authors.number(memory.author),
            updated=memory.updated,
            outcome=memory.outcome,
            pinned=memory.pinned,
            private=memory.private,
            orphan=memory.orphan,
            everywhere=source.applies_everywhere,
            stamp=source.stamp,
            basis=memory.basis if memory.on else None,
            doubt=memory.doubt,
            unchecked=memory.unchecked,
            missing=memory.missing,
            offered=memory.offered,
            guards=[vars(guard) for guard in memory.guards],
            guarded=memory.guarded,
            fixCommits=[_encode_commit(cause) for cause in memory.fix_commits],
            places=self._places(source.places),
            deciding=[self.quotations.number(quotation) for quotation in source.deciding],
            on=[self._evidence(evidence) for evidence in memory.on],
            key=memory.key,
            conflicts=[vars(conflict) for conflict in memory.conflicts],
            duplicates=memory.duplicates,
            history=history,
            unsigned=[self._event(event) | _without_empty(text=event.text) for event in memory.unsigned],
        )
        if memory.undone:
            fields["undone"] = what_was_undone(memory.undone, memory.reverted_by.commit if memory.reverted_by else None)
        if memory.reverted_by:
            fields["revert"] = _encode_commit(memory.reverted_by)
        if memory.branch and (memory.orphan or memory.state == "elsewhere"):
            fields["branch"] = memory.branch
        if memory.link:
            fields["link"] = vars(memory.link)
        return fields | _as_it_reads(memory.kind, memory.text)

    def encode_proposal(self, waiting: WaitingProposal, *, with_quotation: bool) -> Json:
        """Return a proposal in the shape of a memory."""
        proposal = waiting.proposal
        fields = _without_empty(
            id=proposal.id,
            kind=proposal.kind,
            state="proposed",
            text=proposal.text,
            why=proposal.why,
            tags=proposal.tags,
            outcome=proposal.outcome,
            stamp=waiting.stamp,
            places=self._places(waiting.places),
            action=proposal.action,
            target=proposal.target,
            source=proposal.source,
            quotation=proposal.evidence if with_quotation else None,
        )
        return fields | _as_it_reads(proposal.kind, proposal.text)

    def _places(self, places: Iterable[Scope]) -> list[int]:
        return [self.code_names.number(_CodeName(place.path, place.symbol, place.form)) for place in places]

    def _evidence(self, evidence: Evidence) -> Json:
        fields: Json = {"name": evidence.now or evidence.anchor}
        if evidence.state not in HOLDING:
            fields["change"] = what_changed(evidence.anchor, evidence.state, evidence.now)
        elif evidence.now != evidence.anchor:
            fields["was"] = evidence.anchor
        if evidence.diff:
            fields["diff"] = self.diffs.number(evidence.diff)
        if evidence.short_diff and evidence.left_out:
            fields["shortDiff"] = self.diffs.number(evidence.short_diff)
        return fields | _without_empty(
            lines=[spec.rpartition(":")[2] for spec in evidence.deciding],
            present=_present_lines(evidence),
            causes=[_encode_commit(cause) for cause in evidence.causes],
            uncommitted=evidence.uncommitted,
            wentTo=evidence.went_to,
        )

    def _event(self, event: Event) -> Json:
        fields = _without_empty(
            action=event.action,
            author=self.authors.number(event.author),
            created=event.created,
            branch=event.branch,
            commit=_short_commit(event.commit),
            reason=event.reason,
        )
        if event.via != "human":
            fields["via"] = event.via
        return fields

    def _history_step(self, step: HistoryStep, memory: Memory) -> Json:
        """Return one version of a memory. A text is left out where the page already has the same one."""
        fields: Json = {"current": step.in_force}
        if step.content.text != memory.text:
            fields["text"] = step.content.text
        if step.before and step.before.text != step.content.text:
            fields["before"] = step.before.text
        if step.before and step.event.action == "revise":
            fields["changes"] = _field_changes(step.before, step.content)
        return self._event(step.event) | _without_empty(**fields)


def _as_it_reads(kind: str, text: str) -> Json:
    """Return the Markdown of a note or of any text of several lines, and the line that stands for it in a list."""
    if kind != "note" and "\n" not in text:
        return {}
    return {"blocks": markdown.tree(text), "summary": markdown.without_markup(summary(kind, text)) or text}


def _field_changes(before: Content, after: Content) -> list[_FieldChange]:
    old = _labelled_fields(before)
    new = _labelled_fields(after)
    return [_FieldChange(label, old[label], new[label]) for label in new if old[label] != new[label]]


def _labelled_fields(content: Content) -> dict[str, str]:
    return {
        "Kind": content.kind,
        "Why": content.why or "",
        "Tags": ", ".join(content.tags),
        "Outcome": content.outcome or "",
        "Pinned": "yes" if content.pinned else "no",
        "Forbids": ", ".join(guard.text for guard in content.guards or ()),
        "On": ", ".join(anchor.spec for anchor in content.on),
        "About": ", ".join(scope.spec for scope in content.about),
    }


def _encode_diff(diff: str) -> Json:
    """Return the first lines of a diff, each cut to a width, and how many were left out."""
    lines = diff.split("\n")[_DIFF_HEADER_LINES:]
    shown = [_cut_to_width(line.removesuffix("\r")) for line in lines[:DIFF_LINES]]
    return {"lines": shown, "omitted": len(lines) - len(shown)}


def _encode_quotation(quotation: Quotation) -> Json:
    shown = [
        (number, _cut_to_width(line)) for number, line in enumerate(quotation.lines[:_QUOTED_LINES], quotation.first)
    ]
    return {"path": quotation.path, "lines": shown, "omitted": len(quotation.lines) - len(shown)}


def _present_lines(evidence: Evidence) -> list[Json]:
    """Return the lines that bear on a stale memory as they are now, as one quotation for each file."""
    return [
        {"path": path, "lines": [(line.line, _cut_to_width(line.text)) for line in lines]}
        for path, lines in groupby(evidence.present, key=lambda line: line.path)
    ]


def _encode_commit(cause: Cause) -> Json:
    return {"commit": _short_commit(cause.commit), "subject": cause.subject}


def _cut_to_width(line: str) -> str:
    if len(line) <= _DIFF_COLUMNS:
        return line
    return f"{line[:_DIFF_COLUMNS]}…"


def _short_commit(commit: str | None) -> str | None:
    return commit[:SHORT_ID] if commit else None


def _without_empty(**fields: Any) -> Json:
    """Return the fields that are not empty or false. Zero stays: it is the number of the first shared value."""
    return {name: value for name, value in fields.items() if value or type(value) is int}


def _made_visible(value: Any) -> Any:
    """Return JSON data with hidden characters spelled out, in one pass so that no field can be forgotten."""
    if isinstance(value, str):
        return visible(value)
    if isinstance(value, dict):
        return {name: _made_visible(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_made_visible(item) for item in value]
    return value
