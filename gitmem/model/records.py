"""What is stored. Field names are the keys of the stored format; see docs/format.md."""

from typing import NamedTuple, NewType

FORMAT = 1

MemoryId = NewType("MemoryId", str)
RecordId = NewType("RecordId", str)

KINDS = ("fact", "decision", "convention", "gotcha", "fix", "attempt", "note")
OUTCOMES = ("worked", "failed")
VIAS = ("human", "agent", "import")
STATES = ("fresh", "stale", "elsewhere", "retired")

# Each of these holds the whole memory as it then stood, so none needs its parents to be understood.
VERSIONS = ("add", "revise", "confirm", "retire")
# These say where the work behind other records went.
SIGHTINGS = ("witness", "landed")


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


class Reach(NamedTuple):
    """Where a memory applies."""

    path: str
    form: str = "file"  # Or "folder", or "glob".
    samples: tuple[Anchor, ...] = ()  # Files by which to follow it when it moves.


class Content(NamedTuple):
    text: str
    kind: str = "fact"
    why: str | None = None
    tags: tuple[str, ...] = ()
    outcome: str | None = None
    pinned: bool = False
    on: tuple[Anchor, ...] = ()
    about: tuple[Reach, ...] = ()

    @property
    def statement(self) -> tuple[object, ...]:
        """What the memory says and of what, without the state of that code."""
        said = (self.text, self.kind, self.why, self.tags, self.outcome, self.pinned)
        return (*said, self.subjects)

    @property
    def subjects(self) -> tuple[str, ...]:
        return tuple(sorted({anchor.spec for anchor in self.on} | {f"@{reach.path}" for reach in self.about}))


class Change(NamedTuple):
    """What some work did to one file."""

    path: str
    blob: str | None = None  # None when it was deleted.
    patch: str | None = None


class Witness(NamedTuple):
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
    witnesses: tuple[Witness, ...] = ()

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
    reason: str | None = None  # Why a memory was retired.
    covers: tuple[str, ...] = ()  # For a sighting, the keys of the origins it speaks for.


class Entry(NamedTuple):
    """One version of a memory, as the index hands it out."""

    id: RecordId
    work: str  # The key of its origin.
    record: Record
    content: Content

    @property
    def moment(self) -> tuple[str, str, str]:
        """An order for display that is the same in every clone."""
        return self.record.created, self.record.nonce, self.id
