"""What an agent is told of the code behind a stale memory. Code and subjects stand only inside quotations."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, groupby, zip_longest

from gitmem.anchors.explanation import Effort, Explanation, PresentLine
from gitmem.code.checkout import Checkout
from gitmem.state.resolved import ResolvedMemory
from gitmem.util.markdown import code, quote
from gitmem.util.text import one_line

# From the shortest account to the fullest: how many lines of code, how many subjects, and how long each may be.
_SIZES = ((1, 0, 100), (2, 1, 100), (3, 2, 120), (5, 3, 160))
_MOST_EXPLAINED = 3  # Pieces of evidence.
_PART_OF_A_KEY = r"[A-Za-z0-9+/]{64,}=*"  # A scanner knows a private key only by its first line.

Mask = Callable[[str], str]  # Returns a text without its credentials.


def accounts(checkout: Checkout, memory: ResolvedMemory, mask: Mask, effort: Effort) -> Iterator[str]:
    """Yield ever fuller accounts of what a memory's code is now, as lines to go below its text."""
    checks = memory.checks
    changed = [(anchor, verdict) for anchor, verdict in checks.verdicts if not verdict.holds]
    found = [checks.explain(checkout, anchor, verdict, effort) for anchor, verdict in changed[:_MOST_EXPLAINED]]
    in_turn = chain.from_iterable(zip_longest(*(explanation.present for explanation in found)))
    present = list(dict.fromkeys(line for line in in_turn if line))
    places = dict.fromkeys(place for explanation in found for place in explanation.went_to)
    dropped = next((explanation.dropped for explanation in found if explanation.dropped), None)

    for lines, subjects, width in _SIZES:

        def safe(text: str, width: int = width) -> str:
            return one_line(without_keys(mask(text)), width)

        parts = list(_code_lines(present[:lines], safe))
        if dropped and (subjects or not present):
            parts += ["  No longer there:\n", _quote(safe(dropped))]
        if places:
            parts.append(f"  Removed code seems to have gone to {', '.join(map(code, places))}\n")
        if subjects:
            parts += _cause_lines(found, subjects, safe)
        yield "".join(parts)


def without_keys(code: str) -> str:
    """Return a line of code without what may be a part of a private key."""
    return re.sub(_PART_OF_A_KEY, "[secret]", code)


def _code_lines(lines: Sequence[PresentLine], safe: Mask) -> Iterator[str]:
    for path, in_file in groupby(sorted(lines), key=lambda line: line.path):
        yield f"  Now, in {code(path)}:\n"
        yield from (_quote(f"{line.number}: {safe(line.text)}") for line in in_file)


def _cause_lines(found: Sequence[Explanation], most: int, safe: Mask) -> Iterator[str]:
    """Yield the subjects of the commits that changed most of the lines that matter, oldest first."""
    causes = list({cause.id: cause for explanation in found for cause in explanation.causes}.values())
    best = sorted(causes, key=lambda cause: cause.weight)[-most:]
    if best:
        yield "  Changed by:\n"
        yield from (_quote(safe(cause.subject)) for cause in causes if cause in best)
    if any(explanation.uncommitted for explanation in found):
        yield "  A further change is not committed yet.\n" if best else "  The change is not committed yet.\n"


def _quote(text: str) -> str:
    """Return a quotation that stands deeper than a memory's own text, so that it is not taken for one."""
    return f"  {quote(text)}"
