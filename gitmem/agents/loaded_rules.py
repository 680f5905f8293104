"""What a client puts in front of its model by itself, and so need not be told again."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from gitmem.errors import InvalidInputError
from gitmem.util.paths import folders_of
from gitmem.util.textfiles import decode

# Files that are loaded from the root and from the folders above a file that is read. Of `A|B`, the first that exists.
_NESTED = {
    "claude": ("CLAUDE.md|AGENTS.md", "CLAUDE.local.md"),
    "gemini": ("GEMINI.md",),
    "copilot": ("AGENTS.md", "CLAUDE.md", "GEMINI.md"),
    "opencode": ("AGENTS.md|CLAUDE.md",),
    "cursor": ("AGENTS.md",),
    "windsurf": ("AGENTS.md",),
}
# Files and folders that are loaded from the root only. A rule with globs is loaded when we would serve it too.
_ROOTED = {
    "claude": (".claude/CLAUDE.md", ".claude/rules"),
    "codex": ("AGENTS.override.md|AGENTS.md",),
    "copilot": (".github/copilot-instructions.md", ".github/instructions", ".claude/rules"),
    "cursor": (".cursorrules", ".cursor/rules"),
    "windsurf": (".windsurfrules", ".windsurf/rules", ".devin/rules"),
}
_FOLLOW_IMPORTS = ("claude", "gemini", "copilot")
_MAX_FILES = 200
_MAX_BYTES = 256 * 1024
_SHORTEST = 3  # Words. Less than that is found in any long file.


def plain_words(text: str) -> str:
    """Words alone, since an imported rule has lost its Markdown."""
    without_links = re.sub(r"\]\([^)\s\]]*\)", "", text)
    return " ".join(["", *re.findall(r"[^\W_]+", without_links.lower()), ""])


class Loaded:
    def __init__(self, client: str, root: str, paths: Sequence[str]) -> None:
        self._client = client
        self._root = root
        self._folders = dict.fromkeys(["", *(folder for path in paths for folder in folders_of(path))])

    def has(self, text: str) -> bool:
        words = plain_words(text) if self._text else ""
        return len(words.split()) >= _SHORTEST and words in self._text

    @cached_property
    def _text(self) -> str:
        waiting = list(self._files())
        read: dict[str, str] = {}
        while waiting and len(read) < _MAX_FILES:
            if (path := os.path.normpath(waiting.pop())) not in read:
                read[path] = content = _read(path)
                follows = self._client in _FOLLOW_IMPORTS and "@" in content
                imports = re.findall(r"(?<!\S)@([\w./~-]+\w)", content) if follows else []
                waiting += [os.path.join(os.path.dirname(path), os.path.expanduser(name)) for name in imports]
        return "".join(map(plain_words, filter(None, read.values())))

    def _files(self) -> Iterator[str]:
        named = [(folder, names) for folder in self._folders for names in _NESTED.get(self._client, ())]
        for folder, names in named + [("", names) for names in _ROOTED.get(self._client, ())]:
            candidates = (os.path.join(self._root, folder, name) for name in names.split("|"))
            if path := next(filter(os.path.exists, candidates), None):
                inside = (os.path.join(parent, name) for parent, _, files in os.walk(path) for name in files)
                yield from inside if os.path.isdir(path) else [path]
        if self._client == "claude":
            home = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
            project = "".join(letter if letter.isascii() and letter.isalnum() else "-" for letter in self._root)
            yield from (os.path.join(home, "CLAUDE.md"), os.path.join(home, "projects", project, "memory", "MEMORY.md"))


def _read(path: str) -> str:
    if not os.path.isfile(path) or os.path.getsize(path) > _MAX_BYTES:
        return ""
    try:
        with open(path, "rb") as file:
            return re.sub(r"(?s)<!--.*?-->|(<!--.*)", r" \1", decode(file.read(), path))
    except (OSError, InvalidInputError):
        return ""
