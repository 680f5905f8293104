"""Telling the conversation from what a client or gitmem put into it, so that no memory is learned from itself."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator

from gitmem.clients import rule_lookup
from gitmem.clients.spec import CONTEXT_TAG
from gitmem.clients.transcripts import Transcripts
from gitmem.learn.transcripts import formats


def _of_all_clients(field: Callable[[Transcripts], Iterable[str]]) -> list[str]:
    values: list[str] = []
    for transcripts in formats.BY_CLIENT.values():
        values += field(transcripts)
    return values


def _rule_file_names() -> str:
    """Return a pattern for the name of any rule file or folder. `NAME.md` stands for its personal variants too."""
    names = _of_all_clients(lambda client: client.other_rule_files)
    for rule in rule_lookup.of_all_clients():
        names.append(rule.path if rule.suffix else posixpath.basename(rule.path))
    patterns = []
    for name in dict.fromkeys(names):
        if name.endswith(".md"):
            patterns.append(re.escape(name.removesuffix(".md")) + r"(?:\.local|\.override)?\.md")
        else:
            patterns.append(re.escape(name))
    return f"(?:{'|'.join(patterns)})"


# What clients inject.
# Cline and its forks have no reader of their own, but export plain lists of messages. Tools speak as the user there.
_CLINE_TAG = "environment_details"
_CLINE_RESULT = r"\[\w+(?: [^\n]{0,300})?\] Result:|\[ERROR\] You did not use a tool"
_TAGS = "|".join([CONTEXT_TAG, _CLINE_TAG, *_of_all_clients(lambda client: client.injected_tags)])
# The tag may have attributes. One in backticks is being talked about.
_OPENING_TAG = re.compile(rf"(?<!`)<(?P<name>{_TAGS})(?: [^<>\n]{{0,300}})?>")
_OPENINGS = "|".join([_CLINE_RESULT, *_of_all_clients(lambda client: client.injected_openings)])
_NOT_TYPED = re.compile(rf"\s*(?:{_OPENINGS})")
_ATTACHMENT_MARKS = _of_all_clients(lambda client: client.attachment_marks)
_TERMINAL_CODE = re.compile(r"\x1b\[[\d;]*[A-Za-z]|\x00")

# What gitmem prints: a title or a single memory, and how the lines that belong to each begin.
_TITLE = re.compile(r"# (?:Project memory|Repository map)\s*$")
_UNDER_TITLE = re.compile(r"\s|$|## |[-*>] |Quoted notes from|The code behind these|The most relevant|\d+ more left")
_MEMORY_ITEM = re.compile(r"[\s>]*- \[[0-9a-f]{8}\] ")
_UNDER_ITEM = re.compile(r"\s|>")

_RULE_NAME = _rule_file_names()
RULE_FILE = re.compile(rf"(?<![\w-]){_RULE_NAME}(?![\w-])")
# A line that grep prints from a rule file, such as `docs/AGENTS.md:12:Use uv`.
_GREP_LINE_OF_RULES = re.compile(rf"(?m)^(?:[^\s:]{{0,200}}/)?{_RULE_NAME}[^\s:]{{0,200}}[:-].*\n?")

OWN_TOOL = re.compile(r"(?i)git[-_]?mem")
OWN_COMMAND = re.compile(
    r"""
    \bgit (?: \s+-[cC]\s+\S+ | \s+--\S+ ){0,8} \s+mem(?![\w-])  # git mem, perhaps with git's own options between
    | \bgit-mem \s+ [a-z-]
    | -m \s+ gitmem\b                                           # python -m gitmem
    | notes[=/]memory\b                                         # our git notes
    """,
    re.VERBOSE,
)


def unstyled(text: str) -> str:
    """Return text without a terminal's colours or a web page's hard spaces, which would hide the marks we look for."""
    return _TERMINAL_CODE.sub("", text).replace("\xa0", " ")


def untagged(lines: Iterable[str]) -> Iterator[str]:
    """Yield lines without injected blocks. A block that is never closed was cut off, and runs to the end."""
    closing_tag = ""  # Of the block that we are in, if any.
    for line in lines:
        kept = []
        position = 0
        while True:
            if closing_tag:
                end = line.find(closing_tag, position)
                if end < 0:
                    break
                position = end + len(closing_tag)
                closing_tag = ""
            opening = _OPENING_TAG.search(line, position)
            if not opening:
                kept.append(line[position:])
                break
            kept.append(line[position : opening.start()])
            position = opening.end()
            closing_tag = f"</{opening['name']}>"
        if kept:
            yield "".join(kept)


def _without_memory(lines: Iterable[str]) -> Iterator[str]:
    """Yield lines without our own output. That has no end mark when pasted or piped, so it is known by its form."""
    continuation: re.Pattern[str] | None = None
    for line in lines:
        if continuation and continuation.match(line):
            continue
        title = _TITLE.search(line)
        if title:
            continuation = _UNDER_TITLE
            yield line[: title.start()].rstrip("#")
        elif _MEMORY_ITEM.match(line):
            continuation = _UNDER_ITEM
        else:
            continuation = None
            yield line


def clean(text: str) -> str:
    """Return any text without styling, attached files, injected blocks and our own output."""
    text = unstyled(text)
    for mark in _ATTACHMENT_MARKS:
        text, _, _ = text.partition(mark)
    lines = text.replace("\r\n", "\n").split("\n")
    cleaned = "\n".join(_without_memory(untagged(lines))).strip()
    # JSON can spell half of a surrogate pair, which nothing further on could encode.
    return cleaned.encode(errors="replace").decode()


def clean_message(text: str) -> str:
    """Return a message cleaned, or nothing if the client wrote all of it."""
    cleaned = clean(text)
    return "" if _NOT_TYPED.match(cleaned) else cleaned


def clean_output(text: str) -> str:
    """Return a command's output cleaned, and without the lines that a search has found in rule files."""
    return _GREP_LINE_OF_RULES.sub("", clean(text))
