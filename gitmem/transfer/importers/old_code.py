"""The files and symbols that a project's recent history had."""

from __future__ import annotations

import math
import string
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property

from gitmem.code.checkout import Checkout
from gitmem.errors import GitError
from gitmem.git import history
from gitmem.git.files import File
from gitmem.inference.named import module_of
from gitmem.transfer.importers.cited_names import SOURCE_ENDINGS
from gitmem.util.paths import folders_of, is_minor

_MAX_COMMITS = 5_000
_MAX_SECONDS = 20
# Reading every old file takes half a minute in a busy project, so only some versions of each are read.
_MAX_BLOBS = 1_500
_MAX_BLOB_BYTES = 300_000
_FILES_PARSED_FOR_A_WORD = 4

_IN_WORDS = (string.ascii_letters + string.digits + "_").encode()
_ONLY_WORDS = bytes(byte if byte in _IN_WORDS else ord(" ") for byte in range(256))


class OldCode:
    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._repo = checkout.files.repo

    def deleted_paths(self) -> Iterator[str]:
        """Yield the files that recent commits deleted, and the folders that they were in."""
        for status, _, path in self._changes:
            if status == "D":
                yield from (path, *folders_of(path))

    def symbols(self, words: Collection[str]) -> Iterator[str]:
        """Yield the symbols, each after its module, of some old files that had any of the words."""
        if not words or self._repo.promisors:  # A partial clone would download every old file for this.
            return
        wanted = {word.encode(errors="replace") for word in words}
        parsed: Counter[bytes] = Counter()
        seen: set[tuple[str, bytes]] = set()
        sample = self._sample()
        contents = self._checkout.files.objects.read_all([blob for blob, _ in sample], _MAX_BLOB_BYTES)
        for (blob, path), data in zip(sample, contents, strict=True):
            if not isinstance(data, bytes):
                continue
            held = {
                word for word in wanted.intersection(data.translate(_ONLY_WORDS).split()) if (path, word) not in seen
            }
            if any(parsed[word] < _FILES_PARSED_FOR_A_WORD for word in held):
                parsed.update(held)
                seen.update((path, word) for word in held)
                outline = self._checkout.reader.outline(path, File(blob, data))
                yield from (f"{module_of(path)}.{name}" for name in (outline.symbols if outline else ()))

    def _sample(self) -> list[tuple[str, str]]:
        """Return the blob and path of old source files: the oldest version of each, and later ones at even steps."""
        minor = {path for path in {path for _, _, path in self._changes} if is_minor(path)}
        versions = defaultdict(list)
        for status, blob, path in reversed(self._changes):
            if path.endswith(SOURCE_ENDINGS) and (status == "D" or path not in minor):
                versions[path].append(blob)
        step = math.ceil(2 * sum(map(len, versions.values())) / _MAX_BLOBS)
        # A file's last version before its deletion counts for most, so those of files that are gone come first.
        paths = sorted(versions, key=lambda path: (path in minor, path in self._checkout.files.paths))
        sample = [
            (blob, path) for path in paths for blob in dict.fromkeys([versions[path][-1], *versions[path][::step]])
        ]
        return sample[: 2 * _MAX_BLOBS]

    @cached_property
    def _changes(self) -> list[tuple[str, str, str]]:
        """The status, old blob and path of each file that a recent commit changed or deleted, newest first."""
        if not self._repo.head:
            return []
        try:
            options = ["--diff-filter=DM"]
            fields = history.log_fields(self._repo, self._repo.head, options, limit=_MAX_COMMITS, timeout=_MAX_SECONDS)
        except GitError:
            return []
        changes = []
        for change, path in zip(fields[::2], fields[1::2], strict=False):
            _old_mode, _new_mode, old_blob, _new_blob, status = change.split()
            changes.append((status, old_blob, path))
        return changes
