"""Keys and text from standard input, a file or the user's editor."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import BinaryIO, cast

import click

from gitmem import GitmemError, InvalidInputError, backend
from gitmem.cli.terminal.output import note, paint, show_lines, show_text
from gitmem.model.validate import MAX_NOTE_BYTES
from gitmem.util import limits, process, system
from gitmem.util.textfiles import decode

QUIT = "q"

# Not a comment character: a note's Markdown headings begin with #.
_SCISSORS = "# ------------------------ >8 ------------------------"
_ADVICE = "# Write the memory above this line. An empty text cancels."
_MAX_ENCODED = 4 * MAX_NOTE_BYTES + 4  # The longest note in UTF-32, with its byte order mark.
_STDIN_DESCRIPTOR = 0


def interactive() -> bool:
    """Return whether stdin is a terminal."""
    return bool(sys.stdin) and sys.stdin.isatty()


def attended() -> bool:
    """Return whether a question on stdout would be both seen and answered, which it is not in `review | head`."""
    return interactive() and bool(sys.stdout) and sys.stdout.isatty()


def piped() -> bool:
    """Return whether there is text on stdin. A terminal, and /dev/null, have none."""
    if not sys.stdin or sys.stdin.isatty():
        return False
    return bool(cast(io.BufferedReader, sys.stdin.buffer).peek(1))


def choose(actions: Mapping[str, str]) -> str:
    """Offer actions by their keys, and return the key that is pressed. Ctrl-C and the end of input count as QUIT."""
    menu = "  ".join(f"{paint(f'[{key}]', 'cyan')} {name}" for key, name in actions.items())
    show_text(f"{menu} ")
    key = _read_key()
    while key not in actions:
        key = _read_key()
    show_lines([actions[key]])
    return key


def _read_key() -> str:
    try:
        return click.getchar().lower() or QUIT
    except (KeyboardInterrupt, EOFError):
        return QUIT


def agrees(question: str) -> bool:
    """Ask on stderr, and return whether the answer is yes. Ctrl-C counts as no."""
    try:
        return click.confirm(question, err=True)
    except click.Abort:
        click.echo(err=True)
        return False


def read_file(name: str, read: Callable[[BinaryIO, str], bytes]) -> bytes:
    """Return the content of a file, or of stdin for `-`. `read` gets the open file and its name for errors."""
    try:
        if name == "-":
            with open(_STDIN_DESCRIPTOR, "rb", closefd=False) as file:
                return read(file, "The input")
        with open(name, "rb") as file:
            return read(file, name)
    except OSError as error:
        raise InvalidInputError(f"Cannot read {name}: {error.strerror}", hint="Name a file, or - for stdin") from None


@contextmanager
def text(argument: str | None, initial: str = "") -> Iterator[str]:
    """Yield the text of a memory: the argument itself, or stdin for `-`.

    With no argument, it comes from the editor on a terminal, and from stdin otherwise. The editor opens on `initial`.
    Store the text inside the `with` block, so that what was typed in the editor is saved if it is refused.
    """
    if argument is None and interactive():
        with _text_from_editor(initial) as edited:
            yield edited
    elif argument is None or argument == "-":
        yield _text_from_stdin()
    else:
        yield argument


def _text_from_stdin() -> str:
    if not sys.stdin:
        return ""
    if interactive():
        note("Type the text, then Ctrl-D on a line of its own")
    data = sys.stdin.buffer.read(_MAX_ENCODED + 1)
    if len(data) > _MAX_ENCODED:
        raise InvalidInputError(f"The input is over the limit of {MAX_NOTE_BYTES:,} bytes for a note", hint="Split it")
    return decode(data, "Standard input")


@contextmanager
def _text_from_editor(initial: str) -> Iterator[str]:
    """Yield what the user writes in their editor. If that is refused, the file stays, so that nothing typed is lost."""
    editor = backend.editor()
    if editor is None:
        raise InvalidInputError("No editor is set", hint="Set $EDITOR, or give the text as an argument")
    path = _create_editor_file(initial)
    written = None  # It stays None if the file cannot be read, and the file is then kept too.
    try:
        exit_code = process.run_on_terminal(system.shell_command(f'{editor} "$@"', path))
        written = _read_editor_file(path)
        if exit_code != 0:
            raise InvalidInputError("Nothing was stored: the editor failed")
        if not written:
            raise InvalidInputError("Nothing was stored: the text is empty")
        yield written
    except GitmemError as error:
        if written in ("", initial):
            os.unlink(path)
        elif error.hint:
            error.hint += f"\nYour text is saved in {path}"
        else:
            error.hint = f"Your text is saved in {path}"
        raise
    os.unlink(path)


def _create_editor_file(initial: str) -> str:
    """Write a temporary file for the editor to open, and return its path."""
    import tempfile

    descriptor, path = tempfile.mkstemp(prefix="gitmem-", suffix=".md")
    with open(descriptor, "w", encoding="utf-8") as file:
        file.write(f"{initial}\n{_SCISSORS}\n{_ADVICE}\n")
    return path


def _read_editor_file(path: str) -> str:
    """Return the text above the scissors line."""
    content = decode(read_file(path, limits.TEXT_FILE.read), path)
    above, _, _ = content.partition(_SCISSORS)
    return above.strip()
