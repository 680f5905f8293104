"""From sessions' transcripts to proposals. A transcript itself is never stored."""

from __future__ import annotations

import dataclasses

from gitmem.errors import InvalidInputError, NotFoundError
from gitmem.learn.extract import delegate, headless, rules
from gitmem.learn.extract.delegate import Extractor
from gitmem.learn.read_marks import ReadMarks
from gitmem.learn.transcripts import finding, reading
from gitmem.learn.transcripts.turns import Transcript
from gitmem.operations.workspace import Workspace
from gitmem.operations.write import proposals, queued_sessions
from gitmem.results.history import Proposal


def learn(workspace: Workspace, source: str | None, agent: str | None, *, dry_run: bool) -> list[Proposal]:
    """Return the proposals from the transcript at `source`, or else from this worktree's latest.

    Unless this is a dry run, they are kept for review.
    """
    extractor = extractor_for(workspace, agent)
    root = workspace.repo.root
    source = source or finding.latest(root)
    if source is None:
        raise NotFoundError("No agent's transcript was found for this worktree", hint="Name one: git mem learn FILE")
    refuse_subagents(source)
    transcript = reading.read(source, root, workspace.warn)
    kept = proposals.propose(workspace, lessons_in(workspace, transcript, extractor), dry_run=dry_run)
    if not dry_run:
        ReadMarks(workspace.inbox, extractor).note(transcript.turns, kept)
        queued_sessions.remove(workspace, source)
    return kept


def extractor_for(workspace: Workspace, agent: str | None) -> Extractor | None:
    """Return the agent that `--with` names, or else the configured command. None stands for the built-in rules."""
    configured = workspace.settings.name("extractor")
    command = headless.command_for(agent, configured) if agent else configured
    if command:
        return Extractor(None, command)
    return Extractor(agent, None) if agent else None


def refuse_subagents(source: str) -> None:
    """Raise an error if a transcript is a subagent's."""
    if finding.is_subagents(source):
        raise InvalidInputError(
            f"{source} is a subagent's transcript, in which an agent speaks as the user",
            hint="Give the transcript of the session that started it",
        )


def lessons_in(workspace: Workspace, transcript: Transcript, extractor: Extractor | None) -> list[Proposal]:
    """Return what an extractor, or else the rules, find in a transcript, whether or not it is known already."""
    scanner = workspace.settings.secret_scanner
    if extractor:
        found = delegate.propose(transcript, scanner, extractor, workspace.checkout, workspace.warn)
    else:
        found = rules.propose(transcript, scanner)
    return [dataclasses.replace(proposal, source=f"{transcript.client} session") for proposal in found]
