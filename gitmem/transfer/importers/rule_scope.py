"""The paths that the rules in a rule file are for, going by its folder and its front matter."""

import posixpath

from gitmem.clients import front_matter
from gitmem.transfer.importers import discovery


def scope_of(name: str, fields: dict[str, str]) -> tuple[str, ...]:
    """Return the folder or the globs that a file's rules are for, or nothing if they are for the whole project."""
    folder = ""
    if not posixpath.isabs(name):
        folder = discovery.governed_folder(name) or ""
    globs = front_matter.globs(fields)
    if globs and not front_matter.EVERY_FILE.intersection(globs) and not front_matter.always_applies(fields):
        return tuple(_within(folder, glob) for glob in globs)
    return (folder,) if folder else ()


def _within(folder: str, glob: str) -> str:
    """Return a glob from the root. One without a slash matches at any depth: `*.ts` in `web` is `web/**/*.ts`."""
    if folder and "/" not in glob:
        return posixpath.join(folder, "**", glob)
    return posixpath.join(folder, glob)
