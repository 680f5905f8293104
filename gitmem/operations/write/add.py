"""Adding memories."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial

from gitmem.anchors import parse as targets
from gitmem.anchors.capture import capture, capture_scope
from gitmem.anchors.infer import infer
from gitmem.cache.rows import wording_key
from gitmem.errors import GitmemError, InvalidInputError
from gitmem.model import validate
from gitmem.model.drafts import Draft
from gitmem.model.records import Anchor, Content, MemoryId, Scope
from gitmem.model.sealing import texts_of
from gitmem.model.vocabulary import KINDS
from gitmem.operations.workspace import Workspace
from gitmem.operations.writer import Writer, writing
from gitmem.state.resolver import ResolvedMemory
from gitmem.util.progress import tracked
from gitmem.util.text import SHORT_ID


def tidy(content: Content) -> Content:
    """Content without stray spacing or repeats, checked before any work is spent on it."""
    tags = tuple(dict.fromkeys(filter(None, map(str.strip, content.tags))))
    text = content.text.replace("\r\n", "\n").strip()
    tidied = content._replace(text=text, why=(content.why or "").strip() or None, tags=tags)
    validate.check_content(tidied)
    return tidied


class AnchorBuilder:
    """Turns typed anchors and places into recorded ones, each only once."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._checkout = checkout = workspace.checkout
        self._anchor = cache(partial(capture, checkout))
        self._place = cache(partial(capture_scope, checkout))

    def parse(self, on: Sequence[str], about: Sequence[str]) -> tuple[list[Anchor], list[Scope]]:
        validate.check_typed([*on, *about])
        places = (targets.scope(self._checkout, typed) for typed in about)
        return [targets.evidence(self._checkout, typed) for typed in on], [place for place in places if place]

    def attach(self, content: Content, on: Iterable[Anchor], about: Iterable[Scope]) -> Content:
        """Content with the code as it is now. What an anchor knows of the code before a fix is kept."""
        anchors = [self._anchor(target)._replace(before=target.before) for target in dict.fromkeys(on)]
        if content.kind == "fix":
            anchors = [anchor if anchor.before or not anchor.blob else self._with_past(anchor) for anchor in anchors]
        return content._replace(on=tuple(anchors), about=tuple(map(self._place, dict.fromkeys(about))))

    def _with_past(self, anchor: Anchor) -> Anchor:
        from gitmem.anchors import fixes

        repo, branches = self._workspace.repo, self._workspace.tracker.branches
        own_branch = repo.head and repo.branch != branches.default
        fork = branches.fork(repo.branch, repo.head, branches.base(repo.head)) if repo.head and own_branch else None
        return anchor._replace(before=fixes.before(self._checkout, anchor, fork))


def add(
    workspace: Workspace, drafts: Sequence[Draft], *, via: str, everywhere: bool, private: bool = False
) -> list[ResolvedMemory]:
    """Store all the drafts in one commit, or none. One that is already known is reinforced instead."""
    locator = AnchorBuilder(workspace)
    contents = []
    for draft in tracked(workspace.progress, "Reading code", drafts):
        with _blaming(draft):
            contents.append(locator.attach(*resolve(workspace, draft)))

    ids: list[MemoryId] = []
    with writing(workspace, via, everywhere=everywhere) as writer:
        known = _already_known(workspace, contents, private)
        done: dict[tuple[object, ...], MemoryId] = {}
        for draft, content in zip(tracked(workspace.progress, "Writing memories", drafts), contents, strict=True):
            identity = (wording_key(content.text), content.subjects)
            with _blaming(draft):
                if identity not in done and identity in known:
                    _check_not_forgotten(known[identity], via)
                    done[identity] = _reinforce(writer, known[identity], draft, content)
                elif identity not in done:
                    done[identity] = writer.version("add", content, created=draft.created, private=private)
            ids.append(done[identity])
    return workspace.resolve(ids)


@contextmanager
def _blaming(draft: Draft) -> Iterator[None]:
    try:
        yield
    except GitmemError as error:
        if draft.source is None:
            raise
        raise type(error)(f"{draft.source}: {error.message}", hint=error.hint) from error


def resolve(workspace: Workspace, draft: Draft) -> tuple[Content, list[Anchor], list[Scope]]:
    """A draft's checked content, and the code that it is to be tied to."""
    kind = draft.kind or ("attempt" if draft.outcome else "fact")
    validate.check_choice("kind", kind, KINDS)
    content = tidy(Content(draft.text, kind, draft.why, tuple(draft.tags), draft.outcome, draft.pinned))
    validate.check_typed([*(draft.on or ()), *(draft.about or ())])
    workspace.settings.secret_scanner.check(texts_of(draft))  # Before any error message can repeat one.
    if draft.on is None and draft.about is None:
        return content, *infer(workspace.checkout, content.text, kind)
    return content, *AnchorBuilder(workspace).parse(draft.on or (), draft.about or ())


def _already_known(
    workspace: Workspace, contents: Sequence[Content], private: bool
) -> dict[tuple[object, ...], ResolvedMemory]:
    """Memories with any of these texts, by their text and where their code is now."""
    candidates = workspace.resolver().resolve(
        workspace.index.worded({wording_key(content.text) for content in contents})
    )
    return {
        (wording_key(standing.version.content.text), standing.checks.subjects): standing
        for standing in sorted(candidates, key=lambda standing: (standing.applies, standing.id))
        if standing.version.content.kind in KINDS and standing.private == private and standing.history.trusted
    }


def _check_not_forgotten(known: ResolvedMemory, via: str) -> None:
    """A person who says it again restores it. An agent has only learned again what somebody threw out."""
    if known.state == "retired" and via == "agent":
        record = known.version.record
        raise InvalidInputError(
            f"{record.author} retired this as {known.id[:SHORT_ID]}" + (f": {record.reason}" if record.reason else ""),
            hint=f"If it does hold, restore it with: git mem confirm {known.id[:SHORT_ID]}",
        )


def _reinforce(writer: Writer, known: ResolvedMemory, draft: Draft, content: Content) -> MemoryId:
    """Confirm a memory that was learned again, or revise it if the draft says more."""
    old = known.version.content
    kind = content.kind if draft.kind or draft.outcome else old.kind
    past = {
        now.spec: anchor.before for now, (anchor, _) in zip(known.checks.anchors, known.checks.verdicts, strict=True)
    }
    merged = content._replace(
        on=tuple(anchor._replace(before=past.get(anchor.spec) or anchor.before) for anchor in content.on),
        text=old.text,
        kind=kind,
        why=content.why or old.why,
        tags=tuple(dict.fromkeys(old.tags + content.tags)),
        outcome=content.outcome or (old.outcome if kind == old.kind else None),
        pinned=content.pinned or old.pinned,
    )
    same = merged._replace(on=(), about=()) == old._replace(on=(), about=())
    parents = [
        head for head in known.heads if head not in known.competing_versions
    ]  # Saying it again settles no conflict.
    return writer.version("confirm" if same else "revise", merged, parents)
