"""What makes a record acceptable. `sealing` applies these rules to all that is written and all that is fetched."""

import json
import re
from collections.abc import Sequence
from datetime import datetime
from functools import cache, lru_cache
from itertools import chain
from typing import TypeVar

from gitmem.errors import InvalidInputError
from gitmem.model.records import Anchor, Citation, Content, Guard, Origin, Record, RelationEnds, Source
from gitmem.model.vocabulary import ALL_KINDS, OUTCOMES, VERSION_TYPES, VIAS

Choice = TypeVar("Choice", bound=str)

MAX_TEXT = 4_000
MAX_NOTE_BYTES = 256 * 1024
MAX_ANCHORS = 64
MAX_TAGS = 32
MAX_NAME = 200
MAX_GUARDS = 10
MAX_PATTERN = 500
MAX_EXAMPLE = 2_000
MAX_PATH = 4_096
MAX_RECORD_BYTES = 1024 * 1024

_MAX_AUTHOR = 2 * MAX_NAME  # A name and an address.
_SHOWN_CHARACTERS = 80  # How much of a refused value an error shows.

_HASH = r"[0-9a-f]{64}"
_OID = r"[0-9a-f]{40}|[0-9a-f]{64}"  # SHA-1 or SHA-256.
_WORD = r"[a-z-]{1,20}"  # A kind or a `via`, of which a newer release may know more.
_PROPERTY_KEY = r"[^\W\d][\w.-]{0,99}"  # It begins with a letter or an underscore.
_RELATION_TYPE = r"[a-z][a-z0-9-]{0,39}"
_CITED_WORD = r"[^\0\n]{1,200}"
_BRANCH_NAME = r"[^\0-\x20]{1,1000}"  # No spaces or control characters.
_REVISION = r"[^\0-\x1f\ud800-\udfff]{1,1000}"
_TIME = r"[0-9]{4}-[0-9-]{5}T[0-9:]{8}Z"  # The shape of 2026-01-31T09:00:00Z.
_SURROGATE = "[\ud800-\udfff]"  # How Python holds a byte that was not UTF-8.

_compiled = cache(re.compile)  # Quicker than the cache in `re`, and nothing is compiled before it is needed.


def check_size(size: int) -> None:
    """Refuse a record that takes too many bytes. Like every check here, it raises InvalidInputError."""
    if size > MAX_RECORD_BYTES:
        raise InvalidInputError(f"The record is {size:,} bytes; the limit is {MAX_RECORD_BYTES:,}")


def check_new(record: Record) -> None:
    """Check a record that is written here, which may use only the words that this release knows."""
    if record.type == "add" and record.content:
        check_choice("kind", record.content.kind, ALL_KINDS)
    check_choice("via", record.via, VIAS)
    check(record)


def check(record: Record) -> None:
    """Check a record, whichever release wrote it."""
    for value in (record.memory, *record.parents):
        _expect(_HASH, value, "id")
    _expect(_WORD, record.via, "via")
    _limit("The author", len(record.author), _MAX_AUTHOR)
    _limit("The reason", len(record.reason or ""), MAX_TEXT)
    _check_time(record.created)
    _check_origin(record.origin)
    if record.type in VERSION_TYPES:
        needs_parents = record.type != "add"
        if record.content is None or bool(record.parents) != needs_parents:
            raise InvalidInputError(f"The {record.type} record lacks its content, or has the wrong parents")
        check_content(record.content)
    for source in record.sources or ():
        _check_source(source, private=record.private)
    if record.type in ("revise", "confirm", "retire", "erase") and record.memory is None:
        raise InvalidInputError(f"The {record.type} record names no memory")


def check_choice(name: str, value: str, choices: Sequence[Choice]) -> Choice:
    """Return a value as the choice that it is, or refuse it. `name` is what the error calls it."""
    for choice in choices:
        if value == choice:
            return choice
    raise InvalidInputError(f"Unknown {name} {value!r}", hint=f"Use one of: {', '.join(choices)}")


def check_content(content: Content) -> None:
    """Check what a version says, and the code that it names."""
    _expect(_WORD, content.kind, "kind")
    _check_text(content)
    check_anchor_count(len(content.on) + len(content.about))
    _limit("The memory", len(content.tags), MAX_TAGS, "tags")
    for tag in content.tags:
        _limit("A tag", len(tag), MAX_NAME)
    if content.outcome is not None:
        check_choice("outcome", content.outcome, OUTCOMES)
        if content.kind != "attempt":
            raise InvalidInputError("Only an attempt has an outcome", hint="Add: --kind attempt")
    _check_fields_of_kind(content)
    for anchor in content.on:
        _check_anchor(anchor)
    for commit in (*content.fix_commits, *content.candidates):
        _expect(_OID, commit.id, "commit id")
        _limit("A commit's subject", len(commit.subject), MAX_NAME)
    for scope in content.about:
        _check_path(scope.path)
        for sample in scope.samples:
            _check_anchor(sample)
    _limit("The memory", len(content.cites or ()), MAX_ANCHORS, "citations")
    for citation in content.cites or ():
        _check_citation(citation)
    check_guards(content.guards or ())


def check_guards(guards: Sequence[Guard]) -> None:
    """Check the number and the size of a memory's guards."""
    _limit("The memory", len(guards), MAX_GUARDS, "guards", hint="Split the rule into several memories")
    for guard in guards:
        _limit(f"A forbidden {guard.kind[:_SHOWN_CHARACTERS]}", len(guard.text), MAX_PATTERN)
        _limit("An example", len(guard.example or ""), MAX_EXAMPLE)
        if not guard.text.strip():
            raise InvalidInputError("A guard is empty", hint="Say what it forbids")
        if re.search(f"\0|{_SURROGATE}", guard.text + (guard.example or "")):
            raise InvalidInputError("A guard holds bytes that are not UTF-8 text", hint="Convert it to UTF-8")


def _check_citation(citation: Citation) -> None:
    _expect(_CITED_WORD, citation.word, "cited word")
    _check_path(citation.path)
    _expect(_OID, citation.blob, "blob id")


def _check_text(content: Content) -> None:
    if not content.text.strip():
        raise InvalidInputError("The text is empty", hint="Say what was learned: git mem add '...'")
    for value in (content.text, content.why or "", *content.tags):
        if "\0" in value or (not value.isascii() and re.search(_SURROGATE, value)):
            raise InvalidInputError("The text holds bytes that are not UTF-8 text", hint="Convert it to UTF-8")
    if content.kind == "note":
        _limit("The note", len(content.text.encode()), MAX_NOTE_BYTES, "bytes")
    else:
        _limit("The text", len(content.text), MAX_TEXT, hint="Shorten it, or store it with: --kind note")
    _limit("The reason", len(content.why or ""), MAX_TEXT)


def _check_fields_of_kind(content: Content) -> None:
    """Check that a property has its key and value, a relation its link, and no other kind any of them."""
    is_property = content.kind == "property"
    is_relation = content.kind == "relation"
    has_key = content.key is not None
    has_value = content.value is not None
    has_link = content.link is not None
    if has_key != is_property or has_value != is_property or has_link != is_relation:
        raise InvalidInputError(
            f"That is not how a {content.kind} is written",
            hint="Use `git mem set` for properties, `link` for relations",
        )
    if content.key is not None and content.value is not None:
        _check_property(content.key, content.value)
    if content.link:
        _check_relation(content.link, len(content.about))


def _check_property(key: str, value: str) -> None:
    _expect(_PROPERTY_KEY, key, "key", "Use letters, digits, _, . and -")
    _limit("The value", len(value), MAX_TEXT)
    try:
        json.loads(value)
    except (ValueError, RecursionError):
        raise InvalidInputError(f"The value of {key} is not JSON") from None


def _check_relation(link: RelationEnds, scope_count: int) -> None:
    """Check a relation's type, and that each end is a memory, the project, or one of the scopes that it has."""
    _expect(_RELATION_TYPE, link.type, "type of relation", "Use a word such as depends-on")
    scope_positions = ("0", "1")[:scope_count]
    any_end = "|".join([_HASH, r"\.", *scope_positions])
    for end in (link.source, link.target):
        _expect(any_end, end, "end of a relation")


def check_anchor_count(count: int) -> None:
    """Refuse too many anchors and scopes for one memory."""
    _limit("The memory", count, MAX_ANCHORS, "anchors", hint="Name their folder with --about instead")


def check_typed(names: Sequence[str]) -> None:
    """Check the number and length of anchors and scopes as they were typed, before any work is spent on them."""
    check_anchor_count(len(names))
    for name in names:
        for part in name.split("::", 1):
            _limit("A path or a symbol's name", len(part), MAX_PATH)


def check_revision(typed: str) -> None:
    """Check a revision as it was typed, before git gets it."""
    _expect(_REVISION, typed, "revision", "See the history with: git log --oneline")


def _check_anchor(anchor: Anchor) -> None:
    _check_path(anchor.path)
    if anchor.link is not None:
        _check_path(anchor.link)
    _expect(_OID, anchor.blob, "blob id")
    for before in anchor.before:
        _expect(_OID, before.blob, "blob id")
    _limit("A symbol's name", len(anchor.symbol or ""), MAX_PATH)
    if min(anchor.size, anchor.twin_count, anchor.repeats) < 0:
        raise InvalidInputError(f"The anchor on {anchor.path!r} has a negative count")
    ranges = [lines for lines in (anchor.lines, anchor.span) if lines] + [passage.lines for passage in anchor.passages]
    if not all(map(_is_line_range, ranges)):
        raise InvalidInputError(f"The line range of {anchor.path!r} is not valid")
    _limit("An anchor", len(anchor.passages), MAX_ANCHORS, "passages")
    _limit("An anchor", len(anchor.cited), MAX_ANCHORS, "cited words")


def _is_line_range(lines: tuple[int, ...]) -> bool:
    match lines:
        case (first, last):
            return 0 < first <= last
    return False


@lru_cache(maxsize=256)  # Records come in runs with one origin, and name the same paths.
def _check_origin(origin: Origin) -> None:
    changes = list(chain.from_iterable(signature.changes for signature in origin.witnesses))
    for oid in (origin.commit, origin.base, *(change.blob for change in changes)):
        _expect(_OID, oid, "object id")
    _expect(_BRANCH_NAME, origin.branch, "branch name")
    for path in (*origin.uncommitted, *(change.path for change in changes)):
        _check_path(path)


@lru_cache(maxsize=8192)
def _check_path(path: str) -> None:
    _limit("A path", len(path), MAX_PATH)
    if "\0" in path or any(part in ("", ".", "..", ".git") for part in path.lower().split("/")):
        raise InvalidInputError(f"{path!r} is not a path inside the work tree")


def _check_source(source: Source, *, private: bool) -> None:
    if not source.quotes:
        raise InvalidInputError("The source of a rule has no quote")
    if not private or "\0" in source.path:
        _check_path(source.path)


def _check_time(created: str) -> None:
    _expect(_TIME, created, "time")
    try:
        datetime.fromisoformat(created)
    except ValueError:
        raise InvalidInputError(f"{created!r} is not a valid time") from None


def _expect(pattern: str, value: str | None, name: str, hint: str | None = None) -> None:
    """Refuse a value that does not match a pattern in full. None passes."""
    if value is not None and not _compiled(pattern).fullmatch(value):
        raise InvalidInputError(f"{value[:_SHOWN_CHARACTERS]!r} is not a valid {name}", hint=hint)


def _limit(subject: str, size: int, limit: int, unit: str = "characters", hint: str = "Shorten it") -> None:
    if size > limit:
        raise InvalidInputError(f"{subject} has {size:,} {unit}; the limit is {limit:,}", hint=hint)
