"""Asking an agent, at the end of its turn, to settle what it made stale and to record what it learned.

The request spends the user's tokens, so it is made only with `ask-at-end`, and:

1. never in answer to the turn that it began itself,
2. only once a session for each memory,
3. for lessons, at most every 20 minutes and three times a session.
"""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import TYPE_CHECKING

from gitmem.agents.events import HookEvent
from gitmem.agents.turn_notes import TurnNotes, turn_notes
from gitmem.errors import GitmemError
from gitmem.git.repo import Repo
from gitmem.util.text import timestamp

if TYPE_CHECKING:
    from gitmem.operations.workspace import Workspace
    from gitmem.state.resolved import ResolvedMemory

_NANOSECONDS = 1_000_000_000  # In a second.
_SECONDS_BETWEEN_LESSONS = 20 * 60
_MOST_LESSON_REQUESTS = 3
_TOKENS = 1_500  # For the stale memories of one work tree.
_MOST_BY_ID = 30  # Of those that do not fit. More than that are work for `review`.
_MOST_UNDONE = 5
_TRANSCRIPT_BYTES = 1024 * 1024  # How much of a transcript's end is read.

_OPENING = "Before you finish, gitmem asks for some upkeep of this project's memory. It asks only once.\n"
_IN_ANOTHER_TREE = "\nIn the work tree {root}, which is the `cwd` for these:"
_SETTLE = """
Your edits changed the code behind the notes below. Settle each, with the tool of that name or the command:
- Still true: `git mem confirm ID --via agent`
- Partly false now: `git mem revise ID 'THE WHOLE NEW TEXT' --on FILE:FIRST-LAST --via agent`
- No longer worth knowing: `git mem forget ID --via agent`
"""
_UNDONE = """
Your edits undo the remembered fixes below, so `git mem check` will fail. Do not confirm or forget them. After your \
answer, tell the user.
"""
_BY_ID = "\nSettle these as well, after reading each with `git mem show ID`: {ids}\n"
_SIGNS = {
    "correction": "The user corrected you, or stated a rule.",
    "repair": "A command failed, and passed after your change.",
    "given-up": "You gave an approach up.",
}
_LESSON = """
{sign} If that taught something that a later session should know, and would not see in the code, record it with the \
`remember` tool or `git mem add 'TEXT' --kind KIND --why 'REASON' --on FILE:FIRST-LAST --via agent`. Write one \
statement that stands alone, and cite its deciding lines: the few that make it true. Leave out what matters only to \
this task. If a rule forbids some code or a command, add a guard: `--forbid 'AST-GREP PATTERN' --example 'CODE'` or \
`--forbid-command 'WORDS'`, with `--about PATH` for where it holds. Recording nothing is a good answer.
"""
_CLOSING = (
    "\nChange no code for this. Then end with your last answer to the user again, whole and unchanged, since they may "
    "see only your final message.\n"
)

# Runs an operation in a repository's workspace, within a hook's time, and returns its text.
Run = Callable[[Repo, Callable[["Workspace"], str]], str]


def request(repo: Repo, event: HookEvent, run: Run) -> str:
    """Return what to ask of an agent whose turn ends. Most of the time, that is nothing."""
    with turn_notes(repo.state_dir, event.session) as notes:
        # Where the client does not say whether a hook began this turn, the one after a request is taken for that.
        is_own_turn = notes.just_asked if event.follows_request is None else event.follows_request
        if is_own_turn and notes.just_asked:  # Its commands only settled memories.
            notes.keep_only_named_edits()
        notes.just_asked = False
        if is_own_turn or event.failed:
            return ""
        text = ""
        for root in list(notes.edits):
            with contextlib.suppress(GitmemError):  # The work tree may have been removed.
                tree = repo if root == repo.root else Repo(root)
                text += run(tree, partial(_about_stale, notes, is_at_cwd=tree is repo))
            notes.edits.pop(root, None)
        if _may_ask_for_a_lesson(notes):
            notes.note_sign(notes.sign or _sign_in_transcript(repo, event))
            if notes.sign:
                text += run(repo, partial(_about_a_lesson, notes))
        notes.just_asked = bool(text)
        notes.begin_turn(repo.head)
    return text


def framed(requests: str) -> str:
    """Return the requests for all repositories, between what opens and closes them."""
    return f"{_OPENING}{requests}{_CLOSING}"


def _about_stale(notes: TurnNotes, workspace: Workspace, *, is_at_cwd: bool) -> str:
    from gitmem.agents.guard_notices import rule
    from gitmem.agents.what_to_recall import Recaller
    from gitmem.operations.review import undone_fixes
    from gitmem.operations.review.own_edits import left_stale
    from gitmem.recall.markdown import TITLE, footer
    from gitmem.util.markdown import code

    def is_for_the_agent(memory: ResolvedMemory) -> bool:
        """Only a person may change a pinned memory."""
        return not (memory.id in notes.asked or memory.version.id in notes.found_stale or memory.content.pinned)

    root = workspace.repo.root
    stale = list(filter(is_for_the_agent, left_stale(workspace, notes.edits[root])))
    undone = undone_fixes.among(workspace.resolver(), stale)
    stale = [memory for memory in stale if memory not in undone]
    packed = Recaller(workspace).for_upkeep([memory.id for memory in stale], _TOKENS)
    if not (packed.recheck or undone):
        return ""
    asked = [memory.id for memory in packed.recheck]
    left_out = [memory for memory in stale if memory.id not in asked][:_MOST_BY_ID]
    asked += [memory.id for memory in (*left_out, *undone)]
    notes.asked += asked
    text = "" if is_at_cwd else _IN_ANOTHER_TREE.format(root=code(root))
    if undone:
        text += _UNDONE + "".join(map(rule, undone[:_MOST_UNDONE]))
    if packed.recheck or left_out:
        text += _SETTLE + packed.text.removeprefix(TITLE).removesuffix(footer(packed.omitted))
    if left_out:
        text += _BY_ID.format(ids=" ".join(memory.short_id for memory in left_out))
    return _counted(workspace, "ask-stale", asked, text)


def _may_ask_for_a_lesson(notes: TurnNotes) -> bool:
    earlier = notes.lesson_requests
    is_due = not earlier or time.time_ns() - earlier[-1] >= _SECONDS_BETWEEN_LESSONS * _NANOSECONDS
    return is_due and len(earlier) < _MOST_LESSON_REQUESTS


def _sign_in_transcript(repo: Repo, event: HookEvent) -> str | None:
    """Return the sign of a lesson in the last turn. The transcript has the agent's own words, which no hook sees."""
    if not event.transcript:
        return None
    from gitmem.learn import signs
    from gitmem.learn.transcripts import reading

    try:
        turns = reading.read(event.transcript, repo.root, lambda problem: None, last_bytes=_TRANSCRIPT_BYTES).turns
    except GitmemError:
        return None
    last_prompt = max((at for at, turn in enumerate(turns) if turn.role == "user"), default=0)
    return signs.of_a_lesson(turns[last_prompt:])


def _about_a_lesson(notes: TurnNotes, workspace: Workspace) -> str:
    sign, notes.sign = notes.sign, None
    since = timestamp(datetime.fromtimestamp(notes.sign_since / _NANOSECONDS, UTC))
    if sign not in _SIGNS or _has_recorded(workspace, since):
        return ""
    notes.lesson_requests.append(time.time_ns())
    return _counted(workspace, "ask-lesson", [], _LESSON.format(sign=_SIGNS[sign]))


def _has_recorded(workspace: Workspace, since: str) -> bool:
    """Return whether an agent has added a memory since that time, which is in whole seconds."""
    histories = workspace.index.histories(workspace.index.changed_since(since)).values()
    first_records = (history.versions[0].record for history in histories)
    return any(record.via == "agent" and record.created >= since for record in first_records)


def _counted(workspace: Workspace, use: str, memories: Sequence[str], text: str) -> str:
    """Note a request for `stats`, and return its text."""
    from gitmem.recall.tokens import estimate

    workspace.usage.note(use, memories, estimate(text), compact=False, even_without_memories=True)
    return text
