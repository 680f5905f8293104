"""Running the git program."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence

from gitmem.errors import GitError
from gitmem.git import version
from gitmem.util import process
from gitmem.util.process import Conversation, Output

# Hooks and aliases export these. They would point a command at another repository than the one named.
_PATH_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
_LOCATING_VARIABLES = (*_PATH_VARIABLES, "GIT_PREFIX")
# These would change what our pathspecs mean.
_PATHSPEC_VARIABLES = ("GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS")
BAD_USAGE = 129  # The exit code of most commands for an option that they do not know.


class Git:
    """Runs git in one folder."""

    def __init__(self, cwd: str, env: Mapping[str, str]) -> None:
        self.cwd = cwd
        self.env = dict(env)

    @classmethod
    def at(cls, cwd: str, *, inherit: bool) -> Git:
        """Return a runner for a folder. With `inherit`, variables such as GIT_DIR choose the repository instead."""
        dropped = _PATHSPEC_VARIABLES if inherit else _PATHSPEC_VARIABLES + _LOCATING_VARIABLES
        env = {name: value for name, value in os.environ.items() if name not in dropped}
        for name in _PATH_VARIABLES:
            if env.get(name):
                env[name] = os.path.abspath(env[name])
        # Reading must never take the index lock from under the user's own git command.
        env["GIT_OPTIONAL_LOCKS"] = "0"
        return cls(cwd, env)

    def attempt(self, *args: str, stdin: bytes = b"", timeout: float | None = None) -> Output:
        """Run git and return its output, whether or not it succeeded. With a timeout, it never asks for a password."""
        env = self.env if timeout is None else self._env_without_prompts()
        try:
            return process.run(["git", "-C", self.cwd, *args], stdin=stdin, env=env, timeout=timeout)
        except TimeoutError:
            raise GitError(f"no answer within {timeout:.0f} s") from None
        except OSError as error:
            raise _cannot_run(error) from error

    def attempt_together(self, *commands: Sequence[str]) -> list[Output]:
        """Run several commands that only read, at the same time, and return the output of each."""
        try:
            return process.run_together([["git", "-C", self.cwd, *args] for args in commands], self.env)
        except OSError as error:
            raise _cannot_run(error) from error

    def run(self, *args: str, stdin: bytes = b"", timeout: float | None = None) -> bytes:
        """Return git's output, or raise GitError if it fails."""
        result = self.attempt(*args, stdin=stdin, timeout=timeout)
        if result.code:
            if result.code == BAD_USAGE or b"unrecognized argument" in result.err:
                self.require_version()
            verb = next(arg for arg in args if not arg.startswith("-") and "=" not in arg)
            raise GitError(f"git {verb} failed: {error_line(result)}")
        return result.out

    def text(self, *args: str, stdin: str = "") -> str:
        """Return git's output as text without its last newline, or raise GitError if it fails."""
        return os.fsdecode(self.run(*args, stdin=os.fsencode(stdin))).removesuffix("\n")

    def maybe(self, *args: str) -> str | None:
        """Return git's output as text, or None when it fails or prints nothing."""
        result = self.attempt(*args)
        if result.code:
            return None
        return os.fsdecode(result.out).removesuffix("\n") or None

    def fields(self, *args: str) -> list[str]:
        """Return the fields printed by a command that was given `-z`."""
        return split_fields(self.run(*args))

    def converse(self, *args: str) -> Conversation:
        """Start a command that keeps answering questions, such as `git cat-file --batch`."""
        try:
            return Conversation(["git", "-C", self.cwd, *args], self._env_without_prompts())
        except OSError as error:
            raise _cannot_run(error) from error

    def require_version(self) -> None:
        """Raise GitError if git is too old. This costs a process, so hooks call it only after a failure."""
        version.require(self.maybe("version") or "")

    def _env_without_prompts(self) -> dict[str, str]:
        return {**self.env, "GIT_TERMINAL_PROMPT": "0"}


def _cannot_run(error: OSError) -> GitError:
    return GitError(f"Cannot run git: {error.strerror}", hint=f"Check that {version.NEEDED} is on PATH")


def error_line(result: Output) -> str:
    """Return the line of git's stderr that says what went wrong."""
    lines = [line.strip() for line in result.err.decode(errors="replace").splitlines() if line.strip()]
    lines = [line for line in lines if "core.fsyncObjectFiles" not in line]  # A warning about `repo.DURABLE`.
    for line in lines:
        if line.startswith(("fatal: ", "error: ")):
            return line.split(": ", 1)[1]
    return lines[0] if lines else f"exit status {result.code}"


def split_fields(output: bytes) -> list[str]:
    """Return the fields of output in which each ends with NUL."""
    return os.fsdecode(output).split("\0")[:-1]


def as_lines(items: Iterable[str]) -> bytes:
    """Return input for a command that reads one item a line."""
    return os.fsencode("".join(f"{item}\n" for item in items))


def literal(path: str) -> str:
    """Return a pathspec that matches this path and nothing else."""
    return f":(literal){path}"
