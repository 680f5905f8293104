"""Learning from any number of sessions in one go. What each gives is kept at once, so the work can be interrupted."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Literal, NamedTuple

from gitmem.errors import GitmemError, NotFoundError
from gitmem.git import worktrees
from gitmem.learn import session
from gitmem.learn.extract import prose
from gitmem.learn.extract.delegate import Extractor, UnusableAnswerError
from gitmem.learn.read_marks import ReadMarks
from gitmem.learn.transcripts import finding, reading
from gitmem.learn.transcripts.turns import Transcript
from gitmem.operations.workspace import Workspace
from gitmem.operations.write import proposals, queued_sessions
from gitmem.results.history import Proposal, is_from_a_stranger
from gitmem.results.learning import Learned
from gitmem.util.progress import tracked
from gitmem.util.text import plural, shell_word

_MAX_BAD_ANSWERS = 3  # In a row. The extractor is then taken to be out of order.
_MAX_NAMED = 5  # Files in one warning.


class _Source(NamedTuple):
    name: str  # As `reading.read` takes it.
    root: str  # Of the worktree from which its paths start.
    came: Literal["named", "in a folder", "from a client"]


def learn(workspace: Workspace, paths: Sequence[str], agent: str | None, *, everything: bool, dry_run: bool) -> Learned:
    """Propose what some transcripts and folders teach, and with `everything`, all the sessions of this repository.

    With neither, read the sessions that hooks have queued, and this worktree's latest.
    """
    run = _Run(workspace, session.extractor_for(workspace, agent), dry_run=dry_run)
    sources = _named(workspace, paths)
    if everything or not paths:
        sources += _of_clients(workspace, everything=everything)
    for source in tracked(workspace.progress, "Reading sessions", sources):
        run.learn_from(source, is_alone=len(sources) == 1)
    return run.finish(earlier_of_any_source=not paths and not everything)


def pending(workspace: Workspace) -> list[Proposal]:
    """Learn from the sessions that hooks have queued, then return all the proposals that wait for review."""
    run = _Run(workspace, session.extractor_for(workspace, None), dry_run=False)
    for name in queued_sessions.transcripts(workspace):
        try:
            run.learn_from(_Source(name, workspace.repo.root, "from a client"), is_alone=True)
        except GitmemError as error:
            workspace.warn(f"A session was skipped: {error.message}. Try again with: git mem learn {shell_word(name)}")
            queued_sessions.remove(workspace, name)
    return proposals.waiting(workspace)


def _named(workspace: Workspace, paths: Sequence[str]) -> list[_Source]:
    root = workspace.repo.root
    sources = []
    for path in dict.fromkeys(paths):
        if not os.path.isdir(path):
            sources.append(_Source(path, root, "named"))
            continue
        files = [file for file in finding.in_folder(path) if not finding.is_subagents(file)]
        if not files:
            raise NotFoundError(f"There is no transcript in {path}", hint="Find them all with: git mem learn --all")
        sources += [_Source(file, root, "in a folder") for file in files]
    return sources


def _of_clients(workspace: Workspace, *, everything: bool) -> list[_Source]:
    root = workspace.repo.root
    if everything:
        others = [tree.root for tree in worktrees.of_repository(os.path.realpath(workspace.repo.common_dir))]
        roots = dict(finding.held_in(list(dict.fromkeys([root, *others]))))
    else:
        latest = finding.latest(root)
        roots = {latest: root} if latest else {}
    for queued in queued_sessions.transcripts(workspace):
        roots.setdefault(queued, root)
    return [_Source(name, held_in, "from a client") for name, held_in in roots.items()]


class _Run:
    """One run of `learn`, and its totals."""

    def __init__(self, workspace: Workspace, extractor: Extractor | None, *, dry_run: bool) -> None:
        self._workspace = workspace
        self._extractor = extractor
        self._dry_run = dry_run
        self._marks = ReadMarks(workspace.inbox, extractor)
        self._waiting = {proposal.id: proposal for proposal in proposals.waiting(workspace)}
        self._new: dict[str, Proposal] = {}
        self._earlier: set[str] = set()  # The ids of what these sessions gave before.
        self._no_transcripts: list[str] = []
        self._read = self._read_before = self._failed = self._bad_answers = 0

    def learn_from(self, source: _Source, *, is_alone: bool) -> None:
        """Read one session. If it is one of several, a fault in it is reported and the others are still read."""
        try:
            transcript = self._transcript_of(source)
        except GitmemError as error:
            if is_alone and source.came != "from a client":
                raise
            self._pass_over(source, error)
            return
        try:
            self._propose(transcript, is_named=source.came == "named")
        except UnusableAnswerError as error:
            self._bad_answers += 1
            if is_alone or self._bad_answers == _MAX_BAD_ANSWERS:
                raise
            self._workspace.warn(f"{source.name} is left for the next run. {error.message}")
            self._failed += 1
        else:
            self._bad_answers = 0
            self._take_off_queue(source)

    def finish(self, *, earlier_of_any_source: bool) -> Learned:
        """Return the totals, after naming the files of a folder that were no transcripts."""
        if self._no_transcripts:
            names = ", ".join(self._no_transcripts[:_MAX_NAMED])
            more = ", ..." if len(self._no_transcripts) > _MAX_NAMED else ""
            count = plural(len(self._no_transcripts), "file")
            self._workspace.warn(f"Skipped {count} in no format that tells the user from the agent: {names}{more}")
        earlier = [one for one in self._waiting.values() if earlier_of_any_source or one.id in self._earlier]
        nothing_was_readable = self._no_transcripts and not self._read and not self._read_before
        return Learned(
            proposals=tuple(self._new.values()),
            earlier=tuple(one for one in earlier if not is_from_a_stranger(one)),
            by_model=self._extractor is not None,
            read=self._read,
            read_before=self._read_before,
            failed=self._failed + (len(self._no_transcripts) if nothing_was_readable else 0),
        )

    def _transcript_of(self, source: _Source) -> Transcript:
        session.refuse_subagents(source.name)
        return reading.read(source.name, source.root, self._workspace.warn, must_name_speakers=True)

    def _pass_over(self, source: _Source, error: GitmemError) -> None:
        if source.came == "in a folder" and isinstance(error, reading.UnknownSpeakersError):
            self._no_transcripts.append(source.name)
        elif source.came != "from a client":
            self._workspace.warn(error.message)
            self._failed += 1
        elif not isinstance(error, NotFoundError):  # Clients delete old transcripts.
            self._workspace.warn(error.message)
        self._take_off_queue(source)

    def _take_off_queue(self, source: _Source) -> None:
        if not self._dry_run:
            queued_sessions.remove(self._workspace, source.name)

    def _propose(self, transcript: Transcript, *, is_named: bool) -> None:
        """Propose what the unread part of a session teaches. One that is named and gave nothing is read afresh."""
        before = self._marks.of(transcript.turns)
        self._earlier |= before.proposals
        start = 0 if is_named and not before.proposals else before.turns
        unread = transcript._replace(turns=transcript.turns[start:])
        if start and not any(turn.is_spoken for turn in unread.turns):
            self._read_before += 1
            return
        lessons = session.lessons_in(self._workspace, unread, self._extractor)
        repeated = [offered for offered in map(self._offered_as, lessons) if offered]
        fresh = [lesson for lesson in lessons if not self._offered_as(lesson)]
        kept = proposals.propose(self._workspace, fresh, dry_run=self._dry_run)
        self._new |= {proposal.id: proposal for proposal in kept if proposal.id not in self._waiting}
        self._earlier |= {proposal.id for proposal in [*kept, *repeated]}
        self._read += 1
        if not self._dry_run:
            self._marks.note(transcript.turns, [*kept, *repeated])

    def _offered_as(self, lesson: Proposal) -> Proposal | None:
        """Return the proposal that was made from the same quotation as a lesson, perhaps in other words."""
        quotation = prose.normalized(lesson.evidence)
        offered = [*self._waiting.values(), *self._new.values()]
        return next((other for other in offered if prose.normalized(other.evidence) == quotation), None)
