"""Making an edit in a file and undoing it, byte for byte."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import shutil
from collections.abc import Callable
from pathlib import Path

from gitmem.agents.setup.edits import Edit
from gitmem.results.agents import FileAction
from gitmem.util import limits

_MARKED = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be", "utf-8")


def _recode(data: bytes, change: Callable[[str], str]) -> bytes:
    """Change the text, keeping its encoding and any byte order mark."""
    marked = next((name for name in _MARKED if data.startswith("\ufeff".encode(name))), None)
    encoding = marked or json.detect_encoding(data)
    errors = "surrogateescape" if encoding == "utf-8" else "strict"
    text = change(data.decode(encoding, errors).removeprefix("\ufeff"))
    return (f"\ufeff{text}" if marked and text else text).encode(encoding, errors)


def _locate(root: Path, edit: Edit) -> Path:
    """A link in a cloned repository must not lead us to write elsewhere."""
    path = Path(os.path.realpath(root / edit.path))
    if not path.is_relative_to(root) or ".git" in path.relative_to(root).parts:
        raise ValueError("it is a link that leads out of the work tree")
    return path


def _read(path: Path) -> bytes | None:
    try:
        return limits.AGENT_SETTINGS.read_path(path, path.name)
    except FileNotFoundError:
        return None


def _write(path: Path, data: bytes, mode: int = 0o666) -> None:
    if path.exists() and not os.access(path, os.W_OK):
        raise ValueError("it is read-only")
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.gitmem-{os.getpid()}")
    try:
        draft.touch(mode, exist_ok=False)
        with contextlib.suppress(FileNotFoundError):
            shutil.copymode(path, draft)
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def compare(root: Path, edit: Edit) -> tuple[bool, bool]:
    """Whether the file holds any of the edit, and whether it holds all."""
    data = _read(_locate(root, edit)) or b""
    whole = _recode(data, edit.add) == data
    return whole or _recode(data, edit.remove) != data, whole


class Files:
    """Removal edits the text too, so that it works in any clone and keeps the user's later changes.

    That cannot tell an empty file, folder or section of the user's from one of ours. For those cases alone, the
    original is noted in the worktree's git folder.
    """

    def __init__(self, root: Path, git_dir: str, *, dry_run: bool) -> None:
        self._root = root
        self._notes = Path(git_dir, "gitmem", "setup")
        self._dry_run = dry_run

    def add(self, edit: Edit) -> FileAction | None:
        """What was done to the file, if anything."""
        path = _locate(self._root, edit)
        before = _read(path)
        after = _recode(before or b"", edit.add)
        if after == before:
            return None
        bare = _recode(after, edit.remove)
        if not self._dry_run:
            if before is not None and (not before or before != bare) and not compare(self._root, edit)[0]:
                _write(self._note(path, bare), before, 0o600)
            folder = next(parent for parent in path.parents if parent.exists())
            if not any(folder.iterdir()):
                _write(self._note(folder), b"")
            _write(path, after)
        return "created" if before is None else "changed"

    def remove(self, edit: Edit) -> FileAction | None:
        path = _locate(self._root, edit)
        before = _read(path)
        if before is None or (bare := _recode(before, edit.remove)) == before:
            return None
        note = self._note(path, bare)
        original = _read(note)
        deleting = original is None and not bare
        if not self._dry_run:
            self._delete(path) if deleting else _write(path, bare if original is None else original)
            note.unlink(missing_ok=True)
        return "deleted" if deleting else "changed"

    def _delete(self, path: Path) -> None:
        path.unlink()
        for folder in path.parents:
            if any(folder.iterdir()):
                return
            if self._note(folder).exists():
                self._note(folder).unlink()
                return
            folder.rmdir()

    def _note(self, path: Path, bare: bytes = b"") -> Path:
        """Named by the content too, so that a note lapses when the user changes the file."""
        return self._notes / hashlib.sha256(os.fsencode(path.relative_to(self._root)) + b"\0" + bare).hexdigest()
