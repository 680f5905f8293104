"""A memory as it stands in one checkout."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from gitmem.anchors.verify import Verdict
from gitmem.model.history import VersionHistory, merged_guards
from gitmem.model.mood import is_rule
from gitmem.model.records import Anchor, Commit, Content, Guard, MemoryId, Scope, Source, Version, subjects_of
from gitmem.model.vocabulary import ConflictReason, Doubt, State, UndoingForm, what_is_missing, what_was_undone
from gitmem.state.rule_sources import sources_of
from gitmem.util.text import SHORT_ID

if TYPE_CHECKING:
    from gitmem.anchors.explanation import Effort, Explanation
    from gitmem.code.checkout import Checkout


class UndoneWork(NamedTuple):
    """What happened to the work that a memory rests on."""

    how: UndoingForm
    revert: Commit | None = None

    def describe(self) -> str:
        """Return it as a sentence, which holds no text of any user's."""
        return what_was_undone(self.how, self.revert.id if self.revert else None)


class AnchorChecks(NamedTuple):
    """What became of one version's evidence and scopes."""

    version: Version
    on: tuple[Verdict, ...]  # One for each piece of evidence.
    about: tuple[Scope | None, ...]  # Where each scope is now. None if nothing is left of it.
    missing: tuple[str, ...] = ()  # The names, paths and values that its text cites and that are gone.
    undone: UndoneWork | None = None

    @property
    def holds(self) -> bool:
        """Whether the version is fresh here."""
        return self._has_somewhere_to_apply and self.evidence_holds and not (self.missing or self.undone)

    @property
    def evidence_holds(self) -> bool:
        return all(verdict.holds for verdict in self.on)

    @property
    def _has_somewhere_to_apply(self) -> bool:
        if self.version.content.link:  # A relation needs both of its ends.
            return all(self.about)
        return not self.about or any(self.about)

    @property
    def verdicts(self) -> list[tuple[Anchor, Verdict]]:
        """Each piece of evidence as it was recorded, with its verdict."""
        return list(zip(self.version.content.on, self.on, strict=True))

    @property
    def lost_scopes(self) -> list[Scope]:
        """The scopes of which nothing is left."""
        return [scope for scope, now in zip(self.version.content.about, self.about, strict=True) if now is None]

    @property
    def first_cause(self) -> str:
        """Its undone work, what its text cites in vain, or else the first evidence that fails, or a lost scope."""
        if self.undone:
            return self.undone.describe()
        if self.missing:
            return what_is_missing(", ".join(self.missing), len(self.missing))
        changed = (anchor.spec for anchor, verdict in self.verdicts if not verdict.holds)
        return next(changed, None) or self.specs[-1]

    def explain(
        self, checkout: Checkout, anchor: Anchor, verdict: Verdict, effort: Effort | None = None
    ) -> Explanation:
        """Return what helps to judge the text, now that this piece of its evidence no longer holds."""
        from gitmem.anchors.explanation import explain

        changed = sum(not other.holds for other in self.on)
        text, origin = self.version.content.text, self.version.record.origin
        return explain(checkout, anchor, verdict, text, origin, among=changed, effort=effort)

    # Where the memory's code is now, or last was.

    @property
    def anchors(self) -> list[Anchor]:
        return [verdict.now or anchor for anchor, verdict in self.verdicts]

    @property
    def scopes(self) -> list[Scope]:
        return [now or scope for scope, now in zip(self.version.content.about, self.about, strict=True)]

    @property
    def scope_specs(self) -> list[str]:
        """The scopes as they are typed."""
        return [scope.spec for scope in self.scopes]

    @property
    def paths(self) -> list[str]:
        """The paths of the evidence, then those of the scopes."""
        return [anchor.path for anchor in self.anchors] + [scope.path for scope in self.scopes]

    @property
    def specs(self) -> list[str]:
        """The evidence as it is typed, then the scopes."""
        return [anchor.spec for anchor in self.anchors] + self.scope_specs

    @property
    def entities(self) -> list[str]:
        """The symbols, files and folders that the evidence and the scopes name."""
        return [anchor.entity for anchor in self.anchors] + self.scope_specs

    @property
    def subjects(self) -> tuple[str, ...]:
        """The same as `Content.subjects`, for where the code is now."""
        return subjects_of(self.anchors, self.scopes)

    @property
    def moves(self) -> list[tuple[str, str]]:
        """The recorded and the present path of whatever has moved."""
        content = self.version.content
        recorded = [anchor.path for anchor in content.on] + [scope.path for scope in content.about]
        return [(old, now) for old, now in zip(recorded, self.paths, strict=True) if old != now]


class ResolvedMemory(NamedTuple):
    """A memory with its state in one checkout, and the version that is in force there."""

    id: MemoryId
    state: State
    history: VersionHistory
    heads: list[Version]  # What a new version must name as its parents.
    version: Version  # The one that speaks for the memory.
    checks: AnchorChecks  # Of that version, or of an earlier one that it confirms and whose code is here.
    competing_versions: Sequence[Version] = ()  # Made independently, and they apply here too.
    orphan: bool = False  # Its branch is gone, and is not known to have been merged.
    withdrawn: bool = False  # It is `retired` only because its rule file no longer says it.
    # These two are empty until `Comparer` has looked at the other memories on the same code.
    contradictions: tuple[tuple[ConflictReason, ResolvedMemory], ...] = ()
    duplicates: tuple[ResolvedMemory, ...] = ()

    @property
    def content(self) -> Content:
        """What the version in force says."""
        return self.version.content

    @property
    def text(self) -> str:
        """The memory's text. A relation is worded by where its ends are now."""
        link = self.content.link
        return link.describe(self.checks.scope_specs, SHORT_ID) if link else self.content.text

    @property
    def sources(self) -> tuple[Source, ...]:
        """Where the memory stands in rule files, if it is an imported rule that no person has made their own."""
        return sources_of(self.history, self.version)

    @property
    def wordings(self) -> list[str]:
        """The memory's text, and the words that a rule file has for it. Those lack the headings above the rule."""
        is_as_imported = self.history.wording(self.version).record.via == "import"
        return [self.text, *(source.quotes[0] for source in self.sources if is_as_imported)]

    @property
    def guards(self) -> tuple[Guard, ...]:
        """What the memory forbids. While versions compete, that is what any of them does."""
        if len(self.heads) == 1 or not self.applies:
            return self.content.guards or ()
        heads = self.history.contenders([head for head in self.heads if head in self.history.trusted])
        return merged_guards(head.content.guards or () for head in heads if head.record.type != "retire")

    def enforces(self, guard: Guard) -> bool:
        """Return whether one of its guards fails `check` and stops commands here. Otherwise it only warns."""
        return guard.confirmed and bool(self.history.trusted) and not self.orphan

    @property
    def has_unconfirmed_guards(self) -> bool:
        return self.applies and not all(guard.confirmed for guard in self.guards)

    @property
    def short_id(self) -> str:
        return self.id[:SHORT_ID]

    @property
    def private(self) -> bool:
        return self.version.record.private

    @property
    def applies(self) -> bool:
        """Whether the memory belongs to this checkout, true or not."""
        return self.state in ("fresh", "stale")

    @property
    def doubt(self) -> Doubt | None:
        """Why the memory is stale, or None if it is not."""
        if self.state != "stale":
            return None
        return "contradicted" if self.checks.missing else "touched"

    @property
    def is_rule(self) -> bool:
        """Whether the memory says what to do, which no code can make false."""
        return is_rule(self.content.kind, self.content.text)

    @property
    def unchecked(self) -> bool:
        """Whether the memory states a fact and is fresh only because it has no evidence that could say otherwise."""
        states_a_fact = self.content.kind in ("fact", "gotcha", "fix", "note") and not self.is_rule
        return self.state == "fresh" and not self.content.on and states_a_fact and not self.sources

    @property
    def first_recorded(self) -> tuple[str, str, str]:
        """A key by which memories sort oldest first, the same in every clone."""
        return self.history.versions[0].moment


def worst_first(memories: Iterable[ResolvedMemory]) -> list[ResolvedMemory]:
    """Return the contradicted memories, then the others, each in the order given. Every queue is sorted this way."""
    return sorted(memories, key=lambda memory: memory.doubt != "contradicted")


def oldest_first(memories: Iterable[ResolvedMemory]) -> list[ResolvedMemory]:
    return sorted(memories, key=lambda memory: memory.first_recorded)
