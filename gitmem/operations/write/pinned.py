"""What happens in place of an agent's change to a pinned memory: it becomes a proposal for a person."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING, Literal

from gitmem.cache.rows import wording_key
from gitmem.errors import InvalidInputError, PinnedError
from gitmem.model.drafts import Draft, Revision
from gitmem.model.records import PROJECT
from gitmem.model.vocabulary import KINDS
from gitmem.operations.workspace import Workspace
from gitmem.operations.write import policy
from gitmem.operations.write.policy import Author
from gitmem.operations.write.prepare import AnchorBuilder, kind_of
from gitmem.state.resolved import ResolvedMemory

if TYPE_CHECKING:
    from gitmem.results.history import Proposal


def already_says(workspace: Workspace, author: Author, draft: Draft) -> ResolvedMemory | None:
    """Return the pinned memory that already says all that an agent's draft does, or None if none has its text.

    Adding a known text changes the memory that has it. So if the draft says more, that is proposed, and this raises.
    """
    if not author.is_unsupervised_agent:
        return None
    key = wording_key(draft.text)
    candidates = workspace.resolver().resolve(workspace.index.with_wording([key]))
    same_text = [memory for memory in candidates if memory.content.pinned and wording_key(memory.text) == key]
    if not same_text:
        return None
    details = Revision(
        None,
        draft.kind,
        draft.on or None,
        draft.about or None,
        draft.why,
        draft.tags,
        None,
        draft.outcome,
        draft.commit,
        draft.forbidden,
    )
    holding = [memory for memory in same_text if policy.holds(memory)]
    for memory in holding:
        if _has_details(workspace, memory, details):
            return memory
    raise propose_instead(workspace, "revise", (holding or same_text)[0], details)


def _has_details(workspace: Workspace, memory: ResolvedMemory, details: Revision) -> bool:
    def adds_nothing(given: Collection[str], known: Collection[str]) -> bool:
        return set(given) <= set(known)

    content, forbidden = memory.content, details.forbidden
    on, about = AnchorBuilder(workspace).parse(details.on or (), details.about or ())
    commits = [workspace.repo.commit(details.commit)] if details.commit else []
    single_values = [(details.kind, content.kind), (details.why, content.why), (details.outcome, content.outcome)]
    return (
        all(not given or given == known for given, known in single_values)
        and adds_nothing(commits, [commit.id for commit in content.fix_commits])
        and adds_nothing(
            [*(forbidden.patterns or ()), *(forbidden.commands or ())], [one.text for one in memory.guards]
        )
        and adds_nothing(details.tags or (), content.tags)
        and adds_nothing([anchor.spec for anchor in on], [anchor.spec for anchor in memory.checks.anchors])
        and adds_nothing([scope.path for scope in about], memory.checks.scope_specs)
    )


def propose_instead(
    workspace: Workspace, action: Literal["revise", "forget"], memory: ResolvedMemory, revision: Revision
) -> InvalidInputError:
    """Leave a change as a proposal, and return the error that tells the agent so."""
    from gitmem.operations.write import proposals

    # A proposal can hold neither an unpinning or a guard, nor the value of a property or the ends of a relation.
    if (
        revision.pinned is False
        or revision.forbidden.is_given
        or (action == "revise" and memory.content.kind not in KINDS)
    ):
        return policy.pinned_error(memory)
    made = proposals.propose(workspace, [_as_proposal(workspace, action, memory, revision)], dry_run=False)
    what = "is pinned" if memory.content.pinned else "has a guard that a person confirmed"
    message = f"Memory {memory.short_id} {what}, so it is unchanged"
    if not made:
        return PinnedError(message, hint="The user has already rejected this change", memory=memory.id)
    hint = "Your change is a proposal for the user to accept in: git mem review"
    return PinnedError(message, hint=hint, memory=memory.id, proposal=made[0].id)


def _as_proposal(workspace: Workspace, action: str, memory: ResolvedMemory, revision: Revision) -> Proposal:
    from gitmem.operations.write.proposals import FROM_COMMIT
    from gitmem.results.history import Proposal

    content = memory.content
    kind = kind_of(revision) or (content.kind if content.kind in KINDS else "fact")
    # A proposal would silently drop code that does not exist. This refuses it.
    on, about = AnchorBuilder(workspace).parse(revision.on or (), revision.about or ())
    about_paths = [scope.path for scope in about]
    if revision.about and not about:  # `--about .` asks to free the memory of its code.
        about_paths = [PROJECT]
    return Proposal(
        text=memory.text if revision.text is None else revision.text,
        kind=kind,
        why=revision.why,
        on=tuple(anchor.spec for anchor in on),
        about=tuple(about_paths),
        tags=tuple(revision.tags or ()),
        outcome=revision.outcome or (content.outcome if kind == content.kind else None),
        source=FROM_COMMIT + workspace.repo.commit(revision.commit) if revision.commit else "",
        action=action,
        target=memory.id,
    )
