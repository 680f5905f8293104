"""`review --prompt`, `--answers` and `--with`: one summary, and one question."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import click

from gitmem import GitmemError
from gitmem.backend import Backend
from gitmem.cli.terminal import inputs
from gitmem.cli.terminal.output import note, paint, show_json, show_lines, show_text
from gitmem.util import limits
from gitmem.util.text import SHORT_ID, one_line, plural
from gitmem.util.textfiles import decode

if TYPE_CHECKING:
    from gitmem.results.review import Questions, Step

# For each action: its heading in the summary, and how the closing line counts it.
_WORDS = {
    "confirm": ("Still true", "confirmed"),
    "revise": ("Revised", "revised"),
    "forget": ("Retired", "retired"),
    "accept": ("Proposals to keep", "kept"),
    "reject": ("Proposals to drop", "dropped"),
    "wait": ("Left for you", "left for you"),
}
_WIDTH = 110
_NEEDS_APPROVAL = "Look at the summary in a terminal, or add: --yes"


def print_prompt(repo: Backend, path: str | None, *, mine: bool) -> None:
    asked = repo.review_questions(path, mine=mine, in_batches=False)
    for text, _ in asked.prompts:
        show_text(text)
    _note_the_rest(asked)


def take_file(repo: Backend, name: str, *, yes: bool, as_json: bool) -> None:
    """Carry out the answer in a file, or on stdin for `-`."""
    answer = decode(inputs.read_file(name, limits.TEXT_FILE.read), "The answer" if name == "-" else name)
    written = os.path.getmtime(name) if name != "-" and os.path.isfile(name) else None
    _settle(repo, repo.review_items(answer), written, yes=yes, can_ask=name != "-", as_json=as_json)


def ask_agent(repo: Backend, agent: str, path: str | None, *, mine: bool, yes: bool, as_json: bool) -> None:
    """Have an agent answer, and carry that out."""
    asked = repo.review_questions(path, mine=mine, in_batches=True)
    items, failed = repo.review_with(agent, asked)
    if asked.prompts or as_json:
        _settle(repo, items, None, yes=yes, can_ask=True, as_json=as_json)
    _note_the_rest(asked)
    if failed:
        raise GitmemError(f"{plural(failed, 'answer')} could not be used", hint="Run this again for what is left")


def _note_the_rest(asked: Questions) -> None:
    if not asked.prompts:
        note("Nothing for a model to review")
    if asked.left_out:
        note(f"{asked.left_out:,} more did not fit. Run this again after the answer")
    if asked.for_a_person:
        note(
            f"{asked.for_a_person:,} need a person, such as pins and new guards. Go through those with: git mem review"
        )


def _settle(
    repo: Backend, items: Sequence[object], written: float | None, *, yes: bool, can_ask: bool, as_json: bool
) -> None:
    planned = repo.plan_answers(items, written)
    needs_approval = not yes and any(step.action != "wait" for step in planned)
    if needs_approval:
        for line in _summary(planned):
            click.echo(line, err=as_json)
        if not (can_ask and inputs.interactive() and inputs.agrees("Store all this?")):
            kept = repo.keep_answers(items)
            hint = f"Store it with: git mem review --answers {kept} --yes" if kept else _NEEDS_APPROVAL
            raise GitmemError("Nothing was changed, as it was not approved", hint=hint)

    done = repo.carry_out_answers(items)
    if as_json:
        show_json(done)
        return
    show_lines(_summary([step for step in done if not needs_approval or step not in planned]))
    counts = Counter[str](step.action for step in done)
    parts = [f"{counts[action]} {counted}" for action, (_, counted) in _WORDS.items() if counts[action]]
    show_lines([", ".join(parts) or "The answer is empty, so nothing changed"])
    if counts["wait"]:
        note("Go through what is left with: git mem review")


def _summary(steps: Sequence[Step]) -> Iterator[str]:
    """Yield the steps by their action. A new text is never cut short, since that is what is being approved."""
    for action, (title, _) in _WORDS.items():
        group = [step for step in steps if step.action == action]
        if group:
            yield paint(f"{title} ({len(group)}):", bold=True)
        for step in group:
            width = None if action == "accept" and not step.text else _WIDTH
            yield f"  {paint(step.id[:SHORT_ID], 'yellow')}  {one_line(step.was, width)}"
            if step.text:
                yield f"      now:  {one_line(step.text)}"
            if step.on and action != "confirm":
                yield f"       on:  {one_line(', '.join(step.on))}"
            yield from (f"    guard:  {one_line(text)}" for text in step.forbids)
            if step.why and action != "confirm":
                yield f"      why:  {one_line(step.why, _WIDTH)}"
