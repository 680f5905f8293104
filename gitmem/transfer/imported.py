"""What the importers read from files, before it is stored."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from gitmem.model.drafts import Draft
from gitmem.model.records import Source


class Heading(NamedTuple):
    """A heading, a lead-in or a description in the front matter, which a rule stands under."""

    line: int
    text: str


class ImportedRule(NamedTuple):
    """One thing that a file says."""

    file: str
    line: int
    draft: Draft
    prose: str | None = None  # The words that may name its code; None when the draft names it, as in `add --jsonl`.
    scope: tuple[str, ...] = ()  # Folders and globs, from the root.
    private: bool = False
    lapsed: str | None = None  # Why it is not in force.
    quote: str | None = None  # Its own words in a file of prose. The draft has the headings too.
    headings: tuple[Heading, ...] = ()
    sources: tuple[Source, ...] = ()  # It lasts while one of these says it. With none, it is copied once and for all.


class ExportedLine(NamedTuple):
    """A line that `git mem export` wrote, which holds one record."""

    file: str
    line: int
    row: Mapping[str, Any]
