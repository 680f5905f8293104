"""Running the git program."""

from __future__ import annotations

import os
from collections.abc import Mapping

from gitmem.errors import GitError
from gitmem.git.child import Child
from gitmem.hints import NamedTuple

# Hooks and aliases export these; they would point a command at another repository than the one named.
_LOCATING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
_PATHSPEC_MODES = ("GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS")


class Output(NamedTuple):
    code: int
    out: bytes
    err: bytes

    @property
    def complaint(self) -> str:
        """The line of stderr that says what went wrong."""
        lines = [line.strip() for line in self.err.decode(errors="replace").splitlines() if line.strip()]
        fatal = [line.split(": ", 1)[1] for line in lines if line.startswith(("fatal: ", "error: "))]
        return (fatal or lines or [f"exit status {self.code}"])[0]


class Git:
    """Runs git in one folder."""

    def __init__(self, cwd: str, env: Mapping[str, str]) -> None:
        self.cwd = cwd
        self.env = dict(env)
        self._started: dict[tuple[str, ...], Child] = {}

    @classmethod
    def at(cls, cwd: str, *, inherit: bool) -> Git:
        """With `inherit`, variables such as GIT_DIR choose the repository, as they do for git itself."""
        dropped = _PATHSPEC_MODES if inherit else _PATHSPEC_MODES + _LOCATING
        env = {name: value for name, value in os.environ.items() if name not in dropped}
        for name in _LOCATING[:-1]:
            if env.get(name):
                env[name] = os.path.abspath(env[name])
        # Reading must never take the index lock from under the user's own git command.
        return cls(cwd, {**env, "GIT_OPTIONAL_LOCKS": "0"})

    def spawn(self, *args: str, detached: bool = False) -> Child:
        env = {**self.env, "GIT_TERMINAL_PROMPT": "0"} if detached else self.env
        try:
            return Child(["git", "-C", self.cwd, *args], env, detached=detached)
        except OSError as error:
            raise GitError(
                f"Cannot run git: {error.strerror}", hint="Check that git 2.39 or newer is on PATH"
            ) from error

    def start(self, *args: str) -> None:
        """Begin a command that only reads, so that it works while Python does. Running it later takes its output."""
        if args not in self._started:
            self._started[args] = self.spawn(*args)

    def hand_over(self, other: Git) -> None:
        other._started, self._started = self._started, {}

    def discard(self, *verbs: str) -> None:
        """Drop what was started and never asked for, or only these commands."""
        for args in [args for args in self._started if not verbs or args[0] in verbs]:
            self._started.pop(args).end()

    def attempt(self, *args: str, stdin: bytes = b"", timeout: float | None = None) -> Output:
        """Run git and return whatever happened. With a timeout it cannot prompt, and its helpers end with it."""
        child = self._started.pop(args, None) or self.spawn(*args, detached=timeout is not None)
        try:
            return Output(*child.finish(stdin, timeout))
        except TimeoutError:
            raise GitError(f"no answer within {timeout:.0f} s") from None

    def run(self, *args: str, stdin: bytes = b"", timeout: float | None = None) -> bytes:
        result = self.attempt(*args, stdin=stdin, timeout=timeout)
        if result.code:
            verb = next(arg for arg in args if not arg.startswith("-") and "=" not in arg)
            raise GitError(f"git {verb} failed: {result.complaint}")
        return result.out

    def text(self, *args: str, stdin: str = "") -> str:
        return os.fsdecode(self.run(*args, stdin=os.fsencode(stdin))).removesuffix("\n")

    def maybe(self, *args: str) -> str | None:
        """The output, or None when git fails or prints nothing."""
        result = self.attempt(*args)
        return None if result.code else os.fsdecode(result.out).removesuffix("\n") or None

    def fields(self, *args: str) -> list[str]:
        """The output of a command that was given `-z`."""
        return os.fsdecode(self.run(*args)).split("\0")[:-1]


def literal(path: str) -> str:
    """A pathspec that matches this path and nothing else."""
    return f":(literal){path}"
