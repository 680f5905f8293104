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

_STYLES = ("theme", "layout", "rows", "detail", "review")
# Each comes after those that it imports.
_SCRIPTS = (
    "dom",
    "saved",
    "store",
    "route",
    "words",
    "search",
    "parts",
    "marks",
    "rows",
    "tree",
    "filters",
    "list",
    "relations",
    "evidence",
    "guards",
    "rewording",
    "history",
    "decide",
    "answer",
    "memory",
    "overview",
    "entity",
    "frame",
    "keys",
    "main",
)

_IMPORT_STATEMENT = re.compile(r"^import [^;]+;\n", re.MULTILINE)  # It may run over several lines.


def render(snapshot: Snapshot, *, for_oneself: bool) -> str:
    """Return the HTML of the page, with its styles, script and data inside.

    Only a page `for_oneself` has the quotations behind proposals, which come from the user's transcripts.
    """
    style = "\n".join(_asset(f"{name}.css") for name in _STYLES)
    script = _joined_script()
    # Inside a script element, only `<` can begin markup: `</script` and `<!--`.
    data = json.dumps(encode(snapshot, with_quotations=for_oneself), separators=(",", ":")).replace("<", "\\u003c")
    template = Template(_asset("page.html"))
    return template.substitute(policy=_security_policy(script, style), style=style, script=script, data=data)


def _asset(name: str) -> str:
    return (resources.files("gitmem.browse") / "assets" / name).read_text(encoding="utf-8")


def _joined_script() -> str:
    """Return the modules as one script, since a page in one file cannot import. Their top-level names must differ."""
    modules = [_asset(f"{name}.js") for name in _SCRIPTS]
    return _IMPORT_STATEMENT.sub("", "\n".join(modules))


def _security_policy(script: str, style: str) -> str:
    """Return a content security policy under which the page loads nothing, and uses only this script and style."""
    directives = [
        "default-src 'none'",
        f"script-src {_hash_source(script)}",
        f"style-src {_hash_source(style)}",
        "base-uri 'none'",
        "form-action 'none'",
        "require-trusted-types-for 'script'",
        "trusted-types 'none'",
    ]
    return "; ".join(directives)


def _hash_source(text: str) -> str:
    """Return the term by which a policy allows exactly this text."""
    digest = hashlib.sha256(text.encode()).digest()
    return f"'sha256-{base64.b64encode(digest).decode()}'"
