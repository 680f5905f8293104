"""Architecture decision records, in Nygard's layout and MADR's: one decision each, with its reason."""

from __future__ import annotations

import re
from typing import NamedTuple

from gitmem.anchors.rule_text import lapse_of, status_of, visible
from gitmem.model.drafts import Draft
from gitmem.model.records import Source
from gitmem.transfer.imported import ImportedRule
from gitmem.transfer.importers.document import Document, inline, span
from gitmem.transfer.importers.wording import prose

_MAX_EXCERPT = 1_200  # Characters. Later paragraphs are left to the record itself.

# A file in a folder of decisions, such as docs/adr/0002-queue.md.
_RECORD_PATH = (
    r"(?i)(?:^|/)(?:adrs?|(?:architecture[-_])?decisions|(?:architecture[-_])?decision[-_]records)/.+\.(?:md|rst)$"
)
_NO_RECORD = r"(?i)template|^_?(?:readme|index|toc|agents|claude|gemini)\."
_TITLE_NUMBER = r"(?i)^(?:adr[- ]?\d+\W*|\d+[.:)]\s+|\d+ [-\u2013\u2014] |0\d+\s+)"  # "ADR-2: ", "2. ", "0002 "
_DECISION_HEADING = r"(?:the )?decisions?(?: outcome)?|outcome|resolution"
_REASON_HEADING = r"rationale|reasons?|reasoning|justification|why"
_CONTEXT_HEADING = r"context.*|problem.*|background|motivation"
_HEADING_OF_ITS_OWN = f"{_DECISION_HEADING}|{_REASON_HEADING}|{_CONTEXT_HEADING}|status"
_DEEPEST_LEVEL = 6


class _Passage(NamedTuple):
    """A paragraph, a list or another block of Markdown."""

    line: int
    text: str


_Sections = dict[str, list[_Passage]]  # By heading, in lower case and without its number.


def is_record(name: str) -> bool:
    """Return whether a path is where a decision record would be."""
    file_name = name.rpartition("/")[2]
    return bool(re.search(_RECORD_PATH, name)) and not re.search(_NO_RECORD, file_name)


def read(name: str, text: str) -> list[ImportedRule]:
    """Return a record's decision as the only rule, or no rule if the file is not a decision record.

    A file in any other location counts as one if it has both a status and a decision.
    """
    if not is_record(name) and not status_of(text):
        return []
    document = Document(name, text)
    title, sections = _title_and_sections(document)
    text = visible(text)
    decision = _section(sections, _DECISION_HEADING)
    if not is_record(name) and not (decision and status_of(text)):
        return []

    line = decision[0].line if decision else 1
    statement = ": ".join(filter(None, [re.sub(_TITLE_NUMBER, "", title), _excerpt(decision)]))
    why = _excerpt(_section(sections, _REASON_HEADING)) or _excerpt(_section(sections, _CONTEXT_HEADING))
    draft = Draft(statement, "decision", why=why or None)
    quote = _excerpt(decision)
    sources = (Source(name, (quote,), decision=True),)
    lapsed = _why_not_in_force(text, decision)
    return [ImportedRule(name, line, draft, prose(statement), lapsed=lapsed, quote=quote, sources=sources)]


def _title_and_sections(document: Document) -> tuple[str, _Sections]:
    """Return the title, from the front matter or else the first heading, and what stands under each other heading."""
    title = document.fields.get("title", "").strip("\"'")
    sections: _Sections = {"": []}
    current, current_level = sections[""], _DEEPEST_LEVEL
    for block in document.blocks:
        if block.type != "heading":
            current.append(_Passage(span(block).start + 1, document.source(block)))
            continue
        heading, level = inline(block), int(block.tag[1:])
        if level > current_level and not current:  # A section that opens with a subsection says what that does.
            current_level = level
            if not re.fullmatch(_HEADING_OF_ITS_OWN, _key(heading)):
                continue
        is_first = not title and len(sections) == 1
        if is_first and not re.fullmatch(r"(?i)status|context", heading):
            title = heading
        else:
            current, current_level = sections.setdefault(_key(heading), []), level
    return title, sections


def _key(heading: str) -> str:
    return heading.strip("*_: ").lower().lstrip("0123456789. ")


def _section(sections: _Sections, heading_pattern: str) -> list[_Passage]:
    for heading, passages in sections.items():
        if re.fullmatch(heading_pattern, heading):
            return passages
    return []


def _why_not_in_force(text: str, decision: list[_Passage]) -> str | None:
    state = lapse_of(text)
    if state:
        return f"the decision is {state}"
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
