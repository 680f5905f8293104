"""Which remotes share memory, as git config records it."""

from __future__ import annotations

import os
from collections.abc import Iterable

from gitmem.errors import NotFoundError
from gitmem.git import network
from gitmem.git.repo import Repo
from gitmem.model.codec import digest
from gitmem.model.records import RecordId
from gitmem.store.layout import BRANCH, BRANCH_REF, LOCAL_REF
from gitmem.util.text import shell_word

# A glob, because an exact refspec makes `git pull` fail while the remote lacks the ref. Not into refs/memory/,
# which would overwrite unpushed records, nor into refs/remotes/, which would show as a branch.
_REFSPEC = "+{}/*:refs/memory-remotes/{}/*"
_ANY_REFSPEC = r"^\+(refs/memory|refs/heads/gitmem)/\*:refs/memory-remotes/(.+)/\*$"  # For `git config`.
# The remote whose memory is kept out of this repository, and so has no refspec here.
_SEPARATE = "gitmem.separate"
# The pre-push hook fires once for each push URL under one remote name, so consent is given to URLs.
_URLS = "gitmem.url"


def _refspec(repo: Repo, remote: str) -> tuple[str, str] | None:
    """The two blanks of `_REFSPEC`, as the remote has them filled."""
    specs = repo.config.get(f"remote.{remote}.fetch", [])
    if separate := repo.setting(_SEPARATE):
        name, _, ref = separate.partition(" ")
        specs = [_REFSPEC.format(ref.removesuffix("/notes"), name)] * (name == remote)
    for spec in specs:
        source, _, name = spec[1:-2].partition("/*:refs/memory-remotes/")
        if name and f"{source}/notes" in (LOCAL_REF, BRANCH_REF) and spec == _REFSPEC.format(source, name):
            return source, name
    return None


def _namespace(repo: Repo, remote: str) -> str | None:
    """The name in the remote's memory refspec, which `git remote rename` does not update."""
    return found[1] if (found := _refspec(repo, remote)) else None


def carrier(repo: Repo, remote: str) -> str:
    """The ref that holds memory on the remote."""
    return f"{found[0]}/notes" if (found := _refspec(repo, remote)) else known_carrier(repo, remote)


def known_carrier(repo: Repo, remote: str) -> str:
    """A clone that has fetched the memory branch knows that the team uses it."""
    return BRANCH_REF if repo.tip(f"refs/remotes/{remote}/{BRANCH}") else LOCAL_REF


def _free_namespace(repo: Repo, remote: str) -> str:
    """The remote's own name, unless another remote kept that when it was renamed."""
    taken = {_namespace(repo, other) for other in repo.remotes}
    names = (remote, *(f"{remote}-{number}" for number in range(2, 2 * len(repo.remotes) + 2)))
    return next(name for name in names if name not in taken and (name == remote or name not in repo.remotes))


def tracking_ref(repo: Repo, remote: str) -> str:
    return f"refs/memory-remotes/{_namespace(repo, remote) or _free_namespace(repo, remote)}/notes"


def sharing(repo: Repo) -> list[str]:
    """The remotes for which `init` was run."""
    return [remote for remote in repo.remotes if _namespace(repo, remote)]


def is_opted_in(repo: Repo, url: str) -> bool:
    return network.without_credentials(url) in repo.config.get(_URLS, ())


def opted_in_urls(repo: Repo, remote: str) -> list[str]:
    return [url for url in network.push_urls(repo, remote) if is_opted_in(repo, url)]


def choose(repo: Repo, name: str | None) -> str | None:
    """The remote that is meant: the one named, one already sharing, origin, or the only one."""
    remotes = repo.remotes
    if name is not None and name not in remotes:
        raise NotFoundError(f"There is no remote named {name!r}", hint="List the remotes with: git remote -v")
    for candidate in (name, *sharing(repo), "origin", repo.setting(f"branch.{repo.branch}.remote")):
        if candidate in remotes:
            return candidate
    if len(remotes) > 1:
        raise NotFoundError(f"Which remote should carry memory: {', '.join(remotes)}?", hint="Name it with: --remote")
    return remotes[0] if remotes else None


def init_command(remote: str) -> str:
    return f"Share memory there with: git mem init --remote {shell_word(remote)}"


def opt_in(repo: Repo, remote: str, ref: str, *, separate: bool = False) -> bool:
    """Share memory through a ref on a remote, and allow pushes to its first URL. Returns whether anything changed."""
    before = dict(repo.config)
    if separate and repo.setting(_SEPARATE) != f"{remote} {ref}":
        opt_out(repo)
        repo.configure(_SEPARATE, f"{remote} {ref}")
    elif not _namespace(repo, remote) or carrier(repo, remote) != ref:
        spec = _REFSPEC.format(ref.removesuffix("/notes"), _namespace(repo, remote) or _free_namespace(repo, remote))
        repo.configure("--replace-all", f"remote.{remote}.fetch", spec, _ANY_REFSPEC)
    if not opted_in_urls(repo, remote):
        repo.configure("--add", _URLS, network.without_credentials(network.push_urls(repo, remote)[0]))
    return repo.config != before


def opt_out(repo: Repo) -> list[str]:
    """Undo `opt_in` for every remote, and name them."""
    remotes = sharing(repo)
    for remote in remotes:
        repo.configure("--unset-all", f"remote.{remote}.fetch", _ANY_REFSPEC)
    for key in (_URLS, _SEPARATE):
        if key in repo.config:
            repo.configure("--unset-all", key)
    return remotes


class Ledger:
    """The records that a remote has ever had, so that they can be restored if its ref is deleted or rewound."""

    _WIDTH = 16

    def __init__(self, repo: Repo, tracking: str) -> None:
        self._path = os.path.join(repo.state_dir, "shared", digest(os.fsencode(tracking), 8))

    def add(self, records: Iterable[RecordId]) -> None:
        lines = "".join(f"\n{record[: self._WIDTH]}" for record in records)
        if lines:
            os.makedirs(os.path.dirname(self._path), exist_ok=True)
            with open(self._path, "a") as file:
                file.write(lines)

    def among(self, records: Iterable[RecordId]) -> set[RecordId]:
        try:
            with open(self._path, errors="replace") as file:
                known = set(file.read().split())
        except FileNotFoundError:
            return set()
        return {record for record in records if record[: self._WIDTH] in known}
