"""The commits that changed a piece of evidence."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from gitmem.anchors.diff import Line, OldCode, excerpt, lines_of, standing_for
from gitmem.anchors.verify import Verifier
from gitmem.cache.result_cache import key_of
from gitmem.code.checkout import Checkout
from gitmem.code.reader import source_of
from gitmem.git.file_log import FileEdit, LoggedCommit, file_log
from gitmem.git.files import File, OneFile, read_checked_out
from gitmem.model.records import Anchor, Origin

_MARGIN = 3  # If so many lines around the evidence are the same too, nothing was added to either end of it.


class Change(NamedTuple):
    """A commit that changed the evidence."""

    commit: str
    subject: str
    lines: frozenset[str]  # Those that it added or removed there, without their indentation.


class _Reading(NamedTuple):
    """The evidence in one version of its file."""

    essence: object  # Equal for versions that differ only in layout and comments.
    lines: frozenset[str]
    holds: bool


class CauseFinder:
    """Reads one piece of evidence in each version of its files, up to the commit `tip`.

    `now` is where the evidence is, and `old` what it was.
    """

    def __init__(
        self, checkout: Checkout, anchor: Anchor, now: Anchor | None, old: OldCode | None, tip: str | None
    ) -> None:
        self._checkout = checkout
        self._anchor = anchor
        self._now = now
        self._old = old
        self._paths = list(dict.fromkeys([(now or anchor).path, anchor.path]))
        self._tip = tip
        self._readings: dict[tuple[str, str], _Reading | None] = {}
        # A version that holds all the texts of one of these keys need not be parsed.
        self._by_texts: dict[tuple[bytes, ...], _Reading] = {}

    def is_uncommitted(self) -> bool:
        """Return whether the evidence differs from what the last commit has."""
        if self._tip is None:
            return True
        committed = self._checkout.at(self._tip)
        if all(self._checkout.files.blob(path) == committed.files.id(path) for path in self._paths):
            return False
        return _essence(self._in_checkout(self._checkout)) != _essence(self._in_checkout(committed))

    def changes(self, origin: Origin, deadline: float | None) -> list[Change]:
        """Return the commits that changed the evidence since it last held, oldest first, or raise TimeoutError."""
        if self._tip is None:
            return []
        committed = self._in_checkout(self._checkout.at(self._tip))
        if committed and committed.holds:
            return []
        found = self._among(self._log(origin, merges=False), deadline)
        # If no ordinary commit did it, then a merge did, in settling a conflict.
        return found or self._among(self._log(origin, merges=True), deadline)

    def _log(self, origin: Origin, *, merges: bool) -> list[LoggedCommit]:
        repo, cache = self._checkout.files.repo, self._checkout.cache
        key, stamp = key_of("log", origin.commit, self._paths, merges), key_of(self._tip, repo.shallow)
        rows = cache.get(key, stamp)
        if rows is None:
            commits = file_log(repo, self._tip or "HEAD", origin.commit, self._paths, merges=merges)
            if self._checkout.earlier(origin.commit) is None:  # Then only the time tells what came later.
                commits = [commit for commit in commits if commit.time >= origin.time]
            rows = [[*commit[:-1], [list(edit) for edit in commit.edits]] for commit in commits]
            cache.put(key, rows, stamp)
        return [
            LoggedCommit(oid, when, subject, list(map(FileEdit._make, edits))) for oid, when, subject, edits in rows
        ]

    def _among(self, commits: Sequence[LoggedCommit], deadline: float | None) -> list[Change]:
        found: list[Change] = []
        for commit in commits:
            if deadline is not None and time.monotonic() > deadline:
                raise TimeoutError
            sources = [
                (edit.path, self._file(edit.old, edit.path, f"{commit.id}^")) for edit in commit.edits if edit.old
            ]
            results = [(edit.path, self._file(edit.new, edit.path, commit.id)) for edit in commit.edits if edit.new]
            if any(file is None for _, file in (*sources, *results)):  # A partial clone lacks it.
                continue
            before, after = self._first(sources), self._first(results)
            if _essence(before) == _essence(after):
                continue
            if after and after.holds:
                found = []  # This wrote the recorded code, or restored it.
            elif after or not self._has_moved_from(commit):
                lines = (before.lines if before else frozenset()) ^ (after.lines if after else frozenset())
                found.append(Change(commit.id, commit.subject, lines))
        return found

    def _has_moved_from(self, commit: LoggedCommit) -> bool:
        """Return whether a commit that removed the code only cleared away what another had copied elsewhere."""
        return self._now is not None and all(edit.path != self._now.path for edit in commit.edits)

    def _file(self, oid: str, path: str, commit: str) -> File | None:
        return read_checked_out(self._checkout.files.objects, oid, path, commit)

    # Reading one version

    def _in_checkout(self, checkout: Checkout) -> _Reading | None:
        return self._first((path, checkout.files.read(path)) for path in self._paths)

    def _first(self, files: Iterable[tuple[str, File | None]]) -> _Reading | None:
        """Return the evidence as one of these files has it, or None if none does. Its present file is tried first."""
        for path, file in sorted(files, key=lambda entry: entry[0] != self._paths[0]):
            if file and (path, file.id) not in self._readings:
                self._readings[path, file.id] = self._read(path, file)
            if file and self._readings[path, file.id]:
                return self._readings[path, file.id]
        return None

    def _read(self, path: str, file: File) -> _Reading | None:
        source = source_of(file)
        if source is None:
            return _Reading(file.id, frozenset(), file.blob == self._anchor.blob)
        framed = b"\0" + source + b"\0"
        for texts, reading in reversed(self._by_texts.items()):
            if all(text in framed for text in texts):
                return reading
        essence, lines = self._locate(path, file)
        if not lines:
            return None
        reading = _Reading(essence, frozenset(line.text.strip() for line in lines), self._holds(path, file))
        first, last = lines[0].number, lines[-1].number
        rows = framed.split(b"\n")
        own_text = b"\n".join(rows[max(0, first - 1 - _MARGIN) : last + _MARGIN])
        self._by_texts[own_text, *self._headers(path, file, rows, first)] = reading
        return reading

    def _headers(self, path: str, file: File, rows: Sequence[bytes], number: int) -> Iterator[bytes]:
        """Yield the row that names each symbol around a line. Under another class, the same text is another symbol."""
        outline = self._checkout.reader.outline(path, file)
        for symbol in outline.symbols.values() if outline else ():
            name = symbol.name.rpartition(".")[2].encode(errors="replace")
            for first, last in symbol.spans:
                if first < number <= last:
                    yield next((row for row in rows[first - 1 : last] if name in row), b"")

    def _locate(self, path: str, file: File) -> tuple[object, list[Line]]:
        """Return the essence of the evidence in a file, and its lines. There are none if it is not there."""
        anchor, reader = self._anchor, self._checkout.reader
        outline = reader.outline(path, file)
        if outline is None:
            return None, []
        names = [named.symbol or named.within for named in (anchor, self._now or anchor)]
        symbol = next((outline.symbols[name] for name in names if name and name in outline.symbols), None)
        if symbol is None and (anchor.symbol or (anchor.within and self._old)):
            return None, []
        if self._old and (anchor.lines or anchor.passages):
            spans = [passage.lines for passage in self._old.anchor.passages] or [self._old.anchor.lines]
            here = Anchor(path, symbol.name if symbol else None)
            found = [standing_for(self._checkout, self._old, span, here, file) or [] for span in spans]
            numbers = {line.number for lines in found for line in lines}
            tokens = [token.text for token in reader.tokens(path, file) if token.line in numbers]
            return tokens, [line for line in lines_of(file) or [] if line.number in numbers]
        if symbol:
            return symbol.fingerprint, excerpt(self._checkout, Anchor(path, symbol.name), file) or []
        if anchor.lines:  # With neither the old lines nor a symbol around them, all that is known is whether they hold.
            return self._holds(path, file), lines_of(file) or []
        return outline.fingerprint, lines_of(file) or []

    def _holds(self, path: str, file: File) -> bool:
        now = self._checkout
        files = OneFile(now.files.repo, now.files.objects, path, file)
        verdict = Verifier(Checkout(files, now.reader, now.cache)).in_file(self._anchor, path)
        return verdict is not None and verdict.holds


def _essence(reading: _Reading | None) -> object:
    """Return what to compare. All versions in which the evidence holds are alike."""
    if reading is None:
        return None
    return "holds" if reading.holds else reading.essence
