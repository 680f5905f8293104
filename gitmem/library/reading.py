"""Reading memory. Nothing here writes a record."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from itertools import islice

from gitmem.errors import InvalidInputError
from gitmem.freshness import targets
from gitmem.freshness.view import Standing
from gitmem.git import history
from gitmem.git.workfiles import WorkFiles
from gitmem.graph.callees import callees
from gitmem.library.workspace import Workspace
from gitmem.model import validate
from gitmem.model.records import ALL_KINDS, PROJECT, STATES, Anchor, Record, RecordId, Value
from gitmem.model.text import timestamp
from gitmem.recall.compare import Comparer
from gitmem.recall.pack import Packed, pack
from gitmem.recall.places import Places
from gitmem.recall.rank import Ranking

_MAX_CHANGED = 200
_MAX_CALLERS = 20  # Files whose calls are followed.
_DAYS = {"minute": 1 / 1440, "hour": 1 / 24, "day": 1, "week": 7, "month": 30, "year": 365}


def _focus(workspace: Workspace, typed: Sequence[str]) -> list[Anchor]:
    """A path may name a file that is yet to be written, so one that does not exist only earns a warning."""
    checkout = workspace.checkout
    found = []
    for anchor in dict.fromkeys(targets.parse(checkout, one) for one in typed):
        if anchor.path != PROJECT:
            if checkout.files.lacks(anchor.path):
                workspace.warn(f"There is no {anchor.path} in the work tree")
            outline = checkout.outline(anchor.path) if anchor.symbol else None
            names = targets.symbols_called(outline.symbols, anchor.symbol or "") if outline else []
            found += [Anchor(anchor.path, name) for name in names] or [Anchor(anchor.path)]
    return found


def listing(
    workspace: Workspace,
    path: str | None,
    states: Sequence[str],
    kinds: Sequence[str],
    at: str | None,
    where: Mapping[str, Value] | None = None,
) -> list[Standing]:
    from gitmem.library import ranges

    for state in states:
        validate.check_choice("state", state, STATES)
    for kind in kinds:
        validate.check_choice("kind", kind, ALL_KINDS)
    view = (ranges.committed(workspace, at) if at else ranges.work_tree(workspace)).view(workspace)
    paths = [one.path for one in _focus(workspace, [path])] if path is not None and not at else []
    if path is not None and at and (stored := targets.parse(view.checkout, path).path) != PROJECT:
        paths = [stored]
    places = Places(view, workspace.index)
    found = [
        standing
        for standing in view.resolve(workspace.index.memories())
        if standing.state in states
        and (not kinds or standing.entry.content.kind in kinds)
        and all(places.applies_to(standing, one) for one in paths)
    ]
    if where:
        from gitmem.library.entities import having

        found = having(workspace, view, found, where)
    return sorted(
        map(Comparer(view, workspace.index).annotate, found), key=lambda standing: standing.lineage.entries[0].moment
    )


def doubtful(workspace: Workspace, path: str | None, *, mine: bool) -> list[Standing]:
    """By file, so that memories on the same code come together."""
    me = workspace.repo.identity("AUTHOR").partition("<")[2].partition(">")[0].casefold() if mine else ""
    purges = workspace.archive.unsigned_purges()
    found = [
        standing
        for standing in listing(workspace, path, STATES, (), None)
        if (_needs_decision(standing) or standing.id in purges)
        and (not mine or any(f"<{me}>" in entry.record.author.casefold() for entry in standing.lineage.entries))
    ]
    return sorted(found, key=lambda standing: standing.finding.specs)


def _needs_decision(standing: Standing) -> bool:
    troubled = standing.state == "stale" or standing.rivals or standing.clashes or standing.orphan
    return bool(standing.lineage.unanswered or (troubled and standing.state != "retired"))


def ranking(
    workspace: Workspace,
    task: str,
    focus: Sequence[Anchor],
    *,
    by_meaning: bool = True,
    standing: bool = False,
    wanted: int = 0,
) -> Ranking:
    """With `standing`, it includes the project-wide and the pinned memories."""
    found = Ranking(workspace.view(), workspace.index, task, focus, workspace.usage.opened())
    if focus and workspace.index.count():
        found.follow_calls(callees(workspace.checkout, focus[:_MAX_CALLERS]))
    if by_meaning and task.strip() and workspace.settings.name("model"):
        from gitmem.library.meaning import similar

        found.weigh_meaning(similar(workspace, task))
    if standing:
        found.include(workspace.index.cards(standing=True), "is project-wide")
    found.match(wanted)
    found.follow_relations()
    return found


def search(workspace: Workspace, query: str, paths: Sequence[str], limit: int) -> tuple[list[Standing], Ranking]:
    if limit < 1:
        raise InvalidInputError(f"The limit must be at least 1, not {limit}")
    found = ranking(workspace, query, _focus(workspace, paths), wanted=limit)
    best = map(found.annotate, filter(None, found.standings(found.best_first())))
    return list(islice(best, min(limit, len(found.hits)))), found


def context(workspace: Workspace, task: str, paths: Sequence[str], budget: int | None) -> tuple[Packed, Ranking]:
    if budget is not None and budget < 1:
        raise InvalidInputError(f"The budget must be at least 1 token, not {budget}")
    asked = bool(task.strip() or paths)
    focus = _focus(workspace, paths) if asked else list(map(Anchor, changed_on_branch(workspace)))
    focused = bool(task.strip() or focus)
    found = ranking(workspace, task, focus, standing=focused)
    if not focused:
        found.include_all("is in the project, and no task or change narrows that")
    return pack(found, budget or workspace.settings.number("budget"), focused=focused), found


def changed_on_branch(workspace: Workspace, *, untracked: bool = True) -> list[str]:
    """Uncommitted changes, then what this branch has changed since it left the default one."""
    repo, checkout, branches = workspace.repo, workspace.checkout, workspace.placer.branches
    assert isinstance(checkout.files, WorkFiles)
    if repo.head is None:
        return []
    changed = list(checkout.files.uncommitted) if untracked else checkout.files.edited()
    if (base := branches.base(repo.head)) and base != repo.head:
        changed += history.changed_paths(repo, base, repo.head)
    return list(dict.fromkeys(changed))[:_MAX_CHANGED]


def log(
    workspace: Workspace, prefix: str | None, since: datetime | str | None, author: str | None
) -> list[tuple[RecordId, Record]]:
    index, start = workspace.index, "" if since is None else moment(since)
    memories = [workspace.identify(prefix)] if prefix else index.changed_since(start)
    records = {e.id: e.record for lineage in index.lineages(memories).values() for e in lineage.trusted}
    records |= {} if prefix else index.tombstones(trusted=True)
    name = (author or "").casefold()
    wanted = [(key, r) for key, r in records.items() if r.created >= start and name in r.author.casefold()]
    return sorted(wanted, key=lambda pair: (pair[1].created, pair[1].nonce, pair[0]), reverse=True)


def moment(since: datetime | str) -> str:
    text = since.strip().lower().replace("yesterday", "1 day") if isinstance(since, str) else ""
    if ago := re.fullmatch(rf"([0-9]{{1,3}})[ .]?({'|'.join(_DAYS)})s?(?:[ .]ago)?", text):
        return timestamp(datetime.now(UTC) - timedelta(days=int(ago[1]) * _DAYS[ago[2]]))
    try:
        return timestamp(since)
    except InvalidInputError as error:
        raise InvalidInputError(error.message, hint='Write it as 2026-01-31, or as "2 weeks ago"') from None
