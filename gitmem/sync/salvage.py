"""Reading what is sound in a remote's memory when git refuses to fetch it whole.

One malformed tree fails the fetch of all that leads to it. A remote on this machine is read in place, and from any
other the folders are fetched singly. A scratch repository keeps the damage out of the user's own.
"""

from __future__ import annotations

import contextlib
import os
import re
import tempfile
from collections.abc import Callable, Sequence

from gitmem.errors import GitError
from gitmem.git import network, trees
from gitmem.git.network import DamagedRemoteError, Endpoint
from gitmem.git.objects import Objects
from gitmem.git.repo import BareRepo, Repo
from gitmem.store import whole_trees
from gitmem.store.layout import MemoryFile
from gitmem.sync import separate

_TOP_FOLDERS = (b"objects", b"erased")  # The others hold notes, which are made anew.
_RECORD_FOLDER_LEVEL = 4  # The root is level 0.


def salvage(repo: Repo, endpoint: Endpoint, tip: str, timeout: Callable[[], float | None]) -> list[MemoryFile] | None:
    """Return all sound records and tombstones in a remote's commit, or None if the host cannot send all of them."""
    url = endpoint.url or repo.git.text("ls-remote", "--get-url", "--", endpoint.remote)
    with tempfile.TemporaryDirectory() as folder:
        scratch = BareRepo(os.path.join(folder, "salvage.git"), repo)
        scratch.create()
        separate.lend_config(repo, scratch)
        with contextlib.closing(Objects(scratch)) as objects:
            if git_dir := network.local_git_dir(repo, url):
                with open(os.path.join(scratch.git_dir, "objects", "info", "alternates"), "wb") as alternates:
                    alternates.write(os.fsencode(os.path.join(git_dir, "objects")))
            elif not _Parts(objects, url, timeout).fetch_commit(tip):
                return None
            tree = _tree_of(objects, tip)
            return list(whole_trees.sound_files(objects, tree)) if tree else None


def _tree_of(objects: Objects, commit: str) -> str | None:
    found = re.match(rb"tree ([0-9a-f]+)\n", objects.read(commit) or b"")
    return found[1].decode() if found else None


class _Parts:
    """Fetches a commit folder by folder. Each method returns whether it got all that is sound."""

    def __init__(self, objects: Objects, url: str, timeout: Callable[[], float | None]) -> None:
        self._objects = objects
        self._url = url
        self._timeout = timeout

    def fetch_commit(self, commit: str) -> bool:
        try:
            if not self._damage_in([commit], alone=False):  # It lies in older commits only.
                return True
            tree = None if self._damage_in([commit], alone=True) else _tree_of(self._objects, commit)
            return tree is not None and self._fetch_entries([tree], level=0)
        except GitError:  # Not every host sends an object that no ref points at.
            return False

    def _fetch_entries(self, oids: Sequence[str], level: int) -> bool:
        """Fetch some entries of one level, halving them until the damage is found."""
        if not oids or not self._damage_in(oids, alone=False):
            return True
        if half := len(oids) // 2:
            return self._fetch_entries(oids[:half], level) and self._fetch_entries(oids[half:], level)
        if level > _RECORD_FOLDER_LEVEL:
            return True
        if damage := self._damage_in(oids, alone=True):
            # A sound folder cannot be sent either if one of its entries is missing. Git then names that entry.
            return damage.objects <= set(oids)
        entries = trees.read(self._objects, oids[0], lambda tree: None)
        names = _TOP_FOLDERS if level == 0 else entries
        return self._fetch_entries(sorted({entries[name][1] for name in names if name in entries}), level + 1)

    def _damage_in(self, oids: Sequence[str], *, alone: bool) -> DamagedRemoteError | None:
        """Fetch objects, `alone` or with all that they lead to. Return the error if damage prevents that."""
        try:
            network.fetch_objects(self._objects.repo, self._url, oids, self._timeout(), alone=alone)
        except DamagedRemoteError as error:
            return error
        return None
