"""Listing memories and their records, unranked. Nothing here writes a record."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta

from gitmem.anchors import parse as targets
from gitmem.errors import InvalidInputError
from gitmem.model import validate
from gitmem.model.records import PROJECT, Record, RecordId, Value
from gitmem.model.vocabulary import ALL_KINDS, STATES
from gitmem.operations.read.search import focus_on
from gitmem.operations.review import commit_range as ranges
from gitmem.operations.workspace import Workspace
from gitmem.recall.compare import Comparer
from gitmem.recall.path_lookup import PathLookup
from gitmem.state.resolver import ResolvedMemory
from gitmem.util.text import timestamp

_DAYS = {"minute": 1 / 1440, "hour": 1 / 24, "day": 1, "week": 7, "month": 30, "year": 365}


def memories(
    workspace: Workspace,
    path: str | None,
    states: Sequence[str],
    kinds: Sequence[str],
    at: str | None,
    where: Mapping[str, Value] | None = None,
) -> list[ResolvedMemory]:
    for state in states:
        validate.check_choice("state", state, STATES)
    for kind in kinds:
        validate.check_choice("kind", kind, ALL_KINDS)
    view = (ranges.committed(workspace, at) if at else ranges.work_tree(workspace)).resolver(workspace)
    paths = [one.path for one in focus_on(workspace, [path])] if path is not None and not at else []
    if path is not None and at and (stored := targets.parse(view.checkout, path).path) != PROJECT:
        paths = [stored]
    places = PathLookup(view, workspace.index)
    found = [
        standing
        for standing in view.resolve(workspace.index.memories())
        if standing.state in states
        and (not kinds or standing.version.content.kind in kinds)
        and all(places.applies_to(standing, one) for one in paths)
    ]
    if where:
        from gitmem.operations.write.entities import having

        found = having(workspace, view, found, where)
    return sorted(
        map(Comparer(view, workspace.index).annotate, found), key=lambda standing: standing.history.versions[0].moment
    )


def beginning_with(workspace: Workspace, prefix: str) -> list[ResolvedMemory]:
    """Return the memories whose ids begin with a prefix, oldest first. With no prefix, only fresh and stale ones."""
    found = workspace.resolver().resolve(workspace.index.memories(prefix) if re.fullmatch("[0-9a-f]*", prefix) else [])
    return sorted((one for one in found if prefix or one.applies), key=lambda one: one.history.versions[0].moment)


def needing_review(workspace: Workspace, path: str | None, *, mine: bool) -> list[ResolvedMemory]:
    """By file, so that memories on the same code come together."""
    me = workspace.repo.identity("author").partition("<")[2].partition(">")[0].casefold() if mine else ""
    purges = workspace.store.unsigned_purges()
    found = [
        standing
        for standing in memories(workspace, path, STATES, (), None)
        if (_needs_decision(standing) or standing.id in purges)
        and (not mine or any(f"<{me}>" in entry.record.author.casefold() for entry in standing.history.versions))
    ]
    return sorted(found, key=lambda standing: standing.checks.specs)


def _needs_decision(standing: ResolvedMemory) -> bool:
    troubled = standing.state == "stale" or standing.competing_versions or standing.contradictions or standing.orphan
    return bool(standing.history.unanswered or (troubled and standing.state != "retired"))


def log(
    workspace: Workspace, prefix: str | None, since: datetime | str | None, author: str | None
) -> list[tuple[RecordId, Record]]:
    index, start = workspace.index, "" if since is None else moment(since)
    chosen = [workspace.identify(prefix)] if prefix else index.changed_since(start)
    records = {e.id: e.record for lineage in index.histories(chosen).values() for e in lineage.trusted}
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
