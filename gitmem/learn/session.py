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
    """Return the new proposals from the transcript at `source`, or else from this worktree's latest.

    The extractor is `agent`, or else the configured command, or else the built-in rules.
    Unless this is a dry run, the proposals are kept for review.
    """
    root = workspace.repo.root
    source = source or finding.latest(root)
    if source is None:
        raise NotFoundError(
            "No agent's transcript was found for this worktree", hint="Name one: git mem add --session FILE"
        )
    transcript = reading.read(source, root, workspace.warn)
    command = workspace.settings.name("extractor")
    scanner = workspace.settings.secret_scanner
    if agent or command:
        found = delegate.propose(transcript, scanner, agent, command, workspace.warn)
    else:
        found = rules.propose(transcript, scanner)
    offered = [dataclasses.replace(proposal, source=f"{transcript.client} session") for proposal in found]
    kept = proposals.propose(workspace, offered, dry_run=dry_run)
    if not dry_run:
        queued_sessions.remove(workspace, source)
    return kept


def pending(workspace: Workspace) -> list[Proposal]:
    """Learn from the sessions that hooks have queued, then return all the proposals that wait for review."""
    for source in queued_sessions.transcripts(workspace):
        try:
            learn(workspace, source, None, dry_run=False)
        except NotFoundError:  # Clients delete old transcripts, and some sessions never write one.
            queued_sessions.remove(workspace, source)
        except GitmemError as error:
            workspace.warn(f"A session was skipped: {error.message}. Try again with: git mem add --session {source}")
            queued_sessions.remove(workspace, source)
    return proposals.waiting(workspace)
