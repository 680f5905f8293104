"""Running the user's agent, or a command of theirs, once and away from the project."""

import os
import tempfile
from pathlib import Path

from gitmem import clients
from gitmem.clients.spec import EXTRACTING, Headless
from gitmem.errors import GitmemError, InvalidInputError
from gitmem.util import process, system, textfiles
from gitmem.util.text import one_line

TIMEOUT = 300  # Seconds.
_MAX_REASON = 200  # Characters of the program's own error.


def ask(agent: str | None, command: str | None, prompt: str) -> str:
    """Return the answer of `agent` if one is named, and otherwise that of the shell command."""
    extractor = _extractor(agent, command)
    name = agent or "The extractor"
    with tempfile.TemporaryDirectory(prefix="gitmem-", ignore_cleanup_errors=True) as folder:
        answer = _answer(name, extractor, folder, prompt)
        if extractor.answer_file:
            answer_file = Path(folder, extractor.answer_file)
            if answer_file.is_file():
                answer = answer_file.read_bytes()
    return textfiles.decode(answer, f"{name}'s answer")


def command_for(agent: str, configured: str | None) -> str | None:
    """Return the configured command if `--with` names it, as `extractor`. For the name of a client, return None."""
    if agent != "extractor":
        _extractor(agent, None)
        return None
    if not configured:
        raise InvalidInputError("No extractor is set", hint='Set one with: git mem config extractor "COMMAND"')
    return configured


def _headless_clients() -> dict[str, Headless]:
    return {name: client.headless for name, client in clients.load_all().items() if client.headless}


def _extractor(agent: str | None, command: str | None) -> Headless:
    if not agent:
        return Headless(tuple(system.shell_command(command or "")))
    known = _headless_clients()
    if agent not in known:
        raise InvalidInputError(f"gitmem cannot run {agent!r}", hint=f"Choose one of: {', '.join(known)}, extractor")
    return known[agent]


def _environment(folder: str) -> dict[str, str]:
    """Return the environment for an extractor that runs in this folder."""
    # GIT_DIR and PWD would lead it back to the project.
    env = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
    env["PWD"] = folder
    env[EXTRACTING] = "1"
    for client in _headless_clients().values():  # The user's own command may run any of them.
        env.update(client.env)
    return env


def _answer(name: str, extractor: Headless, folder: str, prompt: str) -> bytes:
    """Return what an extractor prints when it is given the prompt."""
    output = _run(name, list(extractor.command), folder, prompt)
    newer = extractor.newer
    if output.code and newer and newer.refused_option in _reason(output):
        for file, content in newer.files.items():
            Path(folder, file).write_text(content, encoding="utf-8")
        command = [newer.option if word == newer.refused_option else word for word in extractor.command]
        output = _run(name, command, folder, prompt)
    if output.code:
        raise GitmemError(
            f"{name} failed: {_reason(output)}", hint="Check that it works by itself, and that you are logged in"
        )
    return output.out


def _run(name: str, command: list[str], folder: str, prompt: str) -> process.Output:
    try:
        return process.run(
            command, stdin=prompt.encode(errors="replace"), env=_environment(folder), cwd=folder, timeout=TIMEOUT
        )
    except TimeoutError:
        raise GitmemError(f"{name} gave no answer within {TIMEOUT} s") from None
    except OSError as error:
        raise GitmemError(
            f"Cannot run {command[0]}: {error.strerror}", hint="Put it on PATH, or leave out --with"
        ) from None


def _reason(output: process.Output) -> str:
    """Return the last line that a failed program printed, or else its exit status."""
    printed = output.err.strip() or output.out.strip()
    _, _, last_line = printed.decode(errors="replace").rpartition("\n")
    return one_line(last_line, _MAX_REASON) or f"exit status {output.code}"
