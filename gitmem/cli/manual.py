"""Making the man page findable, since git turns `git mem --help` into a man lookup."""

import os
import shutil
import sys
from pathlib import Path

_PAGE = "share/man/man1/git-mem.1"


def link_beside_program() -> Path | None:
    """man looks beside each folder of PATH. `uv tool` links only the program there, so this adds its page.

    Returns the link if it made one.
    """
    found, page = shutil.which("git-mem"), Path(sys.prefix, _PAGE)
    if not found or not page.exists():
        return None
    program = Path(found).absolute()
    ours = program.is_symlink() and program.resolve().is_relative_to(Path(sys.prefix).resolve())
    link = program.parent.parent / _PAGE
    try:
        if not ours or program.parent.name != "bin" or link.exists():
            return None
        link.parent.mkdir(parents=True, exist_ok=True)
        if link.is_symlink():  # It leads to an installation that is gone.
            link.unlink()
        os.symlink(page, link)
    except OSError:
        return None
    return link
