"""Keeping memories true: confirming, revising, forgetting and merging them, and sharing private ones.

Each function takes ids or their prefixes, and returns the memories as they stand afterwards.
"""

from __future__ import annotations

from collections.abc import Sequence

from gitmem.errors import InvalidInputError
from gitmem.model import validate
from gitmem.model.drafts import Revision
from gitmem.model.history import merged_guards
from gitmem.model.mood import begins_with_an_order
from gitmem.model.records import Anchor, Content, Scope
from gitmem.model.sealing import texts_of
from gitmem.model.vocabulary import KINDS
from gitmem.operations.workspace import Workspace
from gitmem.operations.write import pinned, policy, renew
from gitmem.operations.write.add import Stored, violations_today
from gitmem.operations.write.policy import Author
from gitmem.operations.write.prepare import AnchorBuilder, Prepared, inferred, kind_of, outcome_of, tidy
from gitmem.operations.writer import Writer, writing
from gitmem.state.resolved import ResolvedMemory
from gitmem.store.inbox import DECIDED
from gitmem.util.text import SHORT_ID

# How the reason of a retirement begins when it names the memory that took its place.
MERGED_INTO = "Merged into "
SHARED_AS = "Shared as "


def confirm(workspace: Workspace, ids: Sequence[str], author: Author) -> list[ResolvedMemory]:
    """Declare memories true of the code as it is now."""
    builder = AnchorBuilder(workspace)
    with writing(workspace, author) as writer:
        memories = workspace.find(*ids)
        for memory in memories:
            policy.check_vouching(author, memory)
            if policy.needs_a_person(author, "confirm", memory):
                raise _for_all(memories, pinned.propose_instead(workspace, "revise", memory, Revision()))
            if memory.competing_versions:
                raise _in_conflict(memory)
            _warn_if_undone(workspace, memory)
            content = _renewed(workspace, builder, memory, author)
            if author.via == "human" and memory.guards:
                content = content._replace(guards=tuple(guard._replace(confirmed=True) for guard in memory.guards))
            writer.change("confirm", memory, content)
            unsigned_purge = workspace.store.unsigned_purges().get(memory.id)
            if unsigned_purge:  # Confirming a memory also turns down a stranger's wish to purge it.
                tombstone_id, _ = unsigned_purge
                workspace.inbox.put(DECIDED, tombstone_id)
    if author.via == "human":  # Only a person can tell whether a rewrite removed a secret.
        for memory in memories:
            workspace.store.notices.keep(memory.id)
    return workspace.resolve([memory.id for memory in memories])


def _warn_if_undone(workspace: Workspace, memory: ResolvedMemory) -> None:
    if memory.content.kind == "fix":
        from gitmem.operations.review import undone_fixes

        if undone_fixes.among(workspace.resolver(), [memory]):
            workspace.warn(f"The fix of {memory.short_id} is undone here. Once confirmed, it no longer fails `check`")


def _for_all(memories: Sequence[ResolvedMemory], error: InvalidInputError) -> InvalidInputError:
    """Return an error about one of several memories, with a word on the others."""
    if len(memories) > 1:
        error.hint = f"{error.hint}\nNothing else was stored"
    return error


def _renewed(workspace: Workspace, builder: AnchorBuilder, memory: ResolvedMemory, author: Author) -> Content:
    """Return what a memory says, with its code as that is now."""
    content = memory.content
    renew.check_ends(workspace, memory)
    if renew.is_left_to_gitmem(memory):
        on = renew.evidence(workspace, memory, required=False)
        if on and len(on) == len(content.on):
            return builder.attach(content, on, renew.scopes(memory, required=False))
        found = inferred(workspace, content, near=memory.checks.paths)  # Some of what was chosen is gone.
        if found.on or content.project_wide:
            return builder.attach(found.content, found.on, renew.scopes(memory, required=False) or found.about)
    if renew.may_leave_lost_code(memory, author):
        left = renew.without_lost_code(workspace, memory, content)
        return builder.attach(left.content, left.on, left.about)
    return builder.attach(content, renew.evidence(workspace, memory), renew.scopes(memory))


def revise(workspace: Workspace, prefix: str, revision: Revision, author: Author) -> Stored:
    """Replace what the revision gives, and keep the rest. The code as it is now becomes the evidence."""
    if revision == Revision():
        raise InvalidInputError("Nothing to revise", hint=f"Edit its text with: git mem revise {prefix}")
    builder = AnchorBuilder(workspace)
    with writing(workspace, author) as writer:
        [memory] = workspace.find(prefix)
        policy.check_vouching(author, memory)
        if policy.needs_a_person(author, "revise", memory):
            raise pinned.propose_instead(workspace, "revise", memory, revision)
        if memory.competing_versions and revision.text is None:
            raise _in_conflict(memory)
        content = _revised_content(memory, revision)
        prepared = _inferred_again(workspace, memory, content, revision)
        if prepared is None and _only_rewords(revision) and renew.may_leave_lost_code(memory, author):
            prepared = renew.without_lost_code(workspace, memory, content)
        if prepared is None:
            content = content._replace(inferred=content.inferred and not _names_code(revision))
            prepared = Prepared(content, *_revised_code(workspace, builder, memory, revision))
        revised = builder.attach(prepared.content, prepared.on, prepared.about, revision.commit)
        if renew.lacks_evidence(memory) and _only_annotates(revision):
            revised = revised._replace(cites=None)  # So that `review` goes on offering it evidence.
        if revision.forbidden.is_given:
            revised = _with_revised_guards(workspace, memory, revised, revision, author)
        if revised.guards and _names_code(revision) and revision.forbidden.patterns is None:
            from gitmem.operations.write.forbidding import warn_of_idle_patterns

            warn_of_idle_patterns(workspace, revised)
        writer.change("revise", memory, revised)
    [memory] = workspace.resolve([memory.id])
    has_patterns = any(guard.kind == "pattern" for guard in memory.guards)
    has_new_reach = has_patterns and (revision.forbidden.patterns or _names_code(revision))
    violations = violations_today(workspace, [memory] if has_new_reach else [])
    return Stored(memory, "revise", prepared.runners_up, violations.get(memory.id))


def _with_revised_guards(
    workspace: Workspace, memory: ResolvedMemory, content: Content, revision: Revision, author: Author
) -> Content:
    from gitmem.operations.write import forbidding

    workspace.settings.secret_scanner.check(texts_of(revision.forbidden))  # Before an error message can repeat one.
    guards = forbidding.guards_of(revision.forbidden, by_a_person=author.via == "human", kept=memory.guards)
    content = content._replace(guards=guards)
    forbidding.check_patterns(workspace, content, revision.forbidden)
    if len(policy.guards_after(author, memory, content) or ()) > len(guards or ()):
        workspace.warn("The guards that a person confirmed stay, since only a person can remove them")
    return content


def _names_code(revision: Revision) -> bool:
    return (revision.on, revision.about, revision.commit) != (None, None, None)


def _only_rewords(revision: Revision) -> bool:
    return revision.text is not None and not _names_code(revision)


def _only_annotates(revision: Revision) -> bool:
    return revision._replace(why=None, tags=None, pinned=None) == Revision()


def _inferred_again(
    workspace: Workspace, memory: ResolvedMemory, content: Content, revision: Revision
) -> Prepared | None:
    """Return the code that a new text is about, if the choice is gitmem's. None means that the old code stays."""
    if not _only_rewords(revision) or not renew.is_left_to_gitmem(memory):
        return None
    if content.kind == "fix" and any(anchor.before for anchor in content.on):
        return None  # New words do not alter which change was the fix.
    from gitmem.inference.infer import places_in
    from gitmem.inference.words import words_in

    found = inferred(workspace, content, near=memory.checks.paths)
    same_subject = not set(words_in(content.text)).isdisjoint(words_in(memory.content.text))
    if not found.on and memory.content.on and same_subject and not begins_with_an_order(content.text):
        return None  # A terse correction, such as "Five attempts now", is still about the same code.
    from_old_text = places_in(workspace.code_search, memory.content.text)
    given = [scope for scope in renew.scopes(memory, required=False) if scope not in from_old_text]
    return found._replace(about=[*given, *found.about])


def _revised_content(memory: ResolvedMemory, revision: Revision) -> Content:
    old = memory.content
    if old.kind not in KINDS and not _only_annotates(revision):
        command = "set ENTITY KEY=VALUE" if old.key else "link FROM TYPE TO, and forget this one"
        raise InvalidInputError(
            f"Memory {memory.short_id} is a {old.kind}, and has no text to revise", hint=f"Use: git mem {command}"
        )
    given_kind = kind_of(revision)
    kind = old.kind if given_kind is None else validate.check_choice("kind", given_kind, KINDS)
    kept_outcome = old.outcome if kind == "attempt" else None
    revised = old._replace(
        text=old.text if revision.text is None else revision.text,
        kind=kind,
        why=old.why if revision.why is None else revision.why,
        tags=old.tags if revision.tags is None else tuple(revision.tags),
        pinned=old.pinned if revision.pinned is None else revision.pinned,
        outcome=outcome_of(revision.outcome) or kept_outcome,
    )
    return tidy(revised)


def _revised_code(
    workspace: Workspace, builder: AnchorBuilder, memory: ResolvedMemory, revision: Revision
) -> tuple[list[Anchor], list[Scope]]:
    """Return the evidence and the scopes after a revision.

    `--on` replaces the evidence and `--about` the scopes, and each keeps what is left of the other.
    `--about .` makes the memory project-wide, so it drops the evidence too.
    """
    on, about = builder.parse(revision.on or (), revision.about or ())
    made_project_wide = bool(revision.about) and not about
    follows_commit = revision.commit is not None and memory.content.inferred  # What it changed is no guess.
    if revision.on is None and not made_project_wide and not follows_commit:
        on = renew.evidence(workspace, memory, required=revision.about is None)
    if revision.about is None:
        about = renew.scopes(memory, required=revision.on is None)
    return on, about


def forget(workspace: Workspace, ids: Sequence[str], reason: str | None, author: Author) -> list[ResolvedMemory]:
    """Retire memories. One that is already retired here is left alone, unless there is more to say."""
    with writing(workspace, author) as writer:
        memories = workspace.find(*ids)
        for memory in memories:
            is_retired = memory.state == "retired" and not memory.withdrawn
            if is_retired and not author.everywhere and not memory.history.unanswered:
                continue
            if policy.needs_a_person(author, "retire", memory):
                raise _for_all(memories, pinned.propose_instead(workspace, "forget", memory, Revision(why=reason)))
            _retire(workspace, writer, memory, reason)
    return workspace.resolve([memory.id for memory in memories])


def _retire(workspace: Workspace, writer: Writer, memory: ResolvedMemory, reason: str | None) -> None:
    content = memory.content._replace(on=renew.evidence_for_retirement(workspace.checkout, memory))
    writer.change("retire", memory, content, reason=reason)


def merge(workspace: Workspace, keep: str, others: Sequence[str], author: Author) -> ResolvedMemory:
    """Have one memory take over the reasons, tags and code of others, which are retired."""
    builder = AnchorBuilder(workspace)
    with writing(workspace, author) as writer:
        memories = workspace.find(keep, *others)
        kept, *rest = memories
        _check_mergeable(kept, rest)
        for memory in memories:
            if policy.needs_a_person(author, "revise" if memory is kept else "retire", memory):
                raise policy.pinned_error(memory)

        # Where two name the same code, the kept one's anchor wins, and guards all that either did.
        on: dict[str, Anchor] = {}
        for memory in reversed(memories):
            for anchor in renew.evidence(workspace, memory, required=memory is kept):
                own = anchor.before if memory.content.kind == "fix" else ()
                others_too = own + on[anchor.spec].before if anchor.spec in on else own
                on[anchor.spec] = anchor._replace(before=tuple(dict.fromkeys(others_too)))
        about = [scope for memory in memories for scope in renew.scopes(memory, required=memory is kept)]

        content = builder.attach(_merged_content([memory.content for memory in memories]), on.values(), about)
        if content.guards:
            from gitmem.operations.write.forbidding import check_reach_is_kept

            check_reach_is_kept(workspace, memories, content)
        writer.change("revise", kept, content)
        for memory in rest:
            _retire(workspace, writer, memory, MERGED_INTO + kept.short_id)
    return workspace.resolve([kept.id])[0]


def _check_mergeable(kept: ResolvedMemory, rest: Sequence[ResolvedMemory]) -> None:
    memories = [kept, *rest]
    if not rest:
        raise InvalidInputError("Merging takes two different memories", hint="Name the one to keep first")
    if len({(memory.content.key, memory.content.value, memory.content.link) for memory in memories}) > 1:
        raise InvalidInputError("Only equal properties or relations can be merged", hint="Forget the wrong one")
    if any(memory.private != kept.private for memory in rest):
        raise InvalidInputError("A private memory cannot be merged with a shared one", hint="Forget one of them")
    if not all(memory.history.trusted for memory in memories):
        raise InvalidInputError("An unsigned memory cannot be merged", hint="Look at it first: git mem review")
    for memory in memories:
        if memory.competing_versions:
            raise _in_conflict(memory)
    if kept.state != "fresh":  # Merging would otherwise confirm it unseen.
        hint = f"Keep the other, or first: git mem confirm {kept.short_id}"
        raise InvalidInputError(f"Memory {kept.short_id} is {kept.state}", hint=hint)


def _merged_content(contents: Sequence[Content]) -> Content:
    """Return the first content with the reasons, tags and pin of all."""
    merged = contents[0]._replace(
        why=" ".join(dict.fromkeys(content.why for content in contents if content.why)),
        tags=tuple(tag for content in contents for tag in content.tags),
        pinned=any(content.pinned for content in contents),
        inferred=all(content.inferred for content in contents),
        candidates=next((content.candidates for content in contents if content.candidates), ()),
        guards=merged_guards(content.guards or () for content in contents) or contents[0].guards,
    )
    if any(content.kind == "fix" for content in contents):  # A fix stays guarded, whichever text is kept.
        merged = merged._replace(kind="fix", outcome=None)
    return tidy(merged)


def share(workspace: Workspace, ids: Sequence[str], author: Author) -> list[ResolvedMemory]:
    """Make private memories the team's. Each becomes a new memory, so that its earlier wordings stay private."""
    builder = AnchorBuilder(workspace)
    shared = []
    with writing(workspace, author) as writer:
        for memory in workspace.find(*ids):
            _check_shareable(memory)
            new_id = writer.add(_renewed(workspace, builder, memory, author))
            _retire(workspace, writer, memory, SHARED_AS + new_id[:SHORT_ID])
            shared.append(new_id)
    return workspace.resolve(shared)


def _check_shareable(memory: ResolvedMemory) -> None:
    name = f"Memory {memory.short_id}"
    list_hint = "See your private ones with: git mem list"
    if not memory.private:
        raise InvalidInputError(f"{name} is already shared", hint=list_hint)
    if memory.content.link:
        raise InvalidInputError(f"{name} is a link to a private memory", hint=list_hint)
    reason = memory.version.record.reason or ""
    if reason.startswith(SHARED_AS):
        new_id = reason.removeprefix(SHARED_AS)
        raise InvalidInputError(f"{name} is already shared, as {new_id}", hint=f"See: git mem show {new_id}")
    if memory.state != "fresh":
        raise InvalidInputError(f"{name} is {memory.state}", hint=f"If it holds: git mem confirm {memory.short_id}")


def _in_conflict(memory: ResolvedMemory) -> InvalidInputError:
    short = memory.short_id
    return InvalidInputError(
        f"Memory {short} has conflicting versions",
        hint=f"Read them with: git mem show {short}\nThen say which is true: git mem revise {short}",
    )
