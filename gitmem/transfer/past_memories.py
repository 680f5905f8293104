"""Telling which of the rules in a file are, or once were, memories."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitmem.anchors.rule_text import letters_of
from gitmem.cache.result_cache import key_of
from gitmem.cache.rows import wording_key
from gitmem.errors import InvalidInputError
from gitmem.model.records import Content, MemoryId, Version
from gitmem.operations.workspace import Workspace
from gitmem.operations.write.prepare import prepare
from gitmem.state.resolved import ResolvedMemory
from gitmem.state.rule_sources import sources_as_imported
from gitmem.store.inbox import IMPORTED
from gitmem.transfer import exporting
from gitmem.transfer.imported import ImportedRule
from gitmem.transfer.rule_content import source_tag
from gitmem.util.textfiles import decode

_FEWEST_LETTERS = 16  # A shorter rule may be part of another by chance.


def hash_of(rule: ImportedRule) -> str:
    """Return what identifies a rule: its own words, the code that its draft names, and whether it is private."""
    return key_of(wording_key(rule.quote or rule.draft.text), rule.draft.on, rule.draft.about, rule.private)


class _Quoted(NamedTuple):
    """Words that a file had when a memory was imported from it."""

    memory: MemoryId
    path: str
    letters: str
    private: bool


class PastMemories:
    """Everything that has been a memory, in any state and any version."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        index = workspace.index
        # A purge leaves only a memory's id, so this clone keeps a hash of each imported rule in its inbox.
        self._imported_hashes = {one for hashes in workspace.inbox.items(IMPORTED).values() for one in hashes}
        self._any_purged = bool(index.tombstones_missing_from(exporting.NOWHERE))
        self._imported_texts: dict[str, str] = {}  # By source tag.
        self._histories = index.histories(index.memories())
        self._quoted = [
            _Quoted(memory, source.path, letters_of(source.quotes[0]), version.record.private)
            for memory, history in self._histories.items()
            for version in history.trusted
            for source in sources_as_imported(version)
        ]

    def counterparts(self, rules: Sequence[ImportedRule]) -> list[ResolvedMemory | None]:
        """Return for each rule the memory that was imported from it, perhaps under other headings or as a part of it.

        A memory that still follows its file stands for one rule only, and the closest matches choose first.
        """
        found: list[ResolvedMemory | None] = [None] * len(rules)
        taken: set[MemoryId] = set()
        for candidates in (self._worded_alike, self._quoted_alike, self._overlapping):
            for number, rule in enumerate(rules):
                if found[number] is None and rule.sources and not rule.lapsed:
                    ids = [memory for memory in dict.fromkeys(candidates(rule)) if memory not in taken]
                    memories = list(self._workspace.resolver().resolve(ids))
                    found[number] = memory = max(memories, key=lambda memory: memory.applies, default=None)
                    if memory and is_left_to_its_file(memory):
                        taken.add(memory.id)
        return found

    def _worded_alike(self, rule: ImportedRule) -> Iterator[MemoryId]:
        versions = self.versions_worded(rule.draft.text, private=rule.private)
        return (version.record.memory for version in versions if version.record.memory)

    def _quoted_alike(self, rule: ImportedRule) -> Iterator[MemoryId]:
        """Yield the memories that had a rule's own words, with or without some of its headings."""
        if not self._quoted:
            return
        own, whole = letters_of(rule.quote or ""), letters_of(rule.draft.text)
        for old in self._quoted:
            is_alike = old.letters == own or (old.letters.endswith(own) and whole.endswith(old.letters))
            if is_alike and (rule.private or not old.private):
                yield old.memory

    def _overlapping(self, rule: ImportedRule) -> Iterator[MemoryId]:
        """Yield the memories of a rule's file that it has grown out of, or that it was split from."""
        paths = {source.path for source in rule.sources}
        of_its_file = [old for old in self._quoted if old.path in paths and old.private == rule.private]
        letters = letters_of(rule.quote or "") if of_its_file else ""
        for old in of_its_file:
            if min(len(letters), len(old.letters)) < _FEWEST_LETTERS:
                continue
            if letters in old.letters or (old.letters in letters and self._follows_its_file(old.memory)):
                yield old.memory

    def _follows_its_file(self, memory_id: MemoryId) -> bool:
        return any(map(is_left_to_its_file, self._workspace.resolver().resolve([memory_id])))

    def includes(self, rule: ImportedRule) -> bool:
        """Return whether a rule without a counterpart is or was a memory.

        Raises InvalidInputError if it may be one that was purged.
        """
        if hash_of(rule) in self._imported_hashes and not (rule.sources and self._outlived_any_purge(rule)):
            return True
        versions = self.versions_worded(rule.draft.text, private=rule.private)
        if rule.draft.on or rule.draft.about:  # The same words on other code are another memory.
            _, on, about, _ = prepare(self._workspace, rule.draft)
            subjects = Content("", on=tuple(on), about=tuple(about)).subjects
            return any(version.content.subjects == subjects for version in versions)
        if versions or any(map(_is_not_imported, self.versions_worded(rule.quote or "", private=rule.private))):
            return True
        may_be_purged = rule.prose and not self._outlived_any_purge(rule)
        if may_be_purged and _without_spacing(rule.prose or "") in self._text_when_imported(rule):
            raise InvalidInputError("it was there when the file was last imported, and may have been purged")
        return False

    def _outlived_any_purge(self, rule: ImportedRule) -> bool:
        return not self._any_purged or any(self._quoted_alike(rule)) or any(self._overlapping(rule))

    def versions_worded(self, text: str, *, private: bool) -> list[Version]:
        """Return all versions of the memories that ever had some words. Private ones count only if asked for."""
        index = self._workspace.index
        versions = []
        for history in index.histories(index.with_wording([wording_key(text)])).values():
            versions += [version for version in history.versions if private or not version.record.private]
        return versions

    def _text_when_imported(self, rule: ImportedRule) -> str:
        """Return a rule's file without spacing, as it was committed each time that any clone imported it."""
        tag = source_tag(rule)
        if tag not in self._imported_texts:
            first_versions = (history.versions[0] for history in self._histories.values())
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


def is_left_to_its_file(memory: ResolvedMemory) -> bool:
    """Return whether an import may revise a memory: it is of this branch, and nobody has reworded or forgotten it."""
    is_as_imported = memory.history.wording(memory.version).record.via == "import"
    is_undisputed = not memory.competing_versions and not memory.history.unanswered
    return bool(memory.sources) and is_as_imported and is_undisputed and (memory.applies or memory.withdrawn)


def _is_not_imported(version: Version) -> bool:
    return version.record.type == "add" and version.record.via != "import"


def _without_spacing(text: str) -> str:
    return "".join(text.split())
