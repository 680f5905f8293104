"""Talking to a remote about one ref."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from gitmem.errors import GitError
from gitmem.git.process import error_line
from gitmem.git.repo import DURABLE, Repo
from gitmem.util.process import Output

_NO_REFLOG = ("-c", "core.logAllRefUpdates=false")  # One would keep erased records alive.
_NOTHING_ELSE = ("--no-tags", "--no-prune", "--no-write-fetch-head", "--no-auto-gc", "--recurse-submodules=no")
# What git says when the remote cannot pack its objects, or when those that it sent are broken.
_DAMAGE = rb"repository corruption on the remote|did not send all necessary objects|fsck error"
# What is said when a login fails, and what helps if that was for want of a terminal.
_LOGIN_FAILURES = (
    (r"Permission denied \(.*", "A hook cannot ask for a passphrase. Load your key into ssh-agent with ssh-add"),
    (r"Host key verification failed", "A hook cannot ask whether to trust a host. Connect once by hand"),
    (r"could not read (Username|Password).*", "A hook cannot ask for a password. Set up a git credential helper"),
)
_SERVER_LINES = 3  # How many of them an error repeats.


class DamagedRemoteError(GitError):
    """The remote answers, but an object that it should send is malformed or missing."""

    objects: frozenset[str] = frozenset()  # Those that git named.


class RejectedError(GitError):
    """The remote answers, but has not moved the ref: it has changed meanwhile, or the host does not allow it."""


class Endpoint(NamedTuple):
    remote: str
    url: str | None = None  # Set when the remote's name would reach another place, or several.

    @property
    def address(self) -> str:
        return self.url or self.remote


def without_credentials(url: str) -> str:
    """Return a URL that is fit to show and to compare. Tokens in it change, and must not be printed."""
    return re.sub(r"\b(https?://)[^/\s]*@", r"\1", url)


def push_urls(repo: Repo, remote: str) -> list[str]:
    return repo.git.text("remote", "get-url", "--push", "--all", "--", remote).split("\n")


def push_endpoint(repo: Repo, remote: str, url: str) -> Endpoint:
    """Return how to reach exactly this URL. The remote's name is best, as it brings the remote's own settings."""
    config = repo.config
    has_one_url = len(config.get(f"remote.{remote}.url", ())) == 1 and f"remote.{remote}.pushurl" not in config
    pushes_are_redirected = any(key.endswith(".pushinsteadof") for key in config)
    if has_one_url and not pushes_are_redirected and not repo.enabled(f"remote.{remote}.mirror"):
        return Endpoint(remote)
    return Endpoint(remote, url)


def remote_tips(repo: Repo, endpoint: Endpoint, refs: Sequence[str], timeout: float | None) -> dict[str, str]:
    """Return the commit of each of these refs that the remote has."""
    listed = _talk(repo, ("ls-remote", "--", endpoint.address, *refs), timeout)
    return {name: oid for oid, _, name in (row.partition("\t") for row in listed.splitlines())}


def local_git_dir(repo: Repo, url: str) -> str | None:
    """Return the git folder of a remote on this machine, or None for any other."""
    if url.startswith("file://"):
        from urllib.parse import unquote

        url = unquote(url.removeprefix("file://"))
    folders = (os.path.join(repo.git.cwd, url + suffix) for suffix in ("/.git", "", ".git"))
    return next((folder for folder in folders if os.path.isdir(os.path.join(folder, "objects"))), None)


def remote_branches(repo: Repo, remote: str, timeout: float | None) -> list[str]:
    """Return the full names of the remote's branches."""
    listed = _talk(repo, ("ls-remote", "--heads", "--", remote), timeout)
    return [row.split("\t")[1] for row in listed.splitlines()]


def fetch(repo: Repo, endpoint: Endpoint, ref: str, into: str, timeout: float | None) -> None:
    """Fetch one ref into a local one, and touch nothing else."""
    command = ("fetch", "-q", *_NOTHING_ELSE, "--no-filter", "--refmap=", "--", endpoint.address, f"+{ref}:{into}")
    try:
        _talk(repo, (*DURABLE, *_NO_REFLOG, *command), timeout)
    finally:
        repo.reload_refs()


def fetch_objects(scratch: Repo, url: str, oids: Sequence[str], timeout: float | None, *, alone: bool) -> None:
    """Fetch objects by their ids, without history. With `alone`, leave out all that they lead to, if the host can.

    This makes the repository shallow and partial, so it must be a scratch one.
    """
    options = ["--depth=1", "--filter=tree:0" if alone else "--no-filter"]
    config = ("-c", "protocol.version=2", "-c", "fetch.fsckObjects=false", "-c", f"remote.damaged.url={url}")
    _talk(scratch, (*config, "fetch", "-q", *_NOTHING_ELSE, *options, "damaged", *oids), timeout)


def push(repo: Repo, endpoint: Endpoint, commit: str, ref: str, expected: str | None, timeout: float | None) -> None:
    """Set the remote's ref, provided that it still has the expected value."""
    # Push options are meant for the user's branch: they may open a merge request, for one.
    config = ("-c", "push.pushOption=", *_NO_REFLOG)
    options = ("--porcelain", "--no-verify", "--no-follow-tags", "--recurse-submodules=no")
    lease = f"--force-with-lease={ref}:{expected or ''}"
    command = ("push", *options, lease, "--", endpoint.address, f"{commit}:{ref}")
    result = repo.git.attempt(*config, *command, timeout=timeout)
    repo.reload_refs()
    if result.code:
        raise _rejection(result) or _failure(result, timeout)


def _rejection(result: Output) -> RejectedError | None:
    """Return git's summary of a rejected ref with the first things that the server said, or None if none was."""
    summaries = [row.split("\t")[-1] for row in os.fsdecode(result.out).split("\n") if row.startswith("!")]
    if not summaries:
        return None
    return RejectedError(": ".join([summaries[0], *_server_lines(result)]))


def _server_lines(result: Output) -> list[str]:
    """Return the first lines that the server printed, without blank ones and rules."""
    said = re.findall(r"^remote:(.*[^\W_].*)", os.fsdecode(result.err), re.MULTILINE)
    return [line.strip() for line in said if "hook declined" not in line][:_SERVER_LINES]


def _failure(result: Output, timeout: float | None) -> GitError:
    """Return why a remote could not be reached. A command with a timeout had no terminal on which to ask."""
    said = without_credentials(os.fsdecode(result.err))
    for pattern, advice in _LOGIN_FAILURES:
        if found := re.search(pattern, said):
            hint = None if timeout is None else f"{advice}, or run: git mem sync"
            return GitError(found[0].strip().removesuffix("."), hint=hint)
    reason = without_credentials(error_line(result))
    if reason.startswith("Could not read from remote"):  # What ssh said before that is the cause.
        before = said.partition("fatal: Could not read")[0].strip()
        reason = before.split("\n")[-1].strip() or reason
    return GitError(": ".join([reason.removesuffix("."), *_server_lines(result)]))


def _talk(repo: Repo, command: tuple[str, ...], timeout: float | None) -> str:
    result = repo.git.attempt(*command, timeout=timeout)
    if result.code and re.search(_DAMAGE, result.err):
        damage = DamagedRemoteError(error_line(result))
        damage.objects = frozenset(re.findall(r"\b[0-9a-f]{40,64}\b", os.fsdecode(result.err)))
        raise damage
    if result.code:
        raise _failure(result, timeout)
    return os.fsdecode(result.out)
