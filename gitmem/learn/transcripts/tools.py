"""What a call of any client's tool did: read files, edited them, or ran a command."""

from __future__ import annotations

import re

from gitmem.learn.transcripts import injected
from gitmem.learn.transcripts.shapes import at, first, objects, parsed, string, texts
from gitmem.learn.transcripts.turns import Turn

_PATHS = ("file_path", "filePath", "path", "absolute_path", "notebook_path", "target_file")
_NEW_TEXT = ("new_string", "newString", "new_str", "content", "contents", "file_text", "new_content", "code_edit")
_RUNS = re.compile(r"(?i)bash|shell|terminal|exec|run_command")
_EDITS = re.compile(r"(?i)edit|write|replace|create|delete|code_action")
_READS = re.compile(r"(?i)read|view")
_PATCHED = re.compile(r"(?m)^(?:\*\*\* (?:(?:Update|Add|Delete) File|Move to): )(.+)$")
_PRINTS = re.compile(r"(?:cat|head|tail|nl|sed -n) [^;&|<>\n]+")


def use(name: str, arguments: object) -> Turn | None:
    """Paths are as the client wrote them. None for other tools, for gitmem, and for what touches a rule file."""
    turn = None if injected.OWN_TOOL.search(name) else _classify(name, arguments)
    if turn is None or injected.OWN_COMMAND.search(turn.command):
        return None
    paths = tuple(path for path in turn.paths if not injected.RULE_FILE.search(path.replace("\\", "/")))
    if injected.RULE_FILE.search(turn.command):
        return None
    return turn if paths == turn.paths else Turn(turn.role, paths=paths)


def _classify(name: str, arguments: object) -> Turn | None:
    if isinstance(arguments, str):
        arguments = parsed(arguments) or {"input": arguments}
    words = texts(at(arguments, "command") or at(arguments, "cmd") or at(arguments, "command_line"))
    command = words[-1] if words[1:2] in (["-c"], ["-lc"]) else " ".join(words)
    patch = first(arguments, "input", "patch", "patchText") or command
    if "*** Begin Patch" in patch or "patch" in name.lower():
        added = "\n".join(line[1:] for line in patch.split("\n") if line.startswith("+"))
        return Turn("edit", added, tuple(map(str.strip, _PATCHED.findall(patch))))
    if command and _RUNS.search(name):
        if _PRINTS.fullmatch(command):  # Codex has no other way to read a file.
            operands = (word.strip("'\"") for word in command.split()[1:])
            return Turn("read", paths=tuple(word for word in operands if re.search(r"[./]", word)))
        return Turn("command", command=command)
    path = first(arguments, *_PATHS)
    if path and _EDITS.search(name) and string(arguments, "command") != "view":
        new = (first(edit, *_NEW_TEXT) for edit in [arguments, *objects(arguments, "edits")])
        return Turn("edit", "\n".join(filter(None, new)), (path,))
    return Turn("read", paths=(path,)) if path and (_READS.search(name) or command == "view") else None
