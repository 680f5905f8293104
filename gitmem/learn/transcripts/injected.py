"""Telling the conversation from what a client or gitmem put into it, so that no memory is learned from itself."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from gitmem.agents.events import TAG

_TAGS = f"""{TAG} system-reminder system_reminder system_notification reminder hook_context session_context
    user-prompt-submit-hook session-start-hook hook_prompt command-name command-message command-args
    local-command-stdout local-command-stderr local-command-caveat bash-input bash-stdout bash-stderr
    task-notification subagent_notification teammate-message ide_selection ide_opened_file ide_diagnostics
    environment_context user_instructions INSTRUCTIONS user_shell_command turn_aborted skill skill-context
    state_snapshot conversation-summary loaded_context current_datetime attached_files additional_data user_info
    always_applied_workspace_rules user_rules cursor_rules_context"""
# A tag in backticks is being talked about.
_OPENING = re.compile(rf"(?<!`)<({'|'.join(_TAGS.split())})(?: [^<>\n]{{0,300}})?>")
_NOT_TYPED = re.compile(
    r"\s*(?:# (?:AGENTS|CLAUDE|GEMINI)\.md instructions|This session is being continued from a previous conversation"
    r"|Another language model started to solve this problem|Caveat: The messages below were generated"
    r"|\[Request interrupted by user|\w+(?::\w+)? hook (?:feedback|success|additional context):"
    r"|Contents of \S+\.md \((?:project|user))"
)
# Gemini CLI appends the files that a prompt names with @.
_ATTACHED = "--- Content from referenced files ---"
_TITLE = re.compile(r"# (?:Project memory|Repository map)\s*$")
_ITEM = re.compile(r"[\s>]*- \[[0-9a-f]{8}\] ")
_UNDER_TITLE = re.compile(r"\s|$|## |[-*>] |Quoted notes from|The code behind these|The most relevant|\d+ more left")
_UNDER_ITEM = re.compile(r"\s|>")

_RULES = (
    r"(?:(?:CLAUDE|AGENTS|GEMINI)(?:\.local|\.override)?\.md|CONVENTIONS\.md|MEMORY\.md|copilot-instructions\.md"
    r"|\.(?:cursor|windsurf)rules|\.(?:claude|cursor|windsurf|devin)/rules|\.github/instructions)"
)
RULE_FILE = re.compile(rf"(?<![\w-]){_RULES}(?![\w-])")
_FOUND_IN_RULES = re.compile(rf"(?m)^(?:[^\s:]{{0,200}}/)?{_RULES}[^\s:]{{0,200}}[:-].*\n?")
OWN_TOOL = re.compile(r"(?i)git[-_]?mem")
OWN_COMMAND = re.compile(
    r"\bgit(?:\s+-[cC]\s+\S+|\s+--\S+){0,8}\s+mem(?![\w-])|\bgit-mem\s+[a-z-]|-m\s+gitmem\b|notes[=/]memory\b"
)


def unstyled(text: str) -> str:
    """Without the colours of a terminal or the hard spaces of a web page, which would hide the marks we look for."""
    return re.sub(r"\x1b\[[\d;]*[A-Za-z]|\x00", "", text).replace("\xa0", " ")


def untagged(lines: Iterable[str]) -> Iterator[str]:
    """Lines without injected blocks. One that is never closed was cut off, and runs to the end."""
    closing = ""
    for line in lines:
        kept, position = [], 0
        while True:
            if closing:
                if (end := line.find(closing, position)) < 0:
                    break
                position, closing = end + len(closing), ""
            opening = _OPENING.search(line, position)
            kept.append(line[position : opening.start() if opening else None])
            if not opening:
                break
            position, closing = opening.end(), f"</{opening[1]}>"
        if kept:
            yield "".join(kept)


def _without_memory(lines: Iterable[str]) -> Iterator[str]:
    """Our own output has no end mark when it is pasted or piped, so it is known by the form of its lines."""
    inside: re.Pattern[str] | None = None
    for line in lines:
        if inside and inside.match(line):
            continue
        if title := _TITLE.search(line):
            inside = _UNDER_TITLE
            yield line[: title.start()].rstrip("#")
        elif _ITEM.match(line):
            inside = _UNDER_ITEM
        else:
            inside = None
            yield line


def clean(text: str) -> str:
    lines = unstyled(text).partition(_ATTACHED)[0].replace("\r\n", "\n").split("\n")
    # JSON can spell half of a surrogate pair, which nothing further on could encode.
    return "\n".join(_without_memory(untagged(lines))).strip().encode(errors="replace").decode()


def speech(text: str) -> str:
    cleaned = clean(text)
    return "" if _NOT_TYPED.match(cleaned) else cleaned


def output(text: str) -> str:
    """A search through the project also prints lines of its rule files."""
    return _FOUND_IN_RULES.sub("", clean(text))
