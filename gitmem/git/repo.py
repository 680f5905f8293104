"""One repository: where it is, its config and its refs."""

from __future__ import annotations

import contextlib
import copy
import os
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal, NamedTuple

from gitmem.errors import GitError, NotFoundError
from gitmem.git.process import Git, as_lines, error_line, split_fields
from gitmem.util.process import Output

if TYPE_CHECKING:
    from gitmem.git.spelling import Spelling

# Options that make git sync what it writes to disk before it returns. Before 2.36, git knows only the second.
DURABLE = ("-c", "core.fsync=loose-object,pack,pack-metadata,reference", "-c", "core.fsyncObjectFiles=true")

_LOCATE = (
    "rev-parse",
    "--path-format=absolute",
    "--show-toplevel",
    "--git-dir",
    "--git-common-dir",
    "--show-object-format",
    "--show-prefix",
)
_LIST_CONFIG = ("config", "-z", "--list")
_LIST_REFS = (
    "for-each-ref",
    "--format=%(HEAD)%(refname) %(objectname) %(tree) %(symref)",
    *(f"refs/{space}" for space in ("heads", "remotes", "memory", "memory-remotes", "notes/memory")),
)
_NOTHING_TO_UNSET = 5  # An exit code of `git config`.

Role = Literal["author", "committer"]


class Ref(NamedTuple):
    oid: str
    tree: str  # Empty unless it points at a commit.
    target: str  # Where a symbolic ref points, else empty.
    checked_out: bool


class _Head(NamedTuple):
    commit: str | None
    branch: str | None


class Repo:
    """A repository with a work tree. Config, refs and HEAD are each read once, and kept until they are reloaded."""

    def __init__(self, path: str | None = None) -> None:
        """Find the repository at a path, or else the one that git itself would use here."""
        self.git = Git.at(os.path.abspath(path or os.curdir), inherit=path is None)
        found = self.git.attempt(*_LOCATE)
        if found.code or found.out.startswith(b"--"):  # `rev-parse` prints an option that it does not know.
            self.git.require_version()
            raise _not_opened(found)
        lines = os.fsdecode(found.out).split("\n")
        # `prefix` is the way from the root to the folder that was named, with a slash at its end.
        self.root, self.git_dir, self.common_dir, self.hash_name, self.prefix = lines[:5]
        self.state_dir = os.path.join(self.common_dir, "gitmem")
        self.git.cwd = self.root
        if "GIT_DIR" in self.git.env:
            self.git.env["GIT_WORK_TREE"] = self.root
        self.reload()

    def reopened(self) -> Repo:
        """Return the same repository with nothing read yet, so that one operation shares no state with another."""
        other = copy.copy(self)
        other.git = Git(self.git.cwd, self.git.env)
        other.reload()
        return other

    def reload(self) -> None:
        """Forget all that was read."""
        self._config: Mapping[str, list[str]] | None = None
        self._refs: Mapping[str, Ref] | None = None
        self._head: _Head | None = None
        self._shallow: tuple[str, ...] | None = None
        self._identities: dict[Role, Output] = {}
        self._spelling: Spelling | None = None

    def load(self) -> None:
        """Read config and refs at the same time, since every operation needs both. A failure shows when one is used."""
        config, refs = self.git.attempt_together(_LIST_CONFIG, _LIST_REFS)
        self._config = None if config.code else _parse_config(config.out)
        self._refs = None if refs.code else _parse_refs(refs.out)

    def reload_refs(self) -> None:
        self._refs = None

    def reload_config(self) -> None:
        self._config = None

    # Config

    @property
    def config(self) -> Mapping[str, list[str]]:
        """Every value of every key. Git lower-cases section and variable names, but not subsections."""
        if self._config is None:
            self._config = _parse_config(self.git.run(*_LIST_CONFIG))
        return self._config

    def setting(self, key: str) -> str | None:
        """Return the value of a key that is in force, which is its last."""
        values = self.config.get(key)
        return values[-1] if values else None

    def enabled(self, key: str) -> bool:
        """Return whether a boolean key is set and true."""
        return (self.setting(key) or "false").lower() not in ("false", "no", "off", "0")

    def configure(self, *args: str) -> None:
        """Change the repository's own config, waiting briefly for another git that holds it."""
        for pause in (0.05, 0.2, 0.5, 0):
            result = self.git.attempt("config", "--local", *args)
            if result.code in (0, _NOTHING_TO_UNSET):
                self.reload_config()
                return
            time.sleep(pause)
        raise GitError(f"Cannot change git config: {error_line(result)}")

    @property
    def remotes(self) -> list[str]:
        urls = (key for key in self.config if key.startswith("remote.") and key.endswith(".url"))
        return [key.removeprefix("remote.").removesuffix(".url") for key in urls]

    @property
    def promisors(self) -> list[str]:
        """The remotes from which a partial clone fetches what it lacks."""
        return [remote for remote in self.remotes if self.enabled(f"remote.{remote}.promisor")]

    def identity(self, role: Role) -> str:
        """Return `Name <email> time zone`, as git would write it in a commit."""
        if not self._identities:  # Whoever needs one is about to commit, and will need the other.
            author, committer = self.git.attempt_together(("var", "GIT_AUTHOR_IDENT"), ("var", "GIT_COMMITTER_IDENT"))
            self._identities = {"author": author, "committer": committer}
        found = self._identities[role]
        if found.code:
            raise GitError(
                "git does not know who you are, and every memory names its author",
                hint='Tell it with: git config --global user.name "Your Name" '
                "&& git config --global user.email you@example.com",
            )
        return os.fsdecode(found.out).removesuffix("\n")

    def spelled(self, path: str) -> str:
        """Return a path from the root as git spells it. The disk may find it in another case or Unicode form too."""
        if self._spelling is None:
            from gitmem.git.spelling import Spelling

            self._spelling = Spelling(self)
        return self._spelling.of(path)

    def ignores_any(self, paths: list[str]) -> bool:
        return self.git.maybe("check-ignore", "--", *paths) is not None

    # Refs

    @property
    def refs(self) -> Mapping[str, Ref]:
        """Branches, remote-tracking branches and our own refs, by their full names."""
        if self._refs is None:
            listed = self.git.attempt(*_LIST_REFS)
            if listed.code:
                raise GitError(f"Cannot read the refs: {error_line(listed)}", hint="Find the damage with: git fsck")
            self._refs = _parse_refs(listed.out)
        return self._refs

    def tip(self, ref: str) -> str | None:
        """Return the object that one of `refs` points at, or None if there is no such ref."""
        return self.refs[ref].oid if ref in self.refs else None

    def move_refs(self, *moves: tuple[str, str | None, str | None]) -> None:
        """Move each (ref, new, old) in one transaction that is on disk when this returns.

        A new value of None deletes the ref. An old value of zeros means that the ref must not exist, and None
        that any value will do. The caller holds the store lock, so a lock file that outlasts git's own wait
        was left by a killed writer.
        """
        script = as_lines(_update_instruction(*move) for move in moves)
        # A reflog would keep erased records alive.
        options = (*DURABLE, "-c", "core.logAllRefUpdates=false", "-c", "core.filesRefLockTimeout=1000")
        command = (*options, "update-ref", "--no-deref", "--stdin")
        try:
            if self.git.attempt(*command, stdin=script).code:
                for ref, _, _ in moves:
                    with contextlib.suppress(OSError):
                        os.unlink(os.path.join(self.common_dir, f"{ref}.lock"))
                self.git.run(*command, stdin=script)
        finally:
            self.reload_refs()
        for ref, _, _ in moves:  # Before 2.36, git never syncs a ref. One that is deleted or in a reftable has no file.
            with contextlib.suppress(OSError), open(os.path.join(self.common_dir, ref), "rb") as file:
                os.fsync(file.fileno())

    # Commits

    @property
    def head(self) -> str | None:
        """The commit that is checked out, or None before the first commit."""
        return self._read_head().commit

    @property
    def branch(self) -> str | None:
        """The branch that is checked out or being rebased, or None when HEAD is detached."""
        return self._read_head().branch

    def _read_head(self) -> _Head:
        if self._head is None:
            checked_out = next((name for name, ref in self.refs.items() if ref.checked_out), None)
            ref = checked_out or self.git.maybe("symbolic-ref", "-q", "HEAD")  # A branch with no commit has no ref.
            if ref is None:
                self._head = _Head(self.git.maybe("rev-parse", "-q", "--verify", "HEAD"), self._branch_being_rebased())
            else:
                self._head = _Head(self.tip(ref), ref.removeprefix("refs/heads/"))
        return self._head

    def _branch_being_rebased(self) -> str | None:
        for folder in ("rebase-merge", "rebase-apply"):
            with contextlib.suppress(OSError), open(os.path.join(self.git_dir, folder, "head-name"), "rb") as file:
                name = os.fsdecode(file.read().strip())
                return name.removeprefix("refs/heads/") if name.startswith("refs/heads/") else None
        return None

    @property
    def main_worktree(self) -> str:
        """The root of the repository's main worktree. Clients file the notes of all its worktrees under that."""
        parent, name = os.path.split(self.common_dir)
        return parent if name == ".git" else self.root

    @property
    def shallow(self) -> tuple[str, ...]:
        """The commits at which a shallow clone's history is cut off. A full clone has none."""
        if self._shallow is None:
            try:
                with open(os.path.join(self.common_dir, "shallow"), encoding="ascii") as file:
                    self._shallow = tuple(file.read().split())
            except FileNotFoundError:
                self._shallow = ()
        return self._shallow

    def find_commit(self, revision: str) -> str | None:
        """Return the commit that a revision names, or None."""
        return self.git.maybe("rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}")

    def commit(self, revision: str) -> str:
        """Return the commit that a revision names, or raise NotFoundError."""
        found = self.find_commit(revision)
        if found is None:
            raise NotFoundError(f"No commit is named {revision!r}", hint="See the history with: git log --oneline")
        return found


def _not_opened(found: Output) -> GitError:
    """Return the error for a folder in which git finds no work tree, or one that it does not trust."""
    for line in os.fsdecode(found.err).split("\n"):
        if "--add safe.directory" in line:
            hint = f"It belongs to another user. If you trust them: {line.strip()}"
            return GitError(f"git refuses this repository: {error_line(found)}", hint=hint)
    if b"must be run in a work tree" in found.err:  # It is a bare repository, or the inside of `.git`.
        hint = "Change to one of its work trees. List them with: git worktree list"
    else:
        hint = "Change to a checkout, or start one with: git init"
    return GitError(f"No git work tree here: {error_line(found)}", hint=hint)


def _parse_config(listed: bytes) -> dict[str, list[str]]:
    config: dict[str, list[str]] = {}
    for entry in split_fields(listed):
        key, has_value, value = entry.partition("\n")
        config.setdefault(key, []).append(value if has_value else "true")
    return config


def _parse_refs(listed: bytes) -> dict[str, Ref]:
    refs = {}
    for line in os.fsdecode(listed).split("\n")[:-1]:
        name, oid, tree, target = line[1:].split(" ")
        refs[name] = Ref(oid, tree, target, checked_out=line.startswith("*"))
    return refs


def _update_instruction(ref: str, new: str | None, old: str | None) -> str:
    """Return one line for `git update-ref --stdin`."""
    if new is None:
        return f"delete {ref}"
    if old is None:
        return f"update {ref} {new}"
    return f"update {ref} {new} {old}"


class BareRepo(Repo):
    """A repository of our own beside the user's, with objects of the same kind."""

    def __init__(self, path: str, beside: Repo) -> None:
        self.root = self.git_dir = self.common_dir = path
        self.hash_name = beside.hash_name
        self.prefix = ""
        self.state_dir = beside.state_dir
        self.git = Git.at(path, inherit=False)
        for name in ("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_NAMESPACE"):
            self.git.env.pop(name, None)
        self.git.env["GIT_DIR"] = path
        self.reload()

    def create(self, first_command: tuple[str, ...] = ()) -> None:
        """Make it aside, run a first command there, and rename it, so that a killed writer leaves no half of one."""
        import shutil

        draft = BareRepo(f"{self.git_dir}.new", self)
        shutil.rmtree(draft.git_dir, ignore_errors=True)
        os.makedirs(draft.git_dir, mode=0o700)
        draft.git.run("init", "-q", "--bare", "--template=", f"--object-format={self.hash_name}")
        if first_command:
            draft.git.run(*DURABLE, *first_command)
        os.rename(draft.git_dir, self.git_dir)
