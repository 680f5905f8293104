"""The attributes by which git makes a file in the work tree differ from its blob."""

from __future__ import annotations

import contextlib
import os
import re
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from gitmem.git import rule_files
from gitmem.git.process import Git
from gitmem.util.process import Conversation

if TYPE_CHECKING:
    from gitmem.git.objects import Objects

_NAMES = ("filter", "working-tree-encoding", "ident")
_CONVERTING = rb"\s(?:filter=|working-tree-encoding=|ident\b)"
NO_VALUE = ("unspecified", "unset", "")

_RuleFiles = tuple[tuple[str, bytes], ...]  # The path and the content of each.


class Attributes(NamedTuple):
    filter: str = ""
    encoding: str = ""
    ident: str = ""


class AttributeReader:
    """Asks git for attributes, but only where some file of attributes names one that converts. It must be closed."""

    def __init__(self, objects: Objects) -> None:
        self._repo = objects.repo
        self._read = cache(rule_files.read)
        self._read_at = cache(objects.read_at)
        self._stand_ins: dict[_RuleFiles, Git] = {}
        self._conversations: dict[Git, Conversation] = {}
        self._cleanup = contextlib.ExitStack()

    def close(self) -> None:
        self._cleanup.close()

    def mention(self, pattern: bytes, path: str) -> bool:
        """Return whether a pattern stands in any of the files that give a path its attributes in the work tree."""
        return any(re.search(pattern, self._read(name)) for name in rule_files.attribute_files(self._repo, path))

    def of(self, path: str) -> Attributes:
        """Return a path's attributes in the work tree."""
        return self._ask(self._repo.git, path) if self.mention(_CONVERTING, path) else Attributes()

    def at(self, commit: str, path: str) -> tuple[Attributes, Git]:
        """Return a path's attributes in a commit, and a git that applies them."""
        names = rule_files.in_tree(path, ".gitattributes")
        then = tuple((name, content) for name in names if (content := self._read_at(commit, name)))
        now = tuple((name, content) for name in names if (content := self._read(f"{self._repo.root}/{name}")))
        if then != now and any(b"filter" in content for _, content in (*then, *now)):
            with contextlib.suppress(OSError):
                git = self._stand_in(then)
                attributes = self._ask(git, path)
                if attributes.filter != self.of(path).filter:  # Else the real work tree, which may hold the program.
                    return attributes, git
        return self.of(path), self._repo.git

    def _stand_in(self, files: _RuleFiles) -> Git:
        """Return a git whose work tree holds only these files. Before 2.40, git takes none from a commit."""
        if files not in self._stand_ins:
            import tempfile

            root = self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="gitmem-"))
            for name, content in files:
                if ".." not in name.split("/"):
                    os.makedirs(os.path.dirname(f"{root}/{name}"), exist_ok=True)
                    with open(f"{root}/{name}", "wb") as file:
                        file.write(content)
            # With the real index, git would take from there the files that are missing here.
            places = {"GIT_DIR": self._repo.git_dir, "GIT_WORK_TREE": root, "GIT_INDEX_FILE": f"{root}/.index"}
            self._stand_ins[files] = Git(root, self._repo.git.env | places)
        return self._stand_ins[files]

    def _ask(self, git: Git, path: str) -> Attributes:
        """Put a path to a `git check-attr` that stays running for the next."""
        if git not in self._conversations:
            flushing = Git(git.cwd, git.env | {"GIT_FLUSH": "1"})
            self._conversations[git] = flushing.converse("check-attr", "--stdin", "-z", *_NAMES)
            self._cleanup.callback(self._conversations[git].close)
        check_attr = self._conversations[git]
        check_attr.ask(os.fsencode(path) + b"\0")
        answer = b""
        while answer.count(b"\0") < 3 * len(_NAMES):  # For each: the path, the name and the value.
            byte = check_attr.answers.read(1)
            if not byte:
                return Attributes()
            answer += byte
        values = os.fsdecode(answer).split("\0")[2::3]
        return Attributes(*("" if value in NO_VALUE else value for value in values))
