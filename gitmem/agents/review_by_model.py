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
from gitmem.util.model_answers import array_in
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
    items = array_in(answer)
    if items is None:
        raise InvalidInputError(
            f"The answer is not a valid JSON array of objects: {one_line(answer, _SHOWN) or 'it is empty'}",
            hint="It may have been cut off. See its shape with: git mem review --prompt\nNothing was changed",
        )
    return items


def ask(workspace: Workspace, agent: str, asked: Questions) -> tuple[list[object], int]:
    """Return the items that an agent answers, and how many of the batches got no usable answer."""
    command = headless.command_for(agent, workspace.settings.name("extractor"))
    items: list[object] = []
    failures: list[GitmemError] = []
    for number, (text, ids) in enumerate(tracked(workspace.progress, f"Asking {agent}", asked.prompts)):
        try:
            answered = items_in(headless.ask(None if command else agent, command, text))
            answers.checked(workspace, answered, only=ids)
        except GitmemError as error:
            is_the_agents_own = type(error) is GitmemError
            if len(asked.prompts) == 1 or (is_the_agents_own and not number):  # It cannot run, or is not logged in.
                raise
            workspace.warn(f"The answer for {plural(len(ids), 'note')} was left out. {error.message}")
            failures.append(error)
        else:
            items += answered
    return items, len(failures)


def plan(workspace: Workspace, items: Sequence[object]) -> list[Step]:
    """Return what the items would do, or raise an error if any is wrong."""
    return list(map(carry_out.step_for, answers.checked(workspace, items)))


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
