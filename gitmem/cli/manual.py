"""Making the man page findable, since git turns `git mem --help` into a man lookup."""

import shutil
import sys
from dataclasses import replace
from pathlib import Path

from gitmem import Setup

_PAGE = "share/man/man1/git-mem.1"


def with_link(setup: Setup) -> Setup:
    """Link the man page if that is needed, and return the result of `init` with that among its changes."""
    link = link_beside_program()
    if link is None:
        return setup
    return replace(setup, changes=(*setup.changes, f"Linked the manual for `git mem --help` at {link}"))


def link_beside_program() -> Path | None:
    """Link the man page where man will find it. Return the link, or None if none was made.

    man looks beside each folder of PATH: in ~/.local/share/man for ~/.local/bin. `uv tool` links only the program.
    """
    on_path = shutil.which("git-mem")
    page = Path(sys.prefix, _PAGE)
    if not on_path or not page.exists():
        return None
    program = Path(on_path).absolute()
    if program.parent.name != "bin" or not _links_to_this_installation(program):
        return None
    link = program.parent.parent / _PAGE
    try:
        if link.exists():
            return None
        link.parent.mkdir(parents=True, exist_ok=True)
        if link.is_symlink():  # It leads to an installation that is gone.
            link.unlink()
        link.symlink_to(page)
    except OSError:
        return None
    return link


def _links_to_this_installation(program: Path) -> bool:
    return program.is_symlink() and program.resolve().is_relative_to(Path(sys.prefix).resolve())
