"""Settings: git config first, then the team's tracked .gitmem.toml, then the default.

Nothing that names a command to run, a model to load or a place to push to may ever be read from the tracked file.
"""

from __future__ import annotations

import os
import re
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from gitmem.errors import InvalidInputError
from gitmem.git.repo import Repo
from gitmem.util import limits
from gitmem.util.textfiles import decode

if TYPE_CHECKING:
    from gitmem.model.credentials import SecretScanner

TEAM_FILE = ".gitmem.toml"

Value = str | int | bool | None


class Option(NamedTuple):
    type: type
    default: Value
    description: str
    personal: bool = False  # Never read from the tracked file.


OPTIONS = {
    "budget": Option(int, 2000, "Tokens that `context` may use"),
    "default-branch": Option(str, None, "The branch on which work lands; found from the remote when unset"),
    "model": Option(
        str, None, "The hub name or folder of the model for semantic search; read from git config only", personal=True
    ),
    "extractor": Option(str, None, "A shell command that reads sessions in place of the built-in rules", personal=True),
    "report": Option(bool, True, "Whether a merge or rebase names the memories that it made stale"),
    "sign": Option(bool, False, "Whether to sign records with your git SSH signing key"),
    "signers": Option(str, None, "An allowed-signers file; once set, only records signed by those in it count"),
    "timeout": Option(int, 10, "Seconds that a hook may wait for the remote"),
}
_TRUTH = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}
_EXPECTED = {int: "a whole number above 0", bool: "true or false", str: "a name"}


class Settings:
    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._path = os.path.join(repo.root, TEAM_FILE)

    def _team_text(self) -> str:
        if os.path.islink(self._path):
            raise InvalidInputError(f"{TEAM_FILE} is a symbolic link", hint="Replace it with a plain file")
        try:
            return decode(limits.TEAM_SETTINGS.read_path(self._path, TEAM_FILE), TEAM_FILE)
        except FileNotFoundError:
            return ""

    @cached_property
    def team(self) -> dict[str, Any]:
        if not (text := self._team_text()):
            return {}
        import tomllib

        try:
            return tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise InvalidInputError(f"{TEAM_FILE} is not valid TOML: {error}", hint="Correct that line") from None

    def lookup(self, key: str) -> tuple[Value, str]:
        """A setting's value, and where it comes from."""
        option = _option(key)
        if (personal := self._repo.setting(f"gitmem.{key}")) is not None:
            return _parse(key, personal, f"gitmem.{key} in git config"), "git"
        if not option.personal and key in self.team:
            return _parse(key, self.team[key], f"{key} in {TEAM_FILE}"), "team"
        return option.default, "default"

    @cached_property
    def secret_scanner(self) -> SecretScanner:
        """What counts as a credential, with the team's `[credentials]`."""
        from gitmem.model.credentials import SecretScanner

        table = self.team.get("credentials", {})
        try:
            patterns, allowed = table.get("patterns", {}), table.get("allow", [])
            if table.keys() - {"patterns", "allow"} or not isinstance(allowed, list):
                raise TypeError("unknown key, or wrong type")
            return SecretScanner(
                {name: re.compile(one) for name, one in patterns.items()}, list(map(re.compile, allowed))
            )
        except (AttributeError, TypeError, re.error) as error:
            raise InvalidInputError(
                f"credentials in {TEAM_FILE} is not understood: {error}",
                hint="Under [credentials], write patterns = { name = 'REGEX' } or allow = ['REGEX']",
            ) from None

    def number(self, key: str) -> int:
        return int(self.lookup(key)[0] or 0)

    def name(self, key: str) -> str | None:
        return str(self.lookup(key)[0] or "") or None

    def store(self, key: str, value: Value, *, team: bool) -> None:
        """Set a value, or remove it with None."""
        if _option(key).personal and team and value is not None:
            raise InvalidInputError(
                f"{key} is never read from {TEAM_FILE}", hint=f"Set it for yourself with: git mem config {key} VALUE"
            )
        parsed = None if value is None else _parse(key, value, key)
        if team:
            self._store_for_team(key, parsed)
        elif parsed is None:
            self._repo.configure("--unset-all", f"gitmem.{key}")
        else:
            spelled = str(parsed).lower() if isinstance(parsed, bool) else str(parsed)
            self._repo.configure("--replace-all", f"gitmem.{key}", spelled)

    def _store_for_team(self, key: str, value: Value) -> None:
        import tomlkit  # It keeps the team's comments and layout.

        if key not in self.team and value is None:
            return
        document = tomlkit.parse(self._team_text())
        if value is None:
            del document[key]
        else:
            document[key] = value
        with open(self._path, "w", encoding="utf-8") as file:
            file.write(tomlkit.dumps(document))
        del self.team


def _option(key: str) -> Option:
    if key not in OPTIONS:
        raise InvalidInputError(f"There is no setting {key!r}", hint=f"Use one of: {', '.join(OPTIONS)}")
    return OPTIONS[key]


def _parse(key: str, value: object, subject: str) -> Value:
    kind, text = OPTIONS[key].type, str(value).strip()
    if kind is bool and text.lower() in _TRUTH:
        return _TRUTH[text.lower()]
    if kind is int and text.isascii() and text.isdigit() and 0 < len(text.lstrip("0")) < 10:
        return int(text)
    if kind is str and isinstance(value, str) and text and text.isprintable():
        return text
    raise InvalidInputError(
        f"{subject} must be {_EXPECTED[kind]}, not {value!r}", hint=f"Set it with: git mem config {key} VALUE"
    )
