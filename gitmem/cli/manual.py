"""Making the man page findable, since git turns `git mem --help` into a man lookup."""

import contextlib
import os
import shutil
import sys

_PAGE = "share/man/man1/git-mem.1"


def link_beside_program() -> None:
    """man looks beside each folder of PATH. `uv tool` links only the program there, so this adds its page."""
    program, page = shutil.which("git-mem"), os.path.join(sys.prefix, _PAGE)
    if program and os.path.islink(program) and os.path.exists(page):
        link = os.path.join(os.path.dirname(os.path.dirname(program)), _PAGE)
        with contextlib.suppress(OSError):
            os.makedirs(os.path.dirname(link), exist_ok=True)
            os.symlink(page, link)
