"""From a draft to content that is ready to be stored: checked, tidied, and tied to the code as it is now."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from functools import cache, partial
from typing import NamedTuple

from gitmem.anchors import deciding, parse, statement
from gitmem.anchors.capture import capture, capture_scope
from gitmem.errors import InvalidInputError
from gitmem.inference import citing
from gitmem.model import validate
from gitmem.model.drafts import Draft, Revision
from gitmem.model.records import Anchor, Content, Scope
from gitmem.model.sealing import texts_of
from gitmem.model.vocabulary import KINDS, OUTCOMES, AttemptOutcome
from gitmem.operations.workspace import Workspace

# What stands for a text in a sample command: `...`, `TEXT` or `<your text>`.
_PLACEHOLDER = r"""["'“<\[]*(?:(?:\. ?){2,}|…+|(?:NEW[ _])?TEXT)[]>"'”]*|(?i:<(?:new|your)?[ _-]?text>)"""


class Prepared(NamedTuple):
    """A draft's checked content, and the names of the code that it is to be tied to."""

    content: Content
    on: list[Anchor]
    about: list[Scope]
    runners_up: tuple[str, ...] = ()  # If the code was inferred, what else came close.


def prepare(workspace: Workspace, draft: Draft, *, by_a_person: bool = False) -> Prepared:
    """Check a draft, and look up the code that it names. If it names none, its text is searched for some."""
    content = content_of(draft)
    validate.check_typed([*(draft.on or ()), *(draft.about or ())])
    workspace.settings.secret_scanner.check(texts_of(draft))  # Before any error message can repeat a credential.
    if draft.forbidden.is_given:
        return _with_guards(workspace, draft, content, by_a_person)
    if draft.on is None and draft.about is None and draft.commit is None:
        return inferred(workspace, content)
    return Prepared(content, *AnchorBuilder(workspace).parse(draft.on or (), draft.about or ()))


def _with_guards(workspace: Workspace, draft: Draft, content: Content, by_a_person: bool) -> Prepared:
    """Nothing is inferred for a rule with guards. Its text often names the one file that the rule is not about."""
    from gitmem.operations.write import forbidding

    content = content._replace(guards=forbidding.guards_of(draft.forbidden, by_a_person=by_a_person))
    on, about = AnchorBuilder(workspace).parse(draft.on or (), draft.about or ())
    if draft.about and not about and (on or draft.commit):  # The root is no scope, so the evidence would be the reach.
        about = [Scope("**", "glob")]
    forbidding.check_patterns(workspace, content._replace(on=tuple(on), about=tuple(about)), draft.forbidden)
    return Prepared(content, on, about)


def inferred(workspace: Workspace, content: Content, text: str | None = None, near: Collection[str] = ()) -> Prepared:
    """Return content with the code that its text is about, or that a part of it is. Files in `near` are preferred."""
    from gitmem.inference.infer import infer

    found = infer(workspace.code_search, content.text if text is None else text, content.kind, near)
    return Prepared(content._replace(inferred=True), *found)


def content_of(draft: Draft) -> Content:
    """Return what a draft says, checked, without its code."""
    default_kind = "convention" if draft.forbidden.is_given else "fact"
    if draft.outcome:
        default_kind = "attempt"
    kind = validate.check_choice("kind", kind_of(draft) or default_kind, KINDS)
    return tidy(Content(draft.text, kind, draft.why, tuple(draft.tags), outcome_of(draft.outcome), draft.pinned))


def kind_of(given: Draft | Revision) -> str | None:
    """Return the kind that was given, or that a commit implies."""
    if given.commit is None:
        return given.kind
    if given.kind not in (None, "fix"):
        raise InvalidInputError("Only a fix guards a commit", hint="Leave out --commit, or use: --kind fix")
    return "fix"


def outcome_of(typed: str | None) -> AttemptOutcome | None:
    return None if typed is None else validate.check_choice("outcome", typed, OUTCOMES)


def tidy(content: Content) -> Content:
    """Return content without stray spacing or repeated tags. It is validated here, before any work is spent on it."""
    tags = (tag.strip() for tag in content.tags)
    tidied = content._replace(
        text=content.text.replace("\r\n", "\n").strip(),
        why=(content.why or "").strip() or None,
        tags=tuple(dict.fromkeys(tag for tag in tags if tag)),
    )
    validate.check_content(tidied)
    if re.fullmatch(_PLACEHOLDER, tidied.text):
        raise InvalidInputError(
            f"The text is only a placeholder: {tidied.text[:20]}",
            hint="Put your own words there. Single quotes keep the shell from running backticks",
        )
    return tidied


class AnchorBuilder:
    """Turns typed anchors and scopes into recorded ones. Code that several memories name is read only once."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._checkout = workspace.checkout
        self._capture = cache(partial(capture, self._checkout))
        self._capture_scope = cache(partial(capture_scope, self._checkout))

    def parse(self, on: Sequence[str], about: Sequence[str]) -> tuple[list[Anchor], list[Scope]]:
        """Return the code that `--on` and `--about` name. The root is no scope, and is left out."""
        validate.check_typed([*on, *about])
        anchors = [parse.evidence(self._checkout, typed) for typed in on]
        scopes = (parse.scope(self._checkout, typed) for typed in about)
        return anchors, [scope for scope in scopes if scope]

    def attach(
        self,
        content: Content,
        on: Iterable[Anchor],
        about: Iterable[Scope],
        commit: str | None = None,
        *,
        cite: bool = True,
    ) -> Content:
        """Return content with the code as it is now. What an anchor knows of the code before a fix is kept.

        With `commit`, a fix guards that commit's change instead. If `on` is empty, it is the code that this changed.
        Without `cite`, what the text cites is not looked for.
        """
        targets = dict.fromkeys(on)
        said = statement.read(content.text if cite or targets else "")
        anchors = [self._evidence(target, said, content.kind) for target in targets]
        scopes = [self._capture_scope(scope) for scope in dict.fromkeys(about)]
        attached = content._replace(on=tuple(anchors), about=tuple(scopes))
        # What an attempt names may well be gone once it has been given up.
        if cite and content.kind in KINDS and content.kind != "attempt":
            attached = attached._replace(cites=citing.cite(self._checkout, said, anchors))
        else:
            attached = attached._replace(cites=None)
        if content.kind != "fix":
            return attached._replace(candidates=())
        from gitmem.operations.write import fix_guard

        return fix_guard.guarded(self._workspace, attached, content.on, commit)

    def _evidence(self, target: Anchor, said: statement.Statement, kind: str) -> Anchor:
        if kind != "fix":  # What a fix changed may be the link itself.
            target = parse.behind_link(self._checkout, target)
        if target.spans and kind == "fix":  # It may be nothing but a change of type, so everything counts.
            target = target._replace(keeps=deciding.EVERY_ASIDE)
        elif target.spans:
            target = target._replace(keeps=deciding.asides_that_count(self._checkout, said, target))
        anchor = self._capture(target)
        return anchor._replace(before=target.before, cited=citing.cited_in(self._checkout, said, anchor))
