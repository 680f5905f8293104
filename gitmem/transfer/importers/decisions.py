"""Architecture decision records, in Nygard's layout and MADR's: one decision each, with its reason."""

from __future__ import annotations

import re

from gitmem.model.drafts import Draft
from gitmem.transfer.importers.document import Document, inline, span
from gitmem.transfer.importers.wording import prose
from gitmem.transfer.importing import Rule

_RECORD = r"(?i)(?:^|/)(?:adrs?|(?:architecture[-_])?decisions|decision[-_]records)/(?:.+/)?(?:adr[-_]?)?\d[^/]*\.md$"
_DECISION = r"(?:the )?decision(?: outcome)?|outcome|resolution"
_REASONS = (r"rationale|reasons?|reasoning|justification|why", r"context.*|problem.*|background|motivation")
_LAPSED = r"(?i)\b(super[sc]eded|rejected|deprecated|obsolete|withdrawn|replaced|abandoned|declined)\b"
_PENDING = r"(?i)\W*(proposed|draft|pending|in review|under review)\b"
_LONGEST = 1_200  # Characters. Later paragraphs are left to the record itself.


def is_record(name: str) -> bool:
    return bool(re.search(_RECORD, name)) and "template" not in name.rpartition("/")[2].lower()


def read(name: str, text: str) -> list[Rule]:
    """Nothing if the file is not a decision record."""
    document = Document(name, text)
    title = document.fields.get("title", "").strip("\"'")
    sections: dict[str, list[tuple[int, str]]] = {"": []}
    current = ""
    for block in document.blocks:
        if block.type != "heading":
            sections[current].append((span(block)[0] + 1, document.source(block)))
        elif not title and len(sections) == 1 and not re.fullmatch(r"(?i)status|context", inline(block)):
            title = inline(block)
        else:
            sections.setdefault(current := inline(block).strip("*_: ").lower().lstrip("0123456789. "), [])

    def section(pattern: str) -> list[tuple[int, str]]:
        return next((blocks for heading, blocks in sections.items() if re.fullmatch(pattern, heading)), [])

    labelled = re.search(r"(?im)^[^\w\n]*status[*_ ]*[:|](.+)", "\n".join(document.lines))
    status = document.fields.get("status") or _opening(section("status")) or (labelled[1] if labelled else "")
    decision = section(_DECISION)
    if not is_record(name) and not (status and decision):
        return []
    lapse = re.search(_LAPSED, re.sub(r"\[[^\[\]]*\]\([^()]*\)", "", status)) or re.match(_PENDING, status)
    lapsed = f"the decision is {lapse[1].lower()}" if lapse else None if decision else "it has no Decision section"
    title = re.sub(r"(?i)^(?:adr[- ]?\d+\W*|\d+[.:)]\s+|\d+ [-\u2013\u2014] |0\d+\s+)", "", title)
    said = ": ".join(filter(None, [title, _opening(decision)]))
    why = next(filter(None, (_opening(section(pattern)) for pattern in _REASONS)), None)
    draft = Draft(said, "decision", why=why)
    return [Rule(name, decision[0][0] if decision else 1, draft, prose(said), lapsed=lapsed)]


def _opening(blocks: list[tuple[int, str]]) -> str:
    kept = ""
    for _, text in blocks:
        if kept and len(kept) + len(text) > _LONGEST:
            break
        kept += f"{text}\n\n"
    return kept.strip()
