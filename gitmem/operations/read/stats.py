"""Whether memory is helping, by what this clone has noted and what its history shows."""

from __future__ import annotations

from collections.abc import Container, Iterable, Sequence
from datetime import datetime

from gitmem.code.reader import source_of
from gitmem.model.records import Anchor
from gitmem.operations import convert as present
from gitmem.operations.read import listing
from gitmem.operations.workspace import Workspace
from gitmem.recall import markdown
from gitmem.recall.tokens import estimate
from gitmem.results.clone import Stats
from gitmem.state.resolver import ResolvedMemory
from gitmem.state.stale_since import UNCOMMITTED, stale_since
from gitmem.store import usagelog
from gitmem.store.usage import ID_DIGITS
from gitmem.store.usagelog import Use
from gitmem.util.progress import tracked

_SERVING = ("hook", "context", "search", "impact")


def stats(workspace: Workspace, since: datetime | str | None) -> Stats:
    start = "" if since is None else listing.moment(since)
    log = usagelog.read(workspace.usage.log_path)
    period = [use for use in log if use.at >= start]
    view = workspace.resolver()
    everything = sorted(view.resolve(workspace.index.memories()), key=lambda one: one.history.versions[0].moment)
    current = [standing for standing in everything if standing.applies]

    def used(uses: Iterable[Use], kinds: Container[str]) -> list[ResolvedMemory]:
        """The log may name memories that have since been purged."""
        ids = {one for use in uses if use.use in kinds for one in use.ids}
        return [standing for standing in everything if standing.id[:ID_DIGITS] in ids]

    served = used(period, _SERVING)
    on_code = [standing for standing in served if standing.state == "fresh" and standing.version.content.on]
    ever = {one for use in log for one in use.ids}
    stale = stale_since(view, [standing for standing in current if standing.state == "stale"], workspace.progress)
    return Stats(
        recorded_since=min((use.at for use in log), default=None),
        answers={kind: sum(use.times for use in period if use.use == kind) for kind in _SERVING},
        tokens=sum(use.tokens for use in period if use.use in _SERVING),
        served=len(served),
        opened=len(used(period, ["show"])),
        memory_tokens=sum(estimate(markdown.item(standing)) for standing in on_code),
        code_tokens=_code_tokens(workspace, on_code),
        regressions=tuple(map(present.memory, used(period, ["regression"]))),
        memories=len(current),
        stale=dict(sorted(stale.items(), key=lambda item: (item[1] is None, item[1] == UNCOMMITTED, item[1]))),
        unused=tuple(present.memory(standing) for standing in current if standing.id[:ID_DIGITS] not in ever),
    )


def _code_tokens(workspace: Workspace, standings: Sequence[ResolvedMemory]) -> int:
    """A line counts once, however many memories rest on it."""
    by_file: dict[str, list[Anchor]] = {}
    for anchor in (verdict.now for standing in standings for verdict in standing.checks.on if verdict.now):
        by_file.setdefault(anchor.path, []).append(anchor)
    checkout, total = workspace.checkout, 0
    for path, anchors in tracked(workspace.progress, "Measuring code", by_file.items()):
        file = checkout.files.read(path)
        source = source_of(file) if file else None
        lines = source.decode(errors="replace").removesuffix("\n").split("\n") if source else []
        covered: set[int] = set()
        for anchor in anchors:
            if anchor.symbol is None:
                first, last = anchor.lines or (1, len(lines))
                covered.update(range(first - 1, min(last, len(lines))))
            elif symbol := checkout.symbol(path, anchor.symbol):
                covered.update(at for first, last in symbol.spans for at in range(first - 1, last))
        total += estimate("".join(f"{line}\n" for at, line in enumerate(lines) if at in covered))
    return total
