"""What `git mem setup` says beyond the agents' files: what it turned on, what it found, and what to do next."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from gitmem.cli.render.transfer import import_lines
from gitmem.cli.terminal.output import paint
from gitmem.results.transfer import Report
from gitmem.util.text import one_line, plural

if TYPE_CHECKING:
    from gitmem import Proposal
    from gitmem.results.agents import Asking, Outcome

_DEAD_LINES_SHOWN = 20
_TEXT_WIDTH = 110


def asking_lines(asking: Asking | None, *, dry_run: bool) -> Iterator[str]:
    """Yield how `ask-at-end` stands, what it costs, and how to change it."""
    if asking == "off":
        yield "ask-at-end stays off, as you set it. Turn it on with: git mem config ask-at-end true"
    elif asking:
        turned_on = "Would turn on ask-at-end" if dry_run else "Turned on ask-at-end"
        yield paint("ask-at-end is on" if asking == "on" else turned_on, bold=True)
        yield "  After a turn that left memory stale or held a lesson, your agent is asked once to bring it up to date."
        yield "  That spends your tokens. Turn it off with: git mem config ask-at-end false"


def dead_lines(rules: Report) -> Iterator[str]:
    """Yield the first of the lines in rule files that cite what is gone, or that there are none."""
    if not rules.gone:
        if rules.files:
            yield f"Checked {plural(len(rules.files), 'rule file')}, and found no line that cites what is gone"
        return
    count = len({(gone.file, gone.line) for gone in rules.gone})
    yield paint(f"Your rule files have {plural(count, 'dead line')}, which agents still read", bold=True)
    for line in import_lines(Report(gone=rules.gone[:_DEAD_LINES_SHOWN])):
        yield f"  {line}"
    if len(rules.gone) > _DEAD_LINES_SHOWN:
        yield "  See all of them with: git mem import --dry-run"


def fix_lines(fixes: Sequence[Proposal]) -> Iterator[str]:
    """Yield each fix that is offered, with the start of its reason."""
    if fixes:
        yield paint("The best explained fixes in your history, as proposals", bold=True)
    for fix in fixes:
        yield f"  {one_line(fix.text, _TEXT_WIDTH)}"
        yield paint(f"    {one_line(fix.why or '', _TEXT_WIDTH)}", dim=True)


def next_steps(outcomes: Sequence[Outcome], rules: Report, fixes: Sequence[Proposal]) -> Iterator[str]:
    """Yield what to do next, leaving out what does not apply."""
    yield paint("Next", bold=True)
    if not outcomes:
        yield "  Name the agent that you use: git mem setup AGENT"
    if any(outcome.changes for outcome in outcomes):
        yield "  Start your agent anew. Commit its files above, and have teammates run: git mem setup"
    if rules.gone:
        yield "  Correct or delete the dead lines"
    if rules.added:
        yield f"  Make memory of {plural(len(rules.added), 'rule')} in your rule files: git mem import"
    if fixes:
        yield f"  Accept or reject {plural(len(fixes), 'proposal')}: git mem review"
    yield "  Learn from your past sessions: git mem learn --all"
    yield "  Record something that you know: git mem add '...'"
    yield "  See what an agent is given for a task: git mem context '...'"
