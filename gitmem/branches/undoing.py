"""Work that landed, and was then reverted or dropped."""

from __future__ import annotations

import posixpath
from collections.abc import Mapping
from itertools import compress

from gitmem.branches.finder import WorkFinder
from gitmem.branches.rules import Undone
from gitmem.branches.sightings import MAX_SIGNED_FILES, Sighting, shows_every_file, shows_work
from gitmem.branches.signature_search import SignatureSearch
from gitmem.branches.work import Work, commits_of, only, without
from gitmem.git.history import announces_redoing, announces_undoing, speaks_of_undoing


def reverted(finder: WorkFinder, works: Mapping[str, Work], tip: str) -> dict[str, Undone]:
    """Return those of the works in a history that were later taken back, and that have not been done again.

    A revert is recognised by its patch, so it makes no difference whether the work was merged, squashed or rebased.
    """
    found = _reverted_in_sight(finder, works, tip)
    found |= _with_dropped_edits(finder, without(works, found), tip)
    if finder.branches.repo.shallow:
        return found | recorded(finder, without(works, found), tip)
    return found | _left_out_by_their_branch(finder, without(works, found), tip)


def _reverted_in_sight(finder: WorkFinder, works: Mapping[str, Work], tip: str) -> dict[str, Undone]:
    ancestry = finder.ancestry
    if not works or not ancestry.history(tip) & ancestry.table.possible_reverts():
        return {}
    known = ancestry.existing(work.origin.commit for work in works.values() if work.origin.commit)
    asked = [(key, search) for key, work in works.items() for search in work.revertible_signatures]
    questions = []
    for key, search in asked:
        made_at = works[key].origin.commit  # A revert that is older than the record did not undo its work.
        questions.append((search._replace(after=made_at) if made_at in known else search, tip))

    taken_back = []  # Each key, with a signature that was taken back, and the last commit that did so.
    sure = set()
    for (key, search), seen in zip(asked, finder.search.sightings(questions, reverse=True), strict=True):
        sightings = [one for one in seen if not _only_reapplies_other_work(finder, one)]
        if shows_work(sightings, search.signature):
            revert = _commit_numbered(finder, max(sighting.commit for sighting in sightings))
            # Any rewriting of the code takes the work's lines out, also one that adds an undo button.
            if shows_every_file(sightings, search.signature) or announces_undoing(finder.message(revert)):
                sure.add((key, search))
            taken_back.append((key, search, revert))
    again = finder.search.appear([(search._replace(after=revert), tip) for _, search, revert in taken_back])
    redone = {key for (key, _, _), appears in zip(taken_back, again, strict=True) if appears}

    found: dict[str, Undone] = {}
    for key, search, revert in taken_back:
        if key not in redone and not (key in found and found[key].whole):
            whole = (key, search) in sure and search in works[key].whole_signatures
            silent = not speaks_of_undoing(finder.message(revert))
            found[key] = Undone("reverted", revert, ancestry.time_of(revert), whole, silent)
    return found


def _only_reapplies_other_work(finder: WorkFinder, sighting: Sighting) -> bool:
    """Return whether a commit takes a work's lines out only because it does some later work again.

    Ana set three attempts, and Ben then five. Ben's commit is reverted, and then reapplied. That is no revert of Ana's.
    """
    return not sighting.files and announces_redoing(finder.message(_commit_numbered(finder, sighting.commit)))


def _commit_numbered(finder: WorkFinder, number: int) -> str:
    [commit] = finder.ancestry.table.ids([number]).values()
    return commit


def _with_dropped_edits(finder: WorkFinder, works: Mapping[str, Work], tip: str) -> dict[str, Undone]:
    """Return the works whose edits on the default branch were committed and pushed, and then force-pushed away.

    Their records name only the commit before, which is still there. So it takes a clone that saw the edits arrive.
    """
    searches = {key: search for key, work in works.items() for search in work.edits_under_way}
    if not searches or finder.branches.repo.shallow:
        return {}
    noted = recorded(finder, only(works, searches), tip)
    found = {key: undone for key, undone in noted.items() if undone.how == "dropped"}
    for earlier in finder.rewrites.earlier_remote_tips:
        appears = finder.search.appear([(search, earlier) for search in searches.values()])
        for key in compress(searches, appears):
            found.setdefault(key, Undone("dropped", tip, finder.ancestry.time_of(tip), whole=False))
    for present in {tip, *finder.rewrites.default_tips} if found else ():
        traces = finder.search.sightings([(searches[key], present) for key in found])
        found = {key: undone for (key, undone), seen in zip(found.items(), traces, strict=True) if not seen}
    return found


def _left_out_by_their_branch(finder: WorkFinder, works: Mapping[str, Work], tip: str) -> dict[str, Undone]:
    """Return the works whose branch arrived without the last commit that they had when their records were made.

    Ana records a decision, and then reverts its commit or drops it in a rebase. The rest of her branch is squashed.
    She may only have renamed and edited those files, so this is always a case of doubt.
    """
    suspects = {key: work for key, work in works.items() if _went_on_without_last_commit(work)}
    if not suspects:
        return {}
    ancestors = finder.ancestry.contained({work.origin.commit or "" for work in suspects.values()}, tip)
    suspects = {key: work for key, work in suspects.items() if work.origin.commit not in ancestors}
    asked = [(key, one) for key, work in suspects.items() for one in _showing_it_is_there(work)]
    kept = {key for key, _ in compress(asked, finder.search.appear([(search, tip) for _, search in asked]))}
    return dict.fromkeys(without(suspects, kept), Undone("dropped", tip, finder.ancestry.time_of(tip), whole=False))


def _showing_it_is_there(work: Work) -> list[SignatureSearch]:
    """Return a work's signatures, without those of a branch that went on without it."""
    if _went_on_without_last_commit(work):
        return [search for search in work.signatures if _has_last_commit(search, work)]
    return work.revertible_signatures


def _went_on_without_last_commit(work: Work) -> bool:
    """Return whether a work's branch was later seen with no change to the files of the commit of its record."""
    origin = work.origin
    if origin.trunk or not (origin.work_commit and origin.witnesses):
        return False
    lists_every_file = (one for one in work.signatures if len(one.signature.changes) < MAX_SIGNED_FILES)
    return not all(_has_last_commit(one, work) for one in lists_every_file)


def _has_last_commit(search: SignatureSearch, work: Work) -> bool:
    """Return whether a signature has any file of the commit of a work's record, by its name or its content."""
    files = work.origin.witnesses[-1].changes
    names, blobs = {posixpath.basename(file.path) for file in files}, {file.blob for file in files if file.blob}
    return any(posixpath.basename(one.path) in names or one.blob in blobs for one in search.signature.changes)


def recorded(finder: WorkFinder, works: Mapping[str, Work], tip: str) -> dict[str, Undone]:
    """Return the works that another clone saw undone in this history, or in the part of it that is cut off."""
    observed = {key: work for key, work in works.items() if work.undoings}
    if not observed:
        return {}
    cut_off_at = finder.cut_off_at(tip, on_default=False)
    commits = {record.origin.commit for work in observed.values() for record in work.undoings if record.origin.commit}
    in_sight = finder.ancestry.contained(commits, tip)
    hidden = commits - finder.ancestry.existing(commits) if cut_off_at is not None else set()

    found = {}
    for key, work in observed.items():
        for record in work.undoings:
            commit, undoing = record.origin.commit, record.undoing
            if undoing and (commit in in_sight or (commit in hidden and record.origin.time <= (cut_off_at or 0))):
                if undoing.how in ("reverted", "dropped"):
                    found[key] = Undone(undoing.how, commit, record.origin.time, undoing.whole, undoing.silent)
                else:
                    found.pop(key, None)
    # No clone may have pushed since the work was done again. The files that are here tell.
    asked = [(key, search._replace(after=None)) for key in found for search in _showing_it_is_there(works[key])]
    again = finder.search.appear([(search, tip) for _, search in asked]) if cut_off_at is not None else []
    redone = {key for (key, _), appears in zip(asked, again, strict=False) if appears}
    return {key: undone for key, undone in found.items() if key not in redone}


def dropped(finder: WorkFinder, works: Mapping[str, Work], tip: str) -> dict[str, Undone]:
    """Return how some works were dropped, given that they had landed and that a tip of the default branch lacks them.

    One is left out if too little is known of it to tell that from a rewrite.
    """
    found = recorded(finder, works, tip)
    if not finder.branches.repo.shallow:
        signed = {key: work for key, work in without(works, found).items() if work.all_signatures}
        whole = finder.rewrites.wholly_gone(signed, tip)
        found |= {key: Undone("dropped", tip, finder.ancestry.time_of(tip), key in whole) for key in signed}
    return found


def on_default(finder: WorkFinder, works: Mapping[str, Work], tip: str) -> dict[str, Undone]:
    """Return those of the works that had landed, and that a tip of the default branch has reverted or dropped."""
    signed = {key: work for key, work in works.items() if work.revertible_signatures}
    ancestors = finder.ancestry.contained(commits_of(signed.values()), tip)
    candidates = {key: work for key, work in signed.items() if work.landings or work.commits & ancestors}
    merged = only(candidates, finder.merged_into(candidates, tip))
    lost = {key: work for key, work in without(candidates, merged).items() if finder.rewrites.is_lost(work)}
    return reverted(finder, merged, tip) | dropped(finder, lost, tip)
