"""Following symbolic links among the files of one checkout. The system follows none, so nothing outside is read."""

from __future__ import annotations

import re

from gitmem.git.files import Files

_MOST_LINKS = 40  # As on Linux. More are taken for a loop.
_ABSOLUTE = r"[/\\]|[A-Za-z]:"  # Such a target differs from clone to clone.


def resolve(files: Files, path: str) -> str | None:
    """Return a path with every link in it replaced by its target, or None if one leads outside or in a circle."""
    if files.is_file(path) and files.link_target(path) is None:
        return path
    done: list[str] = []
    remaining = path.split("/")
    links = 0
    while remaining:
        name = remaining.pop(0)
        if name.lower() == ".git" or (name == ".." and not done):
            return None
        if name == "..":
            done.pop()
        elif name not in ("", "."):
            target = files.link_target("/".join([*done, name]))
            if target is None:
                done.append(name)
                continue
            links += 1
            if links > _MOST_LINKS or re.match(_ABSOLUTE, target):
                return None
            remaining[:0] = target.split("/")
    return "/".join(done) or None


def file_behind(files: Files, path: str) -> str | None:
    """Return the file that a path leads to through links, or None if it has no link or leads to no file here."""
    target = resolve(files, path)
    if target is None or target == path or not files.is_file(target) or files.submodule_around(target):
        return None
    return target
