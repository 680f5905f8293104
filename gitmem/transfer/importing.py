"""Storing what was read from files. Only what is new or has changed is written, so an import may be repeated."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from gitmem.anchors.rule_text import letters_of
from gitmem.cache.result_cache import key_of
from gitmem.cache.rows import wording_key
from gitmem.errors import InvalidInputError
from gitmem.model import codec, sealing
from gitmem.model.records import Content, Record
from gitmem.operations.workspace import Workspace
from gitmem.operations.write.policy import Author
from gitmem.operations.writer import writing
from gitmem.results.transfer import Added, Report
from gitmem.state.resolved import ResolvedMemory
from gitmem.store import layout
from gitmem.store.inbox import IMPORTED
from gitmem.transfer import exporting
from gitmem.transfer.imported import ExportedLine, ImportedRule
from gitmem.transfer.past_memories import PastMemories, hash_of, is_left_to_its_file
from gitmem.transfer.rule_content import ContentBuilder
from gitmem.util.progress import tracked
from gitmem.util.text import SHORT_ID, timestamp


class _Change(NamedTuple):
    """A rule that is to be stored."""

    rule: ImportedRule
    content: Content
    revises: ResolvedMemory | None


def store_records(workspace: Workspace, lines: Sequence[ExportedLine], report: Report, *, dry_run: bool) -> None:
    """Store exported records byte for byte. This is the only way in for records that were sealed elsewhere."""
    if dry_run:
        new = _new_records(workspace, lines, report)
    else:
        with workspace.store.writing():
            new = _new_records(workspace, lines, report)
            workspace.store.append(new, layout.subject("import", len(new)))
    report.records += len(new)


def _new_records(workspace: Workspace, lines: Sequence[ExportedLine], report: Report) -> list[sealing.Sealed]:
    """Return the records that this clone lacks and may take. The others are counted or listed in the report."""
    known_ids = {record.id for record in workspace.index.missing_from(exporting.NOWHERE)}
    purged = workspace.index.tombstones_missing_from(exporting.NOWHERE)
    new = []
    for line in tracked(workspace.progress, "Reading records", lines):
        with report.skipping(line.file, line.line):
            record_id, raw = exporting.from_line(line.row)
            record = sealing.inspect(record_id, raw)
            fields = codec.unpack(raw)
            if fields.get("private"):
                raise InvalidInputError("it is a private record, which never leaves its clone")
            if record_id in known_ids or record.memory in purged:
                report.known += 1
                continue
            if fields["type"] == "erase":
                short_id = (record.memory or "")[:SHORT_ID]
                raise InvalidInputError(f"it purges {short_id}, and a file may not do what cannot be undone")
            workspace.settings.secret_scanner.check(sealing.texts_of(fields))
            if not isinstance(record, Record):  # It is from a newer release.
                record = Record("foreign", "", "", memory=record.memory)
            known_ids.add(record_id)
            new.append(sealing.Sealed(record_id, raw, record))
    return new


def store_rules(workspace: Workspace, rules: Sequence[ImportedRule], report: Report, *, dry_run: bool) -> None:
    """Store the rules that are new or have changed, in one commit. One that is refused does not hold up the others."""
    past = PastMemories(workspace)
    builder = ContentBuilder(workspace)
    rules = _merged(rules)
    read = {*report.files, *(source.path for rule in rules for source in rule.sources)}
    changes = []
    for rule, memory in zip(tracked(workspace.progress, "Reading rules", rules), past.counterparts(rules), strict=True):
        with report.skipping(rule.file, rule.line):
            if rule.lapsed:
                raise InvalidInputError(_describe_lapse(workspace, past, rule))
            if memory:
                is_known = _has_other_files(workspace, memory, read) or not _is_outdated(memory, rule, builder)
            else:
                is_known = past.includes(rule)
            if is_known:
                report.known += 1
            else:
                changes.append(_Change(rule, builder.build(rule), memory))
    if dry_run:
        _rehearse(workspace, changes, report)
    elif changes:
        _write(workspace, changes, past, report)


def _has_other_files(workspace: Workspace, memory: ResolvedMemory, read: Collection[str]) -> bool:
    """Return whether a memory may rest on a file that this import did not read, and so knows too little to revise."""
    unread = (source.path for source in memory.sources if source.path not in read)
    return not memory.withdrawn and any(map(workspace.checkout.files.is_file, unread))


def _is_outdated(memory: ResolvedMemory, rule: ImportedRule, builder: ContentBuilder) -> bool:
    """Return whether a rule has other words, files or globs than the memory that was imported from it."""
    if not is_left_to_its_file(memory) or memory.private != rule.private:
        return False
    if memory.withdrawn or letters_of(memory.text) != letters_of(rule.draft.text):
        return True
    if memory.version.record.via != "import":  # An agent has confirmed it, or tied it to other code.
        return False
    is_from_first_release = memory.version.record.sources is None
    if is_from_first_release or not {source.path for source in rule.sources} <= {old.path for old in memory.sources}:
        return True
    stored = {scope.path for scope in memory.content.about if rule.scope or scope.form == "glob"}
    if rule.scope:
        return stored != {scope.path for scope in builder.scopes(rule)}
    return any(glob not in memory.text for glob in stored)


def _describe_lapse(workspace: Workspace, past: PastMemories, rule: ImportedRule) -> str:
    """Return why a rule is not in force, with the command to forget it if it is still a memory."""
    versions = past.versions_worded(rule.draft.text, private=rule.private)
    memories = workspace.resolver().resolve({version.record.memory for version in versions if version.record.memory})
    in_force = " ".join(memory.id[:SHORT_ID] for memory in memories if memory.applies)
    if in_force:
        return f"{rule.lapsed}, yet it is still a memory: git mem forget {in_force}"
    return f"{rule.lapsed}"


def _rehearse(workspace: Workspace, changes: Sequence[_Change], report: Report) -> None:
    """Report what `_write` would store. Each record is sealed and thrown away, so that the same ones are refused."""
    for rule, content, revises in changes:
        with report.skipping(rule.file, rule.line):
            record = Record("add", "", timestamp(), via="import", content=content, private=rule.private)
            sealing.seal(record._replace(sources=rule.sources), workspace.settings.secret_scanner)
            (report.revised if revises else report.added).append(_added(rule, content, revises.id if revises else None))


def _write(workspace: Workspace, changes: Sequence[_Change], past: PastMemories, report: Report) -> None:
    hashes = []
    with writing(workspace, Author("import")) as writer:
        for rule, content, revises in changes:
            with report.skipping(rule.file, rule.line):
                if revises:
                    writer.change("revise", revises, content, sources=rule.sources)
                    report.revised.append(_added(rule, content, revises.id))
                elif past.includes(rule):  # Another import had the lock first.
                    report.known += 1
                else:
                    created = rule.draft.created
                    memory_id = writer.add(content, created=created, private=rule.private, sources=rule.sources)
                    report.added.append(_added(rule, content, memory_id))
                hashes.append(hash_of(rule))
    if hashes:
        workspace.inbox.put(IMPORTED, key_of(hashes), hashes)


def _added(rule: ImportedRule, content: Content, memory_id: str | None) -> Added:
    return Added(
        file=rule.file,
        line=rule.line,
        id=memory_id,
        kind=content.kind,
        text=content.text,
        why=content.why,
        on=tuple(anchor.spec for anchor in content.on),
        about=tuple(scope.spec for scope in content.about),
        tags=content.tags,
        private=rule.private,
    )


def _merged(rules: Iterable[ImportedRule]) -> list[ImportedRule]:
    """Return the rules with one for all that say the same, which applies wherever any of them does.

    A shared rule prevails over a private one, and a rule in force over a lapsed one.
    """
    by_hash: dict[str, ImportedRule] = {}
    for rule in sorted(rules, key=lambda rule: (rule.private, bool(rule.lapsed))):
        key = key_of(wording_key(rule.draft.text), rule.draft.on, rule.draft.about)
        first = by_hash.setdefault(key, rule)
        if first.private == rule.private and not rule.lapsed:
            sources = tuple(dict.fromkeys(first.sources + rule.sources))
            by_hash[key] = first._replace(scope=_joined_scope(first.scope, rule.scope), sources=sources)
    return list(by_hash.values())


def _joined_scope(first: tuple[str, ...], second: tuple[str, ...]) -> tuple[str, ...]:
    if not first or not second:  # An empty scope is the whole project.
        return ()
    return tuple(dict.fromkeys(first + second))
