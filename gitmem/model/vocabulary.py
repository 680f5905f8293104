"""The fixed words that records, results and front ends share: kinds, states and the like.

Each is a Literal type for the type checker, with a tuple of the same words for checking what users type.
"""

from typing import Literal, get_args

from gitmem.util.text import SHORT_COMMIT

# What a memory is. A record from a newer release may have a kind that is not listed here.
StatementKind = Literal["fact", "decision", "convention", "gotcha", "fix", "attempt", "note"]
Kind = Literal[StatementKind, "property", "relation"]  # The last two are written by `set` and `link`.
KINDS: tuple[StatementKind, ...] = get_args(StatementKind)
ALL_KINDS: tuple[Kind, ...] = get_args(Kind)

AttemptOutcome = Literal["worked", "failed"]
OUTCOMES: tuple[AttemptOutcome, ...] = get_args(AttemptOutcome)

# Who wrote a record.
Via = Literal["human", "agent", "import"]
VIAS: tuple[Via, ...] = get_args(Via)

# How a memory stands in one checkout.
State = Literal["fresh", "stale", "elsewhere", "retired"]
STATES: tuple[State, ...] = get_args(State)

# Who chose a memory's evidence: its author, gitmem, or nobody.
GuardKind = Literal["pattern", "command"]
Basis = Literal["cited", "inferred", "none"]

# Why a memory is stale. Something that its text cites is gone or has another value, or else its evidence changed.
Doubt = Literal["contradicted", "touched"]

# How work that was in a history left it: by a commit that takes it back, or by a reset or a force-push.
UndoingForm = Literal["reverted", "dropped"]

# What a memory's text can cite.
CitationForm = Literal["name", "path", "value"]

# What became of one piece of evidence.
EvidenceState = Literal["fresh", "moved", "changed", "renamed", "gone", "unparsable", "unverifiable"]
HOLDING: tuple[EvidenceState, ...] = ("fresh", "moved")

# What a scope names. Only a property or a relation can have a symbol as its scope.
ScopeForm = Literal["file", "folder", "glob", "symbol"]

# A version holds the whole memory as it then stood, so none needs its parents to be understood.
VersionType = Literal["add", "revise", "confirm", "retire"]
VERSION_TYPES: tuple[VersionType, ...] = get_args(VersionType)
# An observation says where the work behind other records went: onto a branch's tip, or onto the default branch.
ObservationType = Literal["witness", "landed"]
OBSERVATION_TYPES: tuple[ObservationType, ...] = get_args(ObservationType)
# `erase` is a tombstone. `foreign` is never stored: it stands for any record of a newer release.
RecordType = Literal[VersionType, ObservationType, "erase", "foreign"]

# Why two statements cannot both be true. The first two are competing versions of one memory.
ConflictReason = Literal["revision", "retirement", "number", "negation", "property"]

# What adding a memory wrote. One that was already known gets a `confirm` or a `revise`. If it is pinned and the
# writer is an agent, it stays `unchanged`.
AddAction = Literal["add", "confirm", "revise", "unchanged"]

# What a reviewer says of a memory or a proposal.
ReviewVerdict = Literal["holds", "revise", "retire", "unsure"]
VERDICTS: tuple[ReviewVerdict, ...] = get_args(ReviewVerdict)

# Where a setting's value comes from: its default, .gitmem.toml, or git config.
SettingSource = Literal["default", "team", "git"]

# One of our git hooks: in place, managed by another tool that must be told to call it, overwritten, or absent.
HookState = Literal["installed", "manual", "replaced", "missing", "disabled"]

# The part of a clone in which `doctor` found a problem.
DoctorArea = Literal["hooks", "refspecs", "agents", "records", "cache", "settings"]

# The type of relation by which users say that two memories are both true.
COMPATIBLE = "compatible-with"
# The type of relation whose target is expected to be forgotten.
SUPERSEDES = "supersedes"

_CHANGES = {
    "changed": "changed",
    "gone": "is gone",
    "unparsable": "does not parse",
    "unverifiable": "cannot be verified",
}


def what_changed(anchor: str, state: str, now: str | None) -> str:
    """Return a sentence on one piece of evidence that no longer holds. The names arrive ready to show."""
    if state == "renamed":
        return f"{anchor} was renamed to {now}"
    if now and now != anchor:
        return f"{anchor} {_CHANGES[state]} and moved to {now}"
    return f"{anchor} {_CHANGES[state]}"


ALTERED_CONTENT = "its content does not match its id"  # Why a record whose bytes were changed is skipped.


def what_was_undone(how: UndoingForm, revert: str | None) -> str:
    """Return a sentence on why a memory's work is no longer in the history."""
    if how == "dropped" or revert is None:
        return "its work was dropped, as by a reset, a rebase or a force-push"
    return f"its work was reverted by {revert[:SHORT_COMMIT]}"


def what_is_missing(names: str, count: int) -> str:
    """Return a sentence on the things that a memory's text cites and that are gone. The names arrive ready to show."""
    return f"{names}, which it cites, {'is' if count == 1 else 'are'} gone"
