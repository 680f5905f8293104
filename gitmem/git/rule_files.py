"""Where git looks for a path's attributes and for the rules that ignore it. Looking there starts no process."""

from __future__ import annotations

import os

from gitmem.git.repo import Repo
from gitmem.util.paths import folders_of


def in_tree(path: str, name: str) -> list[str]:
    """Return the files of this name that may have rules for a path, relative to the root."""
    return [name, *(f"{folder}/{name}" for folder in folders_of(path))]


def attribute_files(repo: Repo, path: str) -> list[str]:
    """Return the full paths of the files that may give a path attributes."""
    of_clone = [f"{repo.common_dir}/info/attributes", _of_user(repo, "core.attributesfile", "attributes")]
    return [*(f"{repo.root}/{name}" for name in in_tree(path, ".gitattributes")), *of_clone, "/etc/gitattributes"]


def ignore_files(repo: Repo, path: str) -> list[str]:
    """Return the full paths of the files that may make git ignore a path."""
    of_clone = [f"{repo.common_dir}/info/exclude", _of_user(repo, "core.excludesfile", "ignore")]
    return [*(f"{repo.root}/{name}" for name in in_tree(path, ".gitignore")), *of_clone]


def read(full_path: str) -> bytes:
    """Return a file's content, or nothing if it is no ordinary file or cannot be read."""
    if not os.path.isfile(full_path):
        return b""
    try:
        with open(full_path, "rb") as file:
            return file.read()
    except OSError:
        return b""


def _of_user(repo: Repo, setting: str, name: str) -> str:
    default = f"{repo.git.env.get('XDG_CONFIG_HOME') or '~/.config'}/git/{name}"
    return os.path.join(repo.root, os.path.expanduser(repo.setting(setting) or default))
