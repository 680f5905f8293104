"""Working out the `MergeStatus` of works that plain ancestry does not settle."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from gitmem.branches import undoing
from gitmem.branches.finder import WorkFinder
from gitmem.branches.rules import MergeStatus
from gitmem.branches.work import Work, commits_of, only, without
from gitmem.model.records import Origin

# Work that was squashed into one of these is on its way, not lost. Asking this of every branch would be slow.
_LONG_LIVED = ("dev", "develop", "development", "next", "staging")

Statuses = Iterator[tuple[str, MergeStatus]]


def work_out(finder: WorkFinder, origins: Mapping[str, Origin], head: str | None, branch: str | None) -> Statuses:
    """Yield the key and the status of each origin, the cheapest first. Each step takes what those before it left."""
    works = finder.recorded(origins)

    # 1. Records name a commit of HEAD's history that holds the work, and tell what that work is.
    ancestors = finder.ancestry.contained_so_far(commits_of(works.values()), head)
    recorded = {key: work for key, work in works.items() if work.commits & ancestors and work.all_signatures}
    yield from _in_history(finder, recorded, head)
    works = without(works, recorded)

    # 2. HEAD's history holds it in some other way.
    finder.complete(works)
    merged = finder.merged_into(works, head) if head else set()
    yield from _in_history(finder, only(works, merged), head)
    works = without(works, merged)

    # 3. It is somewhere else, or nowhere.
    on_default = dict(_on_default(finder, works, head))
    live = _on_live_branches(finder, without(works, on_default))
    for key, work in works.items():
        left_uncommitted = work.is_uncommitted and work.made_in_this_worktree
        # A detached HEAD has no name to go by. It is the same one until it is left, or while its edits wait here.
        same_detached_head = work.made_in_this_worktree and (work.still_detached or left_uncommitted)
        on_own_branch = branch in work.own_branches or (same_detached_head and not branch and not work.origin.branch)
        status = on_default.get(key) or MergeStatus(on_live_branch=key in live)
        yield key, status._replace(on_own_branch=on_own_branch, left_uncommitted=left_uncommitted)


def _in_history(finder: WorkFinder, works: Mapping[str, Work], head: str | None) -> Statuses:
    reverted = undoing.reverted(finder, works, head) if head else {}
    for key in works:
        yield key, MergeStatus(in_history=True, undone=reverted.get(key))


def _on_default(finder: WorkFinder, works: Mapping[str, Work], head: str | None) -> Statuses:
    """Yield the status of those works, none of them seen in HEAD's history, that the default branch has or had."""
    tips = finder.rewrites.default_tips if works else []
    cut_off_at = finder.cut_off_at(head, on_default=False) if head and works else None
    # HEAD may have these in the part of its history that a shallow clone lacks.
    hidden = {key: work for key, work in works.items() if work.landed_by(cut_off_at) or work.was_sent_by(cut_off_at)}
    undone = undoing.recorded(finder, hidden, head) if head else {}
    for key in hidden:
        yield key, MergeStatus(landed=True, perhaps_in_history=True, undone=undone.get(key))
    works = without(works, hidden)

    for tip in tips:
        merged = only(works, finder.merged_into(works, tip))
        reverted = undoing.reverted(finder, merged, tip)
        for key in merged:
            yield key, MergeStatus(landed=True, on_live_branch=True, undone=reverted.get(key))
        works = without(works, merged)

    landed = {key: work for key, work in works.items() if work.landings}
    lost = {key: work for key, work in landed.items() if tips and finder.rewrites.is_lost(work)}
    for key, work in without(landed, lost).items():
        if not (tips and finder.rewrites.was_taken_back_unpushed(work)):
            yield key, MergeStatus(landed=True)
    dropped = undoing.dropped(finder, lost, head if head in tips else tips[0]) if lost and head else {}
    for key in lost:
        yield key, MergeStatus(landed=True, perhaps_in_history=True, undone=dropped.get(key))


def _on_live_branches(finder: WorkFinder, works: Mapping[str, Work]) -> set[str]:
    """Return the keys of the works that some branch or worktree of this clone holds."""
    branches = finder.branches
    live = {
        key for key, work in works.items() if work.own_branches or work.on_branch_of_its_name or work.still_detached
    }
    rest = without(works, live)
    on_some_branch = finder.ancestry.contained(commits_of(rest.values()), *branches.tips()) if rest else set()
    live |= {key for key, work in rest.items() if work.commits & on_some_branch}
    for tip in {tip for name in _LONG_LIVED for tip in branches.tips_named(name)}:
        live |= finder.merged_into(without(works, live), tip)
    return live
