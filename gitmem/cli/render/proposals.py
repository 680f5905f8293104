"""Proposals as lines of text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from gitmem.cli.terminal.output import paint
from gitmem.util.text import SHORT_ID, one_line

if TYPE_CHECKING:
    from gitmem import Proposal

_QUOTATION_WIDTH = 300


def proposal_list(proposals: Iterable[Proposal]) -> Iterator[str]:
    """Yield for each proposal what it would do, its text and reason, and where it came from."""
    for proposal in proposals:
        yield _heading(proposal)
        yield f"    {one_line(proposal.text)}"
        if proposal.why:
            yield f"    Why: {one_line(proposal.why)}"
        origin = f"  From {one_line(proposal.source or 'an agent')}"
        if proposal.evidence:
            origin += f": “{one_line(proposal.evidence, _QUOTATION_WIDTH)}”"
        yield paint(origin, dim=True)


def _heading(proposal: Proposal) -> str:
    parts = []
    if proposal.on:
        parts.append(f"on {', '.join(proposal.on)}")
    if proposal.about:
        parts.append(f"about {', '.join(proposal.about)}")
    where = "; ".join(parts)
    if proposal.target:  # A change that names no code leaves the memory's code as it is.
        what = f"{proposal.action} {proposal.target[:SHORT_ID]}"
    else:
        what = proposal.kind
        where = where or "project-wide"
    return f"{paint('proposed', 'magenta')}  {what}  {paint(one_line(where), dim=True)}".rstrip()
