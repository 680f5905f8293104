"""Keeping shared memory in a repository of its own, for a remote other than the code's.

`git push --mirror` copies every ref and `--no-verify` skips every hook, so the only memory that no push of the
code can leak is memory that the code's repository does not hold.
"""

from __future__ import annotations

import os

from gitmem.git.repo import BareRepo, Repo
from gitmem.store.layout import FETCHED_REFS, LOCAL_REF, NOTES_REF
from gitmem.sync import cleanup, remotes

# What the separate repository needs of the user's config, to reach the remote in the user's name.
_LENT_PREFIXES = (
    "gitmem.",
    "user.",
    "author.",
    "committer.",
    "gpg.",
    "commit.gpgsign",
    "url.",
    "http.",
    "credential.",
    "protocol.",
    "core.sshcommand",
    "core.askpass",
    "ssh.",
)
_LENT_REMOTE_KEYS = ("url", "pushurl", "proxy", "uploadpack", "receivepack", "gitmem-read-only")


def _path(code: Repo) -> str:
    return os.path.join(code.state_dir, "shared.git")


def in_use(code: Repo) -> bool:
    """Return whether this clone keeps its shared memory apart from the code."""
    return os.path.isdir(_path(code))


def store_of(code: Repo) -> Repo:
    """Return the repository that holds the shared records: the separate one if there is one, else the code's."""
    if not in_use(code):
        return code
    store = BareRepo(_path(code), code)
    lend_config(code, store)
    return store


def lend_config(code: Repo, store: Repo) -> None:
    """Let a repository of our own reach remotes as the code's repository does."""
    store.git.cwd = code.git.cwd  # A remote's path may be relative.
    settings = _lent_config(code)
    for number, (key, value) in enumerate(settings):
        store.git.env[f"GIT_CONFIG_KEY_{number}"] = key
        store.git.env[f"GIT_CONFIG_VALUE_{number}"] = value
    store.git.env["GIT_CONFIG_COUNT"] = str(len(settings))


def _lent_config(code: Repo) -> list[tuple[str, str]]:
    """Return the keys and values of the code's config that also hold in the separate repository."""
    remote_keys: set[str] = set()
    for remote in remotes.reading(code):
        remote_keys.update(f"remote.{remote}.{key}" for key in _LENT_REMOTE_KEYS)
    settings = []
    for key, values in code.config.items():
        if key.startswith(_LENT_PREFIXES) or key in remote_keys:
            settings += [(key, value) for value in values]
    return settings


def leftovers(code: Repo) -> list[str]:
    """Return the memory refs that the code's repository has."""
    return [name for name in code.refs if name.startswith(("refs/memory/", FETCHED_REFS, NOTES_REF))]


def move_out(code: Repo) -> None:
    """Move the shared records to a separate repository.

    The caller holds the store lock, with all fetched records merged into the local ref.
    """
    if not in_use(code):
        copy: tuple[str, ...] = ()
        if code.tip(LOCAL_REF):
            copy = ("fetch", "-q", "--no-tags", "--update-shallow", code.common_dir, f"{LOCAL_REF}:{LOCAL_REF}")
        BareRepo(_path(code), code).create(copy)
    # Only when the copy is whole and in place, so that the records are never in neither repository.
    cleanup.delete_refs(code, leftovers(code))
