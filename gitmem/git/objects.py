"""Reading and writing git objects: through git's plumbing, or through pygit2 where that works and pays."""

from __future__ import annotations

import io
import os
from collections.abc import Iterator, Sequence
from functools import cached_property

from gitmem.errors import GitError
from gitmem.git.child import Child
from gitmem.git.repo import DURABLE, Repo
from gitmem.hints import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pygit2

_TYPES = {"commit": 1, "tree": 2, "blob": 3}
# From this many objects on, one pack costs less than a loose file and an fsync for each.
_PACK_FROM = 100
_STREAM_FROM = 50  # Fewer objects are read one by one, which starts no further process.
# Importing pygit2 takes as long as this many questions to another process.
_IN_PROCESS_FROM = 2_000


def _hash(name: str, data: bytes | bytearray) -> Any:
    import hashlib  # It loads OpenSSL, which a warm read does without.

    return hashlib.new(name, data)


def object_id(hash_name: str, kind: str, data: bytes) -> str:
    return str(_hash(hash_name, b"%s %d\0%s" % (kind.encode(), len(data), data)).hexdigest())


def streamed_id(hash_name: str, file: io.BufferedReader) -> str:
    """A large file's blob id. `git hash-object` would map all of it into memory, or compress it for nothing."""
    header = b"blob %d\0" % file.seek(0, io.SEEK_END)
    file.seek(0)
    hashed = _hash(hash_name, header)
    while chunk := file.read(1024 * 1024):
        hashed.update(chunk)
    return str(hashed.hexdigest())


Answer = tuple[list[bytes], bytes | None]  # The header's fields, none when git gave up; and the content.


def _size(header: list[bytes]) -> int | None:
    return int(header[2]) if len(header) == 3 else None


def _answer(batch: Child, command: str) -> Answer:
    header = batch.line().split()
    if command == "info" or (size := _size(header)) is None:
        return header, None
    data = batch.take(size + 1)
    return (header, data[:-1]) if len(data) > size else ([], None)


class Objects:
    """The object database through plumbing. Writes are held in memory until `flush`."""

    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self._pending: dict[str, tuple[str, bytes]] = {}
        self._batch: Child | None = None

    def read(self, oid: str) -> bytes | None:
        """An object's content, or None when it is missing or damaged."""
        return self._pending[oid][1] if oid in self._pending else self._read(oid)

    def size(self, oid: str) -> int | None:
        return _size(self._ask("info", oid)[0])

    def read_all(self, oids: Sequence[str], limit: int | None = None) -> Iterator[bytes | int | None]:
        """As `read` for each stored object, with git working ahead. For one above the limit, its size."""
        if len(oids) < _STREAM_FROM:
            for oid in oids:
                size = self.size(oid) if limit else 0
                yield self.read(oid) if size is not None and size <= (limit or 0) else size
            return
        sizes = self._sizes(oids) if limit else [0] * len(oids)
        fitting = [size is not None and size <= (limit or 0) for size in sizes]
        contents = self._answers("contents", [oid for oid, fits in zip(oids, fitting, strict=True) if fits])
        for size, fits in zip(sizes, fitting, strict=True):
            yield next(contents)[1] if fits else size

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
            batch.end()

    def _sizes(self, oids: Sequence[str]) -> list[int | None]:
        asked = "".join(f"{oid}\n" for oid in oids).encode()
        listed = self.repo.git.attempt("cat-file", "--batch-check=%(objectsize)", "--buffer", stdin=asked)
        if len(lines := listed.out.split(b"\n")[:-1]) >= len(oids):
            return [int(line) if line.isdigit() else None for line in lines]
        return [_size(header) for header, _ in self._answers("info", oids)]  # Git gave up on a damaged one.

    def _ask(self, command: str, oid: str) -> Answer:
        batch, self._batch = self._batch or self.repo.git.spawn("cat-file", "--batch-command", detached=True), None
        batch.send(f"{command} {oid}\n".encode())
        answer = _answer(batch, command)
        if answer[0]:
            self._batch = batch
        else:
            batch.end()
        return answer

    def _answers(self, command: str, oids: Sequence[str]) -> Iterator[Answer]:
        """A process of its own, which is started again after each object that it gives up on."""
        done = 0
        while done < len(oids):
            batch = self.repo.git.spawn("cat-file", "--batch-check" if command == "info" else "--batch", "--buffer")
            try:
                batch.send("".join(f"{oid}\n" for oid in oids[done:]).encode(), last=True)
                while done < len(oids) and (answer := _answer(batch, command))[0]:
                    done += 1
                    yield answer
            finally:
                batch.end()
            if done < len(oids):  # What it had read before the damage may have been lost in its buffer.
                yield self._ask(command, oids[done])
                done += 1

    def _read(self, oid: str) -> bytes | None:
        return self._ask("contents", oid)[1]

    def _write_loose(self, objects: list[tuple[str, bytes]]) -> None:
        self.repo.git.run(*DURABLE, "unpack-objects", "-q", stdin=self._pack(objects))

    def _pack(self, objects: list[tuple[str, bytes]]) -> bytes:
        import zlib

        pack = bytearray(b"PACK\0\0\0\2" + len(objects).to_bytes(4, "big"))
        for kind, data in objects:
            byte, size = _TYPES[kind] << 4 | len(data) & 15, len(data) >> 4
            while size:
                pack.append(byte | 128)
                byte, size = size & 127, size >> 7
            pack.append(byte)
            pack += zlib.compress(data)
        return bytes(pack + _hash(self.repo.hash_name, pack).digest())


class Pygit2Objects(Objects):
    """The same, in process after so many reads. It opens the objects folder alone, which works beside reftable too."""

    def __init__(self, repo: Repo, after: int = 0) -> None:
        super().__init__(repo)
        self._until_loaded = after

    def _worth_loading(self) -> bool:
        self._until_loaded -= 1
        return self._until_loaded < 0 and self._usable

    @cached_property
    def _usable(self) -> bool:
        """pygit2 cannot open SHA-256 objects, and ignores shared permissions and a relocated objects folder."""
        repo = self.repo
        unusual = repo.enabled("core.sharedrepository") or "GIT_OBJECT_DIRECTORY" in repo.git.env
        return repo.hash_name == "sha1" and not unusual

    @cached_property
    def _odb(self) -> pygit2.Odb:
        import pygit2

        pygit2.option(pygit2.enums.Option.ENABLE_FSYNC_GITDIR, True)
        return pygit2.Odb(os.path.join(self.repo.common_dir, "objects"))

    def size(self, oid: str) -> int | None:
        if not self._worth_loading():
            return super().size(oid)
        odb = self._odb
        try:
            return int(odb.read_header(oid)[1])
        except Exception:  # pygit2 maps libgit2's failures to half a dozen unrelated types.
            return None

    def _read(self, oid: str) -> bytes | None:
        if not self._worth_loading():
            return super()._read(oid)
        odb = self._odb
        try:
            return bytes(odb.read(oid)[1])
        except Exception:
            return None

    def _write_loose(self, objects: list[tuple[str, bytes]]) -> None:
        if not self._worth_loading():
            super()._write_loose(objects)
            return
        odb = self._odb
        try:
            for kind, data in objects:
                odb.write(_TYPES[kind], data)
        except Exception as error:
            raise GitError(f"Cannot write to the repository: {error}") from error


def open_objects(repo: Repo) -> Objects:
    """It costs nothing until it is used, and must be closed."""
    return Pygit2Objects(repo, _IN_PROCESS_FROM)
