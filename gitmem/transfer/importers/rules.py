"""Splitting an agent's rule file into rules that make sense alone.

A rule is always one unbroken run of the file's words, since that is how hooks tell that a client has loaded it.
"""

from __future__ import annotations

import posixpath
import re
import textwrap
from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from markdown_it.tree import SyntaxTreeNode

from gitmem.model.drafts import Draft
from gitmem.transfer.importers.document import Document, inline, span
from gitmem.transfer.importers.wording import kind_of, prose
from gitmem.transfer.importing import Rule

# The group is the folder that the file governs.
_RULE_FILE = re.compile(
    r"(.*?)(?:^|/)(?:(?:\.claude/|\.gemini/)?(?:CLAUDE(?:\.local)?|AGENTS(?:\.override)?|GEMINI)\.md"
    r"|\.(?:cursor|windsurf)rules|\.cursor/rules/.+\.mdc|\.(?:claude|windsurf|devin)/rules/.+\.md"
    r"|\.github/(?:copilot-instructions|instructions/.+\.instructions)\.md)"
)
_LISTS = ("bullet_list", "ordered_list")
_EXHIBITS = ("fence", "code_block", "table")
# Under such a heading or lead-in, an item alone would say the opposite of what is meant, or say too much.
_NEGATIVE = (
    r"(?i)\b(?:never|not|don['\u2019]?ts?|avoid|forbidden|prohibited|banned"
    r"|anti-?patterns?|bad|wrong|mistakes)\b|\u274c"
)
_CONDITION = (
    r"(?i)^\W*(?:when|whenever|before|after|if|unless|to|for|in|on|while|only|ask)\b|\b(?:must|should|first)\W*$"
)
_STEPS = r"(?i)\b(?:steps?|workflow|process|procedure|how to|order|adding|creating|releas\w+|setup|flow)\b"
_CONTINUES = (
    r"(?i)\W*(?:(?:why|how to apply|reason|rationale|examples?|good|bad)\W*:|(?:this|that|these) (?:is|are|\w+s)\b"
    r"(?<!this class)|(?:it|they|otherwise|then|instead|however|for example)\b)"
)
_NO_RULE = (
    r"(?i)this (?:file|document) (?:provides|contains|gives|describes) .{0,40}(?:guidance|instructions|guidelines)"
    r"|(?:@\S+\s*)+$|!?\[[^\]]*\]\([^)]*\)\W*$|\[[^\]]*\]\([\w.-]+\.md\) [-\u2013\u2014] "
)
_SHORT = 4  # Words. A list of shorter items is an enumeration, not a list of rules.


class _Piece(NamedTuple):
    line: int
    text: str
    heading: str


def is_rule_file(name: str) -> bool:
    return bool(_RULE_FILE.fullmatch(name))


def read(name: str, text: str) -> Iterator[Rule]:
    document = Document(name, text)
    scope = _scope(name, document.fields)
    for line, said, heading in _pieces(document):
        if len(re.findall(r"[^\W_]+", said)) < 2 and (said.isascii() or len(said) < 6):
            continue
        if not re.match(_NO_RULE, said):
            tag = "-".join(re.findall(r"[^\W_]+", heading.lower()))[:60]
            kind = kind_of(said, f"{heading} {document.fields.get('type', '')}")
            yield Rule(name, line + 1, Draft(said, kind, tags=(tag,)), prose(said), scope)


def _scope(name: str, fields: dict[str, str]) -> tuple[str, ...]:
    match = None if posixpath.isabs(name) else _RULE_FILE.fullmatch(name)
    folder = match[1] if match else ""
    always = "true" in fields.get("alwaysapply", "").lower() or "always" in fields.get("trigger", "")
    listed = "" if always else next(filter(None, map(fields.get, ("globs", "applyto", "paths"))), "")
    listed = re.sub(r"(?m)^[ \t]*- |^[|>]-?$|[\"']", "", re.sub(r"(?s)^\[(.*)\]$", r"\1", listed))
    globs = [glob.strip().removeprefix("./").lstrip("/") for glob in re.findall(r"(?:\{[^{}]*\}|[^,\n])+", listed)]
    globs = [glob for glob in globs if glob not in ("", "null") and not glob.startswith("!")]
    if not globs or {"*", "**", "**/*"}.intersection(globs):
        return (folder,) if folder else ()
    return tuple(posixpath.join(folder, "**" if folder and "/" not in glob else "", glob) for glob in globs)


def _pieces(document: Document) -> Iterator[_Piece]:
    heading = ""
    run: list[SyntaxTreeNode] = []  # Blocks that belong together. A heading is one of them only if they need it.

    def finished() -> Iterator[_Piece]:
        if run and run[-1].type != "heading":
            yield from _whole(document, run, heading)
        run.clear()

    for block in document.blocks:
        lead = inline(run[-1]) if run and run[-1].type in ("heading", "paragraph") else ""
        introduced = bool(lead) and (run[-1].type == "heading" or _is_label(lead))
        if block.type in ("heading", "hr"):
            yield from finished()
            if block.type == "heading":
                heading = inline(block)
                run.append(block)
        elif run and re.search(_NEGATIVE, heading):
            run.append(block)
        elif parts := _parts(document, block, lead if introduced else ""):
            label = lead if introduced and len(lead.split()) <= 2 * _SHORT else ""
            if label:
                run.pop()
            yield from finished()
            yield from (_Piece(line, text, label or heading) for line, text in parts)
        elif block.type in _EXHIBITS or (block.type in _LISTS and introduced):
            run.append(block)
        else:
            after_heading = bool(run) and run[-1].type == "heading"
            if after_heading or not (introduced or re.match(_CONTINUES, document.source(block))):
                yield from finished()
            run.append(block)
    yield from finished()


def _is_label(text: str) -> bool:
    return text.rstrip("*_ ").endswith((":", "\uff1a")) or bool(re.fullmatch(r"\*\*[^*.]{1,40}\*\*", text))


def _whole(document: Document, run: list[SyntaxTreeNode], heading: str) -> Iterator[_Piece]:
    start, text = span(run[0])[0], document.source(run[0], run[-1])
    if run[0].type == "heading":
        text = text.lstrip("# ")
    elif [block.type for block in run] == ["blockquote"]:
        text = re.sub(r"(?m)^> ?", "", text)
    lines = text.split("\n")
    # Some files are just one sentence a line, which Markdown takes for a paragraph.
    if all(re.fullmatch(r"[A-Z].*[.!]", line) and not re.match(_CONTINUES, line) for line in lines):
        yield from (_Piece(start + offset, line, heading) for offset, line in enumerate(lines))
    elif not (len(run) == 1 and _is_label(text)):
        yield _Piece(start, text, heading)


def _parts(document: Document, block: SyntaxTreeNode, lead: str) -> list[tuple[int, str]]:
    """The items of a list or the rows of a table, if each stands alone."""
    if re.search(_NEGATIVE, lead) or re.search(_CONDITION, lead):
        return []
    if block.type == "table":
        header, *rows = [row for section in block.children for row in section.children]
        if len(header.children) != 2 or re.search(_NEGATIVE, document.source(header)):
            return []
        return [(span(row)[0], ": ".join(map(inline, row.children))) for row in rows]
    if block.type not in _LISTS or (block.type == "ordered_list" and re.search(_STEPS, lead)):
        return []
    items = [(span(item)[0], _unmarked(document.source(item))) for item in block.children]
    fragments = median(len(text.split()) if text.isascii() else len(text) // 2 for _, text in items) < _SHORT
    sentences = all(re.fullmatch(r"(?s)[A-Z].* .*[.!]", text) for _, text in items)
    return [] if lead and fragments and not sentences else items


def _unmarked(item: str) -> str:
    first, _, rest = re.sub(r"^\s*(?:[-*+]|\d+[.)])[ \t]*(?:\[[ xX]\] )?", "", item).partition("\n")
    return f"{first}\n{textwrap.dedent(rest)}".strip()
