"""What has happened to memory, or is proposed."""

from __future__ import annotations

from dataclasses import dataclass, field

from gitmem.results.memory import Guard, Memory, Violation

FROM_A_FORK = "the fork "  # How the source of a proposal from `sync --from` begins.
LINES_CHANGED = ", and its lines have changed since"  # How the source of a proposal ends that may be false by now.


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
    previous_guards: dict[str, tuple[Guard, ...]] = field(default_factory=dict)  # Of each id whose guards changed.


@dataclass(frozen=True, kw_only=True)
class Check:
    """The files changed since `base`, the fixes that this undoes, what it leaves stale, and what governs it."""

    base: str
    changed: tuple[str, ...]
    regressions: tuple[Memory, ...]
    stale: tuple[Memory, ...]
    governing: tuple[Memory, ...]
    violations: tuple[Violation, ...] = ()  # The forbidden code that it adds.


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


def is_from_a_stranger(proposal: Proposal) -> bool:
    """Return whether a proposal is the text of someone who cannot write to this repository."""
    return proposal.source.startswith(FROM_A_FORK)


def has_outlived_its_lines(proposal: Proposal) -> bool:
    """Return whether a proposal describes code that has changed while it waited."""
    return proposal.source.endswith(LINES_CHANGED)
