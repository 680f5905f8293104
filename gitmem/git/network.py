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


class DamagedRemoteError(GitError):
    """The remote answers, but an object that it should send is malformed or missing."""

    objects: frozenset[str] = frozenset()  # Those that git named.


class Endpoint(NamedTuple):
    remote: str
    url: str | None = None  # Set when the remote's name would reach another place, or several.

    @property
    def address(self) -> str:
        return self.url or self.remote


def without_credentials(url: str) -> str:
    """Return a URL that is fit to show and to compare. Tokens in it change, and must not be printed."""
    return re.sub(r"^(https?://)[^/]*@", r"\1", url)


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


def remote_tips(repo: Repo, endpoint: Endpoint, ref: str, timeout: float | None) -> tuple[str | None, str | None]:
    """Return the commits at which the remote has a ref and its HEAD, or None for one that it lacks."""
    listed = _talk(repo, ("ls-remote", "--", endpoint.address, ref, "HEAD"), timeout)
    tips = {name: oid for oid, _, name in (row.partition("\t") for row in listed.split("\n"))}
    return tips.get(ref), tips.get("HEAD")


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
        raise GitError(_refusal(result))


def _refusal(result: Output) -> str:
    """Return why a push failed: git's summary of the refused ref, and the first thing that the server said."""
    summaries = [row.split("\t")[-1] for row in os.fsdecode(result.out).split("\n") if row.startswith("!")]
    from_server = [row for row in os.fsdecode(result.err).split("\n") if row.startswith("remote:")]
    parts = [*summaries[:1], *(row.removeprefix("remote:").strip() for row in from_server[:1])]
    return ": ".join(part for part in parts if part) or error_line(result)


def _talk(repo: Repo, command: tuple[str, ...], timeout: float | None) -> str:
    result = repo.git.attempt(*command, timeout=timeout)
    if result.code and re.search(_DAMAGE, result.err):
        damage = DamagedRemoteError(error_line(result))
        damage.objects = frozenset(re.findall(r"\b[0-9a-f]{40,64}\b", os.fsdecode(result.err)))
        raise damage
    if result.code:
        raise GitError(error_line(result))
    return os.fsdecode(result.out)
