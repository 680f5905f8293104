"""Memory for coding agents that lives in git and knows when the code has moved on.

The names exported here are the whole public API; the modules below are free to change.
"""

from typing import TYPE_CHECKING

from gitmem.errors import GitError, GitmemError, InvalidInputError, NotFoundError

if TYPE_CHECKING:
    from gitmem.repository import Repository
    from gitmem.results.clone import Finding, Hook, Purged, Remote, Setting, Setup, Stats, Status, Synced
    from gitmem.results.code import Caller, CodeMatch, Entity, Impact, Map, MapFile, MapSymbol, Property
    from gitmem.results.history import Check, Diff, Proposal
    from gitmem.results.memory import (
        Cause,
        CodeLine,
        Conflict,
        Context,
        Event,
        Evidence,
        Guard,
        Link,
        Memory,
        Violation,
    )

__version__ = "0.1.0"

__all__ = [
    "Caller",
    "Cause",
    "Check",
    "CodeLine",
    "CodeMatch",
    "Conflict",
    "Context",
    "Diff",
    "Entity",
    "Event",
    "Evidence",
    "Finding",
    "GitError",
    "GitmemError",
    "Guard",
    "Hook",
    "Impact",
    "InvalidInputError",
    "Link",
    "Map",
    "MapFile",
    "MapSymbol",
    "Memory",
    "NotFoundError",
    "Property",
    "Proposal",
    "Purged",
    "Remote",
    "Repository",
    "Setting",
    "Setup",
    "Stats",
    "Status",
    "Synced",
    "Violation",
]

if not TYPE_CHECKING:
    _RESULTS = ("results.memory", "results.history", "results.code", "results.clone")

    def __getattr__(name: str) -> object:
        """Import on first use, so that a hook pays only for what it needs."""
        if name not in __all__:
            raise AttributeError(f"module 'gitmem' has no attribute {name!r}")
        modules = ("repository",) if name == "Repository" else _RESULTS
        loaded = (__import__(f"gitmem.{module}", fromlist=[name]) for module in modules)
        globals()[name] = found = next(getattr(module, name) for module in loaded if hasattr(module, name))
        return found
