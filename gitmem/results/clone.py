"""The state of a clone, and what was done to it."""

from __future__ import annotations

from dataclasses import dataclass, field

from gitmem.model.vocabulary import DoctorArea, HookState, SettingSource
from gitmem.results.memory import Memory


@dataclass(frozen=True, kw_only=True)
class Hook:
    """`state` is `installed`, `missing`, `replaced` (by another tool), `disabled` or `manual`; `fix` is the remedy."""

    name: str
    state: HookState
    fix: str | None = None


@dataclass(frozen=True, kw_only=True)
class Finding:
    """A problem that `doctor` found, the command or step that fixes it, and whether `doctor` has done so."""

    area: DoctorArea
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
    unchecked: int = 0  # How many of the fresh memories are facts that no evidence checks.
    proposals: int = 0  # How many wait in this worktree.
    upstreams: tuple[str, ...] = ()  # The remotes whose memory is read, and to which none is sent.


@dataclass(frozen=True, kw_only=True)
class Setup:
    """What `init` or `uninstall` changed, in words, and where that leaves the clone."""

    changes: tuple[str, ...]
    remote: str | None
    url: str | None
    hooks: tuple[Hook, ...]
    memories: int
    upstreams: tuple[str, ...] = ()  # The remotes whose memory is read, and to which none is sent.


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
    proposals: int = 0  # How many a fork's memory gave.


@dataclass(frozen=True, kw_only=True)
class Setting:
    """`source` is `default`, `team` (.gitmem.toml) or `git` (git config)."""

    key: str
    value: str | int | bool | None
    source: SettingSource
    description: str


@dataclass(frozen=True, kw_only=True)
class Stats:
    """How memory has been used in this clone, which is known from `recorded_since` on. Tokens are estimates.

    `memories`, `stale` and `unused` describe the present, whatever period was asked for.
    """

    recorded_since: str | None
    answers: dict[str, int]  # How many held a memory, by `hook`, `context`, `search` and `impact`.
    tokens: int  # Of those answers.
    served: int  # Different memories, as is `opened`.
    opened: int
    memory_tokens: int  # Of the served memories that have evidence and are fresh, each taken once.
    code_tokens: int  # Of that evidence: a size, not a saving.
    regressions: tuple[Memory, ...]  # The fixes that `check` found undone.
    memories: int  # Fresh or stale.
    stale: dict[str, str | None]  # Since when each id is: a time, `uncommitted`, or None if history does not tell.
    unused: tuple[Memory, ...]  # Never served, opened or found undone; oldest first.
    requests: dict[str, int] = field(default_factory=dict)  # At the ends of turns, by `stale` and `lesson`.
    request_tokens: int = 0  # Of those requests, without the agent's answers.
    violated: tuple[Memory, ...] = ()  # The rules whose guards caught new code or a command.
    commands_stopped: int = 0
