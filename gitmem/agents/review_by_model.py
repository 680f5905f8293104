"""Putting the review queue to a model, and reading what it answers. `operations/settle/` does the rest."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence

from gitmem.errors import GitmemError, InvalidInputError
from gitmem.learn.extract import headless
from gitmem.operations.settle import answers, carry_out, prompt, queue
from gitmem.operations.workspace import Workspace
from gitmem.results.review import Questions, Step
from gitmem.util.model_answers import only_array_in
from gitmem.util.progress import tracked
from gitmem.util.text import one_line, plural, shell_word
from gitmem.util.textfiles import write_atomically

_MOST_PRINTED = 150  # About 100,000 tokens.
_BATCH = 20  # A model is more careful with a short list, and a bad answer costs only its own batch.
_SHOWN = 80


def questions(workspace: Workspace, path: str | None, *, mine: bool, in_batches: bool) -> Questions:
    """Return all of the queue in batches, or else as much of it as one prompt holds."""
    matters, for_a_person = queue.queue(workspace, path, mine=mine)
    asked = matters if in_batches else matters[:_MOST_PRINTED]
    written = prompt.prompts(workspace, asked, _BATCH if in_batches else _MOST_PRINTED)
    prompts = tuple((one.text, tuple(one.ids)) for one in written)
    return Questions(prompts=prompts, left_out=len(matters) - len(asked), for_a_person=for_a_person)


def items_in(answer: str) -> list[object]:
    """Return the items of an answer, which may have a code fence and prose around it."""
    try:
        return only_array_in(answer)
    except ValueError as error:
        reason = f"{error}: {one_line(answer, _SHOWN)}" if answer.strip() else "it is empty"
        raise InvalidInputError(
            f"The answer is not a valid JSON array of objects, as {reason}",
            hint="See its shape with: git mem review --prompt\nNothing was changed",
        ) from None


def ask(workspace: Workspace, agent: str, asked: Questions) -> list[str | GitmemError]:
    """Return what an agent answers to each prompt, or why it did not."""
    command = headless.command_for(agent, workspace.settings.name("extractor"))
    replies: list[str | GitmemError] = []
    for text, _ in tracked(workspace.progress, f"Asking {agent}", asked.prompts):
        try:
            replies.append(headless.ask(None if command else agent, command, text))
        except GitmemError as error:
            if not replies:  # It cannot run, or is not logged in.
                raise
            replies.append(error)
    return replies


def usable_items(
    workspace: Workspace, asked: Questions, replies: Sequence[str | GitmemError]
) -> tuple[list[object], int]:
    """Return the items of the replies, and how many replies were left out. The workspace must be newer than they."""
    items: list[object] = []
    left_out = 0
    for (_, ids), reply in zip(asked.prompts, replies, strict=True):
        try:
            items += _items_for(workspace, ids, reply)
        except GitmemError as error:
            if len(replies) == 1:
                raise
            workspace.warn(f"The answer for {plural(len(ids), 'note')} was left out. {error.message}")
            left_out += 1
    return items, left_out


def _items_for(workspace: Workspace, ids: Sequence[str], reply: str | GitmemError) -> list[object]:
    if isinstance(reply, GitmemError):
        raise reply
    items = items_in(reply)
    skipped = len(ids) - len(answers.checked(workspace, items, only=ids))
    if skipped:
        workspace.warn(f"The model gave no verdict on {skipped} of {plural(len(ids), 'note')}. Run this again")
    return items


def plan(workspace: Workspace, items: Sequence[object], written: float | None) -> list[Step]:
    """Return what the items would do, or raise an error if any is wrong. `written` is the time of their file."""
    return [carry_out.step_for(workspace, answer) for answer in answers.checked(workspace, items, written=written)]


def settle(workspace: Workspace, items: Sequence[object]) -> list[Step]:
    """Check the items once more, since a person may have taken a while to approve them, and store them."""
    return carry_out.carry_out(workspace, answers.checked(workspace, items))


def keep(state_dir: str, items: Sequence[object]) -> str | None:
    """Save an answer beside the cache, where a purge erases it too. Return its path, quoted, or None if that fails."""
    path = os.path.join(state_dir, "cache", "answers.json")
    try:
        write_atomically(path, json.dumps(items, indent=1).encode(), mode=0o600)
    except OSError:
        return None
    return shell_word(path)
