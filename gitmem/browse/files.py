"""Where the page is written."""

from __future__ import annotations

import contextlib
import os
import stat
import tempfile

from gitmem.errors import GitmemError


def keep(page: str, state_dir: str) -> str:
    """Write it for this user alone, and return its path. It goes among the caches, because a purge wipes those."""
    with contextlib.suppress(OSError):
        return _replace(os.path.join(state_dir, "cache", "browse.html"), page)
    try:
        return _new_file(None, page)
    except OSError as error:
        raise GitmemError(
            f"Cannot write the page in {state_dir} or in a temporary folder: {error.strerror}",
            hint="Choose a place with: git mem browse --output FILE",
        ) from error


def write(page: str, path: str, *, private: bool) -> str:
    """Write it where the user asked, and return the absolute path."""
    try:
        with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600 if private else 0o666)) as file:
            if private and stat.S_ISREG(os.fstat(file.fileno()).st_mode):
                os.fchmod(file.fileno(), 0o600)  # A file that was there keeps its mode otherwise.
            file.write(page.encode())
    except OSError as error:
        raise GitmemError(f"Cannot write {path}: {error.strerror}", hint="Choose another --output") from error
    return os.path.abspath(path)


def _replace(path: str, page: str) -> str:
    """In one step, so that a tab which reloads never reads half a page."""
    written = _new_file(os.path.dirname(path), page)
    try:
        os.replace(written, path)
    except OSError:
        os.unlink(written)
        raise
    return path


def _new_file(folder: str | None, page: str) -> str:
    descriptor, path = tempfile.mkstemp(prefix="gitmem-", suffix=".html", dir=folder)
    try:
        with open(descriptor, "wb") as file:
            file.write(page.encode())
    except BaseException:
        os.unlink(path)
        raise
    return path
