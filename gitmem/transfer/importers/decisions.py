"""Architecture decision records, in Nygard's layout and MADR's: one decision each, with its reason."""

from __future__ import annotations

import re
from typing import NamedTuple

from gitmem.model.drafts import Draft
from gitmem.transfer.importers.document import Document, inline, span
from gitmem.transfer.importers.wording import prose
from gitmem.transfer.importing import ImportedRule

_MAX_EXCERPT = 1_200  # Characters. Later paragraphs are left to the record itself.

# A numbered file in a folder of decisions, such as docs/adr/0002-queue.md.
_RECORD_PATH = (
    r"(?i)(?:^|/)(?:adrs?|(?:architecture[-_])?decisions|decision[-_]records)/(?:.+/)?(?:adr[-_]?)?\d[^/]*\.md$"
)
_TITLE_NUMBER = r"(?i)^(?:adr[- ]?\d+\W*|\d+[.:)]\s+|\d+ [-\u2013\u2014] |0\d+\s+)"  # "ADR-2: ", "2. ", "0002 "
_DECISION_HEADING = r"(?:the )?decision(?: outcome)?|outcome|resolution"
_REASON_HEADING = r"rationale|reasons?|reasoning|justification|why"
_CONTEXT_HEADING = r"context.*|problem.*|background|motivation"
_STATUS_LINE = r"(?im)^[^\w\n]*status[*_ ]*[:|](.+)"  # "* **Status**: accepted", or a row of a table.
_LINK = r"\[[^\[\]]*\]\([^()]*\)"
_LAPSED = r"(?i)\b(super[sc]eded|rejected|deprecated|obsolete|withdrawn|replaced|abandoned|declined)\b"
_PENDING = r"(?i)\W*(proposed|draft|pending|in review|under review)\b"


class _Passage(NamedTuple):
    """A paragraph, a list or another block of Markdown."""

    line: int
    text: str


_Sections = dict[str, list[_Passage]]  # By heading, in lower case and without its number.


def is_record(name: str) -> bool:
    """Return whether a path is where a decision record would be."""
    file_name = name.rpartition("/")[2]
    return bool(re.search(_RECORD_PATH, name)) and "template" not in file_name.lower()


def read(name: str, text: str) -> list[ImportedRule]:
    """Return a record's decision as the only rule, or no rule if the file is not a decision record.

    A file in any other location counts as one if it has both a status and a decision.
    """
    document = Document(name, text)
    title, sections = _title_and_sections(document)
    status = _status(document, sections)
    decision = _section(sections, _DECISION_HEADING)
    if not is_record(name) and not (status and decision):
        return []

    line = decision[0].line if decision else 1
    statement = ": ".join(filter(None, [re.sub(_TITLE_NUMBER, "", title), _excerpt(decision)]))
    why = _excerpt(_section(sections, _REASON_HEADING)) or _excerpt(_section(sections, _CONTEXT_HEADING))
    draft = Draft(statement, "decision", why=why or None)
    return [ImportedRule(name, line, draft, prose(statement), lapsed=_why_not_in_force(status, decision))]


def _title_and_sections(document: Document) -> tuple[str, _Sections]:
    """Return the title, from the front matter or else the first heading, and what stands under each other heading."""
    title = document.fields.get("title", "").strip("\"'")
    sections: _Sections = {"": []}
    current = sections[""]
    for block in document.blocks:
        if block.type != "heading":
            current.append(_Passage(span(block).start + 1, document.source(block)))
            continue
        heading = inline(block)
        is_first = not title and len(sections) == 1
        if is_first and not re.fullmatch(r"(?i)status|context", heading):
            title = heading
        else:
            key = heading.strip("*_: ").lower().lstrip("0123456789. ")
            current = sections.setdefault(key, [])
    return title, sections


def _section(sections: _Sections, heading_pattern: str) -> list[_Passage]:
    for heading, passages in sections.items():
        if re.fullmatch(heading_pattern, heading):
            return passages
    return []


def _status(document: Document, sections: _Sections) -> str:
    """Return the status from the front matter, a section or a labelled line. It is empty if there is none."""
    status = document.fields.get("status") or _excerpt(_section(sections, "status"))
    if status:
        return status
    labelled = re.search(_STATUS_LINE, "\n".join(document.lines))
    return labelled[1] if labelled else ""


def _why_not_in_force(status: str, decision: list[_Passage]) -> str | None:
    # A link's words are the title of another record.
    state = re.search(_LAPSED, re.sub(_LINK, "", status)) or re.match(_PENDING, status)
    if state:
        return f"the decision is {state[1].lower()}"
    if not decision:
        return "it has no Decision section"
    return None


def _excerpt(passages: list[_Passage]) -> str:
    """Return the first passage, and as many of the next as fit."""
    excerpt = ""
    for passage in passages:
        if excerpt and len(excerpt) + len(passage.text) > _MAX_EXCERPT:
            break
        excerpt += f"{passage.text}\n\n"
    return excerpt.strip()
