"""Making users' text safe to show, wherever it is shown."""

import re
from datetime import UTC, datetime

from gitmem.errors import InvalidInputError

SHORT_ID = 8

# Controls, and characters that are invisible or reorder what is shown. The two joiners are left alone, since
# Persian, Indic scripts and emoji need them.
_HIDDEN = (
    "[\0-\x08\x0b-\x1f\x7f-\x9f\xad\u061c\u180e\u200b\u200e\u200f\u2028-\u202e\u2060-\u206f\ufeff\ufff9-\ufffb"
    "\ud800-\udfff\U000e0000-\U000e01ef]"
)


def visible(text: str) -> str:
    """The text with anything that could steer a terminal, or hide from a reader, spelled out."""
    if text.isascii() and text.isprintable():
        return text
    return re.sub(_HIDDEN, lambda match: match[0].encode("unicode_escape").decode(), text)


def one_line(text: str, limit: int | None = None) -> str:
    line = visible(" ".join(text.split()))
    return line if limit is None or len(line) <= limit else line[: limit - 1].rstrip() + "…"


def shell_word(text: str) -> str:
    """For the commands that hints suggest."""
    import shlex

    return shlex.quote(text)


def summary(kind: str, text: str) -> str:
    """What stands for a memory in a list: all of a short one, and a note's title and first paragraph."""
    if kind != "note":
        return one_line(text)
    first, *rest = re.split(r"\n\s*\n", text.strip(), maxsplit=2)
    if first.startswith("#"):
        title, _, body = first.partition("\n")
        first = ": ".join(filter(None, [title.strip("# "), body or "".join(rest[:1])]))
    return one_line(first, 600)


def plural(count: int, noun: str) -> str:
    many = f"{noun[:-1]}ies" if noun.endswith("y") and noun[-2] not in "aeiou" else f"{noun}s"
    return f"{count:,} {noun if count == 1 else many}"


def timestamp(moment: datetime | str | None = None) -> str:
    """A time as records hold it; now by default. One without a zone is taken as UTC."""
    try:
        parsed = datetime.fromisoformat(moment) if isinstance(moment, str) else moment or datetime.now(UTC)
        utc = parsed.astimezone(UTC) if parsed.tzinfo else parsed
    except (ValueError, OverflowError):
        raise InvalidInputError(f"{moment!r} is not a time", hint="Write it as 2026-01-31T09:00:00Z") from None
    return utc.replace(tzinfo=None).isoformat(timespec="seconds") + "Z"
