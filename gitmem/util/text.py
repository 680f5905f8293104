"""Small helpers for text that is shown: making it safe, shortening it, and writing counts and times."""

import re
from datetime import UTC, datetime

from gitmem.errors import InvalidInputError

SHORT_ID = 8  # How many digits of an id are shown.
SHORT_COMMIT = 10  # The same for a commit's id.
_NOTE_SUMMARY_LENGTH = 600

# Controls, and characters that are invisible or reorder what is shown.
_ALWAYS_HIDDEN = (
    "[\0-\x08\x0b-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180e\u200b\u200e\u200f\u2028-\u202e"
    "\u2060-\u206f\u3164\ufeff\uffa0\ufff9-\ufffb\ud800-\udfff\U0001d173-\U0001d17a\U000e0000-\U000e01ef]"
)
# Persian, Indic scripts and emoji need joiners and variation selectors, but not after ASCII, nor three in a row.
_JOINER = "[\u200c\u200d\ufe00-\ufe0f]"
_HIDDEN = f"{_ALWAYS_HIDDEN}|(?<![^\0-\x7f\uff1c\ufe64]){_JOINER}+(?!\u20e3)|{_JOINER}{{3,}}"


def visible(text: str) -> str:
    """Return the text with anything that could steer a terminal, or hide from a reader, spelled out."""
    if text.isascii() and text.isprintable():
        return text
    return re.sub(_HIDDEN, lambda match: match[0].encode("unicode_escape").decode(), text)


def with_hidden_of(original: str, edited: str) -> str:
    """Return an edit of `visible(original)`, with the characters back in it that were spelled out."""
    for hidden in set("".join(re.findall(_HIDDEN, original))):
        spelled = hidden.encode("unicode_escape").decode()
        if spelled not in original:
            edited = edited.replace(spelled, hidden)
    return edited


def is_blank(text: str) -> bool:
    """Return whether the text has nothing but spaces and invisible characters."""
    return re.fullmatch(rf"(?:\s|{_ALWAYS_HIDDEN}|{_JOINER})*+", text) is not None


def one_line(text: str, limit: int | None = None) -> str:
    """Return the text as one `visible` line, cut to `limit` characters with an ellipsis."""
    line = visible(" ".join(text.split()))
    if limit is None or len(line) <= limit:
        return line
    return line[: limit - 1].rstrip() + "…"


def shell_word(text: str) -> str:
    """Return the text quoted for a shell, for the commands that hints suggest."""
    import shlex

    return shlex.quote(text)


def summary(kind: str, text: str) -> str:
    """Return the line that stands for a memory in a list: all of its text, or a note's title and first paragraph."""
    if kind != "note":
        return one_line(text)
    opening, *later_paragraphs = re.split(r"\n\s*\n", text.strip(), maxsplit=2)
    if opening.startswith("#"):
        heading, _, paragraph = opening.partition("\n")
        if not paragraph and later_paragraphs:
            paragraph = later_paragraphs[0]
        title = heading.strip("# ")
        opening = ": ".join(part for part in (title, paragraph) if part)
    return one_line(opening, _NOTE_SUMMARY_LENGTH)


def plural(count: int, noun: str) -> str:
    """Return a count with its noun, such as `1 memory`, `2 days` or `1,200 memories`."""
    if count == 1:
        return f"1 {noun}"
    if noun.endswith("y") and noun[-2] not in "aeiou":
        return f"{count:,} {noun[:-1]}ies"
    return f"{count:,} {noun}s"


def timestamp(moment: datetime | str | None = None) -> str:
    """Return a time as records hold it, by default the present. One without a zone is taken as UTC."""
    if moment is None:
        moment = datetime.now(UTC)
    try:
        parsed = datetime.fromisoformat(moment) if isinstance(moment, str) else moment
        if parsed.tzinfo:
            parsed = parsed.astimezone(UTC)
    except (ValueError, OverflowError):
        raise InvalidInputError(f"{moment!r} is not a time", hint="Write it as 2026-01-31T09:00:00Z") from None
    return parsed.replace(tzinfo=None).isoformat(timespec="seconds") + "Z"
