"""Following the lines that a proposal cites, since code is added above them while it waits."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Iterable, Sequence

from gitmem.anchors import parse
from gitmem.cache.result_cache import key_of
from gitmem.code.checkout import Checkout
from gitmem.errors import GitmemError
from gitmem.model.mood import is_rule
from gitmem.model.records import Anchor
from gitmem.results.history import LINES_CHANGED, Proposal


def hashes(checkout: Checkout, proposal: Proposal) -> dict[str, str]:
    """Return a hash of the code in each range of lines that a proposal cites."""
    return {
        spec: _hash(checkout.lines_of(path)[first - 1 : last])
        for spec, (path, first, last) in _ranges(checkout, proposal.on).items()
    }


def followed(checkout: Checkout, proposal: Proposal, noted: dict[str, str]) -> Proposal:
    """Return a proposal with each range where its code is now.

    Lines that have changed give way to their file. Unless the proposal is a rule, its source then says so.
    """
    now = {}
    unchanged = set()
    for spec, (path, first, last) in _ranges(checkout, noted).items():
        lines = checkout.lines_of(path)
        length = last - first + 1
        starts = [at + 1 for at in range(len(lines)) if _hash(lines[at : at + length]) == noted[spec]]
        nearest = min((abs(start - first), start) for start in starts)[1] if starts else None
        now[spec] = Anchor(path, lines=(nearest, nearest + length - 1)).spec if nearest else path
        if nearest:
            unchanged.add(spec)
    on = tuple(dict.fromkeys(now.get(spec, spec) for spec in proposal.on))
    if unchanged.issuperset(noted) or is_rule(proposal.kind, proposal.text):
        return dataclasses.replace(proposal, on=on)
    return dataclasses.replace(proposal, on=on, source=f"{proposal.source or 'an agent'}{LINES_CHANGED}")


def _ranges(checkout: Checkout, specs: Iterable[str]) -> dict[str, tuple[str, int, int]]:
    ranges = {}
    for spec in specs:
        with contextlib.suppress(GitmemError):
            anchor = parse.anchor(checkout, f":/{spec}")
            if anchor.lines:
                ranges[spec] = (anchor.path, anchor.lines[0], anchor.lines[1])
    return ranges


def _hash(lines: Sequence[bytes]) -> str:
    return key_of([line.strip() for line in lines])
