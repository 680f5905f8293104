"""Reading and writing git objects: through pygit2 where it works, else through git's plumbing."""

from __future__ import annotations

import hashlib
import io
import os
import subprocess
import zlib
from functools import cached_property
from typing import TYPE_CHECKING

from gitmem.errors import GitError
from gitmem.git.repo import DURABLE, Repo

if TYPE_CHECKING:
    import pygit2

_TYPES = {"commit": 1, "tree": 2, "blob": 3}
# From this many objects on, one pack costs less than a loose file and an fsync for each.
_PACK_FROM = 100


def object_id(hash_name: str, kind: str, data: bytes) -> str:
    return hashlib.new(hash_name, b"%s %d\0%s" % (kind.encode(), len(data), data)).hexdigest()


def streamed_id(hash_name: str, file: io.BufferedReader) -> str:
    """A large file's blob id. `git hash-object` would map all of it into memory, or compress it for nothing."""
    header = b"blob %d\0" % file.seek(0, io.SEEK_END)
    file.seek(0)
    return hashlib.file_digest(file, lambda: hashlib.new(hash_name, header)).hexdigest()


class Objects:
    """The object database through plumbing. Writes are held in memory until `flush`."""

    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self._pending: dict[str, tuple[str, bytes]] = {}
        self._batch: subprocess.Popen[bytes] | None = None

    def read(self, oid: str) -> bytes | None:
        """An object's content, or None when it is missing or damaged."""
        return self._pending[oid][1] if oid in self._pending else self._read(oid)

    def size(self, oid: str) -> int | None:
        header = self._ask("info", oid)
        return int(header[2]) if len(header) == 3 else None

    def write(self, kind: str, data: bytes) -> str:
        oid = object_id(self.repo.hash_name, kind, data)
        self._pending[oid] = (kind, data)
        return oid

    def flush(self) -> None:
        """Put what was written on disk, durably."""
        pending, self._pending = list(self._pending.values()), {}
        if len(pending) >= _PACK_FROM:
            self.repo.git.run(*DURABLE, "index-pack", "--stdin", stdin=self._pack(pending))
        elif pending:
            self._write_loose(pending)

    def close(self) -> None:
        self._pending.clear()
        if self._batch is not None:
            batch, self._batch = self._batch, None
            batch.kill()
            batch.communicate()

    def _ask(self, command: str, oid: str) -> list[bytes]:
        if self._batch is None:
            self._batch = self.repo.git.spawn("cat-file", "--batch-command", detached=True)
        assert self._batch.stdin
        assert self._batch.stdout
        self._batch.stdin.write(f"{command} {oid}\n".encode())
        self._batch.stdin.flush()
        header = self._batch.stdout.readline().split()
        if not header:  # git gave up on a damaged object.
            self._batch.communicate()
            self._batch = None
        return header

    def _read(self, oid: str) -> bytes | None:
        header = self._ask("contents", oid)
        if len(header) != 3 or self._batch is None or self._batch.stdout is None:
            return None
        size = int(header[2])
        data = self._batch.stdout.read(size + 1)
        return data[:-1] if len(data) > size else None

    def _write_loose(self, objects: list[tuple[str, bytes]]) -> None:
        self.repo.git.run(*DURABLE, "unpack-objects", "-q", stdin=self._pack(objects))

    def _pack(self, objects: list[tuple[str, bytes]]) -> bytes:
        pack = bytearray(b"PACK\0\0\0\2" + len(objects).to_bytes(4, "big"))
        for kind, data in objects:
            byte, size = _TYPES[kind] << 4 | len(data) & 15, len(data) >> 4
            while size:
                pack.append(byte | 128)
                byte, size = size & 127, size >> 7
            pack.append(byte)
            pack += zlib.compress(data)
        return bytes(pack) + hashlib.new(self.repo.hash_name, pack).digest()


class Pygit2Objects(Objects):
    """The same in process. It opens the objects folder alone, which works beside reftable too."""

    @cached_property
    def _odb(self) -> pygit2.Odb:
        import pygit2

        pygit2.option(pygit2.enums.Option.ENABLE_FSYNC_GITDIR, True)
        return pygit2.Odb(os.path.join(self.repo.common_dir, "objects"))

    def size(self, oid: str) -> int | None:
        odb = self._odb
        try:
            return int(odb.read_header(oid)[1])
        except Exception:  # pygit2 maps libgit2's failures to half a dozen unrelated types.
            return None

    def _read(self, oid: str) -> bytes | None:
        odb = self._odb
        try:
            return bytes(odb.read(oid)[1])
        except Exception:
            return None

    def _write_loose(self, objects: list[tuple[str, bytes]]) -> None:
        odb = self._odb
        try:
            for kind, data in objects:
                odb.write(_TYPES[kind], data)
        except Exception as error:
            raise GitError(f"Cannot write to the repository: {error}") from error


def open_objects(repo: Repo) -> Objects:
    """pygit2 cannot open SHA-256 objects, and ignores shared permissions and a relocated objects folder."""
    unusual = repo.enabled("core.sharedrepository") or "GIT_OBJECT_DIRECTORY" in repo.git.env
    return Pygit2Objects(repo) if repo.hash_name == "sha1" and not unusual else Objects(repo)
