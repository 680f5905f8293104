"""Reading the commands that an agent ran: which program it was, whether it failed, and with which error."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from gitmem.learn.transcripts.turns import Turn

_MAX_COMMAND = 1_000  # Characters.
_MAX_ERROR = 200
_MAX_TURNS_TO_PASS = 60  # From a failure to the run that passes.

_FAILURE_IN_OUTPUT = r"(?m)\b[1-9]\d{0,5} (?:failed|failing)\b|^(?:--- )?FAIL(?:ED)?\b|^Traceback "
_ERROR_LINES = (  # The most telling first.
    r"\b\w*(?:Error|Exception)\b(?: \[\w+\])?: \S.*|\bpanic: .*",
    r"(?i)\b(?:error|fatal)(?:\[\w+\]| \w+)?: \S.*|^E {2,}\S.*",
)
_COLOUR_CODE = r"\x1b\[[0-9;]{0,20}m"
_MARK_OR_LOCATION = r"^E +|^\S+:\d+: "  # Pytest's mark, or `pay.py:12: `.
_OPTION_VARIABLE_OR_REDIRECTION = r"-|\w+=|\d?>"
_LAUNCHERS = ("uv", "poetry", "npx", "run", "exec", "bundle", "time")
_INTERPRETER = r"python[\d.]*|node|sh|bash"
_WITH_SUBCOMMANDS = ("npm", "pnpm", "yarn", "go", "cargo", "make", "git", "dotnet", "docker", "mise", "just")
# Failures that any change of the code brings with it, and programs that only tidy or look around.
_SLIP = (
    r"SyntaxError|IndentationError|NameError|ReferenceError|is not defined|imported and not used|declared and not used"
    r"|[Cc]annot find (?:name|symbol)|undefined: \w|\[(?:build|setup) failed\]|error TS\d|error\[E\d|would reformat"
)
_HOUSEKEEPING = r"(?i)lint|fmt|format|\b(?:ruff|prettier|black|flake8|clippy|rubocop|vet|git|gh|ls|cat|grep|rg|find)\b"


class Repair(NamedTuple):
    """The positions, among a session's turns, of a command that failed and of its run that passed."""

    failed: int
    passed: int


def repairs(turns: Sequence[Turn]) -> Iterator[Repair]:
    """Yield each case of a command that failed, for more than a slip, and passed after an edit."""
    failures: dict[str, list[int]] = {}  # Their positions, by program.
    last_edit = -1
    for position, turn in enumerate(turns):
        if turn.role == "edit" and not turn.failed:
            last_edit = position
        elif turn.role == "command" and not has_failed(turn):
            recent = [one for one in failures.pop(program(turn.command), ()) if position - one <= _MAX_TURNS_TO_PASS]
            if recent and recent[-1] < last_edit:
                yield Repair(recent[0], position)
        elif turn.role == "command" and not is_slip(turn.command, turn.text):
            failures.setdefault(program(turn.command), []).append(position)


def has_failed(turn: Turn) -> bool:
    """Return whether a command failed. Its output counts too, since a pipe hides the exit status."""
    return turn.failed or re.search(_FAILURE_IN_OUTPUT, turn.text) is not None


def is_slip(command: str, output: str) -> bool:
    """Return whether a failure is of a kind that teaches nothing, such as a linter's complaint or a misspelt name."""
    return bool(re.search(_SLIP, output) or re.search(_HOUSEKEEPING, program(command)))


def program(command: str) -> str:
    """Return what a command runs, without the arguments that narrow it: `pytest` for `uv run pytest -x tests/a.py`.

    A fix is often checked by a wider or a narrower run than the one that failed.
    """
    before_pipe = command[:_MAX_COMMAND].partition("|")[0]
    last_step = re.split(r"&&|;", before_pipe)[-1]
    words = [word for word in last_step.split() if not re.match(_OPTION_VARIABLE_OR_REDIRECTION, word)]
    words = [word for word in words if word not in _LAUNCHERS]
    if not words:
        return ""
    executable, *arguments = words
    if arguments and re.fullmatch(_INTERPRETER, _last_segment(executable)):
        return arguments[0]
    if arguments and executable in _WITH_SUBCOMMANDS:
        return _last_segment(f"{executable} {arguments[0]}")
    return _last_segment(executable)


def _last_segment(path: str) -> str:
    return path.rpartition("/")[2]


def error_line(output: str, passing_output: str) -> str:
    """Return the most telling error in a command's output, fit for a code span, or nothing.

    An error that is in `passing_output` too, but for its numbers, is noise and is passed over.
    """
    lines = _plain_lines(output)
    noise = _without_numbers(passing_output)
    for pattern in _ERROR_LINES:
        for found in filter(None, (re.search(pattern, line) for line in lines)):
            # A location in the line would be taken for the code that the fix is in.
            error = re.sub(_MARK_OR_LOCATION, "", found[0])
            if _without_numbers(error) not in noise:
                return error.replace("`", "'")
    return ""


def _without_numbers(text: str) -> str:
    return re.sub(r"0x[0-9a-f]+|\d+", "0", text)


def _plain_lines(output: str) -> list[str]:
    uncoloured = re.sub(_COLOUR_CODE, "", output)
    lines = [line.strip()[:_MAX_ERROR] for line in uncoloured.splitlines() if line]
    # Rust puts a panic's message on the line after its location.
    return [f"panic: {line}" if "panicked at" in previous else line for previous, line in pairwise(["", *lines])]
