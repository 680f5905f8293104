"""Whether a memory concerns an entity. `list`, `show` and `impact` all ask this here."""

from __future__ import annotations

from gitmem.anchors.verify import Verdict
from gitmem.code.checkout import Checkout
from gitmem.model.records import Anchor, Scope
from gitmem.recall.path_lookup import PathLookup
from gitmem.recall.properties import ancestry
from gitmem.state.resolved import ResolvedMemory


def concerns(lookup: PathLookup, checkout: Checkout, memory: ResolvedMemory, entity: Scope) -> bool:
    """Return whether a memory is on an entity, on something inside it, or on something that holds it.

    So for `pay.py::Gateway`, memories on `Gateway.capture`, on `pay.py` and about its folder all count.
    One on `pay.py::to_cents` does not, nor does one on some lines of that function.
    """
    names = [_entity_of(checkout, anchor, verdict) for anchor, verdict in memory.checks.verdicts]
    names += memory.checks.scope_specs
    nested = any(name in ancestry(entity.spec) or entity.spec in ancestry(name) for name in names)
    return nested or lookup.scope_covers(memory, entity.path)


def _entity_of(checkout: Checkout, anchor: Anchor, verdict: Verdict) -> str:
    """Return the name of the symbol or the file that a piece of evidence is, or for a range, lies in."""
    now = verdict.now or anchor
    if now.lines and now.within and checkout.symbol(now.path, now.within):
        return f"{now.path}::{now.within}"
    return now.entity
