"""What is stored. Field names are the keys of the stored format and feed the ids, so none may be renamed.

docs/format.md describes them. `codec` reads these annotations at run time, so they must not be turned into strings
by `from __future__ import annotations`.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple, NewType

from gitmem.model.vocabulary import (
    SUPERSEDES,
    AttemptOutcome,
    Basis,
    CitationForm,
    GuardKind,
    Kind,
    RecordType,
    ScopeForm,
    UndoingForm,
    Via,
)

FORMAT = 1

MemoryId = NewType("MemoryId", str)
RecordId = NewType("RecordId", str)

PROJECT = "."  # The path, and the entity, that stands for the whole project.

Value = str | int | float | bool | list[str | int | float | bool]  # Of a property.


class Commit(NamedTuple):
    """A commit with its subject, which still says something after a squash or a rebase has taken the id away."""

    id: str
    subject: str = ""


class Before(NamedTuple):
    """Anchored code as it was before a fix."""

    blob: str | None = None  # None when the fix created it.
    symbol: str | None = None  # What was measured: for a line range, the symbol around it.
    scheme: str | None = None
    fingerprint: str | None = None
    added: tuple[int, ...] = ()  # Hashes of runs of tokens that the fix put in.
    removed: tuple[int, ...] = ()  # Hashes of runs of tokens that it took out.
    commit: Commit | None = None  # The fix, if it was committed by then. The first release ignores this.


class Passage(NamedTuple):
    """Some deciding lines, by their essence: their tokens without the types and modifiers. See `code/passages.py`."""

    lines: tuple[int, ...]  # First and last.
    fingerprint: str = ""
    size: int = 0  # In tokens.
    head: int = 0  # A hash of the first token, which makes the search quick.
    edges: tuple[int, ...] = ()  # Hashes of the tokens before and after it.
    depth: int = 0  # How far it is indented in its symbol, where that has meaning.
    as_text: bool = False  # It lies in a multi-line string, so its tokens are its lines.
    in_symbol: int = 1  # How often it stood in its symbol, counting itself.
    in_file: int = 1  # How often it stood in its file.


class Citation(NamedTuple):
    """A name, path or value that a memory's text cites, and that was in the repository when it was written."""

    word: str
    form: CitationForm
    path: str  # A file that held it, or for a path, what it named.
    blob: str | None = None  # That file's content then. While it is the same, nothing need be searched.


class Anchor(NamedTuple):
    """Evidence: a file, a symbol or some lines, with enough about that code to judge it after it is gone.

    With only its first three fields, it merely names code. `anchors.capture` fills in the rest.
    """

    path: str
    symbol: str | None = None
    lines: tuple[int, ...] = ()  # First and last, for a line range.
    blob: str | None = None  # The file's blob id. None records that the code was absent.
    scheme: str | None = None  # The adapter and its version. Fingerprints compare only within one scheme.
    fingerprint: str | None = None
    shape: str | None = None  # A symbol's hash without its name. For a range, the hash of how it begins.
    size: int = 0  # In tokens of the normalised syntax.
    twins: tuple[str, ...] = ()  # Where equal code already stood, so that none of it is later taken for a move.
    twin_count: int = 0
    namesakes: tuple[str, ...] = ()  # Where other code of the same name already stood.
    within: str | None = None  # The symbol around a range.
    edges: tuple[int, ...] = ()  # Hashes of the tokens before and after a range.
    repeats: int = 0  # How often a range's code stood elsewhere in that symbol, or else in its file.
    sketch: tuple[int, ...] = ()  # A sample of a file's line hashes.
    before: tuple[Before, ...] = ()  # Only on the evidence of a fix.
    new: bool = False  # The code was written as part of the work that this record belongs to.
    # The first release ignores the rest, and judges the whole symbol or the exact range.
    passages: tuple[Passage, ...] = ()  # The lines that decide: those of a range, or the chosen ones of a symbol.
    span: tuple[int, ...] = ()  # The first and last line of the symbol.
    keeps: tuple[str, ...] = ()  # Which of `types`, `modifiers` and `imports` count, as the text speaks of them.
    cited: tuple[str, ...] = ()  # The names and values of the memory's text that this code held.
    link: str | None = None  # The path that was named, if it led to `path` through a symbolic link.

    @property
    def spec(self) -> str:
        """The anchor as it is typed: `pay.py`, `pay.py::capture` or `pay.py:10-12`."""
        if self.symbol is not None:
            return f"{self.path}::{self.symbol}"
        if self.lines:
            first, last = self.lines
            return f"{self.path}:{first}" if first == last else f"{self.path}:{first}-{last}"
        return self.path

    @property
    def home(self) -> str | None:
        """The symbol that the anchor names, or that its range lies in."""
        return self.symbol or self.within

    @property
    def spans(self) -> list[tuple[int, ...]]:
        """The first and last line of each passage, or else of the range."""
        return [passage.lines for passage in self.passages] or ([self.lines] if self.lines else [])

    def placed(self, path: str, home: str | None, spans: Sequence[Sequence[int]]) -> "Anchor":
        """Return the anchor as it stands in another file or symbol, or at other lines."""
        passages = tuple(old._replace(lines=tuple(now)) for old, now in zip(self.passages, spans, strict=False))
        if self.lines:
            return self._replace(path=path, lines=tuple(spans[0]), within=home, passages=passages)
        return self._replace(path=path, symbol=home, passages=passages)

    @property
    def entity(self) -> str:
        """The anchor's symbol as it is typed, or else its file."""
        return self.path if self.symbol is None else self.spec


class Scope(NamedTuple):
    """A place where a memory applies, whatever the code there says. `--about` names one."""

    path: str
    form: ScopeForm = "file"
    samples: tuple[Anchor, ...] = ()  # A few of its files, by which to follow it when it moves.
    symbol: str | None = None

    @property
    def spec(self) -> str:
        """The scope as it is typed."""
        return self.path if self.symbol is None else f"{self.path}::{self.symbol}"


class RelationEnds(NamedTuple):
    """Each end is a memory's id, "." for the project, or "0" or "1" for that scope in the content's `about`."""

    type: str
    source: str
    target: str

    @property
    def memories(self) -> list[MemoryId]:
        """The ends that are memories."""
        return [MemoryId(end) for end in (self.source, self.target) if len(end) > 1]

    @property
    def needed_memories(self) -> list[MemoryId]:
        """The memories that it cannot do without. What is superseded may well be forgotten."""
        return [end for end in self.memories if (self.type, end) != (SUPERSEDES, self.target)]

    def ends(self, scopes: Sequence[str], digits: int | None = None) -> list[str]:
        """Return the two ends by name, given the names of the scopes. Ids are cut to so many digits."""
        return [scopes[int(end)] if end in ("0", "1") else end[:digits] for end in (self.source, self.target)]

    def describe(self, scopes: Sequence[str], digits: int) -> str:
        """Return the relation in words, as `report.py depends-on schema.sql`."""
        return f" {self.type} ".join(self.ends(scopes, digits))


class Guard(NamedTuple):
    """Something that a memory forbids: a pattern of code, or the first words of a command."""

    kind: GuardKind
    text: str
    example: str | None = None  # Code that a pattern matches.
    confirmed: bool = False  # A person wrote it or has confirmed it. Until then it only warns.

    @property
    def identity(self) -> tuple[str, str]:
        return self.kind, self.text


class Content(NamedTuple):
    """What one version of a memory says, and of which code."""

    text: str
    kind: Kind = "fact"
    why: str | None = None
    tags: tuple[str, ...] = ()
    outcome: AttemptOutcome | None = None
    pinned: bool = False
    on: tuple[Anchor, ...] = ()
    about: tuple[Scope, ...] = ()
    key: str | None = None  # Of a property.
    value: str | None = None  # Of a property, as JSON.
    link: RelationEnds | None = None  # Of a relation.
    # The first release ignores the rest, and drops it from the versions that it writes.
    inferred: bool = False  # The author named no code, so gitmem looked for it. It may have found none.
    cites: tuple[Citation, ...] | None = None  # None if the text was never examined, as by the first release.
    candidates: tuple[Commit, ...] = ()  # Of a fix that guards nothing yet: the commits that it may be.
    guards: tuple[Guard, ...] | None = None  # None keeps those of the version before. `VersionHistory` fills them in.

    @property
    def project_wide(self) -> bool:
        """Whether the memory is project-wide: it names no code and no other memory."""
        return not (self.on or self.about or self.link)

    @property
    def basis(self) -> Basis:
        """Who chose the memory's evidence, if it has any."""
        if not self.on:
            return "none"
        return "inferred" if self.inferred else "cited"

    @property
    def fix_commits(self) -> tuple[Commit, ...]:
        """The commits whose change a fix guards. There are several after a merge of fixes."""
        return tuple(dict.fromkeys(state.commit for anchor in self.on for state in anchor.before if state.commit))

    @property
    def statement(self) -> tuple[object, ...]:
        """What the memory says and of what, without the state of that code. It is for comparing."""
        forbids = {guard.identity for guard in self.guards or ()}
        return self.text, self.kind, self.why, self.tags, self.outcome, self.pinned, self.subjects, frozenset(forbids)

    @property
    def subjects(self) -> tuple[str, ...]:
        """The names of the memory's code, for comparing."""
        return subjects_of(self.on, self.about)


def subjects_of(on: Sequence[Anchor], about: Sequence[Scope]) -> tuple[str, ...]:
    """Return the names of some evidence and some scopes, sorted. An `@` sets the scopes apart."""
    return tuple(sorted({anchor.spec for anchor in on} | {f"@{scope.spec}" for scope in about}))


class Change(NamedTuple):
    """What some work did to one file."""

    path: str
    blob: str | None = None  # The file's new content. None when it was deleted.
    patch: str | None = None  # A hash of the changed lines.


class PatchSignature(NamedTuple):
    """A way to recognise some work in a history that lacks its commits, as after a squash or a rebase."""

    changes: tuple[Change, ...] = ()
    latest: tuple[int, ...] = ()  # Hashes of lines that the work's last commit added.
    earlier: tuple[int, ...] = ()  # Hashes of lines that its other commits added.


class Origin(NamedTuple):
    """Where a record was made, and so which work it belongs to."""

    commit: str | None = None  # HEAD at the time.
    time: int = 0  # That commit's time, to place it behind the edge of a shallow clone.
    branch: str | None = None
    base: str | None = None  # The merge base with the default branch.
    trunk: bool = False  # Made on the default branch.
    start: bool = False  # The commit was only where a new branch began.
    uncommitted: tuple[str, ...] = ()  # Paths of evidence that the commit does not hold.
    everywhere: bool = False
    clone: str | None = None  # The random id of the clone that made it.
    line: str | None = None  # The branch's mark, which tells it from other branches of its name.
    cursor: str | None = None  # The position in HEAD's reflog.
    witnesses: tuple[PatchSignature, ...] = ()  # What the work had changed so far, to know it after a squash.

    @property
    def universal(self) -> bool:
        """Whether the record applies on every branch: by request, or because it is older than the first commit."""
        return self.everywhere or (self.commit is None and not self.uncommitted)

    @property
    def work_commit(self) -> str | None:
        """The commit that holds the record's work. It is None if that work was still to be committed.

        A record made right after `git switch -c fix` has main's commit as its HEAD. That commit is in every later
        history, so it proves nothing.
        """
        return None if self.start or self.uncommitted else self.commit

    @property
    def follows_finished_work(self) -> bool:
        """Whether it was made on the default branch with no work under way: all was committed, and pushed.

        Such a record may be about the last commit, or have nothing to do with it.
        """
        return self.trunk and not self.uncommitted and self.base in (None, self.commit)

    @property
    def edits_under_way(self) -> PatchSignature | None:
        """The signature of the edits that lay about when such a record was made. Only then does it have a cursor."""
        return self.witnesses[-1] if self.follows_finished_work and self.cursor and self.witnesses else None


class Undoing(NamedTuple):
    """What a clone saw happen to some landed work, written down for shallow clones, which cannot see it."""

    works: tuple[str, ...]  # The keys of the origins.
    how: Literal[UndoingForm, "redone"]
    whole: bool = False  # All of each work was undone, and not just its last commit.
    silent: bool = False  # The commit does not say that it undoes anything.


class Source(NamedTuple):
    """Where an imported rule stands. The rule lasts as long as it does."""

    path: str  # From the root. Only a private record may have the full path of a file outside the work tree.
    quotes: tuple[str, ...]  # The rule as the file words it, and then any heading that is a condition of it.
    blob: str | None = None  # The file's content then. While it is the same, nothing need be searched.
    negated: bool | None = None  # Whether it stood under a heading such as "Avoid". None if that makes no difference.
    decision: bool = False  # The file is a decision record, whose status counts too.


class Record(NamedTuple):
    """One stored blob. It never changes, and its id is the hash of its bytes."""

    type: RecordType
    author: str
    created: str
    nonce: str = ""
    v: int = FORMAT
    memory: MemoryId | None = None
    parents: tuple[RecordId, ...] = ()  # The versions that this one replaces.
    sig: str | None = None
    via: Via = "human"
    content: Content | None = None
    origin: Origin = Origin()
    private: bool = False  # It belongs in the private store, and is valid nowhere else.
    reason: str | None = None  # Why a memory was retired or purged.
    covers: tuple[str, ...] = ()  # For an observation, the keys of the origins that it speaks for.
    # The first release ignores the rest.
    corrects: bool = False  # The version that it replaces was fresh, so it is not about a change to that code.
    undoing: Undoing | None = None  # Of a `witness` record that covers nothing.
    sources: tuple[Source, ...] | None = None  # Of a version that `import` wrote. Empty if it follows no file.

    @property
    def speaks_for(self) -> tuple[str, ...]:
        """The keys of the origins whose work an observation tells of."""
        return self.undoing.works if self.undoing else self.covers


class Version(NamedTuple):
    """One version of a memory, as the index hands it out. This wrapper is not stored."""

    id: RecordId
    origin_key: str  # The key of its origin.
    record: Record
    content: Content

    @property
    def moment(self) -> tuple[str, str, str]:
        """An order for display that is the same in every clone."""
        return self.record.created, self.record.nonce, self.id
