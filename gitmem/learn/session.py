"""From a session's transcript to proposals. The transcript itself is never stored."""

from __future__ import annotations

import dataclasses

from gitmem.errors import GitmemError, NotFoundError
from gitmem.learn.extract import delegate, rules
from gitmem.learn.transcripts import finding, reading
from gitmem.operations.workspace import Workspace
from gitmem.operations.write import proposals, queued_sessions
from gitmem.results.history import Proposal


def learn(workspace: Workspace, source: str | None, agent: str | None, *, dry_run: bool) -> list[Proposal]:
    """Propose what a transcript taught: the one given, or this worktree's latest."""
    root = workspace.repo.root
    source = source or finding.latest(root)
    if source is None:
        raise NotFoundError(
            "No agent's transcript was found for this worktree", hint="Name one: git mem add --session FILE"
        )
    transcript = reading.read(source, root, workspace.warn)
    command = workspace.settings.name("extractor")
    if agent or command:
        found = delegate.propose(transcript, agent, command, workspace.warn)
    else:
        found = rules.propose(transcript)
    offered = [dataclasses.replace(proposal, source=f"{transcript.client} session") for proposal in found]
    kept = proposals.propose(workspace, offered, dry_run=dry_run)
    if not dry_run:
        queued_sessions.remove(workspace, source)
    return kept


def pending(workspace: Workspace) -> list[Proposal]:
    """All proposals that wait, once the sessions that hooks have queued are read."""
    for source in queued_sessions.transcripts(workspace):
        try:
            learn(workspace, source, None, dry_run=False)
        except NotFoundError:  # Clients delete old transcripts, and some sessions never write one.
            queued_sessions.remove(workspace, source)
        except GitmemError as error:
            workspace.warn(f"A session was skipped: {error.message}. Try again with: git mem add --session {source}")
            queued_sessions.remove(workspace, source)
    return proposals.waiting(workspace)
