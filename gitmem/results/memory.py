"""A memory, as every read returns it."""

from __future__ import annotations

from dataclasses import dataclass

from gitmem.model.records import Value
from gitmem.model.vocabulary import (
    AddAction,
    AttemptOutcome,
    Basis,
    ConflictReason,
    Doubt,
    EvidenceState,
    GuardKind,
    Kind,
    State,
    UndoingForm,
    Via,
)


@dataclass(frozen=True, kw_only=True)
class Cause:
    """A commit that changed some code."""

    commit: str
    subject: str


@dataclass(frozen=True, kw_only=True)
class CodeLine:
    """A line of a file as it is now."""

    path: str
    line: int
    text: str


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """One anchor of a memory.

    `state` is `fresh` or `moved` when it holds; otherwise `changed`, `renamed`, `gone`, `unparsable` or
    `unverifiable`. `now` is where the code is, and `path` its file. A symbol's `line`, `diff` and what explains
    that diff are filled in only by `get`, `review`, `diff` and `check`.
    """

    anchor: str
    now: str | None
    state: EvidenceState
    path: str | None
    line: int | None
    diff: str | None
    deciding: tuple[str, ...] = ()  # The lines that are compared, as `FILE:FIRST-LAST`. Empty if all of it is.
    short_diff: str | None = None  # The few changed lines that bear on the memory's text.
    left_out: int = 0  # How many changed lines `short_diff` lacks.
    present: tuple[CodeLine, ...] = ()  # The lines that bear on the text, as they are now.
    causes: tuple[Cause, ...] = ()  # The commits that changed it, oldest first.
    uncommitted: bool = False  # Some of the change is in no commit yet.
    went_to: tuple[str, ...] = ()  # Where removed code seems to be now, as `FILE::SYMBOL` or `FILE:LINE`.


@dataclass(frozen=True, kw_only=True)
class Conflict:
    """A statement that contradicts a memory.

    `reason` is `revision` or `retirement` for a competing version of the same memory, and `number`, `negation` or
    `property` for another memory on the same code.
    """

    id: str
    text: str
    author: str
    reason: ConflictReason


@dataclass(frozen=True, kw_only=True)
class Guard:
    """What a memory forbids: a `pattern` of code, which has an example, or the first words of a `command`.

    One that is not `enforced` only warns, until a person confirms the memory.
    """

    kind: GuardKind
    text: str
    example: str | None
    enforced: bool


@dataclass(frozen=True, kw_only=True)
class Violation:
    """A place where code has a pattern that the memory `id` forbids. `rule` and `why` are that memory's."""

    id: str
    path: str
    line: int
    code: str  # That line.
    pattern: str
    rule: str
    why: str | None
    enforced: bool


@dataclass(frozen=True, kw_only=True)
class Event:
    """One record in the history of the memory `id`. `action` is `add`, `revise`, `confirm`, `forget` or `purge`.

    `signed` says that it has a signature, which is checked only under a trust policy.
    """

    id: str
    record: str
    action: str
    kind: str
    text: str
    signed: bool
    reason: str | None
    author: str
    via: Via
    created: str
    commit: str | None
    branch: str | None
    guards: tuple[Guard, ...] | None = None  # None if the record says nothing of guards, and so keeps any.


@dataclass(frozen=True, kw_only=True)
class Link:
    """The ends of a relation are entities or the ids of memories."""

    source: str
    type: str
    target: str


@dataclass(frozen=True, kw_only=True)
class Memory:
    """A memory as it stands in a checkout. `state` is `fresh`, `stale`, `elsewhere` or `retired`.

    `author` and `via` tell who wrote the present text; `created`, `commit` and `branch` where it was first
    learned. `orphan` means that its branch is gone and not known to have been merged.
    """

    id: str
    kind: Kind
    text: str
    why: str | None
    state: State
    on: tuple[Evidence, ...]
    about: tuple[str, ...]
    tags: tuple[str, ...]
    author: str
    via: Via
    created: str
    updated: str
    commit: str | None
    branch: str | None
    private: bool
    pinned: bool
    outcome: AttemptOutcome | None
    orphan: bool
    conflicts: tuple[Conflict, ...]
    duplicates: tuple[str, ...]  # The ids of memories that say nearly the same.
    unsigned: tuple[Event, ...]  # Changes that the trust policy holds back.
    key: str | None  # Of a property.
    value: Value | None
    link: Link | None  # Of a relation.
    ranking: tuple[str, ...]  # Why it was chosen, in words, when that was asked.
    basis: Basis = "none"
    doubt: Doubt | None = None
    unchecked: bool = False  # It states a fact, and has no evidence that could show it false.
    missing: tuple[str, ...] = ()  # The names, paths and values that its text cites and that are gone.
    runners_up: tuple[str, ...] = ()  # Other code that it may be about, just after its evidence was inferred.
    offered: tuple[str, ...] = ()  # In `review`, evidence that was found for an older memory that has none.
    guarded: bool = False  # It is a fix, and `check` fails if its change is undone.
    fix_commits: tuple[Cause, ...] = ()  # The commit of that change, if it had one when it was recorded.
    candidates: tuple[Cause, ...] = ()  # For a fix that guards nothing yet, the commits that it may be.
    undone: UndoingForm | None = None  # It is stale because the work that it rests on was `reverted` or `dropped`.
    reverted_by: Cause | None = None
    first_author: str | None = None  # Who added it.
    guards: tuple[Guard, ...] = ()
    violation_count: int | None = None  # Just after a pattern was written: how many places break it today,
    violations: tuple[Violation, ...] = ()  # and the first of them.
    withdrawn_from: str | None = None  # It is `retired` because this rule file no longer says it.


@dataclass(frozen=True, kw_only=True)
class Context:
    """Markdown for an agent, what went into it, and how many relevant memories did not fit."""

    text: str
    tokens: int
    memories: tuple[Memory, ...]
    recheck: tuple[Memory, ...]
    omitted: int


@dataclass(frozen=True, kw_only=True)
class Remembered:
    """The memory that a draft became, and what was written for it. Not public API."""

    memory: Memory
    action: AddAction
