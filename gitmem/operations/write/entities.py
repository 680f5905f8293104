"""Properties of entities, and relations between entities and memories."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence

from gitmem.anchors import infer
from gitmem.anchors import parse as targets
from gitmem.errors import InvalidInputError, NotFoundError
from gitmem.model.records import PROJECT, Content, MemoryId, RelationEnds, Scope, Value
from gitmem.operations.workspace import Workspace
from gitmem.operations.write.add import AnchorBuilder
from gitmem.operations.write.schema import Schema, parse
from gitmem.operations.writer import Writer, writing
from gitmem.recall.properties import Properties
from gitmem.state.resolver import MemoryResolver, ResolvedMemory
from gitmem.util.text import SHORT_ID

_SURELY_AN_ID = 7  # Hex digits. A shorter word, such as `db`, is a path if there is one.


def entity(workspace: Workspace, typed: str) -> Scope | None:
    """A folder, a file or a symbol; None for the project. A symbol's name will do if it has no namesake."""
    checkout = workspace.checkout
    if targets.parse(checkout, typed).lines:
        raise InvalidInputError(f"{typed!r} is a range of lines", hint="Name its file, or the symbol around it")
    if "::" in typed:
        anchor = targets.evidence(checkout, typed)
        return Scope(anchor.path, "symbol", symbol=anchor.symbol)
    try:
        found = targets.scope(checkout, typed)
    except NotFoundError as error:
        symbols = infer.symbols_named(checkout, typed)
        if len(symbols) > 1:
            choices = ", ".join(symbol.spec for symbol in symbols[:8])
            raise NotFoundError(f"{typed!r} names several symbols", hint=f"Choose one of: {choices}") from None
        if not symbols and typed.isidentifier():
            raise NotFoundError(f"No file, folder or symbol {typed!r}", hint=error.hint) from None
        if not symbols:
            raise
        return Scope(symbols[0].path, "symbol", symbol=symbols[0].symbol)
    if found and found.form == "glob":
        raise InvalidInputError(f"{typed!r} is a glob", hint="Name a folder, a file or a symbol")
    return found


def memory_or_entity(workspace: Workspace, typed: str) -> MemoryId | Scope | None:
    digits = typed.strip().strip("[]").lower()
    if not re.fullmatch("[0-9a-f]+", digits):
        return entity(workspace, typed)
    if len(digits) >= _SURELY_AN_ID and workspace.index.memories(digits):
        return workspace.identify(typed)
    try:
        return entity(workspace, typed)
    except NotFoundError:
        return workspace.identify(typed)


def assignments(workspace: Workspace, pairs: Sequence[str]) -> dict[str, Value | None]:
    """Typed KEY=VALUE pairs. An empty value stands for None."""
    schema, found = Schema(workspace.settings), {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not equals or key.strip() in found:
            problem = "is given twice" if equals else "is not KEY=VALUE"
            raise InvalidInputError(f"{key!r} {problem}", hint="Write it as owner=payments")
        found[key.strip()] = schema.parse(key.strip(), value) if value.strip() else None
    return found


def set_properties(
    workspace: Workspace, typed: str, values: Mapping[str, Value | None], *, via: str, everywhere: bool
) -> list[ResolvedMemory]:
    schema, place = Schema(workspace.settings), entity(workspace, typed)
    tied = AnchorBuilder(workspace).attach(Content("", "property"), (), filter(None, [place]))
    ids: list[MemoryId] = []
    with writing(workspace, via, everywhere=everywhere) as writer:
        own = Properties(workspace.resolver(), workspace.index).own(place.spec if place else PROJECT)
        for key, value in values.items():
            earlier = own.get(key, [])
            if value is None and not earlier:
                raise NotFoundError(
                    f"{typed} has no property {key!r} of its own", hint=f"See them with: git mem show {typed}"
                )
            if value is None:
                ids += [standing.id for standing in earlier]
            else:
                schema.check(key, value)
                encoded = json.dumps(value, ensure_ascii=False)
                content = tied._replace(text=f"{key} = {encoded}", key=key, value=encoded)
                ids.append(_state(writer, content, earlier.pop(0) if earlier else None))
            for rival in earlier:  # Setting a key settles any dispute over it.
                writer.version("retire", rival.version.content, rival.heads, reason=f"{key} was set again")
    return workspace.resolve(ids)


def _state(writer: Writer, content: Content, known: ResolvedMemory | None, private: bool = False) -> MemoryId:
    if known is None:
        return writer.version("add", content, private=private)
    old = known.version.content
    kept = content._replace(why=content.why or old.why, tags=old.tags, pinned=old.pinned)
    same = (kept.value, kept.why) == (old.value, old.why) and not known.competing_versions
    return writer.version("confirm" if same else "revise", kept, known.heads)


def link(
    workspace: Workspace, source: str, kind: str, target: str, why: str | None, *, via: str, everywhere: bool
) -> ResolvedMemory:
    ends = [memory_or_entity(workspace, typed) for typed in (source, target)]
    if ends[0] == ends[1]:
        raise InvalidInputError(f"{source} cannot be linked to itself", hint="Name two different things")
    places = [end for end in ends if isinstance(end, Scope)]
    stored = [str(places.index(end)) if isinstance(end, Scope) else end or PROJECT for end in ends]
    relation = RelationEnds(re.sub(r"[ _]", "-", kind.strip().lower()), *stored)
    content = AnchorBuilder(workspace).attach(Content("", "relation", why, link=relation), (), places)
    content = content._replace(text=relation.describe([place.spec for place in places], SHORT_ID))
    with writing(workspace, via, everywhere=everywhere) as writer:
        wanted = (relation.type, relation.ends([place.spec for place in places]))
        existing = workspace.resolver().resolve(workspace.index.of_kind("relation"))
        known = [
            s for s in existing if (old := s.version.content.link) and (old.type, old.ends(s.checks.places)) == wanted
        ]
        # A link to a private memory would tell of it.
        private = any(end.private for end in workspace.resolver().resolve(relation.memories))
        memory = _state(writer, content, max(known, key=lambda standing: standing.applies, default=None), private)
    return workspace.resolve([memory])[0]


def having(
    workspace: Workspace, view: MemoryResolver, standings: list[ResolvedMemory], where: Mapping[str, Value]
) -> list[ResolvedMemory]:
    """The memories on an entity that has, or inherits, all of these values. A list has each of its items."""
    properties = Properties(view, workspace.index)

    def has(name: str, key: str, wanted: Value) -> bool:
        setters = properties.effective(name).get(key, ())
        entries = (entry for setter in setters for entry in (setter.version, *setter.competing_versions))
        values = [json.loads(entry.content.value or "null") for entry in entries if entry.record.type != "retire"]
        candidates = [item for value in values for item in (value, *(value if isinstance(value, list) else ()))]
        return any(_spelled(candidate) == _spelled(wanted) for candidate in candidates)

    def matches(standing: ResolvedMemory) -> bool:
        finding = standing.checks
        names = [anchor.entity for anchor in finding.anchors] + finding.places or [PROJECT]
        return any(all(has(name, key, wanted) for key, wanted in where.items()) for name in names)

    return list(filter(matches, standings))


def _spelled(value: Value) -> str:
    """So that a filter typed as 1 finds "1", and true does not find 1."""
    plain = parse(value) if isinstance(value, str) else value
    return json.dumps(int(plain) if isinstance(plain, float) and plain.is_integer() else plain)
