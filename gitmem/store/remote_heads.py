"""Where each remote's HEAD was when its memory was last fetched without the code.

A record may name a commit of the default branch that this clone lacks. If the clone has the remote's HEAD, that commit
is gone. If not, it may simply be newer.
"""

import contextlib
import os

from gitmem.git.repo import Repo
from gitmem.model.codec import digest
from gitmem.util.textfiles import write_atomically

_NO_HEAD = "0" * 40  # It stands for a remote that carries memory alone, and so tells nothing of the code.


def note(repo: Repo, remote: str, head: str | None) -> None:
    """Note a remote's HEAD, if the folder can be written."""
    path = os.path.join(_folder(repo), digest(os.fsencode(remote), 8))
    with contextlib.suppress(OSError):
        if _read(path) != (head or _NO_HEAD):
            os.makedirs(_folder(repo), exist_ok=True)
            write_atomically(path, (head or _NO_HEAD).encode())


def noted(repo: Repo) -> set[str]:
    """Return the commits that were noted for the remotes that still exist."""
    paths = (os.path.join(_folder(repo), digest(os.fsencode(remote), 8)) for remote in repo.remotes)
    return {head for head in map(_read, paths) if head}


def _folder(repo: Repo) -> str:
    return os.path.join(repo.state_dir, "remote-heads")


def _read(path: str) -> str | None:
    try:
        with open(path, "rb") as file:
            return bytes.fromhex(file.read().decode()).hex()
    except (OSError, ValueError):
        return None
