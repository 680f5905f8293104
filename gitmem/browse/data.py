"""A snapshot as the JSON that the page reads. `assets/store.js` is its only reader, and ships with it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from gitmem.model.records import Content
from gitmem.model.vocabulary import ALL_KINDS, HOLDING, what_changed
from gitmem.results.memory import Event, Evidence
from gitmem.results.snapshot import HistoryStep, MemoryWithHistory, Snapshot
from gitmem.util.text import SHORT_ID, summary, visible

# One rewritten bundle or lock file would otherwise outweigh all the memories.
DIFF_LINES = 400
_DIFF_COLUMNS = 500

Json = dict[str, Any]


class _Table(dict[Any, int]):
    """Numbers the values that many memories repeat, so that the page holds each once."""

    def __missing__(self, value: Any) -> int:
        self[value] = len(self)
        return self[value]


class _Encoder:
    def __init__(self) -> None:
        self.authors, self.places, self.diffs = _Table(), _Table(), _Table()

    def memory(self, dossier: MemoryWithHistory) -> Json:
        memory = dossier.memory
        history = [self._version(version, memory.text) for version in dossier.history]
        return _given(
            id=memory.id,
            kind=memory.kind,
            state=memory.state,
            text=memory.text,
            summary=summary(memory.kind, memory.text) if memory.kind == "note" else None,
            why=memory.why,
            tags=memory.tags,
            author=self.authors[memory.author],
            updated=memory.updated,
            branch=memory.branch if memory.orphan or memory.state == "elsewhere" else None,
            outcome=memory.outcome,
            pinned=memory.pinned,
            private=memory.private,
            orphan=memory.orphan,
            places=[self.places[place.path, place.symbol, place.form] for place in dossier.places],
            on=list(map(self._evidence, memory.on)),
            key=memory.key,
            link=memory.link and vars(memory.link),
            conflicts=list(map(vars, memory.conflicts)),
            duplicates=memory.duplicates,
            history=history,
            unsigned=[self._event(event) | _given(text=event.text) for event in memory.unsigned],
        )

    def _evidence(self, evidence: Evidence) -> Json:
        holds = evidence.state in HOLDING
        return _given(
            name=evidence.now or evidence.anchor,
            was=evidence.anchor if holds and evidence.now != evidence.anchor else None,
            change=None if holds else what_changed(evidence.anchor, evidence.state, evidence.now),
            diff=self.diffs[evidence.diff] if evidence.diff else None,
        )

    def _event(self, event: Event) -> Json:
        return _given(
            action=event.action,
            author=self.authors[event.author],
            via=event.via if event.via != "human" else None,
            created=event.created,
            branch=event.branch,
            commit=event.commit and event.commit[:SHORT_ID],
            reason=event.reason,
        )

    def _version(self, version: HistoryStep, present: str) -> Json:
        content, before = version.content, version.before
        return self._event(version.event) | _given(
            text=content.text if content.text != present else None,
            before=before.text if before and before.text != content.text else None,
            changes=list(_changes(before, content)) if before and version.event.action == "revise" else None,
            current=version.in_force,
        )


def _changes(before: Content, after: Content) -> Iterator[tuple[str, str, str]]:
    """What a revision changed besides the text: a label, the old value and the new."""
    old, new = _fields(before), _fields(after)
    return ((label, old[label], value) for label, value in new.items() if old[label] != value)


def _fields(content: Content) -> dict[str, str]:
    return {
        "Kind": content.kind,
        "Why": content.why or "",
        "Tags": ", ".join(content.tags),
        "Outcome": content.outcome or "",
        "Pinned": "yes" if content.pinned else "no",
        "On": ", ".join(anchor.spec for anchor in content.on),
        "About": ", ".join(reach.spec for reach in content.about),
    }


def _diff(text: str) -> Json:
    lines = text.split("\n")[2:]  # The first two name the code, as the page does itself.
    shown = [line.removesuffix("\r") for line in lines[:DIFF_LINES]]
    shown = [line if len(line) <= _DIFF_COLUMNS else f"{line[:_DIFF_COLUMNS]}…" for line in shown]
    return {"lines": shown, "omitted": len(lines) - len(shown)}


def _given(**fields: Any) -> Json:
    """Without what is empty. Zero stays: it is the number of a table's first row."""
    return {name: value for name, value in fields.items() if value or type(value) is int}


def _spelled_out(value: Any) -> Any:
    """One pass over everything, so that no field can be forgotten."""
    if isinstance(value, str):
        return visible(value)
    if isinstance(value, dict):
        return {name: _spelled_out(item) for name, item in value.items()}
    return [_spelled_out(item) for item in value] if isinstance(value, list | tuple) else value


def encode(snapshot: Snapshot) -> Json:
    encoder = _Encoder()
    memories = list(map(encoder.memory, snapshot.memories))
    numbers = {path: number for number, path in enumerate(snapshot.files)}
    data: Json = _spelled_out(
        {
            "name": snapshot.name,
            "branch": snapshot.branch,
            "commit": snapshot.commit and snapshot.commit[:SHORT_ID],
            "taken": snapshot.taken,
            "private": snapshot.private,
            "kinds": ALL_KINDS,
            "files": snapshot.files,
            "globs": [(glob, [numbers[path] for path in paths]) for glob, paths in snapshot.globs.items()],
            "authors": list(encoder.authors),
            "places": list(encoder.places),
            "diffs": list(map(_diff, encoder.diffs)),
            "memories": memories,
        }
    )
    return data
