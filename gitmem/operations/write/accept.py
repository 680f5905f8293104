"""Carrying out proposals that a person has accepted."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from gitmem.errors import InvalidInputError, NotFoundError
from gitmem.model.drafts import Draft, Revision
from gitmem.operations.workspace import Workspace
from gitmem.operations.write import add, edit, proposals
from gitmem.operations.write.fix_guard import UnfitCommitError
from gitmem.operations.write.policy import Author
from gitmem.operations.write.prepare import content_of
from gitmem.results.history import Proposal
from gitmem.state.resolved import ResolvedMemory


def accept(
    workspace: Workspace, prefixes: Sequence[str], text: str | None, *, private: bool, everywhere: bool
) -> list[ResolvedMemory]:
    """Carry proposals out, and return their memories. A single one may be given another `text`.

    The code as it is now becomes the evidence. The quotation is dropped: it is never stored with a memory.
    """
    if text is not None and len(prefixes) != 1:
        raise InvalidInputError("A new text is for one proposal")
    found = proposals.find(workspace, prefixes)
    return [accept_one(workspace, proposal, text, private=private, everywhere=everywhere) for proposal in found]


def accept_one(
    workspace: Workspace, proposal: Proposal, text: str | None, *, private: bool = False, everywhere: bool = False
) -> ResolvedMemory:
    memory = _carry_out(workspace, proposal, proposal.text if text is None else text, private, everywhere)
    # A change may be needed again later, when the code has changed again.
    proposals.close(workspace, proposal, for_good=not proposal.target)
    return memory


def _carry_out(workspace: Workspace, proposal: Proposal, text: str, private: bool, everywhere: bool) -> ResolvedMemory:
    commit = proposals.commit_of(proposal)
    if commit:
        with suppress(UnfitCommitError, NotFoundError):  # It may have been rebased away while the proposal waited.
            return _write(workspace, proposal, text, commit, private, everywhere)
    return _write(workspace, proposal, text, None, private, everywhere)


def _write(
    workspace: Workspace, proposal: Proposal, text: str, commit: str | None, private: bool, everywhere: bool
) -> ResolvedMemory:
    specs, paths = proposals.existing_code(workspace, proposal)
    on = [proposals.from_root(spec) for spec in specs]
    about = [proposals.from_root(path) for path in paths]
    if proposal.target is None:
        draft = Draft(
            text, proposal.kind, on, about, proposal.why, proposal.tags, outcome=proposal.outcome, commit=commit
        )
        if specs and not commit and (specs, paths) == proposals.inferred_names(workspace, content_of(draft)):
            draft = draft._replace(on=None, about=None)  # Then it gets its deciding lines, and is known as inferred.
        [stored] = add.add(workspace, [draft], Author(proposal.via, everywhere, approved=True), private=private)
        return stored.memory

    author = Author("agent", everywhere, approved=True)
    if proposal.action == "forget":
        return edit.forget(workspace, [proposal.target], proposal.why, author)[0]
    revision = Revision(
        text,
        proposal.kind,
        on=on or None,
        about=about or None,
        why=proposal.why or None,
        tags=proposal.tags or None,
        outcome=proposal.outcome,
        commit=commit,
    )
    return edit.revise(workspace, proposal.target, revision, author).memory
