"""Hooks that are named in git config. Newer gits run them beside the ones in files, whoever manages those."""

from __future__ import annotations

import shlex
import sys
from functools import cached_property

from gitmem.git import version
from gitmem.git.repo import Repo

_SUPPORTED_SINCE = (2, 54)


class ConfigHooks:
    """Our `hook.gitmem-NAME` sections in a repository's config."""

    def __init__(self, repo: Repo) -> None:
        self._repo = repo

    @cached_property
    def are_supported(self) -> bool:
        """Whether the installed git runs such hooks."""
        return (version.parse(self._repo.git.text("version")) or ()) >= _SUPPORTED_SINCE

    def is_active(self, name: str) -> bool:
        """Return whether a hook is in config, and git knows such hooks."""
        return self._is_configured(name) and self.are_supported

    def enabling_command(self, name: str) -> str | None:
        """Return the command that turns a hook on again, or None unless config has turned it off."""
        keys = (f"{_section(name)}.enabled", f"hook.{name}.enabled")  # The second is for all hooks of that event.
        off = [key for key in keys if key in self._repo.config and not self._repo.enabled(key)]
        return " && ".join(f"git config {key} true" for key in off) or None

    def install(self, name: str) -> bool:
        """Put a hook in config, and return whether that changed anything."""
        command = _command(name)
        if self._repo.setting(f"{_section(name)}.command") == command:
            return False
        self._repo.configure(f"{_section(name)}.command", command)
        self._repo.configure(f"{_section(name)}.event", name)  # Last, since the event is what turns it on.
        return True

    def uninstall(self, name: str) -> bool:
        """Take a hook out of config, and return whether it was there."""
        if not self._is_configured(name):
            return False
        self._repo.configure("--remove-section", _section(name))
        return True

    def _is_configured(self, name: str) -> bool:
        return f"{_section(name)}.command" in self._repo.config


def _section(name: str) -> str:
    return f"hook.gitmem-{name}"


def _command(name: str) -> str:
    """Return a hook's shell command. It chooses the program as hooks/common.sh does, and never fails.

    A command that is missing would block the push.
    """
    python = shlex.quote(sys.executable)
    arguments = f'hook {name} "$@"'
    body = (
        f"if [ -x {python} ]; then {python} -P -m gitmem {arguments}; "
        f"elif command -v git-mem >/dev/null; then git-mem {arguments}; fi"
    )
    if name == "post-commit":  # Only after a merge.
        body = f"git rev-parse -q --verify HEAD^2 >/dev/null || return 0; {body}"
    return f"f() {{ {body}; return 0; }}; f"
