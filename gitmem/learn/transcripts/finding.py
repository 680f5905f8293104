"""Where clients keep their transcripts."""

from __future__ import annotations

import contextlib
import glob
import hashlib
import os
import re
from collections.abc import Callable, Iterator
from functools import partial

from gitmem.errors import GitmemError
from gitmem.learn.transcripts.clients import opencode
from gitmem.learn.transcripts.recorder import local_path
from gitmem.learn.transcripts.shapes import parsed, string

_HEAD = 128 * 1024
_CLAUDE_NAME = 200  # Longer names of folders are cut, and end in a hash.
_SUBAGENT = re.compile(r'"isSidechain":\s*true|"kind":\s*"subagent"|"source":\s*\{\s*"subagent"')

# A file, and how to learn the folder in which its session was held.
_Candidate = tuple[str, Callable[[], str]]


def latest(root: str) -> str | None:
    """What to give `read` for the newest session that was held in this worktree."""
    root = os.path.realpath(root)
    dated: list[tuple[float, str, Callable[[], str]]] = []
    for path, folder in _files(root):
        with contextlib.suppress(OSError):
            if os.path.isfile(path) and os.path.getsize(path):
                dated.append((os.path.getmtime(path), path, folder))
    with contextlib.suppress(GitmemError):
        dated += [(time, source, partial(str, folder)) for time, source, folder in opencode.sessions()]
    for _, source, folder in sorted(dated, key=lambda found: found[:2], reverse=True):
        if _belongs(folder(), root) and not _SUBAGENT.search(_head(source).partition("\n")[0]):
            return source
    return None


def _files(root: str) -> Iterator[_Candidate]:
    projects = _home("CLAUDE_CONFIG_DIR", "~/.claude")
    project = re.sub(r"[^A-Za-z0-9]", "-", root)
    for path in _glob(projects, f"projects/{project[:_CLAUDE_NAME]}*/*.jsonl"):
        yield path, partial(_named, path, "cwd", root if os.path.dirname(path).endswith(f"/{project}") else "")
    for path in (
        *_glob(_home("CODEX_HOME", "~/.codex"), "sessions/*/*/*/rollout-*.jsonl"),
        *_glob(_home("COPILOT_HOME", "~/.copilot"), "session-state/*/events.jsonl"),
    ):
        yield path, partial(_named, path, "cwd")
    for path in _glob(_home("GEMINI_CLI_HOME", "~"), ".gemini/tmp/*/chats/session-*.json*"):
        yield path, partial(_gemini_folder, _above(path, 2), root)
    for settings in (_home("XDG_CONFIG_HOME", "~/.config"), os.path.expanduser("~/Library/Application Support")):
        for path in _glob(settings, "Code*/User/workspaceStorage/*/GitHub.copilot-chat/transcripts/*.jsonl"):
            yield path, partial(_named, os.path.join(_above(path, 3), "workspace.json"), "folder")
    for folder in _glob(os.path.expanduser("~/.cursor/projects"), f"{_slug(root)}*"):
        for path in (*_glob(folder, "agent-transcripts/*/*.jsonl"), *_glob(folder, "agent-transcripts/*.jsonl")):
            yield path, partial(_unslug, os.path.basename(folder), root)
    for path in _glob(os.path.expanduser("~/.windsurf/transcripts"), "*.jsonl"):
        yield path, partial(_windsurf_folder, path)
    history = os.path.join(root, _home("AIDER_CHAT_HISTORY_FILE", ".aider.chat.history.md"))
    yield history, partial(os.path.dirname, history)


def _belongs(folder: str, root: str) -> bool:
    """Another worktree may lie inside this one, and a folder that is gone may have been one."""
    if not os.path.isabs(folder) or not os.path.isdir(folder):
        return False
    folder = os.path.realpath(folder)
    while folder not in (root, "/") and not os.path.lexists(os.path.join(folder, ".git")):
        folder = os.path.dirname(folder)
    return folder == root


def _home(variable: str, default: str) -> str:
    return os.path.expanduser(os.environ.get(variable) or default)


def _glob(folder: str, pattern: str) -> list[str]:
    return glob.glob(os.path.join(glob.escape(folder), pattern))


def _above(path: str, levels: int) -> str:
    return path.rsplit("/", levels)[0]


def _head(path: str) -> str:
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read(_HEAD)
    except OSError:
        return ""


def _named(path: str, key: str, default: str = "") -> str:
    """The first path under this key near the start of a JSON file, whose first record may be too long to parse."""
    found = re.search(rf'"{key}"\s*:\s*("(?:[^"\\]|\\.){{1,4096}}")', _head(path))
    return local_path(string(parsed(found[1]))) if found else default


def _gemini_folder(project: str, root: str) -> str:
    """Older versions name the project by the hash of its folder."""
    hashed = os.path.basename(project) == hashlib.sha256(os.fsencode(root)).hexdigest()
    return root if hashed else _head(os.path.join(project, ".project_root")).strip()


def _windsurf_folder(path: str) -> str:
    """Its transcripts name no folder, so the first file that was opened stands for it."""
    return os.path.dirname(_named(path, "path"))


def _slug(folder: str) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "-", folder).strip("-")


def _unslug(slug: str, folder: str) -> str:
    """The folder, at or below this one, that Cursor would give this name."""
    if slug == _slug(folder):
        return folder
    below = (
        path for path in _glob(folder, "*") if f"{slug}-".startswith(f"{_slug(path)}-") and not os.path.islink(path)
    )
    return next(filter(None, (_unslug(slug, path) for path in below)), "")
