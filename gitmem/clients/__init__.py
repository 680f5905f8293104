"""The coding agents that gitmem knows. All that is particular to one is in the module of its name, as `SPEC`.

Every command imports this registry, so it loads no client until one is asked for. See docs/adding-a-client.md.
"""

import importlib
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from gitmem.clients.spec import ClientSpec

# Each client, and whether `git mem hook NAME` and `git mem export --format NAME` exist for it.
_REGISTRY: dict[str, tuple[Literal["hook", "export"], ...]] = {
    "claude": ("hook", "export"),
    "codex": ("hook",),
    "gemini": ("hook", "export"),
    "copilot": ("hook", "export"),
    "opencode": ("hook",),
    "cursor": ("hook", "export"),
    "windsurf": ("hook", "export"),
    "aider": ("export",),
    "devin": (),
}

COMMON_FORMAT = "agents"  # The export to AGENTS.md, which belongs to no one client.

NAMES = tuple(_REGISTRY)
WITH_HOOKS = tuple(name for name in NAMES if "hook" in _REGISTRY[name])
EXPORT_FORMATS = (COMMON_FORMAT, *(name for name in NAMES if "export" in _REGISTRY[name]))


def load(name: str) -> "ClientSpec":
    """Return one client's description, importing no other client."""
    spec: ClientSpec = importlib.import_module(f"{__name__}.{name}").SPEC
    return spec


def load_all() -> "dict[str, ClientSpec]":
    """Return every client's description by its name, in the order of the registry."""
    return {name: load(name) for name in NAMES}
