"""One repository: where it is, its config and its refs."""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Mapping
from functools import cached_property

from gitmem.errors import GitError, NotFoundError
from gitmem.git.process import Git
from gitmem.hints import NamedTuple

DURABLE = ("-c", "core.fsync=loose-object,pack,pack-metadata,reference")

_STATUS = ("status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=dirty")
STATUS = (*_STATUS, "--untracked-files=all")
EDITS = (*_STATUS, "--untracked-files=no")
_LOCATE = (
    "rev-parse",
    "--path-format=absolute",
    "--show-toplevel",
    "--git-dir",
    "--git-common-dir",
    "--show-object-format",
    "--show-prefix",
)
_CONFIG = ("config", "-z", "--list")
_REFS = (
    "for-each-ref",
    "--format=%(HEAD)%(refname) %(objectname) %(tree) %(symref)",
    *(f"refs/{space}" for space in ("heads", "remotes", "memory", "memory-remotes", "notes/memory")),
)
OPENING = (_CONFIG, _REFS)  # What every operation asks first.
UNTRACKED = ("ls-files", "-oz", "--exclude-standard", "--full-name", "--", ":/")


class Ref(NamedTuple):
    oid: str
    tree: str
    target: str  # Where a symbolic ref points, else empty.
    checked_out: bool


def _git_at(path: str | None) -> Git:
    return Git.at(os.path.abspath(path or os.curdir), inherit=path is None)


def approach(path: str | None, *commands: tuple[str, ...]) -> Git:
    """Have git begin on finding a repository, and on commands that its first operation will run.

    It works while the caller imports the library. Whoever runs the operation discards what is left over.
    """
    git = _git_at(path)
    for command in (*commands, _LOCATE):
        git.start(*command)
    return git


class Repo:
    """A repository with a work tree. Config and refs are read once and kept until `reload`."""

    def __init__(self, path: str | Git | None = None) -> None:
        """The one at a path or else in the current folder, or the one that `approach` has begun on."""
        git = path if isinstance(path, Git) else _git_at(path)
        found = git.attempt(*_LOCATE)
        if found.code:
            git.discard()
            raise GitError(
                f"No git work tree here: {found.complaint}", hint="Change to a checkout, or start one with: git init"
            )
        lines = os.fsdecode(found.out).split("\n")
        self.root, self.git_dir, self.common_dir, self.hash_name, self.prefix = lines[:5]
        self.state_dir = os.path.join(self.common_dir, "gitmem")
        self.git, git.cwd = git, self.root
        if "GIT_DIR" in git.env:
            self.git.env["GIT_WORK_TREE"] = self.root

    def anew(self) -> Repo:
        """The same repository, with nothing read yet, for one operation. What `approach` began goes to the first."""
        other = object.__new__(Repo)
        other.__dict__.update(self.__dict__, git=Git(self.git.cwd, self.git.env))
        other.reload()
        self.git.hand_over(other.git)
        return other

    def read_ahead(self) -> None:
        """Have git begin on what every operation asks first. The caller discards what is left over."""
        for command in OPENING:
            self.git.start(*command)

    def reload(self, *only: str) -> None:
        """Forget what was read, or just the named properties."""
        self.git.discard(_CONFIG[0], _REFS[0])
        for name in only or ("config", "refs", "_head", "shallow", "_identities"):
            self.__dict__.pop(name, None)
        self.__dict__.pop("remotes", None)

    @cached_property
    def config(self) -> Mapping[str, list[str]]:
        """Every value of every key. Git lower-cases section and variable names, but not subsections."""
        config: dict[str, list[str]] = {}
        for entry in self.git.fields(*_CONFIG):
            key, has_value, value = entry.partition("\n")
            config.setdefault(key, []).append(value if has_value else "true")
        return config

    def setting(self, key: str) -> str | None:
        return self.config.get(key, [None])[-1]

    def enabled(self, key: str) -> bool:
        return (self.setting(key) or "false").lower() not in ("false", "no", "off", "0")

    def configure(self, *args: str) -> None:
        """Change the repository's own config, waiting briefly for another git that holds it."""
        for pause in (0.05, 0.2, 0.5, 0):
            result = self.git.attempt("config", "--local", *args)
            if result.code in (0, 5):  # 5: there was nothing to unset.
                self.reload("config")
                return
            time.sleep(pause)
        raise GitError(f"Cannot change git config: {result.complaint}")

    @cached_property
    def refs(self) -> Mapping[str, Ref]:
        """Branches, remote branches and our own refs."""
        listed = self.git.attempt(*_REFS)
        if listed.code:
            raise GitError(f"Cannot read the refs: {listed.complaint}", hint="Find the damage with: git fsck")
        rows = ((line[0], *line[1:].split(" ")) for line in os.fsdecode(listed.out).split("\n")[:-1])
        return {name: Ref(oid, tree, target, mark == "*") for mark, name, oid, tree, target in rows}

    def tip(self, ref: str) -> str | None:
        return self.refs[ref].oid if ref in self.refs else None

    @cached_property
    def _head(self) -> tuple[str | None, str | None]:
        marked = next((name for name, ref in self.refs.items() if ref.checked_out), None)
        ref = marked or self.git.maybe("symbolic-ref", "-q", "HEAD")
        if ref is None:
            return self.git.maybe("rev-parse", "-q", "--verify", "HEAD"), self._being_rebased()
        return self.tip(ref), ref.removeprefix("refs/heads/")

    def _being_rebased(self) -> str | None:
        for state in ("rebase-merge", "rebase-apply"):
            with contextlib.suppress(OSError), open(os.path.join(self.git_dir, state, "head-name"), "rb") as file:
                name = os.fsdecode(file.read().strip())
                return name.removeprefix("refs/heads/") if name.startswith("refs/heads/") else None
        return None

    @property
    def head(self) -> str | None:
        """The commit checked out; None before the first commit."""
        return self._head[0]

    @property
    def branch(self) -> str | None:
        """The branch checked out or being rebased; None when HEAD is detached."""
        return self._head[1]

    @cached_property
    def shallow(self) -> tuple[str, ...]:
        """The commits at which a shallow clone's history is cut off."""
        try:
            with open(os.path.join(self.common_dir, "shallow")) as file:
                return tuple(file.read().split())
        except FileNotFoundError:
            return ()

    @cached_property
    def remotes(self) -> list[str]:
        return [key[7:-4] for key in self.config if key.startswith("remote.") and key.endswith(".url")]

    @property
    def promisors(self) -> list[str]:
        """The remotes from which a partial clone fetches what it lacks."""
        return [remote for remote in self.remotes if self.enabled(f"remote.{remote}.promisor")]

    def ignores_any(self, paths: list[str]) -> bool:
        return self.git.maybe("check-ignore", "--", *paths) is not None

    def find_commit(self, revision: str) -> str | None:
        return self.git.maybe("rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}")

    def commit(self, revision: str) -> str:
        found = self.find_commit(revision)
        if found is None:
            raise NotFoundError(f"No commit is named {revision!r}", hint="See the history with: git log --oneline")
        return found

    @cached_property
    def _identities(self) -> Mapping[str, str | None]:
        self.git.start("var", "GIT_COMMITTER_IDENT")
        return {role: self.git.maybe("var", f"GIT_{role}_IDENT") for role in ("AUTHOR", "COMMITTER")}

    def identity(self, role: str) -> str:
        """`Name <email> time zone` for the AUTHOR or COMMITTER, as git would write it."""
        found = self._identities[role]
        if found is None:
            raise GitError(
                "git does not know who you are, and every memory names its author",
                hint='Tell it with: git config --global user.name "Your Name" '
                "&& git config --global user.email you@example.com",
            )
        return found

    def move_refs(self, *moves: tuple[str, str | None, str | None]) -> None:
        """Move each (ref, new, old) in one transaction that is on disk when this returns.

        A new value of None deletes the ref. An old value of zeros means that the ref must not exist, and None
        that any value will do. The caller holds the store lock, so a lock file that outlasts git's own wait
        was left by a killed writer.
        """
        script = "".join(
            f"delete {ref}\n" if new is None else f"update {ref} {new}{'' if old is None else ' ' + old}\n"
            for ref, new, old in moves
        )
        # A reflog would keep erased records alive.
        options = (*DURABLE, "-c", "core.logAllRefUpdates=false", "-c", "core.filesRefLockTimeout=1000")
        command = (*options, "update-ref", "--no-deref", "--stdin")
        try:
            if self.git.attempt(*command, stdin=os.fsencode(script)).code:
                for ref, _, _ in moves:
                    with contextlib.suppress(OSError):
                        os.unlink(os.path.join(self.common_dir, f"{ref}.lock"))
                self.git.run(*command, stdin=os.fsencode(script))
        finally:
            self.reload("refs")


class BareRepo(Repo):
    """A repository of our own beside the user's, with objects of the same kind."""

    def __init__(self, path: str, beside: Repo) -> None:
        self.root = self.git_dir = self.common_dir = path
        self.hash_name, self.prefix, self.state_dir = beside.hash_name, "", beside.state_dir
        env = Git.at(path, inherit=False).env
        elsewhere = ("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_NAMESPACE")
        self.git = Git(path, {**{name: value for name, value in env.items() if name not in elsewhere}, "GIT_DIR": path})

    def create(self, first: tuple[str, ...] = ()) -> None:
        """Make it aside, run a first command there, and rename it, so that a killed writer leaves no half of one."""
        import shutil

        draft = BareRepo(f"{self.git_dir}.new", self)
        shutil.rmtree(draft.git_dir, ignore_errors=True)
        os.makedirs(draft.git_dir, mode=0o700)
        draft.git.run("init", "-q", "--bare", "--template=", f"--object-format={self.hash_name}")
        if first:
            draft.git.run(*DURABLE, *first)
        os.rename(draft.git_dir, self.git_dir)
