"""The branches of a clone: which is the default, and which local one is the very branch a record was made on."""

from __future__ import annotations

import os
from functools import cached_property

from gitmem.git import history
from gitmem.git.history import Move
from gitmem.git.repo import Repo
from gitmem.model.codec import digest
from gitmem.store.layout import BRANCH

# Git drops a branch's config when the branch is deleted and moves it when it is renamed, so a mark kept there
# tells a branch from a later one of the same name.
_MARK = "branch.{}.gitmem"


class Branches:
    def __init__(self, repo: Repo, configured: str | None) -> None:
        self.repo = repo
        self._configured = configured
        self._reflogs: dict[str, list[Move]] = {}

    @cached_property
    def tips(self) -> dict[str, tuple[str, str]]:
        """For each local and remote branch's ref, its short name and its commit."""
        prefixes = ("refs/heads/", *(f"refs/remotes/{remote}/" for remote in self.repo.remotes))
        return {
            name: (name.removeprefix(prefix), ref.oid)
            for name, ref in self.repo.refs.items()
            for prefix in prefixes
            if name.startswith(prefix) and not ref.target and ref.tree and name != prefix + BRANCH
        }

    @cached_property
    def default(self) -> str | None:
        """The configured one, else a remote's HEAD, `main`, `master`, or the only branch there is."""
        if self._configured:
            return self._configured
        repo, names = self.repo, {name for name, _ in self.tips.values()}
        for remote in sorted(repo.remotes, key=lambda name: name != "origin"):
            head = repo.refs.get(f"refs/remotes/{remote}/HEAD")
            if head and head.target in self.tips:
                return self.tips[head.target][0]
        for name in ("main", "master", repo.setting("init.defaultbranch"), "trunk"):
            if name in names:
                return name
        alone = len(names) <= 1 and not any(ref.startswith("refs/remotes/") for ref in self.tips)
        return next(iter(names), repo.branch) if alone else None

    @property
    def unknown_default(self) -> bool:
        """Whether the setting looks mistyped. A shallow clone may well lack the branch."""
        return bool(self._configured and self.tips and not self.trunks() and not self.repo.shallow)

    def trunks(self, under: str = "refs/") -> list[str]:
        """The commits of the default branch, here and on the remotes."""
        return sorted({oid for ref, (name, oid) in self.tips.items() if name == self.default and ref.startswith(under)})

    def base(self, commit: str) -> str | None:
        return history.merge_base(self.repo, commit, self.trunks())

    def reflog(self, ref: str) -> list[Move]:
        if ref not in self._reflogs:
            self._reflogs[ref] = history.reflog(self.repo, ref)
        return self._reflogs[ref]

    def birth(self, branch: str) -> Move | None:
        """When the branch was created, or last started over with `switch -C`."""
        return next(
            (m for m in reversed(self.reflog(f"refs/heads/{branch}")) if m.message.startswith("branch: ")), None
        )

    def fork(self, branch: str | None, commit: str, base: str | None) -> str | None:
        """Where a branch's own work begins: at `base`, or later if it was stacked on another branch."""
        birth = self.birth(branch) if branch else None
        if birth is None or birth.oid == base or birth.message.endswith(f"/{branch}"):
            return base
        others = [oid for name, oid in self.tips.values() if name != branch]
        stacked = history.reachable(self.repo, [birth.oid], others) and history.reachable(
            self.repo, [birth.oid], [commit]
        )
        return birth.oid if stacked and (base is None or history.reachable(self.repo, [base], [birth.oid])) else base

    @cached_property
    def marks(self) -> dict[str, str]:
        """The mark of each local branch that has one."""
        local = (name for ref, (name, _) in self.tips.items() if ref.startswith("refs/heads/"))
        return {name: mark for name in local if (mark := self.repo.setting(_MARK.format(name)))}

    def marked(self, line: str | None) -> list[str]:
        return [name for name, mark in self.marks.items() if mark == line and self._unbroken(name, mark)]

    def _unbroken(self, branch: str, mark: str) -> bool:
        birth = self.birth(branch)
        return birth is None or mark.endswith(move_key(birth))

    def mark(self, branch: str) -> str:
        """The branch's mark, which is made on first use. The caller holds the store lock."""
        self.repo.reload_config()
        mark = self.repo.setting(_MARK.format(branch))
        if mark is None or not self._unbroken(branch, mark):
            birth = self.birth(branch)
            mark = os.urandom(6).hex() + (move_key(birth) if birth else "")
            self.repo.configure(_MARK.format(branch), mark)
        self.marks[branch] = mark
        return mark

    def unmark_all(self) -> None:
        for branch in self.marks:
            self.repo.configure("--unset-all", _MARK.format(branch))

    def clone_id(self, *, create: bool = False) -> str | None:
        """A random name for this clone. The caller holds the store lock to create it."""
        path = os.path.join(self.repo.state_dir, "clone")
        try:
            with open(path, errors="replace") as file:
                known = file.read().strip()
        except OSError:
            known = ""
        if create and not known:
            with open(path, "w") as file:
                file.write(known := os.urandom(8).hex())
        return known or None


def move_key(move: Move) -> str:
    return digest(os.fsencode(" ".join(move)), 4)
