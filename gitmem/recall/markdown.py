"""Memories as Markdown for an agent.

Every line that holds users' text is a quotation, and holds nothing else, so no text can pose as a heading,
as another memory or as the end of whatever tag a client wraps around it.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from gitmem.model.vocabulary import what_changed, what_is_missing
from gitmem.state.resolved import ResolvedMemory
from gitmem.util.markdown import code, quote
from gitmem.util.text import SHORT_ID, summary

Section = Literal["project", "folder", "file", "symbol", "relation", "recheck"]

TITLE = "# Project memory\nQuoted notes from earlier work on this repository. Cite them by id.\n"
# The heading of each section, in the order in which they are shown.
SECTIONS: dict[Section, str] = {
    "project": "\n## Project-wide\n",
    "folder": "\n## Folders\n",
    "file": "\n## Files\n",
    "symbol": "\n## Symbols\n",
    "relation": "\n## Relations\n",
    "recheck": "\n## Re-check\nThe code behind these has changed, so they may no longer be true.\n",
}
_MAX_LISTED = 3


def section_of(memory: ResolvedMemory) -> Section:
    """Return the section for a memory. A fresh one goes by the narrowest code that it names."""
    content = memory.content
    if memory.state == "stale":
        return "recheck"
    if content.link:
        return "relation"
    if any(anchor.symbol or anchor.lines for anchor in content.on) or any(scope.symbol for scope in content.about):
        return "symbol"
    if content.on or any(scope.form == "file" for scope in content.about):
        return "file"
    if content.about:
        return "folder"
    return "project"


def item(memory: ResolvedMemory, account: str = "") -> str:
    """Return a memory as a list item, such as:

    - [1a2b3c4d] gotcha on `src/pay.py::capture`
      > Amounts are in cents.

    `account` tells of the code behind a stale memory. See `recheck.py`.
    """
    content = memory.content
    short_id = memory.id[:SHORT_ID]
    lines = [f"- [{short_id}] {' '.join(_labels(memory))}\n", quote(summary(content.kind, memory.text))]
    if content.why:
        lines.append(quote(f"Why: {content.why}"))
    lines += _conflict_lines(memory)
    if memory.state == "stale":
        advice = f"Check, then `git mem confirm {short_id}` or `git mem revise {short_id}`"
        lines.append(f"  {_first_few(_changes(memory))}. {advice}\n")
        lines.append(account)
    return "".join(lines)


def footer(omitted: int) -> str:
    """Return the line that counts the memories which did not fit, or nothing if all did."""
    if not omitted:
        return ""
    return f"\n{omitted} more left out. Find them with `git mem search WORDS`.\n"


def _labels(memory: ResolvedMemory) -> list[str]:
    """Return what follows the id: the memory's kind, its code, and remarks."""
    content = memory.content
    labels = [f"{content.outcome} attempt" if content.outcome else content.kind]
    if memory.state == "fresh" and not content.link:
        evidence = [code(anchor.spec) for anchor in memory.checks.anchors]
        if evidence:
            labels.append(f"on {_first_few(evidence)}")
        scopes = [code(spec) for spec in memory.checks.scope_specs]
        if scopes:
            labels.append(f"about {_first_few(scopes)}")
    if memory.unchecked:
        labels.insert(0, "unchecked")
    if memory.doubt == "contradicted":
        labels.append("(contradicted)")
    if memory.private:
        labels.append("(private to this user)")
    if memory.orphan:
        branch = memory.version.record.origin.branch
        origin = f"branch {code(branch)}" if branch else "a detached HEAD"
        labels.append(f"(from {origin}, not known to be merged)")
    if content.kind == "note":
        labels.append(f"(in full: `git mem show {memory.id[:SHORT_ID]}`)")
    return labels


def _conflict_lines(memory: ResolvedMemory) -> list[str]:
    """Return the lines on a memory's competing versions, and on the fresh memories that contradict it."""
    lines = []
    for version in memory.competing_versions:
        if version.record.type == "retire":
            lines.append("  Disputed: it was also forgotten, on another branch or clone.\n")
        else:
            lines.append("  Conflicts with another revision:\n")
            lines.append(quote(summary(version.content.kind, version.content.text)))
    for _, other in memory.contradictions:
        if other.state == "fresh":
            lines.append(f"  Conflicts with [{other.id[:SHORT_ID]}]:\n")
            lines.append(quote(other.text))
    return lines


def _changes(memory: ResolvedMemory) -> list[str]:
    """Return why a memory is stale: what it cites in vain and the evidence that fails, or else the lost scopes."""
    checks = memory.checks
    changes = [checks.undone.describe().capitalize()] if checks.undone else []
    if checks.missing:
        changes.append(what_is_missing(_first_few([code(name) for name in checks.missing]), len(checks.missing)))
    for anchor, verdict in checks.verdicts:
        if not verdict.holds:
            present = code(verdict.now.spec) if verdict.now else None
            changes.append(what_changed(code(anchor.spec), verdict.state, present))
    if changes:
        return changes
    scopes = zip(checks.version.content.about, checks.about, strict=True)
    return [f"Nothing is left at {code(recorded.spec)}" for recorded, present in scopes if not present]


def _first_few(names: Sequence[str]) -> str:
    """Return a list such as `a, b, c and 2 more`."""
    listed = ", ".join(names[:_MAX_LISTED])
    if len(names) > _MAX_LISTED:
        return f"{listed} and {len(names) - _MAX_LISTED} more"
    return listed
