"""Who may write what. `Writer` asks this of every version, so it holds for the API, the command line and MCP alike.

- Only a person pins a memory, or changes a pinned one. An agent's change becomes a proposal where it can.
- Only a person vouches for unsigned text. An agent signs with its user's key, so it would let a stranger's text in.
- Only a person enforces a guard, or weakens an enforced one. An agent's guard warns.
- An agent does not bring back what somebody has retired merely by learning it again.

These are guard rails for a well-meaning agent, and no defence: a writer says for itself who it is.
"""

from __future__ import annotations

from typing import NamedTuple

from gitmem.errors import InvalidInputError
from gitmem.model.history import merged_guards
from gitmem.model.records import Content, Guard
from gitmem.model.vocabulary import VersionType
from gitmem.state.resolved import ResolvedMemory


class Author(NamedTuple):
    """Who is writing, and how."""

    via: str = "human"
    everywhere: bool = False  # The records apply on every branch at once.
    approved: bool = False  # An agent wrote it, and a person has accepted it.

    @property
    def is_unsupervised_agent(self) -> bool:
        return self.via == "agent" and not self.approved


def check_new(author: Author, content: Content) -> None:
    """Refuse a new memory that this author may not write."""
    if content.pinned and author.is_unsupervised_agent:
        raise _cannot_pin()


def check_change(author: Author, action: VersionType, memory: ResolvedMemory, content: Content) -> None:
    """Refuse a new version that this author may not write."""
    if action != "retire":
        check_vouching(author, memory)
    if needs_a_person(author, action, memory):
        raise pinned_error(memory)
    if content.pinned and not memory.content.pinned and author.is_unsupervised_agent:
        raise _cannot_pin()
    if _is_kept_from(author, memory) and action != "confirm" and _changes_reach(memory, content):
        message = f"Memory {memory.short_id} has a guard that a person confirmed, so only a person can change its reach"
        raise InvalidInputError(message, hint="Leave its files as they are, or ask the user")


def _is_kept_from(author: Author, memory: ResolvedMemory) -> bool:
    """Return whether a memory has an enforced guard that this author may not weaken."""
    is_a_person = author.via == "human" or author.approved
    return not is_a_person and memory.applies and any(guard.confirmed for guard in memory.guards)


def _changes_reach(memory: ResolvedMemory, content: Content) -> bool:
    before = memory.checks.scope_specs or [anchor.path for anchor in memory.checks.anchors]
    after = [scope.spec for scope in content.about] or [anchor.path for anchor in content.on]
    lost = {scope.spec for scope in memory.checks.lost_scopes}
    return set(() if memory.content.inferred else before) - lost != set(() if content.inferred else after)


def guards_after(author: Author, memory: ResolvedMemory, content: Content) -> tuple[Guard, ...] | None:
    """Return the guards of a memory's next version. Unless a person writes it, the confirmed ones stay."""
    guards = memory.guards if content.guards == memory.content.guards else content.guards or ()
    if _is_kept_from(author, memory):
        guards = merged_guards([guards, (guard for guard in memory.guards if guard.confirmed)])
    elif author.via != "human" and not memory.applies:  # What a person has retired comes back only as a warning.
        guards = tuple(guard._replace(confirmed=False) for guard in guards)
    ever_had_any = guards or any(version.content.guards for version in memory.history.versions)
    return guards if ever_had_any else None


def needs_a_person(author: Author, action: VersionType, memory: ResolvedMemory) -> bool:
    """Return whether a change to a memory must wait for a person, because it is pinned or has an enforced guard."""
    if action == "retire" and author.is_unsupervised_agent and _is_kept_from(author, memory):
        return True
    if not (memory.content.pinned and author.is_unsupervised_agent):
        return False
    # Confirming what holds changes nothing. Any other confirmation restores it, adopts it or ties it to new code.
    return not (action == "confirm" and holds(memory))


def holds(memory: ResolvedMemory) -> bool:
    """Return whether a memory is in force and true here, with no question open about its branch."""
    return memory.state == "fresh" and not memory.orphan


def check_vouching(author: Author, memory: ResolvedMemory) -> None:
    if memory.withdrawn and author.via == "agent":
        raise _withdrawn(memory)
    if author.via != "human" and not memory.history.trusted:
        raise InvalidInputError(f"Memory {memory.short_id} is unsigned", hint="A person decides with: git mem review")


def check_relearning(author: Author, memory: ResolvedMemory) -> None:
    """Refuse an agent that adds a retired memory's text again. A person who says it again restores it."""
    if memory.withdrawn and author.via == "agent":
        raise _withdrawn(memory)
    if memory.state == "retired" and author.via == "agent":
        retirement = memory.version.record
        reason = f": {retirement.reason}" if retirement.reason else ""
        raise InvalidInputError(
            f"{retirement.author} retired this as {memory.short_id}{reason}",
            hint=f"If it does hold, restore it with: git mem confirm {memory.short_id}",
        )


def pinned_error(memory: ResolvedMemory) -> InvalidInputError:
    """Return the refusal of a change to a pinned memory that no proposal can stand for."""
    what = f"is a pinned {memory.content.kind}" if memory.content.pinned else "has a guard that a person confirmed"
    return InvalidInputError(f"Memory {memory.short_id} {what}", hint="Ask the user to confirm or change it")


def _withdrawn(memory: ResolvedMemory) -> InvalidInputError:
    return InvalidInputError(
        f"Memory {memory.short_id} is a rule that was taken out of {memory.sources[0].path}",
        hint=f"If it does hold, a person can keep it with: git mem confirm {memory.short_id}",
    )


def _cannot_pin() -> InvalidInputError:
    return InvalidInputError("Only a person can pin a memory", hint="Leave the pin out, and ask the user to add it")
