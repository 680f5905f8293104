"""The paths that the rules in a rule file are for, going by its folder and its front matter."""

import posixpath
import re

from gitmem.transfer.importers import discovery

_GLOB_FIELDS = ("globs", "applyto", "paths")
_EVERY_FILE = {"*", "**", "**/*"}
_IN_BRACKETS = r"(?s)^\[(.*)\]$"
_YAML_MARKS = r"""(?m)^[ \t]*- |^[|>]-?$|["']"""  # The dash of an item, the start of a block of text, and quotes.
_ONE_GLOB = r"(?:\{[^{}]*\}|[^,\n])+"  # Up to a line's end or a comma that is not in braces.


def scope_of(name: str, fields: dict[str, str]) -> tuple[str, ...]:
    """Return the folder or the globs that a file's rules are for, or nothing if they are for the whole project."""
    folder = ""
    if not posixpath.isabs(name):
        folder = discovery.governed_folder(name) or ""
    globs = _globs(fields)
    if globs and not _EVERY_FILE.intersection(globs) and not _always_applies(fields):
        return tuple(_within(folder, glob) for glob in globs)
    return (folder,) if folder else ()


def _always_applies(fields: dict[str, str]) -> bool:
    return "true" in fields.get("alwaysapply", "").lower() or "always" in fields.get("trigger", "")


def _globs(fields: dict[str, str]) -> list[str]:
    """Return the globs in front matter, however they are listed. Those that exclude files are left out."""
    listed = next((fields[key] for key in _GLOB_FIELDS if fields.get(key)), "")
    listed = re.sub(_IN_BRACKETS, r"\1", listed)
    listed = re.sub(_YAML_MARKS, "", listed)
    globs = [glob.strip().removeprefix("./").lstrip("/") for glob in re.findall(_ONE_GLOB, listed)]
    return [glob for glob in globs if glob not in ("", "null") and not glob.startswith("!")]


def _within(folder: str, glob: str) -> str:
    """Return a glob from the root. One without a slash matches at any depth: `*.ts` in `web` is `web/**/*.ts`."""
    if folder and "/" not in glob:
        return posixpath.join(folder, "**", glob)
    return posixpath.join(folder, glob)
