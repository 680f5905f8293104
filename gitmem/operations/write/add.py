"""Adding memories."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from gitmem.cache.rows import wording_key
from gitmem.errors import GitmemError, PinnedError
from gitmem.model.drafts import Draft
from gitmem.model.history import merged_guards
from gitmem.model.records import Content, MemoryId
from gitmem.model.vocabulary import KINDS, AddAction
from gitmem.operations.workspace import Workspace
from gitmem.operations.write import pinned, policy, renew
from gitmem.operations.write.policy import Author
from gitmem.operations.write.prepare import AnchorBuilder, prepare
from gitmem.operations.writer import Writer, writing
from gitmem.state.resolved import ResolvedMemory
from gitmem.util.progress import tracked

if TYPE_CHECKING:
    from gitmem.operations.review.violations import Found


class Stored(NamedTuple):
    """The memory that a draft became, and what was written for it."""

    memory: ResolvedMemory
    action: AddAction
    runners_up: tuple[str, ...] = ()
    violations: Sequence[Found] | None = None  # The places that break it today, if it was given a pattern.


class _Identity(NamedTuple):
    """Two memories are the same if they say the same of the same code."""

    wording: str
    subjects: tuple[str, ...] | None  # None if the author named no code, so that the words alone decide.


def add(workspace: Workspace, drafts: Sequence[Draft], author: Author, *, private: bool = False) -> list[Stored]:
    """Store all the drafts in one commit, or none. One that is already known is reinforced instead."""
    builder = AnchorBuilder(workspace)
    identities = []
    runners_up = {}
    to_write: dict[_Identity, tuple[Draft, Content]] = {}
    done: dict[_Identity, tuple[MemoryId, AddAction]] = {}
    for draft in tracked(workspace.progress, "Reading code", drafts):
        with _naming_source(draft):
            prepared = prepare(workspace, draft, by_a_person=author.via == "human")
            content = builder.attach(prepared.content, prepared.on, prepared.about, draft.commit)
            pinned_memory = pinned.already_says(workspace, author, draft)
        identity = _Identity(wording_key(content.text), None if content.inferred else content.subjects)
        identities.append(identity)
        runners_up[identity] = prepared.runners_up
        if pinned_memory:
            done[identity] = (pinned_memory.id, "unchanged")
        else:
            first_draft, first = to_write.get(identity, (draft, content))
            guards = merged_guards([first.guards or (), content.guards or ()]) or None
            to_write[identity] = (first_draft, first._replace(guards=guards))

    if to_write:
        with writing(workspace, author) as writer:
            known = _already_known(workspace, to_write, private)
            for identity, (draft, content) in tracked(workspace.progress, "Writing memories", to_write.items()):
                with _naming_source(draft):
                    if identity in known:
                        policy.check_relearning(author, known[identity])
                        content = _with_known_code(workspace, builder, known[identity], content)
                        done[identity] = _reinforce(writer, known[identity], draft, content)
                    else:
                        done[identity] = (writer.add(content, created=draft.created, private=private), "add")

    memories = workspace.resolve([done[identity][0] for identity in identities])
    violations = violations_today(
        workspace, [one for one, draft in zip(memories, drafts, strict=True) if draft.forbidden.patterns]
    )
    return [
        Stored(
            memory,
            done[identity][1],
            runners_up[identity] if memory.content.inferred else (),
            violations.get(memory.id),
        )
        for memory, identity in zip(memories, identities, strict=True)
    ]


def violations_today(workspace: Workspace, memories: Sequence[ResolvedMemory]) -> dict[MemoryId, list[Found]]:
    """Return the places in the work tree that break the patterns of each memory."""
    if not memories:
        return {}
    from gitmem.operations.review.violations import Scanner

    scanner = Scanner(workspace)
    return {memory.id: scanner.all_of(memory) for memory in tracked(workspace.progress, "Trying guards", memories)}


@contextmanager
def _naming_source(draft: Draft) -> Iterator[None]:
    """Begin any error with where the draft came from, such as `Line 3`."""
    try:
        yield
    except GitmemError as error:
        if draft.source is None:
            raise
        error.message = f"{draft.source}: {error.message}"
        error.args = (error.message,)
        if isinstance(error, PinnedError):
            error.hint = f"{error.hint}\nNothing else was stored"
        raise


def _already_known(
    workspace: Workspace, identities: Iterable[_Identity], private: bool
) -> dict[_Identity, ResolvedMemory]:
    """Return the memories that have any of these texts, by their text and where their code is now."""
    candidates = workspace.resolver().resolve(
        workspace.index.with_wording({identity.wording for identity in identities})
    )
    known = {}
    # One that applies here comes last, and so wins over one that does not.
    for memory in sorted(candidates, key=lambda memory: (memory.applies, memory.id)):
        if memory.content.kind in KINDS and memory.private == private and memory.history.trusted:
            wording = wording_key(memory.content.text)
            known[_Identity(wording, memory.checks.subjects)] = known[_Identity(wording, None)] = memory
    return known


def _with_known_code(workspace: Workspace, builder: AnchorBuilder, known: ResolvedMemory, content: Content) -> Content:
    """Return content that is said again. What gitmem has inferred gives way to the code that an author once named."""
    if not content.inferred or renew.is_left_to_gitmem(known):
        return content
    on = renew.evidence(workspace, known, required=False)
    about = renew.scopes(known, required=False)
    if not (on or about or known.content.project_wide):
        return content
    return builder.attach(content._replace(inferred=False), on, about)


def _reinforce(writer: Writer, known: ResolvedMemory, draft: Draft, content: Content) -> tuple[MemoryId, AddAction]:
    """Confirm a memory that was learned again, or revise it if the draft says more."""
    old = known.content
    kind = content.kind if draft.kind or draft.outcome or draft.commit else old.kind
    recorded = known.checks.version.content.on
    before_fix = {now.spec: anchor.before for now, anchor in zip(known.checks.anchors, recorded, strict=True)}
    if draft.commit:
        before_fix = {}
    is_unguarded_fix = kind == "fix" and not any([*before_fix.values(), *(anchor.before for anchor in content.on)])
    merged = content._replace(
        on=tuple(anchor._replace(before=before_fix.get(anchor.spec) or anchor.before) for anchor in content.on),
        text=old.text,
        kind=kind,
        why=content.why or old.why,
        tags=tuple(dict.fromkeys(old.tags + content.tags)),
        outcome=content.outcome or (old.outcome if kind == old.kind else None),
        pinned=content.pinned or old.pinned,
        candidates=(content.candidates or old.candidates) if is_unguarded_fix else (),
        guards=merged_guards([known.guards, content.guards]) if content.guards else old.guards,
    )
    # Saying it again settles no conflict, so competing versions stay heads.
    parents = [head for head in known.heads if head not in known.competing_versions]
    if merged._replace(on=old.on, about=old.about, inferred=old.inferred, cites=old.cites) == old:
        return writer.change("confirm", known, merged, parents=parents), "confirm"
    return writer.change("revise", known, merged, parents=parents), "revise"
