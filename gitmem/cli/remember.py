"""Commands that add memory."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import click

from gitmem import Memory
from gitmem.backend import Backend
from gitmem.cli import inputs, options, render
from gitmem.cli.output import json_option, note, repository, say, show, show_json
from gitmem.model.drafts import Draft
from gitmem.util import limits
from gitmem.util.text import SHORT_ID, plural


@click.command()
@click.argument("text", required=False)
@options.content
@click.option("--pin", "pinned", is_flag=True, help="Serve it first, whatever the task.")
@click.option("--private", is_flag=True, help="Keep it in this clone, for you alone.")
@click.option("--jsonl", metavar="FILE", help="Add one JSON object a line, all or none; - is stdin.")
@click.option(
    "--session", is_flag=True, help="Propose memories from an agent's latest transcript, or from the file TEXT."
)
@click.option("--with", "agent", metavar="AGENT", help="With --session, have this agent of yours read the transcript.")
@click.option("--dry-run", is_flag=True, help="With --session, only show the proposals.")
@click.option("--yes", is_flag=True, help="Accept the proposed new memories without asking.")
@click.option(
    "--outbox",
    metavar="FILE",
    envvar="GITMEM_OUTBOX",
    help="Append to this file, for --jsonl elsewhere, and store nothing.",
)
@options.writer
@json_option
def add(
    text: str | None,
    private: bool,
    jsonl: str | None,
    session: bool,
    agent: str | None,
    dry_run: bool,
    yes: bool,
    outbox: str | None,
    everywhere: bool,
    via: str,
    as_json: bool,
    **given: Any,
) -> None:
    """Remember something.

    TEXT may be - for stdin. Without it, you are offered what your agent's sessions taught, and if there is
    nothing, your editor opens. With neither --on nor --about, the files, folders and symbols that the text names
    are used.

    \b
      git mem add "Retrying a capture is safe" --on src/pay.py::Gateway.capture
    """
    fields = {name: value for name, value in given.items() if value}
    if (agent or dry_run) and not session:
        raise click.UsageError("--with and --dry-run go with --session.")
    if (jsonl is not None and (text is not None or session)) or (fields and (session or jsonl is not None)):
        raise click.UsageError("With --jsonl or --session, the text and its options come from the file.")
    if private and outbox:
        raise click.UsageError("A private memory cannot go to an outbox, which is meant for others.")
    repo = repository()
    bare = text is None and not fields and jsonl is None
    if session:
        _from_session(repo, text, agent, dry_run, yes, outbox, private, as_json)
    elif jsonl is not None and outbox:
        found = repo.parse_jsonl(inputs.read_file(jsonl, limits.BATCH.read))
        _report_outbox(repo, outbox, [draft._asdict() for draft in found], as_json)
    elif jsonl is not None:
        added = repo.add_jsonl(
            inputs.read_file(jsonl, limits.BATCH.read), private=private, everywhere=everywhere, via=via
        )
        show_json(added) if as_json else show(map(render.heading, added))
        if not as_json:
            note(f"Stored {plural(len({memory.id for memory in added}), 'memory')}")
    elif not (bare and (yes or not inputs.piped()) and _offer_waiting(repo, yes, private, as_json)):
        with inputs.text(text) as said:
            if outbox:
                _report_outbox(repo, outbox, [{"text": said, **fields}], as_json)
                return
            kept = repo.remember(Draft(said, **fields), private=private, everywhere=everywhere, via=via)
        show_json(kept.memory) if as_json else _report(
            kept.memory, kept.action, inferred=not fields.keys() & {"on", "about"}
        )


def _offer_waiting(repo: Backend, yes: bool, private: bool, as_json: bool) -> bool:
    from gitmem.cli import proposals

    if (waiting := repo.pending_proposals()) or yes:
        proposals.offer(repo, waiting, yes=yes, private=private, as_json=as_json)
    return bool(waiting or yes)


def _report(memory: Memory, action: str, *, inferred: bool) -> None:
    show([render.heading(memory)])
    for remark in render.overlaps(memory):
        say("warning", remark)
    if memory.conflicts:
        say("hint", render.next_step(memory) or "")
    if action != "add":
        note(f"It was already known, and is now {'revised' if action == 'revise' else 'reinforced'}")
    elif inferred and (memory.on or memory.about):
        note(
            f"That code was read from the text. To choose other code: git mem revise {memory.id[:SHORT_ID]} --on ANCHOR"
        )


def _report_outbox(repo: Backend, outbox: str, drafts: Sequence[dict[str, Any]], as_json: bool) -> None:
    rows = repo.write_to_outbox(outbox, [Draft(**draft) for draft in drafts], via="human")
    if as_json:
        show_json(rows)
    note(f"Wrote {plural(len(rows), 'memory')} to {outbox}. At the root of a clone, run: git mem add --jsonl FILE")


def _from_session(
    repo: Backend,
    source: str | None,
    agent: str | None,
    dry_run: bool,
    yes: bool,
    outbox: str | None,
    private: bool,
    as_json: bool,
) -> None:
    from gitmem.cli import proposals

    found = repo.learn(source, agent, dry_run=dry_run or bool(outbox))
    if dry_run:
        show_json(found) if as_json else show(line for proposal in found for line in proposals.lines(proposal))
    elif outbox:
        drafts = [
            {"text": p.text, "kind": p.kind, "why": p.why, "outcome": p.outcome}
            | {"on": [f":/{name}" for name in p.on], "about": [f":/{name}" for name in p.about]}
            for p in found
        ]
        _report_outbox(repo, outbox, drafts, as_json)
    elif found or as_json:
        proposals.offer(repo, found, yes=yes, private=private, as_json=as_json)
    if not found and not as_json:
        note("Nothing new in that session seems worth keeping")
