"""Reading and writing git objects: through git's plumbing, or through pygit2 where that works and pays."""

from __future__ import annotations

import contextlib
import hashlib
import io
import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

from gitmem.errors import GitError
from gitmem.git.filters import Filters
from gitmem.git.process import BAD_USAGE, as_lines
from gitmem.git.repo import DURABLE, Repo
from gitmem.util.process import Conversation

if TYPE_CHECKING:
    import pygit2

ObjectType = Literal["commit", "tree", "blob"]
_Question = Literal["info", "contents"]  # As `git cat-file --batch-command` calls them.

_BATCH_COMMAND = "--batch-command"  # It came with git 2.36. Before, each kind of question needs its own process.
_MODES: dict[_Question, str] = {"info": "--batch-check", "contents": "--batch"}
_TYPE_NUMBERS = {"commit": 1, "tree": 2, "blob": 3}
# From this many objects on, one pack costs less than a loose file and an fsync for each.
_PACK_FROM = 100
_STREAM_FROM = 50  # Fewer objects are read one by one, which starts no further process.
# Importing pygit2 takes as long as this many questions to another process.
_IN_PROCESS_FROM = 2_000


def object_id(hash_name: str, kind: ObjectType, data: bytes) -> str:
    """Return the id that git would give an object."""
    return hashlib.new(hash_name, b"%s %d\0%s" % (kind.encode(), len(data), data)).hexdigest()


def streamed_id(hash_name: str, file: io.BufferedReader) -> str:
    """Return a large file's blob id. `git hash-object` would map all of it into memory, or compress it for nothing."""
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    return hashlib.file_digest(file, lambda: hashlib.new(hash_name, b"blob %d\0" % size)).hexdigest()


class _Answer(NamedTuple):
    """What `git cat-file` said of one object. Both fields are None if the object is missing."""

    size: int | None = None
    content: bytes | None = None


def _read_answer(cat_file: Conversation, question: _Question) -> _Answer | None:
    """Return the next answer, or None if git gave up, as it does on a damaged object."""
    header = cat_file.answers.readline()
    if not header.endswith(b"\n"):
        return None
    fields = header.split()
    if len(fields) != 3 or not fields[2].isdigit():  # "ID missing", in place of "ID TYPE SIZE".
        return _Answer()
    size = int(fields[2])
    if question == "info":
        return _Answer(size)
    content = cat_file.answers.read(size)
    ends_properly = cat_file.answers.read(1) == b"\n"
    return _Answer(size, content) if ends_properly else None


class Objects:
    """The object database through plumbing. Writes are held in memory until `flush`."""

    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self._pending: dict[str, tuple[ObjectType, bytes]] = {}
        self._cat_files: dict[str, Conversation] = {}  # By the option that each was started with.
        self._has_batch_command = True

    def close(self) -> None:
        self._pending.clear()
        while self._cat_files:
            self._cat_files.popitem()[1].close()
        if "filters" in vars(self):
            vars(self).pop("filters").close()

    @cached_property
    def filters(self) -> Filters:
        """What turns these blobs into files of the work tree."""
        return Filters(self)

    # Reading

    def read(self, oid: str) -> bytes | None:
        """Return an object's content, or None when it is missing or damaged."""
        if oid in self._pending:
            return self._pending[oid][1]
        return self._read_stored(oid)

    def read_at(self, commit: str, path: str) -> bytes | None:
        """Return a file of a commit as it is stored, or None when it is missing."""
        return None if "\n" in path else self._ask("contents", f"{commit}:{path}").content

    def size(self, oid: str) -> int | None:
        """Return a stored object's size, or None when it is missing or damaged."""
        return self._ask("info", oid).size

    def read_all(self, oids: Sequence[str], limit: int | None = None) -> Iterator[bytes | int | None]:
        """Yield what `read` would return for each stored object. For one above the limit, yield its size instead."""
        few = len(oids) < _STREAM_FROM
        if limit is None:
            yield from map(self.read, oids) if few else self._stream_contents(oids)
            return
        sizes = [self.size(oid) for oid in oids] if few else self._sizes(oids)
        fits = [size is not None and size <= limit for size in sizes]
        wanted = [oid for oid, fitting in zip(oids, fits, strict=True) if fitting]
        contents = map(self.read, wanted) if few else self._stream_contents(wanted)
        for size, fitting in zip(sizes, fits, strict=True):
            yield next(contents) if fitting else size

    def _read_stored(self, oid: str) -> bytes | None:
        return self._ask("contents", oid).content

    def _ask(self, question: _Question, oid: str) -> _Answer:
        """Put one question to a `git cat-file` that stays running for the next."""
        mode, line = (_BATCH_COMMAND, f"{question} {oid}") if self._has_batch_command else (_MODES[question], oid)
        if mode not in self._cat_files:
            self._cat_files[mode] = self.repo.git.converse("cat-file", mode)
        cat_file = self._cat_files[mode]
        answer = None
        try:
            cat_file.ask(os.fsencode(f"{line}\n"))
            answer = _read_answer(cat_file, question)
        finally:
            if answer is None:  # Git has ended, or we were interrupted halfway through its answer.
                self._cat_files.pop(mode).close()
        if mode == _BATCH_COMMAND and cat_file.exit_code == BAD_USAGE:
            self._has_batch_command = False
            return self._ask(question, oid)
        return answer or _Answer()

    def _sizes(self, oids: Sequence[str]) -> list[int | None]:
        listed = self.repo.git.attempt("cat-file", "--batch-check=%(objectsize)", "--buffer", stdin=as_lines(oids))
        lines = listed.out.split(b"\n")[:-1]
        if len(lines) < len(oids):  # Git gave up on a damaged one.
            return [answer.size for answer in self._stream("info", oids)]
        return [int(line) if line.isdigit() else None for line in lines]

    def _stream_contents(self, oids: Sequence[str]) -> Iterator[bytes | None]:
        return (answer.content for answer in self._stream("contents", oids))

    def _stream(self, question: _Question, oids: Sequence[str]) -> Iterator[_Answer]:
        """Yield the answer for each object, with git working ahead. It is started again whenever it gives up."""
        done = 0
        while done < len(oids):
            with contextlib.closing(self.repo.git.converse("cat-file", _MODES[question], "--buffer")) as cat_file:
                cat_file.ask_all(as_lines(oids[done:]))
                while done < len(oids) and (answer := _read_answer(cat_file, question)) is not None:
                    done += 1
                    yield answer
            if done < len(oids):  # What it had read before the damage may have been lost in its buffer.
                yield self._ask(question, oids[done])
                done += 1

    # Writing

    def write(self, kind: ObjectType, data: bytes) -> str:
        """Hold an object until `flush`, and return its id."""
        oid = object_id(self.repo.hash_name, kind, data)
        self._pending[oid] = (kind, data)
        return oid

    def flush(self) -> None:
        """Put what was written on disk, durably."""
        pending = list(self._pending.values())
        self._pending = {}
        if len(pending) >= _PACK_FROM:
            self.repo.git.run(*DURABLE, "index-pack", "--stdin", stdin=self._as_pack(pending))
        elif pending:
            self._write_loose(pending)

    def _write_loose(self, objects: list[tuple[ObjectType, bytes]]) -> None:
        self.repo.git.run(*DURABLE, "unpack-objects", "-q", stdin=self._as_pack(objects))

    def _as_pack(self, objects: list[tuple[ObjectType, bytes]]) -> bytes:
        """Return the objects in git's pack format, version 2, without deltas."""
        import zlib

        pack = bytearray(b"PACK\0\0\0\2" + len(objects).to_bytes(4, "big"))
        for kind, data in objects:
            pack += _pack_header(kind, len(data))
            pack += zlib.compress(data)
        return bytes(pack + hashlib.new(self.repo.hash_name, pack).digest())


def _pack_header(kind: ObjectType, size: int) -> bytearray:
    """Return an object's header in a pack.

    Its first byte has the type and the four lowest bits of the size. Each further byte has seven more bits.
    The top bit of a byte says that another follows.
    """
    header = bytearray([_TYPE_NUMBERS[kind] << 4 | size & 0x0F])
    size >>= 4
    while size:
        header[-1] |= 0x80
        header.append(size & 0x7F)
        size >>= 7
    return header


class Pygit2Objects(Objects):
    """The same, but in this process once `after` objects have been asked for singly.

    It opens the objects folder alone, which works beside reftable too.
    """

    def __init__(self, repo: Repo, after: int = 0) -> None:
        super().__init__(repo)
        self._calls_until_loaded = after

    def _use_pygit2(self) -> bool:
        """Count one call, and return whether pygit2 should serve it."""
        self._calls_until_loaded -= 1
        return self._calls_until_loaded < 0 and self._is_supported

    @cached_property
    def _is_supported(self) -> bool:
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
        if not self._use_pygit2():
            return super().size(oid)
        odb = self._odb
        try:
            return int(odb.read_header(oid)[1])
        except Exception:  # pygit2 maps libgit2's failures to half a dozen unrelated types.
            return None

    def _read_stored(self, oid: str) -> bytes | None:
        if not self._use_pygit2():
            return super()._read_stored(oid)
        odb = self._odb
        try:
            return bytes(odb.read(oid)[1])
        except Exception:
            return None

    def _write_loose(self, objects: list[tuple[ObjectType, bytes]]) -> None:
        if not self._use_pygit2():
            super()._write_loose(objects)
            return
        odb = self._odb
        try:
            for kind, data in objects:
                odb.write(_TYPE_NUMBERS[kind], data)
        except Exception as error:
            raise GitError(f"Cannot write to the repository: {error}") from error


def open_objects(repo: Repo) -> Objects:
    """Return a repository's object database. It costs nothing until it is used, and must be closed."""
    return Pygit2Objects(repo, _IN_PROCESS_FROM)
