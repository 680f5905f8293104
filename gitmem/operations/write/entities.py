"""Setting properties of entities, and relating entities and memories to one another."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence

from gitmem.errors import InvalidInputError, NotFoundError
from gitmem.model.records import PROJECT, Content, MemoryId, RelationEnds, Scope, Value
from gitmem.operations import names
from gitmem.operations.workspace import Workspace
from gitmem.operations.write.policy import Author
from gitmem.operations.write.prepare import AnchorBuilder
from gitmem.operations.write.schema import Schema
from gitmem.operations.writer import Writer, writing
from gitmem.recall.properties import Properties
from gitmem.state.resolved import ResolvedMemory
from gitmem.util.text import SHORT_ID


def assignments(workspace: Workspace, pairs: Sequence[str]) -> dict[str, Value | None]:
    """Return the values in typed KEY=VALUE pairs. An empty value stands for None."""
    schema = Schema(workspace.settings)
    hint = "Write it as owner=payments"
    values = {}
    for pair in pairs:
        typed_key, equals, typed_value = pair.partition("=")
        key = typed_key.strip()
        if not equals:
            raise InvalidInputError(f"{typed_key!r} is not KEY=VALUE", hint=hint)
        if key in values:
            raise InvalidInputError(f"{typed_key!r} is given twice", hint=hint)
        if typed_value == "VALUE":
            raise InvalidInputError(f"The value of {key!r} is only a placeholder: VALUE", hint=hint)
        values[key] = schema.parse(key, typed_value) if typed_value.strip() else None
    return values


def set_properties(
    workspace: Workspace, typed: str, values: Mapping[str, Value | None], author: Author
) -> list[ResolvedMemory]:
    """Set an entity's properties, or remove those whose value is None. Return the memories that hold them."""
    schema = Schema(workspace.settings)
    entity = names.entity(workspace, typed)
    blank = AnchorBuilder(workspace).attach(Content("", "property"), (), [entity] if entity else [])
    ids: list[MemoryId] = []
    with writing(workspace, author) as writer:
        own = Properties(workspace.resolver(), workspace.index).own(entity.spec if entity else PROJECT)
        for key, value in values.items():
            setters = own.get(key, [])  # There are several if clones set the key without knowing of each other.
            if value is None:
                if not setters:
                    hint = f"See them with: git mem show {typed}"
                    raise NotFoundError(f"{typed} has no property {key!r} of its own", hint=hint)
                ids += [setter.id for setter in setters]
                obsolete = setters
            else:
                schema.check(key, value)
                encoded = json.dumps(value, ensure_ascii=False)
                content = blank._replace(text=f"{key} = {encoded}", key=key, value=encoded)
                ids.append(_add_or_update(writer, content, next(iter(setters), None)))
                obsolete = setters[1:]  # Setting a key settles any dispute over it.
            for setter in obsolete:
                writer.change("retire", setter, setter.content, reason=f"{key} was set again")
    return workspace.resolve(ids)


def link(
    workspace: Workspace, source: str, relation_type: str, target: str, why: str | None, author: Author
) -> ResolvedMemory:
    """Relate two entities or memories, and return the memory that holds the relation."""
    ends = [names.memory_or_entity(workspace, typed) for typed in (source, target)]
    if ends[0] == ends[1]:
        raise InvalidInputError(f"{source} cannot be linked to itself", hint="Name two different things")
    scopes = [end for end in ends if isinstance(end, Scope)]
    scope_names = [scope.spec for scope in scopes]

    def stored(end: MemoryId | Scope | None) -> str:
        return str(scopes.index(end)) if isinstance(end, Scope) else end or PROJECT

    relation = RelationEnds(re.sub(r"[ _]", "-", relation_type.strip().lower()), stored(ends[0]), stored(ends[1]))
    content = Content(relation.describe(scope_names, SHORT_ID), "relation", why, link=relation)
    content = AnchorBuilder(workspace).attach(content, (), scopes)
    with writing(workspace, author) as writer:
        known = _same_relation(workspace, relation.type, relation.ends(scope_names))
        # A shared link to a private memory would tell of it.
        private = any(end.private for end in workspace.resolver().resolve(relation.memories))
        memory = _add_or_update(writer, content, known, private=private)
    return workspace.resolve([memory])[0]


def _same_relation(workspace: Workspace, relation_type: str, ends: list[str]) -> ResolvedMemory | None:
    """Return the memory that already holds a relation, preferring one that applies here."""
    same = []
    for memory in workspace.resolver().resolve(workspace.index.of_kind("relation")):
        other = memory.content.link
        if other and other.type == relation_type and other.ends(memory.checks.scope_specs) == ends:
            same.append(memory)
    return max(same, key=lambda memory: memory.applies, default=None)


def _add_or_update(
    writer: Writer, content: Content, known: ResolvedMemory | None, *, private: bool = False
) -> MemoryId:
    """Store a property or a relation as a new memory, or as the next version of the one that already holds it."""
    if known is None:
        return writer.add(content, private=private)
    old = known.content
    updated = content._replace(why=content.why or old.why, tags=old.tags, pinned=old.pinned)
    unchanged = updated.value == old.value and updated.why == old.why and not known.competing_versions
    return writer.change("confirm" if unchanged else "revise", known, updated)
