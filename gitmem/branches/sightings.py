"""Whether some commits make the changes that a patch signature describes."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import reduce
from operator import or_
from os import fsencode
from typing import NamedTuple
from zlib import crc32

from gitmem.git.history import Patch
from gitmem.model.codec import digest
from gitmem.model.records import PatchSignature

MAX_SIGNED_FILES = 12
_MIN_LINE_LENGTH = 10  # Shorter lines are not even sampled.
# A common line is one that two people may well add to a file, each for their own reasons.
_UNCOMMON_LENGTH = 18
_UNCOMMON_WORDS = 3
_EMPTY_BLOBS = (  # With SHA-1, and with SHA-256.
    "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391",
    "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813",
)
_IMPORT = rb"(import|from|use|using|require|include|# ?include|package|extern)\b|.*\brequire\(|\"[\w./-]+\"$"


class Sighting(NamedTuple):
    """What one commit has of a signature. Bit 0 of a mask stands for its first file or line, bit 1 for the second."""

    commit: int  # Its number.
    files: int  # Those that reached the same content, or had the same patch applied.
    lines: int  # Those that it added, counting through `latest` and then `earlier`.
    uncommon_lines: int
    telling: bool  # It has something that would not be there by chance.


class ReadPatch(NamedTuple):
    """A patch, in the terms in which signatures describe one."""

    blob: str | None
    id: str | None
    lines: Collection[int]  # The hashes of those that it adds.
    uncommon_lines: Collection[int]
    replacing_lines: Collection[int]  # The uncommon ones that take the place of another, or are in a new file.
    is_slight: bool  # It does nothing but add common lines, a single line, or an empty file.


def read_patch(patch: Patch) -> ReadPatch:
    removed = {signed[1:].strip() for signed in patch.lines if signed.startswith(b"-")}
    lines, uncommon, replacing = set(), set(), set()
    for at, signed in enumerate(patch.lines):
        line = signed[1:].strip()
        if signed.startswith(b"+") and len(line) >= _MIN_LINE_LENGTH and line not in removed:
            hashed = line_hash(patch.path, line)
            lines.add(hashed)
            if not _is_common(line):
                uncommon.add(hashed)
                if patch.old is None or (at and patch.lines[at - 1].startswith(b"-")):
                    replacing.add(hashed)
    only_adds_lines = bool(patch.lines) and not removed and patch.old is not None
    adds_empty_file = patch.old is None and patch.new in _EMPTY_BLOBS
    is_slight = adds_empty_file or (only_adds_lines and (not uncommon or len(lines) == 1))
    return ReadPatch(patch.new, patch_id(patch), lines, uncommon, replacing, is_slight)


def _is_common(line: bytes) -> bool:
    if len(line) < _UNCOMMON_LENGTH or re.match(_IMPORT, line):
        return True
    return len(re.findall(rb"[A-Za-z0-9\x80-\xff]+", line)) < _UNCOMMON_WORDS


def sight(commit: int, patches: Mapping[str, ReadPatch], signature: PatchSignature, *, reverse: bool) -> Sighting:
    """Return what a commit has of a signature, given its patches by their paths.

    With `reverse`, the patches are what the commit took back. That a file was as the work left it then says nothing.
    """
    sampled = (*signature.latest, *signature.earlier)
    files = lines = uncommon = 0
    telling = reverse
    for position, change in enumerate(signature.changes):
        patch = patches.get(change.path)
        if patch is None:
            continue
        same_content = patch.blob == change.blob and not (reverse and change.patch)
        if same_content or (change.patch and patch.id == change.patch):
            files |= 1 << position
            telling |= not patch.is_slight
        for bit, line in enumerate(sampled):
            if line in patch.lines:
                lines |= 1 << bit
                uncommon |= (line in patch.uncommon_lines) << bit
                telling |= line in patch.replacing_lines
    return Sighting(commit, files, lines, uncommon, telling)


def shows_work(sightings: Collection[Sighting], signature: PatchSignature) -> bool:
    """Return whether some commits together hold the work that a signature describes."""
    if not sightings:
        return False
    uncommon_lines = _union(sighting.uncommon_lines for sighting in sightings).bit_count()
    if uncommon_lines < 2 and not any(sighting.telling for sighting in sightings):
        return False  # Main has not merged a branch just because both added `import logging`.
    lines = _union(sighting.lines for sighting in sightings)
    return shows_every_file(sightings, signature) or _most_lines_arrived(lines, signature)


def shows_every_file(sightings: Collection[Sighting], signature: PatchSignature) -> bool:
    """Return whether some commits together make the very changes of a signature, and not just similar ones."""
    return _union(sighting.files for sighting in sightings).bit_count() == len(signature.changes)


def _most_lines_arrived(lines: int, signature: PatchSignature) -> bool:
    """Return whether two thirds of the sampled lines were added, as when review changed the work on its way in.

    Most of the last commit's lines must be among them. Otherwise `part-2` would seem to land with `part-1`.
    """
    earlier = (lines >> len(signature.latest)).bit_count()
    latest = lines.bit_count() - earlier
    sampled = len(signature.latest) + len(signature.earlier)
    return 2 * latest > len(signature.latest) and 3 * (latest + earlier) >= 2 * sampled


def _union(masks: Iterable[int]) -> int:
    return reduce(or_, masks, 0)


# What signatures store


def patch_id(patch: Patch) -> str | None:
    """Return a hash of a patch that is blind to line numbers and spacing, like `git patch-id` without context."""
    if not patch.lines:
        return None
    return digest(b"\n".join(b"".join(line.split()) for line in patch.lines), 8)


def added_lines(patch: Patch) -> Iterator[bytes]:
    """Yield the lines that a patch adds, without indentation, if they are long enough to tell anything."""
    for signed_line in patch.lines:
        line = signed_line[1:].strip()
        if signed_line.startswith(b"+") and len(line) >= _MIN_LINE_LENGTH:
            yield line


def line_hash(path: str, line: bytes) -> int:
    return crc32(fsencode(path) + b"\0" + line)
