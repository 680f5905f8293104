"""Memories that wait privately until their owner accepts or rejects them."""

from __future__ import annotations

import contextlib
import dataclasses
import time
from collections.abc import Iterable, Iterator, Sequence

from gitmem.anchors import parse as targets
from gitmem.anchors.infer import infer
from gitmem.cache.result_cache import key_of
from gitmem.cache.rows import wording_key
from gitmem.errors import GitmemError, InvalidInputError, NotFoundError
from gitmem.git import history
from gitmem.model import validate
from gitmem.model.drafts import Draft
from gitmem.model.gist import gist
from gitmem.model.records import PROJECT, Content
from gitmem.model.sealing import texts_of
from gitmem.model.terms import terms
from gitmem.model.vocabulary import KINDS
from gitmem.operations.workspace import Workspace
from gitmem.operations.write import add as remember
from gitmem.operations.write import edit as maintain
from gitmem.recall import wording
from gitmem.results.history import Proposal
from gitmem.state.resolver import ResolvedMemory
from gitmem.store.inbox import DECIDED, PROPOSALS

_ACTIONS = ("add", "revise", "forget")
_FEW = 3
_MAX_QUOTATION = 1_000


def _name(workspace: Workspace, proposal: Proposal) -> str:
    """A new memory is known by its words. A change is known by all of it, and by the code that it was made for."""
    if proposal.target is None:
        return key_of(terms(proposal.text))
    code = [
        workspace.checkout.files.id(path) for path in workspace.find(workspace.resolver(), proposal.target).checks.paths
    ]
    return key_of(list(vars(dataclasses.replace(proposal, id="", source="", evidence="")).values()), code)


def _marks(proposal: Proposal) -> list[str]:
    """Its id, and its quotation too, since an extractor may word the same thing differently next time."""
    quoted = proposal.evidence and not proposal.target
    return [proposal.id, *([key_of("evidence", proposal.kind, terms(proposal.evidence))] if quoted else ())]


def propose(workspace: Workspace, offered: Iterable[Proposal], *, dry_run: bool) -> list[Proposal]:
    """Keep those that are valid and new, tied to code that exists."""
    decided = set(workspace.inbox.names(DECIDED))
    kept: dict[str, Proposal] = {}
    for proposal in offered:
        try:
            checked = _checked(workspace, proposal)
        except GitmemError as error:
            if proposal.target:
                raise
            workspace.warn(f"A proposal was dropped: {error.message}")
            continue
        named = dataclasses.replace(checked, id=_name(workspace, checked))
        if decided.isdisjoint(_marks(named)) and (named.target or not _known(workspace, named.text)):
            kept.setdefault(named.id, named)
    for name, proposal in () if dry_run else kept.items():
        workspace.inbox.put(PROPOSALS, name, {"at": time.time_ns(), "root": workspace.repo.root, **vars(proposal)})
    return list(kept.values())


def _checked(workspace: Workspace, proposal: Proposal) -> Proposal:
    validate.check_choice("action", proposal.action, _ACTIONS)
    validate.check_choice("kind", proposal.kind, KINDS)
    content = remember.tidy(Content(proposal.text, proposal.kind, proposal.why, proposal.tags, proposal.outcome))
    workspace.settings.secret_scanner.check(texts_of(list(vars(proposal).values())))
    target = None if proposal.action == "add" else workspace.identify(proposal.target or "")
    on, about = _ties(workspace, proposal)
    if not target:  # What the text names is more exact than the files that happened to be open.
        named, places = infer(workspace.checkout, content.text, content.kind)
        if content.kind == "fix" and on:  # Except for a fix, which is guarded where the code was changed.
            on = [spec for typed in on for spec in _changed_in(workspace, typed)][: validate.MAX_ANCHORS // 2]
        elif named or places:
            on, about = [anchor.spec for anchor in named], [place.path for place in places]
    return dataclasses.replace(
        proposal,
        text=content.text,
        why=content.why,
        on=tuple(on),
        about=tuple(about),
        evidence=proposal.evidence[:_MAX_QUOTATION],
        target=target,
    )


def _changed_in(workspace: Workspace, spec: str) -> list[str]:
    """The few symbols that a file's latest change altered, or else the file."""
    repo, checkout = workspace.repo, workspace.checkout
    now = checkout.outline(spec)
    if now is None or repo.head is None:
        return [spec]
    unchanged = checkout.at(repo.head).files.id(spec) == checkout.files.blob(spec)
    latest = history.recent(repo, repo.head, path=spec, limit=1) if unchanged else []
    commit = repo.find_commit(f"{latest[0]}^") if latest else repo.head
    before = checkout.at(commit).outline(spec) if commit else None
    kept = {name: symbol.fingerprint for name, symbol in before.symbols.items()} if before else {}
    changed = [name for name, symbol in now.symbols.items() if kept.get(name) != symbol.fingerprint]
    innermost = [name for name in changed if not any(other.startswith(f"{name}.") for other in changed)]
    return [f"{spec}::{name}" for name in innermost] if before and 0 < len(innermost) <= _FEW else [spec]


def _ties(workspace: Workspace, proposal: Proposal) -> tuple[list[str], list[str]]:
    """Its anchors and places that exist. A proposal's paths are relative to the root."""
    checkout, on, about = workspace.checkout, [], []
    for typed in proposal.on:
        for attempt in (typed, typed.partition("::")[0]):
            with contextlib.suppress(GitmemError):
                on.append(targets.evidence(checkout, _rooted(attempt)).spec)
                break
    for typed in proposal.about:
        with contextlib.suppress(GitmemError):
            place = targets.scope(checkout, _rooted(typed))
            # In a change, the root asks to free the memory of its ties.
            about += [place.path] if place else [PROJECT] * bool(proposal.target)
    limit = validate.MAX_ANCHORS // 2
    return list(dict.fromkeys(on))[:limit], list(dict.fromkeys(about))[:limit]


def _rooted(typed: str) -> str:
    return typed if typed.startswith("/") else f":/{typed}"


def _known(workspace: Workspace, text: str) -> bool:
    """Whether any memory, even a forgotten one, already says this."""
    index, own = workspace.index, gist(text)
    if index.worded([wording_key(text)]):
        return True
    nearest = [card.memory for card in wording.best_matches(index, text)[:5]] if own else []
    others = (gist(lineage.versions[-1].content.text) for lineage in index.histories(nearest).values())
    return any(own and other and own.repeats(other) for other in others)


def waiting(workspace: Workspace) -> list[Proposal]:
    """Oldest first. Those of another worktree wait there, unless it is gone."""
    return [proposal for _, proposal in sorted(_stored(workspace), key=lambda pair: pair[0])]


def _stored(workspace: Workspace) -> Iterator[tuple[int, Proposal]]:
    for item in workspace.inbox.items(PROPOSALS).values():
        with contextlib.suppress(TypeError, KeyError, AttributeError):
            if workspace.owns(item.pop("root")):
                item.update({key: tuple(item[key]) for key in ("on", "about", "tags")})
                yield item.pop("at"), Proposal(**item)


def _find(workspace: Workspace, prefixes: Sequence[str]) -> list[Proposal]:
    everything, found = waiting(workspace), []
    for prefix in prefixes:
        matches = [proposal for proposal in everything if prefix and proposal.id.startswith(prefix)]
        if len(matches) != 1:
            raise NotFoundError(f"No single proposal matches {prefix!r}", hint="See them with: git mem review")
        found += matches
    return found


def accept(
    workspace: Workspace, prefixes: Sequence[str], text: str | None, *, private: bool, everywhere: bool
) -> list[ResolvedMemory]:
    """The code as it is now becomes the evidence. The quotation is dropped: it is never stored with a memory."""
    if text is not None and len(prefixes) != 1:
        raise InvalidInputError("A new text is for one proposal")
    accepted = []
    for proposal in _find(workspace, prefixes):
        on, about = ([_rooted(typed) for typed in ties] for ties in _ties(workspace, proposal))
        said = proposal.text if text is None else text
        if proposal.action == "forget":
            accepted += maintain.forget(
                workspace, [proposal.target or ""], proposal.why, via="agent", everywhere=everywhere
            )
        elif proposal.action == "revise":
            details = {"kind": proposal.kind, "why": proposal.why, "tags": proposal.tags, "outcome": proposal.outcome}
            changes = {"text": said, **{name: value for name, value in details.items() if value}}
            target = proposal.target or ""
            accepted.append(
                maintain.revise(
                    workspace, target, changes, on or None, about or None, via="agent", everywhere=everywhere
                )
            )
        else:
            draft = Draft(said, proposal.kind, on, about, proposal.why, proposal.tags, outcome=proposal.outcome)
            accepted += remember.add(workspace, [draft], via=proposal.via, everywhere=everywhere, private=private)
        _close(workspace, proposal, for_good=not proposal.target)
    return accepted


def reject(workspace: Workspace, prefixes: Sequence[str]) -> None:
    for proposal in _find(workspace, prefixes):
        _close(workspace, proposal, for_good=True)


def _close(workspace: Workspace, proposal: Proposal, *, for_good: bool) -> None:
    for mark in _marks(proposal) if for_good else ():
        workspace.inbox.put(DECIDED, mark)
    workspace.inbox.remove(PROPOSALS, proposal.id)
