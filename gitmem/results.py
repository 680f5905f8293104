"""What the library returns. Field names are also the keys of `--json` output; later releases only add fields."""

from __future__ import annotations

from dataclasses import dataclass

from gitmem.model.records import Value


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """One anchor of a memory.

    `state` is `fresh` or `moved` when it holds; otherwise `changed`, `renamed`, `gone`, `unparsable` or
    `unverifiable`. `now` is where the code is, and `path` its file. `diff`, and a symbol's `line`, are filled in
    only by `get`, `diff` and `check`.
    """

    anchor: str
    now: str | None
    state: str
    path: str | None
    line: int | None
    diff: str | None


@dataclass(frozen=True, kw_only=True)
class Conflict:
    """A statement that contradicts a memory.

    `reason` is `revision` or `retirement` for a rival version of the same memory, and `number`, `negation` or
    `property` for another memory on the same code.
    """

    id: str
    text: str
    author: str
    reason: str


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
    kind: str
    text: str
    why: str | None
    state: str
    on: tuple[Evidence, ...]
    about: tuple[str, ...]
    tags: tuple[str, ...]
    author: str
    via: str
    created: str
    updated: str
    commit: str | None
    branch: str | None
    private: bool
    pinned: bool
    outcome: str | None
    orphan: bool
    conflicts: tuple[Conflict, ...]
    duplicates: tuple[str, ...]  # The ids of memories that say nearly the same.
    unsigned: tuple[Event, ...]  # Changes that the trust policy holds back.
    key: str | None  # Of a property.
    value: Value | None
    link: Link | None  # Of a relation.
    ranking: tuple[str, ...]  # Why it was chosen, in words, when that was asked.


@dataclass(frozen=True, kw_only=True)
class Property:
    """`source` is the entity on which it was set."""

    key: str
    value: Value
    source: str
    memory: Memory


@dataclass(frozen=True, kw_only=True)
class Entity:
    """What is known of the `project`, or of a `folder`, `file` or `symbol`, as `form` says."""

    entity: str
    form: str
    facts: tuple[Memory, ...]
    notes: tuple[Memory, ...]
    properties: tuple[Property, ...]
    relations: tuple[Memory, ...]
    dependents: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Context:
    """Markdown for an agent, what went into it, and how many relevant memories did not fit."""

    text: str
    tokens: int
    memories: tuple[Memory, ...]
    recheck: tuple[Memory, ...]
    omitted: int


@dataclass(frozen=True, kw_only=True)
class Proposal:
    """A memory that waits to be accepted; or, with the `action` `revise` or `forget`, a change to memory `target`.
    A revision replaces the text and the kind, and whatever else it gives.

    Its paths are relative to the root. `evidence` is the quotation behind it, and `source` where that is from.
    """

    text: str
    kind: str = "fact"
    why: str | None = None
    on: tuple[str, ...] = ()
    about: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    outcome: str | None = None
    evidence: str = ""
    source: str = ""
    via: str = "agent"
    action: str = "add"
    target: str | None = None
    id: str = ""


@dataclass(frozen=True, kw_only=True)
class Diff:
    """What happened to memory since the commit `base`. `previous` has the earlier text of each revised id."""

    base: str
    added: tuple[Memory, ...]
    revised: tuple[Memory, ...]
    confirmed: tuple[Memory, ...]
    retired: tuple[Memory, ...]
    stale: tuple[Memory, ...]
    previous: dict[str, str]


@dataclass(frozen=True, kw_only=True)
class Check:
    """The files changed since `base`, the fixes that this undoes, what it leaves stale, and what governs it."""

    base: str
    changed: tuple[str, ...]
    regressions: tuple[Memory, ...]
    stale: tuple[Memory, ...]
    governing: tuple[Memory, ...]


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
    via: str
    created: str
    commit: str | None
    branch: str | None


@dataclass(frozen=True, kw_only=True)
class Hook:
    """`state` is `installed`, `missing`, `replaced` (by another tool) or `manual`; `fix` says what to do."""

    name: str
    state: str
    fix: str | None = None


@dataclass(frozen=True, kw_only=True)
class Finding:
    """`area` is `hooks`, `refspecs`, `agents`, `records` or `cache`."""

    area: str
    problem: str
    fix: str
    fixed: bool


@dataclass(frozen=True, kw_only=True)
class Remote:
    """`url` is None when no push URL is opted in; `unpublished` counts memories with records that it lacks."""

    name: str
    url: str | None
    unpublished: int


@dataclass(frozen=True, kw_only=True)
class Status:
    counts: dict[str, int]
    stale: tuple[Memory, ...]
    conflicts: tuple[Memory, ...]
    duplicates: tuple[Memory, ...]
    orphans: tuple[Memory, ...]
    remotes: tuple[Remote, ...]
    hooks: tuple[Hook, ...]
    unsigned: int
    unreadable: int


@dataclass(frozen=True, kw_only=True)
class Setup:
    """What `init` or `uninstall` changed, in words, and where that leaves the clone."""

    changes: tuple[str, ...]
    remote: str | None
    url: str | None
    hooks: tuple[Hook, ...]
    memories: int


@dataclass(frozen=True, kw_only=True)
class Purged:
    """`remotes` no longer have the memories; those `waiting` could not be reached."""

    ids: tuple[str, ...]
    records: int
    remotes: tuple[str, ...]
    waiting: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Synced:
    """Numbers of records."""

    remote: str
    received: int
    sent: int


@dataclass(frozen=True, kw_only=True)
class Setting:
    """`source` is `default`, `team` (.gitmem.toml) or `git` (git config)."""

    key: str
    value: str | int | bool | None
    source: str
    description: str


@dataclass(frozen=True, kw_only=True)
class CodeMatch:
    """A symbol, the line on which it starts, and the cosine of its meaning with the query's."""

    path: str
    symbol: str
    kind: str
    line: int
    score: float


@dataclass(frozen=True, kw_only=True)
class MapSymbol:
    name: str
    kind: str
    line: int
    signature: str
    memories: int


@dataclass(frozen=True, kw_only=True)
class MapFile:
    """`memories` counts those on the file or its symbols, `stale` ones too; `inherited`, those by folder or glob."""

    path: str
    memories: int
    stale: int
    inherited: int
    symbols: tuple[MapSymbol, ...]


@dataclass(frozen=True, kw_only=True)
class Map:
    """An outline as Markdown, its files, the central modules with no memory, and how many files did not fit."""

    text: str
    tokens: int
    files: tuple[MapFile, ...]
    without_memory: tuple[str, ...]
    omitted: int


@dataclass(frozen=True, kw_only=True)
class Caller:
    """A line that uses some code. `symbol` is None at the top level of a file.

    `confidence` is `high` when imports and scopes lead there, and `low` when only the name matches.
    """

    path: str
    symbol: str | None
    line: int
    confidence: str


@dataclass(frozen=True, kw_only=True)
class Impact:
    """`importers` import the module without being callers. `tests` use the code or one of its callers."""

    callers: tuple[Caller, ...]
    importers: tuple[str, ...]
    tests: tuple[str, ...]
    memories: tuple[Memory, ...]
