"""Text from standard input, a file or the user's editor."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import BinaryIO, cast

import click

from gitmem import GitmemError, InvalidInputError, backend
from gitmem.cli.output import note, paint
from gitmem.model.validate import MAX_NOTE_BYTES
from gitmem.util import limits
from gitmem.util.textfiles import decode

# Not a comment character: a note's Markdown headings begin with #.
_SCISSORS = "# ------------------------ >8 ------------------------"
_ADVICE = "# Write the memory above this line. An empty text cancels."
_MAX_ENCODED = 4 * MAX_NOTE_BYTES + 4  # The longest note, in UTF-32.


def interactive() -> bool:
    return bool(sys.stdin) and sys.stdin.isatty()


def attended() -> bool:
    """Whether a question on stdout would be both seen and answered, which it is not in `review | head`."""
    return interactive() and bool(sys.stdout) and sys.stdout.isatty()


def piped() -> bool:
    """Whether there is text on stdin. A terminal, and /dev/null, have none."""
    return bool(sys.stdin) and not sys.stdin.isatty() and bool(cast(io.BufferedReader, sys.stdin.buffer).peek(1))


def choose(actions: Mapping[str, str]) -> str:
    """Wait for one of the keys. Ctrl-C and the end of input count as q."""
    click.echo("  ".join(f"{paint(f'[{key}]', 'cyan')} {name}" for key, name in actions.items()) + " ", nl=False)
    try:
        while (key := click.getchar().lower() or "q") not in actions:
            pass
    except (KeyboardInterrupt, EOFError):
        key = "q"
    click.echo(actions[key])
    return key


def read_file(name: str, read: Callable[[BinaryIO, str], bytes]) -> bytes:
    try:
        with open(0 if name == "-" else name, "rb", closefd=name != "-") as file:
            return read(file, "The input" if name == "-" else name)
    except OSError as error:
        raise InvalidInputError(f"Cannot read {name}: {error.strerror}", hint="Name a file, or - for stdin") from None


@contextmanager
def text(argument: str | None, initial: str = "") -> Iterator[str]:
    """The argument itself; stdin for `-`; without one, the editor on a terminal and stdin otherwise."""
    if argument is None and interactive():
        with _edited(initial) as edited:
            yield edited
    elif argument in (None, "-"):
        if interactive():
            note("Type the text, then Ctrl-D on a line of its own")
        data = sys.stdin.buffer.read(_MAX_ENCODED + 1) if sys.stdin else b""
        if len(data) > _MAX_ENCODED:
            raise InvalidInputError(
                f"The input is over the limit of {MAX_NOTE_BYTES:,} bytes for a note", hint="Split it"
            )
        yield decode(data, "Standard input")
    else:
        yield argument or ""


@contextmanager
def _edited(initial: str) -> Iterator[str]:
    """If the text is then refused, the file stays, so that nothing typed is lost."""
    import subprocess
    import tempfile

    editor = backend.editor()
    if editor is None:
        raise InvalidInputError("No editor is set", hint="Set $EDITOR, or give the text as an argument")
    descriptor, path = tempfile.mkstemp(prefix="gitmem-", suffix=".md")
    with open(descriptor, "w", encoding="utf-8") as file:
        file.write(f"{initial}\n{_SCISSORS}\n{_ADVICE}\n")
    written = None
    try:
        failed = subprocess.run(["sh", "-c", f'{editor} "$@"', editor, path], check=False).returncode
        written = decode(read_file(path, limits.TEXT_FILE.read), path).partition(_SCISSORS)[0].strip()
        if failed or not written:
            raise InvalidInputError(f"Nothing was stored: {'the editor failed' if failed else 'the text is empty'}")
        yield written
    except GitmemError as error:
        if written not in ("", initial):
            error.hint = "\n".join(filter(None, [error.hint, f"Your text is saved in {path}"]))
            raise
        os.unlink(path)
        raise
    os.unlink(path)
