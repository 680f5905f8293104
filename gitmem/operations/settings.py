"""Settings: git config first, then the team's tracked .gitmem.toml, then the default.

Nothing that names a command to run, a model to load or a place to push to may ever be read from the tracked file.
"""

from __future__ import annotations

import os
import re
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from gitmem.errors import GitmemError, InvalidInputError
from gitmem.git.repo import Repo
from gitmem.model.vocabulary import SettingSource
from gitmem.util import limits, textfiles

if TYPE_CHECKING:
    from gitmem.model.credentials import SecretScanner

TEAM_FILE = ".gitmem.toml"

SettingValue = str | int | bool | None


class Option(NamedTuple):
    """The definition of one setting."""

    type: type
    default: SettingValue
    description: str
    personal: bool = False  # Never read from the tracked file.


OPTIONS = {
    "ask-at-end": Option(
        bool, False, "Whether an agent is asked for upkeep at the end of a turn, which spends tokens", personal=True
    ),
    "budget": Option(int, 2000, "Tokens that `context` may use"),
    "commit-subject": Option(str, None, "The subject of memory commits, for a host that has a rule on messages"),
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
_TEAM_TABLES = ("credentials", "properties")
_BOOLEANS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}
_EXPECTED = {int: "a whole number above 0", bool: "true or false", str: "one line of text"}


class Settings:
    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._team_path = os.path.join(repo.root, TEAM_FILE)

    # Reading

    def lookup(self, key: str) -> tuple[SettingValue, SettingSource]:
        """Return a setting's value, and where it comes from."""
        option = _option(key)
        personal = self._repo.setting(f"gitmem.{key}")
        if personal is not None:
            return _parse(key, personal, f"gitmem.{key} in git config"), "git"
        if not option.personal and key in self.team:
            return _parse(key, self.team[key], f"{key} in {TEAM_FILE}"), "team"
        return option.default, "default"

    def number(self, key: str) -> int:
        value, _ = self.lookup(key)
        return int(value or 0)

    def name(self, key: str) -> str | None:
        value, _ = self.lookup(key)
        return str(value) if value else None

    def enabled(self, key: str) -> bool:
        value, _ = self.lookup(key)
        return bool(value)

    @cached_property
    def team(self) -> dict[str, Any]:
        """All that .gitmem.toml holds."""
        text = textfiles.decode(self._team_bytes(), TEAM_FILE)
        if not text:
            return {}
        import tomllib

        try:
            return tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise InvalidInputError(f"{TEAM_FILE} is not valid TOML: {error}", hint="Correct that line") from None

    def ignored_keys(self) -> list[str]:
        """Return a sentence for each key of .gitmem.toml that has no effect, with what may have been meant."""
        from difflib import get_close_matches

        known = [*OPTIONS, *_TEAM_TABLES]
        sentences = []
        for key, value in self.team.items():
            if key in OPTIONS and OPTIONS[key].personal:
                sentences.append(f"{key} in {TEAM_FILE} is ignored: it is read from git config only")
            elif key not in known and isinstance(value, dict) and not get_close_matches(key, _TEAM_TABLES):
                sentences.append(f"The table {key!r} in {TEAM_FILE} is ignored: settings go at the top of the file")
            elif key not in known:
                advice = "".join(f": did you mean {close}?" for close in get_close_matches(key.lower(), known, n=1))
                sentences.append(f"The unknown key {key!r} in {TEAM_FILE} is ignored{advice}")
        return sentences

    def _team_bytes(self) -> bytes:
        if os.path.islink(self._team_path):
            raise InvalidInputError(f"{TEAM_FILE} is a symbolic link", hint="Replace it with a plain file")
        try:
            return limits.TEAM_SETTINGS.read_path(self._team_path, TEAM_FILE)
        except FileNotFoundError:
            return b""

    @cached_property
    def secret_scanner(self) -> SecretScanner:
        """The scanner for credentials, with the patterns and exceptions of the team's `[credentials]`."""
        from gitmem.model.credentials import SecretScanner

        table = self.team.get("credentials", {})
        try:
            patterns, allowed = table.get("patterns", {}), table.get("allow", [])
            if table.keys() - {"patterns", "allow"} or not isinstance(allowed, list):
                raise TypeError("unknown key, or wrong type")
            compiled = {name: re.compile(pattern) for name, pattern in patterns.items()}
            return SecretScanner(compiled, [re.compile(pattern) for pattern in allowed])
        except (AttributeError, TypeError, re.error) as error:
            raise InvalidInputError(
                f"credentials in {TEAM_FILE} is not understood: {error}",
                hint="Under [credentials], write patterns = { name = 'REGEX' } or allow = ['REGEX']",
            ) from None

    def mask(self, text: str) -> str:
        """Return a text without its credentials. If the team's patterns are broken, the common shapes still apply."""
        from gitmem.model.credentials import SecretScanner

        try:
            return self.secret_scanner.mask(text)
        except InvalidInputError:
            return SecretScanner().mask(text)

    # Writing

    def store(self, key: str, value: SettingValue, *, team: bool) -> None:
        """Set a value in git config, or with `team` in the tracked file. None removes it."""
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

    def _store_for_team(self, key: str, value: SettingValue) -> None:
        import tomlkit  # It keeps the team's comments and layout.

        if key not in self.team and value is None:
            return
        document = tomlkit.parse(textfiles.decode(self._team_bytes(), TEAM_FILE))
        if value is None:
            del document[key]
        else:
            document[key] = value
        try:
            textfiles.write_atomically(self._team_path, tomlkit.dumps(document).encode())
        except OSError as error:
            message = f"Cannot write {TEAM_FILE}: {error.strerror}"
            raise GitmemError(message, hint="Check permissions and free space") from error
        del self.team


def _option(key: str) -> Option:
    if key not in OPTIONS:
        raise InvalidInputError(f"There is no setting {key!r}", hint=f"Use one of: {', '.join(OPTIONS)}")
    return OPTIONS[key]


def _parse(key: str, value: object, subject: str) -> SettingValue:
    """Return a value as its setting's type. `subject` is what an error calls it."""
    expected = OPTIONS[key].type
    text = str(value).strip()
    if expected is bool and text.lower() in _BOOLEANS:
        return _BOOLEANS[text.lower()]
    if expected is int and re.fullmatch("0*[1-9][0-9]{0,8}", text):
        return int(text.lstrip("0"))
    if expected is str and isinstance(value, str) and text and text.isprintable():
        return text
    raise InvalidInputError(
        f"{subject} must be {_EXPECTED[expected]}, not {value!r}", hint=f"Set it with: git mem config {key} VALUE"
    )
