"""Memories as Markdown for an agent.

Every line that holds users' text is a quotation, and holds nothing else, so no text can pose as a heading,
as another memory or as the end of whatever tag a client wraps around it.
"""

from __future__ import annotations

from collections.abc import Sequence

from gitmem.model.vocabulary import what_changed
from gitmem.state.resolver import ResolvedMemory
from gitmem.util.markdown import code, quote
from gitmem.util.text import SHORT_ID, summary

TITLE = "# Project memory\nQuoted notes from earlier work on this repository. Cite them by id.\n"
SECTIONS = {
    "project": "\n## Project-wide\n",
    "folder": "\n## Folders\n",
    "file": "\n## Files\n",
    "symbol": "\n## Symbols\n",
    "relation": "\n## Relations\n",
    "recheck": "\n## Re-check\nThe code behind these has changed, so they may no longer be true.\n",
}
_NAMED = 3


def section_of(standing: ResolvedMemory) -> str:
    content = standing.version.content
    if standing.state == "stale":
        return "recheck"
    if content.link:
        return "relation"
    if any(anchor.symbol or anchor.lines for anchor in content.on) or any(reach.symbol for reach in content.about):
        return "symbol"
    if content.on or any(reach.form == "file" for reach in content.about):
        return "file"
    return "folder" if content.about else "project"


def item(standing: ResolvedMemory) -> str:
    content, short = standing.version.content, standing.id[:SHORT_ID]
    labels = [f"{content.outcome} attempt" if content.outcome else content.kind]
    for word, names in (
        ("on", [anchor.spec for anchor in standing.checks.anchors]),
        ("about", standing.checks.places),
    ):
        if names and standing.state == "fresh" and not content.link:
            labels.append(f"{word} {_some([code(name) for name in names])}")
    if standing.private:
        labels.append("(private to this user)")
    if standing.orphan:
        branch = standing.version.record.origin.branch
        labels.append(f"(from {f'branch {code(branch)}' if branch else 'a detached HEAD'}, not known to be merged)")
    if content.kind == "note":
        labels.append(f"(in full: `git mem show {short}`)")
    lines = [f"- [{short}] {' '.join(labels)}\n", quote(summary(content.kind, standing.text))]
    if content.why:
        lines.append(quote(f"Why: {content.why}"))
    for rival in standing.competing_versions:
        if rival.record.type == "retire":
            lines.append("  Disputed: it was also forgotten, on another branch or clone.\n")
        else:
            lines += ["  Conflicts with another revision:\n", quote(summary(rival.content.kind, rival.content.text))]
    for _, other in standing.contradictions:
        if other.state == "fresh":
            lines += [f"  Conflicts with [{other.id[:SHORT_ID]}]:\n", quote(other.text)]
    if standing.state == "stale":
        lines.append(
            f"  {_some(_changes(standing))}. Check, then `git mem confirm {short}` or `git mem revise {short}`\n"
        )
    return "".join(lines)


def _changes(standing: ResolvedMemory) -> list[str]:
    content = standing.checks.version.content
    pairs = standing.checks.verdicts
    changed = [what_changed(code(a.spec), v.state, v.now and code(v.now.spec)) for a, v in pairs if not v.holds]
    lost = (reach for reach, now in zip(content.about, standing.checks.about, strict=True) if not now)
    return changed or [f"Nothing is left at {code(reach.spec)}" for reach in lost]


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:_NAMED]) + (f" and {len(names) - _NAMED} more" if len(names) > _NAMED else "")


def footer(omitted: int) -> str:
    return f"\n{omitted} more left out. Find them with `git mem search WORDS`.\n" if omitted else ""
