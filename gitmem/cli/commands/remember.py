"""The commands that add memory."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from gitmem.backend import Backend, read_import
from gitmem.cli import options
from gitmem.cli.connect import open_repository
from gitmem.cli.dialogs import fixes as fix_dialog
from gitmem.cli.dialogs import proposals as proposal_dialog
from gitmem.cli.render.choice import choice_lines
from gitmem.cli.render.fixes import guard_advice
from gitmem.cli.render.guards import new_guard_lines
from gitmem.cli.render.memories import conflict_advice, heading, headings, overlaps
from gitmem.cli.render.proposals import proposal_list
from gitmem.cli.render.transfer import history_totals, import_lines, import_totals
from gitmem.cli.terminal import inputs
from gitmem.cli.terminal.output import note, say, show_json, show_lines, show_result, warn
from gitmem.model.drafts import Draft, Forbidden
from gitmem.model.vocabulary import AttemptOutcome, StatementKind, Via
from gitmem.util import limits
from gitmem.util.text import SHORT_ID, plural

if TYPE_CHECKING:
    from gitmem import Proposal
    from gitmem.results.memory import Remembered


class _AddOptions(NamedTuple):
    """All that was typed after `git mem add`."""

    text: str | None  # With `session`, the path of a transcript.
    # What the memory holds besides its text.
    kind: StatementKind | None
    on: tuple[str, ...]
    about: tuple[str, ...]
    why: str | None
    tags: tuple[str, ...]
    outcome: AttemptOutcome | None
    commit: str | None
    forbid: tuple[str, ...]
    example: tuple[str, ...]
    forbid_command: tuple[str, ...]
    pinned: bool
    # Other sources of memories.
    jsonl: str | None
    session: bool
    agent: str | None
    dry_run: bool
    yes: bool
    # Where memories go, and in whose name.
    private: bool
    outbox: str | None
    everywhere: bool
    via: Via
    as_json: bool

    def has_content(self) -> bool:
        """Return whether any option describes the memory itself."""
        details = (self.kind, self.on, self.about, self.why, self.tags, self.outcome, self.commit, self.pinned)
        return any((*details, self.forbid, self.example, self.forbid_command))

    def draft(self, text: str) -> Draft:
        """Return the memory that the options describe."""
        return Draft(
            text,
            kind=self.kind,
            on=self.on or None,
            about=self.about or None,
            why=self.why or None,
            tags=self.tags,
            pinned=self.pinned,
            outcome=self.outcome,
            commit=self.commit,
            forbidden=Forbidden(self.forbid or None, self.example or None, self.forbid_command or None),
        )


@click.command()
@click.argument("text", required=False)
@options.content
@click.option("--pin", "pinned", is_flag=True, help="Serve it first, whatever the task.")
@click.option("--private", is_flag=True, help="Keep it in this clone, for you alone.")
@click.option("--jsonl", metavar="FILE", help="Add one JSON object a line, all or none; - is stdin.")
# These four were released before `learn`, which has taken over from them.
@click.option("--session", is_flag=True, hidden=True)
@click.option("--with", "agent", metavar="AGENT", hidden=True)
@click.option("--dry-run", is_flag=True, hidden=True)
@click.option("--yes", is_flag=True, hidden=True)
@click.option(
    "--outbox",
    metavar="FILE",
    envvar="GITMEM_OUTBOX",
    help="Append to this file, for --jsonl elsewhere, and store nothing.",
)
@options.everywhere
@options.via
@options.as_json
def add(**parameters: Any) -> None:
    """Remember something.

    TEXT may be - for stdin, or left out for your editor. Give the lines that decide whether it is true with --on.
    With neither --on nor --about, they are searched for by the words of the text.

    \b
      git mem add "Retrying a capture is safe" --on src/pay.py:12-14
    """
    given = _AddOptions(**parameters)
    _check_usage(given)
    repo = open_repository()
    if given.session:
        _add_from_session(repo, given)
    elif given.jsonl is not None:
        _add_batch(repo, given, given.jsonl)
    elif given.text is None and not given.has_content() and (given.yes or not inputs.piped()):
        _add_waiting_proposals(repo, given)
    else:
        _add_text(repo, given)


def _check_usage(given: _AddOptions) -> None:
    """Refuse options that do not go together."""
    if (given.agent or given.dry_run) and not given.session:
        raise click.UsageError("--with and --dry-run go with --session. See also: git mem learn -h")
    is_batch = given.jsonl is not None
    has_two_sources = is_batch and (given.session or given.text is not None)
    has_needless_content = (is_batch or given.session) and given.has_content()
    if has_two_sources or has_needless_content:
        raise click.UsageError("With --jsonl or --session, the text and its options come from the file.")
    if given.private and given.outbox:
        raise click.UsageError("A private memory cannot go to an outbox, which is meant for others.")


def _add_text(repo: Backend, given: _AddOptions) -> None:
    """Add one memory, whose text is the argument or comes from stdin or the editor."""
    with inputs.text(given.text) as text:
        draft = given.draft(text)
        if given.outbox:
            _add_to_outbox(repo, given, given.outbox, [draft])
            return
        remembered = repo.remember(draft, private=given.private, everywhere=given.everywhere, via=given.via)
    if given.as_json:
        show_json(remembered.memory)
    else:
        _show_remembered(remembered, code_was_given=bool(given.on or given.about or given.commit))
        fix_dialog.settle(repo, remembered.memory, everywhere=given.everywhere, via=given.via)


def _add_batch(repo: Backend, given: _AddOptions, path: str) -> None:
    """Add a memory for each line of a JSON Lines file."""
    data = inputs.read_file(path, limits.BATCH.read)
    if given.outbox:
        _add_to_outbox(repo, given, given.outbox, repo.parse_jsonl(data))
        return
    memories = repo.add_jsonl(data, private=given.private, everywhere=given.everywhere, via=given.via)
    show_result(memories, headings(memories), as_json=given.as_json)
    if not given.as_json:
        distinct_ids = {memory.id for memory in memories}  # Lines that say the same become one memory.
        note(f"Stored {plural(len(distinct_ids), 'memory')}")
        for memory in {memory.id: memory for memory in memories if memory.candidates}.values():
            for line in guard_advice(memory):
                note(line)
        for memory in {memory.id: memory for memory in memories if memory.violation_count}.values():
            note(f"{memory.id[:SHORT_ID]} is broken in {plural(memory.violation_count or 0, 'place')} today")


def _add_from_session(repo: Backend, given: _AddOptions) -> None:
    """Propose memories from a transcript, and offer them."""
    proposals = repo.learn(given.text, given.agent, dry_run=given.dry_run or bool(given.outbox))
    if given.dry_run:
        show_result(proposals, proposal_list(proposals), as_json=given.as_json)
    elif given.outbox:
        _add_to_outbox(repo, given, given.outbox, [_as_draft(proposal) for proposal in proposals])
    elif proposals or given.as_json:
        _offer(repo, given, proposals)
    if not proposals and not given.as_json:
        note("Nothing new in that session seems worth keeping")


def _add_waiting_proposals(repo: Backend, given: _AddOptions) -> None:
    """Offer the proposals that wait. If there are none, ask for a text instead."""
    proposals = repo.pending_proposals()
    if proposals or given.yes:
        _offer(repo, given, proposals)
    else:
        _add_text(repo, given)


def _add_to_outbox(repo: Backend, given: _AddOptions, outbox: str, drafts: Sequence[Draft]) -> None:
    """Append drafts to the outbox, and store nothing."""
    rows = repo.write_to_outbox(outbox, drafts, via=given.via)
    if given.as_json:
        show_json(rows)
    note(f"Wrote {plural(len(rows), 'memory')} to {outbox}. At the root of a clone, run: git mem add --jsonl FILE")


def _offer(repo: Backend, given: _AddOptions, proposals: Sequence[Proposal]) -> None:
    proposal_dialog.offer(
        repo, proposals, yes=given.yes, private=given.private, everywhere=given.everywhere, as_json=given.as_json
    )


def _as_draft(proposal: Proposal) -> Draft:
    """Return a proposal as a draft. Its paths start at the root, which a draft says with `:/`."""
    return Draft(
        proposal.text,
        kind=proposal.kind,
        on=[f":/{anchor}" for anchor in proposal.on],
        about=[f":/{scope}" for scope in proposal.about],
        why=proposal.why,
        outcome=proposal.outcome,
    )


def _show_remembered(remembered: Remembered, *, code_was_given: bool) -> None:
    """Print the memory that was added, and anything about it that the user may not expect."""
    memory = remembered.memory
    show_lines([heading(memory)])
    for overlap in overlaps(memory):
        warn(overlap)
    if memory.conflicts:
        say("hint", conflict_advice(memory))

    if remembered.action == "unchanged":
        note("A pinned memory already says this")
    elif remembered.action == "revise":
        note("It was already known, and is now revised")
    elif remembered.action == "confirm":
        note("It was already known, and is now reinforced")
    elif not code_was_given and not memory.guards:
        for line in choice_lines(memory):
            note(line)
    show_lines(new_guard_lines(memory))


@click.command("import")
@click.argument("files", nargs=-1, metavar="[FILE]...", type=click.Path(allow_dash=True))
@click.option("--history", is_flag=True, help="Also propose memories from reverts and fix commits.")
@click.option("--dry-run", is_flag=True, help="Only show what would be stored.")
@options.as_json
def import_(files: tuple[str, ...], history: bool, dry_run: bool, as_json: bool) -> None:
    """Bring in rule files, decision records and exported memory.

    With no FILE, it finds what the repository has. Lines that cite code which no longer exists are reported, and
    not stored. What git does not share becomes private memory. A rule lasts as long as its file says it; import
    again to take in new and reworded ones.
    """
    contents = [(name, inputs.read_file(name, read_import)) for name in files]
    report = open_repository().import_files(contents, history=history, dry_run=dry_run)
    if as_json:
        show_json(report)
        return
    show_lines(import_lines(report))
    note(import_totals(report, dry_run=dry_run))
    if history:
        note(history_totals(report, dry_run=dry_run))
