"""What is known of the code."""

from __future__ import annotations

from dataclasses import dataclass

from gitmem.model.records import Value
from gitmem.results.memory import Memory


@dataclass(frozen=True, kw_only=True)
class Property:
    """`source` is the entity on which it was set."""

    key: str
    value: Value
    source: str
    memory: Memory


@dataclass(frozen=True, kw_only=True)
class Entity:
    """What is known of the `project`, or of a `folder`, `file` or `symbol`, as `form` says.

    In `facts` and `notes`, an entity's own come first, then the project-wide rules and pins.
    """

    entity: str
    form: str
    facts: tuple[Memory, ...]
    notes: tuple[Memory, ...]
    properties: tuple[Property, ...]
    relations: tuple[Memory, ...]
    dependents: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class CodeMatch:
    """A symbol, the line on which it starts, and the cosine of its meaning with the query's."""

    path: str
    symbol: str
    kind: str
    line: int
    score: float


@dataclass(frozen=True, kw_only=True)
class MapSymbol:
    name: str
    kind: str
    line: int
    signature: str
    memories: int


@dataclass(frozen=True, kw_only=True)
class MapFile:
    """`memories` counts those on the file or its symbols, `stale` ones too; `inherited`, those by folder or glob."""

    path: str
    memories: int
    stale: int
    inherited: int
    symbols: tuple[MapSymbol, ...]


@dataclass(frozen=True, kw_only=True)
class Map:
    """An outline as Markdown, its files, the central modules with no memory, and how many files did not fit."""

    text: str
    tokens: int
    files: tuple[MapFile, ...]
    without_memory: tuple[str, ...]
    omitted: int


@dataclass(frozen=True, kw_only=True)
class Caller:
    """A line that uses some code. `symbol` is None at the top level of a file.

    `confidence` is `high` when imports and scopes lead there, and `low` when only the name matches.
    """

    path: str
    symbol: str | None
    line: int
    confidence: str


@dataclass(frozen=True, kw_only=True)
class Impact:
    """`importers` import the module without being callers. `tests` use the code or one of its callers.

    `caveats` are sentences that say where there may be more callers than are listed.
    """

    callers: tuple[Caller, ...]
    importers: tuple[str, ...]
    tests: tuple[str, ...]
    memories: tuple[Memory, ...]
    caveats: tuple[str, ...] = ()
