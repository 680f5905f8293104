"""Listing memories and their records, unranked."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime, timedelta

from gitmem.anchors import parse
from gitmem.errors import InvalidInputError, NotFoundError
from gitmem.model import validate
from gitmem.model.records import PROJECT, Anchor, Record, RecordId, Scope, Value
from gitmem.model.vocabulary import ALL_KINDS, STATES
from gitmem.operations.read.concerning import concerns
from gitmem.operations.review import commit_range
from gitmem.operations.workspace import Workspace, id_digits
from gitmem.operations.write.schema import parse_value
from gitmem.recall.compare import Comparer
from gitmem.recall.path_lookup import PathLookup
from gitmem.recall.properties import Properties
from gitmem.state.resolved import ResolvedMemory, oldest_first
from gitmem.state.resolver import MemoryResolver
from gitmem.util.text import timestamp

_DAYS_IN = {"minute": 1 / 1440, "hour": 1 / 24, "day": 1, "week": 7, "month": 30, "year": 365}
_AGO = rf"([0-9]{{1,3}})[ .]?({'|'.join(_DAYS_IN)})s?(?:[ .]ago)?"  # "2 weeks ago", or "2.weeks" as in git.


def memories(
    workspace: Workspace,
    path: str | None,
    states: Sequence[str],
    kinds: Sequence[str] = (),
    at: str | None = None,
    where: Mapping[str, Value] | None = None,
    *,
    unchecked: bool = False,
) -> list[ResolvedMemory]:
    """Return the memories that pass every filter, oldest first, as they stand in the work tree or `at` a commit."""
    for state in states:
        validate.check_choice("state", state, STATES)
    for kind in kinds:
        validate.check_choice("kind", kind, ALL_KINDS)
    side = commit_range.committed(workspace, at) if at else commit_range.work_tree(workspace)
    resolver = side.resolver(workspace)
    is_on_path = _path_filter(workspace, resolver, path, warn_if_missing=not at)

    found = [memory for memory in resolver.resolve(workspace.index.memories()) if memory.state in states]
    if kinds:
        found = [memory for memory in found if memory.content.kind in kinds]
    if unchecked:
        found = [memory for memory in found if memory.unchecked]
    found = [memory for memory in found if is_on_path(memory)]
    if where:
        properties = Properties(resolver, workspace.index)
        found = [memory for memory in found if _is_on_entity_with(properties, memory, where)]
    comparer = Comparer(resolver, workspace.index)
    return oldest_first(comparer.annotate(memory) for memory in found)


def _path_filter(
    workspace: Workspace, resolver: MemoryResolver, typed: str | None, *, warn_if_missing: bool
) -> Callable[[ResolvedMemory], bool]:
    """Return a test of whether a memory concerns a typed file, folder or `FILE::SYMBOL`."""
    checkout = resolver.checkout
    named = Anchor(PROJECT) if typed is None else parse.anchor(checkout, typed)
    if named.path == PROJECT:
        return lambda memory: True
    typed_path, named = named.path, parse.behind_link(checkout, named)
    if warn_if_missing and checkout.files.is_missing(named.path):
        workspace.warn(f"There is no {named.path} in the work tree")
    lookup = PathLookup(resolver, workspace.index)
    if named.symbol is None:
        return lambda memory: any(lookup.applies_to(memory, path) for path in {typed_path, named.path})
    symbol = _symbol(workspace, resolver, named)
    return lambda memory: concerns(lookup, checkout, memory, symbol)


def _symbol(workspace: Workspace, resolver: MemoryResolver, named: Anchor) -> Scope:
    """Return the symbol that was meant. One that has been deleted is still known by the memories on it."""
    try:
        name = parse.evidence(resolver.checkout, f":/{named.spec}").symbol
    except NotFoundError:
        remembered = {location.symbol for location in workspace.index.locations_at(named.path) if location.symbol}
        matches = parse.symbols_called(remembered, named.symbol or "")
        if len(matches) != 1:
            raise
        name = matches[0]
    return Scope(named.path, "symbol", symbol=name)


def _is_on_entity_with(properties: Properties, memory: ResolvedMemory, wanted: Mapping[str, Value]) -> bool:
    """Return whether any of a memory's entities has, or inherits, all of these values."""
    return any(
        all(_comparable(value) in _values_of(properties, entity, key) for key, value in wanted.items())
        for entity in memory.checks.entities or [PROJECT]
    )


def _values_of(properties: Properties, entity: str, key: str) -> set[str]:
    """Return every value that a key has for an entity. A list also has each of its items, and a dispute both sides."""
    found = set()
    for setter in properties.effective(entity).get(key, ()):
        for version in (setter.version, *setter.competing_versions):
            if version.record.type != "retire":
                value = json.loads(version.content.value or "null")
                found.add(_comparable(value))
                if isinstance(value, list):
                    found.update(_comparable(item) for item in value)
    return found


def _comparable(value: Value) -> str:
    """Return a value in a form in which a filter typed as 1 finds "1" and 1.0, and true does not find 1."""
    if isinstance(value, str):
        value = parse_value(value)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return json.dumps(value)


def beginning_with(workspace: Workspace, prefix: str) -> list[ResolvedMemory]:
    """Return the memories whose ids begin with a prefix, oldest first. With no prefix, only fresh and stale ones."""
    if id_digits(prefix) != prefix:
        return []
    found = workspace.resolver().resolve(workspace.index.memories(prefix))
    return oldest_first(memory for memory in found if prefix or memory.applies)


def log(
    workspace: Workspace, prefix: str | None, since: datetime | str | None, author: str | None
) -> list[tuple[RecordId, Record]]:
    """Return what was recorded on any branch, newest first. With the prefix of an id, only that memory's records."""
    index = workspace.index
    start = "" if since is None else parse_since(since)
    chosen = [workspace.identify(prefix)] if prefix else index.changed_since(start)
    records = {
        version.id: version.record for history in index.histories(chosen).values() for version in history.trusted
    }
    if not prefix:
        records |= index.tombstones(trusted=True)
    name = (author or "").casefold()
    wanted = [key for key, record in records.items() if record.created >= start and name in record.author.casefold()]
    wanted.sort(key=lambda key: (records[key].created, records[key].nonce, key), reverse=True)
    return [(key, records[key]) for key in wanted]


def parse_since(since: datetime | str) -> str:
    """Return a date, or a span such as "2 weeks ago", as a timestamp."""
    text = since.strip().lower().replace("yesterday", "1 day") if isinstance(since, str) else ""
    ago = re.fullmatch(_AGO, text)
    if ago:
        return timestamp(datetime.now(UTC) - timedelta(days=int(ago[1]) * _DAYS_IN[ago[2]]))
    try:
        return timestamp(since)
    except InvalidInputError as error:
        raise InvalidInputError(error.message, hint='Write it as 2026-01-31, or as "2 weeks ago"') from None
