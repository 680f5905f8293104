"""Proposals: memories, and changes to memories, that wait in this clone until a person accepts or rejects them.

A proposal's paths are relative to the root.
"""

from __future__ import annotations

import contextlib
import dataclasses
import time
from collections.abc import Iterable, Sequence

from gitmem.anchors import parse
from gitmem.cache.result_cache import key_of
from gitmem.cache.rows import wording_key
from gitmem.code.changes import innermost_changed_symbols
from gitmem.errors import GitmemError, NotFoundError
from gitmem.git import history
from gitmem.model import validate
from gitmem.model.drafts import Draft
from gitmem.model.gist import gist
from gitmem.model.records import PROJECT, Content
from gitmem.model.sealing import texts_of
from gitmem.model.terms import terms
from gitmem.model.vocabulary import KINDS
from gitmem.operations.workspace import Workspace
from gitmem.operations.write import proposed_lines
from gitmem.operations.write.prepare import content_of, inferred
from gitmem.recall import wording
from gitmem.results.history import LINES_CHANGED, Proposal
from gitmem.store.inbox import DECIDED, LINES, PROPOSALS

# How the source of a proposal begins when it names a commit. A fix then guards that commit.
FROM_COMMIT = "commit "

_ACTIONS = ("add", "revise", "forget")
_MAX_NAMES = validate.MAX_ANCHORS // 2  # Of evidence, and of scopes.
_MAX_CHANGED_SYMBOLS = 3  # A fix that changed more is tied to its file.
_MAX_QUOTATION = 1_000
_MEMORIES_COMPARED = 5


def propose(workspace: Workspace, offered: Iterable[Proposal], *, dry_run: bool) -> list[Proposal]:
    """Keep the proposals that are valid and new, tied to code that exists, and return them with their ids."""
    decided = set(workspace.inbox.names(DECIDED))
    kept: dict[str, Proposal] = {}
    for proposal in offered:
        try:
            checked = _checked(workspace, proposal)
        except GitmemError as error:
            if proposal.target:  # Whoever asked for a change is waiting for the answer.
                raise
            workspace.warn(f"A proposal was dropped: {error.message}")
            continue
        named = dataclasses.replace(checked, id=_proposal_id(workspace, checked))
        is_new = named.target or not _is_already_said(workspace, named.text)
        if is_new and decided.isdisjoint(_decision_marks(named)):
            kept.setdefault(named.id, named)
    if not dry_run:
        for proposal in kept.values():
            item = {"at": time.time_ns(), "root": workspace.repo.root, **vars(proposal)}
            if cited := proposed_lines.hashes(workspace.checkout, proposal):
                workspace.inbox.put(LINES, proposal.id, cited)
            workspace.inbox.put(PROPOSALS, proposal.id, item)
    return list(kept.values())


def _proposal_id(workspace: Workspace, proposal: Proposal) -> str:
    """Return an id by which a proposal that was rejected is known again.

    A new memory is known by its words. A change is known by all its fields, in order, and by the code that it was
    made for.
    """
    if proposal.target is None:
        return key_of(terms(proposal.text))
    [target] = workspace.find(proposal.target)
    code = [workspace.checkout.files.id(path) for path in target.checks.paths]
    essentials = dataclasses.replace(proposal, id="", source=commit_of(proposal) or "", evidence="")
    return key_of(list(vars(essentials).values()), code)


def _decision_marks(proposal: Proposal) -> list[str]:
    """Return a proposal's id, and a hash of its quotation, since an extractor may word it differently next time."""
    marks = [proposal.id]
    if proposal.evidence and not proposal.target:
        marks.append(key_of("evidence", proposal.kind, terms(proposal.evidence)))
    return marks


def _checked(workspace: Workspace, proposal: Proposal) -> Proposal:
    """Return a proposal tidied, with its target's full id and with the code that it should be tied to."""
    validate.check_choice("action", proposal.action, _ACTIONS)
    validate.check_choice("kind", proposal.kind, KINDS)
    draft = Draft(proposal.text, proposal.kind, why=proposal.why, tags=proposal.tags, outcome=proposal.outcome)
    content = content_of(draft)
    workspace.settings.secret_scanner.check(texts_of(list(vars(proposal).values())))
    target = None if proposal.action == "add" else workspace.identify(proposal.target or "")
    on, about = existing_code(workspace, proposal)
    if not target and content.kind == "fix" and on:  # A fix is guarded where the code was changed.
        if commit_of(proposal) is None:
            on = [name for spec in on for name in _last_changed_in(workspace, spec)][:_MAX_NAMES]
    elif not target and all(map(workspace.checkout.files.is_file, on)):
        # What the text is about is more exact than the files that happened to be open.
        found = inferred_names(workspace, content, near=on)
        if any(found):
            on, about = found
    return dataclasses.replace(
        proposal,
        text=content.text,
        why=content.why,
        on=tuple(on),
        about=tuple(about),
        evidence=proposal.evidence[:_MAX_QUOTATION],
        target=target,
    )


def inferred_names(workspace: Workspace, content: Content, near: Sequence[str] = ()) -> tuple[list[str], list[str]]:
    """Return the evidence and the scopes that would be inferred for some content, as a proposal lists them."""
    found = inferred(workspace, content, near=near)
    return [anchor.spec for anchor in found.on], [scope.path for scope in found.about]


def commit_of(proposal: Proposal) -> str | None:
    """Return the commit that a proposed fix is to guard, if its source names one."""
    names_a_commit = proposal.kind == "fix" and proposal.source.startswith(FROM_COMMIT)
    return proposal.source.removeprefix(FROM_COMMIT).removesuffix(LINES_CHANGED) if names_a_commit else None


def _last_changed_in(workspace: Workspace, path: str) -> list[str]:
    """Return the few symbols that a file's latest change altered, or else the file. Anything but a file stays as is."""
    repo, checkout = workspace.repo, workspace.checkout
    after = checkout.outline(path)
    if after is None or repo.head is None:
        return [path]
    commit_before: str | None = repo.head
    if checkout.at(repo.head).files.id(path) == checkout.files.blob(path):  # The change has been committed.
        for latest in history.recent(repo, repo.head, path=path, limit=1):
            commit_before = repo.find_commit(f"{latest}^")
    before = checkout.at(commit_before).outline(path) if commit_before else None
    changed = innermost_changed_symbols(before, after) if before else []
    if 0 < len(changed) <= _MAX_CHANGED_SYMBOLS:
        return [f"{path}::{name}" for name in changed]
    return [path]


def existing_code(workspace: Workspace, proposal: Proposal) -> tuple[list[str], list[str]]:
    """Return those of a proposal's anchors and scopes that exist. A symbol that is gone gives way to its file."""
    on, about = [], []
    for spec in proposal.on:
        for attempt in (spec, spec.partition("::")[0]):
            with contextlib.suppress(GitmemError):
                on.append(parse.evidence(workspace.checkout, from_root(attempt)).spec)
                break
    for path in proposal.about:
        with contextlib.suppress(GitmemError):
            scope = parse.scope(workspace.checkout, from_root(path))
            if scope:
                about.append(scope.path)
            elif proposal.target:  # In a change, the root asks to free the memory of its code.
                about.append(PROJECT)
    return list(dict.fromkeys(on))[:_MAX_NAMES], list(dict.fromkeys(about))[:_MAX_NAMES]


def from_root(path: str) -> str:
    """Return a proposal's path as it can be typed in any folder."""
    return path if path.startswith("/") else f":/{path}"


def _is_already_said(workspace: Workspace, text: str) -> bool:
    """Return whether any memory, even a forgotten one, says the same as a text."""
    index = workspace.index
    if index.with_wording([wording_key(text)]):
        return True
    own = gist(text)
    if own is None:
        return False
    nearest = [row.memory for row in wording.best_matches(index, text)[:_MEMORIES_COMPARED]]
    others = (gist(versions.versions[-1].content.text) for versions in index.histories(nearest).values())
    return any(other is not None and own.repeats(other) for other in others)


def waiting(workspace: Workspace) -> list[Proposal]:
    """Return the proposals that wait, oldest first. Those of another worktree wait there, unless it is gone."""
    found = []
    cited = workspace.inbox.items(LINES)
    for item in workspace.inbox.items(PROPOSALS).values():
        with contextlib.suppress(TypeError, KeyError, AttributeError):  # A damaged file is passed over.
            made_at, root = item.pop("at"), item.pop("root")
            lists = {key: tuple(item[key]) for key in ("on", "about", "tags")}
            if workspace.owns(root):
                proposal = Proposal(**(item | lists))
                if proposal.id in cited:
                    proposal = proposed_lines.followed(workspace.checkout, proposal, cited[proposal.id])
                found.append((made_at, proposal))
    return [proposal for _, proposal in sorted(found, key=lambda pair: pair[0])]


def find(workspace: Workspace, prefixes: Sequence[str]) -> list[Proposal]:
    """Return the one waiting proposal that each prefix of an id names."""
    everything = waiting(workspace)
    found = []
    for prefix in prefixes:
        matches = [proposal for proposal in everything if prefix and proposal.id.startswith(prefix)]
        if len(matches) != 1:
            raise NotFoundError(f"No single proposal matches {prefix!r}", hint="See them with: git mem review")
        found += matches
    return found


def reject(workspace: Workspace, prefixes: Sequence[str]) -> None:
    for proposal in find(workspace, prefixes):
        close(workspace, proposal, for_good=True)


def close(workspace: Workspace, proposal: Proposal, *, for_good: bool) -> None:
    """Take a proposal out of the queue. With `for_good`, the same one is never made again."""
    if for_good:
        for mark in _decision_marks(proposal):
            workspace.inbox.put(DECIDED, mark)
    workspace.inbox.remove(PROPOSALS, proposal.id)
    workspace.inbox.remove(LINES, proposal.id)
