"""Finding the simple commands of a shell line, to see whether one begins with some words. Nothing is run."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from gitmem.model.commands import program_name, split_words

if TYPE_CHECKING:
    from tree_sitter import Node

# Programs that run the command which follows their own options, and those of the options that take a value.
_WRAPPERS = {
    "command": (),
    "env": ("-u", "--unset", "-C", "--chdir"),
    "exec": (),
    "nice": ("-n", "--adjustment"),
    "nohup": (),
    "sudo": ("-u", "--user", "-g", "--group"),
    "time": (),
    "timeout": ("-k", "--kill-after", "-s", "--signal"),
    "xargs": ("-I", "-n", "--max-args", "-P", "--max-procs"),
}
_SETTING = r"-|\w+=|[0-9.]+[smh]?$"  # An option, a variable or a duration.
_CURRENT_FOLDER = r"^\$(?:PWD\b|\{PWD\}|\(pwd\))"
_SECONDS_TO_PARSE = 0.5
_BYTES_AT_ONCE = 1024
_LONGEST_WORD = 4096  # A longer one is no folder and no word of a guard, and is slow to unquote.


class Command(NamedTuple):
    """A program with its arguments."""

    words: list[str]
    folder: str | None  # Where it runs, after every `cd` before it. None if only the shell can tell.

    def begins_with(self, words: Sequence[str]) -> bool:
        """Return whether it begins with these whole words. `npm` also stands for `/usr/bin/npm`."""
        program, *arguments = words
        return self._runs(program) and self.words[1 : len(words)] == arguments

    def _runs(self, program: str) -> bool:
        """Return whether its program is this one. `prod/deploy.sh` is not `test/deploy.sh`. In doubt, say yes."""
        own = self.words[0]
        if program_name(own) != program_name(program):
            return False
        if "/" not in program or program.startswith(("/", "~", "..", "$")):
            return True
        wanted = os.path.normpath(os.path.dirname(program))
        if "/" not in own:  # It comes from the PATH, which may have a `bin` of the project's, as for a virtualenv.
            return os.path.basename(wanted).lower() in ("bin", ".bin")
        if wanted == os.curdir or self.folder is None or "$" in own:
            return True
        folder = os.path.normpath(os.path.join(self.folder, os.path.dirname(own)))
        return f"{os.sep}{folder}".endswith(f"{os.sep}{wanted}")


class _Folders(NamedTuple):
    """Where a shell is, and where `cd -` and `popd` would take it. None is a folder that only the shell can tell."""

    current: str | None
    previous: str | None = None
    pushed: tuple[str | None, ...] = ()

    def after(self, words: Sequence[str]) -> _Folders:
        """Return the same after a command, which is unchanged for most."""
        program = words[0]
        if program == "popd":
            return _Folders(self.pushed[-1] if self.pushed else None, self.current, self.pushed[:-1])
        if program not in ("cd", "pushd"):
            return self
        pushed = (*self.pushed, self.current) if program == "pushd" else self.pushed
        return _Folders(self._named(words[-1] if len(words) > 1 else "~"), self.current, pushed)

    def _named(self, word: str) -> str | None:
        if word == "-":
            return self.previous
        path = os.path.expanduser(re.sub(_CURRENT_FOLDER, os.curdir, word.replace("\0", "")))
        if "$" in path or "`" in path:
            return None
        if self.current is None:
            return path if os.path.isabs(path) else None
        return os.path.join(self.current, path)


def simple_commands(line: str, cwd: str = "") -> Iterator[Command]:
    """Yield each command that a line would run, in order. What is only quoted, a comment or a here-document is none."""
    folders = _Folders(cwd)
    source = f"{line}\n".encode(errors="replace")
    stack: list[Node | _Folders] = [_parse(source)]
    while stack:
        node = stack.pop()
        if isinstance(node, _Folders):  # A subshell's `cd` ends with it.
            folders = node
            continue
        if node.type in ("subshell", "command_substitution"):
            stack.append(folders)
        stack += reversed(node.named_children)
        if node.type == "command":
            parts = [*node.children_by_field_name("name"), *node.children_by_field_name("argument")]
        else:
            parts = node.children if node.type in ("declaration_command", "unset_command") else []
        words = [_unquoted(source[part.start_byte : part.end_byte].decode(errors="replace")) for part in parts]
        folder = folders.current
        while words:
            yield Command(words, folder)
            folders = folders.after(words)
            if program_name(words[0]) == "env" and any(word.startswith(("-C", "--chdir")) for word in words):
                folder = None
            words = _wrapped_by(words)


def _parse(source: bytes) -> Node:
    """Return the syntax tree of a line, or of as much of it as there was time for.

    A long run of syntax errors takes the parser minutes, and an agent would wait for that.
    """
    from tree_sitter import Language, Parser

    deadline = time.process_time() + _SECONDS_TO_PARSE

    def read(offset: int, _: object) -> bytes:
        return source[offset : offset + _BYTES_AT_ONCE] if time.process_time() < deadline else b""

    return Parser(Language(_bash_grammar())).parse(read).root_node


def _bash_grammar() -> object:
    """Return the grammar from its compiled module. Its package imports much that a hook has no time for."""
    from importlib.machinery import PathFinder
    from importlib.util import find_spec, module_from_spec

    package = find_spec("tree_sitter_bash")
    spec = package and PathFinder.find_spec("tree_sitter_bash._binding", package.submodule_search_locations)
    assert spec
    assert spec.loader
    binding = module_from_spec(spec)
    spec.loader.exec_module(binding)
    return binding.language()


def _unquoted(word: str) -> str:
    if len(word) > _LONGEST_WORD or not any(mark in word for mark in "'\"\\"):
        return word
    return " ".join(split_words(word) or [word])


def _wrapped_by(words: Sequence[str]) -> list[str]:
    """Return the command that one such as `sudo` runs, or nothing for any other. `command -v` only looks it up."""
    program, *rest = words
    with_values = _WRAPPERS.get(program_name(program))
    if with_values is None or (program == "command" and rest[:1] in (["-v"], ["-V"])):
        return []
    while rest and re.match(_SETTING, rest[0]):
        del rest[: 2 if rest[0] in with_values else 1]
    return rest
