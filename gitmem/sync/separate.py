"""Keeping shared memory in a repository of its own, for a remote other than the code's.

`git push --mirror` copies every ref and `--no-verify` skips every hook, so the only memory that no push of the
code can leak is memory that the code's repository does not hold.
"""

from __future__ import annotations

import os

from gitmem.git.repo import BareRepo, Repo
from gitmem.store.layout import LOCAL_REF, NOTES_REF
from gitmem.sync import remotes

# What it needs of the user's config to reach the remote in the user's name.
_SECTIONS = (
    "gitmem.",
    "user.",
    "author.",
    "committer.",
    "url.",
    "http.",
    "credential.",
    "protocol.",
    "core.sshcommand",
)
_OF_THE_REMOTE = ("url", "pushurl", "proxy", "uploadpack", "receivepack")


def _path(code: Repo) -> str:
    return os.path.join(code.state_dir, "shared.git")


def in_use(code: Repo) -> bool:
    return os.path.isdir(_path(code))


def store_of(code: Repo) -> Repo:
    """The repository that holds the shared records."""
    if not in_use(code):
        return code
    wanted = tuple(f"remote.{name}.{key}" for name in remotes.sharing(code) for key in _OF_THE_REMOTE)
    lent = [
        (key, value)
        for key, values in code.config.items()
        if key.startswith(_SECTIONS) or key in wanted
        for value in values
    ]
    store = BareRepo(_path(code), code)
    store.git.cwd = code.root  # A remote's path may be relative.
    for number, (key, value) in enumerate(lent):
        store.git.env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    store.git.env["GIT_CONFIG_COUNT"] = str(len(lent))
    return store


def leftovers(code: Repo) -> list[str]:
    return [name for name in code.refs if name.startswith(("refs/memory/", "refs/memory-remotes/", NOTES_REF))]


def move_out(code: Repo) -> None:
    """The caller holds the store lock, with all fetched records folded in."""
    if not in_use(code):
        copy = ("fetch", "-q", "--no-tags", "--update-shallow", code.common_dir, f"{LOCAL_REF}:{LOCAL_REF}")
        BareRepo(_path(code), code).create(copy if code.tip(LOCAL_REF) else ())
    if names := leftovers(code):
        code.move_refs(*((name, None, None) for name in names))
