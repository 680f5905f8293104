"""Putting the page together from its assets and a snapshot."""

from __future__ import annotations

import base64
import hashlib
import json
import re
from importlib import resources
from string import Template

from gitmem.browse.data import encode
from gitmem.results.snapshot import Snapshot

_STYLES = ("theme", "layout", "rows", "detail")
# Each comes after those that it imports.
_SCRIPTS = (
    "dom",
    "store",
    "route",
    "search",
    "parts",
    "rows",
    "tree",
    "filters",
    "list",
    "relations",
    "changes",
    "memory",
    "entity",
    "keys",
    "main",
)


def render(snapshot: Snapshot) -> str:
    style, script = "\n".join(_asset(f"{name}.css") for name in _STYLES), _script()
    policy = (
        f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; base-uri 'none'; "
        "form-action 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
    )
    # Inside a script element, only `<` can begin markup: `</script` and `<!--`.
    data = json.dumps(encode(snapshot), separators=(",", ":")).replace("<", "\\u003c")
    return Template(_asset("page.html")).substitute(policy=policy, style=style, script=script, data=data)


def _asset(name: str) -> str:
    return (resources.files("gitmem.browse") / "assets" / name).read_text(encoding="utf-8")


def _script() -> str:
    """A page in one file cannot import, so the modules become one. Their top-level names must therefore differ."""
    return re.sub(r"(?m)^import [^;]+;\n", "", "\n".join(_asset(f"{name}.js") for name in _SCRIPTS))


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
