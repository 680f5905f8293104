"""Reading in a partial clone, where git would fetch each missing object singly and wait without limit."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Collection, Container, Iterable, Sequence

from gitmem.errors import GitError
from gitmem.git import history
from gitmem.git.files import SUBMODULE
from gitmem.git.objects import Objects
from gitmem.git.process import Git, as_lines
from gitmem.git.repo import Repo
from gitmem.util.process import Conversation, Output

SECONDS: float = 30
_COMMITS = 200  # How much recent history one batch covers.
_WALKS = ("ls-tree", "diff-tree", "diff-index", "rev-list")
# These do without what is missing: a search of the index could download the whole repository.
_OFFLINE = ("cat-file", "grep", *_WALKS)
# Git before 2.39.4 may not know the first. With no protocol allowed, its fetch then fails without a connection.
_NO_FETCHING = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}


class PartialGit(Git):
    """Serves one operation. It fetches in batches, and gives up on the remote at its first failure."""

    def __init__(self, repo: Repo, wanted: Callable[[], Collection[str]]) -> None:
        super().__init__(repo.git.cwd, repo.git.env)
        self._wanted = wanted  # The paths whose versions are worth fetching together.
        self._remotes = repo.promisors
        self._online = Git(self.cwd, self.env)
        self._offline = Git(self.cwd, self.env | _NO_FETCHING)
        self._has_recent_trees = False

    def _runner_for(self, args: tuple[str, ...]) -> Git:
        return self._offline if args[0] in _OFFLINE else self._online

    def converse(self, *args: str) -> Conversation:
        return self._runner_for(args).converse(*args)

    def attempt(self, *args: str, stdin: bytes = b"", timeout: float | None = None) -> Output:
        """Run git offline first. A walk that fails for want of objects is run once more, with leave to fetch them."""
        result = self._runner_for(args).attempt(*args, stdin=stdin, timeout=timeout)
        if not result.code or args[0] not in _WALKS:
            return result
        self._fetch_recent_trees()
        if self._remotes:
            try:
                return self._online.attempt(*args, stdin=stdin, timeout=timeout or SECONDS)
            except GitError:
                self._remotes = []
        return result

    def attempt_together(self, *commands: Sequence[str]) -> list[Output]:
        """Run the commands in turn, since any of them may have to fetch."""
        return [self.attempt(*args) for args in commands]

    def complete(self, commits: Collection[str]) -> None:
        """Fetch all that these commits' trees lack: the trees first, which name the blobs."""
        for _ in range(2):
            if not commits or not self._fetch(self._missing("--no-walk", *commits)):
                break

    def fetch_files(self, files: dict[str, str], path: str) -> None:
        """Fetch a file, and with it the wanted ones and their recent versions. `files` has the blob of each path."""
        if not self._remotes:
            return
        self._fetch_recent_trees()
        paths = {path, *self._wanted()}
        blobs = {files[name] for name in paths & files.keys()}
        commits = self._offline.attempt("rev-list", f"-{_COMMITS}", "HEAD", "--").out
        listed = self._offline.attempt("diff-tree", "--stdin", "-r", "-z", "--no-renames", stdin=commits).out
        for change in history.raw_changes(listed):
            if change.path in paths and SUBMODULE not in (change.old_mode, change.new_mode):
                blobs.update(oid for oid in (change.old_oid, change.new_oid) if history.unless_zeros(oid))
        self._fetch(self._missing_among(blobs))

    def fetch_changes(self, objects: Objects, commits: Sequence[str], paths: Container[str] | None) -> None:
        """Fetch both sides of what some commits changed: in these paths, or with None in all."""
        if not self._remotes:
            return
        blobs: set[str] = set()
        for change in history.changes_of(objects.repo, commits):
            if (paths is None or change.path in paths) and SUBMODULE not in (change.old_mode, change.new_mode):
                blobs.update(oid for oid in (change.old_oid, change.new_oid) if history.unless_zeros(oid))
        self._fetch(self._missing_among(blobs))

    def _fetch_recent_trees(self) -> None:
        if not self._has_recent_trees:
            self._has_recent_trees = True
            self._fetch(self._missing("--filter=blob:none", f"-{_COMMITS + 1}", "HEAD"))

    def _missing(self, *walk: str) -> list[str]:
        """Return the objects that a walk of `git rev-list` needs and this clone lacks."""
        listed = self._offline.maybe("rev-list", "--objects", "--no-object-names", "--missing=print", *walk, "--")
        return [row[1:] for row in (listed or "").split("\n") if row.startswith("?")]

    def _missing_among(self, blobs: set[str]) -> set[str]:
        """Return those blobs that this clone lacks. `git cat-file` would give up at each, and have to start again."""
        options = ("--objects", "--no-object-names", "--missing=allow-any", "--ignore-missing", "--stdin")
        present = self._offline.attempt("rev-list", *options, stdin=as_lines(blobs)).out
        return blobs.difference(present.decode().split())

    def _fetch(self, oids: Iterable[str]) -> bool:
        """Fetch objects from the first remote that answers, and return whether anything arrived."""
        wanted = as_lines(oids)
        if not wanted:
            return False
        options = ("--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--recurse-submodules=no", "--stdin")
        command = ("-c", "fetch.negotiationAlgorithm=noop", "fetch", *options, "--filter=blob:none", "--")
        while self._remotes:
            with contextlib.suppress(GitError):
                self._online.run(*command, self._remotes[0], stdin=wanted, timeout=SECONDS)
                return True
            del self._remotes[0]
        return False


def fetch_files(objects: Objects, files: dict[str, str], path: str) -> None:
    """In a partial clone, fetch a file that is missing, together with others that are likely to be read next."""
    if isinstance(objects.repo.git, PartialGit):
        objects.repo.git.fetch_files(files, path)


def fetch_changes(objects: Objects, commits: Sequence[str], paths: Container[str] | None) -> None:
    """In a partial clone, fetch at once what the patches of these commits need. `history.changes_of` reads them."""
    if isinstance(objects.repo.git, PartialGit):
        objects.repo.git.fetch_changes(objects, commits, paths)


def complete(repo: Repo, commits: Collection[str]) -> None:
    """In a partial clone, fetch all that is missing from the trees of these commits."""
    if isinstance(repo.git, PartialGit):
        repo.git.complete(commits)
