"""Writing the page to a file."""

from __future__ import annotations

import contextlib
import os
import stat
import tempfile

from gitmem.errors import GitmemError
from gitmem.util import system
from gitmem.util.textfiles import write_atomically

_OWNER_ONLY = 0o600
_USUAL_MODE = 0o666  # Less the user's umask.


def write_to_cache(page: str, state_dir: str) -> str:
    """Write the page for this user alone, and return its path.

    It goes among the caches, because a purge wipes those; or to a temporary file if they cannot be written.
    """
    path = os.path.join(state_dir, "cache", "browse.html")
    with contextlib.suppress(OSError):
        write_atomically(path, page.encode(), mode=_OWNER_ONLY)  # A tab that reloads never reads half a page.
        return path
    try:
        return _write_temporary_file(page)
    except OSError as error:
        raise GitmemError(
            f"Cannot write the page in {state_dir} or in a temporary folder: {error.strerror}",
            hint="Choose a place with: git mem browse --output FILE",
        ) from error


def write_to_path(page: str, path: str, *, private: bool) -> str:
    """Write the page where the user asked, and return the absolute path. A private page is for this user alone.

    The path is opened and not replaced, since it may be a link, a pipe or a device.
    """
    mode = _OWNER_ONLY if private else _USUAL_MODE
    try:
        with open(path, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if private and stat.S_ISREG(os.fstat(file.fileno()).st_mode):
                system.set_mode(file.fileno(), mode)  # A file that was there keeps its mode otherwise.
            file.write(page.encode())
    except OSError as error:
        raise GitmemError(f"Cannot write {path}: {error.strerror}", hint="Choose another --output") from error
    return os.path.abspath(path)


def _write_temporary_file(page: str) -> str:
    """Write the page to a new file in the system's temporary folder, and return its path."""
    descriptor, path = tempfile.mkstemp(prefix="gitmem-", suffix=".html")
    try:
        with open(descriptor, "wb") as file:
            file.write(page.encode())
    except BaseException:
        os.unlink(path)
        raise
    return path
