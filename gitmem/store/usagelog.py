"""Reading the log of usage, and folding it so that it stays small. docs/format.md describes its lines."""

from __future__ import annotations

import fcntl
import json
import os
import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from gitmem.store.usage import FOLD_BYTES, LOG_VERSION, lock, log_line
from gitmem.util.text import timestamp

_FOLDED = "folded"
_TIME = re.compile(r"[0-9]{4}-[01][0-9]-[0-3][0-9]T[0-2][0-9]:[0-5][0-9]:[0-5][0-9]Z")
_UNFOLDED_BYTES = 256 * 1024  # The latest lines keep their own times.
_DAILY = timedelta(days=400)  # Older lines are summed by month.


class Use(NamedTuple):
    """One use of some memories, or after folding, `times` uses of which the last was `at`."""

    use: str
    at: str
    times: int
    tokens: int
    ids: list[str]


def read(path: str) -> list[Use]:
    """The earliest one tells when the log began."""
    try:
        with open(path, "rb") as file:
            return [use for line in file if (use := _use(_fields(line)))]
    except OSError:
        return []


def _fields(line: bytes) -> dict[str, Any]:
    try:
        fields = json.loads(line) if line.startswith(b"{") else {}
    except (ValueError, RecursionError):
        return {}
    return fields if type(fields.get("v")) is int else {}


def _use(fields: dict[str, Any]) -> Use | None:
    match fields:
        case {"use": str(use), "at": str(at), "count": int(count), "tokens": int(tokens), "ids": list(ids)}:
            sound = _TIME.fullmatch(at) and min(count, tokens) >= 0 and all(isinstance(one, str) for one in ids)
            return Use(use, at, count, tokens, ids) if sound and fields["v"] == LOG_VERSION else None
    return None


def fold(path: str) -> None:
    """Shorten the log if it has grown enough since the last time. Appends wait only while the result is written."""
    with open(path, "r+b") as file:  # For writing, so that no work is spent on a log that cannot be replaced.
        status, was = os.fstat(file.fileno()), _fields(file.readline(1024)).get("bytes")
        if isinstance(was, int) and was <= status.st_size <= was + FOLD_BYTES:
            return
        file.seek(0)
        old = file.read(max(0, status.st_size - _UNFOLDED_BYTES)) + file.readline()
        folded = _folded(old.split(b"\n"))
        if not lock(file.fileno(), path, fcntl.LOCK_EX):
            return
        with open(f"{path}.new", "wb") as new:
            os.fchmod(new.fileno(), status.st_mode & 0o777)
            new.write(folded + file.read())
            new.flush()
            os.fsync(new.fileno())
        os.replace(new.name, path)


def _folded(lines: Iterable[bytes]) -> bytes:
    uses, later = [], []
    for line in lines:
        fields = _fields(line)
        if use := _use(fields):
            uses.append(use)
        elif fields and fields["v"] > LOG_VERSION:
            later.append(line + b"\n")
    sums = _summed([use for use in uses if use.use != _FOLDED])
    body = b"".join([*(log_line(use=s.use, at=s.at, count=s.times, tokens=s.tokens, ids=s.ids) for s in sums), *later])
    began = min((use.at for use in uses), default=timestamp())
    return log_line(use=_FOLDED, at=began, count=0, tokens=0, ids=[], bytes=len(body)) + body


def _summed(uses: Sequence[Use]) -> list[Use]:
    """A line for each use and day. An id stays only on its latest, which is enough to tell if it was used since."""
    daily = timestamp(datetime.now(UTC) - _DAILY)
    sums: dict[tuple[str, str], Use] = {}
    seen: set[tuple[str, str]] = set()
    for use in sorted(uses, key=lambda use: use.at, reverse=True):
        key = use.use, use.at[: 10 if use.at >= daily else 7]
        total = sums.get(key) or Use(use.use, use.at, 0, 0, [])
        total.ids.extend(one for one in dict.fromkeys(use.ids) if (use.use, one) not in seen)
        seen.update((use.use, one) for one in use.ids)
        sums[key] = total._replace(times=total.times + use.times, tokens=total.tokens + use.tokens)
    return list(sums.values())[::-1]
