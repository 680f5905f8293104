"""What makes a record acceptable. `sealing` applies these rules to all that is written and all that is fetched."""

import json
import re
from collections.abc import Sequence
from datetime import datetime
from functools import cache, lru_cache

from gitmem.errors import InvalidInputError
from gitmem.model.records import Anchor, Content, Origin, Record
from gitmem.model.vocabulary import ALL_KINDS, OUTCOMES, VERSION_TYPES, VIAS

MAX_TEXT = 4_000
MAX_NOTE_BYTES = 256 * 1024
MAX_ANCHORS = 64
MAX_TAGS = 32
MAX_NAME = 200
MAX_PATH = 4_096
MAX_RECORD_BYTES = 1024 * 1024

_HASH = r"[0-9a-f]{64}"
_OID = r"[0-9a-f]{40}|[0-9a-f]{64}"

_compiled = cache(re.compile)


def check_size(size: int) -> None:
    if size > MAX_RECORD_BYTES:
        raise InvalidInputError(f"The record is {size:,} bytes; the limit is {MAX_RECORD_BYTES:,}")


def check_new(record: Record) -> None:
    """The rules for a record written here, which may use only the words that this version knows."""
    if record.type == "add" and record.content:
        check_choice("kind", record.content.kind, ALL_KINDS)
    check_choice("via", record.via, VIAS)
    check(record)


def check(record: Record) -> None:
    """The rules for any record."""
    for value in (record.memory, *record.parents):
        _expect(_HASH, value, "id")
    _expect(r"[a-z-]{1,20}", record.via, "via")
    _limit("The author", len(record.author), 2 * MAX_NAME)
    _limit("The reason", len(record.reason or ""), MAX_TEXT)
    _check_time(record.created)
    _check_origin(record.origin)
    if record.type in VERSION_TYPES:
        if record.content is None or (record.type == "add") == bool(record.parents):
            raise InvalidInputError(f"The {record.type} record lacks its content, or has the wrong parents")
        check_content(record.content)
    if record.type in ("revise", "confirm", "retire", "erase") and record.memory is None:
        raise InvalidInputError(f"The {record.type} record names no memory")


def check_choice(name: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise InvalidInputError(f"Unknown {name} {value!r}", hint=f"Use one of: {', '.join(choices)}")


def check_content(content: Content) -> None:
    _expect(r"[a-z-]{1,20}", content.kind, "kind")
    if not content.text.strip():
        raise InvalidInputError("The text is empty", hint='Say what was learned: git mem add "..."')
    for value in (content.text, content.why or "", *content.tags):
        if "\0" in value or (not value.isascii() and re.search("[\ud800-\udfff]", value)):
            raise InvalidInputError("The text holds bytes that are not UTF-8 text", hint="Convert it to UTF-8")
    if content.kind == "note":
        _limit("The note", len(content.text.encode()), MAX_NOTE_BYTES, "bytes")
    else:
        _limit("The text", len(content.text), MAX_TEXT, hint="Shorten it, or store it with: --kind note")
    _limit("The reason", len(content.why or ""), MAX_TEXT)
    check_anchor_count(len(content.on) + len(content.about))
    _limit("The memory", len(content.tags), MAX_TAGS, "tags")
    for tag in content.tags:
        _limit("A tag", len(tag), MAX_NAME)
    if content.outcome is not None:
        check_choice("outcome", content.outcome, OUTCOMES)
        if content.kind != "attempt":
            raise InvalidInputError("Only an attempt has an outcome", hint="Add: --kind attempt")
    _check_structure(content)
    for anchor in content.on:
        _check_anchor(anchor)
    for reach in content.about:
        _check_path(reach.path)
        for sample in reach.samples:
            _check_anchor(sample)


def _check_structure(content: Content) -> None:
    """A property has its key and value, a relation its link, and no other kind has either."""
    is_property, link = content.kind == "property", content.link
    if (content.key is not None, content.value is not None, bool(link)) != (
        is_property,
        is_property,
        content.kind == "relation",
    ):
        raise InvalidInputError(
            f"That is not how a {content.kind} is written",
            hint="Use `git mem set` for properties, `link` for relations",
        )
    if is_property:
        _expect(r"[^\W\d][\w.-]{0,99}", content.key, "key", "Use letters, digits, _, . and -")
        _limit("The value", len(content.value or ""), MAX_TEXT)
        try:
            json.loads(content.value or "")
        except (ValueError, RecursionError):
            raise InvalidInputError(f"The value of {content.key} is not JSON") from None
    if link:
        _expect(r"[a-z][a-z0-9-]{0,39}", link.type, "type of relation", "Use a word such as depends-on")
        for end in (link.source, link.target):
            _expect("|".join([_HASH, r"\.", *"01"[: len(content.about)]]), end, "end of a relation")


def check_anchor_count(count: int) -> None:
    _limit("The memory", count, MAX_ANCHORS, "anchors", hint="Name their folder with --about instead")


def check_typed(names: Sequence[str]) -> None:
    """Anchors and places as they were given, before any work is spent on them."""
    check_anchor_count(len(names))
    for name in names:
        for part in name.split("::", 1):
            _limit("A path or a symbol's name", len(part), MAX_PATH)


def _check_anchor(anchor: Anchor) -> None:
    _check_path(anchor.path)
    _expect(_OID, anchor.blob, "blob id")
    for state in anchor.before:
        _expect(_OID, state.blob, "blob id")
    _limit("A symbol's name", len(anchor.symbol or ""), MAX_PATH)
    if min(anchor.size, anchor.twin_count, anchor.repeats) < 0:
        raise InvalidInputError(f"The anchor on {anchor.path!r} has a negative count")
    if anchor.lines and (len(anchor.lines) != 2 or not 0 < anchor.lines[0] <= anchor.lines[1]):
        raise InvalidInputError(f"The line range of {anchor.path!r} is not valid")


@lru_cache(maxsize=256)  # Records come in runs with one origin, and name the same paths.
def _check_origin(origin: Origin) -> None:
    changes = [change for witness in origin.witnesses for change in witness.changes]
    for oid in (origin.commit, origin.base, *(change.blob for change in changes)):
        _expect(_OID, oid, "object id")
    _expect(r"[^\0-\x20]{1,1000}", origin.branch, "branch name")
    for path in (*origin.uncommitted, *(change.path for change in changes)):
        _check_path(path)


@lru_cache(maxsize=8192)
def _check_path(path: str) -> None:
    _limit("A path", len(path), MAX_PATH)
    if "\0" in path or any(part in ("", ".", "..", ".git") for part in path.lower().split("/")):
        raise InvalidInputError(f"{path!r} is not a path inside the work tree")


def _check_time(created: str) -> None:
    _expect(r"[0-9]{4}-[0-9-]{5}T[0-9:]{8}Z", created, "time")
    try:
        datetime.fromisoformat(created)
    except ValueError:
        raise InvalidInputError(f"{created!r} is not a valid time") from None


def _expect(pattern: str, value: str | None, name: str, hint: str | None = None) -> None:
    if value is not None and not _compiled(pattern).fullmatch(value):
        raise InvalidInputError(f"{value[:80]!r} is not a valid {name}", hint=hint)


def _limit(subject: str, size: int, limit: int, unit: str = "characters", hint: str = "Shorten it") -> None:
    if size > limit:
        raise InvalidInputError(f"{subject} has {size:,} {unit}; the limit is {limit:,}", hint=hint)
