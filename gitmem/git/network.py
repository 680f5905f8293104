"""Talking to a remote about one ref."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from gitmem.errors import GitError
from gitmem.git.process import error_line
from gitmem.git.repo import DURABLE, Repo


class Endpoint(NamedTuple):
    remote: str
    url: str | None = None  # Set when the remote's name would reach another place, or several.

    @property
    def address(self) -> str:
        return self.url or self.remote


def without_credentials(url: str) -> str:
    """A URL fit to show and to compare: tokens in it change, and must not be printed."""
    return re.sub(r"^(https?://)[^/]*@", r"\1", url)


def push_urls(repo: Repo, remote: str) -> list[str]:
    return repo.git.text("remote", "get-url", "--push", "--all", "--", remote).split("\n")


def push_endpoint(repo: Repo, remote: str, url: str) -> Endpoint:
    """How to reach exactly this URL. The name is best, as it brings the remote's own settings."""
    config = repo.config
    plain = len(config.get(f"remote.{remote}.url", ())) == 1 and f"remote.{remote}.pushurl" not in config
    rewritten = any(key.endswith(".pushinsteadof") for key in config)
    return Endpoint(remote, None if plain and not rewritten and not repo.enabled(f"remote.{remote}.mirror") else url)


def remote_tip(repo: Repo, endpoint: Endpoint, ref: str, timeout: float | None) -> str | None:
    listed = _talk(repo, ("ls-remote", "--refs", "--", endpoint.address, ref), timeout)
    return next((row.split("\t")[0] for row in listed.split("\n") if row.endswith(f"\t{ref}")), None)


def fetch(repo: Repo, endpoint: Endpoint, ref: str, into: str, timeout: float | None) -> None:
    quiet = ("-q", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-auto-gc", "--recurse-submodules=no")
    command = ("fetch", *quiet, "--no-filter", "--refmap=", "--", endpoint.address, f"+{ref}:{into}")
    try:
        _talk(repo, (*DURABLE, "-c", "core.logAllRefUpdates=false", *command), timeout)
    finally:
        repo.reload_refs()


def push(repo: Repo, endpoint: Endpoint, commit: str, ref: str, expected: str | None, timeout: float | None) -> None:
    """Set the remote's ref, provided that it still has the expected value."""
    alone = ("--porcelain", "--no-verify", "--no-follow-tags", "--recurse-submodules=no")
    lease = f"--force-with-lease={ref}:{expected or ''}"
    # Push options are meant for the user's branch: they may open a merge request, for one.
    plain = ("-c", "push.pushOption=", "-c", "core.logAllRefUpdates=false")
    result = repo.git.attempt(*plain, "push", *alone, lease, "--", endpoint.address, f"{commit}:{ref}", timeout=timeout)
    repo.reload_refs()
    if result.code:
        refusals = [row.split("\t")[-1] for row in os.fsdecode(result.out).split("\n") if row.startswith("!")]
        said = [row[7:].strip() for row in os.fsdecode(result.err).split("\n") if row.startswith("remote:")]
        raise GitError(": ".join([*refusals[:1], *filter(None, said[:1])]) or error_line(result))


def _talk(repo: Repo, command: tuple[str, ...], timeout: float | None) -> str:
    result = repo.git.attempt(*command, timeout=timeout)
    if result.code:
        raise GitError(error_line(result))
    return os.fsdecode(result.out)


def remote_branches(repo: Repo, remote: str, timeout: float | None) -> list[str]:
    return [row.split("\t")[1] for row in _talk(repo, ("ls-remote", "--heads", "--", remote), timeout).splitlines()]
