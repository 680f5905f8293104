"""The commands that keep memory true."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING

import click

from gitmem import GitmemError
from gitmem.cli import options
from gitmem.cli.connect import open_repository
from gitmem.cli.dialogs import fixes as fix_dialog
from gitmem.cli.render.choice import choice_lines
from gitmem.cli.render.guards import new_guard_lines
from gitmem.cli.render.memories import explained_list, guard_list, heading, headings, memory_list
from gitmem.cli.render.status import status_lines
from gitmem.cli.terminal import inputs
from gitmem.cli.terminal.output import note, show_json, show_lines, show_result
from gitmem.cli.terminal.progress import announce
from gitmem.model.vocabulary import AttemptOutcome, StatementKind, Via
from gitmem.util.text import one_line, plural

if TYPE_CHECKING:
    from gitmem import Memory

_LIMITS_OF_PURGE = """\
Other clones erase it at their first push, or `git mem` command, after a fetch.
This cannot reach:
  - clones that never do, forks, backups and exported files
  - what an agent was already told
  - unreferenced objects in each clone, until: git gc --prune=now
  - unreferenced objects on the host, which may serve them by id until pruned
If it held a key or a password, that has leaked: rotate it now."""


@click.command()
@options.as_json
def status(as_json: bool) -> None:
    """Show what is stale, in conflict or unpublished."""
    result = open_repository().status()
    show_result(result, status_lines(result), as_json=as_json)


@click.command()
@click.argument("path", required=False)
@click.option("--mine", is_flag=True, help="Only memories that you wrote or changed.")
@click.option("--with", "agent", metavar="AGENT", help="Have this agent, or your `extractor`, settle the queue.")
@click.option("--prompt", is_flag=True, help="Print what a model needs to settle the queue.")
@click.option("--answers", metavar="FILE", help="Take a model's answer to --prompt. FILE may be - for stdin.")
@click.option("--yes", is_flag=True, help="With --with or --answers, store the answer without asking.")
@options.as_json
def review(
    path: str | None, mine: bool, agent: str | None, prompt: bool, answers: str | None, yes: bool, as_json: bool
) -> None:
    """Go through proposals and stale, conflicting or orphaned memory.

    Each memory is shown with what changed in its code. One key confirms, revises, re-anchors, forgets or skips it,
    and each answer is stored at once. Older facts that nothing checks are offered evidence. Without a terminal,
    they are only listed.

    A model can do the judging, also of unchecked facts. You see one summary and approve it. Pins, and whatever it is
    unsure of, wait for you.
    """
    _check_ways_to_review(agent, prompt, answers, yes=yes, narrowed=bool(path or mine), as_json=as_json)
    if agent is not None or prompt or answers is not None:
        from gitmem.cli.dialogs import answers as answers_dialog

        if prompt:
            answers_dialog.print_prompt(open_repository(), path, mine=mine)
        elif answers is not None:
            answers_dialog.take_file(open_repository(), answers, yes=yes, as_json=as_json)
        else:
            answers_dialog.ask_agent(open_repository(), agent or "", path, mine=mine, yes=yes, as_json=as_json)
        return

    from gitmem.cli.dialogs import proposals as proposal_dialog
    from gitmem.cli.dialogs import review as review_dialog

    repo = open_repository()
    if as_json:
        show_json(repo.review(path, mine=mine))
        return

    proposals = repo.pending_proposals(path)
    if inputs.attended():
        finished = proposal_dialog.walk(repo, proposals)
        if not finished:
            return
    elif proposals:
        proposal_dialog.list_waiting(proposals)

    memories = repo.review(path, mine=mine)
    if not memories:
        note("Nothing else to review" if proposals else "Nothing to review")
    elif inputs.attended():
        review_dialog.walk(repo, memories)
    else:
        show_lines(explained_list(memories))
        note("Run this in a terminal to go through them, or use: git mem confirm, revise or forget")
        note("Or have your agent judge them: git mem review --with AGENT")


def _check_ways_to_review(
    agent: str | None, prompt: bool, answers: str | None, *, yes: bool, narrowed: bool, as_json: bool
) -> None:
    if sum((agent is not None, prompt, answers is not None)) > 1:
        raise click.UsageError("Give only one of --with, --prompt and --answers.")
    if yes and agent is None and answers is None:
        raise click.UsageError("--yes approves a model's answer, so it needs --with or --answers.")
    if narrowed and answers is not None:
        raise click.UsageError("An answer names its own memories. Give PATH or --mine to --prompt.")
    if prompt and as_json:
        raise click.UsageError("The prompt is text, so it has no --json.")


@click.command()
@options.ids
@options.everywhere
@options.via
@options.as_json
def confirm(ids: tuple[str, ...], everywhere: bool, via: Via, as_json: bool) -> None:
    """Declare memories true of the code as it is now.

    This also restores a retired memory, and adopts one whose branch is gone. An older fact that has no evidence
    takes what `review` offers it. Guards that only warned are enforced from now on.
    """
    memories = open_repository().confirm(*ids, everywhere=everywhere, via=via)
    lines = (line for memory in memories for line in (heading(memory), *guard_list(memory)))
    show_result(memories, lines, as_json=as_json)


@click.command()
@click.argument("memory_id", metavar="ID")
@click.argument("text", required=False)
@options.content
@click.option("--pin/--no-pin", "pinned", default=None, help="Whether to serve it first, whatever the task.")
@click.option("--no-guards", is_flag=True, help="Remove the patterns and commands that it forbids.")
@options.everywhere
@options.via
@options.as_json
def revise(
    memory_id: str,
    text: str | None,
    kind: StatementKind | None,
    on: tuple[str, ...],
    about: tuple[str, ...],
    why: str | None,
    tags: tuple[str, ...],
    outcome: AttemptOutcome | None,
    commit: str | None,
    forbid: tuple[str, ...],
    example: tuple[str, ...],
    forbid_command: tuple[str, ...],
    pinned: bool | None,
    no_guards: bool,
    everywhere: bool,
    via: Via,
    as_json: bool,
) -> None:
    """Change a memory's text, or the code it is tied to.

    What you give replaces what was there, and the rest stays. TEXT may be - for stdin; with nothing given,
    your editor opens. The code as it is now becomes the evidence. If that was inferred, a new text is searched
    for again.
    """
    repo = open_repository()
    # An empty --why and --no-pin are changes too.
    has_guards = any((forbid, example, forbid_command, no_guards))
    has_other_changes = (
        any((kind, on, about, tags, outcome, commit, has_guards)) or why is not None or pinned is not None
    )
    text_source: AbstractContextManager[str | None]
    if text is not None:
        text_source = inputs.text(text)
    elif has_other_changes:
        text_source = nullcontext()
    else:
        text_source = inputs.text(None, initial=repo.get(memory_id).text)

    with text_source as new_text:
        memory = repo.revise(
            memory_id,
            new_text,
            kind=kind,
            on=on or None,
            about=about or None,
            why=why,
            tags=tags or None,
            pinned=pinned,
            outcome=outcome,
            commit=commit,
            forbid=forbid if forbid or no_guards else None,
            example=example or None,
            forbid_command=forbid_command if forbid_command or no_guards else None,
            everywhere=everywhere,
            via=via,
        )
    show_result(memory, [heading(memory)], as_json=as_json)
    if not as_json:
        for line in choice_lines(memory) if memory.basis == "inferred" and new_text else ():
            note(line)
        if has_guards or memory.violation_count is not None:
            show_lines(new_guard_lines(memory))
        fix_dialog.settle(repo, memory, everywhere=everywhere, via=via)


@click.command()
@options.ids
@click.option("--why", metavar="TEXT", help="Why it no longer holds.")
@options.everywhere
@options.via
@options.as_json
def forget(ids: tuple[str, ...], why: str | None, everywhere: bool, via: Via, as_json: bool) -> None:
    """Retire memories, so that they are no longer served.

    Their history stays, and `git mem confirm` brings one back.
    """
    memories = open_repository().forget(*ids, why=why, everywhere=everywhere, via=via)
    show_result(memories, headings(memories), as_json=as_json)


@click.command()
@options.ids
@click.option("--why", metavar="TEXT", help="The reason, which stays in the log for all to see.")
@click.option("--yes", is_flag=True, help="Do not ask.")
@options.as_json
def purge(ids: tuple[str, ...], why: str | None, yes: bool, as_json: bool) -> None:
    """Erase memories and all their revisions, everywhere.

    Copies that `merge` and `share` made go too. This rewrites the history of the memory ref, here and at once on the
    remote, and cannot be undone. The log keeps only the id and who purged it. To stop serving a memory but keep its
    history, use `forget`.
    """
    repo = open_repository()
    memories = repo.purge_targets(ids)
    is_shared = not all(memory.private for memory in memories)
    if not yes:
        _ask_before_purging(memories, is_shared=is_shared)
    announce("Erasing")
    purged = repo.purge(*ids, why=why)

    amount = f"{plural(len(purged.ids), 'memory')} ({plural(purged.records, 'record')})"
    erased_from = " and ".join(["this clone", *map(one_line, purged.remotes)])
    show_result(purged, [f"Erased {amount} from {erased_from}"], as_json=as_json)
    if is_shared:
        note(_LIMITS_OF_PURGE)


def _ask_before_purging(memories: Sequence[Memory], *, is_shared: bool) -> None:
    """Show what would be erased, and raise an error unless the user agrees."""
    if not inputs.interactive():
        raise GitmemError("Purging cannot be undone, and there is no terminal to ask on", hint="Add: --yes")
    for line in memory_list(memories):
        click.echo(line, err=True)
    question = "Erase this for good, for everyone?" if is_shared else "Erase this for good?"
    if not inputs.agrees(question):
        raise GitmemError("Nothing was erased")
