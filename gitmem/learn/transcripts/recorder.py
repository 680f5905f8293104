"""Where every client's reader puts what it finds, to be cleaned and kept within bounds."""

import os
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable

from gitmem.clients import shell_lines, tool_calls
from gitmem.clients.transcripts import Recorder, local_path
from gitmem.learn.transcripts import injected
from gitmem.learn.transcripts.turns import Turn, TurnRole
from gitmem.util import paths

MAX_TURNS = 50_000
_MAX_CHARACTERS = 20_000_000  # In all turns together.
_MAX_MESSAGE = 100_000
# A message that is given as lines is parted at this size, or within an indented block only at the larger one.
_PART_SIZE = _MAX_MESSAGE // 2
_INDENTED_PART_SIZE = _MAX_MESSAGE * 9 // 10
_MAX_OUTPUT = 4_000
_MAX_PATHS = 64
_SPEAKERS: dict[str, TurnRole] = {"user": "user", "assistant": "assistant"}


class TurnRecorder(Recorder):
    """Collects the turns of one session. Of a very long one, it keeps the end."""

    def __init__(self, root: str, warn: Callable[[str], None]) -> None:
        self._root = os.path.realpath(root)
        self._cwd = self._root
        self._started_in: str | None = None
        self._warn = warn
        # None holds the place of a call that is not kept, so that it can still be replaced or taken back.
        self._turns: OrderedDict[Hashable, Turn | None] = OrderedDict()
        self._characters = 0

    def turns(self) -> list[Turn]:
        """Return the turns that have any content, oldest first."""
        return [turn for turn in self._turns.values() if turn and (turn.text or turn.paths or turn.command)]

    def enter(self, folder: str) -> None:
        """Note the folder that later relative paths start from."""
        folder = local_path(folder)
        if os.path.isabs(folder):
            self._cwd = folder
            self._started_in = self._started_in or folder

    def say(self, role: str, text: str, key: Hashable = None) -> None:
        """Record a message of the user's or the assistant's, without what was injected into it."""
        if role not in _SPEAKERS:
            return
        message = injected.clean_message(text)
        if len(message) > _MAX_MESSAGE:
            self._warn(f"the middle of messages of over {_MAX_MESSAGE:,} characters was skipped")
        if role == "user" and "\ufffd" in message:
            self._warn("some of it is not UTF-8 text, and those characters were replaced")
        if message or key:
            self._put(key, Turn(_SPEAKERS[role], _shortened(message, _MAX_MESSAGE)))

    def say_lines(self, role: str, lines: Iterable[str]) -> None:
        """Record lines, parted before they outgrow a turn; where possible, not within an indented block."""
        part: list[str] = []
        size = 0
        for line in lines:
            limit = _INDENTED_PART_SIZE if line[:1].isspace() else _PART_SIZE
            if size > limit:
                self.say(role, "\n".join(part))
                part = []
                size = 0
            part.append(line)
            size += len(line) + 1
        self.say(role, "\n".join(part))

    def call(self, key: Hashable, name: str, arguments: object) -> None:
        """Record a call that runs a command, or that reads or edits files of the project."""
        turn = _turn_of_call(name, arguments)
        if turn is None:
            self._put(key, None)
            return
        located = [self._path_from_root(path) for path in turn.paths[:_MAX_PATHS]]
        project_paths = tuple(dict.fromkeys(path for path in located if path))
        text = _shortened(injected.clean(turn.text), _MAX_OUTPUT)
        command = _shortened(injected.clean(turn.command), _MAX_OUTPUT)
        if project_paths or command:
            self._put(key, Turn(turn.role, text, project_paths, command))
        else:
            self._put(key, None)

    def result(self, key: Hashable, output: str, *, failed: bool = False) -> None:
        """Complete a call. Only a command keeps its output, and the result of a call that was not kept is dropped."""
        turn = self._turns.get(_slot(key))
        if turn is None or turn.role in _SPEAKERS:
            return
        if turn.role == "command":
            text = _shortened(injected.clean_output(output), _MAX_OUTPUT)
            failed = failed or tool_calls.reports_failure(text)
            turn = turn._replace(text=text)
        self._put(key, turn._replace(failed=failed or turn.failed))

    def remove(self, key: Hashable) -> bool:
        """Take back a turn, and return whether there was one."""
        slot = _slot(key)
        if slot not in self._turns:
            return False
        self._characters -= _size(self._turns.pop(slot))
        return True

    def rewind(self, key: Hashable) -> None:
        """Take back a turn and all after it."""
        slot = _slot(key)
        while slot in self._turns:
            _, newest = self._turns.popitem()
            self._characters -= _size(newest)

    def _put(self, key: Hashable, turn: Turn | None) -> None:
        """Add a turn or replace the one with its key, and drop the oldest turns while there are too many."""
        slot = _slot(key)
        self._characters += _size(turn) - _size(self._turns.get(slot))
        self._turns[slot] = turn
        while len(self._turns) > MAX_TURNS or self._characters > _MAX_CHARACTERS:
            _, oldest = self._turns.popitem(last=False)
            self._characters -= _size(oldest)
            self._warn("it is very long, and only its last part was used")

    def _path_from_root(self, path: str) -> str | None:
        """Return a path in its stored form, or None if it names no file of the project."""
        full = os.path.normpath(os.path.join(self._cwd, local_path(path)))
        folder, name = os.path.split(full)
        readings = (
            (full, self._root),
            (os.path.join(os.path.realpath(folder), name), self._root),  # The root may be reached through a link.
            (full, self._started_in or self._root),  # A session held in another clone has that clone's paths.
        )
        for target, root in readings:
            relative = paths.relative(target, root)
            top, _, _ = relative.partition("/")
            if top in (".", ".git"):
                return None
            if top != "..":
                return relative
        return None


def _turn_of_call(name: str, arguments: object) -> Turn | None:
    """Return a call as a turn, with paths as the client wrote them, or None if nothing may be learned from it.

    Calls of gitmem and what touches a rule file are left out, since they hold memory that we have already.
    """
    if injected.OWN_TOOL.search(name):
        return None
    call = tool_calls.classify(name, arguments)
    if call.action == "other":
        return None
    if call.action == "command":
        if injected.OWN_COMMAND.search(call.command) or injected.RULE_FILE.search(call.command):
            return None
        return Turn("command", command=call.command)
    paths = tuple(shell_lines.join(call.folder, path) for path in call.paths)
    other_paths = tuple(path for path in paths if not injected.RULE_FILE.search(path.replace("\\", "/")))
    if other_paths != paths:  # Some of the new text may be a rule file's.
        return Turn(call.action, paths=other_paths)
    return Turn(call.action, call.new_text, paths)


def _shortened(text: str, limit: int) -> str:
    """Return a text, with its middle left out if it is over the limit."""
    if len(text) <= limit:
        return text
    half = limit // 2
    return f"{text[:half]}\n…\n{text[-half:]}"


def _size(turn: Turn | None) -> int:
    if turn is None:
        return 0
    return len(turn.text) + len(turn.command) + sum(map(len, turn.paths))


def _slot(key: Hashable) -> Hashable:
    """Return what to file a turn under. An id can be of any length, so it is hashed; no key gives a slot of its own."""
    if isinstance(key, tuple):
        return tuple(_slot(part) if isinstance(part, str) else part for part in key)
    if not key:
        return object()
    if isinstance(key, str):
        return hash(key)
    return key
