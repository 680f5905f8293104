"""Where every client's reader puts what it finds, to be cleaned and kept within bounds."""

from __future__ import annotations

import os
import re
from collections import OrderedDict
from collections.abc import Callable, Hashable
from urllib.parse import unquote

from gitmem.learn.transcripts import injected, tools
from gitmem.learn.transcripts.turns import Turn

MAX_TURNS = 50_000
MAX_HELD = 20_000_000  # Characters in all turns together.
MAX_SPEECH = 100_000
_MAX_OUTPUT = 4_000
_MAX_PATHS = 64
_MAX_PATH = 1_000
_NOTHING = Turn("")
# Several clients report success whenever the shell ran, and give the status only in words.
_EXIT = re.compile(r"(?im)^(?:exit code:?|process exited with code|<.{0,30}with exit code) (-?\d+)>?$")


def local_path(path: str) -> str:
    path = unquote(path.removeprefix("file://")) if path.startswith("file://") else path
    if re.match(r"/?[A-Za-z]:[\\/]", path):
        path = "/" + path.lstrip("/").replace("\\", "/")
    return path.replace("\0", "").encode(errors="replace").decode()[:_MAX_PATH]


def reports_failure(output: str) -> bool:
    return any(status != "0" for status in _EXIT.findall(output))


def _ends(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit // 2]}\n…\n{text[-limit // 2 :]}"


def _size(turn: Turn) -> int:
    return len(turn.text) + len(turn.command) + sum(map(len, turn.paths))


def _slot(key: Hashable) -> Hashable:
    """An id in a file can be of any length."""
    if isinstance(key, tuple):
        return tuple(_slot(part) if isinstance(part, str) else part for part in key)
    return object() if not key else hash(key) if isinstance(key, str) else key


class Recorder:
    """A turn given a `key` can be completed, replaced or taken back later."""

    def __init__(self, root: str, warn: Callable[[str], None]) -> None:
        self._root = self._cwd = os.path.realpath(root)
        self._started_in: str | None = None
        self._warn = warn
        self._turns: OrderedDict[Hashable, Turn] = OrderedDict()
        self._held = 0

    def turns(self) -> list[Turn]:
        return [turn for turn in self._turns.values() if turn.text or turn.paths or turn.command]

    def clear(self) -> None:
        self._turns.clear()
        self._held = 0

    def enter(self, folder: str) -> None:
        if os.path.isabs(folder := local_path(folder)):
            self._cwd = folder
            self._started_in = self._started_in or folder

    def say(self, role: str, text: str, key: Hashable = None) -> None:
        if role not in ("user", "assistant"):
            return
        said = injected.speech(text)
        if len(said) > MAX_SPEECH:
            self._warn(f"the middle of messages of over {MAX_SPEECH:,} characters was skipped")
        if role == "user" and "\ufffd" in said:
            self._warn("some of it is not UTF-8 text, and those characters were replaced")
        if said or key:
            self._put(_slot(key), Turn(role, _ends(said, MAX_SPEECH)))

    def call(self, key: Hashable, name: str, arguments: object) -> None:
        turn = tools.use(name, arguments) or _NOTHING
        paths = tuple(dict.fromkeys(filter(None, map(self._relative, turn.paths[:_MAX_PATHS]))))
        text, command = (_ends(injected.clean(part), _MAX_OUTPUT) for part in (turn.text, turn.command))
        self._put(_slot(key), Turn(turn.role, text, paths, command) if paths or command else _NOTHING)

    def result(self, key: Hashable, output: str, *, failed: bool = False) -> None:
        """That of a call which was not kept is not kept either."""
        turn = self._turns.get(_slot(key), _NOTHING)
        if turn.role == "command":
            text = _ends(injected.output(output), _MAX_OUTPUT)
            failed = failed or reports_failure(text)
            turn = turn._replace(text=text)
        if turn.role in ("command", "edit", "read"):
            self._put(_slot(key), turn._replace(failed=failed or turn.failed))

    def remove(self, key: Hashable) -> bool:
        turn = self._turns.pop(_slot(key), None)
        self._held -= _size(turn or _NOTHING)
        return turn is not None

    def rewind(self, key: Hashable) -> None:
        """Take back a turn and all after it."""
        while _slot(key) in self._turns:
            self._held -= _size(self._turns.popitem()[1])

    def _put(self, slot: Hashable, turn: Turn) -> None:
        self._held += _size(turn) - _size(self._turns.get(slot, _NOTHING))
        self._turns[slot] = turn
        while len(self._turns) > MAX_TURNS or self._held > MAX_HELD:
            self._held -= _size(self._turns.popitem(last=False)[1])
            self._warn("it is very long, and only its last part was used")

    def _relative(self, path: str) -> str | None:
        """A session held in another clone has that clone's paths, so its folder stands for our root."""
        full = os.path.normpath(os.path.join(self._cwd, local_path(path)))
        folder, name = os.path.split(full)
        for place, base in (
            (full, self._root),
            (os.path.join(os.path.realpath(folder), name), self._root),
            (full, self._started_in or self._root),
        ):
            relative = os.path.relpath(place, base)
            if relative.split("/")[0] != "..":
                return None if relative.split("/")[0] in (".", ".git") else relative
        return None
