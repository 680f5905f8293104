"""Storing the answers to a review, once a person has approved them."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence

from gitmem.errors import GitmemError, InvalidInputError, NotFoundError
from gitmem.model.drafts import Revision
from gitmem.model.vocabulary import COMPATIBLE
from gitmem.operations.settle import queue
from gitmem.operations.settle.answers import Answer
from gitmem.operations.workspace import Workspace
from gitmem.operations.write import accept, edit, entities, proposals
from gitmem.operations.write.policy import Author
from gitmem.results.history import Proposal
from gitmem.results.review import Step, StepAction
from gitmem.state.resolved import ResolvedMemory
from gitmem.util.text import summary

_OF_A_MEMORY: dict[str, StepAction] = {"holds": "confirm", "revise": "revise", "retire": "forget"}
_OF_A_PROPOSAL: dict[str, StepAction] = {"holds": "accept", "revise": "accept", "retire": "reject"}


def step_for(workspace: Workspace, answer: Answer) -> Step:
    """Return what an answer would do."""
    matter = answer.matter
    is_memory = isinstance(matter, ResolvedMemory)
    kind = matter.content.kind if isinstance(matter, ResolvedMemory) else matter.kind
    action = (_OF_A_MEMORY if is_memory else _OF_A_PROPOSAL).get(answer.verdict, "wait")
    why = answer.why
    if action != "wait" and answer.via != "human" and (reason := _why_not_an_agent(workspace, answer)):
        action, why = "wait", reason
    on = tuple(spec.removeprefix(":/") for spec in answer.on)
    forbids = (*(answer.forbidden.patterns or ()), *(answer.forbidden.commands or ()))
    was = summary(kind, matter.text)
    step = Step(id=matter.id, action=action, was=was, text=answer.text, on=on, why=why, forbids=forbids)
    if action == "accept" and isinstance(matter, Proposal) and matter.target:
        [target] = workspace.find(matter.target)
        return _as_a_change(step, matter, target)
    return step


def _as_a_change(step: Step, proposal: Proposal, target: ResolvedMemory) -> Step:
    """Return the accepting of a proposed change as what it does to the memory, which is what a person approves."""
    step = dataclasses.replace(step, was=summary(target.content.kind, target.text))
    if proposal.action == "forget":
        return dataclasses.replace(step, action="forget", why=proposal.why)
    return dataclasses.replace(step, action="revise", text=step.text or proposal.text)


def _why_not_an_agent(workspace: Workspace, answer: Answer) -> str | None:
    """Return why an answer has to wait for a person, or None if it need not."""
    matter = answer.matter
    if isinstance(matter, ResolvedMemory) and matter.content.pinned:
        return "It is pinned"
    if isinstance(matter, ResolvedMemory) and matter.state == "retired" and not matter.competing_versions:
        return "It has been forgotten"
    return "Only a person may decide on it" if queue.needs_a_person(workspace.resolver(), matter) else None


def carry_out(workspace: Workspace, answers: Sequence[Answer]) -> list[Step]:
    """Store the answers, and return what was done. One that turns out not to be possible waits, with the reason."""
    steps = []
    with workspace.store.writing():
        for answer in answers:
            step = step_for(workspace, answer)
            try:
                if step.action != "wait":
                    _store(workspace, answer)
            except (InvalidInputError, NotFoundError) as error:
                step = dataclasses.replace(step, action="wait", why=error.message)
            steps.append(step)
        _keep_both(workspace, [one for one, step in zip(answers, steps, strict=True) if step.action == "confirm"])

    asked = queue.read_asked(workspace)
    unsure = (step.id for step in steps if step.action == "wait" and step.id in asked)
    queue.note_asked(workspace, {one: asked[one]._replace(was_unsure=True) for one in unsure})
    return steps


def _store(workspace: Workspace, answer: Answer) -> None:
    matter, author = answer.matter, Author(answer.via)
    stored: str = matter.id
    if not isinstance(matter, ResolvedMemory):
        if answer.verdict == "retire":
            proposals.reject(workspace, [matter.id])
        else:
            on = tuple(spec.removeprefix(":/") for spec in answer.on) or matter.on
            via = matter.via if answer.via == "human" else "agent"
            stored = accept.accept_one(workspace, dataclasses.replace(matter, on=on, via=via), answer.text).id
    elif answer.verdict == "retire":
        edit.forget(workspace, [matter.id], answer.why, author)
    else:
        try:
            _renew(workspace, matter, answer.text, answer.on, author)
        except GitmemError:
            found = [] if answer.on else _found_again(workspace, matter, answer.text or matter.text)
            if not found:
                raise
            _renew(workspace, matter, answer.text, found, author)
    if answer.forbidden.is_given:
        edit.revise(workspace, stored, Revision(forbidden=answer.forbidden), author)


def _renew(workspace: Workspace, memory: ResolvedMemory, text: str | None, on: Sequence[str], author: Author) -> None:
    """Other evidence takes a revision even if the text holds. After a confirmation, the old would count as well."""
    if text or on or memory.competing_versions:
        kept_text = memory.text if memory.competing_versions else None
        edit.revise(workspace, memory.id, Revision(text or kept_text, on=on or None), author)
    else:
        edit.confirm(workspace, [memory.id], author)


def _found_again(workspace: Workspace, memory: ResolvedMemory, text: str) -> list[str]:
    """Return the code that a text is about now, if the evidence that it had is gone and the answer names none."""
    if all(verdict.now for verdict in memory.checks.on):
        return []
    on, _ = proposals.inferred_names(workspace, memory.content._replace(text=text), near=memory.checks.paths)
    return list(map(proposals.from_root, on))


def _keep_both(workspace: Workspace, holding: Sequence[Answer]) -> None:
    """Declare compatible each two memories that seemed to conflict, and that both hold."""
    memories = {answer.matter.id: answer for answer in holding}
    for answer in holding:
        assert isinstance(answer.matter, ResolvedMemory)
        for reason, other in answer.matter.contradictions:
            if reason != "property" and other.id in memories and answer.matter.id < other.id:
                entities.link(workspace, answer.matter.id, COMPATIBLE, other.id, None, Author(answer.via))
