"""What a call of any client's tool does: read files, edit them or run a command. Hooks and transcripts share this."""

import re
from typing import Literal, NamedTuple

from gitmem.clients import shell_lines
from gitmem.clients.rows import as_list, at, first_string, objects, parsed, string, texts
from gitmem.clients.transcripts import local_path

# Clients name their tools and arguments differently. A tool is known by any of these words in its name.
_RUNNING_WORDS = ("bash", "shell", "terminal", "exec", "run_command")
_EDITING_WORDS = ("edit", "write", "replace", "create", "delete", "insert", "code_action")
_READING_WORDS = ("read", "view")
_SEARCHING_WORDS = ("grep", "glob", "search", "find")
_HARMLESS_WORDS = (*_READING_WORDS, "gitmem", "web", "fetch", "todo", "plan", "list", "intent", "skill", "question")
_PATH_KEYS = ("file_path", "filePath", "path", "absolute_path", "notebook_path", "target_file", "target_notebook")
_LIST_KEYS = ("files", "paths", "filePaths", "replacements", "edits")  # Of paths, or of objects that have one.
_FOLDER_KEYS = ("workdir", "dir_path", "cwd", "working_directory", "target_directory", "directory")
_PATCH_KEYS = ("input", "patch", "patchText")
_NEW_TEXT_KEYS = ("new_string", "newString", "new_str", "content", "contents", "file_text", "new_content", "code_edit")

_PATCHED_FILE = r"(?m)^\*\*\* (?:(?:Update|Add|Delete) File|Move to): (.+)$"
# A command that does nothing but print files. Some clients have no other way to read one.
_PRINTS_FILES = r"(?:cat|head|tail|nl|sed -n) [^;&|<>\n]+"
# A line such as `Exit code: 1`, `Process exited with code 1` or `<exited with exit code 1>`.
_EXIT_STATUS = r"(?im)^(?:exit code:?|process exited with code|<.{0,30}with exit code) (-?\d+)>?$"


class ToolCall(NamedTuple):
    """One use of a tool. Its paths are as the client wrote them."""

    action: Literal["read", "edit", "command", "other"]
    paths: tuple[str, ...] = ()
    command: str = ""  # The shell line, if it has one.
    new_text: str = ""  # What an edit writes.
    folder: str = ""  # Where its paths and its command start from, if it says.
    searches: bool = False  # It is a tool whose result names the files that it found.
    unknown: bool = False  # It is a subagent or a tool of some server, and so may have changed any file.

    @property
    def runs_a_shell(self) -> bool:
        return bool(self.command) and self.action != "other"


def classify(name: str, arguments: object) -> ToolCall:
    """Return what a call does. Its arguments may be an object, that object as JSON, or a bare text."""
    if isinstance(arguments, str):
        arguments = parsed(arguments) or {"input": arguments}
    return _classify(name.lower(), arguments)._replace(folder=first_string(arguments, *_FOLDER_KEYS))


def _classify(name: str, arguments: object) -> ToolCall:
    command = _command(arguments)
    if "powershell" in name:  # There a backslash separates folders, and escapes nothing.
        command = command.replace("\\", "/")
    paths = _paths(name, arguments)

    patch = first_string(arguments, *_PATCH_KEYS) or command
    patched = _patched_files(patch)
    if patched or "*** Begin Patch" in patch or "patch" in name:
        shell_line = command if _has_any(name, _RUNNING_WORDS) else ""
        return ToolCall("edit", paths + patched, shell_line, _added_lines(patch))

    if command and _has_any(name, _RUNNING_WORDS):
        if re.fullmatch(_PRINTS_FILES, command):
            return ToolCall("read", _printed_files(command), command)
        return ToolCall("command", paths, command)

    # An editor tool takes what to do as its `command`, and one of those only looks.
    only_views = command == "view"
    if paths and _has_any(name, _EDITING_WORDS) and not only_views:
        return ToolCall("edit", paths, new_text=_new_text(arguments))
    if paths and (only_views or _has_any(name, _READING_WORDS)):
        return ToolCall("read", paths)
    searches = name == "rg" or (_has_any(name, _SEARCHING_WORDS) and "web" not in name)
    unknown = bool(name) and not searches and not _has_any(name, _HARMLESS_WORDS)
    return ToolCall("other", paths, command or patch, searches=searches, unknown=unknown)


def reports_failure(output: str) -> bool:
    """Return whether output gives an exit status other than 0. Several clients report that only in words."""
    return any(status != "0" for status in re.findall(_EXIT_STATUS, output))


def _has_any(name: str, words: tuple[str, ...]) -> bool:
    return any(word in name for word in words)


def _command(arguments: object) -> str:
    """Return the command as one line. Of a list such as `["bash", "-lc", "make"]`, that is what the shell is given."""
    words = texts(at(arguments, "command") or at(arguments, "cmd") or at(arguments, "command_line"))
    if len(words) < 2 or "*** Begin Patch" in words[-1]:
        return shell_lines.script_in(words) or "\n".join(words)
    import shlex

    return shell_lines.script_in(words) or shlex.join(words)


def _paths(name: str, arguments: object) -> tuple[str, ...]:
    """Return the files that the arguments name, singly or in lists."""
    keys = (*_LIST_KEYS, "include") if "read" in name else _LIST_KEYS  # To a search, `include` is a filter.
    items = [item for key in keys for item in as_list(at(arguments, key))]
    paths = [first_string(arguments, *_PATH_KEYS), *(string(one) or first_string(one, *_PATH_KEYS) for one in items)]
    return tuple(dict.fromkeys(local_path(path) if path.startswith("file://") else path for path in paths if path))


def _patched_files(patch: str) -> tuple[str, ...]:
    if "*** " not in patch:  # Most calls end here, without compiling the pattern.
        return ()
    return tuple(path.strip() for path in re.findall(_PATCHED_FILE, patch))


def _added_lines(patch: str) -> str:
    return "\n".join(line.removeprefix("+") for line in patch.split("\n") if line.startswith("+"))


def _printed_files(command: str) -> tuple[str, ...]:
    """Return the arguments that look like paths, which leaves out options and ranges of lines."""
    _program, *arguments = shell_lines.words(command)
    return tuple(word for word in arguments if "." in word or "/" in word)


def _new_text(arguments: object) -> str:
    edits = [arguments, *objects(arguments, "edits"), *objects(arguments, "replacements")]
    written = [first_string(edit, *_NEW_TEXT_KEYS) for edit in edits]
    return "\n".join(text for text in written if text)
