"""Making an edit in a settings file and undoing it, byte for byte."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from gitmem.agents.setup import edits
from gitmem.clients.settings import Edit
from gitmem.errors import InvalidInputError
from gitmem.results.agents import FileAction
from gitmem.util import limits, textfiles

# A file cannot take the edit; is too large or not text; or cannot be read or written.
FILE_ERRORS = (ValueError, InvalidInputError, OSError)

# How much of an edit a file holds.
Presence = Literal["none", "part", "all"]


class SettingsFiles:
    """Edits the settings files of one worktree. A file that cannot be edited raises one of `FILE_ERRORS`.

    Removal edits the text too, so that it works in any clone and keeps the user's later changes.
    That cannot tell an empty file, folder or section of the user's from one of ours. For those cases alone, the
    original is backed up in the worktree's git folder.
    """

    def __init__(self, root: Path, git_dir: str, *, dry_run: bool) -> None:
        self._root = root
        self._backups = Path(git_dir, "gitmem", "setup")
        self._dry_run = dry_run

    def add(self, edit: Edit) -> FileAction | None:
        """Make an edit, and return what was done to the file, if anything."""
        path = _locate(self._root, edit)
        before = _read(path)
        after = _apply(edits.add, edit, before or b"")
        if after == before:
            return None
        after_removal = _apply(edits.remove, edit, after)
        if not self._dry_run:
            if before is not None:
                self._back_up_file(edit, path, before, after_removal)
            self._back_up_empty_folder(path)
            _write(path, after)
        return "created" if before is None else "changed"

    def remove(self, edit: Edit) -> FileAction | None:
        """Undo an edit, and return what was done to the file, if anything."""
        path = _locate(self._root, edit)
        before = _read(path)
        if before is None:
            return None
        after = _apply(edits.remove, edit, before)
        if after == before:
            return None
        backup = self._backup_path(path, after)
        restored = _read(backup)
        if restored is None and after:
            restored = after
        if not self._dry_run:
            if restored is None:
                self._delete(path)
            else:
                _write(path, restored)
            backup.unlink(missing_ok=True)
        return "deleted" if restored is None else "changed"

    def _back_up_file(self, edit: Edit, path: Path, original: bytes, after_removal: bytes) -> None:
        """Keep the user's file if removal would not give it back: it would differ, or be deleted for being empty."""
        comes_back = bool(original) and original == after_removal
        if not comes_back and presence(self._root, edit) == "none":
            _write(self._backup_path(path, after_removal), original, mode=0o600)

    def _back_up_empty_folder(self, path: Path) -> None:
        """Note that the nearest folder above a path is the user's, if it is empty and so would be deleted later."""
        folder = next(parent for parent in path.parents if parent.exists())
        if not any(folder.iterdir()):
            _write(self._backup_path(folder), b"")

    def _delete(self, path: Path) -> None:
        """Delete a file, and the folders that were made for it."""
        path.unlink()
        for folder in path.parents:
            if any(folder.iterdir()):
                return
            backup = self._backup_path(folder)
            if backup.exists():
                backup.unlink()
                return
            folder.rmdir()

    def _backup_path(self, path: Path, after_removal: bytes = b"") -> Path:
        """Return where a backup is kept. Its name depends on the content, so it lapses when the user edits the file."""
        identity = os.fsencode(path.relative_to(self._root)) + b"\0" + after_removal
        return self._backups / hashlib.sha256(identity).hexdigest()


def presence(root: Path, edit: Edit) -> Presence:
    """Return how much of an edit its file holds."""
    data = _read(_locate(root, edit)) or b""
    if _apply(edits.add, edit, data) == data:
        return "all"
    if _apply(edits.remove, edit, data) != data:
        return "part"
    return "none"


def _apply(change: Callable[[Edit, str], str], edit: Edit, data: bytes) -> bytes:
    """Return a file's bytes after a change to its text, in the same encoding. With no text left, there are none."""
    text = change(edit, textfiles.decode_for_editing(data, os.path.basename(edit.path)))
    if not text:
        return b""
    return textfiles.encode_like(text, data)


def _locate(root: Path, edit: Edit) -> Path:
    """Return the real path of an edit's file. A link in a cloned repository must not lead us to write elsewhere."""
    path = Path(os.path.realpath(root / edit.path))
    if not path.is_relative_to(root) or ".git" in path.relative_to(root).parts:
        raise ValueError("it is a link that leads out of the work tree")
    return path


def _read(path: Path) -> bytes | None:
    try:
        return limits.AGENT_SETTINGS.read_path(path, path.name)
    except FileNotFoundError:
        return None


def _write(path: Path, data: bytes, mode: int | None = None) -> None:
    if path.exists() and not os.access(path, os.W_OK):
        raise ValueError("it is read-only")
    path.parent.mkdir(parents=True, exist_ok=True)
    textfiles.write_atomically(path, data, mode=mode)
