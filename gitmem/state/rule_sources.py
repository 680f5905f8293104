"""An imported rule lasts as long as its file says it. This finds out which memories are such rules, and if it does."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from gitmem.cache.result_cache import key_of
from gitmem.code.checkout import Checkout
from gitmem.git import links, rule_files
from gitmem.model.history import VersionHistory
from gitmem.model.records import Source, Version
from gitmem.model.validate import MAX_NAME
from gitmem.util import textfiles

if TYPE_CHECKING:
    from gitmem.anchors.rule_text import RuleText

SOURCE_TAG_PREFIX = "from:"

_FIRST_RELEASE_SOURCE = r"(?i)\.mdc?$|rules$"  # It also imported JSON and stdin, which nobody keeps up.
_IMPORTED_MARKDOWN = rb"(?<!\S)@([\w./-]+\.md)\b"
_COMMON_FILE = "AGENTS.md"


def sources_of(history: VersionHistory, version: Version) -> tuple[Source, ...]:
    """Return where the rule behind a version stands. A memory that a person has written or confirmed has no source."""
    if history.versions[0].record.via != "import":
        return ()
    past = history.past(version)
    line = [earlier for earlier in history.trusted if earlier.id in past]
    imported = [earlier for earlier in line if earlier.record.via == "import"]
    if not imported or any(earlier.record.via == "human" for earlier in line):
        return ()
    return sources_as_imported(imported[-1])


def sources_as_imported(version: Version) -> tuple[Source, ...]:
    """Return where `import` found this very version. Any other writer's has no source."""
    if version.record.via != "import":
        return ()
    return tuple(_sources_by_tag(version)) if version.record.sources is None else version.record.sources


def _sources_by_tag(version: Version) -> Iterator[Source]:
    """Yield the source of a rule that the first release imported, which noted only a tag such as `from:CLAUDE.md`."""
    content = version.content
    for tag in content.tags:
        path = tag.removeprefix(SOURCE_TAG_PREFIX)
        is_whole = len(tag) < MAX_NAME
        is_inside = not os.path.isabs(path) and ".." not in path.split("/")
        if path != tag and is_whole and is_inside and re.search(_FIRST_RELEASE_SOURCE, path):
            yield Source(path, (content.text,))
            # A decision has its record's title before it.
            for colon in re.finditer(r":\s", content.text) if content.kind == "decision" else ():
                yield Source(path, (content.text[colon.end() :],), decision=True)


class RuleFiles:
    """The rule files of one checkout. A file is read only if it has changed since the import, and then once."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._homes: dict[tuple[str, bool], list[tuple[str, bytes]]] = {}
        self._texts: dict[str, RuleText] = {}

    def have_dropped(self, history: VersionHistory, version: Version) -> bool:
        """Return whether a version is an imported rule that none of its files says any more."""
        sources = sources_of(history, version)
        return bool(sources) and not any(self._says(source, version.record.private) for source in sources)

    def _says(self, source: Source, private: bool) -> bool:
        if source.blob and not os.path.isabs(source.path) and self._checkout.files.id(source.path) == source.blob:
            return True
        if (source.path, private) not in self._homes:
            contents = self._contents_for(source.path, private)
            self._homes[source.path, private] = [(key_of(content), content) for content in contents if content]
        return any(self._content_says(*home, source) for home in self._homes[source.path, private])

    def _content_says(self, content_key: str, content: bytes, source: Source) -> bool:
        cache = self._checkout.cache
        key = key_of("rule", source.quotes, source.negated, source.decision, content_key)
        found = cache.get(key)
        if found is None:
            from gitmem.anchors.rule_text import RuleText

            if content_key not in self._texts:
                self._texts[content_key] = RuleText(textfiles.decode_leniently(content))
            text = self._texts[content_key]
            found = text.says(source.quotes, source.negated) and not (source.decision and text.is_lapsed_decision)
            cache.put(key, found)
        return bool(found)

    def _contents_for(self, path: str, private: bool) -> Iterator[bytes]:
        """Yield the content of a rule file, and of those that may have taken its rules over.

        These are the files that it imports with `@path`, or if it is gone, the `AGENTS.md` beside it.
        """
        if os.path.isabs(path):  # A client's own notes. Nothing that came from a remote may name such a file.
            yield rule_files.read(path) if private else b""
            return
        content = self._read(path) or (self._read_from_main_worktree(path) if private else b"")
        yield content
        names = re.findall(_IMPORTED_MARKDOWN, content) if content else [_COMMON_FILE.encode()]
        for name in dict.fromkeys(names):
            yield self._read(posixpath.join(posixpath.dirname(path), name.decode()))

    def _read(self, path: str) -> bytes:
        target = links.resolve(self._checkout.files, path)
        return self._checkout.bytes_of(target) if target else b""

    def _read_from_main_worktree(self, path: str) -> bytes:
        """Return a file that git ignores. Commits and other worktrees lack it, yet its rules hold in all of them."""
        return rule_files.read(os.path.join(self._checkout.files.repo.main_worktree, path))
