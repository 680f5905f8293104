"""What is stored. Field names are the keys of the stored format; see docs/format.md."""

from collections.abc import Sequence
from typing import NamedTuple, NewType

FORMAT = 1

MemoryId = NewType("MemoryId", str)
RecordId = NewType("RecordId", str)

PROJECT = "."

Value = str | int | float | bool | list[str | int | float | bool]


class Before(NamedTuple):
    """Anchored code as it was before a fix."""

    blob: str | None = None  # None when the fix created it.
    symbol: str | None = None  # What was measured: for a line range, the symbol around it.
    scheme: str | None = None
    fingerprint: str | None = None
    added: tuple[int, ...] = ()  # Hashes of runs of tokens that the fix put in.
    removed: tuple[int, ...] = ()  # And of those that it took out.


class Anchor(NamedTuple):
    """Evidence: a piece of code, with enough about it to judge it after the old version is gone."""

    path: str
    symbol: str | None = None
    lines: tuple[int, ...] = ()  # First and last, for a line range.
    blob: str | None = None  # The file's blob id; None records that the code was absent.
    scheme: str | None = None
    fingerprint: str | None = None
    shape: str | None = None  # A symbol's hash without its name; for a range, the hash of how it begins.
    size: int = 0  # In tokens of the normalised syntax.
    twins: tuple[str, ...] = ()  # Where equal code already stood.
    twin_count: int = 0
    namesakes: tuple[str, ...] = ()  # Where other code of the same name already stood.
    within: str | None = None  # The symbol around a range.
    edges: tuple[int, ...] = ()  # Hashes of the tokens before and after a range.
    repeats: int = 0  # How often a range's code stood elsewhere in that symbol, or else in its file.
    sketch: tuple[int, ...] = ()  # A sample of a file's line hashes.
    before: tuple[Before, ...] = ()
    new: bool = False  # The code was written as part of the work this record belongs to.

    @property
    def spec(self) -> str:
        """The anchor as it is typed."""
        if self.symbol is not None:
            return f"{self.path}::{self.symbol}"
        if self.lines:
            first, last = self.lines
            return f"{self.path}:{first}" if first == last else f"{self.path}:{first}-{last}"
        return self.path

    @property
    def entity(self) -> str:
        """Its symbol, or else its file."""
        return self.path if self.symbol is None else self.spec


class Scope(NamedTuple):
    """Where a memory applies."""

    path: str
    form: str = "file"  # Or "folder", "glob", or for a property or a relation, "symbol".
    samples: tuple[Anchor, ...] = ()  # By which to follow it when it moves.
    symbol: str | None = None

    @property
    def spec(self) -> str:
        return self.path if self.symbol is None else f"{self.path}::{self.symbol}"


class RelationEnds(NamedTuple):
    """Each end is a memory's id, "." for the project, or "0" or "1" for that entry of the content's `about`."""

    type: str
    source: str
    target: str

    @property
    def memories(self) -> list[MemoryId]:
        return [MemoryId(end) for end in (self.source, self.target) if len(end) > 1]

    def ends(self, places: Sequence[str], digits: int | None = None) -> list[str]:
        """The ends by name, given the names of the places."""
        return [places[int(end)] if end in ("0", "1") else end[:digits] for end in (self.source, self.target)]

    def describe(self, places: Sequence[str], digits: int) -> str:
        return f" {self.type} ".join(self.ends(places, digits))


class Content(NamedTuple):
    text: str
    kind: str = "fact"
    why: str | None = None
    tags: tuple[str, ...] = ()
    outcome: str | None = None
    pinned: bool = False
    on: tuple[Anchor, ...] = ()
    about: tuple[Scope, ...] = ()
    key: str | None = None  # Of a property.
    value: str | None = None  # Of a property, as JSON.
    link: RelationEnds | None = None  # Of a relation.

    @property
    def general(self) -> bool:
        """Whether it is project-wide."""
        return not (self.on or self.about or self.link)

    @property
    def statement(self) -> tuple[object, ...]:
        """What the memory says and of what, without the state of that code."""
        said = (self.text, self.kind, self.why, self.tags, self.outcome, self.pinned)
        return (*said, self.subjects)

    @property
    def subjects(self) -> tuple[str, ...]:
        return tuple(sorted({anchor.spec for anchor in self.on} | {f"@{reach.spec}" for reach in self.about}))


class Change(NamedTuple):
    """What some work did to one file."""

    path: str
    blob: str | None = None  # None when it was deleted.
    patch: str | None = None


class PatchSignature(NamedTuple):
    """A way to recognise some work in a history that does not contain its commits."""

    changes: tuple[Change, ...] = ()
    latest: tuple[int, ...] = ()  # Hashes of lines that the last step of the work added.
    earlier: tuple[int, ...] = ()  # The same for the steps before it.


class Origin(NamedTuple):
    """The work that a record belongs to."""

    commit: str | None = None
    time: int = 0  # The commit's, to place it behind the edge of a shallow clone.
    branch: str | None = None
    base: str | None = None  # The merge base with the default branch.
    trunk: bool = False  # Made on the default branch.
    start: bool = False  # The commit was only where a new branch began.
    uncommitted: tuple[str, ...] = ()  # Paths of evidence that the commit does not hold.
    everywhere: bool = False
    clone: str | None = None
    line: str | None = None  # Tells the branch from others of its name.
    cursor: str | None = None  # The position in HEAD's reflog.
    witnesses: tuple[PatchSignature, ...] = ()

    @property
    def universal(self) -> bool:
        """It applies on every branch: by request, or because it is older than the first commit."""
        return self.everywhere or (self.commit is None and not self.uncommitted)


class Record(NamedTuple):
    type: str
    author: str
    created: str
    nonce: str = ""
    v: int = FORMAT
    memory: MemoryId | None = None
    parents: tuple[RecordId, ...] = ()
    sig: str | None = None
    via: str = "human"
    content: Content | None = None
    origin: Origin = Origin()
    private: bool = False  # It belongs in the private store, and is valid nowhere else.
    reason: str | None = None  # Why a memory was retired.
    covers: tuple[str, ...] = ()  # For a sighting, the keys of the origins it speaks for.


class Version(NamedTuple):
    """One version of a memory, as the index hands it out."""

    id: RecordId
    work: str  # The key of its origin.
    record: Record
    content: Content

    @property
    def moment(self) -> tuple[str, str, str]:
        """An order for display that is the same in every clone."""
        return self.record.created, self.record.nonce, self.id
