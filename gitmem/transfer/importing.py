"""Storing what was read from files. Nothing that is or was known is written again, so an import may be repeated."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from gitmem.anchors import parse
from gitmem.cache.result_cache import key_of
from gitmem.cache.rows import wording_key
from gitmem.errors import GitmemError, InvalidInputError
from gitmem.model import codec, sealing, validate
from gitmem.model.drafts import Draft
from gitmem.model.records import Content, Record, Scope, Version
from gitmem.operations.workspace import Workspace
from gitmem.operations.write.policy import Author
from gitmem.operations.write.prepare import AnchorBuilder, inferred, prepare
from gitmem.operations.writer import writing
from gitmem.results.transfer import Added, Report
from gitmem.store import layout
from gitmem.store.inbox import IMPORTED
from gitmem.transfer import exporting
from gitmem.util.progress import tracked
from gitmem.util.text import SHORT_ID, timestamp
from gitmem.util.textfiles import decode

# A purge leaves only a memory's id, so this clone keeps a hash of each imported rule in this folder of its inbox.
_SOURCE_TAG_PREFIX = "from:"


class ImportedRule(NamedTuple):
    """One thing that a file says."""

    file: str
    line: int
    draft: Draft
    prose: str | None = None  # The words that may name its code; None when the draft names it, as in `add --jsonl`.
    scope: tuple[str, ...] = ()  # Folders and globs, from the root.
    private: bool = False
    lapsed: str | None = None  # Why it is not in force.


class ExportedLine(NamedTuple):
    """A line that `git mem export` wrote, which holds one record."""

    file: str
    line: int
    row: Mapping[str, Any]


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
    """Store the rules that are new, in one commit. One that is refused does not hold up the others."""
    past = _PastMemories(workspace)
    anchors = AnchorBuilder(workspace)
    new = []
    for rule in tracked(workspace.progress, "Reading rules", _merged(rules)):
        with report.skipping(rule.file, rule.line):
            if rule.lapsed:
                raise InvalidInputError(past.describe_lapse(rule))
            if past.includes(rule):
                report.known += 1
            else:
                new.append((rule, _content_of(workspace, anchors, rule)))
    if dry_run:
        _rehearse(workspace, new, report)
    elif new:
        _write(workspace, new, past, report)


def _rehearse(workspace: Workspace, new: Sequence[tuple[ImportedRule, Content]], report: Report) -> None:
    """Report what `_write` would add. Each record is sealed and thrown away, so that the same ones are refused."""
    for rule, content in new:
        with report.skipping(rule.file, rule.line):
            record = Record("add", "", timestamp(), via="import", content=content, private=rule.private)
            sealing.seal(record, workspace.settings.secret_scanner)
            report.added.append(_added(rule, content, None))


def _write(
    workspace: Workspace, new: Sequence[tuple[ImportedRule, Content]], past: _PastMemories, report: Report
) -> None:
    hashes = []
    with writing(workspace, Author("import")) as writer:
        for rule, content in new:
            with report.skipping(rule.file, rule.line):
                if past.includes(rule):  # Another import had the lock first.
                    report.known += 1
                    continue
                memory_id = writer.add(content, created=rule.draft.created, private=rule.private)
                report.added.append(_added(rule, content, memory_id))
                hashes.append(_hash_of(rule))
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


def _hash_of(rule: ImportedRule) -> str:
    """Return what identifies a rule: its words, the code that its draft names, and whether it is private."""
    return key_of(wording_key(rule.draft.text), rule.draft.on, rule.draft.about, rule.private)


def _merged(rules: Iterable[ImportedRule]) -> list[ImportedRule]:
    """Return the rules with one for all that say the same, which applies wherever any of them does.

    A shared rule prevails over a private one, and a rule in force over a lapsed one.
    """
    by_hash: dict[str, ImportedRule] = {}
    for rule in sorted(rules, key=lambda rule: (rule.private, bool(rule.lapsed))):
        key = _hash_of(rule._replace(private=False))
        first = by_hash.setdefault(key, rule)
        if first.private == rule.private and not rule.lapsed:
            by_hash[key] = first._replace(scope=_joined_scope(first.scope, rule.scope))
    return list(by_hash.values())


def _joined_scope(first: tuple[str, ...], second: tuple[str, ...]) -> tuple[str, ...]:
    if not first or not second:  # An empty scope is the whole project.
        return ()
    return tuple(dict.fromkeys(first + second))


def _content_of(workspace: Workspace, anchors: AnchorBuilder, rule: ImportedRule) -> Content:
    """Return a rule as a memory's content, tied to the code that it names and to its scope."""
    if rule.prose is None:
        content, on, about, _ = prepare(workspace, rule.draft)
        return anchors.attach(content, on, about)
    # With `on` given, no code is inferred from the whole text, which has examples and commands in it.
    draft = rule.draft._replace(on=(), tags=(*rule.draft.tags, _source_tag(rule)))
    content, on, about, _ = inferred(workspace, prepare(workspace, draft).content, rule.prose)
    if rule.scope:
        about = _matching_scopes(workspace, rule.scope)
    return anchors.attach(content, on, about)


def _matching_scopes(workspace: Workspace, patterns: Sequence[str]) -> list[Scope]:
    """Return the folders and globs that match some file, or none if one of them is the whole project."""
    scopes = []
    for pattern in patterns:
        with contextlib.suppress(GitmemError):  # Rules often list every extension that might turn up.
            scope = parse.scope(workspace.checkout, f":/{pattern}")
            if scope is None:
                return []
            scopes.append(scope)
    if not scopes:
        raise InvalidInputError(f"no file matches {', '.join(patterns)}")
    return scopes


def _source_tag(rule: ImportedRule) -> str:
    """Return the tag that names a rule's file, such as `from:CLAUDE.md`. Of a long path it keeps the end."""
    room = validate.MAX_NAME - len(_SOURCE_TAG_PREFIX)
    return _SOURCE_TAG_PREFIX + rule.file[-room:].encode(errors="replace").decode()


def _without_spacing(text: str) -> str:
    return "".join(text.split())


class _PastMemories:
    """Everything that has been a memory, in any state and any version."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._imported_hashes: set[str] = set()
        for hashes in workspace.inbox.items(IMPORTED).values():
            self._imported_hashes.update(hashes)
        self._any_purged = bool(workspace.index.tombstones_missing_from(exporting.NOWHERE))
        self._imported_texts: dict[str, str] = {}  # By source tag.

    def includes(self, rule: ImportedRule) -> bool:
        """Return whether a rule is or was a memory. Raises InvalidInputError if it may be one that was purged."""
        if _hash_of(rule) in self._imported_hashes:
            return True
        versions = self._versions_worded_like(rule)
        if rule.draft.on or rule.draft.about:  # The same words on other code are another memory.
            _, on, about, _ = prepare(self._workspace, rule.draft)
            subjects = Content("", on=tuple(on), about=tuple(about)).subjects
            return any(version.content.subjects == subjects for version in versions)
        if versions:
            return True
        if self._any_purged and rule.prose and _without_spacing(rule.prose) in self._text_when_imported(rule):
            raise InvalidInputError("it was there when the file was last imported, and may have been purged")
        return False

    def describe_lapse(self, rule: ImportedRule) -> str:
        """Return why a rule is not in force, with the command to forget it if it is still a memory."""
        memory_ids = {version.record.memory for version in self._versions_worded_like(rule) if version.record.memory}
        memories = self._workspace.resolver().resolve(memory_ids)
        in_force = " ".join(memory.id[:SHORT_ID] for memory in memories if memory.applies)
        if in_force:
            return f"{rule.lapsed}, yet it is still a memory: git mem forget {in_force}"
        return f"{rule.lapsed}"

    def _versions_worded_like(self, rule: ImportedRule) -> list[Version]:
        """Return all versions of the memories that ever had a rule's words. For a shared rule, only the shared ones."""
        index = self._workspace.index
        versions = []
        for history in index.histories(index.with_wording([wording_key(rule.draft.text)])).values():
            versions += [version for version in history.versions if rule.private or not version.record.private]
        return versions

    def _text_when_imported(self, rule: ImportedRule) -> str:
        """Return a rule's file without spacing, as it was committed each time that any clone imported it."""
        tag = _source_tag(rule)
        if tag not in self._imported_texts:
            index = self._workspace.index
            first_versions = (history.versions[0] for history in index.histories(index.memories()).values())
            commits = {version.record.origin.commit for version in first_versions if tag in version.content.tags}
            texts = (self._committed_text(commit, rule.file) for commit in commits)
            self._imported_texts[tag] = _without_spacing("".join(texts))
        return self._imported_texts[tag]

    def _committed_text(self, commit: str | None, path: str) -> str:
        """Return a file's text at a commit. It is empty if this clone lacks either, or the file is not text."""
        files = self._workspace.checkout.earlier(commit)
        with contextlib.suppress(InvalidInputError):
            file = files.read(path) if files else None
            if file and file.data:
                return decode(file.data, path)
        return ""
