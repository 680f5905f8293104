"""What a shell line does, as far as its text shows: where each part runs, what it names, and whether it can edit."""

import os
import re
from typing import NamedTuple

_MAX_LINE = 4_000  # Characters that are looked at.
_QUOTED = r"""'[^']*'|"(?:[^"\\]|\\.)*"|\\."""
# A bracket of a subshell, or all up to the next `;`, `&`, `&&`, `||`, bracket or line break. `2>&1` ends nothing.
_PART = rf"[()]|(?:{_QUOTED}|[<>]&|(?<!\|)\|(?!\|)|[^;&|()\n])+"
_STAGE = rf"(?:{_QUOTED}|[^|])+"
_WRITES_NO_FILE = rf"{_QUOTED}|>&[0-9]|> ?(?:/dev/null|\$null)"
_ASSIGNMENT_OR_DURATION = r"\w+=|[0-9.]+[smh]?$"
_CURRENT_FOLDER = r"^\$(?:PWD\b|\{PWD\})"
_ALTERNATIVES = r"(.*)\{([^{}]*,[^{}]*)\}(.*)"  # `src/{pay,ledger}.py`

# The shell's own words, and programs that run another. The command proper comes after them.
_LEADING_WORDS = {
    *("{", "!", "if", "then", "elif", "else", "while", "do", "time", "command", "builtin", "exec"),
    *("env", "sudo", "nice", "nohup", "timeout", "xargs"),
}
_SHELLS = {"sh", "bash", "zsh", "dash", "fish", "pwsh", "powershell", "cmd"}
_SCRIPT_OPTION = r"(?i)-[il]*c|-command|/c"
_CHANGE_FOLDER = {"cd", "pushd", "chdir", "set-location", "push-location", "sl"}
_SEARCHES = {
    *("grep", "egrep", "fgrep", "rg", "ag", "ack", "find", "fd", "findstr", "select-string", "sls"),
    *("git grep", "git ls-files"),
}
_PRINTERS = {"cat", "head", "tail", "nl", "sed", "less", "bat"}
_ONLY_LOOK = {
    *_CHANGE_FOLDER,
    *_SEARCHES,
    *_PRINTERS,
    *("wc", "cut", "tr", "sort", "uniq", "jq", "diff", "cmp"),
    *("ls", "tree", "stat", "file", "du", "pwd", "popd", "which", "type", "echo", "printf", "date", "sleep"),
    *("true", "false", "test", "[", "dir", "get-content", "gc", "get-childitem", "gci", "select-object"),
    *("git status", "git diff", "git log", "git show", "git blame", "git branch", "git rev-parse", "git remote"),
    *("git add", "git fetch", "git mem", "git-mem"),
}
# The options with which some of those write after all.
_WRITING_OPTION = {
    "sed": r"-[A-Za-z]*i|--in-place",
    "find": r"-(?:exec|ok|delete|fprint)",
    "fd": r"-[A-Za-z]*[xX]$|--exec",
    "sort": r"-[A-Za-z]*o|--output",
}


class Pipeline(NamedTuple):
    """Commands joined by `|`, or a single one."""

    folder: str  # Where it runs, after every `cd` before it. It is absolute, or starts from where the line began.
    stages: list[str]


def pipelines(line: str) -> list[Pipeline]:
    """Return a line's pipelines in order. A script that is handed to a shell, as in `sh -c '...'`, is opened up."""
    found: list[Pipeline] = []
    folder = ""
    outer_folders = []  # A subshell's `cd` ends with it.
    for part in re.findall(_PART, line[:_MAX_LINE]):
        if part == "(":
            outer_folders.append(folder)
        elif part == ")":
            folder = outer_folders.pop() if outer_folders else folder
        elif part.strip():
            stages = [stage.strip() for stage in re.findall(_STAGE, part)]
            script = script_in(words(part)) if len(stages) == 1 else None
            if script is not None:
                found += [inner._replace(folder=join(folder, inner.folder)) for inner in pipelines(script)]
            elif stages:
                folder = join(folder, _folder_entered(stages[0]))
                found.append(Pipeline(join(folder, _folder_of_git(stages[0])), stages))
    return found


def script_in(arguments: list[str]) -> str | None:
    """Return the script in a command such as `["bash", "-lc", "make"]`, or None for any other command."""
    arguments = _from_the_program(arguments)
    if arguments and _program_name(arguments[0]) in _SHELLS:
        for position, argument in enumerate(arguments[1:-1], start=1):
            if re.fullmatch(_SCRIPT_OPTION, argument):
                return " ".join(arguments[position + 1 :])
    return None


def join(folder: str, path: str) -> str:
    """Return a path that was written in a folder, as seen from where that folder's own path starts."""
    if not folder or not path:
        return path or folder
    return os.path.normpath(os.path.join(folder, path))


def words(command: str) -> list[str]:
    """Return a command's words without their quotes."""
    if not any(mark in command for mark in "'\"\\<>#"):  # Spares importing the lexer.
        return command.split()
    import shlex

    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        return list(lexer)
    except ValueError:  # A quote is not closed.
        return command.split()


def operands(command: str) -> list[str]:
    """Return the words of a command that are not options. Any of them may name a file."""
    return [word for word in words(command) if word and not word.startswith("-")]


def named_paths(pipeline: Pipeline) -> list[str]:
    """Return all that may be a path in a pipeline, each as written. A `cd` names the folder that it runs in."""
    if _program(pipeline.stages[0]) in _CHANGE_FOLDER:
        return ["."]
    return [path for stage in pipeline.stages for word in operands(stage) for path in _paths_in(word)]


def _paths_in(word: str) -> list[str]:
    """Return a word, and the paths within one such as `HEAD:pay.py`, `pay.py::test`, `~/pay.py` or `{a,b}.py`."""
    paths = [word]
    if ":" in word and "://" not in word:
        paths += [part for part in word.split(":")[:2] if part]
    if word.startswith(("~/", "$")):
        paths.append(_expanded(word))
    if "{" in word and (found := re.fullmatch(_ALTERNATIVES, word)):
        paths += [f"{found[1]}{alternative}{found[3]}" for alternative in found[2].split(",")]
    return paths


def printed_globs(pipeline: Pipeline) -> list[str]:
    """Return the patterns, such as `src/*.py`, whose files a pipeline prints."""
    first = pipeline.stages[0]
    if "*" not in first or _program(first) not in _PRINTERS:
        return []
    return [word for word in operands(first) if "*" in word]


def is_search(pipeline: Pipeline) -> bool:
    """Return whether a pipeline prints the names of files that it found."""
    first, *later = pipeline.stages
    given_files = [first, *(stage for stage in later if stage.startswith("xargs"))]
    return any(_program(stage) in _SEARCHES for stage in given_files)


def may_edit(line: str, parts: list[Pipeline]) -> bool:
    """Return whether a line may change files. It may, unless all its commands are known only to look."""
    if len(line) > _MAX_LINE or "`" in line or "$(" in line:
        return True
    return not all(_only_looks(stage) for pipeline in parts for stage in pipeline.stages)


def _only_looks(command: str) -> bool:
    program = _program(command)
    if program not in _ONLY_LOOK or (">" in command and ">" in re.sub(_WRITES_NO_FILE, "", command)):
        return False
    option = _WRITING_OPTION.get(program)
    return not option or not any(re.match(option, word) for word in words(command))


def _program(command: str) -> str:
    """Return the name of the program that a command runs, for git with its subcommand."""
    first, *arguments = _from_the_program(words(command)) or [""]
    program = _program_name(first)
    if program != "git":
        return program
    while arguments and arguments[0].startswith("-"):
        arguments = arguments[2:] if arguments[0] in ("-C", "-c") else arguments[1:]
    return " ".join([program, *arguments[:1]])


def _from_the_program(arguments: list[str]) -> list[str]:
    """Return a command's words without what leads up to its program, as in `then LANG=C timeout 5 make`."""
    for position, word in enumerate(arguments):
        if word not in _LEADING_WORDS and not word.startswith("-") and not re.match(_ASSIGNMENT_OR_DURATION, word):
            return arguments[position:]
    return []


def _program_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")


def _folder_entered(command: str) -> str:
    """Return the folder that a `cd` names. Any other command names none."""
    if _program(command) not in _CHANGE_FOLDER:
        return ""
    return _expanded("".join(_from_the_program(operands(command))[1:2]))


def _folder_of_git(command: str) -> str:
    """Return the folder that `git -C FOLDER` runs in. Any other command names none."""
    arguments = _from_the_program(words(command)) if "-C" in command else []
    arguments = [word for word in arguments if word != "--no-pager"]
    return _expanded("".join(arguments[2:3])) if arguments[:2] == ["git", "-C"] else ""


def _expanded(path: str) -> str:
    """Return a path with `~` and `$PWD` filled in, or nothing if it has any other variable."""
    path = re.sub(_CURRENT_FOLDER, os.curdir, path)
    return "" if "$" in path or "\0" in path else os.path.expanduser(path)
