"""Git hooks that another tool or the team owns. Their files are shared, tracked or regenerated, so we write none."""

from __future__ import annotations

import re
from functools import cached_property
from pathlib import Path
from typing import Literal

from gitmem.git.repo import Repo
from gitmem.sync import instructions

# `folder` is any other folder that core.hooksPath names.
Manager = Literal["husky", "lefthook", "folder"]

_LEFTHOOK_CONFIG = r"\.?lefthook(-local)?\.(ya?ml|toml|jsonc?)"  # lefthook.yml, .lefthook-local.toml and the like.


def read_or_empty(path: Path) -> bytes:
    """Return a file's bytes, or none if it cannot be read."""
    try:
        return path.read_bytes()
    except OSError:
        return b""


class HookManagers:
    """Finds out who owns each hook of a repository, and whether that owner calls gitmem."""

    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._root = Path(repo.root)

    def manager_of(self, name: str) -> Manager | None:
        """Return who owns a hook, or None if it is ours to write."""
        usual_folder = Path(self._repo.common_dir).resolve() / "hooks"
        active = self._active_folder
        if active != usual_folder:
            return "husky" if active.match(".husky/_") else "folder"
        if b"call_lefthook" in read_or_empty(usual_folder / name):
            return "lefthook"
        if any(name.encode() in read_or_empty(config) for config in self._lefthook_configs()):
            return "lefthook"
        return None

    def calls_gitmem(self, manager: Manager, name: str) -> bool:
        """Return whether the user has added gitmem to a managed hook."""
        if manager == "lefthook" and b"gitmem" not in read_or_empty(self._personal_lefthook_config):
            return False
        return f"mem hook {name}".encode() in read_or_empty(self._script_path(manager, name))

    def advice(self, manager: Manager, name: str) -> str:
        """Return the shell command with which the user adds gitmem to a managed hook."""
        script = self._script_path(manager, name)
        if manager == "lefthook":
            config = self._personal_lefthook_config
            return instructions.for_lefthook(name, script, config, read_or_empty(config), self._root)
        return instructions.for_script(name, script, read_or_empty(script), self._root)

    def _script_path(self, manager: Manager, name: str) -> Path:
        """Return the file in which the call to gitmem belongs."""
        if manager == "lefthook":
            return self._root / instructions.LEFTHOOK_FOLDER / name / "gitmem.sh"
        if manager == "husky":
            return self._active_folder.parent / name
        return self._active_folder / name

    @cached_property
    def _active_folder(self) -> Path:
        """The folder from which git runs hooks."""
        return (self._root / self._repo.git.text("rev-parse", "--git-path", "hooks")).resolve()

    @cached_property
    def _personal_lefthook_config(self) -> Path:
        """The one that exists, if any: lefthook reads one personal config only, so a second would hide the first."""
        found = (path for path in self._lefthook_configs() if "-local." in path.name)
        return min(found, default=self._root / "lefthook-local.yml")

    def _lefthook_configs(self) -> list[Path]:
        return [path for path in self._root.iterdir() if re.fullmatch(_LEFTHOOK_CONFIG, path.name)]
