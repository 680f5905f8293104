"""Memory for coding agents that lives in git and knows when the code has moved on.

The names exported here are the whole public API; the modules below are free to change.
"""

import importlib
from typing import TYPE_CHECKING

from gitmem.errors import GitError, GitmemError, InvalidInputError, NotFoundError

if TYPE_CHECKING:
    from gitmem.library.repository import Repository
    from gitmem.results import (
        Caller,
        Check,
        CodeMatch,
        Conflict,
        Context,
        Diff,
        Entity,
        Event,
        Evidence,
        Finding,
        Hook,
        Impact,
        Link,
        Map,
        MapFile,
        MapSymbol,
        Memory,
        Property,
        Proposal,
        Purged,
        Remote,
        Setting,
        Setup,
        Status,
        Synced,
    )

__version__ = "0.1.0"

__all__ = [
    "Caller",
    "Check",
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
    "Status",
    "Synced",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Import on first use, so that a hook pays only for what it needs."""
        if name not in __all__:
            raise AttributeError(f"module 'gitmem' has no attribute {name!r}")
        module = "gitmem.library.repository" if name == "Repository" else "gitmem.results"
        return getattr(importlib.import_module(module), name)
