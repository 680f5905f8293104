"""The branches of a clone: which is the default, and which local one is the very branch that a record was made on."""

import os
from functools import cached_property
from typing import NamedTuple

from gitmem.branches.ancestry import Ancestry
from gitmem.branches.patience import Patience
from gitmem.cache.result_cache import ResultCache
from gitmem.git import reflogs
from gitmem.git.reflogs import ReflogEntry
from gitmem.git.repo import Repo
from gitmem.model.codec import digest
from gitmem.model.records import Origin
from gitmem.store.layout import BRANCH
from gitmem.util.textfiles import write_atomically

LOCAL = "refs/heads/"
REMOTE = "refs/remotes/"

_NO_CREATION = "-"  # The mark of a branch whose reflog does not tell when it was created.


class Branch(NamedTuple):
    name: str  # Without its remote: `fix`, for both `fix` and `origin/fix`.
    tip: str


class Branches:
    """`configured_default` is the `default-branch` setting."""

    def __init__(self, repo: Repo, configured_default: str | None, cache: ResultCache, patience: Patience) -> None:
        self.repo = repo
        self.ancestry = Ancestry(repo, cache, patience, self.tips)
        self._configured_default = configured_default
        self._reflogs: dict[str, list[ReflogEntry]] = {}

    @cached_property
    def by_ref(self) -> dict[str, Branch]:
        """Every local and remote-tracking branch, by its full ref. The branch that carries memory is left out."""
        prefixes = (LOCAL, *(f"{REMOTE}{remote}/" for remote in self._remotes))
        found = {}
        for name, ref in self.repo.refs.items():
            if ref.target or not ref.tree:
                continue
            for prefix in prefixes:
                if name.startswith(prefix) and name != prefix + BRANCH:
                    found[name] = Branch(name.removeprefix(prefix), ref.oid)
        return found

    def under(self, prefix: str) -> list[Branch]:
        """Return the branches whose refs begin with a prefix, such as `refs/remotes/origin/`."""
        return [branch for ref, branch in self.by_ref.items() if ref.startswith(prefix)]

    def tips(self, prefix: str = "refs/") -> set[str]:
        """Return the commits of all branches, or of those whose refs begin with a prefix."""
        return {branch.tip for branch in self.under(prefix)}

    def tips_named(self, name: str) -> set[str]:
        """Return the commits of the local branch and the remote-tracking ones that have a name."""
        refs = (LOCAL + name, *(f"{REMOTE}{remote}/{name}" for remote in self._remotes))
        return {self.by_ref[ref].tip for ref in refs if ref in self.by_ref}

    @cached_property
    def _remotes(self) -> list[str]:
        return self.repo.remotes

    # The default branch

    @cached_property
    def default(self) -> str | None:
        """The default branch's name: the configured one, else a remote's HEAD, a usual name, or the only branch."""
        if self._configured_default:
            return self._configured_default
        repo = self.repo
        for remote in sorted(repo.remotes, key=lambda name: name != "origin"):
            head = repo.refs.get(f"{REMOTE}{remote}/HEAD")
            if head and head.target in self.by_ref:
                return self.by_ref[head.target].name
        names = {branch.name for branch in self.by_ref.values()}
        for name in ("main", "master", repo.setting("init.defaultbranch"), "trunk"):
            if name in names:
                return name
        if len(names) <= 1 and not self.under(REMOTE):
            return next(iter(names), repo.branch)
        return None

    @property
    def default_looks_mistyped(self) -> bool:
        """Whether the setting names a branch that is not here. A shallow clone may well lack it."""
        return bool(self._configured_default and self.by_ref and not self.default_tips() and not self.repo.shallow)

    def default_tips(self, prefix: str = "refs/") -> list[str]:
        """Return the commits of the default branch: that of `main`, of `origin/main`, and so on."""
        return sorted({self.by_ref[ref].tip for ref in self.default_refs if ref.startswith(prefix)})

    @cached_property
    def default_refs(self) -> list[str]:
        """The full refs of the default branch."""
        return [ref for ref, branch in self.by_ref.items() if branch.name == self.default]

    def base(self, commit: str) -> str | None:
        """Return the merge base of a commit with the default branch."""
        return self.ancestry.merge_base(commit, self.default_tips())

    # Where a branch began

    def reflog(self, ref: str) -> list[ReflogEntry]:
        """Return a ref's reflog, oldest first."""
        if ref not in self._reflogs:
            self._reflogs[ref] = reflogs.read(self.repo, ref)
        return self._reflogs[ref]

    def creation(self, branch: str) -> ReflogEntry | None:
        """Return the reflog entry with which a branch was created, or last started over with `git switch -C`."""
        newest_first = reversed(self.reflog(LOCAL + branch))
        return next((entry for entry in newest_first if entry.message.startswith("branch: ")), None)

    def fork_point(self, branch: str | None, tip: str, base: str | None) -> str | None:
        """Return the commit after which a branch's own work begins.

        That is usually `base`, its merge base with the default branch. But if `part-2` was started from `part-1`,
        its own work begins at the commit of `part-1` where it was created.
        """
        created = self.creation(branch) if branch else None
        if created is None or created.oid == base:
            return base
        if created.message.endswith(f"/{branch}"):  # "Created from origin/fix": it only continues that branch.
            return base
        other_tips = [other.tip for other in self.by_ref.values() if other.name != branch]
        is_stacked = (
            self.ancestry.contains(created.oid, tip)
            and (base is None or self.ancestry.contains(base, created.oid))
            and self.ancestry.contains(created.oid, *other_tips)
        )
        return created.oid if is_stacked else base

    # Telling branches of one name apart

    def mark(self, branch: str) -> str:
        """Return what tells a branch from a later one of its name: the key of the reflog entry that created it."""
        created = self.creation(branch)
        return entry_key(created) if created else _NO_CREATION

    def made_on(self, origin: Origin) -> list[str]:
        """Return the branch on which this clone made a record, under its present name, and any copies of it."""
        if origin.trunk and origin.branch and self.default:
            return [self.default]
        if not (origin.branch and origin.line):
            return []
        names = dict.fromkeys([origin.branch, *self._later_names.get(origin.branch, ())])
        existing = (name for name in names if LOCAL + name in self.by_ref or name == self.repo.branch)
        # The first release put random digits in front. An entry expires after 90 days, and then the name must do.
        return [name for name in existing if self.mark(name) == _NO_CREATION or origin.line.endswith(self.mark(name))]

    @cached_property
    def _later_names(self) -> dict[str, list[str]]:
        """For each name that a branch has had, the local branches that were renamed or copied from it."""
        later: dict[str, list[str]] = {}
        local = [ref for ref in self.by_ref if ref.startswith(LOCAL)]
        for ref, former in reflogs.former_names(self.repo, local):
            later.setdefault(former.removeprefix(LOCAL), []).append(ref.removeprefix(LOCAL))
        return later

    def upstream_name(self, branch: str) -> str | None:
        """Return the name of the remote's branch that a local one tracks."""
        upstream = self.repo.setting(f"branch.{branch}.merge")
        return upstream.removeprefix(LOCAL) if upstream else None

    def drop_old_marks(self) -> None:
        """Take out of git's config the marks that the first release kept there."""
        for key in list(self.repo.config):
            if key.startswith("branch.") and key.endswith(".gitmem"):
                self.repo.configure("--unset-all", key)

    def clone_id(self, *, create: bool = False) -> str | None:
        """Return this clone's random name, if it has one. The caller holds the store lock to create it."""
        path = os.path.join(self.repo.state_dir, "clone")
        try:
            with open(path, encoding="utf-8", errors="replace") as file:
                known = file.read().strip()
        except OSError:
            known = ""
        if create and not known:
            known = os.urandom(8).hex()
            write_atomically(path, known.encode())
        return known or None


def entry_key(entry: ReflogEntry) -> str:
    """Return a short hash by which a reflog entry can be found again."""
    return digest(os.fsencode(" ".join(entry)), 4)
