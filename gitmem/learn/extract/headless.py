"""Running the user's agent, or a command of theirs, once and away from the project."""

from __future__ import annotations

import contextlib
import json
import os
import signal
import subprocess
import tempfile
from pathlib import Path

from gitmem.agents.respond import GUARD
from gitmem.errors import GitmemError, InvalidInputError
from gitmem.util.text import one_line
from gitmem.util.textfiles import decode

TIMEOUT = 300
_OUT = "answer.txt"
# Each reads its prompt from stdin, with as little of the user's hooks, rules and tools as its flags allow.
_AGENTS = {
    "claude": ("-p", "--safe-mode", "--tools", "", "--no-session-persistence"),
    "codex": ("exec", "--ephemeral", "--disable", "hooks", "-s", "read-only", "--skip-git-repo-check", "-o", _OUT, "-"),
    "gemini": ("--skip-trust", "-o", "json", "-p", "Follow the instructions at the start of this input."),
    "copilot": ("-s", "--no-custom-instructions"),
    "opencode": ("run", "--pure"),
}
# The others refuse to run tools when nobody is there to approve them.
_OPENCODE_PERMISSION = json.dumps(dict.fromkeys(("edit", "bash", "webfetch"), "deny"))


def ask(agent: str | None, command: str | None, prompt: str) -> str:
    """The answer of `agent` if one is named, else of the shell command."""
    if agent and agent not in _AGENTS:
        raise InvalidInputError(f"{agent!r} cannot read sessions", hint=f"Choose one of: {', '.join(_AGENTS)}")
    name = agent or "The extractor"
    with tempfile.TemporaryDirectory(prefix="gitmem-", ignore_cleanup_errors=True) as folder:
        out = _run(name, [agent, *_AGENTS[agent]] if agent else ["sh", "-c", command or ""], folder, prompt)
        if agent == "codex" and (file := Path(folder, _OUT)).is_file():
            out = file.read_bytes()
    return decode(out, f"{name}'s answer")


def _run(name: str, command: list[str], folder: str, prompt: str) -> bytes:
    # GIT_DIR and PWD would lead it back to the project.
    env = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
    env |= {GUARD: "1", "PWD": folder, "OPENCODE_PERMISSION": _OPENCODE_PERMISSION}
    pipe = subprocess.PIPE
    try:
        process = subprocess.Popen(
            command, cwd=folder, env=env, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
        )
    except OSError as error:
        raise GitmemError(
            f"Cannot run {command[0]}: {error.strerror}", hint="Put it on PATH, or leave out --with to use the rules"
        ) from None
    with process:
        try:
            out, err = process.communicate(prompt.encode(errors="replace"), TIMEOUT)
        except BaseException as error:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            if isinstance(error, subprocess.TimeoutExpired):
                raise GitmemError(f"{name} gave no answer within {TIMEOUT} s") from None
            raise
    if process.returncode:
        last = (err.strip() or out.strip()).decode(errors="replace").rpartition("\n")[2]
        raise GitmemError(
            f"{name} failed: {one_line(last, 200) or f'exit status {process.returncode}'}",
            hint="Check that it works by itself, and that you are logged in",
        )
    return out
