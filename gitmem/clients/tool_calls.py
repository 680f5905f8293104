"""What a call of any client's tool does: read files, edit them or run a command. Hooks and transcripts share this."""

import re
from typing import Literal, NamedTuple

from gitmem.clients.rows import at, first_string, objects, parsed, texts

# Clients name their tools and arguments differently. A tool is known by any of these words in its name.
_RUNNING_WORDS = ("bash", "shell", "terminal", "exec", "run_command")
_EDITING_WORDS = ("edit", "write", "replace", "create", "delete", "code_action")
_READING_WORDS = ("read", "view")
_PATH_KEYS = ("file_path", "filePath", "path", "absolute_path", "notebook_path", "target_file")
_PATCH_KEYS = ("input", "patch", "patchText")
_NEW_TEXT_KEYS = ("new_string", "newString", "new_str", "content", "contents", "file_text", "new_content", "code_edit")

_PATCHED_FILE = r"(?m)^\*\*\* (?:(?:Update|Add|Delete) File|Move to): (.+)$"
# A command that does nothing but print files. Some clients have no other way to read one.
_PRINTS_FILES = r"(?:cat|head|tail|nl|sed -n) [^;&|<>\n]+"
# A line such as `Exit code: 1`, `Process exited with code 1` or `<exited with exit code 1>`.
_EXIT_STATUS = r"(?im)^(?:exit code:?|process exited with code|<.{0,30}with exit code) (-?\d+)>?$"
_MAX_COMMAND = 4_000  # Characters that are searched for file names.


class ToolCall(NamedTuple):
    """One use of a tool. Its paths are as the client wrote them."""

    action: Literal["read", "edit", "command", "other"]
    paths: tuple[str, ...] = ()
    command: str = ""  # The shell line, if it has one.
    new_text: str = ""  # What an edit writes.


def classify(name: str, arguments: object) -> ToolCall:
    """Return what a call does. Its arguments may be an object, that object as JSON, or a bare text."""
    if isinstance(arguments, str):
        arguments = parsed(arguments) or {"input": arguments}
    name = name.lower()
    command = _command(arguments)
    path = first_string(arguments, *_PATH_KEYS)
    paths = (path,) if path else ()

    patch = first_string(arguments, *_PATCH_KEYS) or command
    patched = _patched_files(patch)
    if patched or "*** Begin Patch" in patch or "patch" in name:
        return ToolCall("edit", paths + patched, new_text=_added_lines(patch))

    if command and _has_any(name, _RUNNING_WORDS):
        if re.fullmatch(_PRINTS_FILES, command):
            return ToolCall("read", _printed_files(command), command)
        return ToolCall("command", paths, command)

    # An editor tool takes what to do as its `command`, and one of those only looks.
    only_views = command == "view"
    if path and _has_any(name, _EDITING_WORDS) and not only_views:
        return ToolCall("edit", paths, new_text=_new_text(arguments))
    if path and (only_views or _has_any(name, _READING_WORDS)):
        return ToolCall("read", paths)
    return ToolCall("other", paths, command or patch)


def operands(command: str) -> list[str]:
    """Return the words of a shell line that are not options. Any of them may name a file."""
    if not command:
        return []
    import shlex

    lexer = shlex.shlex(command[:_MAX_COMMAND], posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        return [word for word in lexer if not word.startswith("-")]
    except ValueError:  # A quote is not closed.
        return command[:_MAX_COMMAND].split()


def reports_failure(output: str) -> bool:
    """Return whether output gives an exit status other than 0. Several clients report that only in words."""
    return any(status != "0" for status in re.findall(_EXIT_STATUS, output))


def _has_any(name: str, words: tuple[str, ...]) -> bool:
    return any(word in name for word in words)


def _command(arguments: object) -> str:
    """Return the command as one line. Of a list such as `["bash", "-lc", "make"]`, that is what the shell is given."""
    words = texts(at(arguments, "command") or at(arguments, "cmd") or at(arguments, "command_line"))
    if len(words) > 1 and words[1] in ("-c", "-lc"):
        return words[-1]
    return " ".join(words)


def _patched_files(patch: str) -> tuple[str, ...]:
    if "*** " not in patch:  # Most calls end here, without compiling the pattern.
        return ()
    return tuple(path.strip() for path in re.findall(_PATCHED_FILE, patch))


def _added_lines(patch: str) -> str:
    return "\n".join(line.removeprefix("+") for line in patch.split("\n") if line.startswith("+"))


def _printed_files(command: str) -> tuple[str, ...]:
    """Return the arguments that look like paths, which leaves out options and ranges of lines."""
    _program, *arguments = command.split()
    return tuple(word.strip("'\"") for word in arguments if "." in word or "/" in word)


def _new_text(arguments: object) -> str:
    edits = [arguments, *objects(arguments, "edits")]
    written = [first_string(edit, *_NEW_TEXT_KEYS) for edit in edits]
    return "\n".join(text for text in written if text)
