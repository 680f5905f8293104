"""What an import stored and left out, as lines of text."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from gitmem.cli.render.memories import short_id
from gitmem.cli.render.proposals import proposal_list
from gitmem.cli.terminal.output import paint
from gitmem.util.text import one_line, plural

if TYPE_CHECKING:
    from gitmem.results.transfer import Report

_TEXT_WIDTH = 100


def import_lines(report: Report) -> Iterator[str]:
    """Yield a line for each memory that was added and each source line that was left out, and then the proposals."""
    for added in report.added:
        label = f"{added.kind} (private)" if added.private else added.kind
        yield f"{short_id(added.id or 'new')}  {label}  {one_line(added.text, _TEXT_WIDTH)}"
    for revised in report.revised:
        yield f"{short_id(revised.id or '')}  {revised.kind} (revised)  {one_line(revised.text, _TEXT_WIDTH)}"
    for gone in report.gone:
        what = f"no longer holds: {one_line(gone.now)}" if gone.now else "no longer exists"
        yield f"{one_line(gone.file)}:{gone.line}: {paint(one_line(gone.name), 'red')} {what}"
    for skipped in report.skipped:
        yield f"{one_line(skipped.file)}:{skipped.line}: skipped: {one_line(skipped.reason)}"
    yield from proposal_list(report.proposals)


def import_totals(report: Report, *, dry_run: bool) -> str:
    """Return a line such as "Stored 3 memories from 1 file; 2 already known"."""
    if not report.files:
        return "No rule files or decision records were found"
    stored = []
    if report.added or not report.records:
        stored.append(plural(len(report.added), "memory"))
    if report.records:
        stored.append(plural(report.records, "record"))
    verb = "Would store" if dry_run else "Stored"
    line = f"{verb} {' and '.join(stored)} from {plural(len(report.files), 'file')}"

    lines_citing_gone_code = {(gone.file, gone.line) for gone in report.gone}
    not_stored = {
        "revised": len(report.revised),
        "already known": report.known,
        "left out for citing code that is gone": len(lines_citing_gone_code),
        "skipped": len(report.skipped),
    }
    for reason, count in not_stored.items():
        if count:
            line += f"; {count:,} {reason}"
    return line


def history_totals(report: Report, *, dry_run: bool) -> str:
    """Return a line that counts the proposals made from the commit log."""
    line = f"{plural(len(report.proposals), 'proposal')} from history"
    if report.proposals and not dry_run:
        line += ". Decide with: git mem review"
    return line
