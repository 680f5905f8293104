"""Reading the log of usage, and compacting it so that it stays small. docs/format.md describes its lines."""

from __future__ import annotations

import json
import os
import re
import stat
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from gitmem.store.usage import COMPACT_AFTER_BYTES, LOG_VERSION, TIME_PATTERN, lock_log, log_line
from gitmem.util import system
from gitmem.util.text import timestamp
from gitmem.util.textfiles import write_atomically

# The `use` of a compacted log's first line, which says when the log began and to what size it was compacted.
_HEADER_USE = "folded"
_MAX_HEADER_BYTES = 1024
_TIME = re.compile(TIME_PATTERN)
_RECENT_BYTES = 256 * 1024  # The latest lines are not compacted, and so keep their own times.
_SUMMED_BY_DAY = timedelta(days=400)  # Older lines are summed by month.
_DAY_LENGTH = len("2026-01-31")
_MONTH_LENGTH = len("2026-01")


class Use(NamedTuple):
    """One use of some memories, or after compacting, `times` uses of which the last was `at`."""

    use: str
    at: str
    times: int
    tokens: int
    ids: list[str]


def read(path: str) -> list[Use]:
    """Return the uses in a log, without damaged lines. The earliest one tells when the log began."""
    try:
        with open(path, "rb") as file:
            uses = [_as_use(_parse_line(line)) for line in file]
    except OSError:
        return []
    return [use for use in uses if use]


def _parse_line(line: bytes) -> dict[str, Any]:
    """Return a line's fields, or none unless it is a JSON object with a version."""
    if not line.startswith(b"{"):
        return {}
    try:
        fields: dict[str, Any] = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return fields if type(fields.get("v")) is int else {}


def _as_use(fields: dict[str, Any]) -> Use | None:
    """Return the use that a line's fields describe, or None if they are damaged or of another version."""
    if fields.get("v") != LOG_VERSION:
        return None
    match fields:
        case {"use": str(use), "at": str(at), "count": int(count), "tokens": int(tokens), "ids": list(ids)}:
            if _TIME.fullmatch(at) and count >= 0 and tokens >= 0 and all(isinstance(one, str) for one in ids):
                return Use(use, at, count, tokens, ids)
    return None


def compact(path: str) -> None:
    """Shorten the log if it has grown enough since the last time."""
    with open(path, "r+b") as file:  # For writing, so that no work is spent on a log that cannot be replaced.
        status = os.fstat(file.fileno())
        compacted_size = _parse_line(file.readline(_MAX_HEADER_BYTES)).get("bytes")
        if isinstance(compacted_size, int) and compacted_size <= status.st_size <= compacted_size + COMPACT_AFTER_BYTES:
            return

        # 1. Sum up the older lines, which no writer changes. This is slow, so it is done without the lock.
        file.seek(0)
        older = file.read(max(0, status.st_size - _RECENT_BYTES)) + file.readline()
        compacted = _compacted(older.split(b"\n"))
        # 2. Keep appends out, unless another process has replaced the log meanwhile.
        if not lock_log(file.fileno(), path, shared=False):
            return
        # 3. Only under the lock is the rest read, so that no line is lost. Closing the old file releases it.
        compacted += file.read()
        if system.REPLACES_OPEN_FILES:
            write_atomically(path, compacted, mode=stat.S_IMODE(status.st_mode), durable=True)
        elif os.fstat(file.fileno()).st_size >= status.st_size:  # Else another process has compacted it in place.
            file.seek(0)
            file.write(compacted)
            file.truncate()


def _compacted(lines: Iterable[bytes]) -> bytes:
    """Return a header, the sums of these lines, and those of them that a newer release wrote."""
    uses, newer_lines = [], []
    for line in lines:
        fields = _parse_line(line)
        use = _as_use(fields)
        if use:
            uses.append(use)
        elif fields and fields["v"] > LOG_VERSION:
            newer_lines.append(line + b"\n")
    sums = _summed([use for use in uses if use.use != _HEADER_USE])
    summed_lines = [log_line(use=one.use, at=one.at, count=one.times, tokens=one.tokens, ids=one.ids) for one in sums]
    body = b"".join(summed_lines + newer_lines)
    began = min((use.at for use in uses), default=timestamp())
    header = log_line(use=_HEADER_USE, at=began, count=0, tokens=0, ids=[], bytes=len(body))
    return header + body


def _summed(uses: Sequence[Use]) -> list[Use]:
    """Return a sum for each kind of use and each day or month, oldest first.

    An id stays only in its latest sum of each kind, which is enough to tell whether it was used since any time.
    """
    by_day_since = timestamp(datetime.now(UTC) - _SUMMED_BY_DAY)
    sums: dict[tuple[str, str], Use] = {}
    seen: set[tuple[str, str]] = set()
    for use in sorted(uses, key=lambda use: use.at, reverse=True):
        period = use.at[:_DAY_LENGTH] if use.at >= by_day_since else use.at[:_MONTH_LENGTH]
        total = sums.get((use.use, period)) or Use(use.use, use.at, times=0, tokens=0, ids=[])
        for memory in use.ids:
            if (use.use, memory) not in seen:
                seen.add((use.use, memory))
                total.ids.append(memory)
        sums[use.use, period] = total._replace(times=total.times + use.times, tokens=total.tokens + use.tokens)
    return list(reversed(sums.values()))
