"""Storing what was read from files. Nothing that is or was known is written again, so an import may be repeated."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from gitmem.anchors import parse as targets
from gitmem.anchors.infer import infer
from gitmem.cache.result_cache import key_of
from gitmem.cache.rows import wording_key
from gitmem.errors import GitmemError, InvalidInputError
from gitmem.model import codec, sealing, validate
from gitmem.model.drafts import Draft
from gitmem.model.records import Content, Record, Scope, Version
from gitmem.operations.workspace import Workspace
from gitmem.operations.write import add as remember
from gitmem.operations.writer import writing
from gitmem.results.transfer import Added, Report
from gitmem.transfer import exporting
from gitmem.util.progress import tracked
from gitmem.util.text import SHORT_ID, plural, timestamp
from gitmem.util.textfiles import decode

# A purge leaves only a memory's id, so this clone notes a hash of each text that it has imported.
_IMPORTED = "imported"
_SOURCE = "from:"


class Rule(NamedTuple):
    """One thing that a file says."""

    file: str
    line: int
    draft: Draft
    prose: str | None = None  # What may name its code; None when the draft itself does, as in `add --jsonl`.
    scope: tuple[str, ...] = ()  # Folders and globs, from the root.
    private: bool = False
    lapsed: str | None = None  # Why it is not in force.


class Line(NamedTuple):
    """An exported record."""

    file: str
    line: int
    row: Mapping[str, Any]


def store_records(workspace: Workspace, lines: Sequence[Line], report: Report, *, dry_run: bool) -> None:
    """Store exported records byte for byte. This is the only way in for records that were sealed elsewhere."""
    index, new = workspace.index, []
    with contextlib.nullcontext() if dry_run else workspace.store.writing():
        held = {record.id for record in index.missing_from(exporting.NOWHERE)}
        erased = index.tombstones_missing_from(exporting.NOWHERE)
        for line in tracked(workspace.progress, "Reading records", lines):
            with report.skipping(line.file, line.line):
                record_id, raw = exporting.from_line(line.row)
                record = sealing.inspect(record_id, raw)
                if codec.unpack(raw).get("private"):
                    raise InvalidInputError("it is a private record, which never leaves its clone")
                if record_id in held or record.memory in erased:
                    report.known += 1
                    continue
                if codec.unpack(raw)["type"] == "erase":
                    short = (record.memory or "")[:SHORT_ID]
                    raise InvalidInputError(f"it purges {short}, and a file may not do what cannot be undone")
                workspace.settings.secret_scanner.check(sealing.texts_of(codec.unpack(raw)))
                held.add(record_id)
                known = record if isinstance(record, Record) else Record("foreign", "", "", memory=record.memory)
                new.append(sealing.Sealed(record_id, raw, known))
        if not dry_run:
            workspace.store.append(new, f"Import {plural(len(new), 'record')}")
    report.records += len(new)


def store_rules(workspace: Workspace, rules: Sequence[Rule], report: Report, *, dry_run: bool) -> None:
    """Store the rules that are new, in one commit. One that is refused does not hold up the others."""
    past, locator = _Past(workspace), remember.AnchorBuilder(workspace)
    ready = []
    for rule in tracked(workspace.progress, "Reading rules", _merged(rules)):
        with report.skipping(rule.file, rule.line):
            if rule.lapsed:
                raise InvalidInputError(past.lapse(rule))
            if past.has(rule):
                report.known += 1
            else:
                ready.append((rule, _tied(workspace, locator, rule)))
    if not ready:
        return
    marks = []
    with contextlib.nullcontext() if dry_run else writing(workspace, "import") as writer:
        for rule, content in ready:
            with report.skipping(rule.file, rule.line):
                if writer is None:
                    record = Record("add", "", timestamp(), via="import", content=content, private=rule.private)
                    sealing.seal(record, workspace.settings.secret_scanner)
                    report.added.append(_added(rule, content, None))
                elif past.has(rule):  # Another import had the lock first.
                    report.known += 1
                else:
                    memory = writer.version("add", content, created=rule.draft.created, private=rule.private)
                    report.added.append(_added(rule, content, memory))
                    marks.append(_mark(rule))
    if marks:
        workspace.inbox.put(_IMPORTED, key_of(marks), marks)


def _added(rule: Rule, content: Content, memory: str | None) -> Added:
    said = {name: getattr(content, name) for name in ("kind", "text", "why", "tags")}
    on, about = tuple(anchor.spec for anchor in content.on), tuple(place.spec for place in content.about)
    return Added(file=rule.file, line=rule.line, id=memory, on=on, about=about, private=rule.private, **said)


def _mark(rule: Rule) -> str:
    return key_of(wording_key(rule.draft.text), rule.draft.on, rule.draft.about, rule.private)


def _merged(rules: Iterable[Rule]) -> list[Rule]:
    """What several files say is one rule, which reaches wherever any of them does."""
    found: dict[str, Rule] = {}
    for rule in sorted(rules, key=lambda rule: (rule.private, bool(rule.lapsed))):
        shared = _mark(rule._replace(private=False))
        first = found.setdefault(shared, rule)
        if first.private == rule.private and not rule.lapsed:
            scope = tuple(dict.fromkeys(first.scope + rule.scope)) if first.scope and rule.scope else ()
            found[shared] = first._replace(scope=scope)
    return list(found.values())


def _tied(workspace: Workspace, locator: remember.AnchorBuilder, rule: Rule) -> Content:
    if rule.prose is None:
        return locator.attach(*remember.resolve(workspace, rule.draft))
    tags = (*rule.draft.tags, _source_tag(rule))
    content, _, _ = remember.resolve(workspace, rule.draft._replace(on=(), tags=tags))
    on, about = infer(workspace.checkout, rule.prose, content.kind)
    if rule.scope:
        places: list[Scope | None] = []
        for place in rule.scope:
            with contextlib.suppress(GitmemError):  # Rules often list every extension that might turn up.
                places.append(targets.scope(workspace.checkout, f":/{place}"))
        if not places:
            raise InvalidInputError(f"no file matches {', '.join(rule.scope)}")
        about = list(filter(None, places)) if all(places) else []
    return locator.attach(content, on, about)


def _source_tag(rule: Rule) -> str:
    return _SOURCE + rule.file[len(_SOURCE) - validate.MAX_NAME :].encode(errors="replace").decode()


class _Past:
    """What has been a memory before, in any state and any version."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._marks = {mark for marks in workspace.inbox.items(_IMPORTED).values() for mark in marks}
        self._purges = bool(workspace.index.tombstones_missing_from(exporting.NOWHERE))
        self._editions: dict[str, str] = {}

    def _entries(self, rule: Rule) -> list[Version]:
        index = self._workspace.index
        lineages = index.histories(index.worded([wording_key(rule.draft.text)])).values()
        return [entry for one in lineages for entry in one.versions if rule.private or not entry.record.private]

    def has(self, rule: Rule) -> bool:
        if _mark(rule) in self._marks:
            return True
        entries = self._entries(rule)
        if rule.draft.on or rule.draft.about:  # The same words on other code are another memory.
            _, on, about = remember.resolve(self._workspace, rule.draft)
            subjects = Content("", on=tuple(on), about=tuple(about)).subjects
            return any(entry.content.subjects == subjects for entry in entries)
        if not entries and self._purges and rule.prose and "".join(rule.prose.split()) in self._imported(rule):
            raise InvalidInputError("it was there when the file was last imported, and may have been purged")
        return bool(entries)

    def _imported(self, rule: Rule) -> str:
        """A rule's file, without spacing, as it was committed whenever any clone imported it."""
        tag, index = _source_tag(rule), self._workspace.index
        if tag not in self._editions:
            firsts = (lineage.versions[0] for lineage in index.histories(index.memories()).values())
            commits = {entry.record.origin.commit for entry in firsts if tag in entry.content.tags}
            self._editions[tag] = ""
            for files in filter(None, map(self._workspace.checkout.earlier, commits)):
                with contextlib.suppress(InvalidInputError):
                    file = files.read(rule.file)
                    self._editions[tag] += "".join(decode((file and file.data) or b"", rule.file).split())
        return self._editions[tag]

    def lapse(self, rule: Rule) -> str:
        memories = {entry.record.memory for entry in self._entries(rule) if entry.record.memory}
        live = [standing.id[:SHORT_ID] for standing in self._workspace.resolver().resolve(memories) if standing.applies]
        return f"{rule.lapsed}" + (f", yet it is still a memory: git mem forget {' '.join(live)}" if live else "")
