"""Packing what we have written. Every add leaves some nine loose objects, and starts none of git's own upkeep."""

from __future__ import annotations

from collections.abc import Iterable

from gitmem.git.process import as_lines
from gitmem.git.repo import DURABLE, BareRepo, Repo


def pack_loose(repo: Repo, tips: Iterable[str]) -> None:
    """Move the loose objects of these histories into a pack. A failure loses nothing, and is not reported."""
    git = repo.git
    if isinstance(repo, BareRepo):  # Nobody else looks after it, so small packs are merged too.
        git.attempt(*DURABLE, "repack", "-q", "-d", "-n", "--geometric=2", "--no-write-bitmap-index")
        return
    # The user's own objects and packs are left to `git gc`, which merges our packs once there are fifty.
    only_ours = ("--revs", "--unpacked", "--incremental", "--local", "--missing=allow-any", "--non-empty")
    pack_prefix = git.maybe("rev-parse", "--git-path", "objects/pack/pack")
    if pack_prefix is None:
        return
    command = ("pack-objects", "-q", "--delta-base-offset", *only_ours, pack_prefix)
    packed = git.attempt(*DURABLE, *command, stdin=as_lines(tips))
    if not packed.code:
        git.attempt("prune-packed", "-q")
